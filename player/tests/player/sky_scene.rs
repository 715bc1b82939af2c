//! A floor under the physical sky, for tests that measure outdoor light.

use std::f32::consts::PI;

use cookhouse_player::Player;
use glam::{DVec3, Vec3};

use crate::stage::radiance_along;

/// Scene lines for a physical sky without clouds.
pub(crate) const CLEAR_SKY: &str = "player.sky.model = 'atmosphere'\nplayer.clouds.mode = 'none'";

/// A scene line that lays a square `model.glb` flat, as a floor of 40 by 40 m.
pub(crate) const FLOOR: &str =
    "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 20 }]";

/// A viewer who stands in the middle of the floor.
pub(crate) const EYE: DVec3 = DVec3::new(0.0, 2.0, 0.0);

/// Measures the illuminance on a white Lambertian [`FLOOR`], which is π times its radiance.
pub(crate) fn lux_on_floor(player: &mut Player) -> Vec3 {
    radiance_along(player, EYE, Vec3::NEG_Y, 10.0) * PI
}
