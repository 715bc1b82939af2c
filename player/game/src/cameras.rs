//! Camera rigs, and the view that is blended and shaken from them.
//!
//! A rig is a camera on a spring arm. The arm starts at the rig's anchor, which is a node that it
//! follows, or else at a point on its rail, which is a spline that it travels along.

use std::collections::BTreeMap;

use cookhouse_formats::game::CameraRig;
use cookhouse_formats::scene::{Body, Projection, Transform};
use cookhouse_math::curve::cubic_ease_f64;
use cookhouse_world::{NodeId, ScenePart, Viewpoint, World};
use glam::{DAffine3, DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};

use crate::Physics;

/// The furthest that input pitches a rig up or down, in degrees.
const MAX_PITCH: f64 = 85.0;

/// The action `zoom` scales the arm exponentially, at this rate a second.
const ZOOM_RATE: f64 = 1.5;

/// The metres that are added to the arm while it is scaled, so that an arm of no length can grow.
const ZOOM_BIAS: f64 = 0.5;

/// The time constant of a shake's decay, in seconds, and its amplitude in radians at a strength of
/// 1.
const SHAKE_DECAY_SECONDS: f64 = 0.35;
const SHAKE_AMPLITUDE: f64 = 0.06;

/// The state of a rig that persists between steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RigState {
    /// The yaw and the pitch are in degrees.
    pub(crate) yaw: f64,
    pub(crate) pitch: f64,
    /// The length that the arm should have, in metres.
    pub(crate) arm: f64,
    /// The arm's actual length, after easing and collision with obstacles.
    pub(crate) length: f64,
    /// The point that lags behind the anchor. It is `None` at the start and after the anchor has
    /// been teleported, and then snaps to the anchor.
    pub(crate) pivot: Option<DVec3>,
    /// The seconds for which the rig has been on its rail.
    pub(crate) seconds: f64,
}

/// A camera on a spring arm.
pub(crate) struct Rig {
    pub(crate) config: CameraRig,
    pub(crate) anchor: Option<NodeId>,
    aim: Option<NodeId>,
    /// The camera's position when the scene starts.
    initial_position: DVec3,
    pub(crate) state: RigState,
}

impl Rig {
    pub(crate) fn new(config: &CameraRig, node: NodeId, world: &World) -> Self {
        let anchor = config.anchor.as_ref().and_then(|name| world.find(name));
        let aim = config.aim.as_ref().and_then(|name| world.find(name));
        let state = RigState {
            yaw: config.yaw,
            pitch: config.pitch,
            arm: config.arm,
            length: config.arm,
            pivot: None,
            seconds: 0.0,
        };
        Self {
            config: config.clone(),
            anchor,
            aim,
            initial_position: world.to_world(node).translation,
            state,
        }
    }

    /// The horizontal direction in which the rig looks, or `None` if it aims at a node.
    pub(crate) fn heading(&self) -> Option<DVec3> {
        self.aim
            .is_none()
            .then(|| DQuat::from_rotation_y(self.state.yaw.to_radians()) * DVec3::NEG_Z)
    }

    /// Applies the actions `look_x`, `look_y` and `zoom`.
    pub(crate) fn apply_look_input(&mut self, right: f64, up: f64, zoom: f64, seconds: f64) {
        let state = &mut self.state;
        let turn = self.config.turn * seconds;
        state.yaw = (state.yaw - right * turn) % 360.0;
        if up != 0.0 {
            state.pitch = (state.pitch + up * turn).clamp(-MAX_PITCH, MAX_PITCH);
        }
        if zoom != 0.0
            && let Some([min, max]) = self.config.zoom
        {
            let factor = libm::exp(-zoom * ZOOM_RATE * seconds);
            state.arm =
                ((state.arm + ZOOM_BIAS) * factor - ZOOM_BIAS).clamp(min.into(), max.into());
        }
    }

