// Draws each selected triangle as three lines, read from the frame's index buffer.

#import common::view::view
#import geometry::page::vertex_address
#import geometry::tables::{CLUSTER_INDEX_STRIDE, DrawnCluster, load_instance, meshes}
#import geometry::vertex_transform::{load_posed_vertex, transform_vertex}

@group(0) @binding(5) var<storage> drawn_clusters: array<DrawnCluster>;
@group(0) @binding(6) var<storage> indices: array<u32>;

// Lines move towards the eye by this many pixel widths, so that their triangles do not hide them.
const LIFT_PIXELS: f32 = 2.0;

@vertex
fn vertex(@builtin(vertex_index) line_vertex: u32) -> @builtin(position) vec4f {
    // The six ends of a triangle's lines are its corners 0 1, 1 2, 2 0.
    let corner = (line_vertex % 6u + 1u) / 2u % 3u;
    let index = indices[line_vertex / 6u * 3u + corner];
    let cluster = drawn_clusters[index / CLUSTER_INDEX_STRIDE];
    let instance = load_instance(cluster.instance);
    let mesh = meshes[instance.mesh];
    let address = vertex_address(mesh, cluster.header, index % CLUSTER_INDEX_STRIDE);
    let posed = load_posed_vertex(instance, address);
    let position = transform_vertex(instance, posed).position;

    let projection = view.clip_from_relative;
    let clip_w = (projection * vec4f(position, 1.0)).w;
    let focal_scale = length(vec3f(projection[0].y, projection[1].y, projection[2].y));
    let pixel_metres = 2.0 * clip_w / (view.size.y * focal_scale);
    let ray = select(position / clip_w, view.forward, view.orthographic != 0u);
    return projection * vec4f(position - ray * (LIFT_PIXELS * pixel_metres), 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(0.02, 0.02, 0.03, 0.6);
}
