//! The bytes of packs and cooked artefacts, and their readers. Another engine links only this
//! crate.
//!
//! `docs/reference/formats.md` gives the byte layouts.
//!
//! An artefact is the cooked bytes of one asset, such as a mesh or a texture. A pack is a table of
//! named assets, with their artefacts.

pub mod animation;
mod bits;
mod bvh;
mod check;
pub mod compression;
pub mod container;
mod error;
pub mod game;
pub mod graph;
mod hash;
pub mod limits;
pub mod lists;
pub mod mesh;
pub mod ocean;
pub mod pack;
pub mod proxy;
pub mod scene;
pub mod shape;
pub mod terrain;
pub mod text;
pub mod texture;

pub use error::{FileError, FormatError};
pub use hash::{Checksum, ContentHash};
