#define_import_path weather::drops

// Raindrops or snowflakes, in a box around the eye. One that leaves it comes back in at the far side.

#import common::random::{draw, start_draws}

struct Fall {
    // Of the box.
    size: vec3f,
    count: u32,
    // The mean, in metres a second.
    velocity: vec3f,
    // How fast they sway to and fro.
    flutter: f32,
    // How far the eye has moved since the last frame, and how much time has passed.
    shift: vec3f,
    step: f32,
    // The seconds for which one shows where it has landed.
    rest: f32,
    seconds: f32,
    // Those from this one on are new.
    first_new: u32,
    is_snow: u32,
    // The scene's pixels in one of the picture's.
    zoom: vec2f,
}

struct Drop {
    position: vec3f,
    // 0 while it falls. Then the seconds since it landed, which only grow until it comes round again.
    landed: f32,
}

@group(0) @binding(86) var<uniform> fall: Fall;

// Larger ones fall faster. Returns its velocity, and its size as a share of the mean.
fn drop_motion(index: u32) -> vec4f {
    var state = start_draws(5u, index);
    let size = 0.6 + 0.8 * draw(&state);
    // Whole turns in an hour.
    let turns = floor(400.0 + 900.0 * vec2f(draw(&state), draw(&state))) / 3600.0;
    let sway = sin(6.2831853 * fract(turns * fall.seconds + vec2f(draw(&state), draw(&state)))) * fall.flutter;
    return vec4f(fall.velocity * vec3f(1.0, sqrt(size), 1.0) + vec3f(sway.x, 0.0, sway.y), size);
}
