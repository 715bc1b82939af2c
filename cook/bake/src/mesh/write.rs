//! Orders the groups and compresses their pages.

use cookhouse_formats::mesh::{
    self as format, Density, GroupId, HierarchyNode, LEAF_CLUSTERS, encode_page,
};
use rayon::prelude::*;

use super::cluster::{Cluster, triangle_count};
use super::dag::Group;
use super::hierarchy;
use super::vertices::Vertices;

/// See [`format::Mesh::metres_per_unit`].
fn metres_per_unit(mesh: &Vertices, built: &[Group]) -> Vec<[f32; 2]> {
    if mesh.format.uv_sets == 0 {
        return Vec::new();
    }
    let of_cluster = |cluster: &Cluster| {
        let vertices: Vec<_> = cluster
            .vertices
            .iter()
            .map(|&vertex| mesh.format.vertex(mesh.row(vertex)))
            .collect();
        let triangles = || {
            cluster
                .triangles
                .iter()
                .map(|corners| corners.map(|corner| &vertices[usize::from(corner)]))
        };
        let of_set = |set| {
            Density::of_all(
                triangles()
                    .map(|triangle| Density::of_triangle(triangle, set))
                    .collect(),
            )
        };
        (
            cluster.part,
            [0, 1].map(|set| {
                if set < mesh.format.uv_sets.into() {
                    of_set(set)
                } else {
                    Density::default()
                }
            }),
        )
    };
    let source = built
        .par_iter()
        .flat_map_iter(|group| &group.clusters)
        .filter(|cluster| cluster.source.is_none());
    let mut parts = vec![[Vec::new(), Vec::new()]; mesh.part_count as usize];
    for (part, sets) in source.map(of_cluster).collect::<Vec<_>>() {
        for (all, own) in parts[part as usize].iter_mut().zip(sets) {
            all.push(own);
        }
    }
    parts
        .into_iter()
        .map(|sets| sets.map(|all| Density::of_all(all).metres_per_unit))
        .collect()
}

pub(super) fn write(mesh: &Vertices, built: Vec<Group>) -> Vec<u8> {
    let parts = (mesh.part_count, metres_per_unit(mesh, &built));
    // Parents are built later, so starting from the reverse keeps them first among equal errors.
    let mut order: Vec<(usize, Group)> = built.into_iter().enumerate().rev().collect();
    order.sort_by(|a, b| b.1.error.total_cmp(&a.1.error));
    let mut ids = vec![GroupId(0); order.len()];
    for (id, (built_as, _)) in (0..).zip(&order) {
        ids[*built_as] = GroupId(id);
    }

    let mut parents: Vec<Vec<GroupId>> = vec![Vec::new(); order.len()];
    let mut groups = Vec::with_capacity(order.len());
    let mut parent_table = Vec::new();
    let mut leaves = Vec::new();
    for (built_as, group) in &order {
        let id = ids[*built_as];
        let clusters = &group.clusters;
        for child in clusters.iter().filter_map(|cluster| cluster.source) {
            parents[ids[child as usize].index()].push(id);
        }
        let own = &mut parents[id.index()];
        own.dedup();
        groups.push(format::Group {
            center: group.sphere.truncate(),
            radius: group.sphere.w,
            error: group.error,
            level: group.level,
            clusters: clusters.len() as u32,
            triangles: triangle_count(clusters) as u32,
            vertices: clusters
                .iter()
                .map(|cluster| cluster.vertices.len() as u32)
                .sum(),
            simplified_triangles: group.simplified_triangles,
            first_parent: parent_table.len() as u32,
            parent_count: own.len() as u32,
        });
        parent_table.append(own);
        let leaf = |(run, first_cluster): (&[Cluster], u32)| HierarchyNode {
            center: group.sphere.truncate(),
            radius: group.sphere.w,
            error: group.error,
            bounds: group.bounds,
            part_mask: run
                .iter()
                .fold(0, |mask, cluster| mask | 1 << (cluster.part % 32)),
            first: id.0,
            children: 0,
            first_cluster,
        };
        let runs = clusters
            .chunks(LEAF_CLUSTERS as usize)
            .zip((0..).step_by(LEAF_CLUSTERS as usize));
        leaves.extend(runs.map(|run| (leaf(run), group.level)));
    }

    let page = |(_, group): (usize, Group)| {
        let clusters = group.clusters.into_iter().map(|cluster| {
            let mut lanes = Vec::with_capacity(cluster.vertices.len() * mesh.format.lanes());
            for &vertex in cluster.vertices.iter() {
                lanes.extend_from_slice(mesh.row(vertex));
            }
            let source = cluster.source.map(|built_as| ids[built_as as usize]);
            format::Cluster {
                part: cluster.part,
                source,
                lanes,
                triangles: cluster.triangles,
            }
        });
        encode_page(&clusters.collect::<Vec<_>>(), &mesh.format)
    };
    let (hierarchy, pages) = rayon::join(
        || hierarchy::build(leaves),
        || order.into_par_iter().map(page).collect(),
    );
    format::Mesh::write(
        mesh.format,
        mesh.grid.bounds,
        parts,
        groups,
        parent_table,
        hierarchy,
        pages,
    )
}
