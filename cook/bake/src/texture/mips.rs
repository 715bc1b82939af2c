//! The chain of mips of colour, normals or a mask.

use cookhouse_formats::texture::TextureShape;

use super::cutout::{self, Cutout};
use super::resample::{Enlarge, Linear, Rows, resample};
use super::texels::Codes;
use super::{TextureParams, Usage};

/// Each mip of `shape`, as `encode` stores it.
pub(super) fn bake(
    source: Codes,
    shape: TextureShape,
    params: &TextureParams,
    encode: impl Fn(&[Codes]) -> Vec<Vec<u8>> + Sync,
) -> Vec<Vec<u8>> {
    let usage = source.usage;
    let cutout = params.cutoff.and_then(|cutoff| Cutout::of(&source, cutoff));
    // Coverage is kept by rewriting 8-bit codes.
    let stays_deep = source.deep.is_some() && cutout.is_none();
    let quantise = |linear: &Linear| {
        let mut codes = Codes::from_linear(linear, usage, stays_deep);
        if let Some(cutout) = &cutout {
            cutout.keep_coverage(linear, &mut codes);
        }
        codes
    };
    // Each mip comes from the floats of the one before, so rounding does not build up.
    let resized = (source.size != shape.mip_size(0))
        .then(|| resample(&source, shape.mip_size(0), Enlarge::Lanczos));
    let top = resized.as_ref().map(quantise);
    let smaller = || {
        let second = |rows: &dyn Rows| resample(rows, shape.mip_size(1), Enlarge::Lanczos);
        let mut linear = resized.map_or_else(|| second(&source), |top| second(&top));
        let next = |level| {
            let codes = quantise(&linear);
            linear = resample(&linear, shape.mip_size(level + 1), Enlarge::Lanczos);
            codes
        };
        (1..shape.full_chain()).map(next).collect::<Vec<_>>()
    };
    // Without filtering, a clear texel's colour never shows.
    if cutout.is_some() && usage == (Usage::Color { alpha: true }) && !params.nearest {
        let mut levels = smaller();
        levels.insert(0, top.unwrap_or(source));
        cutout::spread_color(&mut levels);
        return encode(&levels);
    }
    // Small mips cannot keep every core busy, so the largest is encoded meanwhile.
    let (rest, mut mips) = rayon::join(
        || encode(&smaller()),
        || encode(std::slice::from_ref(top.as_ref().unwrap_or(&source))),
    );
    mips.extend(rest);
    mips
}
