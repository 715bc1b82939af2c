//! Removing entries while builds run.
//!
//! A build adds an object to its lease before it looks for that object or stores it. A collector reads
//! the leases and removes files in one pause, during which no lease can grow. So the build either misses
//! the object, or keeps it to the end. A lease is a locked file, and ends with its process.
//!
//! The cache's folder may hold other people's files too. Only names that the cache gives are ever removed.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use crate::store::{PARTIAL, SEALED_MAGIC};
use crate::{Digest, Kind, Store};

/// No build takes this long to write one file.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// The start of a lease's name.
const LEASE: &str = "cookhouse-lease-";

/// A file in the cache.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// What it holds.
    pub kind: Kind,
    /// Its hash or its key.
    pub name: Digest,
    /// Its size.
    pub bytes: u64,
    /// When it was written, or last touched.
    pub modified: SystemTime,
}

/// Keeps objects from collection until it is dropped.
pub struct Lease(Option<Mutex<(File, NamedTempFile)>>);

impl Lease {
    /// Adds an object. Call it before looking for the object or storing it.
    pub fn hold(&self, object: Digest) {
        let Some(files) = &self.0 else { return };
        let (gate, list) = &mut *files.lock().unwrap_or_else(PoisonError::into_inner);
        // An object that is lost for want of a lease is only cooked again.
        gate.lock_shared()
            .and_then(|()| list.write_all(&object.0))
            .ok();
        gate.unlock().ok();
    }
}

/// A collector's turn. Builds wait at their next object until it is dropped.
pub struct Pause {
    _gate: File,
    /// The objects that running builds hold.
    pub held: HashSet<Digest>,
    builds: usize,
}

/// A file in one of the folders that are named by a hash's first two digits.
struct ShardFile {
    shard: String,
    name: String,
    path: PathBuf,
    metadata: fs::Metadata,
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes()
        .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

/// What a folder holds; nothing if there is no such folder.
fn children(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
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

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|cause| {
        if cause.kind() == io::ErrorKind::NotFound {
            Ok(())
        } else {
            Err(cause)
        }
    })
}

impl Store {
    fn gate(&self) -> io::Result<File> {
        fs::create_dir_all(self.own("leases"))?;
        File::options()
            .append(true)
            .read(true)
            .create(true)
            .open(self.own("leases.lock"))
    }

    /// A lease for one build. It holds nothing if the cache cannot be written to.
    pub fn lease(&self) -> Lease {
        let open = || -> io::Result<_> {
            let gate = self.gate()?;
            // A collector would take a list that is not locked yet for that of a dead build.
            gate.lock_shared()?;
            let list = tempfile::Builder::new()
                .prefix(LEASE)
                .make_in(self.own("leases"), |path| File::create_new(path))?;
            list.as_file().lock_shared()?;
            gate.unlock().map(|()| Mutex::new((gate, list)))
        };
        Lease(open().ok())
    }

    /// Waits for a collector's turn, and clears away the leases of builds that were killed.
    pub fn pause(&self) -> io::Result<Pause> {
        let mut pause = Pause {
            _gate: self.gate()?,
            held: HashSet::new(),
            builds: 0,
        };
        pause._gate.lock()?;
        let is_lease = |file: &&fs::DirEntry| file.file_name().to_string_lossy().starts_with(LEASE);
        for path in children(&self.own("leases"))?
            .iter()
            .filter(is_lease)
            .map(fs::DirEntry::path)
        {
            // A build may end at any moment, and take its list along.
            if File::open(&path).is_ok_and(|list| list.try_lock().is_ok()) {
                remove(&path)?;
            } else if let Ok(list) = fs::read(&path) {
                pause
                    .held
                    .extend(list.as_chunks().0.iter().copied().map(Digest));
                pause.builds += 1;
            }
        }
        Ok(pause)
    }

    /// Each regular file in the shards of a kind.
    fn files(&self, kind: Kind) -> io::Result<Vec<ShardFile>> {
        let mut files = Vec::new();
        for folder in children(&self.own(kind.folder()))? {
            let shard = folder.file_name().to_string_lossy().into_owned();
            if shard.len() != 2 || !is_hexadecimal(&shard) {
                continue;
            }
            for file in children(&folder.path())? {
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

    /// Every file that is named like an entry of a kind, by name.
    pub fn entries(&self, kind: Kind) -> io::Result<Vec<Entry>> {
        let entry = |file: ShardFile| {
            let digits = Some(file.shard + &file.name).filter(|digits| is_hexadecimal(digits))?;
            let name = Digest(blake3::Hash::from_hex(digits).ok()?.into());
            Some(Entry {
                kind,
                name,
                bytes: file.metadata.len(),
                modified: file.metadata.modified().ok()?,
            })
        };
        let mut entries: Vec<_> = self.files(kind)?.into_iter().filter_map(entry).collect();
        entries.sort_by_key(|entry| entry.name);
        Ok(entries)
    }

    /// Whether an entry's file starts as the cache's own do, where an object starts with `object_magic`. Another
    /// program may name its files by hashes too.
    pub fn has_own_magic(&self, entry: &Entry, object_magic: &[u8]) -> bool {
        let magic = if entry.kind == Kind::Object {
            object_magic
        } else {
            SEALED_MAGIC
        };
        let mut start = Vec::new();
        let file = File::open(self.path(entry.kind, entry.name));
        let read = file.and_then(|file| file.take(magic.len() as u64).read_to_end(&mut start));
        // A crash can leave a file cut off at any length.
        read.is_ok() && magic.starts_with(&start)
    }

    /// Removes an entry, if it is there.
    pub fn remove(&self, _: &Pause, kind: Kind, name: Digest) -> io::Result<()> {
        remove(&self.path(kind, name))
    }

    /// Removes the half-written files of builds that were killed, and returns their size.
    pub fn remove_partial_files(&self, pause: &Pause) -> io::Result<u64> {
        let mut bytes = 0;
        for kind in [Kind::Result, Kind::Object, Kind::Journal, Kind::Root] {
            for file in self
                .files(kind)?
                .into_iter()
                .filter(|file| file.name.starts_with(PARTIAL))
            {
                if pause.builds == 0
                    || file
                        .metadata
                        .modified()?
                        .elapsed()
                        .is_ok_and(|age| age > ABANDONED_AFTER)
                {
                    remove(&file.path)?;
                    bytes += file.metadata.len();
                }
            }
        }
        Ok(bytes)
    }

    /// Notes that a result or a journal was used at `time`, unless it is newer or the cache is read-only.
    pub fn touch(&self, kind: Kind, name: Digest, time: SystemTime) {
        let touch = |file: File| file.set_modified(file.metadata()?.modified()?.max(time));
        File::options()
            .write(true)
            .open(self.path(kind, name))
            .and_then(touch)
            .ok();
    }
}
