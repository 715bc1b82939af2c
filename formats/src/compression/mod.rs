//! Compresses the header and the chunks of an artefact, each of which is then called a *part*.
//!
//! A part says how it was compressed and where it ends, so any part is decoded alone, and without
//! knowing what kind of artefact it belongs to. A long part is cut into *slices*, which bounds the
//! memory that a decoder touches at once, and lets an encoder use several threads.
//!
//! Texture blocks are first sorted into *streams* of similar bytes, and each stream is a zstd frame.

mod bc4;
mod bc7;
mod planes;
mod streams;

use crate::FormatError;
use crate::error::require;
use streams::{Reader, put_number};

/// The most that one slice decodes to.
const SLICE_BYTES: usize = 256 << 10;

/// Fewer bytes than this gain too little to repay the start of a decoder.
const MIN_COMPRESSED_BYTES: usize = 256;

/// The streams of blocks are noisy. Shorter repeats in them are chance, and only slow the decoder.
const MIN_BLOCK_MATCH: u32 = 7;

/// What a part holds, which decides how it is transformed before zstd compresses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    /// The bytes are stored as they are, because they are compressed already.
    Stored,
    /// The bytes go to zstd unchanged.
    Plain,
    /// Blocks of BC4.
    Bc4,
    /// Blocks of BC5.
    Bc5,
    /// Blocks of BC7.
    Bc7,
    /// Blocks of 8 bytes, whose first four are endpoints.
    Planes8,
    /// Blocks of 16 bytes, whose first four have a mode or endpoints.
    Planes16,
}

impl Transform {
    const ALL: [Self; 7] = [
        Self::Stored,
        Self::Plain,
        Self::Bc4,
        Self::Bc5,
        Self::Bc7,
        Self::Planes8,
        Self::Planes16,
    ];

    fn block_bytes(self) -> usize {
        match self {
            Self::Stored | Self::Plain => 1,
            Self::Bc4 | Self::Planes8 => 8,
            Self::Bc5 | Self::Bc7 | Self::Planes16 => 16,
        }
    }
}

/// How a part is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Codec {
    /// What is done to the bytes before zstd.
    pub transform: Transform,
    /// The level of zstd. A decoder does not need it, but a patch does, to compress a part again.
    pub level: u8,
    /// The number of blocks in a row of the image, by which a transform finds the block above.
    pub row_blocks: u16,
}

/// A compressed header or chunk.
pub struct Part(pub(crate) Vec<u8>);

impl Codec {
    /// Leaves the bytes as they are.
    pub const STORED: Self = Self {
        transform: Transform::Stored,
        level: 0,
        row_blocks: 0,
    };

    /// Suits bytes of any kind.
    pub const PLAIN: Self = Self {
        transform: Transform::Plain,
        level: 3,
        row_blocks: 0,
    };

    /// Compresses a part on this thread.
    pub fn compress(self, bytes: &[u8]) -> Part {
        let slices = self.slices(bytes).map(|slice| self.compress_slice(slice));
        self.join(bytes, slices.collect())
    }

