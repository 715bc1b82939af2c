//! Encodes BC4, whose blocks have eight evenly spaced levels between two endpoints.
//!
//! A block that uses only some of its levels compresses better, so the candidates use 8, 4, 2 or 1
//! of them. The number of bits that tells the used levels apart is the block's *depth*.

use cookhouse_lanes::{Kernel, Lanes, MAX_LANES, run_widest};

use crate::block::{Encoded, TEXELS};

/// The number of steps between a block's endpoints.
const STEPS: f32 = 7.0;

/// The bits that a block takes in a pack, by its depth, as measured on real maps.
const BITS_BY_DEPTH: [f32; 4] = [4.0, 22.0, 38.0, 54.0];

/// Encodes blocks of one channel, whose values run from 0 to 255 and may have fractions.
///
/// A BC5 block is the BC4 block of its red, followed by that of its green.
pub fn encode_bc4(blocks: &[[f32; TEXELS]], lambda: f32) -> Encoded<8> {
    let mut encoded = Encoded {
        blocks: vec![[0; 8]; blocks.len()],
        squared_error: 0.0,
    };
    let mut uneven = Vec::with_capacity(blocks.len());
    let mut has_fractions = false;
    for (index, block) in blocks.iter().enumerate() {
        let first = block[0] as u8;
        has_fractions |= block[0] != f32::from(first);
        let mut is_flat = true;
        for &value in block {
            is_flat &= value == f32::from(first);
        }
        if is_flat {
            encoded.blocks[index][..2].fill(first);
        } else {
            uneven.push(index);
        }
    }
    run_widest(Encoder {
        blocks,
        uneven: &uneven,
        lambda,
        has_fractions,
        encoded: &mut encoded,
    });
    encoded
}

struct Encoder<'a> {
    blocks: &'a [[f32; TEXELS]],
    /// The indices of the blocks to encode.
    uneven: &'a [usize],
    lambda: f32,
    /// Whether the values come from a source of more than 8 bits.
    has_fractions: bool,
    encoded: &'a mut Encoded<8>,
}

/// One way of coding a block.
#[derive(Clone, Copy)]
struct Candidate<V> {
    high: V,
    low: V,
    /// The number of steps between the levels that the block uses.
    steps: V,
    error: V,
    cost: V,
}

impl Kernel for Encoder<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for batch in self.uneven.chunks(V::COUNT) {
            let mut rows = [[0.0; MAX_LANES]; TEXELS];
            for lane in 0..batch.len() {
                let block = &self.blocks[batch[lane]];
                for texel in 0..TEXELS {
                    rows[texel][lane] = block[texel];
                }
            }
            let mut values = [V::splat(0.0); TEXELS];
            for texel in 0..TEXELS {
                values[texel] = V::load(&rows[texel], 0);
            }

            let best = search(&values, self.lambda, self.has_fractions);
            let [upper_half, lower_half] = pack_indices(&values, &best);
            let high = best.high.to_array();
            let low = best.low.to_array();
            let errors = best.error.to_array();
            for lane in 0..batch.len() {
                let endpoints = high[lane] as u64 | (low[lane] as u64) << 8;
                let indices = upper_half[lane] as u64 | (lower_half[lane] as u64) << 24;
                self.encoded.blocks[batch[lane]] = (endpoints | indices << 16).to_le_bytes();
                self.encoded.squared_error += f64::from(errors[lane]);
            }
        }
    }
}

#[inline(always)]
fn search<V: Lanes>(values: &[V; TEXELS], lambda: f32, has_fractions: bool) -> Candidate<V> {
    let mut min = values[0];
    let mut max = values[0];
    let mut sum = V::splat(0.0);
    for &value in values {
        min = min.min(value);
        max = max.max(value);
        sum = sum + value;
    }
    let mean = (sum * V::splat(1.0 / TEXELS as f32)).round();
    let mut best = evaluate(values, mean, mean, 1.0, V::splat(lambda * BITS_BY_DEPTH[0]));

    // Integers that span at most seven steps are exact if each step is 1. Their indices then take
    // only as many bits as the span needs, of which this is a close bound.
    let low = min.round().min(V::splat(255.0 - STEPS));
    let bits = V::splat(BITS_BY_DEPTH[0] + 2.0) + V::splat(16.0) * (max - min).sqrt();
    let exact = evaluate(
        values,
        low + V::splat(STEPS),
        low,
        STEPS,
        V::splat(lambda) * bits,
    );
    keep_cheaper(&mut best, &exact);

    for depth in 1..=3 {
        let steps = ((1 << depth) - 1) as f32;
        let [high, low] = refine_endpoints(values, max, min, steps);
        let rate = V::splat(lambda * BITS_BY_DEPTH[depth]);
        keep_cheaper(&mut best, &evaluate(values, high, low, steps, rate));
    }
    if has_fractions {
        // Rounded endpoints can miss a gentle slope that lies between two integers.
        let low = (min - V::splat(0.499)).round().clamp(0.0, 254.0);
        let high = (max + V::splat(0.499)).round().max(low + V::splat(1.0));
        let rate = V::splat(lambda * BITS_BY_DEPTH[3]);
        keep_cheaper(&mut best, &evaluate(values, high, low, STEPS, rate));
    }
    best
}

