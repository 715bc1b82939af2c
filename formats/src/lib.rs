//! Cooked artefacts, packs, scene files and settings: everything that `cook` and `player` agree on.
//!
//! `docs/formats.md` gives the byte layouts.

pub mod color;
pub mod container;
mod error;
mod hash;
pub mod mesh;
pub mod pack;
pub mod scene;
pub mod scene_file;
pub mod settings;
pub mod text;
pub mod texture;

pub use error::{FileError, FormatError};
pub use hash::{Checksum, ContentHash};
