//! Bakes the images that go into a scene's texture arrays: masks, layers, decals and the terrain's
//! maps, all squares of one size.

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{Texture, TextureFormat, TextureGuess, TextureShape};
use cookhouse_settings::{Preset, Texels};
use image::DynamicImage;

use super::exact::Exactness;
use super::normals::Convention;
use super::params::{TextureParams, Usage};
use super::texels::{QuantizedImage, quantize_source};
use super::{encode, gaussian, ground, mips, pixel_art};
use crate::BakeError;
use crate::decode::{apply_color_profile, decode};

/// The kind of data that a layer of a texture array holds.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum LayerKind {
    /// sRGB colour and opacity.
    Color,
    /// White, with its coverage in alpha, which is linear.
    Mask,
    /// Tangent-space normals.
    Normal(Convention),
    /// Colour and height for tiling without a pattern. Unless they are pixel art, they are made
    /// Gaussian, and a companion texture holds the inverse transform.
    Ground,
}

/// The parameters that, together with the source, determine one layer of a texture array.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct LayerParams {
    /// The side in pixels, which is a power of two and at least 4.
    pub side: u32,
    /// The kind of data that the image contains.
    pub kind: LayerKind,
    /// The encoder's trade-off between speed and quality.
    pub preset: Preset,
    /// Whether the image is enlarged by repeating its texels, as pixel art must be.
    pub texels: Texels,
}

impl LayerParams {
    /// Decides whether `source` is enlarged by repeating its texels. If a heuristic decides so, and
    /// not the setting, that is recorded in `guesses`.
    fn keeps_texels(&self, source: &QuantizedImage, guesses: &mut Vec<TextureGuess>) -> bool {
        let (width, height) = source.size;
        if width.max(height) > self.side {
            return false;
        }
        if self.texels != Texels::Auto {
            return self.texels == Texels::Exact;
        }
        // A terrain's pixel art gives up stochastic tiling, so a terrain's map counts as pixel art
        // only if each texel covers whole blocks once it is enlarged.
        let is_terrain = matches!(self.kind, LayerKind::Ground | LayerKind::Normal(_));
        if is_terrain && !pixel_art::covers_whole_blocks(source.size, self.side) {
            return false;
        }
        let Some(exactness) = Exactness::from_hard_edges(source) else {
            return false;
        };
        guesses.push(exactness.guess());
        true
    }
}

/// Bakes one layer of a texture array. It is square, whatever the image's aspect ratio.
pub fn bake_layer(file: &[u8], params: LayerParams) -> Result<Vec<u8>, BakeError> {
    let LayerParams {
        side, kind, preset, ..
    } = params;
    let mut image = decode(file)?;
    if matches!(kind, LayerKind::Color | LayerKind::Ground) {
        image = apply_color_profile(file, image);
    }
    let (usage, convention, format) = match kind {
        LayerKind::Ground => return Ok(bake_ground(image, params)),
        LayerKind::Color => (
            Usage::Color { alpha: true },
            Convention::OpenGl,
            TextureFormat::Bc7Srgb,
        ),
        LayerKind::Mask => (
            Usage::Mask(Channel::Coverage),
            Convention::OpenGl,
            TextureFormat::Bc7Srgb,
        ),
        LayerKind::Normal(convention) => (Usage::Normal, convention, TextureFormat::Bc5),
    };
    let (mut source, guess) = quantize_source(image, usage, convention);
    let mut guesses = Vec::from_iter(guess);
    let keeps_texels = params.keeps_texels(&source, &mut guesses);
    if keeps_texels {
        source = enlarge_pixel_art(source, side);
    }
    let shape = TextureShape {
        format,
        width: side,
        height: side,
        faces: 1,
    };
    let encode_levels = |levels: &[QuantizedImage]| {
        let mut mips = encode::integer_levels(levels, format, preset);
        // BC5's encoder is already exact for a block of one value.
        if keeps_texels && format == TextureFormat::Bc7Srgb {
            for (level, blocks) in levels.iter().zip(&mut mips) {
                pixel_art::make_flat_blocks_exact(level, blocks);
            }
        }
        mips
    };
    let encode = |levels: &[QuantizedImage]| match kind {
        LayerKind::Mask => encode_levels(&Vec::from_iter(levels.iter().map(white_with_alpha))),
        _ => encode_levels(levels),
    };
    let mips = mips::bake(source, shape, &TextureParams::from(usage), encode);
    Ok(Texture::write_with_guesses(shape, mips, guesses))
}

fn bake_ground(image: DynamicImage, params: LayerParams) -> Vec<u8> {
    let source = ground::color_and_height(image);
    let mut guesses = Vec::new();
    if params.keeps_texels(&ground::quantize(&source), &mut guesses) {
        ground::bake_pixel_art(&source, params.side, params.preset, guesses)
    } else {
        gaussian::bake(source, params.side, params.preset)
    }
}

fn enlarge_pixel_art(mut source: QuantizedImage, side: u32) -> QuantizedImage {
    if source.usage == (Usage::Color { alpha: true }) {
        pixel_art::spread_color(&mut source);
    }
    QuantizedImage {
        size: (side, side),
        usage: source.usage,
        pixels: pixel_art::repeat_texels(&source.pixels, source.size, side),
        pixels_16: None,
    }
}

fn white_with_alpha(mask: &QuantizedImage) -> QuantizedImage {
    let pixels = mask
        .pixels
        .iter()
        .map(|pixel| [255, 255, 255, pixel[0]])
        .collect();
    QuantizedImage {
        size: mask.size,
        usage: Usage::Color { alpha: true },
        pixels,
        pixels_16: None,
    }
}
