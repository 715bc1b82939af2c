//! Adds each model's meshes, clips, skins and materials to the pack, once however often it is placed.

use std::ops::Range;

use cookhouse_formats::animation::Rig;
use cookhouse_formats::pack::Guess;
use cookhouse_formats::scene::{Channel, Material, MeshUse, Node, Slot, world_transforms};
use glam::DAffine3;

use super::assembler::Assembler;
use crate::build::asset_kinds::AssetKind;
use crate::build::steps::CookedModel;

/// A model that is ready to be placed. Its nodes refer to the pack's assets.
#[derive(Default)]
pub(super) struct Prefab {
    /// The model's index in the plan.
    pub(super) model: usize,
    /// The name of the model's file, without its extension.
    pub(super) name: String,
    pub(super) nodes: Vec<Node>,
    /// Each node's transform to the model's space.
    pub(super) to_model: Vec<DAffine3>,
    /// The model's range in the pack's list of clips.
    clips: Range<u32>,
    /// The index of its skeleton in the pack, if it has a skin or a clip.
    skeleton: Option<u32>,
}

/// Adds the meshes, materials, skins and clips that the model's nodes use. The meshes of its
/// authored colliders stay out of the pack.
pub(super) fn add_model(assembler: &mut Assembler, index: usize) -> Prefab {
    let planned = &assembler.plan.models[index];
    if planned.clips_only {
        return Prefab::default();
    }
    let model = &assembler.cooked.models[&index];
    let record = &model.record;

    // The model's materials and skins are appended after its nodes have been pointed at them.
    let mut nodes = record.nodes.clone();
    for mesh_use in nodes.iter_mut().filter_map(|node| node.mesh.as_mut()) {
        if let Some(variant) = mesh_use.variants.get(&planned.settings.material.variant) {
            mesh_use.materials.clone_from(variant);
        }
        add_mesh(assembler, model, mesh_use);
    }
    assembler
        .manifest
        .scene
        .skins
        .extend(record.skins.iter().cloned());
    for material in 0..record.materials.len() {
        let material = add_textures(assembler, model, material);
        assembler.manifest.scene.materials.push(material);
    }

    let first_clip = assembler.assets.next_index(AssetKind::Clip);
    for (name, &key) in record.clip_names().zip(&model.keys.clips) {
        assembler.push(AssetKind::Clip, name.into(), key);
    }
    let mut skeleton_index = None;
    if let Some(skeleton) = &model.skeleton {
        let skeletons = &mut assembler.manifest.scene.skeletons;
        skeleton_index = Some(skeletons.len() as u32);
        skeletons.push(skeleton.clone().into());
    }
    let file_name = planned
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    for guess in &record.guesses {
        let subject = format!("{file_name}: {}", guess.subject);
        assembler.manifest.guesses.push(Guess {
            subject,
            ..guess.clone()
        });
    }
    Prefab {
        model: index,
        name: planned
            .path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        to_model: world_transforms(&nodes),
        nodes,
        clips: first_clip..assembler.assets.next_index(AssetKind::Clip),
        skeleton: skeleton_index,
    }
}

/// Every material index of a mesh: first its variants' materials, and then its default materials.
pub(super) fn material_indices(mesh_use: &mut MeshUse) -> impl Iterator<Item = &mut u32> {
    mesh_use
        .variants
        .values_mut()
        .flatten()
        .chain(&mut mesh_use.materials)
}

/// Adds a node's mesh, and remaps the indices in `mesh_use` from the model's lists to the pack's
/// lists.
fn add_mesh(assembler: &mut Assembler, model: &CookedModel, mesh_use: &mut MeshUse) {
    let first_material = assembler.manifest.scene.materials.len() as u32;
    let first_skin = assembler.manifest.scene.skins.len() as u32;
    let mesh = mesh_use.mesh as usize;
    let (name, _) = &model.record.meshes[mesh];
    mesh_use.mesh = assembler.add_shared(AssetKind::Mesh, name.clone(), model.keys.meshes[mesh]);
    for material in material_indices(mesh_use) {
        *material += first_material;
    }
    if let Some(deform) = &mut mesh_use.deform {
        let deformable = deform.mesh as usize;
        let (name, _) = &model.record.deformables[deformable];
        deform.mesh = assembler.add_shared(
            AssetKind::Deformable,
            name.clone(),
            model.keys.deformables[deformable],
        );
        deform.skin = deform.skin.map(|skin| first_skin + skin);
    }
}

/// Adds a material's textures, and returns the material as the pack stores it.
fn add_textures(assembler: &mut Assembler, model: &CookedModel, index: usize) -> Material {
    let mut material = model.record.materials[index].clone();
    material.textures.retain(|&slot, texture| {
        let Some(&key) = model.textures.get(&(index, slot)) else {
            // The image is missing.
            match slot {
                Slot::BaseColor => material.base_color[..3].copy_from_slice(&Material::MISSING),
                // The factor alone would light up the whole surface.
                Slot::Emissive => material.emissive = [0.0; 3],
                _ => {}
            }
            return false;
        };
        let (mut name, _) = model.record.images[texture.texture as usize].clone();
        // The bake has extracted the channel, so the material no longer selects one.
        let channel = std::mem::take(&mut texture.channel);
        if !matches!(channel, Channel::Red | Channel::Rgb | Channel::Bump) {
            name += &format!(".{slot:?}").to_lowercase();
        }
        texture.texture = assembler.add_shared(AssetKind::Texture, name, key);
        true
    });
    material
}

/// Appends a copy of a prefab's nodes and its rig, and returns the index of the first node.
pub(super) fn instantiate(
    assembler: &mut Assembler,
    prefab: &Prefab,
    parent: Option<u32>,
) -> usize {
    let nodes = assembler.append_nodes(&prefab.nodes, parent);
    let emission = &assembler.plan.models[prefab.model].settings.emission;
    if emission.lights {
        assembler
            .emissive_nodes
            .extend(nodes.clone().map(|node| (node, emission)));
    }
    if prefab.skeleton.is_some() {
        let mut rig = Rig::new(nodes.clone(), prefab.clips.clone());
        rig.skeleton = prefab.skeleton;
        assembler.manifest.scene.rigs.push(rig);
    }
    nodes.start as usize
}
