//! Pure functions from source data to cooked artefacts. An *artefact* is one asset in the binary
//! form that the player loads, and a function that makes one is a *bake*.
//!
//! Each bake takes its source and its parameters and returns an artefact's bytes. The bytes are the
//! same at any number of rayon workers. A [`Recipe`] identifies everything else that affects the
//! bytes.

pub mod clip;
mod decode;
mod error;
pub mod font;
pub mod lighting;
pub mod mesh;
pub mod opacity;
pub mod proxy;
mod recipe;
pub mod shape;
pub mod sky;
pub mod sound;
mod srgb;
pub mod terrain;
pub mod texture;

pub use decode::{IMAGE_EXTENSIONS, decoded_size};
pub use error::BakeError;
pub use recipe::Recipe;
