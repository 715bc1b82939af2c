#define_import_path film::camera_effects

// Camera effects that apply to exposed light before the tone curve: chromatic aberration,
// sharpening, vignette, colour adjustments and grain.

#import common::color::luminance
#import common::math::cross_offset
#import common::random::hash_cell

struct Film {
    // This is the white balance. `shadows` and `highlights` tint the dark and the bright parts.
    balance: vec3f,
    contrast: f32,
    shadows: vec3f,
    saturation: f32,
    highlights: vec3f,
    vignette: f32,
    aberration: f32,
    sharpen: f32,
    grain: f32,
    frame: i32,
}

@group(0) @binding(6) var<uniform> film: Film;

const MIDDLE_GREY: f32 = 0.18;

// Reads a pixel with radial chromatic aberration, and sharpens it within the range of its
// neighbours.
fn apply_lens_effects(image: texture_2d<f32>, image_sampler: sampler, pixel: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(image));
    let center = textureLoad(image, vec2u(pixel), 0).rgb;
    var light = center;
    if film.aberration > 0.0 {
        light = vec3f(0.0, center.g, 0.0);
        // Each channel is a band of wavelengths, which three taps cover.
        for (var tap = 0; tap < 3; tap++) {
            let magnification = film.aberration * (0.5 + 0.5 * f32(tap));
            let red_uv = (pixel / size - 0.5) / (1.0 + magnification) + 0.5;
            light.r += textureSampleLevel(image, image_sampler, red_uv, 0.0).r / 3.0;
            let blue_uv = (pixel / size - 0.5) / (1.0 - magnification) + 0.5;
            light.b += textureSampleLevel(image, image_sampler, blue_uv, 0.0).b / 3.0;
        }
    }
    if film.sharpen > 0.0 {
        var mean = vec3f(0.0);
        var darkest = center;
        var lightest = center;
        for (var tap = 0; tap < 4; tap++) {
            let offset = cross_offset(tap);
            let neighbour_uv = (pixel + offset) / size;
            let neighbour = textureSampleLevel(image, image_sampler, neighbour_uv, 0.0).rgb;
            mean += neighbour / 4.0;
            darkest = min(darkest, neighbour);
            lightest = max(lightest, neighbour);
        }
        let sharpened = center + (center - mean) * film.sharpen;
        light += clamp(sharpened, 0.8 * darkest, 1.25 * lightest) - center;
    }
    return max(light, vec3f(0.0));
}

// This scales the sum of four uniform bytes to a standard deviation of 1.
const UNIT_VARIANCE: f32 = 1.7253;

// Applies the white balance, vignette, saturation, split toning, contrast and grain.
fn apply_film_response(exposed: vec3f, pixel: vec2f, size: vec2f) -> vec3f {
    let off_axis = (2.0 * pixel - size) / length(size);
    let secant_squared = 1.0 + dot(off_axis, off_axis);
    // Natural vignetting follows the fourth power of the cosine.
    let vignette = mix(1.0, 1.0 / (secant_squared * secant_squared), film.vignette);
    var light = exposed * film.balance * vignette;
    let stops = log2(max(luminance(light), 1e-9) / MIDDLE_GREY);
    light = max(mix(vec3f(luminance(light)), light, film.saturation), vec3f(0.0));
    let toning = mix(film.shadows, film.highlights, smoothstep(-2.0, 2.0, stops));
    let contrast_gain = exp2(min(stops * (film.contrast - 1.0), 16.0));
    light *= toning * contrast_gain;
    // The sum of four uniform numbers is nearly normal. As with photons, the noise grows with the
    // square root of the light.
    let uniforms = unpack4x8unorm(hash_cell(vec3i(vec2i(pixel), film.frame)));
    let noise = (dot(uniforms, vec4f(1.0)) - 2.0) * UNIT_VARIANCE;
    return light * max(1.0 + noise * film.grain * exp2(-0.5 * max(stops, -2.0)), 0.0);
}
