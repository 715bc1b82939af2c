//! The files of a cache.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Digest, Key};

/// The layout's version is a folder, so releases that differ in it never read each other's files.
const LAYOUT: &str = "v1";

/// The start of a result file: its kind and version.
const RESULT_MAGIC: &[u8; 8] = b"CKRS\x01\0\0\0";

fn sharded(root: &Path, kind: &str, digest: Digest) -> PathBuf {
    let name = digest.to_string();
    [root, Path::new(LAYOUT), Path::new(kind), Path::new(&name[..2]), Path::new(&name[2..])].iter().collect()
}

/// Where the cache at `root` keeps the object with this hash.
pub fn object_path(root: &Path, hash: &[u8; 32]) -> PathBuf {
    sharded(root, "objects", Digest(*hash))
}

/// Creates or replaces `path` with what `write` produces. Readers see the old file or the whole new
/// one, and a failure leaves the old one untouched.
pub fn write_by_rename(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Creating the file here gives it the usual permissions; the library's own are private.
    let mut temporary = tempfile::Builder::new().prefix(".partial-").make_in(folder, |path| File::create_new(path))?;
    write(temporary.as_file_mut())?;
    temporary.persist(path)?;
    Ok(())
}

/// A cache folder. It is created by the first write.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// The cache at `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    #[cfg(feature = "index")]
    pub(crate) fn index_folder(&self) -> PathBuf {
        self.root.join(LAYOUT).join("index")
    }

    /// Where an object is, or would be.
    pub fn object_path(&self, digest: Digest) -> PathBuf {
        object_path(&self.root, &digest.0)
    }

    /// Stores an object, replacing any damaged copy, and returns its name.
    pub fn put_object(&self, bytes: &[u8]) -> io::Result<Digest> {
        let digest = Digest::of(bytes);
        write_by_rename(&self.object_path(digest), |file| file.write_all(bytes))?;
        Ok(digest)
    }

    /// An object's bytes, or `None` if it is missing, unreadable or damaged.
    pub fn object(&self, digest: Digest) -> Option<Vec<u8>> {
        fs::read(self.object_path(digest)).ok().filter(|bytes| Digest::of(bytes) == digest)
    }

    /// Records the result of the step with this key.
    pub fn put_result(&self, key: Key, result: &[u8]) -> io::Result<()> {
        let bytes = [RESULT_MAGIC.as_slice(), &seal(key, result), result].concat();
        write_by_rename(&sharded(&self.root, "results", key.0), |file| file.write_all(&bytes))
    }

    /// The result recorded for `key`, or `None` if it is missing, unreadable or damaged.
    pub fn result(&self, key: Key) -> Option<Vec<u8>> {
        let bytes = fs::read(sharded(&self.root, "results", key.0)).ok()?;
        let (stored_seal, result) = bytes.strip_prefix(RESULT_MAGIC)?.split_first_chunk()?;
        (*stored_seal == seal(key, result)).then(|| result.to_vec())
    }
}

/// A checksum that covers the key too, so a result under another key's name is a miss.
pub(crate) fn seal(key: Key, bytes: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&key.0.0, bytes).into()
}
