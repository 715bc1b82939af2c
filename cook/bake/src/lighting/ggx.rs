//! The GGX distribution (Walter and others, 2007), around +Z.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

/// The density of microfacet normals at this cosine from the surface's normal.
pub(super) fn distribution(cos_half: f32, alpha: f32) -> f32 {
    let denominator = cos_half * cos_half * (alpha * alpha - 1.0) + 1.0;
    alpha * alpha / (PI * denominator * denominator)
}

/// `count` microfacet normals on a Hammersley set, with density `distribution × cosine`.
pub(super) fn half_vectors(count: u32, alpha: f32) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |i| {
        let u = (i as f32 + 0.5) / count as f32;
        // Reversing the bits and dividing by 2^32 gives the radical inverse in base 2.
        let azimuth_turns = i.reverse_bits() as f32 / 4_294_967_296.0;
        let cos_squared = (1.0 - u) / (1.0 + (alpha * alpha - 1.0) * u);
        let sin = (1.0 - cos_squared).max(0.0).sqrt();
        Vec3::new(
            sin * libm::cosf(TAU * azimuth_turns),
            sin * libm::sinf(TAU * azimuth_turns),
            cos_squared.sqrt(),
        )
    })
}
