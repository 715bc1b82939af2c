//! Transfers poses from one skeleton to another.
//!
//! Each bone's model-space rotation from its bind pose is transferred, because it does not depend
//! on the rigs' local axes. The target's limbs are first aligned with the source's, which
//! reconciles a T pose with an A pose. The hips and the ankles move in proportion to the legs, so
//! planted feet stay planted.

use std::collections::HashMap;

use cookhouse_formats::animation::{Finger, Leg, Limb, Role, Skeleton, SkeletonPose};
use glam::{DQuat, DVec3};

use super::names::bones_by_name;

/// The source bones from which a target bone gets its rotation.
#[derive(Clone, Copy)]
enum Driver {
    /// The bone with the same role. `alignment` first turns the target bone to point as the source
    /// bone does in its bind pose.
    Role { bone: usize, alignment: DQuat },
    /// A blend of two bones of a spine or a neck.
    Blend { from: usize, to: usize, t: f64 },
    /// The bone with the same name, whose motion is taken relative to its parent.
    Name { bone: usize },
}

/// Identifies one morph target of a skeleton.
#[derive(Clone, Copy)]
struct MorphId {
    bone: usize,
    morph: usize,
}

/// Corresponding items of the two skeletons.
#[derive(Clone, Copy)]
struct Pair<T> {
    source: T,
    target: T,
}

impl<T> Pair<T> {
    /// Returns the pair if both skeletons have the item.
    fn both(source: Option<T>, target: Option<T>) -> Option<Self> {
        Some(Self {
            source: source?,
            target: target?,
        })
    }
}

/// The correspondence between two skeletons.
pub(super) struct RigMap<'a> {
    source: &'a Skeleton,
    target: &'a Skeleton,
    /// The rotation from the direction that the source faces to the direction that the target
    /// faces.
    facing: DQuat,
    /// The length of the target's legs over that of the source's.
    scale: f64,
    legs: Option<Pair<[Leg; 2]>>,
    /// The driver of each target bone, if it has one.
    drivers: Vec<Option<Driver>>,
    bind_pose: Pair<SkeletonPose>,
    morphs: Vec<Pair<MorphId>>,
}

impl<'a> RigMap<'a> {
    pub(super) fn new(source: &'a Skeleton, target: &'a Skeleton) -> Self {
        let legs = Pair::both(Leg::both(source), Leg::both(target));
        let scale = match &legs {
            Some(legs) => legs.target[0].length / legs.source[0].length,
            None => target.size / source.size.max(1e-30),
        };
        let mut map = Self {
            source,
            target,
            facing: target.facing() * source.facing().inverse(),
            scale,
            legs,
            drivers: vec![None; target.bones.len()],
            bind_pose: Pair {
                source: source.bind_pose(),
                target: target.bind_pose(),
            },
            morphs: match_morphs(source, target),
        };
        map.match_roles();
        map.match_chain(Role::Hips, Role::Chest);
        map.match_chain(Role::Chest, Role::Head);
        map.match_names();
        map
    }

    /// Returns whether the skeletons have nothing in common.
    pub(super) fn is_empty(&self) -> bool {
        self.drivers.iter().all(Option::is_none) && self.morphs.is_empty()
    }

    fn match_roles(&mut self) {
        let mut alignments: HashMap<Role, DQuat> = HashMap::new();
        for role in Role::all() {
            let (parent, child) = parent_and_child(role);
            let mut alignment = parent
                .and_then(|parent| alignments.get(&parent).copied())
                .unwrap_or_default();
            let direction = |skeleton: &Skeleton| {
                let start = skeleton.bind_position(skeleton.bone(role)?);
                let end = skeleton.bind_position(skeleton.bone(child?)?);
                (end - start).try_normalize()
            };
            if let Some(directions) = Pair::both(direction(self.source), direction(self.target)) {
                let correction = DQuat::from_rotation_arc(
                    alignment * directions.target,
                    self.facing * directions.source,
                );
                alignment = correction * alignment;
            }
            alignments.insert(role, alignment);
            if let Some(bones) = self.bones_with_role(role) {
                self.drivers[bones.target] = Some(Driver::Role {
                    bone: bones.source,
                    alignment,
                });
            }
        }
    }

