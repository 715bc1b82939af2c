//! `cook cache gc`: evicts the least recently used entries that nothing needs.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use cookhouse_cache::{Digest, Entry, FileHashCache, Key, Kind, Store};
use indicatif::HumanBytes;
use serde::Serialize;

use super::catalogue::{Catalogue, EntryId, entry_id};
use super::play;

/// The limits of a garbage collection. Without any limit, it removes only what killed builds and
/// finished `cook play` runs left behind.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CollectOptions {
    /// Entries are removed, the least recently used first, until the rest take at most this many bytes.
    pub max_bytes: Option<u64>,
    /// Entries that have been unused for longer than this are removed.
    pub max_age: Option<Duration>,
    /// Nothing is removed.
    pub dry_run: bool,
}

/// The outcome of a garbage collection, or its prediction in a dry run.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Collected {
    /// The number of removed results, objects, journals, roots and `.cooked` files of finished
    /// `cook play` runs.
    pub removed: usize,
    /// The size of the removed files, including any half-written ones.
    pub removed_bytes: u64,
    /// The size of the entries that are left.
    pub bytes: u64,
    /// The part of `bytes` that existing `.cooked` files and running builds need, regardless of the
    /// limits.
    #[serde(rename = "spared_bytes")]
    pub in_use_bytes: u64,
}

/// Makes room in a cache. Builds and players may use it meanwhile.
pub fn collect(cache: &Path, options: &CollectOptions) -> Result<Collected> {
    // A CI job's first run has no cache yet, and nothing to collect.
    let store = Store::new(cache);
    if !cache.is_file() && !store.exists() {
        return Ok(Collected::default());
    }
    collect_store(&super::store::open(cache)?, options).with_context(|| cache.display().to_string())
}

fn collect_store(store: &Store, options: &CollectOptions) -> std::io::Result<Collected> {
    let steps = Catalogue::read_steps(store)?;
    // A running build protects its objects with a lease, and writes its journal before that lease
    // ends. Reading the leases first and the journals second therefore misses no build.
    let lock = match store.lock_for_collection() {
        Ok(lock) => Some(lock),
        // A dry run also works where it cannot take the lock, as on a read-only cache.
        Err(_) if options.dry_run => None,
        Err(cause) => return Err(cause),
    };
    let mut leased = HashSet::new();
    if let Some(lock) = &lock {
        leased.extend(lock.leased.iter().copied());
    }
    // From here on, files are removed only if the lock is held.
    let lock = if options.dry_run { None } else { lock };
    let catalogue = steps.read_builds(store, &leased)?;

    let (evicted, mut report) = choose_evictions(&catalogue, &leased, options);
    let mut removed_journals = Vec::new();
    for entry in evicted {
        if let Some(lock) = &lock {
            store.remove(lock, entry.kind, entry.name)?;
        }
        if entry.kind == Kind::Journal {
            removed_journals.push(Key(entry.name));
        }
    }
    for (manifest, bytes) in play::leftovers(store, &leased) {
        if lock.is_some() {
            std::fs::remove_file(manifest)?;
        }
        report.removed += 1;
        report.removed_bytes += bytes;
    }
    if let Some(lock) = lock {
        report.removed_bytes += store.remove_partial_files(&lock)?;
        drop(lock);
        FileHashCache::forget(store, &removed_journals);
    }
    Ok(report)
}

/// The entries that existing `.cooked` files and running builds need.
fn entries_in_use(catalogue: &Catalogue, leased: &HashSet<Digest>) -> HashSet<EntryId> {
    let mut in_use = catalogue.live();
    in_use.extend(leased.iter().map(|&object| (Kind::Object, object)));
    for result in &catalogue.results {
        if result
            .object()
            .is_some_and(|object| leased.contains(&object))
        {
            in_use.insert(entry_id(&result.entry));
        }
    }
    in_use
}

/// Every entry, the least recently used first. Among entries of the same age, a result comes just
/// before its object, as neither is of use alone, and journals and roots come after the entries
/// that they reference.
fn eviction_order<'a>(
    catalogue: &'a Catalogue,
    last_uses: &HashMap<EntryId, SystemTime>,
    object_of_result: &HashMap<Digest, Digest>,
) -> Vec<&'a Entry> {
    let mut entries: Vec<_> = catalogue.entries().collect();
    entries.sort_by_key(|entry| {
        let group = match object_of_result.get(&entry.name) {
            Some(&object) if entry.kind == Kind::Result => object,
            _ => entry.name,
        };
        let is_build_record = matches!(entry.kind, Kind::Journal | Kind::Root);
        (
            last_uses[&entry_id(entry)],
            is_build_record,
            group,
            entry.kind,
        )
    });
    entries
}

/// Returns the entries to remove, in order, and the totals after their removal.
fn choose_evictions<'a>(
    catalogue: &'a Catalogue,
    leased: &HashSet<Digest>,
    options: &CollectOptions,
) -> (Vec<&'a Entry>, Collected) {
    let in_use = entries_in_use(catalogue, leased);
    let last_uses = catalogue.last_uses();
    let object_of_result: HashMap<_, _> = catalogue
        .results
        .iter()
        .filter_map(|result| Some((result.entry.name, result.object()?)))
        .collect();
    let mut report = Collected {
        bytes: catalogue.entries().map(|entry| entry.bytes).sum(),
        ..Collected::default()
    };
    let mut evicted = Vec::new();
    // An object is removed with its result, unless another result has used it since.
    let mut orphans = HashSet::new();
    for entry in eviction_order(catalogue, &last_uses, &object_of_result) {
        if in_use.contains(&entry_id(entry)) {
            report.in_use_bytes += entry.bytes;
            continue;
        }
        let last_use = last_uses[&entry_id(entry)];
        let is_old = last_use
            .elapsed()
            .is_ok_and(|age| options.max_age.is_some_and(|max| age > max));
        let is_orphan = entry.kind == Kind::Object && orphans.contains(&(entry.name, last_use));
        let is_over_budget = options.max_bytes.is_some_and(|max| report.bytes > max);
        if is_old || is_orphan || is_over_budget {
            evicted.push(entry);
            if let Some(&object) = object_of_result.get(&entry.name) {
                orphans.insert((object, last_use));
            }
            report.removed += 1;
            report.removed_bytes += entry.bytes;
            report.bytes -= entry.bytes;
        }
    }
    (evicted, report)
}

impl fmt::Display for Collected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [removed, left, in_use] =
            [self.removed_bytes, self.bytes, self.in_use_bytes].map(HumanBytes);
        writeln!(
            f,
            "{} files of {removed} go; {left} stay, of which {in_use} are in use",
            self.removed
        )
    }
}
