//! Cube maps in floats, laid out as GPUs sample them.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// Each face's outward axis, and the axes along its columns and rows.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
];

pub(super) struct Cube {
    pub(super) side: usize,
    /// The texels, face after face and row after row.
    pub(super) texels: Vec<Vec3>,
}

/// Blends the four pixels around a point. Neither coordinate is negative.
pub(super) fn bilinear(x: f32, y: f32, pixel: impl Fn(usize, usize) -> Vec3) -> Vec3 {
    let column = x as usize;
    let row = y as usize;
    let along = |row| pixel(column, row).lerp(pixel(column + 1, row), x - column as f32);
    along(row).lerp(along(row + 1), y - row as f32)
}

/// Returns a point on the cube from -1 to 1. `offset` runs from 0 to 1 across the texel.
pub(super) fn texel_point(side: usize, texel: usize, offset: Vec2) -> Vec3 {
    let [outward, across, down] = FACES[texel / (side * side)];
    let on_face = (Vec2::new((texel % side) as f32, (texel / side % side) as f32) + offset)
        * (2.0 / side as f32)
        - 1.0;
    outward + across * on_face.x + down * on_face.y
}

/// The solid angle of a texel, up to a factor that all texels share.
pub(super) fn texel_weight(side: usize, texel: usize) -> f32 {
    let distance = texel_point(side, texel, Vec2::splat(0.5)).length();
    1.0 / (distance * distance * distance)
}

impl Cube {
    /// Each texel is the mean of `radiance` over `samples` × `samples` directions.
    pub(super) fn sampled(
        side: usize,
        samples: usize,
        radiance: impl Fn(Vec3) -> Vec3 + Sync,
    ) -> Self {
        let texel = |texel: usize| {
            let offset = |i: usize| {
                (Vec2::new((i % samples) as f32, (i / samples) as f32) + 0.5) / samples as f32
            };
            let values = (0..samples * samples)
                .map(|i| radiance(texel_point(side, texel, offset(i)).normalize()));
            values.sum::<Vec3>() / (samples * samples) as f32
        };
        Self {
            side,
            texels: (0..6 * side * side).into_par_iter().map(texel).collect(),
        }
    }

    /// Downsamples by two, weighting the texels by their solid angles.
    pub(super) fn halved(&self) -> Self {
        let side = self.side / 2;
        let texel = |texel: usize| {
            let first = texel / side * 2 * self.side + texel % side * 2;
            let sources = [first, first + 1, first + self.side, first + self.side + 1];
            let weighted = sources
                .map(|source| self.texels[source].extend(1.0) * texel_weight(self.side, source));
            let sum: glam::Vec4 = weighted.iter().sum();
            sum.truncate() / sum.w
        };
        Self {
            side,
            texels: (0..6 * side * side).into_par_iter().map(texel).collect(),
        }
    }

    /// Filters bilinearly within one face.
    pub(super) fn sample(&self, direction: Vec3) -> Vec3 {
        let axis = direction.abs().max_position();
        let face = axis * 2 + usize::from(direction[axis] < 0.0);
        let [_, across, down] = FACES[face];
        let on_face = Vec2::new(direction.dot(across), direction.dot(down)) / direction[axis].abs();
        let position = ((on_face + 1.0) * (self.side as f32 / 2.0) - 0.5).max(Vec2::ZERO);
        let last = self.side - 1;
        bilinear(position.x, position.y, |x, y| {
            self.texels[(face * self.side + y.min(last)) * self.side + x.min(last)]
        })
    }
}
