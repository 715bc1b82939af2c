//! Opens packs, and keeps the geometry pages, texture mips and tiles that a view needs resident
//! within budgets.
//!
//! Nothing here touches a GPU: the renderer reports what it needs and applies the changes.

mod cluster_bounds;
mod deformable;
mod error;
mod geometry;
pub mod layout;
mod readers;
mod residency;
mod textures;
mod tile_windows;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{Library, Pack};

pub use cluster_bounds::center_and_half_extents;
pub use deformable::{DeformableLevel, DeformablePages};
pub use error::StreamError;
pub use geometry::{GeometryStream, PageChange, PageId};
pub use residency::{UploadBudget, Usage};
pub use textures::{MipChange, TextureStream};
pub use tile_windows::{SlotUpdate, TileStream, TileWindow};

/// Opens a `.pack` or `.cooked` file.
pub fn open_pack(path: &Path) -> Result<Pack, FileError> {
    Pack::open(path, cookhouse_cache::object_path)
}

/// Opens a `.pack` or `.cooked` file with its bases, and mounts `mounts` after it.
pub fn open_library(path: &Path, mounts: &[PathBuf]) -> Result<Library, FileError> {
    Library::open(path, mounts, Arc::new(cookhouse_cache::object_path))
}
