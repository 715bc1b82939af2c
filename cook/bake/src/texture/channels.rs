//! Takes the channels that a texture needs out of a decoded image.

use std::borrow::Cow;
use std::sync::Arc;

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::TextureGuess;
use image::{DynamicImage, Primitive};
use rayon::prelude::*;

use super::normals::Convention;
use super::params::Usage;
use super::texels::{QuantizedImage, Sample, Samples};
use crate::decode::{has_over_8_bits, holds_floats};
use crate::srgb::srgb_code;

const TEXELS_PER_TASK: usize = 1 << 16;

/// Returns the largest mip, with the green of normals pointing up. If nothing else uses the image,
/// the mip takes over its memory.
pub(super) fn quantize_source(
    image: Arc<DynamicImage>,
    usage: Usage,
    convention: Convention,
) -> (QuantizedImage, Option<TextureGuess>) {
    let mut source = quantize(with_integers(image, usage), usage);
    if usage != Usage::Normal {
        return (source, None);
    }
    let (flip, guess) = convention.decide(&source);
    if flip {
        source.invert_green();
    }
    (source, guess)
}

/// Converts colour to 8 bits, and other floats to 16.
fn with_integers(image: Arc<DynamicImage>, usage: Usage) -> Arc<DynamicImage> {
    let is_color = matches!(usage, Usage::Color { .. });
    let converted = match (holds_floats(&image), usage) {
        (true, Usage::Normal) => biased_normals(&image).into_rgb16().into(),
        // Float files store linear values; integer files are already sRGB.
        (true, Usage::Color { .. }) => {
            let linear = image.to_rgba32f();
            let code = |&[r, g, b, a]: &[f32; 4]| {
                [srgb_code(r), srgb_code(g), srgb_code(b), u8::of_unit(a)]
            };
            let codes: Vec<[u8; 4]> = linear.as_chunks().0.par_iter().map(code).collect();
            let encoded =
                image::RgbaImage::from_raw(image.width(), image.height(), codes.into_flattened());
            encoded.expect("the sizes agree").into()
        }
        (true, _) => image.to_rgba16().into(),
        _ if is_color && has_over_8_bits(&image) => image.to_rgba8().into(),
        _ => return image,
    };
    Arc::new(converted)
}

/// Float files hold normals either signed, from -1 to 1, or biased, from 0 to 1.
fn biased_normals(image: &DynamicImage) -> DynamicImage {
    let mut normals = image.to_rgb32f();
    let sum: f64 = normals
        .pixels()
        .map(|normal| f64::from(normal[0] + normal[1]))
        .sum();
    let mean_x_and_y = sum / (2.0 * f64::from(normals.width()) * f64::from(normals.height()));
    // X and Y average about 0 in a signed map, and about 0.5 in a biased one.
    if mean_x_and_y < 0.25 && normals.iter().any(|&value| value < 0.0) {
        for value in normals.iter_mut() {
            *value = *value * 0.5 + 0.5;
        }
    }
    normals.into()
}

fn quantize(image: Arc<DynamicImage>, usage: Usage) -> QuantizedImage {
    let size = (image.width(), image.height());
    let stride = usize::from(image.color().channel_count());
    let of_bytes = |bytes| {
        let (usage, bytes) = select(bytes, stride, usage);
        (usage, Samples::Bytes(bytes))
    };
    let of_words = |words| {
        let (usage, words) = select(words, stride, usage);
        (usage, Samples::Words(words))
    };
    let shared;
    let (usage, samples) = match Arc::try_unwrap(image) {
        Ok(DynamicImage::ImageLuma16(image)) => of_words(image.into_raw().into()),
        Ok(DynamicImage::ImageLumaA16(image)) => of_words(image.into_raw().into()),
        Ok(DynamicImage::ImageRgb16(image)) => of_words(image.into_raw().into()),
        Ok(DynamicImage::ImageRgba16(image)) => of_words(image.into_raw().into()),
        Ok(image) => of_bytes(image.into_bytes().into()),
        Err(image) => {
            shared = image;
            match shared.as_flat_samples_u16() {
                Some(words) => of_words(words.samples.into()),
                None => of_bytes(shared.as_bytes().into()),
            }
        }
    };
    QuantizedImage {
        size,
        usage,
        samples,
    }
}

/// Returns the usage as resolved from the texels, and its channels. `stride` is 1 or 2 for a grey
/// image and 3 or 4 for a coloured one, and is even if there is alpha.
fn select<T: Primitive + Sample>(
    samples: Cow<[T]>,
    stride: usize,
    usage: Usage,
) -> (Usage, Vec<T>) {
    let one = T::DEFAULT_MAX_VALUE;
    let alpha = stride - 1;
    let has_alpha = stride.is_multiple_of(2);
    let is_translucent = || {
        has_alpha
            && samples
                .par_chunks_exact(stride)
                .any(|texel| texel[alpha] < one)
    };
    let usage = match usage {
        Usage::Color { alpha } => Usage::Color {
            alpha: alpha && is_translucent(),
        },
        Usage::Mask(Channel::Coverage) if is_translucent() => Usage::Mask(Channel::Alpha),
        other => other,
    };
    let [red, green, blue] = if stride < 3 { [0; 3] } else { [0, 1, 2] };
    let mut selected = match usage {
        Usage::Mask(Channel::Alpha | Channel::InverseAlpha) if !has_alpha => {
            vec![one; samples.len() / stride]
        }
        Usage::Mask(Channel::Alpha | Channel::InverseAlpha) => pick(samples, stride, [alpha]),
        Usage::Mask(Channel::Green) => pick(samples, stride, [green]),
        Usage::Mask(Channel::Blue) => pick(samples, stride, [blue]),
        Usage::Mask(_) => pick(samples, stride, [red]),
        Usage::Normal => pick(samples, stride, [red, green]),
        Usage::Color { alpha: true } => pick(samples, stride, [red, green, blue, alpha]),
        _ => pick(samples, stride, [red, green, blue]),
    };
    if matches!(
        usage,
        Usage::Mask(Channel::InverseRed | Channel::InverseAlpha)
    ) {
        selected
            .par_iter_mut()
            .for_each(|value| *value = one - *value);
    }
    (usage, selected)
}

/// Keeps these channels of each texel of `stride` samples.
fn pick<T: Sample, const N: usize>(
    samples: Cow<[T]>,
    stride: usize,
    channels: [usize; N],
) -> Vec<T> {
    if channels.into_iter().eq(0..stride) {
        return samples.into_owned();
    }
    let count = samples.len() / stride;
    match samples {
        Cow::Owned(mut samples) if N <= stride => {
            for texel in 0..count {
                let picked = channels.map(|channel| samples[texel * stride + channel]);
                samples[texel * N..][..N].copy_from_slice(&picked);
            }
            samples.truncate(count * N);
            samples.shrink_to_fit();
            samples
        }
        samples => {
            let mut picked = vec![T::default(); count * N];
            let tasks = picked
                .as_chunks_mut::<N>()
                .0
                .par_chunks_mut(TEXELS_PER_TASK);
            tasks
                .zip(samples.par_chunks(TEXELS_PER_TASK * stride))
                .for_each(|(picked, samples)| {
                    for (picked, texel) in picked.iter_mut().zip(samples.chunks_exact(stride)) {
                        *picked = channels.map(|channel| texel[channel]);
                    }
                });
            picked
        }
    }
}
