// Blends two finished bakes of the image light.

struct Fade {
    // Of the newer.
    share: f32,
}

@group(0) @binding(0) var<uniform> parameters: Fade;
@group(0) @binding(1) var older: texture_2d<f32>;
@group(0) @binding(2) var newer: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    return mix(textureLoad(older, vec2u(texel.xy), 0), textureLoad(newer, vec2u(texel.xy), 0), parameters.share);
}
