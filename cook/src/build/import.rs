//! The import step: a model file into its [`ModelRecord`], and the steps that it needs.
//!
//! A result is stored under a key that covers the model and every file that its import read or looked for.
//! Which those are is stored under the key of the model alone.

use std::collections::HashSet;
use std::mem::take;

use anyhow::Result;
use cookhouse_bake::{Recipe, clip, mesh, opacity};
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::ContentHash;
use cookhouse_formats::settings::MaterialSettings;
use cookhouse_importers::{self as importers, Files, Format, ImageSource, Model};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::StepOutput;
use super::context::Context;
use super::plan::ModelJob;
use super::record::{self, ImageOrigin, ModelRecord, texture_params};
use super::steps::{Origin, StepResult};
use super::stopwatch::Stopwatch;
use super::task::{HashedSkeleton, ImageParams, Task};
use super::tracker::SourceTracker;
use crate::records::Derivation;

const RECIPE: Recipe = Recipe {
    name: "import",
    version: importers::RECIPE_VERSION,
    tools: importers::LIBRARIES,
};

/// What the cache holds under the key of a model file's own content.
#[derive(Serialize, Deserialize)]
enum Entry {
    /// The import read no other file.
    Whole(Box<ModelRecord>),
    /// The import asked these. The record is under a key that covers their answers too.
    Reads(Vec<Read>),
}

/// What an import has asked about another file, by the model's reference to it.
#[derive(Serialize, Deserialize)]
enum Read {
    /// What is in this buffer or library?
    Content(String),
    /// Is this UDIM tile there?
    Tile(String),
}

impl Read {
    fn reference(&self) -> &str {
        match self {
            Self::Content(reference) | Self::Tile(reference) => reference,
        }
    }
}

/// A step whose source lies within the model file.
pub(super) enum Work {
    Done(StepResult),
    ToBake(Derivation, Box<Task>),
}

/// The steps for a model's lists and embedded images, with their labels.
pub(super) type WorkList = Vec<(Key, String, Work)>;

/// The key of each entry in a record's lists.
#[derive(Default)]
pub(super) struct Keys {
    pub(super) meshes: Vec<Key>,
    pub(super) deformables: Vec<Key>,
    pub(super) clips: Vec<Key>,
    /// What those are cooked for, and what is wrong in the roles that the settings give it.
    pub(super) skeleton: Option<(HashedSkeleton, Vec<String>)>,
}

pub(super) struct Imported {
    pub(super) record: ModelRecord,
    pub(super) done: StepResult,
    /// The key of the list of other files, if it read any.
    pub(super) list: Option<Key>,
    pub(super) keys: Keys,
    pub(super) work: WorkList,
}

fn own_derivation(job: &ModelJob, content: Digest) -> Derivation {
    let mut parameters = format!(
        "{}, record {}, skeleton {}",
        job.format.name(),
        record::VERSION,
        clip::RECIPE.version
    );
    let MaterialSettings {
        udim,
        opacity_channel,
        ..
    } = job.settings.material;
    parameters += &format!(", udim: {udim}, contacts {}", mesh::RECIPE.version);
    if job.format != Format::Gltf {
        let version = opacity::RECIPE.version;
        parameters += &format!(
            ", opacity_channel: {opacity_channel:?}, opacity {version}, {}",
            record::decoding()
        );
    }
    Derivation::new(RECIPE, &format_args!("{parameters}")).with("model", Some(content))
}

/// The answer to [`Read::Tile`]. Only that it is there shapes the import. A tile that cannot be used counts, and fails
/// the build when its texture is requested.
fn tile_presence(tracker: &SourceTracker, job: &ModelJob, reference: &str) -> Option<Digest> {
    let is_missing = tracker
        .model_image(job, reference, &mut Vec::new())
        .is_ok_and(|file| file.is_none());
    (!is_missing).then_some(Digest([0; 32]))
}

/// Serves an importer's reads, and notes each, absent files included.
struct Recorder<'a> {
    tracker: &'a SourceTracker,
    job: &'a ModelJob,
    reads: Vec<(Read, Option<Digest>)>,
}

