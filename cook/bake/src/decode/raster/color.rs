//! Converts a raster's bands to red, green, blue and straight alpha.

use glam::{Vec3, Vec4};
use image::{DynamicImage, ImageBuffer};
use rayon::prelude::*;
use tiff::tags::SampleFormat;

use super::bands::Raster;
use crate::BakeError;
use crate::decode::error::image_error;

/// The colour space of an image's leading bands (channels).
pub(in crate::decode) enum ColorModel {
    Grey,
    /// Greyscale in which 0 is white.
    InverseGrey,
    Rgb,
    Palette(Vec<[u8; 4]>),
    /// CMYK in which 0 is no ink.
    Cmyk,
    /// CMYK in which 0 is full ink.
    InverseCmyk,
    YCbCr(YCbCr),
}

/// The YCbCr colour space, as section 21 of TIFF 6.0 defines it.
pub(in crate::decode) struct YCbCr {
    /// The weights of red, green and blue in luma.
    pub(in crate::decode) weights: [f32; 3],
    /// Each band's values for its zero and its maximum.
    pub(in crate::decode) references: [[f32; 2]; 3],
}

/// The meaning of the band that follows the colour bands.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::decode) enum Alpha {
    None,
    Straight,
    /// The colour has been blended over black.
    Premultiplied,
    /// The colour has been blended over white.
    WhiteMatte,
}

impl YCbCr {
    fn to_rgb(&self, raw_values: &[f32]) -> Vec3 {
        let scaled = |band: usize| {
            let [zero, max] = self.references[band];
            (raw_values[band] - zero) / (max - zero)
        };
        let [red_weight, green_weight, blue_weight] = self.weights;
        let chroma_range = 127.0 / 255.0;
        let luma = scaled(0);
        let blue = luma + scaled(1) * chroma_range * (2.0 - 2.0 * blue_weight);
        let red = luma + scaled(2) * chroma_range * (2.0 - 2.0 * red_weight);
        Vec3::new(
            red,
            (luma - red_weight * red - blue_weight * blue) / green_weight,
            blue,
        )
    }
}

impl ColorModel {
    pub(in crate::decode) fn bands(&self) -> usize {
        match self {
            Self::Grey | Self::InverseGrey | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr(_) => 3,
            Self::Cmyk | Self::InverseCmyk => 4,
        }
    }

    /// Converts one pixel's values to RGBA. `normalize` maps a value to the range from 0 to 1.
    fn to_rgba(&self, raw_values: &[f32], normalize: impl Fn(f32) -> f32) -> Vec4 {
        let first_three = || Vec3::from_slice(raw_values).map(&normalize);
        let color = match self {
            Self::Grey => Vec3::splat(normalize(raw_values[0])),
            Self::InverseGrey => Vec3::splat(1.0 - normalize(raw_values[0])),
            Self::Rgb => first_three(),
            Self::Cmyk => (1.0 - first_three()) * (1.0 - normalize(raw_values[3])),
            Self::InverseCmyk => first_three() * normalize(raw_values[3]),
            Self::YCbCr(space) => space.to_rgb(raw_values),
            Self::Palette(colors) => {
                return Vec4::from(colors[raw_values[0] as usize].map(f32::from)) / 255.0;
            }
        };
        color.extend(1.0)
    }
}

impl Alpha {
    /// Recovers the straight colour from one that was premultiplied or matted.
    fn unblend(self, color: Vec3, opacity: f32) -> Vec3 {
        match self {
            Self::Premultiplied if opacity > 0.0 => color / opacity,
            Self::WhiteMatte if opacity > 0.0 => (color - (1.0 - opacity)) / opacity,
            _ => color,
        }
    }
}

impl Raster {
    /// Converts the raster to an image of 8 bits, 16 bits or floats: whichever keeps its precision.
    pub(in crate::decode) fn to_image(
        &self,
        model: &ColorModel,
        alpha: Alpha,
    ) -> Result<DynamicImage, BakeError> {
        if self.bands < model.bands() + usize::from(alpha != Alpha::None) {
            return Err(image_error(format!(
                "its colours need more than its {} channels",
                self.bands
            )));
        }
        if let ColorModel::Palette(colors) = model
            && (self.format != SampleFormat::Uint || colors.len() as f64 <= self.value_range()[1])
        {
            return Err(image_error("its palette does not fit its indices"));
        }
        let (width, height) = self.size;
        let image = if self.format == SampleFormat::IEEEFP {
            let samples = self.convert(model, alpha, |value| value);
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba32F)
        } else if self.bits > 8 {
            let samples = self.convert(model, alpha, |value| (value * 65_535.0 + 0.5) as u16);
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba16)
        } else {
            let samples = self.convert(model, alpha, |value| (value * 255.0 + 0.5) as u8);
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8)
        };
        Ok(image.expect("there are four samples for each pixel"))
    }

    fn convert<T: Copy + Default + Send>(
        &self,
        model: &ColorModel,
        alpha: Alpha,
        store: impl Fn(f32) -> T + Sync,
    ) -> Vec<T> {
        let width = self.size.0 as usize;
        let bands = model.bands() + usize::from(alpha != Alpha::None);
        let [lowest, highest] = self.value_range().map(|raw_value| raw_value as f32);
        let normalize = |raw_value: f32| (raw_value - lowest) / (highest - lowest);
        let mut pixels = vec![[T::default(); 4]; width * self.size.1 as usize];
        pixels
            .par_chunks_mut(width)
            .enumerate()
            .for_each(|(y, row)| {
                let mut planes = vec![0.0; width * bands];
                for (band, plane) in planes.chunks_mut(width).enumerate() {
                    self.read_row(band, y, 0.0, plane);
                }
                let mut raw_values = vec![0.0; bands];
                for (x, pixel) in row.iter_mut().enumerate() {
                    for (band, raw_value) in raw_values.iter_mut().enumerate() {
                        *raw_value = planes[band * width + x];
                    }
                    let mut color = model.to_rgba(&raw_values, normalize);
                    if alpha != Alpha::None {
                        let opacity = normalize(raw_values[bands - 1]);
                        color = alpha.unblend(color.truncate(), opacity).extend(opacity);
                    }
                    *pixel = color.to_array().map(&store);
                }
            });
        pixels.into_flattened()
    }
}
