//! Triangulates one polygon.

use glam::DVec3;

use super::vector;

/// From this many corners up, a fan is tried first. Clipping ears takes more than linear time.
const MANY_CORNERS: u32 = 256;

/// Rounding in the file may put a corner this share of the polygon's size on the wrong side of an edge.
const ROUNDING: f64 = 1e-6;

/// Fills `corners` with three of the mesh's corners for each triangle of `face`, and returns the number of triangles.
pub(super) fn triangulate(mesh: &ufbx::Mesh, face: ufbx::Face, corners: &mut [u32]) -> u32 {
    if face.num_indices < MANY_CORNERS || !is_a_fan(mesh, face) {
        return mesh.triangulate_face(corners, face);
    }
    let first = face.index_begin;
    for (triangle, next) in corners.as_chunks_mut().0.iter_mut().zip(first + 1..first + face.num_indices - 1) {
        *triangle = [first, next, next + 1];
    }
    face.num_indices - 2
}

/// Whether the polygon's first corner sees all of it, as that of any convex polygon does.
fn is_a_fan(mesh: &ufbx::Mesh, face: ufbx::Face) -> bool {
    let positions = &mesh.vertex_position;
    let position = |corner: u32| vector(positions.values[positions.indices[corner as usize] as usize]);
    let first = position(face.index_begin);
    let spokes: Vec<DVec3> = (1..face.num_indices).map(|corner| position(face.index_begin + corner) - first).collect();
    let normal = spokes.array_windows().map(|&[a, b]| a.cross(b)).sum::<DVec3>().normalize_or_zero();
    let slack = spokes.iter().map(|spoke| spoke.length()).fold(0.0, f64::max) * ROUNDING;
    normal != DVec3::ZERO && spokes.array_windows().all(|&[a, b]| a.cross(b).dot(normal) >= -slack * a.length())
}
