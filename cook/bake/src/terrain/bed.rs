//! The sea's bed: a terrain's depths, and the way of the waves to its shoreline.

use cookhouse_formats::ocean::{Bed, Sounding};
use cookhouse_formats::terrain::{Grid, Surface, each_of};
use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::plane::Plane;
use super::{refused, shoreline};
use crate::BakeError;

/// What an endless terrain's bed covers if the scene does not say, in metres.
const USUAL_SIZE: f64 = 4096.0;

/// Crests are smoothed over this many metres each way, once they are some seconds from the shoreline.
const SMOOTHING: f64 = 10.0;
const SMOOTH_AFTER: f32 = 6.0;

/// Where the sea stands, and how much of its bed is sounded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BedParams {
    /// The height of still water.
    pub level: f64,
    /// The X and Z of the middle.
    pub center: DVec2,
    /// The side in metres. If absent, it is the terrain's.
    pub size: Option<f64>,
    /// The most cells along a side.
    pub cells: u32,
}

impl BedParams {
    /// No finer than the terrain's.
    fn grid(&self, terrain: &Grid) -> Grid {
        let whole = terrain
            .samples
            .map_or(DVec2::splat(USUAL_SIZE), |_| terrain.corners()[1] * 2.0);
        let size = self.size.map_or(whole, DVec2::splat);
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

/// In blocks, so that the surface reads each of its tiles about once. Beyond the terrain lies deep water.
fn depths(surface: &Surface, grid: &Grid, params: &BedParams) -> Result<Plane<f32>, BakeError> {
    const BLOCK: i32 = 16;
    const DEEP: f32 = 1000.0;
    let last = grid.span(0)[1];
    let [least, most] = surface.grid.corners();
    let samples = |block: IVec2| each_of([block * BLOCK, (block * BLOCK + BLOCK - 1).min(last)]);
    let depth = |sample: IVec2| {
        let position = params.center + grid.position(sample.as_dvec2());
        let within = position.clamp(least, most);
        let height = surface
            .height(within)
            .map_err(refused)?
            .filter(|_| within.distance(position) < grid.cell);
        Ok(height.map_or(DEEP, |height| (params.level - f64::from(height)) as f32))
    };
    let blocks: Vec<_> = each_of([IVec2::ZERO, last / BLOCK]).collect();
    let found: Vec<Result<Vec<f32>, BakeError>> = blocks
        .par_iter()
        .map(|&block| samples(block).map(depth).collect())
        .collect();
    let mut plane = Plane::from_fn((last + 1).as_uvec2(), |_| 0.0);
    for (block, values) in blocks.into_iter().zip(found) {
        for (sample, value) in samples(block).zip(values?) {
            plane.set(sample, value);
        }
    }
    Ok(plane)
}

pub(super) fn bake(surface: &Surface, params: &BedParams) -> Result<Vec<u8>, BakeError> {
    let grid = params.grid(&surface.grid);
    let depths = depths(surface, &grid, params)?;
    let seconds = shoreline::travel_times(&depths, grid.cell as f32);
    let reach = (SMOOTHING / grid.cell).ceil() as i32;
    let heading = |axis: usize| {
        Plane::from_fn(depths.size, |at| {
            -seconds.slope(at).normalize_or_zero()[axis]
        })
    };
    let [smooth, x, z] =
        [&seconds, &heading(0), &heading(1)].map(|plane| plane.blurred(reach).blurred(reach));
    let sounding = |at: IVec2| {
        let sharp = seconds.at(at);
        let shoreward = Vec2::new(x.at(at), z.at(at));
        Sounding {
            depth: depths.at(at),
            seconds: sharp + (smooth.at(at) - sharp) * (sharp / SMOOTH_AFTER).clamp(0.0, 1.0),
            shoreward: (shoreward * 1.25).clamp_length_max(1.0),
        }
    };
    Ok(Bed::write(
        grid,
        surface.heights,
        each_of(grid.span(0)).map(sounding),
    ))
}
