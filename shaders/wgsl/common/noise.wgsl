#define_import_path common::noise

// Screen-space noise and sampling patterns.

#import common::math::{GOLDEN_ANGLE, R2_STEP, TAU, UP, unit_circle}
#import common::view::view

// Returns two numbers from 0 to 1. Any 4 by 4 block of pixels holds 16 evenly spread pairs, which
// change with each accumulated frame.
fn pixel_noise(pixel: vec2f) -> vec2f {
    return bayer_noise(pixel, view.accumulated_frames);
}

// Returns a 4 by 4 Bayer pattern, shifted by `sequence_index` steps of the R2 sequence.
fn bayer_noise(pixel: vec2f, sequence_index: f32) -> vec2f {
    let cell = vec2u(pixel) & vec2u(3u);
    let mixed = cell.x ^ cell.y;
    let rank = (mixed & 1u) * 8u + (cell.y & 1u) * 4u + (mixed & 2u) + (cell.y >> 1u);
    let pattern = (f32(rank) * vec2f(1.0, 7.0) + 0.5) / 16.0;
    return fract(pattern + sequence_index * R2_STEP);
}

// Returns point `index` of `count` on a spiral that fills the unit disc evenly (Vogel, 1979).
fn vogel_disc(index: u32, count: u32, noise: vec2f) -> vec2f {
    let angle = f32(index) * GOLDEN_ANGLE + noise.x * TAU;
    let radius = sqrt((f32(index) + noise.y) / f32(count));
    return radius * unit_circle(angle);
}

// Returns two unit vectors that are perpendicular to each other and to the unit vector `axis`.
fn tangent_basis(axis: vec3f) -> mat2x3f {
    let reference = select(vec3f(1.0, 0.0, 0.0), UP, abs(axis.x) > 0.7);
    let tangent = normalize(cross(axis, reference));
    return mat2x3f(tangent, cross(axis, tangent));
}

// Returns two numbers from 0 to 1 without a visible repeat, which change with each accumulated
// frame. The first is the interleaved gradient noise of Jimenez, "Next Generation Post Processing
// in Call of Duty: Advanced Warfare" (2014), and the second is the R2 dither.
fn interleaved_gradient_noise(pixel: vec2f) -> vec2f {
    let gradient = 52.982918 * fract(dot(pixel, vec2f(0.06711056, 0.00583715)));
    let pattern = vec2f(gradient, dot(pixel, R2_STEP));
    return fract(pattern + view.accumulated_frames * vec2f(0.618034, 0.4142136));
}
