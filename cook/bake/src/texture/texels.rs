//! Converts between stored integer values and linear values that may be averaged.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::params::Usage;
use super::resample::{BAND_ROWS, RowSource, Size, halve_texels};
use crate::srgb::SrgbTables;

/// Added to opacity when it weights colour, so that wholly clear regions keep a colour too.
const CLEAR_WEIGHT: f32 = 1e-6;

/// An 8-bit or a 16-bit value.
pub(super) trait Sample: Copy + Default + PartialEq + Send + Sync + Into<f32> {
    const MAX: f32;

    /// Rounds a value from 0 to 1.
    fn of_unit(value: f32) -> Self;
}

impl Sample for u8 {
    const MAX: f32 = 255.0;

    #[inline(always)]
    fn of_unit(value: f32) -> Self {
        (value * <Self as Sample>::MAX + 0.5) as Self
    }
}

impl Sample for u16 {
    const MAX: f32 = 65_535.0;

    #[inline(always)]
    fn of_unit(value: f32) -> Self {
        (value * <Self as Sample>::MAX + 0.5) as Self
    }
}

#[derive(Clone)]
pub(super) enum Samples {
    Bytes(Vec<u8>),
    /// Normals or a mask whose source has more than 8 bits.
    Words(Vec<u16>),
}

/// One mip before compression. It has only the [channels](Usage::channels) that its usage needs.
#[derive(Clone)]
pub(super) struct QuantizedImage {
    pub(super) size: Size,
    pub(super) usage: Usage,
    pub(super) samples: Samples,
}

impl Usage {
    /// The number of values in each texel of a [`QuantizedImage`].
    pub(super) fn channels(self) -> usize {
        match self {
            Self::Mask(_) => 1,
            Self::Normal => 2,
            Self::Color { alpha: true } => 4,
            _ => 3,
        }
    }
}

impl QuantizedImage {
    pub(super) fn from_rgba(
        size: Size,
        usage: Usage,
        pixels: impl IntoIterator<Item = [u8; 4]>,
    ) -> Self {
        let mut bytes = Vec::new();
        for pixel in pixels {
            bytes.extend(&pixel[..usage.channels()]);
        }
        Self {
            size,
            usage,
            samples: Samples::Bytes(bytes),
        }
    }

    pub(super) fn texel_count(&self) -> usize {
        self.size.0 as usize * self.size.1 as usize
    }

    /// One texel in 8 bits. Colours that it lacks are 0, and an alpha that it lacks is 255.
    #[inline]
    pub(super) fn rgba(&self, texel: usize) -> [u8; 4] {
        let channels = self.usage.channels();
        let mut rgba = [0, 0, 0, 255];
        for (value, index) in rgba
            .iter_mut()
            .zip(texel * channels..(texel + 1) * channels)
        {
            *value = match &self.samples {
                Samples::Bytes(bytes) => bytes[index],
                Samples::Words(words) => narrowed(words[index]),
            };
        }
        rgba
    }

    /// Every texel, as [`Self::rgba`] gives it.
    pub(super) fn all_rgba(&self) -> impl Iterator<Item = [u8; 4]> {
        (0..self.texel_count()).map(|texel| self.rgba(texel))
    }

    /// The samples, which lose any bits beyond 8.
    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        if let Samples::Words(words) = &self.samples {
            self.samples = Samples::Bytes(words.par_iter().map(|&word| narrowed(word)).collect());
        }
        match &mut self.samples {
            Samples::Bytes(bytes) => bytes,
            Samples::Words(_) => unreachable!("the samples have just been narrowed"),
        }
    }

    pub(super) fn is_flat(&self) -> bool {
        let channels = self.usage.channels();
        match &self.samples {
            Samples::Bytes(bytes) => bytes[channels..] == bytes[..bytes.len() - channels],
            Samples::Words(words) => words[channels..] == words[..words.len() - channels],
        }
    }

    /// Rounds linear values to the usage and the precision of this image.
    pub(super) fn like(&self, linear: &dyn RowSource) -> Self {
        let srgb = SrgbTables::get();
        let color = |value: Vec4| {
            let light = value / (value.w.max(0.0) + CLEAR_WEIGHT);
            [srgb.code(light.x), srgb.code(light.y), srgb.code(light.z)]
        };
        let color_and_alpha = |value: Vec4| {
            let [red, green, blue] = color(value);
            [red, green, blue, u8::of_unit(value.w)]
        };
        let samples = match (&self.samples, self.usage) {
            (Samples::Bytes(_), Usage::Color { alpha: true }) => {
                Samples::Bytes(convert(linear, color_and_alpha))
            }
            (Samples::Bytes(_), Usage::Color { alpha: false }) => {
                Samples::Bytes(convert(linear, color))
            }
            (Samples::Bytes(_), usage) => Samples::Bytes(round_data(linear, usage)),
            (Samples::Words(_), usage) => Samples::Words(round_data(linear, usage)),
        };
        Self {
            size: linear.size(),
            usage: self.usage,
            samples,
        }
    }

    pub(super) fn invert_green(&mut self) {
        match &mut self.samples {
            Samples::Bytes(bytes) => bytes
                .par_chunks_exact_mut(2)
                .for_each(|normal| normal[1] = !normal[1]),
            Samples::Words(words) => words
                .par_chunks_exact_mut(2)
                .for_each(|normal| normal[1] = !normal[1]),
        }
    }
}

