// Temporal accumulation of screen-space rays. It blends this frame's result with the history, where
// both saw the same surface.

#import common::color::round_to_half
#import common::math::block_3x3_cell
#import common::view::linear_depth
#import gbuffer::read::{load_depth, load_tags}
#import gbuffer::tags::unpack_motion

struct Accumulate {
    // One texel spans this many pixels.
    pixels_per_texel: f32,
    // The history counts as this many frames at most.
    max_history: f32,
    // This is this frame's exposure divided by the previous frame's.
    exposure_ratio: f32,
    // This is 1 if nothing has moved since the history began.
    is_static: u32,
}

@group(0) @binding(1) var<uniform> parameters: Accumulate;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var history: texture_2d<f32>;
// X is the number of accumulated frames, and Y is the logarithm of the depth.
@group(0) @binding(4) var history_metadata: texture_2d<f32>;
@group(0) @binding(5) var clamped_sampler: sampler;

struct Targets {
    @location(0) light: vec4f,
    @location(1) metadata: vec4f,
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> Targets {
    let pixel = floor(frag_coord.xy) * parameters.pixels_per_texel + 0.5;
    if load_depth(pixel) == 0.0 {
        return Targets();
    }
    let size = vec2f(textureDimensions(source));
    let log_depth = log2(max(linear_depth(load_depth(pixel)), 1e-9));
    let motion = unpack_motion(load_tags(pixel)) * f32(parameters.is_static == 0u);
    let previous_uv = (frag_coord.xy + motion / parameters.pixels_per_texel) / size;
    let metadata = textureSampleLevel(history_metadata, clamped_sampler, previous_uv, 0.0);
    let exposure_change = vec4f(vec3f(parameters.exposure_ratio), 1.0);
    var previous = textureSampleLevel(history, clamped_sampler, previous_uv, 0.0) * exposure_change;
    if parameters.is_static == 0u {
        // A reflection does not move with its surface, so variance clipping holds the history near
        // the new rays around it.
        var mean = vec4f(0.0);
        var mean_square = vec4f(0.0);
        for (var tap = 0; tap < 9; tap++) {
            let offset = (block_3x3_cell(tap) - 1.0) * parameters.pixels_per_texel;
            let tap_texel = clamp(frag_coord.xy + offset, vec2f(0.0), size - 1.0);
            let neighbour = textureLoad(source, vec2u(tap_texel), 0);
            mean += neighbour / 9.0;
            mean_square += neighbour * neighbour / 9.0;
        }
        let deviation = sqrt(max(mean_square - mean * mean, vec4f(0.0)));
        let tolerance = 2.0 * deviation + 0.25 * (parameters.pixels_per_texel - 1.0) * previous;
        previous = clamp(previous, mean - tolerance, mean + tolerance);
    }
    let is_valid = abs(metadata.y - log_depth) < 0.1 && all(previous_uv == saturate(previous_uv));
    let history_weight = min(metadata.x, parameters.max_history) * f32(is_valid);
    let current = textureLoad(source, vec2u(frag_coord.xy), 0);
    let light = (current + previous * history_weight) / (1.0 + history_weight);
    return Targets(round_to_half(light), vec4f(history_weight + 1.0, log_depth, 0.0, 0.0));
}
