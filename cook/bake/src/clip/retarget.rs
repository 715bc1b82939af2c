//! Moves a clip to another skeleton.
//!
//! What carries over is each bone's turn from its bind pose in the model's space, which does not depend on the
//! rigs' axes. The target's limbs are first laid along the source's, which reconciles a T pose with an A pose. The
//! hips and the ankles move in proportion to the legs, so planted feet stay planted.

use std::collections::HashMap;

use cookhouse_formats::animation::{
    Clip, Finger, Interpolation, Leg, Limb, Local, Posture, Property, Role, Side, Skeleton, Track,
};
use glam::{DQuat, DVec3};

use crate::BakeError;

/// The most bones times samples. A longer clip is refused.
const MOST_POSED: usize = 50_000_000;

/// The first bone of each name, without any namespace.
fn names(skeleton: &Skeleton) -> HashMap<&str, usize> {
    let all = skeleton
        .bones
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, bone)| !bone.name.is_empty());
    all.map(|(index, bone)| (plain(&bone.name), index))
        .collect()
}

fn plain(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// The same tracks on the bones of the same names.
pub(super) fn by_name(clip: &Clip, source: &Skeleton, target: &Skeleton) -> Clip {
    let names = names(target);
    let mut clip = clip.clone();
    clip.tracks.retain_mut(|track| {
        let own = source
            .bones
            .get(track.node as usize)
            .and_then(|bone| names.get(plain(&bone.name)));
        own.map(|&own| track.node = own as u32).is_some()
    });
    clip
}

/// Whether the clip's bones are the target's, in name, in length and, where a skin tells it, in bind pose.
fn is_same_rig(clip: &Clip, source: &Skeleton, target: &Skeleton) -> bool {
    let names = names(target);
    let near = 1e-4 * target.size;
    let is_bound = source.bones.iter().any(|bone| bone.flesh.is_some());
    let mut shifts = vec![false; source.bones.len()];
    let mut moved = source
        .roles
        .values()
        .map(|&bone| bone as usize)
        .collect::<Vec<_>>();
    for track in clip
        .tracks
        .iter()
        .filter(|track| (track.node as usize) < source.bones.len())
    {
        shifts[track.node as usize] |=
            track.property == Property::Translation && track.times.len() > 1;
        moved.push(track.node as usize);
    }
    let length = |skeleton: &Skeleton, bone| {
        skeleton
            .parent(bone)
            .map(|parent| skeleton.place(parent).distance(skeleton.place(bone)))
    };
    moved.into_iter().all(|bone| {
        let Some(&own) = names.get(plain(&source.bones[bone].name)) else {
            return false;
        };
        let [theirs, ours] = [&source.bones[bone], &target.bones[own]];
        let is_as_long = shifts[bone]
            || (length(source, bone).unwrap_or(0.0) - length(target, own).unwrap_or(0.0)).abs()
                <= near;
        // A track that only held a bone at rest has been dropped.
        let rests_alike =
            theirs.rest.rotation.angle_between(ours.rest.rotation) < 1e-3 || turns(clip, bone);
        let is_bound_alike = || {
            theirs.bind.translation.distance(ours.bind.translation) <= near
                && Local::of(&theirs.bind)
                    .rotation
                    .angle_between(Local::of(&ours.bind).rotation)
                    < 1e-3
        };
        is_as_long && rests_alike && (!is_bound || is_bound_alike())
    })
}

fn turns(clip: &Clip, bone: usize) -> bool {
    clip.tracks
        .iter()
        .any(|track| track.node as usize == bone && track.property == Property::Rotation)
}

/// How one of the target's bones gets its turn.
enum Follow {
    /// From a bone that means the same, after this turn has laid it along that.
    Role(usize, DQuat),
    /// From between two bones of a spine or a neck.
    Between(usize, usize, f64),
    /// From a bone of the same name, against its parent.
    Name(usize),
}

struct Map<'a> {
    source: &'a Skeleton,
    target: &'a Skeleton,
    /// From the way that the source faces to the target's.
    facing: DQuat,
    /// The target's legs over the source's.
    ratio: f64,
    legs: Option<([Leg; 2], [Leg; 2])>,
    follows: Vec<Option<Follow>>,
    /// The bind poses.
    bound: [Posture; 2],
    /// Pairs of the source's and the target's bone and morph.
    morphs: Vec<[(usize, usize); 2]>,
}

