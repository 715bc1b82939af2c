//! The `[terrain]` table, with its layers, roads and scatters.

use std::collections::HashMap;

use cookhouse_formats::scene::{Node, Transform};
use cookhouse_formats::terrain::{
    Erosion, Grid, HeightGenerator, Heights, Layer, MAX_LAYERS, Road, Rule, Strata, Terrain,
};
use cookhouse_settings::toml_file::{Lines, TextError};
use glam::{DVec2, UVec2};
use schemars::JsonSchema;
use serde::Deserialize;

use super::placement::Placement;
use super::props::{PropsTable, layer_index, scatters};
use super::values::{Number, Pair, Triple, color_or_white};
use crate::reference::Reference;
use crate::spanned::Spanned;

/// The source from which the cook makes a stored terrain's heights.
#[derive(Clone, Debug, PartialEq)]
pub enum HeightSource {
    /// An image, or raw samples.
    Map {
        /// The height map's file.
        source: Reference,
        /// The distance between samples, in metres, if the scene gives it.
        cell: Option<f64>,
        /// The heights in metres of the lowest and highest integer value, or of the floats 0 and 1.
        /// If absent, one step is a metre.
        range: Option<[f64; 2]>,
        /// The columns and rows of a raw file. If absent, the height map is square.
        raw_size: Option<UVec2>,
        /// Whether its 16-bit samples are signed.
        signed: bool,
    },
    /// A generator that is evaluated over a finite grid.
    Generator(Grid, HeightGenerator),
}

/// A layer's images.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerImages {
    /// The colour map, with height in its alpha channel.
    pub map: Option<Reference>,
    /// Tangent-space normals.
    pub normal: Option<Reference>,
    /// A mask over the whole terrain.
    pub paint: Option<Reference>,
}

