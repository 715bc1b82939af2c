#define_import_path weather::shelter

// Finds what rain and snow can reach, from a depth map of the scene around the eye, seen from
// straight above.

#import shadow::filtering::{shadow_coordinates, shadow_sampler}

struct Weathering {
    shelter_from_relative: mat4x4f,
    // This is the eye's position, modulo the period of the noise that shapes puddles and snow.
    eye: vec3f,
    wetness: f32,
    snow_cover: f32,
}

@group(0) @binding(84) var<uniform> weathering: Weathering;
@group(0) @binding(85) var shelter_map: texture_depth_2d_array;

// Returns 1 at a relative position under the open sky, and 0 under cover. Everything beyond the map
// is open.
fn sky_exposure(position: vec3f) -> f32 {
#ifdef SHELTER
    let coords = shadow_coordinates(weathering.shelter_from_relative * vec4f(position, 1.0));
    let depth = max(coords.z, 0.0);
    let exposure = textureSampleCompareLevel(shelter_map, shadow_sampler, coords.xy, 0, depth);
    let from_middle = max(abs(coords.x - 0.5), abs(coords.y - 0.5));
    return mix(exposure, 1.0, smoothstep(0.35, 0.5, from_middle));
#else
    return 1.0;
#endif
}
