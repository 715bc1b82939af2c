//! The envelope that every cooked file shares: a versioned preamble, a header, then chunks.
//!
//! The header carries each chunk's checksum and the preamble carries the header's, so any chunk is
//! read and verified without touching the others. The checksums are those of the stored bytes, which
//! are [compressed](crate::compression) if the preamble says so.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::compression::{self, Codec, Part, PartReader};
use crate::{Checksum, FormatError, error::require};

#[cfg(target_endian = "big")]
compile_error!("cooked files are little-endian, and their tables are read in place");

/// Bytes that can be read at any offset.
pub trait Source {
    /// The number of bytes.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset`. The caller has checked that the range lies within the size.
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError>;

    /// Reads a range, or fails if the bytes end before it does.
    fn read(&self, offset: u64, bytes: u64) -> Result<Vec<u8>, FormatError> {
        if offset
            .checked_add(bytes)
            .is_none_or(|end| end > self.size())
        {
            return Err(FormatError::CutOff);
        }
        let mut buffer = vec![0; bytes as usize];
        self.fill(offset, &mut buffer)?;
        Ok(buffer)
    }
}

impl Source for &[u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        buffer.copy_from_slice(&self[offset as usize..][..buffer.len()]);
        Ok(())
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        Source::fill(&self.as_slice(), offset, buffer)
    }
}

/// One file format.
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    pub(crate) magic: [u8; 4],
    pub(crate) version: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Preamble {
    magic: [u8; 4],
    version: u16,
    /// This is 1 if the header and each chunk are compressed parts, and 0 if they are plain bytes.
    is_compressed: u16,
    header_bytes: u64,
    body_bytes: u64,
    header_checksum: Checksum,
}

const PREAMBLE_BYTES: u64 = size_of::<Preamble>() as u64;

fn preamble(source: &dyn Source) -> Result<Preamble, FormatError> {
    Ok(bytemuck::pod_read_unaligned(
        &source.read(0, PREAMBLE_BYTES)?,
    ))
}

/// Returns the checksum of a container's header. The header contains the chunks' checksums, so this
/// covers the whole file.
pub fn header_checksum(source: &dyn Source) -> Result<Checksum, FormatError> {
    Ok(preamble(source)?.header_checksum)
}

/// A separately verified range of a container's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Chunk {
    offset: u64,
    /// The stored size.
    pub bytes: u64,
    checksum: Checksum,
}

impl Chunk {
    /// Returns the chunk table for these parts, which are stored end to end.
    pub(crate) fn table(parts: &[Part]) -> Vec<Self> {
        let mut end = 0;
        let next_chunk = |Part(part): &Part| {
            let chunk = Self {
                offset: end,
                bytes: part.len() as u64,
                checksum: Checksum::of(part),
            };
            end += chunk.bytes;
            chunk
        };
        parts.iter().map(next_chunk).collect()
    }
}

/// What is needed to read a container's chunks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Body {
    pub(crate) offset: u64,
    pub(crate) version: u16,
    is_compressed: bool,
}

impl Body {
    pub(crate) fn chunk(self, source: &dyn Source, chunk: &Chunk) -> Result<Vec<u8>, FormatError> {
        let bytes = source.read(self.offset.saturating_add(chunk.offset), chunk.bytes)?;
        require(
            Checksum::of(&bytes) == chunk.checksum,
            "a chunk fails its checksum",
        )?;
        self.decode(bytes)
    }

    fn decode(self, stored: Vec<u8>) -> Result<Vec<u8>, FormatError> {
        if self.is_compressed {
            compression::decompress(&stored)
        } else {
            Ok(stored)
        }
    }
}

impl Kind {
    /// Encodes the preamble and an uncompressed header, which precede a body of `body_bytes`.
    ///
    /// With no body, that is a whole container. It suits what is tiny, and what the player makes in
    /// memory, which then links no compressor.
    pub(crate) fn head(&self, header: &impl Serialize, body_bytes: u64) -> Vec<u8> {
        self.join_head(&encode_header(header), false, body_bytes)
    }

    fn join_head(&self, header: &[u8], is_compressed: bool, body_bytes: u64) -> Vec<u8> {
        let preamble = Preamble {
            magic: self.magic,
            version: self.version,
            is_compressed: is_compressed.into(),
            header_bytes: header.len() as u64,
            body_bytes,
            header_checksum: Checksum::of(header),
        };
        [bytemuck::bytes_of(&preamble), header].concat()
    }

    /// Encodes a whole container, and compresses its header.
    pub(crate) fn write(&self, header: &impl Serialize, parts: Vec<Part>) -> Vec<u8> {
        let body_bytes: usize = parts.iter().map(|part| part.0.len()).sum();
        let Part(header) = Codec::PLAIN.compress(&encode_header(header));
        let mut bytes = self.join_head(&header, true, body_bytes as u64);
        bytes.reserve_exact(body_bytes);
        for Part(part) in parts {
            bytes.extend(part);
        }
        bytes
    }

