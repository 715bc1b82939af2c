//! Saves and loads a game.
//!
//! Jolt cannot export its cached contacts, which affect every later step. So the simulation
//! restarts from the bodies' states every 600 steps, and the game's state at that moment is kept as
//! a checkpoint. Besides the current state, which is stored in named sections, a saved game stores
//! the last checkpoint and the input since then, together called its trail. Loading replays the
//! trail. If the replay reproduces the saved state, the game continues bit for bit. If it does not,
//! as when the scene has changed, the game continues from the saved sections.

use std::path::{Path, PathBuf};

use cookhouse_settings::PlayerSettings;
use cookhouse_world::World;

use super::checkpoint::Checkpoint;
use super::slots::Admission;
use super::{Game, QUICK_SLOT};
use crate::files::{MAX_FILE_BYTES, read_text, write_atomically};
use crate::game_state::Request;
use crate::input::{Command, StepInput};
use crate::interface::MENU;
use crate::saves::{SaveFile, Sections, Snapshot, Trail};
use crate::{GameError, scripts};

/// The steps from one checkpoint to the next.
const CHECKPOINT_STEPS: u64 = 600;

/// A checkpoint that has been read from a saved game, and not applied yet.
struct SavedCheckpoint {
    state: Snapshot,
    /// The states of the main scene's scripts.
    main_scripts: Vec<scripts::ScriptSnapshot>,
    /// The sections of the spawned instances' scripts.
    spawned_scripts: Sections,
}

impl Game {
    /// Runs before a step. Takes a checkpoint and restarts the simulation when that is due, and
    /// notes the step's input.
    pub(super) fn record_checkpoint_and_input(
        &mut self,
        input: &StepInput,
        world: &World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let steps = self.steps();
        let is_due = match &self.checkpoint {
            Some(checkpoint) => {
                steps.is_multiple_of(CHECKPOINT_STEPS) && checkpoint.state.session.steps != steps
            }
            None => true,
        };
        if is_due {
            self.checkpoint = Some(Checkpoint {
                state: self.state().snapshot(world, settings)?,
                scripts: self.scripts.snapshots(),
                inputs: Vec::new(),
            });
            let physics = &mut self.state_mut().physics;
            physics.capture_states()?;
            physics.restart(physics.jolt_origin, settings.physics.gravity)?;
        }
        if let Some(checkpoint) = &mut self.checkpoint
            && *input != StepInput::default()
        {
            // These are the inputs that loading replays.
            checkpoint.inputs.push((steps, input.clone()));
        }
        Ok(())
    }

    fn sections(
        &self,
        state: &Snapshot,
        scripts: &[scripts::ScriptSnapshot],
    ) -> Result<Sections, GameError> {
        let scripts = scripts::saving::sections(scripts).map_err(GameError::Save)?;
        let mut sections = self.unknown_sections.clone();
        sections.extend(state.sections());
        sections.extend(scripts);
        Ok(sections)
    }

    fn current_sections(
        &self,
        world: &World,
        settings: &mut PlayerSettings,
    ) -> Result<Sections, GameError> {
        self.sections(
            &self.state().snapshot(world, settings)?,
            &self.scripts.snapshots(),
        )
    }

    /// Serialises the game at its last step, and returns the text of a save file. This ends the
    /// world's interpolation, so the world shows exactly that step.
    pub fn save_to_string(
        &self,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<String, GameError> {
        world.end_interpolation();
        let sections = self.current_sections(world, settings)?;
        let trail = match &self.checkpoint {
            Some(checkpoint) => Some(Trail {
                from: self.sections(&checkpoint.state, &checkpoint.scripts)?,
                inputs: checkpoint.inputs.clone(),
            }),
            None => None,
        };
        let text = SaveFile { sections, trail }.text();
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(GameError::Save(format!(
                "a saved game holds {} MiB at most",
                MAX_FILE_BYTES >> 20
            )));
        }
        Ok(text)
    }

    /// Writes [`Self::save_to_string`] to a file, which is replaced atomically.
    pub fn save(
        &self,
        path: &Path,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        write_atomically(path, self.save_to_string(world, settings)?.as_bytes())
    }

    /// Loads a saved game from a file. If the file cannot be read, nothing changes.
    pub fn load(
        &mut self,
        path: &Path,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        self.load_from_string(&read_text(path)?, world, settings)
            .map_err(|error| GameError::in_file(path, error))
    }

    /// Parses the sections that this game knows, and also returns the unknown sections.
    fn read_checkpoint(
        &mut self,
        mut sections: Sections,
    ) -> Result<(SavedCheckpoint, Sections), GameError> {
        let state = Snapshot::take(&mut sections).map_err(GameError::Save)?;
        let main_scripts = self
            .scripts
            .read_main(&mut sections)
            .map_err(GameError::Save)?;
        let checkpoint = SavedCheckpoint {
            spawned_scripts: scripts::saving::take_spawned_sections(&mut sections, &state.spawns),
            state,
            main_scripts,
        };
        Ok((checkpoint, sections))
    }

