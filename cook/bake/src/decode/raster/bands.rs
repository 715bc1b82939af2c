//! Finds each sample of an image in its decompressed chunks.

use tiff::decoder::DecodingResult;
use tiff::tags::SampleFormat;

/// The arrangement of an image's bands (channels) in its strips or tiles.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::decode) enum Layout {
    /// Each pixel's samples lie together.
    Interleaved,
    /// Each band is stored in separate chunks.
    Planar,
    /// Each unit of `across` by `down` pixels has its lumas, and then one pair of chromas.
    Subsampled { across: usize, down: usize },
}

pub(in crate::decode) struct Raster {
    pub(in crate::decode) size: (u32, u32),
    pub(in crate::decode) bands: usize,
    pub(in crate::decode) bits: u32,
    pub(in crate::decode) format: SampleFormat,
    pub(in crate::decode) layout: Layout,
    /// The size of a chunk in pixels.
    pub(in crate::decode) chunk_size: (u32, u32),
    /// The chunks, row after row and, in a planar layout, band after band. A sparse file leaves
    /// some out.
    pub(in crate::decode) chunks: Vec<Option<DecodingResult>>,
}

impl Raster {
    /// Returns the lowest and the highest value that the sample type can hold, or 0 and 1 for
    /// floats.
    pub(in crate::decode) fn value_range(&self) -> [f64; 2] {
        let value_count = f64::from(self.bits).exp2();
        match self.format {
            SampleFormat::IEEEFP => [0.0, 1.0],
            SampleFormat::Int => [-value_count / 2.0, value_count / 2.0 - 1.0],
            _ => [0.0, value_count - 1.0],
        }
    }

    /// Reads the raw sample values of one row of one band. Absent chunks read as `absent`.
    pub(in crate::decode) fn read_row(&self, band: usize, y: usize, absent: f32, row: &mut [f32]) {
        let chunk_width = self.chunk_size.0 as usize;
        let chunk_height = self.chunk_size.1 as usize;
        let chunks_across = row.len().div_ceil(chunk_width);
        let chunks_down = (self.size.1 as usize).div_ceil(chunk_height);
        let plane = if self.layout == Layout::Planar {
            band
        } else {
            0
        };
        let chunks = &self.chunks[(plane * chunks_down + y / chunk_height) * chunks_across..];
        for (chunk, run) in chunks.iter().zip(row.chunks_mut(chunk_width)) {
            let Some(chunk) = chunk else {
                run.fill(absent);
                continue;
            };
            for (x, sample) in run.iter_mut().enumerate() {
                *sample = self.sample(chunk, self.index(band, x, y % chunk_height));
            }
        }
    }

    /// Returns the index of a sample within its chunk.
    fn index(&self, band: usize, x: usize, y: usize) -> usize {
        let width = self.chunk_size.0 as usize;
        // Rows of packed samples start on a byte.
        let per_byte = (8 / self.bits as usize).max(1);
        match self.layout {
            Layout::Interleaved => {
                y * (width * self.bands).next_multiple_of(per_byte) + x * self.bands + band
            }
            Layout::Planar => y * width.next_multiple_of(per_byte) + x,
            Layout::Subsampled { across, down } => {
                let unit = y / down * width.div_ceil(across) + x / across;
                let index_in_unit = if band == 0 {
                    y % down * across + x % across
                } else {
                    across * down + band - 1
                };
                unit * (across * down + 2) + index_in_unit
            }
        }
    }

    fn sample(&self, chunk: &DecodingResult, index: usize) -> f32 {
        match chunk {
            DecodingResult::U8(bytes) if self.bits < 8 => {
                let bit = index * self.bits as usize;
                f32::from((bytes[bit / 8] << (bit % 8)) >> (8 - self.bits))
            }
            DecodingResult::U8(samples) => samples[index].into(),
            DecodingResult::I8(samples) => samples[index].into(),
            DecodingResult::U16(samples) => samples[index].into(),
            DecodingResult::I16(samples) => samples[index].into(),
            DecodingResult::F16(samples) => samples[index].into(),
            DecodingResult::F32(samples) => samples[index],
            DecodingResult::U32(samples) => samples[index] as f32,
            DecodingResult::I32(samples) => samples[index] as f32,
            DecodingResult::U64(samples) => samples[index] as f32,
            DecodingResult::I64(samples) => samples[index] as f32,
            DecodingResult::F64(samples) => samples[index] as f32,
        }
    }
}
