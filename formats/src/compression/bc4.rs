//! The transform for BC4 blocks, two of which make a block of BC5.
//!
//! A block's endpoints become their difference, and their midpoint's offset from that of the blocks
//! to its left and above. A block that uses only one, two or four of its eight levels stores only as
//! many bits for each index. Its *class* says so.

use super::streams::Reader;

/// A block of one value has equal endpoints, and only the index 0.
const FLAT: u8 = 0;
const TWO_LEVELS: u8 = 1;
const FOUR_LEVELS: u8 = 2;
/// The endpoints are seven apart, so each level is an integer. Few of them tend to be used.
const UNIT_STEPS: u8 = 3;
const EIGHT_LEVELS: u8 = 4;

/// The streams. Each class but [`FLAT`] also has one for its indices, at [`SPANS`] plus the class.
const CLASSES: usize = 0;
const FLAT_MIDPOINTS: usize = 1;
const MIDPOINTS: usize = 2;
const SPANS: usize = 3;
const STREAMS: usize = SPANS + EIGHT_LEVELS as usize + 1;

/// The lowest bit of each of a block's 16 indices.
const LOW_BITS: u64 = 0o1111_1111_1111_1111;

/// Spreads the eight 6-bit fields of `packed` over the bytes of a word.
#[inline(always)]
fn spread_pairs(packed: u64) -> u64 {
    let halves = packed & 0xff_ffff | (packed >> 24) << 32;
    let quarters = halves & 0x0fff_0000_0fff | (halves & 0x00ff_f000_00ff_f000) << 4;
    quarters & 0x003f_003f_003f_003f | (quarters & 0x0fc0_0fc0_0fc0_0fc0) << 2
}

/// The inverse of [`spread_pairs`].
#[inline(always)]
fn gather_pairs(bytes: u64) -> u64 {
    let quarters = bytes & 0x003f_003f_003f_003f | bytes >> 2 & 0x0fc0_0fc0_0fc0_0fc0;
    let halves = quarters & 0x0fff_0000_0fff | quarters >> 4 & 0x00ff_f000_00ff_f000;
    halves & 0xff_ffff | (halves >> 32) << 24
}

/// The indices of the four levels 0, 7, 2 and 5. The first two are also those of [`TWO_LEVELS`].
const FOUR_INDICES: [u32; 4] = [0, 1, 3, 6];

/// For each byte of codes that have `bits` each, the 3-bit indices that they stand for.
const fn index_table(bits: usize) -> [u32; 256] {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut texel = 0;
        while texel < 8 / bits {
            table[byte] |= FOUR_INDICES[byte >> (texel * bits) & ((1 << bits) - 1)] << (3 * texel);
            texel += 1;
        }
        byte += 1;
    }
    table
}

static ONE_BIT_INDICES: [u32; 256] = index_table(1);
static TWO_BIT_INDICES: [u32; 256] = index_table(2);

/// Predicts each block's midpoint from the earlier blocks of its channel.
struct Predictor {
    /// The midpoints so far, after a row of zeros.
    midpoints: Vec<u8>,
    channels: usize,
    row: usize,
}

impl Predictor {
    fn new(blocks: usize, channels: usize, row_blocks: usize) -> Self {
        let row = row_blocks.max(1) * channels;
        Self {
            midpoints: vec![0; row + blocks],
            channels,
            row,
        }
    }

    #[inline(always)]
    fn predict(&self, block: usize) -> u8 {
        let left = self.midpoints[self.row + block - self.channels];
        if block < self.row {
            return left;
        }
        left.midpoint(self.midpoints[block])
    }

    #[inline(always)]
    fn record(&mut self, block: usize, midpoint: u8) {
        self.midpoints[self.row + block] = midpoint;
    }
}

