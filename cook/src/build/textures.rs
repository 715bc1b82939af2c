//! Requests the textures of a model's materials, and of the images that are inputs themselves.
//!
//! How an FBX or MTL material's colour and opacity are cooked depends on what those images hold. Such a material
//! waits until a step has examined them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use cookhouse_bake::opacity;
use cookhouse_bake::texture::{TextureParams, Usage};
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;
use cookhouse_formats::scene::{Channel, Slot};
use cookhouse_formats::settings::{CookSettings, TextureRole};

use super::cache::StepOutput;
use super::context::{Context, Next, Piece, piece};
use super::graph::{Graph, Outcome, Request};
use super::guesses::{ImageAnalysis, OPACITY_SLOTS, channel_to_examine};
use super::plan::ImageJob;
use super::record::{ImageOrigin, decoding, texture_params};
use super::scheduler::Stage;
use super::steps::{Cause, Origin, StepResult};
use super::stopwatch::Stopwatch;
use super::task::{ImageParams, Task, image_memory};
use crate::Derivation;

/// An image file that a model names.
struct ImageFile {
    path: PathBuf,
    /// One name for the file, however it was reached.
    identity: PathBuf,
    /// The model's, under the project's rules for the image.
    settings: CookSettings,
}

/// A question about an image: its identity, and the channel to look at.
pub(super) type Examination = (PathBuf, Channel);

/// A material that is settled by its image files.
struct Unsettled {
    model: usize,
    material: usize,
    /// For each of [`OPACITY_SLOTS`] that has a file.
    files: [Option<Rc<ImageFile>>; 2],
}

/// The examinations that have been requested.
#[derive(Default)]
pub(super) struct Examinations {
    answered: HashMap<Examination, ImageAnalysis>,
    /// Each that is under way, with the materials that wait for it.
    awaited: HashMap<Examination, Vec<Unsettled>>,
}

