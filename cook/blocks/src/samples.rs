//! Source blocks for the tests.

use cookhouse_fixtures::images::clouds;
use cookhouse_fixtures::noise::Random;

use crate::block::TEXELS;

pub(crate) type Block = [[u8; 4]; TEXELS];

/// Soft clouds with some grain, which a few hard edges cross.
pub(crate) fn blocks(has_alpha: bool) -> Vec<Block> {
    let mut random = Random(3);
    let mut texel = |x: u32, y: u32| {
        let mut color = clouds(x, y).map(|code| code.saturating_add(random.below(5) as u8));
        if (x + 2 * y) % 61 < 9 {
            color = [color[2] / 2, 255 - color[0], color[1], color[3]];
        }
        if !has_alpha {
            color[3] = 255;
        }
        color
    };
    let block = |index: u32| {
        std::array::from_fn(|at| {
            texel(
                index % 32 * 4 + at as u32 % 4,
                index / 32 * 4 + at as u32 / 4,
            )
        })
    };
    (0..1024).map(block).collect()
}
