//! Fits a line segment to each subset of a block's texels, and gives each texel its place on it.
//!
//! `C` is the number of channels, and `S` the number of subsets.

use cookhouse_lanes::Lanes;

use super::modes::PBits;
use crate::block::TEXELS;

/// Each texel's channels.
pub(super) type Texels<V, const C: usize> = [[V; C]; TEXELS];

/// For each subset, 1 at its texels and 0 at the others.
pub(super) type Masks<V, const S: usize> = [[V; TEXELS]; S];

/// Each subset's two endpoints.
pub(super) type Segments<V, const C: usize, const S: usize> = [[[V; C]; 2]; S];

/// How finely a mode stores endpoints and indices.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub(super) endpoint_bits: u32,
    pub(super) p_bits: PBits,
    /// The bits that tell the used indices apart. With 0, every texel has the first endpoint.
    pub(super) depth: u32,
}

pub(super) struct Fit<V, const C: usize, const S: usize> {
    pub(super) segments: Segments<V, C, S>,
    /// Each texel's place between its endpoints, in 64ths.
    pub(super) weights: [V; TEXELS],
    pub(super) error: V,
}

#[inline(always)]
fn dot<V: Lanes, const C: usize>(a: &[V; C], b: &[V; C]) -> V {
    let mut sum = a[0] * b[0];
    for channel in 1..C {
        sum = sum + a[channel] * b[channel];
    }
    sum
}

/// Multiplies by a subset's mask, unless the block has only one subset.
#[inline(always)]
fn masked<V: Lanes, const S: usize>(value: V, mask: V) -> V {
    if S == 1 { value } else { value * mask }
}

/// Picks the value of the subset that a texel is in.
#[inline(always)]
fn of_subset<V: Lanes, const S: usize>(values: &[V; S], masks: &Masks<V, S>, texel: usize) -> V {
    let mut picked = values[0];
    for subset in 1..S {
        picked = masks[subset][texel].select_above(V::splat(0.5), values[subset], picked);
    }
    picked
}

/// The texels, with the sums over each subset that every fit needs.
pub(super) struct Subsets<'a, V, const C: usize, const S: usize> {
    texels: &'a Texels<V, C>,
    masks: &'a Masks<V, S>,
    counts: [V; S],
    means: [[V; C]; S],
    /// Each subset's extent along its principal axis.
    extents: Segments<V, C, S>,
}

impl<'a, V: Lanes, const C: usize, const S: usize> Subsets<'a, V, C, S> {
    #[inline(always)]
    pub(super) fn new(texels: &'a Texels<V, C>, masks: &'a Masks<V, S>) -> Self {
        let zero = V::splat(0.0);
        let mut subsets = Self {
            texels,
            masks,
            counts: [zero; S],
            means: [[zero; C]; S],
            extents: [[[zero; C]; 2]; S],
        };
        for subset in 0..S {
            let mask = &masks[subset];
            let mut count = zero;
            let mut mean = [zero; C];
            for texel in 0..TEXELS {
                count = count + mask[texel];
                for channel in 0..C {
                    mean[channel] =
                        mean[channel] + masked::<V, S>(texels[texel][channel], mask[texel]);
                }
            }
            for channel in 0..C {
                mean[channel] = mean[channel] / count;
            }
            // The offsets of the texels outside the subset are zero, which lies within its extent.
            let mut offsets = *texels;
            for texel in 0..TEXELS {
                for channel in 0..C {
                    offsets[texel][channel] =
                        masked::<V, S>(texels[texel][channel] - mean[channel], mask[texel]);
                }
            }
            let axis = principal_axis(&offsets);
            let mut ends = [zero; 2];
            for offset in &offsets {
                let distance = dot(offset, &axis);
                ends = [ends[0].min(distance), ends[1].max(distance)];
            }
            for end in 0..2 {
                for channel in 0..C {
                    subsets.extents[subset][end][channel] =
                        mean[channel] + axis[channel] * ends[end];
                }
            }
            subsets.counts[subset] = count;
            subsets.means[subset] = mean;
        }
        subsets
    }

