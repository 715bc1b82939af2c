//! The folders from which a model may take files. A model may be a download, and whatever it names is shipped.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::plan::folder_of;
use super::tracker::SourceTracker;

/// What holds for all the models of a build.
#[derive(Default)]
pub(super) struct Project {
    /// The inputs, their projects' folders and what those add, with every link resolved.
    pub(super) places: HashSet<PathBuf>,
    /// A project file in which the user can add more.
    pub(super) file: Option<PathBuf>,
}

/// Where one model's files may lie.
#[derive(Clone)]
pub(super) struct Boundary {
    pub(super) project: Arc<Project>,
    /// The folder of the project file that is nearest to the model.
    pub(super) nearest_project: Option<PathBuf>,
}

/// A model in `~/Downloads` or `/tmp` gets no claim on all that its user has.
fn holds_everything(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

impl Boundary {
    /// Whether `model` may use `file`, whose links are all resolved.
    pub(super) fn admits(&self, tracker: &SourceTracker, model: &Path, file: &Path) -> bool {
        if file
            .ancestors()
            .any(|place| self.project.places.contains(place))
        {
            return true;
        }
        if self
            .nearest_project
            .as_ref()
            .is_some_and(|folder| file.starts_with(tracker.identity(folder)))
        {
            return true;
        }
        // A model that is a link has two folders, and its files may be in either.
        let folders = [
            tracker.identity(folder_of(model)),
            folder_of(&tracker.identity(model)).to_owned(),
        ];
        folders.iter().any(|folder| {
            let above = folder.parent().filter(|above| !holds_everything(above));
            file.starts_with(above.unwrap_or(folder))
        })
    }
}
