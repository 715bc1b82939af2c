#define_import_path terrain::tiles

// The resident tiles. A place on the ground is given in the finest cells from the anchor, a sample near the eye.

#import common::view::relative_from_world

const LEVELS: u32 = 7u;
const TOP: u32 = 6u;
const TILE: i32 = 64;
const PATCH: i32 = 16;

struct Landscape {
    // The anchor in the world, at the eye's height.
    anchor_high: vec3f,
    cell: f32,
    anchor_low: vec3f,
    // The tiles, and the pages, along each level's window.
    window: i32,
    anchor: vec2i,
    eye: vec2f,
    // The terrain's first and last sample.
    first: vec2i,
    last: vec2i,
    // The surface may stray by the first, plus the second for each metre from the eye.
    tolerance: vec2f,
    // The anchor within the period of the layers' noise, in metres.
    noise_origin: vec2f,
    layers: u32,
    // From this level on, a window holds the whole terrain.
    whole_level: f32,
    stochastic: u32,
    frustum: u32,
    page_levels: u32,
    // The finest cells along the finest pages' texels.
    page_texel: f32,
    atlas_side: u32,
    // No ground is lower, so no skirt need be.
    floor: f32,
    // Each level's first tile.
    windows: array<vec4i, 7>,
    // Where the anchor lies in each level's window of pages.
    page_windows: array<vec4f, 20>,
}

struct Slot {
    at: vec2i,
    // How far it has come into effect, from 0 to 1; below 0 if the slot is empty.
    fade: f32,
}

// A patch that is drawn.
struct DrawnPatch {
    at: vec2i,
    level: u32,
    // From its parent's surface at 0 to its own at 1.
    morph: f32,
    // In metres.
    skirt: f32,
    // Among those of its workgroup, while it is being selected.
    place: u32,
}

@group(0) @binding(50) var<uniform> landscape: Landscape;
@group(0) @binding(51) var<storage> tile_slots: array<Slot>;
@group(0) @binding(52) var tile_heights: texture_2d_array<f32>;
@group(0) @binding(53) var tile_slopes: texture_2d_array<f32>;
// The share of the sky, then each layer's weight, four to a texel. Each four have a layer for each level.
@group(0) @binding(54) var tile_shares: texture_2d_array<f32>;
@group(0) @binding(55) var tile_sampler: sampler;

fn square_of(tile: vec2i) -> vec2i {
    // A multiple of the side keeps it above 0, where every language agrees on the remainder.
    return vec2i(vec2u(tile + landscape.window * 0x1000000) % u32(landscape.window));
}

fn slot_of(level: u32, tile: vec2i) -> u32 {
    let square = square_of(tile);
    return u32((i32(level) * landscape.window + square.y) * landscape.window + square.x);
}

// Below 0 if it is not resident.
fn fade_of(level: u32, tile: vec2i) -> f32 {
    let slot = tile_slots[slot_of(level, tile)];
    return select(-1.0, slot.fade, all(slot.at == tile));
}

// The tiles from the eye within which a window surely holds everything.
fn window_reach() -> f32 {
    return f32(landscape.window - 1) / 2.0;
}

fn height_at(level: u32, tile: vec2i, within: vec2i) -> f32 {
    return textureLoad(tile_heights, square_of(tile) * (TILE + 1) + within, level, 0).r;
}

// Metres from the anchor.
fn local_position(cells: vec2f, height: f32) -> vec3f {
    return vec3f(cells.x * landscape.cell, height - landscape.anchor_high.y - landscape.anchor_low.y, cells.y * landscape.cell);
}

fn anchor_from_eye() -> vec3f {
    return relative_from_world(landscape.anchor_high, landscape.anchor_low);
}

// Where a place is among a tile's samples.
fn within_tile(level: u32, tile: vec2i, cells: vec2f) -> vec2f {
    let corner = (tile * TILE) << vec2u(level);
    return clamp((vec2f(landscape.anchor - corner) + cells) / f32(1u << level), vec2f(0.0), vec2f(f32(TILE)));
}

fn tile_at(level: u32, cells: vec2f) -> vec2i {
    return clamp(landscape.anchor + vec2i(floor(cells)), landscape.first, landscape.last - 1) >> vec2u(level + 6u);
}

// Texture coordinates, and the level.
fn texel_in(level: u32, tile: vec2i, cells: vec2f) -> vec3f {
    let texel = vec2f(square_of(tile) * (TILE + 1)) + within_tile(level, tile, cells) + 0.5;
    return vec3f(texel / f32(landscape.window * (TILE + 1)), f32(level));
}

// A place in two levels, and the share of the finer.
struct Lookup {
    fine: vec3f,
    coarse: vec3f,
    share: f32,
}

// The least level, with a fraction, that never needs what lies beyond a window whose squares are `side` cells at level 0.
fn level_in_reach(cells: vec2f, side: f32) -> f32 {
    let away = abs(cells - landscape.eye);
    let level = log2(max(max(away.x, away.y), 1e-6) / (window_reach() * side)) + 1.0;
    return floor(level) + smoothstep(0.5, 1.0, fract(level));
}

// `footprint` is the cells that a pixel covers.
fn look_up(cells: vec2f, footprint: f32) -> Lookup {
    let wanted = clamp(max(log2(footprint), min(level_in_reach(cells, f32(TILE)), landscape.whole_level)), 0.0, f32(TOP));
    var level = u32(wanted);
    var share = 1.0 - fract(wanted);
    var fade = fade_of(level, tile_at(level, cells));
    while level < TOP && fade <= 0.0 {
        level++;
        share = 1.0;
        fade = fade_of(level, tile_at(level, cells));
    }
    let parent = min(level + 1u, TOP);
    return Lookup(texel_in(level, tile_at(level, cells), cells), texel_in(parent, tile_at(parent, cells), cells), share * fade);
}

fn sample_levels(map: texture_2d_array<f32>, lookup: Lookup, first_layer: u32) -> vec4f {
    let fine = textureSampleLevel(map, tile_sampler, lookup.fine.xy, first_layer + u32(lookup.fine.z), 0.0);
    if lookup.share == 1.0 {
        return fine;
    }
    return mix(textureSampleLevel(map, tile_sampler, lookup.coarse.xy, first_layer + u32(lookup.coarse.z), 0.0), fine, lookup.share);
}

fn normal_at(lookup: Lookup) -> vec3f {
    let slope = sample_levels(tile_slopes, lookup, 0u);
    return normalize(vec3f(-slope.x, 1.0, -slope.y));
}

fn shares_at(lookup: Lookup, group: u32) -> vec4f {
    return sample_levels(tile_shares, lookup, group * LEVELS);
}
