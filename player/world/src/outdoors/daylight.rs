//! The light that the sky sends down.
//!
//! The direct light is integrated through the same atmosphere as in `sky/atmosphere.wgsl`. The
//! diffuse light is an estimate, which sets the exposure and the range of the sky's tables.

use std::f32::consts::PI;

use cookhouse_math::color::luminance;
use cookhouse_settings::PlayerSettings;
use glam::Vec3;

use super::astronomy::CelestialBodies;
use super::climate::Outdoors;

// The atmosphere's lengths are in kilometres, and its extinctions are per kilometre.
const PLANET_RADIUS: f32 = 6360.0;
const ATMOSPHERE_HEIGHT: f32 = 100.0;
const RAYLEIGH_EXTINCTION: Vec3 = Vec3::new(6.74e-3, 13.08e-3, 30.26e-3);
const RAYLEIGH_SCALE_HEIGHT: f32 = 8.0;
const MIE_SCALE_HEIGHT: f32 = 1.2;
const OZONE_EXTINCTION: Vec3 = Vec3::new(2.15e-3, 1.8e-3, 0.11e-3);
const OZONE_PEAK_HEIGHT: f32 = 25.0;
const OZONE_HALF_WIDTH: f32 = 15.0;

/// Each row has an elevation of the sun or the moon in degrees, and the log10 of the fraction of
/// its light that a clear sky scatters onto level ground.
const SKYLIGHT_BY_ELEVATION: [(f32, f32); 10] = [
    (-22.0, -12.1),
    (-18.0, -9.7),
    (-12.0, -7.0),
    (-6.0, -4.3),
    (-3.0, -3.0),
    (0.0, -2.15),
    (5.0, -1.55),
    (10.0, -1.35),
    (30.0, -1.14),
    (90.0, -1.02),
];

/// The colour of a clear sky's light, at a luminance of 1.
const SKYLIGHT_COLOR: Vec3 = Vec3::new(0.72, 1.01, 1.72);

/// The tint of light that has diffused through cloud, as in `clouds/low.wgsl`.
const CLOUD_WATER_TINT: Vec3 = Vec3::new(0.92, 1.0, 1.12);

/// The illuminance from each source in the night sky, when its setting is 1.
const AIRGLOW_LUX: f32 = 5e-4;
const ZODIACAL_LUX: f32 = 2.2e-4;
const STARLIGHT_LUX: f32 = 1.5e-4;
const AURORA_LUX: f32 = 0.02;

/// The light of the sky at one height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Daylight {
    /// The direction towards the key light, which is the sun, or the moon once the sun has set.
    pub to_light: Vec3,
    /// The key light's angular radius, in radians.
    pub radius: f32,
    /// The key light's illuminance through the atmosphere where no cloud is in the way, in lux.
    pub direct: Vec3,
    /// The mean fraction of the direct light that passes the low clouds.
    pub cloud_transmittance: f32,
    /// The mean optical depth of the low clouds.
    pub cloud_depth: f32,
    /// The mean radiance that the low clouds send down, in nits.
    pub cloud_radiance: Vec3,
    /// The illuminance on level ground from the sky if it had no clouds, in lux.
    pub clear_diffuse: Vec3,
    /// The illuminance on level ground from the whole sky except the sun and the moon, in lux.
    pub diffuse: Vec3,
    sin_sun_elevation: f32,
}

