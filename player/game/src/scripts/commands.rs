//! The script functions that take more than a few lines: sounds, velocities, motors and the
//! camera.

use cookhouse_formats::game::{Bus, ConstraintKind, Source};
use cookhouse_formats::scene::{Body, Motion, Transform};
use cookhouse_formats::text::unknown_name;
use cookhouse_script::HostError;
use cookhouse_world::{NodeId, World};
use glam::DVec3;
use rhai::Map;

use super::values::{number, vector};
use crate::audio::{Cue, PlacedSource};
use crate::entities::MAX_VOLUME;
use crate::game_state::GameState;
use crate::jolt_space::to_jolt;

/// The most sounds that can wait to be started. The mixer has fewer voices than this.
const MAX_CUES: usize = 256;

/// The mass assumed for a controller when an impulse is applied to it, in kilograms.
const CONTROLLER_MASS: f64 = 70.0;

/// The speeds that scripts can give, in metres a second. Jolt's limit for a body is 500.
const MAX_CONTROLLER_SPEED: f64 = 300.0;
const MAX_BODY_SPEED: f64 = 499.0;

const CAMERA_KEYS: [&str; 8] = [
    "name", "blend", "position", "target", "fov", "yaw", "pitch", "arm",
];

/// The number under `key`, if the map has that key.
fn optional_number(map: &Map, key: &str) -> Result<Option<f64>, HostError> {
    map.get(key).map(number).transpose()
}

