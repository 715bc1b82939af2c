//! The `player` program.

mod arguments;
#[cfg(feature = "game")]
mod game;
mod outputs;
#[cfg(feature = "game")]
mod wav;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use cookhouse_formats::animation::find_clip;
use cookhouse_formats::text::printable;
use cookhouse_formats::text::unknown_name;
use cookhouse_player::{
    Gpu, OpenOptions, Pace, Player, RunStats, Screenshot, WindowOptions, chrome_trace, run_paced,
    run_window_then,
};
use cookhouse_settings::Settings;

use crate::arguments::Arguments;
use crate::outputs::{FileRole, check_roles};

const BYTES_PER_MIB: f64 = 1024.0 * 1024.0;

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    let Some(pack) = &arguments.pack else {
        return print_information(arguments);
    };
    let (screenshot, stats) = if arguments.headless {
        play_headless(arguments, pack)?
    } else {
        play_in_window(arguments, pack)?
    };
    if let Some(path) = &arguments.screenshot
        && let Some(screenshot) = screenshot
    {
        screenshot.save(path)?;
    }
    write_reports(arguments, &stats)
}

/// Prints the completions, the man page or the list of adapters, none of which needs a pack.
fn print_information(arguments: &Arguments) -> Result<()> {
    let mut text = Vec::new();
    if let Some(shell) = arguments.completions {
        clap_complete::generate(shell, &mut Arguments::command(), "player", &mut text);
    } else if arguments.man {
        clap_mangen::Man::new(Arguments::command()).render(&mut text)?;
    } else {
        for adapter in Gpu::adapters()? {
            writeln!(text, "{adapter}")?;
        }
    }
    Ok(std::io::stdout().write_all(&text)?)
}

fn play_headless(arguments: &Arguments, pack: &Path) -> Result<(Option<Screenshot>, RunStats)> {
    let mut player = open_player(arguments, pack, &Gpu::headless_on(arguments.backend)?)?;
    let mut pace = Pace::default();
    pace.frames = arguments.frames;
    pace.draw_every = arguments.draw_every.unwrap_or(1);
    if let Some(rate) = arguments.frame_rate {
        pace.seconds = 1.0 / f64::from(rate);
    }
    let (screenshot, stats) = run_paced(&mut player, arguments.size, pace)?;
    close_player(arguments, &mut player)?;

    for warning in player.take_warnings() {
        eprintln!("warning: {}", printable(&warning));
    }
    if player.stats().overflowed {
        eprintln!("warning: even the coarsest levels exceed lod.max_triangles");
    }
    let texture_budget = f64::from(player.settings.stream.texture_mb) * BYTES_PER_MIB;
    if stats.texture_bytes_peak as f64 > texture_budget {
        eprintln!(
            "warning: the mips that cannot stream exceed stream.texture_mb; powers of two stream best"
        );
    }
    Ok((Some(screenshot), stats))
}

fn play_in_window(arguments: &Arguments, pack: &Path) -> Result<(Option<Screenshot>, RunStats)> {
    let title = format!("Cookhouse: {}", pack.display());
    let mut options = WindowOptions::new(title, arguments.size);
    options.frames = arguments.frames;
    options.backend = arguments.backend;
    options.screenshot = arguments.screenshot.is_some();
    run_window_then(
        &options,
        |gpu| open_player(arguments, pack, gpu),
        |player| close_player(arguments, player),
    )
}

/// Opens the pack. Settings apply in this order, each overriding those before it: the scene's, the
/// user's, a snapshot's and the command line's.
fn open_player(arguments: &Arguments, pack: &Path, gpu: &Gpu) -> Result<Player> {
    let unsupported = gpu.leaves_out();
    if !unsupported.is_empty() {
        eprintln!(
            "warning: this adapter leaves out {}",
            unsupported.join(", and ")
        );
    }
    let mut options = OpenOptions::default();
    options.mounts.clone_from(&arguments.mounts);
    options.scene.clone_from(&arguments.scene);
    let mut player = Player::open_with(gpu, pack, &options, &arguments.settings)?;
    check_outputs(arguments, &player)?;
    #[cfg(feature = "game")]
    arguments.game.open(&mut player, arguments.headless)?;
    if let Some(path) = &arguments.restore {
        let path_text = || path.display().to_string();
        let json = std::fs::read_to_string(path).with_context(path_text)?;
        player.restore(&json).with_context(path_text)?;
    }
    for assignment in &arguments.settings {
        player.settings.assign(assignment)?;
    }
    #[cfg(feature = "game")]
    arguments.game.start(&mut player)?;
    warn_of_unknown_clips(&player);
    if let Some(camera) = &arguments.camera {
        player.camera = camera.clone();
    }
    player.fov_y = arguments.fov.or(player.fov_y);
    Ok(player)
}

fn close_player(arguments: &Arguments, player: &mut Player) -> Result<()> {
    // The window may have reloaded the pack, which may now have other sources.
    check_outputs(arguments, player)?;
    #[cfg(feature = "game")]
    arguments.game.close(player)?;
    Ok(())
}

fn check_outputs(arguments: &Arguments, player: &Player) -> Result<()> {
    #[cfg_attr(not(feature = "game"), expect(unused_mut))]
    let mut roles = vec![
        FileRole {
            inputs: arguments.restore.as_slice().to_vec(),
            output: arguments.snapshot.as_deref(),
        },
        FileRole::write_only(&arguments.screenshot),
        FileRole::write_only(&arguments.stats),
        FileRole::write_only(&arguments.trace),
    ];
    #[cfg(feature = "game")]
    roles.extend(arguments.game.file_roles(player, arguments.headless));
    check_roles(player.pack(), &roles)
}

/// Warns of any clip that the settings pick and that no model can play.
fn warn_of_unknown_clips(player: &Player) {
    let settings = &player.settings.animation;
    let mut known_clips = Vec::new();
    for list in player.world().clip_lists() {
        if settings.model.is_empty() || list.model == settings.model {
            known_clips.extend(list.clips.iter().map(|&(name, _)| name));
        }
    }
    for clip in [&settings.clip, &settings.blend_clip] {
        if clip.is_empty() || find_clip(&known_clips, clip).is_some() {
            continue;
        }
        let mut message = unknown_name("clip", clip, known_clips.iter().copied());
        if !settings.model.is_empty() {
            message = format!("in a model named `{}`, {message}", settings.model);
        }
        eprintln!("warning: {}", printable(&message));
    }
}

/// Writes the statistics, the snapshot, the trace and the profile, as asked.
fn write_reports(arguments: &Arguments, stats: &RunStats) -> Result<()> {
    if let Some(path) = &arguments.stats {
        write_text(path, &serde_json::to_string_pretty(stats)?)?;
    }
    if let Some(path) = &arguments.snapshot {
        write_text(path, &stats.snapshot)?;
    }
    if let Some(path) = &arguments.trace {
        write_text(path, &chrome_trace(&stats.profile))?;
    }
    if arguments.profile {
        write!(std::io::stdout(), "{}", stats.profile)?;
    }
    Ok(())
}

fn write_text(path: &Path, text: &str) -> Result<()> {
    cookhouse_outputs::write(path, |out| writeln!(out, "{text}"))
        .with_context(|| format!("cannot write {}", path.display()))
}
