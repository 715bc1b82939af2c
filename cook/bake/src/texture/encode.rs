//! Block compression on Intel's SIMD encoder, in bands that all cores share.

use intel_tex_2::{Surface, bc4, bc5, bc7};
use rayon::prelude::*;

use super::Usage;
use super::texels::Codes;

/// Pixel rows in one task. Blocks are coded on their own, so the split does not show in the bytes.
const BAND: u32 = 16;

/// Each level's blocks, row after row.
pub(super) fn encode(levels: &[Codes]) -> Vec<Vec<u8>> {
    let encode_level = |level: &Codes| {
        let bands = (0..level.size.1.div_ceil(BAND)).into_par_iter();
        bands.with_max_len(1).map(|band| encode_band(level, band * BAND)).collect::<Vec<_>>().concat()
    };
    levels.par_iter().map(encode_level).collect()
}

fn encode_band(level: &Codes, top: u32) -> Vec<u8> {
    match level.usage {
        Usage::Color { alpha: false } => {
            with_surface(level, top, |s| bc7::compress_blocks(&bc7::opaque_fast_settings(), s))
        }
        Usage::Color { alpha: true } => {
            with_surface(level, top, |s| bc7::compress_blocks(&bc7::alpha_fast_settings(), s))
        }
        Usage::Normal => with_surface(level, top, bc5::compress_blocks),
        Usage::Mask(_) => with_surface(level, top, bc4::compress_blocks),
    }
}

/// Hands `compress` the first `N` channels of a band, with edge pixels repeated to fill whole blocks.
fn with_surface<const N: usize>(level: &Codes, top: u32, compress: impl Fn(&Surface<N>) -> Vec<u8>) -> Vec<u8> {
    let (columns, rows) = level.size;
    let (width, height) = (columns.next_multiple_of(4), (rows - top).min(BAND).next_multiple_of(4));
    let mut data = Vec::with_capacity((width * height) as usize * N);
    for y in top..top + height {
        let row = &level.pixels[y.min(rows - 1) as usize * columns as usize..];
        (0..width).for_each(|x| data.extend_from_slice(&row[x.min(columns - 1) as usize][..N]));
    }
    compress(&Surface { data: &data, width, height, stride: width * N as u32 })
}
