#define_import_path geometry::vertex_pulling

// Finds the cluster and vertex that a vertex shader invocation must draw.
//
// Draw instance 0 is a material's range of the frame's index buffer. If the selection buffers
// overflowed, draw instance n + 1 is the root clusters of the item in position n of the draw order.
// Root clusters need no room in any list.

#import geometry::page::unpack_triangle
#import geometry::tables::{
    ABSENT, CLUSTER_INDEX_STRIDE, DrawItem, DrawnCluster, STAND_IN, instances, load_instance,
    meshes,
}

@group(0) @binding(5) var<storage> drawn_clusters: array<DrawnCluster>;
@group(0) @binding(6) var<storage> ordered_items: array<DrawItem>;
// For each submesh, this holds the start and the count of its root triangles. Each triangle is a
// row with its cluster's header address and its three packed corners.
@group(0) @binding(7) var<storage> root_triangle_table: array<vec2u>;

struct ClusterVertex {
    // The cluster's instance is ABSENT if there is nothing to draw.
    cluster: DrawnCluster,
    // This is the vertex's index within the cluster.
    index: u32,
}

fn find_cluster_vertex(vertex_index: u32, instance_index: u32) -> ClusterVertex {
    if instance_index == 0u {
        let slot = vertex_index / CLUSTER_INDEX_STRIDE;
        return ClusterVertex(drawn_clusters[slot], vertex_index % CLUSTER_INDEX_STRIDE);
    }
    let item = ordered_items[instance_index - 1u];
    if item.instance != ABSENT {
        let first_part = meshes[instances[item.instance].mesh].first_part;
        let root_range = root_triangle_table[first_part + item.part];
        if vertex_index / 3u < root_range.y {
            let triangle = root_triangle_table[root_range.x + vertex_index / 3u];
            let corners = unpack_triangle(triangle.y, load_instance(item.instance).handedness);
            let root_cluster = DrawnCluster(item.instance, STAND_IN, triangle.x, 0u);
            return ClusterVertex(root_cluster, corners[vertex_index % 3u]);
        }
    }
    return ClusterVertex(DrawnCluster(ABSENT, 0u, 0u, 0u), 0u);
}
