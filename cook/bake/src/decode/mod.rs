//! Decodes image files into pixels. The content decides the format, as files are often misnamed.

mod color_profile;
mod color_tables;
mod elevations;
mod error;
mod geotiff;
mod gpu;
mod inks;
mod limits;
mod openexr;
mod precision;
mod psd;
mod raster;
mod streams;
mod tga;
mod tiff_file;

use std::borrow::Cow;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use moxcms::{ColorProfile, DataColorSpace};

use crate::BakeError;
pub(crate) use elevations::Elevations;
use error::{image_error, truncated};
pub(crate) use geotiff::GroundScale;
use inks::Inks;
use limits::{check_size, probe_memory};
pub(crate) use precision::{has_over_8_bits, holds_floats};

/// The file extensions of the supported image formats.
pub const IMAGE_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "webp", "psd", "psb", "dds", "ktx2", "hdr",
    "exr",
];

/// The decoders whose versions could change a pixel, for the `tools` of a recipe. Lossless formats
/// decode identically in every version.
macro_rules! decoders {
    () => {
        "basisu 0.1.0, dds 0.2.0, exr 1.74.3, image 0.25.10, image-webp 0.2.5, moxcms 0.8.2, zune-jpeg 0.5.19"
    };
}
pub(crate) use decoders;

/// The bytes that decoding and baking take for each pixel at their peak, roughly.
pub(crate) const BYTES_PER_PIXEL: u64 = 12;

/// JPEG spends at least a bit on each block of 64 pixels, so a file with more pixels than this for
/// each byte is cut off.
const JPEG_PIXELS_PER_BYTE: u64 = 512;

const JPEG_START_OF_SCAN: u8 = 0xda;
const JPEG_END_OF_IMAGE: u8 = 0xd9;

enum FileKind {
    Dds,
    Ktx2,
    Exr,
    Psd,
    Tiff,
    Common(ImageFormat),
}

impl FileKind {
    fn of(bytes: &[u8]) -> Self {
        match image::guess_format(bytes) {
            Ok(ImageFormat::Dds) => Self::Dds,
            Ok(ImageFormat::OpenExr) => Self::Exr,
            _ if bytes.starts_with(b"\xabKTX 20") => Self::Ktx2,
            _ if bytes.starts_with(psd::SIGNATURE) => Self::Psd,
            Ok(ImageFormat::Tiff) => Self::Tiff,
            // BigTIFF.
            _ if bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+") => Self::Tiff,
            // TGA has no signature, and some of its headers look like an icon's.
            Ok(ImageFormat::Ico) | Err(_) => Self::Common(ImageFormat::Tga),
            Ok(format) => Self::Common(format),
        }
    }
}

fn reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<Cow<'_, [u8]>>> {
    let bytes = match format {
        ImageFormat::Tga => tga::with_fitting_alpha_bits(bytes),
        _ => bytes.into(),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    reader
}

/// An image's width and height, from its header. Fails if either is 0, or if the image is too large
/// to decode. A cube map's faces are counted as stacked vertically.
pub fn decoded_size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(image_error(
            "the file is a Git LFS pointer; `git lfs pull` fetches the image",
        ));
    }
    let (width, height) = match FileKind::of(bytes) {
        FileKind::Dds => gpu::dds_file::size(bytes)?,
        FileKind::Ktx2 => gpu::ktx2_file::size(bytes)?,
        FileKind::Psd => psd::size(bytes)?,
        FileKind::Tiff => tiff_file::size(bytes)?,
        FileKind::Exr => openexr::size(bytes)?,
        FileKind::Common(format) => {
            reader(bytes, format)
                .into_dimensions()
                .map_err(|cause| match format {
                    ImageFormat::Tga => image_error(format!(
                        "it is damaged, or none of {}",
                        IMAGE_EXTENSIONS.join(", ")
                    )),
                    _ => image_error(cause),
                })?
        }
    };
    check_size(width.into(), height.into())
}

/// Decodes an image to floats if the file stores linear values, and to integers otherwise.
pub(crate) fn decode(bytes: &[u8]) -> Result<DynamicImage, BakeError> {
    only_face(decode_faces(bytes)?)
}

/// Refuses a cube map.
pub(crate) fn only_face<T>(faces: Vec<T>) -> Result<T, BakeError> {
    match <[_; 1]>::try_from(faces) {
        Ok([image]) => Ok(image),
        Err(_) => Err(image_error(
            "it is a cube map, which can only be an environment or an input itself",
        )),
    }
}

pub(crate) fn has_color_profile(bytes: &[u8]) -> bool {
    icc_profile(bytes).is_some()
}

