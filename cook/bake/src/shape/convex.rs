//! Jolt's convex shapes, each fitted around points.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use oxijolt::{CompoundChild, Shape};

use super::hull::{GRID, Hull};
use super::soup::{bounds, corner};
use super::{jolt_vector, refused};
use crate::BakeError;

/// Jolt needs a volume, so what is flat gets at least this much on each side, in metres.
const LEAST_REACH: f64 = 0.001;

/// A convex shape and its place in the body.
pub(super) struct Solid {
    pub(super) shape: Shape,
    pub(super) center: DVec3,
    pub(super) rotation: DQuat,
    pub(super) volume: f64,
}

/// Jolt rounds edges off by this radius in contacts, which is quicker. Its default suits large things only.
fn rounding(size: DVec3) -> f32 {
    (size.max_element() / 200.0)
        .min(size.min_element() / 4.0)
        .min(0.05) as f32
}

impl Solid {
    /// The convex hull, with at most `most` corners.
    pub(super) fn hull(points: &[DVec3], most: usize) -> Result<Self, BakeError> {
        let [low, high] = bounds(points);
        let reach = ((high - low).max_element() / 2000.0).max(LEAST_REACH);
        let thickened = |reach: f64| -> Vec<DVec3> {
            let around = |&point: &DVec3| {
                (0..8).map(move |index| corner([point - reach, point + reach], index))
            };
            points.iter().flat_map(around).collect()
        };
        // Jolt builds the hull again in single precision, and refuses slivers and some nearly flat faces.
        Self::hull_if_sound(points, most)
            .or_else(|_| Self::hull_if_sound(&thickened(reach), most))
            .or_else(|_| Self::hull_if_sound(&thickened(4.0 * reach), most.min(16)))
    }

    fn hull_if_sound(points: &[DVec3], most: usize) -> Result<Self, BakeError> {
        let [low, high] = bounds(points);
        let center = low.midpoint(high);
        let step = (high - low).max_element().max(LEAST_REACH) / GRID as f64;
        let snapped: Vec<_> = points
            .iter()
            .map(|&point| ((point - low) / step).round().as_i64vec3())
            .collect();
        let hull = Hull::of(&snapped, most).ok_or_else(|| refused("its points lie in a plane"))?;
        let corners: Vec<_> = hull
            .corners()
            .into_iter()
            .map(|index| jolt_vector(points[index] - center))
            .collect();
        let shape = Shape::new_convex_hull_with_convex_radius(&corners, rounding(high - low))
            .map_err(refused)?;
        Ok(Self {
            shape,
            center,
            rotation: DQuat::IDENTITY,
            volume: hull.volume() * step * step * step,
        })
    }

    /// The least box along the axes that `rotation` gives.
    pub(super) fn cuboid(points: &[DVec3], rotation: DQuat) -> Result<Self, BakeError> {
        let [low, high] = bounds(
            &points
                .iter()
                .map(|&point| rotation.inverse() * point)
                .collect::<Vec<_>>(),
        );
        let size = (high - low).max(DVec3::splat(2.0 * LEAST_REACH));
        let shape = Shape::new_box_with_convex_radius(jolt_vector(size / 2.0), rounding(size))
            .map_err(refused)?;
        Ok(Self {
            shape,
            center: rotation * low.midpoint(high),
            rotation,
            volume: size.element_product(),
        })
    }

    /// The least sphere around the middle of the points' box.
    pub(super) fn sphere(points: &[DVec3]) -> Result<Self, BakeError> {
        let [low, high] = bounds(points);
        let center = low.midpoint(high);
        let radius = points
            .iter()
            .map(|point| point.distance(center))
            .fold(LEAST_REACH, f64::max);
        let shape = Shape::new_sphere(radius as f32).map_err(refused)?;
        Ok(Self {
            shape,
            center,
            rotation: DQuat::IDENTITY,
            volume: ball(radius),
        })
    }

    /// The thinnest capsule along `axis` through the middle of the points' box, as short as it then can be.
    pub(super) fn capsule(points: &[DVec3], axis: DVec3) -> Result<Self, BakeError> {
        let rotation = DQuat::from_rotation_arc(DVec3::Y, axis);
        let upright: Vec<DVec3> = points
            .iter()
            .map(|&point| rotation.inverse() * point)
            .collect();
        let [low, high] = bounds(&upright);
        let center = low.midpoint(high);
        let off_axis = |point: &DVec3| (point - center).with_y(0.0).length();
        let radius = upright.iter().map(off_axis).fold(LEAST_REACH, f64::max);
        let beyond_cap = |point: &DVec3| {
            (point.y - center.y).abs()
                - (radius * radius - off_axis(point) * off_axis(point))
                    .max(0.0)
                    .sqrt()
        };
        let half = upright.iter().map(beyond_cap).fold(LEAST_REACH, f64::max);
        let shape = Shape::new_capsule(half as f32, radius as f32).map_err(refused)?;
        Ok(Self {
            shape,
            center: rotation * center,
            rotation,
            volume: ball(radius) + 2.0 * half * PI * radius * radius,
        })
    }
}

fn ball(radius: f64) -> f64 {
    4.0 / 3.0 * PI * radius * radius * radius
}

pub(super) fn compound(solids: &[Solid]) -> Result<Shape, BakeError> {
    let children = (0..).zip(solids).map(
        |(
            user_data,
            Solid {
                shape,
                center,
                rotation,
                ..
            },
        )| CompoundChild {
            shape,
            position: jolt_vector(*center),
            rotation: rotation.as_quat().normalize().to_array().into(),
            user_data,
        },
    );
    Shape::new_compound(&children.collect::<Vec<_>>()).map_err(refused)
}
