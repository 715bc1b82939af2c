//! What the cooker finds out about how a clip moves over the ground.

use glam::{DAffine3, DQuat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Posture, Skeleton};
use crate::container::pod_table;

/// A clip's travel and steps. A phase runs from 0 at the clip's start to 1 at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Gait {
    /// How far the root has travelled at even phases, as X, radians about Y, and Z; empty if it stays in place.
    #[serde(with = "pod_table")]
    pub path: Vec<Vec3>,
    /// The topmost bones that the path carries along.
    pub carried: Vec<u32>,
    /// The median speed of a planted toe against the root, in the model's units a second.
    pub speed: f32,
    /// The way that it walks, in radians about Y from +Z.
    pub heading: f32,
    /// For each foot, the phases between which it is planted. The last may end past 1, in the next round.
    pub contacts: [Vec<[f32; 2]>; 2],
    /// The strides in it, each of which is a step with either foot; 0 if it does not walk.
    pub strides: u32,
}

impl Gait {
    /// Where the root has gone by a phase, which may lie in a later round.
    pub fn travel(&self, phase: f64) -> DAffine3 {
        let Some(last) = self.path.len().checked_sub(1).filter(|&last| last > 0) else {
            return DAffine3::IDENTITY;
        };
        let at = |phase: f64| {
            let along = phase.clamp(0.0, 1.0) * last as f64;
            let before = (along as usize).min(last - 1);
            let step = self.path[before]
                .as_dvec3()
                .lerp(self.path[before + 1].as_dvec3(), along - before as f64);
            DAffine3::from_rotation_translation(DQuat::from_rotation_y(step.y), step.with_y(0.0))
        };
        let rounds = (phase.ceil() - 1.0).max(0.0);
        (0..rounds as u32).fold(at(phase - rounds), |rest, _| at(1.0) * rest)
    }

    /// Takes the root's travel by a phase out of a posture.
    pub fn hold_in_place(&self, skeleton: &Skeleton, posture: &mut Posture, phase: f64) {
        let back = self.travel(phase).inverse();
        for bone in self
            .carried
            .iter()
            .map(|&bone| bone as usize)
            .filter(|&bone| bone < skeleton.bones.len())
        {
            posture.set_place(
                skeleton,
                bone,
                back.transform_point3(posture.place(skeleton, bone)),
            );
            posture.turn(skeleton, bone, DQuat::from_mat3(&back.matrix3));
        }
    }

    /// Whether the left foot (0) or the right (1) is planted at a phase.
    pub fn is_planted(&self, foot: usize, phase: f64) -> bool {
        self.contact_depth(foot, phase) >= 0.0
    }

    /// How far a phase lies within one of a foot's contacts, or less than 0 by how far it is from the nearest.
    pub fn contact_depth(&self, foot: usize, phase: f64) -> f64 {
        let depth = |[from, to]: [f64; 2], phase: f64| {
            if to - from >= 1.0 {
                0.5
            } else {
                (phase - from).min(to - phase)
            }
        };
        let depths =
            |own: &[f32; 2]| [-1.0, 0.0, 1.0].map(|round| depth(own.map(f64::from), phase + round));
        self.contacts[foot]
            .iter()
            .flat_map(depths)
            .fold(-0.5, f64::max)
    }

    /// The phase at which the left foot is halfway through its first contact.
    pub fn mid_stance(&self) -> f64 {
        self.contacts[0]
            .first()
            .map_or(0.0, |&[from, to]| f64::from(from.midpoint(to)).fract())
    }

    pub(super) fn is_sound(&self) -> bool {
        self.path.iter().all(|step| step.is_finite())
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
