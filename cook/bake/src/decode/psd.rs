//! The merged image of a Photoshop file, PSD or PSB. Layers are not read.
//!
//! The image's planes have the same layout as the strips of a big-endian TIFF, so the same decoder
//! reads them, at any depth.

use rayon::prelude::*;
use tiff::tags::{CompressionMethod, Predictor, SampleFormat};

use super::error::{image_error, truncated};
use super::raster::{Alpha, Codec, ColorModel, ColorRaster, Layout, Raster};
use crate::BakeError;

pub(super) const SIGNATURE: &[u8] = b"8BPS";

const CHANNEL_NAMES_RESOURCE: usize = 1006;
const ICC_PROFILE_RESOURCE: usize = 1039;
const TRANSPARENT_INDEX_RESOURCE: usize = 1047;
const VERSION_INFO_RESOURCE: usize = 1057;

const BITMAP_MODE: usize = 0;
const GREY_MODE: usize = 1;
const INDEXED_MODE: usize = 2;
const RGB_MODE: usize = 3;
const CMYK_MODE: usize = 4;
const DUOTONE_MODE: usize = 8;

const RAW_COMPRESSION: usize = 0;
const RUN_LENGTH_COMPRESSION: usize = 1;

/// A cursor over the bytes that have not been read yet.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn read_bytes(&mut self, count: usize) -> Result<&'a [u8], BakeError> {
        self.0.split_off(..count).ok_or_else(truncated)
    }

    /// Reads a big-endian number of this many bytes.
    fn read_uint(&mut self, bytes: usize) -> Result<usize, BakeError> {
        Ok(self
            .read_bytes(bytes)?
            .iter()
            .fold(0, |value, &byte| value << 8 | usize::from(byte)))
    }

    /// Reads a length of this many bytes, and then the section that has that length.
    fn read_section(&mut self, length_bytes: usize) -> Result<Self, BakeError> {
        let length = self.read_uint(length_bytes)?;
        self.read_bytes(length).map(Self)
    }

    /// Skips the bytes that pad `length` to a multiple, which may be missing after the last item of
    /// a list.
    fn align(&mut self, length: usize, multiple: usize) {
        self.0 = self
            .0
            .get(length.next_multiple_of(multiple) - length..)
            .unwrap_or_default();
    }
}

struct Header {
    /// The size in bytes of the length fields that are twice as wide in PSB as in PSD.
    length_bytes: usize,
    channels: usize,
    size: (u32, u32),
    bits: u32,
    mode: usize,
}

impl Header {
    fn read(file: &mut Reader) -> Result<Self, BakeError> {
        file.read_bytes(SIGNATURE.len())?;
        let length_bytes = match file.read_uint(2)? {
            1 => 4,
            2 => 8,
            version => return Err(image_error(format!("version {version} of PSD is unknown"))),
        };
        // Six bytes are reserved.
        file.read_bytes(6)?;
        let channels = file.read_uint(2)?;
        let height = file.read_uint(4)? as u32;
        let width = file.read_uint(4)? as u32;
        Ok(Self {
            length_bytes,
            channels,
            size: (width, height),
            bits: file.read_uint(2)? as u32,
            mode: file.read_uint(2)?,
        })
    }
}

pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    Ok(Header::read(&mut Reader(bytes))?.size)
}

pub(super) fn icc_profile(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut file = Reader(bytes);
    Header::read(&mut file).ok()?;
    let _mode_data = file.read_section(4).ok()?;
    let resources = file.read_section(4).ok()?;
    Some(find_resource(resources, ICC_PROFILE_RESOURCE)?.0.to_vec())
}

pub(super) fn decode(bytes: &[u8]) -> Result<ColorRaster, BakeError> {
    let mut file = Reader(bytes);
    let header = Header::read(&mut file)?;
    let mode_data = file.read_section(4)?;
    let resources = file.read_section(4)?;
    let layers = file.read_section(header.length_bytes)?;
    // The resource has a version number, and then a flag for whether a real merged image was saved.
    if find_resource(resources, VERSION_INFO_RESOURCE).is_some_and(|info| info.0.get(4) == Some(&0))
    {
        return Err(image_error(
            "it has no merged image; save it with Maximize Compatibility",
        ));
    }
    let model = match header.mode {
        BITMAP_MODE => ColorModel::InverseGrey,
        // A duotone is stored as grey.
        GREY_MODE | DUOTONE_MODE => ColorModel::Grey,
        INDEXED_MODE => ColorModel::Palette(palette(mode_data, resources)?),
        RGB_MODE => ColorModel::Rgb,
        CMYK_MODE => ColorModel::InverseCmyk,
        _ => {
            return Err(image_error(
                "Lab and multichannel colour are not read; save it as RGB",
            ));
        }
    };
    let raster = read_planes(file, &header, header.channels.min(model.bands() + 1))?;
    if header.channels <= model.bands() {
        return ColorRaster::new(raster, model, Alpha::None);
    }
    let is_matted = match has_transparency(layers, header.length_bytes) {
        Some(declared) => declared,
        // Photoshop names a channel that the artist has added. Flat files from other programs may
        // or may not be matted, so their pixels are tested.
        None => {
            find_resource(resources, CHANNEL_NAMES_RESOURCE).is_none()
                && could_be_white_matte(&raster)
        }
    };
    let alpha = if is_matted {
        Alpha::WhiteMatte
    } else {
        Alpha::Straight
    };
    ColorRaster::new(raster, model, alpha)
}

