//! Ragdolls: a character's capsules in Jolt, from the pose and the speed that it has as it goes limp.

mod figure;

use std::f64::consts::PI;

use cookhouse_formats::animation::{Leg, Local};
use cookhouse_world::Fall;
use glam::{DAffine3, DMat3, DQuat, DVec3, Quat};
use oxijolt::{
    Activation, BodyId, BodySettings, HingeConstraintSettings, MotionQuality, ObjectLayer,
    PhysicsWorld, RagdollId, RagdollJoint, RagdollPart, RagdollSettings, Shape, Skeleton,
    SkeletonJoint, SwingTwistConstraintSettings,
};

use self::figure::{Joint, Part, figure};
use crate::frame::{from_jolt, to_jolt};
use crate::{PhysicsError, refused};

/// A figure whose legs are this many metres long weighs this many kilograms. Mass goes with the cube of size.
const USUAL: (f64, f64) = (0.85, 70.0);

/// The most metres and radians a second that a part starts with.
const FASTEST: (f64, f64) = (100.0, 30.0);

/// A joint's friction, as the torque of its part's weight at this share of its length.
const STIFFNESS: f64 = 0.25;

/// The radians by which a limit is put beyond a pose that starts outside it.
const LEEWAY: f64 = 0.02;

pub(crate) struct Ragdoll {
    pub(crate) id: RagdollId,
    /// The fall that it was made for.
    pub(crate) serial: u32,
    pub(crate) bodies: Vec<BodyId>,
    /// Each bone that it moves, with its part and its map to that part's space.
    bones: Vec<(usize, usize, DAffine3)>,
}

/// A joint between the parts as they are now, so that it starts satisfied. `maps` take the parent and the part from
/// the bind pose to Jolt's space. Limits count from the bind pose, and widen to admit this one.
fn joint(
    kind: Joint,
    [above, own]: [&Part; 2],
    maps: [DAffine3; 2],
    friction: f32,
) -> RagdollJoint {
    let way = |part: &Part| (part.span[1] - part.span[0]).normalize_or(DVec3::Y);
    let pivot = to_jolt(maps[1].transform_point3(own.span[0]));
    let turned = |side: usize, direction: DVec3| {
        maps[side]
            .transform_vector3(direction)
            .normalize_or(DVec3::Y)
    };
    match kind {
        Joint::Ball {
            neutral,
            swing,
            twist,
        } => {
            let across = way(own).any_orthonormal_vector();
            let axes = [
                (
                    neutral,
                    DQuat::from_rotation_arc(way(own), neutral) * across,
                ),
                (way(own), across),
            ];
            let [first, second] = [0, 1].map(|side| {
                let along = turned(side, axes[side].0);
                let plane = turned(side, axes[side].1).reject_from_normalized(along);
                let plane = plane.normalize_or(along.any_orthonormal_vector());
                DMat3::from_cols(along, plane.cross(along), plane)
            });
            let between = DQuat::from_mat3(&(first.transpose() * second));
            let twisted = 2.0 * (between.x * between.w.signum()).atan2(between.w.abs());
            let swing = swing
                .max(first.x_axis.angle_between(second.x_axis) + LEEWAY)
                .min(PI - 1e-4) as f32;
            let [least, most] = [(-twist).min(twisted - LEEWAY), twist.max(twisted + LEEWAY)];
            let ball = SwingTwistConstraintSettings::new(
                pivot,
                to_jolt(first.x_axis),
                to_jolt(first.z_axis),
            )
            .frame2(pivot, to_jolt(second.x_axis), to_jolt(second.z_axis))
            .half_cone_angles(swing, swing)
            .twist_limits(least.max(1e-4 - PI) as f32, most.min(PI - 1e-4) as f32);
            RagdollJoint::SwingTwist(ball.max_friction_torque(friction))
        }
        Joint::Hinge { axis, most } => {
            let upper = turned(0, way(above));
            let lower = turned(1, way(own));
            let bound = turned(0, axis) * maps[0].matrix3.determinant().signum();
            let plane = upper.cross(lower);
            // Clips twist limbs, so one that is well bent tells its axis better than the bind pose does.
            let axis = if plane.length() > 0.3 && plane.dot(bound) > -0.1 {
                plane.normalize()
            } else {
                bound
            };
            let bent = plane.dot(axis).atan2(upper.dot(lower));
            let hinge = HingeConstraintSettings::new(
                pivot,
                to_jolt(axis),
                to_jolt(axis.any_orthonormal_vector()),
            )
            .limits(
                (-bent).clamp(-3.1, 0.0) as f32,
                (most - bent).clamp(0.0, 3.1) as f32,
            );
            RagdollJoint::Hinge(hinge.max_friction_torque(friction))
        }
    }
}

