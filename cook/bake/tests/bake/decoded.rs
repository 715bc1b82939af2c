//! Helpers that cook a texture and decode it again with an independent library.

use cookhouse_bake::texture::{Encoding, TextureParams, Usage, bake};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use cookhouse_settings::{CookSettings, Settings};

pub(crate) const OPAQUE: Usage = Usage::Color { alpha: false };
pub(crate) const TRANSLUCENT: Usage = Usage::Color { alpha: true };

/// `settings` are the words of `--set`, without `texture.`.
pub(crate) fn params(usage: Usage, settings: &str) -> TextureParams {
    let mut cook_settings = CookSettings::default();
    for word in settings.split_whitespace() {
        cook_settings.assign(&format!("texture.{word}")).unwrap();
    }
    TextureParams::new(
        usage,
        cook_settings.texture.alpha_cutoff,
        &cook_settings.texture,
    )
}

pub(crate) fn fast_encoding() -> Encoding {
    params(OPAQUE, "preset=fast").encoding
}

/// Cooks a file and decodes every mip. `texel` reads one of a block's 16 texels.
fn cook_and_decode<T>(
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
        let pixel = |x: u32, y: u32| {
            let block_index = y / side * width.div_ceil(side) + x / side;
            let block = &blocks[(block_index * size) as usize..][..size as usize];
            texel(shape.format, block, (y % side * side + x % side) as usize)
        };
        (0..width * height)
            .map(|index| pixel(index % width, index / width))
            .collect()
    };
    (shape, (0..texture.mips.len() as u32).map(decode).collect())
}

/// Returns the cooked texture's shape, and each mip's values.
pub(crate) fn cook(
    file: &[u8],
    params: impl Into<TextureParams>,
) -> (TextureShape, Vec<Vec<[u8; 4]>>) {
    cook_and_decode(file, params.into(), |format, block, index| {
        let mut decoded = [0; 64];
        let channels = match format {
            TextureFormat::Bc1Srgb | TextureFormat::Bc3Srgb | TextureFormat::Bc7Srgb => 4,
            TextureFormat::Bc4 => 1,
            TextureFormat::Bc5 => 2,
            _ => block.len(),
        };
        let pitch = 4 * channels;
        match format {
            TextureFormat::Bc1Srgb => bcdec_rs::bc1(block, &mut decoded, pitch),
            TextureFormat::Bc3Srgb => bcdec_rs::bc3(block, &mut decoded, pitch),
            TextureFormat::Bc4 => bcdec_rs::bc4(block, &mut decoded, pitch, false),
            TextureFormat::Bc5 => bcdec_rs::bc5(block, &mut decoded, pitch, false),
            TextureFormat::Bc7Srgb => bcdec_rs::bc7(block, &mut decoded, pitch),
            _ => decoded[..block.len()].copy_from_slice(block),
        }
        std::array::from_fn(|channel| {
            if channel < channels {
                decoded[index * channels + channel]
            } else {
                0
            }
        })
    })
}

/// Returns the 8-bit RGBA pixels that a file decodes to.
pub(crate) fn decoded_pixels(file: &[u8]) -> Vec<[u8; 4]> {
    cook(file, params(TRANSLUCENT, "format=uncompressed"))
        .1
        .swap_remove(0)
}

#[track_caller]
pub(crate) fn assert_pixels_near(actual: &[[u8; 4]], expected: &[[u8; 4]], tolerance: u8) {
    let mut pairs = actual.as_flattened().iter().zip(expected.as_flattened());
    assert!(
        actual.len() == expected.len() && pairs.all(|(a, b)| a.abs_diff(*b) <= tolerance),
        "{actual:?}"
    );
}

/// Returns the cooked texture's shape, and each mip's linear colours.
pub(crate) fn cook_hdr(
    file: &[u8],
    params: impl Into<TextureParams>,
) -> (TextureShape, Vec<Vec<[f32; 3]>>) {
    cook_and_decode(file, params.into(), |format, block, index| {
        if format == TextureFormat::Rgba16Float {
            return std::array::from_fn(|channel| {
                half::f16::from_le_bytes(block.as_chunks().0[channel]).to_f32()
            });
        }
        let mut decoded = [0.0; 48];
        bcdec_rs::bc6h_float(block, &mut decoded, 12, false);
        decoded.as_chunks().0[index]
    })
}
