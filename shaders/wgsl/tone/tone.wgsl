// Exposed radiance into sRGB codes.

#import common::color::srgb_from_linear
#import common::screen::screen_corner

@group(0) @binding(0) var radiance: texture_2d<f32>;

// The curve of the Khronos PBR Neutral specification.
const FRESNEL_FLOOR: f32 = 0.04;
const COMPRESSION_START: f32 = 0.8 - FRESNEL_FLOOR;
const DESATURATION: f32 = 0.15;

fn pbr_neutral(light: vec3f) -> vec3f {
    // Takes away the reflection that every dielectric adds, so base colours show as authored.
    let least = min(min(light.r, light.g), min(light.b, 2.0 * FRESNEL_FLOOR));
    let color = light - (least - least * least / (4.0 * FRESNEL_FLOOR));
    let peak = max(max(color.r, color.g), max(color.b, COMPRESSION_START));
    let headroom = 1.0 - COMPRESSION_START;
    let new_peak = 1.0 - headroom * headroom / (peak + headroom - COMPRESSION_START);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

// Less than half a code either way, on the R2 sequence, which hides banding in slow gradients.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(floor(pixel), vec2f(0.7548777, 0.5698403))) - 0.5) * (0.98 / 255.0);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var color = textureLoad(radiance, vec2u(pixel.xy), 0).rgb;
#ifdef NEUTRAL
    color = pbr_neutral(color);
#endif
    return vec4f(srgb_from_linear(color) + dither(pixel.xy), 1.0);
}
