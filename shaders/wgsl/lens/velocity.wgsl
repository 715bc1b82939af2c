// For each pixel of the picture: half its way while the shutter is open, and the logarithm of its depth.

#import common::view::{background_motion, metres_deep, view}
#import gbuffer::read::{load_depth, load_tags}
#import gbuffer::tags::motion_of

struct Shutter {
    size: vec2f,
    // The frames for which it is open, and the longest half way in pixels.
    frames: f32,
    longest: f32,
}

@group(0) @binding(1) var<uniform> parameters: Shutter;

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = floor(at.xy / parameters.size * view.size) + 0.5;
    let depth = load_depth(pixel);
    let way = select(motion_of(load_tags(pixel)), background_motion(pixel), depth == 0.0) * parameters.size / view.size * (0.5 * parameters.frames);
    return vec4f(way * min(parameters.longest / max(length(way), 1e-9), 1.0), log2(max(metres_deep(depth), 1e-9)), 0.0);
}
