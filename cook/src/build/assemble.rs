//! Joins the cooked models and the scene files into one manifest. Its order follows the inputs,
//! never the order in which steps finished.

use std::collections::HashMap;

use cookhouse_bake::texture::Usage;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{ArtefactRef, Asset, Manifest};
use cookhouse_formats::scene::{Channel, Environment, Material, Node, Slot};

use super::graph::{Cooked, CookedModel};
use super::import::usage;
use super::plan::Plan;

/// The base colour of a material whose colour texture is missing.
const MAGENTA: [f32; 3] = [1.0, 0.0, 1.0];

/// A list of assets in which equal content appears once, under its first name.
#[derive(Default)]
struct Assets {
    list: Vec<Asset>,
    by_hash: HashMap<ContentHash, u32>,
}

impl Assets {
    fn add(&mut self, name: String, artefact: ArtefactRef) -> u32 {
        *self.by_hash.entry(artefact.hash).or_insert_with(|| {
            self.list.push(Asset { name, artefact });
            self.list.len() as u32 - 1
        })
    }
}

struct Assembler<'a> {
    cooked: &'a Cooked,
    manifest: Manifest,
    meshes: Assets,
    textures: Assets,
}

pub(super) fn assemble(plan: &Plan, cooked: &Cooked) -> Manifest {
    let mut all =
        Assembler { cooked, manifest: Manifest::default(), meshes: Assets::default(), textures: Assets::default() };
    let models: Vec<Vec<Node>> = (0..plan.models.len()).map(|index| all.adopt(&cooked.models[&index])).collect();
    let scene = &mut all.manifest.scene;
    for (job, map) in plan.scenes.iter().zip(&cooked.environments) {
        let first = scene.nodes.len() as u32;
        append(&mut scene.nodes, &job.file.nodes, None, [1.0; 3]);
        for (placement, &model) in job.file.models.iter().zip(&job.models) {
            append(&mut scene.nodes, &models[model], Some(first + placement.node), placement.tint);
        }
        scene.settings.extend(job.file.player_settings.iter().cloned());
        if let Some(entry) = &job.file.environment {
            scene.environment = map.as_ref().map_or(Environment::Uniform(entry.scale), |map| Environment::Map {
                texture: all.textures.add("environment".into(), cooked.artefacts[map]),
                scale: entry.scale,
            });
        }
    }
    for &model in &plan.bare_models {
        append(&mut scene.nodes, &models[model], None, [1.0; 3]);
    }
    if plan.scenes.is_empty() && scene.nodes.iter().all(|node| node.light.is_none()) {
        scene.environment = Environment::Studio;
    }
    // An image that is an input keeps its own entry even if another has the same content, so that
    // it can be found by name.
    let loose =
        cooked.images.iter().map(|(name, request)| Asset { name: name.clone(), artefact: cooked.artefacts[request] });
    let mut manifest = all.manifest;
    manifest.meshes = all.meshes.list;
    manifest.textures = all.textures.list.into_iter().chain(loose).collect();
    manifest
}

/// Appends a copy of `nodes`, with its roots under `parent`.
fn append(scene: &mut Vec<Node>, nodes: &[Node], parent: Option<u32>, tint: [f32; 3]) {
    let first = scene.len() as u32;
    for mut node in nodes.iter().cloned() {
        node.parent = node.parent.map(|own| first + own).or(parent);
        node.mesh.iter_mut().for_each(|used| used.tint = tint);
        scene.push(node);
    }
}

impl Assembler<'_> {
    /// Adds a model's meshes, materials and textures, and returns its nodes, renumbered to use them.
    fn adopt(&mut self, model: &CookedModel) -> Vec<Node> {
        let named = model.record.meshes.iter().zip(&model.meshes);
        let meshes: Vec<u32> =
            named.map(|((name, _), mesh)| self.meshes.add(name.clone(), self.cooked.artefacts[mesh])).collect();
        let first_material = self.manifest.scene.materials.len() as u32;
        for material in &model.record.materials {
            let material = self.adopt_material(model, material);
            self.manifest.scene.materials.push(material);
        }
        let mut nodes = model.record.nodes.clone();
        for used in nodes.iter_mut().filter_map(|node| node.mesh.as_mut()) {
            used.mesh = meshes[used.mesh as usize];
            used.materials.iter_mut().for_each(|material| *material += first_material);
        }
        nodes
    }

    fn adopt_material(&mut self, model: &CookedModel, source: &Material) -> Material {
        let mut material = source.clone();
        material.textures.retain(|&slot, used| {
            let usage = usage(source, slot, used);
            let Some(request) = model.textures.get(&(used.texture, usage)) else { return false };
            let image = &model.record.images[used.texture as usize].0;
            let name = match usage {
                Usage::Mask(channel) if channel != Channel::Red => {
                    format!("{image}.{}", format!("{slot:?}").to_lowercase())
                }
                _ => image.clone(),
            };
            used.texture = self.textures.add(name, self.cooked.artefacts[request]);
            used.channel = Channel::Red;
            true
        });
        if source.textures.contains_key(&Slot::BaseColor) && !material.textures.contains_key(&Slot::BaseColor) {
            material.base_color[..3].copy_from_slice(&MAGENTA);
        }
        material
    }
}
