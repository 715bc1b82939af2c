//! Diffuse light on a sphere that scatters it below its surface (Penner and Borshukov,
//! "Pre-Integrated Skin Shading", 2011), by Burley's profile (Christensen and Burley, 2015).

use std::f32::consts::PI;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use half::f16;

const SIDE: u32 = 32;
/// The sphere is integrated in rings around the shaded point, each with this many segments.
const RINGS: u32 = 192;
const SEGMENTS: u32 = 32;

/// Returns the table. Along each row, from the first texel to the last, the light's cosine runs
/// from -1 to 1. Down each column, `r / (1 + r)` runs from 0 towards 1, where `r` is the mean free
/// path over the sphere's radius. Red is the amount that scattering adds to Lambert's cosine.
pub fn skin_table() -> Vec<u8> {
    let texel = |index: u32| {
        let cosine = (index % SIDE) as f32 / (SIDE - 1) as f32 * 2.0 - 1.0;
        let v = (index / SIDE) as f32 / SIDE as f32;
        let added = if v == 0.0 {
            0.0
        } else {
            scattered(cosine, v / (1.0 - v)) - cosine.max(0.0)
        };
        [added, 0.0]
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

/// Averages the diffuse light over the whole unit sphere, weighted by the profile, which conserves
/// energy.
fn scattered(cosine: f32, mean_free_path: f32) -> f32 {
    let sine = (1.0 - cosine * cosine).max(0.0).sqrt();
    // This is the length `d` in Burley's profile, `exp(-r / d) + exp(-r / 3d)`.
    let falloff = mean_free_path / 2.5;
    let mut light = 0.0;
    let mut weights = 0.0;
    for ring in 0..RINGS {
        // `chord` is the straight distance from the shaded point to the ring. The ring's area is
        // proportional to it and the profile has a factor of one over it, so both are left out. The
        // rings end at 24 `d`, or at the far side of the sphere.
        let chord = (ring as f32 + 0.5) / RINGS as f32 * (24.0 * falloff).min(2.0);
        let weight = libm::expf(-chord / falloff) + libm::expf(-chord / (3.0 * falloff));
        let cos_ring = 1.0 - chord * chord / 2.0;
        let sin_ring = (1.0 - cos_ring * cos_ring).max(0.0).sqrt();
        for segment in 0..SEGMENTS {
            let azimuth = (segment as f32 + 0.5) / SEGMENTS as f32 * PI;
            let cos_light = cosine * cos_ring + sine * sin_ring * libm::cosf(azimuth);
            light += weight * cos_light.max(0.0);
            weights += weight;
        }
    }
    light / weights
}