    fn preamble(&self, source: &dyn Source) -> Result<Preamble, FormatError> {
        let start = source.read(0, source.size().min(4))?;
        // A file that ends within the right magic number passes here, and is then reported as cut
        // off.
        if !self.magic.starts_with(&start) {
            return Err(FormatError::WrongKind(self.name));
        }
        preamble(source)
    }

    /// The version that the bytes state, which may be unknown.
    pub(crate) fn version_of(&self, source: &dyn Source) -> Result<u16, FormatError> {
        Ok(self.preamble(source)?.version)
    }

    /// Reads, verifies and decodes the header.
    pub(crate) fn open<H: DeserializeOwned>(
        &self,
        source: &dyn Source,
    ) -> Result<(H, Body), FormatError> {
        let (bytes, body) = self.read_header(source)?;
        Ok((decode_header(&bytes)?, body))
    }

    /// Reads and verifies the header's bytes.
    pub(crate) fn read_header(&self, source: &dyn Source) -> Result<(Vec<u8>, Body), FormatError> {
        let preamble = self.preamble(source)?;
        if !(1..=self.version).contains(&preamble.version) {
            return Err(FormatError::Version {
                kind: self.name,
                found: preamble.version.into(),
                known: self.version.into(),
            });
        }
        let body = PREAMBLE_BYTES.saturating_add(preamble.header_bytes);
        let size = body.saturating_add(preamble.body_bytes);
        if source.size() < size {
            return Err(FormatError::CutOff);
        }
        require(source.size() == size, "the file is longer than it states")?;
        let bytes = source.read(PREAMBLE_BYTES, preamble.header_bytes)?;
        require(
            Checksum::of(&bytes) == preamble.header_checksum,
            "the header fails its checksum",
        )?;
        require(
            preamble.is_compressed <= 1,
            "the preamble has an unknown flag",
        )?;
        let body = Body {
            offset: body,
            version: preamble.version,
            is_compressed: preamble.is_compressed == 1,
        };
        Ok((body.decode(bytes)?, body))
    }
}

/// Returns a compressed artefact with each of its parts decoded, after a label that says how it was
/// compressed. A small edit then changes few bytes, which is what a patch needs.
///
/// Returns `None` if the artefact is not compressed, is damaged, or would exceed `max_bytes`.
pub fn expand(artefact: &[u8], max_bytes: usize) -> Option<Vec<u8>> {
    if preamble(&artefact).ok()?.is_compressed != 1 {
        return None;
    }
    let (preamble, parts) = artefact.split_at(PREAMBLE_BYTES as usize);
    let mut expanded = preamble.to_vec();
    let mut reader = PartReader::new(parts);
    while !reader.rest().is_empty() {
        let (codec, size) = reader.label().ok()?;
        if size > max_bytes.checked_sub(expanded.len())? {
            return None;
        }
        expanded.extend(codec.label(size));
        expanded.extend(reader.content(codec, size).ok()?);
    }
    (expanded.len() <= max_bytes).then_some(expanded)
}

/// The inverse of [`expand`], as long as the version of zstd is the one that made the artefact.
pub fn contract(expanded: &[u8]) -> Result<Vec<u8>, FormatError> {
    let mut reader = PartReader::new(expanded);
    let mut artefact = reader.take(PREAMBLE_BYTES as usize)?.to_vec();
    while !reader.rest().is_empty() {
        let (codec, size) = reader.label()?;
        artefact.extend(codec.compress(reader.take(size)?).0);
    }
    Ok(artefact)
}

pub(crate) fn encode_header(header: &impl Serialize) -> Vec<u8> {
    // Fields are stored by name, so a later release can add one with a default.
    rmp_serde::to_vec_named(header).expect("headers hold only plain data")
}

pub(crate) fn decode_header<'a, H: Deserialize<'a>>(bytes: &'a [u8]) -> Result<H, FormatError> {
    rmp_serde::from_slice(bytes).map_err(|cause| FormatError::Damaged(cause.to_string()))
}

/// Stores a `Vec` of plain structs as its bytes: `#[serde(with = "pod_table")]`.
pub(crate) mod pod_table {
    use bytemuck::Pod;
    use serde::{Deserializer, Serializer, de::Error};

    pub(crate) fn serialize<T: Pod, S: Serializer>(
        rows: &[T],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(rows))
    }

    pub(crate) fn deserialize<'de, T: Pod, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<T>, D::Error> {
        let bytes: &[u8] = serde_bytes::deserialize(deserializer)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(D::Error::custom("a table ends within a row"));
        }
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}

/// For `skip_serializing_if`: a field at its default takes no bytes.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
