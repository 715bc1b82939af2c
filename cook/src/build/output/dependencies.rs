//! The files and folders whose times tell a build tool that the output may be stale.
//!
//! Make and Ninja see only modification times, and follow links. A file that appears, a link that is retargeted and an
//! older file that is renamed over a source change no source's time. They all change that of a folder.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use cookhouse_formats::project_file;

use crate::build::sources::{Observation, Search, SourceQuery, Survey, files_read, folder_of};

struct Dependencies {
    /// The working folder.
    here: PathBuf,
    /// The folders of the project files that were read.
    projects: Vec<PathBuf>,
    paths: BTreeSet<PathBuf>,
    followed: HashSet<PathBuf>,
    /// The folders that have been added with all those below them, with every link resolved.
    trees: HashSet<PathBuf>,
}

pub(crate) fn collect(
    observations: &[Observation],
    folders: &Survey,
) -> std::io::Result<BTreeSet<PathBuf>> {
    let project_files =
        files_read(observations).filter(|(path, _)| path.ends_with(project_file::NAME));
    let mut all = Dependencies {
        here: std::env::current_dir()?,
        projects: project_files
            .map(|(path, _)| folder_of(path).to_owned())
            .collect(),
        paths: BTreeSet::new(),
        followed: HashSet::new(),
        trees: HashSet::new(),
    };
    for (query, answer) in observations {
        let mut search = Search::new(folders);
        match query {
            SourceQuery::Content(path) if path.ends_with(project_file::NAME) => {
                all.add_project_file(path)
            }
            SourceQuery::Content(path) => all.add_with_its_way(path),
            SourceQuery::Identity(path) => all.add_links_on_the_way(path),
            SourceQuery::Listing(input) => folders
                .listing(input)
                .folders
                .iter()
                .for_each(|path| all.add_with_its_way(path)),
            SourceQuery::Path(folder, path) if answer.is_some() => {
                search.exact(folder, path, Path::is_file);
                all.add_missed(search, folder);
            }
            SourceQuery::Reference(model, reference, mode) => {
                search.reference(model, reference, *mode);
                for top in &search.searched_trees {
                    all.add_tree(top, folders);
                }
                all.add_missed(search, folder_of(model));
            }
            // These decide only warnings.
            SourceQuery::Path(..) | SourceQuery::Presence(..) | SourceQuery::Glob(..) => {}
        }
    }
    Ok(all.paths)
}

impl Dependencies {
    fn add(&mut self, path: &Path) {
        let tidy: PathBuf = path
            .components()
            .filter(|component| *component != Component::CurDir)
            .collect();
        let tidy = if tidy.as_os_str().is_empty() {
            ".".into()
        } else {
            tidy
        };
        if !self.paths.contains(&tidy) && tidy.exists() {
            self.paths.insert(tidy);
        }
    }

    /// One that was read, or a place where one was looked for.
    fn add_project_file(&mut self, path: &Path) {
        // The search for it makes it absolute, but a copy of the project must follow its own.
        let path = crate::way(&self.here, path);
        self.add(&path);
        self.add(folder_of(&path));
        self.add_links_on_the_way(&path);
    }

    fn add_tree(&mut self, top: &Path, folders: &Survey) {
        self.add_with_its_way(top);
        if top.canonicalize().is_ok_and(|real| self.trees.insert(real)) {
            for folder in &folders.tree(top).folders {
                self.add(&top.join(folder));
            }
        }
    }

    fn add_missed(&mut self, search: Search, start: &Path) {
        for folder in search.missed {
            // A path from another machine would name the likes of `/home`.
            if folder.starts_with(start) || self.is_in_project(&folder) {
                self.add(&folder);
                self.add_links_on_the_way(&folder);
            }
        }
    }

    fn is_in_project(&self, path: &Path) -> bool {
        path.is_relative()
            || path.starts_with(&self.here)
            || self.projects.iter().any(|folder| path.starts_with(folder))
    }

    /// A path, and each folder in which a rename would make it lead elsewhere.
    fn add_with_its_way(&mut self, path: &Path) {
        self.add(path);
        for step in path.ancestors().filter(|step| step.file_name().is_some()) {
            if step == path || self.is_in_project(folder_of(step)) {
                self.add(folder_of(step));
            }
        }
        self.add_links_on_the_way(path);
    }

    /// The folder of each link that a path passes through, and the way to that link's target.
    fn add_links_on_the_way(&mut self, path: &Path) {
        for step in path.ancestors() {
            if !self.followed.insert(step.to_owned()) {
                break;
            }
            // A link that leads nowhere may lead in a circle.
            let Ok(target) = step.read_link() else {
                continue;
            };
            self.add(folder_of(step));
            if step.exists() {
                self.add_with_its_way(&folder_of(step).join(target));
            }
        }
    }
}
