//! Cooked textures, decoded by another library.

use cookhouse_bake::texture::{TextureParams, Usage, bake};
use cookhouse_formats::settings::{CookSettings, Settings};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};

pub(crate) const OPAQUE: Usage = Usage::Color { alpha: false };
pub(crate) const TRANSLUCENT: Usage = Usage::Color { alpha: true };

/// `settings` are the words of `--set`, without `texture.`.
pub(crate) fn params(usage: Usage, settings: &str) -> TextureParams {
    let mut all = CookSettings::default();
    for word in settings.split_whitespace() {
        all.assign(&format!("texture.{word}")).unwrap();
    }
    TextureParams::new(usage, all.texture.alpha_cutoff, &all.texture)
}

/// `texel` reads one of a block's 16 texels.
fn mips<T>(
    file: &[u8],
    params: TextureParams,
    texel: fn(TextureFormat, &[u8], usize) -> T,
) -> (TextureShape, Vec<Vec<T>>) {
    let bytes = bake(file, params).unwrap();
    let texture = Texture::open(&bytes.as_slice()).unwrap();
    let shape = texture.shape;
    let (side, size) = texture.shape.format.block();
    let decode = |level| {
        let blocks = texture.read_mip(&bytes.as_slice(), level).unwrap();
        let (width, height) = shape.mip_size(level);
        let pixel = |(x, y): (u32, u32)| {
            let block = &blocks[((y / side * width.div_ceil(side) + x / side) * size) as usize..]
                [..size as usize];
            texel(shape.format, block, (y % side * side + x % side) as usize)
        };
        (0..width * height)
            .map(|at| pixel((at % width, at / width)))
            .collect()
    };
    (shape, (0..texture.mips.len() as u32).map(decode).collect())
}

/// The shape, and each mip's codes.
pub(crate) fn cook(
    file: &[u8],
    params: impl Into<TextureParams>,
) -> (TextureShape, Vec<Vec<[u8; 4]>>) {
    mips(file, params.into(), |format, block, at| {
        let mut out = [0; 64];
        let channels = match format {
            TextureFormat::Bc1Srgb => (bcdec_rs::bc1(block, &mut out, 16), 4).1,
            TextureFormat::Bc3Srgb => (bcdec_rs::bc3(block, &mut out, 16), 4).1,
            TextureFormat::Bc4 => (bcdec_rs::bc4(block, &mut out, 4, false), 1).1,
            TextureFormat::Bc5 => (bcdec_rs::bc5(block, &mut out, 8, false), 2).1,
            TextureFormat::Bc7Srgb => (bcdec_rs::bc7(block, &mut out, 16), 4).1,
            _ => (out[..block.len()].copy_from_slice(block), block.len()).1,
        };
        std::array::from_fn(|channel| {
            if channel < channels {
                out[at * channels + channel]
            } else {
                0
            }
        })
    })
}

/// The pixels that a file decodes to.
pub(crate) fn codes(file: &[u8]) -> Vec<[u8; 4]> {
    cook(file, params(TRANSLUCENT, "format=uncompressed"))
        .1
        .swap_remove(0)
}

#[track_caller]
pub(crate) fn assert_codes_near(got: &[[u8; 4]], wanted: &[[u8; 4]], tolerance: u8) {
    let mut pairs = got.as_flattened().iter().zip(wanted.as_flattened());
    assert!(
        got.len() == wanted.len() && pairs.all(|(a, b)| a.abs_diff(*b) <= tolerance),
        "{got:?}"
    );
}

/// The shape, and each mip's light.
pub(crate) fn cook_light(
    file: &[u8],
    params: impl Into<TextureParams>,
) -> (TextureShape, Vec<Vec<[f32; 3]>>) {
    mips(file, params.into(), |format, block, at| {
        if format == TextureFormat::Rgba16Float {
            return std::array::from_fn(|channel| {
                half::f16::from_le_bytes(block.as_chunks().0[channel]).to_f32()
            });
        }
        let mut out = [0.0; 48];
        bcdec_rs::bc6h_float(block, &mut out, 12, false);
        out.as_chunks().0[at]
    })
}
