//! Conversions from the conventions of other formats to the model's.

use glam::{Affine2, DAffine2, DAffine3, DMat3, DVec2, DVec3};

/// Turns a scene with +Z up and -Y to the front into one with +Y up and +Z to the front.
pub(crate) const Z_UP_TO_Y_UP: DAffine3 = DAffine3 {
    matrix3: DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
    translation: DVec3::ZERO,
};

/// Converts between texture coordinates that start at the image's bottom left and at its top left.
const FLIP_V: DAffine2 = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y);

/// Converts a texture coordinate that starts at the image's bottom left.
pub(crate) fn flip_uv(u: f64, v: f64) -> [f32; 2] {
    [u as f32, (1.0 - v) as f32]
}

/// Converts a transform of texture coordinates that start at the image's bottom left.
pub(crate) fn flip_uv_transform(transform: DAffine2) -> Affine2 {
    let flipped = FLIP_V * transform * FLIP_V;
    Affine2::from_cols_array(&flipped.to_cols_array().map(|value| value as f32))
}
