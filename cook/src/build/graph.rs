//! The step graph. Imports reveal the meshes and images to bake, and each is requested once,
//! however many models ask for it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_bake::proxy;
use cookhouse_bake::texture::{Convention, LayerKind, LayerParams};
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::Clip;
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::Slot;
use cookhouse_formats::shape::Shape;

use super::bodies::{self, Bodies, ShapeJob};
use super::cast::{self, RetargetJob};
use super::context::{Context, Next, Piece, piece};
use super::game::MediumJob;
use super::guesses::ImageAnalysis;
use super::import::{Imported, Keys, Work};
use super::plan::{ModelJob, Plan};
use super::record::ModelRecord;
use super::rules::ProjectRules;
use super::scheduler::{Scheduler, Stage};
use super::steps::{Cause, Finished, Origin, StepResult};
use super::task::{ImageParams, SHAPE_MEMORY_PER_BYTE, Task};
use super::terrain::Part;
use super::textures::{Examination, Examinations};
use super::{BuildReport, normal_maps, occluders};
use crate::Derivation;

/// A mesh collider that loses more than this share of its area gets a warning.
const NOTABLE_HOLES: f32 = 0.01;

/// An import's peak memory for each byte of its main file, roughly.
const IMPORT_MEMORY_PER_BYTE: u64 = 8;

/// An artefact that is wanted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Request {
    /// From data within a model, whose hash the import found.
    Keyed(Key),
    /// From an image file, whose hash is yet to be found.
    Image(PathBuf, ImageParams),
    /// A sound or a font.
    Medium(MediumJob),
    /// A part of the plan's terrain.
    Terrain(Part),
}

pub(super) struct CookedModel {
    pub(super) record: ModelRecord,
    pub(super) keys: Keys,
    /// By material and slot. An image that is missing has no entry.
    pub(super) textures: HashMap<(usize, Slot), Request>,
}

/// Everything that the steps made. It is complete if nothing failed.
#[derive(Default)]
pub(super) struct Cooked {
    /// By index in [`Plan::models`].
    pub(super) models: HashMap<usize, CookedModel>,
    /// The images that are inputs themselves, with their names.
    pub(super) images: Vec<(String, Request)>,
    /// For each scene, its environment map.
    pub(super) environments: Vec<Option<Request>>,
    /// The overlays' images, by scene and as in [`super::plan::SceneJob::layers`].
    pub(super) layers: HashMap<(usize, String, bool), Request>,
    /// The map and the normals of each of the terrain's layers.
    pub(super) ground: Vec<[Option<Request>; 2]>,
    pub(super) bodies: Bodies,
    /// Each mesh's proxy, if a scene has probe volumes.
    pub(super) proxies: HashMap<ContentHash, Key>,
    /// See [`cast::Cast::borrowed`].
    pub(super) borrowed: HashMap<(usize, u32, usize), Vec<(String, Key)>>,
    pub(super) artefacts: HashMap<Request, ArtefactRef>,
    pub(super) steps: Vec<Finished>,
    /// The steps that a dry run has left out, by label.
    pub(super) pending: Vec<(String, Cause)>,
}

impl Cooked {
    pub(super) fn model_mut(&mut self, model: usize) -> &mut CookedModel {
        self.models
            .get_mut(&model)
            .expect("a model is added before its textures are requested")
    }
}

pub(super) enum Outcome {
    /// With whether the cache had the import, though not all that lies in its file.
    Imported(usize, Box<Imported>, bool),
    /// With its label, and what is amiss with it.
    Made(Request, String, Box<StepResult>, Option<String>),
    /// What a step has seen in an image, with its label.
    Examined(Examination, ImageAnalysis, String, Box<StepResult>),
    Pending(String, Cause),
}

pub(super) struct Graph<'a, 'r> {
    pub(super) plan: &'a Plan,
    pub(super) context: &'a Context<'a>,
    pub(super) rules: &'a mut ProjectRules<'r>,
    pub(super) report: &'a mut BuildReport,
    pub(super) requested: HashSet<Request>,
    pub(super) examinations: Examinations,
    pub(super) new_steps: Vec<Piece<'a, Outcome>>,
    pub(super) cooked: Cooked,
}

