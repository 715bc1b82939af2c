//! Measures how far a simplification strays. Quadrics do not see a wall that vanishes within its own plane,
//! nor a border between materials that wanders across a flat floor.

use std::collections::HashMap;

use glam::Vec3;

use super::charts::chart_of;
use super::patch::Patch;

fn distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let edges = [(a, b), (b, c), (c, a)];
    let normal = (b - a).cross(c - a);
    if edges
        .iter()
        .all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0)
    {
        return (point - a).dot(normal).abs() / normal.length();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        point.distance(
            from.lerp(
                to,
                ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE))
                    .clamp(0.0, 1.0),
            ),
        )
    };
    edges.into_iter().map(to_edge).fold(f32::MAX, f32::min)
}

/// The farthest that the middle of a triangle of `before` lies from a triangle of `after` that looks like it:
/// one of its material, or where there are texture coordinates, of its chart. A chart that is smaller than that
/// distance counts only with its size, as nobody misses it from further away.
pub(super) fn measure(patch: &Patch, charts: &[u32], before: &[u32], after: &[u32]) -> f32 {
    let look = |triangle: [u32; 3]| {
        if patch.mesh.format.uv_sets > 0 {
            chart_of(charts, triangle)
        } else {
            patch.part(triangle[0])
        }
    };
    let mut areas = vec![0.0; charts.len()];
    let mut kept = HashMap::<u32, Vec<_>>::new();
    for triangle in before.as_chunks::<3>().0.iter() {
        areas[charts[triangle[0] as usize] as usize] += patch.area(triangle);
    }
    for &triangle in after.as_chunks::<3>().0 {
        let corners @ [a, b, c] = patch.corners(triangle);
        kept.entry(look(triangle))
            .or_default()
            .push((corners, a.min(b).min(c), a.max(b).max(c)));
    }
    let mut farthest = 0.0;
    for &triangle in before.as_chunks::<3>().0 {
        let middle = patch.corners(triangle).into_iter().sum::<Vec3>() / 3.0;
        let mut nearest = areas[charts[triangle[0] as usize] as usize].sqrt();
        // Only the farthest counts, so the search ends as soon as this cannot be it.
        for &(corners, least, most) in kept.get(&look(triangle)).into_iter().flatten() {
            if nearest <= farthest {
                break;
            }
            if middle.distance_squared(middle.clamp(least, most)) < nearest * nearest {
                nearest = nearest.min(distance(middle, corners));
            }
        }
        farthest = nearest.max(farthest);
    }
    farthest
}
