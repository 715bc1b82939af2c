//! An image into a texture with a full chain of mips.

mod bump;
mod cutout;
mod encode;
mod exact;
mod gaussian;
mod hdr;
mod layer;
mod mips;
mod normals;
mod resample;
mod texels;

use cookhouse_formats::scene::Channel;
use cookhouse_formats::settings::{BumpMap, Compression, Preset, Texels, TextureSettings};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureGuess, TextureShape};
use image::DynamicImage;

use crate::decode::{
    BYTES_PER_PIXEL, apply_color_profile, decode, decode_faces, decoders, holds_floats,
};
use crate::{BakeError, Recipe};
use exact::Exactness;
pub use layer::{LayerKind, LayerParams, bake_layer};
pub use normals::Convention;
use resample::Size;
use texels::Codes;
pub use texels::srgb_code;
pub use texels::srgb_to_linear;

/// This recipe. The bytes of BC1, BC3, BC6H and BC7 depend on the instruction set that the encoder picks.
pub fn recipe() -> Recipe {
    macro_rules! tools {
        ($instructions:literal) => {
            concat!(
                decoders!(),
                ", intel_tex_2 0.5.0, texpresso 2.0.2, ",
                $instructions
            )
        };
    }
    #[cfg(target_arch = "x86_64")]
    let tools = if std::arch::is_x86_feature_detected!("avx2") {
        tools!("avx2")
    } else {
        tools!("sse")
    };
    #[cfg(not(target_arch = "x86_64"))]
    let tools = tools!("neon");
    Recipe {
        name: "texture",
        version: 4,
        tools,
    }
}

/// What an image means, which decides how it is filtered and compressed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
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
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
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
    /// Whether it keeps its very texels and size.
    pub texels: Texels,
    /// Whether it is sampled without filtering.
    pub nearest: bool,
    /// What is known of its green, if it holds normals.
    pub convention: Convention,
    /// Whether it may be a cube map, which no material can sample.
    pub allow_cube: bool,
    /// How it is read, if it is in a bump slot.
    pub bump: Option<BumpMap>,
    /// Whether it is in a bump slot and named like a normal map, which decides where its colours do not.
    pub named_as_normals: bool,
    /// Whether it holds colour that is converted from the file's ICC profile to sRGB.
    pub apply_profile: bool,
}

