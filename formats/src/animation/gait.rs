//! The root motion and foot contacts that the cook extracts from a clip.

use glam::{DAffine3, DQuat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Skeleton, SkeletonPose};
use crate::container::pod_table;

/// A clip's travel and steps. A phase runs from 0 at the clip's start to 1 at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Gait {
    /// The root's displacement at evenly spaced phases, as X, radians about Y, and Z. It is empty
    /// for a clip that stays in place.
    #[serde(with = "pod_table")]
    pub path: Vec<Vec3>,
    /// The bones that move with `path` and have no ancestor that does. Root motion is removed from
    /// these.
    #[serde(rename = "carried")]
    pub root_bones: Vec<u32>,
    /// The median speed of a planted toe relative to the root, in the model's units per second.
    pub speed: f32,
    /// The direction of the walk, in radians about Y from +Z.
    pub heading: f32,
    /// For the left and the right foot, the phase intervals in which it is planted. The last may
    /// end past 1, in the next cycle.
    pub contacts: [Vec<[f32; 2]>; 2],
    /// The number of strides in the clip, where a stride is one step with each foot. It is 0 if the
    /// clip is not a walk.
    pub strides: u32,
}

impl Gait {
    /// Returns the root's motion from the start to `phase`, which may lie in a later cycle.
    pub fn root_motion(&self, phase: f64) -> DAffine3 {
        let Some(last) = self.path.len().checked_sub(1).filter(|&last| last > 0) else {
            return DAffine3::IDENTITY;
        };
        let within_cycle = |phase: f64| {
            let sample = phase.clamp(0.0, 1.0) * last as f64;
            let before = (sample as usize).min(last - 1);
            let displacement = self.path[before]
                .as_dvec3()
                .lerp(self.path[before + 1].as_dvec3(), sample - before as f64);
            // The Y component holds the yaw, and not a height.
            DAffine3::from_rotation_translation(
                DQuat::from_rotation_y(displacement.y),
                displacement.with_y(0.0),
            )
        };
        let whole_cycles = (phase.ceil() - 1.0).max(0.0);
        (0..whole_cycles as u32).fold(within_cycle(phase - whole_cycles), |motion, _| {
            within_cycle(1.0) * motion
        })
    }

    /// Takes the root motion up to `phase` out of a pose.
    pub fn remove_root_motion(&self, skeleton: &Skeleton, pose: &mut SkeletonPose, phase: f64) {
        let inverse_motion = self.root_motion(phase).inverse();
        let rotation = DQuat::from_mat3(&inverse_motion.matrix3);
        for &bone in &self.root_bones {
            let bone = bone as usize;
            if bone < skeleton.bones.len() {
                let position = inverse_motion.transform_point3(pose.position(skeleton, bone));
                pose.set_position(skeleton, bone, position);
                pose.rotate(skeleton, bone, rotation);
            }
        }
    }

    /// Whether the left foot (0) or the right (1) is planted at a phase.
    pub fn is_planted(&self, foot: usize, phase: f64) -> bool {
        self.contact_depth(foot, phase) >= 0.0
    }

    /// Returns the phase's distance from the nearest end of one of a foot's contacts. It is
    /// positive within a contact and negative outside.
    pub fn contact_depth(&self, foot: usize, phase: f64) -> f64 {
        // No phase is more than half a cycle from the end of a contact, so depths lie within ±0.5.
        let mut deepest = -0.5_f64;
        for contact in &self.contacts[foot] {
            let [start, end] = contact.map(f64::from);
            for cycle in [-1.0, 0.0, 1.0] {
                let phase = phase + cycle;
                let is_always_planted = end - start >= 1.0;
                let depth = if is_always_planted {
                    0.5
                } else {
                    (phase - start).min(end - phase)
                };
                deepest = deepest.max(depth);
            }
        }
        deepest
    }

    /// The phase at which the left foot is halfway through its first contact.
    pub fn mid_stance(&self) -> f64 {
        self.contacts[0]
            .first()
            .map_or(0.0, |&[from, to]| f64::from(from.midpoint(to)).fract())
    }

    pub(super) fn is_valid(&self) -> bool {
        self.path
            .iter()
            .all(|displacement| displacement.is_finite())
            && self
                .contacts
                .iter()
                .flatten()
                .flatten()
                .all(|phase| phase.is_finite())
            && (0.0..f32::MAX).contains(&self.speed)
            && self.heading.is_finite()
    }
}
