//! Triangulates one polygon, by the quickest method that is right for it.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::sweep;
use crate::error::Result;
use crate::limits;

/// Rounding in the file may put a corner on the wrong side of an edge by this fraction of the polygon's size.
const RELATIVE_TOLERANCE: f64 = 1e-6;

/// Triangulates any polygon. It keeps its buffers from one polygon to the next.
#[derive(Default)]
pub(crate) struct Triangulator {
    /// Each corner relative to the first.
    offsets: Vec<DVec3>,
    triangles: Vec<[usize; 3]>,
}

impl Triangulator {
    /// Returns triangles with the polygon's winding, as indices into its corners. `position` gives
    /// the position of a corner, which must be finite.
    pub(crate) fn triangulate(
        &mut self,
        corner_count: usize,
        position: impl Fn(usize) -> DVec3,
    ) -> Result<&[[usize; 3]]> {
        match corner_count {
            0..3 => return Ok(&[]),
            3 => return Ok(&[[0, 1, 2]]),
            4 => return Ok(split_quad([0, 1, 2, 3].map(position), QUAD_SPLITS)),
            _ => limits::POLYGON_CORNERS.check(corner_count as u64)?,
        }
        let first = position(0);
        self.offsets.clear();
        for corner in 0..corner_count {
            self.offsets.push(position(corner) - first);
        }
        match normal_of(&self.offsets) {
            Some(normal) if !can_triangulate_as_fan(&self.offsets, normal) => {
                let points = project(&self.offsets, normal);
                self.triangles = sweep::triangulate(&points).unwrap_or_else(|| clip_ears(&points));
            }
            _ => {
                self.triangles.clear();
                self.triangles.extend(fan(corner_count));
            }
        }
        Ok(&self.triangles)
    }

    /// Triangulates as [`Self::triangulate`] does, but splits a quadrilateral along its shorter
    /// diagonal where its shape allows that.
    pub(crate) fn triangulate_by_shorter_diagonal(
        &mut self,
        corner_count: usize,
        position: impl Fn(usize) -> DVec3,
    ) -> Result<&[[usize; 3]]> {
        if corner_count != 4 {
            return self.triangulate(corner_count, position);
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(position);
        let mut splits = QUAD_SPLITS;
        if b.distance_squared(d) < a.distance_squared(c) {
            splits.reverse();
        }
        Ok(split_quad([a, b, c, d], splits))
    }
}

/// The two triangles of a quadrilateral.
type QuadSplit = &'static [[usize; 3]; 2];

/// The splits along the diagonal from the first corner, and along that from the second.
const QUAD_SPLITS: [QuadSplit; 2] = [&[[0, 1, 2], [0, 2, 3]], &[[1, 2, 3], [1, 3, 0]]];

/// Returns the first of `splits`. If that folds the quadrilateral by a right angle or more, as in a
/// concave or twisted one, the flatter of the two is taken.
fn split_quad(corners: [DVec3; 4], splits: [QuadSplit; 2]) -> QuadSplit {
    let normal = |triangle: [usize; 3]| {
        let [a, b, c] = triangle.map(|corner| corners[corner]);
        (b - a).cross(c - a).normalize_or_zero()
    };
    let flatness = |[first, second]: QuadSplit| normal(*first).dot(normal(*second));
    let [preferred, other] = splits;
    if flatness(preferred) <= 0.0 && flatness(other) > flatness(preferred) {
        other
    } else {
        preferred
    }
}

/// Returns triangles as indices into the corners, or `None` if the polygon has no area or crosses
/// itself. `offsets` has each corner relative to the first.
pub(crate) fn triangulate_simple(offsets: &[DVec3]) -> Option<Vec<[usize; 3]>> {
    let normal = normal_of(offsets)?;
    if can_triangulate_as_fan(offsets, normal) {
        return Some(fan(offsets.len()).collect());
    }
    sweep::triangulate(&project(offsets, normal))
}

fn normal_of(offsets: &[DVec3]) -> Option<DVec3> {
    offsets
        .array_windows()
        .map(|&[a, b]| a.cross(b))
        .sum::<DVec3>()
        .try_normalize()
}

fn fan(corner_count: usize) -> impl Iterator<Item = [usize; 3]> {
    (2..corner_count).map(|corner| [0, corner - 1, corner])
}

/// Whether the whole polygon is visible from its first corner, as in any convex polygon.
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

/// Lays the polygon flat, so that its outline runs anticlockwise.
fn project(offsets: &[DVec3], normal: DVec3) -> Vec<DVec2> {
    // Projecting by dropping a coordinate adds no rounding error, so collinear corners stay collinear.
    let axis = normal.abs().max_position();
    let project_corner = |offset: &DVec3| {
        DVec2::new(
            offset[(axis + 1) % 3],
            offset[(axis + 2) % 3] * normal[axis].signum(),
        )
    };
    offsets.iter().map(project_corner).collect()
}

/// Triangulates an outline that touches or crosses itself, such as one that reaches a hole along a
/// doubled edge. The sweep cannot follow those.
fn clip_ears(points: &[DVec2]) -> Vec<[usize; 3]> {
    let mut corners: Vec<usize> = Vec::new();
    Earcut::new().earcut(points.iter().map(DVec2::to_array), &[], &mut corners);
    let doubled_area = |triangle: [usize; 3]| {
        let [a, b, c] = triangle.map(|corner| points[corner]);
        (b - a).perp_dot(c - a)
    };
    let mut triangles = corners.as_chunks::<3>().0.to_vec();
    let mut covered = 0.0;
    for triangle in &mut triangles {
        let area = doubled_area(*triangle);
        covered += area.abs();
        if area < 0.0 {
            triangle.swap(1, 2);
        }
    }
    // Ears may leave a hole where a bent polygon's outline seems to cross itself. A fan leaves none,
    // but may cover too much.
    let enclosed: f64 = fan(points.len()).map(doubled_area).sum();
    let fan_covered: f64 = fan(points.len()).map(doubled_area).map(f64::abs).sum();
    if (fan_covered - enclosed).abs() < (covered - enclosed).abs() {
        return fan(points.len()).collect();
    }
    triangles
}
