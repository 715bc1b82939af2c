//! Orders the groups and compresses their pages. A *page* holds one group's clusters.

use cookhouse_formats::mesh::{
    self as format, Density, GroupId, HierarchyNode, LEAF_CLUSTERS, encode_page,
};
use rayon::prelude::*;

use super::clusters::{Cluster, triangle_count};
use super::dag::Group;
use super::hierarchy;
use super::vertices::WeldedMesh;

/// See [`format::Mesh::metres_per_unit`].
fn metres_per_unit(mesh: &WeldedMesh, built: &[Group]) -> Vec<[f32; 2]> {
    if mesh.format.uv_sets == 0 {
        return Vec::new();
    }
    let source_clusters = built
        .par_iter()
        .flat_map_iter(|group| &group.clusters)
        .filter(|cluster| cluster.source.is_none());
    let cluster_densities: Vec<_> = source_clusters
        .map(|cluster| (cluster.part, uv_densities(mesh, cluster)))
        .collect();
    let mut by_part = vec![[Vec::new(), Vec::new()]; mesh.part_count as usize];
    for (part, densities) in cluster_densities {
        for (uv_set, density) in densities.into_iter().enumerate() {
            by_part[part as usize][uv_set].push(density);
        }
    }
    by_part
        .into_iter()
        .map(|uv_sets| uv_sets.map(|densities| Density::of_all(densities).metres_per_unit))
        .collect()
}

/// The density of a cluster's texture coordinates in each of the two sets.
fn uv_densities(mesh: &WeldedMesh, cluster: &Cluster) -> [Density; 2] {
    let vertices: Vec<_> = cluster
        .vertices
        .iter()
        .map(|&vertex| mesh.format.vertex(mesh.row(vertex)))
        .collect();
    std::array::from_fn(|uv_set| {
        if uv_set >= mesh.format.uv_sets.into() {
            return Density::default();
        }
        let mut densities = Vec::with_capacity(cluster.triangles.len());
        for corners in &cluster.triangles {
            let triangle = corners.map(|corner| &vertices[usize::from(corner)]);
            densities.push(Density::of_triangle(triangle, uv_set));
        }
        Density::of_all(densities)
    })
}

/// Writes the artefact. `built` has the groups in order of building; they are stored by falling
/// error.
pub(super) fn write(mesh: &WeldedMesh, built: Vec<Group>) -> Vec<u8> {
    let metres_per_unit = metres_per_unit(mesh, &built);
    // Parents are built later, so starting from the reverse keeps them first among equal errors.
    let mut order: Vec<(usize, Group)> = built.into_iter().enumerate().rev().collect();
    order.sort_by(|(_, a), (_, b)| b.error.total_cmp(&a.error));
    let mut ids = vec![GroupId(0); order.len()];
    for (id, (build_index, _)) in (0..).zip(&order) {
        ids[*build_index] = GroupId(id);
    }

    let mut parents: Vec<Vec<GroupId>> = vec![Vec::new(); order.len()];
    let mut groups = Vec::with_capacity(order.len());
    let mut parent_table = Vec::new();
    let mut leaves = Vec::new();
    for (build_index, group) in &order {
        let id = ids[*build_index];
        for child in group.clusters.iter().filter_map(|cluster| cluster.source) {
            parents[ids[child as usize].index()].push(id);
        }
        // All parents come earlier in the order, so this list is complete.
        let group_parents = &mut parents[id.index()];
        group_parents.dedup();
        groups.push(group_record(group, parent_table.len(), group_parents.len()));
        parent_table.append(group_parents);
        push_leaves(&mut leaves, group, id);
    }

    let (hierarchy, pages) = rayon::join(
        || hierarchy::build(leaves),
        || {
            order
                .into_par_iter()
                .map(|(_, group)| encode_page(&page_clusters(mesh, group, &ids), &mesh.format))
                .collect()
        },
    );
    format::Mesh::write(format::MeshContents {
        format: mesh.format,
        bounds: mesh.grid.bounds,
        parts: mesh.part_count,
        metres_per_unit,
        groups,
        parent_table,
        hierarchy,
        pages,
    })
}

fn group_record(group: &Group, first_parent: usize, parent_count: usize) -> format::Group {
    format::Group {
        center: group.sphere.truncate(),
        radius: group.sphere.w,
        error: group.error,
        level: group.level,
        clusters: group.clusters.len() as u32,
        triangles: triangle_count(&group.clusters) as u32,
        vertices: group
            .clusters
            .iter()
            .map(|cluster| cluster.vertices.len() as u32)
            .sum(),
        simplified_triangles: group.simplified_triangles,
        first_parent: first_parent as u32,
        parent_count: parent_count as u32,
    }
}

/// Appends a leaf of the hierarchy for each run of [`LEAF_CLUSTERS`] clusters in a group.
fn push_leaves(leaves: &mut Vec<hierarchy::Leaf>, group: &Group, id: GroupId) {
    for (index, run) in (0..).zip(group.clusters.chunks(LEAF_CLUSTERS as usize)) {
        let mut part_mask = 0;
        for cluster in run {
            part_mask |= 1 << (cluster.part % u32::BITS);
        }
        let node = HierarchyNode {
            center: group.sphere.truncate(),
            radius: group.sphere.w,
            error: group.error,
            bounds: group.bounds,
            part_mask,
            first: id.0,
            children: 0,
            first_cluster: index * LEAF_CLUSTERS,
        };
        leaves.push(hierarchy::Leaf {
            node,
            level: group.level,
        });
    }
}

/// A group's clusters as its page stores them. `ids` has the final id of each group in order of
/// building.
fn page_clusters(mesh: &WeldedMesh, group: Group, ids: &[GroupId]) -> Vec<format::Cluster> {
    let mut clusters = Vec::with_capacity(group.clusters.len());
    for cluster in group.clusters {
        let mut lanes = Vec::with_capacity(cluster.vertices.len() * mesh.format.lanes());
        for &vertex in &cluster.vertices {
            lanes.extend_from_slice(mesh.row(vertex));
        }
        clusters.push(format::Cluster {
            part: cluster.part,
            source: cluster.source.map(|build_index| ids[build_index as usize]),
            lanes,
            triangles: cluster.triangles,
        });
    }
    clusters
}
