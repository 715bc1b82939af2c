//! Every question that a build asks of its sources goes through here, and is noted with its answer. If the
//! same questions get the same answers, the build has the same result.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cookhouse_cache::{Digest, KnownHashes};
use cookhouse_formats::ContentHash;
use cookhouse_importers::locate;
use serde::{Deserialize, Serialize};

use super::inputs::Listing;
use super::limits;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Question {
    /// What is in this file?
    Content(PathBuf),
    /// Which files does this input stand for?
    Listing(PathBuf),
    /// Which file does this reference name, from this folder?
    Reference(PathBuf, String),
    /// Where does this path lead?
    Identity(PathBuf),
    /// Is anything at this path below this folder, in any letter case?
    Presence(PathBuf, String),
}

/// A question, and the hash of its answer; none for "nothing".
pub(crate) type Observation = (Question, Option<ContentHash>);

fn of_path(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_encoded_bytes())
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn presence(folder: &Path, path: &str) -> Option<Digest> {
    let step = |folder: PathBuf, name: &str| {
        let mut entries = folder.read_dir().ok()?.flatten();
        entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path())
    };
    (folder.join(path).exists() || path.split('/').try_fold(folder.to_owned(), step).is_some())
        .then_some(Digest([0; 32]))
}

impl Question {
    /// The answer now. `content` stands for a file's content.
    pub(crate) fn ask(&self, content: impl Fn(&Path) -> Option<Digest>) -> Option<ContentHash> {
        let answer = match self {
            Self::Content(path) => content(path),
            Self::Listing(path) => Some(Listing::of(path).digest()),
            Self::Reference(folder, reference) => locate(folder, reference).as_deref().map(of_path),
            Self::Identity(path) => Some(of_path(&identity(path))),
            Self::Presence(folder, path) => presence(folder, path),
        };
        answer.map(|answer| ContentHash(answer.0))
    }
}

pub(super) struct Witness {
    pub(super) hashes: KnownHashes,
    seen: Mutex<Vec<Observation>>,
}

impl Witness {
    pub(super) fn new(hashes: KnownHashes) -> Self {
        Self { hashes, seen: Mutex::default() }
    }

    fn note(&self, question: Question, answer: Option<Digest>) {
        self.seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((question, answer.map(|answer| ContentHash(answer.0))));
    }

    /// All so far. A file that changed during the build appears with two answers, which never both hold.
    pub(super) fn observations(&self) -> Vec<Observation> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner).clone();
        seen.sort_unstable();
        seen.dedup();
        seen
    }

    /// A file's hash, without reading it if it is known.
    pub(super) fn digest(&self, path: &Path) -> io::Result<Digest> {
        let digest = limits::digest(&self.hashes, path);
        self.note(Question::Content(path.into()), digest.as_ref().ok().copied());
        digest
    }

    /// A file's bytes, and the hash of those very bytes.
    pub(super) fn read(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        let file = limits::check(path).and_then(|()| self.hashes.read(path));
        self.note(Question::Content(path.into()), file.as_ref().ok().map(|file| file.0));
        file
    }

    /// Notes a file that is not read, as it is not there or is refused.
    pub(super) fn unread(&self, path: &Path) {
        self.note(Question::Content(path.into()), None);
    }

    pub(super) fn list(&self, input: &Path) -> Listing {
        let listing = Listing::of(input);
        self.note(Question::Listing(input.into()), Some(listing.digest()));
        listing
    }

    pub(super) fn locate(&self, folder: &Path, reference: &str) -> Option<PathBuf> {
        let found = locate(folder, reference);
        self.note(Question::Reference(folder.into(), reference.into()), found.as_deref().map(of_path));
        found
    }

    /// One name for a file, however it was reached.
    pub(super) fn identity(&self, path: &Path) -> PathBuf {
        let found = identity(path);
        self.note(Question::Identity(path.into()), Some(of_path(&found)));
        found
    }

    pub(super) fn exists_in_any_case(&self, folder: &Path, path: &str) -> bool {
        let found = presence(folder, path);
        self.note(Question::Presence(folder.into(), path.into()), found);
        found.is_some()
    }
}
