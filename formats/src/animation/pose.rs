//! Rigs, skins, and a scene's nodes at one moment.

use std::ops::Range;

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use super::track::unit_quaternion;
use super::{Character, Clip, Property};
use crate::scene::{Node, Transform};

/// One placement of a model that has skins or clips.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rig {
    /// The model's nodes. Rigs follow one another in the scene, and do not overlap.
    pub nodes: Range<u32>,
    /// The rig's clips, as indices into the pack's clips.
    pub clips: Range<u32>,
    /// Index into the scene's skeletons. A rig without a skeleton keeps the pose that its file was
    /// saved in.
    #[serde(default)]
    pub skeleton: Option<u32>,
    /// The character that animates the rig, if there is one.
    #[serde(default)]
    pub character: Option<Box<Character>>,
}

impl Rig {
    /// Makes a rig that has no skeleton and no character.
    pub fn new(nodes: Range<u32>, clips: Range<u32>) -> Self {
        Self {
            nodes,
            clips,
            skeleton: None,
            character: None,
        }
    }

    /// Copies the rig into another list of nodes, where `new_index` gives each node's index. Returns
    /// `None` if the rig's nodes are not in that list.
    pub(crate) fn renumbered(&self, new_index: impl Fn(u32) -> Option<u32>) -> Option<Self> {
        let first = new_index(self.nodes.start)?;
        let mut rig = self.clone();
        rig.nodes = first..first + self.nodes.len() as u32;
        if let Some(character) = &mut rig.character {
            character.node = new_index(character.node).unwrap_or(first);
        }
        Some(rig)
    }

    /// Returns the rig that `node` belongs to.
    pub fn containing(rigs: &[Self], node: u32) -> Option<&Self> {
        rigs.get(rigs.partition_point(|rig| rig.nodes.end <= node))
            .filter(|rig| rig.nodes.contains(&node))
    }
}

/// The joints that deform a mesh. The skeleton is the hierarchy of their nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skin {
    /// Each joint's node, counted from the rig's first node, and its inverse bind matrix.
    pub joints: Vec<(u32, DAffine3)>,
}

impl Skin {
    /// Returns each joint's skinning matrix, given the world transforms of the rig's nodes.
    pub fn matrices(&self, rig_to_world: &[DAffine3]) -> Vec<DAffine3> {
        self.joints
            .iter()
            .map(|&(node, inverse_bind)| rig_to_world[node as usize] * inverse_bind)
            .collect()
    }
}

/// Moves nodes to a moment of a clip.
pub trait Pose {
    /// Sets the transforms and morph weights that `clip` drives, in a rig's nodes. Tracks for nodes
    /// or morphs that the rig lacks do nothing.
    fn pose(&mut self, clip: &Clip, time: f64);
}

impl Pose for [Node] {
    fn pose(&mut self, clip: &Clip, time: f64) {
        for track in &clip.tracks {
            let Some(node) = self.get_mut(track.node as usize) else {
                continue;
            };
            let value = track.sample(time);
            let (mut scale, mut rotation, mut translation) = match node.transform {
                Transform::Trs {
                    translation,
                    rotation,
                    scale,
                } => (scale, rotation, translation),
                Transform::Matrix(matrix) => matrix.to_scale_rotation_translation(),
            };
            match track.property {
                Property::Translation => translation = DVec3::from_slice(&value),
                Property::Rotation => rotation = unit_quaternion(&value),
                Property::Scale => scale = DVec3::from_slice(&value),
                Property::Weights { first, .. } => {
                    if let Some(mesh) = &mut node.mesh
                        && let Some(deform) = &mut mesh.deform
                    {
                        let weights = deform.weights.iter_mut().skip(first as usize);
                        for (weight, value) in weights.zip(value) {
                            *weight = value as f32;
                        }
                    }
                    continue;
                }
            }
            node.transform = Transform::Trs {
                translation,
                rotation,
                scale,
            };
        }
    }
}
