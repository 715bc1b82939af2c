//! A reference value and a measurement that the tests of shading and exposure share.

use cookhouse_fixtures::Folder;

use crate::stage::render_scene;

/// Returns the fraction of head-on light that single-scattering GGX loses to masking.
pub(crate) fn ggx_energy_loss(roughness: f32) -> f32 {
    const STEPS: u32 = 4000;
    let alpha_squared = roughness.powi(4);
    let mut reflected = 0.0;
    for step in 0..STEPS {
        // Sample a microfacet by inverting the distribution, and apply Smith's masking to the
        // reflected ray.
        let quantile = (step as f32 + 0.5) / STEPS as f32;
        // The reflected ray's cosine is 2 cos²θ - 1, where θ is the microfacet's tilt.
        let cosine =
            (2.0 * (1.0 - quantile) / (1.0 + (alpha_squared - 1.0) * quantile) - 1.0).max(0.0);
        reflected += 2.0 * cosine
            / (cosine + (cosine * cosine * (1.0 - alpha_squared) + alpha_squared).sqrt());
    }
    1.0 - reflected / STEPS as f32
}

/// Returns the 8-bit sRGB value that a uniform sky of `nits` has in the picture, under these
/// settings.
pub(crate) fn sky_srgb_value(nits: f32, settings: &str) -> u8 {
    let sky = format!("environment.intensity = {nits}");
    render_scene(&Folder::default(), &[&sky, "[player]", settings]).picture[0][1]
}