pub(super) fn retarget(
    clip: &Clip,
    source: &Skeleton,
    target: &Skeleton,
) -> Result<Clip, BakeError> {
    if source == target {
        return Ok(clip.clone());
    }
    if source.bones.len() <= 4096 && is_same_rig(clip, source, target) {
        return Ok(by_name(clip, source, target));
    }
    let map = Map::new(source, target);
    if map.follows.iter().all(Option::is_none) && map.morphs.is_empty() {
        let why =
            "the two skeletons have no role and no name in common; give roles in `animation.bones`";
        return Err(BakeError::Clip(why.into()));
    }
    let bones = source.bones.len() + target.bones.len();
    if clip.seconds() * super::RATE * bones as f64 > MOST_POSED as f64 {
        return Err(BakeError::Clip(format!(
            "{} seconds of {bones} bones are too many",
            clip.seconds()
        )));
    }
    let times: Vec<f64> = super::phases(clip, usize::MAX)
        .into_iter()
        .map(|phase| clip.time_at(phase))
        .collect();
    let mut from = source.rest();
    let mut values = vec![[const { Vec::new() }; 4]; target.bones.len()];
    for &time in &times {
        from.sample(clip, time);
        let to = map.pose(&from);
        for ((local, weights), own) in to.locals.iter().zip(to.weights).zip(&mut values) {
            own[0].extend(local.translation.as_vec3().to_array());
            own[1].extend(local.rotation.as_quat().to_array());
            own[2].extend(local.scale.as_vec3().to_array());
            own[3].extend(weights);
        }
    }
    let mut moved = clip.clone();
    moved.tracks.clear();
    for (node, own) in (0..).zip(values) {
        let weights = Property::Weights {
            first: 0,
            count: (own[3].len() / times.len()) as u32,
        };
        for (property, values) in [
            Property::Translation,
            Property::Rotation,
            Property::Scale,
            weights,
        ]
        .into_iter()
        .zip(own)
        {
            let times = times.iter().map(|&time| time as f32).collect();
            let track = (!values.is_empty())
                .then(|| Track::new(node, property, Interpolation::Linear, times, values));
            moved.tracks.extend(
                track
                    .transpose()
                    .map_err(|why| BakeError::Clip(why.into()))?,
            );
        }
    }
    Ok(moved)
}

/// The roles that a limb's bone hangs from and points to. Shoulders and feet keep their own directions, as bodies
/// differ in those.
fn neighbours(role: Role) -> [Option<Role>; 2] {
    match role {
        Role::Limb(side, limb) => {
            let [before, after] = match limb {
                Limb::UpperArm => [None, Some(Limb::LowerArm)],
                Limb::LowerArm => [Some(Limb::UpperArm), Some(Limb::Hand)],
                Limb::UpperLeg => [None, Some(Limb::LowerLeg)],
                Limb::LowerLeg => [Some(Limb::UpperLeg), Some(Limb::Foot)],
                Limb::Hand => {
                    return [
                        Some(Role::Limb(side, Limb::LowerArm)),
                        Some(Role::Finger(side, Finger::Middle, 0)),
                    ];
                }
                _ => [None; 2],
            };
            [before, after].map(|limb| Some(Role::Limb(side, limb?)))
        }
        Role::Finger(side, finger, 0) => [
            Some(Role::Limb(side, Limb::Hand)),
            Some(Role::Finger(side, finger, 1)),
        ],
        Role::Finger(side, finger, segment) => {
            [segment - 1, segment + 1].map(|own| Some(Role::Finger(side, finger, own)))
        }
        _ => [None; 2],
    }
}

