//! Garbage collection, which is safe while builds run.
//!
//! A *lease* lists the objects that one running build needs. A build adds an object to its lease
//! before it looks for that object or stores it. A collector reads the leases and removes files
//! under one exclusive lock, so no lease can grow meanwhile. A build therefore either gets a cache
//! miss, or keeps the object until the build ends. A lease is a locked file, and ends with its
//! process.
//!
//! The cache's folder may hold other people's files too. Only files that are named like the cache's
//! are removed.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use crate::key::Digest;
use crate::store::{Kind, PARTIAL_PREFIX, RECORD_MAGIC, Store};

/// A half-written file that is older than this is abandoned, since no build takes this long to
/// write one file.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// The prefix of a lease file's name.
const LEASE_PREFIX: &str = "cookhouse-lease-";

/// A file in the cache.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The kind of data in the file.
    pub kind: Kind,
    /// The hash of an object, or the key of any other entry.
    pub name: Digest,
    /// The file's size.
    pub bytes: u64,
    /// When the file was written or last touched.
    pub modified: SystemTime,
}

/// Protects objects from garbage collection until the lease is dropped.
pub struct Lease(Option<Mutex<LeaseFiles>>);

struct LeaseFiles {
    /// Builds lock this file shared while they add to a lease, and a collector locks it
    /// exclusively.
    collector_lock: File,
    /// The hashes of the leased objects. The file stays locked for as long as the build runs.
    object_list: NamedTempFile,
}

impl Lease {
    /// Adds an object. Call it before looking for the object or storing it.
    pub fn add(&self, object: Digest) {
        let Some(files) = &self.0 else { return };
        let mut files = files.lock().unwrap_or_else(PoisonError::into_inner);
        // Errors are ignored, because an object that is collected too early is only cooked again.
        if files.collector_lock.lock_shared().is_ok() {
            files.object_list.write_all(&object.0).ok();
        }
        files.collector_lock.unlock().ok();
    }
}

/// A collector's exclusive access to the cache. A build that tries to lease an object waits until
/// this lock is dropped.
pub struct CollectorLock {
    _collector_lock: File,
    /// The objects that running builds have leased.
    pub leased: HashSet<Digest>,
    running_builds: usize,
}

/// A file in a *shard*, which is a folder that is named by a hash's first two hexadecimal digits.
struct ShardFile {
    shard: String,
    name: String,
    path: PathBuf,
    metadata: fs::Metadata,
}

impl ShardFile {
    /// Returns `None` unless the shard's name and the file's together spell a hash.
    fn into_entry(self, kind: Kind) -> Option<Entry> {
        let digits = self.shard + &self.name;
        if !is_hexadecimal(&digits) {
            return None;
        }
        let hash = blake3::Hash::from_hex(digits).ok()?;
        Some(Entry {
            kind,
            name: Digest(hash.into()),
            bytes: self.metadata.len(),
            modified: self.metadata.modified().ok()?,
        })
    }

