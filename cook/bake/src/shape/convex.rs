//! Jolt's convex shapes, each fitted around points.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use oxijolt::{CompoundChild, Shape};

use super::hull::{GRID, Hull};
use super::jolt::{jolt_vector, shape_error};
use super::soup::{bounds, corner};
use crate::BakeError;

/// Jolt needs a volume, so a flat shape gets at least this many metres on each side.
const MIN_HALF_EXTENT: f64 = 0.001;

/// A convex shape and its place in the body.
pub(super) struct ConvexShape {
    pub(super) shape: Shape,
    pub(super) center: DVec3,
    pub(super) rotation: DQuat,
    pub(super) volume: f64,
}

/// Jolt rounds edges off by this radius in contacts, which is quicker. Jolt's default radius suits
/// only large shapes.
fn convex_radius(size: DVec3) -> f32 {
    (size.max_element() / 200.0)
        .min(size.min_element() / 4.0)
        .min(0.05) as f32
}

impl ConvexShape {
    /// Builds the convex hull of the points, with at most `max_corners` corners.
    pub(super) fn hull(points: &[DVec3], max_corners: usize) -> Result<Self, BakeError> {
        let [low, high] = bounds(points);
        let margin = ((high - low).max_element() / 2000.0).max(MIN_HALF_EXTENT);
        let thickened = |margin: f64| -> Vec<DVec3> {
            let around = |&point: &DVec3| {
                (0..8).map(move |index| corner([point - margin, point + margin], index))
            };
            points.iter().flat_map(around).collect()
        };
        // Jolt builds the hull again in single precision, and refuses slivers and some nearly flat
        // faces. Each retry therefore thickens the points more, and the last also keeps fewer
        // corners.
        Self::try_hull(points, max_corners)
            .or_else(|_| Self::try_hull(&thickened(margin), max_corners))
            .or_else(|_| Self::try_hull(&thickened(4.0 * margin), max_corners.min(16)))
    }

    fn try_hull(points: &[DVec3], max_corners: usize) -> Result<Self, BakeError> {
        let [low, high] = bounds(points);
        let center = low.midpoint(high);
        let grid_step = (high - low).max_element().max(MIN_HALF_EXTENT) / GRID as f64;
        let snapped: Vec<_> = points
            .iter()
            .map(|&point| ((point - low) / grid_step).round().as_i64vec3())
            .collect();
        let hull = Hull::of(&snapped, max_corners)
            .ok_or_else(|| shape_error("its points lie in a plane"))?;
        let corners: Vec<_> = hull
            .corners()
            .into_iter()
            .map(|index| jolt_vector(points[index] - center))
            .collect();
        let shape = Shape::new_convex_hull_with_convex_radius(&corners, convex_radius(high - low))
            .map_err(shape_error)?;
        Ok(Self {
            shape,
            center,
            rotation: DQuat::IDENTITY,
            volume: hull.volume() * grid_step * grid_step * grid_step,
        })
    }

    /// Fits the smallest box along the axes that `rotation` gives.
    pub(super) fn cuboid(points: &[DVec3], rotation: DQuat) -> Result<Self, BakeError> {
        let local: Vec<_> = points
            .iter()
            .map(|&point| rotation.inverse() * point)
            .collect();
        let [low, high] = bounds(&local);
        let size = (high - low).max(DVec3::splat(2.0 * MIN_HALF_EXTENT));
        let shape = Shape::new_box_with_convex_radius(jolt_vector(size / 2.0), convex_radius(size))
            .map_err(shape_error)?;
        Ok(Self {
            shape,
            center: rotation * low.midpoint(high),
            rotation,
            volume: size.element_product(),
        })
    }

    /// Fits the smallest sphere around the centre of the points' bounding box.
    pub(super) fn sphere(points: &[DVec3]) -> Result<Self, BakeError> {
        let [low, high] = bounds(points);
        let center = low.midpoint(high);
        let radius = points
            .iter()
            .map(|point| point.distance(center))
            .fold(MIN_HALF_EXTENT, f64::max);
        let shape = Shape::new_sphere(radius as f32).map_err(shape_error)?;
        Ok(Self {
            shape,
            center,
            rotation: DQuat::IDENTITY,
            volume: sphere_volume(radius),
        })
    }

    /// Fits the thinnest capsule along `axis` through the centre of the points' bounding box, and
    /// then makes it as short as it can be.
    pub(super) fn capsule(points: &[DVec3], axis: DVec3) -> Result<Self, BakeError> {
        let rotation = DQuat::from_rotation_arc(DVec3::Y, axis);
        let upright: Vec<DVec3> = points
            .iter()
            .map(|&point| rotation.inverse() * point)
            .collect();
        let [low, high] = bounds(&upright);
        let center = low.midpoint(high);
        let off_axis = |point: &DVec3| (point - center).with_y(0.0).length();
        let radius = upright.iter().map(off_axis).fold(MIN_HALF_EXTENT, f64::max);
        let beyond_cap = |point: &DVec3| {
            (point.y - center.y).abs()
                - (radius * radius - off_axis(point) * off_axis(point))
                    .max(0.0)
                    .sqrt()
        };
        let half_height = upright
            .iter()
            .map(beyond_cap)
            .fold(MIN_HALF_EXTENT, f64::max);
        let shape = Shape::new_capsule(half_height as f32, radius as f32).map_err(shape_error)?;
        Ok(Self {
            shape,
            center: rotation * center,
            rotation,
            volume: sphere_volume(radius) + 2.0 * half_height * PI * radius * radius,
        })
    }
}

fn sphere_volume(radius: f64) -> f64 {
    4.0 / 3.0 * PI * radius * radius * radius
}

pub(super) fn compound(solids: &[ConvexShape]) -> Result<Shape, BakeError> {
    let mut children = Vec::new();
    for (index, solid) in (0..).zip(solids) {
        children.push(CompoundChild {
            shape: &solid.shape,
            position: jolt_vector(solid.center),
            rotation: solid.rotation.as_quat().normalize().to_array().into(),
            user_data: index,
        });
    }
    Shape::new_compound(&children).map_err(shape_error)
}
