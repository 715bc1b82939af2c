//! A camera placed in the world.

use cookhouse_formats::scene::{Camera, Projection, Transform};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use crate::Bounds;

/// From the scene towards the default camera: in front, a little to the right and above.
const DEFAULT_BEARING: DVec3 = DVec3::new(0.5, 0.3, 1.0);

/// The share of the picture that the default camera fills with the scene's box.
const DEFAULT_FILL: f64 = 0.97;

/// The near plane of a camera that names none, as a share of the distance to what it looks at.
/// Reversed floating-point depth loses nothing to a close one.
const NEAR_SHARE: f64 = 1e-3;

/// Where a picture is taken from, and through what lens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The eye.
    pub position: DVec3,
    /// The view runs along the rotated -Z, with the rotated +Y up.
    pub rotation: DQuat,
    /// The lens.
    pub camera: Camera,
}

impl Viewpoint {
    /// The vertical field of view, in radians, where nothing gives one.
    pub const DEFAULT_FOV_Y: f32 = 40f32.to_radians();

    /// A camera on a node. The node's scale, shear and mirroring do not distort the picture.
    pub(crate) fn of_node(camera: Camera, to_world: &DAffine3) -> Self {
        let back = to_world.matrix3.z_axis.normalize_or(DVec3::Z);
        let right = to_world
            .matrix3
            .y_axis
            .cross(back)
            .normalize_or(back.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Self {
            position: to_world.translation,
            rotation,
            camera,
        }
    }

    /// A level perspective camera.
    pub fn looking_at(eye: DVec3, target: DVec3, fov_y: f32) -> Self {
        let near = (eye.distance(target) * NEAR_SHARE).max(1e-9) as f32;
        let camera = Camera::new(Projection::Perspective { fov_y }, near, None);
        Self::of_node(camera, &Transform::looking(eye, target - eye).affine())
    }

    /// The default camera: as close as it can be with all of `bounds` in a picture of this aspect
    /// (width over height).
    pub fn framing(bounds: Bounds, aspect: f64, fov_y: f32) -> Self {
        let to_view = Self::looking_at(DEFAULT_BEARING, DVec3::ZERO, fov_y)
            .rotation
            .inverse();
        let slope = (f64::from(fov_y) / 2.0).tan() * DEFAULT_FILL;
        let needed = |corner: DVec3| {
            let seen = to_view * (corner - bounds.center());
            seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / slope
        };
        let distance = bounds.corners().into_iter().map(needed).fold(0.0, f64::max);
        Self::looking_at(
            bounds.center() + DEFAULT_BEARING.normalize() * distance,
            bounds.center(),
            fov_y,
        )
    }

    /// The direction of the view.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// From the world's axes around the eye to clip space. Depth is 1 at the near plane and 0 at the
    /// far one. An orthographic camera cannot reach infinity, so without a far plane it ends past `scene`.
    pub fn clip_from_relative(&self, aspect: f64, scene: Bounds) -> DMat4 {
        let near = f64::from(self.camera.near);
        let far = self.camera.far.map(f64::from);
        let projection = match (self.camera.projection, far) {
            (Projection::Perspective { fov_y }, None) => {
                DMat4::perspective_infinite_reverse_rh(fov_y.into(), aspect, near)
            }
            (Projection::Perspective { fov_y }, Some(far)) => {
                DMat4::perspective_rh(fov_y.into(), aspect, far, near)
            }
            (Projection::Orthographic { height }, far) => {
                let past_the_scene = (scene.center() - self.position)
                    .dot(self.forward())
                    .max(near)
                    + 2.0 * scene.radius();
                let x = f64::from(height) / 2.0 * aspect;
                let y = f64::from(height) / 2.0;
                DMat4::orthographic_rh(-x, x, -y, y, far.unwrap_or(past_the_scene), near)
            }
        };
        projection * DMat4::from_quat(self.rotation.inverse())
    }

    /// The height of the picture in the world at `distance` from the eye.
    pub fn height_at(&self, distance: f64) -> f64 {
        match self.camera.projection {
            Projection::Perspective { fov_y } => 2.0 * (f64::from(fov_y) / 2.0).tan() * distance,
            Projection::Orthographic { height } => height.into(),
        }
    }
}
