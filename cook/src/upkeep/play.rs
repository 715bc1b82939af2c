//! The `.cooked` files that `cook play` and `cook packs` write into the cache. Each is live only
//! while its command runs.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, Lease, Store};

const PLAY_FOLDER: &str = "play";

/// The digits of a hash in the `.cooked` file's name.
const NAME_DIGITS: usize = 16;

/// The path reserved for one `cook play` run. Garbage collection keeps that file's objects until
/// this is dropped.
pub struct PlayManifest {
    /// A `.cooked` file to build.
    pub path: PathBuf,
    _lease: Lease,
}

/// A lease tells garbage collection what a running process uses. It can hold only digests, so a
/// running player leases the digest of its `.cooked` file's name.
fn lease_token(name: &OsStr) -> Digest {
    Digest::of(name.as_encoded_bytes())
}

impl PlayManifest {
    /// Derives the path from the inputs and settings, so that different runs do not overwrite each other.
    pub fn reserve(cache: &Path, inputs: &[PathBuf], settings: &[String]) -> io::Result<Self> {
        let inputs = inputs
            .iter()
            .map(std::path::absolute)
            .collect::<Result<Vec<_>, _>>()?;
        let hash = blake3::hash(format!("{inputs:?} {settings:?}").as_bytes()).to_hex();
        let name = format!("{}.cooked", &hash[..NAME_DIGITS]);
        let lease = Store::new(cache).lease();
        lease.add(lease_token(name.as_ref()));
        Ok(Self {
            path: cache.join(PLAY_FOLDER).join(name),
            _lease: lease,
        })
    }
}

/// Whether `cook play` wrote this `.cooked` file for a player that has since exited.
pub(super) fn has_ended(manifest: &Path, leased: &HashSet<Digest>) -> bool {
    let Some(name) = manifest.file_name() else {
        return false;
    };
    let is_hash = |stem: &str| {
        stem.len() == NAME_DIGITS && stem.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    let is_in_play_folder = manifest
        .parent()
        .is_some_and(|folder| folder.ends_with(PLAY_FOLDER));
    let stem = name.to_str().and_then(|name| name.strip_suffix(".cooked"));
    is_in_play_folder && stem.is_some_and(is_hash) && !leased.contains(&lease_token(name))
}

/// The `.cooked` files of finished `cook play` runs, each with its size.
pub(super) fn leftovers(store: &Store, leased: &HashSet<Digest>) -> Vec<(PathBuf, u64)> {
    let mut leftovers = Vec::new();
    let Ok(entries) = store.root().join(PLAY_FOLDER).read_dir() else {
        return leftovers;
    };
    for entry in entries.flatten() {
        let path = entry.path();
        if has_ended(&path, leased)
            && let Ok(file) = entry.metadata()
            && file.is_file()
            && crate::files::open_pack_file(&path).is_ok()
        {
            leftovers.push((path, file.len()));
        }
    }
    leftovers
}
