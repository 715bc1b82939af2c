#define_import_path clouds::shade

// Cloud shadows. Their map faces the light with the eye in its middle, and its texels grow without
// bound towards its edges.

#import common::noise::tangent_basis
#import shading::brdf::clamped_sampler

struct CloudShadow {
    to_light: vec3f,
    // This is the mean transmittance of the whole layer.
    mean: f32,
    // This is the height of the layer's top above the eye. Both lengths are in metres.
    top: f32,
    thickness: f32,
}

@group(0) @binding(80) var<uniform> cloud_shade: CloudShadow;
@group(0) @binding(81) var cloud_shadows: texture_2d<f32>;

// A point this many metres from the middle lies half way to the map's edge.
const SHADOW_MAP_SCALE: f32 = 3500.0;

// Converts the map's texture coordinates to a relative position.
fn cloud_shadow_point(to_light: vec3f, uv: vec2f) -> vec3f {
    let centred = uv * 2.0 - 1.0;
    return tangent_basis(to_light) * (SHADOW_MAP_SCALE * centred / (1.0 - abs(centred)));
}

// Returns the transmittance of the whole layer, along the light's path to a relative position.
fn cloud_layer_transmittance(position: vec3f) -> f32 {
#ifdef CLOUD_SHADOWS
    let across = position * tangent_basis(cloud_shade.to_light);
    let uv = across / (abs(across) + SHADOW_MAP_SCALE) * 0.5 + 0.5;
    return textureSampleLevel(cloud_shadows, clamped_sampler, uv, 0.0).r;
#else
    return cloud_shade.mean;
#endif
}

// Returns the transmittance of the part of the layer that lies above a relative position.
fn cloud_shadow(position: vec3f) -> f32 {
    let fraction_above = saturate((cloud_shade.top - position.y) / cloud_shade.thickness);
    return mix(1.0, cloud_layer_transmittance(position), fraction_above);
}

// Estimates how far a ray from the eye goes before it meets a cloud. It is very far for a miss.
fn distance_to_clouds(ray: vec3f) -> f32 {
    let heights = vec2f(cloud_shade.top, cloud_shade.top - cloud_shade.thickness);
    let distances = heights / select(ray.y, 1e-6, abs(ray.y) < 1e-6);
    let entry = max(min(distances.x, distances.y), 0.0) + 200.0;
    return select(entry, 1e9, max(distances.x, distances.y) < 0.0);
}
