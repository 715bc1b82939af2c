//! Works out the places in which a change could alter the answers that a build got about its sources.
//!
//! Only folders are watched, because a watch on a file is lost when an editor saves by renaming
//! another file over it. Every path in the list is absolute, and has no link among its folders.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::BuildOptions;
use crate::sources::patterns::path_for_matching;
use crate::sources::{FolderCache, Observation, Search, SourceQuery};

#[derive(Default)]
pub(super) struct WatchList {
    /// The folders to watch, parents first. Some may not exist yet.
    pub(super) folders: BTreeSet<PathBuf>,
    /// The files that the build used or looked for, and each folder and link on the way to them. An
    /// event may spell a name in another letter case, so these are normalised by
    /// [`path_for_matching`].
    entries: HashSet<String>,
    /// The folders that the build searched, in which any new name may matter.
    searched: HashSet<PathBuf>,
    /// The resolved form of each path that has been added.
    resolved: HashMap<PathBuf, PathBuf>,
}

impl WatchList {
    pub(super) fn of(options: &BuildOptions, observations: &[Observation]) -> Self {
        let mut list = Self::default();
        list.add(&options.output);
        let folders = FolderCache::default();
        let mut trees = HashSet::new();
        for (query, _) in observations {
            let mut search = Search::new(&folders);
            let found = match query {
                SourceQuery::Content(path) | SourceQuery::Identity(path) => vec![path.clone()],
                SourceQuery::Listing(input) => {
                    for folder in &folders.listing(input).folders {
                        list.add_searched(folder);
                    }
                    vec![input.path.clone()]
                }
                SourceQuery::Path(folder, path) => search.exact(folder, path, Path::is_file),
                SourceQuery::Presence(folder, path) => search.exact(folder, path, Path::exists),
                SourceQuery::Reference(model, reference, mode) => {
                    search.reference(model, reference, *mode)
                }
                // This decides only a warning, which is not worth watching the whole project for.
                SourceQuery::Glob(..) => Vec::new(),
            };
            for path in found {
                list.add(&path);
            }
            for folder in search.folders_with_misses {
                list.add_searched(&folder);
            }
            for root in search.searched_trees {
                trees.insert(list.add(&root));
            }
        }
        for root in trees {
            for folder in &folders.tree(&root).folders {
                list.add_searched(&root.join(folder));
            }
        }
        // The cache may lie in an input folder. It is not watched, unless an input lies inside it.
        if let Ok(cache) = options.cache.canonicalize()
            && !options
                .inputs
                .iter()
                .any(|input| list.add(input).starts_with(&cache))
        {
            list.folders.retain(|folder| !folder.starts_with(&cache));
        }
        list
    }

    /// Whether the build used or looked for this very file, folder or link.
    pub(super) fn has_entry(&self, path: &Path) -> bool {
        self.entries.contains(&path_for_matching(path))
    }

    pub(super) fn is_in_searched_folder(&self, path: &Path) -> bool {
        path.parent()
            .is_some_and(|folder| self.searched.contains(folder))
    }

    /// Adds a path that need not exist, and returns where it leads.
    fn add(&mut self, path: &Path) -> PathBuf {
        if let Some(resolved) = self.resolved.get(path) {
            return resolved.clone();
        }
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let Some(parent) = absolute.parent() else {
            return absolute;
        };
        let folder = self.add(parent);
        let Some(name) = absolute.file_name() else {
            // The path ends in `..`.
            return folder.parent().unwrap_or(&folder).to_owned();
        };
        let mut entry = folder.join(name);
        self.entries.insert(path_for_matching(&entry));
        // This is recorded before a link is followed, so that a cycle of links ends.
        self.resolved.insert(path.to_owned(), entry.clone());
        if let Ok(target) = entry.read_link() {
            entry = self.add(&folder.join(target));
            self.resolved.insert(path.to_owned(), entry.clone());
        }
        self.folders.insert(folder);
        entry
    }

    fn add_searched(&mut self, folder: &Path) {
        let folder = self.add(folder);
        if !self.searched.insert(folder.clone()) {
            return;
        }
        // A dead link comes to life without any event in its own folder.
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) && !entry.path().exists() {
                self.add(&entry.path());
            }
        }
        self.folders.insert(folder);
    }
}
