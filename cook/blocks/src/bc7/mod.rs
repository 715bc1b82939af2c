//! Encodes BC7 in passes, each of which tries costlier modes on fewer blocks.
//!
//! The first pass fits one line to every block. Each later pass takes only the blocks whose error is
//! still large beside the mean, because little can be gained on the others.

mod candidates;
mod estimate;
mod fit;
mod modes;
mod partitions;

use cookhouse_lanes::{Kernel, Lanes, MAX_LANES, run_widest};

use crate::block::{Encoded, TEXELS};
use candidates::{Best, best_rotation};
use estimate::{RANKS, Ranking};
use fit::Texels;
use modes::Block;

/// How much time the encoder spends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Only the worst blocks are partitioned.
    Quick,
    /// Most blocks try their likeliest partition, and the worst try three subsets.
    Normal,
    /// Every block tries every mode, with several partitions.
    Thorough,
}

/// The settings of [`encode_bc7`].
#[derive(Clone, Copy, Debug)]
pub struct Bc7Settings {
    /// Whether alpha counts. If not, it must be 255 in the source, and may decode to 254.
    pub has_alpha: bool,
    /// How much time the encoder spends.
    pub effort: Effort,
    /// The squared error that is worth one bit in the pack.
    pub lambda: f32,
}

#[derive(Clone, Copy)]
enum Pass {
    OneLine,
    TwoSubsets,
    SeparateChannel,
    ThreeSubsets,
}

impl Pass {
    /// A block takes this pass if its error is over this fraction of the mean error.
    fn threshold(self, settings: &Bc7Settings) -> f32 {
        match (settings.effort, self) {
            (Effort::Thorough, _) | (_, Self::OneLine) => 0.0,
            (_, Self::SeparateChannel) if settings.has_alpha => 0.2,
            (Effort::Normal, Self::TwoSubsets) => 0.5,
            (Effort::Normal, Self::SeparateChannel) => 2.0,
            (Effort::Normal, Self::ThreeSubsets) => 4.0,
            (Effort::Quick, Self::TwoSubsets) => 2.0,
            (Effort::Quick, _) => f32::INFINITY,
        }
    }
}

/// A block with a smaller squared error is good enough, at about 57 dB.
const NEGLIGIBLE_ERROR: f32 = 6.0;

/// The later passes' modes take at least this many bits more than mode 6.
const MIN_EXTRA_BITS: f32 = 10.0;

/// A block's cheapest coding so far.
#[derive(Clone, Copy, Default)]
struct Score {
    error: f32,
    cost: f32,
}

/// Encodes blocks of RGBA texels. A block of one colour decodes to exactly that colour.
///
/// The effort on each block depends on the errors of the others, so a caller should pass a few
/// hundred blocks or more from one region of an image.
pub fn encode_bc7(blocks: &[[[u8; 4]; TEXELS]], settings: Bc7Settings) -> Encoded<16> {
    encode_with(blocks, settings, |encoder| run_widest(encoder))
}

fn encode_with(
    blocks: &[[[u8; 4]; TEXELS]],
    settings: Bc7Settings,
    run: fn(PassEncoder),
) -> Encoded<16> {
    let mut encoded = vec![[0; 16]; blocks.len()];
    let mut scores = vec![Score::default(); blocks.len()];
    let mut chosen = Vec::with_capacity(blocks.len());
    for (index, block) in blocks.iter().enumerate() {
        if *block != [block[0]; TEXELS] {
            scores[index].cost = f32::MAX;
            chosen.push(index);
        } else if index > 0 && blocks[index - 1] == *block {
            encoded[index] = encoded[index - 1];
        } else {
            encoded[index] = Block::flat(block[0]).pack();
        }
    }
    let uneven = chosen.clone();
    let total_error = |scores: &[Score]| {
        scores
            .iter()
            .map(|score| f64::from(score.error))
            .sum::<f64>()
    };

    for pass in [
        Pass::OneLine,
        Pass::TwoSubsets,
        Pass::SeparateChannel,
        Pass::ThreeSubsets,
    ] {
        if !matches!(pass, Pass::OneLine) {
            let mean_error = total_error(&scores) as f32 / uneven.len() as f32;
            let floor = NEGLIGIBLE_ERROR.max(settings.lambda * MIN_EXTRA_BITS);
            let threshold = floor.max(mean_error * pass.threshold(&settings));
            chosen.clone_from(&uneven);
            chosen.retain(|&index| scores[index].error > threshold);
        }
        run(PassEncoder {
            pass,
            settings,
            blocks,
            chosen: &chosen,
            encoded: &mut encoded,
            scores: &mut scores,
        });
    }
    Encoded {
        blocks: encoded,
        squared_error: total_error(&scores),
    }
}

