//! Ranks a block's partitions without fitting them.
//!
//! A subset's error has two parts: its texels' distance from their best line, and their distance from
//! the few points that the indices reach on it. Both follow from the subset's covariance.

use cookhouse_lanes::Lanes;

use super::fit::Texels;
use super::partitions::Partition;
use crate::block::TEXELS;

/// The number of partitions that are kept for each mode.
pub(super) const RANKS: usize = 4;

/// A rank is a rounded error times 64, plus the partition's number. This many errors fit a float.
const MAX_ERROR: f32 = (1 << 18) as f32 - 1.0;
const ERROR_STEPS_PER_UNIT: f32 = 2.0;

/// The best partitions for indices of 2 and of 3 bits, in order.
pub(super) struct Ranking<V>([[V; RANKS]; 2]);

/// The sums of each channel, and then of each product of two channels. `M` is their number.
type Moments<V, const M: usize> = [V; M];

/// The place of the product of two channels in the moments, where `column` is at most `row`.
const fn product_at<const C: usize>(row: usize, column: usize) -> usize {
    C + row * (row + 1) / 2 + column
}

#[inline(always)]
fn add<V: Lanes, const M: usize>(mut sum: Moments<V, M>, more: &Moments<V, M>) -> Moments<V, M> {
    for moment in 0..M {
        sum[moment] = sum[moment] + more[moment];
    }
    sum
}

impl<V: Lanes> Ranking<V> {
    /// Ranks the partitions into `subsets`. `M` must be `C * (C + 3) / 2`.
    #[inline(always)]
    pub(super) fn new<const C: usize, const M: usize>(
        texels: &Texels<V, C>,
        subsets: usize,
    ) -> Self {
        // A subset's moments are the sum of one entry for each row, which its mask there picks.
        let mut by_row = [[[V::splat(0.0); M]; 16]; 4];
        for texel in 0..TEXELS {
            let mut moments = [V::splat(0.0); M];
            for row in 0..C {
                // Offsets from the first texel keep the sums small enough to be exact.
                moments[row] = texels[texel][row] - texels[0][row];
                for column in 0..=row {
                    moments[product_at::<C>(row, column)] = moments[row] * moments[column];
                }
            }
            let sums = &mut by_row[texel / 4];
            let bit = 1 << (texel % 4);
            for mask in 0..bit {
                sums[bit + mask] = add(sums[mask], &moments);
            }
        }
        let whole = sum_rows(&by_row, u16::MAX);

        let mut ranking = Self([[V::splat(f32::MAX); RANKS]; 2]);
        for number in 0..64 {
            let masks = Partition::new(subsets, number).masks;
            let mut first = whole;
            let mut errors = [V::splat(0.0); 2];
            for &mask in &masks[1..subsets] {
                let moments = sum_rows(&by_row, mask);
                errors = add(errors, &line_errors::<V, C, M>(&moments, mask));
                for moment in 0..M {
                    first[moment] = first[moment] - moments[moment];
                }
            }
            let [across, total] = add(errors, &line_errors::<V, C, M>(&first, masks[0]));
            ranking.insert(0, across + total * V::splat(0.04), number);
            // Three subsets with 3-bit indices have only the first 16 partitions.
            if subsets == 2 || number < 16 {
                ranking.insert(1, across + total * V::splat(0.009), number);
            }
        }
        ranking
    }

    #[inline(always)]
    fn insert(&mut self, list: usize, error: V, number: usize) {
        let steps = (error * V::splat(ERROR_STEPS_PER_UNIT))
            .clamp(0.0, MAX_ERROR)
            .round();
        let mut rank = steps * V::splat(64.0) + V::splat(number as f32);
        for kept in &mut self.0[list] {
            let worse = kept.max(rank);
            *kept = kept.min(rank);
            rank = worse;
        }
    }

    /// The number of the partition with this rank, for indices of 2 or 3 bits.
    #[inline(always)]
    pub(super) fn partition(&self, index_bits: u32, rank: usize) -> V {
        let entry = self.0[index_bits as usize - 2][rank];
        let mut numbers = entry.to_array();
        for number in &mut numbers {
            *number = (*number as u32 % 64) as f32;
        }
        V::load(&numbers, 0)
    }
}

#[inline(always)]
fn sum_rows<V: Lanes, const M: usize>(
    by_row: &[[Moments<V, M>; 16]; 4],
    mask: u16,
) -> Moments<V, M> {
    let mut sum = by_row[0][usize::from(mask & 15)];
    for row in 1..4 {
        sum = add(sum, &by_row[row][usize::from(mask >> (4 * row) & 15)]);
    }
    sum
}

/// Returns a subset's squared distance from its best line, and that from its mean.
#[inline(always)]
fn line_errors<V: Lanes, const C: usize, const M: usize>(
    moments: &Moments<V, M>,
    mask: u16,
) -> [V; 2] {
    let inverse_count = V::splat(1.0 / mask.count_ones() as f32);
    let mut trace = V::splat(0.0);
    let mut minors = V::splat(0.0);
    for row in 0..C {
        let mean = moments[row] * inverse_count;
        let variance = moments[product_at::<C>(row, row)] - mean * moments[row];
        minors = minors + trace * variance;
        trace = trace + variance;
        for column in 0..row {
            let covariance = moments[product_at::<C>(row, column)] - mean * moments[column];
            minors = minors - covariance * covariance;
        }
    }
    // The principal minors add up to the eigenvalues' products in pairs. Divided by the trace, that
    // is close to the sum of all eigenvalues but the largest.
    [minors / (trace + V::splat(0.1)), trace]
}
