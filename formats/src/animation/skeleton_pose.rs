//! A skeleton's bones at one moment, in a form that blends and that can be adjusted bone by bone.

use glam::{DAffine3, DQuat, DVec3, Vec4};
use serde::{Deserialize, Serialize};

use super::track::unit_quaternion;
use super::{Bone, BoneTransform, ParameterTrack, Property, Skeleton, Track};

/// Every bone of one [`Skeleton`], and the weights of their morphs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkeletonPose {
    /// Each bone's transform relative to its parent.
    pub locals: Vec<BoneTransform>,
    /// For each bone, the weights of its mesh's morphs.
    pub weights: Vec<Vec<f32>>,
    /// For each of [`Skeleton::parameters`], the bone that it blends with, and its value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<(u32, Vec4)>,
}

impl SkeletonPose {
    /// Sets the transforms and weights that a clip's `tracks` drive. Tracks for bones or morphs
    /// that the skeleton lacks are ignored.
    pub fn sample(&mut self, tracks: &[Track], time: f64) {
        let mut value = Vec::new();
        for track in tracks {
            let Some(local) = self.locals.get_mut(track.node as usize) else {
                continue;
            };
            track.sample_into(time, &mut value);
            match track.property {
                Property::Translation => local.translation = DVec3::from_slice(&value),
                Property::Rotation => local.rotation = unit_quaternion(&value),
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

    /// Sets the parameters that `tracks` drive. Tracks for those that the skeleton lacks are ignored.
    pub fn sample_parameters(&mut self, tracks: &[ParameterTrack], time: f64) {
        for track in tracks {
            if let Some((_, value)) = self.parameters.get_mut(track.parameter as usize) {
                *value = track.sample(time);
            }
        }
    }

    /// Blends each bone towards `other`, by the weight that `weight_of` gives for its index.
    pub fn blend(&mut self, other: &Self, weight_of: impl Fn(usize) -> f64) {
        for bone in 0..self.locals.len() {
            let weight = weight_of(bone);
            if weight > 0.0 {
                self.locals[bone] = self.locals[bone].lerp(&other.locals[bone], weight);
                let weight = weight as f32;
                for (morph, target) in self.weights[bone].iter_mut().zip(&other.weights[bone]) {
                    *morph = *morph * (1.0 - weight) + target * weight;
                }
            }
        }
        for ((bone, value), (_, target)) in self.parameters.iter_mut().zip(&other.parameters) {
            *value = value.lerp(*target, weight_of(*bone as usize) as f32);
        }
    }

    /// Returns the matrix from each bone's space to the model's.
    pub fn all_to_model(&self, skeleton: &Skeleton) -> Vec<DAffine3> {
        let mut matrices: Vec<DAffine3> = Vec::with_capacity(self.locals.len());
        for (bone, local) in self.locals.iter().enumerate() {
            let matrix = match skeleton.parent(bone) {
                Some(parent) => matrices[parent] * local.affine(),
                None => local.affine(),
            };
            matrices.push(matrix);
        }
        matrices
    }

    /// Returns the transform from a bone's space to the model's.
    pub fn to_model(&self, skeleton: &Skeleton, bone: usize) -> DAffine3 {
        self.parent_to_model(skeleton, bone) * self.locals[bone].affine()
    }

    /// Returns the transform from the space of a bone's parent to the model's.
    pub fn parent_to_model(&self, skeleton: &Skeleton, bone: usize) -> DAffine3 {
        skeleton
            .self_and_ancestors(bone)
            .skip(1)
            .fold(DAffine3::IDENTITY, |matrix, ancestor| {
                self.locals[ancestor].affine() * matrix
            })
    }

    /// Returns a bone's position in the model's space.
    pub fn position(&self, skeleton: &Skeleton, bone: usize) -> DVec3 {
        self.to_model(skeleton, bone).translation
    }

    /// Returns a bone's rotation from the bind pose, in the model's space. Unlike the local
    /// rotation, this does not depend on the rig's axis conventions.
    pub fn rotation_from_bind(&self, skeleton: &Skeleton, bone: usize) -> DQuat {
        let delta =
            self.to_model(skeleton, bone).matrix3 * skeleton.bones[bone].bind.matrix3.inverse();
        BoneTransform::from_affine(&DAffine3::from_mat3(delta)).rotation
    }

    /// Turns a bone about its origin, by a rotation in the model's space.
    pub fn rotate(&mut self, skeleton: &Skeleton, bone: usize, rotation: DQuat) {
        let parent_matrix = self.parent_to_model(skeleton, bone).matrix3;
        self.locals[bone].rotate(&parent_matrix, rotation);
    }

    /// Sets a bone's rotation from the bind pose, in the model's space.
    pub fn set_rotation_from_bind(&mut self, skeleton: &Skeleton, bone: usize, rotation: DQuat) {
        self.rotate(
            skeleton,
            bone,
            rotation * self.rotation_from_bind(skeleton, bone).inverse(),
        );
    }

    /// Moves a bone to a position in the model's space. Does nothing if an ancestor has a scale of
    /// zero.
    pub fn set_position(&mut self, skeleton: &Skeleton, bone: usize, position: DVec3) {
        let local = self
            .parent_to_model(skeleton, bone)
            .inverse()
            .transform_point3(position);
        if local.is_finite() {
            self.locals[bone].translation = local;
        }
    }
}

impl Skeleton {
    /// The pose that the file was saved in.
    pub fn rest_pose(&self) -> SkeletonPose {
        SkeletonPose {
            locals: self.bones.iter().map(|bone| bone.rest).collect(),
            weights: self
                .bones
                .iter()
                .map(|bone| bone.morphs.iter().map(|morph| morph.weight).collect())
                .collect(),
            parameters: self
                .parameters
                .iter()
                .map(|parameter| (parameter.target.bone(), parameter.rest))
                .collect(),
        }
    }

    /// Returns the pose that the skin was bound in.
    pub fn bind_pose(&self) -> SkeletonPose {
        let bind_local = |bone: &Bone| {
            let parent_bind = match bone.parent {
                Some(parent) => self.bones[parent as usize].bind,
                None => DAffine3::IDENTITY,
            };
            let local = BoneTransform::from_affine(&(parent_bind.inverse() * bone.bind));
            if local.is_finite() { local } else { bone.rest }
        };
        SkeletonPose {
            locals: self.bones.iter().map(bind_local).collect(),
            ..self.rest_pose()
        }
    }
}
