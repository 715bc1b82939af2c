//! A camera placed in the world.

use cookhouse_formats::scene::{Camera, Projection, Transform};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use crate::bounds::Bounds;

/// The direction from the scene to the default camera: in front, a little to the right and above.
const DEFAULT_DIRECTION: DVec3 = DVec3::new(0.5, 0.3, 1.0);

/// The fraction of the picture that the default camera fills with the scene's box.
const DEFAULT_FILL: f64 = 0.97;

/// The near plane of a camera that is not given one, as a fraction of the distance to its target.
/// Reversed floating-point depth loses no precision to a close near plane.
const NEAR_RATIO: f64 = 1e-3;

/// Where a picture is taken from, and through what lens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The position of the eye, in world space.
    pub position: DVec3,
    /// The view runs along the rotated -Z, with the rotated +Y up.
    pub rotation: DQuat,
    /// The projection and the clipping planes.
    pub camera: Camera,
}

impl Viewpoint {
    /// The vertical field of view, in radians, of a camera that does not specify one.
    pub const DEFAULT_FOV_Y: f32 = 40f32.to_radians();

    /// Places a camera on a node. The node's scale, shear and mirroring do not distort the picture.
    pub(crate) fn from_transform(camera: Camera, to_world: &DAffine3) -> Self {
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

    /// A perspective camera at `eye` that looks at `target`, with no roll.
    pub fn looking_at(eye: DVec3, target: DVec3, fov_y: f32) -> Self {
        let near = (eye.distance(target) * NEAR_RATIO).max(1e-9) as f32;
        let camera = Camera::new(Projection::Perspective { fov_y }, near, None);
        Self::from_transform(camera, &Transform::looking_to(eye, target - eye).affine())
    }

    /// The default camera: as close as it can be with all of `bounds` in a picture of this aspect
    /// (width over height).
    pub fn framing(bounds: Bounds, aspect: f64, fov_y: f32) -> Self {
        let to_view = Self::looking_at(DEFAULT_DIRECTION, DVec3::ZERO, fov_y)
            .rotation
            .inverse();
        let half_fov_tangent = (f64::from(fov_y) / 2.0).tan() * DEFAULT_FILL;
        let mut distance = 0.0f64;
        for corner in bounds.corners() {
            let in_view = to_view * (corner - bounds.center());
            let off_axis = (in_view.x.abs() / aspect).max(in_view.y.abs());
            distance = distance.max(in_view.z + off_axis / half_fov_tangent);
        }
        let eye = bounds.center() + DEFAULT_DIRECTION.normalize() * distance;
        Self::looking_at(eye, bounds.center(), fov_y)
    }

    /// The direction of the view.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// The matrix from camera-relative world space to clip space. Depth is reversed: it is 1 at the
    /// near plane and 0 at the far one. An orthographic camera cannot reach infinity, so without a
    /// far plane it ends just past `scene`.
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
                let center_depth = (scene.center() - self.position).dot(self.forward());
                let past_the_scene = center_depth.max(near) + 2.0 * scene.radius();
                let top = f64::from(height) / 2.0;
                let right = top * aspect;
                let far = far.unwrap_or(past_the_scene);
                DMat4::orthographic_rh(-right, right, -top, top, far, near)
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
