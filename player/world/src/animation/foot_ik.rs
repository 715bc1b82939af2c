//! Inverse kinematics that plants feet on the ground and locks them there.
//!
//! The constants' distances are in leg lengths, so that they suit a character of any size.
//!
//! A foot's `side` is 0 for the left and 1 for the right. The floor is the flat plane that the
//! clips were authored on, and the ground is the real surface under the character.

use cookhouse_formats::animation::{BoneTransform, Leg, Role, Skeleton, SkeletonPose};
use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::ground::{GroundHit, GroundProbe};
use super::{CONTACT_THRESHOLD, smoothing_factor};

/// How far above and below the character's floor a foot looks for ground.
const SEARCH_DISTANCE: f64 = 0.6;

/// A lock breaks once the animation has carried the toe this far from where it was locked.
const UNLOCK_DISTANCE: f64 = 0.35;

/// After its lock has broken, a foot may lock again once it is this close to its animated position.
const RELOCK_DISTANCE: f64 = 0.01;

/// A locked foot is still while its offset from the animation changes by less than this per second.
const STILL_SPEED: f64 = 0.05;

/// A foot that has been still for `RECENTER_SECONDS`, further than `RECENTER_DISTANCE` from its
/// animated position, steps back to that position.
const RECENTER_SECONDS: f64 = 0.25;
const RECENTER_DISTANCE: f64 = 0.04;

/// A foot that steps back is raised by this fraction of the remaining distance, up to a maximum
/// height.
const RETURN_LIFT_RATIO: f64 = 0.3;
const MAX_RETURN_LIFT: f64 = 0.03;

/// The steepest slope that a sole lies flat on, in radians.
const MAX_TILT: f64 = 0.7;

/// How far the ground under a stationary foot may rise or fall per second. This rounds off steps.
const MAX_CLIMB_SPEED: f64 = 3.0;

/// The pelvis rises and falls with the ground. It may drop this much further to keep a foot in
/// reach.
const MAX_CROUCH: f64 = 0.08;

/// A leg is straightened to at most this fraction of its length.
const MAX_EXTENSION: f64 = 0.998;

/// Once a lifted sole is less than this far above the floor, the height of the ground under it
/// begins to affect the pelvis.
const SUPPORT_HEIGHT: f64 = 0.12;

/// Corrections below this are skipped, so that a pose on flat ground stays exactly as authored.
const NEGLIGIBLE: f64 = 1e-5;

/// The time constants for smoothing a released foot's offset, a sole's tilt and the pelvis's
/// height.
const RELEASE_SECONDS: f64 = 0.06;
const TILT_SECONDS: f64 = 0.05;
const PELVIS_SECONDS: f64 = 0.1;

/// The solver's inputs for one frame.
pub(super) struct FootIkFrame<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) legs: [Leg; 2],
    pub(super) to_world: DAffine3,
    pub(super) ground: GroundProbe<'a>,
    /// For each foot, the total weight of the states that have it down.
    pub(super) contacts: [f64; 2],
    pub(super) can_lock: bool,
    pub(super) seconds: f64,
}

impl FootIkFrame<'_> {
    /// The length of a leg, in metres.
    fn leg_length(&self) -> f64 {
        self.legs[0].length * self.to_world.y_axis.length()
    }

    /// The world height of the flat floor that the clips were authored on.
    fn floor_height(&self) -> f64 {
        self.to_world
            .transform_point3(DVec3::Y * self.skeleton.floor)
            .y
    }

    fn is_down(&self, side: usize) -> bool {
        self.contacts[side] > CONTACT_THRESHOLD
    }

    /// The ground above or below a point, if it is within the search distance of the floor.
    fn ground_at(&self, point: DVec3) -> Option<GroundHit> {
        let search = SEARCH_DISTANCE * self.leg_length();
        let top = self.floor_height() + search;
        let hit = self.ground.below(point.with_y(top), 2.0 * search)?;
        (hit.height <= top).then_some(hit)
    }
}