/// A validated `[terrain]` table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainEntry {
    /// The line on which the table starts, counted from 1.
    pub line: usize,
    /// The terrain as the pack will store it. The cook fills in its asset indices and its models.
    pub terrain: Terrain,
    /// The source of the heights. It is absent if the player generates them at run time.
    pub source: Option<HeightSource>,
    /// How the heights are eroded.
    pub erosion: Option<Erosion>,
    /// Whether the pack keeps erosion's flow, deposit and wear fields for export.
    pub keeps_fields: bool,
    /// The images of each layer.
    pub images: Vec<LayerImages>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TerrainTable {
    /// An image, a GeoTIFF, or a raw `.r16`, `.raw` or `.r32` file of heights. Columns run along +X
    /// and rows along +Z.
    heightmap: Option<Spanned<String>>,
    /// The heights in metres of the lowest and highest sample value, or of the floats 0 and 1. If
    /// absent, one step is a metre.
    height_range: Option<Pair>,
    /// The columns and rows of a raw file that is not square.
    raw_size: Option<Pair>,
    /// Whether a raw file's 16-bit samples are signed.
    raw_signed: Option<bool>,
    /// A procedural landscape, in place of `heightmap`.
    generator: Option<Spanned<HeightGenerator>>,
    /// The extent of the generated terrain along X and Z, in metres.
    size: Option<Pair>,
    /// Makes the player evaluate the generator, so that nothing is stored. Without `size` the
    /// terrain is endless. It cannot be eroded or painted.
    #[serde(default)]
    runtime: bool,
    /// The distance between height samples, from 0.01 to 900 metres. The default is a GeoTIFF's
    /// own spacing, and otherwise 1.
    cell_size: Option<Number>,
    /// Set this to `false` to leave out the terrain's collision.
    collision: Option<bool>,
    /// Erodes the heights while cooking.
    erosion: Option<Spanned<Erosion>>,
    /// Set this to `false` to leave erosion's flow, deposit and wear out of the pack, which saves
    /// 16 bytes a sample. Only `cook export` reads them.
    keep_fields: Option<bool>,
    /// The materials of the ground. Each covers the ones before it where its rule holds.
    #[serde(default)]
    layer: Vec<Spanned<LayerTable>>,
    /// The roads that cross the terrain.
    #[serde(default)]
    road: Vec<Spanned<RoadTable>>,
    /// The props that are scattered over the terrain.
    #[serde(default)]
    scatter: Vec<Spanned<PropsTable>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LayerTable {
    /// The name by which roads and scatters refer to the layer.
    #[serde(default)]
    name: String,
    /// A linear colour that multiplies the map.
    color: Option<Triple>,
    /// The layer's roughness. The default is 0.9.
    roughness: Option<f32>,
    /// A tiling colour image. Its alpha, or else its brightness, is its height.
    map: Option<Spanned<String>>,
    /// A tiling normal map.
    normal: Option<Spanned<String>>,
    /// The distance that one repeat of the images covers, in metres. The default is 4.
    size: Option<f32>,
    /// How much the colour drifts over tens of metres, from 0 to 1.
    variation: Option<f32>,
    /// Adds bands of another colour by height.
    strata: Option<Strata>,
    /// An image over the whole terrain, whose first channel multiplies the rule.
    paint: Option<Spanned<String>>,
    /// The conditions under which the layer covers the ground. All of them must hold.
    #[serde(default, rename = "where")]
    rule: Rule,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RoadTable {
    /// The X and Z of the points that the road runs through.
    points: Vec<Pair>,
    /// The road's width, in metres.
    width: f32,
    /// The name of the layer that the road is made of.
    layer: Spanned<String>,
    /// Whether the road levels the ground under it.
    level: Option<bool>,
}

impl TerrainTable {
    /// Returns the terrain's heights, and their source if the cook stores them.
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
                return Err("`raw_size` must be two whole numbers");
            }
            (Some(path), _) => {
                let range = self.height_range.map(|range| range.0);
                let raw_size = self.raw_size.map(|size| samples(size.0.into()));
                HeightSource::Map {
                    source: Reference::new(path, lines),
                    cell: self.cell_size.map(|cell| cell.0),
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
            (_, Some(generator)) if self.runtime => {
                return Ok((Heights::Generated(grid, *generator.get_ref()), None));
            }
            _ if grid.samples.is_none() => {
                return Err("a generator needs a `size`, or `runtime = true` to have no end");
            }
            (_, Some(generator)) => HeightSource::Generator(grid, *generator.get_ref()),
        };
        // The index 0 is a placeholder, which the cook replaces.
        Ok((Heights::Stored(0), Some(source)))
    }

    fn layer(&self, table: &LayerTable, earlier: &[Layer]) -> Result<Layer, &'static str> {
        if earlier.len() >= MAX_LAYERS {
            return Err("a terrain has 127 layers at most");
        }
        if !table.name.is_empty() && earlier.iter().any(|layer| layer.name == table.name) {
            return Err("another layer has this name");
        }
        if earlier.is_empty() && (table.rule != Rule::default() || table.paint.is_some()) {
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
        let defaults = Layer::default();
        // The colour multiplies the map, so with a map it defaults to white.
        let color = if table.map.is_none() && table.color.is_none() {
            defaults.color
        } else {
            color_or_white(table.color)?.into()
        };
        let roughness = table.roughness.unwrap_or(defaults.roughness);
        let size = table.size.unwrap_or(defaults.size);
        let variation = table.variation.unwrap_or(0.0);
        let layer = Layer {
            name: table.name.clone(),
            color,
            roughness,
            size,
            variation,
            strata,
            rule,
            ..defaults
        };
        layer.check()?;
        Ok(layer)
    }
}

/// Converts the `[terrain]` table. Adds its node to `nodes`, and the models that it scatters to
/// `models`.
pub(super) fn terrain(
    table: Spanned<TerrainTable>,
    nodes: &mut Vec<Node>,
    models: &mut Vec<Placement>,
    lines: &Lines,
) -> Result<TerrainEntry, TextError> {
    let (heights, source) = table.check(lines, |table| table.heights(lines))?;
    let span = table.span();
    let mut table = table.into_inner();
    if let Some(generator) = &table.generator {
        generator.check(lines, HeightGenerator::check)?;
    }
    if let Some(erosion) = &table.erosion {
        erosion.check(lines, Erosion::check)?;
    }
    assign_patch_seeds(&mut table);

    let mut layers = Vec::new();
    let mut images = Vec::new();
    for layer in &table.layer {
        layers.push(layer.check(lines, |layer| table.layer(layer, &layers))?);
        let layer = layer.get_ref();
        images.push(LayerImages {
            map: Reference::optional(&layer.map, lines),
            normal: Reference::optional(&layer.normal, lines),
            paint: Reference::optional(&layer.paint, lines),
        });
    }
    let roads = table
        .road
        .iter()
        .map(|table| road(table, &layers, lines))
        .collect::<Result<_, _>>()?;
    let node = nodes.len() as u32;
    let scatters = scatters(&table.scatter, node, &layers, models, lines)?;
    if layers.is_empty() {
        layers.push(Layer::default());
        images.push(LayerImages::default());
    }

    let terrain = Terrain {
        node,
        heights,
        collides: table.collision.unwrap_or(true),
        heightfields: None,
        fields: None,
        layers,
        roads,
        scatters,
    };
    terrain.check().map_err(|why| lines.error(&span, why))?;
    nodes.push(Node::new("terrain", None, Transform::default()));
    Ok(TerrainEntry {
        line: lines.line(&span),
        terrain,
        source,
        erosion: table.erosion.map(Spanned::into_inner),
        keeps_fields: table.keep_fields.unwrap_or(true),
        images,
    })
}

/// A rule's `patches` limit it to blotches of noise. This gives different seeds to rules with the
/// same patch size, whose blotches would otherwise coincide. A seed that the file gives is kept.
fn assign_patch_seeds(table: &mut TerrainTable) {
    let layer_rules = table
        .layer
        .iter_mut()
        .map(|layer| &mut layer.get_mut().rule);
    let scatter_rules = table
        .scatter
        .iter_mut()
        .map(|scatter| &mut scatter.get_mut().rule);
    let mut counts_by_size = HashMap::new();
    for rule in layer_rules.chain(scatter_rules) {
        if let Some([size, _]) = rule.patches {
            let count = counts_by_size.entry(size.to_bits()).or_insert(0);
            rule.seed = rule.seed.or(Some(*count));
            *count += 1;
        }
    }
}

fn road(table: &Spanned<RoadTable>, layers: &[Layer], lines: &Lines) -> Result<Road, TextError> {
    let keys = table.get_ref();
    let road = Road {
        points: keys.points.iter().map(|point| point.0.into()).collect(),
        width: keys.width,
        layer: layer_index(&keys.layer, layers, lines)?,
        level: keys.level.unwrap_or(true),
    };
    road.check()
        .map_err(|why| lines.error(&table.span(), why))?;
    Ok(road)
}
