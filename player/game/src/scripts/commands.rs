//! What the longer of the scripts' functions do to the stage.

use cookhouse_formats::game::{Bus, ConstraintKind, Source, unknown};
use cookhouse_formats::scene::{Body, Motion, Transform};
use cookhouse_script::Failure;
use cookhouse_world::{NodeId, World};
use glam::DVec3;
use rhai::{Dynamic, Map};

use super::values::{list, map, number, vector};
use crate::audio::Cue;
use crate::frame::to_jolt;
use crate::stage::Stage;

/// The most sounds that can wait to be started. The mixer has fewer voices than this.
const MAX_CUES: usize = 256;

impl Stage {
    pub(super) fn known_action<'a>(&self, name: &'a str) -> Result<&'a str, String> {
        self.action_names
            .iter()
            .any(|own| own == name)
            .then_some(name)
            .ok_or_else(|| unknown("action", name, self.action_names.iter().map(String::as_str)))
    }

    pub(super) fn known_sound(&self, name: &str) -> Result<String, String> {
        self.sound_names
            .iter()
            .find(|&own| own == name)
            .cloned()
            .ok_or_else(|| unknown("sound", name, self.sound_names.iter().map(String::as_str)))
    }

    pub(super) fn play(&mut self, name: &str, options: &Map) -> Result<(), Failure> {
        let mut source = Source::default();
        let mut place = DVec3::ZERO;
        source.sound = self.known_sound(name)?;
        source.repeat = false;
        source.spatial = options.contains_key("at");
        for (key, value) in options {
            match key.as_str() {
                "at" => place = vector(value)?,
                "volume" => source.volume = number(value)?.clamp(0.0, 10.0) as f32,
                "range" => source.range = number(value)?.max(f64::from(source.near) + 0.01) as f32,
                "bus" => source.bus = rhai::serde::from_dynamic::<Bus>(value)?,
                _ => return Err(unknown("option", key, ["at", "volume", "range", "bus"]).into()),
            }
        }
        self.cues
            .extend((self.cues.len() < MAX_CUES).then_some(Cue::Play(source, place)));
        Ok(())
    }

    /// Changes a dynamic body's or a controller's velocity, given the old one and its mass.
    pub(super) fn throw(
        &mut self,
        name: &str,
        new: impl FnOnce(DVec3, f64) -> DVec3,
    ) -> Result<(), Failure> {
        let node = self.names.find(name)?;
        if let Some(walker) = self.physics.walkers.get_mut(&node) {
            walker.gait.velocity = new(walker.gait.velocity, 70.0).clamp_length_max(300.0);
            walker.gait.is_grounded &= walker.gait.velocity.y <= 0.0;
            return Ok(());
        }
        let index = self
            .physics
            .index_of(node)
            .filter(|&index| self.physics.links[index].motion == Motion::Dynamic);
        let index =
            index.ok_or_else(|| format!("`{name}` has no dynamic body and no controller"))?;
        let (velocity, Some(id)) = (
            self.physics.state(index)?.velocity.as_dvec3(),
            self.physics.links[index].id,
        ) else {
            return Ok(());
        };
        let mass = self.physics.jolt.body(id)?.mass().unwrap_or(1.0);
        let mut body = self.physics.jolt.body_mut(id)?;
        body.activate();
        Ok(body.set_linear_velocity(to_jolt(new(velocity, mass.into()).clamp_length_max(499.0)))?)
    }

    pub(super) fn cast(
        &self,
        way: [&Dynamic; 2],
        radius: f64,
        but: Option<NodeId>,
    ) -> Result<Dynamic, Failure> {
        let from = vector(way[0])?;
        let to = vector(way[1])?;
        Ok(self
            .physics
            .sweep(from, to, radius, but)?
            .map_or(Dynamic::UNIT, |hit| {
                let rows = [
                    ("entity", self.names.of(hit.node).into()),
                    ("distance", hit.distance.into()),
                    ("normal", list(hit.normal)),
                ];
                map(rows.into_iter().chain([(
                    "point",
                    list(from + (to - from).normalize_or_zero() * hit.distance),
                )]))
            }))
    }

    pub(super) fn drive(
        &mut self,
        name: &str,
        speed: f64,
        target: Option<f64>,
    ) -> Result<(), Failure> {
        let is_driven = |kind| matches!(kind, ConstraintKind::Hinge | ConstraintKind::Slider);
        let names = || {
            self.physics
                .joints
                .iter()
                .map(|joint| joint.rule.name.as_str())
        };
        let index = names()
            .position(|own| own == name)
            .ok_or_else(|| unknown("constraint", name, names()))?;
        let joint = &mut self.physics.joints[index];
        let (fastest, furthest) = if joint.rule.kind == ConstraintKind::Hinge {
            (1500.0, 180.0)
        } else {
            (250.0, 1000.0)
        };
        let motor = joint
            .rule
            .motor
            .as_mut()
            .filter(|_| is_driven(joint.rule.kind))
            .ok_or("it is no hinge or slider with a `motor`")?;
        motor.speed = speed.clamp(-fastest, fastest) as f32;
        motor.target = target.map(|to| to.clamp(-furthest, furthest) as f32);
        Ok(joint.drive(&mut self.physics.jolt)?)
    }

    pub(super) fn direct(&mut self, changes: &Map, world: &World) -> Result<(), Failure> {
        const KEYS: [&str; 8] = [
            "name", "blend", "position", "target", "fov", "yaw", "pitch", "arm",
        ];
        changes
            .keys()
            .find(|key| !KEYS.contains(&key.as_str()))
            .map_or(Ok(()), |key| Err(unknown("key of a camera", key, KEYS)))?;
        let given = |key: &str| changes.get(key).map(number).transpose();
        if changes.contains_key("name") || changes.contains_key("blend") {
            self.cameras.begin_blend(given("blend")?.unwrap_or(0.0));
        }
        if let Some(name) = changes.get("name").map(Dynamic::to_string) {
            let node =
                Some(self.names.find(&name)?).filter(|&node| world.node(node).camera.is_some());
            self.cameras.active = Some(node.ok_or_else(|| format!("`{name}` is no camera"))?);
            self.cameras.direction.fixed = None;
            self.cameras.direction.fov = None;
            if let Some(rig) = self.cameras.rig() {
                rig.state.seconds = 0.0;
            }
        }
        let direction = &mut self.cameras.direction;
        match (changes.get("position"), changes.get("target")) {
            (Some(eye), Some(target)) => {
                let (eye, way) = (
                    vector(eye)?,
                    (vector(target)? - vector(eye)?)
                        .try_normalize()
                        .ok_or("the `position` is the `target`")?,
                );
                direction.fixed =
                    Some((eye, Body::split(&Transform::looking(eye, way).affine()).0));
            }
            (None, None) => {}
            _ => return Err("`position` and `target` go together".into()),
        }
        (direction.is_directed, direction.fov) = (
            true,
            given("fov")?
                .map(|fov| fov.clamp(1.0, 170.0).to_radians() as f32)
                .or(direction.fov),
        );
        if let own @ ([Some(_), ..] | [_, Some(_), _] | [.., Some(_)]) =
            [given("yaw")?, given("pitch")?, given("arm")?]
        {
            let state = &mut self.cameras.rig().ok_or("the camera has no rig")?.state;
            state.yaw = own[0].unwrap_or(state.yaw) % 360.0;
            (state.pitch, state.arm) = (
                own[1].unwrap_or(state.pitch).clamp(-89.0, 89.0),
                own[2].unwrap_or(state.arm).clamp(0.0, 1000.0),
            );
        }
        Ok(())
    }
}
