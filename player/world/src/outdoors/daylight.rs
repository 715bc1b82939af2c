//! The light that the sky sends down. The direct light is integrated through the air of `sky/atmosphere.wgsl`. The
//! diffuse light is an estimate, which sets the exposure and the range of the sky's tables.

use std::f32::consts::PI;

use cookhouse_formats::color::luminance;
use cookhouse_formats::settings::PlayerSettings;
use glam::Vec3;

use super::{Heavens, Outdoors};

// Lengths are in kilometres.
const PLANET: f32 = 6360.0;
const AIR_TOP: f32 = 100.0;
const RAYLEIGH: Vec3 = Vec3::new(6.74e-3, 13.08e-3, 30.26e-3);
const RAYLEIGH_HEIGHT: f32 = 8.0;
const MIE_HEIGHT: f32 = 1.2;
const OZONE: Vec3 = Vec3::new(2.15e-3, 1.8e-3, 0.11e-3);

/// A body's elevation in degrees, and the power of ten of the share of its light that a clear sky sends to level ground.
const DIFFUSE: [(f32, f32); 10] = [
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

/// The hue of that light, at a luminance of 1.
const BLUE: Vec3 = Vec3::new(0.72, 1.01, 1.72);

/// What light that has diffused through cloud keeps, as in `clouds/low.wgsl`.
const WATER: Vec3 = Vec3::new(0.92, 1.0, 1.12);

/// From airglow, zodiacal light and starlight, and from an aurora of intensity 1.
const NIGHT_LUX: [f32; 4] = [5e-4, 2.2e-4, 1.5e-4, 0.02];

/// The light of the sky at one height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Daylight {
    /// Towards the sun, or towards the moon once the sun has set.
    pub to_light: Vec3,
    /// Its angular radius.
    pub radius: f32,
    /// Its light through the air, in lux, where no cloud is in the way.
    pub direct: Vec3,
    /// The mean share of that which passes the low clouds.
    pub cloud_shade: f32,
    /// The mean optical depth of those clouds.
    pub cloud_depth: f32,
    /// The mean radiance that they send down, in nits.
    pub deck: Vec3,
    /// The light on level ground from a sky without them, in lux.
    pub clear_diffuse: Vec3,
    /// The light on level ground from the whole sky but the sun and the moon, in lux.
    pub diffuse: Vec3,
    sun_sine: f32,
}

/// The share of a disc's light that reaches a height above the sea, from this sine of its elevation.
fn transmittance(height: f32, sine: f32, haze: f32) -> Vec3 {
    const STEPS: u32 = 96;
    let radius = PLANET + height;
    let horizon = -(height * (PLANET + radius)).sqrt() / radius;
    let shown = (0.5 + (sine - horizon) / (2.0 * Heavens::DISC_RADIUS)).clamp(0.0, 1.0);
    let along = radius * sine.max(horizon);
    let length =
        (along * along + (AIR_TOP - height).max(0.0) * (radius + PLANET + AIR_TOP)).sqrt() - along;
    let depth = |step: u32| {
        let share = (step as f32 + 0.5) / STEPS as f32;
        let way = length * share * share;
        let rise = way * (way + 2.0 * along);
        let height = height + rise / ((radius * radius + rise).sqrt() + radius);
        let extinction = RAYLEIGH * (-height / RAYLEIGH_HEIGHT).exp()
            + haze / MIE_HEIGHT * (-height / MIE_HEIGHT).exp()
            + OZONE * (1.0 - (height - 25.0).abs() / 15.0).max(0.0);
        extinction * (2.0 * share * length / STEPS as f32)
    };
    (-(0..STEPS).map(depth).sum::<Vec3>()).exp() * shown
}

fn diffuse_share(to_body: Vec3) -> f32 {
    let degrees = to_body.y.clamp(-1.0, 1.0).asin().to_degrees();
    let after = DIFFUSE
        .partition_point(|own| own.0 < degrees)
        .clamp(1, DIFFUSE.len() - 1);
    let [(from, low), (to, high)] = [DIFFUSE[after - 1], DIFFUSE[after]];
    10f32.powf(low + (high - low) * (degrees - from) / (to - from))
}

