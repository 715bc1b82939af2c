//! A game's state, apart from that of its scripts, and the stages of a step that change it.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::game::{Bus, Source};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_world::{NodeId, Viewpoint, WeatherEvent, World};
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::audio::{Cue, PlacedSource, Soundscape, VoiceOwner, Wind};
use crate::cameras::Cameras;
use crate::entities::{Entity, EntityNames};
use crate::input::HELD_THRESHOLD;
use crate::interface::Interface;
use crate::{GameError, Physics, PhysicsError};

/// When a rig's arm is shorter than this many metres, the camera is inside its anchor, which is then hidden.
const FIRST_PERSON_ARM: f64 = 0.45;

/// The fraction of the wind's volume that is heard indoors.
const INDOOR_WIND_GAIN: f32 = 0.25;

/// Something that has happened in a game. Entities are named as scripts and saved games name them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// A body or a character has come into a trigger.
    Enter { trigger: String, entity: String },
    /// A body or a character has left a trigger.
    Exit { trigger: String, entity: String },
    /// Two entities have collided, at a closing speed in metres a second.
    Contact {
        entity: String,
        other: String,
        speed: f64,
    },
    /// A character's clip has sent an event.
    Animation { entity: String, name: String },
    /// A button of the interface has been pressed.
    Press { name: String },
    /// Lightning has struck, at a distance in metres.
    Lightning { distance: f64 },
    /// The sound of a strike at that distance has arrived.
    Thunder { distance: f64 },
}

/// Something that a step asks the game to do before the next one. Saves and loads name their slot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Save(String),
    Load(String),
    /// A load that a script has asked for, which is rate-limited.
    ScriptLoad(String),
    Quit,
    Print(String),
}

/// What a game carries from step to step that belongs to no entity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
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

impl Progress {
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

/// Everything that a step reads and changes, besides the world, the settings and the scripts.
pub(crate) struct GameState {
    pub(crate) physics: Physics,
    pub(crate) names: EntityNames,
    pub(crate) entities: BTreeMap<NodeId, Entity>,
    /// The nodes that are entities from the start, rather than because a script has changed them.
    pub(crate) declared: BTreeSet<NodeId>,
    pub(crate) cameras: Cameras,
    pub(crate) interface: Interface,
    pub(crate) progress: Progress,
    pub(crate) action_names: Vec<String>,
    pub(crate) sound_names: Vec<String>,
    /// The settings that the game has changed, with their values from before.
    pub(crate) original_settings: BTreeMap<String, String>,
    /// The times that the music has changed.
    pub(crate) music_changes: u32,
    pub(crate) cues: Vec<Cue>,
    pub(crate) requests: Vec<Request>,
    /// The node that is hidden because the camera is inside it.
    first_person_node: Option<NodeId>,
}

impl GameState {
    pub(crate) fn new(
        pack: &Pack,
        world: &mut World,
        action_names: Vec<String>,
    ) -> Result<Self, GameError> {
        let physics = Physics::new(pack, world)?;
        let cameras = Cameras::new(world);
        let manifest = pack.manifest();
        let fonts = manifest
            .fonts
            .iter()
            .map(|asset| asset.name.clone())
            .zip(pack.fonts()?)
            .collect();
        let is_played = !cameras.rigs.is_empty()
            || physics
                .controllers
                .values()
                .any(|controller| controller.config.player);
        let mut state = Self {
            interface: Interface::new(
                &manifest.scene.game.as_deref().cloned().unwrap_or_default(),
                fonts,
                is_played,
            ),
            names: EntityNames::new(world),
            sound_names: manifest
                .sounds
                .iter()
                .map(|asset| asset.name.clone())
                .collect(),
            physics,
            cameras,
            action_names,
            entities: BTreeMap::new(),
            declared: BTreeSet::new(),
            progress: Progress::default(),
            original_settings: BTreeMap::new(),
            music_changes: 0,
            cues: Vec::new(),
            requests: Vec::new(),
            first_person_node: None,
        };
        state.create_entities(world)?;
        state.declared = state.entities.keys().copied().collect();
        Ok(state)
    }

    pub(crate) fn action(&self, name: &str) -> f32 {
        self.progress.actions[0].get(name).copied().unwrap_or(0.0)
    }

    /// Whether an action has come to be held in this step.
    pub(crate) fn pressed(&self, name: &str) -> bool {
        self.action(name).abs() >= HELD_THRESHOLD
            && self.progress.actions[1]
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
            .find(|(node, controller)| controller.config.player && !self.entities[node].is_absent)
            .map(|(&node, _)| node)
    }

    /// Lets the clock and the weather go on.
    pub(crate) fn advance_clock(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) {
        world.advance(seconds);
        world.catch_up(settings);
        for event in world.climate.events() {
            match *event {
                WeatherEvent::Lightning(strike) => self.progress.events.push(Event::Lightning {
                    distance: strike.offset.length().into(),
                }),
                WeatherEvent::Thunder(strike) => {
                    self.progress.events.push(Event::Thunder {
                        distance: strike.offset.length().into(),
                    });
                    self.cues.push(Cue::Thunder(strike));
                }
                _ => {}
            }
        }
    }

