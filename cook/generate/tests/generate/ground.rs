//! Ground textures.

use std::sync::LazyLock;

use cookhouse_generate::{Ground, ground};
use image::RgbaImage;

const SIDE: u32 = 512;

fn images(kind: Ground, seed: u64, side: u32) -> [RgbaImage; 2] {
    let files = ground(kind, seed, side);
    [files.color, files.normal].map(|file| image::load_from_memory(&file).unwrap().into_rgba8())
}

/// Each kind's colour and normals.
static GROUNDS: LazyLock<[(Ground, [RgbaImage; 2]); 4]> =
    LazyLock::new(|| Ground::ALL.map(|kind| (kind, images(kind, 7, SIDE))));

fn at(image: &RgbaImage, x: u32, y: u32, channel: usize) -> f64 {
    image[(x % SIDE, y % SIDE)][channel].into()
}

fn field(value: impl Fn(u32, u32) -> f64) -> Vec<f64> {
    (0..SIDE * SIDE)
        .map(|i| value(i % SIDE, i / SIDE))
        .collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(|values| mean(values.iter().copied()));
    let product = |a: &[f64], b: &[f64]| mean(a.iter().zip(b).map(|(a, b)| a * b));
    let variances = (product(a, a) - mean_a * mean_a) * (product(b, b) - mean_b * mean_b);
    (product(a, b) - mean_a * mean_b) / variances.sqrt()
}

#[test]
fn the_seams_are_like_the_interior() {
    for (kind, [color, normal]) in &*GROUNDS {
        for (image, channel) in [(color, 1), (color, 3), (normal, 0), (normal, 1)] {
            for across in [true, false] {
                let value = |line, i| {
                    if across {
                        at(image, line, i, channel)
                    } else {
                        at(image, i, line, channel)
                    }
                };
                let step = |line: u32| {
                    mean((0..SIDE).map(|i| (value(line, i) - value(line + 1, i)).abs()))
                };
                let seam = step(SIDE - 1);
                let most = (0..SIDE - 1).map(step).fold(0.0, f64::max);
                assert!(
                    seam <= most * 1.05,
                    "{kind:?}, channel {channel}: {seam} against {most}"
                );
            }
        }
    }
}

#[test]
fn normals_lean_away_from_higher_ground_with_green_up_the_image() {
    for (kind, [color, normal]) in &*GROUNDS {
        for (channel, [right, down]) in [(0, [1, 0]), (1, [0, SIDE - 1])] {
            let fall = field(|x, y| {
                at(color, x + SIDE - right, y + SIDE - down, 3) - at(color, x + right, y + down, 3)
            });
            let slope =
                field(|x, y| (at(normal, x, y, channel) - 127.5) / (at(normal, x, y, 2) - 127.5));
            assert!(
                correlation(&fall, &slope) > 0.95,
                "{kind:?}, channel {channel}"
            );
        }
    }
}

#[test]
fn heights_span_alpha_and_albedos_are_plausible() {
    for ((kind, [color, _]), plausible) in
        GROUNDS
            .iter()
            .zip([0.33..0.45, 0.2..0.3, 0.1..0.15, 0.08..0.15])
    {
        let mut heights = field(|x, y| at(color, x, y, 3));
        heights.sort_by(f64::total_cmp);
        assert!(
            heights[heights.len() * 99 / 100] - heights[heights.len() / 100] > 140.0,
            "{kind:?}"
        );
        let green = mean(
            field(|x, y| ((at(color, x, y, 1) / 255.0 + 0.055) / 1.055).powf(2.4)).into_iter(),
        );
        assert!(plausible.contains(&green), "{kind:?}: {green}");
    }
}

#[test]
fn seeds_give_unrelated_heights() {
    for (kind, [color, _]) in &*GROUNDS {
        let [a, b] =
            [color, &images(*kind, 8, SIDE)[0]].map(|image| field(|x, y| at(image, x, y, 3)));
        assert!(correlation(&a, &b).abs() < 0.4, "{kind:?}");
    }
}

#[test]
fn any_side_is_drawn_and_one_out_of_range_is_clamped() {
    for (asked, given) in [(0, 16), (100, 100), (515, 515)] {
        assert_eq!(
            images(Ground::Soil, 0, asked).map(|image| image.dimensions()),
            [(given, given); 2]
        );
    }
}
