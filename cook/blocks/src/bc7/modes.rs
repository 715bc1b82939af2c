//! BC7's eight modes, and writing a block's bits.

use std::sync::LazyLock;

use super::partitions::Partition;
use crate::block::TEXELS;

/// A *p-bit* is an extra lowest bit that all channels of an endpoint share.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PBits {
    None,
    /// A subset's two endpoints share one.
    PerSubset,
    PerEndpoint,
}

pub(super) struct Mode {
    pub(super) subsets: usize,
    pub(super) partition_bits: u32,
    /// The bits of an endpoint's channels, without the p-bit. A mode without alpha has 0 for it.
    pub(super) color_bits: u32,
    pub(super) alpha_bits: u32,
    pub(super) p_bits: PBits,
    /// The bits of each texel's index, and of its second index in the modes that have one.
    pub(super) index_bits: [u32; 2],
}

const fn mode(
    subsets: usize,
    partition_bits: u32,
    bits: [u32; 2],
    p_bits: PBits,
    index_bits: [u32; 2],
) -> Mode {
    Mode {
        subsets,
        partition_bits,
        color_bits: bits[0],
        alpha_bits: bits[1],
        p_bits,
        index_bits,
    }
}

/// Modes 4 and 5 have no partitions. In their place, two bits say which channel has been swapped
/// with alpha, and mode 4 has a third that gives colour the second indices instead of the first.
pub(super) const MODES: [Mode; 8] = [
    mode(3, 4, [4, 0], PBits::PerEndpoint, [3, 0]),
    mode(2, 6, [6, 0], PBits::PerSubset, [3, 0]),
    mode(3, 6, [5, 0], PBits::None, [2, 0]),
    mode(2, 6, [7, 0], PBits::PerEndpoint, [2, 0]),
    mode(1, 3, [5, 6], PBits::None, [2, 3]),
    mode(1, 2, [7, 8], PBits::None, [2, 2]),
    mode(1, 0, [7, 7], PBits::PerEndpoint, [4, 0]),
    mode(2, 6, [5, 5], PBits::PerEndpoint, [2, 0]),
];

/// The fields of one block.
#[derive(Default)]
pub(super) struct Block {
    pub(super) mode: usize,
    pub(super) partition: usize,
    /// Each subset's two endpoints, as the 8-bit values that they decode to.
    pub(super) endpoints: [[[u8; 4]; 2]; 3],
    pub(super) indices: [[u8; TEXELS]; 2],
}

#[derive(Default)]
struct BitWriter {
    bits: u128,
    position: u32,
}

impl BitWriter {
    #[inline(always)]
    fn put(&mut self, value: u64, bits: u32) {
        self.bits |= u128::from(value).unbounded_shl(self.position);
        self.position += bits;
    }
}

impl Block {
    pub(super) fn pack(&mut self) -> [u8; 16] {
        // A copy of the code for each mode has constant field widths, and is several times as fast.
        match self.mode {
            0 => self.pack_mode::<0>(),
            1 => self.pack_mode::<1>(),
            2 => self.pack_mode::<2>(),
            3 => self.pack_mode::<3>(),
            4 => self.pack_mode::<4>(),
            5 => self.pack_mode::<5>(),
            6 => self.pack_mode::<6>(),
            _ => self.pack_mode::<7>(),
        }
    }

    fn pack_mode<const MODE: usize>(&mut self) -> [u8; 16] {
        let mode = &MODES[MODE];
        let partition = Partition::new(mode.subsets, self.partition);
        self.clear_anchor_bits(mode, &partition);

        let mut out = BitWriter::default();
        out.put(1 << MODE, MODE as u32 + 1);
        out.put(self.partition as u64, mode.partition_bits);
        let subsets = &self.endpoints[..mode.subsets];
        for channel in 0..4 {
            let bits = if channel < 3 {
                mode.color_bits
            } else {
                mode.alpha_bits
            };
            for endpoint in subsets.as_flattened() {
                out.put(u64::from(endpoint[channel]) >> (8 - bits), bits);
            }
        }
        let p_bits_per_subset = match mode.p_bits {
            PBits::None => 0,
            PBits::PerSubset => 1,
            PBits::PerEndpoint => 2,
        };
        for endpoints in subsets {
            for endpoint in &endpoints[..p_bits_per_subset] {
                out.put(u64::from(endpoint[0] >> (7 - mode.color_bits) & 1), 1);
            }
        }
        for (indices, bits) in self.indices.iter().zip(mode.index_bits) {
            if bits > 0 {
                let anchors = &partition.anchors[..mode.subsets];
                out.put(
                    pack_indices(indices, bits, anchors),
                    TEXELS as u32 * bits - mode.subsets as u32,
                );
            }
        }
        out.bits.to_le_bytes()
    }

    /// An anchor's highest bit is not stored, so a subset in which it is set is reversed.
    #[inline(always)]
    fn clear_anchor_bits(&mut self, mode: &Mode, partition: &Partition) {
        for (set, bits) in mode.index_bits.into_iter().enumerate() {
            if bits == 0 {
                continue;
            }
            let last = (1 << bits) - 1;
            let is_for_alpha = (set == 1) != (self.partition & 4 != 0);
            let channels = match mode.index_bits[1] {
                0 => 0..4,
                _ if is_for_alpha => 3..4,
                _ => 0..3,
            };
            let mut flips = [0; 3];
            for subset in 0..mode.subsets {
                if self.indices[set][usize::from(partition.anchors[subset])] > last / 2 {
                    flips[subset] = last;
                    let [first, second] = &mut self.endpoints[subset];
                    first[channels.clone()].swap_with_slice(&mut second[channels.clone()]);
                }
            }
            for (texel, index) in self.indices[set].iter_mut().enumerate() {
                *index ^= flips[partition.subset_of(texel)];
            }
        }
    }

    /// A block of mode 5 that decodes to exactly this colour.
    pub(super) fn flat(color: [u8; 4]) -> Self {
        let mut block = Self {
            mode: 5,
            ..Self::default()
        };
        for end in 0..2 {
            for channel in 0..3 {
                block.endpoints[0][end][channel] =
                    EXACT_ENDPOINTS[usize::from(color[channel])][end];
            }
            block.endpoints[0][end][3] = color[3];
        }
        block.indices[0] = [1; TEXELS];
        block
    }
}

#[inline(always)]
fn pack_indices(indices: &[u8; TEXELS], bits: u32, anchors: &[u8]) -> u64 {
    let mut packed = 0;
    let mut position = 0;
    for (texel, &index) in (0..).zip(indices) {
        packed |= u64::from(index) << position;
        position += bits - u32::from(anchors.contains(&texel));
    }
    packed
}

/// For each 8-bit value, the two closest 7-bit endpoints between which the 2-bit index 1 gives it.
static EXACT_ENDPOINTS: LazyLock<[[u8; 2]; 256]> = LazyLock::new(|| {
    let values = (0..128).map(|code: u8| code << 1 | code >> 6);
    let mut table = [[0, 255]; 256];
    for first in values.clone() {
        for second in values.clone() {
            // Index 1 lies 21/64 of the way from the first endpoint to the second.
            let entry = &mut table[(43 * usize::from(first) + 21 * usize::from(second) + 32) / 64];
            if first.abs_diff(second) <= u8::abs_diff(entry[0], entry[1]) {
                *entry = [first, second];
            }
        }
    }
    table
});
