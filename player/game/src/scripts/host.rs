//! The game's side of the functions that scripts can call. `docs/scripts.md` is the reference.

use cookhouse_formats::game::{Source, unknown};
use cookhouse_formats::scene::Body;
use cookhouse_formats::settings::{PlayerSettings, Settings, Value};
use cookhouse_script::{Answer, Host};
use cookhouse_world::{NodeId, World};
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, EulerRot, Vec3};
use rhai::{Dynamic, Map};

use super::values::{list, map, number, vector};
use crate::input::HELD;
use crate::stage::{Request, Stage};
use crate::walkers::Gait;

/// The lines that one step can print. Further ones are left out.
const MAX_LINES: usize = 256;

/// The bytes of all labels and elements together, beyond which a script can set only short texts.
const MAX_SHOWN_BYTES: usize = 1 << 20;
const SHORT_TEXT_BYTES: usize = 256;

/// What the slower functions count for, in a script's operations of about 100 ns.
const SETTING_OPERATIONS: u64 = 100;
const RAY_OPERATIONS: u64 = 20;
const SWEEP_OPERATIONS: u64 = 200;
const MOVED_NODE_OPERATIONS: u64 = 20;
const SAVE_OPERATIONS: u64 = 100_000;

/// What scripts work on. It is moved into the sandbox while they run.
pub(crate) struct Lent {
    pub(crate) stage: Box<Stage>,
    pub(crate) world: Box<World>,
    pub(crate) settings: PlayerSettings,
    /// What the current function has been worth so far.
    operations: u64,
    lines: usize,
}

impl Lent {
    pub(crate) fn new(stage: Box<Stage>, world: Box<World>, settings: PlayerSettings) -> Self {
        Self {
            stage,
            world,
            settings,
            operations: 0,
            lines: 0,
        }
    }

    fn node(&mut self, name: &str) -> Answer<NodeId> {
        let found = self.stage.names.find(name);
        if found.is_err() {
            self.operations +=
                self.stage.names.suggestions().len() as u64 * name.len().min(100) as u64;
        }
        Ok(found?)
    }

    /// A node that is about to be moved, hidden or taken away, along with all below it.
    fn branch(&mut self, name: &str) -> Answer<NodeId> {
        let node = self.node(name)?;
        self.charge_branch(node);
        Ok(node)
    }

    fn charge_branch(&mut self, node: NodeId) {
        let nodes = self.world.subtree(node).len() as u64;
        self.operations +=
            nodes * (MOVED_NODE_OPERATIONS + self.stage.physics.joints.len() as u64 / 16);
    }

    fn element(&mut self, name: &str) -> Answer<usize> {
        let found = self.stage.interface.find(name);
        if found.is_err() {
            self.operations += self.stage.interface.len() as u64 * name.len().min(100) as u64;
        }
        Ok(found?)
    }

    fn gait(&mut self, name: &str) -> Answer<&mut Gait> {
        let node = self.node(name)?;
        let walker = self
            .stage
            .physics
            .walkers
            .get_mut(&node)
            .ok_or_else(|| lacks(name, "controller"))?;
        Ok(&mut walker.gait)
    }

    /// With the times that it has been started.
    fn audio(&mut self, name: &str) -> Answer<&mut (Source, u32)> {
        let node = self.node(name)?;
        let audio = self
            .stage
            .entities
            .get_mut(&node)
            .and_then(|entity| entity.audio.as_mut());
        Ok(audio.ok_or_else(|| lacks(name, "`audio`"))?)
    }

