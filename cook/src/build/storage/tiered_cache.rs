//! The caches of a build, in the order in which they are tried: the local one, a temporary folder
//! for files that cannot be written to the local one, and the remote one.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context, Result};
use cookhouse_cache::{Digest, FileHashCache, Key, Kind, Lease, RemoteCache, Store};
use cookhouse_formats::container::Source;
use cookhouse_formats::pack::{Artefact, ArtefactRef};
use cookhouse_formats::{ContentHash, FormatError};

use super::results::{Origin, StepResult};
use crate::records::{Derivation, StoredResult};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The output of a step.
pub(crate) enum StepOutput<'a> {
    Artefact(&'a [u8]),
    /// Data without an artefact, such as an import's record. It is stored in the result itself.
    Data(Vec<u8>),
}

pub(crate) struct TieredCache<'a> {
    local: &'a Store,
    hashes: &'a FileHashCache,
    /// The lease keeps garbage collection from removing the objects that this build uses. It is
    /// `None` if the build must not write to the local cache.
    lease: Option<Lease>,
    remote: Option<&'a RemoteCache>,
    /// The steps that the remote is known to have.
    uploaded: HashSet<Key>,
    /// The steps that the remote has been found to lack during this build.
    missing_from_remote: Mutex<HashSet<Key>>,
    /// A temporary store for files that cannot be written to the local cache.
    fallback: OnceLock<std::io::Result<(tempfile::TempDir, Store)>>,
    /// The first error from writing to the local cache.
    write_error: OnceLock<String>,
    /// How often an object was found, and then could not be read.
    losses: AtomicUsize,
}

impl<'a> TieredCache<'a> {
    pub(crate) fn new(local: &'a Store, hashes: &'a FileHashCache, is_writable: bool) -> Self {
        Self {
            local,
            hashes,
            lease: is_writable.then(|| local.lease()),
            remote: None,
            uploaded: HashSet::new(),
            missing_from_remote: Mutex::default(),
            fallback: OnceLock::new(),
            write_error: OnceLock::new(),
            losses: AtomicUsize::new(0),
        }
    }

    pub(crate) fn with_remote(
        self,
        remote: Option<&'a RemoteCache>,
        uploaded: HashSet<Key>,
    ) -> Self {
        Self {
            remote,
            uploaded,
            ..self
        }
    }

    pub(crate) fn has_remote(&self) -> bool {
        self.remote.is_some()
    }

    /// A warning that says why some files could not be written to the local cache, if so.
    pub(crate) fn write_warning(&self) -> Option<String> {
        Some(format!(
            "cannot write to the cache {}: {}",
            self.local.root().display(),
            self.write_error.get()?
        ))
    }

    /// How often an object was found in a cache and later could not be read. Each such *loss* makes
    /// the build run again.
    pub(crate) fn losses(&self) -> usize {
        self.losses.load(Relaxed)
    }

    fn stores(&self) -> impl Iterator<Item = &Store> {
        let mut stores = vec![self.local];
        if let Some(Ok((_, fallback))) = self.fallback.get() {
            stores.push(fallback);
        }
        stores.into_iter()
    }

    /// Keeps garbage collection from removing an object during the build.
    fn lease_object(&self, object: Digest) {
        if let Some(lease) = &self.lease {
            lease.add(object);
        }
    }

    fn has_object(&self, store: &Store, object: Digest) -> bool {
        self.lease_object(object);
        let path = store.path(Kind::Object, object);
        // A file's hash is normally trusted while its time stamps are unchanged. A bit that flips
        // on the disk changes none of them, so after one loss every object is read and verified.
        if self.losses() > 0 {
            store.get(Kind::Object, object).is_some()
        } else {
            self.hashes.digest(&path).is_ok_and(|found| found == object)
        }
    }

    /// Returns the step's result if some cache has both it and its object intact.
    pub(crate) fn find(&self, derivation: &Derivation) -> Option<StepResult> {
        let key = derivation.key();
        for store in self.stores() {
            if let Some(stored) = store
                .get(Kind::Result, key.0)
                .as_deref()
                .and_then(StoredResult::decode)
                && stored
                    .object()
                    .is_none_or(|object| self.has_object(store, object))
            {
                if !self.uploaded.contains(&key) {
                    self.upload(store, key, &stored, false);
                }
                return Some(StepResult {
                    key,
                    stored,
                    origin: Origin::Cached,
                });
            }
        }
        let remote = self.remote?;
        if lock(&self.missing_from_remote).contains(&key) {
            return None;
        }
        let Some(stored) = self.download(remote, key, derivation) else {
            lock(&self.missing_from_remote).insert(key);
            return None;
        };
        Some(StepResult {
            key,
            stored,
            origin: Origin::Downloaded,
        })
    }

