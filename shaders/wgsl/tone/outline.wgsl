// Draws outlines by a Sobel filter over the mask of the outlined meshes. With TAA the mask
// comes from the temporal antialiasing history.

#import common::math::block_3x3_cell
#import gbuffer::read::{gbuffer_tags, load_tags}
#import shading::surface::OUTLINED

struct Outline {
    size: vec2f,
}

@group(0) @binding(0) var<uniform> parameters: Outline;
@group(0) @binding(1) var history_metadata: texture_2d<f32>;

// The outline's colour, in sRGB.
const COLOR: vec3f = vec3f(1.0, 0.6, 0.1);

fn mask(pixel: vec2f) -> f32 {
    let clamped = clamp(pixel, vec2f(0.5), parameters.size - 0.5);
#ifdef TAA
    return textureLoad(history_metadata, vec2u(clamped), 0).y;
#else
    let scene_pixel = clamped / parameters.size * vec2f(textureDimensions(gbuffer_tags));
    return f32((load_tags(scene_pixel).y & OUTLINED) != 0u);
#endif
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    var gradient = vec2f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = block_3x3_cell(tap) - 1.0;
        gradient += offset * (2.0 - abs(offset.yx)) * mask(frag_coord.xy + offset);
    }
    return vec4f(COLOR, saturate(length(gradient) / 3.0));
}
