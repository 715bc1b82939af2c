//! One character: its inputs, its movement over the ground, and the stages that build its pose.
//!
//! A cue is a change of parameters, or a trigger, that the scene schedules for a given time. A
//! route is a loop of waypoints that the character walks along.

use std::sync::Arc;

use cookhouse_formats::animation::{
    BoneTransform, Character, FootIk as FeetMode, Role, SPEED, SkeletonPose,
};
use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::foot_ik::{FootIk, FootIkFrame};
use super::graph::AnimationGraph;
use super::ground::GroundProbe;
use super::inputs::Inputs;
use super::route::RouteFollower;
use super::springs::{SpringForces, SpringSolver};
use super::state_machine::StateMachine;
use super::{CONTACT_THRESHOLD, EPSILON, MIN_DIVISOR, smoothing_factor};

/// A frame is split into substeps of at most this many seconds, but their number is limited to
/// `MAX_SUBSTEPS`.
const MAX_SUBSTEP_SECONDS: f64 = 0.05;
const MAX_SUBSTEPS: f64 = 2000.0;

/// How far below itself a character looks for ground to fall to, in metres.
const MAX_FALL_DEPTH: f64 = 1000.0;

/// The time constant, in seconds, with which a character eases over a stair or a kerb.
const STAIR_SMOOTHING_SECONDS: f64 = 0.08;

/// The events that are sent when the left and the right foot come down.
const FOOTSTEP_EVENTS: [&str; 2] = ["step.left", "step.right"];

/// The data of a character that never changes.
pub(crate) struct CharacterSetup {
    pub(crate) graph: Arc<AnimationGraph>,
    /// The character as the scene describes it, with its parameters, cues and route.
    pub(crate) character: Character,
}

/// Where a character is during one update, and what is around it.
pub(crate) struct CharacterContext<'a> {
    pub(crate) setup: &'a CharacterSetup,
    pub(crate) parent_to_world: DAffine3,
    /// The transform of the character's node. The update changes it as the character moves.
    pub(crate) transform: BoneTransform,
    pub(crate) ground: GroundProbe<'a>,
    pub(crate) forces: SpringForces,
}

impl CharacterContext<'_> {
    fn to_world(&self) -> DAffine3 {
        self.parent_to_world * self.transform.affine()
    }

    /// Moves the node by an offset in world space. Under a parent with a scale of zero, the node
    /// does not move.
    fn translate(&mut self, world_offset: DVec3) {
        let offset = self
            .parent_to_world
            .inverse()
            .transform_vector3(world_offset);
        self.transform.translation += if offset.is_finite() {
            offset
        } else {
            DVec3::ZERO
        };
    }
}

/// The last two poses, from which a ragdoll takes its starting positions and velocities.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PoseHistory {
    /// Each bone's transform to world space, in the last frame and in the one before.
    pub(crate) bones: [Vec<DAffine3>; 2],
    /// The time between those two frames.
    pub(crate) seconds: f64,
}

/// Everything that a character carries from one frame to the next. Saved games store it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CharacterState {
    pub(crate) inputs: Inputs,
    pub(crate) machine: StateMachine,
    route: RouteFollower,
    pub(crate) feet: FootIk,
    springs: SpringSolver,
    pub(crate) history: PoseHistory,
    /// The bones that the ragdoll has placed, with their transforms to world space, parents first.
    #[serde(rename = "fallen")]
    pub(crate) ragdoll_bones: Vec<(usize, DAffine3)>,
    /// The world-space velocity that root motion asks of the character's controller.
    #[serde(rename = "drive")]
    pub(crate) root_velocity: Option<DVec3>,
    /// The seconds for which the character has been updated. Cues are timed by this.
    time: f64,
    next_cue: usize,
    /// The world position in the last frame, and which feet were down then.
    #[serde(rename = "last")]
    last_frame: Option<(DVec3, [bool; 2])>,
    #[serde(rename = "above")]
    last_parent_to_world: Option<DAffine3>,
    /// The last point of ground that was found under the character.
    ground: Option<DVec3>,
    /// The downward speed, in metres per second.
    #[serde(rename = "falling")]
    fall_speed: f64,
}

