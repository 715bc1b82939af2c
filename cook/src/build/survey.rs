//! What one look at the sources has found in their folders. Each folder is read once, however many paths lead
//! through it, so the cost of finding files grows with the references and not with their square.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use unicode_normalization::UnicodeNormalization;

use super::inputs::Listing;

/// One spelling for names that differ only in letter case or Unicode form. Windows and macOS ignore the first, and
/// macOS the second, so art that was made there relies on both.
pub(super) fn folded(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.to_lowercase().nfc().collect()
    }
}

/// A value for each path, made by whoever first asks for it.
struct Memo<T>(Mutex<HashMap<PathBuf, Arc<OnceLock<Arc<T>>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memo<T> {
    fn get(&self, path: &Path, make: impl FnOnce() -> Arc<T>) -> Arc<T> {
        let cell = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.to_owned())
            .or_default()
            .clone();
        cell.get_or_init(make).clone()
    }
}

/// The names in one folder.
#[derive(Default)]
pub(super) struct Names {
    by_folded_name: HashMap<String, Vec<OsString>>,
    /// The folders into which FBX tools unpack a model's images.
    pub(super) fbm_folders: Vec<String>,
}

impl Names {
    fn read(folder: &Path) -> Self {
        let mut names = Self::default();
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut entries: Vec<OsString> = entries.map(|entry| entry.file_name()).collect();
        entries.sort_unstable();
        for name in entries {
            let key = folded(&name.to_string_lossy());
            if key.ends_with(".fbm") {
                names.fbm_folders.push(key.clone());
            }
            names.by_folded_name.entry(key).or_default().push(name);
        }
        names
    }

    /// Those that are `name` but for letter case and Unicode form, in byte order.
    pub(super) fn like(&self, name: &str) -> &[OsString] {
        self.by_folded_name
            .get(&folded(name))
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &OsString> {
        self.by_folded_name.values().flatten()
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    names_by_spelling: Memo<Names>,
    /// Many spellings lead to one folder: each model's own `../Textures`, for one.
    names_by_identity: Memo<Names>,
    listings: Memo<Listing>,
}

impl Survey {
    /// The names in a folder; none if it cannot be read.
    pub(super) fn names(&self, folder: &Path) -> Arc<Names> {
        self.names_by_spelling
            .get(folder, || match folder.canonicalize() {
                Ok(real) => self
                    .names_by_identity
                    .get(&real, || Names::read(&real).into()),
                Err(_) => Arc::default(),
            })
    }

    /// The files that an input stands for.
    pub(super) fn listing(&self, input: &Path) -> Arc<Listing> {
        self.listings.get(input, || Listing::of(input).into())
    }
}
