//! Textures for histogram-preserving tiling (Heitz and Neyret, 2018), channel by channel (Burley, 2019).
//!
//! Each channel is remapped so that its histogram is a Gaussian, which a blend of offset copies can keep. A
//! table leads back, with a row for each mip that also puts back the variance that the mip has lost (Deliot and
//! Heitz, 2019).

use cookhouse_formats::color::luminance;
use cookhouse_formats::settings::Preset;
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::Vec4;
use half::f16;
use image::{DynamicImage, Rgba};

use super::resample::{Enlarge, Linear, resample};
use super::texels::{Codes, srgb_to_linear};
use super::{Usage, encode};
use crate::decode::holds_floats;

/// The Gaussian's standard deviation, around 1/2. `terrain/blend.wgsl` assumes only the mean.
const SPREAD: f32 = 1.0 / 6.0;

/// The table's columns, and the points at which each entry averages.
const COLUMNS: u32 = 64;
const POINTS: usize = 64;

/// The share of a standard Gaussian that lies below `x`.
fn below(x: f32) -> f32 {
    0.5 + 0.5 * libm::erff(x * std::f32::consts::FRAC_1_SQRT_2)
}

/// The inverse of [`below`], by bisection.
fn quantile(share: f32) -> f32 {
    (0..24)
        .fold((0.0, 4.0), |(x, step): (f32, f32), _| {
            (
                if below(x) < share { x + step } else { x - step },
                step / 2.0,
            )
        })
        .0
}

/// Linear colour, and height. An image without alpha has its brightness for height.
fn colour_and_height(image: DynamicImage) -> Linear {
    let size = (image.width(), image.height());
    let mut pixels: Vec<Vec4> = if holds_floats(&image) {
        // NaN fails the comparison, so it becomes 0.
        let clean = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        image
            .into_rgba32f()
            .pixels()
            .map(|pixel| pixel.0.map(clean).into())
            .collect()
    } else {
        let table: Vec<f32> = (0..=u16::MAX)
            .map(|code| srgb_to_linear(f64::from(code) / 257.0))
            .collect();
        let light = |code: u16| table[usize::from(code)];
        let texel = |&Rgba([r, g, b, a]): &Rgba<u16>| {
            Vec4::new(light(r), light(g), light(b), f32::from(a) / 65_535.0)
        };
        image.into_rgba16().pixels().map(texel).collect()
    };
    if pixels.iter().all(|pixel| pixel.w == 1.0) {
        for pixel in pixels.iter_mut() {
            pixel.w = luminance(pixel.truncate()).sqrt();
        }
    }
    Linear { size, pixels }
}

pub(super) fn bake(image: DynamicImage, side: u32, preset: Preset) -> Vec<u8> {
    let mut level = colour_and_height(image);
    if level.size != (side, side) {
        level = resample(&level, (side, side), Enlarge::Lanczos);
    }
    let count = level.pixels.len();
    let steps: Vec<f32> = (0..=4096)
        .map(|step| quantile((step as f32 + 0.5) / 4097.0))
        .collect();
    let sorted = [0, 1, 2, 3].map(|channel| {
        let mut order: Vec<(f32, usize)> = level
            .pixels
            .iter()
            .map(|pixel| pixel[channel].max(0.0))
            .zip(0..)
            .collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut first = 0;
        for equal in order.chunk_by(|a, b| a.0 == b.0) {
            let own = &steps[first * 4096 / count..=(first + equal.len()) * 4096 / count];
            let gaussian = 0.5 + SPREAD * own.iter().sum::<f32>() / own.len() as f32;
            for &(_, at) in equal.iter() {
                level.pixels[at][channel] = gaussian;
            }
            first += equal.len();
        }
        order.into_iter().map(|own| own.0).collect::<Vec<_>>()
    });
    let shape = TextureShape {
        format: TextureFormat::Bc7,
        width: side,
        height: side,
        faces: 1,
    };
    let variance = |level: &Linear| {
        let sum: glam::DVec4 = level
            .pixels
            .iter()
            .map(|&pixel| ((pixel - 0.5) * (pixel - 0.5)).as_dvec4())
            .sum();
        (sum / level.pixels.len() as f64).as_vec4()
    };
    let whole = variance(&level);
    let mut mips = Vec::new();
    let mut table = Vec::new();
    for mip in 0..shape.full_chain() {
        let lost = (1.0 - variance(&level) / (whole + 1e-12)).max(Vec4::ZERO) * SPREAD * SPREAD;
        for (column, channel) in
            (0..COLUMNS).flat_map(|column| (0..4).map(move |channel| (column, channel)))
        {
            let value = |point: usize| {
                let gaussian = (column as f32 + 0.5) / COLUMNS as f32
                    + lost[channel].sqrt() * steps[(2 * point + 1) * 2048 / POINTS];
                sorted[channel]
                    [((below((gaussian - 0.5) / SPREAD) * count as f32) as usize).min(count - 1)]
            };
            table.extend(
                f16::from_f32((0..POINTS).map(value).sum::<f32>() / POINTS as f32).to_le_bytes(),
            );
        }
        let pixels = level
            .pixels
            .iter()
            .map(|pixel| pixel.to_array().map(|value| (value * 255.0 + 0.5) as u8))
            .collect();
        mips.push(Codes {
            size: level.size,
            usage: Usage::Color { alpha: true },
            pixels,
            deep: None,
        });
        level = resample(&level, shape.mip_size(mip + 1), Enlarge::Lanczos);
    }
    let table_shape = TextureShape {
        format: TextureFormat::Rgba16Float,
        width: COLUMNS,
        height: shape.full_chain(),
        faces: 1,
    };
    Texture::write_with(
        shape,
        encode::codes(&mips, TextureFormat::Bc7Srgb, preset),
        Some(Texture::write(table_shape, vec![table])),
    )
}
