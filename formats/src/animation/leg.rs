//! A leg as its bind pose gives it, and two-bone inverse kinematics.

use glam::{DQuat, DVec3};

use super::{Limb, Posture, Role, Side, Skeleton};
use crate::scene::corners;

/// A knee that is bound less than this share of the leg's length off the line from hip to ankle says nothing of
/// how it bends. One that points backwards must be four times as far, as straight legs often lean so a little.
const STRAIGHT: f64 = 0.02;

/// Without a toe, the ball of the foot lies this share of the way from the ankle to the front of its skin.
const BALL: f64 = 0.7;

/// The bones of one leg, and its measures in the model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// The thigh.
    pub hip: usize,
    /// The shin.
    pub knee: usize,
    /// The foot. It need not be below the shin: rigs that were made for IK hang it from their root.
    pub ankle: usize,
    /// Thigh and shin together.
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
    /// The left and the right one, if the skeleton has both.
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
        let [top, middle, end] = [hip, knee, ankle].map(|bone| skeleton.place(bone));
        let forward = skeleton.facing() * DVec3::Z;
        let length = top.distance(middle) + middle.distance(end);
        let down = (end - top).try_normalize()?;
        let out = (middle - top).reject_from_normalized(down);
        let ahead = out.dot(forward);
        let tells = (ahead > STRAIGHT * length || ahead < -4.0 * STRAIGHT * length)
            && ahead.abs() > 0.7 * out.length();
        let hinge = (if tells { out } else { forward })
            .cross(down)
            .try_normalize()?;

        let foot = &skeleton.bones[ankle];
        let skin = foot
            .flesh
            .into_iter()
            .flat_map(corners)
            .map(|corner| foot.bind.transform_vector3(corner));
        let front = skin
            .map(|corner| corner.dot(forward))
            .reduce(f64::max)
            .unwrap_or(0.25 * length);
        let toe = bone(Limb::Toe)
            .map_or(end.with_y(skeleton.floor) + forward * BALL * front, |toe| {
                skeleton.place(toe)
            });
        let in_foot = |point| foot.bind.inverse().transform_point3(point);
        let sole = [end, toe].map(|point| in_foot(point.with_y(skeleton.floor)));
        let leg = Self {
            hip,
            knee,
            ankle,
            length,
            clearance: end.y - skeleton.floor,
            toe: in_foot(toe),
            sole,
            hinge,
        };
        (leg.toe.is_finite() && top != middle && middle != end).then_some(leg)
    }

    /// Bends the leg so that the ankle comes to `goal`, or as near as it reaches, and gives the foot this turn
    /// from its bind pose. The knee stays on the side that it is on; a straight one bends as it was bound.
    pub fn reach(&self, skeleton: &Skeleton, posture: &mut Posture, goal: DVec3, foot: DQuat) {
        let [hip, knee, ankle] =
            [self.hip, self.knee, self.ankle].map(|bone| posture.place(skeleton, bone));
        let thigh = knee - hip;
        let shin = ankle - knee;
        let (Some(down), Some(aim)) = ((ankle - hip).try_normalize(), (goal - hip).try_normalize())
        else {
            return;
        };
        let bound = down
            .cross(posture.turn_of(skeleton, self.hip) * self.hinge)
            .normalize_or_zero();
        let out = thigh.reject_from_normalized(down);
        let sure = (out.dot(bound) / (STRAIGHT * self.length)).clamp(0.0, 1.0);
        let (Some(pole), Some(along)) = (
            bound.lerp(out.normalize_or_zero(), sure).try_normalize(),
            thigh.try_normalize(),
        ) else {
            return;
        };

        // The law of cosines.
        let upper = thigh.length();
        let lower = shin.length();
        let swing = DQuat::from_rotation_arc(down, aim);
        let span = goal
            .distance(hip)
            .min(upper + lower)
            .max((upper - lower).abs() + 1e-6 * upper);
        let cosine =
            ((upper * upper + span * span - lower * lower) / (2.0 * upper * span)).clamp(-1.0, 1.0);
        let bent = aim * cosine + swing * pole * (1.0 - cosine * cosine).sqrt();
        let turn = DQuat::from_rotation_arc(swing * along, bent) * swing;
        posture.turn(skeleton, self.hip, turn);
        if let Some((from, to)) = (turn * shin)
            .try_normalize()
            .zip((aim * span - bent * upper).try_normalize())
        {
            posture.turn(skeleton, self.knee, DQuat::from_rotation_arc(from, to));
        }
        posture.set_place(skeleton, self.ankle, hip + aim * span);
        posture.set_turn(skeleton, self.ankle, foot);
    }
}
