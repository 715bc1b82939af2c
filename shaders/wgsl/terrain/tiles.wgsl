#define_import_path terrain::tiles

// The terrain's resident tiles. Each level keeps a square window of tiles around the eye, addressed
// toroidally like a clipmap. A point on the ground is given in the finest cells from the anchor,
// which is a height sample near the eye.
//
// A cell is one square of the height grid, and each level's cells are twice as wide as the last's.
// A tile is the unit of streaming, and a patch is the smaller unit of drawing. A page is a square
// of the virtual texture that caches the blended material layers.

#import common::view::relative_from_world

const LEVEL_COUNT: u32 = 7u;
const COARSEST_LEVEL: u32 = 6u;
const TILE_CELLS: i32 = 64;
const PATCH_CELLS: i32 = 16;

struct TerrainUniform {
    // This is the anchor in the world, at the eye's height. `anchor_low` holds the remainder.
    anchor_high: vec3f,
    // The finest cells have this size in metres.
    cell: f32,
    anchor_low: vec3f,
    // Each level's window has this many tiles, and this many pages, along a side.
    window: i32,
    // The anchor's coordinates among the finest samples. `eye` is measured from it, in cells.
    anchor: vec2i,
    eye: vec2f,
    // These are the terrain's first and last samples.
    first: vec2i,
    last: vec2i,
    // The surface may have an error of X, plus Y for each metre from the eye.
    tolerance: vec2f,
    // This is the anchor within the period of the layers' noise, in metres.
    noise_origin: vec2f,
    layers: u32,
    // From this level on, a window holds the whole terrain.
    first_complete_level: f32,
    // These two are flags: stochastic tiling of the layers' maps, and frustum culling of patches.
    stochastic: u32,
    frustum: u32,
    page_levels: u32,
    // A texel of the finest pages spans this many of the finest cells.
    page_texel: f32,
    // The atlas of pages has this many slots along a side.
    atlas_side: u32,
    // The minimum height of the ground, below which no skirt needs to reach.
    floor: f32,
    // These hold the first tile of each level's window.
    windows: array<vec4i, 7>,
    // These hold the anchor's position in each level's window of pages.
    page_windows: array<vec4f, 20>,
}

struct TileSlot {
    coords: vec2i,
    // This runs from 0 to 1 as the tile fades in. It is negative if the slot is empty.
    fade: f32,
}

// A patch that is drawn.
struct DrawnPatch {
    coords: vec2i,
    level: u32,
    // This blends from the parent's surface at 0 to the patch's own at 1.
    morph: f32,
    // The skirt hangs down this many metres, to hide cracks.
    skirt: f32,
    // During selection, this is its index among the chosen patches of its workgroup.
    rank: u32,
}

@group(0) @binding(50) var<uniform> terrain: TerrainUniform;
@group(0) @binding(51) var<storage> tile_slots: array<TileSlot>;
@group(0) @binding(52) var tile_heights: texture_2d_array<f32>;
@group(0) @binding(53) var tile_slopes: texture_2d_array<f32>;
// This holds the sky's visibility and then each layer's weight, four to a texel. Each group of four
// has an array layer for each level.
@group(0) @binding(54) var tile_weights: texture_2d_array<f32>;
@group(0) @binding(55) var tile_sampler: sampler;

fn wrap_to_window(tile: vec2i) -> vec2i {
    // Adding a multiple of the side makes it positive, where all APIs agree on the remainder.
    return vec2i(vec2u(tile + terrain.window * 0x1000000) % u32(terrain.window));
}

fn tile_slot(level: u32, tile: vec2i) -> u32 {
    let wrapped = wrap_to_window(tile);
    return u32((i32(level) * terrain.window + wrapped.y) * terrain.window + wrapped.x);
}

// Returns how far a tile has faded in, or a negative number if it is not resident.
fn tile_fade(level: u32, tile: vec2i) -> f32 {
    let slot = tile_slots[tile_slot(level, tile)];
    return select(-1.0, slot.fade, all(slot.coords == tile));
}

// Returns the distance from the eye, in tiles, within which a window is sure to hold everything.
fn window_radius() -> f32 {
    return f32(terrain.window - 1) / 2.0;
}

fn height_at(level: u32, tile: vec2i, sample: vec2i) -> f32 {
    return textureLoad(tile_heights, wrap_to_window(tile) * (TILE_CELLS + 1) + sample, level, 0).r;
}

