//! Hashes of files, remembered for as long as the files provably stay the same.
//!
//! A hash is stored under the file's *stamp*, which is a hash of its metadata and changes with
//! every edit.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::index;
use crate::key::{Digest, Key};
use crate::store::Store;

/// Some file systems keep times only to two seconds. A file changed that recently could change
/// again under the same times, so its hash is not remembered.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);

/// The hash of a file's device, inode, size, change time and modification time. No edit leaves all
/// five unchanged, as programs cannot set the change time.
type Stamp = Digest;

/// Answers "what is this file's hash?" without reading files that are unchanged since a past run.
pub struct FileHashCache {
    store: Store,
    scope: Key,
    /// The hashes that were loaded from the index.
    stored: HashMap<Stamp, Digest>,
    /// The hashes that this run looked up or computed, which are the ones that get saved.
    used: Mutex<HashMap<Stamp, Digest>>,
}

impl FileHashCache {
    /// Loads the hashes that the last run with this `scope` saved. A scope is one record in the
    /// index, so it should name a set of files that are used together.
    pub fn load(store: &Store, scope: Key) -> Self {
        let record = index::load(store, scope).unwrap_or_default();
        // A record is a list of pairs of 32-byte hashes: a stamp, and then the hash of the content.
        let (hashes, _) = record.as_chunks::<32>();
        let (pairs, _) = hashes.as_chunks::<2>();
        let stored = pairs
            .iter()
            .map(|&[stamp, digest]| (Digest(stamp), Digest(digest)))
            .collect();
        Self {
            store: store.clone(),
            scope,
            stored,
            used: Mutex::default(),
        }
    }

    /// The file's hash, if it is known without reading the file.
    pub fn cached_digest(&self, path: &Path) -> Option<Digest> {
        let stamp = trusted_stamp(&fs::metadata(path).ok()?)?;
        let digest = *self.stored.get(&stamp)?;
        self.mark_used(stamp, digest);
        Some(digest)
    }

    /// The file's hash, reading it only if need be.
    pub fn digest(&self, path: &Path) -> io::Result<Digest> {
        if let Some(digest) = self.cached_digest(path) {
            return Ok(digest);
        }
        let (file, stamp) = open_with_stamp(path)?;
        let digest = Digest(
            blake3::Hasher::new()
                .update_reader(&file)?
                .finalize()
                .into(),
        );
        if let Some(stamp) = stamp {
            self.mark_used(stamp, digest);
        }
        Ok(digest)
    }

    /// Reads the file, and returns the hash of the bytes that were read along with them.
    pub fn read(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        let (mut file, stamp) = open_with_stamp(path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let digest = Digest::of(&bytes);
        if let Some(stamp) = stamp {
            self.mark_used(stamp, digest);
        }
        Ok((digest, bytes))
    }

    fn mark_used(&self, stamp: Stamp, digest: Digest) {
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        used.insert(stamp, digest);
    }

    /// Makes [`Self::save`] keep the hashes that this run has not used.
    pub fn keep_unused(&mut self) {
        self.used
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(&self.stored);
    }

    /// Drops the records of these scopes.
    pub fn forget(store: &Store, scopes: &[Key]) {
        index::remove(store, scopes);
    }

    /// Stores the hashes that this run used, if they differ from the hashes that it loaded.
    pub fn save(self) {
        let used = self
            .used
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        if used != self.stored {
            let mut record = Vec::new();
            for (stamp, digest) in &used {
                record.extend(stamp.0);
                record.extend(digest.0);
            }
            index::save(&self.store, self.scope, &record);
        }
    }
}

/// Opens a file and stamps it before it is read. A write during the read gives the file a new
/// stamp, so a hash of mixed content is recorded under a stamp that is never seen again.
fn open_with_stamp(path: &Path) -> io::Result<(File, Option<Stamp>)> {
    let file = File::open(path)?;
    let stamp = trusted_stamp(&file.metadata()?);
    Ok((file, stamp))
}

/// Returns a value that changes whenever the file does, or `None` if the file changed too recently
/// for its timestamps to be trusted.
#[cfg(unix)]
pub fn trusted_stamp(file: &Metadata) -> Option<Digest> {
    use std::os::unix::fs::MetadataExt;
    let changed =
        UNIX_EPOCH + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    let age = SystemTime::now()
        .duration_since(changed.max(file.modified().ok()?))
        .ok()?;
    if age < TIMESTAMP_RESOLUTION {
        return None;
    }
    let fields = [
        file.dev(),
        file.ino(),
        file.size(),
        file.ctime().cast_unsigned(),
        file.ctime_nsec().cast_unsigned(),
        file.mtime().cast_unsigned(),
        file.mtime_nsec().cast_unsigned(),
    ];
    Some(Digest::of(fields.map(u64::to_le_bytes).as_flattened()))
}

/// The standard library has no change time here, so no stamp can be trusted and files are hashed.
#[cfg(not(unix))]
pub fn trusted_stamp(_: &Metadata) -> Option<Digest> {
    None
}
