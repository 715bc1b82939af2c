//! Camera rigs: an anchor, an arm and an aim.

use cookhouse_math::curve::catmull_rom;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Names, need};
use crate::lists::{place, places};

/// Moves a camera. It follows if its anchor moves, orbits if that stands still, and is first person with no arm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CameraRig {
    /// The entry that it hangs from. Without one or a rail, that is the camera's own `position`.
    pub anchor: Option<String>,
    /// Or the points of a Catmull-Rom spline that the anchor runs along, in the world.
    #[serde(deserialize_with = "places")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<[f64; 3]>"))]
    pub rail: Vec<DVec3>,
    /// What the rail takes from end to end. A rail that ends where it starts is run round and round.
    pub seconds: f64,
    /// From the anchor to the arm's pivot: to the right, up and back, as the arm's yaw has it.
    #[serde(deserialize_with = "place")]
    #[cfg_attr(feature = "schema", schemars(with = "[f64; 3]"))]
    pub offset: DVec3,
    /// The metres from the pivot back to the eye.
    pub arm: f64,
    /// The shortest and the longest that the action `zoom` makes it.
    #[serde(deserialize_with = "crate::lists::pair")]
    pub zoom: Option<[f32; 2]>,
    /// Degrees to the left of looking along -Z.
    pub yaw: f64,
    /// Degrees above the horizon.
    pub pitch: f64,
    /// The degrees a second that the actions `look_x` and `look_y` turn it by.
    pub turn: f64,
    /// The seconds by which the pivot lags, and in which the arm grows back.
    pub response: f64,
    /// The radius of the ball that shortens the arm where something is in its way; none at 0.
    pub probe: f64,
    /// The entry that it looks at, at the pivot's height above that. Without one it looks along the arm.
    pub aim: Option<String>,
}

impl Default for CameraRig {
    fn default() -> Self {
        let (anchor, rail, offset, zoom, aim) = Default::default();
        Self {
            anchor,
            rail,
            seconds: 10.0,
            offset,
            arm: 0.0,
            zoom,
            yaw: 0.0,
            pitch: 0.0,
            turn: 150.0,
            response: 0.0,
            probe: 0.2,
            aim,
        }
    }
}

impl CameraRig {
    pub(super) fn check(&self, names: Names) -> Result<(), String> {
        for name in self.anchor.iter().chain(&self.aim) {
            names.node(name).map(drop)?;
        }
        need(
            self.rail.is_empty() || self.anchor.is_none(),
            "a rig has an `anchor` or a `rail`, not both",
        )?;
        need(
            self.rail.len() != 1 && self.rail.iter().all(|point| point.as_vec3().is_finite()),
            "a `rail` has at least 2 finite points",
        )?;
        need(
            (0.01..=1e6).contains(&self.seconds),
            "a rig's `seconds` is from 0.01 to 1,000,000",
        )?;
        let lengths = [self.arm, self.offset.length()]
            .into_iter()
            .chain(self.zoom.into_iter().flatten().map(f64::from));
        need(
            lengths.into_iter().all(|own| (0.0..=1000.0).contains(&own)),
            "`arm`, `offset` and `zoom` are from 0 to 1,000 metres",
        )?;
        need(
            self.zoom.is_none_or(|[least, most]| least <= most),
            "`zoom` is the shortest and then the longest arm",
        )?;
        need(
            self.yaw.abs() <= 360.0 && self.pitch.abs() <= 89.0,
            "`yaw` is within ±360, and `pitch` within ±89",
        )?;
        need(self.turn.abs() <= 3600.0, "`turn` is within ±3,600")?;
        need(
            [self.response, self.probe]
                .iter()
                .all(|own| (0.0..=10.0).contains(own)),
            "`response` and `probe` are from 0 to 10",
        )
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
        let progress = last as f64 * fraction;
        let control_points = [-1, 0, 1, 2].map(|offset| {
            let index = progress as isize + offset;
            let index = if is_closed {
                index.rem_euclid(last)
            } else {
                index.clamp(0, last)
            };
            self.rail[index as usize]
        });
        Some(catmull_rom(control_points, progress.fract()).position)
    }
}
