//! Splits triangles into clusters, and gathers clusters into groups.

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, MAX_GROUP_CLUSTERS};
use rayon::prelude::*;

use super::patch::{Patch, adapter};
use super::weld::Vertices;

/// The first clustering runs in blocks of 2 to this power vertices along the Morton curve: large
/// enough that few clusters end at a block's edge, small enough to stay in cache.
const BLOCK_BITS: u32 = 13;

/// The triangles that a group aims at. Larger groups lock less border but refine less locally.
const GROUP_TRIANGLES: usize = 8 * MAX_CLUSTER_TRIANGLES;

/// Meshopt may exceed a partition's target by a third.
const MOST_CLUSTERS_AIMED_AT: usize = MAX_GROUP_CLUSTERS as usize * 3 / 4;

pub(super) struct Cluster {
    pub(super) part: u32,
    /// The group, in order of building, that was simplified into this cluster.
    pub(super) source: Option<u32>,
    /// The mesh's numbers for the cluster's vertices.
    pub(super) vertices: Vec<u32>,
    pub(super) triangles: Vec<[u8; 3]>,
}

pub(super) fn triangle_count(clusters: &[Cluster]) -> usize {
    clusters.iter().map(|cluster| cluster.triangles.len()).sum()
}

/// Clusters a whole mesh.
pub(super) fn cluster_mesh(mesh: &Vertices, triangles: Vec<[u32; 3]>) -> Vec<Cluster> {
    let mut blocks: Vec<Vec<[u32; 3]>> = vec![Vec::new(); (mesh.sites.len() >> BLOCK_BITS) + 1];
    for triangle @ [a, b, c] in triangles {
        blocks[(a.min(b).min(c) >> BLOCK_BITS) as usize].push(triangle);
    }
    let cluster_block = |mut triangles: Vec<[u32; 3]>| {
        let patch = Patch::over(mesh, triangles.as_flattened_mut());
        cluster_patch(mesh, &patch, triangles)
    };
    blocks.into_par_iter().with_max_len(1).flat_map_iter(cluster_block).collect()
}

/// Clusters triangles in a patch's numbering. A triangle belongs to its first vertex's part.
pub(super) fn cluster_patch(mesh: &Vertices, patch: &Patch, mut triangles: Vec<[u32; 3]>) -> Vec<Cluster> {
    let part = |triangle: &[u32; 3]| mesh.parts[patch.vertices[triangle[0] as usize] as usize];
    if mesh.part_count > 1 {
        triangles.sort_by_key(part);
    }
    let mut clusters = Vec::new();
    for of_one_part in triangles.chunk_by(|a, b| mesh.part_count == 1 || part(a) == part(b)) {
        let (least, most) = (MAX_CLUSTER_TRIANGLES / 3, MAX_CLUSTER_TRIANGLES);
        let (indices, positions) = (of_one_part.as_flattened(), adapter(&patch.positions));
        let meshlets = meshopt::build_meshlets_flex(indices, &positions, MAX_CLUSTER_VERTICES, least, most, 0.0, 2.0);
        clusters.extend(meshlets.iter().map(|meshlet| Cluster {
            part: part(&of_one_part[0]),
            source: None,
            vertices: meshlet.vertices.iter().map(|&local| patch.vertices[local as usize]).collect(),
            triangles: meshlet.triangles.as_chunks().0.to_vec(),
        }));
    }
    clusters
}

/// Gathers clusters that share borders, or lie close, into groups.
pub(super) fn group(mesh: &Vertices, site_positions: &[[f32; 3]], clusters: Vec<Cluster>) -> Vec<Vec<Cluster>> {
    // Seams and many materials make clusters small; a group then takes more of them.
    let aim = (GROUP_TRIANGLES * clusters.len() / triangle_count(&clusters)).min(MOST_CLUSTERS_AIMED_AT);
    if clusters.len() <= aim + aim / 3 {
        return vec![clusters];
    }
    let counts: Vec<u32> = clusters.iter().map(|cluster| cluster.vertices.len() as u32).collect();
    let vertices = clusters.iter().flat_map(|cluster| &cluster.vertices);
    let sites: Vec<u32> = vertices.map(|&vertex| mesh.sites[vertex as usize]).collect();
    let mut assignment = vec![0; clusters.len()];
    let positions = adapter(site_positions);
    let count = meshopt::partition_clusters_with_positions(&mut assignment, &sites, &counts, &positions, aim);
    let mut groups: Vec<Vec<Cluster>> = std::iter::repeat_with(Vec::new).take(count).collect();
    for (cluster, group) in clusters.into_iter().zip(assignment) {
        groups[group as usize].push(cluster);
    }
    groups
}
