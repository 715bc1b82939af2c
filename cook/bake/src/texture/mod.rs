//! An image into a texture with a full chain of mips.

mod cutout;
mod encode;
mod gaussian;
mod hdr;
mod resample;
mod texels;

use cookhouse_formats::scene::Channel;
use cookhouse_formats::settings::{Compression, Preset, TextureSettings};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use image::DynamicImage;

use crate::decode::{BYTES_PER_PIXEL, decode, decoders, holds_floats};
use crate::{BakeError, Recipe};
use cutout::Cutout;
use resample::{Enlarge, Linear, Rows, Size, resample};
use texels::Codes;
pub use texels::srgb_code;
pub use texels::srgb_to_linear;

/// This recipe. The bytes of BC1, BC3, BC6H and BC7 depend on the instruction set that the encoder picks.
pub fn recipe() -> Recipe {
    macro_rules! tools {
        ($instructions:literal) => {
            concat!(decoders!(), ", intel_tex_2 0.5.0, texpresso 2.0.2, ", $instructions)
        };
    }
    #[cfg(target_arch = "x86_64")]
    let tools = if std::arch::is_x86_feature_detected!("avx2") { tools!("avx2") } else { tools!("sse") };
    #[cfg(not(target_arch = "x86_64"))]
    let tools = tools!("neon");
    Recipe { name: "texture", version: 2, tools }
}

/// What an image means, which decides how it is filtered and compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Usage {
    /// sRGB colour. Mips average light, not codes.
    Color {
        /// Alpha is opacity: it is kept, and weights the mips. Otherwise it is dropped.
        alpha: bool,
    },
    /// Tangent-space normals. Mips are renormalised.
    Normal,
    /// One linear channel.
    Mask(Channel),
    /// Linear colour from 0 to 65,504, without alpha.
    Hdr,
    /// `Hdr` if the image holds floats, else `Color`.
    ColorOrHdr {
        /// As in `Color`.
        alpha: bool,
    },
}

/// Everything but the source that shapes a cooked texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct TextureParams {
    /// What the image means.
    pub usage: Usage,
    /// The least code of opacity that is drawn. Mips keep the share of texels that reach it.
    pub cutoff: Option<u8>,
    /// How texels are stored.
    pub compression: Compression,
    /// How long the encoder searches.
    pub preset: Preset,
    /// The longest side, in pixels.
    pub max_size: u32,
}

impl TextureParams {
    /// `cutoff` is the opacity, from 0 to 1, below which the image is cut away. What has no bearing on
    /// `usage` is left at its default, so that changing it recooks nothing.
    pub fn new(usage: Usage, cutoff: Option<f32>, settings: &TextureSettings) -> Self {
        let plain = matches!(usage, Usage::Normal | Usage::Mask(_));
        let uncompressed = settings.format == Compression::Uncompressed;
        let has_opacity =
            matches!(usage, Usage::Color { alpha: true } | Usage::ColorOrHdr { alpha: true } | Usage::Mask(_));
        Self {
            usage,
            cutoff: cutoff
                .filter(|&cutoff| has_opacity && cutoff > 0.0 && cutoff <= 1.0)
                .map(|cutoff| (cutoff * 255.0).ceil() as u8),
            compression: if (plain || usage == Usage::Hdr) && !uncompressed {
                Compression::Auto
            } else {
                settings.format
            },
            preset: if plain || uncompressed { Preset::Default } else { settings.preset },
            max_size: settings.max_size,
        }
    }

    /// The format and size for an image of this size. `usage` is what it has turned out to be.
    fn shape(&self, usage: Usage, (width, height): Size) -> TextureShape {
        let format = match (usage, self.compression) {
            (Usage::Mask(_), Compression::Uncompressed) => TextureFormat::R8,
            (Usage::Mask(_), _) => TextureFormat::Bc4,
            (Usage::Normal, Compression::Uncompressed) => TextureFormat::Rg8,
            (Usage::Normal, _) => TextureFormat::Bc5,
            (Usage::Hdr, Compression::Uncompressed) => TextureFormat::Rgba16Float,
            (Usage::Hdr, _) => TextureFormat::Bc6h,
            (_, Compression::Uncompressed) => TextureFormat::Rgba8Srgb,
            (Usage::Color { alpha: false }, Compression::Bc1) => TextureFormat::Bc1Srgb,
            (_, Compression::Bc1 | Compression::Bc3) => TextureFormat::Bc3Srgb,
            _ => TextureFormat::Bc7Srgb,
        };
        // GPUs want the largest mip in whole blocks. Stretching keeps texture coordinates valid.
        let (block, longest) = (format.block().0, width.max(height));
        let most = longest.min(self.max_size / block * block);
        let [width, height] = [width, height].map(|side| (side * most).div_ceil(longest).next_multiple_of(block));
        TextureShape { format, width, height, faces: 1 }
    }
}

