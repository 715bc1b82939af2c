//! Plants feet on the ground and locks them there. Lengths are in legs unless they say otherwise.

use cookhouse_formats::animation::{Leg, Local, Posture, Role, Skeleton};
use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::footing::Floor;

/// How far above and below the character's own floor a foot looks for ground.
const SEARCH: f64 = 0.6;

/// A pin lets go once the animation has carried the toe this far from it, and may hold again when the foot has
/// come back to within the second distance.
const TOO_FAR: f64 = 0.35;
const BACK: f64 = 0.01;

/// A pinned foot that has stood for so many seconds this far from where the animation has it steps back there.
const ASTRAY: (f64, f64) = (0.25, 0.04);

/// The steepest slope that a sole lies flat on, in radians.
const STEEPEST: f64 = 0.7;

/// How fast the ground under a foot that stays put may rise or fall, a second. This rounds off steps.
const CLIMB: f64 = 3.0;

/// The most that the pelvis drops, beyond what the ground does, to keep a foot in reach, and the share of its length
/// that a leg is stretched to.
const CROUCH: f64 = 0.08;
const STRETCH: f64 = 0.998;

/// The height within which a foot begins to draw the pelvis towards its ground.
const NEAR: f64 = 0.12;

/// The seconds in which a released foot, a sole's tilt and the pelvis each settle by a factor of e.
const RELEASE: f64 = 0.06;
const TILT: f64 = 0.05;
const SETTLE: f64 = 0.1;

fn approach(seconds: f64, lag: f64) -> f64 {
    1.0 - (-seconds / lag).exp()
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Foot {
    /// Where the toe is held, in the world. Its height does not count.
    pin: Option<DVec3>,
    /// From where the animation has the foot to where it is, along the ground.
    offset: DVec3,
    /// Whether it was carried too far in this contact, and has yet to come back.
    is_returning: bool,
    /// The seconds for which its offset has hardly changed.
    stood: f64,
    tilt: DQuat,
    /// The ground's normal, and the ankle's X and Z with the ground's height, as last found.
    last: Option<(DVec3, DVec3)>,
}

/// One frame, as the feet see it.
pub(super) struct Stance<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) legs: [Leg; 2],
    pub(super) to_world: DAffine3,
    pub(super) floor: Floor<'a>,
    /// The share of the pose in which each foot is down.
    pub(super) contacts: [f64; 2],
    pub(super) locks: bool,
    pub(super) seconds: f64,
}

impl Stance<'_> {
    /// In metres.
    fn leg(&self) -> f64 {
        self.legs[0].length * self.to_world.y_axis.length()
    }

    /// The height that the clips take for the ground's.
    fn level(&self) -> f64 {
        self.to_world
            .transform_point3(DVec3::Y * self.skeleton.floor)
            .y
    }
}

impl Foot {
    fn lock(&mut self, toe: DVec3, is_down: bool, stance: &Stance) {
        self.is_returning &= is_down && self.offset.length() > BACK * stance.leg();
        if !is_down || !stance.locks || self.is_returning {
            (self.pin, self.offset) = (
                None,
                self.offset * (1.0 - approach(stance.seconds, RELEASE)),
            );
            return;
        }
        let offset = (*self.pin.get_or_insert(toe + self.offset) - toe).with_y(0.0);
        let is_still = offset.distance(self.offset) < 0.05 * stance.leg() * stance.seconds;
        self.stood = if is_still {
            self.stood + stance.seconds
        } else {
            0.0
        };
        self.offset = offset.clamp_length_max(TOO_FAR * stance.leg());
        if self.offset != offset {
            self.pin = None;
            self.is_returning = true;
        }
    }

