// Draws lines over the image. A line behind a surface shows through it faintly, because a collider
// often lies just within its mesh. The lines of instance 1 are bones, which show through fully.

#import common::view::{relative_position, view}
#import gbuffer::read::load_depth

struct LineEnd {
    // The position relative to the eye.
    position: vec3f,
    color: u32,
}

@group(0) @binding(1) var<storage> ends: array<LineEnd>;

const HIDDEN_OPACITY: f32 = 0.12;

// A line that is this many pixel widths behind a surface still counts as lying on it.
const SLACK_PIXELS: f32 = 4.0;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    @location(1) @interpolate(flat) hidden_opacity: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let clip = view.clip_from_relative * vec4f(ends[index].position, 1.0);
    let hidden_opacity = select(HIDDEN_OPACITY, 1.0, instance == 1u);
    return Varyings(clip, unpack4x8unorm(ends[index].color), hidden_opacity);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let pixel = in.clip.xy;
    let depth = load_depth(pixel);
    let position = relative_position(pixel, in.clip.z);
    let neighbour = relative_position(pixel + vec2f(SLACK_PIXELS, 0.0), in.clip.z);
    let slack = distance(position, neighbour);
    let gap = distance(position, relative_position(pixel, depth));
    let is_hidden = depth > in.clip.z && gap > slack;
    return in.color * vec4f(1.0, 1.0, 1.0, select(1.0, in.hidden_opacity, is_hidden));
}
