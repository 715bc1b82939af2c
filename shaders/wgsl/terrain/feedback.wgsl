// Virtual texture feedback. It records the pages that the terrain's pixels in the G-buffer need,
// from one pixel in four.

#import common::view::{relative_position, view}
#import gbuffer::read::{load_depth, load_tags}
#import gbuffer::tags::PAGE_SHIFT
#import terrain::pages::page_entry
#import terrain::tiles::{anchor_from_eye, terrain}

@group(0) @binding(1) var<storage, read_write> page_requests: array<u32>;

@compute @workgroup_size(8, 8)
fn request_pages(@builtin(global_invocation_id) id: vec3u) {
    let pixel = min(vec2f(id.xy * 2u) + 0.5, view.size - 0.5);
    let level_plus_one = (load_tags(pixel).y >> PAGE_SHIFT) & 31u;
    if level_plus_one != 0u {
        let local = relative_position(pixel, load_depth(pixel)) - anchor_from_eye();
        let entry = page_entry(level_plus_one - 1u, local.xz / terrain.cell);
        if entry >= 0 {
            page_requests[entry] = 1u;
        }
    }
}
