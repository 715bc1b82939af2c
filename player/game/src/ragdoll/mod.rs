//! Ragdolls: a character's capsules in Jolt, from the pose and the speed that it has as it goes
//! limp.
//!
//! A part is one of those capsules, which `figure.rs` lays out.

mod figure;
mod joints;

use cookhouse_formats::animation::{BoneTransform, Leg};
use cookhouse_world::RagdollRequest;
use glam::{DAffine3, DQuat, DVec3, Quat};
use oxijolt::{
    Activation, BodyId, BodySettings, MotionQuality, ObjectLayer, PhysicsWorld, RagdollId,
    RagdollPart, RagdollSettings, Shape, Skeleton, SkeletonJoint,
};

use self::figure::{Part, figure};
use self::joints::{PosedPart, joint_settings};
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{from_jolt, to_jolt};

/// A figure whose legs are this many metres long weighs this many kilograms. Mass goes with the
/// cube of size.
const REFERENCE_LEG_LENGTH: f64 = 0.85;
const REFERENCE_MASS: f64 = 70.0;

/// The limits on a part's initial velocity, in metres and in radians a second.
const MAX_SPEED: f64 = 100.0;
const MAX_ANGULAR_SPEED: f64 = 30.0;

/// A joint's friction equals the torque of its part's weight at this fraction of the part's length.
const FRICTION_LEVER: f64 = 0.25;

pub(crate) struct Ragdoll {
    pub(crate) id: RagdollId,
    /// The serial number of the [`RagdollRequest`] that it was made for.
    pub(crate) serial: u32,
    pub(crate) bodies: Vec<BodyId>,
    bones: Vec<DrivenBone>,
}

/// A bone that follows one of the ragdoll's parts.
struct DrivenBone {
    bone: usize,
    part: usize,
    bone_to_part: DAffine3,
}

/// A part's capsule as the character is posed now, in Jolt's space.
struct Capsule {
    center: DVec3,
    rotation: DQuat,
    half_height: f64,
    radius: f64,
}

impl Capsule {
    fn new(part: &Part, from_bind: DAffine3, scale: f64) -> Self {
        let [from, to] = part.ends.map(|end| from_bind.transform_point3(end));
        Self {
            center: from.midpoint(to),
            rotation: DQuat::from_rotation_arc(DVec3::Y, (to - from).normalize_or(DVec3::Y)),
            half_height: (from.distance(to) / 2.0).max(1e-3),
            radius: (part.radius * scale).max(1e-3),
        }
    }

    /// Returns the settings of a body with the velocity at which the part has moved from `previous`
    /// to `current` in `seconds`.
    fn moving_body(
        &self,
        part: &Part,
        previous: DAffine3,
        current: DAffine3,
        seconds: f64,
    ) -> BodySettings {
        let displacement =
            self.center - previous.transform_point3(part.ends[0].midpoint(part.ends[1]));
        let rotation = BoneTransform::from_affine(&(current * previous.inverse())).rotation;
        // A quaternion and its negation are the same rotation. The one with a positive W turns the
        // short way.
        let shortest_rotation = (rotation * rotation.w.signum()).to_scaled_axis();
        BodySettings::new_dynamic()
            .motion_quality(MotionQuality::LinearCast)
            .position(to_jolt(self.center))
            .rotation(self.rotation.as_quat().normalize().to_array().into())
            .linear_velocity(to_jolt(
                (displacement / seconds).clamp_length_max(MAX_SPEED),
            ))
            .angular_velocity(to_jolt(
                (shortest_rotation / seconds).clamp_length_max(MAX_ANGULAR_SPEED),
            ))
            .angular_damping(0.6)
            .friction(0.9)
    }
}

/// Jolt's skeleton for the parts, whose joints are named by their indices.
fn jolt_skeleton(parts: &[Part]) -> Result<Skeleton, PhysicsError> {
    let names: Vec<String> = (0..parts.len()).map(|index| index.to_string()).collect();
    let mut joints = Vec::new();
    for (part, name) in parts.iter().zip(&names) {
        joints.push(SkeletonJoint {
            name,
            parent: part.parent.map(|(parent, _)| parent as u32),
        });
    }
    Skeleton::new(&joints).map_err(physics_error)
}

