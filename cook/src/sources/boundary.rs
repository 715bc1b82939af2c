//! The folders from which a model may take files. A model may be a download, and every file that it
//! references is shipped.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::folder_of;
use super::tracker::SourceTracker;

/// The folders that every model of a build may use.
#[derive(Default)]
pub(crate) struct AllowedFolders {
    /// The canonical paths of the inputs, of their projects' folders, and of those projects' extra folders.
    pub(crate) roots: HashSet<PathBuf>,
    /// A project file in which the user can allow more folders.
    pub(crate) project_file: Option<PathBuf>,
}

/// The folders from which one model may reference files.
pub(crate) struct Boundary {
    pub(crate) allowed: Arc<AllowedFolders>,
    /// The folder of the project file that is nearest to the model.
    pub(crate) nearest_project: Option<PathBuf>,
}

impl Boundary {
    /// Whether `model` may use the file at a canonical path.
    pub(super) fn allows(&self, tracker: &SourceTracker, model: &Path, file: &Path) -> bool {
        if file
            .ancestors()
            .any(|ancestor| self.allowed.roots.contains(ancestor))
        {
            return true;
        }
        if let Some(project) = &self.nearest_project
            && file.starts_with(tracker.canonical(project))
        {
            return true;
        }
        // If the model is a symbolic link, its files may be in or beside the link's folder or the
        // target's folder.
        let link_folder = tracker.canonical(folder_of(model));
        let target = tracker.canonical(model);
        is_in_or_beside(file, &link_folder) || is_in_or_beside(file, folder_of(&target))
    }
}

/// Whether `file` is below `folder` or below its parent. A model in `~/Downloads` or `/tmp` must
/// not reach all of the user's files, so the parent does not count if it is the root or contains
/// the home folder.
fn is_in_or_beside(file: &Path, folder: &Path) -> bool {
    match folder.parent() {
        Some(parent) if !is_root_or_contains_home(parent) => file.starts_with(parent),
        _ => file.starts_with(folder),
    }
}

fn is_root_or_contains_home(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}
