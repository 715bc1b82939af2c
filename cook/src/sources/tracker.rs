//! Every query that a build makes about its sources goes through here, and is recorded with its answer. If the
//! same queries get the same answers, the build has the same result.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use cookhouse_cache::{Digest, FileHashCache, KeyBuilder};
use cookhouse_formats::ContentHash;
use serde::{Deserialize, Serialize};

use super::filter::FilteredInput;
use super::folder_cache::FolderCache;
use super::inputs::Listing;
use super::patterns;
use super::search::{Search, SearchMode};
use super::size_limits::{check_size, digest_within_limits};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SourceQuery {
    /// What is in this file?
    Content(PathBuf),
    /// Which files does this input expand to?
    Listing(FilteredInput),
    /// Which files are at this path from this folder?
    Path(PathBuf, String),
    /// Which files does this model's reference resolve to, in this search mode?
    Reference(PathBuf, String, SearchMode),
    /// What is this path's canonical form?
    Identity(PathBuf),
    /// Is anything at this path from this folder?
    Presence(PathBuf, String),
    /// Does this pattern match anything below this folder?
    Glob(PathBuf, String),
}

/// A query and the hash of its answer, which is `None` if nothing was found.
pub(crate) type Observation = (SourceQuery, Option<ContentHash>);

/// The answer to a query that only asks whether something exists.
const PRESENT: Digest = Digest([0; 32]);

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

fn path_digest(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_encoded_bytes())
}

fn paths_digest(paths: &[PathBuf]) -> Option<Digest> {
    if paths.is_empty() {
        return None;
    }
    let mut key = KeyBuilder::new("paths", 1);
    for path in paths {
        key = key.bytes(path.as_os_str().as_encoded_bytes());
    }
    Some(key.finish().0)
}

/// A path with its links and `..` resolved. A missing file's path is normalised too, because a
/// placeholder is named after it.
fn canonical(path: &Path) -> PathBuf {
    path.canonicalize()
        .or_else(|_| cookhouse_outputs::normalize(path))
        .unwrap_or_else(|_| path.to_owned())
}

fn presence(folders: &FolderCache, folder: &Path, path: &str) -> Option<Digest> {
    Search::new(folders)
        .exact(folder, path, Path::exists)
        .first()
        .map(|_| PRESENT)
}

impl SourceQuery {
    /// Answers the query afresh. `content` returns the digest that represents a file's content.
    pub(crate) fn ask(
        &self,
        folders: &FolderCache,
        content: impl Fn(&Path) -> Option<Digest>,
    ) -> Option<ContentHash> {
        let mut search = Search::new(folders);
        let answer = match self {
            Self::Content(path) => content(path),
            Self::Listing(input) => Some(folders.listing(input).digest()),
            Self::Path(folder, path) => paths_digest(&search.exact(folder, path, Path::is_file)),
            Self::Reference(model, reference, mode) => {
                paths_digest(&search.reference(model, reference, *mode))
            }
            Self::Identity(path) => Some(path_digest(&canonical(path))),
            Self::Presence(folder, path) => presence(folders, folder, path),
            Self::Glob(folder, pattern) => patterns::first_match(folder, pattern).map(|_| PRESENT),
        };
        answer.map(|answer| ContentHash(answer.0))
    }
}

/// Answers a build's queries about its sources, and records them.
pub(crate) struct SourceTracker {
    pub(crate) hashes: FileHashCache,
    pub(crate) folders: FolderCache,
    observations: Mutex<Vec<Observation>>,
}

impl SourceTracker {
    pub(crate) fn new(hashes: FileHashCache, folders: FolderCache) -> Self {
        Self {
            hashes,
            folders,
            observations: Mutex::default(),
        }
    }

    fn record(&self, query: SourceQuery, answer: Option<Digest>) {
        self.observations
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((query, answer.map(|answer| ContentHash(answer.0))));
    }

    /// Everything that has been recorded, sorted. A file that changed during the build appears with two
    /// answers, so the next build cannot take it as unchanged.
    pub(crate) fn observations(&self) -> Vec<Observation> {
        let mut observations = self
            .observations
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        observations.sort_unstable();
        observations.dedup();
        observations
    }

    /// A file's hash, without reading it if it is known.
    pub(crate) fn digest(&self, path: &Path) -> io::Result<Digest> {
        let digest = digest_within_limits(&self.hashes, path);
        self.record(
            SourceQuery::Content(path.into()),
            digest.as_ref().ok().copied(),
        );
        digest
    }

    /// A file's bytes, and the hash of those exact bytes.
    pub(crate) fn read(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        let file = check_size(path).and_then(|()| self.hashes.read(path));
        self.record(
            SourceQuery::Content(path.into()),
            file.as_ref().ok().map(|&(digest, _)| digest),
        );
        file
    }

    /// Records a file that is not read, because it is absent or is refused.
    pub(crate) fn record_unread(&self, path: &Path) {
        self.record(SourceQuery::Content(path.into()), None);
    }

    pub(crate) fn list(&self, input: FilteredInput) -> Arc<Listing> {
        let listing = self.folders.listing(&input);
        self.record(SourceQuery::Listing(input), Some(listing.digest()));
        listing
    }

    /// The files that are at a path, except for letter case and Unicode form.
    pub(crate) fn files_at(&self, folder: &Path, path: &str) -> Vec<PathBuf> {
        let found = Search::new(&self.folders).exact(folder, path, Path::is_file);
        self.record(
            SourceQuery::Path(folder.into(), path.into()),
            paths_digest(&found),
        );
        found
    }

    /// The files that a model's reference resolves to in one search mode, within the project or
    /// not.
    pub(crate) fn search(&self, model: &Path, reference: &str, mode: SearchMode) -> Vec<PathBuf> {
        let found = Search::new(&self.folders).reference(model, reference, mode);
        self.record(
            SourceQuery::Reference(model.into(), reference.into(), mode),
            paths_digest(&found),
        );
        found
    }

    /// The file's canonical path, which is the same however the file was reached.
    pub(crate) fn canonical(&self, path: &Path) -> PathBuf {
        let found = canonical(path);
        self.record(
            SourceQuery::Identity(path.into()),
            Some(path_digest(&found)),
        );
        found
    }

    /// Whether a file or a folder is at a path, except for letter case and Unicode form.
    pub(crate) fn exists(&self, folder: &Path, path: &str) -> bool {
        let found = presence(&self.folders, folder, path);
        self.record(SourceQuery::Presence(folder.into(), path.into()), found);
        found.is_some()
    }

    /// The folder that is at a path, except for letter case and Unicode form, with every link
    /// resolved.
    pub(crate) fn folder_at(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        // This is called only to record the query.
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
            // While this match exists, no later build has to search again.
            Some(path) => _ = self.exists(folder, path),
            None => self.record(
                SourceQuery::Glob(folder.into(), pattern.into()),
                found.as_ref().map(|_| PRESENT),
            ),
        }
        found.is_some()
    }
}
