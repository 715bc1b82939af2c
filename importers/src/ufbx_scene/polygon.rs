//! Triangulates one polygon.

use glam::{DVec2, DVec3};

use super::sweep;
use super::vector::to_dvec3;

/// From this many corners up, a fan and a sweep are tried first. Clipping ears takes quadratic time.
const LARGE_POLYGON_CORNERS: u32 = 256;

/// Rounding in the file may put a corner on the wrong side of an edge by this fraction of the polygon's size.
const RELATIVE_TOLERANCE: f64 = 1e-6;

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
    let normal = offsets
        .array_windows()
        .map(|&[a, b]| a.cross(b))
        .sum::<DVec3>()
        .try_normalize()?;
    if can_triangulate_as_fan(&offsets, normal) {
        return Some(
            (2..offsets.len())
                .map(|corner| [0, corner - 1, corner])
                .collect(),
        );
    }

    // Projecting by dropping a coordinate adds no rounding error, so collinear corners stay collinear.
    let axis = normal.abs().max_position();
    // The sign of the normal flips the second axis, so that the outline runs anticlockwise.
    let project = |offset: &DVec3| {
        DVec2::new(
            offset[(axis + 1) % 3],
            offset[(axis + 2) % 3] * normal[axis].signum(),
        )
    };
    sweep::triangulate(&offsets.iter().map(project).collect::<Vec<_>>())
}

/// Whether the whole polygon is visible from its first corner, as in any convex polygon.
/// `offsets` has each corner relative to the first.
fn can_triangulate_as_fan(offsets: &[DVec3], normal: DVec3) -> bool {
    let tolerance = offsets
        .iter()
        .map(|offset| offset.length())
        .fold(0.0, f64::max)
        * RELATIVE_TOLERANCE;
    offsets
        .array_windows()
        .all(|&[a, b]| a.cross(b).dot(normal) >= -tolerance * a.length())
}
