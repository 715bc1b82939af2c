//! Two-dimensional noise. Cooked terrains and the player must get bit-identical results from it.

use glam::{DVec2, Vec2};

use crate::curve::quintic_ease;
use crate::hash::{lattice_hash32, lattice_hash64};

/// Brings noise whose gradients are 16-bit integers to a range of about -1 to 1.
const GRADIENT_SCALE: f32 = 18_000.0;

/// Perlin noise is zero at its lattice points. Each octave is shifted by this many cells, so that
/// the octaves are not all zero at the origin.
const OCTAVE_OFFSET: f64 = 0.37;

/// Multiplying by this complex number doubles the frequency and rotates the lattice, so that no two
/// octaves line up.
const OCTAVE_ROTATION: DVec2 = DVec2::new(1.6, 1.2);

/// Samples that are this many lattice cells apart can no longer resolve an octave.
const NYQUIST_SPACING: f64 = 0.5;

/// Rounds down without `f64::floor`, which is a library call on processors without SSE4.
#[inline]
fn floor_to_i64(value: f64) -> i64 {
    let truncated = value as i64;
    truncated - i64::from(truncated as f64 > value)
}

/// Perlin's gradient noise (2002), from about -1 to 1, with features of size 1. It loses no
/// precision far from the origin.
#[inline]
pub fn perlin_noise(seed: u64, point: DVec2) -> f32 {
    let x = floor_to_i64(point.x);
    let y = floor_to_i64(point.y);
    let fraction = (point - DVec2::new(x as f64, y as f64)).as_vec2();
    let corner = |dx: i64, dy: i64| {
        let bits = lattice_hash64(seed, x.wrapping_add(dx), y.wrapping_add(dy));
        let gradient = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16));
        gradient.dot(fraction - Vec2::new(dx as f32, dy as f32))
    };
    let fade = fraction.map(quintic_ease);
    let row = |dy| corner(0, dy) * (1.0 - fade.x) + corner(1, dy) * fade.x;
    (row(0) * (1.0 - fade.y) + row(1) * fade.y) / GRADIENT_SCALE
}

/// Bilinear value noise from -1 to 1, with features of size 1.
#[inline]
pub fn value_noise(seed: u32, x: f32, y: f32) -> f32 {
    let left = x.floor();
    let top = y.floor();
    // The hash's top 24 bits are scaled to the range from -1 to 1.
    let value =
        |column, row| (lattice_hash32(seed, column, row) >> 8) as f32 / (1 << 23) as f32 - 1.0;
    let lerp = |from: f32, to: f32, t: f32| from + (to - from) * t;
    let along_row = |row| {
        lerp(
            value(left as i32, row),
            value(left as i32 + 1, row),
            x - left,
        )
    };
    lerp(along_row(top as i32), along_row(top as i32 + 1), y - top)
}

/// One octave of [`BandLimitedNoise`] at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Octave {
    /// The noise, from about -1 to 1.
    pub value: f32,
    /// Falls from 1 to 0 as the octave becomes too fine for the samples.
    pub weight: f32,
}

/// Octaves of [`perlin_noise`], leaving out the ones that would alias at the sample spacing.
#[derive(Clone, Copy, Debug)]
pub struct BandLimitedNoise {
    /// Chooses the pattern.
    pub seed: u64,
    /// The distance between samples, in the units of the points.
    pub spacing: f64,
}

impl BandLimitedNoise {
    /// Returns up to `count` octaves, starting at `frequency`. Each `salt` gives unrelated noise.
    #[inline]
    pub fn octaves(
        self,
        salt: u64,
        point: DVec2,
        frequency: f64,
        count: u32,
    ) -> impl Iterator<Item = Octave> {
        let mut point = point * frequency + OCTAVE_OFFSET;
        let mut spacing = self.spacing * frequency;
        (0..u64::from(count)).map_while(move |index| {
            if spacing < NYQUIST_SPACING {
                let octave = Octave {
                    value: perlin_noise(self.seed ^ (salt << 48) ^ (index << 56), point),
                    // The weight falls from 1 at a spacing of 0.25 cells to 0 at the Nyquist limit
                    // of 0.5.
                    weight: (2.0 - 4.0 * spacing as f32).min(1.0),
                };
                point = OCTAVE_ROTATION.rotate(point) + OCTAVE_OFFSET;
                spacing *= 2.0;
                Some(octave)
            } else {
                None
            }
        })
    }

    /// Fractional Brownian motion: the sum of the octaves, each half as strong as the last.
    #[inline]
    pub fn fbm(self, salt: u64, point: DVec2, frequency: f64, count: u32) -> f32 {
        let mut sum = 0.0;
        let mut gain = 1.0;
        for octave in self.octaves(salt, point, frequency, count) {
            sum += octave.value * octave.weight * gain;
            gain *= 0.5;
        }
        sum
    }
}
