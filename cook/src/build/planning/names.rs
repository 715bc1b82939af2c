//! Names assets by their sources' paths from the project's root.
//!
//! A name depends only on the source and on how it is cooked, and never on what else is in the pack.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cookhouse_formats::ContentHash;
use cookhouse_settings::{CookSettings, Settings};
use unicode_normalization::UnicodeNormalization;

use crate::sources::SourceTracker;
use crate::sources::patterns::PatternSet;

/// The hexadecimal digits that stand for the folder of a file that is far outside the project.
const FOLDER_DIGITS: usize = 8;

/// An asset's name: `FILE#PART?QUALIFIER&QUALIFIER`.
#[derive(Clone, Debug, Default)]
pub(crate) struct AssetName {
    file: String,
    part: Option<String>,
    qualifiers: Vec<String>,
    /// Whether the project also stores this file as it is. That raw asset keeps the plain name, so
    /// whatever is cooked from the file needs a part or a qualifier.
    file_is_raw: bool,
}

impl AssetName {
    /// The name of one part of the same file, without any qualifiers.
    pub(crate) fn part(&self, part: impl Into<String>) -> Self {
        Self {
            file: self.file.clone(),
            part: Some(part.into()),
            qualifiers: Vec::new(),
            file_is_raw: self.file_is_raw,
        }
    }

    /// Adds qualifiers, which say how the asset differs from the usual one of that name.
    pub(crate) fn with(mut self, qualifiers: impl IntoIterator<Item: Into<String>>) -> Self {
        self.qualifiers
            .extend(qualifiers.into_iter().map(Into::into));
        self
    }

    /// The source's path from the project's root.
    pub(crate) fn file(&self) -> &str {
        &self.file
    }
}

impl fmt::Display for AssetName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(part) = &self.part {
            write!(f, "#{part}")?;
        }
        if !self.qualifiers.is_empty() {
            write!(f, "?{}", self.qualifiers.join("&"))?;
        } else if self.file_is_raw && self.part.is_none() {
            f.write_str("?cooked")?;
        }
        Ok(())
    }
}

/// The settings in which one use of a source differs from what the project gives that source.
#[derive(Clone, Default)]
pub(crate) struct Variation(Vec<String>);

impl Variation {
    pub(crate) fn between(usual: &CookSettings, actual: &CookSettings) -> Self {
        if usual == actual {
            return Self::default();
        }
        // Listing the fields borrows the settings mutably.
        let mut usual = usual.clone();
        let mut actual = actual.clone();
        let mut assignments = Vec::new();
        for (usual, actual) in usual.fields().iter().zip(actual.fields()) {
            let value = actual.value.to_string();
            if usual.value.to_string() != value {
                assignments.push(format!("{}={value}", actual.key));
            }
        }
        Self(assignments)
    }

    /// The `KEY=VALUE` of each differing setting whose key starts with one of `prefixes`.
    pub(crate) fn within(&self, prefixes: &[&str]) -> impl Iterator<Item = &String> {
        let has_prefix =
            |assignment: &&String| prefixes.iter().any(|prefix| assignment.starts_with(prefix));
        self.0.iter().filter(has_prefix)
    }
}

/// Gives files their names.
#[derive(Clone)]
pub(crate) struct Namer {
    tracker: Arc<SourceTracker>,
    /// The project's root, as [`absolute_path`] spells it.
    root: PathBuf,
    /// The patterns of the project's raw files.
    raw: Arc<PatternSet>,
}

impl Namer {
    pub(super) fn new(tracker: Arc<SourceTracker>, root: PathBuf, raw: PatternSet) -> Self {
        Self {
            tracker,
            root,
            raw: raw.into(),
        }
    }

    /// Whether the project file marks a file as raw.
    pub(super) fn is_raw(&self, path: &Path) -> bool {
        !self.raw.is_empty()
            && absolute_path(&self.tracker, path)
                .strip_prefix(&self.root)
                .is_ok_and(|from_root| self.raw.covers(from_root))
    }

    /// Whether a file exists that has this name.
    pub(super) fn is_name_of_file(&self, name: &str) -> bool {
        let files = self.tracker.files_at(&self.root, name);
        files.iter().any(|file| self.name(file).file() == name)
    }

    /// Names a file by its path from the project's root, with `..` if it lies outside. If the file
    /// and the root share no folder, that path would spell out the file's absolute path, so a hash
    /// stands for its folder instead.
    pub(crate) fn name(&self, path: &Path) -> AssetName {
        let path = absolute_path(&self.tracker, path);
        let shared_folder = self
            .root
            .ancestors()
            .find(|folder| path.starts_with(folder));
        let is_near =
            shared_folder.is_some_and(|folder| folder == self.root || folder.parent().is_some());
        let file = if is_near {
            with_slashes(&crate::files::relative_path(&self.root, &path))
        } else {
            let folder = with_slashes(path.parent().unwrap_or(&path));
            let hash = ContentHash::of(folder.as_bytes()).to_string();
            let file_name = with_slashes(path.file_name().unwrap_or_default().as_ref());
            format!("external/{}/{file_name}", &hash[..FOLDER_DIGITS])
        };
        AssetName {
            file,
            file_is_raw: self.is_raw(&path),
            ..AssetName::default()
        }
    }
}

/// Spells a path the same on every system: with `/`, and with composed Unicode.
pub(super) fn with_slashes(path: &Path) -> String {
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
    names.join("/").nfc().collect()
}

/// An absolute path without `..`. Links are kept wherever that leads to the same file, so a folder
/// that is linked into a project is named as part of it.
pub(super) fn absolute_path(tracker: &SourceTracker, path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    if !path.components().any(|name| name == Component::ParentDir) {
        return path;
    }
    let mut simplified = PathBuf::new();
    for name in path.components() {
        if name == Component::ParentDir {
            simplified.pop();
        } else {
            simplified.push(name);
        }
    }
    let canonical = tracker.canonical(&path);
    if tracker.canonical(&simplified) == canonical {
        simplified
    } else {
        canonical
    }
}
