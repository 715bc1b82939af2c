// Converts a shadow map to its moments at half size, and blurs them horizontally. With VERTICAL it
// blurs that result vertically.

#import common::moments::power_moments
#import shadow::filtering::warp_depth

struct Warp {
    // See `warp_depth` in `filter.wgsl`.
    depth_warp: vec2f,
    is_sun: u32,
}

@group(0) @binding(1) var<uniform> parameters: Warp;
@group(0) @binding(2) var source: texture_2d<f32>;

fn load_clamped(texel: vec2i) -> vec4f {
    return textureLoad(source, clamp(texel, vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    let texel = vec2i(frag_coord.xy);
#ifdef VERTICAL
    let above = load_clamped(texel - vec2i(0, 1));
    let below = load_clamped(texel + vec2i(0, 1));
    sum = (above + 2.0 * load_clamped(texel) + below) / 4.0;
#else
    // The taps cover 6 by 2 texels, and the middle two columns count double.
    for (var tap = 0; tap < 12; tap++) {
        let depth = load_clamped(texel * 2 + vec2i(tap / 2 - 2, tap % 2)).r;
        let weight = select(0.0625, 0.125, tap / 4 == 1);
        let warped = warp_depth(depth, parameters.is_sun != 0u, parameters.depth_warp);
        sum += power_moments(warped) * weight;
    }
#endif
    return sum;
}
