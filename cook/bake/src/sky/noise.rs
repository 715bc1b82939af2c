//! Noise that repeats after 1 along each axis.

use cookhouse_math::curve::quintic_ease;
use cookhouse_math::random::nth_splitmix64;
use glam::{IVec3, Vec3};

/// Hashes a seed to three numbers from 0 to 1, with the finaliser of SplitMix64.
pub(super) fn random(seed: u64) -> Vec3 {
    let bits = nth_splitmix64(seed);
    Vec3::from([0, 21, 42].map(|shift| (bits >> shift & 0xffff) as f32)) / 65_536.0
}

/// A periodic lattice with `cells` cells along each axis.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub(super) seed: u64,
    pub(super) cells: i32,
}

impl Lattice {
    fn random_at(self, cell: IVec3) -> Vec3 {
        let index = cell
            .rem_euclid(IVec3::splat(self.cells))
            .dot(IVec3::new(1, 1 << 10, 1 << 20));
        random(self.seed << 48 | (self.cells as u64) << 32 | index as u64)
    }

    /// Returns Perlin's gradient noise, from about -1 to 1.
    pub(super) fn gradient(self, point: Vec3) -> f32 {
        let point = point * self.cells as f32 + self.random_at(IVec3::ZERO);
        let corner = |index: i32| {
            let cell = point.floor().as_ivec3() + IVec3::new(index & 1, index >> 1 & 1, index >> 2);
            let offset = point - cell.as_vec3();
            let weight = 1.0 - (point - cell.as_vec3()).abs();
            let fade = weight.map(quintic_ease);
            (self.random_at(cell) - 0.5).dot(offset) * fade.element_product()
        };
        3.0 * (0..8).map(corner).sum::<f32>()
    }

    /// The squared distances, in cells, from `point` to the feature points of the 27 cells around
    /// it (Worley, 1996).
    fn squared_distances(self, point: Vec3) -> impl Iterator<Item = f32> {
        let point = point * self.cells as f32;
        (0..27).map(move |index: i32| {
            let cell =
                point.floor().as_ivec3() + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1;
            point.distance_squared(cell.as_vec3() + self.random_at(cell))
        })
    }

    /// Returns inverted Worley noise: domes that fall from 1 at each cell's point.
    pub(super) fn billow(self, point: Vec3) -> f32 {
        1.0 - self.squared_distances(point).fold(1.0, f32::min)
    }

    /// Returns Voronoi edge noise, which is 1 where two feature points are equally near.
    pub(super) fn walls(self, point: Vec3) -> f32 {
        let mut first = f32::MAX;
        let mut second = f32::MAX;
        for distance in self.squared_distances(point) {
            second = second.min(first.max(distance));
            first = first.min(distance);
        }
        first / second * (first / second).sqrt()
    }

    /// The sum of `noise` on this lattice and ever finer ones, each `gain` times as strong as the
    /// last.
    pub(super) fn octaves(
        self,
        noise: fn(Self, Vec3) -> f32,
        point: Vec3,
        count: u32,
        gain: f32,
    ) -> f32 {
        let mut sum = 0.0;
        for octave in (0..count).rev() {
            let lattice = Self {
                cells: self.cells << octave,
                ..self
            };
            sum = sum * gain + noise(lattice, point);
        }
        sum
    }
}
