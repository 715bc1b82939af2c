//! Leg measurements from the bind pose, and two-bone inverse kinematics.

use glam::{DQuat, DVec3};

use super::{Limb, Role, Side, Skeleton, SkeletonPose};
use crate::scene::box_corners;

/// A knee that lies closer than this fraction of the leg's length to the line from hip to ankle
/// does not show which way it bends. A backward knee must be four times as far, since straight legs
/// often lean back a little.
const STRAIGHT_KNEE_TOLERANCE: f64 = 0.02;

/// Without a toe bone, the ball of the foot lies this fraction of the way from the ankle to the
/// front of the foot's vertices.
const BALL_OF_FOOT: f64 = 0.7;

/// A knee shows which way it bends only if more than this fraction of its offset points forwards or
/// backwards, which is within about 45 degrees.
const MIN_KNEE_ALIGNMENT: f64 = 0.7;

/// How far a foot without vertices is taken to reach in front of its ankle, in leg lengths.
const DEFAULT_FOOT_LENGTH: f64 = 0.25;

/// The bones of one leg, and its measurements in the model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// The thigh.
    pub hip: usize,
    /// The shin.
    pub knee: usize,
    /// The foot. It need not be a child of the shin, as rigs that were made for IK parent it to
    /// their root.
    pub ankle: usize,
    /// The combined length of the thigh and the shin.
    pub length: f64,
    /// The ankle's height above the sole.
    pub clearance: f64,
    /// The toe's joint, in the foot's space.
    pub toe: DVec3,
    /// The sole under the ankle and under the toe, in the foot's space.
    pub sole: [DVec3; 2],
    /// The axis about which the shin bends by a positive angle, in the bind pose of the model.
    pub hinge: DVec3,
}

impl Leg {
    /// Returns the left and the right leg, if the skeleton has both.
    pub fn both(skeleton: &Skeleton) -> Option<[Self; 2]> {
        Some([
            Self::of(skeleton, Side::Left)?,
            Self::of(skeleton, Side::Right)?,
        ])
    }

    fn of(skeleton: &Skeleton, side: Side) -> Option<Self> {
        let bone = |limb| skeleton.bone(Role::Limb(side, limb));
        let hip = bone(Limb::UpperLeg)?;
        let knee = bone(Limb::LowerLeg)?;
        let ankle = bone(Limb::Foot)?;
        let [hip_position, knee_position, ankle_position] =
            [hip, knee, ankle].map(|bone| skeleton.bind_position(bone));
        let forward = skeleton.facing() * DVec3::Z;
        let length = hip_position.distance(knee_position) + knee_position.distance(ankle_position);
        let down = (ankle_position - hip_position).try_normalize()?;
        let knee_offset = (knee_position - hip_position).reject_from_normalized(down);
        let knee_forward = knee_offset.dot(forward);
        let shows_bend = (knee_forward > STRAIGHT_KNEE_TOLERANCE * length
            || knee_forward < -4.0 * STRAIGHT_KNEE_TOLERANCE * length)
            && knee_forward.abs() > MIN_KNEE_ALIGNMENT * knee_offset.length();
        let hinge = (if shows_bend { knee_offset } else { forward })
            .cross(down)
            .try_normalize()?;

        let foot = &skeleton.bones[ankle];
        let foot_corners = foot
            .dominant_bounds
            .into_iter()
            .flat_map(box_corners)
            .map(|corner| foot.bind.transform_vector3(corner));
        let front = foot_corners
            .map(|corner| corner.dot(forward))
            .reduce(f64::max)
            .unwrap_or(DEFAULT_FOOT_LENGTH * length);
        let toe = bone(Limb::Toe).map_or(
            ankle_position.with_y(skeleton.floor) + forward * BALL_OF_FOOT * front,
            |toe| skeleton.bind_position(toe),
        );
        let to_foot_space = |point| foot.bind.inverse().transform_point3(point);
        let sole = [ankle_position, toe].map(|point| to_foot_space(point.with_y(skeleton.floor)));
        let leg = Self {
            hip,
            knee,
            ankle,
            length,
            clearance: ankle_position.y - skeleton.floor,
            toe: to_foot_space(toe),
            sole,
            hinge,
        };
        let has_length = hip_position != knee_position && knee_position != ankle_position;
        (leg.toe.is_finite() && has_length).then_some(leg)
    }

    /// Solves two-bone IK: brings the ankle as near to `goal` as it reaches, and rotates the foot
    /// by `foot` from its bind pose. A bent knee keeps pointing the same way, and a straight one
    /// bends about [`Self::hinge`].
    pub fn solve_ik(&self, skeleton: &Skeleton, pose: &mut SkeletonPose, goal: DVec3, foot: DQuat) {
        let [hip, knee, ankle] =
            [self.hip, self.knee, self.ankle].map(|bone| pose.position(skeleton, bone));
        let thigh = knee - hip;
        let shin = ankle - knee;
        let Some(down) = (ankle - hip).try_normalize() else {
            return;
        };
        let Some(goal_direction) = (goal - hip).try_normalize() else {
            return;
        };
        // The pole vector points from the line between hip and ankle towards the knee. It blends
        // from the bind pose's pole to the current one as the knee's bend becomes clear.
        let bind_pole = down
            .cross(pose.rotation_from_bind(skeleton, self.hip) * self.hinge)
            .normalize_or_zero();
        let knee_offset = thigh.reject_from_normalized(down);
        let confidence =
            (knee_offset.dot(bind_pole) / (STRAIGHT_KNEE_TOLERANCE * self.length)).clamp(0.0, 1.0);
        let Some(pole) = bind_pole
            .lerp(knee_offset.normalize_or_zero(), confidence)
            .try_normalize()
        else {
            return;
        };
        let Some(thigh_direction) = thigh.try_normalize() else {
            return;
        };

        // The law of cosines gives the angle at the hip between the thigh and the direction of the
        // goal.
        let thigh_length = thigh.length();
        let shin_length = shin.length();
        let swing = DQuat::from_rotation_arc(down, goal_direction);
        let distance = goal
            .distance(hip)
            .min(thigh_length + shin_length)
            .max((thigh_length - shin_length).abs() + 1e-6 * thigh_length);
        let cosine = ((thigh_length * thigh_length + distance * distance
            - shin_length * shin_length)
            / (2.0 * thigh_length * distance))
            .clamp(-1.0, 1.0);
        let bent_thigh = goal_direction * cosine + swing * pole * (1.0 - cosine * cosine).sqrt();
        let thigh_rotation = DQuat::from_rotation_arc(swing * thigh_direction, bent_thigh) * swing;
        pose.rotate(skeleton, self.hip, thigh_rotation);
        if let Some((from, to)) = (thigh_rotation * shin)
            .try_normalize()
            .zip((goal_direction * distance - bent_thigh * thigh_length).try_normalize())
        {
            pose.rotate(skeleton, self.knee, DQuat::from_rotation_arc(from, to));
        }
        pose.set_position(skeleton, self.ankle, hip + goal_direction * distance);
        pose.set_rotation_from_bind(skeleton, self.ankle, foot);
    }
}
