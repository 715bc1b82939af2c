// Finds, for each output pixel, half of its motion while the shutter is open, and the logarithm of
// its depth.

#import common::view::{background_motion, linear_depth, view}
#import gbuffer::read::{load_depth, load_tags}
#import gbuffer::tags::{has_motion, unpack_motion}

struct Shutter {
    size: vec2f,
    // The shutter is open for this many frames.
    frames: f32,
    // The half motion is limited to this many pixels.
    longest: f32,
}

@group(0) @binding(1) var<uniform> parameters: Shutter;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let pixel = floor(frag_coord.xy / parameters.size * view.size) + 0.5;
    let depth = load_depth(pixel);
    let tags = load_tags(pixel);
    let motion = select(background_motion(pixel), unpack_motion(tags), has_motion(tags));
    let half_motion = motion * parameters.size / view.size * (0.5 * parameters.frames);
    let limit = min(parameters.longest / max(length(half_motion), 1e-9), 1.0);
    let log_depth = log2(max(linear_depth(depth), 1e-9));
    return vec4f(half_motion * limit, log_depth, 0.0);
}
