//! The chain of mips of colour, normals or a mask.

use cookhouse_formats::texture::TextureShape;

use super::cutout::{self, Cutout};
use super::params::{TextureParams, Usage};
use super::resample::{Resampled, RowSource, UpscaleFilter};
use super::texels::QuantizedImage;

/// Generates each mip of `shape`.
pub(super) fn generate(
    mut source: QuantizedImage,
    shape: TextureShape,
    params: &TextureParams,
) -> Vec<QuantizedImage> {
    let cutout = params
        .cutoff
        .and_then(|cutoff| Cutout::of(&mut source, cutoff));
    let mut chain = Chain {
        source: &source,
        shape,
        cutout: cutout.as_ref(),
        levels: Vec::new(),
    };
    let keeps_size = source.size == shape.mip_size(0);
    chain.add_from(&source, u32::from(keeps_size));
    let mut levels = chain.levels;
    let has_alpha = source.usage == Usage::Color { alpha: true };
    if keeps_size {
        levels.insert(0, source);
    }
    // Colour is spread into a cut-out's clear texels, unless it is sampled without filtering, where
    // their colour never shows.
    if cutout.is_some() && has_alpha && !params.nearest {
        cutout::dilate_color(&mut levels);
    }
    levels
}

struct Chain<'a> {
    source: &'a QuantizedImage,
    shape: TextureShape,
    cutout: Option<&'a Cutout>,
    levels: Vec<QuantizedImage>,
}

impl Chain<'_> {
    /// Adds the mips from `level` on. Each comes from the floats of the one before, so rounding does
    /// not build up.
    fn add_from(&mut self, larger: &dyn RowSource, level: u32) {
        if level == self.shape.max_mip_count() {
            return;
        }
        Resampled::new(larger, self.shape.mip_size(level), UpscaleFilter::Lanczos).with_rows(
            |linear| {
                let mut quantized = self.source.like(linear);
                if let Some(cutout) = self.cutout {
                    cutout.preserve_coverage(linear, &mut quantized);
                }
                self.levels.push(quantized);
                self.add_from(linear, level + 1);
            },
        );
    }
}