    /// Moves the arm on by `seconds`, and returns the camera's transform to the world. An obstacle
    /// shortens the arm at once.
    fn update_arm(&mut self, world: &World, physics: &Physics, seconds: f64) -> DAffine3 {
        let config = &self.config;
        let state = &mut self.state;
        let anchor = match self.anchor {
            Some(node) => world.to_world(node).translation,
            None => config
                .on_rail(state.seconds)
                .unwrap_or(self.initial_position),
        };
        let heading = DQuat::from_rotation_y(state.yaw.to_radians());
        let rotation = heading * DQuat::from_rotation_x(state.pitch.to_radians());
        let easing = if config.response > 0.0 && state.pivot.is_some() {
            1.0 - libm::exp(-seconds / config.response)
        } else {
            1.0
        };
        let pivot = state.pivot.unwrap_or(anchor).lerp(anchor, easing);
        state.pivot = Some(pivot);
        // The lag fades as the arm shrinks, since a first-person view must not trail behind its
        // character.
        let lag_weight = if config.zoom.is_some() {
            state.arm.min(1.0)
        } else {
            1.0
        };
        let arm_start = anchor.lerp(pivot, lag_weight) + DVec3::Y * config.offset.y;

        state.length += (state.arm - state.length) * easing;
        let arm = heading * config.offset.with_y(0.0) + rotation * DVec3::Z * state.length;
        let mut unobstructed = 1.0;
        if config.probe > 0.0
            && arm != DVec3::ZERO
            && let Ok(Some(hit)) = physics.sweep_ignoring_characters(
                arm_start,
                arm_start + arm,
                config.probe,
                self.anchor,
            )
        {
            unobstructed = (hit.distance / arm.length()).min(1.0);
        }
        state.length *= unobstructed;
        let position = arm_start + arm * unobstructed;

        if let Some(node) = self.aim {
            let target = world.to_world(node).translation + DVec3::Y * config.offset.y;
            if let Some(forward) = (target - position).try_normalize() {
                return Transform::looking_to(position, forward).affine();
            }
        }
        DAffine3::from_rotation_translation(rotation, position)
    }
}

/// A camera's position, rotation and field of view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pose {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    /// The vertical field of view, in radians.
    pub(crate) fov: f32,
}

impl Pose {
    fn lerp(self, other: Self, fraction: f64) -> Self {
        let position = self.position.lerp(other.position, fraction);
        let rotation = self.rotation.slerp(other.rotation, fraction);
        Self {
            position,
            rotation,
            fov: self.fov + (other.fov - self.fov) * fraction as f32,
        }
    }
}

/// How scripts have directed the view: overrides, a blend and a shake.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DirectorState {
    /// Whether a script has set or shaken the camera.
    pub(crate) is_directed: bool,
    /// A position and a rotation that override the active camera's.
    pub(crate) fixed: Option<(DVec3, DQuat)>,
    pub(crate) fov: Option<f32>,
    /// The pose at which a blend began, with its elapsed and its total seconds.
    blend: Option<(Pose, [f64; 2])>,
    pub(crate) shake: f64,
    /// The pose after the last step, without the shake.
    pub(crate) pose: Option<Pose>,
}

#[derive(Default)]
pub(crate) struct Cameras {
    pub(crate) rigs: BTreeMap<NodeId, Rig>,
    pub(crate) active: Option<NodeId>,
    /// The main scene's camera that is active at the start.
    pub(crate) initial: Option<NodeId>,
    pub(crate) director: DirectorState,
    /// The poses before and after the last step, between which frames are interpolated.
    step_poses: Option<[Pose; 2]>,
}

impl Cameras {
    /// Adds the rigs of a part of the world. Its main camera becomes active if none is.
    pub(crate) fn add_part(&mut self, part: &ScenePart, world: &World) {
        for (node, entity) in part.entities() {
            if let Some(config) = &entity.rig {
                self.rigs.insert(node, Rig::new(config, node, world));
            }
        }
        self.activate_if_none(part, world);
        if part.spawned.is_none() {
            self.initial = self.active;
        }
    }

    /// Makes a part's main camera active, or else its first, unless a camera is active already.
    pub(crate) fn activate_if_none(&mut self, part: &ScenePart, world: &World) {
        if self.active.is_none() {
            let cameras = || {
                part.nodes()
                    .filter_map(|id| Some((id, world.node(id).camera?)))
            };
            let main = cameras().find(|(_, camera)| camera.main);
            self.active = main.or_else(|| cameras().next()).map(|(node, _)| node);
        }
    }

    /// Removes the rigs of an instance. If it has the active camera, the view cuts to the initial one.
    pub(crate) fn remove_part(&mut self, part: &ScenePart) {
        let nodes = part.node_ids();
        if self.active.is_some_and(|active| nodes.contains(&active)) {
            self.active = self.initial;
            self.cut();
        }
        self.rigs.extract_if(nodes, |_, _| true).for_each(drop);
    }

    /// The rig of the active camera.
    pub(crate) fn rig(&mut self) -> Option<&mut Rig> {
        self.rigs.get_mut(&self.active?)
    }

    /// Whether the game decides the view, rather than leaving the choice of camera to the program.
    pub(crate) fn controls_view(&self) -> bool {
        self.director.is_directed
            || self
                .active
                .is_some_and(|node| self.rigs.contains_key(&node))
    }

