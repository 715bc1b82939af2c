// Meters the picture by the mean of its log luminance between two percentiles.

#import common::color::luminance
#import gbuffer::read::{gbuffer_glow, load_depth}

struct Meter {
    // A pixel's weight falls to 0 at this distance from the middle, in heights of the picture.
    reach: f32,
    // The shares of the weight between which pixels count.
    low: f32,
    high: f32,
}

@group(0) @binding(0) var<uniform> parameters: Meter;
@group(0) @binding(1) var radiance: texture_2d<f32>;
// The mean in stops, and the weight of all that was measured.
@group(0) @binding(2) var<storage, read_write> reading: vec2f;

const BINS: u32 = 256u;
const BINS_PER_STOP: f32 = 8.0;
const DARKEST: f32 = -16.0;

// The picture is measured at this many points across and down.
const POINTS: u32 = 128u;

var<workgroup> bins: array<atomic<u32>, 256>;

@compute @workgroup_size(256)
fn meter(@builtin(local_invocation_index) lane: u32) {
    atomicStore(&bins[lane], 0u);
    workgroupBarrier();
    let size = vec2f(textureDimensions(radiance));
    for (var point = lane; point < POINTS * POINTS; point += BINS) {
        let pixel = (vec2f(vec2u(point % POINTS, point / POINTS)) + 0.5) / f32(POINTS) * size;
        let away = (pixel - size / 2.0) / (size.y * parameters.reach);
        let level = luminance(textureLoad(radiance, vec2u(pixel), 0).rgb);
        let drawn = pixel / size * vec2f(textureDimensions(gbuffer_glow));
        let is_unlit = load_depth(drawn) > 0.0 && textureLoad(gbuffer_glow, vec2u(drawn), 0).a == 0.0;
        // Neither a black background nor an unlit colour says anything of the light.
        if level > 0.0 && !is_unlit {
            let bin = u32(clamp((log2(level) - DARKEST) * BINS_PER_STOP, 0.0, f32(BINS - 1u)));
            atomicAdd(&bins[bin], u32(saturate(1.0 - dot(away, away)) * 1024.0));
        }
    }
    workgroupBarrier();
    if lane != 0u {
        return;
    }
    var total = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        total += f32(atomicLoad(&bins[bin]));
    }
    var passed = 0.0;
    var sum = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let share = f32(atomicLoad(&bins[bin])) / max(total, 1.0);
        let counted = max(min(passed + share, parameters.high) - max(passed, parameters.low), 0.0);
        sum += counted * (DARKEST + (f32(bin) + 0.5) / BINS_PER_STOP);
        passed += share;
    }
    reading = vec2f(sum / (parameters.high - parameters.low), total);
}
