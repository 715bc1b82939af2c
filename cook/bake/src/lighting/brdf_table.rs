//! The directional albedo of the specular BRDF, and of the sheen.

use std::f32::consts::PI;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::{Vec2, Vec3};
use half::f16;

use super::ggx;

const SIDE: u32 = 32;
const SAMPLES: u32 = 2048;

/// Returns a texture over the cosine between the view and the normal (across) and the roughness
/// (down), sampled at texel centres. A surface reflects `f0 × red + f90 × green` of a uniform
/// environment, and a white sheen `blue`.
pub fn brdf_table() -> Vec<u8> {
    let center = |index: u32| (index as f32 + 0.5) / SIDE as f32;
    let entry = |cos_view, roughness| {
        specular_albedo(cos_view, roughness)
            .extend(sheen_albedo(cos_view, roughness))
            .extend(0.0)
    };
    let texels = (0..SIDE * SIDE)
        .flat_map(|texel| entry(center(texel % SIDE), center(texel / SIDE)).to_array());
    let shape = TextureShape {
        format: TextureFormat::Rgba16Float,
        width: SIDE,
        height: SIDE,
        faces: 1,
    };
    Texture::write(
        shape,
        vec![
            texels
                .flat_map(|value| f16::from_f32(value).to_le_bytes())
                .collect(),
        ],
    )
}

/// Integrates the specular BRDF, and returns the factors on `f0` and `f90`.
fn specular_albedo(cos_view: f32, roughness: f32) -> Vec2 {
    let alpha = roughness * roughness;
    let view = Vec3::new((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
    let term = |half: Vec3| {
        let view_half = view.dot(half);
        let cos_light = 2.0 * view_half * half.z - cos_view;
        if cos_light <= 0.0 {
            return Vec2::ZERO;
        }
        // Height-correlated Smith masking (Heitz, 2014), as in `shaders/wgsl/shading/brdf.wgsl`.
        let smith_term =
            |cosine: f32| (cosine * cosine * (1.0 - alpha * alpha) + alpha * alpha).sqrt();
        let visibility =
            0.5 / (cos_light * smith_term(cos_view) + cos_view * smith_term(cos_light));
        let fresnel = libm::powf(1.0 - view_half.min(1.0), 5.0);
        Vec2::new(1.0 - fresnel, fresnel) * (4.0 * visibility * cos_light * view_half / half.z)
    };
    ggx::half_vectors(SAMPLES, alpha).map(term).sum::<Vec2>() / SAMPLES as f32
}

/// The integral of `sheen_lobe` in `shaders/wgsl/shading/brdf.wgsl`, over one side of the plane of
/// incidence.
fn sheen_albedo(cos_view: f32, roughness: f32) -> f32 {
    const STEPS: u32 = 48;
    let view = Vec3::new((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
    let power = 1.0 / (roughness * roughness).max(0.01);
    let term = |cell: u32| {
        let midpoint = |step: u32| (step as f32 + 0.5) / STEPS as f32;
        let cos_light = midpoint(cell % STEPS);
        let azimuth = midpoint(cell / STEPS) * PI;
        let across = Vec2::new(libm::cosf(azimuth), libm::sinf(azimuth))
            * (1.0 - cos_light * cos_light).sqrt();
        let cos_half = (view + across.extend(cos_light)).normalize().z;
        let distribution =
            (2.0 + power) * libm::powf((1.0 - cos_half * cos_half).max(0.0), 0.5 * power);
        distribution * cos_light / (4.0 * (cos_light + cos_view - cos_light * cos_view))
    };
    (0..STEPS * STEPS).map(term).sum::<f32>() / (STEPS * STEPS) as f32
}
