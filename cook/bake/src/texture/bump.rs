//! Interprets the images that FBX and MTL materials use as bump maps, which hold normals as often
//! as heights.

use cookhouse_formats::texture::TextureGuess;
use cookhouse_settings::BumpMap;
use glam::{DVec3, Vec3};
use image::{DynamicImage, GenericImageView, ImageBuffer, Rgb};

/// The height difference between white and black, as a fraction of the image's longer side. Neither
/// FBX nor MTL gives a unit.
const DEPTH: f32 = 1.0 / 256.0;

/// The channels of a grey texel differ by no more than this, even in a lossy file.
const GREY_SPREAD: f64 = 8.0 / 255.0;

/// Decides whether an image in a bump slot holds normals or heights.
pub(super) fn decide(
    image: &DynamicImage,
    setting: BumpMap,
    named_as_normals: bool,
) -> (BumpMap, Option<TextureGuess>) {
    if setting != BumpMap::Auto {
        return (setting, None);
    }
    let mut sum = DVec3::ZERO;
    let mut grey_texels = 0.0;
    let mut unit_texels = 0.0;
    for (_, _, pixel) in image.pixels() {
        let color = DVec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0;
        let normal = color * 2.0 - 1.0;
        sum += color;
        if color.max_element() - color.min_element() <= GREY_SPREAD {
            grey_texels += 1.0;
        } else if normal.z > 0.0 && (0.9..1.1).contains(&normal.length_squared()) {
            unit_texels += 1.0;
        }
    }
    let texels = f64::from(image.width()) * f64::from(image.height());
    let mean = sum / texels;
    // In a typical normal map the slopes cancel out, so red and green average a half. Blue is
    // nearly full, or empty where only two channels were stored.
    let is_level =
        (mean.x - 0.5).abs() < 0.1 && (mean.y - 0.5).abs() < 0.1 && !(0.02..0.75).contains(&mean.z);
    // A normal map that was baked from a mesh may fail that test, as it leans one way or leaves the
    // space between its islands black. Its coloured texels are still unit vectors.
    let has_unit_normals = unit_texels > 0.9 * (texels - grey_texels);
    let (holds_normals, reason) = if grey_texels > 0.98 * texels {
        (false, "it is grey")
    } else if is_level || has_unit_normals {
        (true, "it has the colours of a normal map")
    } else if named_as_normals {
        (true, "it is coloured, and named like a normal map")
    } else {
        (false, "it does not have the colours of a normal map")
    };
    let (kind, value) = if holds_normals {
        (BumpMap::Normals, "normals")
    } else {
        (BumpMap::Heights, "heights")
    };
    (kind, Some(TextureGuess::new("texture.bump", value, reason)))
}

/// The normals of an image's brightness, by central differences, with green pointing up. The image
/// repeats.
pub(super) fn normals_of_heights(image: &DynamicImage) -> DynamicImage {
    let heights = image.to_luma16();
    let (width, height) = heights.dimensions();
    let height_at =
        |x: u32, y: u32| f32::from(heights.get_pixel(x % width, y % height)[0]) / 65_535.0;
    let half_depth = DEPTH * width.max(height) as f32 / 2.0;
    let normals = ImageBuffer::from_fn(width, height, |x, y| {
        let rise_rightwards = (height_at(x + 1, y) - height_at(x + width - 1, y)) * half_depth;
        let rise_upwards = (height_at(x, y + height - 1) - height_at(x, y + 1)) * half_depth;
        let normal = Vec3::new(-rise_rightwards, -rise_upwards, 1.0).normalize();
        // This maps -1 to 1 onto 0 to 65,535, plus a half so that the cast rounds.
        Rgb((normal * 32_767.5 + 32_768.0)
            .to_array()
            .map(|code| code as u16))
    });
    DynamicImage::ImageRgb16(normals)
}

/// Returns a normal map whose normals all point straight out of the surface.
pub(super) fn flat() -> DynamicImage {
    DynamicImage::ImageRgb8(ImageBuffer::from_pixel(4, 4, Rgb([128, 128, 255])))
}
