//! The `raw` and `exclude` patterns of a project file, as they apply to one input.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::patterns::PatternSet;

/// An input, with everything besides the file system that decides which files it expands to.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct FilteredInput {
    pub(crate) path: PathBuf,
    /// The input's path from the project's root, where the patterns start.
    pub(crate) path_from_root: PathBuf,
    /// The normalised patterns. They have been checked, and apply only within a folder.
    pub(crate) raw: Vec<String>,
    pub(crate) exclude: Vec<String>,
}

impl FilteredInput {
    /// An input to which no pattern applies.
    pub(crate) fn unfiltered(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }
}

/// Matches the paths that the search of one input folder finds.
pub(super) struct Filter<'a> {
    input: &'a FilteredInput,
    raw: PatternSet,
    exclude: PatternSet,
}

impl<'a> Filter<'a> {
    pub(super) fn new(input: &'a FilteredInput) -> Result<Self, globset::Error> {
        Ok(Self {
            input,
            raw: PatternSet::new(&input.raw)?,
            exclude: PatternSet::new(&input.exclude)?,
        })
    }

    fn path_from_root(&self, found: &Path) -> PathBuf {
        let in_folder = found.strip_prefix(&self.input.path).unwrap_or(found);
        self.input.path_from_root.join(in_folder)
    }

    /// A pack is never a raw file, or a broad pattern would put a build's output into the next one.
    pub(super) fn is_raw(&self, found: &Path) -> bool {
        !self.raw.is_empty()
            && self.raw.covers(&self.path_from_root(found))
            && !matches!(crate::files::extension(found).as_str(), "pack" | "cooked")
    }

    /// Whether a link leads out of both the input folder and the project's root.
    pub(super) fn leads_outside(&self, link: &Path) -> bool {
        let (Ok(target), Ok(mut boundary)) = (link.canonicalize(), self.input.path.canonicalize())
        else {
            return true;
        };
        // An input that is itself a link may lie elsewhere, and then only its own folder counts.
        if boundary.ends_with(&self.input.path_from_root) {
            for _ in &self.input.path_from_root {
                boundary.pop();
            }
        }
        !target.starts_with(boundary)
    }

    /// The input itself was asked for by name, so it is never excluded.
    pub(super) fn is_excluded(&self, found: &Path) -> bool {
        !self.exclude.is_empty()
            && found != self.input.path
            && self.exclude.matches(&self.path_from_root(found))
    }
}
