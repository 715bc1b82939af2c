#define_import_path transparency::depths

// Moment-based order-independent transparency, with four power moments (Münstermann and others, 2018).

#import common::moments::shares_at
#import common::view::metres_deep

struct Layering {
    // The factor and the offset that take the logarithm of the depths of what is blended to -1 and 1.
    window: vec2f,
    bias: f32,
}

@group(0) @binding(114) var<uniform> layering: Layering;
// The sum of the absorbances, and the sums of those times the powers of their depths.
@group(0) @binding(115) var absorbances: texture_2d<f32>;
@group(0) @binding(116) var absorbed_moments: texture_2d<f32>;

// The share of its own absorbance that dims a surface.
const OVERESTIMATE: f32 = 0.25;

fn layer_depth(depth: f32) -> f32 {
    return clamp(log2(max(metres_deep(depth), 1e-6)) * layering.window.x + layering.window.y, -1.0, 1.0);
}

fn transmittance_to(clip: vec4f) -> f32 {
    let whole = textureLoad(absorbances, vec2u(clip.xy), 0).r;
    let shares = shares_at(textureLoad(absorbed_moments, vec2u(clip.xy), 0) / max(whole, 1e-6), layer_depth(clip.z), layering.bias);
    return exp(-whole * saturate(shares.x + OVERESTIMATE * shares.y));
}
