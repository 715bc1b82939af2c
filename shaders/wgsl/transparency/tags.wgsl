// Writes a transparent surface's motion and flags over the G-buffer's tags. A pixel has only one
// motion vector, so it keeps that of the scene behind the surface wherever that scene gives most of
// the pixel's detail.

#import common::view::motion_vector
#import gbuffer::tags::FORWARD_SHADED
#import shading::fragment::{Varyings, evaluate_fragment, pull_vertex}
#import shading::material::material
#import shading::surface::OUTLINED

// A surface writes its tags where it hides at least this fraction of what lies behind it.
const MIN_HIDDEN_FRACTION: f32 = 0.5;

// Glass of this roughness blurs the background over about a hundredth of the picture's height.
const FROSTED_ROUGHNESS: f32 = 0.15;

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance_index: u32,
) -> Varyings {
    return pull_vertex(index, instance_index);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec2u {
    let evaluated = evaluate_fragment(in, true);
    let surface = evaluated.surface;
    let cutout = f32(evaluated.opacity >= material.alpha_cutoff);
    let coverage = select(cutout, saturate(evaluated.opacity), material.is_blended != 0u);
    let is_clear = surface.roughness < FROSTED_ROUGHNESS;
    let see_through = surface.layers.transmission * (1.0 - surface.metallic) * f32(is_clear);
    let hides_background = coverage * (1.0 - see_through) >= MIN_HIDDEN_FRACTION;
    let flags = in.flags_and_scale.x;
    let needs_outline = (flags & OUTLINED) != 0u && coverage > 0.0;
    if !hides_background && !needs_outline {
        discard;
    }
    var motion = 0u;
#ifdef MOTION
    motion = pack2x16float(motion_vector(in.clip.xy, in.last_clip));
#endif
    return vec2u(motion, flags | FORWARD_SHADED);
}
