//! Tells how precisely a decoded image stores its channels.

use image::DynamicImage;

/// Returns whether the image has more than 8 bits per channel.
pub(crate) fn has_over_8_bits(image: &DynamicImage) -> bool {
    image.color().bytes_per_pixel() > image.color().channel_count()
}

pub(crate) fn holds_floats(image: &DynamicImage) -> bool {
    matches!(
        image,
        DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)
    )
}
