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

use std::path::Path;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{OpenOptions, Pack};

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

/// Like [`open_pack`], but `options` can add further packs, or choose one scene to open.
pub fn open_pack_with(path: &Path, options: &OpenOptions) -> Result<Pack, FileError> {
    Pack::open_with(path, options, cookhouse_cache::object_path)
}
