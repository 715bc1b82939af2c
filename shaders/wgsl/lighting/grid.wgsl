#define_import_path lighting::grid

// The froxel grid (Olsson, Billeter and Assarsson, "Clustered Deferred and Forward Shading", 2012).
// Each froxel has a bit for every light in view, then for every interior, reflection probe and
// object of an effect, so no list can overflow.

#import common::view::view

const FROXEL_COUNTS: vec3u = vec3u(16u, 8u, 24u);

struct FroxelGrid {
    // The slice at a depth is `log2((depth - near) / step + 1) * density`. The first and last
    // slices are unbounded.
    near: f32,
    step: f32,
    density: f32,
    // These are the ends of a froxel's words for lights, rooms, reflection probes and effects.
    light_words: u32,
    room_words: u32,
    probe_words: u32,
    words: u32,
}

@group(0) @binding(40) var<uniform> grid: FroxelGrid;
@group(0) @binding(41) var<storage> froxels: array<u32>;

// Returns the index in `froxels` of the first word of a point's froxel.
fn froxel_address(pixel: vec2f, position: vec3f) -> u32 {
    let depth = max(dot(position, view.forward) - grid.near, 0.0);
    let slice = log2(depth / grid.step + 1.0) * grid.density;
    let tile = pixel / view.size * vec2f(FROXEL_COUNTS.xy);
    let cell = min(vec3u(vec3f(tile, slice)), FROXEL_COUNTS - 1u);
    return ((cell.z * FROXEL_COUNTS.y + cell.y) * FROXEL_COUNTS.x + cell.x) * grid.words;
}

// Returns the index in `froxels` of the first word that a point's froxel has for effects.
fn effect_words_address(pixel: vec2f, position: vec3f) -> u32 {
    return froxel_address(pixel, position) + grid.probe_words;
}
