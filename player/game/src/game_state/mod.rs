//! A game's state, apart from that of its scripts.

mod lifecycle;
mod parts;
mod records;
mod simulate;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cookhouse_formats::game::{Bus, Source};
use cookhouse_formats::pack::Pack;
use cookhouse_settings::{PlayerSettings, Settings};
use cookhouse_world::{NodeId, ScenePart, Spawned, Viewpoint, World};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::audio::{Cue, PlacedSource, Soundscape, VoiceOwner, Wind};
use crate::cameras::Cameras;
use crate::entities::{Entity, EntityNames, EntityRecord};
use crate::input::HELD_THRESHOLD;
use crate::interface::Interface;
use crate::interface_sources::InterfaceSources;
use crate::{Event, GameError, Physics};

/// When a rig's arm is shorter than this many metres, the camera is inside its anchor, which is
/// then hidden.
const FIRST_PERSON_ARM: f64 = 0.45;

/// The fraction of the wind's volume that is heard indoors.
const INDOOR_WIND_GAIN: f32 = 0.25;

/// Something that a step asks the game to do before the next one. Saves and loads carry their
/// slot's name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Save(String),
    Load(String),
    /// A load that a script has asked for, which is rate-limited.
    ScriptLoad(String),
    Quit,
    Print(String),
}

/// The state that persists between steps and belongs to no entity: the step count, the input
/// actions, the pending events, the random generator and the music. Saved games store it as the
/// section `progress`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionState {
    /// The number of steps so far, including paused ones.
    pub(crate) steps: u64,
    /// The actions whose values are not 0, in this step and in the one before.
    pub(crate) actions: [BTreeMap<String, f32>; 2],
    /// The events that scripts have not received yet.
    pub(crate) events: Vec<Event>,
    /// The state of the scripts' random number generator.
    pub(crate) random: u64,
    /// The name of the music that is playing.
    pub(crate) music: Option<String>,
    /// The seconds over which the music fades in and out.
    pub(crate) fade: f32,
    /// Whether there has been any input.
    pub(crate) has_begun: bool,
}

impl SessionState {
    /// Counts a step, and takes in the actions whose values have changed.
    pub(crate) fn begin_step(&mut self, changed_actions: BTreeMap<String, f32>) {
        let [current, previous] = &mut self.actions;
        previous.clone_from(current);
        current.extend(changed_actions);
        current.retain(|_, value| *value != 0.0);
        self.steps += 1;
        self.has_begun |= !current.is_empty();
    }
}

/// An instance that has come or gone, and whose scripts and bindings have yet to follow.
pub(crate) enum PartChange {
    Added(Arc<Spawned>),
    /// The node is the instance's root.
    Removed(NodeId),
}

/// Everything that a step reads and changes, besides the world, the settings and the scripts.
pub(crate) struct GameState {
    pub(crate) physics: Physics,
    pub(crate) names: EntityNames,
    pub(crate) entities: BTreeMap<NodeId, Entity>,
    /// The nodes that are entities from the start, rather than because a script has changed them.
    pub(crate) declared: BTreeSet<NodeId>,
    /// The spares of each prefab.
    pub(crate) pools: BTreeMap<String, Vec<NodeId>>,
    /// The spares that the running script has spawned. The scripts within them must start again.
    pub(crate) fresh_spares: Vec<NodeId>,
    pub(crate) part_changes: Vec<PartChange>,
    /// The roots of the spawned instances that have been destroyed. They are despawned once scripts have
    /// had the events that name them.
    pub(crate) destroyed: BTreeSet<NodeId>,
    /// The records of what the game has changed in the cells that are not loaded, by name.
    pub(crate) dormant: BTreeMap<String, EntityRecord>,
    pub(crate) cameras: Cameras,
    pub(crate) interface: Interface,
    pub(crate) interface_sources: InterfaceSources,
    /// See [`crate::Game::observe_from`].
    pub(crate) observer: Option<DVec3>,
    /// The world's revision of prefabs that the interface's fonts and `sound_names` are from.
    prefabs_revision: Option<u64>,
    pub(crate) session: SessionState,
    /// The default actions and the main scene's. `interface_sources` has those of spawned prefabs.
    pub(crate) action_names: Vec<String>,
    pub(crate) sound_names: Vec<String>,
    /// The settings that the game has changed, with their values from before.
    pub(crate) original_settings: BTreeMap<String, String>,
    /// How often the music has changed.
    pub(crate) music_changes: u32,
    pub(crate) cues: Vec<Cue>,
    pub(crate) requests: Vec<Request>,
    /// For each node, whether it or one of its ancestors is absent.
    out_of_game: Vec<bool>,
    /// The node that is hidden because the camera is inside it.
    first_person_node: Option<NodeId>,
}

