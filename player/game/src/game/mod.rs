//! A game in play: the fixed-step loop, and all that goes into it and comes out.

mod controls;
mod keeping;
mod settings_file;
mod slots;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use cookhouse_formats::game::{Preferences, Sound, default_actions};
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::{Body, Scene};
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_world::{NodeId, Viewpoint, WeatherEvent, World};
use glam::DAffine3;

use self::keeping::Checkpoint;
use self::slots::SlotBudget;
use crate::audio::{Mixer, Output};
use crate::input::{Command, Devices, Recorder, Replay, Turn};
use crate::interface::{Area, MENU};
use crate::physics::LONGEST_ADVANCE;
use crate::saves::Sections;
use crate::scripts::{Lent, Scripts};
use crate::stage::{Event, Request, Stage};
use crate::{GameError, Physics, UserFolders};

/// The slot that the buttons `save` and `load` use.
const QUICK: &str = "quick";

/// What the last [`Game::advance`] has brought.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// In the order that scripts are told of them.
    pub events: Vec<Event>,
    /// The lightning and thunder of all its steps.
    pub weather: Vec<WeatherEvent>,
    /// What scripts have printed.
    pub lines: Vec<String>,
    /// The time that it spent on bringing in collision.
    pub streaming: Duration,
}

/// A scene's entities, input, cameras, sound, interface, saved games and scripts.
pub struct Game {
    /// Absent only while scripts have it.
    stage: Option<Box<Stage>>,
    /// Stands in for the world while scripts have that.
    spare: Option<Box<World>>,
    scripts: Scripts,
    sounds: Vec<(Sound, Artefact)>,
    mixer: Option<Mixer>,
    devices: Devices,
    /// What the interface has asked for since the last step, and what the game asks of itself.
    commands: Vec<Command>,
    own_commands: Vec<Command>,
    replay: Option<Replay>,
    recorder: Option<Recorder>,
    /// The seconds by which the clock is ahead of the last step: 0, or less than that by under a step.
    owed: f64,
    step_seconds: f64,
    checkpoint: Option<Checkpoint>,
    /// Sections of the loaded game that nothing here reads. They are saved again as they are.
    orphans: Sections,
    folders: Option<UserFolders>,
    /// Absent if the user's file cannot be read, so that it is not written over.
    preferences: Option<Preferences>,
    /// The slots that have been saved without a folder, or in a replay.
    slots: BTreeMap<String, String>,
    slot_budget: SlotBudget,
    report: Report,
    faults: Vec<String>,
    has_quit: bool,
}

impl Game {
    /// For a world that has just been made from `pack`.
    pub fn new(pack: &Pack, world: &mut World) -> Result<Self, GameError> {
        let rules = pack
            .manifest()
            .scene
            .game
            .as_deref()
            .cloned()
            .unwrap_or_default();
        let mut actions = default_actions();
        actions.extend(rules.actions);
        let mut stage = Box::new(Stage::new(pack, world, actions.keys().cloned().collect())?);
        stage.cameras.step(world, &stage.physics, 0.0);
        for rig in stage.cameras.rigs.values_mut() {
            rig.state.pivot = None;
        }
        stage.clear_view(world);
        Ok(Self {
            stage: Some(stage),
            spare: Some(World::new(Scene::default(), Vec::new()).into()),
            scripts: Scripts::new(&rules.scripts),
            sounds: pack.sounds()?,
            mixer: None,
            devices: Devices::new(actions),
            commands: Vec::new(),
            own_commands: Vec::new(),
            replay: None,
            recorder: None,
            owed: 0.0,
            step_seconds: 1.0,
            checkpoint: None,
            orphans: Sections::new(),
            folders: None,
            preferences: None,
            slots: BTreeMap::new(),
            slot_budget: SlotBudget::default(),
            report: Report::default(),
            faults: Vec::new(),
            has_quit: false,
        })
    }

    /// Takes the place of the game of an earlier cook of the same scene. The player and the cameras stay where they
    /// are, and so do the user's bindings and the sound's way out. All else starts again.
    pub fn take_over(
        &mut self,
        mut old: Self,
        old_world: &World,
        world: &mut World,
    ) -> Result<(), GameError> {
        if let Some((before, now)) = old.stage().player().zip(self.stage().player()) {
            let turn = Body::split(&old_world.to_world(before)).0;
            let place = old_world.to_world(before).translation;
            let stretch = DAffine3::from_mat3(Body::split(&world.to_world(now)).1);
            self.stage_mut().teleport(
                now,
                DAffine3::from_rotation_translation(turn, place) * stretch,
                world,
            )?;
        }
        let stage = self.stage_mut();
        for (&node, rig) in &mut stage.cameras.rigs {
            let before = old
                .stage()
                .names
                .get(stage.names.of(node))
                .and_then(|own| old.stage().cameras.rigs.get(&own));
            if let Some(before) = before {
                (rig.state.yaw, rig.state.pitch) = (before.state.yaw, before.state.pitch)
            }
        }
        let known = old
            .preferences
            .iter()
            .flat_map(|own| own.actions.clone())
            .filter(|(name, _)| self.devices.actions.contains_key(name));
        self.devices.actions.extend(known.collect::<Vec<_>>());
        self.folders = old.folders.take();
        self.preferences = old.preferences.take();
        self.slots = std::mem::take(&mut old.slots);
        old.mixer
            .take()
            .map(|mixer| mixer.output())
            .map_or(Ok(()), |output| self.listen(output))
    }

