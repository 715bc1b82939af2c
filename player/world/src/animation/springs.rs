//! Spring bones. Each bone's tip is a particle that Verlet integration moves at a fixed rate,
//! whatever the frame rate.

use std::f64::consts::TAU;

use cookhouse_formats::animation::{Skeleton, SkeletonPose, Spring};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{EPSILON, MIN_DIVISOR};

/// The simulation's time step, in seconds.
const STEP_SECONDS: f64 = 1.0 / 120.0;

/// One frame simulates at most this many seconds.
const MAX_FRAME_SECONDS: f64 = 0.25;

/// A bone that moves faster than this, in metres per second, was teleported, and restarts at rest.
const TELEPORT_SPEED: f64 = 100.0;

/// A bone that is shorter than this fraction of the skeleton has no direction to swing.
const MIN_BONE_LENGTH: f64 = 1e-4;

/// One bone that a spring moves.
pub(super) struct SpringBone {
    /// An index into the skeleton's bones.
    bone: usize,
    /// The nearest ancestor that is a spring bone too, as an index into the list of spring bones.
    parent: Option<usize>,
    /// The position of the tip in the bone's space.
    tip: DVec3,
    spring: Spring,
}

impl SpringBone {
    /// Lists the bones that `springs` refer to and their descendants, with parents first. Each bone
    /// takes the settings of its nearest ancestor that has a spring.
    pub(super) fn collect(skeleton: &Skeleton, springs: &[Spring]) -> Vec<Self> {
        let bone_count = skeleton.bones.len();
        let mut spring_of_bone = vec![None; bone_count];
        for spring in springs {
            if let Some(bone) = skeleton.find(&spring.bone) {
                spring_of_bone[bone] = Some(spring);
            }
        }

        let tips = bone_tips(skeleton);
        let mut spring_bones = Vec::new();
        let mut nearest_spring_bone = vec![None; bone_count];
        for bone in 0..bone_count {
            if let Some(parent) = skeleton.parent(bone) {
                spring_of_bone[bone] = spring_of_bone[bone].or(spring_of_bone[parent]);
                nearest_spring_bone[bone] = nearest_spring_bone[parent];
            }
            if let Some(spring) = spring_of_bone[bone]
                && let Some(tip) = tips[bone]
            {
                spring_bones.push(Self {
                    bone,
                    parent: nearest_spring_bone[bone],
                    tip,
                    spring: spring.clone(),
                });
                nearest_spring_bone[bone] = Some(spring_bones.len() - 1);
            }
        }
        spring_bones
    }
}

/// Finds each bone's tip in its own space. That is the mean position of its children. Failing that,
/// it is twice the centre of the bounding box of the vertices that the bone skins, which lies
/// across that box from the joint.
fn bone_tips(skeleton: &Skeleton) -> Vec<Option<DVec3>> {
    let mut child_sums = vec![DVec3::ZERO; skeleton.bones.len()];
    let mut child_counts = vec![0.0; skeleton.bones.len()];
    for (index, bone) in skeleton.bones.iter().enumerate() {
        if let Some(parent) = skeleton.parent(index) {
            child_sums[parent] += bone.rest.translation;
            child_counts[parent] += 1.0;
        }
    }
    let mut tips = Vec::new();
    for (index, bone) in skeleton.bones.iter().enumerate() {
        let is_long_enough = |tip: &DVec3| {
            bone.bind.transform_vector3(*tip).length() > MIN_BONE_LENGTH * skeleton.size
        };
        // Without children the mean is NaN, which is never long enough.
        let mean_child = child_sums[index] / child_counts[index];
        if is_long_enough(&mean_child) {
            tips.push(Some(mean_child));
        } else {
            let across_box = bone
                .dominant_bounds
                .or(bone.influence_bounds)
                .map(|[min, max]| (min + max).as_dvec3());
            tips.push(across_box.filter(is_long_enough));
        }
    }
    tips
}

/// The external forces on springs.
#[derive(Clone, Copy)]
pub(crate) struct SpringForces {
    /// The mean wind, in metres per second.
    pub(crate) wind: DVec3,
    /// The downward acceleration, in metres per second squared.
    pub(crate) gravity: f64,
}

impl SpringForces {
    /// The wind with its gusts, which are sine waves that travel downwind and average out.
    fn wind_at(&self, position: DVec3, time: f64) -> DVec3 {
        let phase = time - position.dot(self.wind) / self.wind.length_squared().max(1.0);
        let strength = 1.0 + 0.3 * (1.7 * phase).sin() + 0.2 * (5.3 * phase).sin();
        let crosswind = self.wind.cross(DVec3::Y) * 0.15 * (3.1 * phase).sin();
        self.wind * strength + crosswind
    }
}

/// The simulated tip of a spring bone.
#[derive(Clone, Serialize, Deserialize)]
struct TipParticle {
    /// Its world position now and one step ago.
    #[serde(rename = "places")]
    positions: [DVec3; 2],
    /// The animated position that pulled on it one step ago.
    goal: DVec3,
    /// The bone's rotation away from its animated direction, now and one step ago.
    #[serde(rename = "turns")]
    rotations: [DQuat; 2],
}

impl TipParticle {
    fn at_rest(position: DVec3) -> Self {
        Self {
            positions: [position; 2],
            goal: position,
            rotations: [DQuat::IDENTITY; 2],
        }
    }