impl GameState {
    /// `physics` has all of the world's bodies already.
    pub(crate) fn new(
        pack: &Pack,
        world: &mut World,
        physics: Physics,
        action_names: Vec<String>,
    ) -> Result<Self, GameError> {
        let main = ScenePart::main(pack);
        let interface_sources = InterfaceSources::new(&main);
        let mut state = Self {
            interface: interface_sources.build(world),
            interface_sources,
            observer: None,
            prefabs_revision: None,
            names: EntityNames::of_part(&main, world),
            sound_names: Vec::new(),
            physics,
            cameras: Cameras::default(),
            part_changes: Vec::new(),
            destroyed: BTreeSet::new(),
            dormant: BTreeMap::new(),
            action_names,
            entities: BTreeMap::new(),
            declared: BTreeSet::new(),
            pools: BTreeMap::new(),
            fresh_spares: Vec::new(),
            session: SessionState::default(),
            original_settings: BTreeMap::new(),
            music_changes: 0,
            cues: Vec::new(),
            requests: Vec::new(),
            out_of_game: vec![false; world.scene().nodes.len()],
            first_person_node: None,
        };
        state.sync_assets(world);
        state.cameras.add_part(&main, world);
        state.create_entities(&main, world)?;
        for spawned in Vec::from_iter(world.spawned().cloned()) {
            state.register_spawned(&spawned, world)?;
        }
        Ok(state)
    }

    pub(crate) fn action(&self, name: &str) -> f32 {
        self.session.actions[0].get(name).copied().unwrap_or(0.0)
    }

    /// Whether an action has come to be held in this step.
    pub(crate) fn pressed(&self, name: &str) -> bool {
        self.action(name).abs() >= HELD_THRESHOLD
            && self.session.actions[1]
                .get(name)
                .is_none_or(|before| before.abs() < HELD_THRESHOLD)
    }

    /// Changes a setting, which saved games then keep.
    pub(crate) fn change_setting(
        &mut self,
        key: &str,
        value: &str,
        settings: &mut PlayerSettings,
    ) -> Result<(), String> {
        let before = settings.get(key);
        settings
            .set(key, value)
            .map_err(|error| error.to_string())?;
        if let Some(before) = before {
            _ = self.original_settings.entry(key.into()).or_insert(before);
        }
        Ok(())
    }

    /// The first controller in the game that the user's input drives.
    pub(crate) fn player(&self) -> Option<NodeId> {
        self.physics
            .controllers
            .iter()
            .find(|&(&node, controller)| controller.config.player && !self.is_out_of_game(node))
            .map(|(&node, _)| node)
    }

    /// Hides the character that the camera is inside, and shows the one that it has left.
    pub(crate) fn hide_first_person_model(&mut self, world: &mut World) {
        let mut inside = None;
        if self.cameras.director.fixed.is_none()
            && let Some(rig) = self.cameras.rig()
            && rig.state.length < FIRST_PERSON_ARM
        {
            inside = rig
                .anchor
                .filter(|node| self.physics.controllers.contains_key(node));
        }
        if let Some(previous) = std::mem::replace(&mut self.first_person_node, inside) {
            let entity = &self.entities[&previous];
            world.set_hidden(
                previous,
                Some(previous) == inside || entity.is_absent || entity.is_hidden,
            );
        }
        if let Some(node) = inside {
            world.set_hidden(node, true);
        }
    }

    /// Collects the sounds that should be playing, and drains the pending cues.
    pub(crate) fn soundscape(
        &mut self,
        world: &World,
        settings: &PlayerSettings,
        listener_view: &Viewpoint,
    ) -> Soundscape {
        let mut persistent = BTreeMap::new();
        for (&node, entity) in &self.entities {
            if let Some(emitter) = &entity.audio
                && emitter.source.playing
                && !self.is_out_of_game(node)
            {
                let placed = PlacedSource {
                    source: emitter.source.clone(),
                    position: world.to_world(node).translation,
                };
                persistent.insert(VoiceOwner::Node(node, emitter.start_count), placed);
            }
        }
        if let Some(name) = &self.session.music {
            let mut source = Source::default();
            source.sound = name.clone();
            source.bus = Bus::Music;
            source.spatial = false;
            persistent.insert(
                VoiceOwner::Music(self.music_changes),
                PlacedSource {
                    source,
                    position: DVec3::ZERO,
                },
            );
        }
        let volume = world.scene().game.as_ref().map_or(0.0, |game| game.wind);
        let wind = (self.session.has_begun && volume > 0.0).then(|| {
            let is_indoors = world.is_indoors(listener_view.position, None);
            Wind {
                volume: if is_indoors {
                    volume * INDOOR_WIND_GAIN
                } else {
                    volume
                },
                speed: world.climate.outdoors(settings).wind.length(),
            }
        });
        Soundscape {
            persistent,
            music_fade: self.session.fade,
            cues: std::mem::take(&mut self.cues),
            wind,
            is_paused: self.interface.modal().is_some(),
        }
    }
}
