//! Places a model: copies its nodes and its rig, and applies the placement's options to them.
//!
//! `mod.rs` defines the linker's terms.

use glam::{DAffine3, DVec3, Vec3};

use super::entries::Site;
use super::linker::Linker;
use super::overrides;
use super::template::Template;
use crate::FileError;
use crate::mesh::max_scale;
use crate::pack::asset::{Override, Placement};
use crate::scene::{Cloth, ClothWeights, LodRange, Node, Occluder, name_matches_node};

/// Steps of the golden ratio spread the animation phases of any number of copies evenly.
const PHASE_STEP: f64 = 0.618_033_988_749_895;

/// An override, and the index of the model's node that it names.
type NodeOverride<'o> = (usize, &'o Override);

impl Linker<'_> {
    pub(super) fn place_model(&mut self, site: &Site, model: &Template) -> Result<(), FileError> {
        let placement = site.placement;
        if let Some(scatter) = placement.prop_of {
            self.add_prop(scatter, placement, model);
            return Ok(());
        }
        let changes = self.resolve_overrides(site, model)?;
        self.begin_placed_nodes(site.node);
        let first = self.add_model_nodes(model, Some(site.node), &changes)?;

        let scale = max_scale(&self.states[site.node as usize].to_world.matrix3) as f32;
        let nodes = &mut self.nodes_mut()[first..];
        for (node, to_model) in nodes.iter_mut().zip(&model.to_model) {
            apply_appearance(node, to_model, placement, scale);
        }
        if !placement.hidden.is_empty() || !placement.cloth.is_empty() {
            apply_hiding_and_cloth(nodes, model, placement);
        }
        apply_tints(nodes, model, site.tint, &changes);

        self.add_bodies(site, model, first)?;
        self.add_character(site, model)?;
        if !placement.overlays.is_empty() || !placement.finishes.is_empty() {
            self.apply_overlays(site, first)?;
        }
        self.add_fitted_lights(model, first)
    }

    /// Pairs each of the site's overrides with the model's node that it names.
    fn resolve_overrides<'s>(
        &self,
        site: &Site<'s>,
        model: &Template,
    ) -> Result<Vec<NodeOverride<'s>>, FileError> {
        // Only the finest level of detail is drawn from a distance of 0.
        let is_coarse_lod = site
            .placement
            .lod_distances
            .is_some_and(|[near, _]| near > 0.0);
        let refuse = |why| {
            site.scene
                .error(&self.imports, format!("in an override, {why}"))
        };
        let mut changes = Vec::new();
        for change in site.overrides {
            if change.text.is_some() {
                return Err(refuse(format!("`{}` has no label", change.path)));
            }
            if change.scale.is_some() && site.placement.collision.is_some() {
                let why = format!(
                    "`{}` is part of a body, so it cannot be scaled",
                    change.path
                );
                return Err(refuse(why));
            }
            match overrides::model_node(model, change) {
                Ok(node) => changes.push((node, change)),
                // A coarser model may well lack a node that the finest has.
                Err(_) if is_coarse_lod => {}
                Err(why) => return Err(refuse(why)),
            }
        }
        Ok(changes)
    }

    /// Appends a copy of a model's nodes and its rig, and returns the index of the first node.
    pub(super) fn add_model_nodes(
        &mut self,
        model: &Template,
        parent: Option<u32>,
        changes: &[NodeOverride],
    ) -> Result<usize, FileError> {
        let scene = &model.prefab.scene;
        let first = self.states.len() as u32;
        for (index, node) in scene.nodes.iter().enumerate() {
            let mut node = node.clone();
            node.parent = node.parent.map(|parent| first + parent).or(parent);
            let mut is_hidden = false;
            for &(_, change) in changes.iter().filter(|&&(changed, _)| changed == index) {
                overrides::apply(change, &mut node)
                    .map_err(|why| model.error(&self.imports, why))?;
                is_hidden = change.hide.unwrap_or(is_hidden);
            }
            let mut state = self.inherited_state(&node);
            // A clip may move any node of a model that has a rig.
            state.is_moving |= !scene.rigs.is_empty();
            state.is_hidden |= is_hidden;
            self.push_node(node, state)?;
        }
        for rig in &scene.rigs {
            let mut rig = rig.clone();
            rig.nodes = first + rig.nodes.start..first + rig.nodes.end;
            self.imports.manifest.scene.rigs.push(rig);
        }
        Ok(first as usize)
    }

    /// Adds the lights that the cook has fitted to the model's emissive surfaces. They come after
    /// the model's nodes, which start at `first`, and are not part of its rig.
    pub(super) fn add_fitted_lights(
        &mut self,
        model: &Template,
        first: usize,
    ) -> Result<(), FileError> {
        for light in &model.prefab.fitted_lights {
            let mut light = light.clone();
            light.parent = light.parent.map(|parent| first as u32 + parent);
            let emitter = light.parent.map(|parent| &self.nodes()[parent as usize]);
            let mesh_use = emitter.and_then(|node| node.mesh.as_ref());
            if mesh_use.is_some_and(|mesh_use| mesh_use.is_finest()) {
                let state = self.inherited_state(&light);
                self.push_node(light, state)?;
                self.fitted_light_count += 1;
            }
        }
        Ok(())
    }

    /// Gives the placement's character to the rig that was added last.
    fn add_character(&mut self, site: &Site, model: &Template) -> Result<(), FileError> {
        let placement = site.placement;
        let Some(mut character) = placement.character.clone() else {
            return Ok(());
        };
        if model.prefab.scene.rigs.is_empty() {
            let why = format!("`{}` has an animator, but no skeleton", model.asset.name);
            return Err(site.scene.error(&self.imports, why));
        }
        character.node = site.node;
        // With `sum = phase + offset`, the new phase is `sum - (ceil(sum) - 1)`. That wraps a sum
        // above 1 into (0, 1], and `max` leaves a sum of 1 or less unchanged.
        let offset = (site.copy.unwrap_or(0) as f64 * PHASE_STEP).fract();
        character.phase += offset - (character.phase + offset).ceil().max(1.0) + 1.0;

        let retargeted = placement.clips.iter().copied();
        let mut clips = self.imports.find_clips(&site.scene.asset, retargeted)?;
        clips.extend(&model.clips);
        let clips = self.imports.clip_range(&clips);
        if let Some(rig) = self.imports.manifest.scene.rigs.last_mut() {
            rig.character = Some(character);
            rig.clips = clips;
        }
        Ok(())
    }

    /// Points the meshes on the nodes from `first` on at overlaid copies of their materials.
    fn apply_overlays(&mut self, site: &Site, first: usize) -> Result<(), FileError> {
        for node in first..self.states.len() {
            let Some(mut mesh_use) = self.nodes_mut()[node].mesh.take() else {
                continue;
            };
            for material in mesh_use.materials_mut() {
                let scene = &site.scene.asset;
                let key = (scene.id, site.index, *material);
                if !self.overlaid_materials.contains_key(&key) {
                    let copy = self
                        .imports
                        .overlaid_material(scene, site.placement, *material)?;
                    self.overlaid_materials.insert(key, copy);
                }
                *material = self.overlaid_materials[&key];
            }
            self.nodes_mut()[node].mesh = Some(mesh_use);
        }
        Ok(())
    }
}

