//! Opens packs, and keeps the geometry pages and texture mips that a view wants resident within budgets.
//!
//! Nothing here touches a GPU: the renderer reports what it wants and applies the changes.

mod allocator;
mod cluster_bounds;
mod geometry;
pub mod layout;
mod readers;
mod residency;
mod textures;
mod whole;
mod windows;

pub use cluster_bounds::center_and_reach;
pub use geometry::{Change, GeometryStream, PageId};
pub use residency::{Allowance, Usage};
pub use textures::{MipChange, TextureStream};
pub use whole::{WholeLevel, WholeMesh};
pub use windows::{Arrival, Window, Windows};

use std::path::Path;

use cookhouse_formats::{FileError, pack::Pack};

/// Why streaming cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// A root page or a texture's smallest mips cannot be read.
    #[error(transparent)]
    Root(#[from] FileError),
    /// The roots alone exceed the largest pool that the caller can make.
    #[error("the coarsest levels take {0} MiB, more than this GPU can bind")]
    RootsTooLarge(u64),
    /// The system refused a thread.
    #[error("cannot start a reader thread: {0}")]
    Thread(#[from] std::io::Error),
}

/// Opens a `.pack` or `.cooked` file.
pub fn open_pack(path: &Path) -> Result<Pack, FileError> {
    Pack::open(path, cookhouse_cache::object_path)
}
