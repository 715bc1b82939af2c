//! References to other files, as tools on any machine write them.

use std::path::{Path, PathBuf};

/// Finds the regular file that `reference` means, for a model in `model_folder`.
///
/// The first of these that exists wins: the path as written; with backslashes as separators; in
/// another letter case; and its longest tail under `model_folder`, for a path that only made sense
/// on the machine that wrote it. Among names that differ only in case, the first in byte order wins.
pub fn locate(model_folder: &Path, reference: &str) -> Option<PathBuf> {
    search(model_folder, reference, &mut Vec::new())
}

/// The folders in which [`locate`] misses a name, and so where a new file could change its answer.
pub fn folders_searched(model_folder: &Path, reference: &str) -> Vec<PathBuf> {
    let mut missed = Vec::new();
    search(model_folder, reference, &mut missed);
    missed
}

fn search(model_folder: &Path, reference: &str, missed: &mut Vec<PathBuf>) -> Option<PathBuf> {
    let turned = reference.replace('\\', "/");
    // On Windows, even asking about `//host/share` would contact the host that the model names.
    if !turned.starts_with("//") {
        let exact = [reference, &turned].map(|path| model_folder.join(path));
        if let Some(found) = exact.into_iter().find(|path| path.is_file()) {
            return Some(found);
        }
    }
    let names: Vec<&str> = turned.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    let base = if turned.starts_with('/') { Path::new("/") } else { model_folder };
    descend(base, &names, missed).or_else(|| {
        // A tail stays under the model's folder, so it starts after the last `..` and any drive.
        let start = names.iter().rposition(|name| *name == ".." || name.ends_with(':')).map_or(0, |at| at + 1);
        (start..names.len()).find_map(|first| descend(model_folder, &names[first..], missed))
    })
}

/// Follows `names` down from `base` to a regular file, in any letter case.
fn descend(base: &Path, names: &[&str], missed: &mut Vec<PathBuf>) -> Option<PathBuf> {
    let (file, folders) = names.split_last()?;
    let folder = folders.iter().try_fold(base.to_owned(), |folder, name| entry(&folder, name, Path::is_dir, missed))?;
    entry(&folder, file, Path::is_file, missed)
}

fn entry(folder: &Path, name: &str, wanted: fn(&Path) -> bool, missed: &mut Vec<PathBuf>) -> Option<PathBuf> {
    let exact = folder.join(name);
    if wanted(&exact) {
        return Some(exact);
    }
    let lower = name.to_lowercase();
    let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    missed.push(listed.to_owned());
    let names = listed.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    names
        .filter(|other| other.to_str().is_some_and(|other| other.to_lowercase() == lower))
        .map(|other| folder.join(other))
        .filter(|path| wanted(path))
        .min()
}

/// Splits a reference into its folder, with the closing separator, and its file name.
pub(crate) fn split(reference: &str) -> (&str, &str) {
    reference.split_at(reference.rfind(['/', '\\']).map_or(0, |at| at + 1))
}

/// Puts a folder from [`split`] in front of `reference`, unless that is absolute on some system.
pub(crate) fn join(folder: &str, reference: &str) -> String {
    let absolute = matches!(reference.as_bytes(), [b'/' | b'\\', ..] | [_, b':', ..]);
    if absolute { reference.to_owned() } else { format!("{folder}{reference}") }
}
