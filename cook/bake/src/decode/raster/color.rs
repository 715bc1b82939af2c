//! Converts a raster's bands to red, green, blue and straight alpha.

use glam::{Vec3, Vec4};
use image::{DynamicImage, ImageBuffer};
use rayon::prelude::*;
use tiff::tags::SampleFormat;

use super::bands::Raster;
use crate::BakeError;
use crate::decode::error::image_error;
use crate::decode::inks::Inks;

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

/// A raster, with the meaning of its bands.
pub(in crate::decode) struct ColorRaster {
    raster: Raster,
    model: ColorModel,
    alpha: Alpha,
    /// The lowest and the highest value that the sample type can hold, or 0 and 1 for floats.
    value_range: [f32; 2],
}

impl ColorRaster {
    /// Fails if the raster has too few bands for `model` and `alpha`, or if its samples cannot
    /// index the palette.
    pub(in crate::decode) fn new(
        raster: Raster,
        model: ColorModel,
        alpha: Alpha,
    ) -> Result<Self, BakeError> {
        if raster.bands < model.bands() + usize::from(alpha != Alpha::None) {
            return Err(image_error(format!(
                "its colours need more than its {} channels",
                raster.bands
            )));
        }
        if let ColorModel::Palette(colors) = &model
            && (raster.format != SampleFormat::Uint
                || colors.len() as f64 <= raster.value_range()[1])
        {
            return Err(image_error("its palette does not fit its indices"));
        }
        Ok(Self {
            value_range: raster.value_range().map(|value| value as f32),
            raster,
            model,
            alpha,
        })
    }

    /// Converts the raster to an image of 8 bits, 16 bits or floats: whichever keeps its precision.
    pub(in crate::decode) fn to_image(&self) -> DynamicImage {
        let (width, height) = self.raster.size;
        let color = |raw_values: &[f32]| self.color(raw_values).to_array();
        let image = if self.raster.format == SampleFormat::IEEEFP {
            let samples = self.convert(color).into_flattened();
            ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba32F)
        } else if self.raster.bits > 8 {
            let pixels = self.convert(|raw_values| color(raw_values).map(to_16_bits));
            ImageBuffer::from_raw(width, height, pixels.into_flattened())
                .map(DynamicImage::ImageRgba16)
        } else {
            let pixels = self.convert(|raw_values| color(raw_values).map(to_8_bits));
            ImageBuffer::from_raw(width, height, pixels.into_flattened())
                .map(DynamicImage::ImageRgba8)
        };
        image.expect("there are four samples for each pixel")
    }

    /// Returns `None` if the raster is not in CMYK.
    pub(in crate::decode) fn to_inks(&self) -> Option<Vec<Inks>> {
        let is_inverted = match self.model {
            ColorModel::Cmyk => false,
            ColorModel::InverseCmyk => true,
            _ => return None,
        };
        Some(self.convert(|raw_values| {
            let mut inks = Vec4::from_slice(raw_values).map(|value| self.normalize(value));
            if is_inverted {
                inks = 1.0 - inks;
            }
            // Blending over white paper scales the inks, just as premultiplying does.
            if matches!(self.alpha, Alpha::Premultiplied | Alpha::WhiteMatte) {
                inks /= self.normalize(raw_values[4]).max(f32::MIN_POSITIVE);
            }
            inks.to_array().map(to_8_bits)
        }))
    }

    /// Maps a sample to the range from 0 to 1.
    fn normalize(&self, raw_value: f32) -> f32 {
        let [lowest, highest] = self.value_range;
        (raw_value - lowest) / (highest - lowest)
    }

    /// One pixel's colour and straight alpha.
    fn color(&self, raw_values: &[f32]) -> Vec4 {
        let color = self
            .model
            .to_rgba(raw_values, |value| self.normalize(value));
        if self.alpha == Alpha::None {
            return color;
        }
        let opacity = self.normalize(raw_values[self.model.bands()]);
        self.alpha
            .unblend(color.truncate(), opacity)
            .extend(opacity)
    }

    /// Calls `convert_pixel` with each pixel's colour bands and alpha.
    fn convert<T: Copy + Default + Send>(
        &self,
        convert_pixel: impl Fn(&[f32]) -> [T; 4] + Sync,
    ) -> Vec<[T; 4]> {
        let raster = &self.raster;
        let width = raster.size.0 as usize;
        let bands = self.model.bands() + usize::from(self.alpha != Alpha::None);
        let mut pixels = vec![[T::default(); 4]; width * raster.size.1 as usize];
        pixels
            .par_chunks_mut(width)
            .enumerate()
            .for_each(|(y, row)| {
                let mut planes = vec![0.0; width * bands];
                for (band, plane) in planes.chunks_mut(width).enumerate() {
                    raster.read_row(band, y, 0.0, plane);
                }
                let mut raw_values = vec![0.0; bands];
                for (x, pixel) in row.iter_mut().enumerate() {
                    for (band, raw_value) in raw_values.iter_mut().enumerate() {
                        *raw_value = planes[band * width + x];
                    }
                    *pixel = convert_pixel(&raw_values);
                }
            });
        pixels
    }
}

fn to_8_bits(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

fn to_16_bits(value: f32) -> u16 {
    (value * 65_535.0 + 0.5) as u16
}
