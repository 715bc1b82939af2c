//! The step graph. Imports reveal the meshes and images to bake, and each is requested once,
//! however many models ask for it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use cookhouse_bake::shape;
use cookhouse_bake::texture::{TextureParams, Usage};
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::{Channel, Slot};
use cookhouse_formats::settings::TextureRole;
use cookhouse_formats::shape::Shape;
use cookhouse_importers::locate;

use super::artefact::{ImageRecipe, Made};
use super::bodies::{self, Bodies, ShapeJob};
use super::import::{Imported, Keys, Work};
use super::plan::{ImageJob, ModelJob, Plan, folder_of, identity};
use super::record::{ImageOrigin, Record, texture_params};
use super::rules::Rules;
use super::scheduler::{Scheduler, Stage, Step};
use super::{BuildReport, Cache, occluders};

/// A shape's peak memory for each byte of its meshes, roughly.
const SHAPE_MEMORY_PER_BYTE: u64 = 20;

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
    Image(PathBuf, ImageRecipe),
}

pub(super) struct CookedModel {
    pub(super) record: Record,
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
    pub(super) bodies: Bodies,
    pub(super) artefacts: HashMap<Request, ArtefactRef>,
}

enum Outcome<'a> {
    Imported(usize, Box<Imported>),
    Made(Request, Made),
    /// A shape, and what is amiss with it.
    Shaped(Key, Made, Option<String>),
    /// The cache lacks an image's artefact.
    Missed(Step<'a, Result<Outcome<'a>>>),
}

type GraphStep<'a> = Step<'a, Result<Outcome<'a>>>;

/// A step whose errors carry its label. Should a library panic on a damaged file, that fails this step alone.
fn step<'a>(
    label: String,
    stage: Stage,
    memory: u64,
    run: impl FnOnce() -> Result<Outcome<'a>> + Send + 'a,
) -> GraphStep<'a> {
    let caught = move || {
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(anyhow!("the file is damaged, or the cooker has a bug ({})", cause.unwrap_or("no cause is given")))
        })
    };
    Step { label: label.clone(), stage, memory, run: Box::new(move || caught().context(label)) }
}

struct Graph<'a> {
    plan: &'a Plan,
    cache: &'a Cache,
    rules: &'a mut Rules,
    report: &'a mut BuildReport,
    requested: HashSet<Request>,
    new_steps: Vec<GraphStep<'a>>,
    cooked: Cooked,
}

pub(super) fn cook(
    plan: &Plan,
    cache: &Cache,
    rules: &mut Rules,
    scheduler: &mut Scheduler,
    report: &mut BuildReport,
) -> Cooked {
    let mut graph = Graph {
        plan,
        cache,
        rules,
        report,
        requested: HashSet::new(),
        new_steps: Vec::new(),
        cooked: Cooked::default(),
    };
    for (index, job) in plan.models.iter().enumerate() {
        let memory = job.path.metadata().map_or(0, |file| file.len()) * IMPORT_MEMORY_PER_BYTE;
        let import = move || Ok(Outcome::Imported(index, Box::new(cache.import(job)?)));
        graph.new_steps.push(step(job.path.display().to_string(), Stage::Import, memory, import));
    }
    for scene in &plan.scenes {
        let map = scene.environment_map.as_ref().map(|path| graph.request_image(path, ImageRecipe::Environment));
        graph.cooked.environments.push(map);
    }
    graph.run(scheduler);
    // Only now is it known which of a folder's images belong to its models.
    graph.request_loose_images();
    occluders::check(plan, &graph.cooked, cache, graph.report);
    let (bodies, shapes) = bodies::plan(plan, &graph.cooked, graph.report);
    graph.cooked.bodies = bodies;
    shapes.into_iter().for_each(|job| graph.request_shape(job));
    graph.run(scheduler);
    graph.cooked
}

impl<'a> Graph<'a> {
    fn run(&mut self, scheduler: &mut Scheduler) {
        scheduler.run(std::mem::take(&mut self.new_steps), |outcome| {
            match outcome {
                Ok(Outcome::Imported(index, imported)) => self.add_model(index, *imported),
                Ok(Outcome::Made(request, made)) => self.add_artefact(request, made),
                Ok(Outcome::Shaped(key, made, warning)) => {
                    self.report.warnings.extend(warning);
                    self.add_artefact(Request::Keyed(key), made);
                }
                Ok(Outcome::Missed(bake)) => self.new_steps.push(bake),
                Err(error) => self.report.failed.push(format!("{error:#}")),
            }
            std::mem::take(&mut self.new_steps)
        });
    }

    fn count(&mut self, cached: bool) {
        *(if cached { &mut self.report.cached } else { &mut self.report.cooked }) += 1;
    }

    fn add_artefact(&mut self, request: Request, made: Made) {
        self.count(made.cached);
        self.cooked.artefacts.insert(request, made.artefact);
    }

