//! Errors from reading cooked files.

use std::path::{Path, PathBuf};

/// An error in cooked data.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The magic number belongs to another format.
    #[error("not a Cookhouse {0}")]
    WrongKind(&'static str),
    /// The bytes come from a release that this one does not know.
    #[error("{kind} format version {found} is unknown; this release reads up to version {known}")]
    Version {
        /// The format's name.
        kind: &'static str,
        /// The version in the bytes.
        found: u32,
        /// The newest version that this release reads.
        known: u32,
    },
    /// The bytes end before their stated length.
    #[error("the file is cut off")]
    CutOff,
    /// The data is corrupt: it fails a checksum or a consistency check.
    #[error("damaged data: {0}")]
    Damaged(String),
    /// The packs are intact, but their assets do not make a scene: one is missing, or does not fit.
    #[error("{0}")]
    Unlinkable(String),
    /// The operating system refused the read or the write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl FormatError {
    /// Attaches the path of the file that has the error.
    pub fn in_file(self, path: &Path) -> FileError {
        FileError {
            path: path.to_owned(),
            cause: self,
        }
    }
}

/// A [`FormatError`] and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    /// The path of the file.
    pub path: PathBuf,
    /// The error in the file.
    pub cause: FormatError,
}

/// Fails with [`FormatError::Damaged`] unless `holds`.
pub(crate) fn require(holds: bool, otherwise: &str) -> Result<(), FormatError> {
    if holds {
        Ok(())
    } else {
        Err(FormatError::Damaged(otherwise.to_owned()))
    }
}
