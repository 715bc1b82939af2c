// Adds this frame's rays to those of the frames before, where they saw the same surface.

#import common::color::rounded
#import common::view::{metres_deep, view}
#import gbuffer::read::{load_depth, load_tags}
#import gbuffer::tags::motion_of

struct Accumulate {
    // The pixels along a texel.
    step: f32,
    // The most frames that the history counts for.
    memory: f32,
    rescale: f32,
    still: u32,
}

@group(0) @binding(1) var<uniform> parameters: Accumulate;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var history: texture_2d<f32>;
// The frames so far, and the logarithm of the depth.
@group(0) @binding(4) var history_notes: texture_2d<f32>;
@group(0) @binding(5) var clamped_sampler: sampler;

struct Targets {
    @location(0) light: vec4f,
    @location(1) notes: vec4f,
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> Targets {
    let pixel = floor(texel.xy) * parameters.step + 0.5;
    if load_depth(pixel) == 0.0 {
        return Targets();
    }
    let size = vec2f(textureDimensions(source));
    let depth = log2(max(metres_deep(load_depth(pixel)), 1e-9));
    let then = (texel.xy + motion_of(load_tags(pixel)) * f32(parameters.still == 0u) / parameters.step) / size;
    let notes = textureSampleLevel(history_notes, clamped_sampler, then, 0.0);
    var past = textureSampleLevel(history, clamped_sampler, then, 0.0) * vec4f(vec3f(parameters.rescale), 1.0);
    if parameters.still == 0u {
        // A reflection does not move with its surface, so the history is held to the spread of the new rays around it.
        var sums = mat2x4f();
        for (var tap = 0; tap < 9; tap++) {
            let at = clamp(texel.xy + (vec2f(f32(tap % 3), f32(tap / 3)) - 1.0) * parameters.step, vec2f(0.0), size - 1.0);
            let own = textureLoad(source, vec2u(at), 0);
            sums += mat2x4f(own / 9.0, own * own / 9.0);
        }
        let spread = 2.0 * sqrt(max(sums[1] - sums[0] * sums[0], vec4f(0.0))) + 0.25 * (parameters.step - 1.0) * past;
        past = clamp(past, sums[0] - spread, sums[0] + spread);
    }
    let kept = min(notes.x, parameters.memory) * f32(abs(notes.y - depth) < 0.1 && all(then == saturate(then)));
    let light = (textureLoad(source, vec2u(texel.xy), 0) + past * kept) / (1.0 + kept);
    return Targets(rounded(light), vec4f(kept + 1.0, depth, 0.0, 0.0));
}
