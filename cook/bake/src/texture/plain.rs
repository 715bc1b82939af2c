//! Bakes an image into a texture of its own, as a material or a pack's input has.

use std::sync::Arc;

use cookhouse_formats::texture::{TextureFormat, TextureGuess};
use cookhouse_settings::{BumpMap, Compression, Texels};
use image::DynamicImage;

use super::channels::quantize_source;
use super::encode::Baked;
use super::exact::{self, Exactness};
use super::normals::Convention;
use super::params::{TextureParams, Usage};
use super::texels::QuantizedImage;
use super::{bump, hdr, mips};
use crate::decode::holds_floats;

/// The strongest rate-distortion optimisation that a cut-out gets.
const CUTOUT_RDO_PERCENT: u16 = 25;

/// Bakes a cube map. Its faces must come out in one format and size, so the per-image heuristics are
/// turned off.
pub(super) fn bake_cube(faces: Vec<Arc<DynamicImage>>, mut params: TextureParams) -> Baked {
    params.texels = Texels::Compressed;
    if params.convention != Convention::DirectX {
        params.convention = Convention::OpenGl;
    }
    let is_translucent =
        |face: &Arc<DynamicImage>| face.to_rgba8().pixels().any(|pixel| pixel[3] < 255);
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

pub(super) fn bake_image(image: Arc<DynamicImage>, params: TextureParams) -> Baked {
    match params.usage {
        Usage::Normal if params.bump.is_some() => bake_bump(image, params),
        Usage::Hdr => bake_hdr(image, params),
        Usage::ColorOrHdr { .. } if holds_floats(&image) => bake_hdr(image, params),
        Usage::ColorOrHdr { alpha } => bake_integer_image(image, Usage::Color { alpha }, params),
        usage => bake_integer_image(image, usage, params),
    }
}

fn bake_bump(image: Arc<DynamicImage>, mut params: TextureParams) -> Baked {
    let setting = params.bump.unwrap_or(BumpMap::Auto);
    let (kind, guess) = bump::decide(&image, setting, params.named_as_normals);
    let normals = match kind {
        BumpMap::Normals => image,
        BumpMap::Heights => {
            params.convention = Convention::OpenGl;
            bump::normals_of_heights(&image).into()
        }
        _ => {
            params.convention = Convention::OpenGl;
            params.texels = Texels::Compressed;
            bump::flat().into()
        }
    };
    let mut baked = bake_integer_image(normals, Usage::Normal, params);
    baked.guesses.extend(guess);
    baked
}

fn bake_hdr(image: Arc<DynamicImage>, params: TextureParams) -> Baked {
    let size = (image.width(), image.height());
    let image = Arc::unwrap_or_clone(image);
    if params.guesses_exactness(size)
        && let Some(exactness) = Exactness::from_size_and_filter(size, params.nearest)
    {
        return Baked {
            guesses: vec![exactness.guess()],
            ..hdr::bake(image, &params.uncompressed())
        };
    }
    hdr::bake(image, &params)
}

/// Bakes colour, normals or a mask, which are all stored as integer values.
fn bake_integer_image(image: Arc<DynamicImage>, usage: Usage, params: TextureParams) -> Baked {
    let (source, guess) = quantize_source(image, usage, params.convention);
    let mut baked =
        if params.encoding.favours_size() && params.texels == Texels::Auto && source.is_flat() {
            bake_constant(&source, params)
        } else {
            bake_texels(source, params)
        };
    baked.guesses.splice(..0, guess);
    baked
}

fn bake_constant(source: &QuantizedImage, params: TextureParams) -> Baked {
    let texel = QuantizedImage::from_rgba((1, 1), source.usage, [source.rgba(0)]);
    Baked {
        guesses: vec![TextureGuess::new(
            "texture.texels",
            "one texel",
            "all of its texels are equal",
        )],
        ..encode_mips(texel, params.uncompressed())
    }
}

/// Compresses an image, unless it seems to be drawn texel by texel.
fn bake_texels(source: QuantizedImage, params: TextureParams) -> Baked {
    if !params.guesses_exactness(source.size) {
        return encode_mips(source, params);
    }
    let exactness = Exactness::from_size_and_filter(source.size, params.nearest);
    let Some(exactness) = exactness.or_else(|| Exactness::from_colors(&source)) else {
        return encode_mips(source, params);
    };
    // Every GPU decodes BC7 to the same values, so where it loses nothing it is as good as the
    // uncompressed image and a quarter of the size.
    let compressed = params.shape(source.usage, source.size);
    if !params.nearest
        && compressed.format == TextureFormat::Bc7Srgb
        && compressed.mip_size(0) == source.size
    {
        let baked = encode_mips(source.clone(), params);
        if exact::survives_bc7(&source, &baked.mips[0]) {
            return baked;
        }
    }
    Baked {
        guesses: vec![exactness.guess()],
        ..encode_mips(source, params.uncompressed())
    }
}

fn encode_mips(source: QuantizedImage, mut params: TextureParams) -> Baked {
    let shape = params.shape(source.usage, source.size);
    // A larger error would move texels across the alpha test.
    if params.cutoff.is_some() {
        params.encoding.rdo_percent = params.encoding.rdo_percent.min(CUTOUT_RDO_PERCENT);
    }
    Baked::of_levels(
        shape,
        mips::generate(source, shape, &params),
        params.encoding,
    )
}