pub(super) fn cook(
    plan: &Plan,
    context: &Context,
    rules: &mut ProjectRules,
    scheduler: &mut Scheduler,
    report: &mut BuildReport,
) -> Cooked {
    let (requested, examinations, new_steps, cooked) = Default::default();
    let mut graph = Graph {
        plan,
        context,
        rules,
        report,
        requested,
        examinations,
        new_steps,
        cooked,
    };
    for index in 0..plan.models.len() {
        graph.request_model(index);
    }
    for (index, scene) in plan.scenes.iter().enumerate() {
        for ((name, is_mask), path) in &scene.layers {
            let request = graph.request_layer(
                path,
                if *is_mask {
                    LayerKind::Mask
                } else {
                    LayerKind::Color
                },
            );
            graph
                .cooked
                .layers
                .insert((index, name.clone(), *is_mask), request);
        }
        let map = scene
            .environment_map
            .as_ref()
            .map(|path| graph.request_image(path, ImageParams::Environment));
        graph.cooked.environments.push(map);
        for (_, job) in scene.game.iter().flat_map(|game| &game.media) {
            if graph.requested.insert(Request::Medium(job.clone())) {
                graph.new_steps.push(job.clone().step(context));
            }
        }
    }
    graph.request_terrain();
    graph.run(scheduler);
    graph.list_waiting_textures();
    // Only now is it known which of a folder's images belong to its models.
    graph.request_loose_images();
    for job in plan.terrain.iter() {
        _ = graph
            .report
            .ok_or_fail(job.check_props(plan, &graph.cooked, context.cache))
    }
    graph
        .report
        .ok_or_fail(super::capacity::check_placements(plan, &graph.cooked));
    occluders::check(plan, &graph.cooked, context.cache, graph.report);
    let (bodies, shapes, unknown) = bodies::plan(plan, &graph.cooked, context.cache, graph.report);
    graph.cooked.bodies = bodies;
    for job in plan.terrain.iter().filter(|_| context.dry_run) {
        let waits = |part: &Part| !graph.requested.contains(&Request::Terrain(*part));
        graph.cooked.pending.extend(
            job.parts()
                .into_iter()
                .filter(waits)
                .map(|part| (job.label(part), Cause::Waits)),
        );
    }
    graph.cooked.pending.extend(
        unknown
            .into_iter()
            .map(|model| (shape_label(&plan.models[model]), Cause::Waits)),
    );
    for job in shapes {
        graph.request_shape(job);
    }
    let cast = cast::plan(plan, &graph.cooked, graph.report);
    graph.cooked.borrowed = cast.borrowed;
    graph
        .cooked
        .pending
        .extend(cast.unknown.into_iter().map(|label| (label, Cause::Waits)));
    for job in cast.jobs {
        graph.request_retarget(job);
    }
    if plan
        .scenes
        .iter()
        .any(|scene| !scene.file.boxes.volumes.is_empty())
    {
        for model in 0..plan.models.len() {
            graph.request_proxies(model);
        }
    }
    graph.run(scheduler);
    graph.cooked
}

fn shape_label(model: &ModelJob) -> String {
    format!("{}: shape", model.path.display())
}

