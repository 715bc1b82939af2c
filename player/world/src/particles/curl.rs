//! Bridson, Hourihan and Nordenstam, "Curl-Noise for Procedural Fluid Flow" (2007), over value noise.

use glam::{IVec3, Vec3};

use crate::random::hash;

/// A flow without divergence, with eddies of size 1 and a speed of about 1.
pub(super) fn curl(point: Vec3) -> Vec3 {
    let first = point.floor().as_ivec3();
    let within = point - point.floor();
    let fade = within * within * (3.0 - 2.0 * within);
    let slope = 6.0 * within * (1.0 - within);
    let corner = |index: i32| {
        let side = IVec3::new(index & 1, index >> 1 & 1, index >> 2);
        let cell = first.wrapping_add(side).as_uvec3();
        let bits = hash(cell.x.wrapping_add(hash(cell.y.wrapping_add(hash(cell.z)))));
        let potential =
            Vec3::from([0, 10, 20].map(|shift| (bits >> shift & 1023) as f32)) / 512.0 - 1.0;
        let sign = side.as_vec3() * 2.0 - 1.0;
        let weights = 0.5 + sign * (fade - 0.5);
        let others = Vec3::new(
            weights.y * weights.z,
            weights.z * weights.x,
            weights.x * weights.y,
        );
        (sign * slope * others).cross(potential)
    };
    (0..8).map(corner).sum::<Vec3>() / 1.5
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Draws;

    #[test]
    fn the_flow_has_no_divergence_and_about_unit_speed() {
        let mut draws = Draws::new(1, 1);
        let mut speeds = 0.0;
        for _ in 0..500 {
            // Within a cell, as the flow's slope steps between cells.
            let point = Vec3::from(
                [(); 3].map(|()| draws.between([-9.0, 9.0]).floor() + draws.between([0.02, 0.98])),
            );
            let along = |axis: Vec3| {
                (curl(point + axis * 0.01) - curl(point - axis * 0.01)).dot(axis) / 0.02
            };
            assert!(Vec3::AXES.map(along).iter().sum::<f32>().abs() < 5e-3);
            speeds += curl(point).length() / 500.0;
        }
        assert!((0.9..1.1).contains(&speeds), "{speeds}");
    }
}
