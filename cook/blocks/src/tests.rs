//! Checks the encoders with an independent decoder, and against Intel's ISPC encoder.

use cookhouse_fixtures::measure::psnr;
use cookhouse_fixtures::noise::Random;
use intel_tex_2::{RgbaSurface, bc7};

use crate::bc4::encode_bc4;
use crate::bc7::{Bc7Settings, Effort, encode_bc7};
use crate::block::TEXELS;
use crate::samples::{Block, blocks};

fn decode_bc7(block: &[u8; 16]) -> Block {
    let mut texels = [[0; 4]; TEXELS];
    bcdec_rs::bc7(block, texels.as_flattened_mut(), 16);
    texels
}

/// Each channel of each source texel, with what it decodes to.
fn bc7_pairs(source: &[Block], encoded: &[[u8; 16]]) -> Vec<(u8, u8)> {
    let decoded: Vec<Block> = encoded.iter().map(decode_bc7).collect();
    let channels = |blocks: &[Block]| blocks.as_flattened().as_flattened().to_vec();
    channels(source)
        .into_iter()
        .zip(channels(&decoded))
        .collect()
}

fn settings(has_alpha: bool, lambda: f32) -> Bc7Settings {
    Bc7Settings {
        has_alpha,
        effort: Effort::Normal,
        lambda,
    }
}

#[test]
fn bc7_is_within_half_a_decibel_of_ispc_fast() {
    for (has_alpha, peer_settings) in [
        (false, bc7::opaque_fast_settings()),
        (true, bc7::alpha_fast_settings()),
    ] {
        let source = blocks(has_alpha);
        // The blocks lie one below the other, in an image that is one block wide.
        let surface = RgbaSurface {
            data: source.as_flattened().as_flattened(),
            width: 4,
            height: 4 * source.len() as u32,
            stride: 16,
        };
        let peer = bc7::compress_blocks(&peer_settings, &surface);
        let decibels = |encoded: &[[u8; 16]]| {
            let pairs = bc7_pairs(&source, encoded);
            let channels = if has_alpha { 4 } else { 3 };
            psnr(
                pairs
                    .chunks(4)
                    .flat_map(|texel| &texel[..channels])
                    .copied(),
            )
        };
        let peer = decibels(peer.as_chunks().0);
        let ours = decibels(&encode_bc7(&source, settings(has_alpha, 0.0)).blocks);
        assert!(ours > peer - 0.5, "{has_alpha}: {ours} dB beside {peer} dB");
    }
}

#[test]
fn bc7_states_the_error_that_a_decoder_gives() {
    for lambda in [0.0, 4.0] {
        let source = blocks(true);
        let encoded = encode_bc7(&source, settings(true, lambda));
        let mut actual = 0.0;
        for (original, decoded) in bc7_pairs(&source, &encoded.blocks) {
            actual += f64::from(original.abs_diff(decoded)).powi(2);
        }
        assert_eq!(actual, encoded.squared_error);
    }
}

#[test]
fn a_block_of_one_colour_is_exact_and_an_opaque_block_stays_opaque() {
    let mut random = Random(9);
    let flat: Vec<Block> = (0..=255)
        .map(|red| {
            [[
                red,
                random.below(256) as u8,
                255 - red,
                random.below(256) as u8,
            ]; TEXELS]
        })
        .collect();
    let encoded = encode_bc7(&flat, settings(true, 4.0));
    assert!(encoded.blocks.iter().map(decode_bc7).eq(flat));

    let encoded = encode_bc7(&blocks(false), settings(true, 1.0));
    let mut texels = encoded.blocks.iter().flat_map(decode_bc7);
    assert!(texels.all(|[.., alpha]| alpha == 255));
}

#[test]
fn bc4_errs_by_at_most_half_a_step_between_a_block_s_extremes() {
    let source: Vec<[f32; TEXELS]> = blocks(false)
        .iter()
        .map(|block| block.map(|[red, ..]| f32::from(red)))
        .collect();
    for (values, block) in source.iter().zip(encode_bc4(&source, 0.0).blocks) {
        let mut decoded = [0; TEXELS];
        bcdec_rs::bc4(&block, &mut decoded, 4, false);
        let low = values.iter().copied().fold(f32::MAX, f32::min);
        let high = values.iter().copied().fold(0.0, f32::max);
        // Eight values span the range in seven steps. The decoder rounds them to whole numbers.
        let bound = (high - low) / 14.0 + 0.5;
        let errors = values
            .iter()
            .zip(decoded)
            .map(|(value, code)| value - f32::from(code));
        let mean_square = errors.map(|error| error * error).sum::<f32>() / TEXELS as f32;
        assert!(mean_square.sqrt() <= bound, "{values:?} gave {decoded:?}");
    }
}
