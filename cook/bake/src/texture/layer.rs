//! The images of a scene's arrays: masks, layers, decals and the terrain's maps, all squares of one
//! size.

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use cookhouse_settings::Preset;

use super::normals::Convention;
use super::params::{TextureParams, Usage};
use super::texels::{QuantizedImage, quantize_source};
use super::{encode, gaussian, mips};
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
    /// Colour and height for tiling without a pattern. They are made Gaussian, and a companion
    /// texture holds the inverse transform.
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
}

/// Bakes one layer of a texture array. It is square, whatever the image's aspect ratio.
pub fn bake_layer(file: &[u8], params: LayerParams) -> Result<Vec<u8>, BakeError> {
    let LayerParams { side, kind, preset } = params;
    let mut image = decode(file)?;
    if matches!(kind, LayerKind::Color | LayerKind::Ground) {
        image = apply_color_profile(file, image);
    }
    let (usage, convention, format) = match kind {
        LayerKind::Ground => return Ok(gaussian::bake(image, side, preset)),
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
    let (source, guess) = quantize_source(image, usage, convention);
    let shape = TextureShape {
        format,
        width: side,
        height: side,
        faces: 1,
    };
    let encode = |levels: &[QuantizedImage]| match kind {
        LayerKind::Mask => encode::integer_levels(
            &levels.iter().map(white_with_alpha).collect::<Vec<_>>(),
            format,
            preset,
        ),
        _ => encode::integer_levels(levels, format, preset),
    };
    let mips = mips::bake(source, shape, &TextureParams::from(usage), encode);
    Ok(Texture::write_with_guesses(
        shape,
        mips,
        Vec::from_iter(guess),
    ))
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
