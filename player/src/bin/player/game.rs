//! The options for a scene that has a game.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cookhouse_formats::text::{path_ending_in, printable};
use cookhouse_player::Player;
use cookhouse_player::game::{OFFLINE_RATE, Output, UserFolders, write_atomically};

use crate::outputs::Role;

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

/// Stereo, in 16 bits.
fn wav(samples: &[f32]) -> Result<Vec<u8>> {
    let bytes = u32::try_from(36 + 2 * samples.len())?;
    let words = |all: &[u32]| Vec::from_iter(all.iter().flat_map(|word| word.to_le_bytes()));
    let format = words(&[
        16,
        1 | 2 << 16,
        OFFLINE_RATE,
        4 * OFFLINE_RATE,
        4 | 16 << 16,
    ]);
    let head = [
        &b"RIFF"[..],
        &words(&[bytes]),
        b"WAVEfmt ",
        &format,
        b"data",
        &words(&[bytes - 36]),
    ]
    .concat();
    Ok(head
        .into_iter()
        .chain(
            samples
                .iter()
                .flat_map(|sample| ((sample * 32_768.0).round() as i16).to_le_bytes()),
        )
        .collect())
}

impl GameOptions {
    /// Where the scene's game keeps saved games and settings, if anywhere.
    fn user_folders(&self, player: &Player, is_headless: bool) -> Option<UserFolders> {
        let game = player.world().scene().game.as_ref();
        match &self.user_folder {
            Some(folder) => Some(UserFolders::within(folder)),
            None if is_headless => None,
            None => match game.filter(|game| !game.name.is_empty()) {
                Some(game) => UserFolders::of(&game.name),
                None => UserFolders::of(
                    &player
                        .pack()
                        .path()
                        .file_stem()
                        .unwrap_or_default()
                        .to_string_lossy(),
                ),
            },
        }
    }

    /// The files that a game reads and writes. It may load any of its slots.
    pub(crate) fn roles(&self, player: &Player, is_headless: bool) -> [Role<'_>; 4] {
        let mut saves = Vec::from_iter(self.load.clone());
        if let Some(folders) = self.user_folders(player, is_headless)
            && let Ok(entries) = folders.saves.read_dir()
        {
            let files = entries.flatten().map(|entry| entry.path());
            saves.extend(files.filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "save")
            }));
        }
        let pad_mappings = PathBuf::from(&player.settings.input.pad_mappings);
        [
            Role {
                inputs: saves,
                output: self.save.as_deref(),
            },
            // A run may end before its recording does, so a new one never takes its place.
            Role {
                inputs: self.replay.iter().cloned().chain([pad_mappings]).collect(),
                output: None,
            },
            Role::output(&self.record),
            Role::output(&self.wav),
        ]
    }

    /// Reads the user's settings, which the command line's then override.
    pub(crate) fn open(&self, player: &mut Player, is_headless: bool) -> Result<()> {
        let pack = player.pack().path().to_owned();
        let folders = self.user_folders(player, is_headless);
        let Some((game, _, settings)) = player.game_mut() else {
            ensure!(
                *self == Self::default(),
                "{}: the scene has no game, which those options are for",
                pack.display()
            );
            return Ok(());
        };
        let output = self
            .wav
            .as_ref()
            .map(|_| Output::Offline)
            .or((!is_headless).then_some(Output::Device));
        let faults = [
            folders.map(|folders| game.keep_in(folders, settings)),
            output.map(|output| game.listen(output)),
        ];
        for why in faults.into_iter().flatten().filter_map(Result::err) {
            eprintln!("warning: {}", printable(&why.to_string()));
        }
        if let Some(threads) = self.threads {
            game.set_threads(threads);
        }
        Ok(())
    }

    /// Once the settings are all there.
    pub(crate) fn start(&self, player: &mut Player) -> Result<()> {
        let Some((game, world, settings)) = player.game_mut() else {
            return Ok(());
        };
        for path in self.load.iter() {
            game.load(path, world, settings)?;
        }
        for path in self.replay.iter() {
            game.replay(path)?;
        }
        for _ in self.record.iter() {
            game.record(settings);
        }
        Ok(())
    }

    pub(crate) fn close(&self, player: &mut Player) -> Result<()> {
        let Some((game, world, settings)) = player.game_mut() else {
            return Ok(());
        };
        for (path, text) in self.record.iter().zip(game.recording()) {
            write_atomically(path, text.as_bytes())?;
        }
        for path in self.save.iter() {
            game.save(path, world, settings)?;
        }
        self.wav
            .iter()
            .try_for_each(|path| Ok(write_atomically(path, &wav(&game.take_samples())?)?))
    }
}
