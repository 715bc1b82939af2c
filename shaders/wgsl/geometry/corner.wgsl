#define_import_path geometry::corner

// Finds the vertex that a draw of selection asks for.
//
// Instance 0 is a material's range of the frame's index buffer. After an overflow, instance n + 1 is
// the roots of the item at position n, which take no room in any list.

#import geometry::page::unpack_triangle
#import geometry::tables::{ABSENT, DrawnCluster, Item, STAND_IN, instances, load_instance, meshes}

@group(0) @binding(5) var<storage> drawn: array<DrawnCluster>;
@group(0) @binding(6) var<storage> ordered: array<Item>;
// For each part, where its root triangles start and their number. Each of those is a cluster's header
// and three corners.
@group(0) @binding(7) var<storage> roots: array<vec2u>;

struct Corner {
    // Its instance is ABSENT if there is nothing to draw.
    cluster: DrawnCluster,
    // Within the cluster.
    index: u32,
}

fn find_corner(vertex_index: u32, instance_index: u32) -> Corner {
    if instance_index == 0u {
        return Corner(drawn[vertex_index / 256u], vertex_index % 256u);
    }
    let item = ordered[instance_index - 1u];
    if item.instance != ABSENT {
        let range = roots[meshes[instances[item.instance].mesh].first_part + item.part];
        if vertex_index / 3u < range.y {
            let row = roots[range.x + vertex_index / 3u];
            let corners = unpack_triangle(row.y, load_instance(item.instance).handedness);
            return Corner(DrawnCluster(item.instance, STAND_IN, row.x, 0u), corners[vertex_index % 3u]);
        }
    }
    return Corner(DrawnCluster(ABSENT, 0u, 0u, 0u), 0u);
}
