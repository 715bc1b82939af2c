//! A guided camera: it stays on its flight and above the ground, and the user turns its head.

use cookhouse_world::{Viewpoint, World};
use glam::{DQuat, DVec2};

/// The metres that a guided or a free camera keeps from the ground.
pub(crate) const CLEARANCE: f64 = 1.7;

/// The most radians that the view turns to either side, and that it ends up from level.
const MOST_TURN: DVec2 = DVec2::new(2.0, 1.1);

/// How far the user has turned the view.
#[derive(Clone, Copy, Default)]
pub(crate) struct Guide(DVec2);

impl Guide {
    /// By radians to the right and down.
    pub(crate) fn turn(&mut self, by: DVec2) {
        self.0 = (self.0 + by).clamp(-MOST_TURN, MOST_TURN);
    }

    pub(crate) fn apply(self, world: &World, mut viewpoint: Viewpoint) -> Viewpoint {
        let pitch = viewpoint.forward().y.clamp(-1.0, 1.0).asin();
        let tilt =
            (pitch - self.0.y).clamp(pitch.min(-MOST_TURN.y), pitch.max(MOST_TURN.y)) - pitch;
        viewpoint.rotation =
            DQuat::from_rotation_y(-self.0.x) * viewpoint.rotation * DQuat::from_rotation_x(tilt);
        viewpoint.position = world.above_ground(
            viewpoint.position,
            CLEARANCE + f64::from(viewpoint.camera.near),
        );
        viewpoint
    }
}
