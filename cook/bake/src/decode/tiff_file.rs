//! The first image of a TIFF or BigTIFF file, as a picture or as a GeoTIFF's heights.

use std::borrow::Cow;
use std::io::Cursor;

use rayon::prelude::*;
use tiff::decoder::ifd::Value;
use tiff::decoder::{ChunkType, Decoder, DecodingResult};
use tiff::tags::{CompressionMethod, PhotometricInterpretation, Predictor, SampleFormat, Tag};

use super::elevations::Elevations;
use super::error::{image_error, truncated};
use super::limits::{check_size, probe_memory};
use super::raster::{Alpha, Codec, ColorModel, ColorRaster, Layout, Raster, YCbCr};
use crate::BakeError;

const YCBCR_COEFFICIENTS: Tag = Tag::Unknown(529);
const REFERENCE_BLACK_WHITE: Tag = Tag::Unknown(532);
const GDAL_METADATA: Tag = Tag::Unknown(42_112);

const MAX_BANDS: u32 = 32;

/// These are values of the tags `ExtraSamples`, `PlanarConfiguration` and `FillOrder`.
const ASSOCIATED_ALPHA: u16 = 1;
const SEPARATE_PLANES: u16 = 2;
const LOWEST_BIT_FIRST: u16 = 2;

struct Tiff<'a> {
    bytes: &'a [u8],
    decoder: Decoder<Cursor<&'a [u8]>>,
}

pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    Tiff::open(bytes)?.decoder.dimensions().map_err(image_error)
}

pub(super) fn decode(bytes: &[u8]) -> Result<ColorRaster, BakeError> {
    let mut file = Tiff::open(bytes)?;
    let model = file.color_model()?;
    let alpha = file.alpha(&model)?;
    ColorRaster::new(file.raster()?, model, alpha)
}

pub(super) fn icc_profile(bytes: &[u8]) -> Option<Vec<u8>> {
    Tiff::open(bytes).ok()?.integers(Tag::IccProfile).ok()
}

/// Reads the first band's raw values as heights, if the file is greyscale.
pub(super) fn elevations(bytes: &[u8]) -> Result<Option<Elevations>, BakeError> {
    let mut file = Tiff::open(bytes)?;
    if file.photometric()? != PhotometricInterpretation::BlackIsZero {
        return Ok(None);
    }
    let no_data = file
        .text(Tag::GdalNodata)?
        .trim()
        .parse::<f64>()
        .ok()
        .map(|value| value as f32);
    let metadata = file.text(GDAL_METADATA)?;
    let scale = gdal_number(&metadata, "scale").unwrap_or(1.0);
    let offset = gdal_number(&metadata, "offset").unwrap_or(0.0);
    let raster = file.raster()?;
    let width = raster.size.0 as usize;
    let mut codes = vec![0.0; width * raster.size.1 as usize];
    codes
        .par_chunks_mut(width)
        .enumerate()
        .for_each(|(y, row)| {
            // GDAL leaves out the tiles that hold only the no-data value, or only 0 if there is
            // none.
            raster.read_row(0, y, no_data.unwrap_or(0.0), row);
            for code in row.iter_mut().filter(|code| Some(**code) == no_data) {
                *code = f32::NAN;
            }
        });
    let code_range = raster.value_range();
    Ok(Some(Elevations {
        size: raster.size,
        codes,
        code_range,
        metres: code_range.map(|code| code * scale + offset),
    }))
}

/// The number in the first `<Item role="…">` of GDAL's metadata.
fn gdal_number(metadata: &str, role: &str) -> Option<f64> {
    let (_, item) = metadata.split_once(&format!("role=\"{role}\""))?;
    item.split(['>', '<']).nth(1)?.trim().parse().ok()
}

