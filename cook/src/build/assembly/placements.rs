//! Converts a scene file's placements to their stored form, and adds what they use.
//!
//! A *placement* is a model or a scene at a node. It may add *overlays*, which are layers drawn
//! over its materials, and *finishes*, which give them skin, hair or relief shading or a graph.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use cookhouse_authoring::scene_file::Reference;
use cookhouse_formats::pack::{AssetId, AssetKind, Placement, Prefab};
use cookhouse_formats::scene::{Node, Transform};

use super::assembler::{Assembler, Uses};
use super::collision::add_collision;
use super::models::add_model;
use crate::build::asset_names::retargeted_clip_name;
use crate::build::planning::{LayerSource, Placed};
use crate::build::steps::{BodyOwner, CharacterId};

/// Adds a model that is outside any scene file, and returns the asset that plays it. If it has a
/// body, that is a small prefab which places the model under the body's node.
pub(super) fn add_standalone_model(assembler: &mut Assembler, model: usize) -> Result<AssetId> {
    let id = add_model(assembler, model)?;
    let mut uses = Uses::default();
    let asset = uses.index_of(id);
    let collision = add_collision(assembler, BodyOwner::Standalone(model), model, &mut uses);
    if collision.is_none() {
        return Ok(id);
    }
    let planned = &assembler.plan.models[model];
    let stem = planned
        .path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let mut prefab = Prefab::default();
    prefab
        .scene
        .nodes
        .push(Node::new(stem.clone(), None, Transform::default()));
    prefab.placements.push(Placement {
        asset,
        collision,
        ..Placement::default()
    });
    let name = planned.name.clone().with(["body"]);
    Ok(assembler.add_encoded(&name, AssetKind::Model, &stem, uses, prefab.write()))
}

/// Gathers what one scene uses.
pub(super) struct SceneUses {
    scene: usize,
    pub(super) uses: Uses,
    /// The use index of each material graph that has been added, by its index in the scene file.
    graphs: HashMap<u32, u32>,
}

impl SceneUses {
    pub(super) fn new(scene: usize) -> Self {
        Self {
            scene,
            uses: Uses::default(),
            graphs: HashMap::new(),
        }
    }

    /// Converts the scene's placement at `index`.
    pub(super) fn placement(
        &mut self,
        assembler: &mut Assembler,
        index: usize,
    ) -> Result<Placement> {
        let scene = &assembler.plan.scenes[self.scene];
        let written = &scene.file.models[index];
        let id = match scene.placed[index] {
            Placed::Scene(placed) => assembler.scene_ids[&placed],
            Placed::Model(model) => add_model(assembler, model)?,
        };
        let mut placement = Placement {
            node: written.node,
            asset: self.uses.index_of(id),
            tint: Some(written.tint).filter(|&tint| tint != [1.0; 3]),
            overrides: written.overrides.to_vec(),
            marks: written.marks,
            lod_distances: written.lod_distances,
            occludes: written.occludes,
            // A model that the terrain spreads over itself is a prop of that scatter rule.
            prop_of: written.scatter.map(|scatter| scatter as u32),
            hidden: written.hidden.to_vec(),
            cloth: written.cloth.to_vec(),
            ..Placement::default()
        };
        let Placed::Model(model) = scene.placed[index] else {
            return Ok(placement);
        };

        for overlay in written.overlays.iter() {
            let overlay =
                overlay.map_images(|image, is_mask| self.layer(assembler, image, is_mask));
            placement.overlays.push(overlay);
        }
        for (material, finish) in written.finishes.iter() {
            let mut finish = finish.map_images(|mask| self.layer(assembler, mask, true));
            finish.graph = finish.graph.map(|graph| self.graph(assembler, graph));
            placement.finishes.push((material.clone(), finish));
        }
        if let Some(character) = written.character.as_deref() {
            let id = CharacterId {
                scene: self.scene,
                animator: character.animator as usize,
                model,
            };
            placement.character = Some(character.clone().into());
            placement.clips = self.retargeted_clips(assembler, id);
        }
        let owner = BodyOwner::Placement {
            scene: self.scene,
            placement: index,
        };
        placement.collision = add_collision(assembler, owner, model, &mut self.uses);
        Ok(placement)
    }

    /// Adds an image as a layer of the texture array, and returns its use index.
    pub(super) fn layer(
        &mut self,
        assembler: &mut Assembler,
        image: &Reference,
        is_mask: bool,
    ) -> u32 {
        self.uses
            .index_of(add_layer(assembler, self.scene, image, is_mask))
    }

    fn graph(&mut self, assembler: &mut Assembler, index: u32) -> u32 {
        if let Some(&use_index) = self.graphs.get(&index) {
            return use_index;
        }
        let scene = &assembler.plan.scenes[self.scene];
        let (label, graph) = &scene.file.graphs[index as usize];
        let mut uses = Uses::default();
        let Ok(graph) = graph.try_map_images(|image, is_mask| {
            Ok::<_, Infallible>(uses.index_of(add_layer(assembler, self.scene, image, is_mask)))
        });
        let name = scene.name.part(format!("graph/{label}"));
        let id = assembler.add_encoded(&name, AssetKind::Graph, label, uses, graph.write());
        let use_index = self.uses.index_of(id);
        self.graphs.insert(index, use_index);
        use_index
    }

    fn retargeted_clips(&mut self, assembler: &mut Assembler, id: CharacterId) -> Vec<u32> {
        let Some(clips) = assembler.cooked.retargeted_clips.get(&id) else {
            return Vec::new();
        };
        let models = &assembler.plan.models;
        let target = &models[id.model];
        let mut use_indices = Vec::new();
        for clip in clips.values() {
            let name = retargeted_clip_name(target, &models[clip.source_model], &clip.label);
            let id = assembler.add_cooked(&name, AssetKind::Clip, &clip.label, clip.key);
            use_indices.push(self.uses.index_of(id));
        }
        use_indices
    }
}

fn add_layer(assembler: &mut Assembler, scene: usize, image: &Reference, is_mask: bool) -> AssetId {
    let source = LayerSource {
        path: image.path.clone(),
        is_mask,
    };
    let plan = assembler.plan;
    let name = plan.layer_name(&plan.scenes[scene].layers[&source], source.kind());
    let file_name = image.path.rsplit(['/', '\\']).next().unwrap_or_default();
    let key = assembler.cooked.scenes[scene].layers[&source];
    assembler.add_cooked(&name, AssetKind::Texture, file_name, key)
}
