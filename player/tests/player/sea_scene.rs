//! A calm sea, and a way to read back its drawn surface.

use cookhouse_fixtures::Folder;
use cookhouse_player::Player;
use glam::{DVec2, DVec3};

use crate::stage::{apply_settings, look_down, play};

/// The acceleration of gravity, in m/s².
pub(crate) const GRAVITY: f64 = 9.81;

/// The settings that select each of the two wave models.
pub(crate) const SURFACES: [&str; 2] = ["ocean.surface=spectral", "ocean.surface=gerstner"];

/// Settings that turn off the wind sea, the swell and foam.
const CALM: &str = "wind_sea.speed=0 swell.strength=0 ocean.foam=0";

/// Plays a calm sea at a height of 0, with these additional scene lines.
#[track_caller]
pub(crate) fn calm_sea(folder: &Folder, lines: &[&str]) -> Player {
    let mut player = play(folder, &[&["ocean = {}"], lines].concat());
    apply_settings(&mut player, CALM);
    player
}

/// Returns the surface point in each pixel of a square view from straight above.
pub(crate) fn drawn_points(
    player: &mut Player,
    center: DVec2,
    side: f32,
    pixels: u32,
) -> Vec<DVec3> {
    look_down(player, DVec3::new(center.x, 30.0, center.y), side);
    player.screenshot([pixels; 2]).unwrap();
    player
        .read_surfaces()
        .unwrap()
        .iter()
        .map(|surface| surface.expect("the sea has no hole").position)
        .collect()
}
