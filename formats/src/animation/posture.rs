//! A skeleton's bones at one moment, in a form that blends and that can be adjusted bone by bone.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::clip::rotation;
use super::{Clip, Property, Skeleton};
use crate::scene::Transform;

/// A bone in its parent's space: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Local {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Default for Local {
    fn default() -> Self {
        Self {
            translation: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
        }
    }
}

impl From<Transform> for Local {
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
            Transform::Matrix(matrix) => Self::of(&matrix),
        }
    }
}

impl From<Local> for Transform {
    fn from(
        Local {
            translation,
            rotation,
            scale,
        }: Local,
    ) -> Self {
        Self::Trs {
            translation,
            rotation,
            scale,
        }
    }
}

impl Local {
    /// A matrix without its shear.
    pub fn of(matrix: &DAffine3) -> Self {
        let (scale, turn, translation) = matrix.to_scale_rotation_translation();
        Self {
            translation,
            rotation: rotation(&turn.to_array()),
            scale,
        }
    }

    /// As a matrix.
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Whether all its numbers are.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    /// A `share` of the way to `other`.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        if self == other || share >= 1.0 {
            return *other;
        }
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    /// Turns it about its own origin by a rotation in the space that its parent maps to by `above`.
    pub fn turn(&mut self, above: &DMat3, turn: DQuat) {
        let axis =
            (above.inverse() * turn.xyz()).normalize_or_zero() * above.determinant().signum();
        self.rotation = rotation(
            &(DQuat::from_vec4((axis * turn.xyz().length()).extend(turn.w)) * self.rotation)
                .to_array(),
        );
    }
}

/// Every bone of one [`Skeleton`], and the weights of their morphs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    /// One for each bone.
    pub locals: Vec<Local>,
    /// For each bone, one for each morph.
    pub weights: Vec<Vec<f32>>,
}

impl Posture {
    /// Sets what `clip` drives. Tracks for bones or morphs that it lacks do nothing.
    pub fn sample(&mut self, clip: &Clip, time: f64) {
        let mut value = Vec::new();
        for track in &clip.tracks {
            let Some(local) = self.locals.get_mut(track.node as usize) else {
                continue;
            };
            track.sample_into(time, &mut value);
            match track.property {
                Property::Translation => local.translation = DVec3::from_slice(&value),
                Property::Rotation => local.rotation = rotation(&value),
                Property::Scale => local.scale = DVec3::from_slice(&value),
                Property::Weights { first, .. } => {
                    let weights = self.weights[track.node as usize]
                        .iter_mut()
                        .skip(first as usize);
                    for (weight, &value) in weights.zip(&value) {
                        *weight = value as f32;
                    }
                }
            }
        }
    }

    /// Takes each bone its `share` of the way to `other`.
    pub fn blend(&mut self, other: &Self, share: impl Fn(usize) -> f64) {
        for bone in 0..self.locals.len() {
            let share = share(bone);
            if share > 0.0 {
                self.locals[bone] = self.locals[bone].towards(&other.locals[bone], share);
                let weights = self.weights[bone].iter_mut().zip(&other.weights[bone]);
                let share = share as f32;
                weights.for_each(|(own, other)| *own = *own * (1.0 - share) + other * share);
            }
        }
    }

    /// From each bone's space to the model's.
    pub fn all_to_model(&self, skeleton: &Skeleton) -> Vec<DAffine3> {
        let mut all: Vec<DAffine3> = Vec::with_capacity(self.locals.len());
        for (bone, local) in self.locals.iter().enumerate() {
            all.push(
                skeleton
                    .parent(bone)
                    .map_or(local.affine(), |parent| all[parent] * local.affine()),
            );
        }
        all
    }

    /// From a bone's space to the model's.
    pub fn to_model(&self, skeleton: &Skeleton, bone: usize) -> DAffine3 {
        self.above(skeleton, bone) * self.locals[bone].affine()
    }

    /// From the space of a bone's parent to the model's.
    pub fn above(&self, skeleton: &Skeleton, bone: usize) -> DAffine3 {
        skeleton
            .upwards(bone)
            .skip(1)
            .fold(DAffine3::IDENTITY, |below, at| {
                self.locals[at].affine() * below
            })
    }

    /// Where a bone is in the model.
    pub fn place(&self, skeleton: &Skeleton, bone: usize) -> DVec3 {
        self.to_model(skeleton, bone).translation
    }

    /// How a bone has turned from the bind pose, in the model's space. Unlike its own rotation, this does not
    /// depend on which way the rig points its axes.
    pub fn turn_of(&self, skeleton: &Skeleton, bone: usize) -> DQuat {
        let turned =
            self.to_model(skeleton, bone).matrix3 * skeleton.bones[bone].bind.matrix3.inverse();
        Local::of(&DAffine3::from_mat3(turned)).rotation
    }

    /// Turns a bone about its origin, by a rotation in the model's space.
    pub fn turn(&mut self, skeleton: &Skeleton, bone: usize, turn: DQuat) {
        let above = self.above(skeleton, bone).matrix3;
        self.locals[bone].turn(&above, turn);
    }

    /// Turns a bone so that this is its [`Self::turn_of`].
    pub fn set_turn(&mut self, skeleton: &Skeleton, bone: usize, turn: DQuat) {
        self.turn(
            skeleton,
            bone,
            turn * self.turn_of(skeleton, bone).inverse(),
        );
    }

    /// Moves a bone to a place in the model, unless a bone above it is scaled to nothing.
    pub fn set_place(&mut self, skeleton: &Skeleton, bone: usize, place: DVec3) {
        let local = self.above(skeleton, bone).inverse().transform_point3(place);
        if local.is_finite() {
            self.locals[bone].translation = local;
        }
    }
}
