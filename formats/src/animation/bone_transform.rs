//! A bone's transform relative to its parent.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::track::unit_quaternion;
use crate::scene::Transform;

/// A bone in its parent's space: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct BoneTransform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Default for BoneTransform {
    fn default() -> Self {
        Self {
            translation: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
        }
    }
}

impl From<Transform> for BoneTransform {
    fn from(transform: Transform) -> Self {
        match transform {
            Transform::Trs {
                translation,
                rotation,
                scale,
            } => Self {
                translation,
                rotation,
                scale,
            },
            Transform::Matrix(matrix) => Self::from_affine(&matrix),
        }
    }
}

impl From<BoneTransform> for Transform {
    fn from(local: BoneTransform) -> Self {
        Self::Trs {
            translation: local.translation,
            rotation: local.rotation,
            scale: local.scale,
        }
    }
}

impl BoneTransform {
    /// Decomposes a matrix, and drops its shear.
    pub fn from_affine(matrix: &DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self {
            translation,
            rotation: unit_quaternion(&rotation.to_array()),
            scale,
        }
    }

    /// Returns the transform as a matrix.
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Whether all of its numbers are finite.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    /// Interpolates from this transform, at a `weight` of 0, to `other`, at 1.
    pub fn lerp(&self, other: &Self, weight: f64) -> Self {
        if self == other || weight >= 1.0 {
            return *other;
        }
        Self {
            translation: self.translation.lerp(other.translation, weight),
            rotation: self.rotation.slerp(other.rotation, weight),
            scale: self.scale.lerp(other.scale, weight),
        }
    }

    /// Rotates the bone about its origin. `rotation` is in the space that `parent_matrix` maps to.
    pub fn rotate(&mut self, parent_matrix: &DMat3, rotation: DQuat) {
        // A mirroring parent reverses the sense of a rotation, so the axis is flipped to
        // compensate.
        let handedness = parent_matrix.determinant().signum();
        let axis = (parent_matrix.inverse() * rotation.xyz()).normalize_or_zero() * handedness;
        let in_parent_space = DQuat::from_vec4((axis * rotation.xyz().length()).extend(rotation.w));
        self.rotation = unit_quaternion(&(in_parent_space * self.rotation).to_array());
    }
}
