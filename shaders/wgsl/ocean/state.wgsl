#define_import_path ocean::state

// The sea's parameters, and helpers that all its shaders use. Each point of the surface is
// identified by its rest position, where that water lies without waves.
//
// The waves are split by wavelength into three cascades, of which cascade 0 has the longest. Each
// is a square tile that repeats. Compression is how far the waves squeeze the surface horizontally:
// 1 minus the Jacobian of their displacement.

#import common::math::perpendicular

struct Sea {
    // These are the eye's X and Z, modulo the distance after which the waves repeat.
    origin: vec2f,
    // This is the height of still water above the eye. No crest rises more than `max_crest_height`
    // above it.
    level: f32,
    max_crest_height: f32,
    // Each cascade's texels are this many metres apart, and there are `side` of them along a side.
    texel_sizes: vec3f,
    side: f32,
    // These are the significant wave heights of the cascades, and `height` is that of the whole
    // sea.
    heights: vec3f,
    height: f32,
    // The absorption coefficient, per metre.
    absorption: vec3f,
    // The strength of the caustics, from 0 to 1.
    caustics: f32,
    // The albedo of deep water, seen from straight above.
    color: vec3f,
    // This multiplies the amount of foam.
    foam: f32,
    // The wind sea travels in this direction, and the surf along `heading`.
    wind: vec2f,
    heading: vec2f,
    // These are the eye's offset from the middle of the sea bed, half of the sea bed's size, and
    // one over the size of its texture in metres.
    bed_eye: vec2f,
    bed_half: vec2f,
    bed_scale: vec2f,
    // This is the depth of the open sea.
    depth: f32,
    choppiness: f32,
    // These describe the surf, which has gone through `surf_phase` periods.
    surf_height: f32,
    period: f32,
    surf_phase: f32,
    // Half of the foam fades in this many seconds.
    half_life: f32,
    // Streaks of old foam cover this fraction of the sea.
    streaks: f32,
    // Entry n is the slope variance of the waves shorter than 2^n times `SHORTEST_WAVELENGTH`,
    // along and across the wind.
    variances: array<vec4f, 16>,
}

const SHORTEST_WAVELENGTH: f32 = 0.03;

const WATER_IOR: f32 = 1.333;

// The maps' layers start at these indices. Each cascade has a layer of offsets, and one of slopes,
// compression and foam.
const OFFSET_LAYER: u32 = 0u;
const SLOPE_LAYER: u32 = 3u;
const CAUSTICS_LAYER: u32 = 6u;

@group(0) @binding(90) var<uniform> sea: Sea;
@group(0) @binding(91) var sea_maps: texture_2d_array<f32>;
@group(0) @binding(93) var sea_sampler: sampler;

// This is `smoothstep`, but `start` may be greater than `end`.
fn smooth_ramp(start: f32, end: f32, value: f32) -> f32 {
    let t = saturate((value - start) / (end - start));
    return t * t * (3.0 - 2.0 * t);
}

// Returns a vector's components along and across the wind.
fn to_wind_frame(horizontal: vec2f) -> vec2f {
    return vec2f(dot(horizontal, sea.wind), dot(horizontal, perpendicular(sea.wind)));
}

// Converts a relative horizontal position to a cascade's texture coordinates.
fn cascade_uv(cascade: u32, position: vec2f) -> vec2f {
    return ((position + sea.origin) / sea.texel_sizes[cascade] + 0.5) / sea.side;
}

// Returns the mip of a cascade whose texels span `footprint` metres.
fn cascade_mip(cascade: u32, footprint: f32) -> f32 {
    return log2(max(footprint / sea.texel_sizes[cascade], 1.0));
}

fn sample_sea_map(layer: u32, uv: vec2f, mip: f32) -> vec4f {
    return textureSampleLevel(sea_maps, sea_sampler, uv, layer, mip);
}

// Returns the exact unpolarised Fresnel reflectance. `relative_ior` is the far side's index divided
// by the near side's.
fn water_fresnel(cosine: f32, relative_ior: f32) -> f32 {
    let transmitted = sqrt(max(relative_ior * relative_ior - 1.0 + cosine * cosine, 0.0));
    let incoming = vec2f(cosine, cosine * relative_ior * relative_ior) + 1e-6;
    let amplitudes = (incoming - transmitted) / (incoming + transmitted);
    return 0.5 * dot(amplitudes, amplitudes);
}
