//! The game's side of the functions that scripts can call. `docs/guides/scripts.md` is the
//! reference.

use cookhouse_formats::scene::Body;
use cookhouse_formats::text::unknown_name;
use cookhouse_math::random::SplitMix64;
use cookhouse_script::{Host, HostResult};
use cookhouse_settings::{Settings, Value};
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, EulerRot, Vec3};
use rhai::{Dynamic, Map};

use super::costs::{
    ELEMENTS_SHOWN_PER_OPERATION, ITEMS_SEARCHED_PER_OPERATION, RAY_OPERATIONS, SETTING_OPERATIONS,
    suggestion_operations, sweep_operations,
};
use super::{SHORT_TEXT_BYTES, ScriptHost, missing_component};
use crate::entities::MAX_VOLUME;
use crate::game_state::Request;
use crate::input::HELD_THRESHOLD;
use crate::scripts::values::{list, map, number, vector};

/// The lines that one step can print. Further ones are left out.
const MAX_LINES: usize = 256;

/// Scripts cannot change the settings whose keys start with one of these.
const PROTECTED_SETTINGS: [&str; 3] = ["input.", "window.", "physics.steps_per_second"];

/// The highest speed at which a script can make a character walk, in metres a second.
const MAX_WALK_SPEED: f64 = 100.0;

/// Camera shakes add up to this strength at most.
const MAX_SHAKE: f64 = 3.0;

/// The longest crossfade between two pieces of music.
const MAX_FADE_SECONDS: f64 = 60.0;

/// Draws a number from 0 to 1 with SplitMix64.
fn split_mix(state: &mut u64) -> f64 {
    let mut generator = SplitMix64::new(*state);
    let number = generator.next_f64();
    *state = generator.state;
    number
}

/// Checks a slot's name, which becomes a file's name.
fn slot_name(name: &str) -> Result<String, &'static str> {
    let is_plain = (1..=64).contains(&name.len())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_plain {
        Ok(name.into())
    } else {
        Err("a slot's name is up to 64 letters, digits, `-` and `_`")
    }
}

impl Host for ScriptHost {
    fn print(&mut self, line: &str) {
        if self.lines < MAX_LINES {
            self.lines += 1;
            self.state.requests.push(Request::Print(line.into()));
        }
    }

    fn take_operations(&mut self) -> u64 {
        std::mem::take(&mut self.operations)
    }

    fn time(&mut self) -> HostResult<f64> {
        Ok(self.world.time())
    }

    fn random(&mut self) -> HostResult<f64> {
        Ok(split_mix(&mut self.state.session.random))
    }

