//! A game's input, which comes from devices, from the pointer or from a recording.

use std::collections::BTreeMap;
use std::path::Path;

use cookhouse_formats::game::Control;
use cookhouse_settings::PlayerSettings;
use glam::Vec2;

use super::Game;
use crate::GameError;
use crate::files::read_text;
use crate::input::{Command, HELD_THRESHOLD, Recorder, Replay, StepInput};
use crate::interface::MENU;

impl Game {
    /// Whether the game takes over the keyboard and the mouse. It does if it has a menu, which
    /// every game with a player or a camera rig has.
    pub fn takes_input(&self) -> bool {
        self.state().interface.find(MENU).is_ok()
    }

    /// Sets the value of a key, a button or an axis, from -1 to 1, or adds the movement of a
    /// relative control such as the mouse or its wheel, with up and right positive.
    pub fn set_control(&mut self, control: Control, value: f32, settings: &mut PlayerSettings) {
        let before = self.menu_action_values();
        self.devices
            .set(control, if value.is_finite() { value } else { 0.0 });
        let after = self.menu_action_values();
        let is_replayed = self.steps_to_replay().is_some();
        // The menu acts only when an action crosses `HELD_THRESHOLD`, and not while it is held.
        let [right, up, accept] = [0, 1, 2].map(|index| {
            if after[index] == before[index] || is_replayed {
                0.0
            } else {
                after[index]
            }
        });
        let interface = &mut self.state_mut().interface;
        interface.refresh(None, settings);
        let mut command = if right != 0.0 {
            interface.move_focus(Vec2::X * right, settings)
        } else if up != 0.0 {
            interface.move_focus(Vec2::NEG_Y * up, settings)
        } else {
            None
        };
        if command.is_none() && accept != 0.0 {
            command = interface.accept(settings);
        }
        self.commands.extend(command);
    }

    /// The actions that work a menu, each rounded to -1, 0 or 1.
    fn menu_action_values(&self) -> [f32; 3] {
        ["focus_x", "focus_y", "accept"].map(|action| {
            (self.devices.current_value(action) / HELD_THRESHOLD)
                .trunc()
                .clamp(-1.0, 1.0)
        })
    }

    /// Releases every control, as when the window loses the focus.
    pub fn release_controls(&mut self) {
        self.devices.release_all();
    }

    /// Sets the pointer's position in pixels, and whether its button is down.
    pub fn point(&mut self, pixel: Vec2, is_down: bool, settings: &mut PlayerSettings) {
        if self.steps_to_replay().is_none() {
            let command = self.state_mut().interface.point(pixel, is_down, settings);
            self.commands.extend(command);
        }
    }

    /// Reads input from a recording until the recording ends. A recording's step numbers are the
    /// game's, so a loaded game continues from the matching step.
    pub fn replay(&mut self, path: &Path) -> Result<(), GameError> {
        let text = read_text(path)?;
        let parsed = Replay::parse(&text, &self.devices.actions, self.steps())
            .or_else(|_| Replay::parse(&text, &self.possible_actions(), self.steps()));
        self.replay = Some(parsed.map_err(|error| GameError::in_file(path, error))?);
        Ok(())
    }

    /// The number of steps that are left in the recording being replayed, if there are any.
    pub fn steps_to_replay(&self) -> Option<u64> {
        self.replay
            .as_ref()
            .map(Replay::remaining_steps)
            .filter(|&remaining_steps| remaining_steps > 0)
    }

    /// The seconds that must pass for the replay to reach its end.
    pub fn seconds_to_replay(&self, settings: &PlayerSettings) -> Option<f64> {
        self.steps_to_replay().map(|steps| {
            steps as f64 / f64::from(settings.physics.steps_per_second) - self.accumulator
        })
    }

    /// Starts to record each step's input.
    pub fn record(&mut self, settings: &PlayerSettings) {
        self.recorder = Some(Recorder::new(
            self.steps(),
            settings.physics.steps_per_second,
        ));
    }

    /// The input recorded so far, as text that [`Self::replay`] can read.
    pub fn recording(&self) -> Option<String> {
        self.recorder.as_ref().map(Recorder::text)
    }

    /// The input of the next step, from the replay if one is running, and else from the devices and
    /// the interface.
    pub(super) fn next_input(&mut self, settings: &PlayerSettings) -> StepInput {
        let seconds = 1.0 / f64::from(settings.physics.steps_per_second);
        // The mouse's movement is divided among the steps that are still due in this frame. The
        // small term keeps a rounding error from counting as a step.
        let steps_due = (self.accumulator / seconds - 1e-6).ceil().max(1.0);
        let actions =
            self.devices
                .sample_actions(&settings.input, seconds as f32, steps_due as f32);
        let mut input = match &mut self.replay {
            Some(replay) if replay.remaining_steps() > 0 => replay.next(),
            _ => self.live_input(actions),
        };
        let mut internal = std::mem::take(&mut self.internal_commands);
        internal.retain(|command| !input.commands.contains(command));
        input.commands.splice(..0, internal);
        input
    }

    /// Collects the actions that have changed and the interface's commands. Settings that the
    /// commands change become preferences.
    fn live_input(&mut self, mut actions: BTreeMap<String, f32>) -> StepInput {
        actions.retain(|name, value| self.state().action(name) != *value);
        let commands = std::mem::take(&mut self.commands);
        let mut chosen = Vec::new();
        for command in &commands {
            if let Command::Set(key, value) = command {
                chosen.push((key.clone(), value.clone()));
            }
        }
        self.prefer(chosen);
        StepInput { actions, commands }
    }
}
