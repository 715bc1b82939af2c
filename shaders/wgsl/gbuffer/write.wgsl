// Draws the selected clusters of one material into the G-buffer. With THIN_GBUFFER it leaves out
// what only deferred lighting reads. With DEPTH_ONLY it only writes depth, and 1 wherever it would
// have shaded. SHELTER_PASS makes that depth the one at which rain stops.

#import common::view::relative_position
#import debug::colors::has_debug_color
#import gbuffer::store::{GBufferTargets, store_geometry, store_surface}
#import gbuffer::tags::FORWARD_SHADED
#import shading::effects::apply_material_effects
#import shading::fragment::{
    Varyings, apply_flat_shading, evaluate_fragment, facing_normal, pull_vertex,
}
#import shading::material::material

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance_index: u32,
) -> Varyings {
    return pull_vertex(index, instance_index);
}

#ifdef DEPTH_ONLY
// A blended pane stops rain however clear it is, unless its opacity is below this.
const MIN_SHELTER_OPACITY: f32 = 0.01;

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
#ifdef ALPHA_TEST
    var cutoff = material.alpha_cutoff;
#ifdef SHELTER_PASS
    cutoff = select(cutoff, MIN_SHELTER_OPACITY, material.is_blended != 0u);
#endif
    if evaluate_fragment(in, true).opacity < cutoff {
        discard;
    }
#endif
#ifdef SHELTER_PASS
    // An inside-out mesh that casts no shadow is a backdrop, such as a sky dome, and not a roof.
    if !is_front && in.casts_shadows == 0u {
        discard;
    }
#endif
    return vec4f(1.0);
}
#else
@fragment
fn fragment(interpolated: Varyings, @builtin(front_facing) is_front: bool) -> GBufferTargets {
    let in = apply_flat_shading(interpolated, is_front);
    let evaluated = evaluate_fragment(in, is_front);
#ifdef ALPHA_TEST
    if evaluated.opacity < material.alpha_cutoff {
        discard;
    }
#endif
    let position = relative_position(in.clip.xy, in.clip.z);
    let normal = facing_normal(in, is_front);
    var surface = apply_material_effects(evaluated.surface, in.clip.xy, position, normal);
#ifdef SSR
    // A coated material is lit by the forward path, so only reflection rays read the roughness and
    // the normal.
    surface.roughness =
        select(surface.roughness, material.clearcoat_roughness, material.clearcoat > 0.0);
    surface.normal =
        select(surface.normal, surface.layers.clearcoat_normal, material.clearcoat > 0.0);
#endif
    surface.albedo = select(surface.albedo, in.color.rgb, has_debug_color());
    var last_clip = vec4f(0.0);
#ifdef MOTION
    last_clip = in.last_clip;
#endif
    let flags = in.flags_and_scale.x + material.is_forward_shaded * FORWARD_SHADED;
    var out = store_geometry(in.clip, last_clip, normal, flags);
    // This is 1 normally, 0 for an unlit material, and -1 if light sources replace the emission.
    out.emission.a = f32(material.unlit == 0u) - 2.0 * f32(material.emits_through_lights);
    return store_surface(out, surface);
}
#endif
