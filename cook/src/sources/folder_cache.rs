//! Caches the contents of source folders. Each folder is read once, however many paths lead through it, so the
//! cost of finding files grows with the number of references and not with its square.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::filter::FilteredInput;
use super::inputs::{Listing, is_visible};

/// A [`FolderTree`] contains no path with more components than this.
pub(crate) const MAX_TREE_DEPTH: usize = 8;

/// Gives one spelling to names that differ only in letter case or Unicode form. Windows and macOS
/// ignore letter case, and macOS ignores Unicode form, so art that was made on them may rely on
/// that.
pub(crate) fn fold_name(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.to_lowercase().nfc().collect()
    }
}

/// A value for each key, computed by the first thread that asks for it.
struct Memo<T, K = PathBuf>(Mutex<HashMap<K, Arc<OnceLock<Arc<T>>>>>);

impl<T, K> Default for Memo<T, K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T, K: Eq + Hash> Memo<T, K> {
    fn get(
        &self,
        key: &(impl ToOwned<Owned = K> + ?Sized),
        make: impl FnOnce() -> Arc<T>,
    ) -> Arc<T> {
        let cell = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key.to_owned())
            .or_default()
            .clone();
        cell.get_or_init(make).clone()
    }
}

/// The names in one folder.
#[derive(Default)]
pub(crate) struct FolderEntries {
    by_folded_name: HashMap<String, Vec<OsString>>,
    /// The folders into which FBX tools unpack a model's images.
    pub(crate) fbm_folders: Vec<String>,
}

impl FolderEntries {
    fn read(folder: &Path) -> Self {
        let mut names = Self::default();
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut entries: Vec<OsString> = entries.map(|entry| entry.file_name()).collect();
        entries.sort_unstable();
        for name in entries {
            let key = fold_name(&name.to_string_lossy());
            if key.ends_with(".fbm") {
                names.fbm_folders.push(key.clone());
            }
            names.by_folded_name.entry(key).or_default().push(name);
        }
        names
    }

    /// The entries that equal `name` except for letter case and Unicode form, in byte order.
    pub(crate) fn matching(&self, name: &str) -> &[OsString] {
        self.by_folded_name
            .get(&fold_name(name))
            .map_or(&[], Vec::as_slice)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &OsString> {
        self.by_folded_name.values().flatten()
    }
}

/// The files in a folder and below it. Links to folders are not followed.
#[derive(Default)]
pub(crate) struct FolderTree {
    /// Each path from the root, listed under every suffix of its folded names.
    by_suffix: HashMap<String, Vec<PathBuf>>,
    /// The folders that were read, as paths from the root.
    pub(crate) folders: Vec<PathBuf>,
}

impl FolderTree {
    fn read(root: &Path) -> Self {
        let mut tree = Self::default();
        let walk = WalkDir::new(root)
            .max_depth(MAX_TREE_DEPTH)
            .sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_visible).flatten() {
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
            if entry.file_type().is_dir() {
                tree.folders.push(path.to_owned());
                continue;
            }
            let names = Vec::from_iter(path.iter().map(|name| fold_name(&name.to_string_lossy())));
            for first in 0..names.len() {
                let paths = tree.by_suffix.entry(names[first..].join("/")).or_default();
                paths.push(path.to_owned());
            }
        }
        tree
    }

    /// The paths from the root that end with the names in `suffix`, which must be folded.
    pub(crate) fn ending_with(&self, suffix: &str) -> &[PathBuf] {
        self.by_suffix.get(suffix).map_or(&[], Vec::as_slice)
    }
}

/// Remembers every folder that has been read.
#[derive(Default)]
pub(crate) struct FolderCache {
    entries_by_spelling: Memo<FolderEntries>,
    /// Many spellings can lead to one folder, such as `../Textures` from each model's folder.
    entries_by_canonical_path: Memo<FolderEntries>,
    listings: Memo<Listing, FilteredInput>,
    trees_by_canonical_path: Memo<FolderTree>,
}

impl FolderCache {
    /// The names in a folder; none if it cannot be read.
    pub(crate) fn names(&self, folder: &Path) -> Arc<FolderEntries> {
        self.entries_by_spelling
            .get(folder, || match folder.canonicalize() {
                Ok(canonical) => self
                    .entries_by_canonical_path
                    .get(&canonical, || FolderEntries::read(&canonical).into()),
                Err(_) => Arc::default(),
            })
    }

    /// The files below a folder; none if it cannot be read.
    pub(crate) fn tree(&self, folder: &Path) -> Arc<FolderTree> {
        match folder.canonicalize() {
            Ok(canonical) => self
                .trees_by_canonical_path
                .get(&canonical, || FolderTree::read(&canonical).into()),
            Err(_) => Arc::default(),
        }
    }

    /// The files that an input expands to.
    pub(crate) fn listing(&self, input: &FilteredInput) -> Arc<Listing> {
        self.listings.get(input, || Listing::of(input).into())
    }
}
