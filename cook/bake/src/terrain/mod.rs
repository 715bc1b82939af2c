//! Terrain: heights and their erosion, the pyramid of tiles, and the collision, scatter and sea bed
//! that derive from the tiles.
//!
//! A *field* has one value for each sample of the terrain. A *layer* is a ground material, and its
//! *rule* says where it lies. A *scatter* places copies of models (*props*) over the terrain, one
//! square *region* at a time.

mod bed;
mod checks;
pub mod erosion;
mod heightmap;
mod holes;
mod plane;
mod pyramid;
mod shoreline;
mod spacing;

pub use bed::BedParams;
pub use heightmap::MapParams;

use bytemuck::cast_slice;
use cookhouse_formats::terrain::{
    CollisionTile, Erosion, Grid, HeightGenerator, Road, Rule, Scatter, TerrainChunkTable,
    TerrainSurface, points_in_rect,
};
use glam::IVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::decode::decoders;
use crate::{BakeError, Recipe};
use checks::{MAX_SAMPLES, check_size, terrain_error};
use plane::Plane;

/// One step of the terrain bake, with its parameters. Each step writes a [`TerrainChunkTable`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Reads a height map into fields: the height and, if it is eroded, the flow, the deposit and
    /// the wear.
    Map(MapParams, Option<Erosion>),
    /// Generates the same fields from noise.
    Generate(Grid, HeightGenerator, Option<Erosion>),
    /// Builds tiles from the fields and from each painted layer's image. Each layer has its rule,
    /// and a flag that says whether it is painted.
    Tiles(Vec<(Rule, bool)>, Vec<Road>),
    /// Builds Jolt's heightfields from tiles that have this many layers.
    Heightfields(usize),
    /// Places each region's props on tiles that have this many layers.
    Scatter(usize, Vec<Road>, Box<Scatter>),
    /// Builds the sea bed from tiles that have this many layers.
    Bed(usize, BedParams),
    /// Builds the sea bed of a terrain that is generated while playing.
    GeneratedBed(Grid, HeightGenerator, Vec<Road>, BedParams),
}

impl Step {
    /// Returns the step's recipe.
    pub fn recipe(&self) -> Recipe {
        match self {
            Self::Map(..) | Self::Generate(..) => Recipe {
                name: "terrain fields",
                version: 4,
                tools: decoders!(),
            },
            Self::Tiles(..) => Recipe {
                name: "terrain tiles",
                version: 3,
                tools: decoders!(),
            },
            Self::Heightfields(_) => Recipe {
                name: "heightfields",
                version: 2,
                ..crate::shape::RECIPE
            },
            Self::Scatter(..) => Recipe {
                name: "scatter",
                version: 2,
                tools: "",
            },
            Self::Bed(..) | Self::GeneratedBed(..) => Recipe {
                name: "sea bed",
                version: 2,
                tools: "",
            },
        }
    }

    /// Estimates the step's peak memory in bytes, from the size of its inputs.
    pub fn memory(&self, input_bytes: u64) -> u64 {
        match self {
            Self::Generate(grid, ..) => {
                grid.samples.map_or(0, |size| {
                    size.as_u64vec2().element_product().min(MAX_SAMPLES)
                }) * erosion::BYTES_PER_CELL
            }
            Self::Map(..) => input_bytes * erosion::BYTES_PER_CELL,
            Self::Bed(_, params) | Self::GeneratedBed(.., params) => {
                2 * input_bytes + 48 * u64::from(params.cells).pow(2)
            }
            _ => input_bytes * 6,
        }
    }