/// The metres in one of the model's units.
fn model_scale(to_world: &DAffine3) -> f64 {
    to_world.y_axis.length().max(MIN_DIVISOR)
}

impl CharacterState {
    pub(crate) fn new(setup: &CharacterSetup, first_state: usize, to_world: &DAffine3) -> Self {
        let mut parameters = setup.graph.animator.parameters.clone();
        parameters.extend(setup.character.parameters.clone());
        let mut smoothed = parameters.clone();
        smoothed.entry(SPEED.into()).or_default();
        let inputs = Inputs {
            parameters,
            smoothed,
            scale: model_scale(to_world),
            ..Inputs::default()
        };
        Self {
            machine: StateMachine::new(&setup.graph, &inputs, first_state, setup.character.phase),
            route: RouteFollower {
                speed: inputs.value(SPEED),
                ..RouteFollower::default()
            },
            inputs,
            feet: FootIk::default(),
            springs: SpringSolver::default(),
            history: PoseHistory::default(),
            ragdoll_bones: Vec::new(),
            root_velocity: None,
            time: 0.0,
            next_cue: 0,
            last_frame: None,
            last_parent_to_world: None,
            ground: None,
            fall_speed: 0.0,
        }
    }

    /// Whether every index in the state is in range, which a saved game does not guarantee.
    pub(crate) fn is_valid_for(&self, setup: &CharacterSetup) -> bool {
        let CharacterSetup { graph, character } = setup;
        let bone_count = graph.clip_set.skeleton.bones.len();
        self.machine.is_valid_for(graph)
            && self.springs.is_valid_for(&graph.spring_bones)
            && self.route.next < character.route.len().max(1)
            && self.next_cue <= character.cues.len()
            && self
                .ragdoll_bones
                .iter()
                .all(|&(bone, _)| bone < bone_count)
            && self
                .history
                .bones
                .iter()
                .all(|frame| frame.is_empty() || frame.len() == bone_count)
    }

    /// Advances the character by one frame, adds the events that it sends, and returns its pose.
    pub(crate) fn update(
        &mut self,
        context: &mut CharacterContext,
        seconds: f64,
        events: &mut Vec<String>,
    ) -> SkeletonPose {
        self.inputs.scale = model_scale(&context.to_world());
        let start_position = context.to_world().translation;
        self.move_with_parent(context.parent_to_world);
        if self.last_frame.is_none() && !self.inputs.has_controller {
            self.follow_ground(context, 0.0);
        }
        let substeps = (seconds / MAX_SUBSTEP_SECONDS).ceil().min(MAX_SUBSTEPS);
        for _ in 0..substeps as u32 {
            self.substep(context, seconds / substeps, events);
        }

        let position = context.to_world().translation;
        let contacts = self.machine.foot_contacts(&context.setup.graph);
        let is_down = contacts.map(|contact| contact > CONTACT_THRESHOLD);
        let (last_position, was_down) = self.last_frame.unwrap_or((start_position, is_down));
        self.last_frame = Some((position, is_down));
        if seconds > 0.0 {
            self.inputs.measured_speed = position.xz().distance(last_position.xz()) / seconds;
        }
        for (foot, event) in FOOTSTEP_EVENTS.into_iter().enumerate() {
            if is_down[foot] && !was_down[foot] {
                events.push(event.into());
                self.inputs.triggers.insert(event.into());
            }
        }
        self.build_pose(context, seconds)
    }

    /// Moves the remembered world positions along with the parent node, so that riding a moving
    /// platform neither counts as walking nor drags the locked feet.
    fn move_with_parent(&mut self, parent_to_world: DAffine3) {
        let Some(previous) = self.last_parent_to_world.replace(parent_to_world) else {
            return;
        };
        if previous == parent_to_world {
            return;
        }
        let delta = parent_to_world * previous.inverse();
        if !delta.is_finite() {
            return;
        }
        self.feet.move_with_platform(&delta);
        if let Some((position, _)) = &mut self.last_frame {
            *position = delta.transform_point3(*position);
        }
    }

