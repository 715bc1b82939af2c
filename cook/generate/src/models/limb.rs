//! A trunk or a branch, as a tube along a path.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::bark;
use crate::mesh::{Mesh, Vertex};

/// A point on a limb's axis, with the radius there.
#[derive(Clone, Copy)]
pub(super) struct LimbPoint {
    pub(super) position: Vec3,
    pub(super) radius: f32,
}

/// Adds an open tube through two points or more. A thicker tube has more sides.
pub(super) fn add_limb(wood: &mut Mesh, points: &[LimbPoint]) {
    let sides = (2.6 + points[0].radius * 22.0).clamp(3.0, 10.0) as usize;
    let texture_repeats = (points[0].radius * TAU * 0.8 / bark::SIZE_METRES)
        .round()
        .max(1.0);
    let mut across = (points[1].position - points[0].position)
        .normalize()
        .any_orthonormal_vector();
    let mut vertices = Vec::new();
    let mut length = 0.0;
    for (i, point) in points.iter().enumerate() {
        let previous = points[i.saturating_sub(1)].position;
        let next = points[(i + 1).min(points.len() - 1)].position;
        let axis = (next - previous).normalize();
        // Parallel transport of the frame keeps the tube from twisting.
        across = across.reject_from_normalized(axis).normalize();
        length += point.position.distance(previous);
        // Thin wood is in the crown's shade, and a trunk's foot is mossy.
        let moss = Vec3::new(0.7, 0.85, 0.55).lerp(Vec3::ONE, point.position.y.clamp(0.0, 1.0));
        let color = moss * (0.6 + point.radius * 3.0).min(1.0);
        vertices.extend((0..=sides).map(|side| {
            let on_circle = Vec2::from_angle((side % sides) as f32 / sides as f32 * TAU);
            let normal = across * on_circle.x + axis.cross(across) * on_circle.y;
            let uv = Vec2::new(
                side as f32 / sides as f32 * texture_repeats,
                -length / bark::SIZE_METRES,
            );
            Vertex {
                position: point.position + normal * point.radius,
                normal,
                uv,
                color,
            }
        }));
    }
    wood.add_grid(sides + 1, vertices);
}