impl TextureParams {
    /// `cutoff` is the opacity, from 0 to 1, below which the image is cut away. What has no bearing on
    /// `usage` is left at its default, so that changing it recooks nothing.
    pub fn new(usage: Usage, cutoff: Option<f32>, settings: &TextureSettings) -> Self {
        let plain = matches!(usage, Usage::Normal | Usage::Mask(_));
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
            } else if plain || usage == Usage::Hdr {
                Compression::Auto
            } else {
                settings.format
            },
            preset: if plain || uncompressed {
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
            apply_profile: !plain,
        }
    }

    /// For an image called `name` that is cooked on its own, and not for a material.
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

    /// Whether it is left to a guess that an image of this size stays exact. A format that is asked for is obeyed.
    fn guesses_exactness(&self, (width, height): Size) -> bool {
        self.texels == Texels::Auto
            && self.compression == Compression::Auto
            && width.max(height) <= self.max_size
    }

    fn uncompressed(self) -> Self {
        Self {
            compression: Compression::Uncompressed,
            ..self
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
        let block = format.block().0;
        let longest = width.max(height);
        let most = longest.min(self.max_size / block * block);
        let [width, height] =
            [width, height].map(|side| (side * most).div_ceil(longest).next_multiple_of(block));
        TextureShape {
            format,
            width,
            height,
            faces: 1,
        }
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

/// A texture before it is written.
struct Baked {
    shape: TextureShape,
    mips: Vec<Vec<u8>>,
    guesses: Vec<TextureGuess>,
}

/// Builds the artefact from an image file's bytes.
pub fn bake(file: &[u8], params: impl Into<TextureParams>) -> Result<Vec<u8>, BakeError> {
    let params = params.into();
    let faces = if params.allow_cube {
        decode_faces(file)?
    } else {
        vec![decode(file)?]
    };
    let baked = match <[_; 1]>::try_from(faces) {
        Ok([image]) if params.apply_profile => bake_image(apply_color_profile(file, image), params),
        Ok([image]) => bake_image(image, params),
        Err(faces) => bake_cube(faces, params),
    };
    Ok(Texture::write_with_guesses(
        baked.shape,
        baked.mips,
        baked.guesses,
    ))
}

/// The faces must come out in one format, so nothing is left to a guess.
fn bake_cube(faces: Vec<DynamicImage>, mut params: TextureParams) -> Baked {
    params.texels = Texels::Compressed;
    if params.convention != Convention::DirectX {
        params.convention = Convention::OpenGl;
    }
    let is_translucent = |face: &DynamicImage| face.to_rgba8().pixels().any(|pixel| pixel[3] < 255);
    if params.compression == Compression::Bc1 && faces.iter().any(is_translucent) {
        params.compression = Compression::Bc3;
    }
    let mut faces = faces.into_iter().map(|face| bake_image(face, params));
    let mut cube = faces.next().expect("a cube has faces");
    for face in faces {
        cube.shape.faces += 1;
        for (mip, more) in cube.mips.iter_mut().zip(face.mips) {
            mip.extend(more);
        }
    }
    cube
}

fn bake_image(image: DynamicImage, params: TextureParams) -> Baked {
    match params.usage {
        Usage::Normal if params.bump.is_some() => bake_bump(image, params),
        Usage::Hdr => bake_light(image, params),
        Usage::ColorOrHdr { .. } if holds_floats(&image) => bake_light(image, params),
        Usage::ColorOrHdr { alpha } => bake_codes(image, Usage::Color { alpha }, params),
        usage => bake_codes(image, usage, params),
    }
}

fn bake_bump(image: DynamicImage, params: TextureParams) -> Baked {
    let setting = params.bump.unwrap_or(BumpMap::Auto);
    let (kind, guess) = bump::decide(&image, setting, params.named_as_normals);
    let generated = TextureParams {
        convention: Convention::OpenGl,
        ..params
    };
    let mut baked = match kind {
        BumpMap::Normals => bake_codes(image, Usage::Normal, params),
        BumpMap::Heights => bake_codes(bump::normals_of_heights(image), Usage::Normal, generated),
        _ => bake_codes(
            bump::flat(),
            Usage::Normal,
            TextureParams {
                texels: Texels::Compressed,
                ..generated
            },
        ),
    };
    baked.guesses.extend(guess);
    baked
}

fn bake_light(image: DynamicImage, params: TextureParams) -> Baked {
    let size = (image.width(), image.height());
    let exactness = if params.guesses_exactness(size) {
        Exactness::of_use(size, params.nearest)
    } else {
        None
    };
    let (shape, mips) = hdr::bake(
        image,
        &if exactness.is_some() {
            params.uncompressed()
        } else {
            params
        },
    );
    Baked {
        shape,
        mips,
        guesses: exactness.iter().map(Exactness::guess).collect(),
    }
}

fn bake_codes(image: DynamicImage, usage: Usage, params: TextureParams) -> Baked {
    let (source, guess) = source_codes(image, usage, params.convention);
    let mut guesses = Vec::from_iter(guess);
    let bake = |source: Codes, params: TextureParams| {
        let shape = params.shape(source.usage, source.size);
        (
            shape,
            mips::bake(source, shape, &params, |levels| {
                encode::codes(levels, shape.format, params.preset)
            }),
        )
    };
    let exactness = match params.guesses_exactness(source.size) {
        true => {
            Exactness::of_use(source.size, params.nearest).or_else(|| Exactness::of_colors(&source))
        }
        false => None,
    };
    let Some(exactness) = exactness else {
        let (shape, mips) = bake(source, params);
        return Baked {
            shape,
            mips,
            guesses,
        };
    };
    // Every GPU decodes BC7 to the same codes, so where it loses nothing it is as good and a quarter of the size.
    let compressed = params.shape(source.usage, source.size);
    if !params.nearest
        && compressed.format == TextureFormat::Bc7Srgb
        && compressed.mip_size(0) == source.size
    {
        let (shape, mips) = bake(source.clone(), params);
        if exact::survives_bc7(&source, &mips[0]) {
            return Baked {
                shape,
                mips,
                guesses,
            };
        }
    }
    guesses.push(exactness.guess());
    let (shape, mips) = bake(source, params.uncompressed());
    Baked {
        shape,
        mips,
        guesses,
    }
}

/// The largest mip, with the green of normals pointing up.
fn source_codes(
    image: DynamicImage,
    usage: Usage,
    convention: Convention,
) -> (Codes, Option<TextureGuess>) {
    let mut source = Codes::from_image(image, usage);
    if usage != Usage::Normal {
        return (source, None);
    }
    let (flip, guess) = convention.decide(&source);
    if flip {
        source.invert_green();
    }
    (source, guess)
}
