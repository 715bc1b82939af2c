//! Normals from OBJ smoothing groups: polygons share a normal at a vertex only within one group.

use std::ops::Range;

use glam::DVec3;

use super::geometry::{Geometry, POSITION};
use super::objects::Object;

/// Computes area-weighted normals. It keeps its table from one object to the next.
#[derive(Default)]
pub(super) struct Smoother {
    /// A sum for each of the file's positions. All are zero between two groups.
    sums: Vec<DVec3>,
}

impl Smoother {
    /// Returns a normal for each of the object's corners, or `None` if none of its polygons is in a
    /// smoothing group.
    ///
    /// Polygons without a group get zero normals on purpose, as a zero normal tells the cook to
    /// generate one.
    pub(super) fn normals(
        &mut self,
        geometry: &Geometry,
        object: &Object,
    ) -> Option<Vec<[f32; 3]>> {
        // Each entry is a polygon's group and its corners.
        let mut polygons: Vec<(u64, Range<usize>)> = Vec::new();
        for run in &object.runs {
            if let Some(group) = run.smoothing_group {
                for polygon in run.polygons.clone() {
                    polygons.push((group, geometry.corners_of(polygon..polygon + 1)));
                }
            }
        }
        if polygons.is_empty() {
            return None;
        }
        polygons.sort_by_key(|(group, _)| *group);

        self.sums.resize(geometry.positions.len(), DVec3::ZERO);
        let position_of = |corner: usize| geometry.corners[corner][POSITION] as usize;
        let object_corners = geometry.corners_of(object.polygons());
        let mut normals = vec![[0.0; 3]; object_corners.len()];
        // Group 0 is flat, so each of its polygons is treated as a separate group.
        for group in polygons.chunk_by(|(a, _), (b, _)| a == b && *a != 0) {
            for (_, corners) in group {
                let area = doubled_area(geometry, corners.clone());
                for corner in corners.clone() {
                    self.sums[position_of(corner)] += area;
                }
            }
            let group_corners = || group.iter().flat_map(|(_, corners)| corners.clone());
            for corner in group_corners() {
                let normal = self.sums[position_of(corner)].normalize_or_zero();
                normals[corner - object_corners.start] = normal.as_vec3().into();
            }
            for corner in group_corners() {
                self.sums[position_of(corner)] = DVec3::ZERO;
            }
        }
        Some(normals)
    }
}

/// Twice the vector area of the polygon with these corners.
fn doubled_area(geometry: &Geometry, corners: Range<usize>) -> DVec3 {
    let first = geometry.position_at(corners.start);
    let offset = |corner: usize| geometry.position_at(corner) - first;
    (corners.start + 2..corners.end)
        .map(|corner| offset(corner - 1).cross(offset(corner)))
        .sum()
}
