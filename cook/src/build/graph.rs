//! The step graph. Imports reveal the meshes and images to bake, and each is requested once,
//! however many models ask for it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cookhouse_bake::texture::Usage;
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::Channel;
use cookhouse_formats::settings::TextureRole;
use cookhouse_importers::locate;

use super::artefact::{ImageRecipe, Made};
use super::import::{ImageOrigin, Imported, Record, Work};
use super::plan::{Plan, folder_of, identity};
use super::scheduler::{Scheduler, Stage, Step};
use super::{BuildReport, Cache};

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
    pub(super) meshes: Vec<Request>,
    /// By image and usage. An image that is missing has no entry.
    pub(super) textures: HashMap<(u32, Usage), Request>,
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
    pub(super) artefacts: HashMap<Request, ArtefactRef>,
}

enum Outcome<'a> {
    Imported(usize, Box<Imported>),
    Made(Request, Made),
    /// The cache lacks an image's artefact.
    Missed(Step<'a, Result<Outcome<'a>>>),
}

type GraphStep<'a> = Step<'a, Result<Outcome<'a>>>;

/// A step whose errors carry its label.
fn step<'a>(
    label: String,
    stage: Stage,
    memory: u64,
    run: impl FnOnce() -> Result<Outcome<'a>> + Send + 'a,
) -> GraphStep<'a> {
    Step { label: label.clone(), stage, memory, run: Box::new(move || run().context(label)) }
}

struct Graph<'a> {
    plan: &'a Plan,
    cache: &'a Cache,
    report: &'a mut BuildReport,
    requested: HashSet<Request>,
    new_steps: Vec<GraphStep<'a>>,
    cooked: Cooked,
}

pub(super) fn cook(plan: &Plan, cache: &Cache, scheduler: &mut Scheduler, report: &mut BuildReport) -> Cooked {
    let mut graph =
        Graph { plan, cache, report, requested: HashSet::new(), new_steps: Vec::new(), cooked: Cooked::default() };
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
    graph.run(scheduler);
    graph.cooked
}

impl<'a> Graph<'a> {
    fn run(&mut self, scheduler: &mut Scheduler) {
        scheduler.run(std::mem::take(&mut self.new_steps), |outcome| {
            match outcome {
                Ok(Outcome::Imported(index, imported)) => self.add_model(index, *imported),
                Ok(Outcome::Made(request, made)) => self.add_artefact(request, made),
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

    fn add_model(&mut self, index: usize, Imported { record, cached, mesh_keys, work }: Imported) {
        self.count(cached);
        let (path, cache) = (&self.plan.models[index].path, self.cache);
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
        let mut textures = HashMap::new();
        for (image, usage) in record.image_uses() {
            let recipe = ImageRecipe::Texture(usage);
            let request = match &record.images[image as usize].1 {
                ImageOrigin::Embedded(content) => Request::Keyed(recipe.key(Digest(content.0))),
                ImageOrigin::File(reference) => {
                    let Some(file) = locate(folder_of(path), reference) else {
                        warnings.push(format!("the texture `{reference}` is missing"));
                        continue;
                    };
                    self.request_image(&file, recipe)
                }
            };
            textures.insert((image, usage), request);
        }
        self.report.warnings.extend(warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        let meshes = mesh_keys.into_iter().map(Request::Keyed).collect();
        self.cooked.models.insert(index, CookedModel { record, meshes, textures });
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
        let usage = match self.plan.settings.texture.role {
            TextureRole::Normal => Usage::Normal,
            TextureRole::Mask => Usage::Mask(Channel::Red),
            _ => Usage::Color { alpha: true },
        };
        for image in self.plan.images.iter().filter(|image| !(image.in_folder && used.contains(&identity(&image.path))))
        {
            let request = self.request_image(&image.path, ImageRecipe::Texture(usage));
            self.cooked.images.push((image.name.clone(), request));
        }
    }
}
