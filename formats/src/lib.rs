//! Cooked artefacts, packs, scene files and settings: everything that `cook` and `player` agree on.
//!
//! `docs/formats.md` gives the byte layouts.

pub mod animation;
mod bits;
pub mod color;
pub mod container;
mod error;
pub mod game;
pub mod graph;
mod hash;
pub mod limits;
mod lists;
pub mod mesh;
pub mod ocean;
pub mod pack;
pub mod project_file;
pub mod proxy;
pub mod scene;
pub mod scene_file;
pub mod schema;
pub mod settings;
pub mod shape;
pub mod terrain;
pub mod text;
pub mod texture;
mod toml_file;

pub use error::{FileError, FormatError};
pub use hash::{Checksum, ContentHash};
pub use toml_file::{MAX_BYTES as MAX_TEXT_BYTES, TextError};
