//! The one surface that drawing, collision and scatter read, whether it is stored or generated.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, DVec3, IVec2, Vec2};

use super::{
    Grid, HeightGenerator, Layer, Road, Roads, TILE_CELLS, TerrainChunkTable, TerrainPoint, Tile,
    TileId, TileSource, layer_weights, points_in_rect,
};
use crate::FileError;
use crate::container::Source;

/// The number of tiles that are cached for point queries.
const RECENT_TILES: usize = 32;

/// The greatest width of a collision tile, in metres. Jolt's shapes reach less than 2,000 metres
/// each way from their origin, and it pads a heightfield by a cell.
const WIDEST_COLLISION_TILE: f64 = 3990.0;

struct Generator {
    grid: Grid,
    relief: HeightGenerator,
    layers: Vec<Layer>,
    roads: Arc<Roads>,
}

impl Generator {
    fn position_and_spacing(&self, level: u32, sample: IVec2) -> (DVec2, f64) {
        (
            self.grid.position(
                (sample << level)
                    .min(self.grid.sample_range(0)[1])
                    .as_dvec2(),
            ),
            self.grid.cell * f64::from(1 << level),
        )
    }
}

impl TileSource for Generator {
    const OCCLUSION_STRIDE: i32 = 4;

    fn height(&self, level: u32, sample: IVec2) -> f32 {
        let (position, spacing) = self.position_and_spacing(level, sample);
        self.roads
            .level(position, self.relief.height(position, spacing))
    }

    fn weights(&self, level: u32, sample: IVec2, height: f32, slope: Vec2, weights: &mut [f32]) {
        let (position, spacing) = self.position_and_spacing(level, sample);
        let point = TerrainPoint {
            position,
            spacing,
            height,
            steepness: slope.length(),
            ranks: [0.0; 3],
        };
        layer_weights(weights, |layer| self.layers[layer].rule.weight_at(&point));
        self.roads.cover(position, spacing, weights);
    }
}

/// Where a position falls on the finest grid.
struct CellHit {
    cell: IVec2,
    /// The position within the cell, from 0 to 1.
    fraction: Vec2,
    height: f32,
    /// The rise of the triangle there across one cell, along X and Z.
    rise: Vec2,
}

enum HeightSource {
    Stored {
        table: TerrainChunkTable,
        bytes: Box<dyn Source + Send + Sync>,
        path: PathBuf,
    },
    Generated(Generator),
}

/// The finest surface at a point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The height of the triangles that are drawn and collided with. Each cell's diagonal starts at
    /// its minimum corner.
    pub height: f32,
    /// The rise of the triangle under the point, per metre along X and along Z.
    pub slope: Vec2,
    /// Each layer's weight at the nearest sample.
    pub weights: Vec<f32>,
}

/// A square of the finest level's heights, from which a Jolt heightfield is made.
pub struct CollisionTile {
    /// The centre, in world space.
    pub origin: DVec3,
    /// The heights above the origin, row after row. `f32::MAX` is a hole beyond the terrain's edge.
    pub heights: Vec<f32>,
}

/// A terrain's heights and layer weights. It can be queried from any thread.
pub struct TerrainSurface {
    /// Where its samples lie.
    pub grid: Grid,
    /// A lower and an upper bound on the heights.
    pub heights: [f32; 2],
    /// How many weights a sample has.
    pub layers: usize,
    pub(super) roads: Arc<Roads>,
    source: HeightSource,
    recent: Mutex<VecDeque<(IVec2, Arc<Tile>)>>,
}

impl TerrainSurface {
    /// Builds the surface from a table of tiles with this many layers. Errors name `path`.
    pub fn stored(
        table: TerrainChunkTable,
        bytes: impl Source + Send + Sync + 'static,
        path: PathBuf,
        layers: usize,
        roads: &[Road],
    ) -> Self {
        let grid = table.grid;
        let heights = table.heights;
        // The stored heights already include the roads, so only the roads' outlines are needed
        // here, and the ground's height does not matter.
        let roads = Arc::new(Roads::lay(roads, |_| 0.0));
        Self {
            grid,
            heights,
            layers,
            roads,
            source: HeightSource::Stored {
                table,
                bytes: Box::new(bytes),
                path,
            },
            recent: Mutex::default(),
        }
    }

    /// Builds the surface from a generator, with no stored tiles.
    pub fn generated(
        grid: Grid,
        relief: HeightGenerator,
        layers: &[Layer],
        roads: &[Road],
    ) -> Self {
        let roads = Arc::new(Roads::lay(roads, |position| {
            relief.height(position, grid.cell)
        }));
        let source = HeightSource::Generated(Generator {
            grid,
            relief,
            layers: layers.into(),
            roads: roads.clone(),
        });
        Self {
            grid,
            heights: relief.range(),
            layers: layers.len(),
            roads,
            source,
            recent: Mutex::default(),
        }
    }

    /// Reads or makes one of the grid's tiles.
    pub fn tile(&self, id: TileId) -> Result<Tile, FileError> {
        match &self.source {
            HeightSource::Generated(generator) => {
                Ok(Tile::build(&self.grid, generator, id, self.layers))
            }
            HeightSource::Stored { table, bytes, path } => {
                let tile = table
                    .read(&**bytes, self.grid.tile_index(id))
                    .and_then(|bytes| Tile::read(&bytes, self.layers));
                tile.map_err(|cause| cause.in_file(path))
            }
        }
    }

