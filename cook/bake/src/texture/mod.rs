//! Cooks an image into a texture with a full chain of mips.

mod bump;
mod cutout;
mod encode;
mod exact;
mod gaussian;
mod ground;
mod hdr;
mod layer;
mod mips;
mod normals;
mod params;
mod pixel_art;
mod resample;
mod texels;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureGuess, TextureShape};
use cookhouse_settings::{BumpMap, Compression, Texels};
use image::DynamicImage;

use crate::decode::{
    BYTES_PER_PIXEL, apply_color_profile, decode, decode_faces, decoders, holds_floats,
};
pub use crate::srgb::{srgb_code, srgb_to_linear};
use crate::{BakeError, Recipe};
use exact::Exactness;
pub use layer::{LayerKind, LayerParams, bake_layer};
pub use normals::Convention;
pub use params::{TextureParams, Usage};
use texels::{QuantizedImage, quantize_source};

/// Returns the recipe of [`bake`]. The bytes of BC1, BC3, BC6H and BC7 depend on the instruction
/// set that the encoder picks.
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
        version: 5,
        tools,
    }
}

/// The memory that baking an image of this size takes at its peak, roughly, in bytes.
pub fn working_memory(size: (u32, u32)) -> u64 {
    let (width, height) = size;
    u64::from(width) * u64::from(height) * BYTES_PER_PIXEL
}

/// An encoded texture that has not been serialised yet.
struct Baked {
    shape: TextureShape,
    mips: Vec<Vec<u8>>,
    guesses: Vec<TextureGuess>,
}

impl Baked {
    fn new(encoded: (TextureShape, Vec<Vec<u8>>), guesses: Vec<TextureGuess>) -> Self {
        let (shape, mips) = encoded;
        Self {
            shape,
            mips,
            guesses,
        }
    }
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

/// Bakes a cube map. Its faces must come out in one format, so the per-image heuristics are turned
/// off.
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
        Usage::Hdr => bake_hdr(image, params),
        Usage::ColorOrHdr { .. } if holds_floats(&image) => bake_hdr(image, params),
        Usage::ColorOrHdr { alpha } => bake_integer_image(image, Usage::Color { alpha }, params),
        usage => bake_integer_image(image, usage, params),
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
        BumpMap::Normals => bake_integer_image(image, Usage::Normal, params),
        BumpMap::Heights => {
            bake_integer_image(bump::normals_of_heights(image), Usage::Normal, generated)
        }
        _ => bake_integer_image(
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

fn bake_hdr(image: DynamicImage, params: TextureParams) -> Baked {
    let size = (image.width(), image.height());
    let exactness = if params.guesses_exactness(size) {
        Exactness::from_size_and_filter(size, params.nearest)
    } else {
        None
    };
    let Some(exactness) = exactness else {
        return Baked::new(hdr::bake(image, &params), Vec::new());
    };
    Baked::new(
        hdr::bake(image, &params.uncompressed()),
        vec![exactness.guess()],
    )
}

/// Bakes colour, normals or a mask, which are all stored as integer values.
fn bake_integer_image(image: DynamicImage, usage: Usage, params: TextureParams) -> Baked {
    let (source, guess) = quantize_source(image, usage, params.convention);
    let mut guesses = Vec::from_iter(guess);
    let exactness = if params.guesses_exactness(source.size) {
        Exactness::from_size_and_filter(source.size, params.nearest)
            .or_else(|| Exactness::from_colors(&source))
    } else {
        None
    };
    let Some(exactness) = exactness else {
        return Baked::new(encode_mips(source, params), guesses);
    };
    // Every GPU decodes BC7 to the same values, so where it loses nothing it is as good as the
    // uncompressed image and a quarter of the size.
    let compressed = params.shape(source.usage, source.size);
    if !params.nearest
        && compressed.format == TextureFormat::Bc7Srgb
        && compressed.mip_size(0) == source.size
    {
        let (shape, mips) = encode_mips(source.clone(), params);
        if exact::survives_bc7(&source, &mips[0]) {
            return Baked {
                shape,
                mips,
                guesses,
            };
        }
    }
    guesses.push(exactness.guess());
    Baked::new(encode_mips(source, params.uncompressed()), guesses)
}

fn encode_mips(source: QuantizedImage, params: TextureParams) -> (TextureShape, Vec<Vec<u8>>) {
    let shape = params.shape(source.usage, source.size);
    let encode =
        |levels: &[QuantizedImage]| encode::integer_levels(levels, shape.format, params.preset);
    (shape, mips::bake(source, shape, &params, encode))
}
