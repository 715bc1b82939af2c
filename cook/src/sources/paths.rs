//! Helpers for paths.

use std::path::{Path, PathBuf};

/// The folder against which a file's references resolve.
pub(crate) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// The folder that lies `levels` above a file's folder.
pub(super) fn folder_above(file: &Path, levels: u8) -> PathBuf {
    let mut folder = folder_of(file).to_owned();
    for _ in 0..levels {
        folder.push("..");
    }
    folder
}
