//! How readily the ground is cut. Its variation makes streams wander and merge, even on a plane.

use cookhouse_formats::terrain::Erosion;

/// The weight of each octave, and a step along a row in its lattice. The first is white noise,
/// since a lattice nearly as fine as the grid would beat against it. The others are turned off its
/// axes.
const OCTAVES: [(f32, [f32; 2]); 3] = [
    (0.35, [1.0, 0.0]),
    (0.6, [0.105, 0.17]),
    (0.5, [0.07, -0.033]),
];

/// Hashes a lattice point to a number from -1 to 1.
fn random(x: i32, y: i32, seed: u32) -> f32 {
    let mut bits =
        (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77) ^ seed;
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    (bits >> 8) as f32 / (1 << 23) as f32 - 1.0
}

fn value_noise(x: f32, y: f32, seed: u32) -> f32 {
    let left = x.floor();
    let top = y.floor();
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let along = |row: i32| {
        mix(
            random(left as i32, row, seed),
            random(left as i32 + 1, row, seed),
            x - left,
        )
    };
    mix(along(top as i32), along(top as i32 + 1), y - top)
}

/// The factor on the rate of cutting at a cell: positive, and 1 on average.
pub fn softness(column: usize, row: usize, settings: &Erosion) -> f32 {
    let x = column as f32;
    let y = row as f32;
    let mut seed = settings.seed;
    let mut noise = 0.0;
    for (weight, [u, v]) in OCTAVES {
        seed = seed.wrapping_add(1).wrapping_mul(0xc2b2_ae3d);
        noise += weight * value_noise(x * u - y * v, x * v + y * u, seed);
    }
    (1.0 + settings.variation * noise).max(0.1)
}
