//! How readily the ground is cut. Its variation makes streams wander and merge, even on a plane.

use cookhouse_formats::terrain::Erosion;
use cookhouse_math::noise::value_noise;

/// The weight of each octave, and a step along a row in its lattice. The first is white noise,
/// since a lattice nearly as fine as the grid would alias. The other octaves are rotated away from
/// the grid's axes.
const OCTAVES: [(f32, [f32; 2]); 3] = [
    (0.35, [1.0, 0.0]),
    (0.6, [0.105, 0.17]),
    (0.5, [0.07, -0.033]),
];

/// The factor on the rate of cutting at a cell: positive, and 1 on average.
pub fn softness(column: usize, row: usize, settings: &Erosion) -> f32 {
    let x = column as f32;
    let y = row as f32;
    let mut seed = settings.seed;
    let mut noise = 0.0;
    for (weight, [u, v]) in OCTAVES {
        seed = seed.wrapping_add(1).wrapping_mul(0xc2b2_ae3d);
        noise += weight * value_noise(seed, x * u - y * v, x * v + y * u);
    }
    (1.0 + settings.variation * noise).max(0.1)
}
