//! DDS and KTX2 files. The largest mip is decoded, and the rest are made anew like any image's.

use std::borrow::Cow;
use std::io::Read;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use image_dds::ddsfile::{Caps2, D3DFormat, Dds, DxgiFormat, MiscFlag};
use image_dds::{ImageFormat as Texels, Surface};
use ktx2::{Format, SupercompressionScheme};

use super::unreadable;
use crate::BakeError;

const NOT_FLAT: &str = "cube maps, arrays and volumes are not read";

/// The signature, the header and its DX10 extension.
const DDS_HEAD_BYTES: usize = 148;

pub(super) fn dds_size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    let head = Dds::read(&bytes[..bytes.len().min(DDS_HEAD_BYTES)]).map_err(unreadable)?;
    let layered = head
        .header10
        .as_ref()
        .is_some_and(|more| more.array_size > 1 || more.misc_flag.contains(MiscFlag::TEXTURECUBE));
    if layered || head.get_depth() > 1 || head.header.caps2.contains(Caps2::CUBEMAP) {
        return Err(unreadable(NOT_FLAT));
    }
    Ok((head.get_width(), head.get_height()))
}

pub(super) fn dds(bytes: &[u8]) -> Result<DynamicImage, BakeError> {
    let mut file = Dds::read(bytes).map_err(unreadable)?;
    let texels = match (file.get_d3d_format(), file.get_dxgi_format()) {
        (Some(D3DFormat::L8), _) => Texels::R8Unorm,
        (Some(D3DFormat::X8R8G8B8), _) | (_, Some(DxgiFormat::B8G8R8X8_UNorm | DxgiFormat::B8G8R8X8_UNorm_sRGB)) => {
            file.data.iter_mut().skip(3).step_by(4).for_each(|unused| *unused = 255);
            Texels::Bgra8Unorm
        }
        _ => image_dds::dds_image_format(&file).map_err(|format| unreadable(format!("{format:?} is not read")))?,
    };
    unpack((file.get_width(), file.get_height()), texels, &file.data)
}

pub(super) fn ktx2_size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    let header = ktx2::Reader::new(bytes).map_err(unreadable)?.header();
    if header.face_count > 1 || header.layer_count > 1 || header.pixel_depth > 1 {
        return Err(unreadable(NOT_FLAT));
    }
    Ok((header.pixel_width, header.pixel_height.max(1)))
}

pub(super) fn ktx2(bytes: &[u8]) -> Result<DynamicImage, BakeError> {
    let (file, size) = (ktx2::Reader::new(bytes).map_err(unreadable)?, ktx2_size(bytes)?);
    let texels = match file.header().format {
        Some(Format::R8_UNORM | Format::R8_SRGB) => Texels::R8Unorm,
        Some(Format::R8G8_UNORM) => Texels::Rg8Unorm,
        Some(Format::R8G8B8_UNORM | Format::R8G8B8_SRGB) => Texels::Bgr8Unorm,
        Some(Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB) => Texels::Rgba8Unorm,
        Some(Format::R16G16B16A16_SFLOAT) => Texels::Rgba16Float,
        Some(Format::R32G32B32A32_SFLOAT) => Texels::Rgba32Float,
        Some(Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK) => Texels::BC1RgbaUnorm,
        Some(Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK) => Texels::BC1RgbaUnorm,
        Some(Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK) => Texels::BC3RgbaUnorm,
        Some(Format::BC4_UNORM_BLOCK) => Texels::BC4RUnorm,
        Some(Format::BC5_UNORM_BLOCK) => Texels::BC5RgUnorm,
        Some(Format::BC6H_UFLOAT_BLOCK) => Texels::BC6hRgbUfloat,
        Some(Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK) => Texels::BC7RgbaUnorm,
        format => {
            return basis(bytes, size).map_err(|cause| match format {
                Some(format) => unreadable(format!("{format:?} is not read")),
                None => cause,
            });
        }
    };
    let stored = file.levels().next().map_or(&[][..], |level| level.data);
    let mut data = match file.header().supercompression_scheme {
        None => Cow::Borrowed(stored),
        Some(SupercompressionScheme::Zstandard) => {
            // No format above takes more than 16 bytes a pixel, even at a pixel a block.
            let (most, mut data) = (u64::from(size.0) * u64::from(size.1) * 16, Vec::new());
            ruzstd::StreamingDecoder::new(stored)
                .map_err(unreadable)?
                .take(most)
                .read_to_end(&mut data)
                .map_err(unreadable)?;
            Cow::Owned(data)
        }
        Some(scheme) => return Err(unreadable(format!("{scheme:?} supercompression is not read"))),
    };
    if texels == Texels::Bgr8Unorm {
        data.to_mut().as_chunks_mut::<3>().0.iter_mut().for_each(|pixel| pixel.reverse());
    }
    unpack(size, texels, &data)
}

/// Basis Universal, in any of its codecs.
fn basis(bytes: &[u8], size: (u32, u32)) -> Result<DynamicImage, BakeError> {
    let damaged = |cause| unreadable(format!("the Basis data is damaged ({cause:?})"));
    let file = Transcoder::new(bytes).map_err(damaged)?;
    let (target, texels) = match file.supports(TargetFormat::Rgba32) {
        true => (TargetFormat::Rgba32, Texels::Rgba8Unorm),
        false => (TargetFormat::RgbaHalf, Texels::Rgba16Float),
    };
    unpack(size, texels, &file.transcode(0, target, DecodeFlags::NONE).map_err(damaged)?)
}

fn unpack((width, height): (u32, u32), image_format: Texels, data: &[u8]) -> Result<DynamicImage, BakeError> {
    let surface = Surface { width, height, depth: 1, layers: 1, mipmaps: 1, image_format, data };
    let image = match image_format {
        // The library would read it as unsigned.
        Texels::BC6hRgbSfloat => return Err(unreadable("signed BC6H is not read")),
        Texels::BC6hRgbUfloat
        | Texels::R16Float
        | Texels::Rg16Float
        | Texels::Rgba16Float
        | Texels::R32Float
        | Texels::Rg32Float
        | Texels::Rgb32Float
        | Texels::Rgba32Float => {
            Rgba32FImage::from_raw(width, height, surface.decode_rgbaf32().map_err(unreadable)?.data).map(Into::into)
        }
        _ => RgbaImage::from_raw(width, height, surface.decode_rgba8().map_err(unreadable)?.data).map(Into::into),
    };
    image.ok_or_else(|| unreadable("the file is cut off"))
}
