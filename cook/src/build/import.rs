//! The import step: a model file into a small record of its structure, and the steps that it needs.
//!
//! The record names meshes and embedded images by their content, so a step that they share with any
//! other model is cooked once, and editing a material rebuilds no mesh.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use cookhouse_bake::mesh::{self, MeshParams};
use cookhouse_bake::texture::Usage;
use cookhouse_cache::{Digest, Key, KeyBuilder};
use cookhouse_formats::ContentHash;
use cookhouse_formats::scene::{AlphaMode, Material, Node, Slot, TextureUse};
use cookhouse_importers::{self as importers, Files, ImageSource, Model, locate};
use serde::{Deserialize, Serialize};

use super::Cache;
use super::artefact::{ImageRecipe, Made, image_memory, mesh_key};
use super::plan::{ModelJob, folder_of};

/// Rises when [`Record`], or a type in it, changes.
const RECORD_VERSION: u32 = 1;

/// A model without its bulk data.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) nodes: Vec<Node>,
    pub(super) materials: Vec<Material>,
    pub(super) meshes: Vec<(String, ContentHash)>,
    pub(super) images: Vec<(String, ImageOrigin)>,
    pub(super) warnings: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum ImageOrigin {
    File(String),
    Embedded(ContentHash),
}

/// What the cache holds under the key of a model file's own content.
#[derive(Serialize, Deserialize)]
enum Entry {
    /// The import read no other file.
    Whole(Record),
    /// The import read these. The record is under a key that covers their content too.
    Reads(Vec<String>),
}

/// A step whose source lies within the model file.
pub(super) enum Work {
    Done(Made),
    ToBake { memory: u64, bake: Box<dyn FnOnce() -> Result<Vec<u8>, cookhouse_bake::BakeError> + Send> },
}

pub(super) struct Imported {
    pub(super) record: Record,
    pub(super) cached: bool,
    /// Each mesh's key.
    pub(super) mesh_keys: Vec<Key>,
    /// The steps for the meshes and the embedded images, with their labels.
    pub(super) work: Vec<(Key, String, Work)>,
}

/// How the image in a slot is cooked.
pub(super) fn usage(material: &Material, slot: Slot, used: &TextureUse) -> Usage {
    match slot {
        Slot::BaseColor => Usage::Color { alpha: material.alpha != AlphaMode::Opaque },
        Slot::Emissive => Usage::Color { alpha: false },
        Slot::Normal => Usage::Normal,
        _ => Usage::Mask(used.channel),
    }
}

impl Record {
    fn of(model: &Model) -> Self {
        let origin = |source: &ImageSource| match source {
            ImageSource::File(reference) => ImageOrigin::File(reference.clone()),
            ImageSource::Embedded(bytes) => ImageOrigin::Embedded(ContentHash::of(bytes)),
        };
        Self {
            nodes: model.nodes.clone(),
            materials: model.materials.clone(),
            meshes: model.meshes.iter().map(|mesh| (mesh.name.clone(), mesh_content(mesh))).collect(),
            images: model.images.iter().map(|image| (image.name.clone(), origin(&image.source))).collect(),
            warnings: model.warnings.clone(),
        }
    }

    /// Each image, once for each way in which it is used.
    pub(super) fn image_uses(&self) -> BTreeSet<(u32, Usage)> {
        let slots =
            self.materials.iter().flat_map(|material| material.textures.iter().map(move |slot| (material, slot)));
        slots.map(|(material, (&slot, used))| (used.texture, usage(material, slot, used))).collect()
    }

    fn mesh_params(&self, job: &ModelJob) -> Vec<MeshParams> {
        let plain = MeshParams { settings: job.settings.mesh.clone(), tangent_uv_set: None };
        let mut params = vec![plain; self.meshes.len()];
        for used in self.nodes.iter().filter_map(|node| node.mesh.as_ref()) {
            let normal_map =
                used.materials.iter().find_map(|&m| self.materials[m as usize].textures.get(&Slot::Normal));
            let set = &mut params[used.mesh as usize].tangent_uv_set;
            *set = set.or(normal_map.map(|map| map.uv_set));
        }
        params
    }
}

/// The hash of everything in a mesh but its name.
fn mesh_content(mesh: &importers::Mesh) -> ContentHash {
    // Naming each field makes a new one a compile error here, and not a stale artefact.
    let importers::Mesh { name: _, positions, normals, tangents, uvs, colors, indices, parts } = mesh;
    let vertices = [positions.as_flattened(), normals.as_flattened(), tangents.as_flattened(), colors.as_flattened()];
    let floats = vertices.into_iter().chain(uvs.iter().map(|set| set.as_flattened())).map(bytemuck::cast_slice);
    let arrays = floats.chain([indices, parts].map(|numbers| bytemuck::cast_slice(numbers)));
    ContentHash(arrays.fold(KeyBuilder::new("source mesh", 1), KeyBuilder::bytes).finish().0.0)
}

fn own_key(job: &ModelJob, content: Digest) -> KeyBuilder {
    let recipe = KeyBuilder::new("import", importers::RECIPE_VERSION).bytes(&RECORD_VERSION.to_le_bytes());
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
        self.record(recorder.key.finish(), &Entry::Whole(record.clone()))?;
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
            Entry::Whole(record) => Some(record),
            Entry::Reads(_) => None,
        }
    }

    /// Looks up each step within the model. Without `model`, a miss gives `None`: the file has to be
    /// imported again, as bulk source data is not cached.
    fn list_work(&self, job: &ModelJob, record: Record, mut model: Option<Model>) -> Option<Imported> {
        let (mut mesh_keys, mut work) = (Vec::new(), Vec::new());
        for (index, ((name, content), params)) in record.meshes.iter().zip(record.mesh_params(job)).enumerate() {
            let key = mesh_key(&params, Digest(content.0));
            let step = self.find(key).map(Work::Done).or_else(|| {
                let source = std::mem::take(&mut model.as_mut()?.meshes[index]);
                Some(Work::ToBake {
                    memory: mesh::working_memory(&source),
                    bake: Box::new(move || mesh::bake(source, &params)),
                })
            });
            mesh_keys.push(key);
            work.push((key, format!("mesh `{name}`"), step?));
        }
        for (image, usage) in record.image_uses() {
            let (name, ImageOrigin::Embedded(content)) = &record.images[image as usize] else { continue };
            let recipe = ImageRecipe::Texture(usage);
            let key = recipe.key(Digest(content.0));
            let step = self.find(key).map(Work::Done).or_else(|| {
                let ImageSource::Embedded(bytes) = model.as_ref()?.images[image as usize].source.clone() else {
                    return None;
                };
                Some(Work::ToBake { memory: image_memory(&bytes), bake: Box::new(move || recipe.bake(&bytes)) })
            });
            work.push((key, format!("image `{name}`"), step?));
        }
        Some(Imported { record, cached: model.is_none(), mesh_keys, work })
    }
}
