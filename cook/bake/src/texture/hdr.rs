//! Generates the mips of HDR images, as linear half floats.

use glam::Vec4;
use half::f16;
use image::DynamicImage;
use rayon::prelude::*;

use super::encode::{self, Baked};
use super::params::{TextureParams, Usage};
use super::resample::{FloatImage, RowSource, Size, UpscaleFilter, resample};
use crate::decode::holds_floats;
use crate::srgb::srgb_to_linear;

/// The source, cleaned as it is read so that one bad pixel does not spread through the mips.
struct HdrSource {
    size: Size,
    pixels: Vec<f32>,
}

impl RowSource for HdrSource {
    fn size(&self) -> Size {
        self.size
    }

    fn rows(&self, top: usize, out: &mut [Vec4]) {
        // NaN fails the comparison, so it becomes black. Infinity becomes the brightest half float.
        let clean = |value: f32| {
            if value > 0.0 {
                value.min(f16::MAX.to_f32())
            } else {
                0.0
            }
        };
        let row = &self.pixels.as_chunks().0[top * self.size.0 as usize..];
        for (out, &[r, g, b]) in out.iter_mut().zip(row) {
            *out = Vec4::new(clean(r), clean(g), clean(b), 1.0);
        }
    }
}

pub(super) fn bake(image: DynamicImage, params: &TextureParams) -> Baked {
    let size = (image.width(), image.height());
    let is_linear = holds_floats(&image);
    let mut source = HdrSource {
        size,
        pixels: image.into_rgb32f().into_raw(),
    };
    if !is_linear {
        source
            .pixels
            .par_iter_mut()
            .for_each(|code| *code = srgb_to_linear(f64::from(*code) * 255.0));
    }
    let shape = params.shape(Usage::Hdr, size);
    // Lanczos ringing around a sun would exceed the brightness of the sky.
    let mut linear: FloatImage = resample(&source, shape.mip_size(0), UpscaleFilter::Tent);
    drop(source);
    let mut levels = Vec::new();
    for level in 0..shape.max_mip_count() {
        let halves = |pixel: &Vec4| {
            pixel
                .to_array()
                .map(|value| f16::from_f32(value).min(f16::MAX))
        };
        levels.push((linear.size, linear.pixels.par_iter().map(halves).collect()));
        linear = resample(&linear, shape.mip_size(level + 1), UpscaleFilter::Tent);
    }
    Baked::new(
        shape,
        encode::half_float_levels(&levels, shape.format, params.encoding.preset),
    )
}
