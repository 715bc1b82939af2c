#define_import_path lighting::ground

// The background: the environment or the sky, which with GROUND may be projected onto a floor and darkened by shadows there.

#import air::table::from_background
#import common::view::{relative_position, view_ray}
#import shading::brdf::respond
#import shading::environment::backdrop
#import shading::lights::shade
#import shading::surface::{BIAS_SHIFT, Layers, RECEIVES, Site, Surface}

struct Ground {
    // Relative to the eye.
    center: vec3f,
    dome_radius: f32,
    capture_height: f32,
    catches: u32,
}

@group(0) @binding(29) var<uniform> ground: Ground;
@group(0) @binding(87) var sky_picture: texture_2d<f32>;

const UP: vec3f = vec3f(0.0, 1.0, 0.0);

// The light on a white floor, over what it would be without shadows.
fn unshadowed_share(pixel: vec2f, position: vec3f, to_eye: vec3f) -> vec3f {
    let floor = Surface(vec3f(1.0), UP, 1.0, 0.0, 0.0, 0.0, 1.0, vec3f(0.0), Layers());
    var lights: mat2x3f;
    for (var receives = 0u; receives < 2u; receives++) {
        let site = Site(pixel, position, to_eye, UP, 0u, receives * RECEIVES + (16u << BIAS_SHIFT));
        lights[receives] = shade(floor, respond(floor, to_eye), site) + 1e-9;
    }
    return lights[1] / lights[0];
}

// Exposed.
fn background(pixel: vec2f) -> vec3f {
    let ray = view_ray(pixel);
    var direction = ray;
    var share = vec3f(1.0);
#ifdef GROUND
    let start = relative_position(pixel, 1.0) - ground.center;
    let to_floor = select(1e30, start.y / -ray.y, start.y > 0.0 && ray.y < -1e-6);
    let middle = -dot(start, ray);
    let chord = middle * middle - dot(start, start) + ground.dome_radius * ground.dome_radius;
    let to_dome = middle + sqrt(max(chord, 0.0));
    if ground.dome_radius > 0.0 && chord > 0.0 && to_dome > 0.0 {
        direction = start + ray * min(to_floor, to_dome) - UP * ground.capture_height;
    }
    if ground.catches != 0u && to_floor < 1e30 {
        share = unshadowed_share(pixel, ground.center + start + ray * to_floor, -ray);
    }
#endif
    var light = vec4f(backdrop(direction), 0.0);
#ifdef SKY
    light = select(light, textureLoad(sky_picture, vec2u(pixel), 0), all(direction == ray));
#endif
    return from_background(light.rgb * share, light.a, pixel);
}
