//! Makes smaller prefabs out of some of a prefab's entries. An entry is a node that the scene file
//! itself declares, as opposed to a node of a model that it places.

use std::collections::HashSet;

use super::{Copies, Placement, Prefab};
use crate::game::{Entity, Game};
use crate::scene::Node;

impl Prefab {
    /// The entries for which `is_root` is true and their descendants, in ascending order.
    pub(in crate::pack) fn subtrees(&self, is_root: impl Fn(u32) -> bool) -> Vec<u32> {
        let mut entries = Vec::new();
        for (entry, node) in (0..).zip(&self.scene.nodes) {
            let has_listed_parent = node
                .parent
                .is_some_and(|parent| entries.binary_search(&parent).is_ok());
            if has_listed_parent || is_root(entry) {
                entries.push(entry);
            }
        }
        entries
    }

    /// The placements at an entry.
    pub(in crate::pack) fn placements_at(&self, entry: u32) -> &[Placement] {
        let first_from = |entry: u32| {
            self.placements
                .partition_point(|placement| placement.node < entry)
        };
        &self.placements[first_from(entry)..first_from(entry + 1)]
    }

    /// A prefab with only these entries, which must be in ascending order. It has the sounds and
    /// fonts that they may name, and nothing else that belongs to the scene as a whole.
    pub(in crate::pack) fn with_only(&self, entries: &[u32]) -> Self {
        let renumber = |entry: u32| Some(entries.binary_search(&entry).ok()? as u32);
        let scene = &self.scene;
        let mut subset = Self::default();
        let mut entities = Vec::new();
        for (node, &entry) in (0..).zip(entries) {
            let stored = &scene.nodes[entry as usize];
            subset.scene.nodes.push(Node {
                parent: stored.parent.and_then(renumber),
                ..stored.clone()
            });
            for placement in self.placements_at(entry) {
                subset.placements.push(Placement {
                    node,
                    ..placement.clone()
                });
            }
            if let Some(copies) = self.copies_of(entry) {
                let table = copies.table.clone();
                subset.copies.push(Copies { node, table });
            }
            if let Some(entity) = scene.game.as_ref().and_then(|game| game.entity(entry)) {
                entities.push(Entity {
                    node,
                    ..entity.clone()
                });
            }
        }
        for (entry, path) in &self.attachments {
            if let Some(node) = renumber(*entry) {
                subset.attachments.push((node, path.clone()));
            }
        }
        for rig in &scene.rigs {
            subset.scene.rigs.extend(rig.renumbered(renumber));
        }
        subset
            .scene
            .boxes
            .append(&scene.boxes, renumber, |&image| image);
        subset.scene.skins.clone_from(&scene.skins);
        subset.scene.skeletons.clone_from(&scene.skeletons);
        subset.scene.animators.clone_from(&scene.animators);
        subset.scene.profiles.clone_from(&scene.profiles);
        if !entities.is_empty() {
            let sources = entities.iter().flat_map(|entity| &entity.audio);
            let played: HashSet<&String> = sources.map(|source| &source.sound).collect();
            subset.sounds.clone_from(&self.sounds);
            subset.sounds.retain(|(name, _)| played.contains(name));
            if entities.iter().any(|entity| entity.label.is_some()) {
                subset.fonts.clone_from(&self.fonts);
            }
            subset.scene.game = Some(Box::new(Game {
                entities,
                ..Game::default()
            }));
        }
        subset
    }

    /// The same prefab without these entries, which must be in ascending order and include their
    /// descendants.
    pub(in crate::pack) fn without(&self, removed: &[u32]) -> Self {
        let scene = &self.scene;
        let mut kept: Vec<u32> = (0..scene.nodes.len() as u32).collect();
        kept.retain(|entry| removed.binary_search(entry).is_err());
        let renumber = |entry: u32| Some(kept.binary_search(&entry).ok()? as u32);

        let mut rest = self.with_only(&kept);
        rest.spawnable = self
            .spawnable
            .iter()
            .copied()
            .filter_map(renumber)
            .collect();
        rest.sounds.clone_from(&self.sounds);
        rest.fonts.clone_from(&self.fonts);
        rest.scripts.clone_from(&self.scripts);
        rest.guesses.clone_from(&self.guesses);
        rest.scene.environment = scene.environment.clone();
        rest.scene.ocean = scene.ocean;
        rest.scene.grade.clone_from(&scene.grade);
        rest.scene.settings.clone_from(&scene.settings);
        rest.scene.terrain.clone_from(&scene.terrain);
        if let Some(terrain) = &mut rest.scene.terrain {
            terrain.node = renumber(terrain.node).unwrap_or(0);
        }
        if let Some(game) = scene.game.as_deref() {
            let entities = rest.scene.game.take().unwrap_or_default().entities;
            rest.scene.game = Some(Box::new(Game {
                entities,
                ..game.clone()
            }));
        }
        rest
    }
}