#[inline(always)]
fn keep_cheaper<V: Lanes>(best: &mut Candidate<V>, other: &Candidate<V>) {
    let cost = best.cost;
    best.high = cost.select_above(other.cost, other.high, best.high);
    best.low = cost.select_above(other.cost, other.low, best.low);
    best.steps = cost.select_above(other.cost, other.steps, best.steps);
    best.error = cost.select_above(other.cost, other.error, best.error);
    best.cost = cost.min(other.cost);
}

/// Finds the nearest of the levels that a block uses.
struct Levels<V> {
    high: V,
    steps: V,
    steps_per_unit: V,
    stride: V,
}

impl<V: Lanes> Levels<V> {
    #[inline(always)]
    fn new(high: V, low: V, steps: V) -> Self {
        let span = high - low;
        let zero = V::splat(0.0);
        Self {
            high,
            steps,
            steps_per_unit: span.select_above(zero, steps / span, zero),
            stride: V::splat(STEPS) / steps,
        }
    }

    /// Returns the level, which runs from 0 at the high endpoint to 7 at the low one.
    #[inline(always)]
    fn nearest(&self, value: V) -> V {
        let step = ((self.high - value) * self.steps_per_unit).round();
        (step.max(V::splat(0.0)).min(self.steps) * self.stride).round()
    }
}

/// Returns the high and the low endpoint that fit best by least squares, if each texel keeps the
/// level that it has between `high` and `low`.
#[inline(always)]
fn refine_endpoints<V: Lanes>(values: &[V; TEXELS], high: V, low: V, steps: f32) -> [V; 2] {
    let levels = Levels::new(high, low, V::splat(steps));
    let zero = V::splat(0.0);
    let mut level_sum = zero;
    let mut square_sum = zero;
    let mut drop_sum = zero;
    let mut product_sum = zero;
    for &value in values {
        let level = levels.nearest(value);
        let drop = high - value;
        level_sum = level_sum + level;
        square_sum = square_sum + level * level;
        drop_sum = drop_sum + drop;
        product_sum = product_sum + level * drop;
    }
    let count = V::splat(TEXELS as f32);
    let spread = (count * square_sum - level_sum * level_sum).max(V::splat(1.0));
    let slope = (count * product_sum - level_sum * drop_sum) / spread;
    let fitted_high = high - (drop_sum - slope * level_sum) / count;
    // The format needs the first endpoint above the second.
    let new_high = fitted_high.round().clamp(1.0, 255.0);
    let new_low = (fitted_high - slope * V::splat(STEPS)).round();
    [new_high, new_low.max(zero).min(new_high - V::splat(1.0))]
}

#[inline(always)]
fn evaluate<V: Lanes>(values: &[V; TEXELS], high: V, low: V, steps: f32, rate: V) -> Candidate<V> {
    let levels = Levels::new(high, low, V::splat(steps));
    let step_size = (high - low) / V::splat(STEPS);
    let mut error = V::splat(0.0);
    for &value in values {
        let difference = high - levels.nearest(value) * step_size - value;
        error = error + difference * difference;
    }
    Candidate {
        high,
        low,
        steps: levels.steps,
        error,
        cost: error + rate,
    }
}

/// Returns the 3-bit indices of the block's upper and lower half. Each half's 24 bits fit a float.
#[inline(always)]
fn pack_indices<V: Lanes>(values: &[V; TEXELS], best: &Candidate<V>) -> [[f32; MAX_LANES]; 2] {
    let levels = Levels::new(best.high, best.low, best.steps);
    let one = V::splat(1.0);
    let mut halves = [V::splat(0.0); 2];
    for texel in (0..TEXELS).rev() {
        // The endpoints have the indices 0 and 1, and the levels between them follow.
        let level = levels.nearest(values[texel]);
        let inner = level.select_above(V::splat(0.5), level + one, level);
        let index = level.select_above(V::splat(STEPS - 0.5), one, inner);
        halves[texel / 8] = halves[texel / 8] * V::splat(8.0) + index;
    }
    [halves[0].to_array(), halves[1].to_array()]
}
