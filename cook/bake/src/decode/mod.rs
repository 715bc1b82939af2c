//! Image files into pixels. Content decides the format, as files are often misnamed.

mod gpu;
mod openexr;

use std::fmt::Display;
use std::io::Cursor;

use image::{DynamicImage, ImageFormat, ImageReader};

use crate::BakeError;

/// The extensions of the image files that decode.
pub const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "webp", "dds", "ktx2", "hdr", "exr"];

/// The decoders whose versions could change a pixel. Lossless formats have only one reading.
macro_rules! decoders {
    () => {
        "basisu 0.1.0, exr 1.74.3, image 0.25.10, image-webp 0.2.5, image_dds 0.7.2, zune-jpeg 0.5.19"
    };
}
pub(crate) use decoders;

const MAX_SIDE: u64 = 32_768;
const MAX_PIXELS: u64 = 1 << 29;

/// The bytes that decoding and baking take for each pixel at their peak, roughly.
pub(crate) const BYTES_PER_PIXEL: u64 = 20;

/// JPEG spends at least a bit on each block of 64 pixels.
const JPEG_PIXELS_PER_BYTE: u64 = 512;

fn unreadable(cause: impl Display) -> BakeError {
    BakeError::Image(cause.to_string())
}

/// Checks a size that a header claims.
fn within_limits(width: u64, height: u64) -> Result<(u32, u32), BakeError> {
    if width.min(height) == 0 {
        Err(unreadable("it has no pixels"))
    } else if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
        let limits = format!("the limits are {MAX_SIDE} pixels a side and {MAX_PIXELS} in all");
        Err(BakeError::TooLarge(format!("the image is {width}x{height}; {limits}")))
    } else {
        Ok((width as u32, height as u32))
    }
}

/// Decoders abort when an allocation fails, so the memory is asked for first.
fn probe_memory((width, height): (u32, u32), bytes_per_pixel: u64) -> Result<(), BakeError> {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact((u64::from(width) * u64::from(height) * bytes_per_pixel) as usize);
    std::hint::black_box(&probe);
    reserved.map_err(|_| BakeError::TooLarge(format!("there is not enough memory for an image of {width}x{height}")))
}

enum Kind {
    Dds,
    Ktx2,
    Exr,
    Common(ImageFormat),
}

impl Kind {
    fn of(bytes: &[u8]) -> Self {
        match image::guess_format(bytes) {
            Ok(ImageFormat::Dds) => Self::Dds,
            Ok(ImageFormat::OpenExr) => Self::Exr,
            _ if bytes.starts_with(b"\xabKTX 20") => Self::Ktx2,
            // TGA has no signature, and some of its headers look like an icon's.
            Ok(ImageFormat::Ico) | Err(_) => Self::Common(ImageFormat::Tga),
            Ok(format) => Self::Common(format),
        }
    }
}

fn reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    reader
}

/// An image's width and height, from its header. Fails if either is 0 or past the limit.
pub fn decoded_size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(unreadable("the file is a Git LFS pointer; `git lfs pull` fetches the image"));
    }
    let (width, height) = match Kind::of(bytes) {
        Kind::Dds => gpu::dds_size(bytes)?,
        Kind::Ktx2 => gpu::ktx2_size(bytes)?,
        Kind::Exr => openexr::size(bytes)?,
        Kind::Common(format) => reader(bytes, format).into_dimensions().map_err(|cause| match format {
            ImageFormat::Tga => unreadable(format!("it is damaged, or none of {}", IMAGE_EXTENSIONS.join(", "))),
            _ => unreadable(cause),
        })?,
    };
    within_limits(width.into(), height.into())
}

/// The pixels: floats if the file holds linear light, else integer codes.
pub(crate) fn decode(bytes: &[u8]) -> Result<DynamicImage, BakeError> {
    let size = decoded_size(bytes)?;
    probe_memory(size, BYTES_PER_PIXEL)?;
    match Kind::of(bytes) {
        Kind::Dds => gpu::dds(bytes),
        Kind::Ktx2 => gpu::ktx2(bytes),
        Kind::Exr => openexr::decode(bytes, size),
        Kind::Common(ImageFormat::Jpeg) if !jpeg_is_whole(bytes, size) => Err(unreadable("the file is cut off")),
        Kind::Common(format) => reader(bytes, format).decode().map_err(unreadable),
    }
}

pub(crate) fn holds_floats(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}

/// The JPEG decoder paints whatever is missing grey. A whole file has an end marker after its first
/// scan starts; segments are skipped by their lengths, as a thumbnail has markers of its own.
fn jpeg_is_whole(bytes: &[u8], (width, height): (u32, u32)) -> bool {
    let mut rest = &bytes[2..];
    loop {
        rest = match *rest {
            [0xff, 0xda, ..] => break,
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or(&[])
            }
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
    let enough = rest.len() as u64 * JPEG_PIXELS_PER_BYTE >= u64::from(width) * u64::from(height);
    enough && rest.array_windows().any(|pair| *pair == [0xff, 0xd9])
}
