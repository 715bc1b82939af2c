//! Saves and loads a game, and keeps its user's settings.
//!
//! Jolt cannot hand out its contacts, which shape every later step. So the simulation begins again from the bodies'
//! states every ten seconds, and a saved game also holds that moment and the input since. Loading replays those. If
//! they lead to what was saved, the game goes on bit for bit; if the scene has changed, it goes on from the sections.

use std::path::{Path, PathBuf};

use cookhouse_formats::game::Preferences;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_world::World;

use super::slots::Admission;
use super::{Game, QUICK, settings_file};
use crate::files::{MOST_BYTES, read_text, write_atomically};
use crate::input::{Command, Turn};
use crate::interface::MENU;
use crate::saves::{File, Sections, Snapshot, Trail};
use crate::stage::Request;
use crate::{GameError, UserFolders, scripts};

/// The steps from one checkpoint to the next.
const PERIOD: u64 = 600;

pub(super) struct Checkpoint {
    stage: Snapshot,
    scripts: Vec<scripts::Progress>,
    /// What the steps since have been told, where that is anything.
    turns: Vec<(u64, Turn)>,
}

impl Game {
    /// Before a step.
    pub(super) fn keep_trail(
        &mut self,
        turn: &Turn,
        world: &World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let steps = self.steps();
        if self
            .checkpoint
            .as_ref()
            .is_none_or(|own| steps.is_multiple_of(PERIOD) && own.stage.progress.steps != steps)
        {
            self.checkpoint = Some(Checkpoint {
                stage: self.stage().snapshot(world, settings)?,
                scripts: self.scripts.progress(),
                turns: Vec::new(),
            });
            let physics = &mut self.stage_mut().physics;
            physics.stop()?;
            physics.begin_again(physics.frame, settings.physics.gravity)?;
        }
        for own in self
            .checkpoint
            .iter_mut()
            .filter(|_| *turn != Turn::default())
        {
            own.turns.push((steps, turn.clone()));
        }
        Ok(())
    }

    fn sections(
        &self,
        stage: &Snapshot,
        scripts: &[scripts::Progress],
    ) -> Result<Sections, GameError> {
        let scripts = self.scripts.sections(scripts).map_err(GameError::Save)?;
        Ok(self
            .orphans
            .clone()
            .into_iter()
            .chain(stage.sections())
            .chain(scripts)
            .collect())
    }

    fn present(&self, world: &World, settings: &mut PlayerSettings) -> Result<Sections, GameError> {
        self.sections(
            &self.stage().snapshot(world, settings)?,
            &self.scripts.progress(),
        )
    }