/// Applies a placement's occluder flag, LOD distances and marks (its shadow, outline and wind
/// options) to one node of its model. The model's own level-of-detail distances grow with `scale`.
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
    mesh_use.marks = placement.marks;
}

/// An override's tint multiplies the placement's, at and below the node that it names.
fn apply_tints(nodes: &mut [Node], model: &Template, tint: Vec3, changes: &[NodeOverride]) {
    let stored = &model.prefab.scene.nodes;
    let override_at = |node: usize| {
        let mut at_node = changes.iter().filter(|&&(changed, _)| changed == node);
        at_node.rfind(|(_, change)| change.tint.is_some())?.1.tint
    };
    for (index, node) in nodes.iter_mut().enumerate() {
        let Some(mesh_use) = &mut node.mesh else {
            continue;
        };
        let mut own_tint = None;
        if !changes.is_empty() {
            let parent = |&node: &usize| stored[node].parent.map(|parent| parent as usize);
            own_tint = std::iter::successors(Some(index), parent).find_map(override_at);
        }
        mesh_use.tint = (tint * own_tint.map_or(Vec3::ONE, Vec3::from)).into();
    }
}

/// Whether a node is hidden or is cloth. Its descendants inherit both.
#[derive(Clone, Copy)]
struct Inherited {
    is_hidden: bool,
    cloth: Option<Cloth>,
}

/// Hides meshes, and turns others into cloth. A name applies to the nodes that match it and to
/// their descendants.
fn apply_hiding_and_cloth(nodes: &mut [Node], model: &Template, placement: &Placement) {
    let unnamed_cloth = placement.cloth.iter().find(|(name, _)| name.is_none());
    let at_roots = Inherited {
        is_hidden: false,
        cloth: unnamed_cloth.map(|&(_, cloth)| cloth),
    };
    let mut inherited: Vec<Inherited> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter_mut().enumerate() {
        let parent = model.prefab.scene.nodes[index].parent;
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
                .map(|cloth| cloth_in_node_space(cloth, &model.to_model[index]));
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
