//! The transform for BC7 blocks.
//!
//! A block's fields depend on its mode. Each pair of endpoints becomes a span and a midpoint in each
//! channel. Green's midpoint is predicted from the blocks to the left and above, and red and blue
//! from green, because the channels of real images change together.
//!
//! A block of mode 6 that uses only some of its 16 indices stores fewer bits for each. Its *class*
//! says how many. Every other block's class is its mode.

use super::streams::Reader;

/// A block without a mode is invalid, and is kept as it is.
const INVALID: u8 = 8;

/// The class of mode 6 with indices of no bits. Those with one, two and three bits follow.
const SHALLOW: u8 = 9;

const CLASSES: usize = 0;
const PARTITIONS: usize = 1;
const P_BITS: usize = 2;
/// Green's midpoints and spans, then those of red and blue, and then those of alpha.
const ENDPOINTS: usize = 3;
/// There is a stream for the indices of each width from 1 to 4 bits.
const INDICES: usize = ENDPOINTS + 6;
const STREAMS: usize = INDICES + 4;

struct Layout {
    subsets: usize,
    /// The bits of the partition, or of the rotation in modes 4 and 5.
    partition_bits: u32,
    color_bits: u32,
    alpha_bits: u32,
    p_bits: u32,
    index_width: usize,
}

const fn layout(
    subsets: usize,
    [partition_bits, color_bits, alpha_bits, p_bits]: [u32; 4],
    index_width: usize,
) -> Layout {
    Layout {
        subsets,
        partition_bits,
        color_bits,
        alpha_bits,
        p_bits,
        index_width,
    }
}

const LAYOUTS: [Layout; 8] = [
    layout(3, [4, 4, 0, 6], 3),
    layout(2, [6, 6, 0, 2], 3),
    layout(3, [6, 5, 0, 0], 2),
    layout(2, [6, 7, 0, 4], 2),
    layout(1, [3, 5, 6, 0], 3),
    layout(1, [2, 7, 8, 0], 2),
    layout(1, [0, 7, 7, 2], 4),
    layout(2, [6, 5, 5, 4], 2),
];

impl Layout {
    #[inline(always)]
    const fn channels(&self) -> usize {
        if self.alpha_bits == 0 { 3 } else { 4 }
    }

    #[inline(always)]
    const fn bits(&self, channel: usize) -> u32 {
        if channel < 3 {
            self.color_bits
        } else {
            self.alpha_bits
        }
    }

    /// Where a subset's two endpoints of one channel start. The p-bits start at channel 4.
    #[inline(always)]
    const fn offset(&self, mode: usize, channel: usize, subset: usize) -> u32 {
        let pairs = 2 * self.subsets as u32;
        let before = match channel {
            4 => 3 * self.color_bits + self.alpha_bits,
            _ => channel as u32 * self.color_bits,
        };
        mode as u32
            + 1
            + self.partition_bits
            + pairs * before
            + 2 * subset as u32 * self.bits(channel)
    }

    /// The number of the block's last bytes that hold indices. The first may also hold other bits.
    #[inline(always)]
    const fn index_bytes(&self, mode: usize) -> usize {
        (128 - self.offset(mode, 4, 0) - self.p_bits).div_ceil(8) as usize
    }
}

/// Green comes first, as it predicts the others.
const CHANNEL_ORDER: [usize; 4] = [1, 0, 2, 3];

/// The stream of each channel's midpoints. That of its spans follows it.
const STREAM_OF_CHANNEL: [usize; 4] = [ENDPOINTS + 2, ENDPOINTS, ENDPOINTS + 2, ENDPOINTS + 4];

/// Reads the low `bits` of a value as a signed number. All arithmetic on endpoints wraps at their
/// width, so that any block comes back unchanged.
#[inline(always)]
fn signed(value: u8, bits: u32) -> u8 {
    ((value << (8 - bits)) as i8 >> (8 - bits)) as u8
}

#[inline(always)]
fn half(span: u8) -> u8 {
    (span as i8 >> 1) as u8
}

#[inline(always)]
fn field(block: u128, offset: u32, bits: u32) -> u8 {
    (block >> offset) as u8 & (u8::MAX >> (8 - bits))
}

