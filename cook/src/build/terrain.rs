//! The terrain's steps. Each reads the artefact of one before it, so editing a layer erodes nothing again.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use cookhouse_bake::terrain::{BedParams, MapParams, Step};
use cookhouse_cache::Digest;
use cookhouse_formats::ocean::Ocean;
use cookhouse_formats::pack::{ArtefactRef, Asset};
use cookhouse_formats::scene_file::{HeightSource, OceanEntry, TerrainEntry};
use cookhouse_formats::terrain::{Grid, Heights, Table, Terrain};

use super::cache::TieredCache;
use super::context::{Context, Next, Piece, piece};
use super::graph::{Cooked, Outcome, Request};
use super::plan::Plan;
use super::steps::{Cause, StepResult};
use super::task::Task;
use crate::records::Derivation;

/// A scene file's terrain, with its files found.
pub(super) struct TerrainJob {
    /// Its place among the plan's scenes, and that scene's file.
    pub(super) scene: (usize, PathBuf),
    pub(super) entry: TerrainEntry,
    pub(super) heightmap: Option<PathBuf>,
    /// For each layer: its map, its normals and its paint.
    pub(super) images: Vec<[Option<PathBuf>; 3]>,
    /// The sea that it is the bed of.
    pub(super) ocean: Option<OceanEntry>,
}

/// One of the terrain's artefacts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Fields,
    Tiles,
    Heightfields,
    Scatter(usize),
    Bed,
}

impl Part {
    fn name(self) -> String {
        match self {
            Self::Fields => "fields".into(),
            Self::Tiles => "tiles".into(),
            Self::Heightfields => "heightfields".into(),
            Self::Scatter(index) => format!("scatter {}", index + 1),
            Self::Bed => "sea bed".into(),
        }
    }
}

impl TerrainJob {
    /// The part that another is made from.
    pub(super) fn source(&self, part: Part) -> Option<Part> {
        match part {
            Part::Fields => None,
            Part::Tiles => Some(Part::Fields),
            _ => self.entry.source.as_ref().map(|_| Part::Tiles),
        }
    }

    /// Only the bed, if the heights are generated while playing.
    pub(super) fn parts(&self) -> Vec<Part> {
        let Terrain {
            collides, scatters, ..
        } = &self.entry.terrain;
        let all = [Part::Fields, Part::Tiles]
            .into_iter()
            .chain(collides.then_some(Part::Heightfields));
        // A coarser level has the places of the scatter before it.
        all.chain(
            (0..scatters.len())
                .filter(|&index| scatters[index].near == 0.0)
                .map(Part::Scatter),
        )
        .filter(|_| self.entry.source.is_some())
        .chain(self.ocean.map(|_| Part::Bed))
        .collect()
    }

    pub(super) fn label(&self, part: Part) -> String {
        match &self.heightmap {
            Some(path) if part == Part::Fields => path.display().to_string(),
            _ => format!("{}: terrain {}", self.scene.1.display(), part.name()),
        }
    }

    /// The step, and the files that it reads.
    fn step(&self, part: Part) -> (Step, Vec<&PathBuf>) {
        let Terrain {
            layers,
            roads,
            scatters,
            ..
        } = &self.entry.terrain;
        let erosion = self.entry.erosion;
        if let (
            Part::Bed,
            Some(OceanEntry {
                ocean,
                bed_size,
                bed_cells,
                ..
            }),
        ) = (part, self.ocean)
        {
            let params = BedParams {
                level: ocean.level,
                center: ocean.bed_center,
                size: bed_size,
                cells: bed_cells,
            };
            let step = match self.entry.terrain.heights {
                Heights::Generated(grid, relief) => {
                    Step::GeneratedBed(grid, relief, roads.clone(), params)
                }
                Heights::Stored(_) => Step::Bed(layers.len(), params),
            };
            return (step, Vec::new());
        }
        match (part, &self.entry.source) {
            (Part::Fields, Some(HeightSource::Generator(grid, relief))) => {
                (Step::Generate(*grid, *relief, erosion), Vec::new())
            }
            (
                Part::Fields,
                &Some(HeightSource::Map {
                    cell,
                    range,
                    raw_size,
                    signed,
                    ..
                }),
            ) => {
                let raw_bytes = match self.heightmap.as_deref().map(crate::extension).as_deref() {
                    Some("r16" | "raw") => Some(2),
                    Some("r32") => Some(4),
                    _ => None,
                };
                (
                    Step::Map(
                        MapParams {
                            cell,
                            range,
                            raw_bytes,
                            raw_size,
                            signed,
                        },
                        erosion,
                    ),
                    self.heightmap.iter().collect(),
                )
            }
            (Part::Heightfields, _) => (Step::Heightfields(layers.len()), Vec::new()),
            (Part::Scatter(index), _) => {
                // How props look and how far they are seen has no bearing on where they stand.
                let mut scatter = scatters[index].clone();
                (
                    scatter.distance,
                    scatter.shrinks,
                    scatter.scale,
                    scatter.tints,
                    scatter.align,
                ) = Default::default();
                scatter.trunk = None;
                (
                    Step::Scatter(layers.len(), roads.clone(), scatter.into()),
                    Vec::new(),
                )
            }
            _ => {
                let rules = layers
                    .iter()
                    .zip(&self.images)
                    .map(|(layer, images)| (layer.rule, images[2].is_some()));
                (
                    Step::Tiles(rules.collect(), roads.clone()),
                    self.images
                        .iter()
                        .filter_map(|images| images[2].as_ref())
                        .collect(),
                )
            }
        }
    }