/// Converts `image`, which was decoded from `bytes` and holds colour, from the file's ICC profile
/// to sRGB.
pub(crate) fn apply_color_profile(bytes: &[u8], image: DynamicImage) -> DynamicImage {
    // Floats are already linear, whatever curve their profile has.
    if holds_floats(&image) {
        return image;
    }
    let profile =
        icc_profile(bytes).and_then(|profile| ColorProfile::new_from_slice(&profile).ok());
    let Some(profile) = profile else {
        return image;
    };
    if profile.color_space == DataColorSpace::Cmyk {
        let inks = cmyk_inks(bytes);
        let converted = inks.and_then(|inks| color_tables::cmyk_to_srgb(&profile, &inks, &image));
        return converted.unwrap_or(image);
    }
    if profile.color_space == DataColorSpace::Rgb && !color_profile::has_matrix(&profile) {
        return color_tables::rgb_to_srgb(&profile, &image).unwrap_or(image);
    }
    match color_profile::Conversion::to_srgb(&profile) {
        Some(conversion) => conversion.apply(image),
        None => image,
    }
}

/// Returns `None` if the image is not in CMYK.
fn cmyk_inks(bytes: &[u8]) -> Option<Vec<Inks>> {
    match FileKind::of(bytes) {
        FileKind::Psd => psd::decode(bytes).ok()?.to_inks(),
        FileKind::Tiff => tiff_file::decode(bytes).ok()?.to_inks(),
        FileKind::Common(ImageFormat::Jpeg) => inks::of_jpeg(bytes),
        _ => None,
    }
}

fn icc_profile(bytes: &[u8]) -> Option<Vec<u8>> {
    match FileKind::of(bytes) {
        FileKind::Psd => psd::icc_profile(bytes),
        FileKind::Tiff => tiff_file::icc_profile(bytes),
        FileKind::Common(format) => reader(bytes, format)
            .into_decoder()
            .ok()?
            .icc_profile()
            .ok()?,
        FileKind::Dds | FileKind::Ktx2 | FileKind::Exr => None,
    }
}

/// Decodes one image, or a cube map's faces in the order +X, -X, +Y, -Y, +Z, -Z.
pub(crate) fn decode_faces(bytes: &[u8]) -> Result<Vec<DynamicImage>, BakeError> {
    let size = decoded_size(bytes)?;
    probe_memory(size, BYTES_PER_PIXEL)?;
    let image = match FileKind::of(bytes) {
        FileKind::Dds => return gpu::dds_file::decode(bytes),
        FileKind::Ktx2 => return gpu::ktx2_file::decode(bytes),
        FileKind::Exr => openexr::decode(bytes, size)?,
        FileKind::Psd => psd::decode(bytes)?.to_image(),
        FileKind::Tiff => tiff_file::decode(bytes)?.to_image(),
        FileKind::Common(ImageFormat::Jpeg) if !jpeg_is_whole(bytes, size) => {
            return Err(truncated());
        }
        FileKind::Common(format) => {
            let mut image = reader(bytes, format).decode().map_err(image_error)?;
            if format == ImageFormat::Tga {
                tga::apply_declared_alpha(bytes, &mut image);
            }
            image
        }
    };
    Ok(vec![image])
}

/// Decodes an image's first channel without converting its values.
pub(crate) fn decode_elevations(bytes: &[u8]) -> Result<Elevations, BakeError> {
    let size = decoded_size(bytes)?;
    if matches!(FileKind::of(bytes), FileKind::Tiff)
        && let Some(elevations) = tiff_file::elevations(bytes)?
    {
        return Ok(elevations);
    }
    let (codes, highest) = match decode(bytes)? {
        DynamicImage::ImageLuma16(grey) => {
            (grey.iter().map(|&code| code.into()).collect(), 65_535.0)
        }
        image if holds_floats(&image) => (
            image.into_rgb32f().pixels().map(|pixel| pixel[0]).collect(),
            1.0,
        ),
        image if has_over_8_bits(&image) => (
            image
                .into_rgb16()
                .pixels()
                .map(|pixel| pixel[0].into())
                .collect(),
            65_535.0,
        ),
        image => (
            image
                .into_rgb8()
                .pixels()
                .map(|pixel| pixel[0].into())
                .collect(),
            255.0,
        ),
    };
    Ok(Elevations::new(size, codes, [0.0, highest]))
}

/// The spacing and the height unit that a GeoTIFF states. Other files have none.
pub(crate) fn ground_scale(bytes: &[u8]) -> Result<Option<GroundScale>, BakeError> {
    match FileKind::of(bytes) {
        FileKind::Tiff => geotiff::ground_scale(bytes),
        _ => Ok(None),
    }
}

/// Detects truncation, which the JPEG decoder would silently fill with grey. A complete file has an
/// end marker after its first scan starts; segments are skipped by their lengths, as a thumbnail
/// has markers of its own.
fn jpeg_is_whole(bytes: &[u8], size: (u32, u32)) -> bool {
    let (width, height) = size;
    let mut rest = &bytes[2..];
    loop {
        rest = match *rest {
            [0xff, JPEG_START_OF_SCAN, ..] => break,
            [0xff, 0xc0..=0xfe, high, low, ..] => rest
                .get(2 + usize::from(u16::from_be_bytes([high, low]))..)
                .unwrap_or(&[]),
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
    let is_long_enough =
        rest.len() as u64 * JPEG_PIXELS_PER_BYTE >= u64::from(width) * u64::from(height);
    is_long_enough
        && rest
            .array_windows()
            .any(|pair| *pair == [0xff, JPEG_END_OF_IMAGE])
}