/// The inverse of [`field`].
#[inline(always)]
fn placed(value: u8, offset: u32, bits: u32) -> u128 {
    u128::from(value & (u8::MAX >> (8 - bits))) << offset
}

/// The mean midpoints of the blocks so far, scaled to 8 bits, after a row of zeros.
struct Neighbours {
    colors: Vec<[u8; 4]>,
    row: usize,
}

impl Neighbours {
    fn new(blocks: usize, row_blocks: usize) -> Self {
        let row = row_blocks.max(1);
        Self {
            colors: vec![[0; 4]; row + blocks],
            row,
        }
    }

    #[inline(always)]
    fn predict(&self, block: usize) -> [u8; 4] {
        let left = self.colors[self.row + block - 1];
        if block < self.row {
            return left;
        }
        let above = self.colors[block];
        // This averages all four bytes at once, without carries between them.
        let left = u32::from_le_bytes(left);
        let above = u32::from_le_bytes(above);
        ((left & above) + ((left ^ above) >> 1 & 0x7f7f_7f7f)).to_le_bytes()
    }

    #[inline(always)]
    fn record(&mut self, block: usize, color: [u8; 4]) {
        self.colors[self.row + block] = color;
    }
}

/// Calls a function that is generic over the mode. Its field offsets are then constants.
macro_rules! with_mode {
    ($mode:expr, $function:ident $arguments:tt) => {
        match $mode {
            0 => $function::<0> $arguments,
            1 => $function::<1> $arguments,
            2 => $function::<2> $arguments,
            3 => $function::<3> $arguments,
            4 => $function::<4> $arguments,
            5 => $function::<5> $arguments,
            7 => $function::<7> $arguments,
            _ => $function::<6> $arguments,
        }
    };
}

/// The lowest bit of each of mode 6's indices.
const LOW_BITS: u64 = 0x1111_1111_1111_1111;

/// Turns codes of `depth` bits, which lie four bits apart, into indices by repeating their bits.
#[inline(always)]
fn widen(codes: u64, depth: u8) -> u64 {
    match depth {
        0 => 0,
        1 => codes * 15,
        2 => codes * 5,
        _ => codes << 1 | codes >> 2 & LOW_BITS,
    }
}

/// The highest `depth` bits of each index.
#[inline(always)]
fn narrow(indices: u64, depth: u8) -> u64 {
    indices >> (4 - depth) & (LOW_BITS * ((1 << depth) - 1))
}

/// The indices of a block of mode 6, with the first one's missing bit put back.
#[inline(always)]
fn whole_indices(block: u128) -> u64 {
    let high_half = (block >> 64) as u64;
    high_half & !15 | (high_half & 15) >> 1
}

pub(super) fn split(bytes: &[u8], row_blocks: usize) -> Vec<Vec<u8>> {
    let blocks = bytes.as_chunks::<16>().0;
    let mut streams: [Vec<u8>; STREAMS] = std::array::from_fn(|_| Vec::with_capacity(blocks.len()));
    let mut neighbours = Neighbours::new(blocks.len(), row_blocks);
    for (number, bytes) in blocks.iter().enumerate() {
        let block = u128::from_le_bytes(*bytes);
        let mode = bytes[0].trailing_zeros() as u8;
        if mode == INVALID {
            streams[CLASSES].push(INVALID);
            streams[INDICES + 3].extend(bytes);
            continue;
        }
        let predicted = neighbours.predict(number);
        let color = with_mode!(mode, split_endpoints(block, predicted, &mut streams));
        neighbours.record(number, color);

        let indices = whole_indices(block);
        let fits = |&depth: &u8| widen(narrow(indices, depth), depth) == indices;
        if mode == 6
            && let Some(depth) = (0..4).find(fits)
        {
            streams[CLASSES].push(SHALLOW + depth);
            split_codes(narrow(indices, depth), depth, &mut streams);
        } else {
            let layout = &LAYOUTS[usize::from(mode)];
            let count = layout.index_bytes(mode.into());
            let first_index_bit = layout.offset(mode.into(), 4, 0) + layout.p_bits;
            let only_indices = block >> first_index_bit << first_index_bit;
            streams[CLASSES].push(mode);
            streams[INDICES + layout.index_width - 1]
                .extend(&only_indices.to_le_bytes()[16 - count..]);
        }
    }
    streams.into()
}

