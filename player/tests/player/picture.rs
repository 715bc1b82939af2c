//! Measurements of screenshots.
//!
//! A screenshot has two images. `picture` holds the final 8-bit sRGB values. `radiance` holds
//! linear nits from before exposure, and its alpha is the coverage by geometry.

use cookhouse_player::Screenshot;
use glam::Vec3;

/// The red, green, blue and alpha sRGB values of one pixel.
pub(crate) type Pixel = [u8; 4];

/// Counts the pixels in which some channel differs by more than `tolerance` 8-bit steps. If one
/// slice is longer, its extra pixels are ignored, so a picture can be compared with a shifted part
/// of itself.
pub(crate) fn count_differing(a: &[Pixel], b: &[Pixel], tolerance: u8) -> usize {
    let differ = |a: &Pixel, b: &Pixel| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    a.iter().zip(b).filter(|(a, b)| differ(a, b)).count()
}

/// Yields a point and a radiance for each pixel of a square screenshot. The point runs from -1 to 1
/// in X and Y, so under the front camera it is what the pixel sees of the plane Z = 0.
pub(crate) fn samples(shot: &Screenshot) -> impl Iterator<Item = (Vec3, Vec3)> {
    let side = shot.radiance.len().isqrt() as u32;
    let coordinate = move |pixel: u32| (pixel as f32 + 0.5) / side as f32 * 2.0 - 1.0;
    (0..).zip(&shot.radiance).map(move |(index, texel)| {
        let point = Vec3::new(coordinate(index % side), -coordinate(index / side), 0.0);
        (point, Vec3::from_slice(texel))
    })
}

/// Returns the radiance on the view axis. The screenshot's sides must be odd.
pub(crate) fn center_radiance(shot: &Screenshot) -> Vec3 {
    Vec3::from_slice(&shot.radiance[shot.radiance.len() / 2])
}

/// Returns the 8-bit pixel on the view axis. The screenshot's sides must be odd.
pub(crate) fn center_pixel(shot: &Screenshot) -> Pixel {
    shot.picture[shot.picture.len() / 2]
}

/// Returns the fraction of the picture that geometry covers.
pub(crate) fn coverage(shot: &Screenshot) -> f32 {
    let covered_pixels: f32 = shot.radiance.iter().map(|texel| texel[3]).sum();
    covered_pixels / shot.radiance.len() as f32
}

/// Decodes an 8-bit sRGB value to a linear value, from 0 to 1.
pub(crate) fn srgb_to_linear(value: u8) -> f32 {
    let encoded = f32::from(value) / 255.0;
    if encoded < 0.04045 {
        encoded / 12.92
    } else {
        ((encoded + 0.055) / 1.055).powf(2.4)
    }
}

/// Sums one channel of a picture in linear values. It approximates sRGB by a gamma of 2.2.
pub(crate) fn total_light(picture: &[Pixel], channel: usize) -> f32 {
    picture
        .iter()
        .map(|pixel| (f32::from(pixel[channel]) / 255.0).powf(2.2))
        .sum()
}

/// Asserts that no channel is off by more than `tolerance` times the largest expected channel.
#[track_caller]
pub(crate) fn assert_color(actual: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    let max_error = tolerance * expected.max_element() + 1e-4;
    assert!(
        actual.abs_diff_eq(expected, max_error),
        "got {actual}, expected {expected}"
    );
}
