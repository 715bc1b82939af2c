//! The errors that stop streaming from starting.

use cookhouse_formats::FileError;

/// Why streaming cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// A root page or a texture's smallest mips cannot be read.
    #[error(transparent)]
    Root(#[from] FileError),
    /// The root pages alone, whose size in MiB is given, exceed the largest pool that the GPU
    /// allows.
    #[error("the coarsest levels take {0} MiB, more than this GPU can bind")]
    RootsTooLarge(u64),
    /// The operating system refused to start a thread.
    #[error("cannot start a reader thread: {0}")]
    Thread(#[from] std::io::Error),
}
