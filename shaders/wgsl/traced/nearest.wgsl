// Builds one level of the pyramid of nearest depths. With FIRST it copies the depth buffer.

@group(0) @binding(0) var source: texture_2d<f32>;

fn load_clamped(texel: vec2u) -> f32 {
    return textureLoad(source, min(texel, textureDimensions(source) - 1u), 0).r;
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
#ifdef FIRST
    return vec4f(load_clamped(vec2u(frag_coord.xy)));
#else
    let corner = vec2u(frag_coord.xy) * 2u;
    let top = max(load_clamped(corner), load_clamped(corner + vec2u(1u, 0u)));
    let bottom = max(load_clamped(corner + vec2u(0u, 1u)), load_clamped(corner + 1u));
    return vec4f(max(top, bottom));
#endif
}