/// The fraction of the sun's or the moon's light that reaches an altitude, given in kilometres.
/// `haze` is the vertical optical depth of the aerosols.
fn transmittance(altitude: f32, sin_elevation: f32, haze: f32) -> Vec3 {
    const STEPS: u32 = 96;
    let radius = PLANET_RADIUS + altitude;
    let sin_horizon = -(altitude * (PLANET_RADIUS + radius)).sqrt() / radius;
    let visible_fraction = (0.5
        + (sin_elevation - sin_horizon) / (2.0 * CelestialBodies::DISC_RADIUS))
        .clamp(0.0, 1.0);

    // This intersects the ray with the top of the atmosphere, in a form that suits single
    // precision.
    let radial = radius * sin_elevation.max(sin_horizon);
    let squared_radius_gap =
        (ATMOSPHERE_HEIGHT - altitude).max(0.0) * (radius + PLANET_RADIUS + ATMOSPHERE_HEIGHT);
    let ray_length = (radial * radial + squared_radius_gap).sqrt() - radial;

    let mut optical_depth = Vec3::ZERO;
    for step in 0..STEPS {
        // The samples are spaced quadratically, so that most lie in the dense air nearby.
        let t = (step as f32 + 0.5) / STEPS as f32;
        let distance = ray_length * t * t;
        let step_length = 2.0 * t * ray_length / STEPS as f32;
        let squared_radius_gain = distance * (distance + 2.0 * radial);
        let rise = squared_radius_gain / ((radius * radius + squared_radius_gain).sqrt() + radius);
        optical_depth += extinction(altitude + rise, haze) * step_length;
    }
    (-optical_depth).exp() * visible_fraction
}

fn extinction(altitude: f32, haze: f32) -> Vec3 {
    let rayleigh = RAYLEIGH_EXTINCTION * (-altitude / RAYLEIGH_SCALE_HEIGHT).exp();
    let mie = haze / MIE_SCALE_HEIGHT * (-altitude / MIE_SCALE_HEIGHT).exp();
    let ozone_density = (1.0 - (altitude - OZONE_PEAK_HEIGHT).abs() / OZONE_HALF_WIDTH).max(0.0);
    rayleigh + mie + OZONE_EXTINCTION * ozone_density
}

/// The fraction of the sun's or the moon's light that a clear sky scatters onto level ground.
fn skylight_fraction(to_body: Vec3) -> f32 {
    let table = &SKYLIGHT_BY_ELEVATION;
    let elevation = to_body.y.clamp(-1.0, 1.0).asin().to_degrees();
    let upper_row = table
        .partition_point(|&(row_elevation, _)| row_elevation < elevation)
        .clamp(1, table.len() - 1);
    let (low_elevation, low_log) = table[upper_row - 1];
    let (high_elevation, high_log) = table[upper_row];
    10f32.powf(
        low_log
            + (high_log - low_log) * (elevation - low_elevation) / (high_elevation - low_elevation),
    )
}

/// The illuminance on level ground from a sky without clouds, not counting the direct light.
fn clear_sky_illuminance(bodies: &CelestialBodies, settings: &PlayerSettings) -> Vec3 {
    let from_sun = CelestialBodies::SUN_LUX * skylight_fraction(bodies.to_sun);
    let from_moon = bodies.moon_lux * skylight_fraction(bodies.to_moon);
    let stars = &settings.stars;
    let from_night_sky = stars.airglow * AIRGLOW_LUX
        + stars.zodiacal * ZODIACAL_LUX
        + stars.starlight * STARLIGHT_LUX
        + settings.aurora.intensity * AURORA_LUX;
    SKYLIGHT_COLOR * (from_sun + from_moon) + from_night_sky
}

/// The direct illuminance from the sun and from the moon, at a world height in metres.
fn direct_illuminance(outdoors: &Outdoors, settings: &PlayerSettings, height: f32) -> (Vec3, Vec3) {
    let bodies = &outdoors.celestial;
    let haze = outdoors.weather.haze;
    let altitude = ((height + settings.sky.altitude) / 1000.0).max(0.0);
    let sunlight = CelestialBodies::SUN_LUX * transmittance(altitude, bodies.to_sun.y, haze);
    let moonlight = bodies.moon_lux * transmittance(altitude, bodies.to_moon.y, haze);
    (sunlight, moonlight)
}

impl Daylight {
    /// The extinction of cloud per metre, at a density of 1.
    pub const CLOUD_EXTINCTION: f32 = 0.04;

