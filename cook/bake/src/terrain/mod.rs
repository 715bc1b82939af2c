//! Terrain: heights and their erosion, the pyramid of tiles, and what is cut from that.

mod bed;
pub mod erosion;
mod heightmap;
mod holes;
mod plane;
mod pyramid;
mod shoreline;

pub use bed::BedParams;

use bytemuck::cast_slice;
use cookhouse_formats::terrain::{
    CollisionTile, Erosion, Grid, Relief, Road, Rule, Scatter, Surface, Table, each_of,
};
use glam::{IVec2, UVec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::decode::decoders;
use crate::{BakeError, Recipe};
use plane::Plane;

/// The most samples in a stored terrain, and the most places that a scatter has on it.
const MAX_SAMPLES: u64 = 16_385 * 16_385;

/// How a file of heights is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapParams {
    /// The metres between samples.
    pub cell: f64,
    /// The metres at the lowest and the highest code, or at floats of 0 and 1. If absent, a code is a metre.
    pub range: Option<[f64; 2]>,
    /// If it is raw: the bytes of a sample, which is 2 for integers and 4 for floats.
    pub raw_bytes: Option<usize>,
    /// A raw file's columns and rows. If absent, it is square.
    pub raw_size: Option<UVec2>,
    /// Whether its 16-bit samples are signed.
    pub signed: bool,
}

/// One step, and everything but its inputs that shapes its artefact. Each makes a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// From a file to fields: the height and, if it is eroded, the flow, the deposit and the wear.
    Map(MapParams, Option<Erosion>),
    /// From nothing to fields.
    Generate(Grid, Relief, Option<Erosion>),
    /// From fields, and then each painted layer's image, to tiles. Each layer has its rule, and whether it is painted.
    Tiles(Vec<(Rule, bool)>, Vec<Road>),
    /// From tiles of this many layers to Jolt's heightfields.
    Heightfields(usize),
    /// From such tiles to each region's props.
    Scatter(usize, Vec<Road>, Box<Scatter>),
    /// From such tiles to the sea's bed.
    Bed(usize, BedParams),
    /// From nothing to the bed over a terrain that is generated while playing.
    GeneratedBed(Grid, Relief, Vec<Road>, BedParams),
}

fn refused(cause: impl std::fmt::Display) -> BakeError {
    BakeError::Terrain(cause.to_string())
}

fn check_size(size: UVec2) -> Result<(), BakeError> {
    // Tiles are stored whole.
    match size
        .to_array()
        .map(|side| u64::from(side.saturating_sub(1)).next_multiple_of(64))
        .into_iter()
        .fold(1, u64::saturating_mul)
    {
        _ if size.min_element() < 2 => Err(refused(format!(
            "it has {} by {} samples, and needs 2 each way",
            size.x, size.y
        ))),
        ..=MAX_SAMPLES => Ok(()),
        _ => Err(BakeError::TooLarge(format!(
            "the terrain has {} by {} samples; a stored one has 256 squared tiles of 64 squared cells at most",
            size.x, size.y
        ))),
    }
}

impl Step {
    /// Its recipe.
    pub fn recipe(&self) -> Recipe {
        match self {
            Self::Map(..) | Self::Generate(..) => Recipe {
                name: "terrain fields",
                version: 2,
                tools: decoders!(),
            },
            Self::Tiles(..) => Recipe {
                name: "terrain tiles",
                version: 2,
                tools: decoders!(),
            },
            Self::Heightfields(_) => Recipe {
                name: "heightfields",
                version: 1,
                ..crate::shape::RECIPE
            },
            Self::Scatter(..) => Recipe {
                name: "scatter",
                version: 1,
                tools: "",
            },
            Self::Bed(..) | Self::GeneratedBed(..) => Recipe {
                name: "sea bed",
                version: 1,
                tools: "",
            },
        }
    }

    /// The memory that it takes at its peak, roughly, if its inputs have this many bytes.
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

