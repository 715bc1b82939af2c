//! A camera that the user steers: it orbits a pivot, or flies.

use std::f64::consts::FRAC_PI_2;

use cookhouse_formats::scene::Projection;
use glam::{DQuat, DVec2, DVec3};

use crate::{Bounds, Viewpoint};

/// Just short of straight up, where the heading would be lost.
const MAX_PITCH: f64 = FRAC_PI_2 - 1e-3;

/// With the scene's middle behind it, the pivot is at most this many metres ahead, as a landscape may have no end.
const FARTHEST_PIVOT: f64 = 200.0;

/// A viewpoint with a pivot in front of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeCamera {
    viewpoint: Viewpoint,
    /// From the eye to the pivot. It also sets how fast the camera pans and flies.
    distance: f64,
}

impl FreeCamera {
    /// Starts with exactly the picture of `viewpoint`, and its pivot as deep as the scene's middle.
    pub fn taking_over(viewpoint: Viewpoint, scene: Bounds) -> Self {
        let depth = (scene.center() - viewpoint.position).dot(viewpoint.forward());
        Self {
            viewpoint,
            distance: depth.max((scene.radius() / 10.0).min(FARTHEST_PIVOT)),
        }
    }

    /// The current view.
    pub fn viewpoint(&self) -> Viewpoint {
        self.viewpoint
    }

    /// Moves the eye, and the pivot with it.
    pub fn move_to(&mut self, position: DVec3) {
        self.viewpoint.position = position;
    }

    /// The point that the camera orbits.
    pub fn pivot(&self) -> DVec3 {
        self.viewpoint.position + self.viewpoint.forward() * self.distance
    }

    /// Turns the view about the eye, by radians to the right and down.
    pub fn look(&mut self, turn: DVec2) {
        let pitch = self.viewpoint.forward().y.clamp(-1.0, 1.0).asin();
        let tilt = (pitch - turn.y).clamp(-MAX_PITCH, MAX_PITCH) - pitch;
        let turned = DQuat::from_rotation_y(-turn.x)
            * self.viewpoint.rotation
            * DQuat::from_rotation_x(tilt);
        self.viewpoint.rotation = turned.normalize();
    }

    /// Turns the view about the pivot, by radians to the right and down.
    pub fn orbit(&mut self, turn: DVec2) {
        let pivot = self.pivot();
        self.look(turn);
        self.viewpoint.position = pivot - self.viewpoint.forward() * self.distance;
    }

    /// Slides the camera so that what is at the pivot follows a drag, in picture heights right and down.
    pub fn pan(&mut self, drag: DVec2) {
        let metres = self.viewpoint.height_at(self.distance);
        self.viewpoint.position +=
            self.viewpoint.rotation * DVec3::new(-drag.x, drag.y, 0.0) * metres;
    }

    /// Multiplies the size of what the picture holds at the pivot by `factor`.
    pub fn zoom(&mut self, factor: f64) {
        if let Projection::Orthographic { height } = &mut self.viewpoint.camera.projection {
            *height = (*height * factor as f32).clamp(1e-6, 1e12);
            return;
        }
        let pivot = self.pivot();
        self.distance = (self.distance * factor).clamp(1e-6, 1e12);
        self.viewpoint.position = pivot - self.viewpoint.forward() * self.distance;
        let camera = &mut self.viewpoint.camera;
        camera.near = camera.near.min((self.distance / 100.0) as f32);
    }

    /// Flies to the view's right (`x`), the world's up (`y`) and the view's front (`z`). A unit is
    /// the distance to the pivot, so the pace suits a ring and a landscape alike.
    pub fn fly(&mut self, step: DVec3) {
        let level = self.viewpoint.rotation * DVec3::new(step.x, 0.0, -step.z);
        self.viewpoint.position += (level + DVec3::Y * step.y) * self.distance;
    }
}
