//! What a world knows of its prefabs. `world/prefabs.rs` has the methods that change it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{Cells, Pack};

use super::loader::{LoadedPrefab, PrefabLoader};
use super::relocation::Relocation;

/// A prefab whose assets are in the world's lists.
pub(crate) struct ResidentPrefab {
    pub(crate) prefab: Arc<LoadedPrefab>,
    pub(crate) relocation: Relocation,
    pub(crate) instance_count: u32,
    /// How long it has been without an instance.
    pub(crate) idle_seconds: f64,
}

#[derive(Default)]
pub(crate) struct Prefabs {
    /// This is `None` in a world without a pack.
    pub(crate) loader: Option<PrefabLoader>,
    /// The library's name for each entry of the main scene that has `prefab = true`.
    pub(crate) entries: BTreeMap<String, String>,
    pub(crate) resident: BTreeMap<String, ResidentPrefab>,
    /// The prefabs that stay loaded without an instance, because [`World::load`] has asked for them.
    pub(crate) pinned: BTreeSet<String>,
    /// The prefabs whose last load in the background has failed. They are not requested again.
    pub(crate) failed: BTreeSet<String>,
    pub(crate) faults: Vec<FileError>,
    pub(crate) revision: u64,
}

impl Prefabs {
    pub(crate) fn new(pack: &Pack, cells: Option<Cells>) -> Self {
        let entries = pack.manifest().prefabs.iter();
        Self {
            loader: Some(PrefabLoader::new(
                pack.library().clone(),
                cells.map(Arc::new),
            )),
            entries: entries
                .map(|entry| (entry.name.clone(), entry.source.clone()))
                .collect(),
            ..Self::default()
        }
    }
}