    fn finest_tile(&self, at: IVec2) -> Result<Arc<Tile>, FileError> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, tile)) = recent().iter().find(|(tile_at, _)| *tile_at == at) {
            return Ok(tile.clone());
        }
        let tile = Arc::new(self.tile(TileId { level: 0, at })?);
        let mut recent = recent();
        recent.truncate(RECENT_TILES - 1);
        recent.push_front((at, tile.clone()));
        Ok(tile)
    }

    /// The heights of the finest samples from the first to the last, which lie in one tile.
    fn finest_heights(&self, ends: [IVec2; 2]) -> Result<Vec<f32>, FileError> {
        if let HeightSource::Generated(generator) = &self.source {
            return Ok(points_in_rect(ends)
                .map(|sample| generator.height(0, sample))
                .collect());
        }
        let tile = self.finest_tile(ends[0] / TILE_CELLS)?;
        Ok(points_in_rect(ends)
            .map(|sample| tile.height(sample - ends[0] / TILE_CELLS * TILE_CELLS))
            .collect())
    }

    /// Finds the cell at an X and a Z, or returns `None` beyond the edge.
    fn locate(&self, position: DVec2) -> Result<Option<CellHit>, FileError> {
        let at = self.grid.locate(position);
        let [first, last] = self.grid.sample_range(0);
        if !(at.cmpge(first.as_dvec2() - 1e-6) & at.cmple(last.as_dvec2() + 1e-6)).all() {
            return Ok(None);
        }
        let cell = at.floor().as_ivec2().clamp(first, last - 1);
        let corners = self.finest_heights([cell, cell + 1])?;
        let fraction = (at - cell.as_dvec2()).as_vec2();
        // The corners are listed row after row. The diagonal from corner 0 to corner 3 splits the
        // cell into two triangles.
        let rise = if fraction.x >= fraction.y {
            Vec2::new(corners[1] - corners[0], corners[3] - corners[1])
        } else {
            Vec2::new(corners[3] - corners[2], corners[2] - corners[0])
        };
        Ok(Some(CellHit {
            cell,
            fraction,
            height: corners[0] + rise.dot(fraction),
            rise,
        }))
    }

    /// The height at an X and a Z; `None` beyond its edge.
    pub fn height(&self, position: DVec2) -> Result<Option<f32>, FileError> {
        Ok(self.locate(position)?.map(|hit| hit.height))
    }

    /// The surface at an X and a Z; `None` beyond its edge.
    pub fn sample(&self, position: DVec2) -> Result<Option<Sample>, FileError> {
        let Some(CellHit {
            cell,
            fraction,
            height,
            rise,
        }) = self.locate(position)?
        else {
            return Ok(None);
        };
        let slope = rise / self.grid.cell as f32;
        let nearest = cell + fraction.round().as_ivec2();
        let mut weights = vec![0.0; self.layers];
        if let HeightSource::Generated(generator) = &self.source {
            generator.weights(0, nearest, height, slope, &mut weights);
        } else {
            let tile = self.finest_tile(cell / TILE_CELLS)?;
            let local = (nearest - cell / TILE_CELLS * TILE_CELLS).as_usizevec2();
            // The first plane is the sky's visibility, and the others are the layers' weights.
            let planes = tile.planes.chunks(Tile::SIDE * Tile::SIDE).skip(1);
            weights = planes
                .map(|plane| f32::from(plane[local.y * Tile::SIDE + local.x]) / 255.0)
                .collect();
        }
        Ok(Some(Sample {
            height,
            slope,
            weights,
        }))
    }

    /// Returns the number of cells along each side of a collision tile. It is a power of two, and
    /// is less than [`TILE_CELLS`] only where cells are so large that a whole tile would be too
    /// wide for Jolt.
    pub fn collision_cells(&self) -> i32 {
        TILE_CELLS.min(1 << ((WIDEST_COLLISION_TILE / self.grid.cell) as u32 - 2).ilog2())
    }

    /// The scale and the offset that centre a heightfield of a collision tile's samples on its origin.
    pub fn collision_layout(&self) -> [[f32; 3]; 2] {
        let cell = self.grid.cell as f32;
        let corner = (self.grid.cell * f64::from(self.collision_cells()) / -2.0) as f32;
        [[cell, 1.0, cell], [corner, 0.0, corner]]
    }

    /// Returns the collision tile in the column and row `at`. It is [`Self::collision_cells`] wide.
    pub fn collision_tile(&self, at: IVec2) -> Result<CollisionTile, FileError> {
        let cells = self.collision_cells();
        let last = self.grid.sample_range(0)[1];
        let ends = [at * cells, at * cells + cells];
        let heights = self.finest_heights(ends)?;
        let [min, max] = heights
            .iter()
            .fold([f32::MAX, f32::MIN], |[min, max], &height| {
                [min.min(height), max.max(height)]
            });
        let middle = self.grid.position((ends[0] + cells / 2).as_dvec2());
        let base_height = min.midpoint(max);
        let lowered = points_in_rect(ends).zip(heights).map(|(sample, height)| {
            if sample.cmple(last).all() {
                height - base_height
            } else {
                f32::MAX
            }
        });
        Ok(CollisionTile {
            origin: DVec3::new(middle.x, base_height.into(), middle.y),
            heights: lowered.collect(),
        })
    }
}