// Converts cells and a world height to metres from the anchor.
fn local_position(cells: vec2f, height: f32) -> vec3f {
    let local_height = height - terrain.anchor_high.y - terrain.anchor_low.y;
    return vec3f(cells.x * terrain.cell, local_height, cells.y * terrain.cell);
}

fn anchor_from_eye() -> vec3f {
    return relative_from_world(terrain.anchor_high, terrain.anchor_low);
}

// Returns a point's coordinates among a tile's samples.
fn position_in_tile(level: u32, tile: vec2i, cells: vec2f) -> vec2f {
    let corner = (tile * TILE_CELLS) << vec2u(level);
    let from_corner = vec2f(terrain.anchor - corner) + cells;
    return clamp(from_corner / f32(1u << level), vec2f(0.0), vec2f(f32(TILE_CELLS)));
}

fn tile_at(level: u32, cells: vec2f) -> vec2i {
    let cell = clamp(terrain.anchor + vec2i(floor(cells)), terrain.first, terrain.last - 1);
    // A tile is 2⁶ cells wide.
    return cell >> vec2u(level + 6u);
}

// Returns texture coordinates, with the level in Z.
fn tile_uv(level: u32, tile: vec2i, cells: vec2f) -> vec3f {
    let tile_corner = vec2f(wrap_to_window(tile) * (TILE_CELLS + 1));
    let texel = tile_corner + position_in_tile(level, tile, cells) + 0.5;
    return vec3f(texel / f32(terrain.window * (TILE_CELLS + 1)), f32(level));
}

// A point's texture coordinates in two neighbouring levels.
struct TileLookup {
    fine: vec3f,
    coarse: vec3f,
    fine_weight: f32,
}

// Returns the finest fractional level whose window is sure to cover a point. The window's tiles or
// pages span `side` cells at level 0.
fn min_resident_level(cells: vec2f, side: f32) -> f32 {
    let eye_distance = abs(cells - terrain.eye);
    let max_distance = max(max(eye_distance.x, eye_distance.y), 1e-6);
    let level = log2(max_distance / (window_radius() * side)) + 1.0;
    return floor(level) + smoothstep(0.5, 1.0, fract(level));
}

// Finds the finest resident level for a pixel that covers `footprint` cells.
fn look_up_tiles(cells: vec2f, footprint: f32) -> TileLookup {
    let by_distance = min(min_resident_level(cells, f32(TILE_CELLS)), terrain.first_complete_level);
    let wanted = clamp(max(log2(footprint), by_distance), 0.0, f32(COARSEST_LEVEL));
    var level = u32(wanted);
    var fine_weight = 1.0 - fract(wanted);
    var fade = tile_fade(level, tile_at(level, cells));
    while level < COARSEST_LEVEL && fade <= 0.0 {
        level++;
        fine_weight = 1.0;
        fade = tile_fade(level, tile_at(level, cells));
    }
    let parent = min(level + 1u, COARSEST_LEVEL);
    let fine = tile_uv(level, tile_at(level, cells), cells);
    let coarse = tile_uv(parent, tile_at(parent, cells), cells);
    return TileLookup(fine, coarse, fine_weight * fade);
}

fn sample_levels(map: texture_2d_array<f32>, lookup: TileLookup, first_layer: u32) -> vec4f {
    let fine_layer = first_layer + u32(lookup.fine.z);
    let fine = textureSampleLevel(map, tile_sampler, lookup.fine.xy, fine_layer, 0.0);
    if lookup.fine_weight == 1.0 {
        return fine;
    }
    let coarse_layer = first_layer + u32(lookup.coarse.z);
    let coarse = textureSampleLevel(map, tile_sampler, lookup.coarse.xy, coarse_layer, 0.0);
    return mix(coarse, fine, lookup.fine_weight);
}

fn terrain_normal(lookup: TileLookup) -> vec3f {
    let slope = sample_levels(tile_slopes, lookup, 0u);
    return normalize(vec3f(-slope.x, 1.0, -slope.y));
}

fn layer_weights(lookup: TileLookup, group: u32) -> vec4f {
    return sample_levels(tile_weights, lookup, group * LEVEL_COUNT);
}

// Interpolates heights on a cell's triangle. The corners run from the cell's low corner, through
// the triangle's middle one, to the high corner.
fn triangle_height(low: f32, middle: f32, high: f32, in_cell: vec2f) -> f32 {
    let along_first_edge = (middle - low) * max(in_cell.x, in_cell.y);
    let along_second_edge = (high - middle) * min(in_cell.x, in_cell.y);
    return low + along_first_edge + along_second_edge;
}
