//! Matches the patterns of a project file: the `path` of an `[[asset]]`, `raw` and `exclude`.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use walkdir::WalkDir;

use super::folder_cache::fold_name;
use super::inputs::is_visible;

/// Gives a pattern forward slashes, and removes any `./` at its start and slashes at its end.
pub(crate) fn normalize(written: &str) -> String {
    written
        .replace('\\', "/")
        .trim_start_matches("./")
        .trim_end_matches('/')
        .to_owned()
}

pub(crate) fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// Returns the pattern as a glob and as a literal, because a name may contain brackets. Both match
/// the form that [`path_for_matching`] returns.
pub(crate) fn globs(pattern: &str) -> Result<[Glob; 2], globset::Error> {
    let pattern = fold_name(pattern);
    let build = |text: &str| GlobBuilder::new(text).literal_separator(true).build();
    Ok([build(&pattern)?, build(&globset::escape(&pattern))?])
}

/// A path below the project file, in the form that is matched.
pub(crate) fn path_for_matching(relative: &Path) -> String {
    fold_name(&relative.to_string_lossy())
}

/// Each pattern is matched as a glob and as a literal. See [`globs`].
const GLOBS_PER_PATTERN: usize = 2;

/// A list of patterns, which match paths from the project file's folder.
#[derive(Default)]
pub(crate) struct PatternSet(GlobSet);

impl PatternSet {
    /// The patterns must be normalised.
    pub(crate) fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            for glob in globs(pattern)? {
                set.add(glob);
            }
        }
        set.build().map(Self)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a pattern matches this very path.
    pub(crate) fn matches(&self, path: &Path) -> bool {
        self.0.is_match(path_for_matching(path))
    }

    /// Whether a pattern matches this path, or a folder above it.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        !self.covering(path).is_empty()
    }

    /// The index of each pattern that matches this path or a folder above it, in ascending order.
    pub(crate) fn covering(&self, path: &Path) -> Vec<usize> {
        let mut indices = Vec::new();
        for path in path.ancestors() {
            if !path.as_os_str().is_empty() {
                let globs = self.0.matches(path_for_matching(path));
                indices.extend(globs.into_iter().map(|glob| glob / GLOBS_PER_PATTERN));
            }
        }
        indices.sort_unstable();
        indices
    }
}

/// The first file or folder below `folder` that a pattern matches, as a path from there.
pub(crate) fn first_match(folder: &Path, pattern: &str) -> Option<PathBuf> {
    let matchers = globs(pattern).ok()?.map(|glob| glob.compile_matcher());
    let literal_prefix: Vec<String> = pattern
        .split('/')
        .take_while(|name| !is_glob(name))
        .map(fold_name)
        .collect();
    let depth = if pattern.contains("**") {
        usize::MAX
    } else {
        pattern.split('/').count()
    };
    let may_lead_to_match = |entry: &walkdir::DirEntry| match entry.depth().checked_sub(1) {
        Some(index) if index < literal_prefix.len() => {
            literal_prefix[index] == path_for_matching(entry.file_name().as_ref())
        }
        _ => is_visible(entry),
    };
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .max_depth(depth)
        .sort_by_file_name();
    // The first entry is `folder` itself, so it is skipped.
    walk.into_iter()
        .filter_entry(may_lead_to_match)
        .flatten()
        .skip(1)
        .find_map(|entry| {
            let relative = entry.path().strip_prefix(folder).ok()?;
            matchers
                .iter()
                .any(|matcher| matcher.is_match(path_for_matching(relative)))
                .then(|| relative.to_owned())
        })
}