    /// Builds the artefact. The first of `inputs` is the height map, the fields or the tiles that
    /// the step reads, if it reads any. For `Tiles`, the painted layers' images follow it.
    pub fn bake(&self, inputs: Vec<Vec<u8>>) -> Result<Vec<u8>, BakeError> {
        let mut inputs = inputs.into_iter();
        let first = inputs.next().unwrap_or_default();
        match self {
            Self::Map(params, erosion) => {
                let (heights, cell) = heightmap::read(&first, params)?;
                Ok(write_fields(cell, heights, erosion))
            }
            Self::Generate(grid, relief, erosion) => {
                let size = grid.samples.unwrap_or_default();
                check_size(size)?;
                let heights = Plane::from_fn(size, |sample| {
                    relief.height(grid.position(sample.as_dvec2()), grid.cell)
                });
                Ok(write_fields(grid.cell, heights, erosion))
            }
            Self::Tiles(layers, roads) => pyramid::bake(first, inputs, layers, roads),
            Self::Bed(layers, params) => bed::bake(&open_surface(first, *layers, &[])?, params),
            Self::GeneratedBed(grid, relief, roads, params) => bed::bake(
                &TerrainSurface::generated(*grid, *relief, &[], roads),
                params,
            ),
            Self::Heightfields(layers) => {
                let surface = open_surface(first, *layers, &[])?;
                let span = surface.grid.block_range(0, surface.collision_cells());
                write_table(&surface, span, |tile| heightfield(&surface, tile))
            }
            Self::Scatter(layers, roads, scatter) => {
                bake_scatter(&open_surface(first, *layers, roads)?, scatter)
            }
        }
    }
}

fn open_surface(
    tiles: Vec<u8>,
    layers: usize,
    roads: &[Road],
) -> Result<TerrainSurface, BakeError> {
    let table = TerrainChunkTable::open(&tiles).map_err(terrain_error)?;
    Ok(TerrainSurface::stored(
        table,
        tiles,
        "tiles".into(),
        layers,
        roads,
    ))
}

fn bake_scatter(surface: &TerrainSurface, scatter: &Scatter) -> Result<Vec<u8>, BakeError> {
    let [first, last] = scatter.region_range(&surface.grid);
    let regions = (last - first + 1).as_dvec2().element_product();
    if regions * f64::from(Scatter::PLACES) > MAX_SAMPLES as f64 {
        return Err(BakeError::TooLarge(
            "a scatter has more than 268,000,000 places; raise its `spacing`".into(),
        ));
    }
    write_table(surface, [first, last], |region| {
        let props = scatter
            .props_in_region(surface, region)
            .map_err(terrain_error)?;
        Ok(cast_slice(&props).into())
    })
}

/// Erodes the heights if that is asked for, and writes a table with one chunk for each field.
fn write_fields(cell: f64, heights: Plane<f32>, erosion: &Option<Erosion>) -> Vec<u8> {
    let grid = Grid {
        cell,
        samples: Some(heights.size),
    };
    let range = heights.range();
    let planes = match erosion {
        None => vec![heights.values],
        Some(settings) => {
            let eroded = erosion::erode(
                heights.values,
                heights.size.as_usizevec2().into(),
                cell as f32,
                settings,
            );
            vec![eroded.height, eroded.flow, eroded.deposit, eroded.wear]
        }
    };
    TerrainChunkTable::write(
        grid,
        range,
        planes
            .into_iter()
            .map(|plane| cast_slice(&plane).into())
            .collect(),
    )
}

/// Writes a table with one chunk for each square of `span`. If several squares fail, the error of
/// the first in row order is returned, whatever the number of workers.
fn write_table(
    surface: &TerrainSurface,
    span: [IVec2; 2],
    chunk: impl Fn(IVec2) -> Result<Vec<u8>, BakeError> + Send + Sync,
) -> Result<Vec<u8>, BakeError> {
    let chunks = points_in_rect(span)
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(chunk)
        .collect::<Vec<_>>();
    Ok(TerrainChunkTable::write(
        surface.grid,
        surface.heights,
        chunks.into_iter().collect::<Result<_, _>>()?,
    ))
}

/// Returns one collision tile: its origin, followed by the state that Jolt saves.
fn heightfield(surface: &TerrainSurface, tile: IVec2) -> Result<Vec<u8>, BakeError> {
    let CollisionTile { origin, heights } = surface.collision_tile(tile).map_err(terrain_error)?;
    let cells = surface.collision_cells();
    let [scale, offset] = surface.collision_layout();
    let settings = oxijolt::HeightFieldSettings::default()
        .bits_per_sample(16)
        .scale(scale.into())
        .offset(offset.into());
    let too_steep = |cause| {
        terrain_error(format!(
            "Jolt refuses the heights around {origin:.0} ({cause}); do they span 4,000 m there?"
        ))
    };
    let shape = oxijolt::Shape::new_height_field(cells as u32 + 1, &heights, &settings)
        .map_err(too_steep)?;
    Ok([
        bytemuck::bytes_of(&origin),
        &shape.save_binary_state().map_err(terrain_error)?[..],
    ]
    .concat())
}
