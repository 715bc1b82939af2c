//! Builds a mesh shape without holes.
//!
//! Jolt's arithmetic cannot collide a triangle that is too small or too thin, and its Rust binding,
//! `oxijolt`, leaves such triangles out. That would open the collision of small objects, of finely
//! divided surfaces, and of thin bars in a large level. Each such triangle is therefore replaced by
//! a larger one, in the same plane, that contains it.

use cookhouse_formats::shape::ShapeInfo;
use glam::DVec3;
use oxijolt::{DroppedTriangles, Shape};

use super::jolt::{jolt_vector, shape_error};
use super::soup::{TriangleSoup, bounds};
use crate::BakeError;

/// The first width that is tried, in metres. Jolt accepts nothing much thinner.
const FIRST_WIDTH: f64 = 0.000_25;

/// A triangle that is thinner than this many metres has no reliable plane, and leaves no hole.
const DEGENERATE_WIDTH: f64 = 1e-7;

type Triangle = [DVec3; 3];

/// Builds the shape, and records its triangles in `info`. The shape stays whole if the player
/// shrinks it by a factor down to `smallest_scale`.
pub(super) fn build(
    mut soup: TriangleSoup,
    smallest_scale: f64,
    info: &mut ShapeInfo,
) -> Result<Shape, BakeError> {
    let area: f64 = soup.corners().map(area_of).sum();
    let points = &soup.points;
    soup.triangles.retain(|triangle| {
        width_of(triangle.map(|corner| points[corner as usize])) > DEGENERATE_WIDTH
    });
    widen_thin_triangles(&mut soup, smallest_scale)?;
    let (shape, dropped) = jolt_mesh(&soup, 1.0)?;
    info.triangles = (soup.triangles.len() - dropped.count()) as u32;
    info.dropped_area = (f64::from(dropped.area()) / area) as f32;
    Ok(shape)
}

fn jolt_mesh(soup: &TriangleSoup, scale: f64) -> Result<(Shape, DroppedTriangles), BakeError> {
    let scaled = soup.points.iter().map(|&point| jolt_vector(point * scale));
    Shape::new_mesh(&Vec::from_iter(scaled), &soup.triangles).map_err(shape_error)
}

/// Doubles the width of the triangles that Jolt refuses at `scale`, until it accepts them all.
fn widen_thin_triangles(soup: &mut TriangleSoup, scale: f64) -> Result<(), BakeError> {
    let [low, high] = bounds(&soup.points);
    let enough = always_accepted_width((high - low).max_element() * scale) / scale;
    let mut suspects = Vec::new();
    for (index, corners) in soup.corners().enumerate() {
        if width_of(corners) < enough {
            suspects.push((index, corners));
        }
    }
    // The widened triangles can make the mesh's bounds grow by this much.
    let limit = DVec3::splat(f64::from(oxijolt::limits::MAX_SHAPE_EXTENT) / scale);
    let frame = [(low - enough).max(-limit), (high + enough).min(limit)];

    let mut width = 0.0;
    while !suspects.is_empty() && width < 2.0 * enough {
        let widen = |&(_, corners): &(usize, Triangle)| widened(corners, width);
        let candidates: Vec<Triangle> = suspects.iter().map(widen).collect();
        let refused = refused_triangles(&candidates, frame, scale)?;
        for (position, &(index, _)) in suspects.iter().enumerate() {
            if refused.binary_search(&position).is_err() {
                move_corners(soup, index, candidates[position]);
            }
        }
        suspects = refused.iter().map(|&position| suspects[position]).collect();
        width = (2.0 * width).max(FIRST_WIDTH / scale);
    }
    Ok(())
}

/// A width in metres that Jolt accepts anywhere in a mesh of this size. It is over twice what the
/// binding asks for: a millimetre of area and rounding, and six steps of Jolt's vertex grid.
fn always_accepted_width(mesh_size: f64) -> f64 {
    0.004 + mesh_size / 20_000.0
}

/// Asks Jolt which of `triangles` it would leave out of a mesh with the bounds `frame`. The result
/// is in ascending order.
fn refused_triangles(
    triangles: &[Triangle],
    frame: [DVec3; 2],
    scale: f64,
) -> Result<Vec<usize>, BakeError> {
    // Jolt's precision depends on a mesh's bounds, so the trial has a triangle that spans them.
    let [low, high] = frame;
    let spanning = [low, high, low.with_y(high.y)];
    let mut trial = TriangleSoup::default();
    for corners in triangles.iter().chain([&spanning]) {
        let first = trial.points.len() as u32;
        trial.points.extend(corners);
        trial.triangles.push([first, first + 1, first + 2]);
    }
    let (_, dropped) = jolt_mesh(&trial, scale)?;
    let mut refused = dropped.indices().to_vec();
    refused.retain(|&index| index < triangles.len());
    Ok(refused)
}

/// Gives a triangle new corners. Those that have not moved stay shared with its neighbours.
fn move_corners(soup: &mut TriangleSoup, index: usize, corners: Triangle) {
    for (point_index, corner) in soup.triangles[index].iter_mut().zip(corners) {
        if soup.points[*point_index as usize] != corner {
            *point_index = soup.points.len() as u32;
            soup.points.push(corner);
        }
    }
}

/// Returns a triangle that contains `corners`, whose longest edge and whose height over that edge
/// are at least `width`.
fn widened(mut corners: Triangle, width: f64) -> Triangle {
    let apex = opposite_longest_edge(corners);
    let start = (apex + 1) % 3;
    let end = (apex + 2) % 3;
    let base = corners[end] - corners[start];
    let direction = base.normalize();
    let altitude = (corners[apex] - corners[start]).reject_from_normalized(direction);
    // The apex lies over the longest edge, so both moves keep the old triangle inside.
    if altitude.length() < width {
        corners[apex] += altitude.normalize() * width - altitude;
    }
    if base.length() < width {
        let extension = direction * (width - base.length()) / 2.0;
        corners[start] -= extension;
        corners[end] += extension;
    }
    corners
}

fn opposite_edge_length(corners: Triangle, corner: usize) -> f64 {
    corners[(corner + 1) % 3].distance(corners[(corner + 2) % 3])
}

/// The index of the corner opposite the longest edge.
fn opposite_longest_edge(corners: Triangle) -> usize {
    let lengths = [0, 1, 2].map(|corner| opposite_edge_length(corners, corner));
    DVec3::from(lengths).max_position()
}

fn area_of(corners: Triangle) -> f64 {
    let [a, b, c] = corners;
    (b - a).cross(c - a).length() / 2.0
}

/// A triangle's height over its longest edge. It is NaN if all corners coincide.
fn width_of(corners: Triangle) -> f64 {
    2.0 * area_of(corners) / opposite_edge_length(corners, opposite_longest_edge(corners))
}
