//! DirectDraw Surface files.

use dds::header::{
    AlphaMode, Dx9PixelFormat, Header, MaskPixelFormat, ParseOptions, PixelFormatFlags,
};
use dds::{DataLayout, DataRegion, Format};
use image::DynamicImage;

use super::{ARRAY_OR_VOLUME_ERROR, AS_STORED, Encoding, GREY_AND_ALPHA, OPAQUE, stacked_size};
use crate::BakeError;
use crate::decode::error::{image_error, truncated};

/// Parses the header, and returns it with the surface data that follows it.
fn open(bytes: &[u8]) -> Result<(Header, &[u8]), BakeError> {
    let mut data = bytes;
    let header = Header::read(
        &mut data,
        &ParseOptions::new_permissive(Some(bytes.len() as u64)),
    )
    .map_err(image_error)?;
    if header.array_size() > 1 || header.depth().is_some_and(|depth| depth > 1) {
        return Err(image_error(ARRAY_OR_VOLUME_ERROR));
    }
    Ok((header, data))
}

fn face_count(header: &Header) -> u32 {
    match header {
        Header::Dx9(legacy) => legacy.cube_map_faces().map_or(1, |faces| faces.count()),
        Header::Dx10(_) if header.is_cube_map() => 6,
        Header::Dx10(_) => 1,
    }
}

pub(in crate::decode) fn size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    let (header, _) = open(bytes)?;
    stacked_size(header.width(), header.height(), face_count(&header))
}

pub(in crate::decode) fn decode(bytes: &[u8]) -> Result<Vec<DynamicImage>, BakeError> {
    let (header, data) = open(bytes)?;
    let encoding = encoding(&header)?;
    let faces = face_count(&header) as usize;
    // Each face is followed by its own mips.
    let stride = match faces {
        1 => 0,
        _ => {
            DataLayout::from_header_with(&header, encoding.format.into())
                .map_err(image_error)?
                .data_len()
                / 6
        }
    };
    let face = |index: usize| {
        let surface = data.get(index * stride as usize..).ok_or_else(truncated)?;
        encoding.decode(surface, (header.width(), header.height()))
    };
    (0..faces).map(face).collect()
}

fn encoding(header: &Header) -> Result<Encoding, BakeError> {
    if let Some(Dx9PixelFormat::Mask(masks)) = header.dx9().map(|legacy| &legacy.pixel_format)
        && let Some(encoding) = legacy_encoding(masks)
    {
        return Ok(encoding);
    }
    let format = Format::from_header(header).map_err(image_error)?;
    let library_unpremultiplies = matches!(
        format,
        Format::BC2_UNORM_PREMULTIPLIED_ALPHA | Format::BC3_UNORM_PREMULTIPLIED_ALPHA
    );
    Ok(Encoding {
        format,
        swizzle: if header.alpha_mode() == AlphaMode::Opaque {
            OPAQUE
        } else {
            AS_STORED
        },
        premultiplied: header.alpha_mode() == AlphaMode::Premultiplied && !library_unpremultiplies,
    })
}

/// Recognises grey and opaque formats. The `dds` crate asks for exact masks, and tools disagree on
/// the masks of unused channels.
fn legacy_encoding(masks: &MaskPixelFormat) -> Option<Encoding> {
    let bits = u32::from(masks.rgb_bit_count);
    let has_alpha = masks.flags.contains(PixelFormatFlags::ALPHAPIXELS);
    if masks.flags.contains(PixelFormatFlags::LUMINANCE) {
        return match (bits, has_alpha) {
            (8, false) => Some(Encoding::new(Format::R8_UNORM, OPAQUE)),
            (16, false) => Some(Encoding::new(Format::R16_UNORM, OPAQUE)),
            (16, true) => Some(Encoding::new(Format::R8G8_UNORM, GREY_AND_ALPHA)),
            _ => None,
        };
    }
    if has_alpha || !masks.flags.contains(PixelFormatFlags::RGB) {
        return None;
    }
    let (format, swizzle) = match (bits, masks.r_bit_mask) {
        (8, 0xff) => (Format::R8_UNORM, OPAQUE),
        (16, 0xf800) => (Format::B5G6R5_UNORM, OPAQUE),
        (16, 0x001f) if masks.g_bit_mask == 0x07e0 => (Format::B5G6R5_UNORM, *b"bgr1"),
        (16, 0x7c00) => (Format::B5G5R5A1_UNORM, OPAQUE),
        (16, 0x0f00) => (Format::B4G4R4A4_UNORM, OPAQUE),
        (24, 0xff) => (Format::R8G8B8_UNORM, OPAQUE),
        (24, 0xff_0000) => (Format::B8G8R8_UNORM, OPAQUE),
        (32, 0xff) => (Format::R8G8B8A8_UNORM, OPAQUE),
        (32, 0xff_0000) => (Format::B8G8R8A8_UNORM, OPAQUE),
        _ => return None,
    };
    Some(Encoding::new(format, swizzle))
}
