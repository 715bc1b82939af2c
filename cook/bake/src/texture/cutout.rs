//! Preserves the coverage of alpha-tested mips. Otherwise averaged opacity sinks below the cutoff,
//! and leaves thin out with distance.
//!
//! After Castaño, "Computing Alpha Mipmaps" (2010). Ranking the texels finds his scale directly,
//! and also works where many are equal.

use cookhouse_math::hash::mix32;
use rayon::prelude::*;

use super::params::Usage;
use super::resample::FloatImage;
use super::texels::QuantizedImage;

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
    /// Measures the source's coverage. Returns `None` if the image has no opacity.
    pub(super) fn of(source: &QuantizedImage, cutoff: u8) -> Option<Self> {
        let channel = match source.usage {
            Usage::Color { alpha: true } => 3,
            Usage::Mask(_) => 0,
            _ => return None,
        };
        let drawn = source
            .pixels
            .par_iter()
            .filter(|pixel| pixel[channel] >= cutoff)
            .count();
        Some(Self {
            cutoff,
            channel,
            coverage: drawn as f64 / source.pixels.len() as f64,
        })
    }

    /// Rewrites the opacity in `quantized`, which was made from `linear`.
    pub(super) fn preserve_coverage(&self, linear: &FloatImage, quantized: &mut QuantizedImage) {
        // Adding 0 turns a negative zero, whose bits would sort last, into a positive one.
        let opacity = |index: usize| linear.pixels[index][self.channel].clamp(0.0, 1.0) + 0.0;
        // Positive floats sort as their bits do. The low bits hold a permutation of the index,
        // which scatters the order of equal texels.
        let rank = |index: usize| {
            u64::from(opacity(index).to_bits()) << 32 | u64::from(mix32(index as u32))
        };
        let count = linear.pixels.len();
        let hidden = count - (self.coverage * count as f64).round() as usize;
        let mut ranks: Vec<u64> = (0..count).into_par_iter().map(rank).collect();
        let min_drawn_rank = if hidden < count {
            *ranks.select_nth_unstable(hidden).1
        } else {
            u64::MAX
        };
        let threshold_opacity = f32::from_bits((min_drawn_rank >> 32) as u32);
        let scale = if hidden > 0 && threshold_opacity > 0.0 {
            f32::from(self.cutoff) / threshold_opacity
        } else {
            255.0
        };
        quantized
            .pixels
            .par_iter_mut()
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
        fine.pixels
            .par_chunks_mut(width as usize)
            .enumerate()
            .for_each(|(y, row)| {
                let coarse_row = &coarse.pixels[(y as u32 * rows / height * columns) as usize..];
                for (x, pixel) in (0..).zip(row).filter(|(_, pixel)| pixel[3] == 0) {
                    pixel[..3].copy_from_slice(&coarse_row[(x * columns / width) as usize][..3]);
                }
            });
    }
}
