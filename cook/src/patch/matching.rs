//! Finds, for each artefact of the new pack, the bytes of the old pack that are most like it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use cookhouse_formats::pack::{AssetEntry, PackFile};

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

/// Returns the range of the old file that each of the `new` artefacts is to be compared with. A
/// poor match only makes the patch larger.
pub(super) fn find_matches<'a>(
    old_table: &PackFile,
    old: &[StoredArtefact<'a>],
    new: &[StoredArtefact<'a>],
) -> Vec<Option<Range<u64>>> {
    let by_name =
        |asset: &AssetEntry| old_table.range_of(old_table.find(asset.name)?.artefact.hash);
    let by_hash_or_name = |artefact: &StoredArtefact| {
        let by_hash = old_table.range_of(artefact.assets[0].artefact.hash);
        by_hash.or_else(|| artefact.assets.iter().find_map(by_name))
    };
    let mut matches: Vec<_> = new.iter().map(by_hash_or_name).collect();
    // An asset may have been both edited and renamed, so the rest are matched by what their sources
    // call them, and then by kind alone. Assets of a pack in format version 1 need this too.
    match_leftovers(old, new, &mut matches, |asset| (asset.kind, asset.label));
    match_leftovers(old, new, &mut matches, |asset| asset.kind);
    matches
}

/// An artefact that has no match yet. Candidates are ordered by their sizes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    bytes: u64,
    /// The position among its pack's stored artefacts.
    index: usize,
}

/// Pairs the old and new artefacts that have no match yet, and whose assets have the same `key`.
fn match_leftovers<'a, K: Eq + Hash>(
    old: &[StoredArtefact<'a>],
    new: &[StoredArtefact<'a>],
    matches: &mut [Option<Range<u64>>],
    key: impl Fn(&AssetEntry<'a>) -> K,
) {
    let taken: HashSet<_> = matches.iter().flatten().cloned().collect();
    let mut old_groups = group(old, &key, |index| !taken.contains(&old[index].range));
    let new_groups = group(new, &key, |index| matches[index].is_none());
    for (key, new_group) in new_groups {
        let Some(old_group) = old_groups.remove(&key) else {
            continue;
        };
        for (old_index, new_index) in pair_by_size(old_group, new_group) {
            matches[new_index] = Some(old[old_index].range.clone());
        }
    }
}

fn group<'a, K: Eq + Hash>(
    artefacts: &[StoredArtefact<'a>],
    key: impl Fn(&AssetEntry<'a>) -> K,
    is_candidate: impl Fn(usize) -> bool,
) -> HashMap<K, BTreeSet<Candidate>> {
    let mut groups: HashMap<K, BTreeSet<Candidate>> = HashMap::new();
    for (index, artefact) in artefacts.iter().enumerate() {
        if is_candidate(index) {
            let asset = &artefact.assets[0];
            let bytes = asset.artefact.bytes;
            let group = groups.entry(key(asset)).or_default();
            group.insert(Candidate { bytes, index });
        }
    }
    groups
}

/// Returns pairs of an old and a new index. Each member of the smaller group takes the remaining
/// member of the other that is nearest in size. One renamed asset thus finds its match among many
/// that were added or removed.
fn pair_by_size(mut old: BTreeSet<Candidate>, mut new: BTreeSet<Candidate>) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    if old.len() <= new.len() {
        for chooser in old {
            pairs.push((chooser.index, take_nearest(&mut new, chooser.bytes)));
        }
    } else {
        for chooser in new {
            pairs.push((take_nearest(&mut old, chooser.bytes), chooser.index));
        }
    }
    pairs
}

/// Removes the candidate whose size is nearest to `bytes`, and returns its index.
fn take_nearest(candidates: &mut BTreeSet<Candidate>, bytes: u64) -> usize {
    let wanted = Candidate { bytes, index: 0 };
    let smaller = candidates.range(..wanted).next_back();
    let larger = candidates.range(wanted..).next();
    let neighbours = smaller.into_iter().chain(larger);
    let nearest = *neighbours
        .min_by_key(|candidate| candidate.bytes.abs_diff(bytes))
        .expect("there are no fewer candidates than choosers");
    candidates.remove(&nearest);
    nearest.index
}
