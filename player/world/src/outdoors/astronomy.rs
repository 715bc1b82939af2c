//! Where the sun, the moon and the stars stand. Both orbits are circles in the ecliptic.

use std::f64::consts::{PI, TAU};

use cookhouse_formats::settings::{ClockSettings, MoonSettings};
use glam::{DMat3, DVec3, Mat3, Vec3};

const YEAR_DAYS: f64 = 365.25;
const OBLIQUITY: f64 = 23.44f64.to_radians();

/// The right ascension and declination of the galaxy's middle and of its north pole, in degrees.
const GALAXY: [[f64; 2]; 2] = [[266.405, -28.936], [192.859, 27.128]];

/// Above the air, from a magnitude of -12.74 against the sun's -26.74.
const FULL_MOON_LUX: f64 = Heavens::SUN_LUX as f64 / 398_107.0;

/// The soil shades itself, which dims the moon by e for each 1 / 0.9 radians of phase angle.
const SELF_SHADING: f64 = 0.9;

/// The bodies of the sky at one moment. Directions are unit vectors in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heavens {
    /// Towards the sun.
    pub to_sun: Vec3,
    /// Towards the moon.
    pub to_moon: Vec3,
    /// The moon's light above the air, in lux.
    pub moon_lux: f32,
    /// The light of a disc that obeys the Lommel-Seeliger law in this phase, over that of the full one.
    pub moon_share: f32,
    /// North, from the plane in which the sun and the moon move.
    pub ecliptic_pole: Vec3,
    /// Level, towards the nearer of the Earth's poles.
    pub poleward: Vec3,
    /// Into the frame that turns with the stars: X is the galaxy's middle, and Z its north pole.
    pub galactic_from_world: Mat3,
}

impl Heavens {
    /// The sun's light above the air.
    pub const SUN_LUX: f32 = 128_000.0;

    /// The angular radius of the sun, and of the moon.
    pub const DISC_RADIUS: f32 = 0.00465;

    pub(super) fn new(days: f64, clock: &ClockSettings, moon: &MoonSettings) -> Self {
        let ecliptic = DMat3::from_rotation_x(OBLIQUITY);
        let on_ecliptic =
            |longitude: f64| ecliptic * DVec3::new(longitude.cos(), longitude.sin(), 0.0);
        let longitude = TAU * (days - 0.5) / YEAR_DAYS;
        let cycles = if moon.cycle_days > 0.0 {
            days / f64::from(moon.cycle_days.max(1e-3))
        } else {
            0.0
        };
        let elongation = TAU * (f64::from(moon.phase as u8) / 8.0 + cycles).fract();
        let sun = on_ecliptic(longitude);

        // The clock keeps solar time, so the sun crosses the meridian at 0.5.
        let sidereal = sun.y.atan2(sun.x) + TAU * (days.fract() - 0.5);
        let (sin, cos) = f64::from(clock.latitude).to_radians().sin_cos();
        let compass = DMat3::from_rotation_y(-f64::from(clock.north).to_radians());
        let horizon = DMat3::from_cols(
            DVec3::new(0.0, cos, sin),
            DVec3::X,
            DVec3::new(0.0, sin, -cos),
        );
        let to_world = compass * horizon * DMat3::from_rotation_z(-sidereal);

        let [middle, pole] = GALAXY.map(|angles| {
            let [(y, x), (z, flat)] = angles.map(|angle| angle.to_radians().sin_cos());
            DVec3::new(x * flat, y * flat, z)
        });
        let across = pole.cross(middle).normalize();
        let phase_angle = (PI - elongation).abs();
        let moon_share = lommel_seeliger(phase_angle);
        Self {
            to_sun: (to_world * sun).as_vec3(),
            to_moon: (to_world * on_ecliptic(longitude + elongation)).as_vec3(),
            moon_lux: (FULL_MOON_LUX * moon_share * (-SELF_SHADING * phase_angle).exp()) as f32
                * moon.brightness,
            moon_share: moon_share as f32,
            ecliptic_pole: (to_world * ecliptic.z_axis).as_vec3(),
            poleward: (compass * DVec3::NEG_Z * sin.signum()).as_vec3(),
            galactic_from_world: (to_world * DMat3::from_cols(across.cross(pole), across, pole))
                .transpose()
                .as_mat3(),
        }
    }
}

/// The law's integral over a ball.
fn lommel_seeliger(phase_angle: f64) -> f64 {
    let half = phase_angle.clamp(1e-6, PI - 1e-3) / 2.0;
    (1.0 + half.sin() * half.tan() * (half / 2.0).tan().ln()).max(0.0)
}
