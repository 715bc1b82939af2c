//! Gathers clusters that share borders, or lie close, into groups.

use cookhouse_formats::mesh::MAX_GROUP_CLUSTERS;
use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::bounds::join_boxes;
use super::clusters::{Cluster, triangle_count};
use super::indexing::{adapter, renumber};
use super::vertices::WeldedMesh;

/// The largest target for the clusters in a group. It leaves room because meshoptimizer may exceed
/// the target by a third.
const MAX_TARGET_CLUSTERS: usize = MAX_GROUP_CLUSTERS as usize * 3 / 4;

/// Regions of at most this many clusters are partitioned on their own, in parallel.
const REGION_CLUSTERS: usize = 2048;

/// The groups of one round, of about `triangles` each.
pub(super) fn partition(
    mesh: &WeldedMesh,
    clusters: Vec<Cluster>,
    triangles: usize,
    round: u32,
) -> Vec<Vec<Cluster>> {
    // Regions meet along planes that turn from round to round, or the same border would stay
    // locked.
    let rotation = Mat3::from_axis_angle(Vec3::new(3.0, 5.0, 7.0).normalize(), round as f32 * 0.9);
    let position =
        |cluster: &Cluster| rotation * Vec3::from(mesh.grid_position(cluster.vertices[0]));
    split(
        mesh,
        clusters
            .into_par_iter()
            .map(|cluster| (position(&cluster), cluster))
            .collect(),
        triangles,
    )
}

/// Halves the clusters at the median of the longest axis until each region is small enough to
/// partition.
fn split(
    mesh: &WeldedMesh,
    mut clusters: Vec<(Vec3, Cluster)>,
    triangles: usize,
) -> Vec<Vec<Cluster>> {
    if clusters.len() <= REGION_CLUSTERS {
        return partition_region(
            mesh,
            clusters.into_iter().map(|(_, cluster)| cluster).collect(),
            triangles,
        );
    }
    let [min, max] = join_boxes(clusters.iter().map(|&(position, _)| [position; 2]));
    let axis = (max - min).max_position();
    clusters.par_sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let upper_half = clusters.split_off(clusters.len() / 2);
    let (mut groups, upper_groups) = rayon::join(
        || split(mesh, clusters, triangles),
        || split(mesh, upper_half, triangles),
    );
    groups.extend(upper_groups);
    groups
}

fn partition_region(
    mesh: &WeldedMesh,
    clusters: Vec<Cluster>,
    triangles: usize,
) -> Vec<Vec<Cluster>> {
    // Seams and many materials make clusters small; a group then takes more of them.
    let target = (triangles * clusters.len() / triangle_count(&clusters)).min(MAX_TARGET_CLUSTERS);
    if clusters.len() <= target + target / 3 {
        return vec![clusters];
    }
    let counts: Vec<u32> = clusters
        .iter()
        .map(|cluster| cluster.vertices.len() as u32)
        .collect();
    let vertices = || clusters.iter().flat_map(|cluster| &cluster.vertices);
    let mut position_ids: Vec<u32> = vertices()
        .map(|&vertex| mesh.position_ids[vertex as usize])
        .collect();
    let mut positions = vec![[0.0; 3]; renumber(&mut position_ids).len()];
    for (&vertex, &position_id) in vertices().zip(&position_ids) {
        positions[position_id as usize] = mesh.grid_position(vertex);
    }

    let mut assignment = vec![0; clusters.len()];
    let count = meshopt::partition_clusters_with_positions(
        &mut assignment,
        &position_ids,
        &counts,
        &adapter(&positions),
        target,
    );
    let mut groups: Vec<Vec<Cluster>> = std::iter::repeat_with(Vec::new).take(count).collect();
    for (cluster, group) in clusters.into_iter().zip(assignment) {
        groups[group as usize].push(cluster);
    }
    groups
}
