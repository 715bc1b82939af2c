//! The parameters of a cooked texture, and the format and size that follow from them.

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{AstcBlock, AstcRole, MAX_SIDE, TextureFormat, TextureShape};
use cookhouse_settings::{
    AstcBlockSize, BumpMap, Compression, Family, Preset, Texels, TextureSettings,
};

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

/// How blocks are encoded.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Encoding {
    /// The size of the blocks if they are ASTC, and `None` if they are BC.
    pub astc: Option<AstcBlock>,
    /// The encoder's trade-off between speed and quality.
    pub preset: Preset,
    /// The strength of rate-distortion optimisation, in hundredths of the setting `texture.rdo`.
    pub rdo_percent: u16,
}

impl Encoding {
    /// `automatic_block` is the size of ASTC blocks if the settings leave it open.
    pub fn new(settings: &TextureSettings, automatic_block: AstcBlock) -> Self {
        let block = match settings.astc_block {
            AstcBlockSize::B4x4 => AstcBlock::B4x4,
            AstcBlockSize::B5x5 => AstcBlock::B5x5,
            AstcBlockSize::B6x6 => AstcBlock::B6x6,
            AstcBlockSize::B8x8 => AstcBlock::B8x8,
            _ => automatic_block,
        };
        Self {
            astc: (settings.family == Family::Astc).then_some(block),
            preset: settings.preset,
            rdo_percent: (settings.rdo * 100.0).ceil() as u16,
        }
    }

    /// Whether the texture is cooked for its size rather than for speed.
    pub(super) fn favours_size(self) -> bool {
        self.rdo_percent > 0
    }

    /// Returns `format`, or the ASTC that takes its place.
    pub(super) fn in_family(self, format: TextureFormat) -> TextureFormat {
        let role = match format {
            TextureFormat::Bc1Srgb | TextureFormat::Bc3Srgb | TextureFormat::Bc7Srgb => {
                AstcRole::Srgb
            }
            TextureFormat::Bc7 => AstcRole::Linear,
            TextureFormat::Bc5 => AstcRole::Normal,
            TextureFormat::Bc4 => AstcRole::Mask,
            TextureFormat::Bc6h => AstcRole::Hdr,
            _ => return format,
        };
        self.astc
            .map_or(format, |block| TextureFormat::Astc(role, block))
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self::new(&TextureSettings::default(), AstcBlock::B4x4)
    }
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
    /// How blocks are encoded.
    pub encoding: Encoding,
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
        let cutoff = cutoff.filter(|&cutoff| has_opacity && cutoff > 0.0 && cutoff <= 1.0);
        let is_plain_mask = matches!(usage, Usage::Mask(_)) && cutoff.is_none();
        let mut encoding = Encoding::new(
            settings,
            if is_plain_mask {
                AstcBlock::B8x8
            } else {
                AstcBlock::B4x4
            },
        );
        if uncompressed {
            encoding.astc = None;
        }
        if (is_data || uncompressed) && encoding.astc.is_none() {
            encoding.preset = Preset::Default;
        }
        Self {
            usage,
            cutoff: cutoff.map(|cutoff| (cutoff * 255.0).ceil() as u8),
            compression: if uncompressed {
                Compression::Uncompressed
            } else if is_data || usage == Usage::Hdr || encoding.astc.is_some() {
                Compression::Auto
            } else {
                settings.format
            },
            encoding,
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

    /// Whether the settings cap the size.
    pub fn is_capped(&self) -> bool {
        self.max_size < MAX_SIDE
    }

    /// Drops the cap on the size if an image of this size is within it. Targets whose caps
    /// differ then share the cooked texture.
    pub fn without_idle_cap(mut self, size: Size) -> Self {
        let (width, height) = size;
        let block = self.encoding.astc.map_or(4, |block| block as u32);
        if width.max(height).next_multiple_of(block) <= self.max_size {
            self.max_size = MAX_SIDE;
        }
        self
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
        let format = self.encoding.in_family(format);
        // GPUs want the largest mip in whole blocks. Stretching keeps texture coordinates valid.
        let block = format.block().0;
        let longest = width.max(height);
        let longest_after = longest.min((self.max_size / block).max(1) * block);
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
