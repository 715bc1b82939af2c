// Picks the patches to draw, after Strugar, "Continuous Distance-Dependent Level of Detail for
// Rendering Heightmaps" (2010). One thread tests each resident patch, which is drawn if its
// ancestors are refined and it is not. A patch's "pressure" is its error divided by the tolerance.
//
// The level of detail follows the camera, while the frustum is that of the current view. So shadows
// are cast by exactly the surface that the camera sees.

#import common::view::view
#import geometry::scan::{SCAN_SIZE, exclusive_scan}
#import terrain::tiles::{
    COARSEST_LEVEL, DrawnPatch, LEVEL_COUNT, PATCH_CELLS, TILE_CELLS, anchor_from_eye,
    local_position, terrain, tile_fade, tile_slot, window_radius,
}

struct PatchBounds {
    min_height: f32,
    max_height: f32,
    // This error is measured perpendicular to the surface.
    error: f32,
    vertical_error: f32,
}

@group(0) @binding(1) var<storage> tile_patches: array<PatchBounds>;
@group(0) @binding(2) var<storage, read_write> tested_patches: array<DrawnPatch>;
@group(0) @binding(3) var<storage, read_write> patch_counts: array<u32>;
@group(0) @binding(4) var<storage, read_write> chosen_patches: array<DrawnPatch>;
@group(0) @binding(5) var<storage, read_write> patch_draw: array<u32, 5>;

// A patch is refined above a pressure of 1. Its children finish morphing from its shape to their
// own at a pressure of 1 plus this.
const MORPH_RANGE: f32 = 0.5;
// A patch has 16 by 16 cells and 4 by 16 skirt quads, each of six indices.
const PATCH_INDICES: u32 = 1920u;

fn in_frustum(box_min: vec3f, box_max: vec3f) -> bool {
    let rows = transpose(view.clip_from_relative);
    let planes = mat4x4f(
        rows[3] + rows[0],
        rows[3] - rows[0],
        rows[3] + rows[1],
        rows[3] - rows[1],
    );
    let absolute_normals = mat4x3f(
        abs(planes[0].xyz),
        abs(planes[1].xyz),
        abs(planes[2].xyz),
        abs(planes[3].xyz),
    );
    let center = (box_min + box_max) / 2.0 + anchor_from_eye();
    let half_size = (box_max - box_min) / 2.0;
    let inside = vec4f(center, 1.0) * planes + half_size * absolute_normals;
    return terrain.frustum == 0u || all(inside >= vec4f(0.0));
}

// Returns the highest pressure that the residency of a patch's children allows. It falls smoothly
// before they are evicted.
fn max_pressure(level: u32, coords: vec2i, eye_distance: vec2f) -> f32 {
    let fade = tile_fade(level - 1u, coords >> vec2u(1u));
    let max_distance = max(max(eye_distance.x, eye_distance.y), 1e-3);
    let margin = window_radius() * f32(TILE_CELLS << (level - 1u)) / max_distance;
    let by_fade = select(1.0 + MORPH_RANGE * fade, 1e30, fade == 1.0);
    let by_window = select(margin * sqrt(margin), 1e30, f32(level) > terrain.first_complete_level);
    return min(by_fade, by_window);
}

