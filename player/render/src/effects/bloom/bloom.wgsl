// One downsample, or with UP one upsample, of the bloom pyramid of Jimenez, "Next Generation Post
// Processing in Call of Duty: Advanced Warfare" (2014). Every step conserves the total light. FIRST
// applies the threshold, and GLOW adds the emission.

#import common::color::HALF_MAX
#import common::math::{block_3x3_cell, max_component}

struct FilterStep {
    // This is the target's size, in texels.
    size: vec2f,
    threshold: f32,
    // The light that surfaces emit is added to the bloom, multiplied by this.
    glow: f32,
}

@group(0) @binding(0) var<uniform> parameters: FilterStep;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var half_emission: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let uv = frag_coord.xy / parameters.size;
    var sum = vec3f(0.0);
    // Apply a 3 by 3 tent filter, over the texels of the smaller of the two levels.
    for (var tap = 0; tap < 9; tap++) {
        let offset = block_3x3_cell(tap) - 1.0;
#ifdef UP
        let tap_uv = uv + offset / vec2f(textureDimensions(source));
#else
        let tap_uv = uv + offset / parameters.size;
#endif
        var light = textureSampleLevel(source, clamped_sampler, tap_uv, 0.0).rgb;
#ifdef FIRST
        light *= saturate(1.0 - parameters.threshold / max(max_component(light), 1e-6));
#endif
        sum += light * ((2.0 - abs(offset.x)) * (2.0 - abs(offset.y)) / 16.0);
    }
#ifdef GLOW
    sum += textureSampleLevel(half_emission, clamped_sampler, uv, 0.0).rgb * parameters.glow;
#endif
    return vec4f(min(sum, vec3f(HALF_MAX)), 0.0);
}