    /// Matches the bones between two roles by their distance along the chain, since rigs differ in
    /// how many bones a spine or a neck has.
    fn match_chain(&mut self, first: Role, last: Role) {
        let Some(chains) = Pair::both(
            chain(self.source, first, last),
            chain(self.target, first, last),
        ) else {
            return;
        };
        for (bone, along) in chains.target {
            let next = chains
                .source
                .partition_point(|&(_, source_along)| source_along < along)
                .clamp(1, chains.source.len() - 1);
            let (from, from_along) = chains.source[next - 1];
            let (to, to_along) = chains.source[next];
            let t = (along - from_along) / (to_along - from_along);
            self.drivers[bone].get_or_insert(Driver::Blend { from, to, t });
        }
    }

    /// Matches the remaining bones by name, except for the ancestors of bones that are driven.
    fn match_names(&mut self) {
        let mut is_excluded: Vec<bool> = self.drivers.iter().map(Option::is_some).collect();
        for bone in (0..is_excluded.len()).rev() {
            if let Some(parent) = self.target.parent(bone) {
                is_excluded[parent] |= is_excluded[bone];
            }
        }
        let source_bones = bones_by_name(self.source);
        for (name, target_bone) in bones_by_name(self.target) {
            if !is_excluded[target_bone]
                && let Some(&bone) = source_bones.get(name)
            {
                self.drivers[target_bone] = Some(Driver::Name { bone });
            }
        }
    }

    fn bones_with_role(&self, role: Role) -> Option<Pair<usize>> {
        Pair::both(self.source.bone(role), self.target.bone(role))
    }

    /// Returns a source bone's rotation from its bind pose, in the target's model space.
    fn rotation(&self, source_pose: &SkeletonPose, bone: usize) -> DQuat {
        self.facing * source_pose.rotation_from_bind(self.source, bone) * self.facing.inverse()
    }

    /// Returns the target's pose that corresponds to `source_pose`.
    pub(super) fn transfer_pose(&self, source_pose: &SkeletonPose) -> SkeletonPose {
        let mut pose = self.bind_pose.target.clone();
        let rotation_of = |bone| self.rotation(source_pose, bone);
        for (target_bone, driver) in self.drivers.iter().enumerate() {
            let Some(driver) = *driver else { continue };
            let rotation = match driver {
                Driver::Role { bone, alignment } => rotation_of(bone) * alignment,
                Driver::Blend { from, to, t } => rotation_of(from).slerp(rotation_of(to), t),
                Driver::Name { bone } => {
                    pose.locals[target_bone].translation +=
                        self.local_offset(source_pose, bone, target_bone);
                    let parent = self
                        .source
                        .parent(bone)
                        .map_or(DQuat::IDENTITY, rotation_of);
                    pose.rotation_from_bind(self.target, target_bone)
                        * parent.inverse()
                        * rotation_of(bone)
                }
            };
            pose.set_rotation_from_bind(self.target, target_bone, rotation);
        }
        for Pair { source, target } in &self.morphs {
            pose.weights[target.bone][target.morph] =
                source_pose.weights[source.bone][source.morph];
        }
        let Some(hips) = self.bones_with_role(Role::Hips) else {
            return pose;
        };
        if let Some(legs) = &self.legs {
            self.place_hips(source_pose, &mut pose, hips.target, legs);
            let pelvis_rotation = rotation_of(hips.source);
            for side in 0..legs.source.len() {
                self.place_foot(source_pose, &mut pose, pelvis_rotation, legs, side);
            }
        } else {
            let source_offset = source_pose.position(self.source, hips.source)
                - self.source.bind_position(hips.source);
            let position =
                self.target.bind_position(hips.target) + self.facing * source_offset * self.scale;
            pose.set_position(self.target, hips.target, position);
        }
        pose
    }

