//! A calm sea, its optical constants, and a way to read back its drawn surface.

use cookhouse_fixtures::Folder;
use cookhouse_player::Player;
use glam::{DVec2, DVec3, Vec3};

use crate::stage::{apply_settings, look_down, play};

/// The acceleration of gravity, in m/s².
pub(crate) const GRAVITY: f64 = 9.81;

pub(crate) const WATER_IOR: f32 = 1.333;

/// The default absorption of sea water, per metre.
pub(crate) const ABSORPTION: Vec3 = Vec3::new(0.42, 0.1, 0.075);

/// The settings that select each of the two wave models.
pub(crate) const SURFACES: [&str; 2] = ["ocean.surface=spectral", "ocean.surface=gerstner"];

/// Settings that turn off the wind sea, the swell and foam.
const CALM: &str = "wind_sea.speed=0 swell.strength=0 ocean.foam=0";

/// Returns the reflectance of water for unpolarised light that arrives from the air at this cosine.
pub(crate) fn fresnel(cosine: f32) -> f32 {
    let incident = cosine.min(0.9999).acos();
    let refracted = (incident.sin() / WATER_IOR).asin();
    let s_polarised = ((incident - refracted).sin() / (incident + refracted).sin()).powi(2);
    let p_polarised = ((incident - refracted).tan() / (incident + refracted).tan()).powi(2);
    (s_polarised + p_polarised) / 2.0
}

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
