//! An artefact's bytes on disk, which are read a range at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::FormatError;
use crate::container::Source;

/// One artefact's bytes on disk. Clones are cheap, and any thread may read.
#[derive(Clone)]
pub struct Artefact {
    pub(super) path: Arc<Path>,
    /// A pack stays open, so one that is replaced meanwhile is still read whole. Objects in a cache
    /// never change and may be too many to keep open.
    pub(super) file: Option<Arc<Mutex<File>>>,
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) bytes_read: Arc<AtomicU64>,
}

impl Artefact {
    /// Describes an artefact that fills a whole file, as in a cache.
    pub fn in_file(path: &Path, size: u64) -> Self {
        Self {
            path: path.into(),
            file: None,
            offset: 0,
            size,
            bytes_read: Arc::default(),
        }
    }

    /// The file that holds the bytes.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Source for Artefact {
    fn size(&self) -> u64 {
        self.size
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        self.bytes_read
            .fetch_add(buffer.len() as u64, Ordering::Relaxed);
        let mut read = |mut file: &File| {
            file.seek(SeekFrom::Start(self.offset + offset))?;
            file.read_exact(buffer)
        };
        let result = match &self.file {
            Some(file) => read(&file.lock().unwrap_or_else(PoisonError::into_inner)),
            None => File::open(&self.path).and_then(|file| read(&file)),
        };
        result.map_err(|cause| match cause.kind() {
            std::io::ErrorKind::UnexpectedEof => FormatError::CutOff,
            std::io::ErrorKind::NotFound => {
                FormatError::Damaged("the cache has lost this object; cook again".into())
            }
            _ => cause.into(),
        })
    }
}
