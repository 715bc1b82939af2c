//! `cook cache verify`: finds corrupt files in a cache, and can remove them.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use cookhouse_cache::{Digest, Entry, Kind, Store};
use cookhouse_formats::text::printable;
use rayon::prelude::*;
use serde::Serialize;

use super::catalogue::Catalogue;

/// A corrupt cache file, or a `.cooked` file with a missing object.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DamagedFile {
    /// The file's path.
    pub path: String,
    /// A description of the fault.
    pub cause: &'static str,
    /// Whether the file has been removed, so that the next build cooks it again.
    pub repaired: bool,
}

/// The outcome of verifying a cache.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// The number of files that were read.
    pub checked: usize,
    /// The total size of those files.
    pub bytes: u64,
    /// Each fault.
    pub damaged: Vec<DamagedFile>,
}

/// Reads every file of a cache. With `repair`, corrupt files are removed.
pub fn verify(cache: &Path, repair: bool) -> Result<Verified> {
    verify_store(&super::store::open(cache)?, repair).with_context(|| cache.display().to_string())
}

fn verify_store(store: &Store, repair: bool) -> std::io::Result<Verified> {
    let catalogue = Catalogue::read(store)?;
    let entries: Vec<&Entry> = catalogue.entries().collect();
    // A file that a collector has just removed is not corrupt.
    let is_damaged = |entry: &&Entry| {
        store.get(entry.kind, entry.name).is_none() && store.path(entry.kind, entry.name).exists()
    };
    let faults: Vec<&Entry> = entries.par_iter().copied().filter(is_damaged).collect();
    let lock = repair.then(|| store.lock_for_collection()).transpose()?;
    let mut damaged = Vec::new();
    for entry in faults {
        if let Some(lock) = &lock {
            store.remove(lock, entry.kind, entry.name)?;
        }
        damaged.push(DamagedFile {
            path: store.path(entry.kind, entry.name).display().to_string(),
            cause: "it does not match its hash",
            repaired: repair,
        });
    }
    // A `.cooked` file has both a journal and a root, but is reported once.
    let mut reported = HashSet::new();
    for build in &catalogue.builds {
        let is_gone = |&object: &Digest| !store.path(Kind::Object, object).exists();
        if build.live_objects.iter().flatten().any(is_gone) && reported.insert(&build.output) {
            damaged.push(DamagedFile {
                path: build.output.clone(),
                cause: "an object that it names is gone; build it again",
                repaired: false,
            });
        }
    }
    Ok(Verified {
        checked: entries.len(),
        bytes: entries.iter().map(|entry| entry.bytes).sum(),
        damaged,
    })
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for DamagedFile {
            path,
            cause,
            repaired,
        } in &self.damaged
        {
            writeln!(
                f,
                "{}: {cause}{}",
                printable(path),
                if *repaired { "; removed" } else { "" }
            )?;
        }
        writeln!(
            f,
            "{} files of {} checked, {} damaged",
            self.checked,
            indicatif::HumanBytes(self.bytes),
            self.damaged.len()
        )
    }
}