// Walks from the root down to a patch. The result's level is LEVEL_COUNT if the patch is not drawn.
fn test_patch(level: u32, coords: vec2i) -> DrawnPatch {
    let undrawn = DrawnPatch(coords, LEVEL_COUNT, 0.0, 0.0, 0u);
    // These carry the parent's pressure and bounds from one level to the next.
    var pressure = 1e30;
    var parent_min = 1e30;
    var parent_max = -1e30;
    var parent_error = 0.0;
    var grandparent_error = 0.0;
    for (var current = COARSEST_LEVEL; current >= level; current--) {
        let current_coords = coords >> vec2u(current - level);
        let first = (current_coords * PATCH_CELLS) << vec2u(current);
        // A tile has 4 by 4 patches.
        let tile = current_coords >> vec2u(2u);
        if pressure <= 1.0 || tile_fade(current, tile) < 0.0 || any(first >= terrain.last) {
            break;
        }
        let in_tile = u32((current_coords.y & 3) * 4 + (current_coords.x & 3));
        let bounds = tile_patches[tile_slot(current, tile) * 16u + in_tile];
        let low = vec2f(first - terrain.anchor);
        let last = first + (PATCH_CELLS << current);
        let high = vec2f(min(last, terrain.last) - terrain.anchor);
        let eye_distance = max(max(low - terrain.eye, terrain.eye - high), vec2f(0.0));
        let nearest_height = clamp(terrain.anchor_high.y, bounds.min_height, bounds.max_height);
        let to_patch = local_position(eye_distance, nearest_height);
        let tolerance = terrain.tolerance.x + terrain.tolerance.y * length(to_patch);
        let error_ratio = bounds.error / max(tolerance, 1e-20);
        // A patch is not refined until it has finished morphing from its parent's shape.
        var next_pressure = min(error_ratio, pressure / (1.0 + MORPH_RANGE));
        let residency_limit = max_pressure(max(current, 1u), current_coords, eye_distance);
        next_pressure = select(min(next_pressure, residency_limit), 0.0, current == 0u);
        if current == level {
            // At the terrain's edge the skirts reach the floor, and so hide those behind them.
            let is_at_edge = any((first <= terrain.first) | (last >= terrain.last));
            let ancestor_error = max(parent_error, grandparent_error);
            let gap = ancestor_error + 2.0 * bounds.vertical_error + 3.0 * tolerance
                + 0.1 * terrain.cell;
            let top = max(bounds.max_height, parent_max);
            let skirt = select(gap, top - terrain.floor, is_at_edge);
            let box_min = local_position(low, min(bounds.min_height, parent_min) - skirt);
            if next_pressure <= 1.0 && in_frustum(box_min, local_position(high, top)) {
                let morph = saturate((pressure - 1.0) / MORPH_RANGE);
                return DrawnPatch(coords, level, morph, skirt, 0u);
            }
            break;
        }
        pressure = next_pressure;
        parent_min = bounds.min_height;
        parent_max = bounds.max_height;
        grandparent_error = parent_error;
        parent_error = bounds.vertical_error;
    }
    return undrawn;
}

@compute @workgroup_size(64)
fn test_patches(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let side = u32(terrain.window) * 4u;
    let level = id.x / (side * side);
    var candidate = DrawnPatch(vec2i(0), LEVEL_COUNT, 0.0, 0.0, 0u);
    if level < LEVEL_COUNT {
        let in_window = vec2i(vec2u(id.x % side, id.x / side % side));
        candidate = test_patch(level, terrain.windows[level].xy * 4 + in_window);
    }
    let sums = exclusive_scan(lane, vec2u(u32(candidate.level < LEVEL_COUNT), 0u));
    candidate.rank = sums.prefix.x;
    tested_patches[id.x] = candidate;
    if lane == 0u {
        patch_counts[id.x / SCAN_SIZE] = sums.total.x;
    }
}

// Compacts the chosen patches. They keep the order in which they were tested, which is from fine to
// coarse and so from near to far.
@compute @workgroup_size(64)
fn write_patches(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let block = id.x / SCAN_SIZE;
    var lane_sum = 0u;
    for (var earlier = lane; earlier < block; earlier += SCAN_SIZE) {
        lane_sum += patch_counts[earlier];
    }
    let block_start = exclusive_scan(lane, vec2u(lane_sum, 0u)).total.x;
    let candidate = tested_patches[id.x];
    if candidate.level < LEVEL_COUNT {
        chosen_patches[block_start + candidate.rank] = candidate;
    }
    let side = u32(terrain.window) * 4u;
    if id.x + 1u == side * side * LEVEL_COUNT {
        patch_draw = array(PATCH_INDICES, block_start + patch_counts[block], 0u, 0u, 0u);
    }
}
