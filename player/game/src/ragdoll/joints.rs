//! Jolt's joints between a ragdoll's parts. They are made in the current pose, so that they start
//! satisfied. Their limits are measured from the bind pose, and are widened to include the current
//! pose.
//!
//! A part is one of the ragdoll's capsules; see `figure.rs`.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use oxijolt::{HingeConstraintSettings, RagdollJoint, SwingTwistConstraintSettings};

use super::figure::{Joint, Part};
use crate::jolt_space::to_jolt;

/// The radians by which a limit is put beyond a pose that starts outside it.
const LIMIT_MARGIN: f64 = 0.02;

/// A part, and the transform from its bind pose to where it is now in Jolt's space.
#[derive(Clone, Copy)]
pub(super) struct PosedPart<'a> {
    pub(super) part: &'a Part,
    pub(super) from_bind: DAffine3,
}

impl PosedPart<'_> {
    /// The direction in which the part points in the bind pose.
    fn bind_axis(&self) -> DVec3 {
        (self.part.span[1] - self.part.span[0]).normalize_or(DVec3::Y)
    }

    /// The position of the part's joint.
    fn pivot(&self) -> DVec3 {
        self.from_bind.transform_point3(self.part.span[0])
    }

    fn posed_direction(&self, bind_direction: DVec3) -> DVec3 {
        self.from_bind
            .transform_vector3(bind_direction)
            .normalize_or(DVec3::Y)
    }

    /// An orthonormal frame with X along the twist axis and Z along the plane axis, both given in
    /// the bind pose.
    fn constraint_frame(&self, twist_axis: DVec3, plane_axis: DVec3) -> DMat3 {
        let twist_axis = self.posed_direction(twist_axis);
        let plane_axis = self
            .posed_direction(plane_axis)
            .reject_from_normalized(twist_axis)
            .normalize_or(twist_axis.any_orthonormal_vector());
        DMat3::from_cols(twist_axis, plane_axis.cross(twist_axis), plane_axis)
    }
}

pub(super) fn joint_settings(
    kind: Joint,
    parent: PosedPart,
    child: PosedPart,
    friction: f32,
) -> RagdollJoint {
    match kind {
        Joint::Ball {
            neutral,
            swing,
            twist,
        } => RagdollJoint::SwingTwist(
            swing_twist(parent, child, neutral, swing, twist).max_friction_torque(friction),
        ),
        Joint::Hinge { axis, max_angle } => {
            RagdollJoint::Hinge(hinge(parent, child, axis, max_angle).max_friction_torque(friction))
        }
    }
}

fn swing_twist(
    parent: PosedPart,
    child: PosedPart,
    neutral: DVec3,
    max_swing: f64,
    max_twist: f64,
) -> SwingTwistConstraintSettings {
    let child_axis = child.bind_axis();
    let plane_axis = child_axis.any_orthonormal_vector();
    let parent_frame = parent.constraint_frame(
        neutral,
        DQuat::from_rotation_arc(child_axis, neutral) * plane_axis,
    );
    let child_frame = child.constraint_frame(child_axis, plane_axis);
    let relative = DQuat::from_mat3(&(parent_frame.transpose() * child_frame));
    // This is the angle about X in the swing-twist decomposition of the relative rotation.
    let current_twist = 2.0 * (relative.x * relative.w.signum()).atan2(relative.w.abs());
    let current_swing = parent_frame.x_axis.angle_between(child_frame.x_axis);
    let swing_limit = max_swing.max(current_swing + LIMIT_MARGIN).min(PI - 1e-4) as f32;
    let twist_min = (-max_twist)
        .min(current_twist - LIMIT_MARGIN)
        .max(1e-4 - PI) as f32;
    let twist_max = max_twist.max(current_twist + LIMIT_MARGIN).min(PI - 1e-4) as f32;
    let pivot = to_jolt(child.pivot());
    SwingTwistConstraintSettings::new(
        pivot,
        to_jolt(parent_frame.x_axis),
        to_jolt(parent_frame.z_axis),
    )
    .frame2(
        pivot,
        to_jolt(child_frame.x_axis),
        to_jolt(child_frame.z_axis),
    )
    .half_cone_angles(swing_limit, swing_limit)
    .twist_limits(twist_min, twist_max)
}

fn hinge(
    parent: PosedPart,
    child: PosedPart,
    bind_axis: DVec3,
    max_angle: f64,
) -> HingeConstraintSettings {
    let upper = parent.posed_direction(parent.bind_axis());
    let lower = child.posed_direction(child.bind_axis());
    // A mirrored character bends the other way about its axis.
    let posed_axis =
        parent.posed_direction(bind_axis) * parent.from_bind.matrix3.determinant().signum();
    let bend_normal = upper.cross(lower);
    // Animation clips twist limbs, so the plane of a clearly bent limb gives a better hinge axis
    // than the bind pose does. The length of `bend_normal` is the sine of the bend, so 0.3 is about
    // 17 degrees. The second test rejects a limb that is bent backwards.
    let axis = if bend_normal.length() > 0.3 && bend_normal.dot(posed_axis) > -0.1 {
        bend_normal.normalize()
    } else {
        posed_axis
    };
    let current_angle = bend_normal.dot(axis).atan2(upper.dot(lower));
    // The hinge's angle is 0 in the current pose, so its limits are relative to that. They stay
    // just within half a turn.
    let min = (-current_angle).clamp(-3.1, 0.0) as f32;
    let max = (max_angle - current_angle).clamp(0.0, 3.1) as f32;
    HingeConstraintSettings::new(
        to_jolt(child.pivot()),
        to_jolt(axis),
        to_jolt(axis.any_orthonormal_vector()),
    )
    .limits(min, max)
}