    fn setting(&mut self, key: &str) -> HostResult<Dynamic> {
        self.operations += SETTING_OPERATIONS;
        let fields = self.settings.fields();
        let Some(field) = fields.iter().find(|field| field.key == key) else {
            self.operations += suggestion_operations(key, fields.len() as u64);
            return Err(unknown_name("setting", key, fields.iter().map(|field| field.key)).into());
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

    fn set_setting(&mut self, key: &str, value: Dynamic) -> HostResult<()> {
        self.operations += 2 * SETTING_OPERATIONS;
        if PROTECTED_SETTINGS
            .iter()
            .any(|prefix| key.starts_with(prefix))
        {
            return Err(format!("`{key}` is not for scripts to set").into());
        }
        let result = self
            .state
            .change_setting(key, &value.to_string(), &mut self.settings);
        if result.is_err() {
            // The error may have searched the settings for a similar key. Here `SETTING_OPERATIONS`
            // stands in for the number of keys that were compared.
            self.operations += suggestion_operations(key, SETTING_OPERATIONS);
        }
        Ok(result?)
    }

    fn weather(&mut self) -> HostResult<Dynamic> {
        self.operations += SETTING_OPERATIONS;
        Ok(rhai::serde::to_dynamic(
            self.world.climate.outdoors(&self.settings).weather,
        )?)
    }

    fn ground(&mut self, x: Dynamic, z: Dynamic) -> HostResult<Dynamic> {
        self.operations += RAY_OPERATIONS;
        let position = DVec2::new(number(&x)?, number(&z)?);
        let Some(surface) = self.world.surface() else {
            return Ok(Dynamic::UNIT);
        };
        Ok(surface
            .sample(position)?
            .map_or(Dynamic::UNIT, |sample| f64::from(sample.height).into()))
    }

    fn ray(&mut self, from: Dynamic, to: Dynamic) -> HostResult<Dynamic> {
        self.operations += RAY_OPERATIONS;
        self.cast(&from, &to, 0.0, None)
    }

    fn ray_past(&mut self, from: Dynamic, to: Dynamic, entity: &str) -> HostResult<Dynamic> {
        self.operations += RAY_OPERATIONS;
        let entity = self.node(entity)?;
        self.cast(&from, &to, 0.0, Some(entity))
    }

    fn sweep(&mut self, from: Dynamic, to: Dynamic, radius: Dynamic) -> HostResult<Dynamic> {
        let radius = number(&radius)?;
        self.operations += sweep_operations(radius);
        self.cast(&from, &to, radius, None)
    }

    fn sweep_past(
        &mut self,
        from: Dynamic,
        to: Dynamic,
        radius: Dynamic,
        entity: &str,
    ) -> HostResult<Dynamic> {
        let radius = number(&radius)?;
        self.operations += sweep_operations(radius);
        let entity = self.node(entity)?;
        self.cast(&from, &to, radius, Some(entity))
    }

    fn action(&mut self, name: &str) -> HostResult<f64> {
        Ok(self.state.action(self.state.known_action(name)?).into())
    }

    fn held(&mut self, name: &str) -> HostResult<bool> {
        Ok(self.state.action(self.state.known_action(name)?).abs() >= HELD_THRESHOLD)
    }

    fn pressed(&mut self, name: &str) -> HostResult<bool> {
        Ok(self.state.pressed(self.state.known_action(name)?))
    }

    fn save(&mut self, slot: &str) -> HostResult<()> {
        self.request_slot(Request::Save(slot_name(slot)?));
        Ok(())
    }

    fn load(&mut self, slot: &str) -> HostResult<()> {
        self.request_slot(Request::ScriptLoad(slot_name(slot)?));
        Ok(())
    }

    fn quit(&mut self) -> HostResult<()> {
        if !self.state.requests.contains(&Request::Quit) {
            self.state.requests.push(Request::Quit);
        }
        Ok(())
    }

    fn scope(&mut self) -> HostResult<String> {
        Ok(self.scope.prefix.clone())
    }

    fn exists(&mut self, name: &str) -> HostResult<bool> {
        let node = self.find(name);
        Ok(node.is_some_and(|node| !self.state.is_out_of_game(node)))
    }

    fn position(&mut self, name: &str) -> HostResult<Dynamic> {
        let node = self.node(name)?;
        Ok(list(self.world.to_world(node).translation))
    }

    fn facing(&mut self, name: &str) -> HostResult<Dynamic> {
        let node = self.node(name)?;
        let forward = self
            .world
            .to_world(node)
            .transform_vector3(self.world.model_forward(node));
        Ok(list(forward.normalize_or_zero()))
    }

    fn set_position(&mut self, name: &str, position: Dynamic) -> HostResult<()> {
        let node = self.charged_subtree(name)?;
        let to_world = DAffine3 {
            translation: vector(&position)?,
            ..self.world.to_world(node)
        };
        Ok(self.state.teleport(node, to_world, &mut self.world)?)
    }

    fn set_rotation(&mut self, name: &str, degrees: Dynamic) -> HostResult<()> {
        let node = self.charged_subtree(name)?;
        let angles = vector(&degrees)?.map(f64::to_radians);
        let rotation = DMat3::from_quat(DQuat::from_euler(
            EulerRot::YXZ,
            angles.y,
            angles.x,
            angles.z,
        ));
        let before = self.world.to_world(node);
        let (_, scale_shear) = Body::split_rotation(&before);
        let to_world = DAffine3 {
            matrix3: rotation * scale_shear,
            ..before
        };
        Ok(self.state.teleport(node, to_world, &mut self.world)?)
    }

    fn velocity(&mut self, name: &str) -> HostResult<Dynamic> {
        let node = self.node(name)?;
        let physics = &self.state.physics;
        Ok(list(match physics.links.get(&node) {
            Some(_) => physics.body_state(node)?.velocity.as_dvec3(),
            None => physics
                .controllers
                .get(&node)
                .map_or(DVec3::ZERO, |controller| controller.state.velocity),
        }))
    }

    fn set_velocity(&mut self, name: &str, velocity: Dynamic) -> HostResult<()> {
        let velocity = vector(&velocity)?;
        let node = self.node(name)?;
        self.state.change_velocity(node, name, |_, _| velocity)
    }

    fn impulse(&mut self, name: &str, impulse: Dynamic) -> HostResult<()> {
        let impulse = vector(&impulse)?;
        let node = self.node(name)?;
        self.state
            .change_velocity(node, name, |velocity, mass| velocity + impulse / mass)
    }

    fn set_visible(&mut self, name: &str, shows: bool) -> HostResult<()> {
        let node = self.charged_subtree(name)?;
        let entity = self.state.ensure_entity(node, &self.world)?;
        entity.is_hidden = !shows;
        self.world
            .set_hidden(node, entity.is_hidden || entity.is_absent);
        Ok(())
    }

    fn create(&mut self, prefab: &str, position: Dynamic) -> HostResult<Dynamic> {
        let position = vector(&position)?;
        let prefab = self.full_prefab_name(prefab)?;
        let world = &mut self.world;
        let spawned = match self.state.pools.get(&prefab) {
            Some(spares) => {
                self.operations += spares.len() as u64 / ITEMS_SEARCHED_PER_OPERATION;
                self.state.spawn_spare(&prefab, position, None, world)?
            }
            None => Some(
                self.state
                    .spawn_prefab(&prefab, position, DQuat::IDENTITY, world)?,
            ),
        };
        let Some(node) = spawned else {
            return Ok(Dynamic::UNIT);
        };
        self.charge_subtree(node);
        Ok(self.name_of(node))
    }

    fn preload(&mut self, prefab: &str) -> HostResult<()> {
        let prefab = self.full_prefab_name(prefab)?;
        // Spares are loaded with their scene.
        if !self.state.pools.contains_key(&prefab) {
            self.world.load(&prefab)?;
        }
        Ok(())
    }

    fn unload(&mut self, prefab: &str) -> HostResult<()> {
        let prefab = self.full_prefab_name(prefab)?;
        if !self.state.pools.contains_key(&prefab) {
            self.world.unpin(&prefab)?;
        }
        Ok(())
    }

    fn destroy(&mut self, name: &str) -> HostResult<()> {
        let node = self.charged_subtree(name)?;
        self.state.ensure_entity(node, &self.world)?;
        Ok(self.state.set_absent(node, true, &mut self.world)?)
    }

    fn walk(&mut self, name: &str, velocity: Dynamic) -> HostResult<()> {
        self.controller_state(name)?.desired_velocity = vector(&velocity)?
            .with_y(0.0)
            .clamp_length_max(MAX_WALK_SPEED);
        Ok(())
    }

    fn jump(&mut self, name: &str) -> HostResult<()> {
        self.controller_state(name)?.jump();
        Ok(())
    }

    fn grounded(&mut self, name: &str) -> HostResult<bool> {
        Ok(self.controller_state(name)?.is_grounded)
    }

    fn state(&mut self, name: &str) -> HostResult<String> {
        let node = self.node(name)?;
        Ok(self
            .world
            .state_of(node)
            .ok_or_else(|| missing_component(name, "animator"))?
            .to_owned())
    }

    fn fire(&mut self, name: &str, trigger: &str) -> HostResult<()> {
        let node = self.node(name)?;
        if trigger.len() > SHORT_TEXT_BYTES {
            return Err(format!("a trigger's name has {SHORT_TEXT_BYTES} bytes at most").into());
        }
        if self.world.fire(node, trigger) {
            Ok(())
        } else {
            Err(missing_component(name, "animator").into())
        }
    }

    fn set_parameter(&mut self, name: &str, parameter: &str, value: Dynamic) -> HostResult<()> {
        let node = self.node(name)?;
        let is_known = self.world.set_parameter(node, parameter, number(&value)?);
        if is_known {
            Ok(())
        } else {
            Err(missing_component(name, &format!("parameter `{parameter}`")).into())
        }
    }

    fn set_motor(&mut self, name: &str, speed: Dynamic) -> HostResult<()> {
        let name = self.full_constraint_name(name);
        self.state.set_motor(&name, number(&speed)?, None)
    }

    fn set_motor_target(&mut self, name: &str, target: Dynamic) -> HostResult<()> {
        let name = self.full_constraint_name(name);
        self.state.set_motor(&name, 0.0, Some(number(&target)?))
    }

    fn set_label(&mut self, name: &str, text: Dynamic) -> HostResult<()> {
        let node = self.node(name)?;
        let old_bytes = self.label(node, name)?.text.len();
        let text = self.shown_text(&text, old_bytes)?;
        self.label(node, name)?.text = text;
        Ok(())
    }

    fn set_playing(&mut self, name: &str, plays: bool) -> HostResult<()> {
        let emitter = self.audio(name)?;
        let is_looping = emitter.source.repeat && emitter.source.playing;
        if plays && !is_looping {
            emitter.start_count = emitter.start_count.wrapping_add(1);
        }
        emitter.source.playing = plays;
        Ok(())
    }

    fn set_volume(&mut self, name: &str, volume: Dynamic) -> HostResult<()> {
        self.audio(name)?.source.volume = number(&volume)?.clamp(0.0, MAX_VOLUME.into()) as f32;
        Ok(())
    }

    fn camera(&mut self) -> HostResult<Dynamic> {
        let mut rows: Vec<(&str, Dynamic)> = Vec::new();
        if let Some(node) = self.state.cameras.active {
            rows.push(("name", self.name_of(node)));
        }
        if let Some(pose) = self.state.cameras.director.pose {
            rows.push(("position", list(pose.position)));
            rows.push(("forward", list(pose.rotation * DVec3::NEG_Z)));
            rows.push(("fov", f64::from(pose.fov).to_degrees().into()));
        }
        if let Some(rig) = self.state.cameras.rig() {
            rows.push(("yaw", rig.state.yaw.into()));
            rows.push(("pitch", rig.state.pitch.into()));
            rows.push(("arm", rig.state.arm.into()));
        }
        Ok(map(rows))
    }

    fn set_camera(&mut self, changes: Map) -> HostResult<()> {
        let named = match changes.get("name") {
            Some(name) => Some(self.node(&name.to_string())?),
            None => None,
        };
        self.state.direct_camera(&changes, named, &self.world)
    }

    fn shake(&mut self, strength: Dynamic) -> HostResult<()> {
        let director = &mut self.state.cameras.director;
        director.shake = (director.shake + number(&strength)?).clamp(0.0, MAX_SHAKE);
        director.is_directed = true;
        Ok(())
    }

    fn play(&mut self, sound: &str) -> HostResult<()> {
        self.state.play(&self.full_sound_name(sound), &Map::new())
    }

    fn play_with(&mut self, sound: &str, options: Map) -> HostResult<()> {
        self.state.play(&self.full_sound_name(sound), &options)
    }

    fn music(&mut self, sound: &str, fade: Dynamic) -> HostResult<()> {
        let track = if sound.is_empty() {
            None
        } else {
            Some(self.state.known_sound(&self.full_sound_name(sound))?)
        };
        self.state.session.fade = number(&fade)?.clamp(0.0, MAX_FADE_SECONDS) as f32;
        if self.state.session.music != track {
            self.state.music_changes = self.state.music_changes.wrapping_add(1);
            self.state.session.music = track;
        }
        Ok(())
    }

    fn show(&mut self, element: &str, shows: bool) -> HostResult<()> {
        let index = self.element(element)?;
        self.operations += self.state.interface.len() as u64 / ELEMENTS_SHOWN_PER_OPERATION;
        self.state.interface.show(index, shows);
        Ok(())
    }

    fn shows(&mut self, element: &str) -> HostResult<bool> {
        let index = self.element(element)?;
        Ok(self.state.interface.is_visible(index))
    }

    fn set_text(&mut self, element: &str, text: Dynamic) -> HostResult<()> {
        let index = self.element(element)?;
        let old = self
            .state
            .interface
            .text(index)
            .ok_or_else(|| format!("the element `{element}` has no `text`"))?;
        let old_bytes = old.len();
        let text = self.shown_text(&text, old_bytes)?;
        self.state.interface.set_text(index, text);
        Ok(())
    }
}
