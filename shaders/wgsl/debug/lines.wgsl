// Draws lines over the picture. Those behind a surface show through it faintly, as a collider often
// lies just within its mesh.

#import common::view::{relative_position, view}
#import gbuffer::read::load_depth

struct LineEnd {
    // Relative to the eye.
    position: vec3f,
    color: u32,
}

@group(0) @binding(1) var<storage> ends: array<LineEnd>;

const HIDDEN_OPACITY: f32 = 0.12;

// A line this many pixels' worth behind a surface still counts as lying on it.
const SLACK_PIXELS: f32 = 4.0;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    return Varyings(view.clip_from_relative * vec4f(ends[index].position, 1.0), unpack4x8unorm(ends[index].color));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let pixel = in.clip.xy;
    let depth = load_depth(pixel);
    let own = relative_position(pixel, in.clip.z);
    let slack = distance(own, relative_position(pixel + vec2f(SLACK_PIXELS, 0.0), in.clip.z));
    let hidden = depth > in.clip.z && distance(own, relative_position(pixel, depth)) > slack;
    return in.color * vec4f(1.0, 1.0, 1.0, select(1.0, HIDDEN_OPACITY, hidden));
}
