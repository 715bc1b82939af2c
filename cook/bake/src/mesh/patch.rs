//! A piece of a mesh with its own compact numbering, which keeps meshopt's work in the CPU's cache
//! and its cost independent of the whole mesh's size.

use meshopt::VertexDataAdapter;

use super::weld::Vertices;

pub(super) struct Patch {
    /// The mesh's number for each local vertex, ascending, so wedges are still adjacent.
    pub(super) vertices: Vec<u32>,
    /// In grid steps.
    pub(super) positions: Vec<[f32; 3]>,
}

impl Patch {
    /// The patch over the mesh vertices in `references`, which are rewritten to its numbering.
    pub(super) fn over(mesh: &Vertices, references: &mut [u32]) -> Self {
        let mut order: Vec<u64> =
            references.iter().zip(0..).map(|(&vertex, at)| u64::from(vertex) << 32 | at).collect();
        order.sort_unstable();
        let mut vertices = Vec::new();
        for same in order.chunk_by(|a, b| a >> 32 == b >> 32) {
            same.iter().for_each(|&entry| references[entry as u32 as usize] = vertices.len() as u32);
            vertices.push((same[0] >> 32) as u32);
        }
        let positions = vertices.iter().map(|&vertex| mesh.grid_position(vertex)).collect();
        Self { vertices, positions }
    }
}

/// Positions as meshopt takes them.
pub(super) fn adapter(positions: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<[f32; 3]>(), 0)
        .expect("the stride divides the length")
}
