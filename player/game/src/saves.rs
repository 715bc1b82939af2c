//! Saved games: JSON in named sections, each with a version. `docs/reference/formats/saves.md` has
//! the layout.
//!
//! Besides its sections, a file may have a trail: an earlier checkpoint and the input since then.
//! `game/save_load.rs` explains why loading replays it.

use std::collections::BTreeMap;

use cookhouse_formats::ContentHash;
use cookhouse_formats::game::Motor;
use cookhouse_settings::{PlayerSettings, Settings};
use cookhouse_world::{SavedEnvironment, SavedSpawns, World};
use glam::DVec3;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cameras::{DirectorState, RigState};
use crate::entities::EntityRecord;
use crate::error::PhysicsError;
use crate::game_state::{GameState, SessionState};
use crate::input::StepInput;
use crate::interface::ElementState;

const FORMAT: &str = "cookhouse save";
const VERSION: u32 = 2;

/// Files of this version have no checksum.
const UNCHECKED_VERSION: u32 = 1;

/// The settings that the climate changes by itself, which are always saved.
const CLIMATE_DRIVEN_SETTINGS: [&str; 3] = ["clock.day", "clock.time", "weather.kind"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Section {
    pub(crate) version: u32,
    pub(crate) data: Value,
}

pub(crate) type Sections = BTreeMap<String, Section>;

impl Section {
    fn check_version(&self, newest: u32) -> Result<(), String> {
        if !(1..=newest).contains(&self.version) {
            return Err(format!(
                "it is version {}, and this game reads up to version {newest}",
                self.version
            ));
        }
        Ok(())
    }

    /// The section's data, migrated to version `newest`. `step` converts data of one version to the
    /// next.
    pub(crate) fn migrated(
        self,
        newest: u32,
        mut step: impl FnMut(u32, Value) -> Result<Value, String>,
    ) -> Result<Value, String> {
        self.check_version(newest)?;
        (self.version..newest).try_fold(self.data, |data, version| step(version, data))
    }
}

/// The game at the last restart of its simulation, and the input since. Loading replays this input.
#[derive(Serialize, Deserialize)]
pub(crate) struct Trail {
    pub(crate) from: Sections,
    /// Each step's number and input, leaving out the steps without any.
    #[serde(rename = "turns")]
    pub(crate) inputs: Vec<(u64, StepInput)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SaveFile {
    pub(crate) sections: Sections,
    pub(crate) trail: Option<Trail>,
}

/// The JSON keys that come before those of a [`SaveFile`], in the same object.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
    checksum: Option<IgnoredAny>,
}

/// The start of a file's text. It contains the checksum of `rest`, which is the remainder without
/// the line ending.
fn header_text(rest: &str) -> String {
    format!(
        r#"{{"format":"{FORMAT}","version":{VERSION},"checksum":"{}","#,
        ContentHash::of(rest.as_bytes())
    )
}

impl SaveFile {
    pub(crate) fn text(&self) -> String {
        let object = serde_json::to_string(self).expect("it is plain data");
        let rest = object.strip_prefix('{').expect("it is an object");
        format!("{}{rest}\n", header_text(rest))
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let header: Header = serde_json::from_str(text)
            .map_err(|cause| format!("it is no whole saved game: {cause}"))?;
        if header.format != FORMAT {
            return Err("it is no saved game".into());
        }
        let is_intact = match header.version {
            UNCHECKED_VERSION => header.checksum.is_none(),
            VERSION => {
                let line = text.trim_end_matches(['\r', '\n']);
                // The checksum has a fixed length, so every header is as long as that of an empty
                // text.
                line.split_at_checked(header_text("").len())
                    .is_some_and(|(start, rest)| start == header_text(rest))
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

/// The version of all of the game layer's sections. Scripts declare the versions of their own
/// sections.
const SECTION_VERSION: u32 = 1;

/// A section that the game layer writes, rather than a script.
trait SaveSection: Serialize + DeserializeOwned {
    const NAME: &str;

    fn to_section(&self) -> (String, Section) {
        let data = serde_json::to_value(self).expect("it is plain data");
        (
            Self::NAME.into(),
            Section {
                version: SECTION_VERSION,
                data,
            },
        )
    }

    /// Removes this section from `sections`, and parses it.
    fn take(sections: &mut Sections) -> Result<Self, String> {
        let mut read = || {
            let section = sections.remove(Self::NAME).ok_or("it is missing")?;
            section.check_version(SECTION_VERSION)?;
            serde_json::from_value(section.data).map_err(|cause| cause.to_string())
        };
        read().map_err(|error| format!("section `{}`: {error}", Self::NAME))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct WorldSection {
    clock: SavedEnvironment,
    settings: BTreeMap<String, String>,
    /// Where the simulation's origin lies in the world.
    origin: DVec3,
    /// The motors, by the names of their constraints.
    pub(crate) motors: BTreeMap<String, Motor>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CameraSection {
    pub(crate) active: Option<String>,
    pub(crate) rigs: BTreeMap<String, RigState>,
    #[serde(rename = "direction")]
    director: DirectorState,
}

impl SaveSection for SessionState {
    const NAME: &str = "progress";
}

impl SaveSection for WorldSection {
    const NAME: &str = "world";
}

impl SaveSection for BTreeMap<String, EntityRecord> {
    const NAME: &str = "entities";
}

/// A game that has never spawned anything has no such section.
impl SaveSection for SavedSpawns {
    const NAME: &str = "spawned";
}

impl SaveSection for CameraSection {
    const NAME: &str = "cameras";
}

impl SaveSection for BTreeMap<String, ElementState> {
    const NAME: &str = "interface";
}

/// A game's state at one moment.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) session: SessionState,
    pub(crate) world: WorldSection,
    pub(crate) spawns: SavedSpawns,
    pub(crate) entities: BTreeMap<String, EntityRecord>,
    pub(crate) cameras: CameraSection,
    interface: BTreeMap<String, ElementState>,
}

impl Snapshot {
    pub(crate) fn sections(&self) -> Sections {
        let mut sections = Sections::from([
            self.session.to_section(),
            self.world.to_section(),
            self.entities.to_section(),
            self.cameras.to_section(),
            self.interface.to_section(),
        ]);
        if self.spawns != SavedSpawns::default() {
            sections.extend([self.spawns.to_section()]);
        }
        sections
    }

    /// Removes the game layer's sections from `sections`, and parses them.
    pub(crate) fn take(sections: &mut Sections) -> Result<Self, String> {
        let progress = SaveSection::take(sections)?;
        let world = WorldSection::take(sections)?;
        let entities = SaveSection::take(sections)?;
        let spawns = if sections.contains_key(SavedSpawns::NAME) {
            SaveSection::take(sections)?
        } else {
            SavedSpawns::default()
        };
        // Settings are checked here, so that restoring cannot fail halfway.
        for (key, value) in &world.settings {
            PlayerSettings::default()
                .set(key, value)
                .map_err(|error| error.to_string())?;
        }
        Ok(Self {
            session: progress,
            world,
            spawns,
            entities,
            cameras: SaveSection::take(sections)?,
            interface: SaveSection::take(sections)?,
        })
    }
}

impl GameState {
    pub(crate) fn snapshot(
        &self,
        world: &World,
        settings: &mut PlayerSettings,
    ) -> Result<Snapshot, PhysicsError> {
        let kept = settings.fields().into_iter().filter(|field| {
            CLIMATE_DRIVEN_SETTINGS.contains(&field.key)
                || self.original_settings.contains_key(field.key)
        });
        let settings = kept
            .map(|field| (field.key.to_owned(), field.value.to_string()))
            .collect();
        let named = self
            .physics
            .joints
            .iter()
            .filter(|joint| !joint.config.name.is_empty());
        let motors = named
            .filter_map(|joint| Some((joint.config.name.clone(), joint.config.motor?)))
            .collect();
        let rigs = self
            .cameras
            .rigs
            .iter()
            .map(|(&node, rig)| (self.names.of(node).to_owned(), rig.state.clone()))
            .collect();
        Ok(Snapshot {
            session: self.session.clone(),
            world: WorldSection {
                clock: world.save_environment(),
                settings,
                origin: self.physics.jolt_origin,
                motors,
            },
            spawns: world.save_spawns(),
            entities: self.records(world)?,
            cameras: CameraSection {
                active: self.cameras.active.map(|node| self.names.of(node).into()),
                rigs,
                director: self.cameras.director.clone(),
            },
            interface: self.interface.changes(),
        })
    }

    /// Restores a snapshot, and restarts the simulation. Its instances must have been spawned
    /// already. Returns the entities that the scene no longer has.
    pub(crate) fn restore(
        &mut self,
        snapshot: &Snapshot,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<Vec<String>, PhysicsError> {
        // This ends any interpolation, so that the nodes have their real transforms.
        world.begin_step();
        for (key, before) in std::mem::take(&mut self.original_settings).iter() {
            // Errors are ignored in both loops. These values were read from the settings
            // themselves, and `Snapshot::take` has checked the saved ones.
            _ = settings.set(key, before);
        }
        for (key, value) in snapshot.world.settings.iter() {
            _ = self.change_setting(key, value, settings);
        }
        world.restore_environment(&snapshot.world.clock, settings);
        self.physics.capture_states()?;
        let missing_entities = self.restore_entities(&snapshot.entities, world)?;
        for joint in &mut self.physics.joints {
            if let Some(motor) = &mut joint.config.motor
                && let Some(saved) = snapshot.world.motors.get(&joint.config.name)
            {
                *motor = *saved;
            }
        }
        let origin = if self.physics.has_floating_origin {
            snapshot.world.origin
        } else {
            DVec3::ZERO
        };
        self.physics.restart(origin, settings.physics.gravity)?;

        let active = snapshot
            .cameras
            .active
            .as_ref()
            .and_then(|name| self.names.get(name))
            .filter(|&node| world.node(node).camera.is_some());
        self.cameras.active = active.or(self.cameras.active);
        self.cameras.director = snapshot.cameras.director.clone();
        for (&node, rig) in &mut self.cameras.rigs {
            if let Some(state) = snapshot.cameras.rigs.get(self.names.of(node)) {
                rig.state = state.clone();
            }
        }
        self.cameras.cut();
        self.cameras.push_shaken_pose(world.time());
        self.interface.restore(&snapshot.interface);
        self.music_changes += u32::from(self.session.music != snapshot.session.music);
        self.session = snapshot.session.clone();
        self.hide_first_person_model(world);
        // Beginning a step again keeps the nodes from being interpolated from where they were
        // before the restore.
        world.begin_step();
        Ok(missing_entities)
    }
}
