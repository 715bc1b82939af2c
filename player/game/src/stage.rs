//! A game's state, but for its scripts', and the parts of a step.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::game::{Bus, Source};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_world::{NodeId, Viewpoint, WeatherEvent, World};
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::audio::{Cue, Owner, Soundscape};
use crate::cameras::Cameras;
use crate::entities::{Entity, Names};
use crate::input::HELD;
use crate::interface::Interface;
use crate::{GameError, Physics, PhysicsError};

/// An arm shorter than this many metres has its anchor hidden, as the eye is within it.
const FIRST_PERSON: f64 = 0.45;

/// The share of the wind that is heard indoors.
const SHELTER: f32 = 0.25;

/// Something that has happened in a game. Entities are named as scripts and saved games name them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// A body or a character has come into a trigger.
    Enter { trigger: String, entity: String },
    /// It has left that.
    Exit { trigger: String, entity: String },
    /// Two have met, at so many metres a second.
    Contact {
        entity: String,
        other: String,
        speed: f64,
    },
    /// A character's clip has sent an event.
    Animation { entity: String, name: String },
    /// A button of the interface has been pressed.
    Press { name: String },
    /// It has struck, so many metres away.
    Lightning { distance: f64 },
    /// Its sound has arrived.
    Thunder { distance: f64 },
}

/// What is done between two steps.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    /// To a slot.
    Save(String),
    Load(String),
    /// The same, asked for by a script.
    ScriptLoad(String),
    Quit,
    Print(String),
}

/// What a game carries from step to step that belongs to no entity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    /// Taken so far, paused or not.
    pub(crate) steps: u64,
    /// Those that are not 0, in this step and in the one before.
    pub(crate) actions: [BTreeMap<String, f32>; 2],
    /// What scripts have yet to be told.
    pub(crate) events: Vec<Event>,
    pub(crate) random: u64,
    /// The sound that plays, and the seconds that it came in over.
    pub(crate) music: Option<String>,
    pub(crate) fade: f32,
    /// Whether there has been any input.
    pub(crate) has_begun: bool,
}

pub(crate) struct Stage {
    pub(crate) physics: Physics,
    pub(crate) names: Names,
    pub(crate) entities: BTreeMap<NodeId, Entity>,
    /// Those that are entities from the start.
    pub(crate) declared: BTreeSet<NodeId>,
    pub(crate) cameras: Cameras,
    pub(crate) interface: Interface,
    pub(crate) progress: Progress,
    pub(crate) action_names: Vec<String>,
    pub(crate) sound_names: Vec<String>,
    /// The settings that the game has changed, with their values from before.
    pub(crate) changed: BTreeMap<String, String>,
    /// The times that the music has changed.
    pub(crate) tunes: u32,
    pub(crate) cues: Vec<Cue>,
    pub(crate) requests: Vec<Request>,
    /// The node that is hidden because the eye is within it.
    within: Option<NodeId>,
}

