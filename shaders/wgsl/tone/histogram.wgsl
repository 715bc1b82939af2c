// Meters the image for automatic exposure, by the mean of its log luminance between two percentiles
// of a histogram.

#import common::color::luminance
#import gbuffer::read::{gbuffer_emission, load_depth}

struct Meter {
    // A pixel's weight falls to 0 at this distance from the middle, in image heights.
    radius: f32,
    // Only the pixels between these two percentiles count. Both run from 0 to 1.
    low_percentile: f32,
    high_percentile: f32,
}

@group(0) @binding(0) var<uniform> parameters: Meter;
@group(0) @binding(1) var radiance: texture_2d<f32>;
// X is the mean in stops, and Y is the total weight of what was measured.
@group(0) @binding(2) var<storage, read_write> reading: vec2f;

const BINS: u32 = 256u;
const BINS_PER_STOP: f32 = 8.0;
const MIN_LOG_LUMINANCE: f32 = -16.0;

// The image is measured at this many points across and down.
const SAMPLES_PER_SIDE: u32 = 128u;

var<workgroup> bins: array<atomic<u32>, 256>;

// Weights are summed in fixed point, and this value represents 1.
const WEIGHT_SCALE: f32 = 1024.0;

@compute @workgroup_size(256)
fn meter(@builtin(local_invocation_index) lane: u32) {
    atomicStore(&bins[lane], 0u);
    workgroupBarrier();
    let size = vec2f(textureDimensions(radiance));
    for (var index = lane; index < SAMPLES_PER_SIDE * SAMPLES_PER_SIDE; index += BINS) {
        let cell = vec2u(index % SAMPLES_PER_SIDE, index / SAMPLES_PER_SIDE);
        let pixel = (vec2f(cell) + 0.5) / f32(SAMPLES_PER_SIDE) * size;
        let from_middle = (pixel - size / 2.0) / (size.y * parameters.radius);
        let brightness = luminance(textureLoad(radiance, vec2u(pixel), 0).rgb);
        let scene_pixel = pixel / size * vec2f(textureDimensions(gbuffer_emission));
        let emission = textureLoad(gbuffer_emission, vec2u(scene_pixel), 0);
        let is_unlit = load_depth(scene_pixel) > 0.0 && emission.a == 0.0;
        // Neither a black background nor an unlit colour says anything about the lighting.
        if brightness > 0.0 && !is_unlit {
            let bin_position = (log2(brightness) - MIN_LOG_LUMINANCE) * BINS_PER_STOP;
            let bin = u32(clamp(bin_position, 0.0, f32(BINS - 1u)));
            let weight = saturate(1.0 - dot(from_middle, from_middle));
            atomicAdd(&bins[bin], u32(weight * WEIGHT_SCALE));
        }
    }
    workgroupBarrier();
    if lane != 0u {
        return;
    }
    // One thread reduces the histogram.
    var total = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        total += f32(atomicLoad(&bins[bin]));
    }
    var cumulative = 0.0;
    var sum = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let fraction = f32(atomicLoad(&bins[bin])) / max(total, 1.0);
        let counted = max(
            min(
                cumulative + fraction,
                parameters.high_percentile,
            ) - max(cumulative, parameters.low_percentile),
            0.0,
        );
        let bin_middle = MIN_LOG_LUMINANCE + (f32(bin) + 0.5) / BINS_PER_STOP;
        sum += counted * bin_middle;
        cumulative += fraction;
    }
    reading = vec2f(sum / (parameters.high_percentile - parameters.low_percentile), total);
}
