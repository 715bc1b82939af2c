// The longest vector in each tile of the source, and in a margin around it. With CIRCLES that is the alpha.

struct Tiles {
    side: i32,
    margin: i32,
}

@group(0) @binding(0) var<uniform> parameters: Tiles;
@group(0) @binding(1) var source: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) tile: vec4f) -> @location(0) vec4f {
    let span = parameters.side + 2 * parameters.margin;
    var longest = vec2f(0.0);
    for (var tap = 0; tap < span * span; tap++) {
        let at = vec2i(tile.xy) * parameters.side - parameters.margin + vec2i(tap % span, tap / span);
        let texel = textureLoad(source, clamp(at, vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
#ifdef CIRCLES
        let own = vec2f(abs(texel.a), 0.0);
#else
        let own = texel.xy;
#endif
        longest = select(longest, own, dot(own, own) > dot(longest, longest));
    }
    return vec4f(longest, 0.0, 0.0);
}
