//! Places prefabs, and applies each placement's options to its copy of the prefab.
//!
//! A *placement* is one copy of a model in a scene file. A [`Prefab`] is the cooked model that it
//! copies.

use std::collections::HashSet;

use cookhouse_authoring::scene_file::Placement;
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::scene::{
    Cloth, ClothWeights, LodRange, Node, Occluder, Transform, world_transforms,
};
use glam::{DAffine3, DVec3};

use super::assembler::Assembler;
use super::models::{Prefab, instantiate};
use super::{bodies, characters, overlays, terrain};
use crate::build::model::name_matches_node;
use crate::build::planning::PlannedScene;
use crate::build::steps::{BodyOwner, CharacterId};

/// Places a model that is outside any scene file at the origin.
pub(super) fn add_standalone_model(assembler: &mut Assembler, prefab: &Prefab) {
    let owner = BodyOwner::Standalone(prefab.model);
    let mut parent = None;
    if bodies::has_shape(assembler, owner) {
        let mut node = Node::new(prefab.name.clone(), None, Transform::default());
        node.body = bodies::main_body(assembler, owner, prefab);
        parent = Some(assembler.append_nodes(&[node], None).start);
    }
    let first = instantiate(assembler, prefab, parent);
    bodies::add_part_bodies(assembler, owner, prefab, first);
}

/// Adds the placements of one scene file.
pub(super) struct ScenePlacer<'a> {
    scene: &'a PlannedScene,
    scene_index: usize,
    /// Where the scene's nodes and animators start in the pack's lists.
    first_node: u32,
    first_animator: u32,
    /// The transform of each of the scene's nodes.
    to_world: Vec<DAffine3>,
    /// Levels of detail share a node. The first LOD that has a shape provides the node's body.
    nodes_with_shape: HashSet<u32>,
}

impl<'a> ScenePlacer<'a> {
    pub(super) fn new(
        scene: &'a PlannedScene,
        scene_index: usize,
        first_node: u32,
        first_animator: u32,
    ) -> Self {
        Self {
            scene,
            scene_index,
            first_node,
            first_animator,
            to_world: world_transforms(&scene.file.nodes),
            nodes_with_shape: HashSet::new(),
        }
    }

    pub(super) fn add_placement(
        &mut self,
        assembler: &mut Assembler,
        index: usize,
        prefab: &Prefab,
    ) {
        let placement = &self.scene.file.models[index];
        let node = self.first_node + placement.node;
        let owner = BodyOwner::Placement {
            scene: self.scene_index,
            placement: index,
        };
        let body = bodies::main_body(assembler, owner, prefab);
        if let Some(scatter) = placement.scatter
            && let Some(terrain) = &mut assembler.manifest.scene.terrain
        {
            terrain::add_prop(&mut terrain.scatters[scatter], prefab, placement, body);
            return;
        }

        let first = instantiate(assembler, prefab, Some(node));
        let nodes = &mut assembler.manifest.scene.nodes[first..];
        let scale = max_scale(&self.to_world[placement.node as usize].matrix3) as f32;
        for (node, to_model) in nodes.iter_mut().zip(&prefab.to_model) {
            apply_appearance(node, to_model, placement, scale);
        }
        if !placement.hidden.is_empty() || !placement.cloth.is_empty() {
            apply_hiding_and_cloth(nodes, prefab, placement);
        }

        if bodies::has_shape(assembler, owner) && self.nodes_with_shape.insert(node) {
            assembler.manifest.scene.nodes[node as usize].body = body;
            bodies::add_part_bodies(assembler, owner, prefab, first);
            if body.is_none() {
                assembler.bodiless_placements.push(node);
            }
        }
        if let Some(mut character) = placement.character.as_deref().cloned() {
            let id = CharacterId {
                scene: self.scene_index,
                animator: character.animator as usize,
                model: prefab.model,
            };
            character.node = node;
            character.animator += self.first_animator;
            // With `sum = phase + offset`, the new phase is `sum - (ceil(sum) - 1)`. That wraps
            // a sum above 1 into (0, 1], and `max` leaves a sum of 1 or less unchanged.
            character.phase += placement.phase_offset
                - (character.phase + placement.phase_offset).ceil().max(1.0)
                + 1.0;
            characters::attach_to_last_rig(assembler, character, id);
        }
        overlays::apply(assembler, self.scene_index, index, first);
    }
}

/// Applies a placement's occluder flag, distances, tint and marks to one node of its model.
/// The model's own level-of-detail distances grow with `scale`.
fn apply_appearance(node: &mut Node, to_model: &DAffine3, placement: &Placement, scale: f32) {
    if placement.occludes {
        let finest = node.mesh.take().filter(|mesh_use| mesh_use.is_finest());
        node.occluder = finest.map(|mesh_use| Occluder::Mesh(mesh_use.mesh));
        node.light = None;
        node.camera = None;
    }
    let Some(mesh_use) = &mut node.mesh else {
        return;
    };
    let scale = scale.max(f32::MIN_POSITIVE);
    let model_range = mesh_use.lod.map(|range| LodRange {
        near: range.near * scale,
        far: range.far * scale,
        ..range
    });
    mesh_use.lod = match placement.lod_distances {
        Some(distances) => {
            Some(LodRange::around(DVec3::ZERO, to_model, distances).narrowed(model_range))
        }
        None => model_range,
    };
    mesh_use.tint = placement.tint;
    mesh_use.marks = placement.marks;
}

/// The state that a node's descendants inherit.
#[derive(Clone, Copy)]
struct Inherited {
    is_hidden: bool,
    cloth: Option<Cloth>,
}

/// Hides meshes, and turns others into cloth. A name applies to the nodes that match it and to
/// their descendants.
fn apply_hiding_and_cloth(nodes: &mut [Node], prefab: &Prefab, placement: &Placement) {
    let unnamed_cloth = placement.cloth.iter().find(|(name, _)| name.is_none());
    let at_roots = Inherited {
        is_hidden: false,
        cloth: unnamed_cloth.map(|&(_, cloth)| cloth),
    };
    let mut inherited: Vec<Inherited> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter_mut().enumerate() {
        let parent = prefab.nodes[index].parent;
        let mut state = parent.map_or(at_roots, |parent| inherited[parent as usize]);
        let is_this_node = |name: &String| name_matches_node(name, &node.name);
        state.is_hidden |= placement.hidden.iter().any(is_this_node);
        if let Some(&(_, cloth)) = placement
            .cloth
            .iter()
            .find(|(name, _)| name.as_ref().is_some_and(is_this_node))
        {
            state.cloth = Some(cloth);
        }
        inherited.push(state);

        if state.is_hidden {
            node.mesh = None;
        }
        if let Some(mesh_use) = &mut node.mesh {
            mesh_use.cloth = state
                .cloth
                .map(|cloth| cloth_in_node_space(cloth, &prefab.to_model[index]));
        }
    }
}

/// Converts the direction of the cloth's pinned side from model space, in which a scene file gives
/// it, to node space. The direction is a plane's normal, so it is transformed by the transpose of
/// `to_model`.
fn cloth_in_node_space(mut cloth: Cloth, to_model: &DAffine3) -> Cloth {
    if let ClothWeights::Pinned(side) = &mut cloth.weights {
        *side = (to_model.matrix3.transpose() * side.as_dvec3())
            .normalize_or(DVec3::Y)
            .as_vec3();
    }
    cloth
}
