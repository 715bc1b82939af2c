//! Steers a character from waypoint to waypoint.

use cookhouse_formats::animation::Waypoint;
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// How fast a character speeds up and slows down, in metres per second squared.
const ACCELERATION: f64 = 4.0;

/// How fast a character turns, in radians per second.
const TURN_RATE: f64 = 4.0;

/// A character within this many metres of a waypoint has arrived, however slowly it moves.
const MIN_ARRIVAL_RADIUS: f64 = 0.03;

/// The speed that can stop within a distance d is √(2ad). Using less than 2 leaves a margin.
const BRAKING_FACTOR: f64 = 1.6;

/// The angle to the waypoint is clamped to this many radians when the turning circle is computed.
const MAX_TURN_ANGLE: f64 = 1.5;

/// A character's progress along its route.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct RouteFollower {
    /// The index of the waypoint that the character is heading for.
    pub(super) next: usize,
    /// The seconds left to wait at the waypoint that was last reached.
    #[serde(rename = "waits")]
    pub(super) wait_seconds: f64,
    /// The character's current speed, in metres per second.
    pub(super) speed: f64,
}

/// The result of one step of steering.
pub(super) struct Steering<'a> {
    /// How far to turn about Y, in radians.
    pub(super) yaw: f64,
    /// The waypoint that the character has just arrived at, if any.
    pub(super) reached: Option<&'a Waypoint>,
}

impl RouteFollower {
    /// Updates the speed, and returns how to turn. `position` and `heading` are X and Z. The
    /// heading is shorter than 1 while part of the pose comes from states that do not move the
    /// character.
    pub(super) fn steer<'a>(
        &mut self,
        waypoints: &'a [Waypoint],
        position: DVec2,
        heading: DVec2,
        current_speed: f64,
        seconds: f64,
    ) -> Steering<'a> {
        let waypoint = &waypoints[self.next];
        let is_only_waypoint = waypoints.len() == 1;
        let stops_there = waypoint.wait > 0.0 || is_only_waypoint;
        let to_waypoint = waypoint.to - position;
        let distance = to_waypoint.length();
        // A character that will not stop at the waypoint begins to turn one turning radius before
        // it.
        let lookahead_seconds = if stops_there {
            seconds
        } else {
            1.0 / TURN_RATE
        };
        let arrival_radius = MIN_ARRIVAL_RADIUS.max(current_speed * lookahead_seconds);

        let mut steering = Steering {
            yaw: 0.0,
            reached: None,
        };
        let target_speed = if self.wait_seconds > 0.0 {
            self.wait_seconds -= seconds;
            0.0
        } else if distance <= arrival_radius {
            self.next = (self.next + 1) % waypoints.len();
            self.wait_seconds = if is_only_waypoint {
                f64::MAX
            } else {
                waypoint.wait
            };
            steering.reached = Some(waypoint);
            if stops_there { 0.0 } else { self.speed }
        } else {
            // Angles from X to Z have the opposite sign to rotations about Y.
            let angle = heading
                .try_normalize()
                .map_or(0.0, |direction| -direction.angle_to(to_waypoint));
            let max_turn = TURN_RATE * seconds;
            steering.yaw = angle.clamp(-max_turn, max_turn) * heading.length().min(1.0);

            // The character goes slowly enough for its turning circle to pass through the waypoint.
            let chord_over_radius = 2.0 * angle.abs().min(MAX_TURN_ANGLE).sin();
            let turning_limit = TURN_RATE * distance / chord_over_radius.max(1e-6);
            let braking_limit = if stops_there {
                (BRAKING_FACTOR * ACCELERATION * distance).sqrt()
            } else {
                f64::INFINITY
            };
            waypoint.speed.min(turning_limit).min(braking_limit)
        };
        let max_change = ACCELERATION * seconds;
        self.speed += (target_speed - self.speed).clamp(-max_change, max_change);
        steering
    }
}
