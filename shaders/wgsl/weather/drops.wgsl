#define_import_path weather::drops

// Raindrops or snowflakes, in a box around the eye. One that leaves it comes back in at the far
// side.

#import common::math::TAU
#import common::random::{random_float, random_seed}

struct Precipitation {
    // This is the size of the box.
    size: vec3f,
    count: u32,
    // This is the mean velocity, in metres a second.
    velocity: vec3f,
    // Drops sway to and fro at up to this speed.
    flutter: f32,
    // The eye has moved by this much since the previous frame, in `delta_seconds` seconds.
    eye_movement: vec3f,
    delta_seconds: f32,
    // A drop that has landed stays visible for this many seconds.
    rest_seconds: f32,
    seconds: f32,
    // The drops from this index on must be initialised.
    first_new: u32,
    is_snow: u32,
    // One output pixel spans this many scene pixels.
    render_scale: vec2f,
}

struct Drop {
    position: vec3f,
    // This is 0 while the drop falls. Then it counts the seconds since it landed, until it wraps
    // round the box.
    landed: f32,
}

@group(0) @binding(86) var<uniform> precipitation: Precipitation;

struct DropMotion {
    velocity: vec3f,
    // The size relative to the mean size.
    size: f32,
}

// Returns a drop's motion, which its index determines. Larger drops fall faster.
fn drop_motion(index: u32) -> DropMotion {
    var rng = random_seed(5u, index);
    let size = 0.6 + 0.8 * random_float(&rng);
    // Each frequency completes a whole number of cycles in an hour, so nothing jumps when the time
    // wraps every hour.
    let frequencies = floor(400.0 + 900.0 * vec2f(random_float(&rng), random_float(&rng))) / 3600.0;
    let phases = vec2f(random_float(&rng), random_float(&rng));
    let sway =
        sin(TAU * fract(frequencies * precipitation.seconds + phases)) * precipitation.flutter;
    let velocity =
        precipitation.velocity * vec3f(1.0, sqrt(size), 1.0) + vec3f(sway.x, 0.0, sway.y);
    return DropMotion(velocity, size);
}
