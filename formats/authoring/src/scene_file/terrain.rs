//! The `[terrain]` table, with its layers, roads and scatters.

use std::collections::HashMap;

use cookhouse_formats::scene::{Body, Marks, Node, Transform};
use cookhouse_formats::terrain::{
    Erosion, Grid, Heights, Layer, MAX_LAYERS, Relief, Road, Rule, Scatter, Strata, Terrain,
};
use cookhouse_formats::text::nearest;
use cookhouse_settings::toml_file::{Lines, TextError};
use glam::{DVec2, UVec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

use super::build::color;
use super::models::plain;
use super::schema::{Number, Pair, Triple};
use super::{Placement, Reference, SceneFile};
use crate::spanned::Spanned;

/// What the cook makes a stored terrain's heights from.
#[derive(Clone, Debug, PartialEq)]
pub enum HeightSource {
    /// An image, or raw samples.
    Map {
        /// The file.
        source: Reference,
        /// The metres between its samples.
        cell: f64,
        /// The metres at the lowest and the highest code, or at floats of 0 and 1. If absent, a code is a metre.
        range: Option<[f64; 2]>,
        /// A raw file's columns and rows. If absent, it is square.
        raw_size: Option<UVec2>,
        /// Whether its 16-bit samples are signed.
        signed: bool,
    },
    /// A generator, over a grid that has an end.
    Generator(Grid, Relief),
}

/// A layer's images.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerImages {
    /// Colour, with height in alpha.
    pub map: Option<Reference>,
    /// Tangent-space normals.
    pub normal: Option<Reference>,
    /// A mask over the whole terrain.
    pub paint: Option<Reference>,
}

