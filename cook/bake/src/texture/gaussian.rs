//! Textures for histogram-preserving tiling (Heitz and Neyret, 2018), channel by channel (Burley,
//! 2019).
//!
//! Each channel is remapped so that its histogram is a Gaussian, which a blend of offset copies can
//! keep. A lookup table inverts the mapping, with a row for each mip that also restores the
//! variance that the mip has lost (Deliot and Heitz, 2019).

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::Vec4;
use half::f16;

use super::encode::Baked;
use super::params::{Encoding, Usage};
use super::resample::{FloatImage, UpscaleFilter, resample};
use super::texels::QuantizedImage;

/// The Gaussian's standard deviation, around 1/2. `terrain/blend.wgsl` assumes only the mean.
const DEVIATION: f32 = 1.0 / 6.0;

/// The inverse table has this many columns, and each entry averages this many points.
const COLUMNS: u32 = 64;
const POINTS: usize = 64;

/// The Gaussian's quantiles are tabulated at this many intervals.
const QUANTILE_STEPS: usize = 4096;

/// Returns the cumulative distribution function of the standard Gaussian at `x`.
fn normal_cdf(x: f32) -> f32 {
    0.5 + 0.5 * libm::erff(x * std::f32::consts::FRAC_1_SQRT_2)
}

/// Inverts [`normal_cdf`] by bisection.
fn quantile(probability: f32) -> f32 {
    let mut x = 0.0;
    let mut step = 4.0;
    for _ in 0..24 {
        if normal_cdf(x) < probability {
            x += step;
        } else {
            x -= step;
        }
        step /= 2.0;
    }
    x
}

/// Remaps one channel so that its histogram is a Gaussian. Returns its old values in order.
fn gaussianize(image: &mut FloatImage, channel: usize, quantiles: &[f32]) -> Vec<f32> {
    let count = image.pixels.len();
    let values = image.pixels.iter().map(|pixel| pixel[channel].max(0.0));
    let mut order: Vec<(f32, usize)> = values.zip(0..).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut rank = 0;
    // Equal values must stay equal, so they share the mean of their quantiles.
    for ties in order.chunk_by(|a, b| a.0 == b.0) {
        let next_rank = rank + ties.len();
        let shared = &quantiles[rank * QUANTILE_STEPS / count..=next_rank * QUANTILE_STEPS / count];
        let gaussian = 0.5 + DEVIATION * shared.iter().sum::<f32>() / shared.len() as f32;
        for &(_, pixel) in ties {
            image.pixels[pixel][channel] = gaussian;
        }
        rank = next_rank;
    }
    order.into_iter().map(|(value, _)| value).collect()
}

/// Returns each channel's variance around 1/2.
fn variance(image: &FloatImage) -> Vec4 {
    let squares = image
        .pixels
        .iter()
        .map(|&pixel| ((pixel - 0.5) * (pixel - 0.5)).as_dvec4());
    let sum: glam::DVec4 = squares.sum();
    (sum / image.pixels.len() as f64).as_vec4()
}

/// Returns one entry of the inverse table: the mean original value under a Gaussian that is
/// centred on the column and has the variance that the mip has lost.
fn inverse_entry(column: u32, lost_variance: f32, sorted: &[f32], quantiles: &[f32]) -> f32 {
    let center = (column as f32 + 0.5) / COLUMNS as f32;
    let original_value = |point: usize| {
        let deviations = quantiles[(2 * point + 1) * (QUANTILE_STEPS / 2) / POINTS];
        let gaussian = center + lost_variance.sqrt() * deviations;
        let rank = (normal_cdf((gaussian - 0.5) / DEVIATION) * sorted.len() as f32) as usize;
        sorted[rank.min(sorted.len() - 1)]
    };
    (0..POINTS).map(original_value).sum::<f32>() / POINTS as f32
}

fn quantize(image: &FloatImage) -> QuantizedImage {
    let codes = |pixel: &Vec4| pixel.to_array().map(|value| (value * 255.0 + 0.5) as u8);
    QuantizedImage::from_rgba(
        image.size,
        Usage::Color { alpha: true },
        image.pixels.iter().map(codes),
    )
}

/// Builds the Gaussian texture from linear colour and height, with the inverse table embedded as
/// its companion texture.
pub(super) fn bake(mut level: FloatImage, shape: TextureShape, encoding: Encoding) -> Baked {
    let side = shape.width;
    if level.size != (side, side) {
        level = resample(&level, (side, side), UpscaleFilter::Lanczos);
    }
    let quantiles: Vec<f32> = (0..=QUANTILE_STEPS)
        .map(|step| quantile((step as f32 + 0.5) / (QUANTILE_STEPS + 1) as f32))
        .collect();
    let sorted_channels = [0, 1, 2, 3].map(|channel| gaussianize(&mut level, channel, &quantiles));
    let full_variance = variance(&level);
    let mut mips = Vec::new();
    let mut table = Vec::new();
    for mip in 0..shape.max_mip_count() {
        let lost_fraction = (1.0 - variance(&level) / (full_variance + 1e-12)).max(Vec4::ZERO);
        let lost_variance = lost_fraction * DEVIATION * DEVIATION;
        for column in 0..COLUMNS {
            for (channel, sorted) in sorted_channels.iter().enumerate() {
                let entry = inverse_entry(column, lost_variance[channel], sorted, &quantiles);
                table.extend(f16::from_f32(entry).to_le_bytes());
            }
        }
        mips.push(quantize(&level));
        level = resample(&level, shape.mip_size(mip + 1), UpscaleFilter::Lanczos);
    }
    let table_shape = TextureShape {
        format: TextureFormat::Rgba16Float,
        width: COLUMNS,
        height: shape.max_mip_count(),
        faces: 1,
    };
    // This format only selects the BC7 encoder. The texture is stored as linear BC7.
    Baked {
        companion: Some(Texture::write(table_shape, vec![table])),
        ..Baked::of_levels(shape, mips, encoding)
    }
}
