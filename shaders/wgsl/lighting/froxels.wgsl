// Fills the froxel grid: one thread tests 32 spheres against one froxel.

#import common::view::view
#import lighting::grid::{FROXELS, grid}

// Relative centres and radii. Those that only fill a word have a radius below 0.
@group(0) @binding(1) var<storage> spheres: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> froxel_bits: array<u32>;

fn slice_start(slice: u32) -> f32 {
    return grid.near + (exp2(f32(slice) / grid.density) - 1.0) * grid.step;
}

fn unit_plane(plane: vec4f) -> vec4f {
    return plane / length(plane.xyz);
}

@compute @workgroup_size(64)
fn mark_spheres(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3u(id.x % FROXELS.x, id.x / FROXELS.x % FROXELS.y, id.x / (FROXELS.x * FROXELS.y));
    let low = vec2f(cell.xy) / vec2f(FROXELS.xy) * 2.0 - 1.0;
    let high = low + 2.0 / vec2f(FROXELS.xy);
    let rows = transpose(view.clip_from_relative);
    let sides = mat4x4f(
        unit_plane(rows[0] - low.x * rows[3]),
        unit_plane(high.x * rows[3] - rows[0]),
        unit_plane(-rows[1] - low.y * rows[3]),
        unit_plane(high.y * rows[3] + rows[1]),
    );
    let near = select(slice_start(cell.z), -1e30, cell.z == 0u);
    let far = select(slice_start(cell.z + 1u), 1e30, cell.z + 1u == FROXELS.z);
    var bits = 0u;
    for (var bit = 0u; bit < 32u; bit++) {
        let sphere = spheres[id.y * 32u + bit];
        let depth = dot(sphere.xyz, view.forward);
        let is_within = all(vec4f(sphere.xyz, 1.0) * sides >= vec4f(-sphere.w)) && max(near - depth, depth - far) <= sphere.w;
        bits |= u32(is_within && sphere.w >= 0.0) << bit;
    }
    froxel_bits[id.x * grid.words + id.y] = bits;
}
