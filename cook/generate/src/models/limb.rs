//! A trunk or a branch, as a tube along a path.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::bark;
use crate::mesh::{Mesh, Vertex};

/// A place on a limb's axis, and its radius there.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub(super) at: Vec3,
    pub(super) radius: f32,
}

/// Adds an open tube through two joints or more. A thicker one has more sides.
pub(super) fn limb(wood: &mut Mesh, joints: &[Joint]) {
    let sides = (2.6 + joints[0].radius * 22.0).clamp(3.0, 10.0) as usize;
    let repeats = (joints[0].radius * TAU * 0.8 / bark::METRES)
        .round()
        .max(1.0);
    let mut across = (joints[1].at - joints[0].at)
        .normalize()
        .any_orthonormal_vector();
    let mut vertices = Vec::new();
    let mut length = 0.0;
    for (i, joint) in joints.iter().enumerate() {
        let last = joints[i.saturating_sub(1)].at;
        let next = joints[(i + 1).min(joints.len() - 1)].at;
        let axis = (next - last).normalize();
        // Carrying the frame along keeps the tube from twisting.
        across = across.reject_from_normalized(axis).normalize();
        length += joint.at.distance(last);
        // Thin wood is in the crown's shade, and a trunk's foot is mossy.
        let moss = Vec3::new(0.7, 0.85, 0.55).lerp(Vec3::ONE, joint.at.y.clamp(0.0, 1.0));
        let color = moss * (0.6 + joint.radius * 3.0).min(1.0);
        vertices.extend((0..=sides).map(|side| {
            let turn = Vec2::from_angle((side % sides) as f32 / sides as f32 * TAU);
            let normal = across * turn.x + axis.cross(across) * turn.y;
            let uv = Vec2::new(side as f32 / sides as f32 * repeats, -length / bark::METRES);
            Vertex {
                position: joint.at + normal * joint.radius,
                normal,
                uv,
                color,
            }
        }));
    }
    wood.sheet(sides + 1, vertices);
}
