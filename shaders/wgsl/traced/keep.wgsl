// Keeps the opaque picture for the next frame's rays, without the background and the glow that lights stand for.

#import gbuffer::read::{gbuffer_glow, load_depth}

@group(0) @binding(1) var radiance: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let glow = textureLoad(gbuffer_glow, vec2u(pixel.xy), 0);
    let light = textureLoad(radiance, vec2u(pixel.xy), 0).rgb + glow.rgb * min(glow.a, 0.0);
    return vec4f(max(light, vec3f(0.0)), 1.0) * f32(load_depth(pixel.xy) > 0.0);
}