    /// A value as the text that takes the place of one of `old_bytes`. Each of its characters is drawn in every frame.
    fn shown_text(&mut self, value: &Dynamic, old_bytes: usize) -> Answer<String> {
        let text = value.to_string();
        if text.len() > SHORT_TEXT_BYTES.max(old_bytes) {
            self.operations += (self.stage.entities.len() + self.stage.interface.len()) as u64 / 8;
            let labels = self
                .stage
                .entities
                .values()
                .filter_map(|entity| entity.label.as_ref());
            let shown = self.stage.interface.text_bytes()
                + labels.map(|label| label.text.len()).sum::<usize>();
            if shown - old_bytes + text.len() > MAX_SHOWN_BYTES {
                return Err(
                    "the texts of all labels and elements together would be over 1 MiB".into(),
                );
            }
        }
        Ok(text)
    }
}

fn lacks(name: &str, what: &str) -> String {
    format!("`{name}` has no {what}")
}

/// The slot of a saved game is a file's name.
fn slot_name(name: &str) -> Result<String, &'static str> {
    let is_plain = (1..=64).contains(&name.len())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    is_plain
        .then(|| name.into())
        .ok_or("a slot's name is up to 64 letters, digits, `-` and `_`")
}

impl Host for Lent {
    fn print(&mut self, line: &str) {
        if self.lines < MAX_LINES {
            self.lines += 1;
            self.stage.requests.push(Request::Print(line.into()));
        }
    }

    fn take_operations(&mut self) -> u64 {
        std::mem::take(&mut self.operations)
    }

    fn time(&mut self) -> Answer<f64> {
        Ok(self.world.time())
    }

    /// SplitMix64.
    fn random(&mut self) -> Answer<f64> {
        let state = &mut self.stage.progress.random;
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = *state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^= bits >> 31;
        Ok((bits >> 11) as f64 / (1u64 << 53) as f64)
    }

    fn setting(&mut self, key: &str) -> Answer<Dynamic> {
        self.operations += SETTING_OPERATIONS;
        let fields = self.settings.fields();
        let Some(field) = fields.iter().find(|field| field.key == key) else {
            self.operations += fields.len() as u64 * key.len().min(100) as u64;
            return Err(unknown("setting", key, fields.iter().map(|field| field.key)).into());
        };
        Ok(match &field.value {
            Value::Flag(flag) => Dynamic::from(**flag),
            Value::Count(count, _) => i64::from(**count).into(),
            Value::Color(color) => list(Vec3::from(**color).into()),
            Value::Number(..) | Value::NumberOrAuto(Some(_), _) => {
                field.value.to_string().parse::<f64>()?.into()
            }
            other => other.to_string().into(),
        })
    }

    fn set_setting(&mut self, key: &str, value: Dynamic) -> Answer<()> {
        self.operations += 2 * SETTING_OPERATIONS;
        if ["input.", "window.", "physics.steps_per_second"]
            .iter()
            .any(|prefix| key.starts_with(prefix))
        {
            return Err(format!("`{key}` is not for scripts to set").into());
        }
        let changed = self
            .stage
            .change(key, &value.to_string(), &mut self.settings);
        if changed.is_err() {
            self.operations += SETTING_OPERATIONS * key.len().min(100) as u64;
        }
        Ok(changed?)
    }

    fn weather(&mut self) -> Answer<Dynamic> {
        self.operations += SETTING_OPERATIONS;
        Ok(rhai::serde::to_dynamic(
            self.world.climate.outdoors(&self.settings).weather,
        )?)
    }

    fn ground(&mut self, x: Dynamic, z: Dynamic) -> Answer<Dynamic> {
        self.operations += RAY_OPERATIONS;
        let place = DVec2::new(number(&x)?, number(&z)?);
        let Some(surface) = self.world.surface() else {
            return Ok(Dynamic::UNIT);
        };
        Ok(surface
            .sample(place)?
            .map_or(Dynamic::UNIT, |sample| f64::from(sample.height).into()))
    }

    fn ray(&mut self, from: Dynamic, to: Dynamic) -> Answer<Dynamic> {
        self.operations += RAY_OPERATIONS;
        self.stage.cast([&from, &to], 0.0, None)
    }

