//! Fits linearly transformed cosines to GGX, after Heitz, Dupuy, Hill and Neubelt, "Real-Time
//! Polygonal-Light Shading with Linearly Transformed Cosines" (2016).

use std::f32::consts::PI;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::{Mat3, Vec3};
use half::f16;
use rayon::prelude::*;

use super::ggx;

const SIDE: u32 = 32;
const SAMPLES: u32 = 512;

/// The search for a fit ends after `MAX_ITERATIONS`, or once its relative step size is below
/// `MIN_STEP_SIZE`.
const MAX_ITERATIONS: u32 = 60;
const MIN_STEP_SIZE: f32 = 0.005;

/// This must match `MIN_ROUGHNESS` in `shaders/wgsl/shading/brdf.wgsl`.
const MIN_ROUGHNESS: f32 = 0.045;

/// Returns a texture over √(1 - N·V) (across) and the roughness (down), sampled at texel centres.
///
/// Each texel holds the inverse LTC matrix, which maps the GGX lobe back to a clamped cosine. The
/// normal is along Z and the eye is towards +X. The lobe is symmetric in Y, so four elements are
/// zero. The matrix is scaled to make its middle element 1, which changes no direction. The red,
/// green, blue and alpha channels hold the other four:
///
/// ```text
/// | r 0 g |
/// | 0 1 0 |
/// | b 0 a |
/// ```
pub fn ltc_table() -> Vec<u8> {
    let center = |index: u32| (index as f32 + 0.5) / SIDE as f32;
    // At an alpha of 1 the GGX distribution is constant, so its half vectors are distributed as a
    // cosine.
    let cosine_samples: Vec<Vec3> = ggx::half_vectors(SAMPLES, 1.0).collect();
    let row = |row: u32| {
        let alpha = center(row).max(MIN_ROUGHNESS) * center(row).max(MIN_ROUGHNESS);
        // Each fit starts from the neighbouring texel's result, which also keeps the table smooth.
        let mut fit = Vec3::new(1.0, 1.0, 0.0) * (2.0 * alpha).min(1.0);
        let texel = |column: u32| {
            let lobe = Lobe::new(1.0 - center(column) * center(column), alpha);
            fit = minimize(fit, |fit| lobe.fit_error(fit, &cosine_samples));
            let inverse = lobe.matrix(fit).inverse();
            [
                inverse.x_axis.x,
                inverse.z_axis.x,
                inverse.x_axis.z,
                inverse.z_axis.z,
            ]
            .map(|element| element / inverse.y_axis.y)
        };
        (0..SIDE)
            .flat_map(texel)
            .flat_map(|value| f16::from_f32(value).to_le_bytes())
            .collect::<Vec<_>>()
    };
    let shape = TextureShape {
        format: TextureFormat::Rgba16Float,
        width: SIDE,
        height: SIDE,
        faces: 1,
    };
    Texture::write(
        shape,
        vec![(0..SIDE).into_par_iter().flat_map_iter(row).collect()],
    )
}

/// Minimises `cost` by a compass search over two widths (X and Y) and a skew (Z).
fn minimize(mut best: Vec3, cost: impl Fn(Vec3) -> f64) -> Vec3 {
    let mut best_cost = cost(best);
    let mut step_size = 0.2;
    for _ in 0..MAX_ITERATIONS {
        // Each step is relative to the lobe's width. The skew may be zero or negative, and acts
        // along the same tangent as the X width, so it takes that width as its scale.
        let sizes = Vec3::new(best.x, best.y, best.x) * step_size;
        let candidates = Vec3::AXES
            .into_iter()
            .flat_map(|axis| [best + axis * sizes, best - axis * sizes]);
        let scored = candidates.map(|candidate| (cost(candidate), candidate));
        match scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((candidate_cost, candidate)) if candidate_cost < best_cost => {
                best_cost = candidate_cost;
                best = candidate;
            }
            _ if step_size < MIN_STEP_SIZE => break,
            _ => step_size /= 2.0,
        }
    }
    best
}

/// The cosine-weighted GGX BRDF for one view direction.
struct Lobe {
    view: Vec3,
    alpha: f32,
    /// The directions of light, importance-sampled from the lobe.
    directions: Vec<Vec3>,
    albedo: f32,
    mean_direction: Vec3,
}

impl Lobe {
    fn new(cos_view: f32, alpha: f32) -> Self {
        let view = Vec3::new((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
        let facets = ggx::half_vectors(SAMPLES, alpha).filter(|half| half.dot(view) > 0.0);
        let mut lobe = Self {
            view,
            alpha,
            directions: facets.map(|half| (-view).reflect(half)).collect(),
            albedo: 0.0,
            mean_direction: Vec3::ZERO,
        };
        for &light in &lobe.directions {
            let (value, density) = lobe.evaluate(light);
            lobe.albedo += value / density / SAMPLES as f32;
            lobe.mean_direction += light * (value / density);
        }
        Self {
            mean_direction: lobe.mean_direction.with_y(0.0).normalize(),
            ..lobe
        }
    }

    /// Returns the lobe's value towards `light`, and the density of [`Self::directions`] there.
    fn evaluate(&self, light: Vec3) -> (f32, f32) {
        let half = (self.view + light).normalize_or(Vec3::Z);
        let alpha_squared = self.alpha * self.alpha;
        let denominator = half.truncate().length_squared() + half.z * half.z * alpha_squared;
        let distribution = alpha_squared / (PI * denominator * denominator);
        let smith_term =
            |cosine: f32| (cosine * cosine * (1.0 - alpha_squared) + alpha_squared).sqrt();
        let cos_light = light.z.max(0.0);
        let visibility =
            0.5 / (cos_light * smith_term(self.view.z) + self.view.z * smith_term(cos_light));
        (
            distribution * visibility * cos_light,
            (distribution * half.z / (4.0 * half.dot(self.view))).max(1e-12),
        )
    }

    /// Returns the transform of the cosine lobe for two widths and a skew.
    fn matrix(&self, fit: Vec3) -> Mat3 {
        let tangent = Vec3::new(self.mean_direction.z, 0.0, -self.mean_direction.x);
        Mat3::from_cols(
            tangent * fit.x,
            Vec3::Y * fit.y,
            self.mean_direction + tangent * fit.z,
        )
    }

    /// Integrates the squared difference between the fit and the lobe, with samples from both.
    fn fit_error(&self, fit: Vec3, cosine_samples: &[Vec3]) -> f64 {
        let matrix = self.matrix(fit);
        let inverse = matrix.inverse();
        let term = |light: Vec3| {
            let untransformed = inverse * light;
            let (value, density) = self.evaluate(light);
            let length_squared = untransformed.length_squared();
            // The fit's density is the cosine's, z / (π length), times the Jacobian of the
            // transform, det(inverse) / length³. The determinant of `matrix` is `fit.x * fit.y`.
            let fitted =
                untransformed.z.max(0.0) / (PI * fit.x * fit.y * length_squared * length_squared);
            let difference = f64::from(value / self.albedo - fitted);
            // Dividing by the sum of both sampling densities is the balance heuristic of multiple
            // importance sampling.
            difference * difference / f64::from(density + fitted)
        };
        cosine_samples
            .iter()
            .map(|&sample| (matrix * sample).normalize())
            .chain(self.directions.iter().copied())
            .map(term)
            .sum()
    }
}
