//! Where the sun, the moon and the stars are. Both orbits are circles in the ecliptic.

use std::f64::consts::{PI, TAU};

use cookhouse_settings::{ClockSettings, MoonSettings};
use glam::{DMat3, DVec3, Mat3, Vec3};

const DAYS_PER_YEAR: f64 = 365.25;

/// The tilt of the Earth's axis.
const OBLIQUITY: f64 = 23.44f64.to_radians();

/// The right ascension and declination of the galaxy's centre and of its north pole, in degrees.
const GALACTIC_CENTER: [f64; 2] = [266.405, -28.936];
const GALACTIC_POLE: [f64; 2] = [192.859, 27.128];

/// The full moon's illuminance above the atmosphere. Its magnitude is -12.74 and the sun's is
/// -26.74, and 14 magnitudes are a factor of 398,107.
const FULL_MOON_LUX: f64 = CelestialBodies::SUN_LUX as f64 / 398_107.0;

/// The moon's soil shadows itself, which dims it exponentially, at this rate per radian of phase.
const SELF_SHADOWING: f64 = 0.9;

/// The number of named phases that the setting `moon.phase` picks among.
const MOON_PHASES: f64 = 8.0;

/// The sun, the moon and the stars at one moment. Directions are unit vectors in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CelestialBodies {
    /// The direction towards the sun.
    pub to_sun: Vec3,
    /// The direction towards the moon.
    pub to_moon: Vec3,
    /// The moon's illuminance above the atmosphere, in lux.
    pub moon_lux: f32,
    /// The moon's brightness in this phase relative to a full moon, by the Lommel-Seeliger law.
    pub moon_phase_brightness: f32,
    /// The northward normal of the plane in which the sun and the moon move.
    pub ecliptic_pole: Vec3,
    /// The horizontal direction towards the nearer of the Earth's poles.
    pub poleward: Vec3,
    /// The rotation into galactic coordinates, where X is the galaxy's centre and Z its north pole.
    pub galactic_from_world: Mat3,
}

impl CelestialBodies {
    /// The sun's illuminance above the atmosphere.
    pub const SUN_LUX: f32 = 128_000.0;

    /// The angular radius of both the sun and the moon, in radians.
    pub const DISC_RADIUS: f32 = 0.00465;

    pub(super) fn new(days: f64, clock: &ClockSettings, moon: &MoonSettings) -> Self {
        // The bodies are placed in equatorial coordinates, and then rotated into the world.
        let ecliptic = DMat3::from_rotation_x(OBLIQUITY);
        let on_ecliptic =
            |longitude: f64| ecliptic * DVec3::new(longitude.cos(), longitude.sin(), 0.0);
        let sun_longitude = TAU * (days - 0.5) / DAYS_PER_YEAR;
        let elongation = moon_elongation(days, moon);
        let sun = on_ecliptic(sun_longitude);

        // The clock keeps solar time, so the sun crosses the meridian halfway through the day.
        let sidereal_angle = sun.y.atan2(sun.x) + TAU * (days.fract() - 0.5);
        let (sin_latitude, cos_latitude) = f64::from(clock.latitude).to_radians().sin_cos();
        let compass = DMat3::from_rotation_y(-f64::from(clock.north).to_radians());
        // The columns are the world directions of the equator's highest point, of east, and of the
        // north celestial pole, with north along -Z.
        let horizon = DMat3::from_cols(
            DVec3::new(0.0, cos_latitude, sin_latitude),
            DVec3::X,
            DVec3::new(0.0, sin_latitude, -cos_latitude),
        );
        let to_world = compass * horizon * DMat3::from_rotation_z(-sidereal_angle);

        let phase_angle = (PI - elongation).abs();
        let phase_brightness = lommel_seeliger(phase_angle);
        let moon_lux = FULL_MOON_LUX * phase_brightness * (-SELF_SHADOWING * phase_angle).exp();
        Self {
            to_sun: (to_world * sun).as_vec3(),
            to_moon: (to_world * on_ecliptic(sun_longitude + elongation)).as_vec3(),
            moon_lux: moon_lux as f32 * moon.brightness,
            moon_phase_brightness: phase_brightness as f32,
            ecliptic_pole: (to_world * ecliptic.z_axis).as_vec3(),
            poleward: (compass * DVec3::NEG_Z * sin_latitude.signum()).as_vec3(),
            galactic_from_world: (to_world * equatorial_from_galactic())
                .transpose()
                .as_mat3(),
        }
    }
}

/// The angle from the sun to the moon along the ecliptic. It is 0 at new moon and π at full moon.
fn moon_elongation(days: f64, moon: &MoonSettings) -> f64 {
    let cycles = if moon.cycle_days > 0.0 {
        days / f64::from(moon.cycle_days.max(1e-3))
    } else {
        0.0
    };
    TAU * (f64::from(moon.phase as u8) / MOON_PHASES + cycles).fract()
}

/// Converts a right ascension and a declination, in degrees, to a unit vector.
fn equatorial_direction([ascension, declination]: [f64; 2]) -> DVec3 {
    let (sin_ascension, cos_ascension) = ascension.to_radians().sin_cos();
    let (sin_declination, cos_declination) = declination.to_radians().sin_cos();
    DVec3::new(
        cos_ascension * cos_declination,
        sin_ascension * cos_declination,
        sin_declination,
    )
}

fn equatorial_from_galactic() -> DMat3 {
    let z_axis = equatorial_direction(GALACTIC_POLE);
    let y_axis = z_axis
        .cross(equatorial_direction(GALACTIC_CENTER))
        .normalize();
    DMat3::from_cols(y_axis.cross(z_axis), y_axis, z_axis)
}

/// The Lommel-Seeliger law integrated over a sphere. It is 1 at a phase angle of 0.
fn lommel_seeliger(phase_angle: f64) -> f64 {
    let half = phase_angle.clamp(1e-6, PI - 1e-3) / 2.0;
    (1.0 + half.sin() * half.tan() * (half / 2.0).tan().ln()).max(0.0)
}
