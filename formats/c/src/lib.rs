//! The pack reader's C interface. `include/cookhouse.h` is generated from this crate.
//!
//! A *result* is a struct that a function returns by pointer. It owns everything that it points to,
//! never changes, and is freed by `cookhouse_free`. Every exported function that can fail runs
//! inside [`error::guard`], so no panic reaches the caller.

mod absent;
mod asset;
mod clip;
mod components;
mod deformable;
mod error;
mod file;
mod geometry;
mod library;
mod material;
mod mesh;
mod node;
mod pack;
mod pose;
mod result;
mod scene;
mod shape;
mod slot;
mod source;
mod texture;

pub use absent::*;
pub use asset::*;
pub use clip::*;
pub use components::*;
pub use deformable::*;
pub use error::*;
pub use file::*;
pub use geometry::*;
pub use library::*;
pub use material::*;
pub use mesh::*;
pub use node::*;
pub use pack::*;
pub use pose::*;
pub use result::*;
pub use scene::*;
pub use shape::*;
pub use slot::*;
pub use source::*;
pub use texture::*;
