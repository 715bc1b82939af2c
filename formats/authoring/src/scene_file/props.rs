//! The `[[terrain.scatter]]` tables, which place props on the terrain by rule.

use cookhouse_formats::scene::{Body, Marks};
use cookhouse_formats::terrain::{Layer, Rule, Scatter};
use cookhouse_formats::text::unknown;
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
    sources: Vec<Spanned<String>>,
    spacing: f32,
    distance: Option<f32>,
    density: Option<f32>,
    #[serde(default, rename = "where")]
    pub(super) rule: Rule,
    #[serde(default)]
    layers: Vec<Spanned<String>>,
    #[serde(default)]
    seed: u64,
    scale: Option<Pair>,
    tint: Option<Triple>,
    other_tint: Option<Triple>,
    align: Option<f32>,
    sway: Option<f32>,
    cast_shadows: Option<bool>,
    #[serde(default)]
    solid: bool,
    trunk: Option<f32>,
    #[serde(default)]
    lods: Vec<LevelTable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LevelTable {
    sources: Vec<Spanned<String>>,
    distance: f32,
}

impl PropsTable {
    /// Converts one level of detail, where 0 is the finest. `index` counts the scatter tables.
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
            return Err("`trunk` is a radius from 0.01 to 10, in place of `solid`");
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
            None => Err(unknown(
                "layer",
                name,
                layers.iter().map(|layer| layer.name.as_str()),
            )),
        }
    })
}