    /// Builds the artefact.
    pub fn bake(&self, inputs: Vec<Vec<u8>>) -> Result<Vec<u8>, BakeError> {
        let mut inputs = inputs.into_iter();
        let first = inputs.next().unwrap_or_default();
        let surface = |bytes: Vec<u8>, layers, roads| {
            Ok::<_, BakeError>(Surface::stored(
                Table::open(&bytes).map_err(refused)?,
                bytes,
                "tiles".into(),
                layers,
                roads,
            ))
        };
        match self {
            Self::Map(params, erosion) => Ok(fields(
                params.cell,
                heightmap::read(&first, params)?,
                erosion,
            )),
            Self::Generate(grid, relief, erosion) => {
                let size = grid.samples.unwrap_or_default();
                check_size(size)?;
                Ok(fields(
                    grid.cell,
                    Plane::from_fn(size, |at| {
                        relief.height(grid.position(at.as_dvec2()), grid.cell)
                    }),
                    erosion,
                ))
            }
            Self::Tiles(layers, roads) => pyramid::bake(first, inputs, layers, roads),
            Self::Bed(layers, params) => bed::bake(&surface(first, *layers, &[])?, params),
            Self::GeneratedBed(grid, relief, roads, params) => {
                bed::bake(&Surface::generated(*grid, *relief, &[], roads), params)
            }
            Self::Heightfields(layers) => {
                let surface = surface(first, *layers, &[])?;
                table(
                    &surface,
                    surface.grid.squares(0, surface.collision_cells()),
                    |at| heightfield(&surface, at),
                )
            }
            Self::Scatter(layers, roads, scatter) => {
                let surface = surface(first, *layers, roads)?;
                let span @ [least, most] = scatter.span(&surface.grid);
                if (most - least + 1).as_dvec2().element_product() * f64::from(Scatter::PLACES)
                    > MAX_SAMPLES as f64
                {
                    return Err(BakeError::TooLarge(
                        "a scatter has more than 268,000,000 places; raise its `spacing`".into(),
                    ));
                }
                table(&surface, span, |at| {
                    Ok(cast_slice(&scatter.region(&surface, at).map_err(refused)?).into())
                })
            }
        }
    }
}

fn fields(cell: f64, heights: Plane<f32>, erosion: &Option<Erosion>) -> Vec<u8> {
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
    Table::write(
        grid,
        range,
        planes
            .into_iter()
            .map(|plane| cast_slice(&plane).into())
            .collect(),
    )
}

/// A chunk for each square from the first to the last.
fn table(
    surface: &Surface,
    span: [IVec2; 2],
    chunk: impl Fn(IVec2) -> Result<Vec<u8>, BakeError> + Send + Sync,
) -> Result<Vec<u8>, BakeError> {
    let chunks = each_of(span)
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(chunk)
        .collect::<Vec<_>>();
    Ok(Table::write(
        surface.grid,
        surface.heights,
        chunks.into_iter().collect::<Result<_, _>>()?,
    ))
}

/// Its origin, and then the state that Jolt saves.
fn heightfield(surface: &Surface, at: IVec2) -> Result<Vec<u8>, BakeError> {
    let CollisionTile { origin, heights } = surface.collision_tile(at).map_err(refused)?;
    let cells = surface.collision_cells();
    let [scale, offset] = surface.collision_layout();
    let settings = oxijolt::HeightFieldSettings::default()
        .bits_per_sample(16)
        .scale(scale.into())
        .offset(offset.into());
    let too_steep = |cause| {
        refused(format!(
            "Jolt refuses the heights around {origin:.0} ({cause}); do they span 4,000 m there?"
        ))
    };
    let shape = oxijolt::Shape::new_height_field(cells as u32 + 1, &heights, &settings)
        .map_err(too_steep)?;
    Ok([
        bytemuck::bytes_of(&origin),
        &shape.save_binary_state().map_err(refused)?[..],
    ]
    .concat())
}
