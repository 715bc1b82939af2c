//! Pure functions from source data to cooked artefacts.
//!
//! Each takes its source and its parameters and returns an artefact's bytes. The bytes are the same
//! at any number of rayon workers. A [`Recipe`] identifies everything else that affects the bytes.

pub mod clip;
mod decode;
pub mod font;
pub mod lighting;
pub mod mesh;
pub mod opacity;
pub mod proxy;
pub mod shape;
pub mod sky;
pub mod sound;
mod srgb;
pub mod terrain;
pub mod texture;

pub use decode::{IMAGE_EXTENSIONS, decoded_size};

/// The name, version and tools of a bake step. They are part of its cache key, together with its
/// source and its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The name that distinguishes this kind of bake step from the others.
    pub name: &'static str,
    /// This must be increased whenever the output for the same input changes. A test pins each
    /// recipe's output.
    pub version: u32,
    /// The libraries, and any instruction set, that affect the output.
    pub tools: &'static str,
}

/// Why a source cannot be baked. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// The image could not be decoded.
    #[error("cannot read the image: {0}")]
    Image(String),
    /// The source exceeds a limit.
    #[error("{0}")]
    TooLarge(String),
    /// A cooked mesh that the step takes as input is corrupt.
    #[error("cannot read the mesh: {0}")]
    Mesh(cookhouse_formats::FormatError),
    /// No collision shape can be built from the triangles.
    #[error("cannot make the collision shape: {0}")]
    Shape(String),
    /// The clip cannot be played on the skeleton.
    #[error("cannot retarget the clip: {0}")]
    Clip(String),
    /// No terrain can be built from the heights.
    #[error("cannot make the terrain: {0}")]
    Terrain(String),
    /// A sound file is corrupt, or its format is not supported.
    #[error("cannot read the sound: {0}")]
    Sound(String),
    /// A font file is corrupt, or its format is not supported.
    #[error("cannot read the font: {0}")]
    Font(String),
}
