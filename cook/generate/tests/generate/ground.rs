//! Ground textures.

use std::sync::LazyLock;

use cookhouse_generate::{Ground, ground};
use image::RgbaImage;

const SIDE: u32 = 512;

/// The channels of the colour image.
const GREEN: usize = 1;
const HEIGHT: usize = 3;

/// The channels of the normal map.
const NORMAL_X: usize = 0;
const NORMAL_Y: usize = 1;
const NORMAL_Z: usize = 2;

fn srgb_to_linear(encoded: f64) -> f64 {
    ((encoded / 255.0 + 0.055) / 1.055).powf(2.4)
}

fn images(kind: Ground, seed: u64, side: u32) -> [RgbaImage; 2] {
    let files = ground(kind, seed, side);
    [files.color, files.normal].map(|file| image::load_from_memory(&file).unwrap().into_rgba8())
}

/// Each kind's colour and normals.
static GROUNDS: LazyLock<[(Ground, [RgbaImage; 2]); 4]> =
    LazyLock::new(|| Ground::ALL.map(|kind| (kind, images(kind, 7, SIDE))));

/// One channel of a texel. The coordinates wrap round.
fn sample(image: &RgbaImage, x: u32, y: u32, channel: usize) -> f64 {
    image[(x % SIDE, y % SIDE)][channel].into()
}

fn per_texel(value: impl Fn(u32, u32) -> f64) -> Vec<f64> {
    (0..SIDE * SIDE)
        .map(|i| value(i % SIDE, i / SIDE))
        .collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// Pearson's correlation coefficient.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(|values| mean(values.iter().copied()));
    let product = |a: &[f64], b: &[f64]| mean(a.iter().zip(b).map(|(a, b)| a * b));
    let variances = (product(a, a) - mean_a * mean_a) * (product(b, b) - mean_b * mean_b);
    (product(a, b) - mean_a * mean_b) / variances.sqrt()
}

#[test]
fn ground_textures_tile_seamlessly() {
    for (kind, [color, normal]) in &*GROUNDS {
        for (image, channel) in [
            (color, GREEN),
            (color, HEIGHT),
            (normal, NORMAL_X),
            (normal, NORMAL_Y),
        ] {
            for by_column in [true, false] {
                let value = |line, i| {
                    if by_column {
                        sample(image, line, i, channel)
                    } else {
                        sample(image, i, line, channel)
                    }
                };
                let mean_difference = |line: u32| {
                    mean((0..SIDE).map(|i| (value(line, i) - value(line + 1, i)).abs()))
                };
                let seam = mean_difference(SIDE - 1);
                let max_interior = (0..SIDE - 1).map(mean_difference).fold(0.0, f64::max);
                assert!(
                    seam <= max_interior * 1.05,
                    "{kind:?}, channel {channel}: {seam} against {max_interior}"
                );
            }
        }
    }
}

#[test]
fn normals_lean_away_from_higher_ground_with_green_up_the_image() {
    for (kind, [color, normal]) in &*GROUNDS {
        // Coordinates wrap round, so a step of `SIDE - 1` down is one texel up.
        for (channel, [right, down]) in [(NORMAL_X, [1, 0]), (NORMAL_Y, [0, SIDE - 1])] {
            let fall = per_texel(|x, y| {
                sample(color, x + SIDE - right, y + SIDE - down, HEIGHT)
                    - sample(color, x + right, y + down, HEIGHT)
            });
            let slope = per_texel(|x, y| {
                (sample(normal, x, y, channel) - 127.5) / (sample(normal, x, y, NORMAL_Z) - 127.5)
            });
            assert!(
                correlation(&fall, &slope) > 0.95,
                "{kind:?}, channel {channel}"
            );
        }
    }
}

#[test]
fn heights_span_alpha_and_albedos_are_plausible() {
    // These are mean linear albedos in green, for sand, rock, soil and grass.
    let plausible_greens = [0.33..0.45, 0.2..0.3, 0.1..0.15, 0.08..0.15];
    for ((kind, [color, _]), plausible) in GROUNDS.iter().zip(plausible_greens) {
        let mut heights = per_texel(|x, y| sample(color, x, y, HEIGHT));
        heights.sort_by(f64::total_cmp);
        let first_percentile = heights[heights.len() / 100];
        let last_percentile = heights[heights.len() * 99 / 100];
        assert!(last_percentile - first_percentile > 140.0, "{kind:?}");
        let greens = per_texel(|x, y| srgb_to_linear(sample(color, x, y, GREEN)));
        let green = mean(greens.into_iter());
        assert!(plausible.contains(&green), "{kind:?}: {green}");
    }
}

#[test]
fn seeds_give_unrelated_heights() {
    for (kind, [color, _]) in &*GROUNDS {
        let [other_color, _] = images(*kind, 8, SIDE);
        let heights = per_texel(|x, y| sample(color, x, y, HEIGHT));
        let other_heights = per_texel(|x, y| sample(&other_color, x, y, HEIGHT));
        assert!(
            correlation(&heights, &other_heights).abs() < 0.4,
            "{kind:?}"
        );
    }
}

#[test]
fn any_image_size_works_and_too_small_a_size_is_clamped() {
    for (requested, expected) in [(0, 16), (100, 100), (515, 515)] {
        assert_eq!(
            images(Ground::Soil, 0, requested).map(|image| image.dimensions()),
            [(expected, expected); 2]
        );
    }
}
