//! Keeps the texels and the hard edges of pixel art in a texture array.
//!
//! All layers of an array have one size and one compressed format. Pixel art is enlarged by
//! repeating its texels, so that each covers whole blocks. A block of one colour can be encoded
//! exactly.

use std::sync::LazyLock;

use super::resample::Size;
use super::texels::QuantizedImage;

/// The side of a compressed block in texels, and a BC7 block's size in bytes.
const BLOCK_SIDE: u32 = 4;
const BLOCK_BYTES: usize = 16;

/// Whether each texel of an image of this size covers whole blocks in a layer of this side.
pub(super) fn covers_whole_blocks(size: Size, side: u32) -> bool {
    let (width, height) = size;
    width.max(height) * BLOCK_SIDE <= side
}

/// Enlarges an image to a square by repeating its texels. `side` is at least as long as its sides.
pub(super) fn repeat_texels<T: Copy>(pixels: &[T], size: Size, side: u32) -> Vec<T> {
    let (width, height) = size;
    let columns = nearest_texels(width, side);
    let mut enlarged = Vec::with_capacity(columns.len() * columns.len());
    for row in nearest_texels(height, side) {
        let row = &pixels[row * width as usize..];
        enlarged.extend(columns.iter().map(|&column| row[column]));
    }
    enlarged
}

/// The source texel for each of `side` new ones. If each source texel can cover a whole block, the
/// edges between texels fall between blocks.
fn nearest_texels(length: u32, side: u32) -> Vec<usize> {
    let step = if length * BLOCK_SIDE <= side {
        BLOCK_SIDE
    } else {
        1
    };
    let nearest = |texel: u32| {
        let twice_center = texel / step * step * 2 + step;
        (twice_center * length / (2 * side)) as usize
    };
    (0..side).map(nearest).collect()
}

/// Gives each clear texel the colour of a visible neighbour, so that filtering across the edge of a
/// sprite adds no fringe.
pub(super) fn spread_color(image: &mut QuantizedImage) {
    let width = image.size.0 as usize;
    let height = image.size.1 as usize;
    for index in 0..image.pixels.len() {
        if image.pixels[index][3] > 0 {
            continue;
        }
        let x = index % width;
        let y = index / width;
        // The texels that share an edge come before those that share a corner.
        let offsets = [
            [-1, 0],
            [1, 0],
            [0, -1],
            [0, 1],
            [-1, -1],
            [1, -1],
            [-1, 1],
            [1, 1],
        ];
        let neighbours = offsets.map(|[right, down]| {
            let column = x.saturating_add_signed(right).min(width - 1);
            let row = y.saturating_add_signed(down).min(height - 1);
            image.pixels[row * width + column]
        });
        if let Some([red, green, blue, _]) = neighbours.into_iter().find(|pixel| pixel[3] > 0) {
            image.pixels[index] = [red, green, blue, 0];
        }
    }
}

/// Replaces each BC7 block whose texels in `level` have one colour by a block that decodes exactly
/// to it. The general encoder can be off by one.
pub(super) fn make_flat_blocks_exact(level: &QuantizedImage, blocks: &mut [u8]) {
    let (width, height) = level.size;
    let columns = width.div_ceil(BLOCK_SIDE);
    let texel =
        |x: u32, y: u32| level.pixels[(y.min(height - 1) * width + x.min(width - 1)) as usize];
    for (index, block) in (0..).zip(blocks.as_chunks_mut::<BLOCK_BYTES>().0) {
        let left = index % columns * BLOCK_SIDE;
        let top = index / columns * BLOCK_SIDE;
        let color = texel(left, top);
        let mut offsets = 0..BLOCK_SIDE * BLOCK_SIDE;
        if offsets
            .all(|offset| texel(left + offset % BLOCK_SIDE, top + offset / BLOCK_SIDE) == color)
        {
            *block = flat_block(color);
        }
    }
}

/// For each 8-bit value, two 7-bit endpoints between which BC7's 2-bit index 1 gives that value.
static ENDPOINTS: LazyLock<[[u8; 2]; 256]> = LazyLock::new(|| {
    let expand = |endpoint: u8| usize::from(endpoint << 1 | endpoint >> 6);
    let mut table = [[0; 2]; 256];
    for first in 0..128 {
        for second in 0..128 {
            // Index 1 lies 21/64 of the way from the first endpoint to the second.
            table[(43 * expand(first) + 21 * expand(second) + 32) / 64] = [first, second];
        }
    }
    table
});

/// A block of BC7's mode 5, which has 7-bit colour endpoints and 8-bit alpha endpoints.
fn flat_block(color: [u8; 4]) -> [u8; BLOCK_BYTES] {
    let [red, green, blue, alpha] = color;
    let mut block = 0_u128;
    let mut position = 0;
    let mut write = |value: u8, bits: u32| {
        block |= u128::from(value) << position;
        position += bits;
    };
    // The mode is the position of the first set bit. Two bits follow that leave the channels in
    // order.
    write(1 << 5, 8);
    for channel in [red, green, blue] {
        for endpoint in ENDPOINTS[usize::from(channel)] {
            write(endpoint, 7);
        }
    }
    write(alpha, 8);
    write(alpha, 8);
    // The first colour index has no high bit. The alpha indices that follow them stay 0.
    write(1, 1);
    for _ in 1..BLOCK_SIDE * BLOCK_SIDE {
        write(1, 2);
    }
    block.to_le_bytes()
}
