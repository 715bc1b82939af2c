//! Camera rigs, and the view that is blended and shaken from them.

use std::collections::BTreeMap;

use cookhouse_formats::game::CameraRig;
use cookhouse_formats::scene::{Body, Projection, Transform};
use cookhouse_world::{NodeId, Viewpoint, World};
use glam::{DAffine3, DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};

use crate::Physics;

/// The most degrees that input pitches an arm by.
const STEEPEST: f64 = 85.0;

/// What the action `zoom` does to an arm in a second, as a logarithm, and the metres that it adds for that so that
/// one of no length can grow.
const ZOOMING: (f64, f64) = (1.5, 0.5);

/// The seconds in which a shake dies down by a factor of e, and its radians at a strength of 1.
const SHAKE: (f64, f64) = (0.35, 0.06);

/// What a rig carries from step to step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Arm {
    /// In degrees.
    pub(crate) yaw: f64,
    pub(crate) pitch: f64,
    /// The length that it is asked for, and the one that it has.
    pub(crate) arm: f64,
    pub(crate) length: f64,
    /// Absent after a cut.
    pub(crate) pivot: Option<DVec3>,
    /// How long it has been on its rail.
    pub(crate) seconds: f64,
}

pub(crate) struct Rig {
    rule: CameraRig,
    pub(crate) anchor: Option<NodeId>,
    aim: Option<NodeId>,
    /// The camera's place as the scene starts.
    home: DVec3,
    pub(crate) state: Arm,
}

impl Rig {
    pub(crate) fn new(rule: &CameraRig, node: NodeId, world: &World) -> Self {
        let [anchor, aim] = [&rule.anchor, &rule.aim].map(|name| world.find(name.as_ref()?));
        let state = Arm {
            yaw: rule.yaw,
            pitch: rule.pitch,
            arm: rule.arm,
            length: rule.arm,
            pivot: None,
            seconds: 0.0,
        };
        Self {
            rule: rule.clone(),
            anchor,
            aim,
            home: world.to_world(node).translation,
            state,
        }
    }

    /// The way along the ground that it looks, unless its aim decides that.
    pub(crate) fn heading(&self) -> Option<DVec3> {
        self.aim
            .is_none()
            .then(|| DQuat::from_rotation_y(self.state.yaw.to_radians()) * DVec3::NEG_Z)
    }

    /// Follows the actions `look_x`, `look_y` and `zoom`.
    pub(crate) fn steer(&mut self, [right, up, zoom]: [f64; 3], seconds: f64) {
        let state = &mut self.state;
        let turn = self.rule.turn * seconds;
        state.yaw = (state.yaw - right * turn) % 360.0;
        if up != 0.0 {
            state.pitch = (state.pitch + up * turn).clamp(-STEEPEST, STEEPEST);
        }
        if let Some([least, most]) = self.rule.zoom.filter(|_| zoom != 0.0) {
            state.arm = ((state.arm + ZOOMING.1) * libm::exp(-zoom * ZOOMING.0 * seconds)
                - ZOOMING.1)
                .clamp(least.into(), most.into());
        }
    }

    /// From the camera's space to the world's, after some seconds. An obstacle shortens the arm at once.
    fn swing(&mut self, world: &World, physics: &Physics, seconds: f64) -> DAffine3 {
        let rule = &self.rule;
        let state = &mut self.state;
        let anchor = self
            .anchor
            .map(|node| world.to_world(node).translation)
            .or_else(|| rule.on_rail(state.seconds));
        let heading = DQuat::from_rotation_y(state.yaw.to_radians());
        let anchor = anchor.unwrap_or(self.home);
        let turn = heading * DQuat::from_rotation_x(state.pitch.to_radians());
        let share = if rule.response > 0.0 && state.pivot.is_some() {
            1.0 - libm::exp(-seconds / rule.response)
        } else {
            1.0
        };
        // The lag fades with the arm, as nobody trails behind their own eyes.
        let lagged = *state
            .pivot
            .insert(state.pivot.unwrap_or(anchor).lerp(anchor, share));
        let top = anchor.lerp(
            lagged,
            if rule.zoom.is_some() {
                state.arm.min(1.0)
            } else {
                1.0
            },
        ) + DVec3::Y * rule.offset.y;
        let aside = heading * rule.offset.with_y(0.0);
        let back = turn * DVec3::Z;

        state.length += (state.arm - state.length) * share;
        let way = aside + back * state.length;
        let hit = (rule.probe > 0.0 && way != DVec3::ZERO)
            .then(|| physics.probe([top, top + way], rule.probe, self.anchor));
        let clear = hit
            .and_then(Result::ok)
            .flatten()
            .map_or(1.0, |hit| (hit.distance / way.length()).min(1.0));
        state.length *= clear;
        let eye = top + way * clear;
        let aim = self
            .aim
            .map(|node| world.to_world(node).translation + DVec3::Y * rule.offset.y - eye)
            .and_then(DVec3::try_normalize);
        aim.map_or(DAffine3::from_rotation_translation(turn, eye), |aim| {
            Transform::looking(eye, aim).affine()
        })
    }
}

/// A place, a direction and a lens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pose {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    /// In radians.
    pub(crate) fov: f32,
}

impl Pose {
    fn towards(self, other: Self, share: f64) -> Self {
        let position = self.position.lerp(other.position, share);
        let rotation = self.rotation.slerp(other.rotation, share);
        Self {
            position,
            rotation,
            fov: self.fov + (other.fov - self.fov) * share as f32,
        }
    }
}

