//! The functions that scripts can call. `docs/scripts.md` is the reference.

use cookhouse_formats::game::{Bus, ConstraintKind, Source, unknown};
use cookhouse_formats::scene::{Body, Motion, Transform};
use cookhouse_formats::settings::{Settings, Value};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use rhai::{Dynamic, Engine, Map};

use super::host::{Answer, Failure, Host, Lent, list, number, vector};
use crate::audio::Cue;
use crate::frame::to_jolt;
use crate::input::HELD;
use crate::stage::{Request, Stage};

/// The most sounds, and the most lines and requests, that one step can ask for.
const MOST_ASKED: usize = 256;

/// Registers each as a function whose body has `stage`, `world` and `settings`, under the names given first.
macro_rules! functions {
    ($engine:ident, $host:ident, $stage:ident, $world:ident, $settings:ident; $(fn $name:ident($($argument:ident: $type:ty),*) $body:block)+) => {$(
        let host = $host.clone();
        $engine.register_fn(stringify!($name), move |$($argument: $type),*| {
            #[allow(unused_variables)]
            host.with(|Lent { stage: $stage, world: $world, settings: $settings }| Ok($body))
        });
    )+};
}

impl Stage {
    fn ask(&mut self, request: Request) {
        self.requests.extend((self.requests.len() < MOST_ASKED).then_some(request));
    }

    fn known_action<'a>(&self, name: &'a str) -> Result<&'a str, String> {
        self.action_names
            .iter()
            .any(|own| own == name)
            .then_some(name)
            .ok_or_else(|| unknown("action", name, self.action_names.iter().map(String::as_str)))
    }

    fn known_sound(&self, name: &str) -> Result<String, String> {
        self.sound_names
            .iter()
            .find(|&own| own == name)
            .cloned()
            .ok_or_else(|| unknown("sound", name, self.sound_names.iter().map(String::as_str)))
    }

    fn play(&mut self, name: &str, options: &Map) -> Result<(), Failure> {
        let (mut source, mut place) = (Source::default(), DVec3::ZERO);
        (source.sound, source.repeat, source.spatial) = (self.known_sound(name)?, false, options.contains_key("at"));
        for (key, value) in options {
            match key.as_str() {
                "at" => place = vector(value)?,
                "volume" => source.volume = number(value)?.clamp(0.0, 10.0) as f32,
                "range" => source.range = number(value)?.max(f64::from(source.near) + 0.01) as f32,
                "bus" => source.bus = rhai::serde::from_dynamic::<Bus>(value)?,
                _ => return Err(unknown("option", key, ["at", "volume", "range", "bus"]).into()),
            }
        }
        self.cues.extend((self.cues.len() < MOST_ASKED).then_some(Cue::Play(source, place)));
        Ok(())
    }

    /// Changes a dynamic body's or a controller's velocity, given the old one and its mass.
    fn throw(&mut self, name: &str, new: impl FnOnce(DVec3, f64) -> DVec3) -> Result<(), Failure> {
        let node = self.names.find(name)?;
        if let Some(walker) = self.physics.walkers.get_mut(&node) {
            walker.gait.velocity = new(walker.gait.velocity, 70.0).clamp_length_max(300.0);
            walker.gait.is_grounded &= walker.gait.velocity.y <= 0.0;
            return Ok(());
        }
        let index = self.physics.index_of(node).filter(|&index| self.physics.links[index].motion == Motion::Dynamic);
        let index = index.ok_or_else(|| format!("`{name}` has no dynamic body and no controller"))?;
        let (velocity, Some(id)) = (self.physics.state(index)?.velocity.as_dvec3(), self.physics.links[index].id)
        else {
            return Ok(());
        };
        let mass = self.physics.jolt.body(id)?.mass().unwrap_or(1.0);
        let mut body = self.physics.jolt.body_mut(id)?;
        body.activate();
        Ok(body.set_linear_velocity(to_jolt(new(velocity, mass.into()).clamp_length_max(499.0)))?)
    }

    fn cast(&self, way: [&Dynamic; 2], radius: f64, but: Option<&str>) -> Result<Dynamic, Failure> {
        let (from, to, but) = (vector(way[0])?, vector(way[1])?, but.map(|name| self.names.find(name)).transpose()?);
        Ok(self.physics.sweep(from, to, radius, but)?.map_or(Dynamic::UNIT, |hit| {
            let rows = [
                ("entity", self.names.of(hit.node).into()),
                ("distance", hit.distance.into()),
                ("normal", list(hit.normal)),
            ];
            map(rows.into_iter().chain([("point", list(from + (to - from).normalize_or_zero() * hit.distance))]))
        }))
    }

    fn drive(&mut self, name: &str, speed: f64, target: Option<f64>) -> Result<(), Failure> {
        let is_driven = |kind| matches!(kind, ConstraintKind::Hinge | ConstraintKind::Slider);
        let names = || self.physics.joints.iter().map(|joint| joint.rule.name.as_str());
        let index = names().position(|own| own == name).ok_or_else(|| unknown("constraint", name, names()))?;
        let joint = &mut self.physics.joints[index];
        let (fastest, furthest) =
            if joint.rule.kind == ConstraintKind::Hinge { (1500.0, 180.0) } else { (250.0, 1000.0) };
        let motor = joint
            .rule
            .motor
            .as_mut()
            .filter(|_| is_driven(joint.rule.kind))
            .ok_or("it is no hinge or slider with a `motor`")?;
        (motor.speed, motor.target) =
            (speed.clamp(-fastest, fastest) as f32, target.map(|to| to.clamp(-furthest, furthest) as f32));
        Ok(joint.drive(&mut self.physics.jolt)?)
    }

    fn direct(&mut self, changes: &Map, world: &cookhouse_world::World) -> Result<(), Failure> {
        const KEYS: [&str; 8] = ["name", "blend", "position", "target", "fov", "yaw", "pitch", "arm"];
        changes
            .keys()
            .find(|key| !KEYS.contains(&key.as_str()))
            .map_or(Ok(()), |key| Err(unknown("key of a camera", key, KEYS)))?;
        let given = |key: &str| changes.get(key).map(number).transpose();
        if changes.contains_key("name") || changes.contains_key("blend") {
            self.cameras.begin_blend(given("blend")?.unwrap_or(0.0));
        }
        if let Some(name) = changes.get("name").map(Dynamic::to_string) {
            let node = Some(self.names.find(&name)?).filter(|&node| world.node(node).camera.is_some());
            self.cameras.active = Some(node.ok_or_else(|| format!("`{name}` is no camera"))?);
            (self.cameras.direction.fixed, self.cameras.direction.fov) = (None, None);
            self.cameras.rig().into_iter().for_each(|rig| rig.state.seconds = 0.0);
        }
        let direction = &mut self.cameras.direction;
        match (changes.get("position"), changes.get("target")) {
            (Some(eye), Some(target)) => {
                let (eye, way) = (
                    vector(eye)?,
                    (vector(target)? - vector(eye)?).try_normalize().ok_or("the `position` is the `target`")?,
                );
                direction.fixed = Some((eye, Body::split(&Transform::looking(eye, way).affine()).0));
            }
            (None, None) => {}
            _ => return Err("`position` and `target` go together".into()),
        }
        (direction.is_directed, direction.fov) =
            (true, given("fov")?.map(|fov| fov.clamp(1.0, 170.0).to_radians() as f32).or(direction.fov));
        if let own @ ([Some(_), ..] | [_, Some(_), _] | [.., Some(_)]) = [given("yaw")?, given("pitch")?, given("arm")?]
        {
            let state = &mut self.cameras.rig().ok_or("the camera has no rig")?.state;
            state.yaw = own[0].unwrap_or(state.yaw) % 360.0;
            (state.pitch, state.arm) =
                (own[1].unwrap_or(state.pitch).clamp(-89.0, 89.0), own[2].unwrap_or(state.arm).clamp(0.0, 1000.0));
        }
        Ok(())
    }
}