/// The `[terrain]` table. The cooker fills in the indices and the models of `terrain`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainEntry {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// What goes into the scene.
    pub terrain: Terrain,
    /// Absent if the heights are generated while playing.
    pub source: Option<HeightSource>,
    /// How they are eroded.
    pub erosion: Option<Erosion>,
    /// Whether the pack keeps what erosion left, for export.
    pub keeps_fields: bool,
    /// For each layer.
    pub images: Vec<LayerImages>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TerrainTable {
    heightmap: Option<Spanned<String>>,
    height_range: Option<Pair>,
    raw_size: Option<Pair>,
    raw_signed: Option<bool>,
    generator: Option<Spanned<Relief>>,
    size: Option<Pair>,
    #[serde(default)]
    runtime: bool,
    cell_size: Option<Number>,
    collision: Option<bool>,
    erosion: Option<Spanned<Erosion>>,
    keep_fields: Option<bool>,
    #[serde(default)]
    layer: Vec<Spanned<LayerTable>>,
    #[serde(default)]
    road: Vec<Spanned<RoadTable>>,
    #[serde(default)]
    scatter: Vec<Spanned<ScatterTable>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LayerTable {
    #[serde(default)]
    name: String,
    color: Option<Triple>,
    roughness: Option<f32>,
    map: Option<Spanned<String>>,
    normal: Option<Spanned<String>>,
    size: Option<f32>,
    variation: Option<f32>,
    strata: Option<Strata>,
    paint: Option<Spanned<String>>,
    #[serde(default, rename = "where")]
    rule: Rule,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RoadTable {
    points: Vec<Pair>,
    width: f32,
    layer: Spanned<String>,
    level: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ScatterTable {
    sources: Vec<Spanned<String>>,
    spacing: f32,
    distance: Option<f32>,
    density: Option<f32>,
    #[serde(default, rename = "where")]
    rule: Rule,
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

impl TerrainTable {
    /// Where its heights come from: one of the two.
    fn heights(&self, lines: &Lines) -> Result<(Heights, Option<HeightSource>), &'static str> {
        let samples = |sides: DVec2| sides.round().max(DVec2::ZERO).as_uvec2();
        let cell = self.cell_size.map_or(1.0, |cell| cell.0);
        let grid = Grid {
            cell,
            samples: self
                .size
                .map(|size| samples(DVec2::from(size.0) / cell + 1.0)),
        };
        grid.check()?;
        let source = match (&self.heightmap, &self.generator) {
            (Some(_), Some(_)) | (None, None) => {
                return Err("a terrain has either a `heightmap` or a `generator`");
            }
            (Some(_), _) if self.size.is_some() || self.runtime => {
                return Err("`size` and `runtime` are for a `generator`");
            }
            (Some(_), _)
                if self
                    .raw_size
                    .is_some_and(|size| DVec2::from(size.0).fract() != DVec2::ZERO) =>
            {
                return Err("`raw_size` is two whole numbers");
            }
            (Some(path), _) => {
                let range = self.height_range.map(|range| range.0);
                let raw_size = self.raw_size.map(|size| samples(size.0.into()));
                HeightSource::Map {
                    source: Reference::of(path, lines),
                    cell,
                    range,
                    raw_size,
                    signed: self.raw_signed.unwrap_or(false),
                }
            }
            _ if self.height_range.is_some()
                || self.raw_size.is_some()
                || self.raw_signed.is_some() =>
            {
                return Err("`height_range`, `raw_size` and `raw_signed` are for a `heightmap`");
            }
            _ if self.runtime && self.erosion.is_some() => {
                return Err("a `runtime` terrain cannot be eroded");
            }
            (_, Some(relief)) if self.runtime => {
                return Ok((Heights::Generated(grid, *relief.get_ref()), None));
            }
            _ if grid.samples.is_none() => {
                return Err("a generator needs a `size`, or `runtime = true` to have no end");
            }
            (_, Some(relief)) => HeightSource::Generator(grid, *relief.get_ref()),
        };
        Ok((Heights::Stored(0), Some(source)))
    }

    fn layer(&self, table: &LayerTable, before: &[Layer]) -> Result<Layer, &'static str> {
        if before.len() >= MAX_LAYERS {
            return Err("a terrain has 127 layers at most");
        }
        if !table.name.is_empty() && before.iter().any(|own| own.name == table.name) {
            return Err("another layer has this name");
        }
        if before.is_empty() && (table.rule != Rule::default() || table.paint.is_some()) {
            return Err(
                "the first layer lies under all others, so it has no `where` and no `paint`",
            );
        }
        if table.rule.needs_erosion() && self.erosion.is_none() {
            return Err("`flow`, `deposit` and `wear` need `[terrain.erosion]`");
        }
        if table.paint.is_some() && self.runtime {
            return Err("a `runtime` terrain cannot be painted");
        }
        if table.normal.is_some() && table.map.is_none() {
            return Err("a layer's `normal` goes with a `map`");
        }
        let rule = table.rule;
        let strata = table.strata;
        let plain = Layer::default();
        let color = if table.map.is_none() && table.color.is_none() {
            plain.color
        } else {
            color(table.color)?.into()
        };
        let roughness = table.roughness.unwrap_or(plain.roughness);
        let size = table.size.unwrap_or(plain.size);
        let variation = table.variation.unwrap_or(0.0);
        let layer = Layer {
            name: table.name.clone(),
            color,
            roughness,
            size,
            variation,
            strata,
            rule,
            ..plain
        };
        layer.check().map(|()| layer)
    }
}

impl ScatterTable {
    /// One of its levels of detail, from 0.
    fn scatter(
        &self,
        index: usize,
        level: usize,
        layers: Vec<u32>,
    ) -> Result<(Scatter, Marks), &'static str> {
        let marks = Marks {
            casts_shadows: self.cast_shadows.unwrap_or(true),
            sway: super::models::sway(self.sway)?,
            ..Marks::default()
        };
        let scatter = Scatter {
            spacing: self.spacing,
            distance: self
                .lods
                .get(level)
                .map_or(self.distance.unwrap_or(100.0 * self.spacing), |next| {
                    next.distance
                }),
            near: level
                .checked_sub(1)
                .map_or(0.0, |own| self.lods[own].distance),
            shrinks: level == self.lods.len(),
            density: self.density.unwrap_or(1.0),
            rule: self.rule,
            layers,
            seed: self.seed ^ (index as u64) << 40,
            scale: self
                .scale
                .map_or([1.0; 2], |scale| scale.0.map(|end| end as f32)),
            tints: [color(self.tint)?, color(self.other_tint.or(self.tint))?].map(Vec3::from),
            align: self.align.unwrap_or(0.0),
            trunk: self.trunk.filter(|_| level == 0),
            ..Scatter::default()
        };
        if self
            .trunk
            .is_some_and(|radius| self.solid || !(0.01..=10.0).contains(&radius))
        {
            return Err("`trunk` is a radius from 0.01 to 10, in place of `solid`");
        }
        if self.lods.iter().any(|own| own.distance <= 0.0) {
            return Err("the distances of `lods` must be above 0");
        }
        if self.sources.is_empty()
            || self
                .lods
                .iter()
                .any(|own| own.sources.len() != self.sources.len())
        {
            Err("a scatter needs `sources`, and each of its `lods` as many")
        } else {
            scatter.check().map(|()| (scatter, marks))
        }
    }
}

/// Adds the terrain, its node and the models that it scatters.
pub(super) fn add(
    scene: &mut SceneFile,
    table: Spanned<TerrainTable>,
    lines: &Lines,
) -> Result<(), TextError> {
    let span = table.span();
    let mut table = table.into_inner();
    let node = scene.nodes.len() as u32;
    let (heights, source) = table
        .heights(lines)
        .map_err(|why| lines.error(&span, why))?;
    table.generator.iter().try_for_each(|own| {
        own.get_ref()
            .check()
            .map_err(|why| lines.error(&own.span(), why))
    })?;
    table.erosion.iter().try_for_each(|own| {
        own.get_ref()
            .check()
            .map_err(|why| lines.error(&own.span(), why))
    })?;
    // Patches of one size would otherwise all lie in the same places.
    let mut sizes = HashMap::new();
    let rules = table
        .layer
        .iter_mut()
        .map(|own| &mut own.get_mut().rule)
        .chain(table.scatter.iter_mut().map(|own| &mut own.get_mut().rule));
    for rule in rules {
        rule.seed = rule.seed.or(rule.patches.map(|[size, _]| {
            *sizes
                .entry(size.to_bits())
                .and_modify(|count| *count += 1)
                .or_insert(0)
        }));
    }
    let mut layers = Vec::new();
    let mut images = Vec::new();
    for own in &table.layer {
        layers.push(
            table
                .layer(own.get_ref(), &layers)
                .map_err(|why| lines.error(&own.span(), why))?,
        );
        let LayerTable {
            map, normal, paint, ..
        } = own.get_ref();
        let [map, normal, paint] =
            [map, normal, paint].map(|path| path.as_ref().map(|path| Reference::of(path, lines)));
        images.push(LayerImages { map, normal, paint });
    }
    let named = |name: &Spanned<String>| {
        let text = name.get_ref();
        let names = || layers.iter().map(|layer| layer.name.as_str());
        let hint = || {
            nearest(text, names().filter(|name| !name.is_empty()))
                .map_or(String::new(), |own| format!("; the nearest is `{own}`"))
        };
        let found = names()
            .position(|own| own == text)
            .map(|index| index as u32);
        found.ok_or_else(|| {
            lines.error(
                &name.span(),
                format!("no layer is named `{text}`{}", hint()),
            )
        })
    };
    let mut roads = Vec::new();
    let mut scatters = Vec::new();
    for own in &table.road {
        let RoadTable {
            points,
            width,
            layer,
            level,
        } = own.get_ref();
        let points = points.iter().map(|point| point.0.into()).collect();
        let road = Road {
            points,
            width: *width,
            layer: named(layer)?,
            level: level.unwrap_or(true),
        };
        roads.push(
            road.check()
                .map(|()| road)
                .map_err(|why| lines.error(&own.span(), why))?,
        );
    }
    for (index, own) in table.scatter.iter().enumerate() {
        let rule = own.get_ref();
        let span = own.span();
        let on: Vec<u32> = rule.layers.iter().map(named).collect::<Result<_, _>>()?;
        for (level, sources) in [&rule.sources]
            .into_iter()
            .chain(rule.lods.iter().map(|own| &own.sources))
            .enumerate()
        {
            let (scatter, marks) = rule
                .scatter(index, level, on.clone())
                .map_err(|why| lines.error(&span, why))?;
            scene.models.extend(sources.iter().map(|source| Placement {
                node,
                marks,
                scatter: Some(scatters.len()),
                body: (rule.solid && level == 0).then(Body::default),
                ..plain(source, lines)
            }));
            scatters.push(scatter);
        }
    }
    layers.extend(layers.is_empty().then(Layer::default));
    images.resize(layers.len(), LayerImages::default());
    let collides = table.collision.unwrap_or(true);
    let terrain = Terrain {
        node,
        heights,
        collides,
        heightfields: None,
        fields: None,
        layers,
        roads,
        scatters,
    };
    terrain.check().map_err(|why| lines.error(&span, why))?;
    let erosion = table.erosion.map(Spanned::into_inner);
    let keeps_fields = table.keep_fields.unwrap_or(true);
    scene
        .nodes
        .push(Node::new("terrain", None, Transform::default()));
    scene.terrain = Some(TerrainEntry {
        line: lines.line(&span),
        terrain,
        source,
        erosion,
        keeps_fields,
        images,
    });
    Ok(())
}
