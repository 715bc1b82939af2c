//! Tries BC7's modes on a batch of blocks, and keeps the cheapest for each.

use cookhouse_lanes::{Lanes, MAX_LANES};

use super::estimate::Ranking;
use super::fit::{Fit, Masks, Precision, Subsets, Texels};
use super::modes::{Block, MODES, PBits};
use super::partitions::Partition;
use crate::block::TEXELS;

/// The bits that a block takes in a pack by its mode, as measured on photographs.
const BITS_BY_MODE: [f32; 8] = [112.0, 96.0, 100.0, 94.0, 104.0, 92.0, 0.0, 98.0];

/// The same for mode 6, by the depth of its indices.
const BITS_BY_DEPTH: [f32; 5] = [12.0, 38.0, 54.0, 69.0, 84.0];

/// The cheapest coding so far of each block in a batch.
pub(super) struct Best<V> {
    lambda: f32,
    /// How often a fit solves for its endpoints.
    rounds: usize,
    pub(super) cost: V,
    pub(super) error: V,
    mode: V,
    partition: V,
    endpoints: [[[V; 4]; 2]; 3],
    weights: [[V; TEXELS]; 2],
}

impl<V: Lanes> Best<V> {
    #[inline(always)]
    pub(super) fn new(lambda: f32, rounds: usize) -> Self {
        let zero = V::splat(0.0);
        Self {
            lambda,
            rounds,
            cost: V::splat(f32::MAX),
            error: zero,
            mode: zero,
            partition: zero,
            endpoints: [[[V::splat(255.0); 4]; 2]; 3],
            weights: [[zero; TEXELS]; 2],
        }
    }

    /// Takes a candidate's mode in the lanes where it is cheaper, and returns how much it saves.
    #[inline(always)]
    fn offer(&mut self, mode: usize, partition: V, error: V, bits: f32) -> V {
        let cost = error + V::splat(self.lambda * bits);
        let saving = self.cost - cost;
        replace(&mut self.mode, V::splat(mode as f32), saving);
        replace(&mut self.partition, partition, saving);
        replace(&mut self.error, error, saving);
        self.cost = self.cost.min(cost);
        saving
    }

    /// Takes a fit in the lanes with a saving, as the channels from `first_channel` on.
    #[inline(always)]
    fn take<const C: usize, const S: usize>(
        &mut self,
        fit: &Fit<V, C, S>,
        saving: V,
        first_channel: usize,
        index_set: usize,
    ) {
        for subset in 0..S {
            for end in 0..2 {
                for channel in 0..C {
                    let kept = &mut self.endpoints[subset][end][first_channel + channel];
                    replace(kept, fit.segments[subset][end][channel], saving);
                }
            }
        }
        for texel in 0..TEXELS {
            replace(
                &mut self.weights[index_set][texel],
                fit.weights[texel],
                saving,
            );
        }
    }

    /// Tries mode 6 with each depth in `depths`. A lesser depth uses only some of the 16 indices.
    #[inline(always)]
    pub(super) fn try_one_line<const C: usize>(&mut self, texels: &Texels<V, C>, depths: &[u32]) {
        let masks = [[V::splat(1.0); TEXELS]];
        let subsets = Subsets::new(texels, &masks);
        for &depth in depths {
            let fit = subsets.fit(
                Precision {
                    depth,
                    ..precision_of(6)
                },
                self.rounds,
            );
            let saving = self.offer(6, V::splat(0.0), fit.error, BITS_BY_DEPTH[depth as usize]);
            self.take(&fit, saving, 0, 0);
        }
    }

    /// Tries a mode of `S` subsets with the partition of this rank.
    #[inline(always)]
    pub(super) fn try_partition<const C: usize, const S: usize>(
        &mut self,
        texels: &Texels<V, C>,
        ranking: &Ranking<V>,
        mode: usize,
        rank: usize,
        alpha_error: V,
    ) {
        let precision = precision_of(mode);
        let partition = ranking.partition(precision.depth, rank);
        let masks = masks_of::<V, S>(partition);
        let fit = Subsets::new(texels, &masks).fit(precision, self.rounds);
        let saving = self.offer(mode, partition, fit.error + alpha_error, BITS_BY_MODE[mode]);
        self.take(&fit, saving, 0, 0);
    }

    /// Tries modes 4 and 5, in which one channel has indices of its own. A `rotation` of 0 picks
    /// alpha for that, and 1 to 3 pick red to blue.
    #[inline(always)]
    pub(super) fn try_separate_channel(&mut self, texels: &Texels<V, 4>, rotation: V) {
        let mut colors = [[rotation; 3]; TEXELS];
        let mut scalars = [[rotation; 1]; TEXELS];
        for texel in 0..TEXELS {
            let alpha = texels[texel][3];
            scalars[texel][0] = alpha;
            for channel in 0..3 {
                let is_swapped = V::splat(0.5) - (rotation - V::splat(channel as f32 + 1.0)).abs();
                colors[texel][channel] = texels[texel][channel];
                replace(&mut colors[texel][channel], alpha, is_swapped);
                replace(&mut scalars[texel][0], texels[texel][channel], is_swapped);
            }
        }
        let masks = [[V::splat(1.0); TEXELS]];
        let colors = Subsets::new(&colors, &masks);
        let scalars = Subsets::new(&scalars, &masks);
        for (mode, color_set) in [(5, 0), (4, 0), (4, 1)] {
            let layout = &MODES[mode];
            let color_precision = Precision {
                depth: layout.index_bits[color_set],
                ..precision_of(mode)
            };
            let scalar_precision = Precision {
                endpoint_bits: layout.alpha_bits,
                p_bits: PBits::None,
                depth: layout.index_bits[1 - color_set],
            };
            let color = colors.fit(color_precision, self.rounds);
            let scalar = scalars.fit(scalar_precision, self.rounds);
            let selector = rotation + V::splat(4.0 * color_set as f32);
            let saving = self.offer(
                mode,
                selector,
                color.error + scalar.error,
                BITS_BY_MODE[mode],
            );
            self.take(&color, saving, 0, color_set);
            self.take(&scalar, saving, 3, 1 - color_set);
        }
    }