fn map<'a>(rows: impl IntoIterator<Item = (&'a str, Dynamic)>) -> Dynamic {
    Map::from_iter(rows.into_iter().map(|(key, value)| (key.into(), value))).into()
}

/// The slot of a saved game is a file's name.
fn slot(name: &str) -> Result<String, &'static str> {
    let is_plain = (1..=64).contains(&name.len())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    is_plain.then(|| name.into()).ok_or("a slot's name is up to 64 letters, digits, `-` and `_`")
}

pub(super) fn register(engine: &mut Engine, host: &Host) {
    let printer = host.clone();
    engine.on_print(move |text| printer.slot().iter_mut().for_each(|lent| lent.stage.ask(Request::Print(text.into()))));
    engine.on_debug(|_, _, _| {});
    engine.register_fn("sleep", |_: i64| -> Answer<()> {
        Err("a script cannot sleep; count the seconds in `step`".into())
    });
    engine.register_fn("sleep", |_: f64| -> Answer<()> {
        Err("a script cannot sleep; count the seconds in `step`".into())
    });
    surroundings(engine, host);
    entities(engine, host);
    presentation(engine, host);
}

fn surroundings(engine: &mut Engine, host: &Host) {
    functions! { engine, host, stage, world, settings;
        fn time() { world.time() }
        fn random() {
            // SplitMix64.
            stage.progress.random = stage.progress.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mix = |bits: u64, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor);
            let bits = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)].into_iter().fold(stage.progress.random, mix);
            (bits >> 11) as f64 / (1u64 << 53) as f64
        }
        fn setting(key: &str) {
            let fields = settings.fields();
            let field = fields.iter().find(|field| field.key == key).ok_or_else(|| unknown("setting", key, fields.iter().map(|own| own.key)))?;
            match &field.value {
                Value::Flag(flag) => Dynamic::from(**flag),
                Value::Count(count, _) => i64::from(**count).into(),
                Value::Color(color) => list(glam::Vec3::from(**color).into()),
                Value::Number(..) | Value::NumberOrAuto(Some(_), _) => field.value.to_string().parse::<f64>()?.into(),
                other => other.to_string().into(),
            }
        }
        fn set_setting(key: &str, value: Dynamic) {
            if ["input.", "window.", "physics.steps_per_second"].iter().any(|own| key.starts_with(own)) {
                return Err(format!("`{key}` is not for scripts to set").into());
            }
            stage.change(key, &value.to_string(), settings)?
        }
        fn weather() { rhai::serde::to_dynamic(world.climate.outdoors(settings).weather)? }
        fn ground(x: Dynamic, z: Dynamic) {
            let at = glam::DVec2::new(number(&x)?, number(&z)?);
            world.surface().map(|surface| surface.sample(at)).transpose()?.flatten().map_or(Dynamic::UNIT, |own| f64::from(own.height).into())
        }
        fn ray(from: Dynamic, to: Dynamic) { stage.cast([&from, &to], 0.0, None)? }
        fn ray(from: Dynamic, to: Dynamic, but: &str) { stage.cast([&from, &to], 0.0, Some(but))? }
        fn sweep(from: Dynamic, to: Dynamic, radius: Dynamic) { stage.cast([&from, &to], number(&radius)?, None)? }
        fn sweep(from: Dynamic, to: Dynamic, radius: Dynamic, but: &str) { stage.cast([&from, &to], number(&radius)?, Some(but))? }
        fn action(name: &str) { f64::from(stage.action(stage.known_action(name)?)) }
        fn held(name: &str) { stage.action(stage.known_action(name)?).abs() >= HELD }
        fn pressed(name: &str) { stage.pressed(stage.known_action(name)?) }
        fn save(name: &str) { stage.ask(Request::Save(slot(name)?)) }
        fn load(name: &str) { stage.ask(Request::Load(slot(name)?)) }
        fn quit() { stage.ask(Request::Quit) }
    }
}