    /// Returns what could not be restored, as faults.
    fn restore_checkpoint(
        &mut self,
        saved: SavedCheckpoint,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<Vec<String>, GameError> {
        let state = self.state_mut();
        let mut faults = state.respawn(&saved.state.spawns, world)?;
        let missing_entities = state.restore(&saved.state, world, settings)?;
        if !missing_entities.is_empty() {
            faults.push(format!(
                "the saved game has entities that the scene lacks: `{}`",
                missing_entities.join("`, `")
            ));
        }
        self.sync_parts(world);
        self.scripts.restore(saved.main_scripts);
        self.scripts.restore_spawned(saved.spawned_scripts);
        self.checkpoint = Some(Checkpoint {
            state: saved.state,
            scripts: self.scripts.snapshots(),
            inputs: Vec::new(),
        });
        Ok(faults)
    }

    /// Replays a trail up to the step `end`, without reports or sounds. The user's settings stay as
    /// they are.
    fn replay_trail(
        &mut self,
        trail: Trail,
        end: u64,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let (start, _) = self.read_checkpoint(trail.from)?;
        let report = self.report.clone();
        let audio_settings = settings.audio.clone();
        let window_settings = settings.window.clone();
        let first = start.state.session.steps;
        self.restore_checkpoint(start, world, settings)?;
        let mut inputs = trail.inputs.into_iter().peekable();
        let end = end.min(first.saturating_add(CHECKPOINT_STEPS));
        let result = (first..end).try_for_each(|step| {
            let input = match inputs.next_if(|(number, _)| *number == step) {
                Some((_, input)) => input,
                None => StepInput::default(),
            };
            self.step(input, world, settings)
        });
        self.state_mut().cues.clear();
        self.state_mut().requests.clear();
        self.report = report;
        settings.audio = audio_settings;
        settings.window = window_settings;
        result
    }

    /// Loads a saved game from its text.
    pub fn load_from_string(
        &mut self,
        text: &str,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let SaveFile { sections, trail } = SaveFile::parse(text).map_err(GameError::Save)?;
        let (saved, unknown_sections) = self.read_checkpoint(sections.clone())?;
        let end = saved.state.session.steps;
        let previous_music = self.state().session.music.clone();
        let previous_music_changes = self.state().music_changes;
        self.unknown_sections = unknown_sections;
        let has_replayed = match trail {
            Some(trail) => self.replay_trail(trail, end, world, settings).is_ok(),
            None => false,
        };
        // If the replay has not reproduced the saved state, the saved sections are restored
        // directly.
        if !has_replayed || self.current_sections(world, settings).ok() != Some(sections) {
            let faults = self.restore_checkpoint(saved, world, settings)?;
            self.faults.extend(faults);
        }
        let state = self.state_mut();
        // Music that is the same after loading goes on without starting again.
        let has_music_changed = state.session.music != previous_music;
        state.music_changes = previous_music_changes.wrapping_add(has_music_changed.into());
        state.cameras.freeze_interpolation();
        world.begin_step();
        if state
            .interface
            .find(MENU)
            .is_ok_and(|menu| state.interface.is_visible(menu))
        {
            // A game that was saved from the menu has the menu open, so the next step closes it.
            self.internal_commands.push(Command::Press("resume".into()));
        }
        Ok(())
    }

    /// Carries out the last step's requests. A failure is reported as a fault, and the game goes
    /// on.
    pub(super) fn process_requests(
        &mut self,
        is_replayed: bool,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) {
        self.slot_budget.count_step();
        for request in std::mem::take(&mut self.state_mut().requests) {
            let outcome = match request {
                Request::Print(line) => {
                    self.report.lines.push(line);
                    continue;
                }
                Request::Quit => {
                    self.has_quit = true;
                    continue;
                }
                Request::Save(slot) => self
                    .save_slot(slot, is_replayed, world, settings)
                    .map(|()| "Saved"),
                Request::Load(slot) => self.load_slot(&slot, is_replayed, world, settings),
                Request::ScriptLoad(slot) => match self.slot_budget.admit_load() {
                    Admission::Granted => self.load_slot(&slot, is_replayed, world, settings),
                    Admission::Refused(fault) => {
                        self.faults.extend(fault);
                        continue;
                    }
                },
            };
            let notice = outcome.as_ref().copied().unwrap_or("That has failed");
            self.state_mut().interface.notify(Some(notice));
            if let Err(error) = outcome {
                self.faults.push(error.to_string());
            }
        }
    }

    fn slot_path(&self, slot: &str) -> Option<PathBuf> {
        self.folders
            .as_ref()
            .map(|folders| folders.saves.join(format!("{slot}.save")))
    }

    /// Saves to the slot's file, or to memory if there is no folder. A replay always saves to
    /// memory, to leave the user's files unchanged.
    fn save_slot(
        &mut self,
        slot: String,
        is_replayed: bool,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let text = self.save_to_string(world, settings)?;
        if slot != QUICK_SLOT {
            self.slot_budget
                .admit_save(&slot, text.len())
                .map_err(GameError::Save)?;
        }
        match self.slot_path(&slot) {
            Some(path) if !is_replayed => {
                write_atomically(&path, text.as_bytes())?;
                self.slots.remove(&slot);
            }
            _ => _ = self.slots.insert(slot, text),
        }
        Ok(())
    }

    /// Returns the message for the menu's status line.
    fn load_slot(
        &mut self,
        slot: &str,
        is_replayed: bool,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<&'static str, GameError> {
        if let Some(text) = self.slots.get(slot).cloned() {
            self.load_from_string(&text, world, settings)?;
        } else if let Some(path) = self.slot_path(slot).filter(|path| path.exists()) {
            if is_replayed || self.recorder.is_some() {
                self.faults
                    .push(format!("the recording loads `{slot}`, and replays alike only if that slot holds the same"));
            }
            self.load(&path, world, settings)?;
        } else {
            if is_replayed {
                self.faults
                    .push(format!("the recording loads `{slot}`, which is empty"));
            }
            return Ok("There is no saved game");
        }
        Ok("Loaded")
    }
}