    /// Cuts a part into the slices that are compressed alone. A part that will be stored as it is
    /// has none.
    pub fn slices(self, bytes: &[u8]) -> std::slice::Chunks<'_, u8> {
        let is_stored = self.transform == Transform::Stored
            || bytes.len() < MIN_COMPRESSED_BYTES
            || !bytes.len().is_multiple_of(self.transform.block_bytes());
        bytes[..if is_stored { 0 } else { bytes.len() }].chunks(SLICE_BYTES)
    }

    /// Compresses one of [`Self::slices`].
    pub fn compress_slice(self, slice: &[u8]) -> Vec<u8> {
        let row = usize::from(self.row_blocks);
        let streams = match self.transform {
            Transform::Stored | Transform::Plain => vec![slice.to_vec()],
            Transform::Bc4 => bc4::split(slice, 1, row),
            Transform::Bc5 => bc4::split(slice, 2, row),
            Transform::Bc7 => bc7::split(slice, row),
            Transform::Planes8 => planes::split::<8>(slice),
            Transform::Planes16 => planes::split::<16>(slice),
        };
        let min_match = (self.transform != Transform::Plain).then_some(MIN_BLOCK_MATCH);
        streams::compress(&streams, self.level, min_match)
    }

    /// Makes the part from all of its compressed slices, or from `bytes` if those are no smaller.
    pub fn join(self, bytes: &[u8], slices: Vec<Vec<u8>>) -> Part {
        let compressed_bytes: usize = slices.iter().map(Vec::len).sum();
        if slices.is_empty() || compressed_bytes >= bytes.len() {
            let mut part = Self::STORED.label(bytes.len());
            part.extend(bytes);
            return Part(part);
        }
        let mut part = self.label(bytes.len());
        part.reserve_exact(compressed_bytes);
        for slice in slices {
            part.extend(slice);
        }
        Part(part)
    }

    /// The bytes that start a part which decodes to `size` bytes.
    pub(crate) fn label(self, size: usize) -> Vec<u8> {
        let mut label = vec![self.transform as u8];
        if self.transform != Transform::Stored {
            label.push(self.level);
            put_number(&mut label, self.row_blocks.into());
        }
        put_number(&mut label, size);
        label
    }
}

/// Reads parts that lie end to end.
pub(crate) struct PartReader<'a>(Reader<'a>);

impl<'a> PartReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(Reader(bytes))
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.0.0
    }

    /// Returns the next part's codec, and the size that it decodes to.
    pub(crate) fn label(&mut self) -> Result<(Codec, usize), FormatError> {
        let unknown = || FormatError::Damaged("a chunk is compressed in an unknown way".into());
        let transform = Transform::ALL.get(usize::from(self.0.take(1)?[0]));
        let mut codec = Codec {
            transform: *transform.ok_or_else(unknown)?,
            ..Codec::STORED
        };
        if codec.transform != Transform::Stored {
            codec.level = self.0.take(1)?[0];
            codec.row_blocks = self.0.number()?.try_into().map_err(|_| unknown())?;
        }
        Ok((codec, self.0.number()?))
    }

    pub(crate) fn take(&mut self, size: usize) -> Result<&'a [u8], FormatError> {
        self.0.take(size)
    }

    /// Decodes the part whose label has just been read.
    pub(crate) fn content(&mut self, codec: Codec, size: usize) -> Result<Vec<u8>, FormatError> {
        if codec.transform == Transform::Stored {
            return Ok(self.0.take(size)?.to_vec());
        }
        require(
            size.is_multiple_of(codec.transform.block_bytes())
                && size / SLICE_BYTES <= self.rest().len() / streams::MIN_BYTES,
            "a chunk's size is impossible",
        )?;
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(size)
            .map_err(|cause| FormatError::Damaged(cause.to_string()))?;
        let row = usize::from(codec.row_blocks);
        while bytes.len() < size {
            let start = bytes.len();
            bytes.resize(size.min(start + SLICE_BYTES), 0);
            let slice = &mut bytes[start..];
            streams::decompress(&mut self.0, |streams| match codec.transform {
                Transform::Stored | Transform::Plain => planes::copy(streams, slice),
                Transform::Bc4 => bc4::merge(streams, 1, row, slice),
                Transform::Bc5 => bc4::merge(streams, 2, row, slice),
                Transform::Bc7 => bc7::merge(streams, row, slice),
                Transform::Planes8 => planes::merge::<8>(streams, slice),
                Transform::Planes16 => planes::merge::<16>(streams, slice),
            })?;
        }
        Ok(bytes)
    }
}

/// Decodes bytes that are exactly one part.
pub(crate) fn decompress(part: &[u8]) -> Result<Vec<u8>, FormatError> {
    let mut reader = PartReader::new(part);
    let (codec, size) = reader.label()?;
    let bytes = reader.content(codec, size)?;
    require(reader.rest().is_empty(), "a chunk is longer than it states")?;
    Ok(bytes)
}