    /// Looks a part up, and else bakes it from the artefact of its source.
    pub(super) fn request<'a>(
        &'a self,
        context: &'a Context,
        part: Part,
        source: Option<ArtefactRef>,
    ) -> Piece<'a, Outcome> {
        let (step, files) = self.step(part);
        let label = self.label(part);
        let start = source
            .iter()
            .fold(Derivation::new(step.recipe(), &step), |own, source| {
                own.with("terrain", Some(Digest(source.hash.0)))
            });
        let finish = move |done: StepResult| {
            Ok(Outcome::Made(
                Request::Terrain(part),
                self.label(part),
                done.into(),
                None,
            ))
        };
        piece(label.clone(), context.lookup(), 0, move || {
            let digests = files
                .iter()
                .map(|path| context.tracker.digest(path))
                .collect::<Result<Vec<_>, _>>()?;
            let derivation = digests
                .into_iter()
                .fold(start.clone(), |own, digest| own.with("image", Some(digest)));
            Ok(match context.cache.find(&derivation) {
                Some(done) => Next::Result(finish(done)?),
                None if context.dry_run => {
                    Next::Result(Outcome::Pending(label, Cause::Missing(derivation)))
                }
                None => {
                    let sizes = files
                        .iter()
                        .map(|path| path.metadata().map_or(0, |file| file.len()));
                    let memory = step.memory(sizes.chain(source.map(|own| own.bytes)).sum());
                    // The key comes from the very bytes that are baked, whatever was looked up.
                    let load = move || {
                        let mut inputs = Vec::from_iter(
                            source
                                .map(|own| context.cache.bytes(&own))
                                .transpose()?
                                .map(Into::into),
                        );
                        let mut derivation = start;
                        for path in files {
                            let (content, bytes) = context.tracker.read(path)?;
                            derivation = derivation.with("image", Some(content));
                            inputs.push(bytes.into());
                        }
                        Ok((derivation, Task::Terrain(inputs, step)))
                    };
                    Next::Step(context.bake(label, memory, load, finish))
                }
            })
        })
    }

    /// The grid that its props stand on. Absent for stored heights that have no props, or whose steps have failed.
    pub(super) fn grid(&self, cooked: &Cooked, cache: &TieredCache) -> Result<Option<Grid>> {
        Ok(
            match (
                self.entry.terrain.heights,
                cooked.artefacts.get(&Request::Terrain(Part::Scatter(0))),
            ) {
                (Heights::Generated(grid, _), _) => Some(grid),
                (_, Some(regions)) => Some(Table::open(&cache.bytes(regions)?)?.grid),
                _ => None,
            },
        )
    }

    /// Fails if the player could not hold the props. What has failed already counts as nothing.
    pub(super) fn check_props(
        &self,
        plan: &Plan,
        cooked: &Cooked,
        cache: &TieredCache,
    ) -> Result<()> {
        let Some(grid) = self.grid(cooked, cache)? else {
            return Ok(());
        };
        let terrain = &self.entry.terrain;
        let scene = &plan.scenes[self.scene.0];
        let meshes = |scatter: usize| {
            let models = scene
                .file
                .models
                .iter()
                .zip(&scene.models)
                .filter(|own| own.0.scatter == Some(scatter));
            let counts: Vec<_> = models
                .filter_map(|own| {
                    Some(
                        cooked
                            .models
                            .get(own.1)?
                            .record
                            .uses()
                            .filter(|used| used.is_finest())
                            .count(),
                    )
                })
                .collect();
            counts.iter().sum::<usize>() as f64 / counts.len() as f64
        };
        terrain.check_props(&grid, meshes).map_err(|why| {
            anyhow!(
                "{}: line {}: {why}",
                self.scene.1.display(),
                self.entry.line
            )
        })
    }

    /// Points `terrain` and `ocean` at their artefacts, and returns those.
    pub(super) fn assemble(
        &self,
        terrain: &mut Terrain,
        ocean: &mut Option<Ocean>,
        artefacts: &HashMap<Request, ArtefactRef>,
    ) -> Vec<Asset> {
        let mut parts = self.parts();
        parts.retain(|&part| {
            part != Part::Fields || (self.entry.keeps_fields && self.entry.erosion.is_some())
        });
        for (index, &part) in (0..).zip(&parts) {
            match part {
                Part::Fields => terrain.fields = Some(index),
                Part::Tiles => terrain.heights = Heights::Stored(index),
                Part::Heightfields => terrain.heightfields = Some(index),
                Part::Scatter(own) => terrain.scatters[own..]
                    .iter_mut()
                    .for_each(|later| later.regions = Some(index)),
                Part::Bed => ocean.iter_mut().for_each(|ocean| ocean.bed = Some(index)),
            }
        }
        parts
            .into_iter()
            .map(|part| Asset {
                name: part.name(),
                artefact: artefacts[&Request::Terrain(part)],
            })
            .collect()
    }
}
