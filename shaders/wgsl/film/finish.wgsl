#define_import_path film::finish

// What the lens and the film do to exposed light, before the tone curve.

#import common::color::luminance
#import common::random::hash_cell

struct Film {
    // The white balance, and what multiplies the dark and the bright.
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

// A pixel, with its colours parted along the radius and sharpened within the range of its neighbours.
fn imaged(picture: texture_2d<f32>, clamped: sampler, pixel: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(picture));
    let own = textureLoad(picture, vec2u(pixel), 0).rgb;
    var light = own;
    if film.aberration > 0.0 {
        light = vec3f(0.0, own.g, 0.0);
        // Each channel is a band of wavelengths.
        for (var tap = 0; tap < 3; tap++) {
            let growth = film.aberration * (0.5 + 0.5 * f32(tap));
            light.r += textureSampleLevel(picture, clamped, (pixel / size - 0.5) / (1.0 + growth) + 0.5, 0.0).r / 3.0;
            light.b += textureSampleLevel(picture, clamped, (pixel / size - 0.5) / (1.0 - growth) + 0.5, 0.0).b / 3.0;
        }
    }
    if film.sharpen > 0.0 {
        var around = mat3x3f(vec3f(0.0), own, own);
        for (var tap = 0; tap < 4; tap++) {
            let offset = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), tap >= 2) * f32(tap % 2 * 2 - 1);
            let other = textureSampleLevel(picture, clamped, (pixel + offset) / size, 0.0).rgb;
            around = mat3x3f(around[0] + other / 4.0, min(around[1], other), max(around[2], other));
        }
        light += clamp(own + (own - around[0]) * film.sharpen, 0.8 * around[1], 1.25 * around[2]) - own;
    }
    return max(light, vec3f(0.0));
}

fn developed(exposed: vec3f, pixel: vec2f, size: vec2f) -> vec3f {
    let off_axis = (2.0 * pixel - size) / length(size);
    let secant_squared = 1.0 + dot(off_axis, off_axis);
    var light = exposed * film.balance * mix(1.0, 1.0 / (secant_squared * secant_squared), film.vignette);
    let stops = log2(max(luminance(light), 1e-9) / MIDDLE_GREY);
    light = max(mix(vec3f(luminance(light)), light, film.saturation), vec3f(0.0));
    light *= mix(film.shadows, film.highlights, smoothstep(-2.0, 2.0, stops)) * exp2(min(stops * (film.contrast - 1.0), 16.0));
    // The sum of four even numbers is nearly normal. As with photons, the noise is as the root of the light.
    let noise = (dot(unpack4x8unorm(hash_cell(vec3i(vec2i(pixel), film.frame))), vec4f(1.0)) - 2.0) * 1.7253;
    return light * max(1.0 + noise * film.grain * exp2(-0.5 * max(stops, -2.0)), 0.0);
}
