//! Small maths functions whose results are identical on every platform.

use glam::{Vec2, Vec3};

/// The angle, in radians, that spreads successive leaves most evenly round a stem.
pub(crate) const GOLDEN_ANGLE: f32 = 2.399_963;

/// The horizontal unit vector at `angle` radians from +X towards +Z.
pub(crate) fn horizontal(angle: f32) -> Vec3 {
    let Vec2 { x, y } = Vec2::from_angle(angle);
    Vec3::new(x, 0.0, y)
}

/// Tilts the horizontal unit vector `direction` upwards by `angle` radians.
pub(crate) fn pitched(direction: Vec3, angle: f32) -> Vec3 {
    direction * libm::cosf(angle) + Vec3::Y * libm::sinf(angle)
}

/// Rotates `direction` by `angle` radians.
pub(crate) fn rotated(direction: Vec2, angle: f32) -> Vec2 {
    Vec2::from_angle(angle).rotate(direction)
}
