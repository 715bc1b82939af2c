//! Splits triangles into clusters.

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};
use rayon::prelude::*;

use super::patch::{Patch, adapter};
use super::vertices::Vertices;

/// The first clustering runs in blocks of 2 to this power vertices along the Morton curve: large
/// enough that few clusters end at a block's edge, small enough to stay in cache.
const BLOCK_BITS: u32 = 13;

/// The triangles that one task sorts into blocks.
const STRETCH: usize = 1 << 18;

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
pub(super) fn cluster_mesh(mesh: &Vertices, mut triangles: Vec<[u32; 3]>) -> Vec<Cluster> {
    let block_of = |&[a, b, c]: &[u32; 3]| a.min(b).min(c) >> BLOCK_BITS;
    triangles.par_chunks_mut(STRETCH).for_each(|stretch| stretch.sort_by_key(block_of));
    let cluster_block = |block: u32| {
        let mut own = Vec::new();
        for stretch in triangles.chunks(STRETCH) {
            let [start, end] = [block, block + 1].map(|edge| stretch.partition_point(|t| block_of(t) < edge));
            own.extend_from_slice(&stretch[start..end]);
        }
        cluster_patch(&Patch::over(mesh, own.as_flattened_mut()), own)
    };
    (0..(mesh.sites.len() as u32 >> BLOCK_BITS) + 1)
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(cluster_block)
        .collect()
}

/// Clusters triangles in a patch's numbering. A triangle belongs to its first vertex's part.
pub(super) fn cluster_patch(patch: &Patch, mut triangles: Vec<[u32; 3]>) -> Vec<Cluster> {
    let (part, one_part) = (|triangle: &[u32; 3]| patch.part(triangle[0]), patch.mesh.part_count == 1);
    if !one_part {
        triangles.sort_by_key(part);
    }
    let mut clusters = Vec::new();
    for of_one_part in triangles.chunk_by(|a, b| one_part || part(a) == part(b)) {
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