/// Where one ankle is and where it should go, in world space.
struct AnkleTarget {
    animated: DVec3,
    goal: DVec3,
    /// The height of the ground under the foot, above the character's floor.
    ground_rise: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Foot {
    /// The world position that the toe is locked to. Its height is ignored.
    pin: Option<DVec3>,
    /// The horizontal offset from the foot's animated position to its real one.
    offset: DVec3,
    /// Whether the lock broke during this contact, and the foot is on its way back.
    is_returning: bool,
    /// The seconds for which the offset has stayed almost constant.
    #[serde(rename = "stood")]
    still_seconds: f64,
    /// The rotation that lays the sole on the slope.
    tilt: DQuat,
    /// The normal of the ground and its point under the ankle, as found in the last frame.
    #[serde(rename = "last")]
    last_ground: Option<(DVec3, DVec3)>,
}

impl Foot {
    /// Locks, holds or releases the toe, and updates the foot's offset to match.
    fn update_lock(&mut self, toe: DVec3, is_down: bool, frame: &FootIkFrame) {
        self.is_returning &= is_down && self.offset.length() > RELOCK_DISTANCE * frame.leg_length();
        if !is_down || !frame.can_lock || self.is_returning {
            self.pin = None;
            self.offset *= 1.0 - smoothing_factor(frame.seconds, RELEASE_SECONDS);
            return;
        }
        let pin = *self.pin.get_or_insert(toe + self.offset);
        let offset = (pin - toe).with_y(0.0);
        if offset.distance(self.offset) < STILL_SPEED * frame.leg_length() * frame.seconds {
            self.still_seconds += frame.seconds;
        } else {
            self.still_seconds = 0.0;
        }
        self.offset = offset.clamp_length_max(UNLOCK_DISTANCE * frame.leg_length());
        if self.offset != offset {
            self.break_lock();
        }
    }

    fn break_lock(&mut self) {
        self.pin = None;
        self.is_returning = true;
    }

    fn update_tilt(&mut self, ankle: DVec3, frame: &FootIkFrame) {
        if let Some((normal, _)) = self.last_ground {
            let fraction = smoothing_factor(frame.seconds, TILT_SECONDS);
            self.tilt = self.tilt.slerp(tilt_onto(normal), fraction);
        } else {
            let normal = frame.ground_at(ankle).map_or(DVec3::Y, |hit| hit.normal);
            self.tilt = self.tilt.slerp(tilt_onto(normal), 1.0);
        }
    }

    /// Finds where the ankle should go. The heel and the toe each stay at least as far above the
    /// ground as the clip has them above the floor, and neither goes below the ground.
    fn find_target(
        &mut self,
        side: usize,
        foot_to_world: DAffine3,
        frame: &FootIkFrame,
    ) -> AnkleTarget {
        let leg = &frame.legs[side];
        let ankle = foot_to_world.translation;
        let floor = frame.floor_height();
        self.update_tilt(ankle, frame);
        let tilt = self.tilt;
        let tilted = |point: DVec3| ankle + tilt * foot_to_world.transform_vector3(point);
        self.update_lock(tilted(leg.toe), frame.is_down(side), frame);

        let mut max_lift: Option<f64> = None;
        let mut normal_sum = DVec3::ZERO;
        for point in leg.sole {
            let Some(hit) = frame.ground_at(tilted(point) + self.offset) else {
                continue;
            };
            let clearance = (foot_to_world.transform_point3(point).y - floor).max(0.0);
            let lift = hit.height + clearance - tilted(point).y;
            max_lift = Some(max_lift.map_or(lift, |max_lift| max_lift.max(lift)));
            normal_sum += hit.normal;
        }

        let mut ground = (ankle + self.offset).with_y(floor + max_lift.unwrap_or(0.0));
        if let Some((_, last)) = self.last_ground {
            let max_change = ground.xz().distance(last.xz())
                + MAX_CLIMB_SPEED * frame.leg_length() * frame.seconds;
            let search = SEARCH_DISTANCE * frame.leg_length();
            ground.y = ground.y.clamp(last.y - max_change, last.y + max_change);
            ground.y = ground.y.clamp(floor - search, floor + search);
        }
        self.last_ground = Some((normal_sum.normalize_or(DVec3::Y), ground));

        let return_lift = if self.is_returning {
            (RETURN_LIFT_RATIO * self.offset.length()).min(MAX_RETURN_LIFT * frame.leg_length())
        } else {
            0.0
        };
        AnkleTarget {
            animated: ankle,
            goal: ground.with_y(ankle.y + ground.y - floor + return_lift),
            ground_rise: ground.y - floor,
        }
    }
}

/// The rotation from level ground to ground with this normal, limited to [`MAX_TILT`].
fn tilt_onto(normal: DVec3) -> DQuat {
    DQuat::IDENTITY.rotate_towards(DQuat::from_rotation_arc(DVec3::Y, normal), MAX_TILT)
}

/// The state of a character's feet and pelvis.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FootIk {
    /// The left foot, then the right.
    feet: [Foot; 2],
    /// How far the ground has raised the pelvis, in metres, after smoothing.
    #[serde(rename = "raised")]
    pelvis_rise: Option<f64>,
    /// How far the pelvis has dropped from there to keep the feet in reach, in metres.
    crouch: f64,
}