fn entities(engine: &mut Engine, host: &Host) {
    let lacks = |name: &str, what: &str| format!("`{name}` has no {what}");
    functions! { engine, host, stage, world, settings;
        fn exists(name: &str) { stage.names.get(name).is_some_and(|node| stage.entities.get(&node).is_none_or(|own| !own.is_absent)) }
        fn position(name: &str) { list(world.to_world(stage.names.find(name)?).translation) }
        fn facing(name: &str) {
            let node = stage.names.find(name)?;
            list(world.to_world(node).transform_vector3(world.front_of(node)).normalize_or_zero())
        }
        fn set_position(name: &str, place: Dynamic) {
            let node = stage.names.find(name)?;
            stage.teleport(node, DAffine3 { translation: vector(&place)?, ..world.to_world(node) }, world)?
        }
        fn set_rotation(name: &str, degrees: Dynamic) {
            let (node, angles) = (stage.names.find(name)?, vector(&degrees)?.map(f64::to_radians));
            let (now, turn) = (world.to_world(node), DMat3::from_quat(DQuat::from_euler(glam::EulerRot::YXZ, angles.y, angles.x, angles.z)));
            stage.teleport(node, DAffine3 { matrix3: turn * Body::split(&now).1, ..now }, world)?
        }
        fn velocity(name: &str) {
            let node = stage.names.find(name)?;
            let body = stage.physics.index_of(node).map(|index| stage.physics.state(index)).transpose()?.map(|own| own.velocity.as_dvec3());
            list(body.or(stage.physics.walkers.get(&node).map(|walker| walker.gait.velocity)).unwrap_or_default())
        }
        fn set_velocity(name: &str, velocity: Dynamic) {
            let velocity = vector(&velocity)?;
            stage.throw(name, |_, _| velocity)?
        }
        fn impulse(name: &str, impulse: Dynamic) {
            let impulse = vector(&impulse)?;
            stage.throw(name, |velocity, mass| velocity + impulse / mass)?
        }
        fn set_visible(name: &str, shows: bool) {
            let node = stage.names.find(name)?;
            let entity = stage.track(node, world)?;
            entity.is_hidden = !shows;
            world.set_hidden(node, entity.is_hidden || entity.is_absent)
        }
        fn create(recipe: &str, place: Dynamic) {
            stage.spawn(recipe, vector(&place)?, world)?.map_or(Dynamic::UNIT, |node| stage.names.of(node).into())
        }
        fn destroy(name: &str) {
            let node = stage.names.find(name)?;
            stage.track(node, world)?;
            stage.set_absent(node, true, world)?
        }
        fn walk(name: &str, velocity: Dynamic) {
            let walker = stage.physics.walkers.get_mut(&stage.names.find(name)?).ok_or_else(|| lacks(name, "controller"))?;
            walker.gait.wish = vector(&velocity)?.with_y(0.0).clamp_length_max(100.0)
        }
        fn jump(name: &str) { stage.physics.walkers.get_mut(&stage.names.find(name)?).ok_or_else(|| lacks(name, "controller"))?.gait.jump() }
        fn grounded(name: &str) { stage.physics.walkers.get(&stage.names.find(name)?).ok_or_else(|| lacks(name, "controller"))?.gait.is_grounded }
        fn state(name: &str) { world.state_of(stage.names.find(name)?).ok_or_else(|| lacks(name, "animator"))?.to_owned() }
        fn fire(name: &str, trigger: &str) { world.fire(stage.names.find(name)?, trigger).then_some(()).ok_or_else(|| lacks(name, "animator"))? }
        fn set_parameter(name: &str, parameter: &str, value: Dynamic) {
            let is_known = world.set_parameter(stage.names.find(name)?, parameter, number(&value)?);
            is_known.then_some(()).ok_or_else(|| lacks(name, &format!("parameter `{parameter}`")))?
        }
        fn set_motor(name: &str, speed: Dynamic) { stage.drive(name, number(&speed)?, None)? }
        fn set_motor_target(name: &str, target: Dynamic) { stage.drive(name, 0.0, Some(number(&target)?))? }
        fn set_label(name: &str, text: Dynamic) {
            let entity = stage.entities.get_mut(&stage.names.find(name)?);
            entity.and_then(|own| own.label.as_mut()).ok_or_else(|| lacks(name, "label"))?.text = text.to_string()
        }
        fn set_playing(name: &str, plays: bool) {
            let entity = stage.entities.get_mut(&stage.names.find(name)?);
            let (source, starts) = entity.and_then(|own| own.audio.as_mut()).ok_or_else(|| lacks(name, "`audio`"))?;
            *starts = starts.wrapping_add((plays && !(source.repeat && source.playing)).into());
            source.playing = plays
        }
        fn set_volume(name: &str, volume: Dynamic) {
            let entity = stage.entities.get_mut(&stage.names.find(name)?);
            entity.and_then(|own| own.audio.as_mut()).ok_or_else(|| lacks(name, "`audio`"))?.0.volume = number(&volume)?.clamp(0.0, 10.0) as f32
        }
    }
}

