//! Divides a prefab's entries into the groups that are linked together.
//!
//! Most prefabs are one group. Two kinds of entry have to wait until their parent node exists, and
//! so start another group:
//!
//! - An entry whose parent lies within a placed asset, as with `parent = "house/Roof"`.
//! - The children of an entry that has a pool. Their group is linked once for each spare.
//!
//! `mod.rs` defines the linker's terms.

use std::collections::{HashMap, HashSet};

use crate::pack::asset::Prefab;

/// What the top entries of a group hang from.
#[derive(Clone, Default)]
pub(super) enum Anchor {
    /// The node that places the prefab.
    #[default]
    Instance,
    /// A node of the asset that an entry places. The fields are the entry and the path to the node.
    Within(u32, String),
    /// Each spare of an entry.
    Spares(u32),
}

/// Entries that are linked together. `nodes`, `placements` and `entities` hold indices into the
/// prefab's lists of those names.
#[derive(Default)]
pub(super) struct Group {
    pub(super) anchor: Anchor,
    pub(super) nodes: Vec<u32>,
    pub(super) placements: Vec<usize>,
    pub(super) entities: Vec<usize>,
    /// The groups that are anchored to this one's entries.
    pub(super) children: Vec<usize>,
}

/// An entry's group, and its position in that group's nodes.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    pub(super) group: usize,
    pub(super) position: usize,
}

pub(super) struct Groups {
    /// The groups. Group 0 has the prefab's root nodes.
    pub(super) list: Vec<Group>,
    /// The membership of each entry, in the order of the prefab's nodes.
    pub(super) of_node: Vec<Membership>,
}

impl Groups {
    pub(super) fn of(prefab: &Prefab) -> Self {
        let entities = match &prefab.scene.game {
            Some(game) => game.entities.as_slice(),
            None => &[],
        };
        // An entity's `prefab` is the name of its pool, so these are the entries that have spares.
        let pools: HashSet<u32> = entities
            .iter()
            .filter(|entity| entity.prefab.is_some() && prefab.copies_of(entity.node).is_some())
            .map(|entity| entity.node)
            .collect();
        let paths: HashMap<u32, &String> = prefab
            .attachments
            .iter()
            .map(|(node, path)| (*node, path))
            .collect();

        let mut groups = Self {
            list: vec![Group::default()],
            of_node: Vec::new(),
        };
        let mut spare_groups = HashMap::new();
        for (index, node) in (0..).zip(&prefab.scene.nodes) {
            let group = match (node.parent, paths.get(&index)) {
                (None, _) => 0,
                (Some(parent), Some(&path)) => {
                    groups.add(parent, Anchor::Within(parent, path.clone()))
                }
                (Some(parent), None) if pools.contains(&parent) => *spare_groups
                    .entry(parent)
                    .or_insert_with(|| groups.add(parent, Anchor::Spares(parent))),
                (Some(parent), None) => groups.of_node[parent as usize].group,
            };
            let position = groups.list[group].nodes.len();
            groups.of_node.push(Membership { group, position });
            groups.list[group].nodes.push(index);
        }
        for (index, placement) in prefab.placements.iter().enumerate() {
            groups.containing(placement.node).placements.push(index);
        }
        for (index, entity) in entities.iter().enumerate() {
            groups.containing(entity.node).entities.push(index);
        }
        groups
    }

    fn containing(&mut self, node: u32) -> &mut Group {
        &mut self.list[self.of_node[node as usize].group]
    }

    /// Adds an empty group as a child of the group of the entry `parent`, and returns its index.
    fn add(&mut self, parent: u32, anchor: Anchor) -> usize {
        let index = self.list.len();
        self.list.push(Group {
            anchor,
            ..Group::default()
        });
        self.containing(parent).children.push(index);
        index
    }
}
