//! Triangulates one polygon.

use glam::DVec3;

use super::vector::to_dvec3;
use crate::polygons::triangulate_simple;

/// From this many corners up, a fan and a sweep are tried first. Clipping ears takes quadratic time.
const LARGE_POLYGON_CORNERS: u32 = 256;

/// Fills `corners` with three of the mesh's corners for each triangle of `face`, and returns the number of triangles.
pub(super) fn triangulate(mesh: &ufbx::Mesh, face: ufbx::Face, corners: &mut [u32]) -> u32 {
    if face.num_indices >= LARGE_POLYGON_CORNERS
        && let Some(triangles) = triangulate_large(mesh, face)
    {
        for (corner, &offset) in corners.iter_mut().zip(triangles.as_flattened()) {
            *corner = face.index_begin + offset as u32;
        }
        return triangles.len() as u32;
    }
    mesh.triangulate_face(corners, face)
}

/// Returns triangles as indices into the face's corners, or `None` if the polygon has no area or crosses itself.
fn triangulate_large(mesh: &ufbx::Mesh, face: ufbx::Face) -> Option<Vec<[usize; 3]>> {
    let positions = &mesh.vertex_position;
    let position =
        |corner: u32| to_dvec3(positions.values[positions.indices[corner as usize] as usize]);
    let first = position(face.index_begin);
    let offsets: Vec<DVec3> = (0..face.num_indices)
        .map(|corner| position(face.index_begin + corner) - first)
        .collect();
    triangulate_simple(&offsets)
}