/// Whether the colour could have been blended over white. If so, no sample is darker than the white
/// that shows through its pixel, within 1%.
fn could_be_white_matte(raster: &Raster) -> bool {
    let white = raster.value_range()[1] as f32;
    let mut opacities = vec![0.0; raster.size.0 as usize];
    let mut samples = opacities.clone();
    (0..raster.size.1 as usize).all(|y| {
        raster.read_row(raster.bands - 1, y, 0.0, &mut opacities);
        (0..raster.bands - 1).all(|band| {
            raster.read_row(band, y, 0.0, &mut samples);
            samples
                .iter()
                .zip(&opacities)
                .all(|(sample, opacity)| sample + opacity >= white * 0.99)
        })
    })
}

fn find_resource(mut resources: Reader<'_>, wanted: usize) -> Option<Reader<'_>> {
    loop {
        // Each resource starts with the signature `8BIM`, which is skipped.
        resources.read_bytes(4).ok()?;
        let id = resources.read_uint(2).ok()?;
        let name = resources.read_section(1).ok()?;
        resources.align(1 + name.0.len(), 2);
        let data = resources.read_section(4).ok()?;
        resources.align(data.0.len(), 2);
        if id == wanted {
            return Some(data);
        }
    }
}

fn palette(mut mode_data: Reader, resources: Reader) -> Result<Vec<[u8; 4]>, BakeError> {
    let red = mode_data.read_bytes(256)?;
    let green = mode_data.read_bytes(256)?;
    let blue = mode_data.read_bytes(256)?;
    let transparent_index = find_resource(resources, TRANSPARENT_INDEX_RESOURCE)
        .and_then(|mut index| index.read_uint(2).ok());
    let color = |index: usize| {
        [
            red[index],
            green[index],
            blue[index],
            if transparent_index == Some(index) {
                0
            } else {
                255
            },
        ]
    };
    Ok((0..256).map(color).collect())
}

/// Whether the channel after the colour is the layers' transparency, and not one that the artist
/// has added. A negative count of layers means that it is the transparency. Above 8 bits the layers
/// lie in a tagged block, and another tagged block may declare the transparency instead. `None` if
/// there are no layers.
fn has_transparency(mut layers: Reader, length_bytes: usize) -> Option<bool> {
    let count_is_negative = |info: Reader| info.0.first().map(|&high| high >= 0x80);
    if let Some(declared) = count_is_negative(layers.read_section(length_bytes).ok()?) {
        return Some(declared);
    }
    let _global_mask = layers.read_section(4).ok()?;
    loop {
        // Each tagged block starts with a signature, which is skipped.
        layers.read_bytes(4).ok()?;
        let key = layers.read_bytes(4).ok()?;
        match key {
            b"Mtrn" | b"Mt16" | b"Mt32" => return Some(true),
            b"Layr" | b"Lr16" | b"Lr32" => {
                return count_is_negative(layers.read_section(length_bytes).ok()?);
            }
            _ => {}
        }
        let block = layers
            .read_section(if key == b"LMsk" { length_bytes } else { 4 })
            .ok()?;
        layers.align(block.0.len(), 4);
    }
}

/// Reads the first `bands` channels of the image data section.
fn read_planes(mut data: Reader, header: &Header, bands: usize) -> Result<Raster, BakeError> {
    let (width, height) = header.size;
    let mut lengths =
        vec![(width as usize * header.bits as usize).div_ceil(8) * height as usize; bands];
    let compression = match data.read_uint(2)? {
        RAW_COMPRESSION => CompressionMethod::None,
        RUN_LENGTH_COMPRESSION => {
            let entry_bytes = header.length_bytes / 2;
            let mut row_lengths =
                Reader(data.read_bytes(header.channels * height as usize * entry_bytes)?);
            for length in &mut lengths {
                *length = (0..height)
                    .map(|_| row_lengths.read_uint(entry_bytes))
                    .sum::<Result<_, _>>()?;
            }
            CompressionMethod::PackBits
        }
        _ => {
            return Err(image_error(
                "its merged image is neither raw nor run-length encoded",
            ));
        }
    };
    let format = if header.bits == 32 {
        SampleFormat::IEEEFP
    } else {
        SampleFormat::Uint
    };
    let codec = Codec {
        big_endian: true,
        compression,
        predictor: Predictor::None,
        samples: 1,
        bits: header.bits,
        format,
    };
    let stored = lengths
        .into_iter()
        .map(|length| data.read_bytes(length))
        .collect::<Result<Vec<_>, _>>()?;
    let chunks: Vec<_> = stored
        .into_par_iter()
        .map(|plane| codec.decode(plane, width, height).map(Some))
        .collect();
    Ok(Raster {
        size: header.size,
        bands,
        bits: header.bits,
        format,
        layout: Layout::Planar,
        chunk_size: header.size,
        chunks: chunks.into_iter().collect::<Result<_, _>>()?,
    })
}