impl Graph<'_, '_> {
    /// Requests the textures of a model that has just been added, and returns warnings.
    pub(super) fn request_textures(&mut self, model: usize) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut files: HashMap<u32, Option<Rc<ImageFile>>> = HashMap::new();
        for material in 0..self.cooked.models[&model].record.materials.len() {
            let record = &self.cooked.models[&model].record;
            let waits = record.depends_on_image_files(material);
            let mut unsettled = Unsettled {
                model,
                material,
                files: Default::default(),
            };
            for (slot, texture) in record.materials[material].textures.clone() {
                let file = match self.cooked.models[&model].record.images[texture.texture as usize]
                    .1
                    .clone()
                {
                    ImageOrigin::Embedded(content) => {
                        self.use_embedded(model, material, slot, content);
                        continue;
                    }
                    ImageOrigin::File(reference) => {
                        let find = || self.find_image(model, &reference, &mut warnings);
                        files.entry(texture.texture).or_insert_with(find).clone()
                    }
                };
                match (OPACITY_SLOTS.iter().position(|&other| other == slot), file) {
                    (Some(index), file) if waits => unsettled.files[index] = file,
                    (_, Some(file)) => self.use_file(model, material, slot, &file),
                    (_, None) => {}
                }
            }
            if waits {
                self.settle_or_wait(unsettled);
            }
        }
        warnings
    }

    fn find_image(
        &mut self,
        model: usize,
        reference: &str,
        warnings: &mut Vec<String>,
    ) -> Option<Rc<ImageFile>> {
        let job = &self.plan.models[model];
        let Some(path) = self
            .report
            .ok_or_fail(self.context.tracker.model_image(job, reference, warnings))?
        else {
            warnings.push(format!("the texture `{reference}` is missing"));
            return None;
        };
        let rules = self.rules.of(&path);
        let settings = rules
            .and_then(|[_, of_image]| self.rules.settings(&[&job.layers[..], &of_image].concat()));
        let settings = self.report.ok_or_fail(settings)?;
        Some(Rc::new(ImageFile {
            identity: self.context.tracker.identity(&path),
            path,
            settings,
        }))
    }

    /// The import has requested the texture already.
    fn use_embedded(&mut self, model: usize, material: usize, slot: Slot, content: ContentHash) {
        let settings = &self.plan.models[model].settings.texture;
        let cooked = self.cooked.model_mut(model);
        let recipe = ImageParams::Texture(texture_params(&cooked.record, material, slot, settings));
        cooked.textures.insert(
            (material, slot),
            Request::Keyed(recipe.derivation(Digest(content.0)).key()),
        );
    }

    fn use_file(&mut self, model: usize, material: usize, slot: Slot, file: &ImageFile) {
        let record = &self.cooked.models[&model].record;
        let recipe = ImageParams::Texture(texture_params(
            record,
            material,
            slot,
            &file.settings.texture,
        ));
        let request = self.request_image(&file.path, recipe);
        self.cooked
            .model_mut(model)
            .textures
            .insert((material, slot), request);
    }

    fn settle_or_wait(&mut self, unsettled: Unsettled) {
        let Unsettled {
            model, material, ..
        } = unsettled;
        let files = unsettled.files.clone();
        let job = &self.plan.models[model];
        // The rules for the image that gives the opacity count for the whole material.
        let settings = &files
            .iter()
            .flatten()
            .last()
            .map_or(&job.settings, |file| &file.settings)
            .material;
        let record = &self.cooked.models[&model].record;
        let mut findings = [None; 2];
        for (index, file) in files.iter().enumerate() {
            let Some(file) = file.as_ref().filter(|_| !record.is_explicit) else {
                continue;
            };
            let channel =
                channel_to_examine(&record.materials[material], OPACITY_SLOTS[index], settings);
            let is_color_map = files[0]
                .as_ref()
                .is_some_and(|color| color.identity == file.identity);
            let channel = if is_color_map && channel == Channel::Coverage {
                Channel::Alpha
            } else {
                channel
            };
            let examination = (file.identity.clone(), channel);
            findings[index] = self.examinations.answered.get(&examination).copied();
            if findings[index].is_none() {
                let waiting = self
                    .examinations
                    .awaited
                    .entry(examination.clone())
                    .or_default();
                if waiting.is_empty() {
                    self.new_steps.push(examination_step(
                        self.context,
                        file.path.clone(),
                        examination,
                    ));
                }
                waiting.push(unsettled);
                return;
            }
        }
        self.cooked
            .model_mut(model)
            .record
            .settle(material, findings, settings);
        for (slot, file) in OPACITY_SLOTS.into_iter().zip(&files) {
            let is_kept = self.cooked.models[&model].record.materials[material]
                .textures
                .contains_key(&slot);
            if is_kept && let Some(file) = file {
                self.use_file(model, material, slot, file);
            }
        }
    }

    pub(super) fn add_finding(&mut self, examination: Examination, finding: ImageAnalysis) {
        let waiting = self
            .examinations
            .awaited
            .remove(&examination)
            .unwrap_or_default();
        self.examinations.answered.insert(examination, finding);
        for unsettled in waiting {
            self.settle_or_wait(unsettled);
        }
    }

    /// The files whose textures have not been requested, as an examination has failed or was left out of a dry run.
    fn waiting_files(&self) -> impl Iterator<Item = &ImageFile> {
        let materials = self.examinations.awaited.values().flatten();
        materials
            .flat_map(|unsettled| unsettled.files.iter().flatten())
            .map(Rc::as_ref)
    }

    /// Lists those textures in a dry run.
    pub(super) fn list_waiting_textures(&mut self) {
        let labels: HashSet<String> = self
            .waiting_files()
            .map(|file| file.path.display().to_string())
            .collect();
        self.cooked
            .pending
            .extend(labels.into_iter().map(|label| (label, Cause::Waits)));
    }

    pub(super) fn request_image(&mut self, path: &Path, recipe: ImageParams) -> Request {
        let request = Request::Image(self.context.tracker.identity(path), recipe);
        if self.requested.insert(request.clone()) {
            self.new_steps.push(image_step(
                self.context,
                path.to_owned(),
                recipe,
                request.clone(),
            ));
        }
        request
    }

    /// The identities of the files that a model, a scene or the terrain uses.
    fn used_images(&self) -> HashSet<PathBuf> {
        let mut used: HashSet<PathBuf> = self
            .waiting_files()
            .map(|file| file.identity.clone())
            .collect();
        used.extend(
            self.examinations
                .answered
                .keys()
                .map(|(identity, _)| identity.clone()),
        );
        for request in &self.requested {
            if let Request::Image(identity, _) = request {
                used.insert(identity.clone());
            }
        }
        if let Some(job) = &self.plan.terrain {
            let paths = job
                .images
                .iter()
                .flatten()
                .chain([&job.heightmap])
                .flatten();
            used.extend(paths.map(|path| self.context.tracker.identity(path)));
        }
        used
    }

    pub(super) fn request_loose_images(&mut self) {
        let used = self.used_images();
        let tracker = self.context.tracker;
        let unused =
            |image: &&ImageJob| !(image.in_folder && used.contains(&tracker.identity(&image.path)));
        for image in self.plan.images.iter().filter(unused) {
            let settings = self
                .rules
                .of(&image.path)
                .and_then(|layers| self.rules.settings(&layers.concat()));
            let Some(settings) = self.report.ok_or_fail(settings).map(|all| all.texture) else {
                continue;
            };
            let usage = match settings.role {
                TextureRole::Color => Usage::Color { alpha: true },
                TextureRole::Normal => Usage::Normal,
                TextureRole::Mask => Usage::Mask(Channel::Red),
                TextureRole::Hdr => Usage::Hdr,
                _ => Usage::ColorOrHdr { alpha: true },
            };
            let params = TextureParams::of_input(usage, &image.name, &settings);
            let request = self.request_image(&image.path, ImageParams::Texture(params));
            self.cooked.images.push((image.name.clone(), request));
        }
    }
}

