//! Layers, and the rules that say where they lie.

use cookhouse_math::curve::smoothstep;
use cookhouse_math::noise::BandLimitedNoise;
use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::within;
use crate::lists::{pair, triple};

/// What a rule may ask of a place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    /// X and Z.
    pub position: DVec2,
    /// The metres to the next place that is asked about.
    pub spacing: f64,
    /// In metres.
    pub height: f32,
    /// Rise over run.
    pub steepness: f32,
    /// Erosion's flow, deposit and wear, each as the share of the map that has less.
    pub ranks: [f32; 3],
}

/// Where something lies: within every range that is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// In degrees.
    #[serde(deserialize_with = "pair")]
    pub slope: Option<[f32; 2]>,
    /// In metres.
    #[serde(deserialize_with = "pair")]
    pub height: Option<[f32; 2]>,
    /// See [`Site::ranks`].
    #[serde(deserialize_with = "pair")]
    pub flow: Option<[f32; 2]>,
    /// Likewise.
    #[serde(deserialize_with = "pair")]
    pub deposit: Option<[f32; 2]>,
    /// Likewise.
    #[serde(deserialize_with = "pair")]
    pub wear: Option<[f32; 2]>,
    /// Patches of this size in metres, which cover about this share of the ground.
    #[serde(deserialize_with = "pair")]
    pub patches: Option<[f32; 2]>,
    /// Picks their pattern.
    pub seed: Option<u32>,
    /// Multiplies how gradually it ends. 1 is over 10 degrees, 4 metres or 0.1 of a rank.
    pub fade: Option<f32>,
}

impl Rule {
    /// Whether it asks about erosion.
    pub fn needs_erosion(&self) -> bool {
        self.flow.or(self.deposit).or(self.wear).is_some()
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        let ranges = [
            (self.slope, 0.0, 90.0),
            (self.height, -1e9, 1e9),
            (self.flow, 0.0, 1.0),
            (self.deposit, 0.0, 1.0),
            (self.wear, 0.0, 1.0),
        ];
        if !ranges.into_iter().all(|(range, least, most)| {
            range.is_none_or(|[low, high]| [least, low, high, most].is_sorted())
        }) {
            return Err(
                "a range in `where` is a least and a greatest value; slopes are from 0 to 90, and ranks from 0 to 1",
            );
        }
        let [size, share] = self.patches.unwrap_or([1.0; 2]);
        let why = "`patches` is a size of 0.1 metres or more, and a share from 0 to 1";
        within(size, 0.1..=1e7, why).and(within(share, 0.0..=1.0, why))?;
        within(
            self.fade.unwrap_or(1.0),
            0.001..=1000.0,
            "`fade` is from 0.001 to 1,000",
        )
    }

    /// How far a place meets it, from 0 to 1.
    pub fn share(&self, site: &Site) -> f32 {
        let fade = self.fade.unwrap_or(1.0);
        // An end at the limit of what can occur does not fade.
        let inside = |[low, high]: [f32; 2], value: f32, reach: f32, [least, most]: [f32; 2]| {
            let rise = |end: f32| smoothstep(end - reach * fade, end + reach * fade, value);
            (if low > least { rise(low) } else { 1.0 }) - if high < most { rise(high) } else { 0.0 }
        };
        let mut share = self.height.map_or(1.0, |range| {
            inside(range, site.height, 2.0, [f32::MIN, f32::MAX])
        });
        share *= self.slope.map_or(1.0, |range| {
            inside(
                range,
                libm::atanf(site.steepness).to_degrees(),
                5.0,
                [0.0, 90.0],
            )
        });
        for (range, rank) in [self.flow, self.deposit, self.wear]
            .into_iter()
            .zip(site.ranks)
        {
            share *= range.map_or(1.0, |range| inside(range, rank, 0.05, [0.0, 1.0]));
        }
        if let Some([size, cover]) = self.patches.filter(|_| share > 0.0) {
            let noise = BandLimitedNoise {
                seed: u64::from(size.to_bits()) ^ u64::from(self.seed.unwrap_or(0)) << 32,
                spacing: site.spacing,
            };
            let value = noise.fbm(0, site.position, f64::from(size).recip(), 5);
            // Patches that are too small to see leave their mean.
            let seen = smoothstep(0.5, 0.2, site.spacing as f32 / size);
            share *= cover
                + (inside(
                    [0.0, cover],
                    smoothstep(-0.95, 0.95, value),
                    0.08,
                    [0.0, 1.0],
                ) - cover)
                    * seen;
        }
        share
    }
}

/// Bands of another colour, by height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Strata {
    /// Of the thickest bands, in metres.
    pub thickness: f32,
    /// Takes the place of the layer's colour in them.
    #[serde(deserialize_with = "triple")]
    #[cfg_attr(feature = "schema", schemars(with = "[f32; 3]"))]
    pub color: Vec3,
}

/// One of the ground's materials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layer {
    /// What roads and scatters call it.
    pub name: String,
    /// Linear; it multiplies the map.
    pub color: Vec3,
    /// From 0 to 1.
    pub roughness: f32,
    /// Among the pack's textures: colour and height, made Gaussian. Its companion has the way back.
    pub map: Option<u32>,
    /// Among the pack's textures.
    pub normal: Option<u32>,
    /// The metres that they cover.
    pub size: f32,
    /// How much its colour drifts over tens of metres, from 0 to 1.
    pub variation: f32,
    /// Its bands.
    pub strata: Option<Strata>,
    /// Where it covers the layers before it.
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
    /// Says what is wrong with it.
    pub fn check(&self) -> Result<(), &'static str> {
        let Strata { thickness, color } = self.strata.unwrap_or(Strata {
            thickness: 1.0,
            color: Vec3::ZERO,
        });
        for value in [color, self.color].iter().flat_map(Vec3::to_array) {
            within(value, 0.0..=100.0, "a colour is from 0 to 100")?;
        }
        [thickness, self.size].into_iter().try_for_each(|value| {
            within(
                value,
                0.05..=1e5,
                "`size` and `thickness` are from 0.05 to 100,000 metres",
            )
        })?;
        [self.roughness, self.variation]
            .into_iter()
            .try_for_each(|value| {
                within(
                    value,
                    0.0..=1.0,
                    "`roughness` and `variation` are from 0 to 1",
                )
            })?;
        self.rule.check()
    }
}

/// Each layer's weight, which add up to 1. `share` says how far a layer covers those before it.
pub fn paint(weights: &mut [f32], share: impl Fn(usize) -> f32) {
    let mut left = 1.0;
    for (index, weight) in weights.iter_mut().enumerate().rev() {
        *weight = if index == 0 || left == 0.0 {
            left
        } else {
            left * share(index)
        };
        left -= *weight;
    }
}
