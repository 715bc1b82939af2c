#define_import_path ao::half_size

// The G-buffer at half size. Each texel holds the depth and the packed normal of its top left
// pixel.

#import common::view::relative_position

@group(0) @binding(1) var half_geometry: texture_2d<u32>;

// Returns the relative position of a texel's surface, which is very far away for the background.
fn half_position(texel: vec2i, geometry: vec4u) -> vec3f {
    return relative_position(vec2f(texel * 2) + 0.5, max(bitcast<f32>(geometry.x), 1e-12));
}

fn clamp_texel(texel: vec2i) -> vec2i {
    return clamp(texel, vec2i(0), vec2i(textureDimensions(half_geometry)) - 1);
}
