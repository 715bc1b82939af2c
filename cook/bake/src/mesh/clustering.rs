//! Splits triangles into clusters.
//!
//! `mesh/mod.rs` defines *patch* and *part*.

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};
use meshopt::ffi;
use rayon::prelude::*;

use super::bisect::bisect;
use super::clusters::Cluster;
use super::hubs;
use super::patch::Patch;
use super::vertices::WeldedMesh;

/// The first clustering runs in blocks of `2^BLOCK_BITS` vertices along the Morton curve: large
/// enough that few clusters end at a block's edge, small enough to stay in cache.
const BLOCK_BITS: u32 = 13;

/// A mesh with more vertices than this is dense, as a scan or a sculpt is.
const DENSE_VERTICES: usize = 1 << 17;

/// A patch with fewer vertices than this for each triangle is a surface with few seams or borders.
const SMOOTH_VERTICES_PER_TRIANGLE: f32 = 0.75;

/// The triangles that one task sorts into blocks.
const TRIANGLES_PER_TASK: usize = 1 << 18;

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

    let is_smooth = is_dense_and_smooth(patch.mesh, &triangles, positions.len());
    let mut clusters = Vec::new();
    let mut rest = triangles.as_slice();
    for (part, count) in parts.into_iter().filter(|&(_, count)| count > 0) {
        let of_part = rest.split_off(..count).unwrap_or_default();
        let built = if is_smooth {
            bisect(part, of_part, &positions)
        } else {
            build_clusters(part, of_part.as_flattened(), &positions)
        };
        for mut cluster in built {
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

fn is_dense_and_smooth(mesh: &WeldedMesh, triangles: &[[u32; 3]], vertex_count: usize) -> bool {
    if mesh.position_ids.len() <= DENSE_VERTICES {
        return false;
    }
    let mut is_used = vec![false; vertex_count];
    for &vertex in triangles.as_flattened() {
        is_used[vertex as usize] = true;
    }
    let used = is_used.iter().filter(|&&is_used| is_used).count();
    (used as f32) < triangles.len() as f32 * SMOOTH_VERTICES_PER_TRIANGLE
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
