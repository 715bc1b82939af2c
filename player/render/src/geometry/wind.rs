//! The wind as `geometry/wind.wgsl` takes it.

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_world::World;
use glam::{Vec3Swizzles, Vec4};

/// The metres a second that bend things by half of their sway.
const HALF_SPEED: f32 = 10.0;

/// Every motion repeats after this many seconds.
const PERIOD: f64 = 20.0 * std::f64::consts::PI;

pub(super) fn now(world: &World, settings: &PlayerSettings) -> Vec4 {
    let wind = world.climate.outdoors(settings).wind.xz();
    let time = if wind.length() == 0.0 {
        0.0
    } else {
        world.time().rem_euclid(PERIOD) as f32
    };
    (wind / (wind.length() + HALF_SPEED))
        .extend(time)
        .extend(0.0)
}
