// Draws how much light a transparent material absorbs. For the camera, the result is its absorbance
// and the moments of its depth. With COLORED_SHADOW_PASS, for a light, it is the absorbed fraction
// of each colour.

#import common::moments::power_moments
#import shading::fragment::{Varyings, evaluate_fragment, pull_vertex}
#import shading::material::material
#import transparency::moments::warp_layer_depth

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance_index: u32,
) -> Varyings {
    return pull_vertex(index, instance_index);
}

#ifdef COLORED_SHADOW_PASS
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let evaluated = evaluate_fragment(in, true);
    let surface = evaluated.surface;
    let thickness = surface.layers.thickness * bitcast<f32>(in.flags_and_scale.y);
    let amplitude = (material.ior - 1.0) / (material.ior + 1.0);
    let reflectance = amplitude * amplitude * surface.specular;
    let transmission = surface.layers.transmission * (1.0 - surface.metallic) * (1.0 - reflectance);
    var transmittance = surface.albedo * transmission * exp(-material.absorption * thickness);
    // Light passes two faces of a solid, so each takes the square root.
    transmittance = select(transmittance, sqrt(transmittance), material.thickness > 0.0);
    let cutout = f32(evaluated.opacity >= material.alpha_cutoff);
    let coverage = select(cutout, saturate(evaluated.opacity), material.is_blended != 0u);
    return vec4f((1.0 - transmittance) * coverage, 1.0);
}
#else
struct Targets {
    @location(0) absorbance: vec4f,
    @location(1) moments: vec4f,
}

@fragment
fn fragment(in: Varyings) -> Targets {
    let opacity = evaluate_fragment(in, true).opacity;
    // Where the material is opaque, it was drawn with the opaque scene.
    let blended_opacity = select(saturate(opacity), 0.0, opacity >= material.alpha_cutoff);
    let absorbance = -log(1.0 - blended_opacity);
    return Targets(vec4f(absorbance), power_moments(warp_layer_depth(in.clip.z)) * absorbance);
}
#endif
