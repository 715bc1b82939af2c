//! Decompresses one strip or tile into samples.

use std::borrow::Cow;
use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{
    CompressionMethod, PhotometricInterpretation, Predictor, SampleFormat, Tag, Type,
};

use crate::BakeError;
use crate::decode::error::{image_error, truncated};
use crate::decode::streams::unzstd;

/// The compression and sample layout of a file's chunks, which are its strips or tiles.
pub(in crate::decode) struct Codec {
    pub(in crate::decode) big_endian: bool,
    pub(in crate::decode) compression: CompressionMethod,
    pub(in crate::decode) predictor: Predictor,
    /// The number of samples per pixel within a chunk.
    pub(in crate::decode) samples: u32,
    pub(in crate::decode) bits: u32,
    pub(in crate::decode) format: SampleFormat,
}

impl Codec {
    pub(in crate::decode) fn decode(
        &self,
        data: &[u8],
        width: u32,
        rows: u32,
    ) -> Result<DecodingResult, BakeError> {
        let is_whole_bytes = matches!(self.bits, 8 | 16 | 32 | 64);
        let is_packed = matches!(self.bits, 1 | 2 | 4) && self.format == SampleFormat::Uint;
        let is_float = self.format == SampleFormat::IEEEFP;
        if !(is_whole_bytes || is_packed) || (is_float && self.bits == 8) {
            return Err(image_error(format!(
                "samples of {} bits are not read",
                self.bits
            )));
        }
        let (data, compression) = match self.compression {
            // The `tiff` crate would link a second Zstandard library.
            CompressionMethod::ZSTD => {
                let row_bytes =
                    (u64::from(width) * u64::from(self.samples * self.bits)).div_ceil(8);
                (
                    Cow::Owned(unzstd(data, row_bytes * u64::from(rows))?),
                    CompressionMethod::None,
                )
            }
            other => (Cow::Borrowed(data), other),
        };
        let file = self.single_strip_file(&data, compression, width, rows)?;
        let decoder = Decoder::new(Cursor::new(file)).map_err(image_error)?;
        decoder
            .with_limits(Limits::unlimited())
            .read_image()
            .map_err(|cause| match cause {
                tiff::TiffError::IoError(cause)
                    if cause.kind() == std::io::ErrorKind::UnexpectedEof =>
                {
                    truncated()
                }
                other => image_error(other),
            })
    }

    /// Wraps `data` in a minimal TIFF file as its only strip.
    fn single_strip_file(
        &self,
        data: &[u8],
        compression: CompressionMethod,
        width: u32,
        rows: u32,
    ) -> Result<Vec<u8>, BakeError> {
        const ENTRIES: usize = 10;
        const DIRECTORY_START: u32 = 8;
        // A directory is a 2-byte count, 12 bytes for each entry, and the 4-byte offset of the next
        // directory.
        const DATA_START: u32 = DIRECTORY_START + 2 + 12 * ENTRIES as u32 + 4;
        let length = u32::try_from(data.len())
            .map_err(|_| image_error("a strip of over 4 GiB is not read"))?;
        let entries: [(Tag, u32); ENTRIES] = [
            (Tag::ImageWidth, width),
            (Tag::ImageLength, rows),
            (Tag::BitsPerSample, self.bits),
            (Tag::Compression, compression.to_u16().into()),
            (
                Tag::PhotometricInterpretation,
                PhotometricInterpretation::BlackIsZero.to_u16().into(),
            ),
            (Tag::StripOffsets, DATA_START),
            (Tag::SamplesPerPixel, self.samples),
            (Tag::StripByteCounts, length),
            (Tag::Predictor, self.predictor.to_u16().into()),
            (Tag::SampleFormat, self.format.to_u16().into()),
        ];
        let short = if self.big_endian {
            u16::to_be_bytes
        } else {
            u16::to_le_bytes
        };
        let long = if self.big_endian {
            u32::to_be_bytes
        } else {
            u32::to_le_bytes
        };
        let mut file = Vec::with_capacity(DATA_START as usize + data.len());
        file.extend(if self.big_endian { b"MM\0*" } else { b"II*\0" });
        file.extend(long(DIRECTORY_START));
        file.extend(short(ENTRIES as u16));
        for (tag, value) in entries {
            file.extend(short(tag.to_u16()));
            file.extend(short(Type::LONG.to_u16()));
            file.extend(long(1));
            file.extend(long(value));
        }
        // No directory follows.
        file.extend(long(0));
        file.extend_from_slice(data);
        Ok(file)
    }
}