    fn ray_past(&mut self, from: Dynamic, to: Dynamic, entity: &str) -> Answer<Dynamic> {
        self.operations += RAY_OPERATIONS;
        let entity = self.node(entity)?;
        self.stage.cast([&from, &to], 0.0, Some(entity))
    }

    fn sweep(&mut self, from: Dynamic, to: Dynamic, radius: Dynamic) -> Answer<Dynamic> {
        let radius = number(&radius)?;
        self.operations += sweep_operations(radius);
        self.stage.cast([&from, &to], radius, None)
    }

    fn sweep_past(
        &mut self,
        from: Dynamic,
        to: Dynamic,
        radius: Dynamic,
        entity: &str,
    ) -> Answer<Dynamic> {
        let radius = number(&radius)?;
        self.operations += sweep_operations(radius);
        let entity = self.node(entity)?;
        self.stage.cast([&from, &to], radius, Some(entity))
    }

    fn action(&mut self, name: &str) -> Answer<f64> {
        Ok(self.stage.action(self.stage.known_action(name)?).into())
    }

    fn held(&mut self, name: &str) -> Answer<bool> {
        Ok(self.stage.action(self.stage.known_action(name)?).abs() >= HELD)
    }

    fn pressed(&mut self, name: &str) -> Answer<bool> {
        Ok(self.stage.pressed(self.stage.known_action(name)?))
    }

    fn save(&mut self, slot: &str) -> Answer<()> {
        let request = Request::Save(slot_name(slot)?);
        if self.stage.requests.last() != Some(&request) {
            self.operations += SAVE_OPERATIONS;
            self.stage.requests.push(request);
        }
        Ok(())
    }

    fn load(&mut self, slot: &str) -> Answer<()> {
        let request = Request::ScriptLoad(slot_name(slot)?);
        if self.stage.requests.last() != Some(&request) {
            self.operations += SAVE_OPERATIONS;
            self.stage.requests.push(request);
        }
        Ok(())
    }

    fn quit(&mut self) -> Answer<()> {
        if !self.stage.requests.contains(&Request::Quit) {
            self.stage.requests.push(Request::Quit);
        }
        Ok(())
    }

    fn exists(&mut self, name: &str) -> Answer<bool> {
        let is_present = |node: NodeId| {
            self.stage
                .entities
                .get(&node)
                .is_none_or(|entity| !entity.is_absent)
        };
        Ok(self.stage.names.get(name).is_some_and(is_present))
    }

    fn position(&mut self, name: &str) -> Answer<Dynamic> {
        let node = self.node(name)?;
        Ok(list(self.world.to_world(node).translation))
    }

    fn facing(&mut self, name: &str) -> Answer<Dynamic> {
        let node = self.node(name)?;
        Ok(list(
            self.world
                .to_world(node)
                .transform_vector3(self.world.front_of(node))
                .normalize_or_zero(),
        ))
    }

    fn set_position(&mut self, name: &str, place: Dynamic) -> Answer<()> {
        let node = self.branch(name)?;
        let to_world = DAffine3 {
            translation: vector(&place)?,
            ..self.world.to_world(node)
        };
        Ok(self.stage.teleport(node, to_world, &mut self.world)?)
    }

    fn set_rotation(&mut self, name: &str, degrees: Dynamic) -> Answer<()> {
        let node = self.branch(name)?;
        let angles = vector(&degrees)?.map(f64::to_radians);
        let rotation = DMat3::from_quat(DQuat::from_euler(
            EulerRot::YXZ,
            angles.y,
            angles.x,
            angles.z,
        ));
        let before = self.world.to_world(node);
        let (_, stretch) = Body::split(&before);
        Ok(self.stage.teleport(
            node,
            DAffine3 {
                matrix3: rotation * stretch,
                ..before
            },
            &mut self.world,
        )?)
    }

    fn velocity(&mut self, name: &str) -> Answer<Dynamic> {
        let node = self.node(name)?;
        let physics = &self.stage.physics;
        Ok(list(match physics.index_of(node) {
            Some(index) => physics.state(index)?.velocity.as_dvec3(),
            None => physics
                .walkers
                .get(&node)
                .map_or(DVec3::ZERO, |walker| walker.gait.velocity),
        }))
    }

