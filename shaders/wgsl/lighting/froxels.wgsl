// Assigns lights, rooms, reflection probes and effects' objects to the froxels that their bounding
// spheres touch. One thread tests 32 spheres against one froxel.

#import common::view::view
#import lighting::grid::{FROXEL_COUNTS, grid}

// Each sphere is a relative centre and a radius. Padding entries have a negative radius.
@group(0) @binding(1) var<storage> spheres: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> froxel_bits: array<u32>;

fn slice_start(slice: u32) -> f32 {
    return grid.near + (exp2(f32(slice) / grid.density) - 1.0) * grid.step;
}

fn normalize_plane(plane: vec4f) -> vec4f {
    return plane / length(plane.xyz);
}

@compute @workgroup_size(64)
fn mark_spheres(@builtin(global_invocation_id) id: vec3u) {
    let froxels_per_slice = FROXEL_COUNTS.x * FROXEL_COUNTS.y;
    let cell = vec3u(
        id.x % FROXEL_COUNTS.x,
        id.x / FROXEL_COUNTS.x % FROXEL_COUNTS.y,
        id.x / froxels_per_slice,
    );
    let ndc_min = vec2f(cell.xy) / vec2f(FROXEL_COUNTS.xy) * 2.0 - 1.0;
    let ndc_max = ndc_min + 2.0 / vec2f(FROXEL_COUNTS.xy);
    let rows = transpose(view.clip_from_relative);
    let side_planes = mat4x4f(
        normalize_plane(rows[0] - ndc_min.x * rows[3]),
        normalize_plane(ndc_max.x * rows[3] - rows[0]),
        normalize_plane(-rows[1] - ndc_min.y * rows[3]),
        normalize_plane(ndc_max.y * rows[3] + rows[1]),
    );
    let near = select(slice_start(cell.z), -1e30, cell.z == 0u);
    let far = select(slice_start(cell.z + 1u), 1e30, cell.z + 1u == FROXEL_COUNTS.z);
    var bits = 0u;
    for (var bit = 0u; bit < 32u; bit++) {
        let sphere = spheres[id.y * 32u + bit];
        let depth = dot(sphere.xyz, view.forward);
        let is_within_sides = all(vec4f(sphere.xyz, 1.0) * side_planes >= vec4f(-sphere.w));
        let is_within = is_within_sides && max(near - depth, depth - far) <= sphere.w;
        bits |= u32(is_within && sphere.w >= 0.0) << bit;
    }
    froxel_bits[id.x * grid.words + id.y] = bits;
}
