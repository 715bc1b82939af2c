//! Diffuse light on a sphere that scatters it below its surface (Penner and Borshukov, "Pre-Integrated Skin
//! Shading", 2011), by Burley's profile (Christensen and Burley, 2015).

use std::f32::consts::PI;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use half::f16;

const SIDE: u32 = 32;
const STEPS: u32 = 192;

/// Across, from the first texel to the last, the light's cosine runs from -1 to 1. Down, `r / (1 + r)` runs from 0
/// towards 1, where `r` is the light's mean way over the sphere's radius. Red is what scattering adds to Lambert's cosine.
pub fn skin_table() -> Vec<u8> {
    let texel = |index: u32| {
        let cosine = (index % SIDE) as f32 / (SIDE - 1) as f32 * 2.0 - 1.0;
        let share = (index / SIDE) as f32 / SIDE as f32;
        [
            if share == 0.0 {
                0.0
            } else {
                scattered(cosine, share / (1.0 - share)) - cosine.max(0.0)
            },
            0.0,
        ]
    };
    let texels = (0..SIDE * SIDE)
        .flat_map(texel)
        .flat_map(|value| f16::from_f32(value).to_le_bytes());
    let shape = TextureShape {
        format: TextureFormat::Rg16Float,
        width: SIDE,
        height: SIDE,
        faces: 1,
    };
    Texture::write(shape, vec![texels.collect()])
}

/// The mean over the whole unit sphere, so that it gives off all the light that it takes.
fn scattered(cosine: f32, mean_way: f32) -> f32 {
    let sine = (1.0 - cosine * cosine).max(0.0).sqrt();
    let falloff = mean_way / 2.5;
    let mut light = 0.0;
    let mut weights = 0.0;
    for cell in 0..STEPS * 32 {
        // A ring's area is as its chord, and the profile falls as one over that.
        let chord = ((cell / 32) as f32 + 0.5) / STEPS as f32 * (24.0 * falloff).min(2.0);
        let weight = libm::expf(-chord / falloff) + libm::expf(-chord / (3.0 * falloff));
        let along = 1.0 - chord * chord / 2.0;
        let turn = ((cell % 32) as f32 + 0.5) / 32.0 * PI;
        light += weight
            * (cosine * along + sine * (1.0 - along * along).max(0.0).sqrt() * libm::cosf(turn))
                .max(0.0);
        weights += weight;
    }
    light / weights
}