fn narrowed(word: u16) -> u8 {
    u8::of_unit(f32::from(word) / <u16 as Sample>::MAX)
}

/// Converts every pixel of an image to `N` values.
pub(super) fn convert<T: Copy + Default + Send, const N: usize>(
    linear: &dyn RowSource,
    convert: impl Fn(Vec4) -> [T; N] + Sync,
) -> Vec<T> {
    let (width, height) = linear.size();
    let mut samples = vec![T::default(); N * width as usize * height as usize];
    let bands = samples
        .as_chunks_mut::<N>()
        .0
        .par_chunks_mut(width as usize * BAND_ROWS);
    bands
        .enumerate()
        .for_each_init(Vec::new, |scratch, (band, out)| {
            let pixels = linear.view(band * BAND_ROWS, out.len(), scratch);
            for (out, &pixel) in out.iter_mut().zip(pixels) {
                *out = convert(pixel);
            }
        });
    samples
}

/// Rounds normals or a mask.
fn round_data<T: Sample>(linear: &dyn RowSource, usage: Usage) -> Vec<T> {
    if usage != Usage::Normal {
        return convert(linear, |value| [T::of_unit(value.x)]);
    }
    convert(linear, |value| {
        // The library's normalisation would use a portable square root, which is much slower.
        let length = (value.x * value.x + value.y * value.y + value.z * value.z).sqrt();
        let scale = 0.5 / length.max(f32::MIN_POSITIVE);
        [
            T::of_unit(value.x * scale + 0.5),
            T::of_unit(value.y * scale + 0.5),
        ]
    })
}

/// Reads normals or a mask as floats.
fn read_data<T: Sample>(samples: &[T], usage: Usage, texels: Range<usize>, out: &mut [Vec4]) {
    if usage != Usage::Normal {
        for (value, &sample) in out.iter_mut().zip(&samples[texels]) {
            *value = Vec4::splat(sample.into() * (1.0 / T::MAX));
        }
        return;
    }
    for (value, &[x, y]) in out.iter_mut().zip(&samples.as_chunks().0[texels]) {
        // Z is rebuilt as the shader rebuilds it, so two-channel maps filter correctly too.
        let slope = Vec2::new(x.into(), y.into()) * (2.0 / T::MAX) - 1.0;
        *value = Vec4::new(
            slope.x,
            slope.y,
            (1.0 - slope.length_squared()).max(0.0).sqrt(),
            0.0,
        );
    }
}

impl RowSource for QuantizedImage {
    fn size(&self) -> Size {
        self.size
    }

    fn rows(&self, top: usize, out: &mut [Vec4]) {
        let first = top * self.size.0 as usize;
        let texels = first..first + out.len();
        let srgb = SrgbTables::get();
        let light =
            |red, green, blue| Vec3::new(srgb.linear(red), srgb.linear(green), srgb.linear(blue));
        match (&self.samples, self.usage) {
            (Samples::Bytes(bytes), Usage::Color { alpha: true }) => {
                for (value, &[red, green, blue, alpha]) in
                    out.iter_mut().zip(&bytes.as_chunks().0[texels])
                {
                    let opacity = f32::from(alpha) / 255.0;
                    *value = (light(red, green, blue) * (opacity + CLEAR_WEIGHT)).extend(opacity);
                }
            }
            (Samples::Bytes(bytes), Usage::Color { alpha: false }) => {
                for (value, &[red, green, blue]) in out.iter_mut().zip(&bytes.as_chunks().0[texels])
                {
                    *value = light(red, green, blue).extend(1.0);
                }
            }
            (Samples::Bytes(bytes), usage) => read_data(bytes, usage, texels, out),
            (Samples::Words(words), usage) => read_data(words, usage, texels, out),
        }
    }

    /// The commonest images are averaged as they are read, which spares writing their floats.
    fn halve(&self, top: usize, out: &mut [Vec4], scratch: &mut Vec<Vec4>) {
        let first = top * self.size.0 as usize;
        match (&self.samples, self.usage) {
            (Samples::Bytes(bytes), Usage::Mask(_)) => {
                let unit = |&sample: &u8| Vec4::splat(f32::from(sample) * (1.0 / 255.0));
                halve_texels(&bytes[first..], out, unit);
            }
            (Samples::Bytes(bytes), Usage::Color { alpha: false }) => {
                let srgb = SrgbTables::get();
                let light = |&[red, green, blue]: &[u8; 3]| {
                    Vec4::new(srgb.linear(red), srgb.linear(green), srgb.linear(blue), 1.0)
                };
                halve_texels(&bytes.as_chunks().0[first..], out, light);
            }
            _ => halve_texels(self.view(top, 4 * out.len(), scratch), out, |&pixel| pixel),
        }
    }
}