    /// Returns a source bone's translation from its bind pose, in the target bone's parent space.
    fn local_offset(
        &self,
        source_pose: &SkeletonPose,
        source_bone: usize,
        target_bone: usize,
    ) -> DVec3 {
        let Pair { source, target } = &self.bind_pose;
        let in_source =
            source_pose.locals[source_bone].translation - source.locals[source_bone].translation;
        let in_model = source.parent_to_model(self.source, source_bone).matrix3 * in_source;
        let to_parent = target
            .parent_to_model(self.target, target_bone)
            .matrix3
            .inverse();
        let offset = to_parent * (self.facing * in_model * self.scale);
        if offset.is_finite() {
            offset
        } else {
            DVec3::ZERO
        }
    }

    /// Maps a point from the source's model space to the target's, scaling it about the point
    /// between the ankles.
    fn map_point(&self, legs: &Pair<[Leg; 2]>, point: DVec3) -> DVec3 {
        let origin = |skeleton: &Skeleton, [left, right]: &[Leg; 2]| {
            skeleton
                .bind_position(left.ankle)
                .midpoint(skeleton.bind_position(right.ankle))
        };
        let offset = point - origin(self.source, &legs.source);
        origin(self.target, &legs.target) + self.facing * offset * self.scale
    }

    /// Moves the hips so that the points between the two rigs' hip joints correspond.
    fn place_hips(
        &self,
        source_pose: &SkeletonPose,
        pose: &mut SkeletonPose,
        hips: usize,
        legs: &Pair<[Leg; 2]>,
    ) {
        let center = |pose: &SkeletonPose, skeleton, [left, right]: &[Leg; 2]| {
            pose.position(skeleton, left.hip)
                .midpoint(pose.position(skeleton, right.hip))
        };
        let goal = self.map_point(legs, center(source_pose, self.source, &legs.source));
        let offset = goal - center(pose, self.target, &legs.target);
        pose.set_position(self.target, hips, pose.position(self.target, hips) + offset);
    }

    /// Puts one of the target's feet at the position of the source's foot, by inverse kinematics.
    fn place_foot(
        &self,
        source_pose: &SkeletonPose,
        pose: &mut SkeletonPose,
        pelvis_rotation: DQuat,
        legs: &Pair<[Leg; 2]>,
        side: usize,
    ) {
        let source = self.source;
        let target = self.target;
        let source_leg = &legs.source[side];
        let target_leg = &legs.target[side];
        let foot_rotation = self.rotation(source_pose, source_leg.ankle);
        // This is 1 until the character leans by about 37 degrees (a cosine of 0.8), and 0 from 60
        // degrees (0.5).
        let uprightness = (((pelvis_rotation * DVec3::Y).y - 0.5) / 0.3).clamp(0.0, 1.0);

        // A wider pelvis widens the stance. While standing, the extra width turns with the foot,
        // so that a planted foot does not slide.
        let left = target.facing() * DVec3::X;
        let mapped_hip = self.map_point(legs, source.bind_position(source_leg.hip));
        let extra_width = (target.bind_position(target_leg.hip) - mapped_hip).dot(left);
        let sideways =
            (pelvis_rotation * left).lerp((foot_rotation * left).with_y(0.0), uprightness);
        let mapped_ankle = self.map_point(legs, source_pose.position(source, source_leg.ankle));
        let mut goal = mapped_ankle + sideways * extra_width;

        // Feet differ in size, so the height above the floor that scales with the legs is the
        // sole's, and not the ankle's.
        let lowest = |points: [DVec3; 2]| points[0].y.min(points[1].y);
        let source_ankle = source_pose.to_model(source, source_leg.ankle);
        let sole_height = lowest(
            source_leg
                .sole
                .map(|point| source_ankle.transform_point3(point)),
        );
        let ankle_bind = &target.bones[target_leg.ankle].bind;
        let sole_offset = lowest(
            target_leg
                .sole
                .map(|point| foot_rotation * ankle_bind.transform_vector3(point)),
        );
        let ankle_height = target.floor + (sole_height - source.floor) * self.scale - sole_offset;
        goal.y += (ankle_height - goal.y) * uprightness;

        // A foot that is not a child of the shin is first brought to the shin's end.
        let to_knee = target.bones[target_leg.knee].bind.inverse();
        let shin_end = to_knee.transform_point3(target.bind_position(target_leg.ankle));
        let ankle = pose
            .to_model(target, target_leg.knee)
            .transform_point3(shin_end);
        pose.set_position(target, target_leg.ankle, ankle);
        target_leg.solve_ik(target, pose, goal, foot_rotation);
    }
}

