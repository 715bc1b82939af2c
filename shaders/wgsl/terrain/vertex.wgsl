#define_import_path terrain::vertex

// The terrain's vertex stage. Every patch is drawn with the same grid, whose outer ring is a skirt.

#import common::view::view
#import terrain::tiles::{
    DrawnPatch, PATCH_CELLS, TILE_CELLS, anchor_from_eye, height_at, local_position, terrain,
    triangle_height,
}

@group(0) @binding(56) var<storage> chosen_patches: array<DrawnPatch>;

struct GroundVaryings {
    @builtin(position) @invariant clip: vec4f,
    // The position in metres from the anchor. A skirt has the position of the edge that it hangs
    // from.
    @location(0) local: vec3f,
    // This counts cells from the patch's corner.
    @location(1) grid: vec2f,
    // The bytes hold the patch's level, its morph and its two coordinates, for debug views.
    @location(2) @interpolate(flat) patch_info: u32,
}

// Converts a level's sample coordinates to the finest level, clamped to the terrain's edge.
fn to_finest_sample(sample: vec2i, level: u32) -> vec2i {
    return min(sample << vec2u(level), terrain.last);
}

// Interpolates the height on the triangles of the next coarser level.
fn parent_height(sample: vec2i, level: u32, tile: vec2i) -> f32 {
    let low = sample >> vec2u(1u);
    let high = (sample + 1) >> vec2u(1u);
    let start = to_finest_sample(low, level + 1u);
    let cell_size = max(to_finest_sample(high, level + 1u) - start, vec2i(1));
    let in_cell = vec2f(to_finest_sample(sample, level) - start) / vec2f(cell_size);
    let between = select(vec2i(low.x, high.y), vec2i(high.x, low.y), in_cell.x >= in_cell.y);
    let parent = tile >> vec2u(1u);
    let first = height_at(level + 1u, parent, low - parent * TILE_CELLS);
    let second = height_at(level + 1u, parent, between - parent * TILE_CELLS);
    let third = height_at(level + 1u, parent, high - parent * TILE_CELLS);
    return triangle_height(first, second, third, in_cell);
}

// The grid has a patch's 17 vertices and a skirt vertex at each end.
const GRID_SIDE: u32 = 19u;

fn ground_vertex(index: u32, instance: u32) -> GroundVaryings {
    let drawn = chosen_patches[instance];
    let with_skirt = vec2i(vec2u(index % GRID_SIDE, index / GRID_SIDE)) - 1;
    let corner = clamp(with_skirt, vec2i(0), vec2i(PATCH_CELLS));
    let sample = drawn.coords * PATCH_CELLS + corner;
    let tile = drawn.coords >> vec2u(2u);
    var height = height_at(drawn.level, tile, sample - tile * TILE_CELLS);
    if drawn.morph < 1.0 {
        height = mix(parent_height(sample, drawn.level, tile), height, drawn.morph);
    }
    let finest_sample = to_finest_sample(sample, drawn.level);
    var out: GroundVaryings;
    out.local = local_position(vec2f(finest_sample - terrain.anchor), height);
    let is_skirt = any(with_skirt != corner);
    let drop = min(drawn.skirt, height - terrain.floor) * f32(is_skirt);
    let position = out.local + anchor_from_eye() - vec3f(0.0, drop, 0.0);
    out.clip = view.clip_from_relative * vec4f(position, 1.0);
    out.grid = vec2f(corner);
    let bytes =
        vec4f(f32(drawn.level), floor(drawn.morph * 255.0), vec2f(drawn.coords & vec2i(255)));
    out.patch_info = pack4x8unorm(bytes / 255.0);
    return out;
}
