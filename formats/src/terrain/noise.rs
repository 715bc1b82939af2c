//! Gradient noise in the plane, with the same bits on every machine and no loss far from the origin.

use glam::{DVec2, Vec2};

/// Mixes three numbers by the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
pub(super) fn hash(seed: u64, x: i64, y: i64) -> u64 {
    let mut bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (x as u64).wrapping_mul(0xd1b5_4a32_d192_ed03)
        ^ (y as u64).wrapping_mul(0x8cb9_2ba7_2f3d_8dd7);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Perlin's noise (2002), from about -1 to 1, with features of size 1.
pub(super) fn gradient(seed: u64, point: DVec2) -> f32 {
    let floor = |value: f64| value as i64 - i64::from((value as i64 as f64) > value);
    let x = floor(point.x);
    let y = floor(point.y);
    let within = (point - DVec2::new(x as f64, y as f64)).as_vec2();
    let corner = |dx: i64, dy: i64| {
        let bits = hash(seed, x.wrapping_add(dx), y.wrapping_add(dy));
        Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16))
            .dot(within - Vec2::new(dx as f32, dy as f32))
    };
    let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let row = |dy| corner(0, dy) * (1.0 - fade.x) + corner(1, dy) * fade.x;
    (row(0) * (1.0 - fade.y) + row(1) * fade.y) / 18_000.0
}

/// Noise without the features that are too small for its samples.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    pub(super) seed: u64,
    /// Between samples, in the units of the points.
    pub(super) spacing: f64,
}

impl Noise {
    /// Up to `count` octaves from this frequency, each with the share of it that the samples resolve. `salt`
    /// tells one use from another.
    pub(super) fn octaves(
        self,
        salt: u64,
        point: DVec2,
        frequency: f64,
        count: u32,
    ) -> impl Iterator<Item = (f32, f32)> {
        // Each is turned against the last, so that their lattices never line up.
        let next = |&(point, cell): &(DVec2, f64)| {
            Some((DVec2::new(1.6, 1.2).rotate(point) + 0.37, cell * 2.0))
        };
        let all = std::iter::successors(
            Some((point * frequency + 0.37, self.spacing * frequency)),
            next,
        )
        .take(count as usize);
        (0..)
            .zip(all.take_while(|own| own.1 < 0.5))
            .map(move |(index, (point, cell))| {
                (
                    gradient(self.seed ^ (salt << 48) ^ (index << 56), point),
                    (2.0 - 4.0 * cell as f32).min(1.0),
                )
            })
    }

    /// Fractional Brownian motion: each octave is half as strong as the last.
    pub(super) fn fractal(self, salt: u64, point: DVec2, frequency: f64, count: u32) -> f32 {
        let add = |(sum, gain): (f32, f32), (value, share): (f32, f32)| {
            (sum + value * share * gain, gain * 0.5)
        };
        self.octaves(salt, point, frequency, count)
            .fold((0.0, 1.0), add)
            .0
    }
}
