#define_import_path graph::nodes

// The functions that material graphs call. Released packs store those calls as text, so no name or
// meaning here may change. No function makes a NaN, or an infinity by dividing finite numbers.

#import common::random::fractal_noise
#import shading::overlay::sample_scene_image

// Passing a constant through a call stops constant folding, which would reject overflows.
fn node_constant(a: vec4f) -> vec4f {
    return a;
}

fn node_add(a: vec4f, b: vec4f) -> vec4f {
    return a + b;
}

fn node_subtract(a: vec4f, b: vec4f) -> vec4f {
    return a - b;
}

fn node_multiply(a: vec4f, b: vec4f) -> vec4f {
    return a * b;
}

fn node_divide(a: vec4f, b: vec4f) -> vec4f {
    return select(a / b, vec4f(0.0), b == vec4f(0.0));
}

// A base that is not positive gives 0, or 1 if the exponent is 0.
fn node_power(a: vec4f, b: vec4f) -> vec4f {
    return select(pow(a, b), vec4f(b == vec4f(0.0)), a <= vec4f(0.0));
}

fn node_min(a: vec4f, b: vec4f) -> vec4f {
    return min(a, b);
}

fn node_max(a: vec4f, b: vec4f) -> vec4f {
    return max(a, b);
}

fn node_step(edge: vec4f, a: vec4f) -> vec4f {
    return step(edge, a);
}

fn node_mix(a: vec4f, b: vec4f, t: vec4f) -> vec4f {
    return mix(a, b, t);
}

// Returns where `a` lies between `start` and `end`, from 0 to 1. This is the inverse of a mix.
fn node_share(start: vec4f, end: vec4f, a: vec4f) -> vec4f {
    return select(saturate((a - start) / (end - start)), step(start, a), start == end);
}

fn node_smoothstep(start: vec4f, end: vec4f, a: vec4f) -> vec4f {
    let t = node_share(start, end, a);
    return t * t * (3.0 - 2.0 * t);
}

fn node_abs(a: vec4f) -> vec4f {
    return abs(a);
}

fn node_floor(a: vec4f) -> vec4f {
    return floor(a);
}

fn node_fract(a: vec4f) -> vec4f {
    return fract(a);
}

fn node_sin(a: vec4f) -> vec4f {
    return sin(a);
}

fn node_cos(a: vec4f) -> vec4f {
    return cos(a);
}

fn node_saturate(a: vec4f) -> vec4f {
    return saturate(a);
}

fn node_sqrt(a: vec4f) -> vec4f {
    return sqrt(max(a, vec4f(0.0)));
}

// Keeps the lanes of `a` in which `mask` is not zero.
fn node_keep(a: vec4f, mask: vec4f) -> vec4f {
    return select(a, vec4f(0.0), mask == vec4f(0.0));
}

fn node_sum(a: vec4f) -> vec4f {
    return vec4f(dot(a, vec4f(1.0)));
}

fn node_cross(a: vec4f, b: vec4f) -> vec4f {
    return cross(a.xyz, b.xyz).xyzz;
}

fn node_noise(position: vec4f, octaves: vec4f, gain: vec4f) -> vec4f {
    return vec4f(fractal_noise(position.xyz, u32(octaves.x), gain.x));
}

fn node_texture(image: i32, uv: vec4f) -> vec4f {
    return sample_scene_image(image, uv.xy, true);
}
