//! Tells whether a step's label is about a file, however each of them spells its path.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use crate::build::existing_file;

/// One name for a file. For one that is gone, it is found as far as its folders are still there.
fn identity(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match (path.parent(), path.components().next_back()) {
        (Some(folder), Some(Component::Normal(name))) => identity(folder).join(name),
        (Some(folder), Some(Component::ParentDir)) => {
            identity(folder).parent().unwrap_or(folder).to_owned()
        }
        _ => path.to_owned(),
    }
}

pub(super) struct WantedFile<'a> {
    typed: &'a str,
    here: PathBuf,
    identity: PathBuf,
    /// Whether each path so far is the file. A model's steps all start with its path.
    known: HashMap<PathBuf, bool>,
}

impl<'a> WantedFile<'a> {
    pub(super) fn new(typed: &'a str) -> std::io::Result<Self> {
        let here = std::env::current_dir()?;
        let path = existing_file(&here, typed).unwrap_or_else(|| here.join(typed));
        Ok(Self {
            typed,
            here,
            identity: identity(&path),
            known: HashMap::new(),
        })
    }

    /// A label is a path from the folder in which its build ran, and may go on with `: ` and a part of that file.
    pub(super) fn is_named_by(&mut self, label: &str, build_folder: Option<&Path>) -> bool {
        let folder = build_folder.unwrap_or(&self.here);
        let mut paths = label
            .match_indices(": ")
            .map(|(end, _)| &label[..end])
            .chain([label]);
        paths.any(|path| {
            let is_wanted = |path: &PathBuf| identity(path) == self.identity;
            path == self.typed
                || *self
                    .known
                    .entry(folder.join(path))
                    .or_insert_with_key(is_wanted)
        })
    }
}
