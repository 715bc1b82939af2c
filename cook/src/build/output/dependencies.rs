//! The files and folders whose times tell a build tool that the output may be stale.
//!
//! Make and Ninja see only modification times, and follow links. A file that appears, a link that
//! is retargeted and an older file that is renamed over a source change no source's modification
//! time. Each does change the modification time of a folder.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use cookhouse_authoring::project_file;

use crate::sources::{FolderCache, Observation, Search, SourceQuery, files_read, folder_of};

struct Dependencies {
    /// The working folder.
    working_folder: PathBuf,
    /// The folders of the project files that were read.
    projects: Vec<PathBuf>,
    paths: BTreeSet<PathBuf>,
    checked_for_links: HashSet<PathBuf>,
    /// The folders that have been added with all their subfolders, with every link resolved.
    trees: HashSet<PathBuf>,
}

pub(crate) fn collect(
    observations: &[Observation],
    folders: &FolderCache,
) -> std::io::Result<BTreeSet<PathBuf>> {
    let project_files =
        files_read(observations).filter(|(path, _)| path.ends_with(project_file::NAME));
    let mut dependencies = Dependencies {
        working_folder: std::env::current_dir()?,
        projects: project_files
            .map(|(path, _)| folder_of(path).to_owned())
            .collect(),
        paths: BTreeSet::new(),
        checked_for_links: HashSet::new(),
        trees: HashSet::new(),
    };
    for (query, answer) in observations {
        let mut search = Search::new(folders);
        match query {
            SourceQuery::Content(path) if path.ends_with(project_file::NAME) => {
                dependencies.add_project_file(path)
            }
            SourceQuery::Content(path) => dependencies.add_with_ancestors(path),
            SourceQuery::Identity(path) => dependencies.add_links_in(path),
            SourceQuery::Listing(input) => {
                for folder in &folders.listing(input).folders {
                    dependencies.add_with_ancestors(folder);
                }
            }
            SourceQuery::Path(folder, path) if answer.is_some() => {
                // The search is repeated only to learn which folders it looked in.
                search.exact(folder, path, Path::is_file);
                dependencies.add_folders_with_misses(search, folder);
            }
            SourceQuery::Reference(model, reference, mode) => {
                search.reference(model, reference, *mode);
                for root in &search.searched_trees {
                    dependencies.add_tree(root, folders);
                }
                dependencies.add_folders_with_misses(search, folder_of(model));
            }
            // These decide only warnings.
            SourceQuery::Path(..) | SourceQuery::Presence(..) | SourceQuery::Glob(..) => {}
        }
    }
    Ok(dependencies.paths)
}

impl Dependencies {
    fn add(&mut self, path: &Path) {
        let normalized: PathBuf = path
            .components()
            .filter(|component| *component != Component::CurDir)
            .collect();
        let normalized = if normalized.as_os_str().is_empty() {
            ".".into()
        } else {
            normalized
        };
        if !self.paths.contains(&normalized) && normalized.exists() {
            self.paths.insert(normalized);
        }
    }

    /// Adds a project file that was read, or a place where one was looked for.
    fn add_project_file(&mut self, path: &Path) {
        // The search made the path absolute, but a copy of the project has to depend on its own file.
        let path = crate::files::relative_path(&self.working_folder, path);
        self.add(&path);
        self.add(folder_of(&path));
        self.add_links_in(&path);
    }

    fn add_tree(&mut self, root: &Path, folders: &FolderCache) {
        self.add_with_ancestors(root);
        if root
            .canonicalize()
            .is_ok_and(|canonical| self.trees.insert(canonical))
        {
            for folder in &folders.tree(root).folders {
                self.add(&root.join(folder));
            }
        }
    }

    fn add_folders_with_misses(&mut self, search: Search, start: &Path) {
        for folder in search.folders_with_misses {
            // Other folders are skipped, as a path that was written on another machine would add
            // folders such as `/home`.
            if folder.starts_with(start) || self.is_in_project(&folder) {
                self.add(&folder);
                self.add_links_in(&folder);
            }
        }
    }

    fn is_in_project(&self, path: &Path) -> bool {
        path.is_relative()
            || path.starts_with(&self.working_folder)
            || self.projects.iter().any(|folder| path.starts_with(folder))
    }

    /// Adds a path, and each folder in which a rename would make it lead elsewhere.
    fn add_with_ancestors(&mut self, path: &Path) {
        self.add(path);
        for ancestor in path
            .ancestors()
            .filter(|ancestor| ancestor.file_name().is_some())
        {
            if ancestor == path || self.is_in_project(folder_of(ancestor)) {
                self.add(folder_of(ancestor));
            }
        }
        self.add_links_in(path);
    }

    /// Adds the folder of each link that a path passes through, and that link's target.
    fn add_links_in(&mut self, path: &Path) {
        for ancestor in path.ancestors() {
            if !self.checked_for_links.insert(ancestor.to_owned()) {
                break;
            }
            // A link that does not resolve may be part of a cycle, so its target is not followed.
            let Ok(target) = ancestor.read_link() else {
                continue;
            };
            self.add(folder_of(ancestor));
            if ancestor.exists() {
                self.add_with_ancestors(&folder_of(ancestor).join(target));
            }
        }
    }
}