    /// Returns the fields of each lane's block.
    #[inline(always)]
    pub(super) fn blocks(&self) -> [Block; MAX_LANES] {
        let mut blocks: [Block; MAX_LANES] = Default::default();
        let modes = self.mode.to_array();
        let partitions = self.partition.to_array();
        let mut last_indices = [[0.0; MAX_LANES]; 2];
        for lane in 0..V::COUNT {
            let block = &mut blocks[lane];
            block.mode = usize::from(low_byte(modes[lane]));
            block.partition = usize::from(low_byte(partitions[lane]));
            for set in 0..2 {
                last_indices[set][lane] = ((1 << MODES[block.mode].index_bits[set]) - 1) as f32;
            }
        }
        for subset in 0..3 {
            for end in 0..2 {
                for channel in 0..4 {
                    let values = self.endpoints[subset][end][channel].to_array();
                    for lane in 0..V::COUNT {
                        blocks[lane].endpoints[subset][end][channel] = low_byte(values[lane]);
                    }
                }
            }
        }
        for set in 0..2 {
            let scale = V::load(&last_indices[set], 0) * V::splat(1.0 / 64.0);
            for texel in 0..TEXELS {
                let indices = (self.weights[set][texel] * scale).to_array();
                for lane in 0..V::COUNT {
                    blocks[lane].indices[set][texel] = low_byte(indices[lane]);
                }
            }
        }
        blocks
    }
}

/// Rounds a number from 0 to 255 to a byte. Adding 2²³ moves the integer into the float's lowest
/// bits, which is quicker than a conversion that saturates.
#[inline(always)]
fn low_byte(value: f32) -> u8 {
    (value + 8_388_608.0).to_bits() as u8
}

/// Replaces the lanes in which `condition` is positive.
#[inline(always)]
fn replace<V: Lanes>(kept: &mut V, new: V, condition: V) {
    *kept = condition.select_above(V::splat(0.0), new, *kept);
}

#[inline(always)]
fn precision_of(mode: usize) -> Precision {
    Precision {
        endpoint_bits: MODES[mode].color_bits,
        p_bits: MODES[mode].p_bits,
        depth: MODES[mode].index_bits[0],
    }
}

#[inline(always)]
fn masks_of<V: Lanes, const S: usize>(partition: V) -> Masks<V, S> {
    let numbers = partition.to_array();
    let mut masks = [[V::splat(1.0); TEXELS]; S];
    for subset in 1..S {
        let mut bits = [0.0; MAX_LANES];
        for lane in 0..V::COUNT {
            bits[lane] = f32::from(Partition::new(S, numbers[lane] as usize).masks[subset]);
        }
        // This takes the bits off a float from the highest down.
        let mut rest = V::load(&bits, 0);
        for texel in (0..TEXELS).rev() {
            let bit = V::splat((1 << texel) as f32);
            let is_set = rest.select_above(bit - V::splat(0.5), V::splat(1.0), V::splat(0.0));
            rest = rest - is_set * bit;
            masks[subset][texel] = is_set;
            masks[0][texel] = masks[0][texel] - is_set;
        }
    }
    masks
}

/// The rotation that separates the channel without which the others lie closest to a line. Only the first `C` channels are candidates.
#[inline(always)]
pub(super) fn best_rotation<V: Lanes, const C: usize>(texels: &Texels<V, C>) -> V {
    let zero = V::splat(0.0);
    let mut sums = [zero; C];
    let mut covariance = [[zero; C]; C];
    for texel in texels {
        for row in 0..C {
            sums[row] = sums[row] + texel[row];
            for column in 0..=row {
                covariance[row][column] = covariance[row][column] + texel[row] * texel[column];
            }
        }
    }
    for row in 0..C {
        for column in 0..=row {
            covariance[row][column] =
                covariance[row][column] - sums[row] * sums[column] * V::splat(1.0 / TEXELS as f32);
        }
    }
    let mut best = zero;
    let mut least_error = V::splat(f32::MAX);
    for separate in 0..C {
        // See `estimate.rs` for this measure of the other channels' distance from a line.
        let mut trace = V::splat(0.1);
        let mut minors = zero;
        for row in 0..C {
            for column in 0..row {
                if row != separate && column != separate {
                    let cross = covariance[row][column];
                    minors =
                        minors + covariance[row][row] * covariance[column][column] - cross * cross;
                }
            }
            if row != separate {
                trace = trace + covariance[row][row];
            }
        }
        let error = minors / trace;
        replace(
            &mut best,
            V::splat(((separate + 1) % 4) as f32),
            least_error - error,
        );
        least_error = least_error.min(error);
    }
    best
}
