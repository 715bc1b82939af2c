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

/// The tint at the foot of a trunk. It fades out over the first metre.
const MOSS_TINT: Vec3 = Vec3::new(0.7, 0.85, 0.55);

/// Returns the number of sides of a tube. A thicker tube has more.
fn side_count(radius: f32) -> usize {
    (2.6 + radius * 22.0).clamp(3.0, 10.0) as usize
}

/// Returns how often the bark wraps round a tube. It is a whole number, so that there is no seam.
fn bark_repeats(base_radius: f32) -> f32 {
    // The tube tapers, so its typical girth is less than that of its base.
    let typical_girth = base_radius * TAU * 0.8;
    (typical_girth / bark::SIZE_METRES).round().max(1.0)
}

/// Returns the vertex colour. Thin wood is in the crown's shade, and a trunk's foot is mossy.
fn tint(point: &LimbPoint) -> Vec3 {
    let moss = MOSS_TINT.lerp(Vec3::ONE, point.position.y.clamp(0.0, 1.0));
    let brightness = (0.6 + point.radius * 3.0).min(1.0);
    moss * brightness
}

/// Adds an open tube through two points or more.
pub(super) fn add_limb(wood: &mut Mesh, points: &[LimbPoint]) {
    let sides = side_count(points[0].radius);
    let texture_repeats = bark_repeats(points[0].radius);
    let first_axis = (points[1].position - points[0].position).normalize();
    let mut across = first_axis.any_orthonormal_vector();
    let mut vertices = Vec::new();
    let mut length = 0.0;
    for (i, point) in points.iter().enumerate() {
        let previous = points[i.saturating_sub(1)].position;
        let next = points[(i + 1).min(points.len() - 1)].position;
        let axis = (next - previous).normalize();
        // Parallel transport of the frame keeps the tube from twisting.
        across = across.reject_from_normalized(axis).normalize();
        length += point.position.distance(previous);
        let color = tint(point);
        // The last vertex of a ring lies on the first, but has another texture coordinate.
        for side in 0..=sides {
            let on_circle = Vec2::from_angle((side % sides) as f32 / sides as f32 * TAU);
            let normal = across * on_circle.x + axis.cross(across) * on_circle.y;
            let u = side as f32 / sides as f32 * texture_repeats;
            let v = -length / bark::SIZE_METRES;
            vertices.push(Vertex {
                position: point.position + normal * point.radius,
                normal,
                uv: Vec2::new(u, v),
                color,
            });
        }
    }
    wood.add_grid(sides + 1, vertices);
}
