//! The pack's assets of every kind, while they are being assembled.

use std::collections::HashMap;

use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{ArtefactRef, Asset, Manifest};

use crate::build::asset_kinds::AssetKind;

/// An asset's index counts only the assets of its kind.
#[derive(Default)]
pub(super) struct AssetTable {
    lists: HashMap<AssetKind, Vec<Asset>>,
    shared: HashMap<(AssetKind, ContentHash), u32>,
}

impl AssetTable {
    pub(super) fn list(&self, kind: AssetKind) -> &[Asset] {
        self.lists.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// The index that the next asset of this kind will get.
    pub(super) fn next_index(&self, kind: AssetKind) -> u32 {
        self.list(kind).len() as u32
    }

    /// Adds an asset with an entry of its own, and returns its index.
    pub(super) fn push(&mut self, kind: AssetKind, name: String, artefact: ArtefactRef) -> u32 {
        let index = self.next_index(kind);
        self.lists
            .entry(kind)
            .or_default()
            .push(Asset { name, artefact });
        index
    }

    /// Returns the index of a shared asset. Equal content is listed once, under its first name.
    pub(super) fn add_shared(
        &mut self,
        kind: AssetKind,
        name: String,
        artefact: ArtefactRef,
    ) -> u32 {
        if let Some(&index) = self.shared.get(&(kind, artefact.hash)) {
            return index;
        }
        let index = self.push(kind, name, artefact);
        self.shared.insert((kind, artefact.hash), index);
        index
    }

    pub(super) fn move_into(self, manifest: &mut Manifest) {
        for (kind, list) in self.lists {
            *kind.list_in(manifest) = list;
        }
    }
}
