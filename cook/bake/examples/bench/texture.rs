//! Compares cooking a colour texture from the file's bytes with one thread of `intel_tex_2` that
//! only compresses the finished mips. `intel_tex_2` runs its fastest preset that matches our PSNR.

use cookhouse_bake::texture::{TextureParams, Usage, bake};
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::measure::psnr;
use cookhouse_fixtures::noise::Random;
use cookhouse_formats::texture::Texture;
use cookhouse_settings::Compression;
use intel_tex_2::{RgbaSurface, bc7};

use crate::timing::{Result, Timing, heading, time_both};

const OPAQUE: Usage = Usage::Color { alpha: false };

/// Two PSNRs that differ by less than this many decibels count as equal.
const DECIBEL_TOLERANCE: f64 = 0.05;

/// Returns a PNG file of clouds with a little random noise added to each channel.
pub(crate) fn grain() -> Vec<u8> {
    let mut random = Random(1);
    png(2048, 2048, |x, y| {
        clouds(x, y).map(|code| code.saturating_add(random.below(6) as u8))
    })
}

/// Returns the width and the bytes of each mip whose size is a multiple of the 4×4 block.
fn mips(artefact: &[u8]) -> Result<Vec<(u32, Vec<u8>)>> {
    let texture = Texture::open(&artefact)?;
    let sizes = (0..texture.mips.len() as u32).map(|level| (level, texture.shape.mip_size(level)));
    let whole = sizes.take_while(|(_, (width, height))| width % 4 == 0 && height % 4 == 0);
    whole
        .map(|(level, (width, _))| Ok((width, texture.read_mip(&artefact, level)?)))
        .collect()
}

/// Returns the PSNR of the colour in BC7 mips, against the uncompressed ones.
fn bc7_psnr(plain: &[(u32, Vec<u8>)], compressed: &[(u32, Vec<u8>)]) -> f64 {
    let mut pairs = Vec::new();
    for ((width, pixels), (_, blocks)) in plain.iter().zip(compressed) {
        let width = *width as usize;
        let blocks_across = width / 4;
        for (index, block) in blocks.chunks_exact(16).enumerate() {
            let mut decoded = [0; 64];
            bcdec_rs::bc7(block, &mut decoded, 16);
            for texel in 0..16 {
                let x = index % blocks_across * 4 + texel % 4;
                let y = index / blocks_across * 4 + texel / 4;
                for channel in 0..3 {
                    pairs.push((
                        decoded[texel * 4 + channel],
                        pixels[(y * width + x) * 4 + channel],
                    ));
                }
            }
        }
    }
    psnr(pairs)
}

pub(crate) fn table(images: &[(String, Vec<u8>)]) -> Result<()> {
    heading(
        "Textures",
        &[
            "image",
            "ours",
            "PSNR",
            "intel_tex_2",
            "PSNR",
            "its preset",
            "ratio",
        ],
    );
    for (name, file) in images {
        let mut uncompressed = TextureParams::from(OPAQUE);
        uncompressed.compression = Compression::Uncompressed;
        let plain = mips(&bake(file, uncompressed)?)?;
        if plain.is_empty() {
            return Err(format!("{name}: the peer needs a size in whole blocks").into());
        }
        let encode = |settings: &bc7::EncodeSettings| -> Vec<_> {
            let encode_mip = |&(width, ref data): &(u32, Vec<u8>)| {
                let surface = RgbaSurface {
                    data,
                    width,
                    height: data.len() as u32 / 4 / width,
                    stride: width * 4,
                };
                (width, bc7::compress_blocks(settings, &surface))
            };
            plain.iter().map(encode_mip).collect()
        };
        let our_decibels = bc7_psnr(&plain, &mips(&bake(file, OPAQUE)?)?);
        let presets = [
            ("ultra fast", bc7::opaque_ultra_fast_settings()),
            ("very fast", bc7::opaque_very_fast_settings()),
            ("fast", bc7::opaque_fast_settings()),
            ("basic", bc7::opaque_basic_settings()),
        ];
        let mut tried = presets
            .iter()
            .map(|(preset, settings)| (preset, settings, bc7_psnr(&plain, &encode(settings))));
        let (preset, settings, reference_decibels) = tried
            .find(|tried| tried.2 >= our_decibels - DECIBEL_TOLERANCE)
            .ok_or("no preset is as close")?;
        let run_reference = || {
            std::hint::black_box(encode(settings));
            Ok(())
        };
        let Timing {
            baseline_seconds: ours,
            compared_seconds: reference,
            ratio,
        } = time_both(|| Ok(bake(file, OPAQUE).map(drop)?), run_reference)?;
        println!(
            "| {name} | {ours:.3} s | {our_decibels:.2} dB | {reference:.3} s | {reference_decibels:.2} dB | {preset} | {ratio:.2} |"
        );
    }
    Ok(())
}
