//! Image-based lighting by the split sum (Karis, "Real Shading in Unreal Engine 4", 2013):
//! prefiltered environments, and the tables that the player embeds.

mod brdf_table;
mod cube;
mod ggx;
mod ltc;
mod panels;
mod prefilter;
mod skin_table;
mod studio;

pub use brdf_table::brdf_table;
pub use ltc::ltc_table;
pub use panels::{EmissiveTriangle, Panel, fit_panels};
pub use skin_table::skin_table;
pub use studio::studio;

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use image::DynamicImage;

use crate::decode::{decode_faces, decoders, holds_floats};
use crate::{BakeError, Recipe};
use cube::Cube;

/// The recipe of [`environment`].
pub const RECIPE: Recipe = Recipe {
    name: "environment",
    version: 4,
    tools: decoders!(),
};

/// Brighter values are clipped, so that sums over the sphere stay finite.
const MAX_NITS: f32 = 1e12;

/// Builds a prefiltered cube map from a cube map, or from an equirectangular image whose centre
/// lies at +X and whose right quarter lies at +Z. Float files are in nits; integer files are sRGB,
/// with white at 1 nit.
pub fn environment(file: &[u8]) -> Result<Vec<u8>, BakeError> {
    Ok(environment_of_faces(decode_faces(file)?))
}

/// Like [`environment`], for a panorama or a cube map's six faces that are decoded already.
pub fn environment_of_faces(faces: Vec<DynamicImage>) -> Vec<u8> {
    let cube = match <[_; 1]>::try_from(faces) {
        Ok([panorama]) => from_panorama(panorama),
        Err(faces) => from_faces(faces),
    };
    prefilter::prefilter(cube)
}

/// Returns each pixel's red, green and blue in nits. NaN and negative values become 0.
fn nits(image: DynamicImage) -> Vec<f32> {
    let is_linear = holds_floats(&image);
    let mut pixels = image.into_rgb32f().into_raw();
    for value in &mut pixels {
        let linear = if is_linear {
            *value
        } else {
            crate::texture::srgb_to_linear(f64::from(*value) * 255.0)
        };
        *value = if linear > 0.0 {
            linear.min(MAX_NITS)
        } else {
            0.0
        };
    }
    pixels
}

fn from_panorama(image: DynamicImage) -> Cube {
    let width = image.width() as usize;
    let height = image.height() as usize;
    let pixels = nits(image);
    let pixel = |x: usize, y: usize| {
        Vec3::from_slice(&pixels[(y.min(height - 1) * width + x % width) * 3..])
    };
    resample_to_cube(width, |direction| {
        // Adding 1.5 turns puts +X at the centre and keeps `x` positive. `pixel` wraps it around.
        let x = (libm::atan2f(direction.z, direction.x) / TAU + 1.5) * width as f32 - 0.5;
        let y = (libm::acosf(direction.y.clamp(-1.0, 1.0)) / PI * height as f32 - 0.5).max(0.0);
        cube::bilinear(x, y, pixel)
    })
}

/// DDS and KTX2 define their faces in a left-handed space. Reversing Z shows each face unmirrored
/// in the world's right-handed space.
fn from_faces(faces: Vec<DynamicImage>) -> Cube {
    let mut source = Cube {
        side: faces[0].width() as usize,
        texels: Vec::new(),
    };
    for face in faces {
        source
            .texels
            .extend(nits(face).chunks_exact(3).map(Vec3::from_slice));
    }
    resample_to_cube(4 * source.side, |direction| {
        source.sample(direction.with_z(-direction.z))
    })
}

/// The cube for a source that has this many pixels around its horizon.
fn resample_to_cube(horizon_pixels: usize, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Cube {
    let side = (horizon_pixels / 4).next_power_of_two().clamp(64, 512);
    // Two samples for each source pixel, so that a small sun is neither missed nor doubled.
    Cube::sampled(side, (horizon_pixels / side).div_ceil(2).max(2), radiance)
}
