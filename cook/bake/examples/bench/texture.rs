//! Compares our BC7 encoder with the `fast` preset of Intel's ISPC encoder, each on one thread.

use cookhouse_bake::texture::{TextureParams, Usage, bake};
use cookhouse_blocks::{Bc7Settings, Effort, TEXELS, encode_bc7};
use cookhouse_fixtures::measure::psnr;
use cookhouse_formats::texture::Texture;
use cookhouse_settings::Compression;
use intel_tex_2::{RgbaSurface, bc7};

use crate::timing::{Result, Timing, heading, time_both};

/// Our encoder is given this many blocks at a time, which is about what a cook gives it.
const BLOCKS_PER_CALL: usize = 1024;

/// Gathers each whole block of an image that is `width` texels wide.
fn blocks_of(texels: &[[u8; 4]], width: usize) -> Vec<[[u8; 4]; TEXELS]> {
    let mut blocks = Vec::new();
    for rows in texels.chunks_exact(4 * width) {
        for left in (0..width).step_by(4) {
            blocks.push(std::array::from_fn(|at| {
                rows[at / 4 * width + left + at % 4]
            }));
        }
    }
    blocks
}

fn encode_ours(texels: &[[u8; 4]], width: usize) -> Vec<u8> {
    let settings = Bc7Settings {
        has_alpha: false,
        effort: Effort::Normal,
        lambda: 0.0,
    };
    let blocks = blocks_of(texels, width);
    let encode = |blocks| encode_bc7(blocks, settings).blocks.into_flattened();
    blocks.chunks(BLOCKS_PER_CALL).flat_map(encode).collect()
}

fn color_psnr(source: &[[[u8; 4]; TEXELS]], encoded: &[u8]) -> f64 {
    let mut pairs = Vec::new();
    for (texels, block) in source.iter().zip(encoded.chunks_exact(16)) {
        let mut decoded = [[0; 4]; TEXELS];
        bcdec_rs::bc7(block, decoded.as_flattened_mut(), 16);
        for (texel, decoded) in texels.iter().zip(decoded) {
            pairs.extend((0..3).map(|channel| (texel[channel], decoded[channel])));
        }
    }
    psnr(pairs)
}

pub(crate) fn table(images: &[(String, Vec<u8>)]) -> Result<()> {
    heading(
        "BC7 on one thread",
        &["image", "ours", "PSNR", "ISPC fast", "PSNR", "ratio"],
    );
    for (name, file) in images {
        let mut uncompressed = TextureParams::from(Usage::Color { alpha: false });
        uncompressed.compression = Compression::Uncompressed;
        let artefact = bake(file, uncompressed)?;
        let texture = Texture::open(&artefact)?;
        let data = texture.read_mip(&artefact, 0)?;
        let (width, height) = texture.shape.mip_size(0);
        if width % 4 != 0 || height % 4 != 0 {
            return Err(format!("{name}: the peer needs a size in whole blocks").into());
        }
        let surface = RgbaSurface {
            data: &data,
            width,
            height,
            stride: width * 4,
        };
        let texels = data.as_chunks().0;
        let mut ours = Vec::new();
        let mut reference = Vec::new();
        let Timing {
            baseline_seconds,
            compared_seconds,
            ratio,
        } = time_both(
            || {
                ours = encode_ours(texels, width as usize);
                Ok(())
            },
            || {
                reference = bc7::compress_blocks(&bc7::opaque_fast_settings(), &surface);
                Ok(())
            },
        )?;
        let source = blocks_of(texels, width as usize);
        let our_decibels = color_psnr(&source, &ours);
        let reference_decibels = color_psnr(&source, &reference);
        println!(
            "| {name} | {baseline_seconds:.3} s | {our_decibels:.2} dB | {compared_seconds:.3} s | {reference_decibels:.2} dB | {ratio:.1} |"
        );
    }
    Ok(())
}
