// One term of a sum of glare: the source, scaled and stretched over the target. Blending adds it.

struct GlareTerm {
    // This is the target's size.
    size: vec2f,
    intensity: f32,
}

@group(0) @binding(0) var<uniform> parameters: GlareTerm;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var clamped_sampler: sampler;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let light = textureSampleLevel(source, clamped_sampler, frag_coord.xy / parameters.size, 0.0);
    return vec4f(light.rgb * parameters.intensity, 0.0);
}
