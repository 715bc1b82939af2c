//! Encodes a mip as BC4, BC5 or BC7, and chooses how much quality to trade for size.

use cookhouse_blocks::{Bc7Settings, Effort, Encoded, TEXELS, encode_bc4, encode_bc7};
use cookhouse_settings::Preset;
use rayon::prelude::*;

use super::params::{Encoding, Usage};
use super::resample::Size;
use super::texels::{QuantizedImage, Sample, Samples};

/// The blocks in one task. The split depends only on the mip's size, so the output does too.
const BLOCKS_PER_TASK: usize = 1024;

/// The squared error that is worth a bit when size is not favoured. It only settles near ties.
const BASE_LAMBDA: f32 = 0.2;

/// The same for a source of 16 bits, whose gentle slopes are finer than that error.
const PRECISE_LAMBDA: f32 = 0.005;

/// The squared error that is worth a bit for each unit of `texture.rdo`. Normals get less, because
/// reflections magnify their errors.
const RDO_LAMBDA: f32 = 9.0;
const NORMAL_RDO_LAMBDA: f32 = 3.0;

/// The mean squared error at 39 dB.
const MAX_MEAN_ERROR: f64 = 8.18;

/// Encodes a mip in the format that its usage has.
pub(super) fn encode(level: &QuantizedImage, encoding: Encoding) -> Vec<u8> {
    let base = match level.samples {
        Samples::Bytes(_) => BASE_LAMBDA,
        Samples::Words(_) => PRECISE_LAMBDA,
    };
    let per_unit = if level.usage == Usage::Normal {
        NORMAL_RDO_LAMBDA
    } else {
        RDO_LAMBDA
    };
    let mut extra = per_unit * f32::from(encoding.rdo_percent) / 100.0;
    let max_error = MAX_MEAN_ERROR * (level.texel_count() * level.usage.channels().min(3)) as f64;
    loop {
        let (blocks, error) = encode_with(level, encoding, base + extra);
        if error <= max_error || extra == 0.0 {
            return blocks;
        }
        extra = if extra > 1.0 { extra / 3.0 } else { 0.0 };
    }
}

/// Returns the blocks and their squared error.
fn encode_with(level: &QuantizedImage, encoding: Encoding, lambda: f32) -> (Vec<u8>, f64) {
    let effort = match encoding.preset {
        Preset::Fast => Effort::Quick,
        Preset::Default if !encoding.favours_size() => Effort::Normal,
        _ => Effort::Thorough,
    };
    let settings = Bc7Settings {
        has_alpha: level.usage.channels() == 4,
        effort,
        lambda,
    };
    let size = level.size;
    match (&level.samples, level.usage.channels()) {
        (Samples::Bytes(bytes), 4) => in_tasks(size, bytes, 16, |blocks| {
            flatten(encode_bc7(blocks, settings))
        }),
        (Samples::Bytes(bytes), 3) => {
            in_tasks(size, bytes, 16, |blocks: &[[[u8; 3]; TEXELS]]| {
                let mut opaque = vec![[[255; 4]; TEXELS]; blocks.len()];
                for (texel, color) in opaque
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(blocks.as_flattened())
                {
                    texel[..3].copy_from_slice(color);
                }
                flatten(encode_bc7(&opaque, settings))
            })
        }
        (Samples::Bytes(bytes), 2) => encode_channels::<_, 2>(size, bytes, lambda),
        (Samples::Bytes(bytes), _) => encode_channels::<_, 1>(size, bytes, lambda),
        (Samples::Words(words), 2) => encode_channels::<_, 2>(size, words, lambda),
        (Samples::Words(words), _) => encode_channels::<_, 1>(size, words, lambda),
    }
}

fn flatten<const BYTES: usize>(encoded: Encoded<BYTES>) -> (Vec<u8>, f64) {
    (encoded.blocks.into_flattened(), encoded.squared_error)
}

/// Encodes each of `N` channels as BC4. A block's values lie between its 8-bit endpoints, so gentle
/// slopes keep more than 8 bits.
fn encode_channels<T: Sample, const N: usize>(
    size: Size,
    samples: &[T],
    lambda: f32,
) -> (Vec<u8>, f64) {
    in_tasks(size, samples, 8 * N, |blocks: &[[[T; N]; TEXELS]]| {
        let mut values = vec![[0.0; TEXELS]; blocks.len() * N];
        for (block, channels) in blocks.iter().zip(values.as_chunks_mut::<N>().0) {
            for (channel, values) in channels.iter_mut().enumerate() {
                for (value, texel) in values.iter_mut().zip(block) {
                    *value = texel[channel].into() / (T::MAX / 255.0);
                }
            }
        }
        flatten(encode_bc4(&values, lambda))
    })
}

/// Hands `encode` the blocks of an image of `N` channels, with edge texels repeated to fill them.
fn in_tasks<T: Sample, const N: usize>(
    size: Size,
    samples: &[T],
    block_bytes: usize,
    encode: impl Fn(&[[[T; N]; TEXELS]]) -> (Vec<u8>, f64) + Sync,
) -> (Vec<u8>, f64) {
    let width = size.0 as usize;
    let height = size.1 as usize;
    let columns = width.div_ceil(4);
    let texels = samples.as_chunks::<N>().0;
    let mut bytes = vec![0; columns * height.div_ceil(4) * block_bytes];
    let run_task = |task: usize, out: &mut [u8]| {
        let mut blocks = vec![[[T::default(); N]; TEXELS]; out.len() / block_bytes];
        let mut left = task * BLOCKS_PER_TASK % columns * 4;
        let mut top = task * BLOCKS_PER_TASK / columns * 4;
        for block in &mut blocks {
            for (y, block_row) in (top..).zip(block.as_chunks_mut::<4>().0) {
                let row = &texels[y.min(height - 1) * width..][left..width];
                *block_row = match row.first_chunk() {
                    Some(four) => *four,
                    None => std::array::from_fn(|x| row[x.min(row.len() - 1)]),
                };
            }
            left += 4;
            if left >= width {
                left = 0;
                top += 4;
            }
        }
        let (encoded, error) = encode(&blocks);
        out.copy_from_slice(&encoded);
        error
    };
    let tasks = bytes
        .par_chunks_mut(BLOCKS_PER_TASK * block_bytes)
        .enumerate();
    let errors: Vec<f64> = tasks
        .with_max_len(4)
        .map(|(task, out)| run_task(task, out))
        .collect();
    (bytes, errors.iter().sum())
}
