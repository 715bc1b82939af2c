//! Plans a terrain: which parts it has, what each is made from, and the parameters of each bake.
//!
//! A *part* is one of the terrain's artefacts. A *field* is a grid with one value for each sample,
//! such as height or water flow. A *scatter* is a rule that spreads models, called *props*, over
//! the terrain.

use std::path::PathBuf;

use cookhouse_authoring::scene_file::{HeightSource, OceanEntry, TerrainEntry};
use cookhouse_bake::terrain::{BedParams, MapParams, Step};
use cookhouse_formats::terrain::Heights;

/// A scene file's terrain, with its files found.
pub(crate) struct PlannedTerrain {
    /// The index in the plan of the scene that has the terrain.
    pub(crate) scene: usize,
    pub(crate) scene_path: PathBuf,
    pub(crate) entry: TerrainEntry,
    pub(crate) heightmap: Option<PathBuf>,
    pub(crate) layers: Vec<TerrainLayerFiles>,
    /// The ocean that uses this terrain as its sea bed.
    pub(super) ocean: Option<OceanEntry>,
}

pub(crate) struct TerrainLayerFiles {
    pub(crate) color: Option<PathBuf>,
    pub(crate) normal: Option<PathBuf>,
    /// An image that says where the layer is painted.
    pub(super) paint: Option<PathBuf>,
}

/// One of the terrain's artefacts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TerrainPart {
    /// The generated or imported heights, with the fields that erosion leaves.
    Fields,
    /// The tiles that the player streams and draws.
    Tiles,
    /// The collision shapes.
    Heightfields,
    /// The positions of the props of the scatter with this index.
    Scatter(usize),
    /// The terrain as the ocean's bed.
    SeaBed,
}

impl TerrainPart {
    pub(crate) fn name(self) -> String {
        match self {
            Self::Fields => "fields".into(),
            Self::Tiles => "tiles".into(),
            Self::Heightfields => "heightfields".into(),
            Self::Scatter(index) => format!("scatter {}", index + 1),
            Self::SeaBed => "sea bed".into(),
        }
    }
}

impl PlannedTerrain {
    /// The parts to bake, each after its input. If the player generates the heights, there is only the sea bed.
    pub(crate) fn parts(&self) -> Vec<TerrainPart> {
        let terrain = &self.entry.terrain;
        let mut parts = Vec::new();
        if self.entry.source.is_some() {
            parts.extend([TerrainPart::Fields, TerrainPart::Tiles]);
            if terrain.collides {
                parts.push(TerrainPart::Heightfields);
            }
            for (index, scatter) in terrain.scatters.iter().enumerate() {
                // A scatter that starts at some distance (`near` above 0) is a coarser level of
                // detail, and reuses the positions of the scatter before it.
                if scatter.near == 0.0 {
                    parts.push(TerrainPart::Scatter(index));
                }
            }
        }
        if self.ocean.is_some() {
            parts.push(TerrainPart::SeaBed);
        }
        parts
    }

    /// The part whose artefact `part` is made from.
    pub(crate) fn input_of(&self, part: TerrainPart) -> Option<TerrainPart> {
        match part {
            TerrainPart::Fields => None,
            TerrainPart::Tiles => Some(TerrainPart::Fields),
            _ if self.entry.source.is_some() => Some(TerrainPart::Tiles),
            _ => None,
        }
    }

    /// Every file that the terrain references.
    pub(crate) fn files(&self) -> Vec<&PathBuf> {
        let mut files = vec![&self.heightmap];
        for layer in &self.layers {
            files.extend([&layer.color, &layer.normal, &layer.paint]);
        }
        files.into_iter().flatten().collect()
    }

    pub(crate) fn files_read_by(&self, part: TerrainPart) -> Vec<&PathBuf> {
        match part {
            TerrainPart::Fields => self.heightmap.iter().collect(),
            TerrainPart::Tiles => self
                .layers
                .iter()
                .filter_map(|layer| layer.paint.as_ref())
                .collect(),
            _ => Vec::new(),
        }
    }

    /// `part` must be one of [`Self::parts`].
    pub(crate) fn bake_params(&self, part: TerrainPart) -> Step {
        let terrain = &self.entry.terrain;
        match part {
            TerrainPart::Fields => self.fields_params(),
            TerrainPart::Tiles => {
                let layers = terrain.layers.iter().zip(&self.layers);
                let rules = layers.map(|(layer, files)| (layer.rule, files.paint.is_some()));
                Step::Tiles(rules.collect(), terrain.roads.clone())
            }
            TerrainPart::Heightfields => Step::Heightfields(terrain.layers.len()),
            TerrainPart::Scatter(index) => {
                // How props look and how far they are seen do not affect where they stand, so those
                // settings are left out of the cache key.
                let mut scatter = terrain.scatters[index].clone();
                scatter.distance = Default::default();
                scatter.shrinks = Default::default();
                scatter.scale = Default::default();
                scatter.tints = Default::default();
                scatter.align = Default::default();
                scatter.trunk = None;
                Step::Scatter(terrain.layers.len(), terrain.roads.clone(), scatter.into())
            }
            TerrainPart::SeaBed => self.sea_bed_params(),
        }
    }

    fn fields_params(&self) -> Step {
        let erosion = self.entry.erosion;
        match *self
            .entry
            .source
            .as_ref()
            .expect("only stored heights have fields")
        {
            HeightSource::Generator(grid, relief) => Step::Generate(grid, relief, erosion),
            HeightSource::Map {
                cell,
                range,
                raw_size,
                signed,
                ..
            } => {
                let extension = self.heightmap.as_deref().map(crate::files::extension);
                // The bytes in each sample of a raw heightmap. Other formats have a header that
                // says so.
                let raw_bytes = match extension.as_deref() {
                    Some("r16" | "raw") => Some(2),
                    Some("r32") => Some(4),
                    _ => None,
                };
                Step::Map(
                    MapParams {
                        cell,
                        range,
                        raw_bytes,
                        raw_size,
                        signed,
                    },
                    erosion,
                )
            }
        }
    }

    fn sea_bed_params(&self) -> Step {
        let terrain = &self.entry.terrain;
        let entry = self
            .ocean
            .expect("only a terrain with an ocean has a sea bed");
        let params = BedParams {
            level: entry.ocean.level,
            center: entry.ocean.bed_center,
            size: entry.bed_size,
            cells: entry.bed_cells,
        };
        match terrain.heights {
            Heights::Generated(grid, relief) => {
                Step::GeneratedBed(grid, relief, terrain.roads.clone(), params)
            }
            Heights::Stored(_) => Step::Bed(terrain.layers.len(), params),
        }
    }
}
