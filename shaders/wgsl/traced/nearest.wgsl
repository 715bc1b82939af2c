// One level of the pyramid of nearest depths. With FIRST it copies the depth buffer.

@group(0) @binding(0) var source: texture_2d<f32>;

fn load(texel: vec2u) -> f32 {
    return textureLoad(source, min(texel, textureDimensions(source) - 1u), 0).r;
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
#ifdef FIRST
    return vec4f(load(vec2u(texel.xy)));
#else
    let at = vec2u(texel.xy) * 2u;
    return vec4f(max(max(load(at), load(at + vec2u(1u, 0u))), max(load(at + vec2u(0u, 1u)), load(at + 1u))));
#endif
}
