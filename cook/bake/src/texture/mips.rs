//! The chain of mips of colour, normals or a mask.

use cookhouse_formats::texture::TextureShape;

use super::cutout::{self, Cutout};
use super::params::{TextureParams, Usage};
use super::resample::{FloatImage, RowSource, UpscaleFilter, resample};
use super::texels::QuantizedImage;

/// Generates each mip of `shape`, and encodes it with `encode`.
pub(super) fn bake(
    source: QuantizedImage,
    shape: TextureShape,
    params: &TextureParams,
    encode: impl Fn(&[QuantizedImage]) -> Vec<Vec<u8>> + Sync,
) -> Vec<Vec<u8>> {
    let usage = source.usage;
    let cutout = params.cutoff.and_then(|cutoff| Cutout::of(&source, cutoff));
    // A cut-out's coverage is kept by rewriting its 8-bit values, so it cannot use the 16-bit ones.
    let keeps_16_bits = source.pixels_16.is_some() && cutout.is_none();
    let quantise = |linear: &FloatImage| {
        let mut quantized = QuantizedImage::from_linear(linear, usage, keeps_16_bits);
        if let Some(cutout) = &cutout {
            cutout.preserve_coverage(linear, &mut quantized);
        }
        quantized
    };
    // Each mip comes from the floats of the one before, so rounding does not build up.
    let resized = (source.size != shape.mip_size(0))
        .then(|| resample(&source, shape.mip_size(0), UpscaleFilter::Lanczos));
    let top = resized.as_ref().map(quantise);
    let smaller_mips = || {
        let second_mip =
            |rows: &dyn RowSource| resample(rows, shape.mip_size(1), UpscaleFilter::Lanczos);
        let mut linear = resized.map_or_else(|| second_mip(&source), |top| second_mip(&top));
        let mut levels = Vec::new();
        for level in 1..shape.max_mip_count() {
            levels.push(quantise(&linear));
            linear = resample(&linear, shape.mip_size(level + 1), UpscaleFilter::Lanczos);
        }
        levels
    };
    // Colour is spread into a cut-out's clear texels, unless it is sampled without filtering, where
    // their colour never shows.
    if cutout.is_some() && usage == (Usage::Color { alpha: true }) && !params.nearest {
        let mut levels = smaller_mips();
        levels.insert(0, top.unwrap_or(source));
        cutout::dilate_color(&mut levels);
        return encode(&levels);
    }
    // Small mips cannot keep every core busy, so the largest is encoded meanwhile.
    let (rest, mut mips) = rayon::join(
        || encode(&smaller_mips()),
        || encode(std::slice::from_ref(top.as_ref().unwrap_or(&source))),
    );
    mips.extend(rest);
    mips
}
