//! Reads every prefab that a scene needs, and counts its nodes before any is made.
//!
//! A few nested scenes can ask for billions of nodes, and mounted packs can make scenes place each
//! other. Both are refused here.
//!
//! `mod.rs` defines the linker's terms.

use std::collections::{HashMap, HashSet};

use crate::FileError;
use crate::limits::MAX_NODES;
use crate::pack::asset::{AssetEntry, AssetId, AssetKind, Prefab};
use crate::pack::store::Library;

/// The kinds of asset that a placement can refer to.
pub(super) const PLACEABLE: &[AssetKind] = &[AssetKind::Model, AssetKind::Scene];

/// A prefab whose placements are being followed.
struct Visit<'a> {
    asset: AssetEntry<'a>,
    prefab: Prefab,
    next_placement: usize,
    node_count: u64,
}

#[derive(Default)]
pub(super) struct Prefabs {
    /// The prefabs that have been read, and are yet to become templates.
    pub(super) unused: HashMap<AssetId, Prefab>,
    /// Prefabs to use instead of the ones that the library holds.
    pub(super) replacements: HashMap<AssetId, Prefab>,
    /// Whether the entries that have `prefab = true` are linked as if they were placed.
    pub(super) places_spawnable: bool,
    /// The names of each scene's entries that have `prefab = true`.
    pub(super) spawnable_names: HashMap<AssetId, Vec<String>>,
    /// The number of nodes that each prefab expands to, with all that it places.
    node_counts: HashMap<AssetId, u64>,
}

impl Prefabs {
    /// Reads `roots` and all that they place, and returns the number of nodes that they expand to.
    /// An entry that is a child of a pool of spares is counted once, although linking repeats it
    /// for each spare.
    pub(super) fn read(
        &mut self,
        library: &Library,
        roots: &[AssetEntry],
    ) -> Result<u64, FileError> {
        let mut total: u64 = 0;
        for root in roots.iter().filter(|root| PLACEABLE.contains(&root.kind)) {
            if !self.node_counts.contains_key(&root.id) {
                self.read_tree(library, *root)?;
            }
            total = total.saturating_add(self.node_counts[&root.id]);
            if total > MAX_NODES {
                return Err(library.unlinkable(format!(
                    "{}: the scene would have {total} nodes, and the limit is {MAX_NODES}",
                    root.name
                )));
            }
        }
        Ok(total)
    }

    /// The names of the entries whose copies a constraint, a camera rig or a `parent` refers to.
    /// For example, the path `doors.2/leaf` refers to the second copy of the entry `doors`.
    pub(super) fn addressed_entries(&self) -> HashSet<String> {
        let mut paths: Vec<&String> = Vec::new();
        for prefab in self.unused.values() {
            paths.extend(prefab.attachments.iter().map(|(_, path)| path));
            let Some(game) = &prefab.scene.game else {
                continue;
            };
            for constraint in &game.constraints {
                paths.push(&constraint.body);
                paths.extend(&constraint.to);
            }
            for rig in game.entities.iter().flat_map(|entity| &entity.rig) {
                paths.extend(rig.anchor.iter().chain(&rig.aim));
            }
        }
        let mut entries = HashSet::new();
        for name in paths.iter().flat_map(|path| path.split('/')) {
            if let Some((entry, number)) = name.rsplit_once('.')
                && number.parse::<u32>().is_ok()
            {
                entries.insert(entry.into());
            }
        }
        entries
    }

    /// Reads `root` and all that it places, depth first. A placement is counted only when the
    /// placed prefab's own count is known, so the loop comes back to it after visiting that prefab.
    fn read_tree<'a>(
        &mut self,
        library: &'a Library,
        root: AssetEntry<'a>,
    ) -> Result<(), FileError> {
        let mut path = vec![self.visit(library, root)?];
        while let Some(visit) = path.last_mut() {
            let Some(placement) = visit.prefab.placements.get(visit.next_placement) else {
                let visit = path.pop().expect("it is the last");
                self.node_counts.insert(visit.asset.id, visit.node_count);
                self.unused.insert(visit.asset.id, visit.prefab);
                continue;
            };
            let placed = library.used_by(&visit.asset, placement.asset, PLACEABLE)?;
            if let Some(&count) = self.node_counts.get(&placed.id) {
                let copies = visit.prefab.copies_of(placement.node);
                let copies = copies.map_or(1, |copies| copies.table.len() as u64);
                visit.node_count = visit
                    .node_count
                    .saturating_add(count.saturating_mul(copies));
                visit.next_placement += 1;
            } else if let Some(start) = path.iter().position(|outer| outer.asset.id == placed.id) {
                let mut chain: Vec<&str> =
                    path[start..].iter().map(|outer| outer.asset.name).collect();
                chain.push(placed.name);
                let why = format!("a scene places itself: {}", chain.join(" -> "));
                return Err(library.unlinkable(why));
            } else {
                path.push(self.visit(library, placed)?);
            }
        }
        Ok(())
    }

    fn visit<'a>(
        &mut self,
        library: &Library,
        asset: AssetEntry<'a>,
    ) -> Result<Visit<'a>, FileError> {
        let mut prefab = match self.replacements.remove(&asset.id) {
            Some(prefab) => prefab,
            None => library.read(&asset, Prefab::open)?.0,
        };
        if !prefab.spawnable.is_empty() {
            let name = |&entry: &u32| prefab.scene.nodes[entry as usize].name.clone();
            let names = prefab.spawnable.iter().map(name).collect();
            self.spawnable_names.insert(asset.id, names);
            if !self.places_spawnable {
                let roots: HashSet<u32> = prefab.spawnable.iter().copied().collect();
                prefab = prefab.without(&prefab.subtrees(|entry| roots.contains(&entry)));
            }
        }
        let copies: usize = prefab.copies.iter().map(|copies| copies.table.len()).sum();
        let own_nodes = prefab.scene.nodes.len() + prefab.fitted_lights.len() + copies;
        Ok(Visit {
            asset,
            prefab,
            next_placement: 0,
            node_count: own_nodes as u64,
        })
    }
}
