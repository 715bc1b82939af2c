//! One tile of one level.

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};
use glam::{IVec2, Vec2};

use super::{Grid, LEVELS, PATCH_CELLS, TILE_CELLS, TileId, each_of};
use crate::FormatError;
use crate::error::require;

/// The heights along a side, with one more beyond each end for the slopes.
const APRON_SIDE: usize = Tile::SIDE + 2;

/// The horizon is sought 2 to each of these powers of the finest cells away.
const HORIZON_STEPS: [u32; 4] = [2, 4, 6, 8];

/// The samples between those at which an estimate of the error looks at the finest level.
const PROBE_STRIDE: i32 = 4;

/// What tiles are made from.
pub trait Land: Sync {
    /// The cells between the samples at which occlusion is worked out; it divides a tile.
    const OCCLUSION_STRIDE: i32;

    /// A sample of a level, within the grid's span.
    fn height(&self, level: u32, sample: IVec2) -> f32;

    /// Each layer's weight there.
    fn weights(&self, level: u32, sample: IVec2, height: f32, slope: Vec2, weights: &mut [f32]);
}

/// What selection knows of a patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Patch {
    /// The least and the greatest of its own heights.
    pub heights: [f32; 2],
    /// How far the finest level strays from its triangles, in metres: across the surface, and up or down.
    pub errors: Vec2,
}

impl Patch {
    /// The errors of a sample that is off by `rise` on ground of this slope.
    pub fn errors_of(rise: f32, slope: Vec2) -> Vec2 {
        Vec2::new((1.0 + slope.length_squared()).sqrt().recip(), 1.0) * rise.abs()
    }
}

/// A square of samples that loads on its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// Row after row.
    pub patches: [Patch; 16],
    heights: Vec<f32>,
    /// A plane of [`Self::SIDE`] squared bytes for the share of the sky that is seen, then one for each layer's weight.
    pub planes: Vec<u8>,
}

impl Tile {
    /// The samples along a side. Neighbours share those on their edge.
    pub const SIDE: usize = TILE_CELLS as usize + 1;

    /// Its errors are estimates: from what the next coarser level would lose, and from the finest at a few places.
    pub fn build<L: Land>(
        grid: &Grid,
        land: &L,
        id @ TileId { level, at }: TileId,
        layers: usize,
    ) -> Self {
        let first = at * TILE_CELLS;
        let [least, most] = grid.span(level);
        let around = each_of([first - 1, first + TILE_CELLS + 1])
            .map(|sample| land.height(level, sample.clamp(least, most)));
        let mut tile = Self {
            patches: Default::default(),
            heights: around.collect(),
            planes: vec![0; Self::SIDE * Self::SIDE * (layers + 1)],
        };
        let stride = L::OCCLUSION_STRIDE;
        let mut weights = vec![0.0; layers];
        let seen = |own: IVec2| {
            sky_share(
                grid,
                land,
                level,
                (first + own * stride).min(most),
                tile.height(own * stride),
            )
        };
        let sky: Vec<f32> = each_of([IVec2::ZERO, IVec2::splat(TILE_CELLS / stride)])
            .map(seen)
            .collect();
        let side = TILE_CELLS / stride + 1;
        for (index, own) in Self::samples().enumerate() {
            let low = own / stride;
            let part = (own % stride).as_vec2() / stride as f32;
            let at = |x: i32, y: i32| sky[(y.min(side - 1) * side + x.min(side - 1)) as usize];
            let row = |y| at(low.x, y) * (1.0 - part.x) + at(low.x + 1, y) * part.x;
            let slope = tile.slope(grid, id, own);
            land.weights(
                level,
                (first + own).min(most),
                tile.height(own),
                slope,
                &mut weights,
            );
            let shares = [row(low.y) * (1.0 - part.y) + row(low.y + 1) * part.y]
                .into_iter()
                .chain(weights.iter().copied());
            for (plane, share) in tile.planes.chunks_mut(Self::SIDE * Self::SIDE).zip(shares) {
                plane[index] = (share * 255.0 + 0.5) as u8;
            }
        }
        tile.patches = std::array::from_fn(|index| {
            let corner = IVec2::new(index as i32 % 4, index as i32 / 4) * PATCH_CELLS;
            each_of([corner, corner + PATCH_CELLS]).fold(
                Patch {
                    heights: [f32::MAX, f32::MIN],
                    errors: Vec2::ZERO,
                },
                |patch, own| {
                    let height = tile.height(own);
                    let coarse = (tile.height(own & !1) + tile.height((own + 1) & !1)) / 2.0;
                    let is_probed = level > 0
                        && own % PROBE_STRIDE == IVec2::splat(PROBE_STRIDE / 2)
                        && (first + own).cmple(most).all();
                    let finest = if is_probed {
                        land.height(0, ((first + own) << level).min(grid.span(0)[1]))
                    } else {
                        height
                    };
                    let rise = (0.6 * (height - coarse).abs()).max(2.0 * (height - finest).abs());
                    let errors = if level == 0 {
                        Vec2::ZERO
                    } else {
                        patch
                            .errors
                            .max(Patch::errors_of(rise, tile.slope(grid, id, own)))
                    };
                    Patch {
                        heights: [patch.heights[0].min(height), patch.heights[1].max(height)],
                        errors,
                    }
                },
            )
        });
        tile
    }