impl GameState {
    pub(super) fn known_action<'a>(&self, name: &'a str) -> Result<&'a str, String> {
        let prefab_actions = self.interface_sources.prefab_actions();
        let actions = self.action_names.iter().chain(prefab_actions);
        if actions.clone().any(|known| known == name) {
            Ok(name)
        } else {
            Err(unknown_name("action", name, actions.map(String::as_str)))
        }
    }

    pub(super) fn known_sound(&self, name: &str) -> Result<String, String> {
        if self.sound_names.iter().any(|known| known == name) {
            Ok(name.to_owned())
        } else {
            Err(unknown_name(
                "sound",
                name,
                self.sound_names.iter().map(String::as_str),
            ))
        }
    }

    pub(super) fn play(&mut self, name: &str, options: &Map) -> Result<(), HostError> {
        let mut source = Source::default();
        let mut position = DVec3::ZERO;
        source.sound = self.known_sound(name)?;
        source.repeat = false;
        source.spatial = options.contains_key("at");
        for (key, value) in options {
            match key.as_str() {
                "at" => position = vector(value)?,
                "volume" => source.volume = number(value)?.clamp(0.0, MAX_VOLUME.into()) as f32,
                "range" => source.range = number(value)?.max(f64::from(source.near) + 0.01) as f32,
                "bus" => source.bus = rhai::serde::from_dynamic::<Bus>(value)?,
                _ => {
                    return Err(
                        unknown_name("option", key, ["at", "volume", "range", "bus"]).into(),
                    );
                }
            }
        }
        if self.cues.len() < MAX_CUES {
            self.cues.push(Cue::Play(PlacedSource { source, position }));
        }
        Ok(())
    }

    /// Changes the velocity of a dynamic body or a controller. `new_velocity` is given the old
    /// velocity and the mass.
    pub(super) fn change_velocity(
        &mut self,
        node: NodeId,
        name: &str,
        new_velocity: impl FnOnce(DVec3, f64) -> DVec3,
    ) -> Result<(), HostError> {
        if let Some(controller) = self.physics.controllers.get_mut(&node) {
            controller.state.velocity = new_velocity(controller.state.velocity, CONTROLLER_MASS)
                .clamp_length_max(MAX_CONTROLLER_SPEED);
            controller.state.is_grounded &= controller.state.velocity.y <= 0.0;
            return Ok(());
        }
        let link = self.physics.links.get(&node);
        let link = link
            .filter(|link| link.motion == Motion::Dynamic)
            .ok_or_else(|| format!("`{name}` has no dynamic body and no controller"))?;
        let velocity = self.physics.body_state(node)?.velocity.as_dvec3();
        let Some(id) = link.id else {
            return Ok(());
        };
        let mass = self.physics.jolt.body(id)?.mass().unwrap_or(1.0);
        let mut body = self.physics.jolt.body_mut(id)?;
        body.activate();
        let velocity = new_velocity(velocity, mass.into()).clamp_length_max(MAX_BODY_SPEED);
        Ok(body.set_linear_velocity(to_jolt(velocity))?)
    }

    /// Sets the speed and the target of a hinge's or a slider's motor.
    pub(super) fn set_motor(
        &mut self,
        name: &str,
        speed: f64,
        target: Option<f64>,
    ) -> Result<(), HostError> {
        let names = || {
            self.physics
                .joints
                .iter()
                .map(|joint| joint.config.name.as_str())
        };
        let index = names()
            .position(|known| known == name)
            .ok_or_else(|| unknown_name("constraint", name, names()))?;
        let joint = &mut self.physics.joints[index];
        // A hinge counts in degrees and a slider in metres.
        let (max_speed, max_target) = if joint.config.kind == ConstraintKind::Hinge {
            (1500.0, 180.0)
        } else {
            (250.0, 1000.0)
        };
        let motor = match (joint.config.kind, &mut joint.config.motor) {
            (ConstraintKind::Hinge | ConstraintKind::Slider, Some(motor)) => motor,
            _ => return Err("it is no hinge or slider with a `motor`".into()),
        };
        motor.speed = speed.clamp(-max_speed, max_speed) as f32;
        motor.target = target.map(|target| target.clamp(-max_target, max_target) as f32);
        Ok(joint.apply_motor(&mut self.physics.jolt)?)
    }

    /// Applies the map that a script gives to `set_camera`. `named` is the node that its `name`
    /// refers to.
    pub(super) fn direct_camera(
        &mut self,
        changes: &Map,
        named: Option<NodeId>,
        world: &World,
    ) -> Result<(), HostError> {
        if let Some(key) = changes
            .keys()
            .find(|key| !CAMERA_KEYS.contains(&key.as_str()))
        {
            return Err(unknown_name("key of a camera", key, CAMERA_KEYS).into());
        }
        if changes.contains_key("name") || changes.contains_key("blend") {
            self.cameras
                .begin_blend(optional_number(changes, "blend")?.unwrap_or(0.0));
        }
        if let Some(node) = named {
            self.activate_camera(node, world)?;
        }
        let director = &mut self.cameras.director;
        match (changes.get("position"), changes.get("target")) {
            (Some(position), Some(target)) => {
                let position = vector(position)?;
                let forward = (vector(target)? - position)
                    .try_normalize()
                    .ok_or("the `position` is the `target`")?;
                let (rotation, _) =
                    Body::split_rotation(&Transform::looking_to(position, forward).affine());
                director.fixed = Some((position, rotation));
            }
            (None, None) => {}
            _ => return Err("`position` and `target` go together".into()),
        }
        if let Some(degrees) = optional_number(changes, "fov")? {
            director.fov = Some(degrees.clamp(1.0, 170.0).to_radians() as f32);
        }
        director.is_directed = true;
        let yaw = optional_number(changes, "yaw")?;
        let pitch = optional_number(changes, "pitch")?;
        let arm = optional_number(changes, "arm")?;
        if yaw.is_some() || pitch.is_some() || arm.is_some() {
            let state = &mut self.cameras.rig().ok_or("the camera has no rig")?.state;
            state.yaw = yaw.unwrap_or(state.yaw) % 360.0;
            state.pitch = pitch.unwrap_or(state.pitch).clamp(-89.0, 89.0);
            state.arm = arm.unwrap_or(state.arm).clamp(0.0, 1000.0);
        }
        Ok(())
    }

    fn activate_camera(&mut self, node: NodeId, world: &World) -> Result<(), HostError> {
        if world.node(node).camera.is_none() {
            return Err(format!("`{}` is no camera", self.names.of(node)).into());
        }
        self.cameras.active = Some(node);
        self.cameras.director.fixed = None;
        self.cameras.director.fov = None;
        if let Some(rig) = self.cameras.rig() {
            rig.state.seconds = 0.0;
        }
        Ok(())
    }
}
