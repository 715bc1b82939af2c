//! `cook cache gc`.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use cookhouse_cache::{Key, Kind, KnownHashes, Store};
use indicatif::HumanBytes;
use serde::Serialize;

use super::catalogue::Catalogue;
use super::play;

/// What a collection aims at. Without a limit it clears away only what killed builds and ended plays left.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CollectOptions {
    /// Entries go, least recently used first, until the rest take at most this many bytes.
    pub max_bytes: Option<u64>,
    /// Entries that have been unused for longer go.
    pub max_age: Option<Duration>,
    /// Nothing is removed.
    pub dry_run: bool,
}

/// What a collection did, or would do.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Collected {
    /// Results, objects, journals, roots, and the manifests of plays that have ended.
    pub removed: usize,
    /// Their size, and that of any half-written files.
    pub removed_bytes: u64,
    /// What is left.
    pub bytes: u64,
    /// The part of that which live manifests and running builds need, whatever the limits.
    pub spared_bytes: u64,
}

/// Makes room in a cache. Builds and players may use it meanwhile.
pub fn collect(cache: &Path, options: &CollectOptions) -> Result<Collected> {
    // A job's first run has no cache yet, and nothing to collect.
    let store = Store::new(cache);
    if !cache.is_file() && !store.exists() {
        return Ok(Collected::default());
    }
    run(&super::open(cache)?, options).with_context(|| cache.display().to_string())
}

fn run(store: &Store, options: &CollectOptions) -> std::io::Result<Collected> {
    let steps = Catalogue::of_steps(store)?;
    // A build writes its journal before its lease ends, so reading in this order misses neither.
    // A dry run does without if it must, as on a read-only cache.
    let pause = store.pause().map(Some).or_else(|cause| {
        if options.dry_run {
            Ok(None)
        } else {
            Err(cause)
        }
    })?;
    let held: HashSet<_> = pause
        .iter()
        .flat_map(|pause| &pause.held)
        .copied()
        .collect();
    let pause = pause.filter(|_| !options.dry_run);
    let catalogue = steps.with_builds(store, &held)?;
    let mut spared = catalogue.live();
    spared.extend(held.iter().map(|&object| (Kind::Object, object)));
    let is_held = |stored: &crate::records::Stored| {
        stored.object().is_some_and(|object| held.contains(&object))
    };
    spared.extend(
        catalogue
            .results
            .iter()
            .filter(|own| own.1.as_ref().is_some_and(is_held))
            .map(|own| (Kind::Result, own.0.name)),
    );

    let times = catalogue.last_uses();
    let mut entries = catalogue.entries().collect::<Vec<_>>();
    // A result goes just before its object, as neither is of use alone; and journals go after what they name.
    let objects: std::collections::HashMap<_, _> = catalogue
        .results
        .iter()
        .filter_map(|(entry, stored)| Some((entry.name, stored.as_ref()?.object()?)))
        .collect();
    entries.sort_by_key(|entry| {
        let object = objects
            .get(&entry.name)
            .filter(|_| entry.kind == Kind::Result)
            .unwrap_or(&entry.name);
        (
            times[&(entry.kind, entry.name)],
            matches!(entry.kind, Kind::Journal | Kind::Root),
            *object,
            entry.kind,
        )
    });
    let mut done = Collected {
        bytes: entries.iter().map(|entry| entry.bytes).sum(),
        ..Collected::default()
    };
    let mut scopes = Vec::new();
    let mut orphans = HashSet::new();
    for entry in entries {
        let is_old = times[&(entry.kind, entry.name)]
            .elapsed()
            .is_ok_and(|age| options.max_age.is_some_and(|most| age > most));
        let is_orphan = entry.kind == Kind::Object
            && orphans.contains(&(entry.name, times[&(entry.kind, entry.name)]));
        if spared.contains(&(entry.kind, entry.name)) {
            done.spared_bytes += entry.bytes;
        } else if is_old || is_orphan || options.max_bytes.is_some_and(|most| done.bytes > most) {
            for pause in pause.iter() {
                store.remove(pause, entry.kind, entry.name)?;
            }
            scopes.extend((entry.kind == Kind::Journal).then_some(Key(entry.name)));
            orphans.extend(
                objects
                    .get(&entry.name)
                    .map(|&object| (object, times[&(entry.kind, entry.name)])),
            );
            (done.removed, done.removed_bytes, done.bytes) = (
                done.removed + 1,
                done.removed_bytes + entry.bytes,
                done.bytes - entry.bytes,
            );
        }
    }
    for (manifest, bytes) in play::leftovers(store, &held) {
        if pause.is_some() {
            std::fs::remove_file(manifest)?;
        }
        done.removed += 1;
        done.removed_bytes += bytes;
    }
    if let Some(pause) = pause {
        done.removed_bytes += store.remove_partial_files(&pause)?;
        drop(pause);
        KnownHashes::forget(store, &scopes);
    }
    Ok(done)
}

impl fmt::Display for Collected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [removed, left, spared] =
            [self.removed_bytes, self.bytes, self.spared_bytes].map(HumanBytes);
        writeln!(
            f,
            "{} files of {removed} go; {left} stay, of which {spared} are in use",
            self.removed
        )
    }
}
