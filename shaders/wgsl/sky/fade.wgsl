// Cross-fades the two latest prefiltered versions of the sky's image-based lighting.

struct Fade {
    // This is the weight of the newer version.
    weight: f32,
}

@group(0) @binding(0) var<uniform> parameters: Fade;
@group(0) @binding(1) var older: texture_2d<f32>;
@group(0) @binding(2) var newer: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let old_light = textureLoad(older, vec2u(frag_coord.xy), 0);
    let new_light = textureLoad(newer, vec2u(frag_coord.xy), 0);
    return mix(old_light, new_light, parameters.weight);
}