impl Ragdoll {
    /// Returns `None` if the skeleton is not a humanoid's, or the character is far too small or too
    /// large.
    pub(crate) fn new(
        jolt: &mut PhysicsWorld,
        layer: ObjectLayer,
        jolt_origin: DVec3,
        request: &RagdollRequest,
    ) -> Result<Option<Self>, PhysicsError> {
        let Some((parts, [leg, _])) = figure(request.skeleton).zip(Leg::both(request.skeleton))
        else {
            return Ok(None);
        };
        let world_to_jolt = DAffine3::from_translation(-jolt_origin);
        // Each of these transforms takes a part from the bind pose to Jolt's space.
        let part_transforms = |bones: &[DAffine3]| -> Vec<_> {
            parts
                .iter()
                .map(|part| {
                    world_to_jolt
                        * bones[part.bone]
                        * request.skeleton.bones[part.bone].bind.inverse()
                })
                .collect()
        };
        let current = part_transforms(request.bones);
        let previous = part_transforms(request.previous_bones);
        let scale = current[0].matrix3.determinant().abs().cbrt();
        let leg_length = leg.length * scale;
        if !(1e-2..1e2).contains(&leg_length)
            || !current.iter().chain(&previous).all(DAffine3::is_finite)
        {
            return Ok(None);
        }
        let total_mass =
            (REFERENCE_MASS * (leg_length / REFERENCE_LEG_LENGTH).powi(3)).clamp(1.0, 1e6);
        let posed = |index: usize| PosedPart {
            part: &parts[index],
            from_bind: current[index],
        };

        let mut shapes = Vec::new();
        let mut settings = Vec::new();
        let mut bones = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let capsule = Capsule::new(part, current[index], scale);
            shapes.push(
                Shape::new_capsule(capsule.half_height as f32, capsule.radius as f32)
                    .map_err(physics_error)?,
            );
            let mass = total_mass * part.mass_fraction;
            let body = capsule
                .moving_body(part, previous[index], current[index], request.seconds)
                .object_layer(layer)
                .mass(mass as f32);
            let friction =
                (FRICTION_LEVER * mass * 9.81 * (capsule.half_height + capsule.radius)) as f32;
            let joint = part
                .parent
                .map(|(parent, kind)| joint_settings(kind, posed(parent), posed(index), friction));
            settings.push((body, joint));
            let world_to_part =
                DAffine3::from_rotation_translation(capsule.rotation, capsule.center).inverse()
                    * world_to_jolt;
            for &bone in &part.moves {
                bones.push(DrivenBone {
                    bone,
                    part: index,
                    bone_to_part: world_to_part * request.bones[bone],
                });
            }
        }

        let skeleton = jolt_skeleton(&parts)?;
        let parts = shapes
            .iter()
            .zip(settings)
            .map(|(shape, (body, joint))| RagdollPart { shape, body, joint });
        let settings = RagdollSettings::new_stabilized(&skeleton, &parts.collect::<Vec<_>>())
            .map_err(physics_error)?;
        let id = jolt
            .create_ragdoll(&settings, None, Activation::Activate)
            .map_err(physics_error)?;
        let bodies = jolt.ragdoll(id).map_err(physics_error)?.body_ids().to_vec();
        Ok(Some(Self {
            id,
            serial: request.serial,
            bodies,
            bones,
        }))
    }

    /// The bones that the ragdoll moves, each with its transform to the world.
    pub(crate) fn bones(
        &self,
        jolt: &PhysicsWorld,
        jolt_origin: DVec3,
    ) -> Result<Vec<(usize, DAffine3)>, PhysicsError> {
        let mut bones = Vec::new();
        for driven in &self.bones {
            let body = jolt.body(self.bodies[driven.part]).map_err(physics_error)?;
            let rotation = Quat::from_array(body.rotation().into())
                .as_dquat()
                .normalize();
            let part_to_world = DAffine3::from_rotation_translation(
                rotation,
                jolt_origin + from_jolt(body.position()),
            );
            bones.push((driven.bone, part_to_world * driven.bone_to_part));
        }
        Ok(bones)
    }
}