impl Ragdoll {
    /// Absent if the skeleton is no humanoid's, or the character is scaled to nothing.
    pub(crate) fn new(
        jolt: &mut PhysicsWorld,
        layer: ObjectLayer,
        frame: DVec3,
        fall: &Fall,
    ) -> Result<Option<Self>, PhysicsError> {
        let Some((parts, [leg, _])) = figure(fall.skeleton).zip(Leg::both(fall.skeleton)) else {
            return Ok(None);
        };
        let inwards = DAffine3::from_translation(-frame);
        let maps = |bones: &[DAffine3]| -> Vec<_> {
            parts
                .iter()
                .map(|part| {
                    inwards * bones[part.bone] * fall.skeleton.bones[part.bone].bind.inverse()
                })
                .collect()
        };
        let now = maps(fall.bones);
        let before = maps(fall.before);
        let scale = now[0].matrix3.determinant().abs().cbrt();
        if !(1e-2..1e2).contains(&(leg.length * scale))
            || !now.iter().chain(&before).all(DAffine3::is_finite)
        {
            return Ok(None);
        }
        let weight = (USUAL.1 * (leg.length * scale / USUAL.0).powi(3)).clamp(1.0, 1e6);

        let mut shapes = Vec::new();
        let mut settings = Vec::new();
        let mut bones = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let [from, to] = part.ends.map(|end| now[index].transform_point3(end));
            let middle = from.midpoint(to);
            let turn = DQuat::from_rotation_arc(DVec3::Y, (to - from).normalize_or(DVec3::Y));
            let half = (from.distance(to) / 2.0).max(1e-3);
            let radius = (part.radius * scale).max(1e-3);
            shapes.push(Shape::new_capsule(half as f32, radius as f32).map_err(refused)?);
            let moved =
                middle - before[index].transform_point3(part.ends[0].midpoint(part.ends[1]));
            let spun = Local::of(&(now[index] * before[index].inverse())).rotation;
            let spun = (spun * spun.w.signum()).to_scaled_axis();
            let mass = weight * part.share;
            let body = BodySettings::new_dynamic()
                .object_layer(layer)
                .motion_quality(MotionQuality::LinearCast)
                .position(to_jolt(middle))
                .rotation(turn.as_quat().normalize().to_array().into())
                .linear_velocity(to_jolt((moved / fall.seconds).clamp_length_max(FASTEST.0)))
                .angular_velocity(to_jolt((spun / fall.seconds).clamp_length_max(FASTEST.1)))
                .angular_damping(0.6)
                .friction(0.9)
                .mass(mass as f32);
            let friction = (STIFFNESS * mass * 9.81 * (half + radius)) as f32;
            let hangs = |(above, kind): (usize, Joint)| {
                joint(
                    kind,
                    [&parts[above], part],
                    [now[above], now[index]],
                    friction,
                )
            };
            settings.push((body, part.parent.map(hangs)));
            let to_part = DAffine3::from_rotation_translation(turn, middle).inverse() * inwards;
            bones.extend(
                part.moves
                    .iter()
                    .map(|&bone| (bone, index, to_part * fall.bones[bone])),
            );
        }

        let names: Vec<String> = (0..parts.len()).map(|index| index.to_string()).collect();
        let joints = parts.iter().zip(&names);
        let joints = joints.map(|(part, name)| SkeletonJoint {
            name,
            parent: part.parent.map(|(above, _)| above as u32),
        });
        let skeleton = Skeleton::new(&joints.collect::<Vec<_>>()).map_err(refused)?;
        let parts = shapes
            .iter()
            .zip(settings)
            .map(|(shape, (body, joint))| RagdollPart { shape, body, joint });
        let settings = RagdollSettings::new_stabilized(&skeleton, &parts.collect::<Vec<_>>())
            .map_err(refused)?;
        let id = jolt
            .create_ragdoll(&settings, None, Activation::Activate)
            .map_err(refused)?;
        let bodies = jolt.ragdoll(id).map_err(refused)?.body_ids().to_vec();
        Ok(Some(Self {
            id,
            serial: fall.serial,
            bodies,
            bones,
        }))
    }

    /// The bones that it moves, each with its map to the world.
    pub(crate) fn bones(
        &self,
        jolt: &PhysicsWorld,
        frame: DVec3,
    ) -> Result<Vec<(usize, DAffine3)>, PhysicsError> {
        let place = |&(bone, part, to_part): &(usize, usize, DAffine3)| {
            let body = jolt.body(self.bodies[part]).map_err(refused)?;
            let turn = Quat::from_array(body.rotation().into())
                .as_dquat()
                .normalize();
            Ok((
                bone,
                DAffine3::from_rotation_translation(turn, frame + from_jolt(body.position()))
                    * to_part,
            ))
        };
        self.bones.iter().map(place).collect()
    }
}