    /// Alternates between choosing indices and solving for the endpoints, `rounds` times.
    #[inline(always)]
    pub(super) fn fit(&self, precision: Precision, rounds: usize) -> Fit<V, C, S> {
        let mut segments = self.extents;
        let mut weights = self.weights(&segments, precision.depth);
        for _ in 0..rounds {
            segments = self.least_squares(&weights);
            for segment in &mut segments {
                *segment = quantise(segment, precision);
            }
            weights = self.weights(&segments, precision.depth);
        }
        Fit {
            error: self.error(&segments, &weights),
            segments,
            weights,
        }
    }

    #[inline(always)]
    fn weights(&self, segments: &Segments<V, C, S>, depth: u32) -> [V; TEXELS] {
        let zero = V::splat(0.0);
        let last = ((1 << depth) - 1) as f32;
        let mut gradients = [[zero; C]; S];
        let mut origins = [zero; S];
        for subset in 0..S {
            let [first, second] = &segments[subset];
            let gradient = &mut gradients[subset];
            for channel in 0..C {
                gradient[channel] = second[channel] - first[channel];
            }
            let scale = V::splat(last) / dot(gradient, gradient).max(V::splat(1e-3));
            for channel in 0..C {
                gradient[channel] = gradient[channel] * scale;
            }
            origins[subset] = dot(gradient, first);
        }
        let stride = V::splat(64.0 / last.max(1.0));
        let mut weights = [zero; TEXELS];
        for texel in 0..TEXELS {
            let mut places = [zero; S];
            for subset in 0..S {
                places[subset] = dot(&gradients[subset], &self.texels[texel]) - origins[subset];
            }
            let index = of_subset(&places, self.masks, texel)
                .clamp(0.0, last)
                .round();
            weights[texel] = (index * stride).round();
        }
        weights
    }

    #[inline(always)]
    fn least_squares(&self, weights: &[V; TEXELS]) -> Segments<V, C, S> {
        let zero = V::splat(0.0);
        let mut segments = self.extents;
        for subset in 0..S {
            let mut sum = zero;
            let mut squares = zero;
            let mut products = [zero; C];
            for texel in 0..TEXELS {
                let weight = masked::<V, S>(weights[texel], self.masks[subset][texel]);
                sum = sum + weight;
                squares = squares + weight * weight;
                for channel in 0..C {
                    products[channel] = products[channel] + weight * self.texels[texel][channel];
                }
            }
            let mean_weight = sum / self.counts[subset];
            // If all the weights are equal, both endpoints go to the mean.
            let spread = squares - sum * mean_weight;
            let inverse_spread = spread.select_above(V::splat(1.0), V::splat(1.0) / spread, zero);
            for channel in 0..C {
                let mean = self.means[subset][channel];
                let slope = (products[channel] - sum * mean) * inverse_spread;
                let first = mean - slope * mean_weight;
                segments[subset][0][channel] = first;
                segments[subset][1][channel] = first + slope * V::splat(64.0);
            }
        }
        segments
    }

    /// The squared error of what a GPU decodes.
    #[inline(always)]
    fn error(&self, segments: &Segments<V, C, S>, weights: &[V; TEXELS]) -> V {
        let mut error = V::splat(0.0);
        for channel in 0..C {
            let mut starts = [error; S];
            let mut slopes = [error; S];
            for subset in 0..S {
                let [first, second] = &segments[subset];
                // The small offset makes a half round up, as it does in the decoder.
                starts[subset] = first[channel] + V::splat(1.0 / 256.0);
                slopes[subset] = (second[channel] - first[channel]) * V::splat(1.0 / 64.0);
            }
            for texel in 0..TEXELS {
                let start = of_subset(&starts, self.masks, texel);
                let slope = of_subset(&slopes, self.masks, texel);
                let difference =
                    (start + slope * weights[texel]).round() - self.texels[texel][channel];
                error = error + difference * difference;
            }
        }
        error
    }
}

