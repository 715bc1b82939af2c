//! The error that every bake returns.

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
