// One step of the pyramid of Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare" (2014).
// Every step keeps the light's sum.

#import common::color::{HALF_MAX, brightest}

struct Bloom {
    // The target's.
    size: vec2f,
    threshold: f32,
    glow: f32,
}

@group(0) @binding(0) var<uniform> parameters: Bloom;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var half_glow: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let uv = pixel.xy / parameters.size;
    var sum = vec3f(0.0);
    // A tent, over the texels of the smaller of the two levels.
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(f32(tap % 3), f32(tap / 3)) - 1.0;
#ifdef UP
        var light = textureSampleLevel(source, clamped_sampler, uv + offset / vec2f(textureDimensions(source)), 0.0).rgb;
#else
        var light = textureSampleLevel(source, clamped_sampler, uv + offset / parameters.size, 0.0).rgb;
#endif
#ifdef FIRST
        light *= saturate(1.0 - parameters.threshold / max(brightest(light), 1e-6));
#endif
        sum += light * ((2.0 - abs(offset.x)) * (2.0 - abs(offset.y)) / 16.0);
    }
#ifdef GLOW
    sum += textureSampleLevel(half_glow, clamped_sampler, uv, 0.0).rgb * parameters.glow;
#endif
    return vec4f(min(sum, vec3f(HALF_MAX)), 0.0);
}
