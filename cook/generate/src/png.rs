//! Writes a canvas as PNG files.

use cookhouse_math::color::linear_to_srgb;
use glam::Vec3;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;

use crate::canvas::{Canvas, Texel};

fn to_unorm8(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

fn to_srgb8(linear: f32) -> u8 {
    to_unorm8(linear_to_srgb(linear))
}

fn encode(side: usize, bytes: &[u8], layout: ExtendedColorType) -> Vec<u8> {
    let mut file = Vec::new();
    // The output of the slower compression levels depends on which deflate library the other crates
    // of a build turn on.
    PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Paeth)
        .write_image(bytes, side as u32, side as u32, layout)
        .expect("the bytes fill the square");
    file
}

/// Encodes the colours as sRGB. `alpha` gives each texel's alpha, from 0 to 1.
pub(crate) fn encode_color(canvas: &Canvas, alpha: impl Fn(&Texel) -> f32 + Sync) -> Vec<u8> {
    let pixel = |texel: &Texel| {
        [
            to_srgb8(texel.color.x),
            to_srgb8(texel.color.y),
            to_srgb8(texel.color.z),
            to_unorm8(alpha(texel)),
        ]
    };
    let pixels: Vec<_> = canvas.texels.par_iter().map(pixel).collect();
    encode(canvas.side, pixels.as_flattened(), ExtendedColorType::Rgba8)
}

/// Encodes a normal map from the heights of a canvas that is `size_metres` wide. Green points up
/// the image.
pub(crate) fn encode_normals(canvas: &Canvas, size_metres: f32) -> Vec<u8> {
    let side = canvas.side;
    let pixel = |i: usize| {
        let x = (i % side) as i32;
        let y = (i / side) as i32;
        let height = |right: i32, down: i32| canvas.texel(x + right, y + down).height;
        // The slopes are central differences, which span two texels.
        let normal = Vec3::new(
            height(-1, 0) - height(1, 0),
            height(0, 1) - height(0, -1),
            2.0 * size_metres / side as f32,
        );
        (normal.normalize() * 0.5 + 0.5).to_array().map(to_unorm8)
    };
    let pixels: Vec<_> = (0..side * side).into_par_iter().map(pixel).collect();
    encode(side, pixels.as_flattened(), ExtendedColorType::Rgb8)
}
