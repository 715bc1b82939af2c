//! Tells whether a step's label is about a file, however each of them spells its path.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use crate::sources::existing_file;

/// Resolves links and `..`. For a file that is gone, it resolves the folders that still exist.
fn canonical_path(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match (path.parent(), path.components().next_back()) {
        (Some(folder), Some(Component::Normal(name))) => canonical_path(folder).join(name),
        (Some(folder), Some(Component::ParentDir)) => {
            canonical_path(folder).parent().unwrap_or(folder).to_owned()
        }
        _ => path.to_owned(),
    }
}

/// The file that the user named to `cook cache show`.
pub(super) struct WantedFile<'a> {
    /// The path as the user typed it.
    typed: &'a str,
    working_folder: PathBuf,
    canonical_path: PathBuf,
    /// Whether each path seen so far is the wanted file. Many labels share a path, so this saves system calls.
    checked_paths: HashMap<PathBuf, bool>,
}

impl<'a> WantedFile<'a> {
    pub(super) fn new(typed: &'a str) -> std::io::Result<Self> {
        let working_folder = std::env::current_dir()?;
        let path =
            existing_file(&working_folder, typed).unwrap_or_else(|| working_folder.join(typed));
        Ok(Self {
            typed,
            working_folder,
            canonical_path: canonical_path(&path),
            checked_paths: HashMap::new(),
        })
    }

    /// Whether a step's label names the file. A label is a path relative to the folder in which its build ran,
    /// optionally followed by `: ` and a part of that file.
    pub(super) fn is_named_by(&mut self, label: &str, build_folder: Option<&Path>) -> bool {
        let folder = build_folder.unwrap_or(&self.working_folder);
        let mut paths = label
            .match_indices(": ")
            .map(|(end, _)| &label[..end])
            .chain([label]);
        paths.any(|path| {
            let is_wanted = |path: &PathBuf| canonical_path(path) == self.canonical_path;
            path == self.typed
                || *self
                    .checked_paths
                    .entry(folder.join(path))
                    .or_insert_with_key(is_wanted)
        })
    }
}
