//! An artefact's identity, and its bytes, which are read a range at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::container::{Source, header_checksum};
use crate::error::require;
use crate::{Checksum, ContentHash, FileError, FormatError};

/// Opening an artefact takes several short reads. An artefact of up to this many bytes, such as a
/// small model or a material, is instead fetched whole, in a single read.
const MAX_READ_AT_ONCE: u64 = 2048;

/// Identifies one artefact, and lets a reader verify any part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct ArtefactRef {
    /// The hash of all its bytes, which is its name in the cache.
    pub hash: ContentHash,
    /// The artefact's size in bytes.
    pub bytes: u64,
    /// The checksum of its header, which holds the checksums of its chunks.
    pub header: Checksum,
}

impl ArtefactRef {
    /// Describes `artefact`, whose hash the caller knows.
    pub fn new(hash: ContentHash, artefact: &[u8]) -> Result<Self, FormatError> {
        Ok(Self {
            hash,
            bytes: artefact.len() as u64,
            header: header_checksum(&artefact)?,
        })
    }
}

#[derive(Clone)]
enum Backing {
    /// A pack's file stays open, so reads still see the old contents if a cook replaces the file.
    OpenFile(Arc<Mutex<File>>),
    /// Objects in a cache never change, and may be too many to keep open.
    ClosedFile,
    /// Memory, or the caller's own I/O.
    Source(Arc<dyn Source + Send + Sync>),
}

/// One artefact's bytes. Clones are cheap, and any thread may read.
#[derive(Clone)]
pub struct Artefact {
    path: Arc<Path>,
    backing: Backing,
    offset: u64,
    size: u64,
    bytes_read: Arc<AtomicU64>,
}

impl Artefact {
    fn new(path: &Path, backing: Backing, size: u64) -> Self {
        Self {
            path: path.into(),
            backing,
            offset: 0,
            size,
            bytes_read: Arc::default(),
        }
    }

    /// Describes an artefact that fills a whole file, as in a cache.
    pub fn in_file(path: &Path, size: u64) -> Self {
        Self::new(path, Backing::ClosedFile, size)
    }

    /// Wraps bytes that are not read from a file. Errors name them by `path`.
    pub(super) fn in_source(path: &Path, source: Arc<dyn Source + Send + Sync>) -> Self {
        let size = source.size();
        Self::new(path, Backing::Source(source), size)
    }

    /// Opens a whole file, and keeps it open.
    pub(super) fn open_file(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let backing = Backing::OpenFile(Arc::new(Mutex::new(file)));
        Ok(Self::new(path, backing, size))
    }

    /// A range of these bytes.
    pub(super) fn slice(&self, offset: u64, size: u64) -> Self {
        Self {
            offset: self.offset + offset,
            size,
            ..self.clone()
        }
    }

    /// Makes reads of these bytes add to the `bytes_read` counter of `pack`.
    pub(super) fn counted_with(self, pack: &Self) -> Self {
        Self {
            bytes_read: pack.bytes_read.clone(),
            ..self
        }
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    /// The file that holds the bytes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Checks that these are the bytes that `reference` names, and then opens them with `open`.
    pub(super) fn open_verified<H>(
        &self,
        reference: &ArtefactRef,
        open: fn(&dyn Source) -> Result<H, FormatError>,
    ) -> Result<H, FileError> {
        let verify_and_open = |source: &dyn Source| {
            require(
                header_checksum(source)? == reference.header,
                "this is not the artefact that the pack names",
            )?;
            open(source)
        };
        let result = if self.size <= MAX_READ_AT_ONCE {
            self.read(0, self.size)
                .and_then(|bytes| verify_and_open(&bytes))
        } else {
            verify_and_open(self)
        };
        result.map_err(|cause| cause.in_file(self.path()))
    }
}

/// An artefact that has been found in a library, and not read yet.
#[derive(Clone)]
pub struct StoredAsset {
    /// What the bytes must be.
    pub reference: ArtefactRef,
    /// The bytes.
    pub bytes: Artefact,
}

impl StoredAsset {
    /// Verifies the header and opens it with its kind's reader, such as `Texture::open`.
    pub fn open<H>(&self, open: fn(&dyn Source) -> Result<H, FormatError>) -> Result<H, FileError> {
        self.bytes.open_verified(&self.reference, open)
    }
}

fn read_at(mut file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}

impl Source for Artefact {
    fn size(&self) -> u64 {
        self.size
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        self.bytes_read
            .fetch_add(buffer.len() as u64, Ordering::Relaxed);
        let offset = self.offset + offset;
        let result = match &self.backing {
            Backing::OpenFile(file) => {
                let file = file.lock().unwrap_or_else(PoisonError::into_inner);
                read_at(&file, offset, buffer)
            }
            Backing::ClosedFile => {
                File::open(&self.path).and_then(|file| read_at(&file, offset, buffer))
            }
            Backing::Source(source) => return source.fill(offset, buffer),
        };
        result.map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => FormatError::CutOff,
            io::ErrorKind::NotFound => {
                FormatError::Damaged("the cache has lost this object; cook again".into())
            }
            _ => cause.into(),
        })
    }
}
