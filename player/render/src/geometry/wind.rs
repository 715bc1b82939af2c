//! The wind as `geometry/wind.wgsl` takes it.

use cookhouse_formats::settings::WindSettings;
use glam::{Vec2, Vec4};

/// The metres a second that bend things by half of their sway.
const HALF_SPEED: f32 = 10.0;

/// Every motion repeats after this many seconds.
const PERIOD: f64 = 20.0 * std::f64::consts::PI;

pub(super) fn at(time: f64, settings: &WindSettings) -> Vec4 {
    let push = Vec2::from_angle(settings.direction.to_radians()) * settings.speed / (settings.speed + HALF_SPEED);
    push.extend(if settings.speed == 0.0 { 0.0 } else { time.rem_euclid(PERIOD) as f32 }).extend(0.0)
}
