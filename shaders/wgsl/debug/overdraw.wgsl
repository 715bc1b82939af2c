// Shows how often each pixel was shaded: blue once, then cyan, green and yellow, and red from five
// times on.

#import common::color::hue_to_rgb

@group(0) @binding(0) var overdraw: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let count = textureLoad(overdraw, vec2u(frag_coord.xy), 0).r;
    let hue = max(5.0 - count, 0.0) / 6.0;
    return vec4f(hue_to_rgb(hue) * min(count, 1.0), 1.0);
}
