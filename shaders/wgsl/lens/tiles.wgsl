// Finds the longest vector in each tile of the source and in a margin around it. With COC it
// finds the largest circle of confusion, which is in alpha.

struct Tiles {
    // Both are in texels of the source.
    side: i32,
    margin: i32,
}

@group(0) @binding(0) var<uniform> parameters: Tiles;
@group(0) @binding(1) var source: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let span = parameters.side + 2 * parameters.margin;
    var longest = vec2f(0.0);
    for (var tap = 0; tap < span * span; tap++) {
        let corner = vec2i(frag_coord.xy) * parameters.side - parameters.margin;
        let position = corner + vec2i(tap % span, tap / span);
        let clamped = clamp(position, vec2i(0), vec2i(textureDimensions(source)) - 1);
        let texel = textureLoad(source, clamped, 0);
#ifdef COC
        let candidate = vec2f(abs(texel.a), 0.0);
#else
        let candidate = texel.xy;
#endif
        longest = select(longest, candidate, dot(candidate, candidate) > dot(longest, longest));
    }
    return vec4f(longest, 0.0, 0.0);
}