impl Stage {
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
        let is_played =
            !cameras.rigs.is_empty() || physics.walkers.values().any(|walker| walker.rule.player);
        let mut stage = Self {
            interface: Interface::new(
                &manifest.scene.game.as_deref().cloned().unwrap_or_default(),
                fonts,
                is_played,
            ),
            names: Names::new(world),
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
            changed: BTreeMap::new(),
            tunes: 0,
            cues: Vec::new(),
            requests: Vec::new(),
            within: None,
        };
        stage.gather(world)?;
        stage.declared = stage.entities.keys().copied().collect();
        Ok(stage)
    }

    pub(crate) fn action(&self, name: &str) -> f32 {
        self.progress.actions[0].get(name).copied().unwrap_or(0.0)
    }

    /// Whether an action has come to be held in this step.
    pub(crate) fn pressed(&self, name: &str) -> bool {
        self.action(name).abs() >= HELD
            && self.progress.actions[1]
                .get(name)
                .is_none_or(|before| before.abs() < HELD)
    }

    /// Changes a setting, which saved games then keep.
    pub(crate) fn change(
        &mut self,
        key: &str,
        value: &str,
        settings: &mut PlayerSettings,
    ) -> Result<(), String> {
        let before = settings.get(key);
        settings.set(key, value).map_err(|why| why.to_string())?;
        if let Some(before) = before {
            _ = self.changed.entry(key.into()).or_insert(before);
        }
        Ok(())
    }

    pub(crate) fn player(&self) -> Option<NodeId> {
        self.physics
            .walkers
            .iter()
            .find(|(node, walker)| walker.rule.player && !self.entities[node].is_absent)
            .map(|(&node, _)| node)
    }

    /// Lets the clock and the weather go on.
    pub(crate) fn pass_time(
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

    /// Turns the camera by the input, and sends the player's controllers the way that it faces.
    pub(crate) fn steer(&mut self, world: &World, seconds: f64) {
        let look = ["look_x", "look_y", "zoom"].map(|name| f64::from(self.action(name)));
        let own = self.cameras.active.map_or(DVec3::NEG_Z, |node| {
            world.to_world(node).transform_vector3(DVec3::NEG_Z)
        });
        let heading = self.cameras.rig().map(|rig| {
            rig.steer(look, seconds);
            rig.heading()
        });
        let ahead = heading
            .flatten()
            .unwrap_or_else(|| own.with_y(0.0).normalize_or(DVec3::NEG_Z));
        let push = DVec2::new(self.action("move_x").into(), self.action("move_y").into())
            .clamp_length_max(1.0);
        let run = self.action("run").clamp(0.0, 1.0);
        let jumps = self.pressed("jump");
        for walker in self
            .physics
            .walkers
            .values_mut()
            .filter(|walker| walker.rule.player)
        {
            let speed = walker.rule.walk + (walker.rule.run - walker.rule.walk) * run;
            walker.gait.wish = (ahead * push.y
                + DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2) * ahead * push.x)
                * f64::from(speed);
            if jumps {
                walker.gait.jump();
            }
        }
    }

    /// Brings in the collision around the player, or else the camera. It is there before anything moves.
    pub(crate) fn stream(
        &mut self,
        world: &World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        for node in Vec::from_iter(self.physics.walkers.keys().copied()) {
            let walks = !self.is_out_of_game(node, world) && !world.is_limp(node);
            let place = walks.then(|| world.to_world(node).translation);
            self.physics
                .walkers
                .entry(node)
                .and_modify(|walker| walker.place = place);
        }
        let focus = self
            .player()
            .or(self.cameras.active)
            .map_or(DVec3::ZERO, |node| world.to_world(node).translation);
        self.physics
            .follow(focus, settings.terrain.collision_distance.into())
    }

    /// Moves controllers, bodies and characters, in that order, and notes what happens to them.
    pub(crate) fn simulate(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), PhysicsError> {
        let mut met = Vec::new();
        if !settings.physics.paused {
            for node in self.physics.walkers.keys().copied().collect::<Vec<_>>() {
                let touched =
                    self.physics
                        .walk(node, world, settings.physics.gravity.into(), seconds)?;
                met.extend(
                    touched
                        .into_iter()
                        .map(|(other, speed)| ([node, other], speed)),
                );
            }
            self.physics.watch_contacts();
            let before = self.physics.velocities()?;
            self.physics.advance(seconds, &settings.physics, world)?;
            let is_walker = |node: &NodeId| {
                self.physics
                    .walkers
                    .get(node)
                    .is_some_and(|walker| walker.place.is_some())
            };
            let walkers: Vec<NodeId> = self
                .physics
                .walkers
                .keys()
                .copied()
                .filter(is_walker)
                .collect();
            met.extend(
                self.physics
                    .take_impacts(&before)
                    .into_iter()
                    .filter(|(two, _)| !two.iter().any(|node| walkers.contains(node))),
            );
        }
        world.animate(seconds, settings, Some(&self.physics));

        let name = |node: NodeId| self.names.of(node).to_owned();
        let events = &mut self.progress.events;
        events.extend(met.into_iter().map(|([a, b], speed)| Event::Contact {
            entity: name(a),
            other: name(b),
            speed,
        }));
        for (&node, entity) in &mut self.entities {
            let Some((sides, within)) = &mut entity.trigger else {
                continue;
            };
            let mut now = if entity.is_absent {
                BTreeSet::new()
            } else {
                self.physics.within(*sides, &world.to_world(node))?
            };
            now.remove(&node);
            events.extend(within.difference(&now).map(|&other| Event::Exit {
                trigger: name(node),
                entity: name(other),
            }));
            events.extend(now.difference(within).map(|&other| Event::Enter {
                trigger: name(node),
                entity: name(other),
            }));
            *within = now;
        }
        events.extend(world.animation_events().iter().map(|own| Event::Animation {
            entity: name(own.node),
            name: own.name.clone(),
        }));
        Ok(())
    }

    /// Hides the model that the eye is within.
    pub(crate) fn clear_view(&mut self, world: &mut World) {
        let is_own = self.cameras.direction.fixed.is_none();
        let close = self
            .cameras
            .rig()
            .filter(|rig| is_own && rig.state.length < FIRST_PERSON)
            .and_then(|rig| rig.anchor);
        let close = close.filter(|node| self.physics.walkers.contains_key(node));
        for node in std::mem::replace(&mut self.within, close)
            .into_iter()
            .chain(close)
        {
            let entity = &self.entities[&node];
            world.set_hidden(
                node,
                Some(node) == close || entity.is_absent || entity.is_hidden,
            );
        }
    }

    /// What there is to hear. The cues are handed over.
    pub(crate) fn soundscape(
        &mut self,
        world: &World,
        settings: &PlayerSettings,
        ear: &Viewpoint,
    ) -> Soundscape {
        let present = self.entities.iter().filter(|(_, entity)| !entity.is_absent);
        let sources = present.filter_map(|(&node, entity)| {
            entity
                .audio
                .as_ref()
                .filter(|own| own.0.playing)
                .map(|own| (node, own))
        });
        let sources = sources.map(|(node, (source, starts))| {
            (
                Owner::Node(node, *starts),
                (source.clone(), world.to_world(node).translation),
            )
        });
        let music = self.progress.music.iter().map(|name| {
            let mut source = Source::default();
            source.sound = name.clone();
            source.bus = Bus::Music;
            source.spatial = false;
            (Owner::Music(self.tunes), (source, DVec3::ZERO))
        });
        let volume = world.scene().game.as_ref().map_or(0.0, |game| game.wind);
        let wind = (self.progress.has_begun && volume > 0.0).then(|| {
            (
                volume
                    * if world.is_indoors(ear.position, None) {
                        SHELTER
                    } else {
                        1.0
                    },
                world.climate.outdoors(settings).wind.length(),
            )
        });
        Soundscape {
            lasting: sources.chain(music).collect(),
            fade: self.progress.fade,
            cues: std::mem::take(&mut self.cues),
            wind,
            is_paused: self.interface.modal().is_some(),
        }
    }
}