    /// Turns the camera by the input, and moves the player's controllers relative to its heading.
    pub(crate) fn steer(&mut self, world: &World, seconds: f64) {
        let look_right = self.action("look_x").into();
        let look_up = self.action("look_y").into();
        let zoom = self.action("zoom").into();
        let camera_forward = self.cameras.active.map_or(DVec3::NEG_Z, |node| {
            world.to_world(node).transform_vector3(DVec3::NEG_Z)
        });
        let mut rig_heading = None;
        if let Some(rig) = self.cameras.rig() {
            rig.steer(look_right, look_up, zoom, seconds);
            rig_heading = rig.heading();
        }
        let forward =
            rig_heading.unwrap_or_else(|| camera_forward.with_y(0.0).normalize_or(DVec3::NEG_Z));
        let right = DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2) * forward;
        let movement = DVec2::new(self.action("move_x").into(), self.action("move_y").into())
            .clamp_length_max(1.0);
        let run = self.action("run").clamp(0.0, 1.0);
        let jumps = self.pressed("jump");
        for controller in self
            .physics
            .controllers
            .values_mut()
            .filter(|controller| controller.config.player)
        {
            let speed =
                controller.config.walk + (controller.config.run - controller.config.walk) * run;
            controller.state.desired_velocity =
                (forward * movement.y + right * movement.x) * f64::from(speed);
            if jumps {
                controller.state.jump();
            }
        }
    }

    /// Streams in the collision around the player, or else around the camera, before anything moves.
    pub(crate) fn stream(
        &mut self,
        world: &World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        for node in Vec::from_iter(self.physics.controllers.keys().copied()) {
            let walks = !self.is_out_of_game(node, world) && !world.is_limp(node);
            if let Some(controller) = self.physics.controllers.get_mut(&node) {
                controller.position = walks.then(|| world.to_world(node).translation);
            }
        }
        let focus = self
            .player()
            .or(self.cameras.active)
            .map_or(DVec3::ZERO, |node| world.to_world(node).translation);
        self.physics
            .follow(focus, settings.terrain.collision_distance.into())
    }

    /// Moves controllers, bodies and animated characters, in that order, and collects their events.
    pub(crate) fn simulate(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        if !settings.physics.paused {
            self.move_controllers(seconds, world, settings)?;
            self.move_bodies(seconds, world, settings)?;
        }
        world.animate(seconds, settings, Some(&self.physics));
        self.update_triggers(world)?;
        for event in world.animation_events() {
            self.progress.events.push(Event::Animation {
                entity: self.names.of(event.node).to_owned(),
                name: event.name.clone(),
            });
        }
        Ok(())
    }

    fn push_contact(&mut self, node: NodeId, other: NodeId, speed: f64) {
        self.progress.events.push(Event::Contact {
            entity: self.names.of(node).to_owned(),
            other: self.names.of(other).to_owned(),
            speed,
        });
    }

    fn move_controllers(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        let gravity = settings.physics.gravity.into();
        for node in self.physics.controllers.keys().copied().collect::<Vec<_>>() {
            for (other, speed) in self
                .physics
                .move_controller(node, world, gravity, seconds)?
            {
                self.push_contact(node, other, speed);
            }
        }
        Ok(())
    }

    fn move_bodies(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        self.physics.enable_contact_events();
        let before = self.physics.velocities()?;
        self.physics.advance(seconds, &settings.physics, world)?;
        for ([node, other], speed) in self.physics.take_impacts(&before) {
            // Controllers have reported their contacts already.
            let is_controller = |node: &NodeId| {
                self.physics
                    .controllers
                    .get(node)
                    .is_some_and(|controller| controller.position.is_some())
            };
            if !is_controller(&node) && !is_controller(&other) {
                self.push_contact(node, other, speed);
            }
        }
        Ok(())
    }

    /// Raises an event for everything that has left or entered a trigger.
    fn update_triggers(&mut self, world: &World) -> Result<(), PhysicsError> {
        let name = |node: NodeId| self.names.of(node).to_owned();
        for (&node, entity) in &mut self.entities {
            let Some(trigger) = &mut entity.trigger else {
                continue;
            };
            let mut occupants = if entity.is_absent {
                BTreeSet::new()
            } else {
                self.physics
                    .overlap_box(trigger.size, &world.to_world(node))?
            };
            occupants.remove(&node);
            for &other in trigger.occupants.difference(&occupants) {
                self.progress.events.push(Event::Exit {
                    trigger: name(node),
                    entity: name(other),
                });
            }
            for &other in occupants.difference(&trigger.occupants) {
                self.progress.events.push(Event::Enter {
                    trigger: name(node),
                    entity: name(other),
                });
            }
            trigger.occupants = occupants;
        }
        Ok(())
    }

    /// Hides the character that the camera is inside, and shows the one that it has left.
    pub(crate) fn hide_first_person_model(&mut self, world: &mut World) {
        let mut inside = None;
        if self.cameras.direction.fixed.is_none()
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

    /// Collects what there is to hear, and hands over the pending cues.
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
                && !entity.is_absent
            {
                let placed = PlacedSource {
                    source: emitter.source.clone(),
                    position: world.to_world(node).translation,
                };
                persistent.insert(VoiceOwner::Node(node, emitter.start_count), placed);
            }
        }
        if let Some(name) = &self.progress.music {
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
        let wind = (self.progress.has_begun && volume > 0.0).then(|| {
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
            music_fade: self.progress.fade,
            cues: std::mem::take(&mut self.cues),
            wind,
            is_paused: self.interface.modal().is_some(),
        }
    }
}
