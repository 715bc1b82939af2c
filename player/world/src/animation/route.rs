//! Steers a character from waypoint to waypoint.

use cookhouse_formats::animation::Waypoint;
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// Metres a second in each second, and radians a second.
const ACCELERATION: f64 = 4.0;
const TURNING: f64 = 4.0;

/// The metres from a waypoint at which it has arrived, however slow it is.
const NEAR: f64 = 0.03;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Route {
    pub(super) next: usize,
    /// The seconds that it has yet to stand.
    pub(super) waits: f64,
    pub(super) speed: f64,
}

impl Route {
    /// Sets the speed, and returns the radians to turn about Y and the waypoint that it has just come to, if any.
    /// `heading` is shorter than 1 while the character is not all in states that travel.
    pub(super) fn steer<'a>(
        &mut self,
        waypoints: &'a [Waypoint],
        (here, heading): (DVec2, DVec2),
        moving_at: f64,
        seconds: f64,
    ) -> (f64, Option<&'a Waypoint>) {
        let goal = &waypoints[self.next];
        let is_only = waypoints.len() == 1;
        let way = goal.to - here;
        let stops = goal.wait > 0.0 || is_only;
        let mut wanted = 0.0;
        let mut yaw = 0.0;
        let mut reached = None;
        if self.waits > 0.0 {
            self.waits -= seconds;
        } else if way.length() <= NEAR.max(moving_at * if stops { seconds } else { 1.0 / TURNING })
        {
            self.next = (self.next + 1) % waypoints.len();
            reached = Some(goal);
            self.waits = if is_only { f64::MAX } else { goal.wait };
            wanted = if stops { 0.0 } else { self.speed };
        } else {
            // X and Z, seen from above, turn the other way from angles about Y.
            let angle = heading
                .try_normalize()
                .map_or(0.0, |heading| -heading.angle_to(way));
            yaw = angle.clamp(-TURNING * seconds, TURNING * seconds) * heading.length().min(1.0);
            // Slow enough for its turning circle to pass through the waypoint, and to stop there.
            let circling = TURNING * way.length() / (2.0 * angle.abs().min(1.5).sin()).max(1e-6);
            let braking = if stops {
                (1.6 * ACCELERATION * way.length()).sqrt()
            } else {
                f64::INFINITY
            };
            wanted = goal.speed.min(circling).min(braking);
        }
        self.speed += (wanted - self.speed).clamp(-ACCELERATION * seconds, ACCELERATION * seconds);
        (yaw, reached)
    }
}
