//! A node that flies along a closed curve.

use cookhouse_math::curve::catmull_rom;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Transform;

/// A closed Catmull-Rom spline that a node follows, with its -Z in the direction of travel and no
/// roll.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlightPath {
    /// The points that the node passes at equal intervals of time, in its parent's space.
    pub points: Vec<DVec3>,
    /// The time of one lap, in seconds.
    pub seconds: f64,
}

impl FlightPath {
    /// Checks the points and the lap time.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.points.len() < 3 || !self.points.iter().all(|point| point.as_vec3().is_finite()) {
            return Err("a `path` needs at least 3 points");
        }
        if (1e-3..=1e9).contains(&self.seconds) {
            Ok(())
        } else {
            Err("`seconds` must be from 0.001 to 1,000,000,000")
        }
    }

    /// The node's transform at `time`.
    ///
    /// # Panics
    /// If the flight has no points.
    pub fn at(&self, time: f64) -> Transform {
        let count = self.points.len();
        let spline_parameter = (time / self.seconds).rem_euclid(1.0) * count as f64;
        // Modulo `count`, an offset of `count - 1` is the point before the current one.
        let control_points = [count - 1, 0, 1, 2]
            .map(|offset| self.points[(spline_parameter as usize + offset) % count]);
        let point = catmull_rom(control_points, spline_parameter.fract());
        Transform::looking_to(point.position, point.tangent)
    }
}