impl<'a> Graph<'a, '_> {
    fn run(&mut self, scheduler: &mut Scheduler) {
        scheduler.run(std::mem::take(&mut self.new_steps), |outcome| {
            match outcome {
                Ok(Next::Result(outcome)) => self.add(outcome),
                Ok(Next::Step(next)) => self.new_steps.push(next),
                Err(error) => self.report.failed.push(format!("{error:#}")),
            }
            std::mem::take(&mut self.new_steps)
        });
    }

    fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Imported(index, imported, known) => self.add_model(index, *imported, known),
            Outcome::Made(request, label, done, warning) => {
                self.report.warnings.extend(warning);
                if let Request::Terrain(part) = request {
                    self.request_terrain_parts(Some(part), done.stored.artefact);
                }
                self.cooked
                    .artefacts
                    .extend(done.stored.artefact.map(|artefact| (request, artefact)));
                self.cooked.steps.push(Finished::new(label, &done, None));
            }
            Outcome::Examined(examination, finding, label, done) => {
                self.cooked.steps.push(Finished::new(label, &done, None));
                self.add_finding(examination, finding);
            }
            Outcome::Pending(label, cause) => self.cooked.pending.push((label, cause)),
        }
    }

    fn request_model(&mut self, index: usize) {
        let job = &self.plan.models[index];
        let context = self.context;
        let label = move || job.path.display().to_string();
        self.new_steps
            .push(piece(label(), context.lookup(), 0, move || {
                Ok(match context.find_import(job)? {
                    Ok(imported) => Next::Result(Outcome::Imported(index, imported.into(), true)),
                    Err(known) => {
                        let memory = job.path.metadata().map_or(0, |file| file.len())
                            * IMPORT_MEMORY_PER_BYTE;
                        let import = move || {
                            Ok(Next::Result(Outcome::Imported(
                                index,
                                context.import(job)?.into(),
                                known,
                            )))
                        };
                        Next::Step(piece(label(), Stage::Import, memory, import))
                    }
                })
            }));
    }

    fn add_model(
        &mut self,
        index: usize,
        Imported {
            record,
            done,
            list,
            keys,
            work,
        }: Imported,
        known: bool,
    ) {
        let job @ ModelJob { path, .. } = &self.plan.models[index];
        let context = self.context;
        let label = path.display().to_string();
        if context.dry_run && done.origin == Origin::Cooked {
            self.cooked.pending.push((
                label,
                if known {
                    Cause::Feeds
                } else {
                    Cause::Missing(done.stored.derivation)
                },
            ));
        } else {
            self.cooked.steps.push(Finished::new(label, &done, list));
        }
        for (key, what, work) in work {
            let request = Request::Keyed(key);
            let label = format!("{}: {what}", path.display());
            match work {
                _ if !self.requested.insert(request.clone()) => {}
                Work::Done(done) => self.add(Outcome::Made(request, label, done.into(), None)),
                Work::ToBake(derivation, _) if context.dry_run => {
                    self.add(Outcome::Pending(label, Cause::Missing(derivation)))
                }
                Work::ToBake(derivation, task) => {
                    let memory = task.memory();
                    let own = label.clone();
                    let finish =
                        move |done: StepResult| Ok(Outcome::Made(request, own, done.into(), None));
                    self.new_steps.push(context.bake(
                        label,
                        memory,
                        move || Ok((derivation, *task)),
                        finish,
                    ));
                }
            }
        }

        let mut warnings = record.warnings.clone();
        warnings.extend(keys.skeleton.iter().flat_map(|own| own.1.clone()));
        if record.meshes.is_empty() && !job.clips_only {
            warnings.push("the model has no triangles".into());
        }
        let variants: BTreeSet<&String> = record
            .uses()
            .flat_map(|used| used.variants.keys())
            .collect();
        let variant = &job.settings.material.variant;
        if !variant.is_empty() && !variants.is_empty() && !variants.contains(variant) {
            warnings.push(format!(
                "no material variant is named `{variant}`; there are {variants:?}"
            ));
        }
        self.cooked.models.insert(
            index,
            CookedModel {
                record,
                keys,
                textures: HashMap::new(),
            },
        );
        if !job.clips_only {
            warnings.extend(self.request_textures(index));
        }
        self.report.warnings.extend(
            warnings
                .iter()
                .map(|warning| format!("{}: {warning}", path.display())),
        );
    }

    fn request_layer(&mut self, path: &Path, kind: LayerKind) -> Request {
        let settings = self.plan.array_settings.clone().unwrap_or_default();
        self.request_image(
            path,
            ImageParams::Layer(LayerParams {
                side: settings.array_size.next_power_of_two(),
                kind,
                preset: settings.preset,
            }),
        )
    }

    fn request_terrain(&mut self) {
        self.request_terrain_parts(None, None);
        for [map, normal, _] in self.plan.terrain.iter().flat_map(|job| &job.images) {
            let map = map
                .as_ref()
                .map(|path| self.request_layer(path, LayerKind::Ground));
            let normal = normal.as_ref().map(|path| {
                let convention = self
                    .report
                    .ok_or_fail(normal_maps::of_layer(path, self.plan, self.rules));
                self.request_layer(
                    path,
                    LayerKind::Normal(convention.unwrap_or(Convention::Unknown)),
                )
            });
            self.cooked.ground.push([map, normal]);
        }
    }

    /// Those that are made from `source`, whose artefact has just turned up.
    fn request_terrain_parts(&mut self, source: Option<Part>, artefact: Option<ArtefactRef>) {
        let Some(job) = &self.plan.terrain else {
            return;
        };
        for part in job
            .parts()
            .into_iter()
            .filter(|&part| job.source(part) == source)
        {
            self.requested.insert(Request::Terrain(part));
            self.new_steps
                .push(job.request(self.context, part, artefact));
        }
    }

    fn request_shape(
        &mut self,
        ShapeJob {
            derivation,
            model,
            meshes,
            parts,
            params,
        }: ShapeJob,
    ) {
        let request = Request::Keyed(derivation.key());
        let context = self.context;
        let job = &self.plan.models[model];
        if !self.requested.insert(request.clone()) {
            return;
        }
        let finish = move |done: StepResult| {
            let bytes = done
                .stored
                .artefact
                .map(|artefact| context.cache.bytes(&artefact))
                .transpose()?
                .unwrap_or_default();
            let lost = Shape::open(&bytes.as_slice())?.info.dropped_area;
            let why = "of the collider is in triangles too small for Jolt; raise `collision.tolerance` or use `compound`";
            let warning = (lost > NOTABLE_HOLES)
                .then(|| format!("{}: {:.0}% {why}", job.path.display(), lost * 100.0));
            Ok(Outcome::Made(
                request,
                shape_label(job),
                done.into(),
                warning,
            ))
        };
        let memory = meshes.iter().map(|mesh| mesh.bytes).sum::<u64>() * SHAPE_MEMORY_PER_BYTE;
        let load = move || {
            let meshes = meshes
                .iter()
                .map(|mesh| Ok(context.cache.bytes(mesh)?.into()));
            Ok(Task::Shape(meshes.collect::<Result<_>>()?, parts, params))
        };
        self.find_or_bake(shape_label(job), derivation, memory, load, finish);
    }

    fn request_retarget(
        &mut self,
        RetargetJob {
            label,
            derivation,
            clip,
            source,
            rig,
            target,
            error,
        }: RetargetJob,
    ) {
        let request = Request::Keyed(derivation.key());
        let cache = self.context.cache;
        let own = label.clone();
        if self.requested.insert(request.clone()) {
            let load = move || {
                Ok(Task::Retarget(
                    Clip::open(&cache.bytes(&clip)?.as_slice())?.into(),
                    source,
                    rig,
                    target,
                    error,
                ))
            };
            self.find_or_bake(label, derivation, 0, load, move |done| {
                Ok(Outcome::Made(request, own, done.into(), None))
            });
        }
    }

    fn request_proxies(&mut self, model: usize) {
        let meshes = self
            .cooked
            .models
            .get(&model)
            .map(|own| own.keys.meshes.clone())
            .unwrap_or_default();
        for (index, key) in meshes.into_iter().enumerate() {
            let label = format!("{}: proxy {index}", self.plan.models[model].path.display());
            let Some(&mesh) = self.cooked.artefacts.get(&Request::Keyed(key)) else {
                self.cooked.pending.push((label, Cause::Waits));
                continue;
            };
            let derivation =
                Derivation::new(proxy::RECIPE, &()).with("mesh", Some(Digest(mesh.hash.0)));
            let request = Request::Keyed(derivation.key());
            let cache = self.context.cache;
            let own = label.clone();
            if self
                .cooked
                .proxies
                .insert(mesh.hash, derivation.key())
                .is_none()
            {
                let load = move || Ok(Task::Proxy(cache.bytes(&mesh)?.into()));
                let finish =
                    move |done: StepResult| Ok(Outcome::Made(request, own, done.into(), None));
                self.find_or_bake(label, derivation, mesh.bytes, load, finish);
            }
        }
    }

    /// A step that is made from other artefacts.
    fn find_or_bake(
        &mut self,
        label: String,
        derivation: Derivation,
        memory: u64,
        load: impl FnOnce() -> Result<Task> + Send + 'a,
        finish: impl FnOnce(StepResult) -> Result<Outcome> + Send + 'a,
    ) {
        let context = self.context;
        self.new_steps
            .push(piece(label.clone(), context.lookup(), 0, move || {
                Ok(match context.cache.find(&derivation) {
                    Some(done) => Next::Result(finish(done)?),
                    None if context.dry_run => {
                        Next::Result(Outcome::Pending(label, Cause::Missing(derivation)))
                    }
                    None => Next::Step(context.bake(
                        label,
                        memory,
                        move || Ok((derivation, load()?)),
                        finish,
                    )),
                })
            }));
    }
}
