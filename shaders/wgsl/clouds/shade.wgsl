#define_import_path clouds::shade

// The clouds' shadows. Their map faces the light, with the eye in its middle, and its texels widen without end
// towards its edges.

#import common::noise::plane_across
#import shading::brdf::clamped_sampler

struct CloudShade {
    to_light: vec3f,
    // The mean share of light that passes the whole layer.
    mean: f32,
    // The layer's top over the eye, and its thickness, in metres.
    top: f32,
    thickness: f32,
}

@group(0) @binding(80) var<uniform> cloud_shade: CloudShade;
@group(0) @binding(81) var cloud_shadows: texture_2d<f32>;

// This many metres from the middle lie half way to the edge.
const SHADE_REACH: f32 = 3500.0;

// Where a place on the map, from 0 to 1, lies relative to the eye.
fn shade_point(to_light: vec3f, at: vec2f) -> vec3f {
    let centred = at * 2.0 - 1.0;
    return plane_across(to_light) * (SHADE_REACH * centred / (1.0 - abs(centred)));
}

// The share of the sky's light that passes the whole layer, on its way to a relative position.
fn through_layer(position: vec3f) -> f32 {
#ifdef CLOUD_SHADOWS
    let across = position * plane_across(cloud_shade.to_light);
    return textureSampleLevel(cloud_shadows, clamped_sampler, across / (abs(across) + SHADE_REACH) * 0.5 + 0.5, 0.0).r;
#else
    return cloud_shade.mean;
#endif
}

// The same, through as much of the layer as lies above it.
fn through_clouds(position: vec3f) -> f32 {
    return mix(1.0, through_layer(position), saturate((cloud_shade.top - position.y) / cloud_shade.thickness));
}

// About how far a ray from the eye goes before it meets a cloud, if it does.
fn way_to_clouds(ray: vec3f) -> f32 {
    let ways = vec2f(cloud_shade.top, cloud_shade.top - cloud_shade.thickness) / select(ray.y, 1e-6, abs(ray.y) < 1e-6);
    return select(max(min(ways.x, ways.y), 0.0) + 200.0, 1e9, max(ways.x, ways.y) < 0.0);
}
