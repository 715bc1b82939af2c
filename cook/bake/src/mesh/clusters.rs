//! The clusters of a mesh that is being baked.

use super::indexing::renumber;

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

impl Cluster {
    /// Lists each vertex once.
    pub(super) fn merge_repeats(&mut self) {
        let distinct = renumber(&mut self.vertices);
        for corner in self.triangles.as_flattened_mut() {
            *corner = self.vertices[usize::from(*corner)] as u8;
        }
        self.vertices = distinct;
    }
}