pub(super) fn split(bytes: &[u8], channels: usize, row_blocks: usize) -> Vec<Vec<u8>> {
    let blocks = bytes.as_chunks::<8>().0;
    let mut streams: [Vec<u8>; STREAMS] = std::array::from_fn(|_| Vec::with_capacity(blocks.len()));
    let mut predictor = Predictor::new(blocks.len(), channels, row_blocks);
    for (number, block) in blocks.iter().enumerate() {
        let span = block[0].wrapping_sub(block[1]);
        let indices = u64::from_le_bytes(*block) >> 16;
        let [low, middle, high] = [0, 1, 2].map(|bit| indices >> bit & LOW_BITS);
        // The indices 2, 4, 5 and 7 are the ones that are not among the four levels.
        let has_other_levels = middle & !low & !high | high & (low | !middle) != 0;
        let class = match span {
            0 if indices == 0 => FLAT,
            _ if indices == low => TWO_LEVELS,
            _ if !has_other_levels => FOUR_LEVELS,
            7 => UNIT_STEPS,
            _ => EIGHT_LEVELS,
        };
        streams[CLASSES].push(class);

        let midpoint = block[1].wrapping_add(span / 2);
        let offset = midpoint.wrapping_sub(predictor.predict(number));
        predictor.record(number, midpoint);
        if class == FLAT {
            streams[FLAT_MIDPOINTS].push(offset);
            continue;
        }
        streams[MIDPOINTS].push(offset);
        if class != UNIT_STEPS {
            streams[SPANS].push(span);
        }
        let out = &mut streams[SPANS + usize::from(class)];
        match class {
            TWO_LEVELS => out.extend((pack_codes(low, 1) as u16).to_le_bytes()),
            FOUR_LEVELS => {
                let codes = middle << 1 | low & !middle | high;
                out.extend(pack_codes(codes, 2).to_le_bytes());
            }
            _ => out.extend(spread_pairs(indices).to_le_bytes()),
        }
    }
    streams.into()
}

/// Packs 16 codes of `bits` each, which lie three bits apart.
#[inline(always)]
fn pack_codes(codes: u64, bits: u32) -> u32 {
    let mut packed = 0;
    for texel in 0..16 {
        packed |= (codes >> (3 * texel) & 3) << (bits * texel);
    }
    packed as u32
}

pub(super) fn merge(
    streams: &mut [Reader],
    channels: usize,
    row_blocks: usize,
    out: &mut [u8],
) -> Option<()> {
    let streams: &mut [Reader; STREAMS] = streams.try_into().ok()?;
    let blocks = out.as_chunks_mut::<8>().0;
    let classes = streams[CLASSES].0.split_off(..blocks.len())?;
    let mut predictor = Predictor::new(blocks.len(), channels, row_blocks);
    for (number, (block, &class)) in blocks.iter_mut().zip(classes).enumerate() {
        let mut span = 0;
        let mut indices = 0;
        let mut midpoints = MIDPOINTS;
        match class {
            FLAT => midpoints = FLAT_MIDPOINTS,
            TWO_LEVELS => {
                span = streams[SPANS].byte()?;
                for (half, byte) in streams[SPANS + 1].array::<2>()?.into_iter().enumerate() {
                    indices |= u64::from(ONE_BIT_INDICES[usize::from(byte)]) << (24 * half);
                }
            }
            FOUR_LEVELS => {
                span = streams[SPANS].byte()?;
                for (row, byte) in streams[SPANS + 2].array::<4>()?.into_iter().enumerate() {
                    indices |= u64::from(TWO_BIT_INDICES[usize::from(byte)]) << (12 * row);
                }
            }
            UNIT_STEPS => {
                span = 7;
                indices = gather_pairs(u64::from_le_bytes(streams[SPANS + 3].array()?));
            }
            EIGHT_LEVELS => {
                span = streams[SPANS].byte()?;
                indices = gather_pairs(u64::from_le_bytes(streams[SPANS + 4].array()?));
            }
            _ => return None,
        }
        let midpoint = predictor
            .predict(number)
            .wrapping_add(streams[midpoints].byte()?);
        predictor.record(number, midpoint);
        let second = midpoint.wrapping_sub(span / 2);
        let endpoints = u64::from(second.wrapping_add(span)) | u64::from(second) << 8;
        *block = (endpoints | indices << 16).to_le_bytes();
    }
    Some(())
}
