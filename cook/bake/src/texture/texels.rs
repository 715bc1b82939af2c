//! Converts between stored integer values and linear values that may be averaged.

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::TextureGuess;
use glam::{Vec3, Vec4};
use image::{DynamicImage, Primitive};
use rayon::prelude::*;

use super::normals::Convention;
use super::params::Usage;
use super::resample::{FloatImage, RowSource, Size};
use crate::decode::{has_over_8_bits, holds_floats};
use crate::srgb::{SRGB_TO_LINEAR, srgb_code};

/// Added to opacity when it weights colour, so that wholly clear regions keep a colour too.
const CLEAR_WEIGHT: f32 = 1e-6;

/// The highest 16-bit value.
const MAX_16_BIT: f32 = 65_535.0;

fn encode_unorm8(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// One mip before compression, as integer values. A mask is in the first channel.
#[derive(Clone)]
pub(super) struct QuantizedImage {
    pub(super) size: Size,
    pub(super) usage: Usage,
    pub(super) pixels: Vec<[u8; 4]>,
    /// The pixels in 16 bits, for normals or a mask whose source has more than 8.
    pub(super) pixels_16: Option<Vec<[u16; 4]>>,
}

/// Moves a mask's channel to the front and drops unwanted alpha. Returns the usage as resolved from
/// the pixels.
fn select_channels<T: Primitive + Send + Sync>(pixels: &mut [[T; 4]], usage: Usage) -> Usage {
    let one = T::DEFAULT_MAX_VALUE;
    let translucent = pixels.par_iter().any(|pixel| pixel[3] < one);
    let usage = match usage {
        Usage::Color { alpha } => Usage::Color {
            alpha: alpha && translucent,
        },
        Usage::Mask(Channel::Coverage) if translucent => Usage::Mask(Channel::Alpha),
        other => other,
    };
    pixels.par_iter_mut().for_each(|pixel| match usage {
        Usage::Color { alpha: false } => pixel[3] = one,
        Usage::Mask(Channel::Green) => pixel[0] = pixel[1],
        Usage::Mask(Channel::Blue) => pixel[0] = pixel[2],
        Usage::Mask(Channel::Alpha) => pixel[0] = pixel[3],
        Usage::Mask(Channel::InverseRed) => pixel[0] = one - pixel[0],
        Usage::Mask(Channel::InverseAlpha) => pixel[0] = one - pixel[3],
        _ => {}
    });
    usage
}

/// Float files hold normals either signed, from -1 to 1, or biased, from 0 to 1.
fn biased_normals(image: DynamicImage) -> DynamicImage {
    let mut normals = image.into_rgb32f();
    let mean_x_and_y = normals
        .pixels()
        .map(|normal| f64::from(normal[0] + normal[1]))
        .sum::<f64>()
        / (2.0 * f64::from(normals.width()) * f64::from(normals.height()));
    // X and Y average about 0 in a signed map, and about 0.5 in a biased one.
    if mean_x_and_y < 0.25 && normals.iter().any(|&value| value < 0.0) {
        for value in normals.iter_mut() {
            *value = *value * 0.5 + 0.5;
        }
    }
    normals.into()
}

impl QuantizedImage {
    pub(super) fn from_image(mut image: DynamicImage, usage: Usage) -> Self {
        let size = (image.width(), image.height());
        if usage == Usage::Normal && holds_floats(&image) {
            image = biased_normals(image);
        }
        if has_over_8_bits(&image) && !matches!(usage, Usage::Color { .. }) {
            let mut pixels_16: Vec<[u16; 4]> = image.into_rgba16().as_chunks().0.to_vec();
            let usage = select_channels(&mut pixels_16, usage);
            let pixels = pixels_16
                .par_iter()
                .map(|pixel| pixel.map(|code| encode_unorm8(f32::from(code) / MAX_16_BIT)))
                .collect();
            return Self {
                size,
                usage,
                pixels,
                pixels_16: Some(pixels_16),
            };
        }
        // Float files store linear values; integer files are already sRGB.
        let mut pixels: Vec<[u8; 4]> = if holds_floats(&image) {
            let code = |&[r, g, b, a]: &[f32; 4]| {
                [srgb_code(r), srgb_code(g), srgb_code(b), encode_unorm8(a)]
            };
            image
                .into_rgba32f()
                .as_chunks()
                .0
                .par_iter()
                .map(code)
                .collect()
        } else {
            image.into_rgba8().as_chunks().0.to_vec()
        };
        let usage = select_channels(&mut pixels, usage);
        Self {
            size,
            usage,
            pixels,
            pixels_16: None,
        }
    }

    pub(super) fn from_linear(linear: &FloatImage, usage: Usage, with_16_bits: bool) -> Self {
        let unorm = |value: Vec4| match usage {
            Usage::Normal => (value.truncate().normalize_or(Vec3::Z) * 0.5 + 0.5)
                .extend(1.0)
                .to_array(),
            _ => [value.x, 0.0, 0.0, 1.0],
        };
        let code = |&value: &Vec4| match usage {
            Usage::Color { .. } => {
                let [r, g, b] = (value.truncate() / (value.w.max(0.0) + CLEAR_WEIGHT))
                    .to_array()
                    .map(srgb_code);
                [r, g, b, encode_unorm8(value.w)]
            }
            _ => unorm(value).map(encode_unorm8),
        };
        let encode_16 =
            |&value: &Vec4| unorm(value).map(|channel| (channel * MAX_16_BIT + 0.5) as u16);
        Self {
            size: linear.size,
            usage,
            pixels: linear.pixels.par_iter().map(code).collect(),
            pixels_16: with_16_bits.then(|| linear.pixels.par_iter().map(encode_16).collect()),
        }
    }

    pub(super) fn invert_green(&mut self) {
        self.pixels
            .par_iter_mut()
            .for_each(|pixel| pixel[1] = !pixel[1]);
        if let Some(pixels_16) = &mut self.pixels_16 {
            pixels_16
                .par_iter_mut()
                .for_each(|pixel| pixel[1] = !pixel[1]);
        }
    }
}

impl RowSource for QuantizedImage {
    fn size(&self) -> Size {
        self.size
    }

    fn row(&self, y: usize, out: &mut [Vec4]) {
        let table = &*SRGB_TO_LINEAR;
        for (value, index) in out.iter_mut().zip(y * self.size.0 as usize..) {
            let pixel = self.pixels[index];
            let unorm = match &self.pixels_16 {
                Some(pixels_16) => Vec4::from(pixels_16[index].map(f32::from)) / MAX_16_BIT,
                None => Vec4::from(pixel.map(f32::from)) / 255.0,
            };
            *value = match self.usage {
                Usage::Color { .. } => {
                    let light =
                        Vec3::from([0, 1, 2].map(|channel| table[usize::from(pixel[channel])]));
                    (light * (unorm.w + CLEAR_WEIGHT)).extend(unorm.w)
                }
                // Z is rebuilt as the shader rebuilds it, so two-channel maps filter correctly too.
                Usage::Normal => {
                    let slope = unorm.truncate().truncate() * 2.0 - 1.0;
                    slope
                        .extend((1.0 - slope.length_squared()).max(0.0).sqrt())
                        .extend(0.0)
                }
                _ => unorm,
            };
        }
    }
}

/// Returns the largest mip, with the green of normals pointing up.
pub(super) fn quantize_source(
    image: DynamicImage,
    usage: Usage,
    convention: Convention,
) -> (QuantizedImage, Option<TextureGuess>) {
    let mut source = QuantizedImage::from_image(image, usage);
    if usage != Usage::Normal {
        return (source, None);
    }
    let (flip, guess) = convention.decide(&source);
    if flip {
        source.invert_green();
    }
    (source, guess)
}
