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
pub use panels::{Panel, fit_panels};
pub use skin_table::skin_table;
pub use studio::studio;

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::decode::{decode, decoders, holds_floats};
use crate::{BakeError, Recipe};
use cube::Cube;

/// The recipe of [`environment`].
pub const RECIPE: Recipe = Recipe { name: "environment", version: 2, tools: decoders!() };

/// Brighter values are clipped, so that sums over the sphere stay finite.
const MAX_NITS: f32 = 1e12;

/// Builds a prefiltered cube map from an equirectangular image: its centre lies at +X and its right
/// quarter at +Z. Float files are in nits; integer files are sRGB, with white at 1 nit.
pub fn environment(file: &[u8]) -> Result<Vec<u8>, BakeError> {
    let image = decode(file)?;
    let (width, height) = (image.width() as usize, image.height() as usize);
    let is_linear = holds_floats(&image);
    let mut pixels = image.into_rgb32f().into_raw();
    for value in &mut pixels {
        let light = if is_linear { *value } else { crate::texture::srgb_to_linear(f64::from(*value) * 255.0) };
        *value = if light > 0.0 { light.min(MAX_NITS) } else { 0.0 };
    }
    let pixel = |x: usize, y: usize| Vec3::from_slice(&pixels[(y.min(height - 1) * width + x % width) * 3..]);
    let radiance = |direction: Vec3| {
        let x = (libm::atan2f(direction.z, direction.x) / TAU + 1.5) * width as f32 - 0.5;
        let y = (libm::acosf(direction.y.clamp(-1.0, 1.0)) / PI * height as f32 - 0.5).max(0.0);
        cube::bilinear(x, y, pixel)
    };
    let side = (width / 4).next_power_of_two().clamp(64, 512);
    // Two samples for each source pixel, so that a small sun is neither missed nor doubled.
    Ok(prefilter::prefilter(Cube::sampled(side, (width / side).div_ceil(2).max(2), radiance)))
}
