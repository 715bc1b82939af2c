//! The bump slots of FBX and MTL, which hold normals as often as heights.

use cookhouse_formats::settings::BumpMap;
use cookhouse_formats::texture::TextureGuess;
use glam::{DVec3, Vec3};
use image::{DynamicImage, GenericImageView, ImageBuffer, Rgb};

/// How far white lies above black, as a share of the image's longer side. Neither format gives a unit.
const DEPTH: f32 = 1.0 / 256.0;

/// What an image in a bump slot holds.
pub(super) fn decide(image: &DynamicImage, setting: BumpMap) -> (BumpMap, Option<TextureGuess>) {
    if setting != BumpMap::Auto {
        return (setting, None);
    }
    let sum: DVec3 = image
        .pixels()
        .map(|(_, _, pixel)| DVec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()))
        .sum();
    let mean = sum / (255.0 * f64::from(image.width()) * f64::from(image.height()));
    // Slopes cancel out, and blue is nearly full, or empty where only two channels were stored.
    let is_level = (mean.x - 0.5).abs() < 0.1 && (mean.y - 0.5).abs() < 0.1;
    if is_level && !(0.02..0.75).contains(&mean.z) {
        (
            BumpMap::Normals,
            Some(TextureGuess::new(
                "texture.bump",
                "normals",
                "it has the colours of a normal map",
            )),
        )
    } else {
        let reason = "it does not have the colours of a normal map";
        (
            BumpMap::Heights,
            Some(TextureGuess::new("texture.bump", "heights", reason)),
        )
    }
}

/// The normals of an image's brightness, by central differences, with green pointing up. The image repeats.
pub(super) fn normals_of_heights(image: DynamicImage) -> DynamicImage {
    let heights = image.into_luma16();
    let (width, height) = heights.dimensions();
    let at = |x: u32, y: u32| f32::from(heights.get_pixel(x % width, y % height)[0]) / 65_535.0;
    let half_depth = DEPTH * width.max(height) as f32 / 2.0;
    let normals = ImageBuffer::from_fn(width, height, |x, y| {
        let rise_rightwards = (at(x + 1, y) - at(x + width - 1, y)) * half_depth;
        let rise_upwards = (at(x, y + height - 1) - at(x, y + 1)) * half_depth;
        let normal = Vec3::new(-rise_rightwards, -rise_upwards, 1.0).normalize();
        Rgb((normal * 32_767.5 + 32_768.0)
            .to_array()
            .map(|code| code as u16))
    });
    DynamicImage::ImageRgb16(normals)
}

/// A normal map that bends nothing.
pub(super) fn flat() -> DynamicImage {
    DynamicImage::ImageRgb8(ImageBuffer::from_pixel(4, 4, Rgb([128, 128, 255])))
}
