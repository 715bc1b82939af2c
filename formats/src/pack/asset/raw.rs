//! A file that is stored as it is, such as a script or a game's own data.

use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::compression::{Codec, Part};
use crate::container::{Body, Chunk, Kind, Source, pod_table};

const KIND: Kind = Kind {
    name: "raw file",
    magic: *b"CKRW",
    version: 1,
};

/// A raw file's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RawFile {
    /// The file's bytes in order. Each chunk but the last has [`Self::CHUNK_BYTES`].
    #[serde(with = "pod_table")]
    pub chunks: Vec<Chunk>,
    #[serde(skip)]
    body: Body,
}

impl RawFile {
    /// The size of the pieces that can be read and verified alone.
    pub const CHUNK_BYTES: usize = 1 << 20;

    /// Encodes a file's bytes as an artefact.
    pub fn write(bytes: &[u8]) -> Vec<u8> {
        let pieces: Vec<Part> = bytes
            .chunks(Self::CHUNK_BYTES)
            .map(|piece| Codec::PLAIN.compress(piece))
            .collect();
        let header = Self {
            chunks: Chunk::table(&pieces),
            body: Body::default(),
        };
        KIND.write(&header, pieces)
    }

    /// Reads and verifies the header.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (file, body) = KIND.open::<Self>(source)?;
        Ok(Self { body, ..file })
    }

    /// Reads and verifies one of [`Self::chunks`].
    pub fn read_chunk(&self, source: &dyn Source, chunk: &Chunk) -> Result<Vec<u8>, FormatError> {
        self.body.chunk(source, chunk)
    }

    /// Reads and verifies the whole file that an artefact holds.
    pub fn read(source: &dyn Source) -> Result<Vec<u8>, FormatError> {
        let file = Self::open(source)?;
        let mut bytes = Vec::new();
        for chunk in &file.chunks {
            bytes.extend(file.read_chunk(source, chunk)?);
        }
        Ok(bytes)
    }
}
