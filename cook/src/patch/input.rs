//! Reads and hashes the files that a patch is made from or applied to.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cookhouse_formats::container::Source;
use cookhouse_formats::pack::PackFile;
use cookhouse_formats::{ContentHash, FileError, FormatError};

use super::format::Fingerprint;

/// A file that stays open, so that its table, its hash and its bytes agree even if a build replaces
/// it meanwhile. All reads share one position, so only one thread may use it.
pub(super) struct InputFile {
    path: PathBuf,
    file: File,
    size: u64,
}

impl InputFile {
    pub(super) fn open(path: &Path) -> Result<Arc<Self>, FileError> {
        let open = || {
            // Opening a named pipe could wait for ever, so this is checked first.
            if !path.metadata()?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            let file = File::open(path)?;
            Ok(Arc::new(Self {
                path: path.to_owned(),
                size: file.metadata()?.len(),
                file,
            }))
        };
        open().map_err(|cause| FormatError::from(cause).in_file(path))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Attaches this file's path to an error.
    pub(super) fn error(&self, cause: impl Into<FormatError>) -> FileError {
        cause.into().in_file(&self.path)
    }

    /// Reads the file's table of assets. Its bases and its cache need not exist.
    pub(super) fn open_table(self: &Arc<Self>) -> Result<PackFile, FileError> {
        let object_path = Arc::new(cookhouse_cache::object_path);
        PackFile::from_source(&self.path, self.clone(), object_path)
    }

    pub(super) fn read_range(&self, range: Range<u64>) -> Result<Vec<u8>, FileError> {
        self.read(range.start, range.end - range.start)
            .map_err(|cause| self.error(cause))
    }

    /// Returns a reader of a range. It is valid until the file is next read in another way.
    pub(super) fn reader(&self, range: Range<u64>) -> io::Result<impl Read> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(range.start))?;
        Ok(file.take(range.end - range.start))
    }

    pub(super) fn hash_range(&self, range: Range<u64>) -> Result<ContentHash, FileError> {
        let mut hasher = blake3::Hasher::new();
        self.reader(range)
            .and_then(|reader| hasher.update_reader(reader))
            .map_err(|cause| self.error(cause))?;
        Ok(ContentHash(hasher.finalize().into()))
    }

    pub(super) fn fingerprint(&self) -> Result<Fingerprint, FileError> {
        Ok(Fingerprint {
            bytes: self.size,
            hash: self.hash_range(0..self.size)?,
        })
    }
}

impl Source for InputFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        let mut reader = self.reader(offset..offset + buffer.len() as u64)?;
        Ok(reader.read_exact(buffer)?)
    }
}

/// Splits a range into consecutive ranges of at most `max_bytes`.
pub(super) fn split_range(range: Range<u64>, max_bytes: u64) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    range
        .step_by(max_bytes as usize)
        .map(move |start| start..end.min(start + max_bytes))
}
