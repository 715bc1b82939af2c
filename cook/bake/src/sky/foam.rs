//! The pattern of the sea's foam.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::noise::Lattice;
use super::rg8::write_rg8;

const SIDE: usize = 512;

/// Replaces each value by the fraction of the values that are below it.
fn ranks(values: Vec<f32>) -> Vec<f32> {
    let mut sorted = values.clone();
    sorted.sort_by(f32::total_cmp);
    values
        .iter()
        .map(|value| sorted.partition_point(|other| other < value) as f32 / values.len() as f32)
        .collect()
}

/// A square that tiles. Red is lace around holes of many sizes, and green is fractal noise. Both
/// are evenly distributed, so the texels above `1 - c` cover the fraction `c` of the area.
pub fn foam() -> Vec<u8> {
    let channels = |texel: usize| {
        let point = Vec3::new((texel % SIDE) as f32, (texel / SIDE) as f32, 0.0) / SIDE as f32;
        let fractal = |seed, cells, count| {
            Lattice { seed, cells }.octaves(Lattice::gradient, point, count, 0.55)
        };
        let warped = point + Vec3::new(fractal(11, 9, 4), fractal(12, 9, 4), 0.0) * 0.015;
        let walls = Lattice { seed: 13, cells: 9 }.octaves(Lattice::walls, warped, 4, 0.62);
        (0.3 * fractal(14, 3, 3) + walls, fractal(15, 5, 6))
    };
    let (lace, noise) = (0..SIDE * SIDE).into_par_iter().map(channels).unzip();
    let texels = ranks(lace).into_iter().zip(ranks(noise)).map(Vec2::from);
    let mip_count = SIDE.ilog2() as usize + 1;
    write_rg8(SIDE, texels.collect(), mip_count)
}
