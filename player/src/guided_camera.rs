//! A guided camera stays on its path and above the ground, while the user turns the view.
//!
//! It is a scene's camera that has the flag `guided`, and usually follows a spline.

use cookhouse_world::{Viewpoint, World};
use glam::{DQuat, DVec2};

/// How far a guided or a free camera stays above the ground, in metres.
pub(crate) const GROUND_CLEARANCE: f64 = 1.7;

/// The furthest that the user can turn the view to either side (X) and up or down (Y), in radians.
const MAX_TURN: DVec2 = DVec2::new(2.0, 1.1);

/// How far the user has turned a guided camera, in radians to the right and down.
#[derive(Clone, Copy, Default)]
pub(crate) struct LookOffset(DVec2);

impl LookOffset {
    pub(crate) fn turn(&mut self, radians: DVec2) {
        self.0 = (self.0 + radians).clamp(-MAX_TURN, MAX_TURN);
    }

    /// Turns the camera's own viewpoint by the offset, and lifts it clear of the ground.
    pub(crate) fn apply(self, world: &World, mut viewpoint: Viewpoint) -> Viewpoint {
        let pitch = viewpoint.forward().y.clamp(-1.0, 1.0).asin();
        // The path itself may pitch beyond the limit, but the user cannot add to that.
        let min_pitch = pitch.min(-MAX_TURN.y);
        let max_pitch = pitch.max(MAX_TURN.y);
        let pitch_change = (pitch - self.0.y).clamp(min_pitch, max_pitch) - pitch;
        viewpoint.rotation = DQuat::from_rotation_y(-self.0.x)
            * viewpoint.rotation
            * DQuat::from_rotation_x(pitch_change);
        let clearance = GROUND_CLEARANCE + f64::from(viewpoint.camera.near);
        viewpoint.position = world.above_ground(viewpoint.position, clearance);
        viewpoint
    }
}
