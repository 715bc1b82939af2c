//! The command-line options for a scene that has a game.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cookhouse_formats::text::{path_ending_in, printable};
use cookhouse_player::Player;
use cookhouse_player::game::{Output, UserFolders, write_atomically};

use crate::outputs::FileRole;
use crate::wav::encode_wav;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Games")]
pub(crate) struct GameOptions {
    /// Write the input when the run ends
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take the input from a recording; headless and without --frames, stop where it ends
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Start from a saved game
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Save the game when the run ends
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the sound, in place of playing it
    #[arg(long, value_name = "FILE.wav", value_parser = path_ending_in(&["wav"]))]
    wav: Option<PathBuf>,
    /// Keep saved games and settings here [default: the platform's own folders; none if headless]
    #[arg(long, value_name = "DIR")]
    user_folder: Option<PathBuf>,
    /// Step the physics on this many threads
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    threads: Option<u32>,
}

impl GameOptions {
    /// Where the scene's game keeps saved games and settings, if anywhere.
    fn user_folders(&self, player: &Player, is_headless: bool) -> Option<UserFolders> {
        if let Some(folder) = &self.user_folder {
            return Some(UserFolders::within(folder));
        }
        if is_headless {
            return None;
        }
        if let Some(game) = &player.world().scene().game
            && !game.name.is_empty()
        {
            return UserFolders::of(&game.name);
        }
        let pack_name = player.pack().path().file_stem().unwrap_or_default();
        UserFolders::of(&pack_name.to_string_lossy())
    }

    /// Every saved game that the run may load: the one on the command line, and those in the user's
    /// folder of saves.
    fn loadable_saves(&self, player: &Player, is_headless: bool) -> Vec<PathBuf> {
        let mut saves = Vec::new();
        if let Some(path) = &self.load {
            saves.push(path.clone());
        }
        if let Some(folders) = self.user_folders(player, is_headless)
            && let Ok(entries) = folders.saves.read_dir()
        {
            for entry in entries.flatten() {
                let path = entry.path();
                if path
                    .extension()
                    .is_some_and(|extension| extension == "save")
                {
                    saves.push(path);
                }
            }
        }
        saves
    }

    /// The files that a game reads and writes.
    pub(crate) fn file_roles(&self, player: &Player, is_headless: bool) -> [FileRole<'_>; 4] {
        // A run may end before its replay does, so a new recording must never overwrite the
        // replayed file.
        let mut read_only = Vec::new();
        if let Some(path) = &self.replay {
            read_only.push(path.clone());
        }
        read_only.push(PathBuf::from(&player.settings.input.pad_mappings));
        [
            FileRole {
                inputs: self.loadable_saves(player, is_headless),
                output: self.save.as_deref(),
            },
            FileRole {
                inputs: read_only,
                output: None,
            },
            FileRole::write_only(&self.record),
            FileRole::write_only(&self.wav),
        ]
    }

    /// Reads the user's settings and opens the sound output. The command line's settings are
    /// applied afterwards.
    pub(crate) fn open(&self, player: &mut Player, is_headless: bool) -> Result<()> {
        let folders = self.user_folders(player, is_headless);
        let Some((game, _, settings)) = player.game_mut() else {
            ensure!(
                *self == Self::default(),
                "{}: the scene has no game, which those options are for",
                player.pack().path().display()
            );
            return Ok(());
        };
        if let Some(folders) = folders
            && let Err(error) = game.keep_in(folders, settings)
        {
            eprintln!("warning: {}", printable(&error.to_string()));
        }
        let sound_output = if self.wav.is_some() {
            Some(Output::Offline)
        } else if is_headless {
            None
        } else {
            Some(Output::Device)
        };
        if let Some(output) = sound_output
            && let Err(error) = game.listen(output)
        {
            eprintln!("warning: {}", printable(&error.to_string()));
        }
        if let Some(threads) = self.threads {
            game.set_threads(threads);
        }
        Ok(())
    }

    /// Loads, replays and starts recording as asked. Call it once all the settings are in place.
    pub(crate) fn start(&self, player: &mut Player) -> Result<()> {
        let Some((game, world, settings)) = player.game_mut() else {
            return Ok(());
        };
        if let Some(path) = &self.load {
            game.load(path, world, settings)?;
        }
        if let Some(path) = &self.replay {
            game.replay(path)?;
        }
        if self.record.is_some() {
            game.record(settings);
        }
        Ok(())
    }

    /// Writes the recording, the saved game and the sound, as asked.
    pub(crate) fn close(&self, player: &mut Player) -> Result<()> {
        let Some((game, world, settings)) = player.game_mut() else {
            return Ok(());
        };
        if let Some(path) = &self.record
            && let Some(recording) = game.recording()
        {
            write_atomically(path, recording.as_bytes())?;
        }
        if let Some(path) = &self.save {
            game.save(path, world, settings)?;
        }
        if let Some(path) = &self.wav {
            write_atomically(path, &encode_wav(&game.take_samples())?)?;
        }
        Ok(())
    }
}