impl FootIk {
    pub(crate) fn locked_feet(&self) -> [bool; 2] {
        self.feet.map(|foot| foot.pin.is_some())
    }

    /// Applies the movement of the platform under the character to the remembered positions.
    pub(super) fn move_with_platform(&mut self, delta: &DAffine3) {
        for foot in &mut self.feet {
            if let Some(pin) = &mut foot.pin {
                *pin = delta.transform_point3(*pin);
            }
            if let Some((_, ground)) = &mut foot.last_ground {
                *ground = delta.transform_point3(*ground);
            }
        }
    }

    /// Tilts the whole of a character that is not a biped to match the slope of the ground.
    pub(super) fn tilt_body(
        &mut self,
        pose: &mut SkeletonPose,
        skeleton: &Skeleton,
        to_world: &DAffine3,
        ground: GroundProbe,
        seconds: f64,
    ) {
        let search = skeleton.size * to_world.y_axis.length() / 3.0;
        let hit = ground.below(to_world.translation + DVec3::Y * search, 2.0 * search);
        let normal = hit.map_or(DVec3::Y, |hit| hit.normal);
        // Such a character has no foot IK, so the body's tilt is stored in the first foot's `tilt`.
        let tilt = &mut self.feet[0].tilt;
        *tilt = tilt.slerp(tilt_onto(normal), smoothing_factor(seconds, PELVIS_SECONDS));

        let mut body = BoneTransform::default();
        body.rotate(&to_world.matrix3, *tilt);
        for (local, bone) in pose.locals.iter_mut().zip(&skeleton.bones) {
            if bone.parent.is_none() {
                local.translation = body.rotation * local.translation;
                local.rotation = body.rotation * local.rotation;
            }
        }
    }

    /// Moves a biped's pelvis and bends its legs so that its feet stand on the ground.
    pub(super) fn plant(&mut self, pose: &mut SkeletonPose, frame: &FootIkFrame) {
        // A character with a scale of zero has no inverse transform.
        if !frame.to_world.inverse().is_finite() {
            return;
        }
        self.recenter_one_foot(frame);
        let targets: [AnkleTarget; 2] = std::array::from_fn(|side| {
            let foot_to_world =
                frame.to_world * pose.to_model(frame.skeleton, frame.legs[side].ankle);
            self.feet[side].find_target(side, foot_to_world, frame)
        });
        let pelvis_offset = self.update_pelvis(pose, &targets, frame);

        let negligible_distance = NEGLIGIBLE * frame.leg_length();
        let feet_stay = targets.iter().zip(&self.feet).all(|(target, foot)| {
            target.goal.distance(target.animated) < negligible_distance
                && foot.tilt.xyz().length() < NEGLIGIBLE
        });
        if pelvis_offset.abs() < negligible_distance && feet_stay {
            return;
        }
        self.solve_legs(pose, &targets, pelvis_offset, frame);
    }

