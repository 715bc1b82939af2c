//! A scene's sea, and the grid that describes its sea bed.

use glam::{DVec2, IVec2, Vec2, Vec4};
use half::f16;
use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::check::ensure;
use crate::container::Source;
use crate::error::require;
use crate::terrain::{Grid, TerrainChunkTable};

/// The gravitational acceleration that is used for waves, in metres per second squared.
pub const GRAVITY: f32 = 9.81;

/// A scene's sea. The player's settings give it its waves and its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ocean {
    /// The height of still water, in metres.
    pub level: f64,
    /// The index of the ocean's [`Seabed`] in the manifest's `terrain`.
    pub bed: Option<u32>,
    /// The X and Z of the sea bed's centre.
    pub bed_center: DVec2,
}

impl Ocean {
    /// Checks that the level and the centre are in range.
    pub fn check(&self) -> Result<(), &'static str> {
        ensure(
            self.level.abs() <= 1e5 && self.bed_center.abs().cmple(DVec2::splat(1e8)).all(),
            "`level` is within 100,000 metres of 0, and `bed_center` within 100,000,000",
        )
    }
}

/// The properties of the sea bed at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeabedSample {
    /// The depth of still water, in metres. It is negative on land.
    pub depth: f32,
    /// The time in seconds that a shallow-water wave takes from here to the shoreline. It is
    /// negative inland of the shoreline.
    pub seconds: f32,
    /// The direction of that wave, along X and Z. It is shorter than 1 where waves diverge or
    /// converge.
    pub shoreward: Vec2,
}

/// A grid of [`SeabedSample`]s.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seabed {
    /// Where the samples lie, around `center`.
    pub grid: Grid,
    /// The X and Z of the grid's middle.
    pub center: DVec2,
    /// The texels, row after row. Each stores `depth`, `seconds` and `shoreward`.
    pub texels: Vec<[f16; 4]>,
}

impl Seabed {
    /// The maximum number of cells along a side.
    pub const MAX_CELLS: u32 = 4096;

    /// Waves are traced this many seconds from the shoreline, both ways.
    pub const MAX_TRAVEL_SECONDS: f32 = 100.0;

    /// Returns a shallow-water wave's speed in metres a second. The depth is clamped, so that waves
    /// keep moving in the swash and do not speed up in the open sea.
    pub fn wave_speed(depth: f32) -> f32 {
        (GRAVITY * depth.clamp(0.64, 15.0)).sqrt()
    }

    /// Encodes a grid of sea bed samples as an artefact. `heights` are the terrain's minimum and
    /// maximum height.
    pub fn write(
        grid: Grid,
        heights: [f32; 2],
        samples: impl Iterator<Item = SeabedSample>,
    ) -> Vec<u8> {
        let encode = |sample: SeabedSample| {
            // This keeps the depth finite as a half float, whose maximum is 65,504.
            let depth = sample.depth.clamp(-6e4, 6e4);
            [
                depth,
                sample.seconds,
                sample.shoreward.x,
                sample.shoreward.y,
            ]
            .map(f16::from_f32)
        };
        let texels: Vec<[f16; 4]> = samples.map(encode).collect();
        TerrainChunkTable::write(grid, heights, vec![bytemuck::cast_slice(&texels).into()])
    }

    /// Reads and validates a sea bed.
    pub fn read(
        table: &TerrainChunkTable,
        source: &dyn Source,
        center: DVec2,
    ) -> Result<Self, FormatError> {
        let bed = Self {
            grid: table.grid,
            center,
            texels: table.read(source, 0)?,
        };
        let is_valid = bed.size().max_element() <= Self::MAX_CELLS as i32 + 1
            && bed.texels.len() == bed.size().element_product() as usize
            && bed
                .texels
                .as_flattened()
                .iter()
                .all(|value| value.is_finite());
        require(is_valid, "the sea's bed does not fill its grid")?;
        Ok(bed)
    }

    /// Returns the number of columns and rows.
    pub fn size(&self) -> IVec2 {
        self.grid.sample_range(0)[1] + 1
    }

    /// Samples the sea bed bilinearly at an X and a Z. Positions outside the grid are clamped to
    /// its edge.
    pub fn at(&self, position: DVec2) -> SeabedSample {
        let size = self.size();
        let point = self
            .grid
            .locate(position - self.center)
            .clamp(DVec2::ZERO, (size - 1).as_dvec2());
        let corner = point.as_ivec2().min(size - 2);
        let fraction = (point - corner.as_dvec2()).as_vec2();
        let first = corner.y * size.x + corner.x;
        let texel = |index: i32| Vec4::from(self.texels[index as usize].map(f16::to_f32));
        let row = |start: i32| texel(start).lerp(texel(start + 1), fraction.x);
        let [depth, seconds, x, z] = row(first).lerp(row(first + size.x), fraction.y).into();
        SeabedSample {
            depth,
            seconds,
            shoreward: Vec2::new(x, z),
        }
    }
}
