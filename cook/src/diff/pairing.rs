//! Decides which asset of the old pack each asset of the new pack corresponds to.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::mem::take;

use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{AssetEntry, AssetId, AssetKind, PackFile, is_part_of};

/// What two assets have in common that makes them a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Match {
    Name,
    /// Their bytes are equal, and so is what they use.
    Content,
    /// Their sources call them the same. This is tried only if the packs share no asset name.
    Label,
}

/// Two assets of one kind.
pub(super) struct Pair<'a> {
    pub(super) old: AssetEntry<'a>,
    pub(super) new: AssetEntry<'a>,
    pub(super) matched_by: Match,
}

pub(super) struct Pairing<'a> {
    pub(super) pairs: Vec<Pair<'a>>,
    /// The old pack's assets that are in no pair.
    pub(super) removed: Vec<AssetEntry<'a>>,
    /// The new pack's assets that are in no pair.
    pub(super) added: Vec<AssetEntry<'a>>,
}

impl<'a> Pairing<'a> {
    pub(super) fn of(old: &'a PackFile, new: &'a PackFile) -> Self {
        let mut pairing = Self {
            pairs: Vec::new(),
            removed: old.assets().collect(),
            added: new.assets().collect(),
        };
        pairing.pair_by(Match::Name, name_key(old), name_key(new));
        let shares_no_name = pairing.pairs.is_empty();

        let old_contents = content_hashes(&pairing.removed, &pairing.new_names());
        let new_contents = content_hashes(&pairing.added, &HashMap::new());
        pairing.pair_by(
            Match::Content,
            |asset| old_contents.get(&asset.id),
            |asset| new_contents.get(&asset.id),
        );
        if shares_no_name {
            let old_labels = unique_labels(&pairing.removed);
            let new_labels = unique_labels(&pairing.added);
            pairing.pair_by(
                Match::Label,
                |asset| old_labels.get(&asset.id),
                |asset| new_labels.get(&asset.id),
            );
        }
        pairing
    }

    /// The new name of each old asset whose counterpart has another name.
    pub(super) fn new_names(&self) -> HashMap<AssetId, &'a str> {
        let pairs = self.pairs.iter();
        let renamed = pairs.filter(|pair| pair.old.id != pair.new.id);
        renamed.map(|pair| (pair.old.id, pair.new.name)).collect()
    }

    /// Pairs each unpaired old asset with an unpaired new one that has the same kind and the same
    /// key. If several fit, they are paired in the order of their names.
    fn pair_by<K: Eq + Hash>(
        &mut self,
        matched_by: Match,
        old_key: impl Fn(&AssetEntry<'a>) -> Option<K>,
        new_key: impl Fn(&AssetEntry<'a>) -> Option<K>,
    ) {
        let mut candidates: HashMap<(AssetKind, K), VecDeque<AssetEntry>> = HashMap::new();
        for new in take(&mut self.added) {
            match new_key(&new) {
                Some(key) => candidates
                    .entry((new.kind, key))
                    .or_default()
                    .push_back(new),
                None => self.added.push(new),
            }
        }
        for old in take(&mut self.removed) {
            let waiting = old_key(&old).and_then(|key| candidates.get_mut(&(old.kind, key)));
            match waiting.and_then(VecDeque::pop_front) {
                Some(new) => self.pairs.push(Pair {
                    old,
                    new,
                    matched_by,
                }),
                None => self.removed.push(old),
            }
        }
        self.added.extend(candidates.into_values().flatten());
        self.added.sort_unstable_by_key(|asset| asset.name);
    }
}

/// Assets that are named after their pack's own file are known by the rest of their names, as
/// renaming that file changes nothing in it.
fn name_key<'a>(pack: &PackFile) -> impl Fn(&AssetEntry<'a>) -> Option<&'a str> {
    let file_name = pack
        .path()
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    move |asset| {
        if is_part_of(asset.name, &file_name) {
            asset.name.get(file_name.len()..)
        } else {
            Some(asset.name)
        }
    }
}

/// The labels that no other asset of the same kind has.
fn unique_labels<'a>(assets: &[AssetEntry<'a>]) -> HashMap<AssetId, &'a str> {
    let mut counts = HashMap::new();
    for asset in assets {
        *counts.entry((asset.kind, asset.label)).or_insert(0) += 1;
    }
    let is_unique = |asset: &&AssetEntry| counts[&(asset.kind, asset.label)] == 1;
    let unique = assets.iter().filter(is_unique);
    unique.map(|asset| (asset.id, asset.label)).collect()
}

/// Hashes each asset's bytes with what it uses, as two models can have equal bytes and different
/// meshes. A used asset that is among `assets` contributes its own hash. Any other contributes the
/// id of its name in the new pack.
fn content_hashes(
    assets: &[AssetEntry],
    new_names: &HashMap<AssetId, &str>,
) -> HashMap<AssetId, ContentHash> {
    let by_id: HashMap<AssetId, &AssetEntry> =
        assets.iter().map(|asset| (asset.id, asset)).collect();
    let mut hashes: HashMap<AssetId, ContentHash> = HashMap::new();
    let mut opened = HashSet::new();
    // Scenes nest to any depth, so this depth-first search keeps its own stack.
    let mut stack: Vec<&AssetEntry> = assets.iter().collect();
    while let Some(asset) = stack.pop() {
        // An asset is popped twice: first to push what it uses, and then to be hashed.
        if opened.insert(asset.id) {
            stack.push(asset);
            let unopened = asset.uses.iter().filter(|id| !opened.contains(id));
            stack.extend(unopened.filter_map(|id| by_id.get(id)));
        } else if !hashes.contains_key(&asset.id) {
            let mut bytes = asset.artefact.hash.0.to_vec();
            for id in asset.uses {
                let new_id = new_names.get(id).map_or(*id, |name| AssetId::of(name));
                match hashes.get(id) {
                    Some(hash) => bytes.extend(hash.0),
                    None => bytes.extend(new_id.0.to_le_bytes()),
                }
            }
            hashes.insert(asset.id, ContentHash::of(&bytes));
        }
    }
    hashes
}
