#define_import_path terrain::corner

// A corner of the grid that every patch shares.

#import common::view::view
#import terrain::tiles::{DrawnPatch, PATCH, TILE, anchor_from_eye, height_at, landscape, local_position}

@group(0) @binding(56) var<storage> chosen_patches: array<DrawnPatch>;

struct GroundVaryings {
    @builtin(position) @invariant clip: vec4f,
    // Metres from the anchor. A skirt has those of the edge that it hangs from.
    @location(0) local: vec3f,
    // The cells from the patch's corner.
    @location(1) grid: vec2f,
    // Bytes: the patch's level, its morph, and its place.
    @location(2) @interpolate(flat) own: u32,
}

// The finest sample that one of a level's stands on. Beyond the terrain's edge it is the edge.
fn finest(sample: vec2i, level: u32) -> vec2i {
    return min(sample << vec2u(level), landscape.last);
}

// On the triangles of the next coarser level.
fn parent_height(sample: vec2i, level: u32, tile: vec2i) -> f32 {
    let low = sample >> vec2u(1u);
    let high = (sample + 1) >> vec2u(1u);
    let start = finest(low, level + 1u);
    let part = vec2f(finest(sample, level) - start) / vec2f(max(finest(high, level + 1u) - start, vec2i(1)));
    let between = select(vec2i(low.x, high.y), vec2i(high.x, low.y), part.x >= part.y);
    let parent = tile >> vec2u(1u);
    let first = height_at(level + 1u, parent, low - parent * TILE);
    let second = height_at(level + 1u, parent, between - parent * TILE);
    let third = height_at(level + 1u, parent, high - parent * TILE);
    return first + (second - first) * max(part.x, part.y) + (third - second) * min(part.x, part.y);
}

fn ground_vertex(index: u32, instance: u32) -> GroundVaryings {
    let drawn = chosen_patches[instance];
    let unfolded = vec2i(vec2u(index % 19u, index / 19u)) - 1;
    let corner = clamp(unfolded, vec2i(0), vec2i(PATCH));
    let sample = drawn.at * PATCH + corner;
    let tile = drawn.at >> vec2u(2u);
    var height = height_at(drawn.level, tile, sample - tile * TILE);
    if drawn.morph < 1.0 {
        height = mix(parent_height(sample, drawn.level, tile), height, drawn.morph);
    }
    let place = finest(sample, drawn.level);
    var out: GroundVaryings;
    out.local = local_position(vec2f(place - landscape.anchor), height);
    let position = out.local + anchor_from_eye() - vec3f(0.0, min(drawn.skirt, height - landscape.floor) * f32(any(unfolded != corner)), 0.0);
    out.clip = view.clip_from_relative * vec4f(position, 1.0);
    out.grid = vec2f(corner);
    out.own = pack4x8unorm(vec4f(f32(drawn.level), floor(drawn.morph * 255.0), vec2f(drawn.at & vec2i(255))) / 255.0);
    return out;
}