    /// The game as of its last step, as a file's text. The world then shows that step.
    pub fn saved(
        &self,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<String, GameError> {
        world.show_last_step();
        let trail = |own: &Checkpoint| {
            Ok::<_, GameError>(Trail {
                from: self.sections(&own.stage, &own.scripts)?,
                turns: own.turns.clone(),
            })
        };
        let sections = self.present(world, settings)?;
        let text = File {
            sections,
            trail: self.checkpoint.as_ref().map(trail).transpose()?,
        }
        .text();
        if text.len() as u64 > MOST_BYTES {
            return Err(GameError::Save(format!(
                "a saved game holds {} MiB at most",
                MOST_BYTES >> 20
            )));
        }
        Ok(text)
    }

    /// Writes that to a file, which is whole at every moment.
    pub fn save(
        &self,
        path: &Path,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        write_atomically(path, self.saved(world, settings)?.as_bytes())
    }

    /// Goes on from a saved game. If the file cannot be read, nothing changes.
    pub fn load(
        &mut self,
        path: &Path,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        self.resume(&read_text(path)?, world, settings)
            .map_err(|why| GameError::in_file(path, why))
    }

    fn read(&mut self, mut sections: Sections) -> Result<(Checkpoint, Sections), GameError> {
        let stage = Snapshot::take(&mut sections).map_err(GameError::Save)?;
        Ok((
            Checkpoint {
                stage,
                scripts: self.scripts.take(&mut sections).map_err(GameError::Save)?,
                turns: Vec::new(),
            },
            sections,
        ))
    }

    fn go_to(
        &mut self,
        checkpoint: Checkpoint,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<Vec<String>, GameError> {
        let lost = self
            .stage_mut()
            .restore(&checkpoint.stage, world, settings)?;
        self.scripts.restore(checkpoint.scripts.clone());
        self.checkpoint = Some(checkpoint);
        Ok(lost)
    }

    /// Replays a trail unseen and unheard, up to a step. The user's settings stay as they are.
    fn retrace(
        &mut self,
        Trail { from, turns }: Trail,
        end: u64,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let (start, _) = self.read(from)?;
        let report = self.report.clone();
        let chosen = (settings.audio.clone(), settings.window.clone());
        let first = start.stage.progress.steps;
        self.go_to(start, world, settings)?;
        let mut turns = turns.into_iter().peekable();
        let steps = (first..end.min(first.saturating_add(PERIOD))).try_for_each(|step| {
            self.step(
                turns
                    .next_if(|own| own.0 == step)
                    .map(|own| own.1)
                    .unwrap_or_default(),
                world,
                settings,
            )
        });
        self.stage_mut().cues.clear();
        self.stage_mut().requests.clear();
        (self.report, (settings.audio, settings.window)) = (report, chosen);
        steps
    }

    /// Goes on from the text of a saved game.
    pub fn resume(
        &mut self,
        text: &str,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let File { sections, trail } = File::parse(text).map_err(GameError::Save)?;
        let (goal, orphans) = self.read(sections.clone())?;
        let end = goal.stage.progress.steps;
        let tune = (self.stage().progress.music.clone(), self.stage().tunes);
        self.orphans = orphans;
        let has_come = trail.is_some_and(|trail| self.retrace(trail, end, world, settings).is_ok());
        if !has_come || self.present(world, settings).ok() != Some(sections) {
            let lost = self.go_to(goal, world, settings)?;
            self.faults.extend((!lost.is_empty()).then(|| {
                format!(
                    "the saved game has entities that the scene lacks: `{}`",
                    lost.join("`, `")
                )
            }));
        }
        let stage = self.stage_mut();
        stage.tunes = tune.1.wrapping_add((stage.progress.music != tune.0).into());
        stage.cameras.hold();
        world.begin_step();
        if stage
            .interface
            .find(MENU)
            .is_ok_and(|menu| stage.interface.shows(menu))
        {
            self.own_commands.push(Command::Press("resume".into()));
        }
        Ok(())
    }

    /// Does what the last step has asked for. What fails is a fault, and the game goes on.
    pub(super) fn serve(
        &mut self,
        is_replayed: bool,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) {
        self.slot_budget.pass_step();
        for request in std::mem::take(&mut self.stage_mut().requests) {
            let done = match request {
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
            self.stage_mut()
                .interface
                .notify(Some(done.as_ref().copied().unwrap_or("That has failed")));
            self.faults.extend(done.err().map(|why| why.to_string()));
        }
    }

    fn slot_path(&self, slot: &str) -> Option<PathBuf> {
        self.folders
            .as_ref()
            .map(|folders| folders.saves.join(format!("{slot}.save")))
    }

    /// A replay leaves the user's own saved games alone.
    fn save_slot(
        &mut self,
        slot: String,
        is_replayed: bool,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let text = self.saved(world, settings)?;
        if slot != QUICK {
            self.slot_budget
                .admit_save(&slot, text.len())
                .map_err(GameError::Save)?;
        }
        match self.slot_path(&slot).filter(|_| !is_replayed) {
            Some(path) => {
                write_atomically(&path, text.as_bytes())?;
                self.slots.remove(&slot);
            }
            None => _ = self.slots.insert(slot, text),
        }
        Ok(())
    }

    /// Returns what the menu says of it.
    fn load_slot(
        &mut self,
        slot: &str,
        is_replayed: bool,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<&'static str, GameError> {
        if let Some(text) = self.slots.get(slot).cloned() {
            self.resume(&text, world, settings)?;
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

    /// Keeps saved games and the user's settings in these folders, and applies those settings and bindings. If they
    /// cannot be read, the saved games are still kept, and that file is left alone.
    pub fn keep_in(
        &mut self,
        folders: UserFolders,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        let path = self.folders.insert(folders).settings.join("settings.toml");
        let text = if path.exists() {
            read_text(&path)?
        } else {
            String::new()
        };
        let own = Preferences::parse(&text).map_err(|why| GameError::in_file(&path, why))?;
        own.settings
            .iter()
            .try_for_each(|(key, value)| settings.set(key, value))
            .map_err(|why| GameError::in_file(&path, why))?;
        for (name, bindings) in &own.actions {
            match self.devices.actions.get_mut(name) {
                Some(known) => known.clone_from(bindings),
                None => self.faults.push(format!(
                    "{}: the game has no action `{name}`",
                    path.display()
                )),
            }
        }
        self.preferences = Some(own);
        Ok(())
    }

    /// Notes settings as the user's own, for the next run too.
    pub fn prefer(&mut self, chosen: Vec<(String, String)>) {
        let (Some(own), Some(folders)) = (&mut self.preferences, &self.folders) else {
            return;
        };
        if chosen
            .iter()
            .any(|(key, value)| own.settings.get(key) != Some(value))
        {
            own.settings.extend(chosen);
            let path = folders.settings.join("settings.toml");
            let text = settings_file::updated(&read_text(&path).unwrap_or_default(), own);
            self.faults.extend(
                write_atomically(&path, text.as_bytes())
                    .err()
                    .map(|why| why.to_string()),
            );
        }
    }
}