impl From<Usage> for TextureParams {
    /// With the default settings, and no cutoff.
    fn from(usage: Usage) -> Self {
        Self::new(usage, None, &TextureSettings::default())
    }
}

/// The memory that baking an image of this size takes at its peak, roughly, in bytes.
pub fn working_memory((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height) * BYTES_PER_PIXEL
}

/// Builds the artefact from an image file's bytes.
pub fn bake(file: &[u8], params: impl Into<TextureParams>) -> Result<Vec<u8>, BakeError> {
    let (image, params) = (decode(file)?, params.into());
    let usage = match params.usage {
        Usage::ColorOrHdr { .. } if holds_floats(&image) => Usage::Hdr,
        Usage::ColorOrHdr { alpha } => Usage::Color { alpha },
        usage => usage,
    };
    let (shape, mips) =
        if usage == Usage::Hdr { hdr::bake(image, &params) } else { bake_codes(image, usage, &params, None) };
    Ok(Texture::write(shape, mips))
}

/// What an image in an array is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum LayerKind {
    /// sRGB colour and opacity.
    Color,
    /// White, with its coverage in alpha, which is linear.
    Mask,
    /// Tangent-space normals.
    Normal,
    /// Colour and height for tiling without a pattern: made Gaussian, with the way back as a companion.
    Ground,
}

/// Everything but the source that shapes an image in a scene's array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct LayerParams {
    /// A power of two, from 4.
    pub side: u32,
    /// What it is.
    pub kind: LayerKind,
    /// How long the encoder searches.
    pub preset: Preset,
}

/// Builds a square, whatever the image's own shape.
pub fn bake_layer(file: &[u8], LayerParams { side, kind, preset }: LayerParams) -> Result<Vec<u8>, BakeError> {
    let (mut image, usage) =
        (decode(file)?, if kind == LayerKind::Normal { Usage::Normal } else { Usage::Color { alpha: true } });
    if kind == LayerKind::Ground {
        return Ok(gaussian::bake(&Codes::from_image(image, usage), side, preset));
    }
    if kind == LayerKind::Mask {
        let Codes { size, pixels, .. } = Codes::from_image(image, Usage::Mask(Channel::Coverage));
        let white = |x: u32, y: u32| [255, 255, 255, pixels[y as usize * size.0 as usize + x as usize][0]].into();
        image = image::RgbaImage::from_fn(size.0, size.1, white).into();
    }
    let (shape, mips) = bake_codes(image, usage, &TextureParams { preset, ..usage.into() }, Some((side, side)));
    Ok(Texture::write(shape, mips))
}

fn bake_codes(
    image: DynamicImage,
    usage: Usage,
    params: &TextureParams,
    size: Option<Size>,
) -> (TextureShape, Vec<Vec<u8>>) {
    let source = Codes::from_image(image, usage);
    let (usage, shape) = (source.usage, params.shape(source.usage, size.unwrap_or(source.size)));
    let cutout = params.cutoff.and_then(|cutoff| Cutout::of(&source, cutoff));
    let quantise = |linear: &Linear| {
        let mut codes = Codes::from_linear(linear, usage);
        cutout.iter().for_each(|cutout| cutout.keep_coverage(linear, &mut codes));
        codes
    };
    // Each mip comes from the floats of the one before, so rounding does not build up.
    let resized = (source.size != shape.mip_size(0)).then(|| resample(&source, shape.mip_size(0), Enlarge::Lanczos));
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
    let encode = |levels: &[Codes]| encode::codes(levels, shape.format, params.preset);
    if cutout.is_some() && usage == (Usage::Color { alpha: true }) {
        let mut levels = smaller();
        levels.insert(0, top.unwrap_or(source));
        cutout::spread_color(&mut levels);
        return (shape, encode(&levels));
    }
    // Small mips cannot keep every core busy, so the largest is encoded meanwhile.
    let (rest, mut mips) =
        rayon::join(|| encode(&smaller()), || encode(std::slice::from_ref(top.as_ref().unwrap_or(&source))));
    mips.extend(rest);
    (shape, mips)
}
