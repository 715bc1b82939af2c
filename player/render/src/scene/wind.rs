//! Packs the wind in the layout that `geometry/wind.wgsl` reads.

use cookhouse_settings::PlayerSettings;
use cookhouse_world::World;
use glam::{Vec3Swizzles, Vec4};

/// The wind speed, in metres a second, that bends things by half of their greatest sway.
const HALF_SWAY_SPEED: f32 = 10.0;

/// Every motion in `geometry/wind.wgsl` repeats after this many seconds.
const PERIOD: f64 = 20.0 * std::f64::consts::PI;

/// Returns the horizontal wind in `xy`, scaled to a length below 1, and the time in `z`.
pub(crate) fn wind_uniform(world: &World, settings: &PlayerSettings) -> Vec4 {
    let wind = world.climate.outdoors(settings).wind.xz();
    // Without wind the time stays 0, so that the uniform does not change and shadow maps are not
    // redrawn.
    let time = if wind.length() == 0.0 {
        0.0
    } else {
        world.time().rem_euclid(PERIOD) as f32
    };
    (wind / (wind.length() + HALF_SWAY_SPEED))
        .extend(time)
        .extend(0.0)
}
