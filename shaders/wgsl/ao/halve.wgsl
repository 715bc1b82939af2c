// Downsamples the depth and normals for ambient occlusion, and the emission for bloom, in one pass.

#import gbuffer::read::{gbuffer_emission, gbuffer_normals, load_depth}

struct Targets {
    @location(0) geometry: vec2u,
    @location(1) emission: vec4f,
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> Targets {
    let corner = vec2u(frag_coord.xy) * 2u;
    var emission = vec3f(0.0);
    for (var index = 0u; index < 4u; index++) {
        let pixel = corner + vec2u(index & 1u, index >> 1u);
        let clamped = min(pixel, textureDimensions(gbuffer_emission) - 1u);
        let texel_emission = textureLoad(gbuffer_emission, clamped, 0);
        // Alpha is 0 for an unlit colour, which must not bloom, and otherwise 1 or -1.
        emission += texel_emission.rgb * (abs(texel_emission.a) / 4.0);
    }
    let depth_bits = bitcast<u32>(load_depth(vec2f(corner)));
    let packed_normal = textureLoad(gbuffer_normals, corner, 0).x;
    return Targets(vec2u(depth_bits, packed_normal), vec4f(emission, 0.0));
}
