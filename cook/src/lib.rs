//! The offline content cooker: turns source art into a pack, doing only the work that its cache lacks.

mod build;
mod diff;
mod export;
mod generate;
mod inspect;
mod records;
mod reports;
mod starter;
pub mod upkeep;
mod watch;

pub use build::{BuildOptions, BuildReport, PendingStep, Progress, build, work};
pub use cookhouse_cache::{ExecutorOptions, RemoteOptions};
pub use diff::{Difference, PackDiff, diff};
pub use export::{
    Detail, ExportReport, FIELDS, FieldReport, Moment, export_field, export_mesh,
    export_posed_mesh, export_texture,
};
pub use generate::generate;
pub use inspect::{
    ClipSummary, FontSummary, MeshSummary, PackSummary, ShapeSummary, SoundSummary, TerrainSummary,
    TextureSummary, inspect,
};
pub use records::{Derivation, Input};
pub use starter::new_project;
pub use watch::watch;

use std::path::{Path, PathBuf};

use cookhouse_formats::{FileError, pack::Pack};

/// Opens a `.pack` or `.cooked` file.
pub fn open_pack(path: &Path) -> Result<Pack, FileError> {
    Pack::open(path, cookhouse_cache::object_path)
}

/// The path of `to` relative to the folder `from`. Both must be absolute and free of `..`. The result is
/// absolute if they share no root.
#[deprecated(note = "way -> relative_path")]
fn way(from: &Path, to: &Path) -> PathBuf {
    for (levels_up, ancestor) in from.ancestors().enumerate() {
        if let Ok(rest) = to.strip_prefix(ancestor) {
            return PathBuf::from("../".repeat(levels_up)).join(rest);
        }
    }
    to.to_owned()
}

/// A path's extension in lower case, or nothing.
fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}
