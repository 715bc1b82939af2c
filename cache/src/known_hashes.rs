//! Hashes of files, remembered for as long as the files provably stay the same.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::{Digest, Key, Store, index};

/// Some file systems keep times only to two seconds. A file changed that recently could change
/// again under the same times, so its hash is not remembered.
const SETTLING_TIME: Duration = Duration::from_secs(2);

/// The hash of a file's device, inode, size, change time and modification time. Nothing can edit a
/// file and keep all five, as programs cannot set the change time.
type Stamp = Digest;

/// Answers "what is this file's hash?" without reading files that are unchanged since a past run.
pub struct KnownHashes {
    store: Store,
    scope: Key,
    stored: HashMap<Stamp, Digest>,
    used: Mutex<HashMap<Stamp, Digest>>,
}

impl KnownHashes {
    /// Loads what the last run with this `scope` learnt. A scope is one record in the index, so it
    /// should name a set of files that are used together.
    pub fn load(store: &Store, scope: Key) -> Self {
        let record = index::load(store, scope).unwrap_or_default();
        let pairs = record.as_chunks::<32>().0.as_chunks::<2>().0;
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
    pub fn remembered(&self, path: &Path) -> Option<Digest> {
        let stamp = settled_stamp(&fs::metadata(path).ok()?)?;
        let digest = *self.stored.get(&stamp)?;
        self.remember(stamp, digest);
        Some(digest)
    }

    /// The file's hash, reading it only if need be.
    pub fn digest(&self, path: &Path) -> io::Result<Digest> {
        if let Some(digest) = self.remembered(path) {
            return Ok(digest);
        }
        let hash = |file: &File| {
            Ok((
                Digest(blake3::Hasher::new().update_reader(file)?.finalize().into()),
                (),
            ))
        };
        Ok(self.learn(path, hash)?.0)
    }

    /// The file's bytes, and the hash of those very bytes.
    pub fn read(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        self.learn(path, |mut file| {
            let mut bytes = Vec::new();
            io::Read::read_to_end(&mut file, &mut bytes)?;
            Ok((Digest::of(&bytes), bytes))
        })
    }

    fn learn<T>(
        &self,
        path: &Path,
        hash: impl FnOnce(&File) -> io::Result<(Digest, T)>,
    ) -> io::Result<(Digest, T)> {
        let file = File::open(path)?;
        // A write during the read gives the file a new stamp, so this one is never seen again.
        let stamp = settled_stamp(&file.metadata()?);
        let (digest, value) = hash(&file)?;
        if let Some(stamp) = stamp {
            self.remember(stamp, digest);
        }
        Ok((digest, value))
    }

    fn remember(&self, stamp: Stamp, digest: Digest) {
        self.used
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(stamp, digest);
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
        if !scopes.is_empty() {
            index::remove(store, scopes);
        }
    }

    /// Stores the hashes that this run used, if they differ from those that it loaded.
    pub fn save(self) {
        let used = self
            .used
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        if used != self.stored {
            let record: Vec<u8> = used
                .iter()
                .flat_map(|(stamp, digest)| [stamp.0, digest.0])
                .flatten()
                .collect();
            index::save(&self.store, self.scope, &record);
        }
    }
}

/// A value that changes whenever the file does; `None` while the file is too fresh for that to hold.
#[cfg(unix)]
pub fn settled_stamp(file: &Metadata) -> Option<Digest> {
    use std::os::unix::fs::MetadataExt;
    let changed =
        UNIX_EPOCH + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    let age = SystemTime::now()
        .duration_since(changed.max(file.modified().ok()?))
        .ok()?;
    let times = [
        file.ctime(),
        file.ctime_nsec(),
        file.mtime(),
        file.mtime_nsec(),
    ]
    .map(i64::cast_unsigned);
    let fields: Vec<u8> = [file.dev(), file.ino(), file.size()]
        .iter()
        .chain(&times)
        .flat_map(|n| n.to_le_bytes())
        .collect();
    (age >= SETTLING_TIME).then(|| Digest::of(&fields))
}

/// The standard library has no change time here, so no stamp can be trusted and files are hashed.
#[cfg(not(unix))]
pub fn settled_stamp(_: &Metadata) -> Option<Digest> {
    None
}
