//! Finds, for each artefact of the new pack, the bytes of the old pack that are most like it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use cookhouse_formats::pack::{AssetEntry, AssetKind, PackFile};

/// An artefact whose bytes lie in a pack's own file.
pub(super) struct StoredArtefact<'a> {
    pub(super) range: Range<u64>,
    /// The assets that have these bytes. There is at least one.
    pub(super) assets: Vec<AssetEntry<'a>>,
}

/// Lists a file's artefacts in the order in which it stores them.
pub(super) fn stored_artefacts(pack: &PackFile) -> Vec<StoredArtefact<'_>> {
    let mut by_start = BTreeMap::new();
    for asset in pack.assets() {
        if let Some(range) = pack.range_of(asset.artefact.hash)
            && !range.is_empty()
        {
            let artefact = by_start.entry(range.start).or_insert(StoredArtefact {
                range,
                assets: Vec::new(),
            });
            artefact.assets.push(asset);
        }
    }
    by_start.into_values().collect()
}

/// Ranges of the old file, by their sizes.
type RangesBySize = BTreeMap<u64, Range<u64>>;

/// An index of the old pack's artefacts.
pub(super) struct Matcher<'a> {
    old: &'a PackFile,
    /// The artefacts that the new pack no longer stores. Each may be the earlier version of an
    /// asset that has another name now.
    removed_by_label: HashMap<(AssetKind, &'a str), RangesBySize>,
    removed_by_kind: HashMap<AssetKind, RangesBySize>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(old: &'a PackFile, new: &PackFile) -> Self {
        let mut matcher = Self {
            old,
            removed_by_label: HashMap::new(),
            removed_by_kind: HashMap::new(),
        };
        for asset in old.assets() {
            let artefact = asset.artefact;
            if new.range_of(artefact.hash).is_none()
                && let Some(range) = old.range_of(artefact.hash)
            {
                let same_label = matcher.removed_by_label.entry((asset.kind, asset.label));
                same_label
                    .or_default()
                    .insert(artefact.bytes, range.clone());
                let same_kind = matcher.removed_by_kind.entry(asset.kind);
                same_kind.or_default().insert(artefact.bytes, range);
            }
        }
        matcher
    }

    /// The old artefact with the same hash, or else with the same name, or else a removed one of
    /// the same kind. A poor match only makes the patch larger.
    pub(super) fn find(&self, artefact: &StoredArtefact) -> Option<Range<u64>> {
        let assets = &artefact.assets;
        self.old
            .range_of(assets[0].artefact.hash)
            .or_else(|| assets.iter().find_map(|asset| self.by_name(asset)))
            .or_else(|| assets.iter().find_map(|asset| self.by_label(asset)))
            .or_else(|| self.by_kind(&assets[0]))
    }

    fn by_name(&self, asset: &AssetEntry) -> Option<Range<u64>> {
        self.old.range_of(self.old.find(asset.name)?.artefact.hash)
    }

    fn by_label(&self, asset: &AssetEntry) -> Option<Range<u64>> {
        let candidates = self.removed_by_label.get(&(asset.kind, asset.label))?;
        nearest_in_size(candidates, asset.artefact.bytes)
    }

    fn by_kind(&self, asset: &AssetEntry) -> Option<Range<u64>> {
        nearest_in_size(self.removed_by_kind.get(&asset.kind)?, asset.artefact.bytes)
    }
}

fn nearest_in_size(candidates: &RangesBySize, bytes: u64) -> Option<Range<u64>> {
    let smaller = candidates.range(..bytes).next_back();
    let larger = candidates.range(bytes..).next();
    let neighbours = smaller.into_iter().chain(larger);
    let (_, range) = neighbours.min_by_key(|(size, _)| size.abs_diff(bytes))?;
    Some(range.clone())
}
