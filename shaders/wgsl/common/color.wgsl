#define_import_path common::color

// The largest value written to a half-float target, safely below infinity.
const HALF_MAX: f32 = 65000.0;

// The sRGB transfer function of IEC 61966-2-1.
fn srgb_from_linear(light: vec3f) -> vec3f {
    let clamped = saturate(light);
    return select(1.055 * pow(clamped, vec3f(1.0 / 2.4)) - 0.055, clamped * 12.92, clamped <= vec3f(0.0031308));
}

// A saturated colour. Hue 0 is red, 1/3 green and 2/3 blue.
fn rainbow(hue: f32) -> vec3f {
    return saturate(abs(fract(hue + vec3f(1.0, 2.0 / 3.0, 1.0 / 3.0)) * 6.0 - 3.0) - 1.0);
}

fn luminance(light: vec3f) -> f32 {
    return dot(light, vec3f(0.2126, 0.7152, 0.0722));
}

fn brightest(light: vec3f) -> f32 {
    return max(light.r, max(light.g, light.b));
}

// To the nearest half float. A GPU may round its targets towards zero, which would dim a history each frame.
fn rounded(light: vec4f) -> vec4f {
    return bitcast<vec4f>((bitcast<vec4u>(light) + 0x1000u) & vec4u(0xffffe000u));
}
