//! The manifests that `cook play` writes into the cache. Each is live only while its player runs.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, Lease, Store};

const FOLDER: &str = "play";

/// The digits of a hash in a manifest's name.
const NAME_DIGITS: usize = 16;

/// The place of one play's manifest, which collectors spare until this is dropped.
pub struct PlayManifest {
    /// A `.cooked` file to build.
    pub path: PathBuf,
    _lease: Lease,
}

/// What a running play's lease holds in place of an object.
fn token(name: &OsStr) -> Digest {
    Digest::of(name.as_encoded_bytes())
}

impl PlayManifest {
    /// Plays of other inputs or settings get other places.
    pub fn reserve(cache: &Path, inputs: &[PathBuf], settings: &[String]) -> io::Result<Self> {
        let inputs = inputs
            .iter()
            .map(std::path::absolute)
            .collect::<Result<Vec<_>, _>>()?;
        let hash = blake3::hash(format!("{inputs:?} {settings:?}").as_bytes()).to_hex();
        let name = format!("{}.cooked", &hash[..NAME_DIGITS]);
        let lease = Store::new(cache).lease();
        lease.hold(token(name.as_ref()));
        Ok(Self {
            path: cache.join(FOLDER).join(name),
            _lease: lease,
        })
    }
}

/// Whether this is the manifest of a play that has ended. `held` is what the leases hold.
pub(super) fn has_ended(manifest: &Path, held: &HashSet<Digest>) -> bool {
    let Some(name) = manifest.file_name() else {
        return false;
    };
    let is_hash = |stem: &str| {
        stem.len() == NAME_DIGITS && stem.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    manifest
        .parent()
        .is_some_and(|folder| folder.ends_with(FOLDER))
        && name
            .to_str()
            .and_then(|name| name.strip_suffix(".cooked"))
            .is_some_and(is_hash)
        && !held.contains(&token(name))
}

/// The manifests of the plays that have ended, each with its size.
pub(super) fn leftovers(store: &Store, held: &HashSet<Digest>) -> Vec<(PathBuf, u64)> {
    let mut leftovers = Vec::new();
    for entry in store
        .root()
        .join(FOLDER)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
    {
        let path = entry.path();
        if has_ended(&path, held)
            && let Ok(file) = entry.metadata()
            && file.is_file()
            && crate::open_pack(&path).is_ok()
        {
            leftovers.push((path, file.len()));
        }
    }
    leftovers
}
