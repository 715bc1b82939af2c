//! The noise that clouds are made of, after Schneider, "The Real-time Volumetric Cloudscapes of
//! Horizon Zero Dawn" (2015).

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::noise::Lattice;
use super::rg8::write_rg8;

const NOISE_SIDE: usize = 64;
const MAP_SIDE: usize = 256;

/// Rescales values so that their mean is a half, and 0 and 1 are three standard deviations away.
fn standardised(values: Vec<f32>) -> Vec<f32> {
    let mean = |term: &dyn Fn(f64) -> f64| {
        values.iter().map(|&value| term(value.into())).sum::<f64>() / values.len() as f64
    };
    let average = mean(&|value| value);
    let deviation = mean(&|value| (value - average) * (value - average)).sqrt();
    values
        .iter()
        .map(|&value| (0.5 + (f64::from(value) - average) / (6.0 * deviation)) as f32)
        .collect()
}

/// Evaluates two channels at `count` texels, and standardises each channel.
fn standardised_pairs(
    count: usize,
    channels: impl Fn(usize) -> (f32, f32) + Sync + Send,
) -> Vec<Vec2> {
    let (red, green) = (0..count).into_par_iter().map(channels).unzip();
    standardised(red)
        .into_iter()
        .zip(standardised(green))
        .map(Vec2::from)
        .collect()
}

/// Returns a tiling 3D texture, stored as slices one below the other. Red is Perlin-Worley noise
/// for the clouds' shapes, and green is Worley noise for their edges.
pub fn cloud_noise() -> Vec<u8> {
    let texels = standardised_pairs(NOISE_SIDE.pow(3), |texel| {
        let point =
            Vec3::from([0, 1, 2].map(|axis| (texel / NOISE_SIDE.pow(axis) % NOISE_SIDE) as f32));
        let point = point / NOISE_SIDE as f32;
        let lattice = |seed| Lattice { seed, cells: 4 };
        let shape =
            lattice(1).octaves(Lattice::billow, point, 3, 0.5) + 0.4 * lattice(2).gradient(point);
        (shape, lattice(3).octaves(Lattice::billow, point, 3, 0.55))
    });
    write_rg8(NOISE_SIDE, texels, 1)
}

/// Returns a tiling weather map. Red is high where clouds form first, and green is fractal noise
/// for the high layers.
pub fn cloud_map() -> Vec<u8> {
    let texels = standardised_pairs(MAP_SIDE * MAP_SIDE, |texel| {
        let point =
            Vec3::new((texel % MAP_SIDE) as f32, (texel / MAP_SIDE) as f32, 0.0) / MAP_SIDE as f32;
        let banks = Lattice { seed: 4, cells: 3 }.gradient(point);
        let cells = Lattice { seed: 5, cells: 9 }.octaves(Lattice::billow, point, 3, 0.5);
        let high_clouds = Lattice { seed: 6, cells: 4 }.octaves(Lattice::gradient, point, 5, 0.6);
        (0.45 * banks + cells, high_clouds)
    });
    write_rg8(MAP_SIDE, texels, 1)
}
