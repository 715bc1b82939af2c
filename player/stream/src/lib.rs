//! Opens packs, and keeps the geometry pages that a view wants resident within a budget.
//!
//! Nothing here touches a GPU: the renderer reports what it wants and applies the changes.

mod allocator;
mod geometry;
pub mod layout;
mod readers;

pub use geometry::{Change, GeometryStream, PageId, StreamError};

use std::path::Path;

use cookhouse_formats::{FileError, pack::Pack};

/// Opens a `.pack` or `.cooked` file.
pub fn open_pack(path: &Path) -> Result<Pack, FileError> {
    Pack::open(path, cookhouse_cache::object_path)
}
