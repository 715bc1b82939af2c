//! The bytes of a patch: a header, one zstd frame of instructions, and a hash of both.

use std::fmt;
use std::io::{self, Read, Write};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use cookhouse_formats::{ContentHash, FormatError};

const MAGIC: [u8; 4] = *b"CKPT";
const VERSION: u32 = 1;

pub(super) const HEADER_BYTES: u64 = size_of::<Header>() as u64;
pub(super) const TRAILER_BYTES: u64 = size_of::<ContentHash>() as u64;

/// The frame of instructions has a window of at most 8 MiB.
pub(super) const WINDOW_LOG: u32 = 23;

/// The most that one insertion or delta may write. A larger artefact is split into pieces, which
/// bounds memory and keeps every delta within zstd's window.
pub(super) const MAX_PIECE_BYTES: u64 = 32 << 20;

/// The most of the old file that one delta may refer to.
pub(super) const MAX_REFERENCE_BYTES: u64 = 9 * MAX_PIECE_BYTES;

/// An artefact is compared with its chunks decompressed if that gives at most this many bytes, as a
/// texture of 8192×8192 does.
pub(super) const MAX_EXPANDED_BYTES: u64 = 128 << 20;

/// The prefix of an [`Instruction::Recompress`]. An artefact that is not compressed, as those of
/// earlier releases are not, serves as it is.
pub(super) fn expanded_reference(artefact: Vec<u8>) -> Vec<u8> {
    cookhouse_formats::container::expand(&artefact, MAX_EXPANDED_BYTES as usize).unwrap_or(artefact)
}

/// The largest frame of a delta. zstd expands incompressible data by far less than this allows.
const MAX_FRAME_BYTES: u64 = MAX_PIECE_BYTES + (1 << 20);

/// Identifies a whole file.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fingerprint {
    pub(super) bytes: u64,
    pub(super) hash: ContentHash,
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hash = self.hash.to_string();
        write!(f, "{} bytes with the hash {hash:.16}", self.bytes)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    magic: [u8; 4],
    version: u32,
    pub(super) old: Fingerprint,
    pub(super) new: Fingerprint,
}

impl Header {
    pub(super) fn new(old: Fingerprint, new: Fingerprint) -> Self {
        Self {
            magic: MAGIC,
            version: VERSION,
            old,
            new,
        }
    }

    /// Reads the header from a file's first [`HEADER_BYTES`], or from all of a shorter file.
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(FormatError::WrongKind("patch"));
        }
        let header: Self =
            bytemuck::try_pod_read_unaligned(bytes).map_err(|_| FormatError::CutOff)?;
        if header.version != VERSION {
            return Err(FormatError::Version {
                kind: "patch",
                found: header.version,
                known: VERSION,
            });
        }
        Ok(header)
    }
}

const COPY: u8 = 0;
const INSERT: u8 = 1;
const DELTA: u8 = 2;
const RECOMPRESS: u8 = 3;

/// One step of a patch, which gives the next bytes of the new file.
pub(super) enum Instruction {
    /// The bytes equal this range of the old file.
    Copy(Range<u64>),
    /// The bytes are stored in the instruction.
    Insert(Vec<u8>),
    /// The bytes are a zstd frame, compressed against the range `reference` of the old file.
    /// `bytes` is their size after decompression.
    Delta {
        bytes: u64,
        reference: Range<u64>,
        frame: Vec<u8>,
    },
    /// Like [`Self::Delta`], but between two whole artefacts with their chunks decompressed. The
    /// result is compressed again, which gives `bytes` bytes.
    Recompress {
        bytes: u64,
        expanded_bytes: u64,
        reference: Range<u64>,
        frame: Vec<u8>,
    },
}

impl Instruction {
    /// The number of bytes that the instruction writes.
    pub(super) fn output_bytes(&self) -> u64 {
        match self {
            Self::Copy(range) => range.end - range.start,
            Self::Insert(data) => data.len() as u64,
            Self::Delta { bytes, .. } | Self::Recompress { bytes, .. } => *bytes,
        }
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Copy(range) => {
                out.write_all(&[COPY])?;
                write_range(out, range)
            }
            Self::Insert(data) => {
                out.write_all(&[INSERT])?;
                write_data(out, data)
            }
            Self::Delta {
                bytes,
                reference,
                frame,
            } => {
                out.write_all(&[DELTA])?;
                out.write_all(&bytes.to_le_bytes())?;
                write_range(out, reference)?;
                write_data(out, frame)
            }
            Self::Recompress {
                bytes,
                expanded_bytes,
                reference,
                frame,
            } => {
                out.write_all(&[RECOMPRESS])?;
                out.write_all(&bytes.to_le_bytes())?;
                out.write_all(&expanded_bytes.to_le_bytes())?;
                write_range(out, reference)?;
                write_data(out, frame)
            }
        }
    }

    /// Reads an instruction for an old file of `old_bytes`. Each size is checked against its limit
    /// before anything is allocated for it.
    pub(super) fn read(input: &mut impl Read, old_bytes: u64) -> io::Result<Self> {
        let mut code = [0];
        input.read_exact(&mut code)?;
        match code[0] {
            COPY => Ok(Self::Copy(read_range(input, old_bytes, old_bytes)?)),
            INSERT => Ok(Self::Insert(read_data(input, MAX_PIECE_BYTES)?)),
            DELTA => Ok(Self::Delta {
                bytes: read_size(input, MAX_PIECE_BYTES)?,
                reference: read_range(input, MAX_REFERENCE_BYTES, old_bytes)?,
                frame: read_data(input, MAX_FRAME_BYTES)?,
            }),
            RECOMPRESS => Ok(Self::Recompress {
                bytes: read_size(input, MAX_EXPANDED_BYTES)?,
                expanded_bytes: read_size(input, MAX_EXPANDED_BYTES)?,
                reference: read_range(input, MAX_EXPANDED_BYTES, old_bytes)?,
                frame: read_data(input, MAX_PIECE_BYTES)?,
            }),
            _ => Err(io::Error::other("an instruction is of an unknown kind")),
        }
    }
}

fn write_range(out: &mut impl Write, range: &Range<u64>) -> io::Result<()> {
    out.write_all(&range.start.to_le_bytes())?;
    out.write_all(&(range.end - range.start).to_le_bytes())
}

fn write_data(out: &mut impl Write, data: &[u8]) -> io::Result<()> {
    out.write_all(&(data.len() as u64).to_le_bytes())?;
    out.write_all(data)
}

fn read_u64(input: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn read_size(input: &mut impl Read, max_bytes: u64) -> io::Result<u64> {
    let size = read_u64(input)?;
    if !(1..=max_bytes).contains(&size) {
        return Err(io::Error::other("an instruction is empty or too large"));
    }
    Ok(size)
}

fn read_range(input: &mut impl Read, max_bytes: u64, old_bytes: u64) -> io::Result<Range<u64>> {
    let start = read_u64(input)?;
    let end = start.saturating_add(read_size(input, max_bytes)?);
    if end > old_bytes {
        return Err(io::Error::other(
            "an instruction reads past the end of the old pack",
        ));
    }
    Ok(start..end)
}

fn read_data(input: &mut impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut data = vec![0; read_size(input, max_bytes)? as usize];
    input.read_exact(&mut data)?;
    Ok(data)
}