    /// Where the ankle goes in the world, and how far the ground lifts it. The lower of heel and toe ends as far
    /// above the ground as the clip has it above its floor, and never below.
    fn place(&mut self, leg: &Leg, foot: DAffine3, is_down: bool, stance: &Stance) -> (DVec3, f64) {
        let ankle = foot.translation;
        let level = stance.level();
        let search = SEARCH * stance.leg();
        let find = |point: DVec3| {
            stance
                .floor
                .below(point.with_y(level + search), 2.0 * search)
                .filter(|found| found.height <= level + search)
        };
        let normal = self
            .last
            .map(|(normal, _)| normal)
            .or_else(|| Some(find(ankle)?.normal))
            .unwrap_or(DVec3::Y);
        let flat =
            DQuat::IDENTITY.rotate_towards(DQuat::from_rotation_arc(DVec3::Y, normal), STEEPEST);
        self.tilt = self.tilt.slerp(
            flat,
            if self.last.is_some() {
                approach(stance.seconds, TILT)
            } else {
                1.0
            },
        );
        let tilt = self.tilt;
        let tilted = |point: DVec3| ankle + tilt * foot.transform_vector3(point);
        self.lock(tilted(leg.toe), is_down, stance);

        let mut lift = None::<f64>;
        let mut normals = DVec3::ZERO;
        for point in leg.sole {
            let Some(found) = find(tilted(point) + self.offset) else {
                continue;
            };
            let own =
                found.height + (foot.transform_point3(point).y - level).max(0.0) - tilted(point).y;
            lift = Some(lift.map_or(own, |lift| lift.max(own)));
            normals = normals + found.normal;
        }
        let mut ground = (ankle + self.offset).with_y(level + lift.unwrap_or(0.0));
        if let Some((_, last)) = self.last {
            let most = ground.xz().distance(last.xz()) + CLIMB * stance.leg() * stance.seconds;
            ground.y = ground
                .y
                .clamp(last.y - most, last.y + most)
                .clamp(level - search, level + search);
        }
        self.last = Some((normals.normalize_or(DVec3::Y), ground));
        let step = if self.is_returning {
            (0.3 * self.offset.length()).min(0.03 * stance.leg())
        } else {
            0.0
        };
        (
            ground.with_y(ankle.y + ground.y - level + step),
            ground.y - level,
        )
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Feet {
    feet: [Foot; 2],
    /// The metres by which the ground has raised the pelvis, and those by which it crouches from there.
    raised: Option<f64>,
    crouch: f64,
}

impl Feet {
    pub(super) fn pins(&self) -> [bool; 2] {
        self.feet.map(|foot| foot.pin.is_some())
    }

    /// What the character stands on has moved by this.
    pub(super) fn ride(&mut self, moved: &DAffine3) {
        for foot in &mut self.feet {
            foot.pin = foot.pin.map(|pin| moved.transform_point3(pin));
            foot.last = foot
                .last
                .map(|(normal, ground)| (normal, moved.transform_point3(ground)));
        }
    }

    /// For a character that is no biped: tilts all of it to the ground.
    pub(super) fn lean(
        &mut self,
        posture: &mut Posture,
        skeleton: &Skeleton,
        to_world: &DAffine3,
        floor: Floor,
        seconds: f64,
    ) {
        let foot = &mut self.feet[0];
        let reach = skeleton.size * to_world.y_axis.length() / 3.0;
        let found = floor.below(to_world.translation + DVec3::Y * reach, 2.0 * reach);
        let flat = DQuat::from_rotation_arc(DVec3::Y, found.map_or(DVec3::Y, |found| found.normal));
        foot.tilt = foot.tilt.slerp(
            DQuat::IDENTITY.rotate_towards(flat, STEEPEST),
            approach(seconds, SETTLE),
        );
        let mut whole = Local::default();
        whole.turn(&to_world.matrix3, foot.tilt);
        for (local, _) in posture
            .locals
            .iter_mut()
            .zip(&skeleton.bones)
            .filter(|(_, bone)| bone.parent.is_none())
        {
            (local.translation, local.rotation) = (
                whole.rotation * local.translation,
                whole.rotation * local.rotation,
            );
        }
    }

    pub(super) fn plant(&mut self, posture: &mut Posture, stance: &Stance) {
        let &Stance {
            skeleton,
            legs,
            to_world,
            contacts,
            ..
        } = stance;
        let to_model = to_world.inverse();
        if !to_model.is_finite() {
            return;
        }
        let strays =
            |foot: &Foot| foot.stood > ASTRAY.0 && foot.offset.length() > ASTRAY.1 * stance.leg();
        if let Some(foot) = self
            .feet
            .iter()
            .position(strays)
            .filter(|_| self.pins() == [true; 2])
        {
            self.feet[foot] = Foot {
                pin: None,
                is_returning: true,
                stood: 0.0,
                ..self.feet[foot]
            };
        }
        let animated = legs.map(|leg| to_world * posture.to_model(skeleton, leg.ankle));
        let placed = [0, 1].map(|side| {
            self.feet[side].place(&legs[side], animated[side], contacts[side] > 0.5, stance)
        });

        // The pelvis follows the lower of the feet that are down or nearly, and drops further if one would be out of reach.
        // One that is even so has been carried too far.
        let bears = |side: usize| {
            let height = (animated[side].translation.y - stance.level()) / stance.leg()
                - legs[side].clearance / legs[0].length;
            placed[side].1 * contacts[side].max(1.0 - height / NEAR).min(1.0)
        };
        let wanted = bears(0).min(bears(1));
        let share = approach(stance.seconds, SETTLE);
        let settled = *self.raised.insert(
            self.raised
                .map_or(wanted, |last| last + (wanted - last) * share),
        );
        let mut raised = settled - self.crouch * (1.0 - share);
        for side in [0, 1].into_iter().filter(|&side| contacts[side] > 0.5) {
            let [hip, knee] = [legs[side].hip, legs[side].knee]
                .map(|bone| to_world.transform_point3(posture.place(skeleton, bone)));
            let ankle = animated[side].translation;
            let goal = placed[side].0;
            let reach =
                (STRETCH * (hip.distance(knee) + knee.distance(ankle))).max(hip.distance(ankle));
            let needed =
                goal.y + (reach * reach - hip.xz().distance_squared(goal.xz())).sqrt() - hip.y;
            if needed >= settled - CROUCH * stance.leg() {
                raised = raised.min(needed);
            } else if self.feet[side].pin.take().is_some() {
                self.feet[side].is_returning = true;
            }
        }
        self.crouch = settled - raised;

        let slight = 1e-5 * stance.leg();
        let stays = |side: usize| {
            placed[side].0.distance(animated[side].translation) < slight
                && self.feet[side].tilt.xyz().length() < 1e-5
        };
        if raised.abs() < slight && stays(0) && stays(1) {
            return;
        }
        let turns = legs.map(|leg| posture.turn_of(skeleton, leg.ankle));
        let shift = to_model.transform_vector3(DVec3::Y * raised);
        let hips = skeleton
            .bone(Role::Hips)
            .map(|hips| (hips, posture.place(skeleton, hips) + shift));
        if let Some((hips, place)) = hips {
            posture.set_place(skeleton, hips, place);
        }
        for side in [0, 1] {
            // A foot that hangs from the root has not come along, and the shin is measured to it.
            posture.set_place(
                skeleton,
                legs[side].ankle,
                to_model.transform_point3(animated[side].translation) + shift,
            );
            let mut foot = Local {
                rotation: turns[side],
                ..Local::default()
            };
            foot.turn(&to_world.matrix3, self.feet[side].tilt);
            legs[side].reach(
                skeleton,
                posture,
                to_model.transform_point3(placed[side].0),
                foot.rotation,
            );
        }
    }
}