impl Daylight {
    /// The share of light that each metre of cloud takes at a density of 1.
    pub const CLOUD_EXTINCTION: f32 = 0.04;

    /// At a height in the world, in metres.
    pub fn new(outdoors: &Outdoors, settings: &PlayerSettings, height: f64) -> Self {
        let Outdoors {
            heavens, weather, ..
        } = outdoors;
        let stars = &settings.stars;
        let kilometres = |height: f32| ((height + settings.sky.altitude) / 1000.0).max(0.0);
        let bodies = [
            (heavens.to_sun, Heavens::SUN_LUX),
            (heavens.to_moon, heavens.moon_lux),
        ];
        let direct_at = |height| {
            bodies.map(|(to, lux)| lux * transmittance(kilometres(height), to.y, weather.haze))
        };
        let direct = direct_at(height as f32);
        let key = usize::from(direct[0] == Vec3::ZERO);

        let night = [
            stars.airglow,
            stars.zodiacal,
            stars.starlight,
            settings.aurora.intensity,
        ];
        let night: f32 = night
            .iter()
            .zip(NIGHT_LUX)
            .map(|(share, lux)| share * lux)
            .sum();
        let clear_diffuse = BLUE
            * bodies
                .iter()
                .map(|&(to, lux)| lux * diffuse_share(to))
                .sum::<f32>()
            + night;

        // The more of the sky that clouds cover, the more of their layer's thickness they fill.
        let filled = 0.2 + 0.5 * weather.coverage * weather.coverage;
        let cloud_depth =
            Self::CLOUD_EXTINCTION * weather.cloud_density * weather.cloud_thickness * filled;
        let above = 1.0
            - ((height as f32 - weather.cloud_height) / weather.cloud_thickness).clamp(0.0, 1.0);
        let hidden = weather.coverage * (1.0 - (-cloud_depth).exp());
        let on_top = direct_at(weather.cloud_height + weather.cloud_thickness)
            .into_iter()
            .zip(bodies);
        let on_top = clear_diffuse
            + on_top
                .map(|(lux, (to, _))| lux * to.y.max(0.0))
                .sum::<Vec3>();
        // The two-stream solution for droplets with a mean cosine of 0.85.
        let through = on_top * hidden / (1.0 + 0.1125 * cloud_depth)
            * Vec3::from(settings.clouds.tint)
            * WATER;
        Self {
            to_light: bodies[key].0,
            radius: Heavens::DISC_RADIUS * [settings.sky.sun_size, settings.moon.size][key],
            direct: direct[key],
            cloud_shade: 1.0 - hidden * above,
            cloud_depth,
            deck: through / PI,
            clear_diffuse,
            sun_sine: heavens.to_sun.y,
            diffuse: clear_diffuse.lerp(clear_diffuse * (1.0 - hidden) + through, above),
        }
    }

    /// The mean light on level ground, in lux.
    pub fn on_ground(&self) -> Vec3 {
        self.diffuse + self.direct * self.cloud_shade * self.to_light.y.max(0.0)
    }

    /// The light to expose for, in lux. Clouds lower it by only the root of what they take, so gloom looks gloomy.
    pub fn metered(&self) -> f32 {
        // Much of what is seen faces away from the light. While that is low, the sky is far brighter than the ground.
        let low = 1.0 + 1.5 * (-(self.sun_sine / 0.17).powi(2)).exp();
        let reading =
            |diffuse: Vec3, shade: f32| luminance(diffuse + 0.3 * shade * self.direct) * low;
        let clear = reading(
            self.clear_diffuse
                + 0.7 * self.direct * self.to_light.y.max(0.0) * (1.0 - self.cloud_shade),
            1.0,
        );
        (clear * reading(self.diffuse, self.cloud_shade)).sqrt()
    }
}
