//! The layout and the encoding of a cache's files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::key::{Digest, Key};

/// The layout's version is a folder, so releases that differ in it never read each other's files.
const LAYOUT_VERSION: &str = "v1";

/// The first bytes of every record, which give its format and version. A record is any cache file
/// except an object.
pub(crate) const RECORD_MAGIC: &[u8; 8] = b"CKRS\x01\0\0\0";

/// The start of the name of a file that is still being written.
pub(crate) const PARTIAL_PREFIX: &str = ".partial-";

/// The kind of data in a cache file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A step's result, named by its key.
    Result,
    /// Bytes, named by their hash.
    Object,
    /// The list of cache files that one build used. It is named by a key that stays the same when
    /// that build runs again.
    Journal,
    /// A garbage collection root: the path of a file that refers to objects, named by a key of that
    /// path.
    Root,
}

impl Kind {
    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Result => "results",
            Self::Object => "objects",
            Self::Journal => "journals",
            Self::Root => "roots",
        }
    }

    /// A file's path relative to the root of a local or remote cache.
    pub(crate) fn relative_path(self, name: Digest) -> String {
        let name = name.to_string();
        format!(
            "{LAYOUT_VERSION}/{}/{}/{}",
            self.folder(),
            &name[..2],
            &name[2..]
        )
    }

    /// Returns a file's content, or `None` if the file is corrupt or stored under the wrong name.
    pub(crate) fn verify(self, name: Digest, file: Vec<u8>) -> Option<Vec<u8>> {
        if self == Self::Object {
            return (Digest::of(&file) == name).then_some(file);
        }
        decode_record(Key(name), file)
    }
}

/// Encodes a record as the magic number, a checksum and the content.
pub(crate) fn encode_record(key: Key, content: &[u8]) -> Vec<u8> {
    [RECORD_MAGIC.as_slice(), &checksum(key, content), content].concat()
}

/// Returns a record's content, or `None` if the record is corrupt or belongs to another key.
pub(crate) fn decode_record(key: Key, mut file: Vec<u8>) -> Option<Vec<u8>> {
    let (stored_checksum, content) = file.strip_prefix(RECORD_MAGIC)?.split_first_chunk()?;
    if *stored_checksum != checksum(key, content) {
        return None;
    }
    let header_len = file.len() - content.len();
    file.drain(..header_len);
    Some(file)
}

/// The path of the object with this hash in the cache at `root`.
pub fn object_path(root: &Path, hash: &[u8; 32]) -> PathBuf {
    root.join(Kind::Object.relative_path(Digest(*hash)))
}

/// Creates or replaces `path` with what `write` produces. Readers see the old file or the whole new
/// one, and a failure leaves the old one untouched.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Creating the file here gives it the usual permissions; `tempfile` would make it private.
    let mut temporary = tempfile::Builder::new()
        .prefix(PARTIAL_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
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
    /// Refers to the cache at `root`, without touching the disk.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The cache's root folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The path of a file or a folder inside the current layout's folder.
    pub(crate) fn layout_path(&self, name: &str) -> PathBuf {
        self.root.join(LAYOUT_VERSION).join(name)
    }

    /// Whether the folder has been used as a cache.
    pub fn exists(&self) -> bool {
        self.layout_path("").is_dir()
    }

    /// The path of a cache file, whether or not it exists.
    pub fn path(&self, kind: Kind, name: Digest) -> PathBuf {
        self.root.join(kind.relative_path(name))
    }

    /// A file's content, or `None` if it is missing, unreadable or corrupt.
    pub fn get(&self, kind: Kind, name: Digest) -> Option<Vec<u8>> {
        kind.verify(name, fs::read(self.path(kind, name)).ok()?)
    }

    /// Stores a file, replacing any corrupt copy. An object's name must be the hash of its content.
    pub fn put(&self, kind: Kind, name: Digest, content: &[u8]) -> io::Result<()> {
        write_atomically(&self.path(kind, name), |file| match kind {
            Kind::Object => file.write_all(content),
            _ => file.write_all(&encode_record(Key(name), content)),
        })
    }
}

/// A checksum that covers the key too, so a result under another key's name is a miss.
fn checksum(key: Key, bytes: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&key.0.0, bytes).into()
}
