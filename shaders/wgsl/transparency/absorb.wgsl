// Draws what a see-through material takes from the light. For the eye that is its absorbance and the moments of its
// depth. With TINTING, for a light, it is a share of each colour.

#import common::moments::powers
#import shading::fragment::{Varyings, evaluate_fragment, pull_vertex}
#import shading::material::material
#import transparency::depths::layer_depth

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance_index: u32) -> Varyings {
    return pull_vertex(index, instance_index);
}

#ifdef TINTING
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let evaluated = evaluate_fragment(in, true);
    let surface = evaluated.surface;
    let metres = surface.layers.thickness * bitcast<f32>(in.own.y);
    let bare = (material.ior - 1.0) / (material.ior + 1.0);
    let clear = surface.layers.transmission * (1.0 - surface.metallic) * (1.0 - bare * bare * surface.specular);
    var through = surface.albedo * clear * exp(-material.absorption * metres);
    // Light passes two faces of a solid.
    through = select(through, sqrt(through), material.thickness > 0.0);
    let coverage = select(f32(evaluated.opacity >= material.alpha_cutoff), saturate(evaluated.opacity), material.blends != 0u);
    return vec4f((1.0 - through) * coverage, 1.0);
}
#else
struct Targets {
    @location(0) absorbance: vec4f,
    @location(1) moments: vec4f,
}

@fragment
fn fragment(in: Varyings) -> Targets {
    let opacity = evaluate_fragment(in, true).opacity;
    let absorbance = -log(1.0 - select(saturate(opacity), 0.0, opacity >= material.alpha_cutoff));
    return Targets(vec4f(absorbance), powers(layer_depth(in.clip.z)) * absorbance);
}
#endif
