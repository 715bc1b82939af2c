//! A node's transform relative to its parent.

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A local transform. Doubles keep millimetres far from the origin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Transform {
    /// Scales, then rotates, then translates.
    Trs {
        /// The translation, in metres.
        translation: DVec3,
        /// The rotation, as a unit quaternion.
        rotation: DQuat,
        /// The scale along each axis. Negative values mirror.
        scale: DVec3,
    },
    /// Any affine map, shear included.
    Matrix(DAffine3),
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

impl Transform {
    /// Returns a transform that only translates.
    pub fn at(translation: DVec3) -> Self {
        Self::Trs {
            translation,
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
        }
    }

    /// A node at `eye` whose -Z points along `direction`, with its +Y as near to up as it can be.
    pub fn looking_to(eye: DVec3, direction: DVec3) -> Self {
        let forward = direction.normalize_or(DVec3::NEG_Z);
        // Y cannot serve as the up vector when looking straight up or down, so Z does.
        let up = if forward.y.abs() > 1.0 - 1e-9 {
            DVec3::Z * forward.y
        } else {
            DVec3::Y
        };
        let rotation = DQuat::look_to_rh(forward, up).inverse();
        Self::Trs {
            translation: eye,
            rotation,
            scale: DVec3::ONE,
        }
    }

    /// The transform as a matrix.
    pub fn affine(&self) -> DAffine3 {
        match *self {
            Self::Trs {
                translation,
                rotation,
                scale,
            } => DAffine3::from_scale_rotation_translation(scale, rotation, translation),
            Self::Matrix(matrix) => matrix,
        }
    }
}
