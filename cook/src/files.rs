//! Opening packs, writing outputs and handling paths, for every command.
//!
//! A pack's *bases* are the packs that it builds on. *Mounting* a pack adds its assets, which
//! replace earlier ones of the same name. *Linking* expands the inputs' scenes and models into one
//! flat scene.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use cookhouse_formats::FileError;
use cookhouse_formats::pack::{Library, Pack, PackFile};

/// Opens a `.pack` or `.cooked` file with its bases, and links all of its inputs.
pub fn open_pack(path: &Path) -> Result<Pack, FileError> {
    open_mounted(path, &[])
}

/// Like [`open_pack`], with further packs mounted.
pub fn open_mounted(path: &Path, mounts: &[PathBuf]) -> Result<Pack, FileError> {
    let library = open_library(path, mounts)?;
    Pack::link(&library, library.main().inputs())
}

/// Opens a pack with its bases and further packs, and links nothing.
pub fn open_library(path: &Path, mounts: &[PathBuf]) -> Result<Library, FileError> {
    Library::open(path, mounts, Arc::new(cookhouse_cache::object_path))
}

/// Opens one file's list of assets, whether or not its bases are there.
pub fn open_pack_file(path: &Path) -> Result<PackFile, FileError> {
    PackFile::open(path, Arc::new(cookhouse_cache::object_path))
}

/// The path of `to` relative to the folder `from`. Both must be absolute and free of `..`. The result is
/// absolute if they share no root.
pub(crate) fn relative_path(from: &Path, to: &Path) -> PathBuf {
    for (levels_up, ancestor) in from.ancestors().enumerate() {
        if let Ok(rest) = to.strip_prefix(ancestor) {
            return PathBuf::from("../".repeat(levels_up)).join(rest);
        }
    }
    to.to_owned()
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

/// Writes an output file, and names it in any error.
pub(crate) fn write_file(
    output: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    cookhouse_outputs::write(output, write)
        .with_context(|| format!("cannot write {}", output.display()))
}
