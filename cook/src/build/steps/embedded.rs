//! Looks up the assets whose source data lies within a model file: meshes, clips and embedded images.

use std::collections::HashSet;
use std::fmt::Debug;
use std::mem::take;
use std::sync::Arc;

use cookhouse_bake::{Recipe, clip, mesh};
use cookhouse_cache::{Digest, Key};
use cookhouse_formats::ContentHash;
use cookhouse_importers::{ImageSource, Model};
use rayon::prelude::*;

use super::bake::LoadedTask;
use super::context::Context;
use super::cooked::ModelKeys;
use super::materials::qualifiers;
use crate::build::asset_names::ModelNames;
use crate::build::model::{ImageOrigin, ModelRecord, mesh_params, texture_params};
use crate::build::planning::{AssetName, PlannedModel};
use crate::build::storage::StepResult;
use crate::build::tasks::{
    AnyTask, ClipTask, DeformableTask, HashedSkeleton, ImageParams, MeshTask,
};
use crate::records::Derivation;

pub(super) struct EmbeddedAssets {
    /// The assets, without duplicates.
    pub(super) list: Vec<EmbeddedAsset>,
    pub(super) keys: ModelKeys,
    pub(super) skeleton: Option<HashedSkeleton>,
    /// Warnings about the bone roles that the settings give.
    pub(super) skeleton_warnings: Vec<String>,
}

pub(super) struct EmbeddedAsset {
    pub(super) key: Key,
    /// The asset's label within its model.
    pub(super) label: String,
    pub(super) name: AssetName,
    pub(super) work: EmbeddedWork,
}

pub(super) enum EmbeddedWork {
    Cached(StepResult),
    Bake {
        loaded: LoadedTask,
        memory: u64,
    },
    /// One use of an image, which is baked together with its other uses.
    Image {
        content: Digest,
        file: Arc<Vec<u8>>,
        params: ImageParams,
    },
}

impl EmbeddedAssets {
    /// Looks up each asset. Bulk source data is not cached, so without `model` any miss returns `None`, and
    /// the file has to be imported again.
    pub(super) fn look_up(
        context: &Context,
        planned: &PlannedModel,
        record: &ModelRecord,
        mut model: Option<Model>,
    ) -> Option<Self> {
        let mut candidates = Candidates {
            names: ModelNames::new(planned, record),
            ..Candidates::default()
        };
        let (skeleton, skeleton_warnings) =
            record.skeleton(&planned.settings.animation.bones).unzip();
        let skeleton = skeleton.map(HashedSkeleton::from);
        if !planned.clips_only {
            candidates.add_meshes(planned, record);
        }
        if !record.clips.is_empty() {
            candidates.add_clips(planned, record, skeleton.as_ref()?);
        }
        if !planned.clips_only {
            candidates.add_images(planned, record);
        }

        let results = find_all(context, &candidates.list);
        let mut list = Vec::new();
        for (candidate, result) in candidates.list.into_iter().zip(results) {
            let work = match result {
                Some(result) => EmbeddedWork::Cached(result),
                None => (candidate.extract)(model.as_mut()?, candidate.derivation),
            };
            list.push(EmbeddedAsset {
                key: candidate.key,
                label: candidate.label,
                name: candidate.name,
                work,
            });
        }
        Some(Self {
            list,
            keys: candidates.keys,
            skeleton,
            skeleton_warnings: skeleton_warnings.unwrap_or_default(),
        })
    }
}

/// With a remote cache, the lookups run side by side on the network threads.
fn find_all(context: &Context, candidates: &[Candidate]) -> Vec<Option<StepResult>> {
    let derivations: Vec<&Derivation> = candidates
        .iter()
        .map(|candidate| &candidate.derivation)
        .collect();
    let find = |derivation: &Derivation| context.cache.find(derivation);
    match context.network {
        Some(threads) if context.cache.has_remote() => threads.install(|| {
            derivations
                .into_par_iter()
                .with_max_len(1)
                .map(find)
                .collect()
        }),
        _ => derivations.into_iter().map(find).collect(),
    }
}

/// Moves an asset's source data out of the model. It is given the asset's derivation.
type Extract = Box<dyn FnOnce(&mut Model, Derivation) -> EmbeddedWork>;

/// `memory` is the task's peak memory in bytes.
fn bake_work(derivation: Derivation, task: impl AnyTask + 'static, memory: u64) -> EmbeddedWork {
    let task = Box::new(task);
    EmbeddedWork::Bake {
        loaded: LoadedTask { derivation, task },
        memory,
    }
}

