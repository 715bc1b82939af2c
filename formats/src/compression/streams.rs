//! The bytes of one compressed slice: the sizes of its streams, and then their zstd frames.
//!
//! Each frame has Huffman codes of its own, which is why a transform sorts unlike bytes apart.

use std::cell::RefCell;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::CParameter;

use crate::FormatError;
use crate::error::require;

/// No compressed slice is shorter than this.
pub(super) const MIN_BYTES: usize = 12;

/// Bounds on a slice's streams. A transform may spread a slice's bits over up to twice the bytes.
const MAX_STREAMS: usize = 32;
const MAX_TOTAL_BYTES: usize = 1 << 20;

/// A shorter stream shares the next one's frame, as codes of its own would cost more than they save.
const MIN_FRAME_BYTES: usize = 192;

/// Appends a number in groups of seven bits, the lowest first (LEB128).
pub(super) fn put_number(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[cold]
pub(super) fn ends_early() -> FormatError {
    FormatError::Damaged("a compressed chunk ends early".into())
}

/// The bytes that are yet to be read.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn take(&mut self, size: usize) -> Result<&'a [u8], FormatError> {
        self.0.split_off(..size).ok_or_else(ends_early)
    }

    /// Returns `None` at the end. That is cheaper than an error in a transform's inner loop.
    #[inline(always)]
    pub(super) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }

    #[inline(always)]
    pub(super) fn byte(&mut self) -> Option<u8> {
        self.array().map(|[byte]| byte)
    }

    pub(super) fn number(&mut self) -> Result<usize, FormatError> {
        let mut number = 0;
        for shift in (0..usize::BITS - 7).step_by(7) {
            let byte = self.take(1)?[0];
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(FormatError::Damaged("a size is too large".into()))
    }
}

pub(super) fn compress(streams: &[Vec<u8>], level: u8, min_match: Option<u32>) -> Vec<u8> {
    let mut compressor = Compressor::new(level.into()).expect("zstd clamps its level");
    if let Some(bytes) = min_match {
        compressor
            .set_parameter(CParameter::MinMatch(bytes))
            .expect("the length is in zstd's range");
    }
    let mut out = Vec::new();
    put_number(&mut out, streams.len());
    let mut frames = Vec::new();
    let mut pending = Vec::new();
    for (index, stream) in streams.iter().enumerate() {
        put_number(&mut out, stream.len());
        pending.extend(stream);
        if pending.len() >= MIN_FRAME_BYTES || index + 1 == streams.len() {
            frames.extend(
                compressor
                    .compress(&pending)
                    .expect("the buffer is large enough"),
            );
            pending.clear();
        }
    }
    put_number(&mut out, frames.len());
    out.extend(frames);
    out
}

thread_local! {
    /// A decoder and its output are kept, as allocating them takes as long as a small part does.
    static DECODER: RefCell<(Decompressor<'static>, Vec<u8>)> = RefCell::default();
}

/// Decodes the next slice's streams, and hands them to `merge`. That must read each to its end, and
/// returns `None` if one is too short or impossible.
pub(super) fn decompress(
    input: &mut Reader,
    merge: impl FnOnce(&mut [Reader]) -> Option<()>,
) -> Result<(), FormatError> {
    let count = input.number()?;
    require(count <= MAX_STREAMS, "a chunk has too many streams")?;
    let mut sizes = Vec::with_capacity(count);
    for _ in 0..count {
        sizes.push(input.number()?.min(MAX_TOTAL_BYTES + 1));
    }
    let total: usize = sizes.iter().sum();
    require(total <= MAX_TOTAL_BYTES, "a chunk's streams are too long")?;
    let frame_bytes = input.number()?;
    let frames = input.take(frame_bytes)?;

    DECODER.with_borrow_mut(|(decoder, buffer)| {
        buffer.clear();
        buffer.reserve(total);
        let decoded = decoder.decompress_to_buffer(frames, buffer);
        decoded.map_err(|cause| FormatError::Damaged(cause.to_string()))?;
        require(
            buffer.len() == total,
            "a chunk's streams have the wrong size",
        )?;
        let mut rest = Reader(buffer);
        let mut streams = Vec::with_capacity(count);
        for size in sizes {
            streams.push(Reader(rest.take(size)?));
        }
        let is_whole =
            merge(&mut streams).is_some() && streams.iter().all(|stream| stream.0.is_empty());
        require(is_whole, "a chunk's streams do not make whole blocks")
    })
}