impl<'a> Tiff<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, BakeError> {
        Ok(Self {
            bytes,
            decoder: Decoder::new(Cursor::new(bytes)).map_err(image_error)?,
        })
    }

    /// Returns a tag's integers, or none if the tag is absent.
    fn integers<T: TryFrom<u64>>(&mut self, tag: Tag) -> Result<Vec<T>, BakeError> {
        Ok(self
            .decoder
            .find_tag_unsigned_vec(tag)
            .map_err(image_error)?
            .unwrap_or_default())
    }

    fn integer(&mut self, tag: Tag, default: u16) -> Result<u16, BakeError> {
        Ok(self.integers(tag)?.first().copied().unwrap_or(default))
    }

    fn rationals<const N: usize>(&mut self, tag: Tag) -> Result<Option<[f32; N]>, BakeError> {
        let Some(Value::List(values)) = self.decoder.find_tag(tag).map_err(image_error)? else {
            return Ok(None);
        };
        let ratio = |value| match value {
            Value::Rational(numerator, denominator) if denominator > 0 => {
                Some(numerator as f32 / denominator as f32)
            }
            _ => None,
        };
        Ok(values
            .into_iter()
            .filter_map(ratio)
            .collect::<Vec<_>>()
            .try_into()
            .ok())
    }

    /// Returns a tag's text, which is empty if the tag is absent.
    fn text(&mut self, tag: Tag) -> Result<String, BakeError> {
        let value = self
            .decoder
            .find_tag(tag)
            .and_then(|value| value.map(Value::into_string).transpose());
        Ok(value.map_err(image_error)?.unwrap_or_default())
    }

    fn photometric(&mut self) -> Result<PhotometricInterpretation, BakeError> {
        PhotometricInterpretation::from_u16(self.integer(Tag::PhotometricInterpretation, 1)?)
            .ok_or_else(|| image_error("its colour space is unknown"))
    }

    fn color_model(&mut self) -> Result<ColorModel, BakeError> {
        Ok(match self.photometric()? {
            // GDAL and scientific libraries label colour images as greyscale unless they have 8
            // bits per sample.
            PhotometricInterpretation::BlackIsZero
                if self.integer(Tag::SamplesPerPixel, 1)? >= 3 =>
            {
                if self.integer(Tag::ExtraSamples, 0)? == 0 {
                    ColorModel::Rgb
                } else {
                    ColorModel::Grey
                }
            }
            PhotometricInterpretation::BlackIsZero => ColorModel::Grey,
            PhotometricInterpretation::WhiteIsZero => ColorModel::InverseGrey,
            PhotometricInterpretation::RGB => ColorModel::Rgb,
            PhotometricInterpretation::CMYK => ColorModel::Cmyk,
            PhotometricInterpretation::RGBPalette => ColorModel::Palette(self.palette()?),
            PhotometricInterpretation::YCbCr => ColorModel::YCbCr(self.ycbcr()?),
            other => {
                return Err(image_error(format!(
                    "{other:?} colour is not read; save it as RGB"
                )));
            }
        })
    }

    fn palette(&mut self) -> Result<Vec<[u8; 4]>, BakeError> {
        let map: Vec<u16> = self.integers(Tag::ColorMap)?;
        // Entries have 16 bits, of which writers fill the high byte or both; some old ones fill
        // only the low.
        let shift = if map.iter().all(|&entry| entry < 256) {
            0
        } else {
            8
        };
        let count = map.len() / 3;
        let code = |channel: usize, index: usize| (map[channel * count + index] >> shift) as u8;
        Ok((0..count)
            .map(|index| [code(0, index), code(1, index), code(2, index), 255])
            .collect())
    }

    fn ycbcr(&mut self) -> Result<YCbCr, BakeError> {
        let half = f32::from(self.integer(Tag::BitsPerSample, 8)?).exp2() / 2.0;
        let max = 2.0 * half - 1.0;
        let codes = self
            .rationals(REFERENCE_BLACK_WHITE)?
            .unwrap_or([0.0, max, half, max, half, max]);
        Ok(YCbCr {
            // The default weights are those of BT.601.
            weights: self
                .rationals(YCBCR_COEFFICIENTS)?
                .unwrap_or([0.299, 0.587, 0.114]),
            references: bytemuck::cast(codes),
        })
    }

    fn alpha(&mut self, model: &ColorModel) -> Result<Alpha, BakeError> {
        let Some(bands_after_alpha) =
            usize::from(self.integer(Tag::SamplesPerPixel, 1)?).checked_sub(model.bands() + 1)
        else {
            return Ok(Alpha::None);
        };
        // `ExtraSamples` lists only the last bands, so the alpha band is counted from the end.
        let meanings: Vec<u16> = self.integers(Tag::ExtraSamples)?;
        match meanings.iter().nth_back(bands_after_alpha) {
            Some(&ASSOCIATED_ALPHA) => Ok(Alpha::Premultiplied),
            // Photoshop saves its "Alpha 1" as a band of no stated meaning.
            _ => Ok(Alpha::Straight),
        }
    }

    fn layout(&mut self, codec: &Codec) -> Result<Layout, BakeError> {
        let is_planar = self.integer(Tag::PlanarConfiguration, 1)? == SEPARATE_PLANES;
        let unsubsampled = if is_planar {
            Layout::Planar
        } else {
            Layout::Interleaved
        };
        // JPEG's decoder upsamples by itself.
        let is_upsampled = codec.compression == CompressionMethod::ModernJPEG && !is_planar;
        if self.photometric()? != PhotometricInterpretation::YCbCr || is_upsampled {
            return Ok(unsubsampled);
        }
        let factors: [usize; 2] = self
            .integers(Tag::ChromaSubsampling)?
            .try_into()
            .unwrap_or([2, 2]);
        match factors {
            [1, 1] => Ok(unsubsampled),
            [across @ (1 | 2 | 4), down @ (1 | 2 | 4)]
                if !is_planar
                    && codec.samples == 3
                    && codec.bits >= 8
                    && codec.predictor == Predictor::None =>
            {
                Ok(Layout::Subsampled { across, down })
            }
            _ => Err(image_error(
                "its kind of subsampled chroma is not read; save it as RGB",
            )),
        }
    }

    fn codec(&mut self) -> Result<Codec, BakeError> {
        Ok(Codec {
            big_endian: self.bytes.starts_with(b"MM"),
            compression: CompressionMethod::from_u16_exhaustive(self.integer(Tag::Compression, 1)?),
            predictor: Predictor::from_u16(self.integer(Tag::Predictor, 1)?)
                .unwrap_or(Predictor::None),
            samples: self.integer(Tag::SamplesPerPixel, 1)?.into(),
            bits: self.integer(Tag::BitsPerSample, 1)?.into(),
            format: SampleFormat::from_u16_exhaustive(self.integer(Tag::SampleFormat, 1)?),
        })
    }

    /// Returns the stored bytes of each strip or tile.
    fn stored_chunks(&mut self) -> Result<Vec<&'a [u8]>, BakeError> {
        let [offsets, lengths] = match self.decoder.get_chunk_type() {
            ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
            ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        };
        let offsets: Vec<usize> = self.integers(offsets)?;
        let lengths: Vec<usize> = self.integers(lengths)?;
        let chunk = |(offset, length)| self.bytes.get(offset..)?.get(..length);
        offsets
            .into_iter()
            .zip(lengths)
            .map(chunk)
            .collect::<Option<_>>()
            .ok_or_else(truncated)
    }

    fn raster(&mut self) -> Result<Raster, BakeError> {
        let (width, height) = self.decoder.dimensions().map_err(image_error)?;
        let mut codec = self.codec()?;
        let bands = codec.samples;
        if bands > MAX_BANDS {
            return Err(BakeError::TooLarge(format!(
                "the image has {bands} channels; the limit is {MAX_BANDS}"
            )));
        }
        let layout = self.layout(&codec)?;
        if layout != Layout::Interleaved {
            codec.samples = 1;
        }
        let (chunk_width, chunk_height) = self.decoder.chunk_dimensions();
        let is_tiled = self.decoder.get_chunk_type() == ChunkType::Tile;
        let chunk_height = if is_tiled {
            chunk_height
        } else {
            chunk_height.min(height)
        };
        check_size(chunk_width.into(), chunk_height.into())?;
        probe_memory(
            (width.next_multiple_of(chunk_width), height),
            u64::from(bands * codec.bits).div_ceil(8),
        )?;

        let chunk_size = (chunk_width, chunk_height);
        Ok(Raster {
            size: (width, height),
            bands: bands as usize,
            bits: codec.bits,
            format: codec.format,
            layout,
            chunk_size,
            chunks: self.decode_chunks(&codec, layout, (width, height), chunk_size)?,
        })
    }

    /// Decompresses every strip or tile. A chunk that a sparse file leaves out is `None`.
    fn decode_chunks(
        &mut self,
        codec: &Codec,
        layout: Layout,
        size: (u32, u32),
        chunk_size: (u32, u32),
    ) -> Result<Vec<Option<DecodingResult>>, BakeError> {
        let (width, height) = size;
        let (chunk_width, chunk_height) = chunk_size;
        let jpeg_tables: Vec<u8> = match codec.compression {
            CompressionMethod::ModernJPEG => self.integers(Tag::JPEGTables)?,
            _ => Vec::new(),
        };
        let lowest_bit_first = self.integer(Tag::FillOrder, 1)? == LOWEST_BIT_FIRST;
        let chunks_across = width.div_ceil(chunk_width) as usize;
        let chunks_down = height.div_ceil(chunk_height) as usize;
        let decode = |(index, stored): (usize, &[u8])| {
            if stored.is_empty() {
                return Ok(None);
            }
            let mut data = with_jpeg_tables(&jpeg_tables, stored);
            if lowest_bit_first {
                for byte in data.to_mut().iter_mut() {
                    *byte = byte.reverse_bits();
                }
            }
            let top = (index / chunks_across % chunks_down) as u32 * chunk_height;
            let rows = chunk_height.min(height - top);
            let samples = match layout {
                Layout::Subsampled { across, down } => {
                    let row_samples =
                        chunk_width.div_ceil(across as u32) * (across * down + 2) as u32;
                    codec.decode(&data, row_samples, rows.div_ceil(down as u32))
                }
                _ => codec.decode(&data, chunk_width, rows),
            };
            samples.map(Some)
        };
        // The results are gathered in order, so that the first error is the one that is reported.
        let chunks: Vec<_> = self
            .stored_chunks()?
            .into_par_iter()
            .enumerate()
            .map(decode)
            .collect();
        chunks.into_iter().collect()
    }
}

/// Puts the JPEG tables that all chunks share in front of one chunk. Both are JPEG streams, so the
/// tables' end marker and the chunk's start marker are left out.
fn with_jpeg_tables<'a>(tables: &[u8], chunk: &'a [u8]) -> Cow<'a, [u8]> {
    match (
        tables.split_last_chunk::<2>(),
        chunk.split_first_chunk::<2>(),
    ) {
        (Some((tables, _)), Some((_, scan))) => [tables, scan].concat().into(),
        _ => chunk.into(),
    }
}
