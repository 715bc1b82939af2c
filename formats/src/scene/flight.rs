//! A node that flies along a closed curve.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Transform;

/// A closed Catmull-Rom spline that a node follows, with its -Z along the way and no roll.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flight {
    /// The points that it passes at even times, in its parent's space.
    pub points: Vec<DVec3>,
    /// The time of one round.
    pub seconds: f64,
}

impl Flight {
    /// Says what is wrong with a flight that cannot be flown.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.points.len() < 3 || !self.points.iter().all(|point| point.as_vec3().is_finite()) {
            return Err("a `path` needs at least 3 points");
        }
        if (1e-3..=1e9).contains(&self.seconds) {
            Ok(())
        } else {
            Err("`seconds` is from 0.001 to 1,000,000,000")
        }
    }

    /// The node's transform at `time`.
    ///
    /// # Panics
    /// If the flight has no points.
    pub fn at(&self, time: f64) -> Transform {
        let count = self.points.len();
        let along = (time / self.seconds).rem_euclid(1.0) * count as f64;
        let [a, b, c, d] = [count - 1, 0, 1, 2].map(|i| self.points[(along as usize + i) % count]);
        let t = along.fract();
        let (point, heading) = catmull_rom([a, b, c, d], t);
        Transform::looking(point, heading)
    }
}

/// The point at `t` of the way from the second point to the third, and the curve's derivative there.
pub(crate) fn catmull_rom<V>([a, b, c, d]: [V; 4], t: f64) -> (V, V)
where
    V: Copy + Add<Output = V> + Sub<Output = V> + Mul<f64, Output = V>,
{
    let slope = (c - a) * 0.5;
    let bend = a - b * 2.5 + c * 2.0 - d * 0.5;
    let twist = (d - a) * 0.5 + (b - c) * 1.5;
    (
        b + (slope + (bend + twist * t) * t) * t,
        slope + (bend * 2.0 + twist * 3.0 * t) * t,
    )
}
