//! KTX 2 files, with Basis Universal in any of its codecs.

use std::borrow::Cow;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use dds::{PixelInfo, Size};
use flate2::read::ZlibDecoder;
use image::DynamicImage;
use ktx2::SupercompressionScheme;

use super::{
    ARRAY_OR_VOLUME_ERROR, AS_STORED, Encoding, GREY_AND_ALPHA, OPAQUE, Swizzle, stacked_size,
};
use crate::BakeError;
use crate::decode::error::{image_error, truncated};
use crate::decode::streams::{read_up_to, unzstd};

type Reader<'a> = ktx2::Reader<&'a [u8]>;

pub(in crate::decode) fn size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    let header = Reader::new(bytes).map_err(image_error)?.header();
    if header.layer_count > 1 || header.pixel_depth > 1 {
        return Err(image_error(ARRAY_OR_VOLUME_ERROR));
    }
    stacked_size(
        header.pixel_width,
        header.pixel_height.max(1),
        header.face_count,
    )
}

pub(in crate::decode) fn decode(bytes: &[u8]) -> Result<Vec<DynamicImage>, BakeError> {
    let file = Reader::new(bytes).map_err(image_error)?;
    let mut faces = match file.header().format {
        None => basis_faces(&file)?,
        Some(format) => match encoding(format) {
            Some(encoding) => stored_faces(&file, encoding)?,
            // The transcoder also reads ASTC.
            None => {
                basis_faces(&file).map_err(|_| image_error(format!("{format:?} is not read")))?
            }
        },
    };
    let rows_run_up =
        metadata(&file, "KTXorientation").is_some_and(|axes| axes.get(1) == Some(&b'u'));
    if rows_run_up {
        for face in faces.iter_mut() {
            *face = face.flipv();
        }
    }
    Ok(faces)
}

fn metadata<'a>(file: &'a Reader, wanted: &str) -> Option<&'a [u8]> {
    file.key_value_data()
        .find(|(key, _)| *key == wanted)
        .map(|(_, value)| value)
}

/// Decodes one face as `encoding` and the file's metadata say.
fn decode_face(
    file: &Reader,
    mut encoding: Encoding,
    data: &[u8],
) -> Result<DynamicImage, BakeError> {
    let header = file.header();
    if let Some(swizzle) = metadata(file, "KTXswizzle").and_then(<[u8]>::first_chunk::<4>) {
        // The file's swizzle refers to the stored channels, so it replaces the reading of
        // `R8G8_SRGB` as grey and alpha.
        let stored = if header.format == Some(ktx2::Format::R8G8_SRGB) {
            AS_STORED
        } else {
            encoding.swizzle
        };
        encoding.swizzle = compose(stored, *swizzle);
    }
    encoding.premultiplied = file.is_alpha_premultiplied() == Some(true);
    encoding.decode(data, (header.pixel_width, header.pixel_height.max(1)))
}

/// Returns the swizzle that has the effect of `first` followed by `second`.
fn compose(first: Swizzle, second: Swizzle) -> Swizzle {
    second.map(|source| {
        AS_STORED
            .iter()
            .position(|&channel| channel == source)
            .map_or(source, |index| first[index])
    })
}

fn stored_faces(file: &Reader, encoding: Encoding) -> Result<Vec<DynamicImage>, BakeError> {
    let header = file.header();
    let size = Size::new(header.pixel_width, header.pixel_height.max(1));
    let face_bytes = PixelInfo::from(encoding.format)
        .surface_bytes(size)
        .ok_or_else(truncated)?;
    let level_bytes = face_bytes * u64::from(header.face_count);
    let stored = file.levels().next().map_or(&[][..], |level| level.data);
    let level = match header.supercompression_scheme {
        None => Cow::Borrowed(stored),
        Some(SupercompressionScheme::Zstandard) => unzstd(stored, level_bytes)?.into(),
        Some(SupercompressionScheme::ZLIB) => {
            read_up_to(ZlibDecoder::new(stored), level_bytes)?.into()
        }
        Some(scheme) => {
            return Err(image_error(format!(
                "{scheme:?} supercompression is not read"
            )));
        }
    };
    let faces = level.get(..level_bytes as usize).ok_or_else(truncated)?;
    faces
        .chunks(face_bytes as usize)
        .map(|face| decode_face(file, encoding, face))
        .collect()
}

fn basis_faces(file: &Reader) -> Result<Vec<DynamicImage>, BakeError> {
    let damaged = |cause| image_error(format!("the Basis data is damaged ({cause:?})"));
    let transcoder = Transcoder::new(file.data()).map_err(damaged)?;
    let (target, format) = if transcoder.supports(TargetFormat::Rgba32) {
        (TargetFormat::Rgba32, dds::Format::R8G8B8A8_UNORM)
    } else {
        (TargetFormat::RgbaHalf, dds::Format::R16G16B16A16_FLOAT)
    };
    let face = |index| {
        let data = transcoder
            .transcode_image(0, 0, index, target, DecodeFlags::NONE)
            .map_err(damaged)?;
        decode_face(file, Encoding::new(format, AS_STORED), &data)
    };
    (0..file.header().face_count).map(face).collect()
}

