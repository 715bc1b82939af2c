//! What a game is told: by devices, by the pointer, or by a recording.

use std::path::Path;

use cookhouse_formats::game::Control;
use cookhouse_formats::settings::PlayerSettings;
use glam::Vec2;

use super::Game;
use crate::GameError;
use crate::files::read_text;
use crate::input::{Command, HELD, Recorder, Replay, Turn};
use crate::interface::MENU;

impl Game {
    /// Whether it has a menu, as one with a player or a rig does. The keys and the mouse are then its own.
    pub fn takes_input(&self) -> bool {
        self.stage().interface.find(MENU).is_ok()
    }

    /// Says where a key, a button or an axis stands, from -1 to 1, or how far a relative one has moved, with up and
    /// right positive.
    pub fn set_control(&mut self, control: Control, value: f32, settings: &mut PlayerSettings) {
        let levels = |game: &Self| {
            ["focus_x", "focus_y", "accept"]
                .map(|name| game.devices.now(name))
                .map(|own| (own / HELD).trunc().clamp(-1.0, 1.0))
        };
        let before = levels(self);
        self.devices
            .set(control, if value.is_finite() { value } else { 0.0 });
        let now = levels(self);
        let is_replayed = self.steps_to_replay().is_some();
        let [right, up, accepts] = [0, 1, 2].map(|own| {
            if now[own] == before[own] || is_replayed {
                0.0
            } else {
                now[own]
            }
        });
        let interface = &mut self.stage_mut().interface;
        interface.refresh(None, settings);
        let steered = [Vec2::X * right, Vec2::NEG_Y * up]
            .into_iter()
            .find(|way| *way != Vec2::ZERO)
            .and_then(|way| interface.steer(way, settings));
        let command = steered.or_else(|| (accepts != 0.0).then(|| interface.accept(settings))?);
        self.commands.extend(command);
    }

    /// Lets go of every control, as when the window loses the focus.
    pub fn release_controls(&mut self) {
        self.devices.release_all();
    }

    /// Says at which pixel the pointer is, and whether its button is down.
    pub fn point(&mut self, pixel: Vec2, is_down: bool, settings: &mut PlayerSettings) {
        if self.steps_to_replay().is_none() {
            let command = self.stage_mut().interface.point(pixel, is_down, settings);
            self.commands.extend(command);
        }
    }

    /// Takes its input from a recording until that ends. Its steps count as the game's do, so a loaded game goes on
    /// from the middle of it.
    pub fn replay(&mut self, path: &Path) -> Result<(), GameError> {
        let parsed = Replay::parse(&read_text(path)?, &self.devices.actions, self.steps());
        self.replay = Some(parsed.map_err(|why| GameError::in_file(path, why))?);
        Ok(())
    }

    /// The steps that a recording has yet to give, while it has any.
    pub fn steps_to_replay(&self) -> Option<u64> {
        self.replay
            .as_ref()
            .map(Replay::left)
            .filter(|&left| left > 0)
    }

    /// The seconds that must pass for it to give the last of those.
    pub fn seconds_to_replay(&self, settings: &PlayerSettings) -> Option<f64> {
        self.steps_to_replay()
            .map(|steps| steps as f64 / f64::from(settings.physics.steps_per_second) - self.owed)
    }

    /// Starts to record what each step is told.
    pub fn record(&mut self, settings: &PlayerSettings) {
        self.recorder = Some(Recorder::new(
            self.steps(),
            settings.physics.steps_per_second,
        ));
    }

    /// What it has recorded, as [`Self::replay`] reads it.
    pub fn recording(&self) -> Option<String> {
        self.recorder.as_ref().map(Recorder::text)
    }

    pub(super) fn next_turn(&mut self, settings: &PlayerSettings) -> Turn {
        let seconds = 1.0 / f64::from(settings.physics.steps_per_second);
        let mut actions = self.devices.take(
            &settings.input,
            seconds as f32,
            (self.owed / seconds - 1e-6).ceil().max(1.0) as f32,
        );
        let mut turn = match self.replay.as_mut().filter(|replay| replay.left() > 0) {
            Some(replay) => replay.next(),
            None => {
                actions.retain(|name, value| self.stage().action(name) != *value);
                let commands = std::mem::take(&mut self.commands);
                let chosen = commands.iter().filter_map(|own| {
                    if let Command::Set(key, value) = own {
                        Some((key.clone(), value.clone()))
                    } else {
                        None
                    }
                });
                self.prefer(chosen.collect());
                Turn { actions, commands }
            }
        };
        let own = std::mem::take(&mut self.own_commands)
            .into_iter()
            .filter(|own| !turn.commands.contains(own));
        turn.commands.splice(..0, own.collect::<Vec<_>>());
        turn
    }
}
