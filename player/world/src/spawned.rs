//! A spawned instance of a prefab, and the view of it that the game layer shares with the main scene.

use std::ops::Range;
use std::sync::Arc;

use cookhouse_formats::game::{Constraint, Entity, Game};
use cookhouse_formats::pack::{Pack, SpawnSite};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::assets::LoadedPrefab;
use crate::node::NodeId;

/// What it takes to spawn an instance again, as a saved game stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpawnRecord {
    /// The instance's name, such as `torch.7`.
    pub name: String,
    /// The prefab's name in the library, or a cell's name.
    pub prefab: String,
    /// Where it was spawned.
    pub position: DVec3,
    /// How it was turned when it was spawned.
    pub rotation: DQuat,
    /// The index of its root. The order of the nodes affects the physics' results.
    pub first_node: u32,
}

impl SpawnRecord {
    /// Whether the instance is a cell, which alone has the name of its prefab.
    pub fn is_cell(&self) -> bool {
        self.name == self.prefab
    }
}

/// One spawned instance of a prefab. Its nodes are consecutive, and the first is their root.
pub struct Spawned {
    pub(crate) record: SpawnRecord,
    pub(crate) prefab: Arc<LoadedPrefab>,
    pub(crate) site: SpawnSite,
    /// Its range of the world's slots for spawned meshes.
    pub(crate) mesh_slots: Range<u32>,
    pub(crate) serial: u64,
}

impl Spawned {
    /// The instance's name, which no other instance in the world has.
    pub fn name(&self) -> &str {
        &self.record.name
    }

    /// What starts the names of its nodes, such as `torch.7/`.
    pub fn scope(&self) -> &str {
        &self.site.scope
    }

    /// The prefab's name in the library, or a cell's name.
    pub fn prefab_name(&self) -> &str {
        &self.prefab.name
    }

    /// What starts the names that the prefab's sounds and fonts have in the world.
    pub fn asset_prefix(&self) -> &str {
        &self.prefab.asset_prefix
    }

    /// Whether it is a cell of the main scene.
    pub fn is_cell(&self) -> bool {
        self.prefab.cell.is_some()
    }

    /// A number that tells it from every instance that has had its nodes before.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// The node that all its others descend from.
    pub fn root(&self) -> NodeId {
        NodeId(self.site.first_node)
    }

    pub(crate) fn nodes(&self) -> Range<u32> {
        let first = self.site.first_node;
        first..first + self.pack().manifest().scene.nodes.len() as u32
    }

    /// The linked prefab.
    pub fn pack(&self) -> &Pack {
        &self.prefab.pack
    }

    /// The instance as a part of the world.
    pub fn part(&self) -> ScenePart<'_> {
        ScenePart {
            pack: self.pack(),
            spawned: Some(self),
        }
    }
}

/// The main scene, or one spawned instance.
#[derive(Clone, Copy)]
pub struct ScenePart<'a> {
    /// What the part was made from. Its bodies' shapes index this pack's list.
    pub pack: &'a Pack,
    /// The instance, or `None` for the main scene.
    pub spawned: Option<&'a Spawned>,
}

impl<'a> ScenePart<'a> {
    /// The main scene of a world that was made from `pack`.
    pub fn main(pack: &'a Pack) -> Self {
        Self {
            pack,
            spawned: None,
        }
    }

    fn node_indices(&self) -> Range<u32> {
        match self.spawned {
            Some(spawned) => spawned.nodes(),
            None => 0..self.pack.manifest().scene.nodes.len() as u32,
        }
    }

    /// The part's nodes. A parent comes before its children.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        self.node_indices().map(NodeId)
    }

    /// The bounds of the part's nodes, for finding them in a sorted map.
    pub fn node_ids(&self) -> Range<NodeId> {
        let Range { start, end } = self.node_indices();
        NodeId(start)..NodeId(end)
    }

    /// The game data as the pack has it, with the pack's indices and names.
    pub fn game(&self) -> Option<&'a Game> {
        self.pack.manifest().scene.game.as_deref()
    }

    /// Whether one of the part's nodes is a spare.
    pub fn is_spare(&self, node: NodeId) -> bool {
        let index = node.0 - self.node_indices().start;
        self.game().is_some_and(|game| game.is_pool(index))
    }

    /// The part's entities, with their nodes. Their names are those of the whole world.
    pub fn entities(&self) -> Vec<(NodeId, Entity)> {
        let mut entities = Vec::new();
        for stored in self.game().iter().flat_map(|game| &game.entities) {
            let Some(spawned) = self.spawned else {
                entities.push((NodeId(stored.node), stored.clone()));
                continue;
            };
            let mut entity = spawned.site.entity(stored);
            if let Some(audio) = &mut entity.audio {
                audio.sound.insert_str(0, spawned.asset_prefix());
            }
            if let Some(label) = &mut entity.label
                && let Some(font) = &mut label.font
            {
                font.insert_str(0, spawned.asset_prefix());
            }
            entities.push((NodeId(entity.node), entity));
        }
        entities
    }

    /// The part's constraints, in the names and the space of the whole world.
    pub fn constraints(&self) -> Vec<Constraint> {
        let stored = self.game().map_or(&[][..], |game| &game.constraints);
        match self.spawned {
            Some(spawned) => stored
                .iter()
                .map(|joint| spawned.site.constraint(joint))
                .collect(),
            None => stored.to_vec(),
        }
    }
}