    /// While both feet are locked, lets one that has long been out of place step back.
    fn recenter_one_foot(&mut self, frame: &FootIkFrame) {
        if self.locked_feet() != [true; 2] {
            return;
        }
        for foot in &mut self.feet {
            if foot.still_seconds > RECENTER_SECONDS
                && foot.offset.length() > RECENTER_DISTANCE * frame.leg_length()
            {
                foot.break_lock();
                foot.still_seconds = 0.0;
                return;
            }
        }
    }

    /// Returns how far to raise the pelvis, in metres.
    ///
    /// The pelvis follows the lower of the feet that are down or nearly down, and crouches if one
    /// would be out of reach. A foot that even a full crouch cannot reach loses its lock.
    fn update_pelvis(
        &mut self,
        pose: &SkeletonPose,
        targets: &[AnkleTarget; 2],
        frame: &FootIkFrame,
    ) -> f64 {
        let legs = &frame.legs;
        let supported_rise = |side: usize| {
            let ankle_height =
                (targets[side].animated.y - frame.floor_height()) / frame.leg_length();
            let sole_height = ankle_height - legs[side].clearance / legs[0].length;
            let support = frame.contacts[side]
                .max(1.0 - sole_height / SUPPORT_HEIGHT)
                .min(1.0);
            targets[side].ground_rise * support
        };
        let target_rise = supported_rise(0).min(supported_rise(1));
        let fraction = smoothing_factor(frame.seconds, PELVIS_SECONDS);
        let rise = match self.pelvis_rise {
            Some(last) => last + (target_rise - last) * fraction,
            None => target_rise,
        };
        self.pelvis_rise = Some(rise);

        let joint_position = |bone| {
            frame
                .to_world
                .transform_point3(pose.position(frame.skeleton, bone))
        };
        let mut offset = rise - self.crouch * (1.0 - fraction);
        for (side, target) in targets.iter().enumerate() {
            if !frame.is_down(side) {
                continue;
            }
            let hip = joint_position(legs[side].hip);
            let knee = joint_position(legs[side].knee);
            let straight_length = hip.distance(knee) + knee.distance(target.animated);
            let reach = (MAX_EXTENSION * straight_length).max(hip.distance(target.animated));
            // This is NaN if the goal is out of reach at any height, which fails the test below.
            let vertical_reach =
                (reach * reach - hip.xz().distance_squared(target.goal.xz())).sqrt();
            let max_offset = target.goal.y + vertical_reach - hip.y;
            if max_offset >= rise - MAX_CROUCH * frame.leg_length() {
                offset = offset.min(max_offset);
            } else if self.feet[side].pin.is_some() {
                self.feet[side].break_lock();
            }
        }
        self.crouch = rise - offset;
        offset
    }

    /// Raises the pelvis, and then runs two-bone IK on each leg.
    fn solve_legs(
        &self,
        pose: &mut SkeletonPose,
        targets: &[AnkleTarget; 2],
        pelvis_offset: f64,
        frame: &FootIkFrame,
    ) {
        let skeleton = frame.skeleton;
        let to_model = frame.to_world.inverse();
        let ankle_rotations = frame
            .legs
            .map(|leg| pose.rotation_from_bind(skeleton, leg.ankle));
        let shift = to_model.transform_vector3(DVec3::Y * pelvis_offset);
        if let Some(hips) = skeleton.bone(Role::Hips) {
            let position = pose.position(skeleton, hips) + shift;
            pose.set_position(skeleton, hips, position);
        }
        for (side, leg) in frame.legs.iter().enumerate() {
            // In some rigs the foot is a child of the root, so it has not moved with the pelvis. It
            // is moved here, because the solver takes the shin's length from the distance between
            // knee and ankle.
            let shifted_ankle = to_model.transform_point3(targets[side].animated) + shift;
            pose.set_position(skeleton, leg.ankle, shifted_ankle);

            let mut foot = BoneTransform {
                rotation: ankle_rotations[side],
                ..BoneTransform::default()
            };
            foot.rotate(&frame.to_world.matrix3, self.feet[side].tilt);
            let goal = to_model.transform_point3(targets[side].goal);
            leg.solve_ik(skeleton, pose, goal, foot.rotation);
        }
    }
}
