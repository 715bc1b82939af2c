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
    /// The physics simulation cannot go on.
    #[error(transparent)]
    Physics(#[from] PhysicsError),
    /// A sound or a font in the pack is corrupt.
    #[error(transparent)]
    Pack(#[from] FileError),
    /// Something is wrong with a file outside the pack: a saved game, a recording, the user's
    /// settings or pad mappings. It cannot be read or written, or its contents are invalid. The
    /// message includes the file's path.
    #[error("{0}")]
    File(String),
    /// A game's state cannot be converted to or from the text of a saved game, or exceeds a limit
    /// on saves. No file is involved: [`Game::load`](crate::Game::load), which reads one, reports
    /// invalid text as [`Self::File`] instead.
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