/// Returns the `dds` crate's equivalent of a Vulkan format. The names differ because Vulkan lists
/// packed channels from the highest bit, and Direct3D from the lowest.
fn encoding(format: ktx2::Format) -> Option<Encoding> {
    use {dds::Format as Dds, ktx2::Format as Vulkan};
    let (format, swizzle) = match format {
        Vulkan::R8_UNORM | Vulkan::R8_SRGB => (Dds::R8_UNORM, AS_STORED),
        Vulkan::R8G8_UNORM => (Dds::R8G8_UNORM, AS_STORED),
        Vulkan::R8G8_SNORM => (Dds::R8G8_SNORM, AS_STORED),
        Vulkan::R8G8_SRGB => (Dds::R8G8_UNORM, GREY_AND_ALPHA),
        Vulkan::R8G8B8_UNORM | Vulkan::R8G8B8_SRGB => (Dds::R8G8B8_UNORM, AS_STORED),
        Vulkan::B8G8R8_UNORM | Vulkan::B8G8R8_SRGB => (Dds::B8G8R8_UNORM, AS_STORED),
        Vulkan::R8G8B8A8_UNORM | Vulkan::R8G8B8A8_SRGB => (Dds::R8G8B8A8_UNORM, AS_STORED),
        Vulkan::B8G8R8A8_UNORM | Vulkan::B8G8R8A8_SRGB => (Dds::B8G8R8A8_UNORM, AS_STORED),
        Vulkan::R5G6B5_UNORM_PACK16 => (Dds::B5G6R5_UNORM, AS_STORED),
        Vulkan::B5G6R5_UNORM_PACK16 => (Dds::B5G6R5_UNORM, *b"bgra"),
        Vulkan::A1R5G5B5_UNORM_PACK16 => (Dds::B5G5R5A1_UNORM, AS_STORED),
        Vulkan::R4G4B4A4_UNORM_PACK16 => (Dds::A4B4G4R4_UNORM, AS_STORED),
        Vulkan::A2B10G10R10_UNORM_PACK32 => (Dds::R10G10B10A2_UNORM, AS_STORED),
        Vulkan::R16_UNORM => (Dds::R16_UNORM, AS_STORED),
        Vulkan::R16G16_UNORM => (Dds::R16G16_UNORM, AS_STORED),
        Vulkan::R16G16B16A16_UNORM => (Dds::R16G16B16A16_UNORM, AS_STORED),
        Vulkan::R16_SFLOAT => (Dds::R16_FLOAT, AS_STORED),
        Vulkan::R16G16_SFLOAT => (Dds::R16G16_FLOAT, AS_STORED),
        Vulkan::R16G16B16A16_SFLOAT => (Dds::R16G16B16A16_FLOAT, AS_STORED),
        Vulkan::R32_SFLOAT => (Dds::R32_FLOAT, AS_STORED),
        Vulkan::R32G32_SFLOAT => (Dds::R32G32_FLOAT, AS_STORED),
        Vulkan::R32G32B32_SFLOAT => (Dds::R32G32B32_FLOAT, AS_STORED),
        Vulkan::R32G32B32A32_SFLOAT => (Dds::R32G32B32A32_FLOAT, AS_STORED),
        Vulkan::B10G11R11_UFLOAT_PACK32 => (Dds::R11G11B10_FLOAT, AS_STORED),
        Vulkan::E5B9G9R9_UFLOAT_PACK32 => (Dds::R9G9B9E5_SHAREDEXP, AS_STORED),
        Vulkan::BC1_RGB_UNORM_BLOCK | Vulkan::BC1_RGB_SRGB_BLOCK => (Dds::BC1_UNORM, OPAQUE),
        Vulkan::BC1_RGBA_UNORM_BLOCK | Vulkan::BC1_RGBA_SRGB_BLOCK => (Dds::BC1_UNORM, AS_STORED),
        Vulkan::BC2_UNORM_BLOCK | Vulkan::BC2_SRGB_BLOCK => (Dds::BC2_UNORM, AS_STORED),
        Vulkan::BC3_UNORM_BLOCK | Vulkan::BC3_SRGB_BLOCK => (Dds::BC3_UNORM, AS_STORED),
        Vulkan::BC4_UNORM_BLOCK => (Dds::BC4_UNORM, AS_STORED),
        Vulkan::BC4_SNORM_BLOCK => (Dds::BC4_SNORM, AS_STORED),
        Vulkan::BC5_UNORM_BLOCK => (Dds::BC5_UNORM, AS_STORED),
        Vulkan::BC5_SNORM_BLOCK => (Dds::BC5_SNORM, AS_STORED),
        Vulkan::BC6H_UFLOAT_BLOCK => (Dds::BC6H_UF16, AS_STORED),
        Vulkan::BC6H_SFLOAT_BLOCK => (Dds::BC6H_SF16, AS_STORED),
        Vulkan::BC7_UNORM_BLOCK | Vulkan::BC7_SRGB_BLOCK => (Dds::BC7_UNORM, AS_STORED),
        _ => return None,
    };
    Some(Encoding::new(format, swizzle))
}
