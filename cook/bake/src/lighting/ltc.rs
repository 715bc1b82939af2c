//! Fits linearly transformed cosines to GGX, after Heitz, Dupuy, Hill and Neubelt, "Real-Time Polygonal-Light
//! Shading with Linearly Transformed Cosines" (2016).

use std::f32::consts::PI;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::{Mat3, Vec3};
use half::f16;
use rayon::prelude::*;

use super::ggx;

const SIDE: u32 = 32;
const SAMPLES: u32 = 512;

/// `MIN_ROUGHNESS` in `shaders/wgsl/shading/brdf.wgsl`.
const MIN_ROUGHNESS: f32 = 0.045;

/// A texture over √(1 - the view's cosine) (across) and the roughness (down), sampled at texel centres. With the
/// normal along Z and the eye towards +X, the lobe is a cosine's after (x, y, z) becomes (r x + g z, y, b x + a z).
pub fn ltc_table() -> Vec<u8> {
    let center = |index: u32| (index as f32 + 0.5) / SIDE as f32;
    let cosines: Vec<Vec3> = ggx::half_vectors(SAMPLES, 1.0).collect();
    let row = |row: u32| {
        let alpha = center(row).max(MIN_ROUGHNESS) * center(row).max(MIN_ROUGHNESS);
        // Each fit starts from its neighbour's, which also keeps the table smooth.
        let mut shape = Vec3::new(1.0, 1.0, 0.0) * (2.0 * alpha).min(1.0);
        let texel = |column: u32| {
            let lobe = Lobe::new(1.0 - center(column) * center(column), alpha);
            shape = descend(shape, |shape| lobe.misfit(shape, &cosines));
            let inverse = lobe.matrix(shape).inverse();
            [
                inverse.x_axis.x,
                inverse.z_axis.x,
                inverse.x_axis.z,
                inverse.z_axis.z,
            ]
            .map(|own| own / inverse.y_axis.y)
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

/// A compass search over two widths and a skew.
fn descend(mut best: Vec3, cost: impl Fn(Vec3) -> f64) -> Vec3 {
    let mut least = cost(best);
    let mut step = 0.2;
    for _ in 0..60 {
        let sizes = Vec3::new(best.x, best.y, best.x) * step;
        let tries = Vec3::AXES
            .into_iter()
            .flat_map(|axis| [best + axis * sizes, best - axis * sizes]);
        match tries
            .map(|own| (cost(own), own))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|own| own.0 < least)
        {
            Some(better) => (least, best) = better,
            None if step < 0.005 => break,
            None => step /= 2.0,
        }
    }
    best
}

/// GGX times the light's cosine, for one view.
struct Lobe {
    view: Vec3,
    alpha: f32,
    directions: Vec<Vec3>,
    albedo: f32,
    mean: Vec3,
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
            mean: Vec3::ZERO,
        };
        for &light in &lobe.directions {
            let (value, density) = lobe.at(light);
            lobe.albedo += value / density / SAMPLES as f32;
            lobe.mean += light * (value / density);
        }
        Self {
            mean: lobe.mean.with_y(0.0).normalize(),
            ..lobe
        }
    }

    /// Its value, and the density of [`Self::directions`].
    fn at(&self, light: Vec3) -> (f32, f32) {
        let half = (self.view + light).normalize_or(Vec3::Z);
        let squared = self.alpha * self.alpha;
        let spread = half.truncate().length_squared() + half.z * half.z * squared;
        let distribution = squared / (PI * spread * spread);
        let stretch = |cosine: f32| (cosine * cosine * (1.0 - squared) + squared).sqrt();
        let cos_light = light.z.max(0.0);
        let visibility =
            0.5 / (cos_light * stretch(self.view.z) + self.view.z * stretch(cos_light));
        (
            distribution * visibility * cos_light,
            (distribution * half.z / (4.0 * half.dot(self.view))).max(1e-12),
        )
    }

    fn matrix(&self, shape: Vec3) -> Mat3 {
        let across = Vec3::new(self.mean.z, 0.0, -self.mean.x);
        Mat3::from_cols(
            across * shape.x,
            Vec3::Y * shape.y,
            self.mean + across * shape.z,
        )
    }

    /// The integral of the squared difference, from samples of both.
    fn misfit(&self, shape: Vec3, cosines: &[Vec3]) -> f64 {
        let matrix = self.matrix(shape);
        let inverse = self.matrix(shape).inverse();
        let term = |light: Vec3| {
            let original = inverse * light;
            let (value, density) = self.at(light);
            let squared = original.length_squared();
            let fitted = original.z.max(0.0) / (PI * shape.x * shape.y * squared * squared);
            let difference = f64::from(value / self.albedo - fitted);
            difference * difference / f64::from(density + fitted)
        };
        cosines
            .iter()
            .map(|&own| (matrix * own).normalize())
            .chain(self.directions.iter().copied())
            .map(term)
            .sum()
    }
}