/// What the view carries from step to step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Direction {
    /// Whether a script has had a say in it.
    pub(crate) is_directed: bool,
    /// In place of the camera's own.
    pub(crate) fixed: Option<(DVec3, DQuat)>,
    pub(crate) fov: Option<f32>,
    /// Where a blend began, and the seconds that it has taken and takes.
    blend: Option<(Pose, [f64; 2])>,
    pub(crate) shake: f64,
    /// After the last step, without the shake.
    pub(crate) pose: Option<Pose>,
}

pub(crate) struct Cameras {
    pub(crate) rigs: BTreeMap<NodeId, Rig>,
    pub(crate) active: Option<NodeId>,
    pub(crate) direction: Direction,
    /// What shows before and after the last step.
    shown: Option<[Pose; 2]>,
}

impl Cameras {
    pub(crate) fn new(world: &World) -> Self {
        let entities = world.scene().game.iter().flat_map(|game| &game.entities);
        let rigs = entities.filter_map(|own| world.node_at(own.node).zip(own.rig.as_ref()));
        let cameras = || {
            world
                .nodes()
                .filter_map(|(id, node)| Some((id, node.camera?)))
        };
        let active = cameras()
            .find(|own| own.1.main)
            .or_else(|| cameras().next())
            .map(|own| own.0);
        let rigs = rigs
            .map(|(node, rule)| (node, Rig::new(rule, node, world)))
            .collect();
        Self {
            rigs,
            active,
            direction: Direction::default(),
            shown: None,
        }
    }

    pub(crate) fn rig(&mut self) -> Option<&mut Rig> {
        self.rigs.get_mut(&self.active?)
    }

    /// Whether the game, and not the player's own choice of camera, says what is seen.
    pub(crate) fn rules(&self) -> bool {
        self.direction.is_directed
            || self
                .active
                .is_some_and(|node| self.rigs.contains_key(&node))
    }

    /// Blends from what is seen now to whatever is set next, or cuts to that in no seconds.
    pub(crate) fn begin_blend(&mut self, seconds: f64) {
        self.direction.blend = self
            .direction
            .pose
            .filter(|_| seconds > 0.0)
            .map(|pose| (pose, [0.0, seconds]));
        self.shown = self.shown.filter(|_| seconds > 0.0);
    }

    /// Nothing that showed before leads up to what shows next.
    pub(crate) fn cut(&mut self) {
        self.shown = None;
    }

    /// What showed after the last step goes on showing.
    pub(crate) fn hold(&mut self) {
        self.shown = self.shown.map(|[_, now]| [now; 2]);
    }

    pub(crate) fn step(&mut self, world: &mut World, physics: &Physics, seconds: f64) {
        for (&node, rig) in &mut self.rigs {
            rig.state.seconds += if self.active == Some(node) {
                seconds
            } else {
                0.0
            };
            let local = world.parent_to_world(node).inverse() * rig.swing(world, physics, seconds);
            if local.is_finite() && world.node(node).transform != Transform::Matrix(local) {
                world.set_transform(node, Transform::Matrix(local));
            }
        }
        let direction = &mut self.direction;
        let own = self
            .active
            .map(|node| (world.to_world(node), world.node(node).camera));
        let place = direction
            .fixed
            .or(own.map(|(to_world, _)| (to_world.translation, Body::split(&to_world).0)));
        let Some((position, rotation)) = place else {
            return;
        };
        let lens = |projection| {
            if let Projection::Perspective { fov_y } = projection {
                Some(fov_y)
            } else {
                None
            }
        };
        let fov = direction
            .fov
            .or(own.and_then(|(_, camera)| lens(camera?.projection)))
            .unwrap_or(Viewpoint::DEFAULT_FOV_Y);
        direction.blend = direction
            .blend
            .map(|(from, [taken, all])| (from, [taken + seconds, all]))
            .filter(|(_, [taken, all])| taken < all);
        let ease = |t: f64| t * t * (3.0 - 2.0 * t);
        let goal = Pose {
            position,
            rotation,
            fov,
        };
        direction.pose = Some(direction.blend.map_or(goal, |(from, [taken, all])| {
            from.towards(goal, ease(taken / all))
        }));
        direction.shake *= libm::exp(-seconds / SHAKE.0) * f64::from(direction.shake > 1e-3);
        self.show(world.time());
    }

    /// Takes the pose to be what shows after this step.
    pub(crate) fn show(&mut self, time: f64) {
        let Some(pose) = self.direction.pose else {
            return;
        };
        let wave = |rate: f64| {
            self.direction.shake
                * SHAKE.1
                * (0.6 * libm::sin(rate * time) + 0.4 * libm::sin(1.73 * rate * time + 1.0))
        };
        let now = Pose {
            rotation: pose.rotation
                * DQuat::from_euler(EulerRot::YXZ, wave(37.0), wave(43.0), wave(29.0)),
            ..pose
        };
        self.shown = Some([self.shown.map_or(now, |[_, before]| before), now]);
    }

    /// A `share` of the way through the last step.
    pub(crate) fn view(&self, world: &World, share: f64) -> Option<Viewpoint> {
        let [before, now] = self.shown.filter(|_| self.rules())?;
        let Pose {
            position,
            rotation,
            fov,
        } = before.towards(now, share);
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
