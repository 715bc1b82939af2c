// Draws the projected grid, as a strip for each row, and notes the water that each pixel sees. See `hit.wgsl`.

#import common::view::{motion_at, view}

// The number of columns.
@group(0) @binding(1) var<uniform> parameters: u32;
@group(0) @binding(2) var<storage> moved: array<mat2x4f>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) rest: vec2f,
#ifdef MOTION
    @location(1) last_clip: vec4f,
#endif
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Varyings {
    let own = moved[(row + 1u - index % 2u) * parameters + index / 2u];
    var out: Varyings;
    out.clip = view.clip_from_relative * vec4f(own[0].xyz, 1.0);
    out.rest = vec2f(own[0].w, own[1].w);
#ifdef MOTION
    out.last_clip = view.last_clip_from_relative * vec4f(own[1].xyz, 1.0);
#endif
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4u {
    var motion = 0u;
#ifdef MOTION
    motion = pack2x16float(motion_at(in.clip.xy, in.last_clip));
#endif
    return vec4u(bitcast<vec3u>(vec3f(in.rest, select(-in.clip.z, in.clip.z, front))), motion);
}
