//! Generators of heights.

use cookhouse_math::curve::smoothstep;
use cookhouse_math::noise::BandLimitedNoise;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::check::ensure_within;

/// A kind of landscape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Landform {
    /// Rolling hills: fractional Brownian motion.
    #[default]
    Fbm,
    /// Sharp crests over smooth valleys: Musgrave's ridged multifractal (1994).
    Ridged,
    /// A gorge that winds along Z through a plateau, in cliffs and benches, with side canyons and mesas.
    Canyon,
}

/// The parameters of a procedural landscape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HeightGenerator {
    /// The kind of landscape.
    pub kind: Landform,
    /// Seeds the landscape. Each value gives a different one of the same kind.
    pub seed: u64,
    /// The height of the lowest ground, roughly, in metres.
    pub base: f32,
    /// The height from `base` to the peaks or to the canyon's rim, in metres.
    pub amplitude: f32,
    /// The size of the largest features, in metres.
    pub wavelength: f32,
    /// The number of octaves of detail, from 1 to 16. Each is half the size of the one before.
    pub octaves: u32,
    /// Makes an island, whose land sinks to `base` at about this distance from the origin, in
    /// metres.
    pub island: Option<f32>,
}

impl Default for HeightGenerator {
    fn default() -> Self {
        Self {
            kind: Landform::Fbm,
            seed: 0,
            base: 0.0,
            amplitude: 200.0,
            wavelength: 1000.0,
            octaves: 10,
            island: None,
        }
    }
}

/// The profile of a canyon's wall, as fractions of its width and its height. Talus and cliffs
/// alternate.
const WALL_PROFILE: [[f32; 2]; 9] = [
    [0.0, 0.0],
    [0.1, 0.015],
    [0.26, 0.13],
    [0.31, 0.35],
    [0.52, 0.46],
    [0.57, 0.67],
    [0.8, 0.77],
    [0.85, 0.97],
    [1.0, 1.0],
];

/// Interpolates [`WALL_PROFILE`]. `across` is 0 at the wall's foot and 1 at its rim, and so is the
/// height that is returned.
fn wall_height(across: f32) -> f32 {
    let Some(&[low, high]) = WALL_PROFILE
        .array_windows()
        .find(|[_, high]| across < high[0])
    else {
        return 1.0;
    };
    low[1] + (high[1] - low[1]) * (across - low[0]).max(0.0) / (high[0] - low[0])
}