/// The unit direction in which these offsets from a mean vary most, by power iteration.
#[inline(always)]
fn principal_axis<V: Lanes, const C: usize>(offsets: &Texels<V, C>) -> [V; C] {
    if C == 1 {
        return [V::splat(1.0); C];
    }
    let mut covariance = [[V::splat(0.0); C]; C];
    for offset in offsets {
        for row in 0..C {
            for column in 0..=row {
                covariance[row][column] = covariance[row][column] + offset[row] * offset[column];
            }
        }
    }
    for row in 0..C {
        for column in 0..row {
            covariance[column][row] = covariance[row][column];
        }
    }
    // The row of the channel that varies most is never perpendicular to the axis.
    let mut axis = covariance[0];
    let mut largest = covariance[0][0];
    for row in 1..C {
        for channel in 0..C {
            axis[channel] =
                covariance[row][row].select_above(largest, covariance[row][channel], axis[channel]);
        }
        largest = largest.max(covariance[row][row]);
    }
    let shrink = V::splat(1.0) / (largest + V::splat(1e-3));
    for _ in 0..2 {
        let previous = axis;
        for channel in 0..C {
            axis[channel] = dot(&covariance[channel], &previous) * shrink;
        }
    }
    let inverse_length = V::splat(1.0) / (dot(&axis, &axis) + V::splat(1e-12)).sqrt();
    for channel in 0..C {
        axis[channel] = axis[channel] * inverse_length;
    }
    axis
}

/// Returns the 8-bit value that a code of `bits` decodes to, by repeating its highest bits.
#[inline(always)]
fn expand<V: Lanes>(code: V, bits: u32) -> V {
    let shifted = code * V::splat((1 << (8 - bits)) as f32);
    let repeated = shifted * V::splat(1.0 / (1 << bits) as f32);
    // Rounding from just under a half below takes the floor.
    shifted + (repeated - V::splat(0.499)).round()
}

/// Moves a subset's endpoints to the nearest values that a mode can store.
#[inline(always)]
fn quantise<V: Lanes, const C: usize>(segment: &[[V; C]; 2], precision: Precision) -> [[V; C]; 2] {
    let bits = precision.endpoint_bits;
    let last_code = ((1 << bits) - 1) as f32;
    let mut nearest = *segment;
    if precision.p_bits == PBits::None {
        for value in nearest.as_flattened_mut() {
            let code = (*value * V::splat(last_code / 255.0))
                .clamp(0.0, last_code)
                .round();
            *value = expand(code, bits);
        }
        return nearest;
    }

    let mut by_p_bit = [*segment; 2];
    let mut errors = [[V::splat(0.0); 2]; 2];
    for p_bit in 0..2 {
        let low_bit = V::splat(p_bit as f32);
        for end in 0..2 {
            for channel in 0..C {
                let value = segment[end][channel].clamp(0.0, 255.0);
                let fine_code = value * V::splat((2.0 * last_code + 1.0) / 255.0);
                let code = ((fine_code - low_bit) * V::splat(0.5))
                    .clamp(0.0, last_code)
                    .round();
                let stored = expand(code + code + low_bit, bits + 1);
                let mut error = (stored - value) * (stored - value);
                if channel == 3 {
                    // Wholly opaque and wholly clear texels must stay so.
                    let from_middle = (value - V::splat(127.5)).abs();
                    error =
                        from_middle.select_above(V::splat(127.25), error * V::splat(1e4), error);
                }
                by_p_bit[p_bit][end][channel] = stored;
                errors[p_bit][end] = errors[p_bit][end] + error;
            }
        }
        if precision.p_bits == PBits::PerSubset {
            errors[p_bit] = [errors[p_bit][0] + errors[p_bit][1]; 2];
        }
    }
    for end in 0..2 {
        for channel in 0..C {
            nearest[end][channel] = errors[0][end].select_above(
                errors[1][end],
                by_p_bit[1][end][channel],
                by_p_bit[0][end][channel],
            );
        }
    }
    nearest
}
