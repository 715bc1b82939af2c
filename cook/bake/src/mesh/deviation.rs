//! Measures how far simplified triangles (`after`) stray from their input (`before`). Quadrics do
//! not see a wall that vanishes within its own plane, nor a border between materials that wanders
//! across a flat floor.
//!
//! `mesh/mod.rs` defines *patch*.

use foldhash::HashMap;
use glam::{Vec3, Vec3A};

use super::charts::chart_of;
use super::overlap::box_around;
use super::patch::Patch;

fn distance_to_segment(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}

pub(super) fn distance_to_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a);
    let is_inside = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal) > 0.0;
    if is_inside(a, b) && is_inside(b, c) && is_inside(c, a) {
        return (point - a).dot(normal).abs() / normal.length();
    }
    f32::MAX
        .min(distance_to_segment(point, a, b))
        .min(distance_to_segment(point, b, c))
        .min(distance_to_segment(point, c, a))
}

/// A triangle with the box around it.
struct BoundedTriangle {
    corners: [Vec3; 3],
    min: Vec3A,
    max: Vec3A,
}

/// What a simplified triangle must share with an input triangle to stand in for it.
#[derive(Clone, Copy)]
pub(super) enum MatchBy<'a> {
    /// The material. It holds a label for each vertex's connected surface of one material.
    Material(&'a [u32]),
    /// The texture chart. It holds a label for each vertex's chart.
    Chart(&'a [u32]),
}

/// The farthest that the middle of a triangle of `before` lies from a matching triangle of `after`,
/// or `min_error` if that is more. A higher `min_error` makes the search quicker.
///
/// The distance is capped at the square root of the area of the triangle's surface or chart, as its
/// loss is invisible from further away.
pub(super) fn measure(
    patch: &Patch,
    match_by: MatchBy,
    before: &[u32],
    after: &[u32],
    min_error: f32,
) -> f32 {
    let (MatchBy::Material(labels) | MatchBy::Chart(labels)) = match_by;
    let surface_of = |triangle: [u32; 3]| match match_by {
        MatchBy::Material(_) => patch.part(triangle[0]),
        MatchBy::Chart(charts) => chart_of(charts, triangle),
    };
    let mut areas = vec![0.0; labels.len()];
    let mut kept = HashMap::<u32, Vec<_>>::default();
    for triangle in before.as_chunks::<3>().0.iter() {
        areas[labels[triangle[0] as usize] as usize] += patch.area(triangle);
    }
    for &triangle in after.as_chunks::<3>().0 {
        let corners = patch.corners(triangle);
        let [min, max] = box_around(corners, 0.0);
        kept.entry(surface_of(triangle))
            .or_default()
            .push(BoundedTriangle {
                corners,
                min: min.into(),
                max: max.into(),
            });
    }
    let mut farthest = min_error;
    // Neighbours in the list lie close, so each search starts where the one before ended.
    let mut start = 0;
    for &triangle in before.as_chunks::<3>().0 {
        let middle = Vec3A::from(patch.corners(triangle).into_iter().sum::<Vec3>() / 3.0);
        let mut nearest = areas[labels[triangle[0] as usize] as usize].sqrt();
        if nearest <= farthest {
            continue;
        }
        let candidates = kept
            .get(&surface_of(triangle))
            .map_or(&[][..], Vec::as_slice);
        let first = start.min(candidates.len());
        let in_order = || (first..candidates.len()).chain(0..first);
        let is_within = |index: usize, reach: f32| {
            let BoundedTriangle { min, max, .. } = candidates[index];
            (middle - middle.max(min).min(max)).length_squared() <= reach * reach
        };
        // Only the farthest counts, so any triangle within that distance ends the search.
        let is_close = |&index: &usize| {
            is_within(index, farthest)
                && distance_to_triangle(middle.into(), candidates[index].corners) <= farthest
        };
        if let Some(close) = in_order().find(is_close) {
            start = close;
            continue;
        }
        for index in in_order() {
            if is_within(index, nearest) {
                nearest = nearest.min(distance_to_triangle(
                    middle.into(),
                    candidates[index].corners,
                ));
            }
        }
        farthest = nearest.max(farthest);
    }
    farthest
}
