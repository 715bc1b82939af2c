//! Decides the scale that collision shapes are baked at.
//!
//! The player can enlarge a shape uniformly, but cannot mirror, stretch or shear it.

use anyhow::{Result, ensure};
use cookhouse_formats::scene::Body;
use glam::{DAffine3, DMat3};

/// A placed scene keeps the shapes that were baked for scale 1 while its uniform scale is below
/// this. From here on they would be too coarse.
const MAX_SHARED_SCALE: f64 = 2.0;

/// Splits a transform's scale into the part that is baked, and a factor from 1 to 2 that the player applies.
///
/// A uniform scale is baked as a power of two, and any other is rounded, so that placements that differ
/// only in rotation share a shape.
pub(crate) fn split_scale(to_world: &DAffine3) -> (DMat3, f32) {
    const UNIFORM_TOLERANCE: f64 = 1e-6;
    const ZERO_TOLERANCE: f64 = 1e-9;
    let (_, matrix) = Body::split_rotation(to_world);
    let round_to_f32 = |value: f64| f64::from(value as f32);
    let scale = round_to_f32(matrix.x_axis.x);
    if matrix.abs_diff_eq(DMat3::IDENTITY * scale, scale * UNIFORM_TOLERANCE) {
        // Infinity has exactly the exponent's bits set. Masking with them clears the mantissa,
        // which rounds the scale down to a power of two.
        let power_of_two = f64::from_bits(scale.to_bits() & f64::INFINITY.to_bits());
        return (
            DMat3::IDENTITY * power_of_two,
            (scale / power_of_two) as f32,
        );
    }
    let rounded = matrix.to_cols_array().map(|value| {
        if value.abs() < scale * ZERO_TOLERANCE {
            0.0
        } else {
            round_to_f32(value)
        }
    });
    (DMat3::from_cols_array(&rounded), 1.0)
}

fn is_uniform(scale: DMat3) -> bool {
    scale == DMat3::IDENTITY * scale.x_axis.x
}

/// The scale to bake into the bodies of a scene that is placed at each of these transforms.
pub(super) fn scale_of_placed_scene(transforms: impl Iterator<Item = DAffine3>) -> Result<DMat3> {
    let mut largest_uniform = 1.0;
    let mut stretch = None;
    for to_world in transforms {
        ensure!(
            to_world.matrix3.determinant().is_normal(),
            "a scene that has bodies cannot have a scale of 0"
        );
        let (baked, _) = split_scale(&to_world);
        if is_uniform(baked) {
            largest_uniform = baked.x_axis.x.max(largest_uniform);
        } else {
            ensure!(
                *stretch.get_or_insert(baked) == baked,
                "a scene that has bodies cannot be scattered under an uneven scale"
            );
        }
    }
    if largest_uniform < MAX_SHARED_SCALE {
        largest_uniform = 1.0;
    }
    Ok(stretch.unwrap_or(DMat3::IDENTITY * largest_uniform))
}

/// The qualifier that names a baked scale, unless there is none to bake.
pub(crate) fn scale_qualifier(scale: DMat3) -> Option<String> {
    if scale == DMat3::IDENTITY {
        return None;
    }
    let diagonal = [scale.x_axis.x, scale.y_axis.y, scale.z_axis.z];
    let numbers = if is_uniform(scale) {
        vec![scale.x_axis.x]
    } else if scale == DMat3::from_diagonal(diagonal.into()) {
        diagonal.into()
    } else {
        scale.to_cols_array().into()
    };
    let numbers: Vec<String> = numbers
        .iter()
        .map(|&number| (number as f32).to_string())
        .collect();
    Some(format!("scale={}", numbers.join(",")))
}
