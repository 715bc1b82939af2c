//! Gathers clusters that share borders, or lie close, into groups.

use cookhouse_formats::mesh::MAX_GROUP_CLUSTERS;
use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::bounds::join_boxes;
use super::cluster::{Cluster, triangle_count};
use super::patch::{adapter, renumber};
use super::vertices::Vertices;

/// Meshopt may exceed a partition's target by a third.
const MOST_CLUSTERS_AIMED_AT: usize = MAX_GROUP_CLUSTERS as usize * 3 / 4;

/// Regions of at most this many clusters are partitioned on their own, in parallel.
const REGION_CLUSTERS: usize = 2048;

/// The groups of one round, of about `triangles` each.
pub(super) fn partition(
    mesh: &Vertices,
    clusters: Vec<Cluster>,
    triangles: usize,
    round: u32,
) -> Vec<Vec<Cluster>> {
    // Regions meet along planes that turn from round to round, or the same border would stay locked.
    let turn = Mat3::from_axis_angle(Vec3::new(3.0, 5.0, 7.0).normalize(), round as f32 * 0.9);
    let place = |cluster: &Cluster| turn * Vec3::from(mesh.grid_position(cluster.vertices[0]));
    split(
        mesh,
        clusters
            .into_par_iter()
            .map(|cluster| (place(&cluster), cluster))
            .collect(),
        triangles,
    )
}

fn split(mesh: &Vertices, mut low: Vec<(Vec3, Cluster)>, triangles: usize) -> Vec<Vec<Cluster>> {
    if low.len() <= REGION_CLUSTERS {
        return partition_region(
            mesh,
            low.into_iter().map(|(_, cluster)| cluster).collect(),
            triangles,
        );
    }
    let [least, most] = join_boxes(low.iter().map(|&(place, _)| [place; 2]));
    let axis = (most - least).max_position();
    low.par_sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let high = low.split_off(low.len() / 2);
    let (mut groups, more) = rayon::join(
        || split(mesh, low, triangles),
        || split(mesh, high, triangles),
    );
    groups.extend(more);
    groups
}

fn partition_region(
    mesh: &Vertices,
    clusters: Vec<Cluster>,
    triangles: usize,
) -> Vec<Vec<Cluster>> {
    // Seams and many materials make clusters small; a group then takes more of them.
    let aim = (triangles * clusters.len() / triangle_count(&clusters)).min(MOST_CLUSTERS_AIMED_AT);
    if clusters.len() <= aim + aim / 3 {
        return vec![clusters];
    }
    let counts: Vec<u32> = clusters
        .iter()
        .map(|cluster| cluster.vertices.len() as u32)
        .collect();
    let vertices = || clusters.iter().flat_map(|cluster| &cluster.vertices);
    let mut sites: Vec<u32> = vertices()
        .map(|&vertex| mesh.sites[vertex as usize])
        .collect();
    let mut positions = vec![[0.0; 3]; renumber(&mut sites).len()];
    for (&vertex, &site) in vertices().zip(&sites) {
        positions[site as usize] = mesh.grid_position(vertex);
    }

    let mut assignment = vec![0; clusters.len()];
    let count = meshopt::partition_clusters_with_positions(
        &mut assignment,
        &sites,
        &counts,
        &adapter(&positions),
        aim,
    );
    let mut groups: Vec<Vec<Cluster>> = std::iter::repeat_with(Vec::new).take(count).collect();
    for (cluster, group) in clusters.into_iter().zip(assignment) {
        groups[group as usize].push(cluster);
    }
    groups
}
