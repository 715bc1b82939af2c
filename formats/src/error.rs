//! Why bytes could not be read.

use std::path::{Path, PathBuf};

/// A fault in cooked bytes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The first bytes name another format.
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
    /// A checksum or a consistency rule fails.
    #[error("damaged data: {0}")]
    Damaged(String),
    /// The operating system refused the read or the write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl FormatError {
    /// Attaches the file in which the fault lies.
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
    /// The file.
    pub path: PathBuf,
    /// The fault.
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