    fn stage(&self) -> &Stage {
        self.stage.as_deref().expect("scripts have given it back")
    }

    fn stage_mut(&mut self) -> &mut Stage {
        self.stage
            .as_deref_mut()
            .expect("scripts have given it back")
    }

    /// Its simulation.
    pub fn physics(&self) -> &Physics {
        &self.stage().physics
    }

    /// Steps the physics on so many threads, from the game's start or within ten seconds. No result depends on it.
    pub fn set_threads(&mut self, threads: u32) {
        self.stage_mut().physics.set_threads(threads);
    }

    /// The node of the entity that scripts know by this name, while it is in the game.
    pub fn entity(&self, name: &str) -> Option<NodeId> {
        self.stage().names.get(name).filter(|node| {
            self.stage()
                .entities
                .get(node)
                .is_none_or(|own| !own.is_absent)
        })
    }

    /// The steps that it has taken.
    pub fn steps(&self) -> u64 {
        self.stage().progress.steps
    }

    /// Whether an element that pauses it shows.
    pub fn is_paused(&self) -> bool {
        self.stage().interface.modal().is_some()
    }

    /// Whether a button or a script has asked to quit.
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// What the last [`Self::advance`] has brought.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// What has gone wrong since the last call without ending the game, such as a script's error with its line.
    pub fn take_faults(&mut self) -> Vec<String> {
        let files = self
            .stage_mut()
            .physics
            .take_faults()
            .into_iter()
            .chain(self.mixer.iter_mut().flat_map(Mixer::take_faults));
        files
            .map(|fault| fault.to_string())
            .chain(self.scripts.faults.drain(..))
            .chain(self.faults.drain(..))
            .collect()
    }

    /// An element's place in pixels and its text, if it shows, as of the last [`Self::draw`].
    pub fn element(&self, name: &str) -> Option<(Area, Option<&str>)> {
        let interface = &self.stage().interface;
        interface
            .find(name)
            .ok()
            .filter(|&index| interface.shows(index))
            .map(|index| (interface.area(index), interface.text(index)))
    }

    /// The text of the control that has the focus.
    pub fn focus(&self) -> Option<&str> {
        self.stage().interface.focused()
    }

    /// Lets time pass. It takes each fixed step that begins within that, and leaves the world showing the moment
    /// between the last two. A quarter of a second is the most that one call catches up on.
    pub fn advance(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        self.report = Report::default();
        self.owed += seconds.clamp(0.0, LONGEST_ADVANCE);
        // Sums of frame times pass the step that they make up by a rounding error.
        while self.owed > 1e-9 && !self.has_quit {
            let is_replayed = self.steps_to_replay().is_some();
            let turn = self.next_turn(settings);
            for recorder in self.recorder.iter_mut() {
                recorder.note(&turn);
            }
            self.step(turn, world, settings)?;
            self.owed -= self.step_seconds;
            self.serve(is_replayed, world, settings);
        }
        world.show_between(
            self.share(),
            if self.is_paused() {
                0.0
            } else {
                self.step_seconds
            },
        );
        Ok(())
    }

    /// How far the clock is through the last step.
    fn share(&self) -> f64 {
        (1.0 + self.owed / self.step_seconds).clamp(0.0, 1.0)
    }

