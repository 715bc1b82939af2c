//! The files of a cache.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Digest, Key};

/// The layout's version is a folder, so releases that differ in it never read each other's files.
const LAYOUT: &str = "v1";

/// The start of a sealed file: its kind and version.
pub(crate) const SEALED_MAGIC: &[u8; 8] = b"CKRS\x01\0\0\0";

/// The start of the name of a file that is still being written.
pub(crate) const PARTIAL: &str = ".partial-";

/// What a file in the cache holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A step's result, named by its key.
    Result,
    /// Bytes, named by their hash.
    Object,
    /// What one build used, named by a key that its next run has too.
    Journal,
    /// The place of a file that points into the cache, named by a key of that place.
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

    /// A file's place below the root of a cache, be that local or remote.
    pub(crate) fn place(self, name: Digest) -> String {
        let name = name.to_string();
        format!("{LAYOUT}/{}/{}/{}", self.folder(), &name[..2], &name[2..])
    }

    /// The content of such a file, if it is whole and has the right name.
    pub(crate) fn unwrap(self, name: Digest, mut file: Vec<u8>) -> Option<Vec<u8>> {
        if self == Self::Object {
            return (Digest::of(&file) == name).then_some(file);
        }
        let (stored_seal, content) = file.strip_prefix(SEALED_MAGIC)?.split_first_chunk()?;
        let head =
            (*stored_seal == seal(Key(name), content)).then_some(file.len() - content.len())?;
        file.drain(..head);
        Some(file)
    }
}

/// The file that holds anything but an object.
pub(crate) fn sealed(key: Key, content: &[u8]) -> Vec<u8> {
    [SEALED_MAGIC.as_slice(), &seal(key, content), content].concat()
}

/// Where the cache at `root` keeps the object with this hash.
pub fn object_path(root: &Path, hash: &[u8; 32]) -> PathBuf {
    root.join(Kind::Object.place(Digest(*hash)))
}

/// Creates or replaces `path` with what `write` produces. Readers see the old file or the whole new
/// one, and a failure leaves the old one untouched.
pub fn write_by_rename(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Creating the file here gives it the usual permissions; the library's own are private.
    let mut temporary = tempfile::Builder::new()
        .prefix(PARTIAL)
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
    /// The cache at `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A file or a folder of the current layout.
    pub(crate) fn own(&self, name: &str) -> PathBuf {
        self.root.join(LAYOUT).join(name)
    }

    /// Whether the folder has been used as a cache.
    pub fn exists(&self) -> bool {
        self.own("").is_dir()
    }

    /// Where a file is, or would be.
    pub fn path(&self, kind: Kind, name: Digest) -> PathBuf {
        self.root.join(kind.place(name))
    }

    /// A file's content, or `None` if it is missing, unreadable or damaged.
    pub fn get(&self, kind: Kind, name: Digest) -> Option<Vec<u8>> {
        kind.unwrap(name, fs::read(self.path(kind, name)).ok()?)
    }

    /// Stores a file, replacing any damaged copy. An object's name must be the hash of its content.
    pub fn put(&self, kind: Kind, name: Digest, content: &[u8]) -> io::Result<()> {
        write_by_rename(&self.path(kind, name), |file| match kind {
            Kind::Object => file.write_all(content),
            _ => file.write_all(&sealed(Key(name), content)),
        })
    }
}

/// A checksum that covers the key too, so a result under another key's name is a miss.
pub(crate) fn seal(key: Key, bytes: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&key.0.0, bytes).into()
}
