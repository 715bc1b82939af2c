#define_import_path weather::shelter

// What the weather reaches: a depth map of the scene from straight above, around the eye.

#import shadow::filtering::{shadow_sampler, texel_of}

struct Exposed {
    shelter_from_relative: mat4x4f,
    // The eye, within the period of the noise.
    eye: vec3f,
    wetness: f32,
    snow_cover: f32,
}

@group(0) @binding(84) var<uniform> exposed: Exposed;
@group(0) @binding(85) var shelter_map: texture_depth_2d_array;

// 1 at a relative position that lies under the open sky, and 0 under cover. Beyond the map all is open.
fn open_to_sky(position: vec3f) -> f32 {
#ifdef SHELTER
    let at = texel_of(exposed.shelter_from_relative * vec4f(position, 1.0));
    let open = textureSampleCompareLevel(shelter_map, shadow_sampler, at.xy, 0, max(at.z, 0.0));
    return mix(open, 1.0, smoothstep(0.35, 0.5, max(abs(at.x - 0.5), abs(at.y - 0.5))));
#else
    return 1.0;
#endif
}
