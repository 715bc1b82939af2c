//! Adds the assets that a scene uses to its manifest's lists, each once.
//!
//! `mod.rs` defines the linker's terms.

use std::collections::HashMap;
use std::ops::Range;

use crate::pack::asset::{AssetEntry, AssetId, AssetKind};
use crate::pack::manifest::{Asset, Manifest};
use crate::pack::store::Library;
use crate::{ContentHash, FileError};

/// The manifest that is being built, and the tables that find what it already lists.
pub(super) struct Imports<'a> {
    pub(super) library: &'a Library,
    pub(super) manifest: Manifest,
    /// The index of each artefact in the list of its kind.
    by_content: HashMap<(AssetKind, ContentHash), u32>,
    /// The index of each listed asset and each material in the list of its kind, by its id.
    pub(super) by_id: HashMap<AssetId, u32>,
    /// The index of each distinct material, by the hash of its linked form.
    pub(super) materials_by_value: HashMap<ContentHash, u32>,
    /// The layer of the image array that holds each texture.
    layers: HashMap<u32, u32>,
    /// The range of the manifest's clips that holds each distinct list of clips.
    clip_ranges: HashMap<Vec<AssetId>, Range<u32>>,
}

impl<'a> Imports<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        Self {
            library,
            manifest: Manifest::default(),
            by_content: HashMap::new(),
            by_id: HashMap::new(),
            materials_by_value: HashMap::new(),
            layers: HashMap::new(),
            clip_ranges: HashMap::new(),
        }
    }

    /// Lists an asset under `name`, even if its content is listed already.
    pub(super) fn push(&mut self, asset: &AssetEntry, name: &str) -> u32 {
        let list = self
            .manifest
            .list_mut(asset.kind)
            .expect("the caller has checked the kind");
        list.push(Asset {
            name: name.into(),
            library_name: asset.name.into(),
            artefact: asset.artefact,
        });
        list.len() as u32 - 1
    }

    /// Lists an asset that is an input of the pack, so that it can be found by its own name.
    pub(super) fn input(&mut self, asset: &AssetEntry) {
        if self.manifest.list_mut(asset.kind).is_some() && !self.by_id.contains_key(&asset.id) {
            let index = self.push(asset, asset.label);
            self.by_id.insert(asset.id, index);
            let content = (asset.kind, asset.artefact.hash);
            self.by_content.entry(content).or_insert(index);
        }
    }

    /// Turns a use index of `user`, the asset that has the reference, into an index of the list of
    /// `kind`. Equal content is listed once, under its first name.
    pub(super) fn index(
        &mut self,
        user: &AssetEntry,
        use_index: u32,
        kind: AssetKind,
    ) -> Result<u32, FileError> {
        let asset = self.library.used_by(user, use_index, &[kind])?;
        let content = (kind, asset.artefact.hash);
        if let Some(&index) = self.by_content.get(&content) {
            return Ok(index);
        }
        let index = self.push(&asset, asset.label);
        self.by_id.insert(asset.id, index);
        self.by_content.insert(content, index);
        Ok(index)
    }

    /// Like [`Self::index`], in place.
    pub(super) fn relocate(
        &mut self,
        user: &AssetEntry,
        index: &mut u32,
        kind: AssetKind,
    ) -> Result<(), FileError> {
        *index = self.index(user, *index, kind)?;
        Ok(())
    }

    /// Turns the use index of a texture into a layer of the scene's image array.
    pub(super) fn layer(&mut self, user: &AssetEntry, use_index: u32) -> Result<u32, FileError> {
        let texture = self.index(user, use_index, AssetKind::Texture)?;
        let images = &mut self.manifest.scene.images;
        Ok(*self.layers.entry(texture).or_insert_with(|| {
            images.push(texture);
            images.len() as u32 - 1
        }))
    }

    /// Follows the use indices of clips.
    pub(super) fn find_clips(
        &self,
        user: &AssetEntry,
        use_indices: impl IntoIterator<Item = u32>,
    ) -> Result<Vec<AssetEntry<'a>>, FileError> {
        let library = self.library;
        use_indices
            .into_iter()
            .map(|index| library.used_by(user, index, &[AssetKind::Clip]))
            .collect()
    }

    /// Returns the range of the manifest's clips that holds `clips`. A rig's clips must be
    /// contiguous, so a clip is listed again for each distinct set that it is in.
    pub(super) fn clip_range(&mut self, clips: &[AssetEntry]) -> Range<u32> {
        let ids: Vec<AssetId> = clips.iter().map(|clip| clip.id).collect();
        if let Some(range) = self.clip_ranges.get(&ids) {
            return range.clone();
        }
        let first = self.manifest.clips.len() as u32;
        for clip in clips {
            self.push(clip, clip.label);
        }
        let range = first..self.manifest.clips.len() as u32;
        self.clip_ranges.insert(ids, range.clone());
        range
    }
}