/// Codes of three bits stay four bits apart, so that each byte has two whole ones.
#[inline(always)]
fn split_codes(codes: u64, depth: u8, streams: &mut [Vec<u8>; STREAMS]) {
    if depth == 3 {
        streams[INDICES + 2].extend(codes.to_le_bytes());
    } else if depth > 0 {
        let mut packed = 0;
        for texel in 0..16 {
            packed |= (codes >> (4 * texel) & 3) << (texel * u32::from(depth));
        }
        let depth = usize::from(depth);
        streams[INDICES + depth - 1].extend(&packed.to_le_bytes()[..2 * depth]);
    }
}

/// Writes all of a block's fields but its mode and its indices, and returns its mean colour.
#[inline(always)]
fn split_endpoints<const MODE: usize>(
    block: u128,
    predicted: [u8; 4],
    streams: &mut [Vec<u8>; STREAMS],
) -> [u8; 4] {
    let layout = &LAYOUTS[MODE];
    if layout.partition_bits > 0 {
        streams[PARTITIONS].push(field(block, MODE as u32 + 1, layout.partition_bits));
    }
    if layout.p_bits > 0 {
        streams[P_BITS].push(field(block, layout.offset(MODE, 4, 0), layout.p_bits));
    }
    let mut mean = Mean::new::<MODE>(predicted);
    for subset in 0..layout.subsets {
        let mut green = [0; 2];
        for &channel in &CHANNEL_ORDER[..layout.channels()] {
            let bits = layout.bits(channel);
            let offset = layout.offset(MODE, channel, subset);
            let first = field(block, offset, bits);
            let span = signed(field(block, offset + bits, bits).wrapping_sub(first), bits);
            let midpoint = first.wrapping_add(half(span));
            mean.add(channel, midpoint, bits);
            let mut residuals = [
                midpoint.wrapping_sub(predicted[channel] >> (8 - bits)),
                span,
            ];
            if channel == 1 {
                green = residuals;
            } else if channel < 3 {
                residuals = [0, 1].map(|index| residuals[index].wrapping_sub(green[index]));
            }
            for (index, residual) in residuals.into_iter().enumerate() {
                streams[STREAM_OF_CHANNEL[channel] + index].push(signed(residual, bits));
            }
        }
    }
    mean.finish::<MODE>(predicted, block)
}

/// Adds up a block's midpoints.
struct Mean([u16; 4]);

impl Mean {
    #[inline(always)]
    fn new<const MODE: usize>(predicted: [u8; 4]) -> Self {
        // A mode without alpha passes on the alpha of its neighbours.
        let has_alpha = LAYOUTS[MODE].alpha_bits > 0;
        let alpha = if has_alpha {
            0
        } else {
            u16::from(predicted[3])
        };
        Self([0, 0, 0, alpha * LAYOUTS[MODE].subsets as u16])
    }

    #[inline(always)]
    fn add(&mut self, channel: usize, midpoint: u8, bits: u32) {
        let half_step = 128u16 >> bits;
        self.0[channel] += u16::from(midpoint << (8 - bits)) + half_step;
    }

    /// A block whose channels are rotated would mislead its neighbours, so it passes theirs on.
    #[inline(always)]
    fn finish<const MODE: usize>(self, predicted: [u8; 4], block: u128) -> [u8; 4] {
        if (MODE == 4 || MODE == 5) && field(block, MODE as u32 + 1, 2) != 0 {
            return predicted;
        }
        self.0.map(|sum| (sum / LAYOUTS[MODE].subsets as u16) as u8)
    }
}

pub(super) fn merge(streams: &mut [Reader], row_blocks: usize, out: &mut [u8]) -> Option<()> {
    let streams: &mut [Reader; STREAMS] = streams.try_into().ok()?;
    let blocks = out.as_chunks_mut::<16>().0;
    let classes = streams[CLASSES].0.split_off(..blocks.len())?;
    let mut neighbours = Neighbours::new(blocks.len(), row_blocks);
    for (number, (bytes, &class)) in blocks.iter_mut().zip(classes).enumerate() {
        if class == INVALID {
            *bytes = streams[INDICES + 3].array()?;
            continue;
        }
        let mut color = neighbours.predict(number);
        *bytes = with_mode!(class, merge_block(class, &mut color, streams))?.to_le_bytes();
        neighbours.record(number, color);
    }
    Some(())
}

