//! The stored form of a scene or a model.
//!
//! A use index is a position in the prefab's [`uses`](super::AssetEntry::uses).

use serde::{Deserialize, Serialize};

use super::{Copies, Placement};
use crate::FormatError;
use crate::container::{Kind, Source, is_default};
use crate::error::require;
use crate::pack::guess::Guess;
use crate::pack::scene::Scene;
use crate::scene::Node;

const KIND: Kind = Kind {
    name: "prefab",
    magic: *b"CKPF",
    version: 1,
};

/// A scene or a model, with references to what it places instead of copies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Prefab {
    /// The prefab's own nodes, and everything else that it declares.
    ///
    /// Each index of a mesh, material, texture, image, clip, shape or terrain table is a use index.
    /// `materials`, `images` and `graphs` are therefore empty, and so is each script's text.
    pub scene: Scene,
    /// The models and scenes that it places, in the order of their nodes.
    #[serde(skip_serializing_if = "is_default")]
    pub placements: Vec<Placement>,
    /// The nodes whose placements are repeated, in the order of their nodes.
    #[serde(skip_serializing_if = "is_default")]
    pub copies: Vec<Copies>,
    /// The nodes that are attached inside a placed model or scene. For the parent `house/Door`, the
    /// node's stored parent is `house`, and this lists the node with the path `Door`.
    #[serde(skip_serializing_if = "is_default")]
    pub attachments: Vec<(u32, String)>,
    /// The nodes that have `prefab = true`. They and their descendants are not placed, and can be
    /// spawned.
    #[serde(skip_serializing_if = "is_default")]
    pub spawnable: Vec<u32>,
    /// The lights that the cook has fitted to a model's emissive surfaces. Each is left out if its
    /// parent has no mesh.
    #[serde(skip_serializing_if = "is_default")]
    pub fitted_lights: Vec<Node>,
    /// The name and the use index of each sound.
    #[serde(skip_serializing_if = "is_default")]
    pub sounds: Vec<(String, u32)>,
    /// The name and the use index of each font.
    #[serde(skip_serializing_if = "is_default")]
    pub fonts: Vec<(String, u32)>,
    /// The use index of the text of each of the game's scripts.
    #[serde(skip_serializing_if = "is_default")]
    pub scripts: Vec<u32>,
    /// The cook's guesses about a model's materials.
    #[serde(skip_serializing_if = "is_default")]
    pub guesses: Vec<Guess>,
}

impl Prefab {
    /// Encodes the prefab as an artefact.
    pub fn write(&self) -> Vec<u8> {
        KIND.write(self, Vec::new())
    }

    /// Encodes an artefact that stays in memory, where compressing it would only take time.
    pub(crate) fn write_uncompressed(&self) -> Vec<u8> {
        KIND.head(self, 0)
    }

    /// Reads and verifies a prefab. Every index of one of its own nodes is in range.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (prefab, _) = KIND.open::<Self>(source)?;
        prefab.check()?;
        Ok(prefab)
    }

    /// The copies of a node, if it has any.
    pub fn copies_of(&self, node: u32) -> Option<&Copies> {
        let index = self
            .copies
            .binary_search_by_key(&node, |copies| copies.node);
        Some(&self.copies[index.ok()?])
    }

    fn check(&self) -> Result<(), FormatError> {
        let scene = &self.scene;
        for (index, node) in (0..).zip(&scene.nodes) {
            require(
                node.parent.is_none_or(|parent| parent < index),
                "a node comes before its parent",
            )?;
        }
        let node_count = scene.nodes.len() as u32;
        require(
            self.referenced_nodes().all(|node| node < node_count),
            "a prefab names a node that it does not have",
        )?;
        for rig in &scene.rigs {
            require(
                !rig.nodes.is_empty() && rig.nodes.end <= node_count,
                "a rig names nodes that it cannot have",
            )?;
        }
        require(
            self.placements.is_sorted_by_key(|placement| placement.node)
                && self.copies.is_sorted_by(|a, b| a.node < b.node)
                && self.copies.iter().all(|copies| !copies.table.is_empty()),
            "a prefab's placements or copies are out of order",
        )?;
        let script_count = scene.game.as_ref().map_or(0, |game| game.scripts.len());
        require(script_count == self.scripts.len(), "a script has no text")
    }

    fn referenced_nodes(&self) -> impl Iterator<Item = u32> {
        let scene = &self.scene;
        let mut nodes = Vec::new();
        nodes.extend(self.placements.iter().map(|placement| placement.node));
        nodes.extend(self.copies.iter().map(|copies| copies.node));
        nodes.extend(self.attachments.iter().map(|&(node, _)| node));
        nodes.extend(&self.spawnable);
        nodes.extend(self.fitted_lights.iter().filter_map(|light| light.parent));
        nodes.extend(scene.boxes.nodes());
        for rig in &scene.rigs {
            if let Some(character) = &rig.character {
                nodes.push(character.node);
            }
        }
        if let Some(terrain) = &scene.terrain {
            nodes.push(terrain.node);
        }
        if let Some(game) = &scene.game {
            nodes.extend(game.entities.iter().map(|entity| entity.node));
        }
        nodes.into_iter()
    }
}
