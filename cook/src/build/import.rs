//! The import step: a model file into its [`Record`], and the steps that it needs.

use std::collections::HashSet;
use std::mem::take;
use std::path::Path;

use anyhow::Result;
use cookhouse_bake::{BakeError, Recipe, mesh};
use cookhouse_cache::{Digest, Key, KeyBuilder};
use cookhouse_importers::{self as importers, Files, ImageSource, Model, locate};
use serde::{Deserialize, Serialize};

use super::Cache;
use super::artefact::{ImageRecipe, Made, image_memory, key};
use super::plan::{ModelJob, folder_of};
use super::record::{self, ImageOrigin, Record, texture_params};

/// A clip's content hash is that of its artefact, so nothing else shapes it.
const CLIP_RECIPE: Recipe = Recipe { name: "clip", version: 1, tools: "" };

/// What the cache holds under the key of a model file's own content.
#[derive(Serialize, Deserialize)]
enum Entry {
    /// The import read no other file.
    Whole(Box<Record>),
    /// The import read these. The record is under a key that covers their content too.
    Reads(Vec<String>),
}

/// A step whose source lies within the model file.
pub(super) enum Work {
    Done(Made),
    ToBake { memory: u64, bake: Box<dyn FnOnce() -> Result<Vec<u8>, BakeError> + Send> },
}

impl Work {
    fn to_bake(memory: u64, bake: impl FnOnce() -> Result<Vec<u8>, BakeError> + Send + 'static) -> Option<Self> {
        Some(Self::ToBake { memory, bake: Box::new(bake) })
    }
}

/// The key of each entry in a record's lists.
#[derive(Default)]
pub(super) struct Keys {
    pub(super) meshes: Vec<Key>,
    pub(super) deformables: Vec<Key>,
    pub(super) clips: Vec<Key>,
}

pub(super) struct Imported {
    pub(super) record: Record,
    pub(super) cached: bool,
    pub(super) keys: Keys,
    /// The steps for those and for the embedded images, with their labels.
    pub(super) work: Vec<(Key, String, Work)>,
}

fn own_key(job: &ModelJob, content: Digest) -> KeyBuilder {
    let recipe = KeyBuilder::new("import", importers::RECIPE_VERSION).bytes(&record::VERSION.to_le_bytes());
    recipe.bytes(importers::LIBRARIES.as_bytes()).bytes(job.format.name().as_bytes()).content(Some(content))
}

fn with_read(key: KeyBuilder, reference: &str, content: Option<Digest>) -> KeyBuilder {
    key.bytes(reference.as_bytes()).content(content)
}

/// Serves an importer's reads, and folds each into the key, absent files included.
struct Recorder<'a> {
    cache: &'a Cache,
    folder: &'a Path,
    key: KeyBuilder,
    references: Vec<String>,
}

impl Files for Recorder<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        let file = locate(self.folder, reference).map(|path| self.cache.hashes.read(&path)).transpose()?;
        self.key = with_read(self.key.clone(), reference, file.as_ref().map(|file| file.0));
        self.references.push(reference.to_owned());
        Ok(file.map(|file| file.1))
    }
}

impl Cache {
    pub(super) fn import(&self, job: &ModelJob) -> Result<Imported> {
        let mut file = None;
        let content = match self.hashes.remembered(&job.path) {
            Some(content) => content,
            None => file.insert(self.hashes.read(&job.path)?).0,
        };
        if let Some(imported) = self.find_record(job, content).and_then(|record| self.list_work(job, record, None)) {
            return Ok(imported);
        }

        let (content, bytes) = file.map_or_else(|| self.hashes.read(&job.path), Ok)?;
        let own = own_key(job, content);
        let mut recorder =
            Recorder { cache: self, folder: folder_of(&job.path), key: own.clone(), references: Vec::new() };
        let model = importers::import(job.format, &bytes, &mut recorder)?;
        drop(bytes);
        let record = Record::of(&model);
        self.record(recorder.key.finish(), &Entry::Whole(Box::new(record.clone())))?;
        if !recorder.references.is_empty() {
            self.record(own.finish(), &Entry::Reads(recorder.references))?;
        }
        Ok(self.list_work(job, record, Some(model)).expect("the model is the source of every step"))
    }

    fn find_record(&self, job: &ModelJob, content: Digest) -> Option<Record> {
        let entry = |key: &KeyBuilder| rmp_serde::from_slice(&self.store.result(key.finish())?).ok();
        let mut key = own_key(job, content);
        let mut found = entry(&key)?;
        if let Entry::Reads(references) = &found {
            for reference in references {
                let file = locate(folder_of(&job.path), reference);
                key = with_read(key, reference, file.map(|path| self.hashes.digest(&path)).transpose().ok()?);
            }
            found = entry(&key)?;
        }
        match found {
            Entry::Whole(record) => Some(*record),
            Entry::Reads(_) => None,
        }
    }

    /// Looks up each step within the model. Without `model`, a miss gives `None`: the file has to be
    /// imported again, as bulk source data is not cached.
    fn list_work(&self, job: &ModelJob, record: Record, mut model: Option<Model>) -> Option<Imported> {
        let (mut keys, mut work, mut seen) = (Keys::default(), Vec::new(), HashSet::new());
        let mut add = |key: Key, label: String, to_bake: &mut dyn FnMut(&mut Model) -> Option<Work>| {
            if seen.insert(key) {
                work.push((key, label, self.find(key).map(Work::Done).or_else(|| to_bake(model.as_mut()?))?));
            }
            Some(key)
        };
        let [mesh_params, deformable_params] = record.mesh_params(&job.settings.mesh);
        for (index, ((name, content), params)) in record.meshes.iter().zip(mesh_params).enumerate() {
            let key = key(mesh::RECIPE, &params, Digest(content.0));
            keys.meshes.push(add(key, format!("mesh `{name}`"), &mut |model| {
                let (source, params) = (take(&mut model.meshes[index]), params.clone());
                Work::to_bake(mesh::working_memory(&source), move || mesh::bake(source, &params))
            })?);
        }
        for (index, ((name, content), params)) in record.deformables.iter().zip(deformable_params).enumerate() {
            let key = key(mesh::DEFORMABLE_RECIPE, &params, Digest(content.0));
            keys.deformables.push(add(key, format!("deformable mesh `{name}`"), &mut |model| {
                let ((source, moves), params) = (take(&mut model.deformables[index]), params.clone());
                Work::to_bake(mesh::working_memory(&source), move || {
                    Ok(mesh::bake_deformable(&source, &moves, &params))
                })
            })?);
        }
        for (index, (name, content)) in record.clips.iter().enumerate() {
            keys.clips.push(add(key(CLIP_RECIPE, &(), Digest(content.0)), format!("clip `{name}`"), &mut |model| {
                let bytes = model.clips[index].1.write();
                Work::to_bake(bytes.len() as u64, move || Ok(bytes))
            })?);
        }
        for (material, slot, (name, origin)) in record.slots() {
            let (material, ImageOrigin::Embedded(content)) = (&record.materials[material], origin) else { continue };
            let recipe = ImageRecipe::Texture(texture_params(material, slot, &job.settings.texture));
            add(recipe.key(Digest(content.0)), format!("image `{name}`"), &mut |model| {
                let image = &model.images[material.textures[&slot].texture as usize];
                let ImageSource::Embedded(bytes) = image.source.clone() else { return None };
                Work::to_bake(image_memory(&bytes), move || recipe.bake(&bytes))
            })?;
        }
        Some(Imported { record, cached: model.is_none(), keys, work })
    }
}