    /// Each sample's place in a tile, row after row.
    pub fn samples() -> impl Iterator<Item = IVec2> {
        each_of([IVec2::ZERO, IVec2::splat(TILE_CELLS)])
    }

    /// One of its samples, or one next to them.
    pub fn height(&self, at: IVec2) -> f32 {
        self.heights[(at.y + 1) as usize * APRON_SIDE + (at.x + 1) as usize]
    }

    /// The rise for each metre along X and along Z, at one of its samples.
    pub fn slope(&self, grid: &Grid, id: TileId, at: IVec2) -> Vec2 {
        let [least, most] = grid.span(id.level).map(|end| end - id.at * TILE_CELLS);
        let at = at.min(most);
        let cell = (grid.cell * f64::from(1 << id.level)) as f32;
        let rise = |step: IVec2| {
            let before = (at - step).max(least);
            let after = (at + step).min(most);
            (self.height(after) - self.height(before))
                / (cell * (after - before).element_sum() as f32)
        };
        Vec2::new(rise(IVec2::X), rise(IVec2::Y))
    }

    /// Its chunk.
    pub fn write(&self) -> Vec<u8> {
        [
            cast_slice(&self.patches),
            cast_slice(&self.heights),
            &self.planes[..],
        ]
        .concat()
    }

    pub(super) fn read(bytes: &[u8], layers: usize) -> Result<Self, FormatError> {
        let sizes = [
            size_of::<[Patch; 16]>(),
            APRON_SIDE * APRON_SIDE * 4,
            Self::SIDE * Self::SIDE * (layers + 1),
        ];
        require(
            bytes.len() == sizes.iter().sum::<usize>(),
            "a tile has the wrong size",
        )?;
        let (patches, rest) = bytes.split_at(sizes[0]);
        let (heights, planes) = rest.split_at(sizes[1]);
        Ok(Self {
            patches: bytemuck::pod_read_unaligned(patches),
            heights: pod_collect_to_vec(heights),
            planes: planes.into(),
        })
    }
}

/// The share of the sky's light on level ground that the horizons in eight directions let through.
fn sky_share(grid: &Grid, land: &impl Land, level: u32, sample: IVec2, height: f32) -> f32 {
    let directions = each_of([IVec2::NEG_ONE, IVec2::ONE]).filter(|&step| step != IVec2::ZERO);
    let open = |direction: IVec2| {
        let rise = |power: u32| {
            let own = power.saturating_sub(3).clamp(level, LEVELS - 1);
            let reach = 1 << power.max(level);
            let [least, most] = grid.span(own);
            let there = (((sample << level) + direction * reach + (1 << own) / 2) >> own)
                .clamp(least, most);
            (land.height(own, there) - height)
                / (direction.as_vec2().length() * reach as f32 * grid.cell as f32)
        };
        let horizon = HORIZON_STEPS.into_iter().map(rise).fold(0.0, f32::max);
        1.0 / (1.0 + horizon * horizon)
    };
    directions.map(open).sum::<f32>() / 8.0
}