/// Runs one pass on the chosen blocks.
struct PassEncoder<'a> {
    pass: Pass,
    settings: Bc7Settings,
    blocks: &'a [[[u8; 4]; TEXELS]],
    chosen: &'a [usize],
    encoded: &'a mut [[u8; 16]],
    scores: &'a mut [Score],
}

impl Kernel for PassEncoder<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for batch in self.chosen.chunks(V::COUNT) {
            let best = search::<V>(&load(self.blocks, batch), self.pass, &self.settings);
            let costs = best.cost.to_array();
            let errors = best.error.to_array();
            let mut blocks = best.blocks();
            for lane in 0..batch.len() {
                let score = &mut self.scores[batch[lane]];
                if costs[lane] < score.cost {
                    score.cost = costs[lane];
                    score.error = errors[lane];
                    self.encoded[batch[lane]] = blocks[lane].pack();
                }
            }
        }
    }
}

#[inline(always)]
fn load<V: Lanes>(blocks: &[[[u8; 4]; TEXELS]], batch: &[usize]) -> Texels<V, 4> {
    let mut words = [[0; MAX_LANES]; TEXELS];
    for lane in 0..batch.len() {
        for texel in 0..TEXELS {
            words[texel][lane] = i32::from_le_bytes(blocks[batch[lane]][texel]);
        }
    }
    let mut texels = [[V::splat(0.0); 4]; TEXELS];
    for texel in 0..TEXELS {
        for channel in 0..4 {
            let mut values = [0.0; MAX_LANES];
            for lane in 0..MAX_LANES {
                values[lane] = (words[texel][lane] >> (8 * channel) & 255) as f32;
            }
            texels[texel][channel] = V::load(&values, 0);
        }
    }
    texels
}

#[inline(always)]
fn search<V: Lanes>(texels: &Texels<V, 4>, pass: Pass, settings: &Bc7Settings) -> Best<V> {
    let is_thorough = settings.effort == Effort::Thorough;
    let mut best = Best::new(settings.lambda, if is_thorough { 3 } else { 2 });
    let ranks = if is_thorough { RANKS } else { 1 };

    let mut colors = [[V::splat(0.0); 3]; TEXELS];
    // The modes without alpha decode it as 255, so they suit only blocks that are wholly opaque.
    let mut alpha_error = V::splat(0.0);
    for texel in 0..TEXELS {
        colors[texel].copy_from_slice(&texels[texel][..3]);
        alpha_error = alpha_error + (V::splat(255.0) - texels[texel][3]) * V::splat(1e9);
    }

    match pass {
        Pass::OneLine => {
            let depths: &[u32] = if is_thorough {
                &[0, 1, 2, 3, 4]
            } else {
                &[2, 4]
            };
            if settings.has_alpha {
                best.try_one_line(texels, depths);
            } else {
                best.try_one_line(&colors, depths);
            }
        }
        Pass::TwoSubsets => {
            let ranking = Ranking::new::<3, 9>(&colors, 2);
            for rank in 0..ranks {
                for mode in [1, 3] {
                    best.try_partition::<3, 2>(&colors, &ranking, mode, rank, alpha_error);
                }
            }
            if settings.has_alpha {
                let ranking = Ranking::new::<4, 14>(texels, 2);
                for rank in 0..ranks {
                    best.try_partition::<4, 2>(texels, &ranking, 7, rank, V::splat(0.0));
                }
            }
        }
        Pass::SeparateChannel => {
            let likeliest = if settings.has_alpha {
                best_rotation(texels)
            } else {
                best_rotation(&colors)
            };
            // An opaque block gains nothing from separate indices for its alpha.
            let fixed_rotations = match (settings.has_alpha, is_thorough) {
                (true, true) => 0..4,
                (true, false) => 0..1,
                (false, true) => 1..4,
                (false, false) => 0..0,
            };
            let mut rotations = Vec::with_capacity(4);
            for rotation in fixed_rotations {
                rotations.push(V::splat(rotation as f32));
            }
            if !is_thorough {
                rotations.push(likeliest);
            }
            for rotation in rotations {
                best.try_separate_channel(texels, rotation);
            }
        }
        Pass::ThreeSubsets => {
            let ranking = Ranking::new::<3, 9>(&colors, 3);
            for rank in 0..ranks {
                for mode in [0, 2] {
                    best.try_partition::<3, 3>(&colors, &ranking, mode, rank, alpha_error);
                }
            }
        }
    }
    best
}

#[test]
fn the_blocks_do_not_depend_on_the_vector_width() {
    use cookhouse_lanes::Kernel;

    let blocks = crate::samples::blocks(true);
    for effort in [Effort::Quick, Effort::Thorough] {
        let settings = Bc7Settings {
            has_alpha: true,
            effort,
            lambda: 0.5,
        };
        let narrow = encode_with(&blocks, settings, |encoder| encoder.run::<glam::Vec4>());
        assert_eq!(narrow, encode_bc7(&blocks, settings));
    }
}