fn image_step<'a>(
    context: &'a Context,
    path: PathBuf,
    recipe: ImageParams,
    request: Request,
) -> Piece<'a, Outcome> {
    let label = path.display().to_string();
    piece(label.clone(), context.lookup(), 0, move || {
        let derivation = recipe.derivation(context.tracker.digest(&path)?);
        let made_label = label.clone();
        let finish =
            move |done: StepResult| Ok(Outcome::Made(request, made_label, done.into(), None));
        Ok(match context.cache.find(&derivation) {
            Some(done) => Next::Result(finish(done)?),
            None if context.dry_run => {
                Next::Result(Outcome::Pending(label, Cause::Missing(derivation)))
            }
            None => {
                let memory = image_memory(&std::fs::read(&path)?);
                // The key comes from the very bytes that are baked, whatever was looked up.
                let load = move || {
                    let (content, bytes) = context.tracker.read(&path)?;
                    Ok((
                        recipe.derivation(content),
                        Task::Image(bytes.into(), recipe),
                    ))
                };
                Next::Step(context.bake(label, memory, load, finish))
            }
        })
    })
}

/// Its errors name the file alone, as those of the texture would.
fn examination_step<'a>(
    context: &'a Context,
    path: PathBuf,
    examination: Examination,
) -> Piece<'a, Outcome> {
    let channel = examination.1;
    let file_name = path.display().to_string();
    let label = format!("{file_name}: opacity");
    let derivation = move |content| {
        Derivation::new(
            opacity::RECIPE,
            &format_args!("{channel:?}, {}", decoding()),
        )
        .with("image", Some(content))
    };
    piece(file_name.clone(), context.lookup(), 0, move || {
        let wanted = derivation(context.tracker.digest(&path)?);
        let found = context.cache.find(&wanted);
        if found.is_none() && context.dry_run {
            return Ok(Next::Result(Outcome::Pending(
                label,
                Cause::Missing(wanted),
            )));
        }
        let finish = move |done: StepResult| -> Result<Next<'a, Outcome>> {
            let finding = rmp_serde::from_slice(&done.stored.data)?;
            Ok(Next::Result(Outcome::Examined(
                examination,
                finding,
                label,
                done.into(),
            )))
        };
        if let Some(done) = found {
            return finish(done);
        }
        let memory = image_memory(&std::fs::read(&path)?);
        Ok(Next::Step(piece(
            file_name,
            Stage::Bake,
            memory,
            move || {
                let watch = Stopwatch::start();
                let (content, bytes) = context.tracker.read(&path)?;
                let finding = ImageAnalysis {
                    content: ContentHash(content.0),
                    opacity: opacity::examine(&bytes, channel)?,
                };
                let data = StepOutput::Data(rmp_serde::to_vec_named(&finding)?);
                finish(context.cache.store(
                    derivation(content),
                    data,
                    watch.stop(),
                    Origin::Cooked,
                )?)
            },
        )))
    })
}
