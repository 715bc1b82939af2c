//! Finds the files that a written path may mean. `docs/guides/importing.md` gives the order in which places are tried.
//!
//! A *folded* name has its letter case and Unicode form normalised, by [`fold_name`].

use std::path::{Path, PathBuf};

use cookhouse_bake::IMAGE_EXTENSIONS;
use serde::{Deserialize, Serialize};

use super::folder_cache::{FolderCache, MAX_TREE_DEPTH, fold_name};
use super::paths::{folder_above, folder_of};

/// The folders in which asset kits and modelling tools usually keep images. They are looked for in
/// a model's folder and beside it.
const IMAGE_FOLDERS: [&str; 6] = [
    "textures",
    "texture",
    "tex",
    "maps",
    "images",
    "sourceimages",
];

/// No file system takes a longer path.
const MAX_PATH_BYTES: usize = 32_767;

/// A name can fit several entries that differ only in letter case. At most this many alternatives
/// are followed at once, as two already make a reference ambiguous.
const MAX_BRANCHES: usize = 8;

/// A way to search for the file that a model references. The modes go from the most literal to the
/// least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SearchMode {
    /// The path as it is written.
    Written,
    /// The longest suffix of the path that exists under the model's folder. This finds a path that
    /// only made sense on the machine that wrote it.
    Tail,
    /// Like `Tail`, under each of the folders in which images are usually kept.
    Nearby,
    /// In any of those places, with the extension of another image format.
    OtherExtension,
    /// At any depth in the image folders that lie `levels` above the model's folder. A value of 1
    /// also includes the image folders inside the model's folder.
    Subfolders { levels: u8, other_extension: bool },
}

/// One search for a path. Every name may differ in letter case and Unicode form, and a name that fits exactly
/// wins.
pub(crate) struct Search<'a> {
    folder_cache: &'a FolderCache,
    /// The folders that lacked a name, and so where a new file could change the answer.
    pub(crate) folders_with_misses: Vec<PathBuf>,
    /// The folders anywhere below which a new file could change the answer.
    pub(crate) searched_trees: Vec<PathBuf>,
}

/// A path's components, split at both forward slashes and backslashes.
fn names_of(path: &str) -> Vec<&str> {
    path.split(['/', '\\'])
        .filter(|name| !matches!(*name, "" | "."))
        .collect()
}

/// The components that can be looked up under another folder, which come after the last `..` and
/// any drive.
fn relocatable_names(path: &str) -> Vec<&str> {
    let mut names = names_of(path);
    let start = names
        .iter()
        .rposition(|name| *name == ".." || name.ends_with(':'))
        .map_or(0, |index| index + 1);
    names.split_off(start)
}

/// A name's folded form under each image extension.
fn with_image_extensions(name: &str) -> Vec<String> {
    let name = fold_name(name);
    let stem = name
        .rsplit_once('.')
        .map_or(name.as_str(), |(stem, _)| stem);
    Vec::from_iter(
        IMAGE_EXTENSIONS
            .iter()
            .map(|extension| format!("{stem}.{extension}")),
    )
}

fn is_network_path(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..])
}

/// The folder from which a path is followed: the file system's root if it starts with a slash, and
/// otherwise `folder`.
fn base_of<'p>(folder: &'p Path, path: &str) -> &'p Path {
    if path.starts_with(['/', '\\']) {
        Path::new("/")
    } else {
        folder
    }
}

/// The one file that is at `path` from `folder`, except for letter case and Unicode form.
pub(crate) fn existing_file(folder: &Path, path: &str) -> Option<PathBuf> {
    let [file] = Search::new(&FolderCache::default())
        .exact(folder, path, Path::is_file)
        .try_into()
        .ok()?;
    Some(file)
}

impl<'a> Search<'a> {
    pub(crate) fn new(folder_cache: &'a FolderCache) -> Self {
        Self {
            folder_cache,
            folders_with_misses: Vec::new(),
            searched_trees: Vec::new(),
        }
    }

    /// The entries at `path`, from `folder`, that `accept` lets through.
    pub(crate) fn exact(
        &mut self,
        folder: &Path,
        path: &str,
        accept: fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        for spelling in [path, &path.replace('\\', "/")] {
            let found = folder.join(spelling);
            if accept(&found) {
                return vec![found];
            }
        }
        self.descend(base_of(folder, path), &names_of(path), accept)
    }

    /// The regular files that a model's reference resolves to in one search mode.
    pub(crate) fn reference(
        &mut self,
        model: &Path,
        reference: &str,
        mode: SearchMode,
    ) -> Vec<PathBuf> {
        if reference.len() > MAX_PATH_BYTES {
            return Vec::new();
        }
        let folder = folder_of(model);
        let components = relocatable_names(reference);
        match mode {
            // On Windows, even asking about `//host/share` would contact the host in the model's
            // path.
            SearchMode::Written if is_network_path(reference) => Vec::new(),
            SearchMode::Written => self.exact(folder, reference, Path::is_file),
            SearchMode::Tail => {
                self.find_by_longest_suffix(folder, &components, Self::files_with_name)
            }
            SearchMode::Nearby => {
                let folders_to_search = self.image_folders(model);
                folders_to_search
                    .iter()
                    .flat_map(|folder| {
                        self.find_by_longest_suffix(folder, &components, Self::files_with_name)
                    })
                    .collect()
            }
            SearchMode::OtherExtension => self.find_with_other_extension(model, reference),
            SearchMode::Subfolders {
                levels,
                other_extension,
            } => {
                let folders_to_search = match levels {
                    1 => self.image_folders(model),
                    _ => self.image_folders_in(&folder_above(model, levels)),
                };
                self.find_in_trees(&folders_to_search, &components, other_extension)
            }
        }
    }