    fn download(
        &self,
        remote: &RemoteCache,
        key: Key,
        derivation: &Derivation,
    ) -> Option<StoredResult> {
        let stored = StoredResult::decode(&remote.result(key)?)
            .filter(|stored| stored.derivation == *derivation)?;
        let bytes = match stored.artefact {
            Some(artefact) => {
                let bytes = remote.object(Digest(artefact.hash.0), artefact.bytes)?;
                if ArtefactRef::new(artefact.hash, &bytes).ok()? != artefact {
                    return None;
                }
                Some(bytes)
            }
            None => None,
        };
        self.put(key, &stored, bytes.as_deref())
            .ok()
            .map(|_| stored)
    }

    /// Unless `replace` is set, files that the remote has already are left as they are.
    fn upload(&self, from: &Store, key: Key, stored: &StoredResult, replace: bool) {
        if let Some(remote) = self.remote
            && self.lease.is_some()
        {
            remote.upload(from, key, stored.object(), replace);
        }
    }

    /// Writes a result and its object, and returns the store that they went into. The object is
    /// written first, so a result never references a missing object.
    fn put(&self, key: Key, stored: &StoredResult, object: Option<&[u8]>) -> Result<&Store> {
        let write = |store: &Store| {
            if let (Some(digest), Some(bytes)) = (stored.object(), object) {
                store.put(Kind::Object, digest, bytes)?;
            }
            store.put(Kind::Result, key.0, &stored.encode())
        };
        if self.lease.is_some() {
            if let Some(digest) = stored.object() {
                self.lease_object(digest);
            }
            let Err(cause) = write(self.local) else {
                return Ok(self.local);
            };
            self.write_error.get_or_init(|| cause.to_string());
        }
        let open = || {
            let folder = tempfile::tempdir()?;
            let store = Store::new(folder.path());
            Ok((folder, store))
        };
        let fallback = self
            .fallback
            .get_or_init(open)
            .as_ref()
            .map_err(|cause| std::io::Error::from(cause.kind()));
        let written = fallback.and_then(|(_, store)| write(store).map(|()| store));
        written.with_context(|| {
            self.write_warning().unwrap_or_default() + "; cannot write to a temporary folder"
        })
    }

    /// Stores the output of a step that has just run.
    pub(crate) fn store(
        &self,
        derivation: Derivation,
        output: StepOutput,
        seconds: f32,
        origin: Origin,
    ) -> Result<StepResult> {
        let key = derivation.key();
        let (object, data) = match output {
            StepOutput::Artefact(bytes) => (Some(bytes), Vec::new()),
            StepOutput::Data(data) => (None, data),
        };
        let artefact = object
            .map(|bytes| ArtefactRef::new(ContentHash::of(bytes), bytes))
            .transpose()?;
        let stored = StoredResult {
            derivation,
            seconds,
            artefact,
            data,
        };
        let store = self.put(key, &stored, object)?;
        self.upload(store, key, &stored, true);
        Ok(StepResult {
            key,
            stored,
            origin,
        })
    }

    /// Reads an artefact that this build made or found. A failure counts as a loss, which makes the build run
    /// again.
    pub(crate) fn bytes(&self, artefact: &ArtefactRef) -> std::io::Result<Vec<u8>> {
        let object = Digest(artefact.hash.0);
        self.stores()
            .find_map(|store| store.get(Kind::Object, object))
            .ok_or_else(|| {
                self.losses.fetch_add(1, Relaxed);
                std::io::Error::other(format!("the cache keeps losing objects, such as {object}"))
            })
    }

    /// Calls `read` on an artefact. If the local cache has its file, only the ranges that `read` asks
    /// for are read.
    pub(crate) fn read_part<T>(
        &self,
        artefact: &ArtefactRef,
        read: impl Fn(&dyn Source) -> Result<T, FormatError>,
    ) -> Result<T> {
        let path = self.local.path(Kind::Object, Digest(artefact.hash.0));
        match read(&Artefact::in_file(&path, artefact.bytes)) {
            Ok(part) => Ok(part),
            Err(_) => Ok(read(&self.bytes(artefact)?)?),
        }
    }
}
