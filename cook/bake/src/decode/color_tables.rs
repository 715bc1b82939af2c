//! Converts colour to sRGB from an ICC profile of lookup tables, as printers and scanners have.
//!
//! `moxcms` interpolates in the tables. It rounds differently on each instruction set, so the cache
//! key of a texture includes the instruction set (see `texture::recipe`).

use image::DynamicImage;
use moxcms::{ColorProfile, Layout, TransformOptions};

use super::inks::Inks;

/// Returns `None` if the profile's tables are unusable.
pub(super) fn rgb_to_srgb(profile: &ColorProfile, image: &DynamicImage) -> Option<DynamicImage> {
    convert(profile, Layout::Rgb, &image.to_rgb8(), image)
}

/// Replaces the colours of `image` with those that its `inks` print. Returns `None` if the
/// profile's tables are unusable.
pub(super) fn cmyk_to_srgb(
    profile: &ColorProfile,
    inks: &[Inks],
    image: &DynamicImage,
) -> Option<DynamicImage> {
    // `moxcms` uses this layout for any four channels.
    convert(profile, Layout::Rgba, inks.as_flattened(), image)
}

/// Converts `samples`, and takes the size and the alpha from `image`.
fn convert(
    profile: &ColorProfile,
    layout: Layout,
    samples: &[u8],
    image: &DynamicImage,
) -> Option<DynamicImage> {
    let srgb = ColorProfile::new_srgb();
    let transform = profile
        .create_transform_8bit(layout, &srgb, Layout::Rgb, TransformOptions::default())
        .ok()?;
    let mut converted = image.to_rgba8();
    let mut colors = vec![[0; 3]; converted.pixels().len()];
    transform
        .transform(samples, colors.as_flattened_mut())
        .ok()?;
    for (pixel, color) in converted.pixels_mut().zip(colors) {
        pixel.0[..3].copy_from_slice(&color);
    }
    Some(converted.into())
}
