//! Fills the holes in a field of heights with a membrane: a solution of Laplace's equation that
//! meets their rims.
//!
//! It is found by cascadic multigrid, so a hole costs time in proportion to its area.

use glam::IVec2;

use super::plane::Plane;

/// The number of Gauss-Seidel sweeps at each level.
const SWEEPS: usize = 32;

/// Replaces each NaN. At least one sample must be a number.
pub(super) fn fill(plane: &mut Plane<f32>) {
    let holes: Vec<u32> = (0..)
        .zip(&plane.values)
        .filter(|(_, height)| height.is_nan())
        .map(|(sample, _)| sample)
        .collect();
    if holes.is_empty() {
        return;
    }
    // The mean of a partly known square of four samples lies off its centre, which would tilt the
    // membrane. Such squares are therefore used only if no square is wholly known.
    let mut coarse = halved(plane, 4);
    if coarse.values.iter().all(|height| height.is_nan()) {
        coarse = halved(plane, 1);
    }
    fill(&mut coarse);
    let width = plane.size.x;
    let sample_at = |index: u32| IVec2::new((index % width) as i32, (index / width) as i32);
    for &hole in &holes {
        plane.values[hole as usize] = coarse.bilinear((sample_at(hole).as_dvec2() - 0.5) / 2.0);
    }
    for _ in 0..SWEEPS {
        for &hole in &holes {
            let sample = sample_at(hole);
            let neighbours = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y]
                .map(|step| plane.get(sample + step));
            plane.values[hole as usize] = neighbours.iter().sum::<f32>() / 4.0;
        }
    }
}

/// The mean of the known samples in each square of four, or NaN if there are fewer than
/// `min_known`.
fn halved(plane: &Plane<f32>, min_known: usize) -> Plane<f32> {
    Plane::from_fn((plane.size + 1) / 2, |square| {
        let heights = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|corner| plane.get(square * 2 + corner));
        let known = heights.iter().filter(|height| !height.is_nan());
        let count = known.clone().count();
        if count < min_known {
            f32::NAN
        } else {
            known.sum::<f32>() / count as f32
        }
    })
}
