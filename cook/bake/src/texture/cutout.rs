//! Preserves the coverage of alpha-tested mips. Otherwise averaged opacity sinks below the cutoff,
//! and leaves thin out with distance.
//!
//! After Castaño, "Computing Alpha Mipmaps" (2010). Ranking the texels finds his scale directly,
//! and also works where many are equal.

use cookhouse_math::hash::mix32;
use rayon::prelude::*;

use super::params::Usage;
use super::resample::RowSource;
use super::texels::{QuantizedImage, convert};

/// Values keep this far from the cutoff, so that block compression seldom moves one across it.
const MARGIN: u8 = 10;

/// The alpha test of a texture, and the coverage that its mips must keep.
pub(super) struct Cutout {
    cutoff: u8,
    /// The index of the channel that holds opacity.
    channel: usize,
    /// The fraction of the source image that passes the alpha test.
    coverage: f64,
}

impl Cutout {
    /// Measures the source's coverage. Returns `None` if the image has no opacity. Coverage is
    /// kept by rewriting 8-bit values, so a source with more bits loses them.
    pub(super) fn of(source: &mut QuantizedImage, cutoff: u8) -> Option<Self> {
        let channel = match source.usage {
            Usage::Color { alpha: true } => 3,
            Usage::Mask(_) => 0,
            _ => return None,
        };
        let texels = source.bytes_mut().par_chunks_exact(channel + 1);
        let drawn = texels.filter(|texel| texel[channel] >= cutoff).count();
        Some(Self {
            cutoff,
            channel,
            coverage: drawn as f64 / source.texel_count() as f64,
        })
    }

    /// Rewrites the opacity in `quantized`, which was made from `linear`.
    pub(super) fn preserve_coverage(&self, linear: &dyn RowSource, quantized: &mut QuantizedImage) {
        // Adding 0 turns a negative zero, whose bits would sort last, into a positive one.
        let opacities = convert(linear, |pixel| [pixel[self.channel].clamp(0.0, 1.0) + 0.0]);
        let opacity = |index: usize| opacities[index];
        // Positive floats sort as their bits do. A permutation of the index then scatters the order
        // of equal texels.
        let rank = |index: usize| (opacity(index).to_bits(), mix32(index as u32));
        let count = opacities.len();
        let hidden = count - (self.coverage * count as f64).round() as usize;
        let min_drawn_rank = nth_rank(count, hidden, rank);
        let threshold_opacity = f32::from_bits(min_drawn_rank.0);
        let scale = if hidden > 0 && threshold_opacity > 0.0 {
            f32::from(self.cutoff) / threshold_opacity
        } else {
            255.0
        };
        quantized
            .bytes_mut()
            .par_chunks_exact_mut(self.channel + 1)
            .enumerate()
            .for_each(|(index, pixel)| {
                // Wholly opaque texels stay so, even when `scale` lowers the opacity of the others.
                let encoded = if opacity(index) > 0.998 {
                    255
                } else {
                    (opacity(index) * scale + 0.5) as u8
                };
                pixel[self.channel] = if rank(index) >= min_drawn_rank {
                    encoded.max(self.cutoff.saturating_add(MARGIN))
                } else {
                    encoded.min(self.cutoff.saturating_sub(MARGIN + 1))
                };
            });
    }
}

/// The rank that `below` of `count` texels lie below. Its two halves are found one after the other,
/// which takes half the memory.
fn nth_rank(count: usize, below: usize, rank: impl Fn(usize) -> (u32, u32) + Sync) -> (u32, u32) {
    if below == count {
        return (u32::MAX, u32::MAX);
    }
    let mut halves: Vec<u32> = (0..count)
        .into_par_iter()
        .map(|index| rank(index).0)
        .collect();
    let (lower, &mut high_half, _) = halves.select_nth_unstable(below);
    let ties_below = lower.iter().filter(|&&half| half == high_half).count();
    halves.clear();
    for (high, low) in (0..count).map(rank) {
        if high == high_half {
            halves.push(low);
        }
    }
    (high_half, *halves.select_nth_unstable(ties_below).1)
}

/// Gives each clear texel the colour of the coarser texel over it. Filtering at a cut-out's edge
/// then mixes in the leaf's own colour, and not the arbitrary colour that the paint program left
/// there.
pub(super) fn dilate_color(levels: &mut [QuantizedImage]) {
    for level in (1..levels.len()).rev() {
        let [fine, coarse] = &mut levels[level - 1..=level] else {
            continue;
        };
        let (width, height) = fine.size;
        let (columns, rows) = coarse.size;
        let coarse = coarse.bytes_mut().as_chunks::<4>().0;
        fine.bytes_mut()
            .as_chunks_mut::<4>()
            .0
            .par_chunks_mut(width as usize)
            .enumerate()
            .for_each(|(y, row)| {
                let coarse_row = &coarse[(y as u32 * rows / height * columns) as usize..];
                for (x, pixel) in (0..).zip(row).filter(|(_, pixel)| pixel[3] == 0) {
                    pixel[..3].copy_from_slice(&coarse_row[(x * columns / width) as usize][..3]);
                }
            });
    }
}
