//! Opening packs, writing outputs and handling paths, for every command.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cookhouse_formats::{FileError, pack::Pack};

/// Opens a `.pack` or `.cooked` file.
pub fn open_pack(path: &Path) -> Result<Pack, FileError> {
    Pack::open(path, cookhouse_cache::object_path)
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
