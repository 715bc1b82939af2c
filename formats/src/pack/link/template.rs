//! Reads a prefab, and prepares it to be expanded any number of times.
//!
//! `mod.rs` defines the linker's terms.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::mem::take;

use glam::DAffine3;

use super::groups::Groups;
use super::imports::Imports;
use crate::pack::asset::{AssetEntry, AssetKind, Prefab};
use crate::pack::guess::Guess;
use crate::scene::{Motion, Occluder, world_transforms};
use crate::{FileError, FormatError};

/// A prefab whose nodes, rigs, decals and shapes index the manifest's lists.
pub(super) struct Template<'a> {
    pub(super) asset: AssetEntry<'a>,
    pub(super) prefab: Prefab,
    pub(super) groups: Groups,
    /// For a model, each node's transform to the model's space.
    pub(super) to_model: Vec<DAffine3>,
    /// The clips of a model's rig.
    pub(super) clips: Vec<AssetEntry<'a>>,
    /// The entries that physics, a path or an animator moves.
    pub(super) moving_nodes: HashSet<u32>,
    entries_by_name: OnceCell<HashMap<String, Vec<u32>>>,
}

/// Moves `items` to the end of `list`, and returns the index of the first.
fn append<T>(list: &mut Vec<T>, items: &mut Vec<T>) -> u32 {
    let first = list.len() as u32;
    list.append(items);
    first
}

/// Offsets an index into a list that has been appended at `first`. The sum saturates, so a huge
/// index cannot wrap into range and escape the manifest's check.
fn shift(index: &mut u32, first: u32) {
    *index = index.saturating_add(first);
}

impl<'a> Template<'a> {
    pub(super) fn new(
        asset: AssetEntry<'a>,
        mut prefab: Prefab,
        imports: &mut Imports<'a>,
    ) -> Result<Self, FileError> {
        let moving_nodes = moving_nodes(&prefab);
        move_shared_lists(&asset, &mut prefab, imports);
        relocate_nodes(&asset, &mut prefab, imports)?;
        let mut clips = Vec::new();
        for rig in &mut prefab.scene.rigs {
            clips = imports.find_clips(&asset, rig.clips.clone())?;
            rig.clips = imports.clip_range(&clips);
        }
        let to_model = match asset.kind {
            AssetKind::Model => world_transforms(&prefab.scene.nodes),
            _ => Vec::new(),
        };
        Ok(Self {
            asset,
            groups: Groups::of(&prefab),
            prefab,
            to_model,
            clips,
            moving_nodes,
            entries_by_name: OnceCell::new(),
        })
    }

    /// The entries that have this name.
    pub(super) fn entries_named(&self, name: &str) -> &[u32] {
        let by_name = self.entries_by_name.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<u32>> = HashMap::new();
            for (entry, node) in (0..).zip(&self.prefab.scene.nodes) {
                if !node.name.is_empty() {
                    by_name.entry(node.name.clone()).or_default().push(entry);
                }
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// An error that a scene's author can mend, prefixed with the scene's name.
    pub(super) fn error(&self, imports: &Imports, why: impl std::fmt::Display) -> FileError {
        let cause = FormatError::Unlinkable(format!("{}: {why}", self.asset.name));
        imports.library.error_in(&self.asset, cause)
    }
}

/// Moves the skins, skeletons, animators, light profiles and guesses into the manifest. All
/// instances share them.
fn move_shared_lists(asset: &AssetEntry, prefab: &mut Prefab, imports: &mut Imports) {
    let linked = &mut imports.manifest.scene;
    let scene = &mut prefab.scene;
    let first_skin = append(&mut linked.skins, &mut scene.skins);
    let first_skeleton = append(&mut linked.skeletons, &mut scene.skeletons);
    let first_animator = append(&mut linked.animators, &mut scene.animators);
    let first_profile = append(&mut linked.profiles, &mut scene.profiles);
    for node in &mut scene.nodes {
        if let Some(mesh_use) = &mut node.mesh
            && let Some(deform) = &mut mesh_use.deform
            && let Some(skin) = &mut deform.skin
        {
            shift(skin, first_skin);
        }
        if let Some(light) = &mut node.light
            && let Some(profile) = &mut light.profile
        {
            shift(profile, first_profile);
        }
    }
    for rig in &mut scene.rigs {
        if let Some(skeleton) = &mut rig.skeleton {
            shift(skeleton, first_skeleton);
        }
        if let Some(character) = &mut rig.character {
            shift(&mut character.animator, first_animator);
        }
    }
    for placement in &mut prefab.placements {
        if let Some(character) = &mut placement.character {
            shift(&mut character.animator, first_animator);
        }
    }
    for guess in take(&mut prefab.guesses) {
        let subject = format!("{}: {}", asset.label, guess.subject);
        imports.manifest.guesses.push(Guess { subject, ..guess });
    }
}

/// Relocates the references of the prefab's nodes, decals and collision shapes.
fn relocate_nodes(
    asset: &AssetEntry,
    prefab: &mut Prefab,
    imports: &mut Imports,
) -> Result<(), FileError> {
    // Materials are listed in the model's order, and not in that of the nodes that use them.
    for (use_index, &id) in (0..).zip(asset.uses) {
        let used = imports.library.get(id);
        if used.is_some_and(|used| used.kind == AssetKind::Material) {
            imports.material(asset, use_index)?;
        }
    }
    for node in &mut prefab.scene.nodes {
        if let Some(mesh_use) = &mut node.mesh {
            imports.relocate_mesh(asset, mesh_use)?;
        }
        if let Some(Occluder::Mesh(mesh)) = &mut node.occluder {
            imports.relocate(asset, mesh, AssetKind::Mesh)?;
        }
        if let Some(body) = &mut node.body {
            imports.relocate(asset, &mut body.shape, AssetKind::Shape)?;
        }
    }
    for decal in &mut prefab.scene.boxes.decals {
        decal.map = imports.layer(asset, decal.map)?;
    }
    for placement in &mut prefab.placements {
        let Some(collision) = &mut placement.collision else {
            continue;
        };
        for set in &mut collision.sets {
            if let Some(shape) = &mut set.main {
                imports.relocate(asset, shape, AssetKind::Shape)?;
            }
            for part in &mut set.parts {
                imports.relocate(asset, &mut part.shape, AssetKind::Shape)?;
            }
        }
    }
    Ok(())
}

fn moving_nodes(prefab: &Prefab) -> HashSet<u32> {
    let scene = &prefab.scene;
    let mut moving = HashSet::new();
    for (index, node) in (0..).zip(&scene.nodes) {
        if node.flight.is_some() {
            moving.insert(index);
        }
    }
    for placement in &prefab.placements {
        let motion = placement.collision.as_ref().map(|solid| solid.body.motion);
        let animator = placement
            .character
            .as_ref()
            .and_then(|character| scene.animators.get(character.animator as usize));
        if motion == Some(Motion::Dynamic) || animator.is_some_and(|found| found.moves_node()) {
            moving.insert(placement.node);
        }
    }
    if let Some(game) = &scene.game {
        for entity in &game.entities {
            if entity.controller.is_some() {
                moving.insert(entity.node);
            }
        }
    }
    moving
}
