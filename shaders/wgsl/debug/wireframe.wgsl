// Draws each selected triangle as three lines, read from the frame's index buffer.

#import common::view::view
#import geometry::page::vertex_address
#import geometry::placed::{load_shaped, place_shaped}
#import geometry::tables::{DrawnCluster, load_instance, meshes}

@group(0) @binding(5) var<storage> drawn: array<DrawnCluster>;
@group(0) @binding(6) var<storage> indices: array<u32>;

// Lines move this many pixels' worth towards the eye, or their own triangles would hide them.
const LIFT_PIXELS: f32 = 2.0;

@vertex
fn vertex(@builtin(vertex_index) end: u32) -> @builtin(position) vec4f {
    // The six ends of a triangle's lines are its corners 0 1, 1 2, 2 0.
    let index = indices[end / 6u * 3u + (end % 6u + 1u) / 2u % 3u];
    let record = drawn[index / 256u];
    let instance = load_instance(record.instance);
    let shaped = load_shaped(instance, vertex_address(meshes[instance.mesh], record.header, index % 256u));
    let position = place_shaped(instance, shaped)[0];

    let m = view.clip_from_relative;
    let depth_scale = (m * vec4f(position, 1.0)).w;
    let pixel_metres = 2.0 * depth_scale / (view.size.y * length(vec3f(m[0].y, m[1].y, m[2].y)));
    let ray = select(position / depth_scale, view.forward, view.orthographic != 0u);
    return m * vec4f(position - ray * (LIFT_PIXELS * pixel_metres), 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(0.02, 0.02, 0.03, 0.6);
}