    /// Tries the path as it is written, and then its suffixes in the image folders and in the
    /// model's folder.
    fn find_with_other_extension(&mut self, model: &Path, reference: &str) -> Vec<PathBuf> {
        let model_folder = folder_of(model);
        if !is_network_path(reference) {
            let base = base_of(model_folder, reference);
            let found = self.files_at(base, &names_of(reference), Self::files_with_stem);
            if !found.is_empty() {
                return found;
            }
        }
        let components = relocatable_names(reference);
        let mut folders = self.image_folders(model);
        folders.push(model_folder.to_owned());
        let mut found = Vec::new();
        for folder in &folders {
            found.extend(self.find_by_longest_suffix(folder, &components, Self::files_with_stem));
        }
        found
    }

    /// The files at any depth below these folders whose paths end with the longest suffix of `names`.
    fn find_in_trees(
        &mut self,
        folders_to_search: &[PathBuf],
        names: &[&str],
        other_extension: bool,
    ) -> Vec<PathBuf> {
        let Some((file, folders)) = names.split_last() else {
            return Vec::new();
        };
        let files = if other_extension {
            with_image_extensions(file)
        } else {
            vec![fold_name(file)]
        };
        self.searched_trees.extend_from_slice(folders_to_search);
        let trees = Vec::from_iter(
            folders_to_search
                .iter()
                .map(|folder| self.folder_cache.tree(folder)),
        );
        for first in folders.len().saturating_sub(MAX_TREE_DEPTH)..=folders.len() {
            let folder_prefix =
                String::from_iter(folders[first..].iter().map(|name| fold_name(name) + "/"));
            let mut found = Vec::new();
            for (folder, tree) in folders_to_search.iter().zip(&trees) {
                for file in &files {
                    let paths = tree.ending_with(&format!("{folder_prefix}{file}")).iter();
                    let paths = paths
                        .map(|path| folder.join(path))
                        .filter(|path| path.is_file());
                    found.extend(paths.take(MAX_BRANCHES));
                }
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    fn image_folders_in(&mut self, parent: &Path) -> Vec<PathBuf> {
        IMAGE_FOLDERS
            .iter()
            .flat_map(|name| self.entries(parent, name, Path::is_dir))
            .collect()
    }

    /// The image folders that exist in or beside a model's folder.
    fn image_folders(&mut self, model: &Path) -> Vec<PathBuf> {
        let folder = folder_of(model);
        let mut folders_to_search = self.image_folders_in(folder);
        folders_to_search.extend(self.image_folders_in(&folder_above(model, 1)));
        // If there is only one `.fbm` folder, it is taken to be the model's even if the model was renamed.
        let fbm_folder = match self.folder_cache.names(folder).fbm_folders.as_slice() {
            [only] => only.clone(),
            _ => format!(
                "{}.fbm",
                model.file_stem().unwrap_or_default().to_string_lossy()
            ),
        };
        folders_to_search.extend(self.entries(folder, &fbm_folder, Path::is_dir));
        folders_to_search
    }

    fn find_by_longest_suffix(
        &mut self,
        folder: &Path,
        names: &[&str],
        last: Matcher<'a>,
    ) -> Vec<PathBuf> {
        let mut matches_by_suffix =
            (0..names.len()).map(|first| self.files_at(folder, &names[first..], last));
        matches_by_suffix
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Follows `names` down from `base`, and has `last` find the files for the last of them.
    fn files_at(&mut self, base: &Path, names: &[&str], last: Matcher<'a>) -> Vec<PathBuf> {
        let Some((file, folders)) = names.split_last() else {
            return Vec::new();
        };
        self.folders_at(base, folders)
            .iter()
            .flat_map(|folder| last(self, folder, file))
            .collect()
    }

    fn descend(&mut self, base: &Path, names: &[&str], accept: fn(&Path) -> bool) -> Vec<PathBuf> {
        let Some((last, folders)) = names.split_last() else {
            return Vec::new();
        };
        self.folders_at(base, folders)
            .iter()
            .flat_map(|folder| self.entries(folder, last, accept))
            .collect()
    }

    fn folders_at(&mut self, base: &Path, names: &[&str]) -> Vec<PathBuf> {
        let mut folders = vec![base.to_owned()];
        for name in names {
            folders = folders
                .iter()
                .flat_map(|folder| self.entries(folder, name, Path::is_dir))
                .collect();
            folders.truncate(MAX_BRANCHES);
            if folders.is_empty() {
                break;
            }
        }
        folders
    }

    fn files_with_name(&mut self, folder: &Path, name: &str) -> Vec<PathBuf> {
        self.entries(folder, name, Path::is_file)
    }

    fn files_with_stem(&mut self, folder: &Path, name: &str) -> Vec<PathBuf> {
        with_image_extensions(name)
            .iter()
            .flat_map(|name| self.folded_matches(folder, name, Path::is_file))
            .collect()
    }

    fn entries(&mut self, folder: &Path, name: &str, accept: fn(&Path) -> bool) -> Vec<PathBuf> {
        let exact = folder.join(name);
        if accept(&exact) {
            vec![exact]
        } else {
            self.folded_matches(folder, name, accept)
        }
    }

    fn folded_matches(
        &mut self,
        folder: &Path,
        name: &str,
        accept: fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        if self
            .folders_with_misses
            .last()
            .is_none_or(|last| last != folder)
        {
            self.folders_with_misses.push(folder.to_owned());
        }
        let names = self.folder_cache.names(folder);
        names
            .matching(name)
            .iter()
            .map(|name| folder.join(name))
            .filter(|path| accept(path))
            .collect()
    }
}

/// Finds the files in a folder that match a name.
type Matcher<'a> = fn(&mut Search<'a>, &Path, &str) -> Vec<PathBuf>;
