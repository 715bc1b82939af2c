// A Sobel filter over the mask of the outlined meshes, blended over the picture.

#import gbuffer::read::{gbuffer_tags, load_tags}
#import shading::surface::OUTLINED

struct Outline {
    size: vec2f,
}

@group(0) @binding(0) var<uniform> parameters: Outline;
@group(0) @binding(1) var history_notes: texture_2d<f32>;

// sRGB.
const COLOR: vec3f = vec3f(1.0, 0.6, 0.1);

fn mask(pixel: vec2f) -> f32 {
    let within = clamp(pixel, vec2f(0.5), parameters.size - 0.5);
#ifdef SMOOTHED
    return textureLoad(history_notes, vec2u(within), 0).y;
#else
    return f32((load_tags(within / parameters.size * vec2f(textureDimensions(gbuffer_tags))).y & OUTLINED) != 0u);
#endif
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var slope = vec2f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(f32(tap % 3), f32(tap / 3)) - 1.0;
        slope += offset * (2.0 - abs(offset.yx)) * mask(pixel.xy + offset);
    }
    return vec4f(COLOR, saturate(length(slope) / 3.0));
}
