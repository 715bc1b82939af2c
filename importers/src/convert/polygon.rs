//! Triangulates one polygon.

use glam::{DVec2, DVec3};

use super::{sweep, vector};

/// From this many corners up, a fan and a sweep are tried first. Clipping ears takes quadratic time.
const MANY_CORNERS: u32 = 256;

/// Rounding in the file may put a corner this share of the polygon's size on the wrong side of an edge.
const ROUNDING: f64 = 1e-6;

/// Fills `corners` with three of the mesh's corners for each triangle of `face`, and returns the number of triangles.
pub(super) fn triangulate(mesh: &ufbx::Mesh, face: ufbx::Face, corners: &mut [u32]) -> u32 {
    if face.num_indices >= MANY_CORNERS
        && let Some(triangles) = triangulate_large(mesh, face)
    {
        for (corner, &offset) in corners.iter_mut().zip(triangles.as_flattened()) {
            *corner = face.index_begin + offset as u32;
        }
        return triangles.len() as u32;
    }
    mesh.triangulate_face(corners, face)
}

/// The triangles, by the corners' places in the face, unless the polygon has no area or crosses itself.
fn triangulate_large(mesh: &ufbx::Mesh, face: ufbx::Face) -> Option<Vec<[usize; 3]>> {
    let positions = &mesh.vertex_position;
    let position =
        |corner: u32| vector(positions.values[positions.indices[corner as usize] as usize]);
    let first = position(face.index_begin);
    let spokes: Vec<DVec3> = (0..face.num_indices)
        .map(|corner| position(face.index_begin + corner) - first)
        .collect();
    let normal = spokes
        .array_windows()
        .map(|&[a, b]| a.cross(b))
        .sum::<DVec3>()
        .try_normalize()?;
    if is_a_fan(&spokes, normal) {
        return Some(
            (2..spokes.len())
                .map(|corner| [0, corner - 1, corner])
                .collect(),
        );
    }

    // Dropping a coordinate rounds nothing, so corners that are in line stay so.
    let axis = normal.abs().max_position();
    let project = |spoke: &DVec3| {
        DVec2::new(
            spoke[(axis + 1) % 3],
            spoke[(axis + 2) % 3] * normal[axis].signum(),
        )
    };
    sweep::triangulate(&spokes.iter().map(project).collect::<Vec<_>>())
}

/// Whether the polygon's first corner sees all of it, as that of any convex polygon does.
fn is_a_fan(spokes: &[DVec3], normal: DVec3) -> bool {
    let slack = spokes
        .iter()
        .map(|spoke| spoke.length())
        .fold(0.0, f64::max)
        * ROUNDING;
    spokes
        .array_windows()
        .all(|&[a, b]| a.cross(b).dot(normal) >= -slack * a.length())
}
