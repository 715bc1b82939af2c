//! The `[ocean]` table.

use cookhouse_formats::ocean::{Ocean, Seabed};
use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Number, Pair, number_or};

/// The largest cell size that `Grid::check` accepts. The sea bed is stored as a terrain grid, so
/// its cells have the same limit.
const MAX_CELL_METRES: f64 = 900.0;

/// A validated `[ocean]` table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OceanEntry {
    /// The ocean as the pack will store it. If the scene has a terrain, the cook fills in the index
    /// of the sea bed.
    pub ocean: Ocean,
    /// The width of the square that the sea bed covers, in metres. If absent, the cook uses the
    /// size of the terrain.
    pub bed_size: Option<f64>,
    /// The maximum number of cells along each side of the sea bed's grid.
    pub bed_cells: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OceanTable {
    /// The height of still water, in metres. The default is 0.
    level: Option<Number>,
    /// The X and Z of the centre of the sea bed, which is the square in which the terrain affects
    /// the waves.
    bed_center: Option<Pair>,
    /// The width of the sea bed, in metres. The default is the terrain's size, or 4,096 for an
    /// endless terrain.
    bed_size: Option<Number>,
    /// The maximum number of cells along each side of the sea bed, from 16 to 4,096. The default is
    /// 1,024.
    bed_cells: Option<u32>,
}

impl OceanTable {
    pub(super) fn entry(&self) -> Result<OceanEntry, &'static str> {
        let level = number_or(self.level, 0.0);
        let bed_center = self.bed_center.map_or([0.0; 2], |center| center.0);
        let bed_size = self.bed_size.map(|size| size.0);
        let bed_cells = self.bed_cells.unwrap_or(1024);
        if !(16..=Seabed::MAX_CELLS).contains(&bed_cells) {
            return Err("`bed_cells` must be from 16 to 4,096");
        }
        if bed_size
            .is_some_and(|size| !(1.0..=MAX_CELL_METRES * f64::from(bed_cells)).contains(&size))
        {
            return Err("`bed_size` must be 1 metre at least, and 900 times `bed_cells` at most");
        }
        let ocean = Ocean {
            level,
            bed: None,
            bed_center: bed_center.into(),
        };
        ocean.check()?;
        Ok(OceanEntry {
            ocean,
            bed_size,
            bed_cells,
        })
    }
}
