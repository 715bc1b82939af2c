//! Where samples and tiles lie.
//!
//! A sample is a point of the grid that has a height, and a cell is the square between four
//! neighbouring samples.

use glam::{DVec2, IVec2, UVec2};
use serde::{Deserialize, Serialize};

use crate::check::{ensure_all_within, ensure_within};

/// The number of levels of detail in every terrain. Each has cells twice as wide as the one before.
pub const LEVELS: u32 = 7;
/// The number of cells along each side of a tile, which is the unit of loading.
pub const TILE_CELLS: i32 = 64;
/// The number of cells along each side of a patch, which is the unit of drawing.
pub const PATCH_CELLS: i32 = 16;

/// An endless grid's samples run this far each way, which keeps every index well within 32 bits.
const ENDLESS_REACH: i32 = 1 << 29;

/// A tile. Its first sample has the index `at × TILE_CELLS` of its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    /// The tile's LOD, where 0 is the finest.
    pub level: u32,
    /// The tile's column and row, along X and Z.
    pub at: IVec2,
}

/// The finest level's samples. Sample `n` of a level lies where sample `2n` of the next finer one does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The distance between samples, in metres.
    pub cell: f64,
    /// The number of samples along X and Z, centred on the origin. If absent the grid is endless,
    /// and sample 0 is at the origin.
    pub samples: Option<UVec2>,
}

impl Grid {
    /// Returns an error for the first invalid value.
    pub fn check(&self) -> Result<(), &'static str> {
        ensure_within(
            self.cell,
            0.01..=900.0,
            "`cell_size` must be from 0.01 to 900 metres",
        )?;
        if let Some(samples) = self.samples {
            ensure_all_within(
                &samples.to_array(),
                2..=ENDLESS_REACH as u32,
                "a terrain must be from 1 to 500,000,000 cells along each side",
            )?;
        }
        Ok(())
    }

    /// Returns the first and the last sample of a level. A coarse level's last sample may lie
    /// beyond the terrain's edge, and then represents the edge.
    pub fn sample_range(&self, level: u32) -> [IVec2; 2] {
        let [first, last] = match self.samples {
            Some(samples) => [IVec2::ZERO, samples.as_ivec2() - 1],
            None => [IVec2::splat(-ENDLESS_REACH), IVec2::splat(ENDLESS_REACH)],
        };
        let round_up = (1 << level) - 1;
        [first >> level, (last + round_up) >> level]
    }

    /// Returns the first and the last of the square blocks, `cells` wide, that cover a level.
    pub fn block_range(&self, level: u32, cells: i32) -> [IVec2; 2] {
        let [first, last] = self.sample_range(level);
        [first, last - 1].map(|sample| sample.div_euclid(IVec2::splat(cells)))
    }

    /// Every tile, in the order in which they are stored: from the finest level, row after row.
    pub fn tiles(&self) -> impl Iterator<Item = TileId> {
        (0..LEVELS).flat_map(|level| {
            points_in_rect(self.block_range(level, TILE_CELLS)).map(move |at| TileId { level, at })
        })
    }

    /// Returns a tile's index in [`Self::tiles`].
    pub(super) fn tile_index(&self, id: TileId) -> usize {
        let count = |level| (self.block_range(level, TILE_CELLS)[1] + 1).as_usizevec2();
        (0..id.level)
            .map(|level| count(level).element_product())
            .sum::<usize>()
            + id.at.y as usize * count(id.level).x
            + id.at.x as usize
    }

    /// Converts sample coordinates on the finest level, which may be fractional, to an X and a Z in
    /// the world.
    pub fn position(&self, samples: DVec2) -> DVec2 {
        (samples - self.middle()) * self.cell
    }

    /// The inverse of [`Self::position`].
    pub fn locate(&self, position: DVec2) -> DVec2 {
        position / self.cell + self.middle()
    }

    fn middle(&self) -> DVec2 {
        self.samples
            .map_or(DVec2::ZERO, |samples| (samples.as_dvec2() - 1.0) / 2.0)
    }

    /// The minimum and the maximum X and Z.
    pub fn corners(&self) -> [DVec2; 2] {
        self.sample_range(0)
            .map(|sample| self.position(sample.as_dvec2()))
    }
}

/// Each point from the first to the last, row after row.
pub fn points_in_rect([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}
