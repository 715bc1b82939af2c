// Turns a shadow map into its moments at half size, blurred across. With DOWN it blurs those down.

#import common::moments::powers
#import shadow::filtering::warped

struct Warp {
    window: vec2f,
    is_sun: u32,
}

@group(0) @binding(1) var<uniform> parameters: Warp;
@group(0) @binding(2) var source: texture_2d<f32>;

fn load(texel: vec2i) -> vec4f {
    return textureLoad(source, clamp(texel, vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var sum = vec4f(0.0);
#ifdef DOWN
    sum = (load(vec2i(at.xy) - vec2i(0, 1)) + 2.0 * load(vec2i(at.xy)) + load(vec2i(at.xy) + vec2i(0, 1))) / 4.0;
#else
    for (var tap = 0; tap < 12; tap++) {
        let depth = load(vec2i(at.xy) * 2 + vec2i(tap / 2 - 2, tap % 2)).r;
        sum += powers(warped(depth, parameters.is_sun != 0u, parameters.window)) * select(0.0625, 0.125, tap / 4 == 1);
    }
#endif
    return sum;
}