/// The bones from one role down to another, each with its share of the way.
fn chain(skeleton: &Skeleton, top: Role, bottom: Role) -> Option<Vec<(usize, f64)>> {
    let top = skeleton.bone(top)?;
    let mut chain = vec![(top, 0.0)];
    for bone in skeleton.path(top, skeleton.bone(bottom)?) {
        let (before, along) = chain[chain.len() - 1];
        chain.push((
            bone,
            along + skeleton.place(before).distance(skeleton.place(bone)) + 1e-9 * skeleton.size,
        ));
    }
    let whole = chain
        .last()
        .map(|last| last.1)
        .filter(|&whole| whole > 0.0)?;
    Some(
        chain
            .into_iter()
            .map(|(bone, along)| (bone, along / whole))
            .collect(),
    )
}

impl<'a> Map<'a> {
    fn new(source: &'a Skeleton, target: &'a Skeleton) -> Self {
        let facing = target.facing() * source.facing().inverse();
        let legs = Leg::both(source).zip(Leg::both(target));
        let ratio = legs.map_or(target.size / source.size.max(1e-30), |(from, to)| {
            to[0].length / from[0].length
        });
        let mut follows: Vec<Option<Follow>> = target.bones.iter().map(|_| None).collect();
        let mut laid: HashMap<Role, DQuat> = HashMap::new();
        for role in Role::all() {
            let [before, after] = neighbours(role);
            let mut turn = before
                .and_then(|before| laid.get(&before).copied())
                .unwrap_or_default();
            let way = |own: &Skeleton| {
                (own.place(own.bone(after?)?) - own.place(own.bone(role)?)).try_normalize()
            };
            if let Some((theirs, ours)) = way(source).zip(way(target)) {
                turn = DQuat::from_rotation_arc(turn * ours, facing * theirs) * turn;
            }
            laid.insert(role, turn);
            if let Some((theirs, ours)) = source.bone(role).zip(target.bone(role)) {
                follows[ours] = Some(Follow::Role(theirs, turn));
            }
        }
        for (top, bottom) in [(Role::Hips, Role::Chest), (Role::Chest, Role::Head)] {
            let Some((theirs, ours)) = chain(source, top, bottom).zip(chain(target, top, bottom))
            else {
                continue;
            };
            for (bone, along) in ours {
                let next = theirs
                    .partition_point(|own| own.1 < along)
                    .clamp(1, theirs.len() - 1);
                let from = theirs[next - 1];
                let to = theirs[next];
                follows[bone].get_or_insert(Follow::Between(
                    from.0,
                    to.0,
                    (along - from.1) / (to.1 - from.1),
                ));
            }
        }
        let mut carries: Vec<bool> = follows.iter().map(Option::is_some).collect();
        for bone in (0..carries.len()).rev() {
            if let Some(parent) = target.parent(bone) {
                carries[parent] |= carries[bone];
            }
        }
        let theirs = names(source);
        for (name, bone) in names(target)
            .into_iter()
            .filter(|&(_, bone)| !carries[bone])
        {
            follows[bone] = theirs.get(name).map(|&own| Follow::Name(own));
        }
        let morphs = |skeleton: &'a Skeleton| {
            let own = |(bone, own): (usize, &'a cookhouse_formats::animation::Bone)| {
                own.morphs
                    .iter()
                    .enumerate()
                    .map(move |(morph, own)| (own.name.as_str(), (bone, morph)))
            };
            skeleton
                .bones
                .iter()
                .enumerate()
                .flat_map(own)
                .filter(|own| !own.0.is_empty())
        };
        let theirs: HashMap<_, _> = morphs(source).collect();
        let morphs = morphs(target)
            .filter_map(|(name, ours)| Some([*theirs.get(name)?, ours]))
            .collect();
        Self {
            source,
            target,
            facing,
            ratio,
            legs,
            follows,
            bound: [source.bound(), target.bound()],
            morphs,
        }
    }

    /// One of the source's turns from its bind pose, as the target faces.
    fn turn(&self, from: &Posture, bone: usize) -> DQuat {
        self.facing * from.turn_of(self.source, bone) * self.facing.inverse()
    }

    fn pose(&self, from: &Posture) -> Posture {
        let source = self.source;
        let target = self.target;
        let mut to = self.bound[1].clone();
        for (bone, follow) in self
            .follows
            .iter()
            .enumerate()
            .filter_map(|(bone, own)| Some((bone, own.as_ref()?)))
        {
            let turn = match *follow {
                Follow::Role(own, laid) => self.turn(from, own) * laid,
                Follow::Between(first, second, share) => {
                    self.turn(from, first).slerp(self.turn(from, second), share)
                }
                Follow::Name(own) => {
                    let above = source.parent(own);
                    let was = self.bound[0].locals[own];
                    let shift = self.bound[0].above(source, own).matrix3
                        * (from.locals[own].translation - was.translation);
                    let shift = self.bound[1].above(target, bone).matrix3.inverse()
                        * (self.facing * shift * self.ratio);
                    to.locals[bone].translation += if shift.is_finite() {
                        shift
                    } else {
                        DVec3::ZERO
                    };
                    let above = above.map_or(DQuat::IDENTITY, |above| self.turn(from, above));
                    to.turn_of(target, bone) * above.inverse() * self.turn(from, own)
                }
            };
            to.set_turn(target, bone, turn);
        }
        for &[theirs, ours] in self.morphs.iter() {
            to.weights[ours.0][ours.1] = from.weights[theirs.0][theirs.1]
        }
        if let Some(hips) = source.bone(Role::Hips).zip(target.bone(Role::Hips)) {
            match &self.legs {
                Some(legs) => self.stand(from, &mut to, hips, legs),
                None => {
                    let shift = self.facing
                        * (from.place(source, hips.0) - source.place(hips.0))
                        * self.ratio;
                    to.set_place(target, hips.1, target.place(hips.1) + shift);
                }
            }
        }
        to
    }

    /// Places the hips and the feet.
    fn stand(
        &self,
        from: &Posture,
        to: &mut Posture,
        hips: (usize, usize),
        (theirs, ours): &([Leg; 2], [Leg; 2]),
    ) {
        let source = self.source;
        let target = self.target;
        let between_ankles = |own: &Skeleton, legs: &[Leg; 2]| {
            own.place(legs[0].ankle).midpoint(own.place(legs[1].ankle))
        };
        let carry = |point| {
            between_ankles(target, ours)
                + self.facing * (point - between_ankles(source, theirs)) * self.ratio
        };
        let between_hips = |own: &Posture, of, legs: &[Leg; 2]| {
            own.place(of, legs[0].hip)
                .midpoint(own.place(of, legs[1].hip))
        };
        let shift = carry(between_hips(from, source, theirs)) - between_hips(to, target, ours);
        to.set_place(target, hips.1, to.place(target, hips.1) + shift);

        let left = target.facing() * DVec3::X;
        let trunk = self.turn(from, hips.0);
        let upright = (((trunk * DVec3::Y).y - 0.5) / 0.3).clamp(0.0, 1.0);
        for side in 0..Side::BOTH.len() {
            let (theirs, ours, foot) = (
                &theirs[side],
                &ours[side],
                self.turn(from, theirs[side].ankle),
            );
            // A wider pelvis widens the stance. Standing, that goes with the foot, which does not turn while planted.
            let wider = (target.place(ours.hip) - carry(source.place(theirs.hip))).dot(left);
            let mut goal = carry(from.place(source, theirs.ankle))
                + (trunk * left).lerp((foot * left).with_y(0.0), upright) * wider;
            // Feet differ in size, so it is the soles whose heights are in proportion.
            let lowest = |points: [DVec3; 2]| points[0].y.min(points[1].y);
            let sole = lowest(
                theirs
                    .sole
                    .map(|point| from.to_model(source, theirs.ankle).transform_point3(point)),
            );
            let below = lowest(
                ours.sole
                    .map(|point| foot * target.bones[ours.ankle].bind.transform_vector3(point)),
            );
            goal.y +=
                (target.floor + (sole - source.floor) * self.ratio - below - goal.y) * upright;
            // A foot that does not hang from the shin is brought to its end first.
            let end = target.bones[ours.knee]
                .bind
                .inverse()
                .transform_point3(target.place(ours.ankle));
            to.set_place(
                target,
                ours.ankle,
                to.to_model(target, ours.knee).transform_point3(end),
            );
            ours.reach(target, to, goal, foot);
        }
    }
}
