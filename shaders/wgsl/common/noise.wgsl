#define_import_path common::noise

#import common::view::view

// Two numbers from 0 to 1. Any 4 by 4 pixels hold 16 evenly spread pairs, which move on with each frame.
fn pixel_noise(pixel: vec2f) -> vec2f {
    return tiled_noise(pixel, view.sample);
}

// The same, moved on so many times.
fn tiled_noise(pixel: vec2f, count: f32) -> vec2f {
    let cell = vec2u(pixel) & vec2u(3u);
    let mixed = cell.x ^ cell.y;
    let rank = (mixed & 1u) * 8u + (cell.y & 1u) * 4u + (mixed & 2u) + (cell.y >> 1u);
    return fract((f32(rank) * vec2f(1.0, 7.0) + 0.5) / 16.0 + count * vec2f(0.7548777, 0.5698403));
}

// Point `index` of `count` that fill the unit disc evenly (Vogel, 1979).
fn disc_point(index: u32, count: u32, noise: vec2f) -> vec2f {
    let angle = f32(index) * 2.3999632 + noise.x * 6.2831853;
    return sqrt((f32(index) + noise.y) / f32(count)) * vec2f(cos(angle), sin(angle));
}

// Two unit vectors at right angles to each other and to the unit vector `axis`.
fn plane_across(axis: vec3f) -> mat2x3f {
    let first = normalize(cross(axis, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(axis.x) > 0.7)));
    return mat2x3f(first, cross(axis, first));
}

// Two numbers from 0 to 1 without a repeating pattern, which move on by the golden ratio with each frame (Jimenez,
// "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014).
fn gradient_noise(pixel: vec2f) -> vec2f {
    let own = vec2f(52.982918 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))), dot(pixel, vec2f(0.7548777, 0.5698403)));
    return fract(own + view.sample * vec2f(0.618034, 0.4142136));
}