impl Files for Recorder<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        let path = self
            .tracker
            .model_data(self.job, reference)
            .map_err(std::io::Error::other)?;
        let file = path.map(|path| self.tracker.read(&path)).transpose()?;
        self.reads.push((
            Read::Content(reference.to_owned()),
            file.as_ref().map(|file| file.0),
        ));
        Ok(file.map(|file| file.1))
    }

    fn has_tile(&mut self, reference: &str) -> bool {
        if !self.job.settings.material.udim {
            return false;
        }
        let presence = tile_presence(self.tracker, self.job, reference);
        self.reads
            .push((Read::Tile(reference.to_owned()), presence));
        presence.is_some()
    }
}

/// Takes a step's source out of the model.
type Take<'a> = Box<dyn FnOnce(&mut Model) -> Option<Task> + 'a>;

impl Context<'_> {
    /// The model and all its steps from the caches; or else whether the import alone was there.
    pub(super) fn find_import(&self, job: &ModelJob) -> Result<Result<Imported, bool>> {
        let Some((mut record, done, list)) = self.find_record(job, self.tracker.digest(&job.path)?)
        else {
            return Ok(Err(false));
        };
        record.resolve_embedded_materials(&job.settings.material);
        Ok(self
            .list_work(job, &record, None)
            .map(|(keys, work)| Imported {
                record,
                done,
                list,
                keys,
                work,
            })
            .ok_or(true))
    }

    /// The key comes from the very bytes that are imported, whatever was looked up.
    pub(super) fn import(&self, job: &ModelJob) -> Result<Imported> {
        let watch = Stopwatch::start();
        let (content, bytes) = self.tracker.read(&job.path)?;
        let mut recorder = Recorder {
            tracker: self.tracker,
            job,
            reads: Vec::new(),
        };
        let model = importers::import(job.format, &bytes, &mut recorder)?;
        drop(bytes);
        let mut record = ModelRecord::of(&model, job.format, &job.settings.material);
        let own = own_derivation(job, content);
        let keep = |derivation, entry: Entry, seconds| {
            self.cache.store(
                derivation,
                StepOutput::Data(rmp_serde::to_vec_named(&entry)?),
                seconds,
                Origin::Cooked,
            )
        };
        let whole = recorder
            .reads
            .iter()
            .fold(own.clone(), |all, (read, answer)| {
                all.with(read.reference(), *answer)
            });
        let done = keep(whole, Entry::Whole(Box::new(record.clone())), watch.stop())?;
        let names: Vec<Read> = recorder.reads.into_iter().map(|read| read.0).collect();
        let list = (!names.is_empty())
            .then(|| keep(own, Entry::Reads(names), 0.0))
            .transpose()?
            .map(|list| list.key);
        record.resolve_embedded_materials(&job.settings.material);
        let (keys, work) = self
            .list_work(job, &record, Some(model))
            .expect("the model is the source of every step");
        Ok(Imported {
            record,
            done,
            list,
            keys,
            work,
        })
    }

    fn find_record(
        &self,
        job: &ModelJob,
        content: Digest,
    ) -> Option<(ModelRecord, StepResult, Option<Key>)> {
        let entry = |derivation: &Derivation| {
            self.cache.find(derivation).and_then(|done| {
                Some((
                    rmp_serde::from_slice::<Entry>(&done.stored.data).ok()?,
                    done,
                ))
            })
        };
        let mut derivation = own_derivation(job, content);
        let mut list = None;
        let mut found = entry(&derivation)?;
        if let (Entry::Reads(reads), done) = &found {
            for read in reads {
                let answer = match read {
                    Read::Content(reference) => {
                        let file = self.tracker.model_data(job, reference).ok()?;
                        file.map(|path| self.tracker.digest(&path))
                            .transpose()
                            .ok()?
                    }
                    Read::Tile(reference) => tile_presence(self.tracker, job, reference),
                };
                derivation = derivation.with(read.reference(), answer);
            }
            list = Some(done.key);
            found = entry(&derivation)?;
        }
        match found {
            (Entry::Whole(record), done) => Some((*record, done, list)),
            (Entry::Reads(_), _) => None,
        }
    }

    /// Looks up each step within the model. Without `model`, a miss gives `None`: the file has to be
    /// imported again, as bulk source data is not cached.
    fn list_work<'r>(
        &self,
        job: &ModelJob,
        record: &'r ModelRecord,
        mut model: Option<Model>,
    ) -> Option<(Keys, WorkList)> {
        let mut keys = Keys::default();
        let mut derivations = Vec::new();
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        let mut add = |derivation: Derivation, label: String, source: Take<'r>| {
            let key = derivation.key();
            if seen.insert(key) {
                derivations.push(derivation);
                sources.push((key, label, source));
            }
            key
        };
        let of = |recipe, params: &dyn std::fmt::Debug, content: &ContentHash| {
            Derivation::new(recipe, &params).with("data in the model", Some(Digest(content.0)))
        };
        let label = |kind: &str, index: usize, name: &str| {
            if name.is_empty() {
                format!("{kind} {index}")
            } else {
                format!("{kind} `{name}`")
            }
        };
        let [mesh_params, deformable_params] = if job.clips_only {
            Default::default()
        } else {
            record.mesh_params(&job.settings.mesh)
        };
        for (index, ((name, content), params)) in record.meshes.iter().zip(mesh_params).enumerate()
        {
            let derivation = of(mesh::RECIPE, &params, content);
            let source = move |model: &mut Model| {
                Some(Task::Mesh(take(&mut model.meshes[index]).into(), params))
            };
            keys.meshes.push(add(
                derivation,
                label("mesh", index, name),
                Box::new(source),
            ));
        }
        for (index, ((name, content), params)) in
            record.deformables.iter().zip(deformable_params).enumerate()
        {
            let derivation = of(mesh::DEFORMABLE_RECIPE, &params, content);
            let source = move |model: &mut Model| {
                let (source, moves) = take(&mut model.deformables[index]);
                Some(Task::Deformable(source.into(), moves, params))
            };
            keys.deformables.push(add(
                derivation,
                label("deformable mesh", index, name),
                Box::new(source),
            ));
        }
        keys.skeleton = record.skeleton(&job.settings.animation.bones);
        for (index, (name, content)) in record.clips.iter().enumerate() {
            let rigging = keys.skeleton.as_ref()?.0.clone();
            let error = job.settings.animation.error;
            let derivation = of(clip::RECIPE, &format_args!("error: {error:?}"), content)
                .with("skeleton", Some(rigging.digest));
            let source = move |model: &mut Model| {
                Some(Task::Clip(
                    model.clips[index].1.clone().into(),
                    rigging,
                    error,
                ))
            };
            keys.clips.push(add(
                derivation,
                label("clip", index, name),
                Box::new(source),
            ));
        }
        for (index, slot, (name, origin)) in record.slots().filter(|_| !job.clips_only) {
            let (material, ImageOrigin::Embedded(content)) = (&record.materials[index], origin)
            else {
                continue;
            };
            let recipe =
                ImageParams::Texture(texture_params(record, index, slot, &job.settings.texture));
            let source = move |model: &mut Model| match &model.images
                [material.textures[&slot].texture as usize]
                .source
            {
                ImageSource::Embedded(bytes) => Some(Task::Image(bytes.to_vec().into(), recipe)),
                ImageSource::File(_) => None,
            };
            add(
                recipe.derivation(Digest(content.0)),
                format!("image `{name}`"),
                Box::new(source),
            );
        }

        let find = |derivation: Derivation| self.cache.find(&derivation).ok_or(derivation);
        let found: Vec<_> = match self.network.filter(|_| self.cache.has_remote()) {
            Some(threads) => threads.install(|| {
                derivations
                    .into_par_iter()
                    .with_max_len(1)
                    .map(find)
                    .collect()
            }),
            None => derivations.into_iter().map(find).collect(),
        };
        let work = |((key, label, source), found): ((_, _, Take), _)| match found {
            Ok(done) => Some((key, label, Work::Done(done))),
            Err(derivation) => Some((
                key,
                label,
                Work::ToBake(derivation, source(model.as_mut()?)?.into()),
            )),
        };
        Some((
            keys,
            sources
                .into_iter()
                .zip(found)
                .map(work)
                .collect::<Option<_>>()?,
        ))
    }
}
