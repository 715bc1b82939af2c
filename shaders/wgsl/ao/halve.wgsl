// One downsample for both ambient occlusion and the glow.

#import gbuffer::read::{gbuffer_glow, gbuffer_normals, load_depth}

struct Targets {
    @location(0) geometry: vec2u,
    @location(1) glow: vec4f,
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> Targets {
    let corner = vec2u(texel.xy) * 2u;
    var glow = vec3f(0.0);
    for (var part = 0u; part < 4u; part++) {
        let own = textureLoad(gbuffer_glow, min(corner + vec2u(part & 1u, part >> 1u), textureDimensions(gbuffer_glow) - 1u), 0);
        glow += own.rgb * (abs(own.a) / 4.0);
    }
    return Targets(vec2u(bitcast<u32>(load_depth(vec2f(corner))), textureLoad(gbuffer_normals, corner, 0).x), vec4f(glow, 0.0));
}
