// Fills the G-buffer where the terrain is still the nearest thing.

#import common::view::{relative_position, view}
#import decals::project::decalled
#import gbuffer::read::load_depth
#import gbuffer::store::{Targets, store_place, store_surface}
#import gbuffer::tags::PAGE_SHIFT
#import terrain::surface::{GROUND_MARKS, ground_surface, spot_of}
#import terrain::tiles::anchor_from_eye

// What `depth.wgsl` has written.
@group(0) @binding(1) var ground_depth: texture_2d<u32>;

@fragment
fn fragment(@builtin(position) at: vec4f) -> Targets {
    let drawn = textureLoad(ground_depth, vec2u(at.xy), 0);
    let depth = bitcast<f32>(drawn.x);
    var out: Targets;
    // The depth buffer may round it otherwise.
    if depth > 0.0 && load_depth(at.xy) <= depth * 1.000001 {
        let position = relative_position(at.xy, depth);
        let spot = spot_of(position - anchor_from_eye(), at.xy);
        let marks = GROUND_MARKS + (select(0u, u32(spot.page_level) + 1u, spot.page_share > 0.0) << PAGE_SHIFT);
        out = store_place(vec4f(at.xy, depth, 1.0), view.last_clip_from_relative * vec4f(position, 1.0), spot.normal, marks);
#ifndef THIN
        out = store_surface(out, decalled(ground_surface(spot, drawn.y), at.xy, position, spot.normal));
#endif
    } else {
        discard;
    }
    return out;
}
