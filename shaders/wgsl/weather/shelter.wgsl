#define_import_path weather::shelter

// Finds what rain and snow can reach, from depth maps of the scene around the eye, seen from
// straight above. Each map is a cascade that is four times as wide as the one before it.

#import shadow::filtering::{shadow_coordinates, shadow_sampler}

struct Weathering {
    shelter_from_relative: array<mat4x4f, 4>,
    // This is the eye's position, modulo the period of the noise that shapes puddles and snow.
    eye: vec3f,
    wetness: f32,
    snow_cover: f32,
    cascade_count: u32,
}

@group(0) @binding(84) var<uniform> weathering: Weathering;
@group(0) @binding(85) var shelter_map: texture_depth_2d_array;

// The side of a texel of the first cascade, in metres, and the factor by which each next one grows.
const SHELTER_TEXEL: f32 = 0.1875;
const CASCADE_RATIO: f32 = 4.0;

fn cascade_coordinates(position: vec3f, cascade: u32) -> vec3f {
    return shadow_coordinates(weathering.shelter_from_relative[cascade] * vec4f(position, 1.0));
}

// Returns 1 at a relative position well within a cascade, and fades to 0 at the cascade's edge.
fn cascade_coverage(position: vec3f, cascade: u32) -> f32 {
    let from_middle = abs(cascade_coordinates(position, cascade).xy - 0.5);
    return 1.0 - smoothstep(0.35, 0.49, max(from_middle.x, from_middle.y));
}

// Returns 1 at a relative position under the open sky, and 0 under cover.
fn cascade_exposure(position: vec3f, cascade: u32) -> f32 {
#ifdef SHELTER
    let coords = cascade_coordinates(position, cascade);
    let depth = max(coords.z, 0.0);
    return textureSampleCompareLevel(shelter_map, shadow_sampler, coords.xy, cascade, depth);
#else
    return 1.0;
#endif
}

// Returns the exposure of a falling drop. Drops stay near the eye, so the first cascade is enough.
fn sky_exposure(position: vec3f) -> f32 {
    return mix(1.0, cascade_exposure(position, 0u), cascade_coverage(position, 0u));
}
