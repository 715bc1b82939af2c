//! Keeps the texels and the hard edges of pixel art in a texture array.
//!
//! All layers of an array have one size and one compressed format. Pixel art is enlarged by
//! repeating its texels, so that each covers whole blocks. A block of one colour is encoded
//! exactly.

use super::resample::Size;
use super::texels::QuantizedImage;

/// The side of a compressed block in texels.
const BLOCK_SIDE: u32 = 4;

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
    let pixels = image.bytes_mut().as_chunks_mut::<4>().0;
    for index in 0..pixels.len() {
        if pixels[index][3] > 0 {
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
            pixels[row * width + column]
        });
        if let Some([red, green, blue, _]) = neighbours.into_iter().find(|pixel| pixel[3] > 0) {
            pixels[index] = [red, green, blue, 0];
        }
    }
}
