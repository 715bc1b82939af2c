//! A scene file's `[terrain.erosion]` table.

use serde::{Deserialize, Serialize};

use crate::check::{ensure, ensure_within};

/// The parameters of hydraulic and thermal erosion. `docs/guides/erosion.md` gives the method.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Erosion {
    /// The number of simulation steps, from 0 to 10,000. Water moves at most one cell in each, and
    /// 0 changes nothing.
    pub iterations: u32,
    /// Multiplies the rainfall, from 0 to 4. With more rain, gullies start nearer the ridges. 0
    /// leaves only sliding and creep.
    pub rain: f32,
    /// The fraction of the water that evaporates in each iteration, from 0 to 0.5. With more,
    /// streams are shorter.
    pub evaporation: f32,
    /// Multiplies the rate at which streams cut into the ground, from 0 to 4.
    pub cutting: f32,
    /// Multiplies the sediment that a stream can carry, from 0 to 4. With less, fans are steeper
    /// and start higher.
    pub capacity: f32,
    /// The fraction of the sediment above capacity that is deposited in each iteration, from 0.05
    /// to 0.5.
    pub settling: f32,
    /// The steepest slope that does not slide, in degrees from 5 to 85.
    pub talus_degrees: f32,
    /// How fast steeper ground slides, from 0 (never) to 1 (about as fast as is stable).
    pub sliding: f32,
    /// Multiplies the creep of soil on every slope, from 0 to 10. More creep rounds ridges and
    /// erases rills.
    pub creep: f32,
    /// How much the ground's hardness varies from place to place, 0 to 1. At 0, a smooth slope stays smooth.
    pub variation: f32,
    /// Seeds the pattern of hardness.
    pub seed: u32,
}

impl Default for Erosion {
    fn default() -> Self {
        Self {
            iterations: 300,
            rain: 1.0,
            evaporation: 0.005,
            cutting: 1.0,
            capacity: 1.0,
            settling: 0.2,
            talus_degrees: 40.0,
            sliding: 0.6,
            creep: 1.0,
            variation: 0.8,
            seed: 0,
        }
    }
}

impl Erosion {
    /// Returns an error for the first value that is out of range.
    pub fn check(&self) -> Result<(), &'static str> {
        ensure(
            self.iterations <= 10_000,
            "erosion's `iterations` must be from 0 to 10000",
        )?;
        ensure_within(self.rain, 0.0..=4.0, "erosion's `rain` must be from 0 to 4")?;
        ensure_within(
            self.evaporation,
            0.0..=0.5,
            "erosion's `evaporation` must be from 0 to 0.5",
        )?;
        ensure_within(
            self.cutting,
            0.0..=4.0,
            "erosion's `cutting` must be from 0 to 4",
        )?;
        ensure_within(
            self.capacity,
            0.0..=4.0,
            "erosion's `capacity` must be from 0 to 4",
        )?;
        ensure_within(
            self.settling,
            0.05..=0.5,
            "erosion's `settling` must be from 0.05 to 0.5",
        )?;
        ensure_within(
            self.talus_degrees,
            5.0..=85.0,
            "erosion's `talus_degrees` must be from 5 to 85",
        )?;
        ensure_within(
            self.sliding,
            0.0..=1.0,
            "erosion's `sliding` must be from 0 to 1",
        )?;
        ensure_within(
            self.creep,
            0.0..=10.0,
            "erosion's `creep` must be from 0 to 10",
        )?;
        ensure_within(
            self.variation,
            0.0..=1.0,
            "erosion's `variation` must be from 0 to 1",
        )
    }
}
