#define_import_path lighting::grid

// The froxel grid (Olsson, Billeter and Assarsson, "Clustered Deferred and Forward Shading", 2012). Each froxel
// has a bit for every light in view, then for every interior, reflection probe and decal, so no list can overflow.

#import common::view::view

const FROXELS: vec3u = vec3u(16u, 8u, 24u);

struct Grid {
    // The slice at a depth is `log2((depth - near) / step + 1) * density`. The first and last have no end.
    near: f32,
    step: f32,
    density: f32,
    // Where the words of each kind end.
    light_words: u32,
    room_words: u32,
    probe_words: u32,
    words: u32,
}

@group(0) @binding(40) var<uniform> grid: Grid;
@group(0) @binding(41) var<storage> froxels: array<u32>;

// Where the words of a point's froxel start.
fn froxel_at(pixel: vec2f, position: vec3f) -> u32 {
    let slice = log2(max(dot(position, view.forward) - grid.near, 0.0) / grid.step + 1.0) * grid.density;
    let cell = min(vec3u(vec3f(pixel / view.size * vec2f(FROXELS.xy), slice)), FROXELS - 1u);
    return ((cell.z * FROXELS.y + cell.y) * FROXELS.x + cell.x) * grid.words;
}