    fn add_model(&mut self, index: usize, Imported { record, cached, keys, work }: Imported) {
        self.count(cached);
        let (job @ ModelJob { path, .. }, cache) = (&self.plan.models[index], self.cache);
        for (key, what, work) in work {
            match work {
                _ if !self.requested.insert(Request::Keyed(key)) => {}
                Work::Done(made) => self.add_artefact(Request::Keyed(key), made),
                Work::ToBake { memory, bake } => {
                    let run = move || Ok(Outcome::Made(Request::Keyed(key), cache.keep(key, &bake()?)?));
                    self.new_steps.push(step(format!("{}: {what}", path.display()), Stage::Bake, memory, run));
                }
            }
        }

        let mut warnings = record.warnings.clone();
        if record.meshes.is_empty() {
            warnings.push("the model has no triangles".into());
        }
        let variants: BTreeSet<&String> = record.uses().flat_map(|used| used.variants.keys()).collect();
        let variant = &job.settings.material.variant;
        if !variant.is_empty() && !variants.is_empty() && !variants.contains(variant) {
            warnings.push(format!("no material variant is named `{variant}`; there are {variants:?}"));
        }
        let textures = self.request_textures(job, &record, &mut warnings);
        self.report.warnings.extend(warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.cooked.models.insert(index, CookedModel { record, keys, textures });
    }

    fn request_textures(
        &mut self,
        job: &ModelJob,
        record: &Record,
        warnings: &mut Vec<String>,
    ) -> HashMap<(usize, Slot), Request> {
        let (mut textures, mut files) = (HashMap::new(), HashMap::new());
        for (material, slot, (_, origin)) in record.slots() {
            let recipe = |settings| ImageRecipe::Texture(texture_params(&record.materials[material], slot, settings));
            let request = match origin {
                ImageOrigin::Embedded(content) => Request::Keyed(recipe(&job.settings.texture).key(Digest(content.0))),
                ImageOrigin::File(reference) => {
                    let found = files.entry(reference).or_insert_with(|| {
                        let Some(file) = locate(folder_of(&job.path), reference) else {
                            warnings.push(format!("the texture `{reference}` is missing"));
                            return None;
                        };
                        let settings = self
                            .rules
                            .of(&file)
                            .and_then(|[_, own]| self.rules.settings(&[&job.layers[..], &own].concat()));
                        Some((file, self.report.note(settings)?.texture))
                    });
                    let Some((file, settings)) = found else { continue };
                    self.request_image(file, recipe(settings))
                }
            };
            textures.insert((material, slot), request);
        }
        textures
    }

    fn request_shape(&mut self, ShapeJob { key, model, meshes, parts, params }: ShapeJob) {
        if !self.requested.insert(Request::Keyed(key)) {
            return;
        }
        let (cache, path) = (self.cache, self.plan.models[model].path.display());
        let memory = meshes.iter().map(|mesh| mesh.bytes).sum::<u64>() * SHAPE_MEMORY_PER_BYTE;
        self.new_steps.push(step(path.to_string(), Stage::Bake, memory, move || {
            let bake = || {
                let meshes = meshes.iter().map(|mesh| cache.bytes(mesh)).collect::<Result<Vec<_>>>()?;
                cache.keep(key, &shape::bake(&meshes, &parts, &params)?)
            };
            let made = cache.find(key).map_or_else(bake, Ok)?;
            let lost = Shape::open(&cache.bytes(&made.artefact)?.as_slice())?.info.dropped_area;
            let why =
                "of the collider is in triangles too small for Jolt; raise `collision.tolerance` or use `compound`";
            Ok(Outcome::Shaped(
                key,
                made,
                (lost > NOTABLE_HOLES).then(|| format!("{path}: {:.0}% {why}", lost * 100.0)),
            ))
        }));
    }

    fn request_image(&mut self, path: &Path, recipe: ImageRecipe) -> Request {
        let request = Request::Image(identity(path), recipe);
        if self.requested.insert(request.clone()) {
            let (cache, path, wanted) = (self.cache, path.to_owned(), request.clone());
            let label = path.display().to_string();
            self.new_steps.push(step(label.clone(), Stage::Import, 0, move || {
                Ok(match cache.probe_image(&path, recipe)? {
                    Ok(made) => Outcome::Made(wanted, made),
                    Err(memory) => {
                        let bake = move || Ok(Outcome::Made(wanted, cache.bake_image(&path, recipe)?));
                        Outcome::Missed(step(label, Stage::Bake, memory, bake))
                    }
                })
            }));
        }
        request
    }

    fn request_loose_images(&mut self) {
        let files = self.requested.iter().filter_map(|request| match request {
            Request::Image(path, _) => Some(path.clone()),
            Request::Keyed(_) => None,
        });
        let used: HashSet<PathBuf> = files.collect();
        let unused = |image: &&ImageJob| !(image.in_folder && used.contains(&identity(&image.path)));
        for image in self.plan.images.iter().filter(unused) {
            let settings = self.rules.of(&image.path).and_then(|layers| self.rules.settings(&layers.concat()));
            let Some(settings) = self.report.note(settings).map(|all| all.texture) else { continue };
            let usage = match settings.role {
                TextureRole::Color => Usage::Color { alpha: true },
                TextureRole::Normal => Usage::Normal,
                TextureRole::Mask => Usage::Mask(Channel::Red),
                TextureRole::Hdr => Usage::Hdr,
                _ => Usage::ColorOrHdr { alpha: true },
            };
            let params = TextureParams::new(usage, settings.alpha_cutoff, &settings);
            let request = self.request_image(&image.path, ImageRecipe::Texture(params));
            self.cooked.images.push((image.name.clone(), request));
        }
    }
}
