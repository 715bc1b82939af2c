//! Layers, and the rules that say where they lie.
//!
//! A layer is one of the ground's materials. A rank is a percentile from 0 to 1: the fraction of
//! the map that has a lower value. A patch here is a blotch of noise that breaks up a layer, not
//! the unit of drawing in `grid.rs`.

use cookhouse_math::curve::smoothstep;
use cookhouse_math::noise::BandLimitedNoise;
use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::check::{ensure, ensure_all_within, ensure_within};
use crate::lists::{pair, triple};

// Half of the width over which each kind of range fades out, where a rule's `fade` is 1. Heights
// are in metres, slopes in degrees, and the other two in ranks.
const HEIGHT_FADE: f32 = 2.0;
const SLOPE_FADE: f32 = 5.0;
const RANK_FADE: f32 = 0.05;
const PATCH_FADE: f32 = 0.08;

/// The number of octaves in the noise that shapes patches.
const PATCH_OCTAVES: u32 = 5;

/// The properties of a point on the terrain that a rule can test.
#[derive(Clone, Copy, Debug, Default)]
pub struct TerrainPoint {
    /// The point's X and Z.
    pub position: DVec2,
    /// The distance to the next point that is sampled, in metres.
    pub spacing: f64,
    /// The height, in metres.
    pub height: f32,
    /// The slope, as rise over run.
    pub steepness: f32,
    /// Erosion's flow, deposit and wear, each as the fraction of the map that has a lower value.
    pub ranks: [f32; 3],
}

/// The conditions that a point on the terrain must meet. It must lie within every range that is
/// given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// The range of slopes, in degrees.
    #[serde(deserialize_with = "pair")]
    pub slope: Option<[f32; 2]>,
    /// The range of heights, in metres.
    #[serde(deserialize_with = "pair")]
    pub height: Option<[f32; 2]>,
    /// The range of erosion's water flow, as ranks from 0 to 1. `[0.95, 1]` is the wettest
    /// twentieth of the map.
    #[serde(deserialize_with = "pair")]
    pub flow: Option<[f32; 2]>,
    /// The range of deposited sediment, as ranks from 0 (the least on the map) to 1 (the most).
    #[serde(deserialize_with = "pair")]
    pub deposit: Option<[f32; 2]>,
    /// The range of erosion's wear, as ranks from 0 (the least on the map) to 1 (the most).
    #[serde(deserialize_with = "pair")]
    pub wear: Option<[f32; 2]>,
    /// Breaks the area into patches, as `[size, fraction]`. They are about that many metres wide
    /// and cover about that fraction of the ground.
    #[serde(deserialize_with = "pair")]
    pub patches: Option<[f32; 2]>,
    /// Seeds the pattern of the patches. If absent, each rule gets a different one.
    pub seed: Option<u32>,
    /// Multiplies the width of the rule's soft edges. At 1 they span 10 degrees, 4 metres or 0.1 of
    /// a rank.
    pub fade: Option<f32>,
}

impl Rule {
    /// Whether the rule tests any result of erosion.
    pub fn needs_erosion(&self) -> bool {
        self.flow.or(self.deposit).or(self.wear).is_some()
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        let is_within = |range: Option<[f32; 2]>, min: f32, max: f32| {
            range.is_none_or(|[low, high]| [min, low, high, max].is_sorted())
        };
        ensure(
            is_within(self.slope, 0.0, 90.0)
                && is_within(self.height, -1e9, 1e9)
                && self
                    .rank_ranges()
                    .into_iter()
                    .all(|range| is_within(range, 0.0, 1.0)),
            "a range in `where` is a least and a greatest value; slopes are from 0 to 90, and ranks from 0 to 1",
        )?;
        if let Some([size, coverage]) = self.patches {
            ensure(
                (0.1..=1e7).contains(&size) && (0.0..=1.0).contains(&coverage),
                "`patches` must be a size of 0.1 metres or more, and a share from 0 to 1",
            )?;
        }
        ensure_within(
            self.fade.unwrap_or(1.0),
            0.001..=1000.0,
            "`fade` must be from 0.001 to 1,000",
        )
    }

    /// Returns the ranges that go with [`TerrainPoint::ranks`].
    fn rank_ranges(&self) -> [Option<[f32; 2]>; 3] {
        [self.flow, self.deposit, self.wear]
    }

    /// Returns how well a point meets the rule, from 0 to 1.
    pub fn weight_at(&self, point: &TerrainPoint) -> f32 {
        let mut weight = 1.0;
        if let Some(range) = self.height {
            weight *= self.band(range, point.height, HEIGHT_FADE, [f32::MIN, f32::MAX]);
        }
        if let Some(range) = self.slope {
            let degrees = libm::atanf(point.steepness).to_degrees();
            weight *= self.band(range, degrees, SLOPE_FADE, [0.0, 90.0]);
        }
        for (range, rank) in self.rank_ranges().into_iter().zip(point.ranks) {
            if let Some(range) = range {
                weight *= self.band(range, rank, RANK_FADE, [0.0, 1.0]);
            }
        }
        if weight > 0.0
            && let Some([size, coverage]) = self.patches
        {
            weight *= self.patch_weight(point, size, coverage);
        }
        weight
    }

