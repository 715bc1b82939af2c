//! Camera rigs: an anchor that the camera follows, an arm that holds it at a distance, and an aim
//! that it looks at.

use cookhouse_math::curve::catmull_rom;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Names;
use crate::check::{ensure, ensure_all_within, ensure_within};
use crate::lists::{place, places};

/// A spring arm that moves a camera. It follows an anchor that moves, orbits one that stands still,
/// and gives a first-person view if the arm has no length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CameraRig {
    /// The name of the entry that the rig is attached to. Without an anchor or a rail, it stays at
    /// the camera's `position`.
    pub anchor: Option<String>,
    /// In place of an anchor, the points of a Catmull-Rom spline to run along, in the world.
    #[serde(deserialize_with = "places")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<[f64; 3]>"))]
    pub rail: Vec<DVec3>,
    /// The time from one end of the rail to the other, in seconds. A rail that ends where it starts
    /// is a loop.
    pub seconds: f64,
    /// The offset from the anchor to the arm's pivot, as right, up and back. It turns with the
    /// arm's yaw.
    #[serde(deserialize_with = "place")]
    #[cfg_attr(feature = "schema", schemars(with = "[f64; 3]"))]
    pub offset: DVec3,
    /// The length of the arm from the pivot back to the camera, in metres.
    pub arm: f64,
    /// The shortest and the longest arm that the action `zoom` can choose.
    #[serde(deserialize_with = "crate::lists::pair")]
    pub zoom: Option<[f32; 2]>,
    /// The arm's yaw, in degrees to the left of looking along -Z.
    pub yaw: f64,
    /// The arm's pitch, in degrees above the horizon.
    pub pitch: f64,
    /// How fast the actions `look_x` and `look_y` turn the arm, in degrees per second.
    pub turn: f64,
    /// The time by which the pivot lags behind the anchor, and in which a shortened arm grows back,
    /// in seconds.
    pub response: f64,
    /// The radius of the sphere that shortens the arm when it hits an obstacle. 0 turns collision
    /// off.
    pub probe: f64,
    /// The name of an entry to look at, raised by the pivot's height. If absent, the camera looks
    /// along the arm.
    pub aim: Option<String>,
}

impl Default for CameraRig {
    fn default() -> Self {
        Self {
            anchor: None,
            rail: Vec::new(),
            seconds: 10.0,
            offset: DVec3::ZERO,
            arm: 0.0,
            zoom: None,
            yaw: 0.0,
            pitch: 0.0,
            turn: 150.0,
            response: 0.0,
            probe: 0.2,
            aim: None,
        }
    }
}

impl CameraRig {
    pub(super) fn check(&self, names: Names) -> Result<(), String> {
        for name in self.anchor.iter().chain(&self.aim) {
            names.node(name)?;
        }
        ensure(
            self.rail.is_empty() || self.anchor.is_none(),
            "a rig has an `anchor` or a `rail`, not both",
        )?;
        ensure(
            self.rail.len() != 1 && self.rail.iter().all(|point| point.as_vec3().is_finite()),
            "a `rail` has at least 2 finite points",
        )?;
        ensure_within(
            self.seconds,
            0.01..=1e6,
            "a rig's `seconds` must be from 0.01 to 1,000,000",
        )?;
        let [min_zoom, max_zoom] = self.zoom.unwrap_or_default().map(f64::from);
        ensure_all_within(
            &[self.arm, self.offset.length(), min_zoom, max_zoom],
            0.0..=1000.0,
            "`arm`, `offset` and `zoom` must be from 0 to 1,000 metres",
        )?;
        ensure(
            min_zoom <= max_zoom,
            "`zoom` must be the shortest and then the longest arm",
        )?;
        ensure(
            self.yaw.abs() <= 360.0 && self.pitch.abs() <= 89.0,
            "`yaw` must be within ±360, and `pitch` within ±89",
        )?;
        ensure(self.turn.abs() <= 3600.0, "`turn` must be within ±3,600")?;
        ensure_all_within(
            &[self.response, self.probe],
            0.0..=10.0,
            "`response` and `probe` must be from 0 to 10",
        )?;
        Ok(())
    }

    /// Returns the anchor's position after `seconds` on the rail, if the rig has a rail.
    pub fn on_rail(&self, seconds: f64) -> Option<DVec3> {
        if self.rail.len() < 2 {
            return None;
        }
        let last = self.rail.len() as isize - 1;
        let is_closed = self.rail[0] == self.rail[last as usize];
        let laps = seconds / self.seconds;
        let fraction = if is_closed {
            laps.rem_euclid(1.0)
        } else {
            laps.clamp(0.0, 1.0)
        };
        let spline_parameter = last as f64 * fraction;
        let control_points = [-1, 0, 1, 2].map(|offset| {
            let index = spline_parameter as isize + offset;
            let index = if is_closed {
                index.rem_euclid(last)
            } else {
                index.clamp(0, last)
            };
            self.rail[index as usize]
        });
        Some(catmull_rom(control_points, spline_parameter.fract()).position)
    }
}
