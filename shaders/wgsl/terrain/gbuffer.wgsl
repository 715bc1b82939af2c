// Fills the G-buffer where the terrain is still the nearest thing.

#import common::view::{relative_position, view}
#import gbuffer::read::load_depth
#import gbuffer::store::{GBufferTargets, store_geometry, store_surface}
#import gbuffer::tags::PAGE_SHIFT
#import shading::effects::apply_material_effects
#import terrain::surface::{GROUND_FLAGS, ground_point, ground_surface}
#import terrain::tiles::anchor_from_eye

// `depth.wgsl` has written the terrain's depth and patch information here.
@group(0) @binding(1) var ground_depth: texture_2d<u32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> GBufferTargets {
    let pixel = frag_coord.xy;
    let stored = textureLoad(ground_depth, vec2u(pixel), 0);
    let depth = bitcast<f32>(stored.x);
    var out: GBufferTargets;
    // The depth buffer may have rounded the same depth differently.
    if depth > 0.0 && load_depth(pixel) <= depth * 1.000001 {
        let position = relative_position(pixel, depth);
        let ground = ground_point(position - anchor_from_eye(), pixel);
        let page_tag = select(0u, u32(ground.page_level) + 1u, ground.page_weight > 0.0);
        let flags = GROUND_FLAGS + (page_tag << PAGE_SHIFT);
        let last_clip = view.previous_clip_from_relative * vec4f(position, 1.0);
        out = store_geometry(vec4f(pixel, depth, 1.0), last_clip, ground.normal, flags);
#ifndef THIN_GBUFFER
        let base = ground_surface(ground, stored.y);
        out = store_surface(out, apply_material_effects(base, pixel, position, ground.normal));
#endif
    } else {
        discard;
    }
    return out;
}
