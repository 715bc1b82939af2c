//! Why a prefab cannot be loaded or spawned.

use cookhouse_formats::FileError;

/// An error in loading or spawning a prefab.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpawnError {
    /// The library lacks the prefab, or its data is damaged.
    #[error(transparent)]
    File(#[from] FileError),
    /// The request is invalid, or would pass a limit.
    #[error("{0}")]
    Refused(String),
}