    fn substep(&mut self, context: &mut CharacterContext, seconds: f64, events: &mut Vec<String>) {
        let CharacterSetup { graph, character } = context.setup;
        self.run_cues(character, seconds);
        if !character.route.is_empty() {
            self.follow_route(context, seconds);
        }

        self.inputs.smooth(seconds);
        self.machine.evaluate_conditions(graph, &self.inputs);
        let first_new_event = events.len();
        let motion = self.machine.advance(graph, &self.inputs, seconds, events);
        // The triggers have been used up. This substep's events are the next one's triggers.
        self.inputs.triggers = events[first_new_event..].iter().cloned().collect();

        if self.inputs.has_controller {
            self.root_velocity = if motion.translation == DVec3::ZERO {
                None
            } else {
                Some(context.to_world().transform_vector3(motion.translation) / seconds)
            };
            return;
        }
        let transform = &mut context.transform;
        transform.translation += transform.rotation * (transform.scale * motion.translation);
        // A mirrored model turns the other way.
        let handedness = (transform.scale.x * transform.scale.z).signum();
        transform.rotation *= DQuat::from_rotation_y(motion.yaw * handedness);
        self.follow_ground(context, seconds);
    }

    /// Applies the cues that fall within the next `seconds`, and advances their clock.
    fn run_cues(&mut self, character: &Character, seconds: f64) {
        self.time += seconds;
        while let Some(cue) = character.cues.get(self.next_cue)
            && cue.at < self.time - EPSILON
        {
            self.inputs.parameters.extend(cue.set.clone());
            self.inputs.triggers.extend(cue.fire.iter().cloned());
            self.next_cue += 1;
        }
    }

    /// Turns the character towards its next waypoint, and sets its `speed` parameter.
    fn follow_route(&mut self, context: &mut CharacterContext, seconds: f64) {
        let CharacterSetup { graph, character } = context.setup;
        let transform = &mut context.transform;
        let model_heading = self.machine.heading(graph);
        let direction = (transform.rotation * (transform.scale * model_heading))
            .xz()
            .normalize_or_zero();
        let heading = direction * model_heading.length();
        let current_speed = self.inputs.measured_speed.max(self.route.speed);
        let steering = self.route.steer(
            &character.route,
            transform.translation.xz(),
            heading,
            current_speed,
            seconds,
        );
        if self.machine.is_ragdoll(graph) {
            self.route.speed = 0.0;
        }
        transform.rotation =
            (DQuat::from_rotation_y(steering.yaw) * transform.rotation).normalize();
        if let Some(waypoint) = steering.reached {
            self.inputs.triggers.extend(waypoint.fire.iter().cloned());
        }
        self.inputs
            .parameters
            .insert(SPEED.into(), self.route.speed);
        self.inputs.smoothed.insert(SPEED.into(), self.route.speed);
    }

    /// Keeps a moving character on the ground. It follows slopes exactly, eases over steps, and
    /// falls from ledges. With nothing at all below it, it keeps its height.
    fn follow_ground(&mut self, context: &mut CharacterContext, seconds: f64) {
        let graph = &*context.setup.graph;
        let leg_length = graph.leg_length() * self.inputs.scale;
        let sole = context
            .to_world()
            .transform_point3(DVec3::Y * graph.clip_set.skeleton.floor);
        let hit = context
            .ground
            .below(sole + DVec3::Y * leg_length, leg_length + MAX_FALL_DEPTH);
        let ground = hit.map(|hit| sole.with_y(hit.height));
        self.inputs.is_grounded =
            ground.is_some_and(|ground| sole.y - ground.y <= leg_length / 2.0);
        let last_ground = std::mem::replace(&mut self.ground, ground);
        let Some(ground) = ground else { return };
        if !graph.has_locomotion && !self.machine.is_ragdoll(graph) {
            return;
        }

        let gap = ground.y - sole.y;
        let rise = if self.fall_speed > 0.0 || !self.inputs.is_grounded {
            self.fall_speed += context.forces.gravity * seconds;
            let rise = gap.max(-self.fall_speed * seconds);
            let has_landed = rise == gap;
            if has_landed {
                self.fall_speed = 0.0;
            }
            rise
        } else if let Some(last_ground) = last_ground {
            // A change in height of up to 45° is a slope. Any further change is treated as a step.
            let run = ground.xz().distance(last_ground.xz());
            let slope_rise = (ground.y - last_ground.y).clamp(-run, run);
            slope_rise + (gap - slope_rise) * smoothing_factor(seconds, STAIR_SMOOTHING_SECONDS)
        } else {
            gap
        };
        context.translate(DVec3::Y * rise);
    }

