// Picks the patches to draw, after Strugar, "Continuous Distance-Dependent Level of Detail for Rendering
// Heightmaps" (2010). One thread asks of each resident patch whether its ancestors are refined and it is not.
// The cut follows the camera and the frustum is the view's, so shadows are cast by the very surface that is seen.

#import common::view::view
#import geometry::scan::{SCAN_SIZE, scan}
#import terrain::tiles::{DrawnPatch, LEVELS, PATCH, TILE, TOP, anchor_from_eye, fade_of, landscape, local_position, slot_of, window_reach}

struct Patch {
    least: f32,
    most: f32,
    // Across the surface, and up or down.
    error: f32,
    rise: f32,
}

@group(0) @binding(1) var<storage> tile_patches: array<Patch>;
@group(0) @binding(2) var<storage, read_write> tested_patches: array<DrawnPatch>;
@group(0) @binding(3) var<storage, read_write> patch_counts: array<u32>;
@group(0) @binding(4) var<storage, read_write> chosen_patches: array<DrawnPatch>;
@group(0) @binding(5) var<storage, read_write> patch_draw: array<u32, 5>;

// A patch is refined above a pressure of 1, and its children reach their own surface this much later.
const MORPH: f32 = 0.5;
const INDICES: u32 = 1920u;

fn in_frustum(least: vec3f, most: vec3f) -> bool {
    let rows = transpose(view.clip_from_relative);
    let sides = mat4x4f(rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]);
    let reaches = mat4x3f(abs(sides[0].xyz), abs(sides[1].xyz), abs(sides[2].xyz), abs(sides[3].xyz));
    let inside = vec4f((least + most) / 2.0 + anchor_from_eye(), 1.0) * sides + (most - least) / 2.0 * reaches;
    return landscape.frustum == 0u || all(inside >= vec4f(0.0));
}

// The most pressure that the residency of a patch's children allows. It falls smoothly before they leave.
fn allowed(level: u32, at: vec2i, away: vec2f) -> f32 {
    let fade = fade_of(level - 1u, at >> vec2u(1u));
    let room = window_reach() * f32(TILE << (level - 1u)) / max(max(away.x, away.y), 1e-3);
    return min(select(1.0 + MORPH * fade, 1e30, fade == 1.0), select(room * sqrt(room), 1e30, f32(level) > landscape.whole_level));
}

// Its level is LEVELS if it is not drawn.
fn test(level: u32, at: vec2i) -> DrawnPatch {
    let undrawn = DrawnPatch(at, LEVELS, 0.0, 0.0, 0u);
    // Of the parent: its pressure and its heights. And the rises of the last two ancestors.
    var pressure = 1e30;
    var heights = vec2f(1e30, -1e30);
    var errors = vec2f(0.0);
    for (var own = TOP; own >= level; own--) {
        let place = at >> vec2u(own - level);
        let first = (place * PATCH) << vec2u(own);
        if pressure <= 1.0 || fade_of(own, place >> vec2u(2u)) < 0.0 || any(first >= landscape.last) {
            break;
        }
        let record = tile_patches[slot_of(own, place >> vec2u(2u)) * 16u + u32((place.y & 3) * 4 + (place.x & 3))];
        let low = vec2f(first - landscape.anchor);
        let high = vec2f(min(first + (PATCH << own), landscape.last) - landscape.anchor);
        let away = max(max(low - landscape.eye, landscape.eye - high), vec2f(0.0));
        let above = local_position(away, clamp(landscape.anchor_high.y, record.least, record.most));
        let tolerance = landscape.tolerance.x + landscape.tolerance.y * length(above);
        // No patch is refined while it still morphs.
        var next = min(record.error / max(tolerance, 1e-20), pressure / (1.0 + MORPH));
        next = select(min(next, allowed(max(own, 1u), place, away)), 0.0, own == 0u);
        if own == level {
            // At the terrain's edge the skirts reach the floor, and so hide those behind them.
            let is_at_edge = any((first <= landscape.first) | (first + (PATCH << own) >= landscape.last));
            let gap = max(errors.x, errors.y) + 2.0 * record.rise + 3.0 * tolerance + 0.1 * landscape.cell;
            let skirt = select(gap, max(record.most, heights.y) - landscape.floor, is_at_edge);
            let least = local_position(low, min(record.least, heights.x) - skirt);
            if next <= 1.0 && in_frustum(least, local_position(high, max(record.most, heights.y))) {
                return DrawnPatch(at, level, saturate((pressure - 1.0) / MORPH), skirt, 0u);
            }
            break;
        }
        pressure = next;
        heights = vec2f(record.least, record.most);
        errors = vec2f(record.rise, errors.x);
    }
    return undrawn;
}

@compute @workgroup_size(64)
fn test_patches(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let side = u32(landscape.window) * 4u;
    let level = id.x / (side * side);
    var found = DrawnPatch(vec2i(0), LEVELS, 0.0, 0.0, 0u);
    if level < LEVELS {
        found = test(level, landscape.windows[level].xy * 4 + vec2i(vec2u(id.x % side, id.x / side % side)));
    }
    let sums = scan(lane, vec2u(u32(found.level < LEVELS), 0u));
    found.place = sums.before.x;
    tested_patches[id.x] = found;
    if lane == 0u {
        patch_counts[id.x / SCAN_SIZE] = sums.total.x;
    }
}

// They keep the order in which they were tested: from fine to coarse, and so from near to far.
@compute @workgroup_size(64)
fn write_patches(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let block = id.x / SCAN_SIZE;
    var some = 0u;
    for (var earlier = lane; earlier < block; earlier += SCAN_SIZE) {
        some += patch_counts[earlier];
    }
    let before = scan(lane, vec2u(some, 0u)).total.x;
    let found = tested_patches[id.x];
    if found.level < LEVELS {
        chosen_patches[before + found.place] = found;
    }
    let side = u32(landscape.window) * 4u;
    if id.x + 1u == side * side * LEVELS {
        patch_draw = array(INDICES, before + patch_counts[block], 0u, 0u, 0u);
    }
}