    /// Blends from the current pose to the next camera that is set. With 0 seconds it cuts instead.
    pub(crate) fn begin_blend(&mut self, seconds: f64) {
        if seconds > 0.0 {
            self.director.blend = self.director.pose.map(|pose| (pose, [0.0, seconds]));
        } else {
            self.director.blend = None;
            self.cut();
        }
    }

    /// Makes the next pose show at once, without interpolation from the last.
    pub(crate) fn cut(&mut self) {
        self.step_poses = None;
    }

    /// Freezes the view at the last step's pose.
    pub(crate) fn freeze_interpolation(&mut self) {
        self.step_poses = self.step_poses.map(|[_, now]| [now; 2]);
    }

    pub(crate) fn step(&mut self, world: &mut World, physics: &Physics, seconds: f64) {
        for (&node, rig) in &mut self.rigs {
            if self.active == Some(node) {
                rig.state.seconds += seconds;
            }
            let local =
                world.parent_to_world(node).inverse() * rig.update_arm(world, physics, seconds);
            if local.is_finite() && world.node(node).transform != Transform::Matrix(local) {
                world.set_transform(node, Transform::Matrix(local));
            }
        }
        let Some(target) = self.target_pose(world) else {
            return;
        };
        let director = &mut self.director;
        director.pose = Some(target);
        if let Some((from, [elapsed, duration])) = director.blend.take() {
            let elapsed = elapsed + seconds;
            if elapsed < duration {
                let progress = elapsed / duration;
                let smoothstep = cubic_ease_f64(progress);
                director.pose = Some(from.lerp(target, smoothstep));
                director.blend = Some((from, [elapsed, duration]));
            }
        }
        // The shake decays exponentially, and stops altogether once it is too weak to see.
        director.shake *=
            libm::exp(-seconds / SHAKE_DECAY_SECONDS) * f64::from(director.shake > 1e-3);
        self.push_shaken_pose(world.time());
    }

    /// The active camera's pose with the scripts' overrides, before any blend or shake.
    fn target_pose(&self, world: &World) -> Option<Pose> {
        let (position, rotation) = match self.director.fixed {
            Some(fixed) => fixed,
            None => {
                let to_world = world.to_world(self.active?);
                (to_world.translation, Body::split_rotation(&to_world).0)
            }
        };
        let camera = self.active.and_then(|node| world.node(node).camera);
        let camera_fov = match camera.map(|camera| camera.projection) {
            Some(Projection::Perspective { fov_y }) => fov_y,
            _ => Viewpoint::DEFAULT_FOV_Y,
        };
        Some(Pose {
            position,
            rotation,
            fov: self.director.fov.unwrap_or(camera_fov),
        })
    }

    /// Adds the shake to the current pose, and makes that the pose at the end of this step.
    pub(crate) fn push_shaken_pose(&mut self, time: f64) {
        let Some(pose) = self.director.pose else {
            return;
        };
        // Each axis shakes by a sum of two sines. Their rates, in radians a second, are unrelated,
        // so that the shake looks irregular.
        let wave = |rate: f64| {
            self.director.shake
                * SHAKE_AMPLITUDE
                * (0.6 * libm::sin(rate * time) + 0.4 * libm::sin(1.73 * rate * time + 1.0))
        };
        let now = Pose {
            rotation: pose.rotation
                * DQuat::from_euler(EulerRot::YXZ, wave(37.0), wave(43.0), wave(29.0)),
            ..pose
        };
        self.step_poses = Some([self.step_poses.map_or(now, |[_, before]| before), now]);
    }

    /// The view at a `fraction` of the way through the last step.
    pub(crate) fn view(&self, world: &World, fraction: f64) -> Option<Viewpoint> {
        if !self.controls_view() {
            return None;
        }
        let [before, now] = self.step_poses?;
        let Pose {
            position,
            rotation,
            fov,
        } = before.lerp(now, fraction);
        // This only provides a default lens, whose near plane suits a target 50 m away. The
        // position and the rotation are replaced below.
        let mut view = Viewpoint::looking_at(DVec3::ZERO, DVec3::NEG_Z * 50.0, fov);
        view.camera = self
            .active
            .and_then(|node| world.node(node).camera)
            .unwrap_or(view.camera);
        if let Projection::Perspective { fov_y } = &mut view.camera.projection {
            *fov_y = fov;
        }
        view.position = position;
        view.rotation = rotation.normalize();
        Some(view)
    }
}