/// An asset that is yet to be looked up.
struct Candidate {
    key: Key,
    derivation: Derivation,
    label: String,
    name: AssetName,
    extract: Extract,
}

#[derive(Default)]
struct Candidates {
    list: Vec<Candidate>,
    seen: HashSet<Key>,
    keys: ModelKeys,
    names: ModelNames,
}

impl Candidates {
    fn add(
        &mut self,
        derivation: Derivation,
        label: String,
        name: AssetName,
        extract: Extract,
    ) -> Key {
        let key = derivation.key();
        if self.seen.insert(key) {
            self.list.push(Candidate {
                key,
                derivation,
                label,
                name,
                extract,
            });
        }
        key
    }

    fn add_meshes(&mut self, planned: &PlannedModel, record: &ModelRecord) {
        let params = mesh_params(record, &planned.settings.mesh, planned.is_refinished);
        for (index, params) in params.meshes.into_iter().enumerate() {
            let (name, content) = &record.meshes[index];
            let derivation = derivation(mesh::RECIPE, &params, content);
            let extract: Extract = Box::new(move |model, derivation| {
                let mesh = take(&mut model.meshes[index]);
                let memory = mesh::working_memory(&mesh);
                bake_work(derivation, MeshTask { mesh, params }, memory)
            });
            let asset = self.names.meshes[index].clone();
            let key = self.add(derivation, label("mesh", index, name), asset, extract);
            self.keys.meshes.push(key);
        }
        for (index, params) in params.deformables.into_iter().enumerate() {
            let (name, content) = &record.deformables[index];
            let derivation = derivation(mesh::DEFORMABLE_RECIPE, &params, content);
            let extract: Extract = Box::new(move |model, derivation| {
                let (mesh, deformation) = take(&mut model.deformables[index]);
                let memory = mesh::working_memory(&mesh);
                let task = DeformableTask {
                    mesh,
                    deformation,
                    params,
                };
                bake_work(derivation, task, memory)
            });
            let asset = self.names.deformables[index].clone();
            let key = self.add(
                derivation,
                label("deformable mesh", index, name),
                asset,
                extract,
            );
            self.keys.deformables.push(key);
        }
    }

    fn add_clips(
        &mut self,
        planned: &PlannedModel,
        record: &ModelRecord,
        skeleton: &HashedSkeleton,
    ) {
        let max_error = planned.settings.animation.error;
        for (index, (name, content)) in record.clips.iter().enumerate() {
            let derivation =
                derivation(clip::RECIPE, &format_args!("error: {max_error:?}"), content)
                    .with_input("skeleton", Some(skeleton.digest));
            let skeleton = skeleton.clone();
            let extract: Extract = Box::new(move |model, derivation| {
                // A clip's bake needs little memory, so its estimate is 0.
                let (_, clip) = &model.clips[index];
                let task = ClipTask {
                    clip: clip.clone(),
                    skeleton,
                    max_error,
                };
                bake_work(derivation, task, 0)
            });
            let asset = self.names.clips[index].clone();
            let key = self.add(derivation, label("clip", index, name), asset, extract);
            self.keys.clips.push(key);
        }
    }

    fn add_images(&mut self, planned: &PlannedModel, record: &ModelRecord) {
        for (index, material) in record.materials.iter().enumerate() {
            for (&slot, texture) in &material.textures {
                let image = texture.texture as usize;
                let (name, ImageOrigin::Embedded(content)) = &record.images[image] else {
                    continue;
                };
                let params = texture_params(record, index, slot, &planned.settings.texture);
                let asset = self.names.images[image].clone();
                let asset = asset.with(qualifiers(&params, &planned.variation));
                let params = ImageParams::Texture(params);
                let content = Digest(content.0);
                let extract: Extract = Box::new(move |model, _| {
                    let ImageSource::Embedded(bytes) = &model.images[image].source else {
                        unreachable!("the record was made from this model");
                    };
                    let file = bytes.to_vec().into();
                    EmbeddedWork::Image {
                        content,
                        file,
                        params,
                    }
                });
                self.add(
                    params.derivation(content),
                    format!("image `{name}`"),
                    asset,
                    extract,
                );
            }
        }
    }
}

fn derivation(recipe: Recipe, params: &impl Debug, content: &ContentHash) -> Derivation {
    Derivation::new(recipe, params).with_input("data in the model", Some(Digest(content.0)))
}

fn label(kind: &str, index: usize, name: &str) -> String {
    if name.is_empty() {
        format!("{kind} {index}")
    } else {
        format!("{kind} `{name}`")
    }
}