    fn step(
        &mut self,
        turn: Turn,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        world.begin_step();
        self.stage_mut().physics.follow_static_nodes(world)?;
        self.keep_trail(&turn, world, settings)?;
        let was_paused = self.is_paused();
        let stage = self
            .stage
            .as_deref_mut()
            .expect("scripts have given it back");
        let progress = &mut stage.progress;
        progress.actions[1] = progress.actions[0].clone();
        progress.actions[0].extend(turn.actions);
        progress.actions[0].retain(|_, value| *value != 0.0);
        (progress.steps, progress.has_begun) = (
            progress.steps + 1,
            progress.has_begun || !progress.actions[0].is_empty(),
        );
        let menu = stage.interface.find(MENU).ok();
        if let Some(menu) = menu.filter(|_| stage.pressed("menu")) {
            stage.interface.show(menu, !stage.interface.shows(menu));
        }
        for command in turn.commands {
            match command {
                Command::Set(key, value) => _ = settings.set(&key, &value),
                Command::Press(name) => {
                    match name.as_str() {
                        "resume" => menu
                            .into_iter()
                            .for_each(|menu| stage.interface.show(menu, false)),
                        "save" => stage.requests.push(Request::Save(QUICK.into())),
                        "load" => stage.requests.push(Request::Load(QUICK.into())),
                        "quit" => stage.requests.push(Request::Quit),
                        _ => {}
                    }
                    self.report.events.push(Event::Press { name: name.clone() });
                    stage.progress.events.push(Event::Press { name });
                }
            }
        }

        // The step that ends a pause is still one, so the key that ends it does nothing else.
        self.step_seconds = 1.0 / f64::from(settings.physics.steps_per_second);
        let Some(seconds) =
            (!was_paused && stage.interface.modal().is_none()).then_some(self.step_seconds)
        else {
            stage.cameras.hold();
            self.run_scripts(None, world, settings);
            return Ok(());
        };
        let told = stage.progress.events.len();
        stage.pass_time(seconds, world, settings);
        stage.physics.follow_static_nodes(world)?;
        self.report
            .events
            .extend_from_slice(&stage.progress.events[told..]);
        self.report.weather.extend(world.climate.events());
        stage.steer(world, seconds);
        // Scripts' rays meet the ground that is there, and what they move has its own by the time that it falls.
        self.stream(world, settings)?;
        if self.run_scripts(Some(seconds), world, settings) {
            self.stream(world, settings)?;
        }
        let stage = self
            .stage
            .as_deref_mut()
            .expect("scripts have given it back");
        stage.simulate(seconds, world, settings)?;
        self.report.events.extend_from_slice(&stage.progress.events);
        stage.cameras.step(world, &stage.physics, seconds);
        stage.clear_view(world);
        Ok(())
    }

    fn stream(&mut self, world: &World, settings: &PlayerSettings) -> Result<(), GameError> {
        let began = Instant::now();
        self.stage_mut().stream(world, settings)?;
        self.report.streaming += began.elapsed();
        Ok(())
    }

    /// Returns whether there are any.
    fn run_scripts(
        &mut self,
        seconds: Option<f64>,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> bool {
        let events = std::mem::take(&mut self.stage_mut().progress.events);
        if self.scripts.is_empty() {
            return false;
        }
        let (stage, mut lent) = self
            .stage
            .take()
            .zip(self.spare.take())
            .expect("scripts have given them back");
        std::mem::swap(world, &mut lent);
        let mut lent = self
            .scripts
            .run(Lent::new(stage, lent, settings.clone()), &events, seconds);
        std::mem::swap(world, &mut lent.world);
        self.stage = Some(lent.stage);
        self.spare = Some(lent.world);
        *settings = lent.settings;
        true
    }

    /// What is seen, unless the scene's cameras are left to the player.
    pub fn view(&self, world: &World) -> Option<Viewpoint> {
        self.stage().cameras.view(world, self.share())
    }

    /// Gives the world the quads of the labels and the interface, for a picture of `size` from `view`.
    pub fn draw(
        &mut self,
        size: [u32; 2],
        view: &Viewpoint,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) {
        let stage = self.stage_mut();
        let mut quads = Vec::new();
        let shown = stage
            .entities
            .iter()
            .filter(|(node, _)| !world.is_hidden(**node));
        let mut labels: Vec<_> = shown
            .filter_map(|(&node, entity)| Some((entity.label.as_ref()?, world.to_world(node))))
            .collect();
        labels.sort_by(|a, b| {
            b.1.translation
                .distance(view.position)
                .total_cmp(&a.1.translation.distance(view.position))
        });
        for (label, to_world) in labels.iter() {
            stage
                .interface
                .draw_label(label, to_world, view, &mut quads)
        }
        stage.interface.refresh(Some(size), settings);
        stage.interface.draw(&mut quads);
        world.quads = quads;
    }

    /// Starts the mixer. Until then the game is silent.
    pub fn listen(&mut self, output: Output) -> Result<(), GameError> {
        self.mixer = Some(Mixer::open(
            output,
            self.stage().sound_names.clone(),
            self.sounds.clone(),
        )?);
        Ok(())
    }

    /// Plays what is heard from `ear`, after `seconds` have passed. Call it after each [`Self::advance`].
    pub fn hear(
        &mut self,
        seconds: f64,
        ear: &Viewpoint,
        world: &World,
        settings: &PlayerSettings,
    ) {
        let stage = self
            .stage
            .as_deref_mut()
            .expect("scripts have given it back");
        match &mut self.mixer {
            Some(mixer) => mixer.hear(
                stage.soundscape(world, settings, ear),
                ear,
                &settings.audio,
                seconds.clamp(0.0, LONGEST_ADVANCE),
            ),
            None => stage.cues.clear(),
        }
    }

    /// What has been mixed offline since the last call: left and right in turn, at [`OFFLINE_RATE`](crate::OFFLINE_RATE).
    pub fn take_samples(&mut self) -> Vec<f32> {
        self.mixer
            .as_mut()
            .map_or(Vec::new(), |mixer| std::mem::take(&mut mixer.samples))
    }
}
