//! A running game: its state, and its public interface.

mod checkpoint;
mod controls;
mod preferences;
mod presentation;
mod reload;
mod save_load;
mod settings_file;
mod slots;
mod spawning;
mod step;

use std::collections::BTreeMap;
use std::time::Duration;

use cookhouse_formats::game::default_actions;
use cookhouse_formats::pack::{Library, Pack, Scene};
use cookhouse_settings::Preferences;
use cookhouse_world::{NodeId, ScenePart, WeatherEvent, World};

use self::checkpoint::Checkpoint;
use self::slots::SlotBudget;
use crate::audio::Mixer;
use crate::entities::GameNames;
use crate::game_state::GameState;
use crate::input::{Command, Devices, Recorder, Replay};
use crate::interface::Area;
use crate::saves::Sections;
use crate::scripts::Scripts;
use crate::{Event, GameError, Physics, UserFolders};

/// The name of the save slot that the buttons `save` and `load` use.
const QUICK_SLOT: &str = "quick";

/// Why `Game::state` can be unwrapped anywhere but in `run_scripts`.
const STATE_IS_PRESENT: &str = "scripts have given it back";

/// The events and output of the last [`Game::advance`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The events, in the order in which scripts receive them.
    pub events: Vec<Event>,
    /// The lightning and thunder of all its steps.
    pub weather: Vec<WeatherEvent>,
    /// The lines that scripts have printed.
    pub lines: Vec<String>,
    /// The time that was spent on streaming in collision.
    pub streaming: Duration,
}

/// A scene's entities, input, cameras, sound, interface, saved games and scripts.
pub struct Game {
    /// This is `None` only while the scripts' host owns it.
    state: Option<Box<GameState>>,
    /// An empty world, which is swapped for the caller's world while the script host owns the real
    /// one.
    placeholder_world: Option<Box<World>>,
    scripts: Scripts,
    /// The packs that the game started with.
    library: Library,
    mixer: Option<Mixer>,
    devices: Devices,
    /// The interface's commands since the last step.
    commands: Vec<Command>,
    /// Commands that the game issues itself, such as closing the menu after a load.
    internal_commands: Vec<Command>,
    replay: Option<Replay>,
    recorder: Option<Recorder>,
    /// The clock's time minus the time at the end of the last step, in seconds. A step is taken as
    /// soon as it begins, so between calls this is 0, or negative by less than a step.
    accumulator: f64,
    /// The duration of the last step. Its value before the first step is only a placeholder.
    step_seconds: f64,
    checkpoint: Option<Checkpoint>,
    /// Sections of the loaded save that this game does not recognise. They are written back
    /// unchanged.
    unknown_sections: Sections,
    folders: Option<UserFolders>,
    /// This is `None` if the user's file cannot be read, so that it is not written over.
    preferences: Option<Preferences>,
    /// The text of each saved game that is kept in memory, by its slot's name. Saves go here if
    /// there is no folder for them, and during a replay.
    slots: BTreeMap<String, String>,
    slot_budget: SlotBudget,
    report: Report,
    faults: Vec<String>,
    has_quit: bool,
}

impl Game {
    /// Creates the game of a world that was made from `pack`, with what has been spawned into it.
    pub fn new(pack: &Pack, world: &mut World) -> Result<Self, GameError> {
        Self::with_physics(pack, Physics::new(pack, world)?, world)
    }

    /// Like [`Self::new`], for a world whose physics is running already.
    pub fn with_physics(
        pack: &Pack,
        physics: Physics,
        world: &mut World,
    ) -> Result<Self, GameError> {
        let main = ScenePart::main(pack);
        let mut actions = default_actions();
        if let Some(rules) = main.game() {
            actions.extend(rules.actions.clone());
        }
        let action_names = actions.keys().cloned().collect();
        let mut state = Box::new(GameState::new(pack, world, physics, action_names)?);
        // A step of no time places the cameras for the first frame. Clearing each rig's pivot, the
        // point that lags behind what it follows, then makes the first real step start without lag.
        state.cameras.step(world, &state.physics, 0.0);
        for rig in state.cameras.rigs.values_mut() {
            rig.state.pivot = None;
        }
        state.hide_first_person_model(world);
        let mut scripts = Scripts::default();
        let names = &state.names;
        scripts.add_part(&main, None, GameNames { names, world });
        let mut game = Self {
            state: Some(state),
            placeholder_world: Some(World::new(Scene::default(), Vec::new()).into()),
            scripts,
            library: pack.library().clone(),
            mixer: None,
            devices: Devices::new(actions),
            commands: Vec::new(),
            internal_commands: Vec::new(),
            replay: None,
            recorder: None,
            accumulator: 0.0,
            step_seconds: 1.0,
            checkpoint: None,
            unknown_sections: Sections::new(),
            folders: None,
            preferences: None,
            slots: BTreeMap::new(),
            slot_budget: SlotBudget::default(),
            report: Report::default(),
            faults: Vec::new(),
            has_quit: false,
        };
        game.sync_parts(world);
        Ok(game)
    }

    fn state(&self) -> &GameState {
        self.state.as_deref().expect(STATE_IS_PRESENT)
    }

    fn state_mut(&mut self) -> &mut GameState {
        self.state.as_deref_mut().expect(STATE_IS_PRESENT)
    }

    /// The game's physics simulation.
    pub fn physics(&self) -> &Physics {
        &self.state().physics
    }

    /// Sets the number of physics threads. It takes effect when the simulation next restarts, which
    /// is at the first step and then every 600 steps. Results do not depend on it.
    pub fn set_threads(&mut self, threads: u32) {
        self.state_mut().physics.set_threads(threads);
    }

    /// The node of the entity that scripts know by this name, while it is in the game.
    /// [`World::find`] also follows paths.
    pub fn entity(&self, name: &str) -> Option<NodeId> {
        let node = self.state().names.get(name)?;
        (!self.state().is_out_of_game(node)).then_some(node)
    }

    /// The number of steps that the game has taken.
    pub fn steps(&self) -> u64 {
        self.state().session.steps
    }

    /// Whether the interface shows an element that pauses the game.
    pub fn is_paused(&self) -> bool {
        self.state().interface.modal().is_some()
    }

    /// Whether a button or a script has asked to quit.
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// The events and output of the last [`Self::advance`].
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Returns the non-fatal errors since the last call, such as a script's error with its line.
    pub fn take_faults(&mut self) -> Vec<String> {
        let mut file_faults = self.state_mut().physics.take_faults();
        if let Some(mixer) = &mut self.mixer {
            file_faults.extend(mixer.take_faults());
        }
        let mut faults: Vec<String> = file_faults.iter().map(ToString::to_string).collect();
        faults.append(&mut self.scripts.faults);
        faults.append(&mut self.faults);
        faults
    }

    /// An element's area in pixels and its text, if it is visible, as of the last [`Self::draw`].
    pub fn element(&self, name: &str) -> Option<(Area, Option<&str>)> {
        let interface = &self.state().interface;
        interface
            .find(name)
            .ok()
            .filter(|&index| interface.is_visible(index))
            .map(|index| (interface.area(index), interface.text(index)))
    }

    /// The text of the control that has the focus.
    pub fn focus(&self) -> Option<&str> {
        self.state().interface.focused()
    }
}
