#define_import_path ocean::state

// The sea as every shader knows it. Each point of its surface belongs to the place where that water rests.

struct Sea {
    // The eye's X and Z within the waves' period.
    origin: vec2f,
    // Of still water, over the eye. No crest rises `reach` above it.
    level: f32,
    reach: f32,
    // The metres between each cascade's texels, and their number along a side.
    texels: vec3f,
    side: f32,
    // The significant height of each cascade, and of all.
    heights: vec3f,
    height: f32,
    // For each metre.
    absorption: vec3f,
    caustics: f32,
    color: vec3f,
    foam: f32,
    // Where the wind sea and the surf travel to.
    wind: vec2f,
    heading: vec2f,
    // The eye from the bed's middle, half of the bed's size, and one over the size of its texture.
    bed_eye: vec2f,
    bed_half: vec2f,
    bed_scale: vec2f,
    // Of the open sea.
    depth: f32,
    choppiness: f32,
    // Of the surf, which has made this many `turns`.
    surf_height: f32,
    period: f32,
    turns: f32,
    half_life: f32,
    // The share of the sea that whitecaps cover.
    whitecaps: f32,
    // The variance of the slopes of waves shorter than `SHORTEST`, twice that and so on: along the wind, and across.
    variances: array<vec4f, 16>,
}

const SHORTEST: f32 = 0.03;

const WATER_INDEX: f32 = 1.333;

const TAU: f32 = 6.2831853;

// The first layers of the maps. Each cascade has its offsets, and its slopes with its compression and its foam.
const OFFSETS: u32 = 0u;
const SLOPES: u32 = 3u;
const CAUSTICS: u32 = 6u;

@group(0) @binding(90) var<uniform> sea: Sea;
@group(0) @binding(91) var sea_maps: texture_2d_array<f32>;
@group(0) @binding(93) var sea_sampler: sampler;

// A smooth step that may also fall.
fn ramp(start: f32, end: f32, value: f32) -> f32 {
    let share = saturate((value - start) / (end - start));
    return share * share * (3.0 - 2.0 * share);
}

// Along the wind, and across.
fn in_wind(flat: vec2f) -> vec2f {
    return vec2f(dot(flat, sea.wind), dot(flat, vec2f(-sea.wind.y, sea.wind.x)));
}

// Where a relative place lies on a cascade's tile.
fn tile_place(cascade: u32, place: vec2f) -> vec2f {
    return ((place + sea.origin) / sea.texels[cascade] + 0.5) / sea.side;
}

// The mip of a cascade whose texels span this many metres.
fn mip_for(cascade: u32, size: f32) -> f32 {
    return log2(max(size / sea.texels[cascade], 1.0));
}

fn read_map(layer: u32, at: vec2f, mip: f32) -> vec4f {
    return textureSampleLevel(sea_maps, sea_sampler, at, layer, mip);
}

// The share of light that a level surface reflects, for the ratio of the far side's index to the near side's.
fn water_fresnel(cosine: f32, ratio: f32) -> f32 {
    let across = sqrt(max(ratio * ratio - 1.0 + cosine * cosine, 0.0));
    let near = vec2f(cosine, cosine * ratio * ratio) + 1e-6;
    let amplitudes = (near - across) / (near + across);
    return 0.5 * dot(amplitudes, amplitudes);
}
