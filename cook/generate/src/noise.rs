//! Noise that repeats over the unit square, and noise in space.

use glam::{IVec2, IVec3, Vec2, Vec3};

use crate::random::{Random, mix};

/// One seeded field.
#[derive(Clone, Copy)]
pub(crate) struct Noise(u64);

/// The cell of a Voronoi diagram that a point lies in. Lengths are in cells.
pub(crate) struct Cell {
    /// From its site to the point.
    pub(crate) offset: Vec2,
    /// How much farther the next site is: 0 on the border.
    pub(crate) margin: f32,
    /// Four numbers of its own, from -1 to 1.
    pub(crate) traits: [f32; 4],
    /// A number from -1 to 1 that it shares with the neighbour beyond that border.
    pub(crate) border: f32,
}

fn signed(bits: u64) -> [f32; 4] {
    let part = |shift: u32| f32::from((bits >> shift) as i16) / 32_768.0;
    [part(0), part(16), part(32), part(48)]
}

/// The whole and the fractional part. `f32::floor` is a call on processors without SSE4.
fn split(value: f32) -> (i32, f32) {
    let whole = value as i32 - i32::from(value < 0.0);
    (whole, value - whole as f32)
}

fn fade(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

impl Noise {
    pub(crate) fn new(random: &mut Random) -> Self {
        Self(random.bits())
    }

    /// Another field, unrelated to this one.
    pub(crate) fn layer(self, number: u32) -> Self {
        Self(mix(self.0 ^ u64::from(number + 1)))
    }

    fn bits(self, x: i32, y: i32) -> u64 {
        mix(self.0 ^ u64::from(x as u32) << 32 ^ u64::from(y as u32))
    }

    /// Gradient noise (Perlin, 2002), about -1 to 1, with this many `cells` across and down the square.
    pub(crate) fn gradient(self, point: Vec2, [across, down]: [i32; 2]) -> f32 {
        // Each field has a lattice of its own, so that their zeros do not line up.
        let [shift_x, shift_y, ..] = signed(self.0);
        let (x, u) = split(point.x * across as f32 + shift_x);
        let (y, v) = split(point.y * down as f32 + shift_y);
        let left = x.rem_euclid(across);
        let top = y.rem_euclid(down);
        let right = if left + 1 == across { 0 } else { left + 1 };
        let bottom = if top + 1 == down { 0 } else { top + 1 };
        let corner = |x: i32, y: i32, u: f32, v: f32| {
            let [a, b, ..] = signed(self.bits(x, y));
            a * u + b * v
        };
        let row = |y: i32, v: f32| {
            corner(left, y, u, v) * (1.0 - fade(u)) + corner(right, y, u - 1.0, v) * fade(u)
        };
        (row(top, v) * (1.0 - fade(v)) + row(bottom, v - 1.0) * fade(v)) * 2.0
    }

    /// Octaves of [`Self::gradient`], each twice as fine as the last and `gain` times as strong.
    pub(crate) fn fractal(
        self,
        point: Vec2,
        [across, down]: [i32; 2],
        octaves: u32,
        gain: f32,
    ) -> f32 {
        let mut sum = 0.0;
        let mut strength = 1.0;
        for octave in 0..octaves {
            sum += self
                .layer(octave)
                .gradient(point, [across << octave, down << octave])
                * strength;
            strength *= gain;
        }
        sum
    }

    /// Two fractals, to displace a point by.
    pub(crate) fn warp(self, point: Vec2, cells: [i32; 2], octaves: u32) -> Vec2 {
        Vec2::from([100, 101].map(|axis| self.layer(axis).fractal(point, cells, octaves, 0.5)))
    }

    /// Cellular noise (Worley, 1996).
    pub(crate) fn cell(self, point: Vec2, [across, down]: [i32; 2]) -> Cell {
        let (x, u) = split(point.x * across as f32);
        let (y, v) = split(point.y * down as f32);
        let [mut first, mut second] = [(f32::MAX, Vec2::ZERO, 0); 2];
        for step in (0..9).map(|i| IVec2::new(i % 3 - 1, i / 3 - 1)) {
            let bits = self.bits(
                (x + step.x).rem_euclid(across),
                (y + step.y).rem_euclid(down),
            );
            let [a, b, ..] = signed(bits);
            let offset = Vec2::new(u - 0.5 - a * 0.48, v - 0.5 - b * 0.48) - step.as_vec2();
            let site = (offset.length_squared(), offset, bits);
            if site.0 < first.0 {
                (first, second) = (site, first);
            } else if site.0 < second.0 {
                second = site;
            }
        }
        Cell {
            offset: first.1,
            margin: (second.0 - first.0) / (first.1.distance(second.1) * 2.0),
            traits: signed(mix(first.2)),
            border: signed(first.2 ^ second.2)[0],
        }
    }

    /// Three channels of value noise in space, from -1 to 1, with features of size 1. It does not repeat.
    pub(crate) fn solid(self, point: Vec3) -> Vec3 {
        let cell = point.floor().as_ivec3();
        let within = (point - point.floor()).map(fade);
        let corner = |i: i32| {
            let step = IVec3::new(i & 1, i >> 1 & 1, i >> 2);
            let [x, y, z] = (cell + step).to_array();
            let weight =
                Vec3::select(step.cmpeq(IVec3::ONE), within, 1.0 - within).element_product();
            Vec3::from_slice(&signed(mix(self.bits(x, y) ^ u64::from(z as u32)))) * weight
        };
        (0..8).map(corner).sum()
    }
}
