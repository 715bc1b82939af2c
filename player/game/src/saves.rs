//! Saved games: JSON in named sections, each with a version of its own. `docs/formats.md` has the layout.

use std::collections::BTreeMap;

use cookhouse_formats::ContentHash;
use cookhouse_formats::game::Motor;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_world::{Memory, World};
use glam::DVec3;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::PhysicsError;
use crate::cameras::{Arm, Direction};
use crate::entities::Record;
use crate::input::Turn;
use crate::interface::Changes;
use crate::stage::{Progress, Stage};

const FORMAT: &str = "cookhouse save";
const VERSION: u32 = 2;

/// Files of this version have no checksum.
const UNCHECKED_VERSION: u32 = 1;

/// The settings that the climate moves on by itself.
const DRIVEN: [&str; 3] = ["clock.day", "clock.time", "weather.kind"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Section {
    pub(crate) version: u32,
    pub(crate) data: Value,
}

pub(crate) type Sections = BTreeMap<String, Section>;

impl Section {
    /// Its data as of version `newest`. `step` takes data of one version to the next.
    pub(crate) fn migrated(
        self,
        newest: u32,
        mut step: impl FnMut(u32, Value) -> Result<Value, String>,
    ) -> Result<Value, String> {
        if !(1..=newest).contains(&self.version) {
            return Err(format!(
                "it is version {}, and this game reads up to version {newest}",
                self.version
            ));
        }
        (self.version..newest).try_fold(self.data, |data, version| step(version, data))
    }
}

/// The last time that the simulation began again, and what each step since has been told.
#[derive(Serialize, Deserialize)]
pub(crate) struct Trail {
    pub(crate) from: Sections,
    /// By the step that they were for.
    pub(crate) turns: Vec<(u64, Turn)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct File {
    pub(crate) sections: Sections,
    pub(crate) trail: Option<Trail>,
}

/// The keys that come before those of a [`File`].
#[derive(Deserialize)]
struct Head {
    format: String,
    version: u32,
    checksum: Option<IgnoredAny>,
}

/// The start of a file's text, given the rest of it without the line's end.
fn head_text(rest: &str) -> String {
    format!(
        r#"{{"format":"{FORMAT}","version":{VERSION},"checksum":"{}","#,
        ContentHash::of(rest.as_bytes())
    )
}

impl File {
    pub(crate) fn text(&self) -> String {
        let object = serde_json::to_string(self).expect("it is plain data");
        let rest = object.strip_prefix('{').expect("it is an object");
        format!("{}{rest}\n", head_text(rest))
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let head: Head = serde_json::from_str(text)
            .map_err(|cause| format!("it is no whole saved game: {cause}"))?;
        if head.format != FORMAT {
            return Err("it is no saved game".into());
        }
        let is_intact = match head.version {
            UNCHECKED_VERSION => head.checksum.is_none(),
            VERSION => {
                let line = text.trim_end_matches(['\r', '\n']);
                line.split_at_checked(head_text("").len())
                    .is_some_and(|(start, rest)| start == head_text(rest))
            }
            version => {
                return Err(format!(
                    "it is version {version}, and this release reads up to version {VERSION}"
                ));
            }
        };
        if !is_intact {
            return Err("it is damaged or has been edited: its checksum does not match".into());
        }
        serde_json::from_str(text).map_err(|cause| format!("it is damaged: {cause}"))
    }
}

/// A section of the game layer's own.
trait Kept: Serialize + DeserializeOwned {
    const NAME: &str;
    /// Each takes the data of one version to the next, from version 1.
    const MIGRATIONS: &[fn(Value) -> Value] = &[];

    fn put(&self) -> (String, Section) {
        let data = serde_json::to_value(self).expect("it is plain data");
        (
            Self::NAME.into(),
            Section {
                version: Self::MIGRATIONS.len() as u32 + 1,
                data,
            },
        )
    }

    fn take(sections: &mut Sections) -> Result<Self, String> {
        let mut read = || {
            let section = sections.remove(Self::NAME).ok_or("it is missing")?;
            let data = section.migrated(Self::MIGRATIONS.len() as u32 + 1, |version, data| {
                Ok(Self::MIGRATIONS[version as usize - 1](data))
            })?;
            serde_json::from_value(data).map_err(|cause| cause.to_string())
        };
        read().map_err(|why| format!("section `{}`: {why}", Self::NAME))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Surroundings {
    clock: Memory,
    settings: BTreeMap<String, String>,
    /// The simulation's.
    origin: DVec3,
    /// By their constraints' names.
    motors: BTreeMap<String, Motor>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Views {
    active: Option<String>,
    rigs: BTreeMap<String, Arm>,
    direction: Direction,
}

impl Kept for Progress {
    const NAME: &str = "progress";
}

impl Kept for Surroundings {
    const NAME: &str = "world";
}

impl Kept for BTreeMap<String, Record> {
    const NAME: &str = "entities";
}

impl Kept for Views {
    const NAME: &str = "cameras";
}

impl Kept for BTreeMap<String, Changes> {
    const NAME: &str = "interface";
}

/// A stage at one moment.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) progress: Progress,
    world: Surroundings,
    entities: BTreeMap<String, Record>,
    cameras: Views,
    interface: BTreeMap<String, Changes>,
}

impl Snapshot {
    pub(crate) fn sections(&self) -> Sections {
        [
            self.progress.put(),
            self.world.put(),
            self.entities.put(),
            self.cameras.put(),
            self.interface.put(),
        ]
        .into()
    }

    /// Takes its own out of `all`.
    pub(crate) fn take(all: &mut Sections) -> Result<Self, String> {
        let progress = Kept::take(all)?;
        let world = Surroundings::take(all)?;
        let entities = Kept::take(all)?;
        world
            .settings
            .iter()
            .try_for_each(|(key, value)| PlayerSettings::default().set(key, value))
            .map_err(|why| why.to_string())?;
        Ok(Self {
            progress,
            world,
            entities,
            cameras: Kept::take(all)?,
            interface: Kept::take(all)?,
        })
    }
}

impl Stage {
    pub(crate) fn snapshot(
        &self,
        world: &World,
        settings: &mut PlayerSettings,
    ) -> Result<Snapshot, PhysicsError> {
        let kept = settings
            .fields()
            .into_iter()
            .filter(|field| DRIVEN.contains(&field.key) || self.changed.contains_key(field.key));
        let settings = kept
            .map(|field| (field.key.to_owned(), field.value.to_string()))
            .collect();
        let named = self
            .physics
            .joints
            .iter()
            .filter(|joint| !joint.rule.name.is_empty());
        let motors = named
            .filter_map(|joint| Some((joint.rule.name.clone(), joint.rule.motor?)))
            .collect();
        let rigs = self
            .cameras
            .rigs
            .iter()
            .map(|(&node, rig)| (self.names.of(node).to_owned(), rig.state.clone()))
            .collect();
        Ok(Snapshot {
            progress: self.progress.clone(),
            world: Surroundings {
                clock: world.memory(),
                settings,
                origin: self.physics.frame,
                motors,
            },
            entities: self.records(world)?,
            cameras: Views {
                active: self.cameras.active.map(|node| self.names.of(node).into()),
                rigs,
                direction: self.cameras.direction.clone(),
            },
            interface: self.interface.changes(),
        })
    }

    /// Goes back to a snapshot, and begins the simulation again. Returns the entities that the scene no longer has.
    pub(crate) fn restore(
        &mut self,
        own: &Snapshot,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<Vec<String>, PhysicsError> {
        world.begin_step();
        for (key, before) in std::mem::take(&mut self.changed).iter() {
            _ = settings.set(key, before);
        }
        for (key, value) in own.world.settings.iter() {
            _ = self.change(key, value, settings);
        }
        world.recall(&own.world.clock, settings);
        self.physics.stop()?;
        let lost = self.restore_entities(&own.entities, world)?;
        for joint in self
            .physics
            .joints
            .iter_mut()
            .filter(|joint| joint.rule.motor.is_some())
        {
            joint.rule.motor = own
                .world
                .motors
                .get(&joint.rule.name)
                .copied()
                .or(joint.rule.motor);
        }
        self.physics.begin_again(
            if self.physics.follows {
                own.world.origin
            } else {
                DVec3::ZERO
            },
            settings.physics.gravity,
        )?;

        let active = own
            .cameras
            .active
            .as_ref()
            .and_then(|name| self.names.get(name))
            .filter(|&node| world.node(node).camera.is_some());
        self.cameras.active = active.or(self.cameras.active);
        self.cameras.direction = own.cameras.direction.clone();
        for (&node, rig) in &mut self.cameras.rigs {
            if let Some(state) = own.cameras.rigs.get(self.names.of(node)) {
                rig.state = state.clone();
            }
        }
        self.cameras.cut();
        self.cameras.show(world.time());
        self.interface.restore(&own.interface);
        self.tunes += u32::from(self.progress.music != own.progress.music);
        self.progress = own.progress.clone();
        self.clear_view(world);
        world.begin_step();
        Ok(lost)
    }
}
