//! Adds a model with its meshes, clips and materials, once however often it is placed.

use anyhow::Result;
use cookhouse_formats::animation::Rig;
use cookhouse_formats::pack::{AssetId, AssetKind, Prefab, proxy_name};

use super::assembler::{Assembler, Uses};
use super::{emission, materials};
use crate::build::asset_names::ModelNames;

/// The settings that can change a model, or anything that it uses.
const MODEL_SETTINGS: &[&str] = &["mesh.", "material.", "emission.", "texture.", "animation."];

/// Returns the id of one of the plan's models, and adds the model if it is new. The meshes of its
/// authored colliders stay out of the pack.
pub(super) fn add_model(assembler: &mut Assembler, index: usize) -> Result<AssetId> {
    if let Some(&id) = assembler.model_ids.get(&index) {
        return Ok(id);
    }
    let planned = &assembler.plan.models[index];
    let model = &assembler.cooked.models[&index];
    let mut prefab = Prefab::default();
    prefab.scene.nodes.clone_from(&model.record.nodes);
    prefab.scene.skins.clone_from(&model.record.skins);
    prefab.guesses.clone_from(&model.record.guesses);
    for mesh_use in prefab
        .scene
        .nodes
        .iter_mut()
        .filter_map(|node| node.mesh.as_mut())
    {
        if let Some(variant) = mesh_use.variants.get(&planned.settings.material.variant) {
            mesh_use.materials.clone_from(variant);
        }
    }

    let names = ModelNames::new(planned, &model.record);
    let mut meshes = ModelMeshes::new(index, &names);
    let mut materials = materials::add_textures(assembler, index, &names);
    for textured in &mut materials {
        let guess = assembler
            .marking_levels
            .apply(index, &mut textured.material);
        prefab.guesses.extend(guess);
    }
    // Guesses are recorded in the order in which images happen to be analysed, so sorting them
    // keeps the pack's bytes the same from build to build.
    prefab.guesses.sort();
    if planned.settings.emission.lights {
        prefab.fitted_lights =
            emission::fit_lights(assembler, index, &prefab.scene.nodes, &mut materials)?;
    }
    let mut uses = Uses::default();
    let mut material_uses = Vec::new();
    for material in materials {
        material_uses.push(uses.index_of(materials::add_material(assembler, material)?));
    }
    for mesh_use in prefab
        .scene
        .nodes
        .iter_mut()
        .filter_map(|node| node.mesh.as_mut())
    {
        mesh_use.mesh = uses.index_of(meshes.add_mesh(assembler, mesh_use.mesh as usize));
        for material in mesh_use.materials_mut() {
            *material = material_uses[*material as usize];
        }
        if let Some(deform) = &mut mesh_use.deform {
            deform.mesh = uses.index_of(meshes.add_deformable(assembler, deform.mesh as usize));
        }
    }
    let clips = uses.append(add_clips(assembler, index, &names));
    // A model has at most one skeleton, and one rig that spans all of its nodes.
    if let Some(skeleton) = &model.skeleton {
        let mut rig = Rig::new(0..prefab.scene.nodes.len() as u32, clips);
        rig.skeleton = Some(0);
        prefab.scene.rigs.push(rig);
        prefab.scene.skeletons.push(skeleton.clone().into());
    }

    let name = planned
        .name
        .clone()
        .with(planned.variation.within(MODEL_SETTINGS));
    let label = planned
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let id = assembler.add_encoded(&name, AssetKind::Model, &label, uses, prefab.write());
    assembler.model_ids.insert(index, id);
    Ok(id)
}

fn add_clips(assembler: &mut Assembler, index: usize, names: &ModelNames) -> Vec<AssetId> {
    let model = &assembler.cooked.models[&index];
    let mut ids = Vec::new();
    for (clip, label) in model.record.clip_names().enumerate() {
        let key = model.keys.clips[clip];
        ids.push(assembler.add_cooked(&names.clips[clip], AssetKind::Clip, label, key));
    }
    ids
}

/// One model's meshes. A mesh is added when a node first uses it.
struct ModelMeshes<'a> {
    model: usize,
    names: &'a ModelNames,
    mesh_ids: Vec<Option<AssetId>>,
}

impl<'a> ModelMeshes<'a> {
    fn new(model: usize, names: &'a ModelNames) -> Self {
        Self {
            model,
            names,
            mesh_ids: vec![None; names.meshes.len()],
        }
    }

    /// Adds a mesh, and its proxy if one was baked. A proxy is the coarse copy that probe volumes
    /// trace rays against.
    fn add_mesh(&mut self, assembler: &mut Assembler, mesh: usize) -> AssetId {
        if let Some(id) = self.mesh_ids[mesh] {
            return id;
        }
        let model = &assembler.cooked.models[&self.model];
        let (label, _) = &model.record.meshes[mesh];
        let record = assembler.cooked_record(AssetKind::Mesh, label, model.keys.meshes[mesh]);
        let proxy = assembler.cooked.proxies.get(&record.artefact.hash);
        let name = assembler.add(self.names.meshes[mesh].to_string(), record);
        if let Some(&key) = proxy {
            let record = assembler.cooked_record(AssetKind::Proxy, label, key);
            assembler.add(proxy_name(&name), record);
        }
        *self.mesh_ids[mesh].insert(AssetId::of(&name))
    }

    fn add_deformable(&self, assembler: &mut Assembler, mesh: usize) -> AssetId {
        let model = &assembler.cooked.models[&self.model];
        let (label, _) = &model.record.deformables[mesh];
        assembler.add_cooked(
            &self.names.deformables[mesh],
            AssetKind::Deformable,
            label,
            model.keys.deformables[mesh],
        )
    }
}
