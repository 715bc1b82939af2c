//! The colour and height of a terrain layer, and their plain form for pixel art.

use cookhouse_formats::texture::TextureShape;
use cookhouse_math::color::luminance;
use glam::Vec4;
use image::{DynamicImage, Rgba};

use super::params::Usage;
use super::pixel_art;
use super::resample::{FloatImage, UpscaleFilter, resample};
use super::texels::QuantizedImage;
use crate::decode::holds_floats;
use crate::srgb::{srgb_code, srgb_to_linear};

/// Converts an image to linear colour, with height in alpha. An image without alpha uses its
/// brightness as the height.
pub(super) fn color_and_height(image: DynamicImage) -> FloatImage {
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
        // Dividing by 257 maps 16-bit values to the range from 0 to 255.
        let table: Vec<f32> = (0..=u16::MAX)
            .map(|encoded| srgb_to_linear(f64::from(encoded) / 257.0))
            .collect();
        let to_linear = |encoded: u16| table[usize::from(encoded)];
        let texel = |&Rgba([r, g, b, a]): &Rgba<u16>| {
            Vec4::new(
                to_linear(r),
                to_linear(g),
                to_linear(b),
                f32::from(a) / 65_535.0,
            )
        };
        image.into_rgba16().pixels().map(texel).collect()
    };
    if pixels.iter().all(|pixel| pixel.w == 1.0) {
        for pixel in pixels.iter_mut() {
            pixel.w = luminance(pixel.truncate()).sqrt();
        }
    }
    FloatImage { size, pixels }
}

/// Converts linear colour and height to sRGB values and an 8-bit height.
pub(super) fn quantize(image: &FloatImage) -> QuantizedImage {
    let codes = |pixel: &Vec4| {
        let [red, green, blue] = pixel.truncate().to_array().map(srgb_code);
        [red, green, blue, (pixel.w * 255.0 + 0.5) as u8]
    };
    QuantizedImage::from_rgba(
        image.size,
        Usage::Color { alpha: true },
        image.pixels.iter().map(codes),
    )
}

/// Builds a terrain layer's texture that keeps its exact texels. It lacks the inverse table that
/// `gaussian.rs` embeds, which tells the player that it holds sRGB values and simply repeats.
pub(super) fn pixel_art_levels(image: &FloatImage, shape: TextureShape) -> Vec<QuantizedImage> {
    let side = shape.width;
    let mut linear = FloatImage {
        size: (side, side),
        pixels: pixel_art::repeat_texels(&image.pixels, image.size, side),
    };
    let mut levels = Vec::new();
    for mip in 0..shape.max_mip_count() {
        levels.push(quantize(&linear));
        linear = resample(&linear, shape.mip_size(mip + 1), UpscaleFilter::Lanczos);
    }
    levels
}
