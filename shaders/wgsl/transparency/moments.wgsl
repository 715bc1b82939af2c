#define_import_path transparency::moments

// Moment-based order-independent transparency, with four power moments (Münstermann and others,
// 2018).

#import common::moments::reconstruct_from_moments
#import common::view::linear_depth

struct OitParameters {
    // This scale and offset map the logarithm of the blended surfaces' depths to -1 and 1.
    depth_warp: vec2f,
    bias: f32,
}

@group(0) @binding(114) var<uniform> oit: OitParameters;
// These hold the sum of the absorbances, and the same sum weighted by each power of the depth.
@group(0) @binding(115) var absorbances: texture_2d<f32>;
@group(0) @binding(116) var absorbed_moments: texture_2d<f32>;

// A surface is dimmed by this fraction of the absorbance at its own depth.
const OVERESTIMATION: f32 = 0.25;

fn warp_layer_depth(depth: f32) -> f32 {
    let log_depth = log2(max(linear_depth(depth), 1e-6));
    return clamp(log_depth * oit.depth_warp.x + oit.depth_warp.y, -1.0, 1.0);
}

// Returns the fraction of a fragment's light that passes the blended surfaces in front of it.
fn transmittance_to(clip: vec4f) -> f32 {
    let total_absorbance = textureLoad(absorbances, vec2u(clip.xy), 0).r;
    let moments = textureLoad(absorbed_moments, vec2u(clip.xy), 0) / max(total_absorbance, 1e-6);
    let distribution = reconstruct_from_moments(moments, warp_layer_depth(clip.z), oit.bias);
    let absorbed = saturate(distribution.in_front + OVERESTIMATION * distribution.at_depth);
    return exp(-total_absorbance * absorbed);
}
