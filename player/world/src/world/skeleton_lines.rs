//! The debug view of skeletons.

use cookhouse_formats::animation::{Role, Side, Skeleton};
use glam::DVec3;

use super::World;
use crate::node::NodeId;
use crate::overlay::Line;

const LEFT_COLOR: [u8; 4] = [60, 150, 255, 255];
const RIGHT_COLOR: [u8; 4] = [255, 60, 50, 255];
const TRUNK_COLOR: [u8; 4] = [255, 220, 40, 255];
const NO_ROLE_COLOR: [u8; 4] = [255, 255, 255, 255];

/// The length of each arm of a joint's cross, as a fraction of the skeleton's size.
const CROSS_SIZE: f64 = 0.004;

fn bone_colors(skeleton: &Skeleton) -> Vec<[u8; 4]> {
    let mut colors = vec![NO_ROLE_COLOR; skeleton.bones.len()];
    for (role, &bone) in &skeleton.roles {
        colors[bone as usize] = match role {
            Role::Limb(Side::Left, _) | Role::Finger(Side::Left, ..) => LEFT_COLOR,
            Role::Limb(Side::Right, _) | Role::Finger(Side::Right, ..) => RIGHT_COLOR,
            _ => TRUNK_COLOR,
        };
    }
    colors
}

impl World {
    /// Returns a line from each bone to its parent, and a cross at each joint.
    pub fn skeleton_lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for rig in self.animation.rigs.values() {
            self.add_skeleton_lines(&rig.clip_set.skeleton, rig.first_node, &mut lines);
        }
        lines
    }

    fn add_skeleton_lines(&self, skeleton: &Skeleton, first_node: u32, lines: &mut Vec<Line>) {
        let node_of = |bone: usize| NodeId(first_node + bone as u32);
        let colors = bone_colors(skeleton);
        for (bone, &color) in colors.iter().enumerate() {
            // A skeleton also lists the nodes of its model's meshes, which are not joints.
            if self.node(node_of(bone)).mesh.is_some() {
                continue;
            }
            let model_scale = self.parent_to_world(node_of(0)).y_axis.length();
            let size = CROSS_SIZE * skeleton.size * model_scale;
            let joint = self.to_world(node_of(bone)).translation;
            for axis in DVec3::AXES {
                lines.push(Line {
                    ends: [joint - axis * size, joint + axis * size],
                    color,
                });
            }
            if let Some(parent) = skeleton.parent(bone) {
                let parent_joint = self.to_world(node_of(parent)).translation;
                lines.push(Line {
                    ends: [parent_joint, joint],
                    color: colors[parent],
                });
            }
        }
    }
}
