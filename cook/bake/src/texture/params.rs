//! The parameters of a cooked texture, and the format and size that follow from them.

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{TextureFormat, TextureShape};
use cookhouse_settings::{BumpMap, Compression, Preset, Texels, TextureSettings};

use super::normals::Convention;
use super::resample::Size;

/// The kind of data in an image, which decides how it is filtered and compressed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum Usage {
    /// The image holds sRGB colour. Its mips are averaged in linear space.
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
    /// The image is treated as `Hdr` if it holds floats, and as `Color` otherwise.
    ColorOrHdr {
        /// This has the same meaning as in `Color`.
        alpha: bool,
    },
}

/// The parameters that, together with the source image, determine a cooked texture.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub struct TextureParams {
    /// The kind of data that the image holds.
    pub usage: Usage,
    /// The alpha test's threshold, from 0 to 255. Mips keep the fraction of texels that reach it.
    pub cutoff: Option<u8>,
    /// How texels are stored.
    pub compression: Compression,
    /// The encoder's trade-off between speed and quality.
    pub preset: Preset,
    /// The maximum length of the longer side, in pixels.
    pub max_size: u32,
    /// Whether the image keeps its exact texels and size.
    pub texels: Texels,
    /// Whether the texture is sampled without filtering.
    pub nearest: bool,
    /// The declared or assumed direction of green, if the image holds normals.
    pub convention: Convention,
    /// Whether the image may be a cube map, which no material can sample.
    pub allow_cube: bool,
    /// How to interpret the image, if a material uses it as a bump map.
    pub bump: Option<BumpMap>,
    /// Whether the image is in a bump slot and named like a normal map. This is the tie-breaker
    /// when its colours are ambiguous.
    pub named_as_normals: bool,
    /// Whether the image contains colour that is converted from the file's ICC profile to sRGB.
    pub apply_profile: bool,
}

impl TextureParams {
    /// `cutoff` is the opacity, from 0 to 1, below which the image is cut away. Settings that are
    /// irrelevant to `usage` keep their defaults, so that changing them does not cause a recook.
    pub fn new(usage: Usage, cutoff: Option<f32>, settings: &TextureSettings) -> Self {
        let is_data = matches!(usage, Usage::Normal | Usage::Mask(_));
        let uncompressed =
            settings.format == Compression::Uncompressed || settings.texels == Texels::Exact;
        let has_opacity = matches!(
            usage,
            Usage::Color { alpha: true } | Usage::ColorOrHdr { alpha: true } | Usage::Mask(_)
        );
        Self {
            usage,
            cutoff: cutoff
                .filter(|&cutoff| has_opacity && cutoff > 0.0 && cutoff <= 1.0)
                .map(|cutoff| (cutoff * 255.0).ceil() as u8),
            compression: if uncompressed {
                Compression::Uncompressed
            } else if is_data || usage == Usage::Hdr {
                Compression::Auto
            } else {
                settings.format
            },
            preset: if is_data || uncompressed {
                Preset::Default
            } else {
                settings.preset
            },
            max_size: settings.max_size,
            texels: if uncompressed {
                Texels::Exact
            } else {
                settings.texels
            },
            nearest: false,
            convention: match usage {
                Usage::Normal => {
                    Convention::of(settings.normal_convention, "", Convention::Unknown)
                }
                _ => Convention::OpenGl,
            },
            allow_cube: false,
            bump: None,
            named_as_normals: false,
            apply_profile: !is_data,
        }
    }

    /// Returns the parameters for an image called `name` that is itself an input of the build, and
    /// is not cooked for a material.
    pub fn of_input(usage: Usage, name: &str, settings: &TextureSettings) -> Self {
        let mut params = Self {
            allow_cube: true,
            ..Self::new(usage, settings.alpha_cutoff, settings)
        };
        if usage == Usage::Normal {
            params.convention =
                Convention::of(settings.normal_convention, name, Convention::Unknown);
        }
        params
    }

    /// Returns whether a heuristic decides if an image of this size stays uncompressed. An explicit
    /// format overrides the heuristic.
    pub(super) fn guesses_exactness(&self, size: Size) -> bool {
        let (width, height) = size;
        self.texels == Texels::Auto
            && self.compression == Compression::Auto
            && width.max(height) <= self.max_size
    }

    pub(super) fn uncompressed(self) -> Self {
        Self {
            compression: Compression::Uncompressed,
            ..self
        }
    }

    /// The format and size for an image of this size. `usage` is the usage as resolved from the
    /// pixels.
    pub(super) fn shape(&self, usage: Usage, size: Size) -> TextureShape {
        let (width, height) = size;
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
        let block = format.block().0;
        let longest = width.max(height);
        let longest_after = longest.min(self.max_size / block * block);
        let [width, height] = [width, height].map(|side| {
            (side * longest_after)
                .div_ceil(longest)
                .next_multiple_of(block)
        });
        TextureShape {
            format,
            width,
            height,
            faces: 1,
        }
    }
}

impl From<Usage> for TextureParams {
    /// Creates parameters with the default settings and no alpha cutoff.
    fn from(usage: Usage) -> Self {
        Self::new(usage, None, &TextureSettings::default())
    }
}
