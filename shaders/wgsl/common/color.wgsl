#define_import_path common::color

// Colour conversions, and the limits of half-float targets.

// The largest value written to a half-float target, safely below infinity.
const HALF_MAX: f32 = 65000.0;

// Applies the sRGB transfer function of IEC 61966-2-1.
fn srgb_from_linear(color: vec3f) -> vec3f {
    let clamped = saturate(color);
    let curve = 1.055 * pow(clamped, vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, clamped * 12.92, clamped <= vec3f(0.0031308));
}

// Inverts `srgb_from_linear`.
fn linear_from_srgb(color: vec3f) -> vec3f {
    let curve = pow((saturate(color) + 0.055) / 1.055, vec3f(2.4));
    return select(curve, color / 12.92, color <= vec3f(0.04045));
}

// Returns a fully saturated colour. Hue 0 is red, 1/3 is green and 2/3 is blue.
fn hue_to_rgb(hue: f32) -> vec3f {
    return saturate(abs(fract(hue + vec3f(1.0, 2.0 / 3.0, 1.0 / 3.0)) * 6.0 - 3.0) - 1.0);
}

// Returns the luminance of a linear colour with Rec. 709 primaries.
fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Rounds to the nearest half float. A GPU may round towards zero when it writes a target, which
// would dim a history buffer a little in every frame.
fn round_to_half(color: vec4f) -> vec4f {
    // A half float has 13 fewer bits of mantissa. Add half of its last place, and clear those bits.
    return bitcast<vec4f>((bitcast<vec4u>(color) + 0x1000u) & vec4u(0xffffe000u));
}