/// Returns the role whose alignment a limb's bone inherits, and the role that it points to.
/// Shoulders and feet keep their directions, since bodies differ in those.
fn parent_and_child(role: Role) -> (Option<Role>, Option<Role>) {
    let limb = |side, limb| Some(Role::Limb(side, limb));
    let digit = |side, finger, segment| Some(Role::Finger(side, finger, segment));
    match role {
        Role::Limb(side, Limb::UpperArm) => (None, limb(side, Limb::LowerArm)),
        Role::Limb(side, Limb::LowerArm) => (limb(side, Limb::UpperArm), limb(side, Limb::Hand)),
        Role::Limb(side, Limb::Hand) => {
            (limb(side, Limb::LowerArm), digit(side, Finger::Middle, 0))
        }
        Role::Limb(side, Limb::UpperLeg) => (None, limb(side, Limb::LowerLeg)),
        Role::Limb(side, Limb::LowerLeg) => (limb(side, Limb::UpperLeg), limb(side, Limb::Foot)),
        Role::Finger(side, finger, 0) => (limb(side, Limb::Hand), digit(side, finger, 1)),
        Role::Finger(side, finger, segment) => (
            digit(side, finger, segment - 1),
            digit(side, finger, segment + 1),
        ),
        _ => (None, None),
    }
}

/// Returns the bones from one role down to another, each with its fraction of the chain's length.
fn chain(skeleton: &Skeleton, first: Role, last: Role) -> Option<Vec<(usize, f64)>> {
    let mut previous = skeleton.bone(first)?;
    let mut length = 0.0;
    let mut chain = vec![(previous, length)];
    for bone in skeleton.path(previous, skeleton.bone(last)?) {
        let distance = skeleton
            .bind_position(previous)
            .distance(skeleton.bind_position(bone));
        // The small term keeps coincident bones apart.
        length = length + distance + 1e-9 * skeleton.size;
        chain.push((bone, length));
        previous = bone;
    }
    for (_, along) in &mut chain {
        *along /= length;
    }
    (length > 0.0).then_some(chain)
}

fn match_morphs(source: &Skeleton, target: &Skeleton) -> Vec<Pair<MorphId>> {
    let source_morphs: HashMap<_, _> = named_morphs(source).into_iter().collect();
    named_morphs(target)
        .into_iter()
        .filter_map(|(name, target)| {
            let source = *source_morphs.get(name)?;
            Some(Pair { source, target })
        })
        .collect()
}

fn named_morphs(skeleton: &Skeleton) -> Vec<(&str, MorphId)> {
    let mut morphs = Vec::new();
    for (bone, owner) in skeleton.bones.iter().enumerate() {
        for (morph, target) in owner.morphs.iter().enumerate() {
            if !target.name.is_empty() {
                morphs.push((target.name.as_str(), MorphId { bone, morph }));
            }
        }
    }
    morphs
}
