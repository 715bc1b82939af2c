//! Block compression, in bands that all cores share.

use bytemuck::{Pod, bytes_of};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureGuess, TextureShape};
use cookhouse_settings::Preset;
use half::f16;
use intel_tex_2::{RgbaSurface, bc1, bc3, bc6h};
use rayon::prelude::*;

use super::astc::AstcEncoder;
use super::blocks;
use super::params::Encoding;
use super::resample::Size;
use super::texels::QuantizedImage;

/// The rows of blocks in one task. Blocks are encoded independently, so the split does not affect
/// the output.
const BAND_BLOCKS: u32 = 4;

/// The levels of zstd for speed and for size. Those between them gain little on blocks.
const QUICK_ZSTD_LEVEL: u8 = 1;
const SMALL_ZSTD_LEVEL: u8 = 16;

/// An encoded texture that has not been compressed and serialised yet.
pub(super) struct Baked {
    pub(super) shape: TextureShape,
    pub(super) mips: Vec<Vec<u8>>,
    /// The artefact of a texture that is used along with this one.
    pub(super) companion: Option<Vec<u8>>,
    pub(super) guesses: Vec<TextureGuess>,
}

impl Baked {
    pub(super) fn new(shape: TextureShape, mips: Vec<Vec<u8>>) -> Self {
        Self {
            shape,
            mips,
            companion: None,
            guesses: Vec::new(),
        }
    }

    /// Encodes each level as blocks of the shape's format, row after row.
    pub(super) fn of_levels(
        shape: TextureShape,
        levels: Vec<QuantizedImage>,
        encoding: Encoding,
    ) -> Self {
        let astc = astc_encoder(shape.format, encoding.preset);
        let encode = |mut level: QuantizedImage| {
            let in_bands = |compress: &(dyn Fn(&RgbaSurface) -> Vec<u8> + Sync)| {
                compress_in_bands(
                    level.size,
                    shape.format,
                    |texel| level.rgba(texel),
                    compress,
                )
            };
            if let Some(astc) = &astc {
                return in_bands(&|band| astc.encode(band));
            }
            match (shape.format, encoding.preset) {
                (TextureFormat::Bc1Srgb, Preset::Best) => {
                    in_bands(&|band| cluster_fit(texpresso::Format::Bc1, band))
                }
                (TextureFormat::Bc3Srgb, Preset::Best) => {
                    in_bands(&|band| cluster_fit(texpresso::Format::Bc3, band))
                }
                (TextureFormat::Bc1Srgb, _) => in_bands(&bc1::compress_blocks),
                (TextureFormat::Bc3Srgb, _) => in_bands(&bc3::compress_blocks),
                (TextureFormat::Rgba8Srgb, _) => level.all_rgba().flatten().collect(),
                (TextureFormat::R8 | TextureFormat::Rg8, _) => level.bytes_mut().to_vec(),
                _ => blocks::encode(&level, encoding),
            }
        };
        Self::new(
            shape,
            levels.into_par_iter().with_max_len(1).map(encode).collect(),
        )
    }

    /// Compresses the mips, and returns the artefact.
    pub(super) fn write(self, encoding: Encoding) -> Vec<u8> {
        let zstd_level = if encoding.favours_size() {
            SMALL_ZSTD_LEVEL
        } else {
            QUICK_ZSTD_LEVEL
        };
        let compress = |level: usize, mip: Vec<u8>| {
            let codec = self.shape.codec(level as u32, zstd_level);
            let slices: Vec<&[u8]> = codec.slices(&mip).collect();
            let compressed = slices
                .into_par_iter()
                .map(|slice| codec.compress_slice(slice));
            codec.join(&mip, compressed.collect())
        };
        let mips = self
            .mips
            .into_par_iter()
            .enumerate()
            .with_max_len(1)
            .map(|(level, mip)| compress(level, mip));
        Texture::write_compressed(self.shape, mips.collect(), self.companion, self.guesses)
    }
}

fn astc_encoder(format: TextureFormat, preset: Preset) -> Option<AstcEncoder> {
    match format {
        TextureFormat::Astc(role, block) => Some(AstcEncoder::new(role, block, preset)),
        _ => None,
    }
}

/// Encodes levels of half floats as [`Baked::of_levels`] does for integer levels.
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
    let astc = astc_encoder(format, preset);
    let encode = |(size, pixels): &(Size, Vec<[f16; 4]>)| {
        let pixel = |texel: usize| pixels[texel];
        match (&astc, format) {
            (Some(astc), _) => compress_in_bands(*size, format, pixel, &|band| astc.encode(band)),
            (_, TextureFormat::Bc6h) => compress_in_bands(*size, format, pixel, &|band| {
                bc6h::compress_blocks(&settings, band)
            }),
            _ => bytemuck::cast_slice(pixels).to_vec(),
        }
    };
    levels.par_iter().with_max_len(1).map(encode).collect()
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

/// Hands `compress` each band of an image, with edge pixels repeated to fill whole blocks.
fn compress_in_bands<T: Pod>(
    size: Size,
    format: TextureFormat,
    pixel: impl Fn(usize) -> [T; 4] + Sync,
    compress: &(dyn Fn(&RgbaSurface) -> Vec<u8> + Sync),
) -> Vec<u8> {
    let (columns, rows) = size;
    let (side, _) = format.block();
    let band_rows = BAND_BLOCKS * side;
    let pixel_bytes = size_of::<[T; 4]>();
    let band = |index: u32| {
        let top = index * band_rows;
        let width = columns.next_multiple_of(side);
        let height = (rows - top).min(band_rows).next_multiple_of(side);
        let mut data = Vec::with_capacity((width * height) as usize * pixel_bytes);
        for y in top..top + height {
            let row = y.min(rows - 1) as usize * columns as usize;
            for x in 0..width {
                data.extend_from_slice(bytes_of(&pixel(row + x.min(columns - 1) as usize)));
            }
        }
        compress(&RgbaSurface {
            data: &data,
            width,
            height,
            stride: width * pixel_bytes as u32,
        })
    };
    (0..rows.div_ceil(band_rows))
        .into_par_iter()
        .with_max_len(1)
        .map(band)
        .collect::<Vec<_>>()
        .concat()
}