    /// Returns 1 within `range` and 0 outside it, with soft edges. `domain` is the range of
    /// possible values, and an edge at its limit does not fade.
    fn band(&self, range: [f32; 2], value: f32, half_width: f32, domain: [f32; 2]) -> f32 {
        let [low, high] = range;
        let [min, max] = domain;
        let half_width = half_width * self.fade.unwrap_or(1.0);
        let step_at = |edge: f32| smoothstep(edge - half_width, edge + half_width, value);
        let above_low = if low > min { step_at(low) } else { 1.0 };
        let above_high = if high < max { step_at(high) } else { 0.0 };
        above_low - above_high
    }

    fn patch_weight(&self, point: &TerrainPoint, size: f32, coverage: f32) -> f32 {
        let noise = BandLimitedNoise {
            seed: u64::from(size.to_bits()) ^ u64::from(self.seed.unwrap_or(0)) << 32,
            spacing: point.spacing,
        };
        let value = noise.fbm(0, point.position, f64::from(size).recip(), PATCH_OCTAVES);
        // This spreads the noise, which clusters around 0, roughly evenly from 0 to 1. About
        // `coverage` of the ground then has a rank below `coverage`.
        let rank = smoothstep(-0.95, 0.95, value);
        let in_patch = self.band([0.0, coverage], rank, PATCH_FADE, [0.0, 1.0]);
        // Patches that are too small for the sample spacing fade to their mean coverage.
        let resolved = smoothstep(0.5, 0.2, point.spacing as f32 / size);
        coverage + (in_patch - coverage) * resolved
    }
}

/// Bands of another colour, by height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Strata {
    /// The thickness of the thickest bands, in metres.
    pub thickness: f32,
    /// The colour of the bands, which replaces the layer's colour.
    #[serde(deserialize_with = "triple")]
    #[cfg_attr(feature = "schema", schemars(with = "[f32; 3]"))]
    pub color: Vec3,
}

/// One of the ground's materials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layer {
    /// The name by which roads and scatters refer to the layer.
    pub name: String,
    /// A linear colour that multiplies the texture `map`.
    pub color: Vec3,
    /// The roughness, from 0 to 1.
    pub roughness: f32,
    /// The index of a texture with colour and height, whose histogram is made Gaussian for
    /// stochastic tiling. Its companion, a second texture embedded in it, is the lookup table that
    /// restores the original histogram.
    pub map: Option<u32>,
    /// The index of its normal map among the pack's textures.
    pub normal: Option<u32>,
    /// The distance that one repeat of the maps covers, in metres.
    pub size: f32,
    /// How much its colour drifts over tens of metres, from 0 to 1.
    pub variation: f32,
    /// The layer's bands of another colour.
    pub strata: Option<Strata>,
    /// The rule that says where the layer covers the ones before it.
    pub rule: Rule,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: Vec3::splat(0.3),
            roughness: 0.9,
            map: None,
            normal: None,
            size: 4.0,
            variation: 0.0,
            strata: None,
            rule: Rule::default(),
        }
    }
}

impl Layer {
    /// Returns an error for the first invalid value.
    pub fn check(&self) -> Result<(), &'static str> {
        let strata = self.strata.unwrap_or(Strata {
            thickness: 1.0,
            color: Vec3::ZERO,
        });
        for color in [strata.color, self.color] {
            ensure_all_within(
                &color.to_array(),
                0.0..=100.0,
                "a colour must be from 0 to 100",
            )?;
        }
        ensure_all_within(
            &[strata.thickness, self.size],
            0.05..=1e5,
            "`size` and `thickness` must be from 0.05 to 100,000 metres",
        )?;
        ensure_all_within(
            &[self.roughness, self.variation],
            0.0..=1.0,
            "`roughness` and `variation` must be from 0 to 1",
        )?;
        self.rule.check()
    }
}

/// Fills in the layers' weights, which add up to 1. `coverage` returns how far the layer with an
/// index hides those before it, from 0 to 1. The first layer gets whatever the others leave
/// uncovered.
pub fn layer_weights(weights: &mut [f32], coverage: impl Fn(usize) -> f32) {
    let mut uncovered = 1.0;
    for (index, weight) in weights.iter_mut().enumerate().rev() {
        *weight = if index == 0 || uncovered == 0.0 {
            uncovered
        } else {
            uncovered * coverage(index)
        };
        uncovered -= *weight;
    }
}
