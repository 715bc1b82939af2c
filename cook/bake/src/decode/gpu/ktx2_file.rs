//! KTX 2 files, with Basis Universal in any of its codecs.

use std::borrow::Cow;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use dds::{PixelInfo, Size};
use flate2::read::ZlibDecoder;
use image::DynamicImage;
use ktx2::SupercompressionScheme;

use super::{AS_STORED, Encoding, GREY_AND_ALPHA, NOT_FLAT, OPAQUE, Swizzle, stacked_size};
use crate::BakeError;
use crate::decode::{cut_off, read_up_to, unreadable, unzstd};

type Reader<'a> = ktx2::Reader<&'a [u8]>;

pub(in crate::decode) fn size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    let header = Reader::new(bytes).map_err(unreadable)?.header();
    if header.layer_count > 1 || header.pixel_depth > 1 {
        return Err(unreadable(NOT_FLAT));
    }
    stacked_size(
        header.pixel_width,
        header.pixel_height.max(1),
        header.face_count,
    )
}

pub(in crate::decode) fn decode(bytes: &[u8]) -> Result<Vec<DynamicImage>, BakeError> {
    let file = Reader::new(bytes).map_err(unreadable)?;
    let mut faces = match file.header().format {
        None => basis_faces(&file)?,
        Some(format) => match encoding(format) {
            Some(encoding) => stored_faces(&file, encoding)?,
            // The transcoder also reads ASTC.
            None => {
                basis_faces(&file).map_err(|_| unreadable(format!("{format:?} is not read")))?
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
        .ok_or_else(cut_off)?;
    let level_bytes = face_bytes * u64::from(header.face_count);
    let stored = file.levels().next().map_or(&[][..], |level| level.data);
    let level = match header.supercompression_scheme {
        None => Cow::Borrowed(stored),
        Some(SupercompressionScheme::Zstandard) => unzstd(stored, level_bytes)?.into(),
        Some(SupercompressionScheme::ZLIB) => {
            read_up_to(ZlibDecoder::new(stored), level_bytes)?.into()
        }
        Some(scheme) => {
            return Err(unreadable(format!(
                "{scheme:?} supercompression is not read"
            )));
        }
    };
    let faces = level.get(..level_bytes as usize).ok_or_else(cut_off)?;
    faces
        .chunks(face_bytes as usize)
        .map(|face| decode_face(file, encoding, face))
        .collect()
}

fn basis_faces(file: &Reader) -> Result<Vec<DynamicImage>, BakeError> {
    let damaged = |cause| unreadable(format!("the Basis data is damaged ({cause:?})"));
    let transcoder = Transcoder::new(file.data()).map_err(damaged)?;
    let (target, format) = match transcoder.supports(TargetFormat::Rgba32) {
        true => (TargetFormat::Rgba32, dds::Format::R8G8B8A8_UNORM),
        false => (TargetFormat::RgbaHalf, dds::Format::R16G16B16A16_FLOAT),
    };
    let face = |index| {
        let data = transcoder
            .transcode_image(0, 0, index, target, DecodeFlags::NONE)
            .map_err(damaged)?;
        decode_face(file, Encoding::new(format, AS_STORED), &data)
    };
    (0..file.header().face_count).map(face).collect()
}

/// Vulkan names packed channels from the highest bit, and Direct3D from the lowest.
fn encoding(format: ktx2::Format) -> Option<Encoding> {
    use {dds::Format as D, ktx2::Format as V};
    let (format, swizzle) = match format {
        V::R8_UNORM | V::R8_SRGB => (D::R8_UNORM, AS_STORED),
        V::R8G8_UNORM => (D::R8G8_UNORM, AS_STORED),
        V::R8G8_SNORM => (D::R8G8_SNORM, AS_STORED),
        V::R8G8_SRGB => (D::R8G8_UNORM, GREY_AND_ALPHA),
        V::R8G8B8_UNORM | V::R8G8B8_SRGB => (D::R8G8B8_UNORM, AS_STORED),
        V::B8G8R8_UNORM | V::B8G8R8_SRGB => (D::B8G8R8_UNORM, AS_STORED),
        V::R8G8B8A8_UNORM | V::R8G8B8A8_SRGB => (D::R8G8B8A8_UNORM, AS_STORED),
        V::B8G8R8A8_UNORM | V::B8G8R8A8_SRGB => (D::B8G8R8A8_UNORM, AS_STORED),
        V::R5G6B5_UNORM_PACK16 => (D::B5G6R5_UNORM, AS_STORED),
        V::B5G6R5_UNORM_PACK16 => (D::B5G6R5_UNORM, *b"bgra"),
        V::A1R5G5B5_UNORM_PACK16 => (D::B5G5R5A1_UNORM, AS_STORED),
        V::R4G4B4A4_UNORM_PACK16 => (D::A4B4G4R4_UNORM, AS_STORED),
        V::A2B10G10R10_UNORM_PACK32 => (D::R10G10B10A2_UNORM, AS_STORED),
        V::R16_UNORM => (D::R16_UNORM, AS_STORED),
        V::R16G16_UNORM => (D::R16G16_UNORM, AS_STORED),
        V::R16G16B16A16_UNORM => (D::R16G16B16A16_UNORM, AS_STORED),
        V::R16_SFLOAT => (D::R16_FLOAT, AS_STORED),
        V::R16G16_SFLOAT => (D::R16G16_FLOAT, AS_STORED),
        V::R16G16B16A16_SFLOAT => (D::R16G16B16A16_FLOAT, AS_STORED),
        V::R32_SFLOAT => (D::R32_FLOAT, AS_STORED),
        V::R32G32_SFLOAT => (D::R32G32_FLOAT, AS_STORED),
        V::R32G32B32_SFLOAT => (D::R32G32B32_FLOAT, AS_STORED),
        V::R32G32B32A32_SFLOAT => (D::R32G32B32A32_FLOAT, AS_STORED),
        V::B10G11R11_UFLOAT_PACK32 => (D::R11G11B10_FLOAT, AS_STORED),
        V::E5B9G9R9_UFLOAT_PACK32 => (D::R9G9B9E5_SHAREDEXP, AS_STORED),
        V::BC1_RGB_UNORM_BLOCK | V::BC1_RGB_SRGB_BLOCK => (D::BC1_UNORM, OPAQUE),
        V::BC1_RGBA_UNORM_BLOCK | V::BC1_RGBA_SRGB_BLOCK => (D::BC1_UNORM, AS_STORED),
        V::BC2_UNORM_BLOCK | V::BC2_SRGB_BLOCK => (D::BC2_UNORM, AS_STORED),
        V::BC3_UNORM_BLOCK | V::BC3_SRGB_BLOCK => (D::BC3_UNORM, AS_STORED),
        V::BC4_UNORM_BLOCK => (D::BC4_UNORM, AS_STORED),
        V::BC4_SNORM_BLOCK => (D::BC4_SNORM, AS_STORED),
        V::BC5_UNORM_BLOCK => (D::BC5_UNORM, AS_STORED),
        V::BC5_SNORM_BLOCK => (D::BC5_SNORM, AS_STORED),
        V::BC6H_UFLOAT_BLOCK => (D::BC6H_UF16, AS_STORED),
        V::BC6H_SFLOAT_BLOCK => (D::BC6H_SF16, AS_STORED),
        V::BC7_UNORM_BLOCK | V::BC7_SRGB_BLOCK => (D::BC7_UNORM, AS_STORED),
        _ => return None,
    };
    Some(Encoding::new(format, swizzle))
}
