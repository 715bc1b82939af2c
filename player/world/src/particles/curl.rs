//! Curl noise over value noise, after Bridson, Hourihan and Nordenstam, "Curl-Noise for Procedural
//! Fluid Flow" (2007).

use cookhouse_math::curve::cubic_ease;
use cookhouse_math::hash::pcg_hash;
use glam::{IVec3, Vec3};

/// The mean speed of the raw curl, which the result is divided by.
const MEAN_SPEED: f32 = 1.5;

/// The random vector potential at a lattice point. Each component has 10 bits, from -1 to 1.
fn potential(lattice_point: IVec3) -> Vec3 {
    let point = lattice_point.as_uvec3();
    let bits = pcg_hash(
        point
            .x
            .wrapping_add(pcg_hash(point.y.wrapping_add(pcg_hash(point.z)))),
    );
    let components = [0, 10, 20].map(|shift| ((bits >> shift) & 1023) as f32);
    Vec3::from(components) / 512.0 - 1.0
}

/// A velocity field without divergence, with eddies of size 1 and a speed of about 1.
pub(super) fn curl_noise(point: Vec3) -> Vec3 {
    let cell = point.floor().as_ivec3();
    let fraction = point - point.floor();
    let fade = fraction.map(cubic_ease);
    let fade_slope = 6.0 * fraction * (1.0 - fraction);
    let mut curl = Vec3::ZERO;
    for index in 0..8 {
        let corner = IVec3::new(index & 1, (index >> 1) & 1, index >> 2);
        let sign = corner.as_vec3() * 2.0 - 1.0;
        // The corner's weight is the product of these three, so its gradient follows the product
        // rule.
        let weights = 0.5 + sign * (fade - 0.5);
        let other_weights = Vec3::new(
            weights.y * weights.z,
            weights.z * weights.x,
            weights.x * weights.y,
        );
        let weight_gradient = sign * fade_slope * other_weights;
        curl += weight_gradient.cross(potential(cell.wrapping_add(corner)));
    }
    curl / MEAN_SPEED
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn curl_noise_has_no_divergence_and_about_unit_speed() {
        let mut rng = Rng::new(1, 1);
        let mut mean_speed = 0.0;
        for _ in 0..500 {
            // The point stays clear of the cells' borders, where the flow's derivative jumps.
            let mut coordinate = || rng.between([-9.0, 9.0]).floor() + rng.between([0.02, 0.98]);
            let point = Vec3::new(coordinate(), coordinate(), coordinate());
            let mut divergence = 0.0;
            for axis in Vec3::AXES {
                let difference = curl_noise(point + axis * 0.01) - curl_noise(point - axis * 0.01);
                divergence += difference.dot(axis) / 0.02;
            }
            assert!(divergence.abs() < 5e-3);
            mean_speed += curl_noise(point).length() / 500.0;
        }
        assert!((0.9..1.1).contains(&mean_speed), "{mean_speed}");
    }
}