    fn set_velocity(&mut self, name: &str, velocity: Dynamic) -> Answer<()> {
        let velocity = vector(&velocity)?;
        self.node(name)?;
        self.stage.throw(name, |_, _| velocity)
    }

    fn impulse(&mut self, name: &str, impulse: Dynamic) -> Answer<()> {
        let impulse = vector(&impulse)?;
        self.node(name)?;
        self.stage
            .throw(name, |velocity, mass| velocity + impulse / mass)
    }

    fn set_visible(&mut self, name: &str, shows: bool) -> Answer<()> {
        let node = self.branch(name)?;
        let entity = self.stage.track(node, &self.world)?;
        entity.is_hidden = !shows;
        self.world
            .set_hidden(node, entity.is_hidden || entity.is_absent);
        Ok(())
    }

    fn create(&mut self, recipe: &str, place: Dynamic) -> Answer<Dynamic> {
        let entities = self.stage.entities.len() as u64;
        let spawned = self.stage.spawn(recipe, vector(&place)?, &mut self.world);
        self.operations += if spawned.is_ok() {
            entities / 8
        } else {
            entities * recipe.len().min(100) as u64
        };
        let Some(node) = spawned? else {
            return Ok(Dynamic::UNIT);
        };
        self.charge_branch(node);
        Ok(self.stage.names.of(node).into())
    }

    fn destroy(&mut self, name: &str) -> Answer<()> {
        let node = self.branch(name)?;
        self.stage.track(node, &self.world)?;
        Ok(self.stage.set_absent(node, true, &mut self.world)?)
    }

    fn walk(&mut self, name: &str, velocity: Dynamic) -> Answer<()> {
        self.gait(name)?.wish = vector(&velocity)?.with_y(0.0).clamp_length_max(100.0);
        Ok(())
    }

    fn jump(&mut self, name: &str) -> Answer<()> {
        self.gait(name)?.jump();
        Ok(())
    }

    fn grounded(&mut self, name: &str) -> Answer<bool> {
        Ok(self.gait(name)?.is_grounded)
    }

    fn state(&mut self, name: &str) -> Answer<String> {
        let node = self.node(name)?;
        Ok(self
            .world
            .state_of(node)
            .ok_or_else(|| lacks(name, "animator"))?
            .to_owned())
    }

    fn fire(&mut self, name: &str, trigger: &str) -> Answer<()> {
        let node = self.node(name)?;
        if trigger.len() > SHORT_TEXT_BYTES {
            return Err(format!("a trigger's name has {SHORT_TEXT_BYTES} bytes at most").into());
        }
        if self.world.fire(node, trigger) {
            Ok(())
        } else {
            Err(lacks(name, "animator").into())
        }
    }

    fn set_parameter(&mut self, name: &str, parameter: &str, value: Dynamic) -> Answer<()> {
        let node = self.node(name)?;
        let is_known = self.world.set_parameter(node, parameter, number(&value)?);
        if is_known {
            Ok(())
        } else {
            Err(lacks(name, &format!("parameter `{parameter}`")).into())
        }
    }

    fn set_motor(&mut self, name: &str, speed: Dynamic) -> Answer<()> {
        self.operations += self.stage.physics.joints.len() as u64 / 8;
        self.stage.drive(name, number(&speed)?, None)
    }

    fn set_motor_target(&mut self, name: &str, target: Dynamic) -> Answer<()> {
        self.operations += self.stage.physics.joints.len() as u64 / 8;
        self.stage.drive(name, 0.0, Some(number(&target)?))
    }