    /// Computes the light at a height in the world, in metres.
    pub fn new(outdoors: &Outdoors, settings: &PlayerSettings, height: f64) -> Self {
        let bodies = &outdoors.celestial;
        let weather = &outdoors.weather;
        let height = height as f32;
        let clear_diffuse = clear_sky_illuminance(bodies, settings);

        // The more of the sky the clouds cover, the more of their layer's thickness they fill.
        let filled_fraction = 0.2 + 0.5 * weather.coverage * weather.coverage;
        let cloud_depth = Self::CLOUD_EXTINCTION
            * weather.cloud_density
            * weather.cloud_thickness
            * filled_fraction;
        let cloud_opacity = weather.coverage * (1.0 - (-cloud_depth).exp());
        let fraction_overhead =
            1.0 - ((height - weather.cloud_height) / weather.cloud_thickness).clamp(0.0, 1.0);

        let cloud_top = weather.cloud_height + weather.cloud_thickness;
        let (sun_on_clouds, moon_on_clouds) = direct_illuminance(outdoors, settings, cloud_top);
        let direct_on_clouds =
            sun_on_clouds * bodies.to_sun.y.max(0.0) + moon_on_clouds * bodies.to_moon.y.max(0.0);
        // This is the two-stream solution for droplets with a mean scattering cosine g of 0.85. The
        // factor 0.1125 is ¾ (1 - g).
        let through_clouds = (clear_diffuse + direct_on_clouds) * cloud_opacity
            / (1.0 + 0.1125 * cloud_depth)
            * Vec3::from(settings.clouds.tint)
            * CLOUD_WATER_TINT;
        let diffuse_below_clouds = clear_diffuse * (1.0 - cloud_opacity) + through_clouds;

        let (sunlight, moonlight) = direct_illuminance(outdoors, settings, height);
        let mut daylight = Self {
            to_light: bodies.to_sun,
            radius: CelestialBodies::DISC_RADIUS * settings.sky.sun_size,
            direct: sunlight,
            cloud_transmittance: 1.0 - cloud_opacity * fraction_overhead,
            cloud_depth,
            cloud_radiance: through_clouds / PI,
            clear_diffuse,
            diffuse: clear_diffuse.lerp(diffuse_below_clouds, fraction_overhead),
            sin_sun_elevation: bodies.to_sun.y,
        };
        if sunlight == Vec3::ZERO {
            daylight.to_light = bodies.to_moon;
            daylight.radius = CelestialBodies::DISC_RADIUS * settings.moon.size;
            daylight.direct = moonlight;
        }
        daylight
    }

    /// The mean illuminance on level ground, in lux.
    pub fn on_ground(&self) -> Vec3 {
        self.diffuse + self.direct * self.cloud_transmittance * self.to_light.y.max(0.0)
    }

    /// The illuminance to expose for, in lux. It is the geometric mean of the readings with and
    /// without clouds, so that a gloomy day still looks gloomy.
    pub fn metered(&self) -> f32 {
        // While the sun is near the horizon, the sky is far brighter than the ground. 0.17 is the
        // sine of about 10°.
        let low_sun_boost = 1.0 + 1.5 * (-(self.sin_sun_elevation / 0.17).powi(2)).exp();
        // Many visible surfaces face away from the key light, so only part of the direct light
        // counts.
        let reading = |diffuse: Vec3, transmittance: f32| {
            luminance(diffuse + 0.3 * transmittance * self.direct) * low_sun_boost
        };
        let blocked_by_clouds =
            0.7 * self.direct * self.to_light.y.max(0.0) * (1.0 - self.cloud_transmittance);
        let clear = reading(self.clear_diffuse + blocked_by_clouds, 1.0);
        let cloudy = reading(self.diffuse, self.cloud_transmittance);
        (clear * cloudy).sqrt()
    }
}
