//! Every question that a build asks of its sources goes through here, and is noted with its answer. If the
//! same questions get the same answers, the build has the same result.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use cookhouse_cache::{Digest, KeyBuilder, KnownHashes};
use cookhouse_formats::ContentHash;
use serde::{Deserialize, Serialize};

use super::folder_cache::Survey;
use super::inputs::Listing;
use super::patterns;
use super::search::{Search, SearchMode};
use super::size_limits::{check_size, digest_within_limits};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SourceQuery {
    /// What is in this file?
    Content(PathBuf),
    /// Which files does this input stand for?
    Listing(PathBuf),
    /// Which files are at this path from this folder?
    Path(PathBuf, String),
    /// Which files does this model's reference name, if it is read in this way?
    Reference(PathBuf, String, SearchMode),
    /// Where does this path lead?
    Identity(PathBuf),
    /// Is anything at this path from this folder?
    Presence(PathBuf, String),
    /// Does this pattern match anything below this folder?
    Glob(PathBuf, String),
}

/// A question, and the hash of its answer; none for "nothing".
pub(crate) type Observation = (SourceQuery, Option<ContentHash>);

const YES: Digest = Digest([0; 32]);

/// Each file that was read, with the hash of its content.
pub(crate) fn files_read(
    observations: &[Observation],
) -> impl Iterator<Item = (&Path, ContentHash)> {
    observations
        .iter()
        .filter_map(|observation| match observation {
            (SourceQuery::Content(path), Some(content)) => Some((path.as_path(), *content)),
            _ => None,
        })
}

fn of_path(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_encoded_bytes())
}

fn of_paths(paths: &[PathBuf]) -> Option<Digest> {
    let add = |all: KeyBuilder, path: &PathBuf| all.bytes(path.as_os_str().as_encoded_bytes());
    (!paths.is_empty()).then(|| {
        paths
            .iter()
            .fold(KeyBuilder::new("paths", 1), add)
            .finish()
            .0
    })
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn presence(folders: &Survey, folder: &Path, path: &str) -> Option<Digest> {
    Search::new(folders)
        .exact(folder, path, Path::exists)
        .first()
        .map(|_| YES)
}

impl SourceQuery {
    /// The answer, with the folders as `survey` finds them. `content` stands for a file's content.
    pub(crate) fn ask(
        &self,
        folders: &Survey,
        content: impl Fn(&Path) -> Option<Digest>,
    ) -> Option<ContentHash> {
        let mut search = Search::new(folders);
        let answer = match self {
            Self::Content(path) => content(path),
            Self::Listing(path) => Some(folders.listing(path).digest()),
            Self::Path(folder, path) => of_paths(&search.exact(folder, path, Path::is_file)),
            Self::Reference(model, reference, mode) => {
                of_paths(&search.reference(model, reference, *mode))
            }
            Self::Identity(path) => Some(of_path(&canonical(path))),
            Self::Presence(folder, path) => presence(folders, folder, path),
            Self::Glob(folder, pattern) => patterns::first_match(folder, pattern).map(|_| YES),
        };
        answer.map(|answer| ContentHash(answer.0))
    }
}

pub(crate) struct SourceTracker {
    pub(crate) hashes: KnownHashes,
    pub(crate) folders: Survey,
    seen: Mutex<Vec<Observation>>,
}

impl SourceTracker {
    pub(crate) fn new(hashes: KnownHashes, folders: Survey) -> Self {
        Self {
            hashes,
            folders,
            seen: Mutex::default(),
        }
    }

    fn note(&self, query: SourceQuery, answer: Option<Digest>) {
        self.seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((query, answer.map(|answer| ContentHash(answer.0))));
    }

    /// All so far. A file that changed during the build appears with two answers, which never both hold.
    pub(crate) fn observations(&self) -> Vec<Observation> {
        let mut seen = self
            .seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        seen.sort_unstable();
        seen.dedup();
        seen
    }

    /// A file's hash, without reading it if it is known.
    pub(crate) fn digest(&self, path: &Path) -> io::Result<Digest> {
        let digest = digest_within_limits(&self.hashes, path);
        self.note(
            SourceQuery::Content(path.into()),
            digest.as_ref().ok().copied(),
        );
        digest
    }

    /// A file's bytes, and the hash of those very bytes.
    pub(crate) fn read(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        let file = check_size(path).and_then(|()| self.hashes.read(path));
        self.note(
            SourceQuery::Content(path.into()),
            file.as_ref().ok().map(|file| file.0),
        );
        file
    }

    /// Notes a file that is not read, as it is not there or is refused.
    pub(crate) fn record_unread(&self, path: &Path) {
        self.note(SourceQuery::Content(path.into()), None);
    }

    pub(crate) fn list(&self, input: &Path) -> Arc<Listing> {
        let listing = self.folders.listing(input);
        self.note(SourceQuery::Listing(input.into()), Some(listing.digest()));
        listing
    }

    /// The files that are at a path, but for letter case and Unicode form.
    pub(crate) fn files_at(&self, folder: &Path, path: &str) -> Vec<PathBuf> {
        let found = Search::new(&self.folders).exact(folder, path, Path::is_file);
        self.note(
            SourceQuery::Path(folder.into(), path.into()),
            of_paths(&found),
        );
        found
    }

    /// The files that one reading of a model's reference gives, within the project or not.
    pub(crate) fn search(&self, model: &Path, reference: &str, mode: SearchMode) -> Vec<PathBuf> {
        let found = Search::new(&self.folders).reference(model, reference, mode);
        self.note(
            SourceQuery::Reference(model.into(), reference.into(), mode),
            of_paths(&found),
        );
        found
    }

    /// One name for a file, however it was reached.
    pub(crate) fn canonical(&self, path: &Path) -> PathBuf {
        let found = canonical(path);
        self.note(SourceQuery::Identity(path.into()), Some(of_path(&found)));
        found
    }

    /// Whether a file or a folder is at a path, but for letter case and Unicode form.
    pub(crate) fn exists(&self, folder: &Path, path: &str) -> bool {
        let found = presence(&self.folders, folder, path);
        self.note(SourceQuery::Presence(folder.into(), path.into()), found);
        found.is_some()
    }

    /// The folder that is at a path, but for letter case and Unicode form, with every link resolved.
    pub(crate) fn folder_at(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        self.exists(folder, path);
        Search::new(&self.folders)
            .exact(folder, path, Path::is_dir)
            .first()
            .map(|found| self.canonical(found))
    }

    /// Whether a project file's pattern matches anything below its folder.
    pub(crate) fn matches_anything(&self, folder: &Path, pattern: &str) -> bool {
        let found = patterns::first_match(folder, pattern);
        match found.as_ref().and_then(|path| path.to_str()) {
            // While that one is there, no later build has to search again.
            Some(path) => _ = self.exists(folder, path),
            None => self.note(
                SourceQuery::Glob(folder.into(), pattern.into()),
                found.as_ref().map(|_| YES),
            ),
        }
        found.is_some()
    }
}