    /// Takes one step for a bone whose animated pose runs from `base` to `goal`. Returns the bone's
    /// rotation.
    fn integrate(
        &mut self,
        spring: &Spring,
        base: DVec3,
        goal: DVec3,
        forces: SpringForces,
        time: f64,
    ) -> DQuat {
        let [position, previous] = self.positions;
        let stiffness = (TAU * spring.frequency).powi(2);
        let friction = 2.0 * spring.damping * TAU * spring.frequency;
        let acceleration = stiffness * (self.goal - position)
            - DVec3::Y * spring.gravity * forces.gravity
            + friction * (goal - self.goal) / STEP_SECONDS
            + spring.drag * forces.wind_at(base, time);
        // Friction and drag are integrated implicitly, so that no setting makes the spring
        // unstable.
        let damping_divisor = 1.0 + (friction + spring.drag) * STEP_SECONDS;
        let unconstrained = position
            + (position - previous + acceleration * STEP_SECONDS * STEP_SECONDS) / damping_divisor;

        // The bone keeps its length, and swings no further than the spring's limit.
        let swing = if let Some(animated) = (goal - base).try_normalize()
            && let Some(simulated) = (unconstrained - base).try_normalize()
        {
            DQuat::from_rotation_arc(animated, simulated)
        } else {
            DQuat::IDENTITY
        };
        let limited_swing = swing
            .to_scaled_axis()
            .clamp_length_max(spring.limit.to_radians());
        let rotation = DQuat::from_scaled_axis(limited_swing);
        self.positions = [base + rotation * (goal - base), position];
        self.goal = goal;
        self.rotations = [rotation, self.rotations[0]];
        rotation
    }
}

/// The state of all of a character's spring bones.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SpringSolver {
    particles: Vec<TipParticle>,
    /// Each bone's base and tip in world space, as the last frame animated them.
    animated: Vec<[DVec3; 2]>,
    /// The seconds that have passed but do not yet fill a step.
    #[serde(rename = "owed")]
    accumulator: f64,
    /// The number of steps taken so far.
    steps: u64,
}

impl SpringSolver {
    /// Whether the state, which may come from a saved game, is empty or matches these bones.
    pub(super) fn is_valid_for(&self, bones: &[SpringBone]) -> bool {
        self.particles.len() == self.animated.len()
            && (self.animated.is_empty() || self.animated.len() == bones.len())
    }

    /// Advances the springs by one frame, and rotates their bones in `pose`.
    pub(super) fn simulate(
        &mut self,
        bones: &[SpringBone],
        skeleton: &Skeleton,
        pose: &mut SkeletonPose,
        to_world: &DAffine3,
        forces: SpringForces,
        seconds: f64,
    ) {
        let mut animated = Vec::with_capacity(bones.len());
        for bone in bones {
            let bone_to_world = *to_world * pose.to_model(skeleton, bone.bone);
            animated.push([
                bone_to_world.translation,
                bone_to_world.transform_point3(bone.tip),
            ]);
        }
        let max_distance = TELEPORT_SPEED * seconds.max(STEP_SECONDS);
        let has_teleported = self
            .animated
            .iter()
            .zip(&animated)
            .any(|([last_base, _], [base, _])| last_base.distance(*base) > max_distance);
        if self.animated.is_empty() || has_teleported {
            self.particles = animated
                .iter()
                .map(|&[_, tip]| TipParticle::at_rest(tip))
                .collect();
            self.animated = animated.clone();
        }

        self.accumulator += seconds.min(MAX_FRAME_SECONDS);
        while self.accumulator >= STEP_SECONDS * (1.0 - EPSILON) {
            self.accumulator -= STEP_SECONDS;
            let frame_fraction = 1.0 - self.accumulator / seconds.max(MIN_DIVISOR);
            self.step(bones, &animated, frame_fraction, forces);
        }
        self.animated = animated;

        for (bone, particle) in bones.iter().zip(&self.particles) {
            let [current, previous] = particle.rotations;
            let rotation = previous.slerp(current, self.accumulator / STEP_SECONDS);
            let parent_to_world =
                to_world.matrix3 * pose.parent_to_model(skeleton, bone.bone).matrix3;
            pose.locals[bone.bone].rotate(&parent_to_world, rotation);
        }
    }

    /// Takes one step, which ends `frame_fraction` of the way from the last frame to this one.
    fn step(
        &mut self,
        bones: &[SpringBone],
        animated: &[[DVec3; 2]],
        frame_fraction: f64,
        forces: SpringForces,
    ) {
        self.steps += 1;
        let time = self.steps as f64 * STEP_SECONDS;
        // For each bone, the world-space transform that combines its swing with the swings of its
        // ancestors.
        let mut swings: Vec<DAffine3> = Vec::with_capacity(bones.len());
        for (index, (bone, particle)) in bones.iter().zip(&mut self.particles).enumerate() {
            let parent_swing = bone
                .parent
                .map_or(DAffine3::IDENTITY, |parent| swings[parent]);
            let [last_base, last_tip] = self.animated[index];
            let [next_base, next_tip] = animated[index];
            let base = parent_swing.transform_point3(last_base.lerp(next_base, frame_fraction));
            let goal = parent_swing.transform_point3(last_tip.lerp(next_tip, frame_fraction));
            let rotation = particle.integrate(&bone.spring, base, goal, forces, time);
            let about_base = DAffine3::from_rotation_translation(rotation, base - rotation * base);
            swings.push(about_base * parent_swing);
        }
    }
}
