// Saves the opaque image for the next frame's rays. It leaves out the background, and any emission
// that light sources replace.

#import gbuffer::read::{gbuffer_emission, load_depth}

@group(0) @binding(1) var radiance: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let emission = textureLoad(gbuffer_emission, vec2u(frag_coord.xy), 0);
    // The emission's alpha is -1 where it must be subtracted.
    let color = textureLoad(radiance, vec2u(frag_coord.xy), 0).rgb;
    let light = color + emission.rgb * min(emission.a, 0.0);
    return vec4f(max(light, vec3f(0.0)), 1.0) * f32(load_depth(frag_coord.xy) > 0.0);
}