/// Rebuilds a block. `color` comes in as the prediction, and goes out as the block's mean colour.
#[inline(always)]
fn merge_block<const MODE: usize>(
    class: u8,
    color: &mut [u8; 4],
    streams: &mut [Reader; STREAMS],
) -> Option<u128> {
    let layout = &LAYOUTS[MODE];
    let mut block = 1 << MODE;
    if layout.partition_bits > 0 {
        block |= placed(
            streams[PARTITIONS].byte()?,
            MODE as u32 + 1,
            layout.partition_bits,
        );
    }
    if layout.p_bits > 0 {
        block |= placed(
            streams[P_BITS].byte()?,
            layout.offset(MODE, 4, 0),
            layout.p_bits,
        );
    }
    let mut mean = Mean::new::<MODE>(*color);
    block |= merge_subset::<MODE, 0>(*color, &mut mean, streams)?;
    if layout.subsets > 1 {
        block |= merge_subset::<MODE, 1>(*color, &mut mean, streams)?;
    }
    if layout.subsets > 2 {
        block |= merge_subset::<MODE, 2>(*color, &mut mean, streams)?;
    }
    *color = mean.finish::<MODE>(*color, block);

    if MODE == 6 && class >= SHALLOW {
        let depth = class - SHALLOW;
        let indices = widen(merge_codes(depth, streams)?, depth);
        return Some(block | u128::from(indices & !15 | (indices & 7) << 1) << 64);
    }
    let count = const { LAYOUTS[MODE].index_bytes(MODE) };
    let mut bytes = [0; 16];
    bytes[16 - count..].copy_from_slice(
        streams[INDICES + layout.index_width - 1]
            .0
            .split_off(..count)?,
    );
    Some(block | u128::from_le_bytes(bytes))
}

/// Returns the bits of one subset's endpoints, in their places.
#[inline(always)]
fn merge_subset<const MODE: usize, const SUBSET: usize>(
    predicted: [u8; 4],
    mean: &mut Mean,
    streams: &mut [Reader; STREAMS],
) -> Option<u128> {
    let layout = &LAYOUTS[MODE];
    let mut residuals = [[0; 4]; 2];
    for (index, residuals) in residuals.iter_mut().enumerate() {
        let green = streams[ENDPOINTS + index].byte()?;
        let [red, blue] = streams[ENDPOINTS + 2 + index].array()?;
        *residuals = [red.wrapping_add(green), green, blue.wrapping_add(green), 0];
        if layout.alpha_bits > 0 {
            residuals[3] = streams[ENDPOINTS + 4 + index].byte()?;
        }
    }
    let [shifts, spans] = residuals;
    let mut endpoints = 0;
    for channel in 0..const { LAYOUTS[MODE].channels() } {
        let bits = layout.bits(channel);
        let offset = layout.offset(MODE, channel, SUBSET);
        let span = signed(spans[channel], bits);
        let midpoint = (predicted[channel] >> (8 - bits)).wrapping_add(shifts[channel]);
        let first = midpoint.wrapping_sub(half(span));
        endpoints |=
            placed(first, offset, bits) | placed(first.wrapping_add(span), offset + bits, bits);
        mean.add(channel, midpoint, bits);
    }
    Some(endpoints)
}

/// The inverse of [`split_codes`].
#[inline(always)]
fn merge_codes(depth: u8, streams: &mut [Reader; STREAMS]) -> Option<u64> {
    let (mut codes, bits) = match depth {
        0 => return Some(0),
        1 => (u64::from(u16::from_le_bytes(streams[INDICES].array()?)), 1),
        2 => (
            u64::from(u32::from_le_bytes(streams[INDICES + 1].array()?)),
            2,
        ),
        3 => return Some(u64::from_le_bytes(streams[INDICES + 2].array()?) & (LOW_BITS * 7)),
        _ => return None,
    };
    // Each round moves the upper half of every group of codes to its place.
    for (group, starts) in [
        (8, 0x1_0000_0001),
        (4, 0x1_0001_0001_0001),
        (2, 0x0101_0101_0101_0101),
        (1, LOW_BITS),
    ] {
        codes = (codes | codes << (group * (4 - bits))) & (starts * ((1 << (group * bits)) - 1));
    }
    Some(codes)
}
