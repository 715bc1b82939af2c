// Draws the projected grid, as one strip for each row, and records the water that each pixel sees.
// `hit.wgsl` reads the result.

#import common::view::{motion_vector, view}

// This is the number of columns in the grid.
@group(0) @binding(1) var<uniform> parameters: u32;
// Each holds a vertex's position and its previous position. Their W components hold the X and Z of
// its rest position, where that water lies without waves.
@group(0) @binding(2) var<storage> displaced_vertices: array<mat2x4f>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) rest: vec2f,
#ifdef MOTION
    @location(1) last_clip: vec4f,
#endif
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Varyings {
    let displaced = displaced_vertices[(row + 1u - index % 2u) * parameters + index / 2u];
    var out: Varyings;
    out.clip = view.clip_from_relative * vec4f(displaced[0].xyz, 1.0);
    out.rest = vec2f(displaced[0].w, displaced[1].w);
#ifdef MOTION
    out.last_clip = view.previous_clip_from_relative * vec4f(displaced[1].xyz, 1.0);
#endif
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    var motion = 0u;
#ifdef MOTION
    motion = pack2x16float(motion_vector(in.clip.xy, in.last_clip));
#endif
    // The depth is negative where the surface is seen from below.
    let signed_depth = select(-in.clip.z, in.clip.z, is_front);
    return vec4u(bitcast<vec3u>(vec3f(in.rest, signed_depth)), motion);
}
