//! One level of detail of a mesh, as indexed triangles.
//!
//! A *cut* is a selection of clusters from a mesh's level-of-detail hierarchy that covers every
//! part of the surface exactly once, without cracks. Different parts may come from different
//! levels.

use std::collections::HashMap;

use cookhouse_formats::FileError;
use cookhouse_formats::animation::{Deformable, Surface};
use cookhouse_formats::mesh::{Group, Mesh, Vertex};
use cookhouse_formats::pack::Artefact;

#[derive(Default)]
pub(super) struct Cut {
    pub(super) triangles: Vec<[u32; 3]>,
    /// For each triangle, the submesh that it belongs to, which selects its material.
    pub(super) parts: Vec<u32>,
}

impl Cut {
    /// The coarsest level within `allowed_error`. It indexes the mesh's own vertices. `surface` is
    /// the mesh's surface, in any pose.
    pub(super) fn of_deformable(mesh: &Deformable, surface: &Surface, allowed_error: f64) -> Self {
        let (range, counts) = mesh.level_within(allowed_error);
        let parts = (0..)
            .zip(counts)
            .flat_map(|(part, &count)| std::iter::repeat_n(part, count as usize));
        Self {
            triangles: surface.triangles[range].to_vec(),
            parts: parts.collect(),
        }
    }
}

/// Decodes the cut that `refines` picks, and passes its vertices to `add_vertex` in order.
pub(super) fn read_cut(
    mesh: &Mesh,
    bytes: &Artefact,
    refines: impl Fn(&Group) -> bool,
    mut add_vertex: impl FnMut(Vertex),
) -> Result<Cut, FileError> {
    let clusters = mesh
        .cut(bytes, refines)
        .map_err(|cause| cause.in_file(bytes.path()))?;
    // Clusters repeat the vertices on their borders; the export joins them again.
    let mut cut = Cut::default();
    let mut joined = HashMap::new();
    for cluster in &clusters {
        let join = |row| {
            let next_index = joined.len() as u32;
            *joined.entry(row).or_insert_with(|| {
                add_vertex(mesh.format.vertex(row));
                next_index
            })
        };
        // A lane is one integer of a quantised vertex. The field `cluster.lanes` holds those of all
        // the vertices, row after row, and the method `format.lanes()` is the length of a row.
        let rows = cluster.lanes.chunks_exact(mesh.format.lanes());
        let indices: Vec<u32> = rows.map(join).collect();
        for triangle in &cluster.triangles {
            cut.triangles
                .push(triangle.map(|corner| indices[usize::from(corner)]));
        }
        cut.parts.resize(cut.triangles.len(), cluster.part);
    }
    Ok(cut)
}