    fn set_label(&mut self, name: &str, text: Dynamic) -> Answer<()> {
        let node = self.node(name)?;
        let label = self
            .stage
            .entities
            .get(&node)
            .and_then(|entity| entity.label.as_ref());
        let old_bytes = label.ok_or_else(|| lacks(name, "label"))?.text.len();
        let text = self.shown_text(&text, old_bytes)?;
        if let Some(label) = self
            .stage
            .entities
            .get_mut(&node)
            .and_then(|entity| entity.label.as_mut())
        {
            label.text = text;
        }
        Ok(())
    }

    fn set_playing(&mut self, name: &str, plays: bool) -> Answer<()> {
        let (source, starts) = self.audio(name)?;
        if plays && !(source.repeat && source.playing) {
            *starts = starts.wrapping_add(1);
        }
        source.playing = plays;
        Ok(())
    }

    fn set_volume(&mut self, name: &str, volume: Dynamic) -> Answer<()> {
        self.audio(name)?.0.volume = number(&volume)?.clamp(0.0, 10.0) as f32;
        Ok(())
    }

    fn camera(&mut self) -> Answer<Dynamic> {
        let mut rows: Vec<(&str, Dynamic)> = Vec::new();
        if let Some(node) = self.stage.cameras.active {
            rows.push(("name", self.stage.names.of(node).into()));
        }
        if let Some(pose) = self.stage.cameras.direction.pose {
            rows.push(("position", list(pose.position)));
            rows.push(("forward", list(pose.rotation * DVec3::NEG_Z)));
            rows.push(("fov", f64::from(pose.fov).to_degrees().into()));
        }
        if let Some(rig) = self.stage.cameras.rig() {
            rows.push(("yaw", rig.state.yaw.into()));
            rows.push(("pitch", rig.state.pitch.into()));
            rows.push(("arm", rig.state.arm.into()));
        }
        Ok(map(rows))
    }

    fn set_camera(&mut self, changes: Map) -> Answer<()> {
        if let Some(name) = changes.get("name") {
            self.node(&name.to_string())?;
        }
        self.stage.direct(&changes, &self.world)
    }

    fn shake(&mut self, strength: Dynamic) -> Answer<()> {
        let direction = &mut self.stage.cameras.direction;
        direction.shake = (direction.shake + number(&strength)?).clamp(0.0, 3.0);
        direction.is_directed = true;
        Ok(())
    }

    fn play(&mut self, sound: &str) -> Answer<()> {
        self.stage.play(sound, &Map::new())
    }

    fn play_with(&mut self, sound: &str, options: Map) -> Answer<()> {
        self.stage.play(sound, &options)
    }

    fn music(&mut self, sound: &str, fade: Dynamic) -> Answer<()> {
        let tune = if sound.is_empty() {
            None
        } else {
            Some(self.stage.known_sound(sound)?)
        };
        self.stage.progress.fade = number(&fade)?.clamp(0.0, 60.0) as f32;
        if self.stage.progress.music != tune {
            self.stage.tunes = self.stage.tunes.wrapping_add(1);
            self.stage.progress.music = tune;
        }
        Ok(())
    }

    fn show(&mut self, element: &str, shows: bool) -> Answer<()> {
        let index = self.element(element)?;
        self.operations += self.stage.interface.len() as u64 / 4;
        self.stage.interface.show(index, shows);
        Ok(())
    }

    fn shows(&mut self, element: &str) -> Answer<bool> {
        let index = self.element(element)?;
        Ok(self.stage.interface.shows(index))
    }

    fn set_text(&mut self, element: &str, text: Dynamic) -> Answer<()> {
        let index = self.element(element)?;
        let old = self
            .stage
            .interface
            .text(index)
            .ok_or_else(|| format!("the element `{element}` has no `text`"))?;
        let old_bytes = old.len();
        let text = self.shown_text(&text, old_bytes)?;
        self.stage.interface.set_text(index, text);
        Ok(())
    }
}

/// A larger ball is tested against more triangles.
fn sweep_operations(radius: f64) -> u64 {
    SWEEP_OPERATIONS * radius.clamp(1.0, 100.0).powi(2) as u64
}
