//! Splits triangles into clusters.
//!
//! `mesh/mod.rs` defines *patch* and *part*.

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};
use meshopt::ffi;
use rayon::prelude::*;

use super::hubs;
use super::indexing::renumber;
use super::patch::Patch;
use super::vertices::WeldedMesh;

/// The first clustering runs in blocks of `2^BLOCK_BITS` vertices along the Morton curve: large
/// enough that few clusters end at a block's edge, small enough to stay in cache.
const BLOCK_BITS: u32 = 13;

/// The triangles that one task sorts into blocks.
const TRIANGLES_PER_TASK: usize = 1 << 18;

pub(super) struct Cluster {
    pub(super) part: u32,
    /// The index, in order of building, of the group that was simplified into this cluster. It is
    /// `None` for a cluster of the source's own triangles.
    pub(super) source: Option<u32>,
    /// The mesh's numbers for the cluster's vertices.
    pub(super) vertices: Vec<u32>,
    pub(super) triangles: Vec<[u8; 3]>,
}

pub(super) fn triangle_count(clusters: &[Cluster]) -> usize {
    clusters.iter().map(|cluster| cluster.triangles.len()).sum()
}

/// Clusters a whole mesh.
pub(super) fn cluster_mesh(mesh: &WeldedMesh, mut triangles: Vec<[u32; 3]>) -> Vec<Cluster> {
    let block_of = |&[a, b, c]: &[u32; 3]| a.min(b).min(c) >> BLOCK_BITS;
    triangles
        .par_chunks_mut(TRIANGLES_PER_TASK)
        .for_each(|chunk| chunk.sort_by_key(block_of));
    let cluster_block = |block: u32| {
        let mut in_block = Vec::new();
        for chunk in triangles.chunks(TRIANGLES_PER_TASK) {
            let start = chunk.partition_point(|triangle| block_of(triangle) < block);
            let end = chunk.partition_point(|triangle| block_of(triangle) <= block);
            in_block.extend_from_slice(&chunk[start..end]);
        }
        let patch = Patch::over(mesh, in_block.as_flattened_mut());
        cluster_patch(&patch, in_block)
    };
    let block_count = (mesh.position_ids.len() as u32 >> BLOCK_BITS) + 1;
    (0..block_count)
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(cluster_block)
        .collect()
}

/// Clusters triangles in a patch's numbering. A triangle belongs to its first vertex's part.
pub(super) fn cluster_patch(patch: &Patch, mut triangles: Vec<[u32; 3]>) -> Vec<Cluster> {
    let part = |triangle: &[u32; 3]| patch.part(triangle[0]);
    // Each entry is a part and the number of its triangles.
    let mut parts = vec![(0, triangles.len())];
    if patch.mesh.part_count > 1 {
        triangles.sort_by_key(part);
        parts = triangles
            .chunk_by(|a, b| part(a) == part(b))
            .map(|run| (part(&run[0]), run.len()))
            .collect();
    }
    // Clustering is quadratic at a vertex that very many triangles share, so each of those
    // triangles gets its own copy of the vertex for now.
    let hubs = hubs::split(triangles.as_flattened_mut(), patch.vertices.len());
    let mut positions = patch.positions.clone();
    positions.extend(hubs.iter().map(|&hub| patch.positions[hub as usize]));
    let mesh_vertex = |local: u32| match (local as usize).checked_sub(patch.vertices.len()) {
        Some(copy) => patch.vertices[hubs[copy] as usize],
        None => patch.vertices[local as usize],
    };

    let mut clusters = Vec::new();
    let mut rest = triangles.as_slice();
    for (part, count) in parts.into_iter().filter(|&(_, count)| count > 0) {
        let indices = rest.split_off(..count).unwrap_or_default().as_flattened();
        for mut cluster in build_clusters(part, indices, &positions) {
            for vertex in cluster.vertices.iter_mut() {
                *vertex = mesh_vertex(*vertex);
            }
            if !hubs.is_empty() {
                cluster.merge_repeats();
            }
            clusters.push(cluster);
        }
    }
    clusters
}

/// Meshoptimizer's clusters, with the vertex numbers of `indices`. Its Rust wrapper would go on to
/// reorder each one's triangles, which the page codec does anyway.
fn build_clusters(part: u32, indices: &[u32], positions: &[[f32; 3]]) -> Vec<Cluster> {
    const MIN_TRIANGLES: usize = MAX_CLUSTER_TRIANGLES / 3;
    const CONE_WEIGHT: f32 = 0.0;
    const SPLIT_FACTOR: f32 = 2.0;
    assert!(
        indices.len().is_multiple_of(3)
            && indices
                .iter()
                .all(|&index| (index as usize) < positions.len())
    );
    // SAFETY: the function only does arithmetic.
    let max_meshlets = unsafe {
        ffi::meshopt_buildMeshletsBound(indices.len(), MAX_CLUSTER_VERTICES, MIN_TRIANGLES)
    };
    let empty = ffi::meshopt_Meshlet {
        vertex_offset: 0,
        triangle_offset: 0,
        vertex_count: 0,
        triangle_count: 0,
    };
    let mut meshlets = vec![empty; max_meshlets];
    let mut vertices = vec![0; indices.len()];
    let mut corners = vec![0; indices.len()];
    // SAFETY: the indices lie within the positions, and the outputs have the sizes that the
    // library's header asks for: the bound's number of meshlets, and a vertex and a corner for each
    // index.
    let count = unsafe {
        ffi::meshopt_buildMeshletsFlex(
            meshlets.as_mut_ptr(),
            vertices.as_mut_ptr(),
            corners.as_mut_ptr(),
            indices.as_ptr(),
            indices.len(),
            positions.as_ptr().cast(),
            positions.len(),
            size_of::<[f32; 3]>(),
            MAX_CLUSTER_VERTICES,
            MIN_TRIANGLES,
            MAX_CLUSTER_TRIANGLES,
            CONE_WEIGHT,
            SPLIT_FACTOR,
        )
    };
    let cluster = |meshlet: &ffi::meshopt_Meshlet| Cluster {
        part,
        source: None,
        vertices: vertices[meshlet.vertex_offset as usize..][..meshlet.vertex_count as usize]
            .to_vec(),
        triangles: corners[meshlet.triangle_offset as usize..].as_chunks().0
            [..meshlet.triangle_count as usize]
            .to_vec(),
    };
    meshlets[..count].iter().map(cluster).collect()
}

impl Cluster {
    /// Lists each vertex once.
    fn merge_repeats(&mut self) {
        let distinct = renumber(&mut self.vertices);
        for corner in self.triangles.as_flattened_mut() {
            *corner = self.vertices[usize::from(*corner)] as u8;
        }
        self.vertices = distinct;
    }
}
