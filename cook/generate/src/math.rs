//! Small functions that give the same bits everywhere.

use glam::{Vec2, Vec3};

/// The turn, in radians, that spreads successive leaves most evenly round a stem.
pub(crate) const GOLDEN_ANGLE: f32 = 2.399_963;

/// 0 at `from` and 1 at `to`, which may be in either order.
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The level direction `angle` radians round +Y.
pub(crate) fn heading(angle: f32) -> Vec3 {
    let Vec2 { x, y } = Vec2::from_angle(angle);
    Vec3::new(x, 0.0, y)
}

/// The level direction `level`, raised by `angle` radians.
pub(crate) fn raised(level: Vec3, angle: f32) -> Vec3 {
    level * libm::cosf(angle) + Vec3::Y * libm::sinf(angle)
}

/// `direction` turned by `angle` radians.
pub(crate) fn turned(direction: Vec2, angle: f32) -> Vec2 {
    Vec2::from_angle(angle).rotate(direction)
}
