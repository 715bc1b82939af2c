//! Bakes the images that go into a scene's texture arrays: masks, layers, decals and the terrain's
//! maps, all squares of one size.

use std::sync::Arc;

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{AstcBlock, TextureFormat, TextureGuess, TextureShape};
use cookhouse_settings::Texels;
use image::DynamicImage;

use super::channels::quantize_source;
use super::encode::Baked;
use super::exact::Exactness;
use super::normals::Convention;
use super::params::{Encoding, TextureParams, Usage};
use super::texels::QuantizedImage;
use super::{gaussian, ground, mips, pixel_art};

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
    /// How blocks are encoded. ASTC blocks are 4×4 whatever this says, to fit the side.
    pub encoding: Encoding,
    /// Whether the image is enlarged by repeating its texels, as pixel art must be.
    pub texels: Texels,
}

impl LayerParams {
    /// Whether the image holds colour, which is converted from the file's ICC profile to sRGB.
    pub fn applies_profile(&self) -> bool {
        matches!(self.kind, LayerKind::Color | LayerKind::Ground)
    }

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
pub(super) fn bake(image: Arc<DynamicImage>, mut params: LayerParams) -> Baked {
    params.encoding.astc = params.encoding.astc.and(Some(AstcBlock::B4x4));
    let (usage, convention, format) = match params.kind {
        LayerKind::Ground => return bake_ground(Arc::unwrap_or_clone(image), params),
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
    // A mask may be the alpha of a sprite, whose colours show best whether it is pixel art.
    let is_enlarged = image.width().max(image.height()) <= params.side;
    let colors = (params.kind == LayerKind::Mask && is_enlarged)
        .then(|| quantize_source(image.clone(), Usage::Color { alpha: true }, convention).0);
    let (mut source, guess) = quantize_source(image, usage, convention);
    let mut guesses = Vec::from_iter(guess);
    if params.keeps_texels(colors.as_ref().unwrap_or(&source), &mut guesses) {
        source = enlarge_pixel_art(source, params.side);
    }
    let shape = square(format, params);
    let mut levels = mips::generate(source, shape, &TextureParams::from(usage));
    for level in &mut levels {
        if params.kind == LayerKind::Mask {
            *level = white_with_alpha(level);
        } else if level.usage == (Usage::Color { alpha: false }) {
            // A layer's alpha is always read, so it must be encoded even where it is opaque.
            *level = QuantizedImage::from_rgba(level.size, usage, level.all_rgba());
        }
    }
    Baked {
        guesses,
        ..Baked::of_levels(shape, levels, params.encoding)
    }
}

fn square(format: TextureFormat, params: LayerParams) -> TextureShape {
    TextureShape {
        format: params.encoding.in_family(format),
        width: params.side,
        height: params.side,
        faces: 1,
    }
}

fn bake_ground(image: DynamicImage, params: LayerParams) -> Baked {
    let source = ground::color_and_height(image);
    let shape = square(TextureFormat::Bc7, params);
    let mut guesses = Vec::new();
    if !params.keeps_texels(&ground::quantize(&source), &mut guesses) {
        return gaussian::bake(source, shape, params.encoding);
    }
    Baked {
        guesses,
        ..Baked::of_levels(
            shape,
            ground::pixel_art_levels(&source, shape),
            params.encoding,
        )
    }
}

fn enlarge_pixel_art(mut source: QuantizedImage, side: u32) -> QuantizedImage {
    if source.usage == (Usage::Color { alpha: true }) {
        pixel_art::spread_color(&mut source);
    }
    let texels: Vec<[u8; 4]> = source.all_rgba().collect();
    let enlarged = pixel_art::repeat_texels(&texels, source.size, side);
    QuantizedImage::from_rgba((side, side), source.usage, enlarged)
}

fn white_with_alpha(mask: &QuantizedImage) -> QuantizedImage {
    let texels = mask
        .all_rgba()
        .map(|[coverage, ..]| [255, 255, 255, coverage]);
    QuantizedImage::from_rgba(mask.size, Usage::Color { alpha: true }, texels)
}
