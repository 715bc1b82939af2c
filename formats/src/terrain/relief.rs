//! Generators of heights.

use cookhouse_math::curve::smoothstep;
use cookhouse_math::noise::BandLimitedNoise;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::within;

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

/// A generator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Relief {
    /// The landscape.
    pub kind: Landform,
    /// Picks one of them.
    pub seed: u64,
    /// The height of the lowest ground, roughly, in metres.
    pub base: f32,
    /// The metres from there to the peaks, or to the canyon's rim.
    pub amplitude: f32,
    /// The size of the largest features, in metres.
    pub wavelength: f32,
    /// The scales of detail, from 1 to 16, each half the size of the last.
    pub octaves: u32,
    /// The land sinks to `base` by about this many metres from the origin.
    pub island: Option<f32>,
}

impl Default for Relief {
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

/// A canyon's wall, as shares of its width and its height: talus and cliffs in turn.
const WALL: [[f32; 2]; 9] = [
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

fn wall(across: f32) -> f32 {
    let Some(&[low, high]) = WALL.array_windows().find(|[_, high]| across < high[0]) else {
        return 1.0;
    };
    low[1] + (high[1] - low[1]) * (across - low[0]).max(0.0) / (high[0] - low[0])
}

impl Relief {
    /// Says what is wrong with it.
    pub fn check(&self) -> Result<(), &'static str> {
        within(
            self.base,
            -1e5..=1e5,
            "`base` is within 100,000 metres of 0",
        )?;
        within(
            self.amplitude,
            0.0..=1e5,
            "`amplitude` is from 0 to 100,000 metres",
        )?;
        within(
            self.wavelength,
            0.1..=1e7,
            "`wavelength` is from 0.1 to 10,000,000 metres",
        )?;
        within(
            self.island.unwrap_or(1.0),
            0.1..=1e7,
            "`island` is from 0.1 to 10,000,000 metres",
        )?;
        within(self.octaves, 1..=16, "`octaves` is from 1 to 16")
    }

    /// No height lies outside these.
    pub fn range(&self) -> [f32; 2] {
        [-0.5, 1.5].map(|share| self.base + share * self.amplitude)
    }

    /// The height at an X and a Z, without what samples `spacing` metres apart would alias.
    pub fn height(&self, position: DVec2, spacing: f64) -> f32 {
        let point = position / f64::from(self.wavelength);
        let noise = BandLimitedNoise {
            seed: self.seed,
            spacing: spacing / f64::from(self.wavelength),
        };
        let mut share = match self.kind {
            Landform::Fbm => 0.5 + 0.42 * noise.fbm(0, point, 1.0, self.octaves),
            Landform::Ridged => self.ridged(noise, point),
            Landform::Canyon => self.canyon(noise, point),
        };
        if let Some(radius) = self.island.map(f64::from) {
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
            share = inland * (0.15 + 0.85 * share * (0.35 + 0.65 * inland));
        }
        self.base + self.amplitude * share.clamp(-0.5, 1.5)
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
            // An octave that fades out leaves its mean.
            sum += (crest - MEAN_CREST) * octave.weight * gain * detail;
            gain *= 0.48;
            // Finer octaves gather on the crests of coarser ones.
            detail *= (crest * 1.6).clamp(0.2, 1.0);
        }
        0.5 + 0.62 * sum
    }

    fn canyon(&self, noise: BandLimitedNoise, point: DVec2) -> f32 {
        let along = |salt, frequency, z: f64| {
            BandLimitedNoise {
                spacing: 0.0,
                ..noise
            }
            .fbm(salt, DVec2::new(0.0, z), frequency, 2)
        };
        let [middle, ahead] = [0.0, 0.01].map(|step| 0.3 * along(4, 0.9, point.y + step));
        let bend = (ahead - middle) * 100.0;
        let away = (point.x - f64::from(middle)).abs() as f32 / (1.0 + bend * bend).sqrt();
        let floor = 0.008 + 0.05 * smoothstep(-0.35, 0.45, along(5, 0.8, point.y));
        let width = 0.06 + 2.6 * floor;
        let rough = noise.fbm(6, point, 7.0, self.octaves.saturating_sub(3));
        let gorge = (away - floor) / width;
        let gorge = gorge + rough * 0.3 * smoothstep(-0.3, 0.5, gorge);
        let side = noise.fbm(7, point, 1.3, 3).abs() * 3.2 + rough * 0.22 + away * 0.5 - 0.05;
        let mesa = noise.fbm(8, point, 0.9, 3) * 3.5 - 0.8 + rough * 0.3;
        let swell = 0.07 * noise.fbm(10, point, 2.5, 3) * smoothstep(0.5, 3.0, gorge);
        let dunes = noise.fbm(9, point, 24.0, self.octaves.saturating_sub(5));
        wall(gorge.min(side))
            + 0.4 * wall(mesa.min(gorge - 1.5).min(side - 1.2))
            + 0.009 * dunes
            + swell
    }
}
