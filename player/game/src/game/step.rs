//! The fixed-step loop, and the order of the work within a step.
//!
//! The simulation runs ahead of the clock: a step is taken as soon as the clock passes its start,
//! and frames are interpolated within it. So `Game::accumulator`, the clock's time minus the
//! simulation's, is zero or negative between calls.

use std::time::Instant;

use cookhouse_settings::{PlayerSettings, Settings};
use cookhouse_world::World;

use super::{Game, QUICK_SLOT, Report, STATE_IS_PRESENT};
use crate::game_state::Request;
use crate::input::{Command, StepInput};
use crate::interface::MENU;
use crate::physics::MAX_ADVANCE_SECONDS;
use crate::scripts::ScriptHost;
use crate::{Event, GameError};

/// Keeps rounding errors in a sum of frame times from causing an extra step.
const STEP_TOLERANCE_SECONDS: f64 = 1e-9;

impl Game {
    /// Advances the clock by `seconds`, runs each fixed step that begins in that time, and
    /// interpolates the world between the last two steps. One call catches up on at most a quarter
    /// of a second.
    pub fn advance(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        self.report = Report::default();
        self.accumulator += seconds.clamp(0.0, MAX_ADVANCE_SECONDS);
        while self.accumulator > STEP_TOLERANCE_SECONDS && !self.has_quit {
            let is_replayed = self.steps_to_replay().is_some();
            let input = self.next_input(settings);
            if let Some(recorder) = &mut self.recorder {
                recorder.record_step(&input);
            }
            self.step(input, world, settings)?;
            self.accumulator -= self.step_seconds;
            self.process_requests(is_replayed, world, settings);
        }
        let simulated_seconds = if self.is_paused() {
            0.0
        } else {
            self.step_seconds
        };
        world.interpolate_step(self.interpolation_alpha(), simulated_seconds);
        Ok(())
    }

    /// How far the clock is through the last step, from 0 to 1. The accumulator is minus one step
    /// at that step's start, and 0 at its end.
    pub(super) fn interpolation_alpha(&self) -> f64 {
        (1.0 + self.accumulator / self.step_seconds).clamp(0.0, 1.0)
    }

    /// Runs one fixed step. During a pause, only the interface's commands and the scripts' event
    /// handlers run.
    pub(super) fn step(
        &mut self,
        input: StepInput,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        world.begin_step();
        // The program may have moved nodes since the last step. Their bodies must follow before a
        // checkpoint stores them.
        self.state_mut().physics.sync_static_bodies(world)?;
        self.record_checkpoint_and_input(&input, world, settings)?;
        let was_paused = self.is_paused();
        self.state_mut().session.begin_step(input.actions);
        self.run_commands(input.commands, settings);
        self.step_seconds = 1.0 / f64::from(settings.physics.steps_per_second);

        // These are freed after this step, whose scripts get the last events that name them.
        let destroyed = self.state().instances_to_free(world);

        // The step that ends a pause still counts as paused, so the key that ends it does nothing
        // else.
        if was_paused || self.is_paused() {
            self.state_mut().cameras.freeze_interpolation();
            // A restart leaves the dynamic bodies out until the cells around them are confirmed.
            if world.cells().is_some() {
                self.stream_surroundings(world, settings)?;
            }
            self.run_scripts(None, world, settings);
        } else {
            self.simulate(self.step_seconds, world, settings)?;
        }
        self.state_mut().despawn(&destroyed, world)?;
        self.sync_parts(world);
        Ok(())
    }

    /// Toggles the menu if its action was pressed, and carries out the interface's commands.
    fn run_commands(&mut self, commands: Vec<Command>, settings: &mut PlayerSettings) {
        let state = self.state.as_deref_mut().expect(STATE_IS_PRESENT);
        let menu = state.interface.find(MENU).ok();
        if let Some(menu) = menu
            && state.pressed("menu")
        {
            state
                .interface
                .show(menu, !state.interface.is_visible(menu));
        }
        for command in commands {
            match command {
                // The error is ignored, as the interface and the parser of recordings have already
                // checked the value.
                Command::Set(key, value) => _ = settings.set(&key, &value),
                Command::Press(name) => {
                    match name.as_str() {
                        "resume" => {
                            if let Some(menu) = menu {
                                state.interface.show(menu, false);
                            }
                        }
                        "save" => state.requests.push(Request::Save(QUICK_SLOT.into())),
                        "load" => state.requests.push(Request::Load(QUICK_SLOT.into())),
                        "quit" => state.requests.push(Request::Quit),
                        _ => {}
                    }
                    self.report.events.push(Event::Press { name: name.clone() });
                    state.session.events.push(Event::Press { name });
                }
            }
        }
    }

    /// The part of a step that a pause skips.
    fn simulate(
        &mut self,
        seconds: f64,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let state = self.state.as_deref_mut().expect(STATE_IS_PRESENT);
        // The events that are pending now have been reported already. Only those that the weather
        // adds are new.
        let first_unreported_event = state.session.events.len();
        state.advance_clock(seconds, world, settings);
        // Advancing the clock has moved the nodes that follow paths, so their bodies must follow
        // too.
        state.physics.sync_static_bodies(world)?;
        self.report
            .events
            .extend_from_slice(&state.session.events[first_unreported_event..]);
        self.report.weather.extend(world.climate.events());
        state.apply_player_input(world, seconds);
        // Collision is streamed before the scripts run, for their ray casts, and again afterwards,
        // for any entities that they have moved.
        self.stream_surroundings(world, settings)?;
        let has_scripts = self.run_scripts(Some(seconds), world, settings);
        if has_scripts {
            self.stream_surroundings(world, settings)?;
        }
        let state = self.state.as_deref_mut().expect(STATE_IS_PRESENT);
        state.simulate(seconds, world, settings)?;
        // `run_scripts` has emptied the queue, so all of these events are new.
        self.report.events.extend_from_slice(&state.session.events);
        state.cameras.step(world, &state.physics, seconds);
        state.hide_first_person_model(world);
        Ok(())
    }

    /// Streams in the cells and the collision around the player, as each step does. Call it for a
    /// scene with cells that is drawn before its first step.
    pub fn stream_surroundings(
        &mut self,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), GameError> {
        let began = Instant::now();
        self.state_mut().stream_surroundings(world, settings)?;
        self.sync_parts(world);
        self.report.streaming += began.elapsed();
        Ok(())
    }

    /// Gives the scripts the pending events, and `seconds` unless the game is paused. Returns false
    /// if the game has no scripts, in which case the events are dropped.
    fn run_scripts(
        &mut self,
        seconds: Option<f64>,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> bool {
        let events = std::mem::take(&mut self.state_mut().session.events);
        if self.scripts.is_empty() {
            return false;
        }
        // The sandbox must own the data that scripts access, so the state and the world move into
        // it and back.
        let state = self.state.take().expect(STATE_IS_PRESENT);
        let mut boxed_world = self.placeholder_world.take().expect(STATE_IS_PRESENT);
        std::mem::swap(world, &mut boxed_world);
        let host = ScriptHost::new(state, boxed_world, settings.clone());
        let mut host = self.scripts.run(host, &events, seconds);
        std::mem::swap(world, &mut host.world);
        self.state = Some(host.state);
        self.placeholder_world = Some(host.world);
        *settings = host.settings;
        true
    }
}
