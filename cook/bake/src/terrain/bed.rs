//! The sea bed: a terrain's depths, and the time and direction in which waves reach its shoreline.

use cookhouse_formats::ocean::{Seabed, SeabedSample};
use cookhouse_formats::terrain::{Grid, TerrainSurface, points_in_rect};
use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::checks::terrain_error;
use super::plane::Plane;
use super::shoreline;
use crate::BakeError;

/// The side length, in metres, of an endless terrain's sea bed if the scene gives none.
const DEFAULT_SIZE: f64 = 4096.0;

/// The travel times, which shape the wave crests, are blurred with a radius of `SMOOTHING_METRES`.
/// The blur fades in from none at the shoreline to full at `SMOOTH_AFTER_SECONDS` from it.
const SMOOTHING_METRES: f64 = 10.0;
const SMOOTH_AFTER_SECONDS: f32 = 6.0;

/// The sea's level, and the area and resolution of the sea bed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BedParams {
    /// The height of still water.
    pub level: f64,
    /// The X and Z coordinates of the sea bed's centre.
    pub center: DVec2,
    /// The side length in metres. If absent, the terrain's size is used.
    pub size: Option<f64>,
    /// The maximum number of cells along a side.
    pub cells: u32,
}

impl BedParams {
    /// Returns the sea bed's grid, which is no finer than the terrain's grid.
    fn grid(&self, terrain: &Grid) -> Grid {
        let terrain_size = terrain
            .samples
            .map_or(DVec2::splat(DEFAULT_SIZE), |_| terrain.corners()[1] * 2.0);
        let size = self.size.map_or(terrain_size, DVec2::splat);
        // A terrain's cells are at most 900 m wide (`MAX_CELL` in `spacing.rs`), and so are these.
        let cell = terrain
            .cell
            .max(size.max_element() / f64::from(self.cells))
            .min(900.0);
        let cells = (size / cell)
            .round()
            .clamp(DVec2::ONE, DVec2::splat(self.cells.into()));
        Grid {
            cell,
            samples: Some(cells.as_uvec2() + 1),
        }
    }
}

/// Samples the water's depth in blocks, so that the surface reads each of its tiles about once.
/// Samples outside the terrain are deep water.
fn depths(
    surface: &TerrainSurface,
    grid: &Grid,
    params: &BedParams,
) -> Result<Plane<f32>, BakeError> {
    const BLOCK: i32 = 16;
    const DEEP: f32 = 1000.0;
    let last = grid.sample_range(0)[1];
    let [min, max] = surface.grid.corners();
    let samples =
        |block: IVec2| points_in_rect([block * BLOCK, (block * BLOCK + BLOCK - 1).min(last)]);
    let depth = |sample: IVec2| {
        let position = params.center + grid.position(sample.as_dvec2());
        let clamped = position.clamp(min, max);
        match surface.height(clamped).map_err(terrain_error)? {
            Some(height) if clamped.distance(position) < grid.cell => {
                Ok((params.level - f64::from(height)) as f32)
            }
            _ => Ok(DEEP),
        }
    };
    let blocks: Vec<_> = points_in_rect([IVec2::ZERO, last / BLOCK]).collect();
    let block_depths: Vec<Result<Vec<f32>, BakeError>> = blocks
        .par_iter()
        .map(|&block| samples(block).map(depth).collect())
        .collect();
    let mut plane = Plane::from_fn((last + 1).as_uvec2(), |_| 0.0);
    for (block, values) in blocks.into_iter().zip(block_depths) {
        for (sample, value) in samples(block).zip(values?) {
            plane.set(sample, value);
        }
    }
    Ok(plane)
}

pub(super) fn bake(surface: &TerrainSurface, params: &BedParams) -> Result<Vec<u8>, BakeError> {
    let grid = params.grid(&surface.grid);
    let depths = depths(surface, &grid, params)?;
    let seconds = shoreline::travel_times(&depths, grid.cell as f32);
    let radius = (SMOOTHING_METRES / grid.cell).ceil() as i32;
    let heading = |axis: usize| {
        Plane::from_fn(depths.size, |sample| {
            -seconds.slope(sample).normalize_or_zero()[axis]
        })
    };
    // Two box blurs make a tent filter.
    let blur = |plane: &Plane<f32>| plane.blurred(radius).blurred(radius);
    let smooth = blur(&seconds);
    let heading_x = blur(&heading(0));
    let heading_z = blur(&heading(1));
    let seabed_sample = |sample: IVec2| {
        let sharp = seconds.at(sample);
        let shoreward = Vec2::new(heading_x.at(sample), heading_z.at(sample));
        SeabedSample {
            depth: depths.at(sample),
            seconds: sharp
                + (smooth.at(sample) - sharp) * (sharp / SMOOTH_AFTER_SECONDS).clamp(0.0, 1.0),
            // Blurring shortens the direction where headings differ. A length of 0.8 or more is
            // restored to 1.
            shoreward: (shoreward * 1.25).clamp_length_max(1.0),
        }
    };
    Ok(Seabed::write(
        grid,
        surface.heights,
        points_in_rect(grid.sample_range(0)).map(seabed_sample),
    ))
}
