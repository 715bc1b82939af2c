//! The `[[terrain.scatter]]` tables, which place props on the terrain by rule.
//!
//! A prop is a small model, such as a tree or a rock. A [`Scatter`] holds the rule for one level of
//! detail of one table.

use cookhouse_formats::scene::{Body, Marks};
use cookhouse_formats::terrain::{Layer, Rule, Scatter};
use cookhouse_formats::text::unknown_name;
use cookhouse_settings::toml_file::{Lines, TextError};
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::placement::Placement;
use super::values::{Pair, Triple, color_or_white, sway};
use crate::reference::Reference;
use crate::spanned::Spanned;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PropsTable {
    /// The models from which each prop is picked.
    sources: Vec<Spanned<String>>,
    /// The average distance between possible positions, in metres.
    spacing: f32,
    /// The distance within which props are loaded, in metres. They shrink away towards it. The
    /// default is 100 times `spacing`.
    distance: Option<f32>,
    /// The fraction of the possible positions that get a prop.
    density: Option<f32>,
    /// The conditions that the ground must meet. They cannot use `flow`, `deposit` or `wear`.
    #[serde(default, rename = "where")]
    pub(super) rule: Rule,
    /// The names of the terrain layers that props may stand on. If empty, any layer will do.
    #[serde(default)]
    layers: Vec<Spanned<String>>,
    /// Seeds the arrangement of the props.
    #[serde(default)]
    seed: u64,
    /// The minimum and maximum factor by which the props' sizes vary.
    scale: Option<Pair>,
    /// Each prop's tint lies between this colour and `other_tint`.
    tint: Option<Triple>,
    /// Each prop's tint lies between `tint` and this colour.
    other_tint: Option<Triple>,
    /// How far props lean with the ground, from upright at 0 to along its normal at 1.
    align: Option<f32>,
    /// How far the strongest wind moves the top of a prop, as a fraction of its height.
    sway: Option<f32>,
    /// Whether the props cast shadows.
    cast_shadows: Option<bool>,
    /// Gives each prop the collision shape of its model.
    #[serde(default)]
    solid: bool,
    /// Gives each prop an upright post of this radius as its collision shape.
    trunk: Option<f32>,
    /// Coarser models that replace the props in the distance.
    #[serde(default)]
    lods: Vec<LevelTable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LevelTable {
    /// One coarser model for each of the scatter's `sources`.
    sources: Vec<Spanned<String>>,
    /// The distance from which these models are drawn, in metres.
    distance: f32,
}

impl PropsTable {
    /// Converts one LOD of the table, where `level` 0 is the finest. `index` is the table's
    /// position among the scatter tables.
    fn scatter(
        &self,
        index: usize,
        level: usize,
        layers: Vec<u32>,
    ) -> Result<(Scatter, Marks), &'static str> {
        let marks = Marks {
            casts_shadows: self.cast_shadows.unwrap_or(true),
            sway: sway(self.sway)?,
            ..Marks::default()
        };
        let near = if level == 0 {
            0.0
        } else {
            self.lods[level - 1].distance
        };
        let distance = match self.lods.get(level) {
            Some(coarser) => coarser.distance,
            None => self.distance.unwrap_or(100.0 * self.spacing),
        };
        let scatter = Scatter {
            spacing: self.spacing,
            distance,
            near,
            shrinks: level == self.lods.len(),
            density: self.density.unwrap_or(1.0),
            rule: self.rule,
            layers,
            // Mixing in the index gives tables with the same `seed` different positions. The LODs
            // of one table share a seed, and so share their positions.
            seed: self.seed ^ (index as u64) << 40,
            scale: self
                .scale
                .map_or([1.0; 2], |scale| scale.0.map(|end| end as f32)),
            tints: [
                color_or_white(self.tint)?,
                color_or_white(self.other_tint.or(self.tint))?,
            ]
            .map(Vec3::from),
            align: self.align.unwrap_or(0.0),
            trunk: if level == 0 { self.trunk } else { None },
            ..Scatter::default()
        };
        if self
            .trunk
            .is_some_and(|radius| self.solid || !(0.01..=10.0).contains(&radius))
        {
            return Err("`trunk` must be a radius from 0.01 to 10, in place of `solid`");
        }
        if self.lods.iter().any(|lod| lod.distance <= 0.0) {
            return Err("the distances of `lods` must be above 0");
        }
        if self.sources.is_empty()
            || self
                .lods
                .iter()
                .any(|lod| lod.sources.len() != self.sources.len())
        {
            Err("a scatter needs `sources`, and each of its `lods` as many")
        } else {
            scatter.check()?;
            Ok((scatter, marks))
        }
    }
}

/// Returns a scatter for each level of detail of each table, and adds their models to `models`.
pub(super) fn scatters(
    tables: &[Spanned<PropsTable>],
    node: u32,
    layers: &[Layer],
    models: &mut Vec<Placement>,
    lines: &Lines,
) -> Result<Vec<Scatter>, TextError> {
    let mut scatters = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let keys = table.get_ref();
        let layer_indices: Vec<u32> = keys
            .layers
            .iter()
            .map(|name| layer_index(name, layers, lines))
            .collect::<Result<_, _>>()?;
        for level in 0..=keys.lods.len() {
            let (scatter, marks) = table.check(lines, |keys| {
                keys.scatter(index, level, layer_indices.clone())
            })?;
            let sources = if level == 0 {
                &keys.sources
            } else {
                &keys.lods[level - 1].sources
            };
            for source in sources {
                models.push(Placement {
                    node,
                    marks,
                    scatter: Some(scatters.len()),
                    body: (keys.solid && level == 0).then(Body::default),
                    ..Placement::new(Reference::new(source, lines))
                });
            }
            scatters.push(scatter);
        }
    }
    Ok(scatters)
}

/// Finds a terrain layer by its name.
pub(super) fn layer_index(
    name: &Spanned<String>,
    layers: &[Layer],
    lines: &Lines,
) -> Result<u32, TextError> {
    name.check(lines, |name| {
        match layers.iter().position(|layer| layer.name == *name) {
            Some(index) => Ok(index as u32),
            None => Err(unknown_name(
                "layer",
                name,
                layers.iter().map(|layer| layer.name.as_str()),
            )),
        }
    })
}
