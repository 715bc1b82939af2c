//! The game layer's errors.

use std::path::Path;

use cookhouse_formats::FileError;

/// Why bodies cannot be simulated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PhysicsError {
    /// A shape is corrupt, or comes from another build of Jolt.
    #[error(transparent)]
    File(#[from] FileError),
    /// Jolt refuses a body, a query or a step.
    #[error("{0}")]
    Refused(String),
}

pub(crate) fn physics_error(cause: impl std::fmt::Display) -> PhysicsError {
    PhysicsError::Refused(cause.to_string())
}

/// Why a game cannot do what it is asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GameError {
    /// Its simulation cannot go on.
    #[error(transparent)]
    Physics(#[from] PhysicsError),
    /// A sound or a font is corrupt.
    #[error(transparent)]
    Pack(#[from] FileError),
    /// A saved game, a recording or a file of settings cannot be read or written. The message
    /// includes the file's path.
    #[error("{0}")]
    File(String),
    /// A game's state cannot be saved or loaded.
    #[error("{0}")]
    Save(String),
    /// There is no sound device, or pads cannot be read.
    #[error("{0}")]
    Device(String),
}

impl GameError {
    pub(crate) fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::File(format!("{}: {cause}", path.display()))
    }
}
