#define_import_path lighting::ground

// The background, which is the environment or the sky. With GROUND it may be projected onto a dome
// with a floor, and that floor may catch shadows.

#import air::table::apply_air_to_background
#import common::math::UP
#import common::view::{relative_position, view_ray}
#import shading::brdf::prepare_brdf
#import shading::environment::environment_background
#import shading::lights::shade
#import shading::surface::{RECEIVES_SHADOWS, SHADOW_BIAS_SHIFT, ShadingPoint, matte_surface}

struct Ground {
    // The centre relative to the eye.
    center: vec3f,
    dome_radius: f32,
    // The environment map was captured this many metres above the floor.
    capture_height: f32,
    // This is 1 if the floor catches shadows.
    catches_shadows: u32,
}

@group(0) @binding(29) var<uniform> ground: Ground;
@group(0) @binding(87) var sky_picture: texture_2d<f32>;

// Returns the light on a white floor, divided by what it would be without shadows.
fn shadow_catcher(pixel: vec2f, position: vec3f, to_eye: vec3f) -> vec3f {
    let white_floor = matte_surface(vec3f(1.0), UP, 1.0);
    var results: mat2x3f;
    for (var receives = 0u; receives < 2u; receives++) {
        // The shadow bias is a factor in sixteenths, so 16 means 1.
        let flags = receives * RECEIVES_SHADOWS + (16u << SHADOW_BIAS_SHIFT);
        let point = ShadingPoint(pixel, position, to_eye, UP, 0u, flags);
        results[receives] = shade(white_floor, prepare_brdf(white_floor, to_eye), point) + 1e-9;
    }
    return results[1] / results[0];
}

// Returns the exposed radiance of the background at a pixel.
fn background_radiance(pixel: vec2f) -> vec3f {
    let ray = view_ray(pixel);
    var direction = ray;
    var shadowing = vec3f(1.0);
#ifdef GROUND
    let start = relative_position(pixel, 1.0) - ground.center;
    let to_floor = select(1e30, start.y / -ray.y, start.y > 0.0 && ray.y < -1e-6);
    let closest_approach = -dot(start, ray);
    let radius_squared = ground.dome_radius * ground.dome_radius;
    let discriminant = closest_approach * closest_approach - dot(start, start) + radius_squared;
    let to_dome = closest_approach + sqrt(max(discriminant, 0.0));
    if ground.dome_radius > 0.0 && discriminant > 0.0 && to_dome > 0.0 {
        direction = start + ray * min(to_floor, to_dome) - UP * ground.capture_height;
    }
    if ground.catches_shadows != 0u && to_floor < 1e30 {
        shadowing = shadow_catcher(pixel, ground.center + start + ray * to_floor, -ray);
    }
#endif
    var light = vec4f(environment_background(direction), 0.0);
#ifdef SKY
    light = select(light, textureLoad(sky_picture, vec2u(pixel), 0), all(direction == ray));
#endif
    return apply_air_to_background(light.rgb * shadowing, light.a, pixel);
}
