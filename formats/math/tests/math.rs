//! Known answers for the shared maths.

use cookhouse_math::color::{
    RGB9E5_MAX, linear_to_srgb, pack_rgb9e5, srgb_to_linear, unpack_rgb9e5,
};
use cookhouse_math::curve::{catmull_rom, quintic_ease, smoothstep};
use cookhouse_math::hash::{lattice_hash32, lattice_hash64, mix32, pcg_hash};
use cookhouse_math::noise::{BandLimitedNoise, perlin_noise, value_noise};
use cookhouse_math::random::{SplitMix64, nth_splitmix64};
use glam::{DVec2, Vec3};

#[test]
fn splitmix64_gives_its_reference_sequence() {
    let mut random = SplitMix64::new(0);
    for (index, expected) in [(0, 0xe220_a839_7b1d_cdaf), (1, 0x6e78_9e6a_a1b9_65f4)] {
        assert_eq!(random.next_u64(), expected);
        assert_eq!(nth_splitmix64(index), expected);
    }
}

#[test]
fn the_hashes_keep_their_values() {
    assert_eq!(pcg_hash(0), 129_708_002);
    assert_eq!(mix32(7), 1_971_277_621);
    assert_eq!(lattice_hash32(1, 2, -3), 2_980_065_494);
    assert_eq!(lattice_hash64(1, 2, -3), 16_071_538_014_302_080_352);
}

#[test]
fn easing_curves_run_from_zero_to_one() {
    for (value, expected) in [(0.0, 0.0), (1.5, 0.15625), (2.0, 0.5), (9.0, 1.0)] {
        assert_eq!(smoothstep(1.0, 3.0, value), expected);
        assert_eq!(smoothstep(3.0, 1.0, value), 1.0 - expected);
    }
    assert_eq!([0.0, 0.5, 1.0].map(quintic_ease), [0.0, 0.5, 1.0]);
}

#[test]
fn a_catmull_rom_spline_reproduces_a_parabola() {
    for t in [0.0, 0.25, 1.0] {
        let point = catmull_rom([1.0, 0.0, 1.0, 4.0], t);
        assert_eq!(point.position, t * t);
        assert_eq!(point.tangent, 2.0 * t);
    }
}

#[test]
fn noise_is_continuous_across_the_edges_of_its_cells() {
    for seed in 0..20 {
        assert_eq!(perlin_noise(seed, DVec2::new(-3.0, 1e9)), 0.0);
        let perlin = |x| perlin_noise(seed, DVec2::new(x, 0.4));
        assert!((perlin(-1.0001) - perlin(-0.9999)).abs() < 1e-3);
        let value = |x| value_noise(seed as u32, x, 0.4);
        assert!((value(-1.0001) - value(-0.9999)).abs() < 1e-3);
    }
}

#[test]
fn octaves_that_the_samples_would_alias_are_left_out() {
    let noise = BandLimitedNoise {
        seed: 1,
        spacing: 0.09375,
    };
    let weights: Vec<f32> = noise
        .octaves(0, DVec2::ONE, 1.0, 8)
        .map(|octave| octave.weight)
        .collect();
    assert_eq!(weights, [1.0, 1.0, 0.5]);
}

#[test]
fn every_8_bit_srgb_value_round_trips() {
    for encoded in 0..=255u8 {
        let linear = srgb_to_linear(f64::from(encoded) / 255.0);
        assert_eq!(
            (linear_to_srgb(linear as f32) * 255.0).round(),
            f32::from(encoded)
        );
    }
}

#[test]
fn rgb9e5_round_trips_with_nine_bits_of_precision() {
    // One is 256 units of 2^(16 - 24).
    assert_eq!(
        pack_rgb9e5(Vec3::new(1.0, 0.5, 0.0)),
        256 | 128 << 9 | 16 << 27
    );
    let cleaned = unpack_rgb9e5(pack_rgb9e5(Vec3::new(f32::NAN, -1.0, f32::INFINITY)));
    assert_eq!(cleaned, Vec3::Z * RGB9E5_MAX);
    let mut random = SplitMix64::new(4);
    for _ in 0..5000 {
        let mut between = |min: f32, max: f32| min + (max - min) * random.next_f32();
        let point = Vec3::new(between(-1.0, 1.0), between(-1.0, 1.0), between(-1.0, 1.0));
        let color = (point.abs() + 0.01) * between(-8.0, 15.0).exp2();
        assert!(unpack_rgb9e5(pack_rgb9e5(color)).abs_diff_eq(color, color.max_element() / 511.0));
    }
}