impl HeightGenerator {
    /// Returns an error for the first invalid value.
    pub fn check(&self) -> Result<(), &'static str> {
        ensure_within(
            self.base,
            -1e5..=1e5,
            "`base` must be within 100,000 metres of 0",
        )?;
        ensure_within(
            self.amplitude,
            0.0..=1e5,
            "`amplitude` must be from 0 to 100,000 metres",
        )?;
        ensure_within(
            self.wavelength,
            0.1..=1e7,
            "`wavelength` must be from 0.1 to 10,000,000 metres",
        )?;
        ensure_within(
            self.island.unwrap_or(1.0),
            0.1..=1e7,
            "`island` must be from 0.1 to 10,000,000 metres",
        )?;
        ensure_within(self.octaves, 1..=16, "`octaves` must be from 1 to 16")
    }

    /// Returns bounds that no height lies outside.
    pub fn range(&self) -> [f32; 2] {
        [-0.5, 1.5].map(|relative_height| self.base + relative_height * self.amplitude)
    }

    /// Returns the height at an X and a Z, leaving out detail that would alias at a sample spacing
    /// of `spacing` metres.
    pub fn height(&self, position: DVec2, spacing: f64) -> f32 {
        let point = position / f64::from(self.wavelength);
        let noise = BandLimitedNoise {
            seed: self.seed,
            spacing: spacing / f64::from(self.wavelength),
        };
        // This is 0 at `base` and 1 at `base + amplitude`.
        let mut relative_height = match self.kind {
            Landform::Fbm => 0.5 + 0.42 * noise.fbm(0, point, 1.0, self.octaves),
            Landform::Ridged => self.ridged(noise, point),
            Landform::Canyon => self.canyon(noise, point),
        };
        if let Some(radius) = self.island.map(f64::from) {
            // Noise varies the island's radius, which roughens the coast. `inland` is 1 at the
            // origin and falls to 0 at that radius.
            let coast = BandLimitedNoise {
                spacing: spacing / radius,
                ..noise
            }
            .fbm(1, position / radius, 1.7, 4);
            let inland = smoothstep(
                1.0,
                0.0,
                (position.length() / radius) as f32 * (1.0 + 0.3 * coast),
            );
            relative_height = inland * (0.15 + 0.85 * relative_height * (0.35 + 0.65 * inland));
        }
        self.base + self.amplitude * relative_height.clamp(-0.5, 1.5)
    }

    /// Musgrave's ridged multifractal, over a domain that is warped a little.
    fn ridged(&self, noise: BandLimitedNoise, point: DVec2) -> f32 {
        const MEAN_CREST: f32 = 0.55;
        let warp = |salt| f64::from(noise.fbm(salt, point, 2.0, 2)) * 0.12;
        let warped = point + DVec2::new(warp(2), warp(3));
        let mut sum = 0.0;
        let mut gain = 1.0;
        let mut detail = 1.0;
        for octave in noise.octaves(0, warped, 1.0, self.octaves) {
            let ridge = 1.0 - octave.value.abs();
            let crest = ridge * ridge;
            // The mean is subtracted, so that an octave which fades out at a coarse sample spacing
            // does not change the average height.
            sum += (crest - MEAN_CREST) * octave.weight * gain * detail;
            gain *= 0.48;
            // Finer octaves gather on the crests of coarser ones.
            detail *= (crest * 1.6).clamp(0.2, 1.0);
        }
        0.5 + 0.62 * sum
    }

    /// `gorge`, `side_canyon` and `mesa` each say how far across its wall the point lies, from 0 at
    /// the foot to 1 at the rim. Lengths are in units of `wavelength`. The first argument of each
    /// call for noise is a salt, which selects an independent pattern.
    fn canyon(&self, noise: BandLimitedNoise, point: DVec2) -> f32 {
        let noise_along_z = |salt, frequency, z: f64| {
            BandLimitedNoise {
                spacing: 0.0,
                ..noise
            }
            .fbm(salt, DVec2::new(0.0, z), frequency, 2)
        };
        let river_x = |offset| 0.3 * noise_along_z(4, 0.9, point.y + offset);
        let middle = river_x(0.0);
        // A finite difference over 0.01 gives the river's dx/dz, which converts the distance along
        // X to a perpendicular one.
        let ahead = river_x(0.01);
        let river_slope = (ahead - middle) * 100.0;
        let distance_from_river =
            (point.x - f64::from(middle)).abs() as f32 / (1.0 + river_slope * river_slope).sqrt();
        let floor_width = 0.008 + 0.05 * smoothstep(-0.35, 0.45, noise_along_z(5, 0.8, point.y));
        let wall_width = 0.06 + 2.6 * floor_width;
        let roughness = noise.fbm(6, point, 7.0, self.octaves.saturating_sub(3));
        let gorge = (distance_from_river - floor_width) / wall_width;
        let gorge = gorge + roughness * 0.3 * smoothstep(-0.3, 0.5, gorge);
        let side_canyon =
            noise.fbm(7, point, 1.3, 3).abs() * 3.2 + roughness * 0.22 + distance_from_river * 0.5
                - 0.05;
        let mesa = noise.fbm(8, point, 0.9, 3) * 3.5 - 0.8 + roughness * 0.3;
        let swell = 0.07 * noise.fbm(10, point, 2.5, 3) * smoothstep(0.5, 3.0, gorge);
        let dunes = noise.fbm(9, point, 24.0, self.octaves.saturating_sub(5));
        wall_height(gorge.min(side_canyon))
            + 0.4 * wall_height(mesa.min(gorge - 1.5).min(side_canyon - 1.2))
            + 0.009 * dunes
            + swell
    }
}
