//! The state that the modules of assembly share.
//!
//! A *moving part* is a node of a static model that can move, such as a door, and so has a rigid
//! body of its own.

use std::collections::HashMap;
use std::ops::Range;

use cookhouse_cache::Key;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::Manifest;
use cookhouse_formats::scene::Node;
use cookhouse_settings::EmissionSettings;

use super::asset_table::AssetTable;
use crate::build::asset_kinds::AssetKind;
use crate::build::planning::Plan;
use crate::build::steps::{CharacterId, Cooked};

/// A material under the overlays and finishes of one `[[model]]` entry of one scene.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct OverlaidMaterial {
    pub(super) scene: usize,
    pub(super) entry: u32,
    pub(super) material: u32,
}

pub(super) struct Assembler<'a> {
    pub(super) plan: &'a Plan,
    pub(super) cooked: &'a Cooked,
    /// The manifest's asset lists stay empty until `assets` is moved into them.
    pub(super) manifest: Manifest,
    pub(super) assets: AssetTable,
    /// The indices of the shapes of moving parts. A shape's name encodes its node's path, so only
    /// parts with the same name and content share a shape.
    pub(super) part_shapes: HashMap<(String, ContentHash), u32>,
    /// The nodes of the placements that have no body, because all their collision geometry is in
    /// moving parts.
    pub(super) bodiless_placements: Vec<u32>,
    /// The index of each overlaid copy of a material.
    pub(super) overlaid_materials: HashMap<OverlaidMaterial, u32>,
    /// The nodes whose emission becomes lights.
    pub(super) emissive_nodes: Vec<(u32, &'a EmissionSettings)>,
    /// For each character with retargeted clips, its range in the pack's list of clips.
    pub(super) character_clips: HashMap<CharacterId, Range<u32>>,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(plan: &'a Plan, cooked: &'a Cooked) -> Self {
        Self {
            plan,
            cooked,
            manifest: Manifest::default(),
            assets: AssetTable::default(),
            part_shapes: HashMap::new(),
            bodiless_placements: Vec::new(),
            overlaid_materials: HashMap::new(),
            emissive_nodes: Vec::new(),
            character_clips: HashMap::new(),
        }
    }

    /// See [`AssetTable::add_shared`].
    pub(super) fn add_shared(&mut self, kind: AssetKind, name: String, key: Key) -> u32 {
        self.assets
            .add_shared(kind, name, self.cooked.artefacts.cooked(key))
    }

    /// See [`AssetTable::push`].
    pub(super) fn push(&mut self, kind: AssetKind, name: String, key: Key) -> u32 {
        self.assets
            .push(kind, name, self.cooked.artefacts.cooked(key))
    }

    /// Appends a copy of `nodes` with its roots under `parent`, and returns the copy's indices.
    pub(super) fn append_nodes(&mut self, nodes: &[Node], parent: Option<u32>) -> Range<u32> {
        let scene_nodes = &mut self.manifest.scene.nodes;
        let first = scene_nodes.len() as u32;
        for mut node in nodes.iter().cloned() {
            node.parent = node.parent.map(|index| first + index).or(parent);
            scene_nodes.push(node);
        }
        first..scene_nodes.len() as u32
    }
}