    fn is_abandoned(&self) -> io::Result<bool> {
        let age = self.metadata.modified()?.elapsed();
        Ok(age.is_ok_and(|age| age > ABANDONED_AFTER))
    }
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes()
        .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

/// Lists a folder. A folder that does not exist counts as empty.
fn list_folder(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    match fs::read_dir(folder) {
        Err(cause)
            if matches!(
                cause.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Ok(Vec::new())
        }
        listing => listing?.collect(),
    }
}

fn remove_if_exists(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

impl Store {
    fn open_collector_lock(&self) -> io::Result<File> {
        fs::create_dir_all(self.layout_path("leases"))?;
        File::options()
            .append(true)
            .read(true)
            .create(true)
            .open(self.layout_path("leases.lock"))
    }

    /// Creates a lease for one build. The lease protects nothing if the cache cannot be written to.
    pub fn lease(&self) -> Lease {
        Lease(self.create_lease_files().ok().map(Mutex::new))
    }

    fn create_lease_files(&self) -> io::Result<LeaseFiles> {
        let collector_lock = self.open_collector_lock()?;
        // A collector would mistake a list that is not locked yet for that of a dead build.
        collector_lock.lock_shared()?;
        let object_list = tempfile::Builder::new()
            .prefix(LEASE_PREFIX)
            .make_in(self.layout_path("leases"), |path| File::create_new(path))?;
        object_list.as_file().lock_shared()?;
        collector_lock.unlock()?;
        Ok(LeaseFiles {
            collector_lock,
            object_list,
        })
    }

    /// Waits for exclusive access, reads the leases, and removes the leases of builds that were
    /// killed.
    pub fn lock_for_collection(&self) -> io::Result<CollectorLock> {
        let collector_lock = self.open_collector_lock()?;
        collector_lock.lock()?;
        let mut held = HashSet::new();
        let mut running_builds = 0;
        for file in list_folder(&self.layout_path("leases"))? {
            if !file.file_name().to_string_lossy().starts_with(LEASE_PREFIX) {
                continue;
            }
            let path = file.path();
            // A build may end and delete its list at any moment, so a failure to read it is no
            // error.
            // A running build keeps its list locked, so a list that can be locked is a dead
            // build's.
            let is_stale = File::open(&path).is_ok_and(|list| list.try_lock().is_ok());
            if is_stale {
                remove_if_exists(&path)?;
            } else if let Ok(list) = fs::read(&path) {
                let (hashes, _) = list.as_chunks();
                held.extend(hashes.iter().copied().map(Digest));
                running_builds += 1;
            }
        }
        Ok(CollectorLock {
            _collector_lock: collector_lock,
            leased: held,
            running_builds,
        })
    }

    /// Lists each regular file in the shards of a kind.
    fn shard_files(&self, kind: Kind) -> io::Result<Vec<ShardFile>> {
        let mut files = Vec::new();
        for folder in list_folder(&self.layout_path(kind.folder()))? {
            let shard = folder.file_name().to_string_lossy().into_owned();
            if shard.len() != 2 || !is_hexadecimal(&shard) {
                continue;
            }
            for file in list_folder(&folder.path())? {
                if let Some(metadata) = file.metadata().ok().filter(fs::Metadata::is_file) {
                    let name = file.file_name().to_string_lossy().into_owned();
                    files.push(ShardFile {
                        shard: shard.clone(),
                        name,
                        path: file.path(),
                        metadata,
                    });
                }
            }
        }
        Ok(files)
    }

    /// Lists every file that is named like an entry of a kind, sorted by name.
    pub fn entries(&self, kind: Kind) -> io::Result<Vec<Entry>> {
        let files = self.shard_files(kind)?.into_iter();
        let mut entries: Vec<_> = files.filter_map(|file| file.into_entry(kind)).collect();
        entries.sort_by_key(|entry| entry.name);
        Ok(entries)
    }

    /// Whether an entry's file starts with the cache's magic number, or with `object_magic` if the
    /// entry is an object. Another program may name its files by hashes too.
    pub fn has_cache_magic(&self, entry: &Entry, object_magic: &[u8]) -> bool {
        let magic = if entry.kind == Kind::Object {
            object_magic
        } else {
            RECORD_MAGIC
        };
        let mut start = Vec::new();
        let file = File::open(self.path(entry.kind, entry.name));
        let read = file.and_then(|file| file.take(magic.len() as u64).read_to_end(&mut start));
        // A crash can leave a file cut off at any length.
        read.is_ok() && magic.starts_with(&start)
    }

    /// Removes an entry, if it is there. The unused lock proves that the caller has exclusive
    /// access.
    pub fn remove(&self, _: &CollectorLock, kind: Kind, name: Digest) -> io::Result<()> {
        remove_if_exists(&self.path(kind, name))
    }

    /// Removes the half-written files of builds that were killed, and returns their size.
    pub fn remove_partial_files(&self, lock: &CollectorLock) -> io::Result<u64> {
        let mut bytes = 0;
        for kind in [Kind::Result, Kind::Object, Kind::Journal, Kind::Root] {
            for file in self.shard_files(kind)? {
                if !file.name.starts_with(PARTIAL_PREFIX) {
                    continue;
                }
                if lock.running_builds == 0 || file.is_abandoned()? {
                    remove_if_exists(&file.path)?;
                    bytes += file.metadata.len();
                }
            }
        }
        Ok(bytes)
    }

    /// Records that a result or a journal was used at `time`. It does nothing if the file has a
    /// later time or the cache is read-only.
    pub fn touch(&self, kind: Kind, name: Digest, time: SystemTime) {
        // The result is discarded, because a stale time only makes the entry look less recently
        // used.
        let touch = |file: File| file.set_modified(file.metadata()?.modified()?.max(time));
        File::options()
            .write(true)
            .open(self.path(kind, name))
            .and_then(touch)
            .ok();
    }
}
