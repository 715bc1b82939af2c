//! 2D noise that tiles over the unit square, and 3D noise.

use cookhouse_math::curve::quintic_ease;
use cookhouse_math::hash::mix64;
use glam::{IVec2, IVec3, Vec2, Vec3};

use crate::random::Random;

/// A seeded noise field.
#[derive(Clone, Copy)]
pub(crate) struct Noise(u64);

/// The cell of a Voronoi diagram that a point lies in. Lengths are in cells.
pub(crate) struct Cell {
    /// The vector from the cell's site to the point.
    pub(crate) offset: Vec2,
    /// The distance from the point to the border with the second nearest site.
    pub(crate) border_distance: f32,
    /// Four random numbers from -1 to 1 that are constant over the cell.
    pub(crate) random: [f32; 4],
    /// A random number from -1 to 1 that is the same on both sides of that border.
    pub(crate) border_random: f32,
}

/// A Voronoi site near a point.
#[derive(Clone, Copy)]
struct Site {
    distance_squared: f32,
    offset: Vec2,
    hash: u64,
}

/// Splits a hash into four numbers from -1 to 1.
fn unpack_snorm16(bits: u64) -> [f32; 4] {
    let lane = |shift: u32| f32::from((bits >> shift) as i16) / 32_768.0;
    [lane(0), lane(16), lane(32), lane(48)]
}

/// Returns the lattice index and the fraction. It avoids `f32::floor`, which is a library call on
/// processors without SSE4.
fn split_coordinate(value: f32) -> (i32, f32) {
    let whole = value as i32 - i32::from(value < 0.0);
    (whole, value - whole as f32)
}

impl Noise {
    pub(crate) fn new(random: &mut Random) -> Self {
        Self(random.next_u64())
    }

    /// Derives another field, which is uncorrelated with this one.
    pub(crate) fn layer(self, number: u32) -> Self {
        Self(mix64(self.0 ^ u64::from(number + 1)))
    }

    fn hash(self, x: i32, y: i32) -> u64 {
        mix64(self.0 ^ u64::from(x as u32) << 32 ^ u64::from(y as u32))
    }

    /// Gradient noise (Perlin, 2002), about -1 to 1, on a lattice of `cells` columns and rows.
    pub(crate) fn gradient(self, point: Vec2, cells: [i32; 2]) -> f32 {
        let [columns, rows] = cells;
        // Each field shifts its lattice, so that the zeros of different fields do not line up.
        let [shift_x, shift_y, ..] = unpack_snorm16(self.0);
        let (x, u) = split_coordinate(point.x * columns as f32 + shift_x);
        let (y, v) = split_coordinate(point.y * rows as f32 + shift_y);
        let left = x.rem_euclid(columns);
        let top = y.rem_euclid(rows);
        let right = if left + 1 == columns { 0 } else { left + 1 };
        let bottom = if top + 1 == rows { 0 } else { top + 1 };
        let corner = |x: i32, y: i32, u: f32, v: f32| {
            let [a, b, ..] = unpack_snorm16(self.hash(x, y));
            a * u + b * v
        };
        let row = |y: i32, v: f32| {
            corner(left, y, u, v) * (1.0 - quintic_ease(u))
                + corner(right, y, u - 1.0, v) * quintic_ease(u)
        };
        (row(top, v) * (1.0 - quintic_ease(v)) + row(bottom, v - 1.0) * quintic_ease(v)) * 2.0
    }

    /// Sums octaves of [`Self::gradient`], each twice as fine as the last and `gain` times as
    /// strong.
    pub(crate) fn fractal(self, point: Vec2, cells: [i32; 2], octaves: u32, gain: f32) -> f32 {
        let [columns, rows] = cells;
        let mut sum = 0.0;
        let mut amplitude = 1.0;
        for octave in 0..octaves {
            sum += self
                .layer(octave)
                .gradient(point, [columns << octave, rows << octave])
                * amplitude;
            amplitude *= gain;
        }
        sum
    }

    /// An offset for domain warping, with one fractal for each axis.
    pub(crate) fn warp(self, point: Vec2, cells: [i32; 2], octaves: u32) -> Vec2 {
        // The two layer numbers are arbitrary, but above those that octaves use.
        Vec2::from([100, 101].map(|axis| self.layer(axis).fractal(point, cells, octaves, 0.5)))
    }

    /// Cellular noise (Worley, 1996).
    pub(crate) fn voronoi(self, point: Vec2, cells: [i32; 2]) -> Cell {
        let [columns, rows] = cells;
        let (x, u) = split_coordinate(point.x * columns as f32);
        let (y, v) = split_coordinate(point.y * rows as f32);
        let mut nearest = Site {
            distance_squared: f32::MAX,
            offset: Vec2::ZERO,
            hash: 0,
        };
        let mut second = nearest;
        // Each cell has one site, which is its feature point. Search the 3 by 3 cells round the
        // point.
        for index in 0..9 {
            let step = IVec2::new(index % 3 - 1, index / 3 - 1);
            let hash = self.hash(
                (x + step.x).rem_euclid(columns),
                (y + step.y).rem_euclid(rows),
            );
            let [jitter_x, jitter_y, ..] = unpack_snorm16(hash);
            let offset =
                Vec2::new(u - 0.5 - jitter_x * 0.48, v - 0.5 - jitter_y * 0.48) - step.as_vec2();
            let site = Site {
                distance_squared: offset.length_squared(),
                offset,
                hash,
            };
            if site.distance_squared < nearest.distance_squared {
                second = nearest;
                nearest = site;
            } else if site.distance_squared < second.distance_squared {
                second = site;
            }
        }
        let site_spacing = nearest.offset.distance(second.offset);
        Cell {
            offset: nearest.offset,
            border_distance: (second.distance_squared - nearest.distance_squared)
                / (site_spacing * 2.0),
            random: unpack_snorm16(mix64(nearest.hash)),
            border_random: unpack_snorm16(nearest.hash ^ second.hash)[0],
        }
    }

    /// Three channels of 3D value noise, from -1 to 1, with features of size 1. It does not tile.
    pub(crate) fn value_3d(self, point: Vec3) -> Vec3 {
        let cell = point.floor().as_ivec3();
        let blend = (point - point.floor()).map(quintic_ease);
        let weighted_corner = |i: i32| {
            let step = IVec3::new(i & 1, i >> 1 & 1, i >> 2);
            let [x, y, z] = (cell + step).to_array();
            let weight = Vec3::select(step.cmpeq(IVec3::ONE), blend, 1.0 - blend).element_product();
            let hash = mix64(self.hash(x, y) ^ u64::from(z as u32));
            Vec3::from_slice(&unpack_snorm16(hash)) * weight
        };
        (0..8).map(weighted_corner).sum()
    }
}
