//! A model's nodes as bones, with their bind pose, bounds, morphs and roles.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{BoneTransform, Limb, Parameter, Role, Side};

/// One morph of a node's mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoneMorph {
    /// The name from the source file.
    pub name: String,
    /// The weight when no clip drives it.
    pub weight: f32,
    /// The farthest that a vertex moves at a weight of 1, in metres.
    #[serde(rename = "reach")]
    pub max_displacement: f32,
}

/// One of a model's nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Bone {
    /// The node's name.
    pub name: String,
    /// The index of its parent, which is an earlier bone.
    pub parent: Option<u32>,
    /// The local transform when no clip drives the bone, which is the pose that the file was saved
    /// in.
    pub rest: BoneTransform,
    /// The transform from the bone to the model, in the pose that the skin was bound in.
    pub bind: DAffine3,
    /// The box, in the bone's space, around its mesh and every vertex that it influences.
    #[serde(rename = "reach")]
    pub influence_bounds: Option<[Vec3; 2]>,
    /// The box, in the bone's space, around the vertices that it influences more than any other
    /// bone does.
    #[serde(rename = "flesh")]
    pub dominant_bounds: Option<[Vec3; 2]>,
    /// The morphs of the node's mesh.
    pub morphs: Vec<BoneMorph>,
}

/// Every node of a model that has a skin or a clip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Skeleton {
    /// The bones, in the order of the nodes.
    pub bones: Vec<Bone>,
    /// The height of the lowest skinned vertex in the bind pose, which is treated as ground level.
    pub floor: f64,
    /// The diagonal of the model's box.
    pub size: f64,
    /// The bone index for each role that the skeleton has.
    pub roles: BTreeMap<Role, u32>,
    /// The values of materials, lights and cameras that the model's clips animate, sorted by their
    /// targets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
}

impl Skeleton {
    /// The bone that has a role.
    pub fn bone(&self, role: Role) -> Option<usize> {
        self.roles.get(&role).map(|&bone| bone as usize)
    }

    /// Returns the first bone with this name, or else the bone whose role has this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.bones
            .iter()
            .position(|bone| bone.name == name)
            .or_else(|| self.bone(Role::named(name)?))
    }

    /// A bone's parent.
    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.bones[bone].parent.map(|parent| parent as usize)
    }

    /// A bone, its parent, and so on up.
    pub fn self_and_ancestors(&self, bone: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(bone), |&bone| self.parent(bone))
    }

    /// Returns the chain from a child of `top` down to `bottom`. It is empty unless `bottom`
    /// descends from `top`.
    pub fn path(&self, top: usize, bottom: usize) -> Vec<usize> {
        // Parents precede their children, so no bone with a lower index can descend from `top`.
        let mut path: Vec<usize> = self
            .self_and_ancestors(bottom)
            .take_while(|&bone| bone > top)
            .collect();
        path.reverse();
        let reaches_top = path
            .first()
            .is_some_and(|&first| self.parent(first) == Some(top));
        if reaches_top { path } else { Vec::new() }
    }

    /// For each bone, whether it is one of `tops` or below one.
    pub fn subtree_mask(&self, tops: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut below = vec![false; self.bones.len()];
        for top in tops {
            below[top] = true;
        }
        for bone in 0..below.len() {
            below[bone] |= self.parent(bone).is_some_and(|parent| below[parent]);
        }
        below
    }

    /// Returns a bone's position in the bind pose.
    pub fn bind_position(&self, bone: usize) -> DVec3 {
        self.bones[bone].bind.translation
    }

    /// Returns the rotation about Y from +Z to the direction that the bind pose faces, judged by
    /// its hip joints.
    pub fn facing(&self) -> DQuat {
        let [left, right] = Side::BOTH.map(|side| self.bone(Role::Limb(side, Limb::UpperLeg)));
        let across = left.zip(right).map(|(left, right)| {
            (self.bind_position(left) - self.bind_position(right)).with_y(0.0)
        });
        let left = across.and_then(DVec3::try_normalize).unwrap_or(DVec3::X);
        DQuat::from_mat3(&DMat3::from_cols(left, DVec3::Y, left.cross(DVec3::Y)))
    }

    /// A role that a ragdoll needs, and that no bone has.
    pub fn missing_for_ragdoll(&self) -> Option<Role> {
        let limbs = [
            Limb::UpperArm,
            Limb::LowerArm,
            Limb::Hand,
            Limb::UpperLeg,
            Limb::LowerLeg,
            Limb::Foot,
        ];
        let limbs = Side::BOTH
            .into_iter()
            .flat_map(|side| limbs.map(|limb| Role::Limb(side, limb)));
        limbs
            .chain([Role::Hips, Role::Chest, Role::Head])
            .find(|role| !self.roles.contains_key(role))
    }

    /// Whether every index in it is in range.
    pub(crate) fn is_valid(&self) -> bool {
        let is_bone = |bone: u32| (bone as usize) < self.bones.len();
        let mut bones = (0..).zip(&self.bones);
        let mut parameters = self.parameters.iter();
        bones.all(|(index, bone)| bone.parent.is_none_or(|parent| parent < index))
            && self.roles.values().all(|&bone| is_bone(bone))
            && parameters.all(|value| is_bone(value.target.bone()) && value.rest.is_finite())
    }
}
