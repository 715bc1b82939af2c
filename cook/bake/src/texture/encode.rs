//! Block compression, in bands that all cores share.

use bytemuck::{Pod, bytes_of};
use cookhouse_formats::texture::TextureFormat;
use cookhouse_settings::Preset;
use half::f16;
use intel_tex_2::{RgbaSurface, Surface, bc1, bc3, bc4, bc5, bc6h, bc7};
use rayon::prelude::*;

use super::params::Usage;
use super::resample::Size;
use super::texels::QuantizedImage;

/// Pixel rows in one task. Blocks are encoded independently, so the split does not affect the
/// output.
const BAND_ROWS: u32 = 16;

/// Encodes each level as blocks, row after row.
pub(super) fn integer_levels(
    levels: &[QuantizedImage],
    format: TextureFormat,
    preset: Preset,
) -> Vec<Vec<u8>> {
    let encode = |level: &QuantizedImage| {
        let size = level.size;
        let pixels = level.pixels.as_slice();
        let settings = bc7_settings(level.usage == Usage::Color { alpha: true }, preset);
        if let (Some(pixels_16), TextureFormat::Bc4 | TextureFormat::Bc5) =
            (&level.pixels_16, format)
        {
            return compress_in_bands(size, pixels_16, |band| compress_16_bit(format, band));
        }
        match (format, preset) {
            (TextureFormat::Bc1Srgb, Preset::Best) => compress_in_bands(size, pixels, |band| {
                cluster_fit(texpresso::Format::Bc1, band)
            }),
            (TextureFormat::Bc3Srgb, Preset::Best) => compress_in_bands(size, pixels, |band| {
                cluster_fit(texpresso::Format::Bc3, band)
            }),
            (TextureFormat::Bc1Srgb, _) => compress_in_bands(size, pixels, bc1::compress_blocks),
            (TextureFormat::Bc3Srgb, _) => compress_in_bands(size, pixels, bc3::compress_blocks),
            (TextureFormat::Bc4, _) => compress_in_bands(size, pixels, bc4::compress_blocks),
            (TextureFormat::Bc5, _) => compress_in_bands(size, pixels, bc5::compress_blocks),
            (TextureFormat::Bc7Srgb, _) => {
                compress_in_bands(size, pixels, |band| bc7::compress_blocks(&settings, band))
            }
            _ => pixels
                .iter()
                .flat_map(|pixel| &pixel[..format.block().1 as usize])
                .copied()
                .collect(),
        }
    };
    levels.par_iter().with_max_len(1).map(encode).collect()
}

/// Encodes levels of half floats as [`integer_levels`] does for integer levels.
pub(super) fn half_float_levels(
    levels: &[(Size, Vec<[f16; 4]>)],
    format: TextureFormat,
    preset: Preset,
) -> Vec<Vec<u8>> {
    let settings = match preset {
        Preset::Fast => bc6h::very_fast_settings(),
        Preset::Best => bc6h::very_slow_settings(),
        _ => bc6h::basic_settings(),
    };
    let encode = |(size, pixels): &(Size, Vec<[f16; 4]>)| match format {
        TextureFormat::Bc6h => {
            compress_in_bands(*size, pixels, |band| bc6h::compress_blocks(&settings, band))
        }
        _ => bytemuck::cast_slice(pixels).to_vec(),
    };
    levels.par_iter().with_max_len(1).map(encode).collect()
}

fn bc7_settings(alpha: bool, preset: Preset) -> bc7::EncodeSettings {
    match (alpha, preset) {
        (false, Preset::Fast) => bc7::opaque_ultra_fast_settings(),
        (true, Preset::Fast) => bc7::alpha_ultra_fast_settings(),
        (false, Preset::Best) => bc7::opaque_slow_settings(),
        (true, Preset::Best) => bc7::alpha_slow_settings(),
        (false, _) => bc7::opaque_fast_settings(),
        (true, _) => bc7::alpha_fast_settings(),
    }
}

/// BC4 or BC5 from 16-bit values. A block's values lie between its 8-bit endpoints, so gentle
/// slopes keep more than 8 bits.
fn compress_16_bit(format: TextureFormat, surface: &RgbaSurface) -> Vec<u8> {
    let format = if format == TextureFormat::Bc4 {
        dds::Format::BC4_UNORM
    } else {
        dds::Format::BC5_UNORM
    };
    let size = dds::Size::new(surface.width, surface.height);
    let view = dds::ImageView::new(surface.data, size, dds::ColorFormat::RGBA_U16)
        .expect("the sizes agree");
    let mut blocks = Vec::new();
    dds::encode(&mut blocks, view, format, None, &Default::default())
        .expect("the library encodes both formats");
    blocks
}

fn cluster_fit(format: texpresso::Format, surface: &RgbaSurface) -> Vec<u8> {
    let width = surface.width as usize;
    let height = surface.height as usize;
    let params = texpresso::Params {
        weights: texpresso::COLOUR_WEIGHTS_UNIFORM,
        ..Default::default()
    };
    let mut blocks = vec![0; format.compressed_size(width, height)];
    format.compress(surface.data, width, height, params, &mut blocks);
    blocks
}

/// Hands `compress` the first `N` channels of each band, with edge pixels repeated to fill whole
/// blocks.
fn compress_in_bands<T: Pod + Sync, const N: usize>(
    size: Size,
    pixels: &[[T; 4]],
    compress: impl Fn(&Surface<N>) -> Vec<u8> + Sync,
) -> Vec<u8> {
    let (columns, rows) = size;
    let pixel_bytes = N * size_of::<T>();
    let band = |index: u32| {
        let top = index * BAND_ROWS;
        let width = columns.next_multiple_of(4);
        let height = (rows - top).min(BAND_ROWS).next_multiple_of(4);
        let mut data = Vec::with_capacity((width * height) as usize * pixel_bytes);
        for y in top..top + height {
            let row = &pixels[y.min(rows - 1) as usize * columns as usize..];
            for x in 0..width {
                data.extend_from_slice(&bytes_of(&row[x.min(columns - 1) as usize])[..pixel_bytes])
            }
        }
        compress(&Surface {
            data: &data,
            width,
            height,
            stride: width * pixel_bytes as u32,
        })
    };
    (0..rows.div_ceil(BAND_ROWS))
        .into_par_iter()
        .with_max_len(1)
        .map(band)
        .collect::<Vec<_>>()
        .concat()
}