fn presentation(engine: &mut Engine, host: &Host) {
    functions! { engine, host, stage, world, settings;
        fn camera() {
            let name = stage.cameras.active.map(|node| ("name", stage.names.of(node).into()));
            let pose = stage.cameras.direction.pose.into_iter().flat_map(|own| {
                [("position", list(own.position)), ("forward", list(own.rotation * DVec3::NEG_Z)), ("fov", f64::from(own.fov).to_degrees().into())]
            });
            let arm = stage.cameras.rig().into_iter().flat_map(|rig| [("yaw", rig.state.yaw), ("pitch", rig.state.pitch), ("arm", rig.state.arm)]);
            map(name.into_iter().chain(pose).chain(arm.map(|(key, value)| (key, value.into()))))
        }
        fn set_camera(changes: Map) { stage.direct(&changes, world)? }
        fn shake(strength: Dynamic) {
            let direction = &mut stage.cameras.direction;
            (direction.is_directed, direction.shake) = (true, (direction.shake + number(&strength)?).clamp(0.0, 3.0))
        }
        fn play(name: &str) { stage.play(name, &Map::new())? }
        fn play(name: &str, options: Map) { stage.play(name, &options)? }
        fn music(name: &str, fade: Dynamic) {
            let tune = (!name.is_empty()).then(|| stage.known_sound(name)).transpose()?;
            stage.tunes = stage.tunes.wrapping_add((stage.progress.music != tune).into());
            (stage.progress.music, stage.progress.fade) = (tune, number(&fade)?.clamp(0.0, 60.0) as f32)
        }
        fn show(name: &str, shows: bool) {
            let index = stage.interface.find(name)?;
            stage.interface.show(index, shows)
        }
        fn shows(name: &str) { stage.interface.shows(stage.interface.find(name)?) }
        fn set_text(name: &str, text: Dynamic) {
            let index = stage.interface.find(name)?;
            stage.interface.set_text(index, &text.to_string()).then_some(()).ok_or_else(|| format!("the element `{name}` has no `text`"))?
        }
    }
}