    fn build_pose(&mut self, context: &mut CharacterContext, seconds: f64) -> SkeletonPose {
        self.apply_ragdoll_bones(context);
        let graph = &*context.setup.graph;
        let skeleton = &graph.clip_set.skeleton;
        let to_world = context.to_world();

        let mut pose = self.machine.pose(graph);
        self.fit_to_ground(context, &mut pose, seconds);
        if self.machine.is_ragdoll(graph) && self.machine.ragdoll_pose_mut().is_none() {
            self.machine.start_ragdoll(pose.clone());
        }
        if graph.has_ragdoll_state() {
            if seconds > 0.0 {
                self.history.bones.swap(0, 1);
                self.history.seconds = seconds;
            }
            let bones_to_model = pose.all_to_model(skeleton);
            self.history.bones[0] = bones_to_model
                .into_iter()
                .map(|bone| to_world * bone)
                .collect();
        }
        self.springs.simulate(
            &graph.spring_bones,
            skeleton,
            &mut pose,
            &to_world,
            context.forces,
            seconds,
        );
        pose
    }

    /// Copies the bones that the physics has placed into the ragdoll state's pose.
    fn apply_ragdoll_bones(&mut self, context: &mut CharacterContext) {
        let skeleton = &context.setup.graph.clip_set.skeleton;
        let Some(pose) = self.machine.ragdoll_pose_mut() else {
            self.ragdoll_bones.clear();
            self.inputs.ragdoll_rests = false;
            return;
        };
        // The node follows the pelvis, so that the character gets up where it lies.
        let hips = skeleton.bone(Role::Hips);
        if let Some((_, hips_to_world)) = self
            .ragdoll_bones
            .iter()
            .find(|(bone, _)| Some(*bone) == hips)
        {
            let offset = (hips_to_world.translation - context.to_world().translation).with_y(0.0);
            let is_noticeable = offset.length() > 1e-6;
            context.translate(if is_noticeable { offset } else { DVec3::ZERO });
        }
        for &(bone, bone_to_world) in &self.ragdoll_bones {
            let parent_to_world = context.to_world() * pose.parent_to_model(skeleton, bone);
            let local = BoneTransform::from_affine(&(parent_to_world.inverse() * bone_to_world));
            if local.is_finite() {
                pose.locals[bone] = local;
            }
        }
    }

    /// Plants a biped's feet on the ground, or tilts any other moving character to match its slope.
    fn fit_to_ground(&mut self, context: &CharacterContext, pose: &mut SkeletonPose, seconds: f64) {
        let graph = &*context.setup.graph;
        let skeleton = &graph.clip_set.skeleton;
        let to_world = context.to_world();
        let animated_weight = self.machine.animated_weight(graph);
        let is_enabled = graph.animator.feet != FeetMode::None && animated_weight > 0.0;
        match graph.legs {
            Some(legs) if is_enabled => {
                let can_lock = graph.animator.feet == FeetMode::Lock
                    && !self.machine.walks_in_place(graph)
                    && animated_weight > 1.0 - EPSILON;
                let frame = FootIkFrame {
                    skeleton,
                    legs,
                    to_world,
                    ground: context.ground,
                    contacts: self.machine.foot_contacts(graph),
                    can_lock,
                    seconds,
                };
                let mut planted = pose.clone();
                self.feet.plant(&mut planted, &frame);
                pose.blend(&planted, |_| animated_weight);
            }
            None if is_enabled && graph.has_locomotion => {
                self.feet
                    .tilt_body(pose, skeleton, &to_world, context.ground, seconds);
            }
            _ => self.feet = FootIk::default(),
        }
    }
}
