//! Image files into pixels.

use std::io::Cursor;

use cookhouse_formats::texture::MAX_SIDE;
use image::{DynamicImage, ImageFormat, ImageReader};

use crate::BakeError;

/// The extensions of the image files that decode.
pub const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "tga", "bmp", "hdr", "exr"];

fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    // Content decides, as files are often misnamed. TGA alone has no signature.
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    reader
}

fn unreadable(bytes: &[u8], cause: &image::ImageError) -> BakeError {
    BakeError::Image(match image::guess_format(bytes) {
        Ok(_) => cause.to_string(),
        Err(_) => format!("it is damaged, or none of {}", IMAGE_EXTENSIONS.join(", ")),
    })
}

/// An image's width and height, from its header. Fails if either is 0 or past the limit.
pub fn decoded_size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    match reader(bytes).into_dimensions().map_err(|cause| unreadable(bytes, &cause))? {
        (0, _) | (_, 0) => Err(BakeError::Image("it has no pixels".into())),
        (width, height) if width.max(height) > MAX_SIDE => {
            Err(BakeError::TooLarge(format!("the image is {width}x{height}; the limit is {MAX_SIDE} pixels a side")))
        }
        size => Ok(size),
    }
}

pub(crate) fn decode(bytes: &[u8]) -> Result<DynamicImage, BakeError> {
    decoded_size(bytes)?;
    reader(bytes).decode().map_err(|cause| unreadable(bytes, &cause))
}
