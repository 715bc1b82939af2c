//! A camera that the user controls: it orbits a pivot, or flies.

use std::f64::consts::FRAC_PI_2;

use cookhouse_formats::scene::Projection;
use glam::{DQuat, DVec2, DVec3};

use crate::bounds::Bounds;
use crate::viewpoint::Viewpoint;

/// The pitch stops just short of straight up, where the heading would be lost.
const MAX_PITCH: f64 = FRAC_PI_2 - 1e-3;

/// If the scene's centre is behind the camera, the pivot is at most this many metres ahead, because
/// a landscape may be endless.
const MAX_FALLBACK_DISTANCE: f64 = 200.0;

/// The limits of zooming, in metres.
const MIN_ZOOM: f64 = 1e-6;
const MAX_ZOOM: f64 = 1e12;

/// A viewpoint with a pivot in front of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeCamera {
    viewpoint: Viewpoint,
    /// The distance from the eye to the pivot. It also sets how fast the camera pans and flies.
    distance: f64,
}

impl FreeCamera {
    /// Starts with exactly the view of `viewpoint`. The pivot lies straight ahead, at the same
    /// depth as the scene's centre.
    pub fn from_viewpoint(viewpoint: Viewpoint, scene: Bounds) -> Self {
        let center_depth = (scene.center() - viewpoint.position).dot(viewpoint.forward());
        let fallback_distance = (scene.radius() / 10.0).min(MAX_FALLBACK_DISTANCE);
        Self {
            viewpoint,
            distance: center_depth.max(fallback_distance),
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
        let pitch_change = (pitch - turn.y).clamp(-MAX_PITCH, MAX_PITCH) - pitch;
        let rotation = DQuat::from_rotation_y(-turn.x)
            * self.viewpoint.rotation
            * DQuat::from_rotation_x(pitch_change);
        self.viewpoint.rotation = rotation.normalize();
    }

    /// Turns the view about the pivot, by radians to the right and down.
    pub fn orbit(&mut self, turn: DVec2) {
        let pivot = self.pivot();
        self.look(turn);
        self.viewpoint.position = pivot - self.viewpoint.forward() * self.distance;
    }

    /// Slides the camera so that the pivot follows a mouse drag, which is given in picture heights
    /// right and down.
    pub fn pan(&mut self, drag: DVec2) {
        let view_height = self.viewpoint.height_at(self.distance);
        self.viewpoint.position +=
            self.viewpoint.rotation * DVec3::new(-drag.x, drag.y, 0.0) * view_height;
    }

    /// Zooms out by `factor`, or in if that is less than 1.
    pub fn zoom(&mut self, factor: f64) {
        if let Projection::Orthographic { height } = &mut self.viewpoint.camera.projection {
            *height = (*height * factor as f32).clamp(MIN_ZOOM as f32, MAX_ZOOM as f32);
            return;
        }
        let pivot = self.pivot();
        self.distance = (self.distance * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        self.viewpoint.position = pivot - self.viewpoint.forward() * self.distance;
        // The near plane moves in with the camera, so that it never clips the pivot.
        let camera = &mut self.viewpoint.camera;
        camera.near = camera.near.min((self.distance / 100.0) as f32);
    }

    /// Flies to the view's right (`x`), the world's up (`y`) and the view's front (`z`). A unit is
    /// the distance to the pivot, so the speed suits both tiny objects and landscapes.
    pub fn fly(&mut self, movement: DVec3) {
        let horizontal = self.viewpoint.rotation * DVec3::new(movement.x, 0.0, -movement.z);
        self.viewpoint.position += (horizontal + DVec3::Y * movement.y) * self.distance;
    }
}
