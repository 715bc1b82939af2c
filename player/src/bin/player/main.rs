//! The `player` program.

#[cfg(feature = "game")]
mod game;
mod outputs;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use cookhouse_formats::animation::find_clip;
use cookhouse_formats::game::unknown;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_formats::text::{numbers, path_ending_in, printable};
use cookhouse_player::{
    Backend, CameraChoice, Gpu, Pace, Player, WindowOptions, chrome_trace, run_paced,
    run_window_then,
};

/// Plays a pack that `cook` built.
#[derive(Parser)]
#[command(name = "player", version)]
struct Arguments {
    /// A .pack or .cooked file
    #[arg(required_unless_present_any = ["adapters", "completions", "man"])]
    pack: Option<PathBuf>,
    /// List the graphics adapters, and what each lacks
    #[arg(long, exclusive = true)]
    adapters: bool,
    /// Print a shell's completions
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
    /// Print the man page
    #[arg(long, exclusive = true)]
    man: bool,
    /// Draw without a window
    #[arg(long)]
    headless: bool,
    /// The graphics API
    #[arg(
        long,
        value_name = "auto|vulkan|metal|d3d12|gl",
        default_value = "auto"
    )]
    backend: Backend,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Stop after this many frames [default: 1 if headless]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Headless, the frames in a second [default: 60]
    #[arg(long, value_name = "N", requires = "headless", value_parser = clap::value_parser!(u32).range(4..=1000))]
    frame_rate: Option<u32>,
    /// Headless, draw only every Nth frame and the last
    #[arg(long, value_name = "N", requires = "headless", value_parser = clap::value_parser!(u32).range(1..))]
    draw_every: Option<u32>,
    /// One of the scene's cameras, or an eye and a target
    #[arg(long, value_name = "NAME|EX,EY,EZ,TX,TY,TZ", allow_hyphen_values = true, value_parser = camera)]
    camera: Option<CameraChoice>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view)]
    fov: Option<f32>,
    /// A player setting; docs/settings.md lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = PlayerSettings::checked)]
    settings: Vec<String>,
    /// Start from a snapshot of the settings and the camera; the other options override it
    #[arg(long, value_name = "FILE.json")]
    restore: Option<PathBuf>,
    /// Write a snapshot of every setting and the camera when the run ends
    #[arg(long, value_name = "FILE.json", value_parser = path_ending_in(&["json"]))]
    snapshot: Option<PathBuf>,
    /// Write the last view: a PNG is the final picture, an EXR is radiance in nits
    #[arg(long, value_name = "FILE.png|.exr", value_parser = path_ending_in(&["png", "exr"]))]
    screenshot: Option<PathBuf>,
    /// Write the run's statistics
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
    /// Print each pass's and each scope's time when the run ends
    #[arg(long)]
    profile: bool,
    /// Write the last frames as a Chrome trace
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    #[cfg(feature = "game")]
    #[command(flatten)]
    game: game::GameOptions,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, such as 1280x720")
}

fn camera(text: &str) -> Result<CameraChoice, &'static str> {
    match numbers::<6>(text).map(|all| {
        (
            glam::DVec3::from_slice(&all),
            glam::DVec3::from_slice(&all[3..]),
        )
    }) {
        Some((eye, target)) if eye == target => Err("the eye and the target are the same point"),
        Some((eye, target)) => Ok(CameraChoice::LookAt { eye, target }),
        None if text.contains(',')
            && text
                .split(',')
                .all(|word| word.trim().parse::<f64>().is_ok()) =>
        {
            Err("expected a camera's name, or six finite numbers")
        }
        None => Ok(CameraChoice::Named(text.to_owned())),
    }
}

fn field_of_view(text: &str) -> Result<f32, &'static str> {
    let degrees = text
        .parse()
        .ok()
        .filter(|degrees: &f32| (0.01..=179.0).contains(degrees));
    degrees
        .map(f32::to_radians)
        .ok_or("expected degrees from 0.01 to 179")
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// Warns of a clip that the settings pick and no model plays.
fn check_clips(player: &Player) {
    let own = &player.settings.animation;
    let lists = player
        .world()
        .clip_lists()
        .filter(|list| own.model.is_empty() || list.model == own.model);
    let names: Vec<&str> = lists
        .flat_map(|list| list.clips)
        .map(|(name, _)| name)
        .collect();
    for clip in [&own.clip, &own.blend_clip]
        .into_iter()
        .filter(|clip| !clip.is_empty() && find_clip(&names, clip).is_none())
    {
        let within = if own.model.is_empty() {
            String::new()
        } else {
            format!("in a model named `{}`, ", own.model)
        };
        eprintln!(
            "warning: {}",
            printable(&[within, unknown("clip", clip, names.iter().copied())].concat())
        );
    }
}

/// Prints what has been asked for in place of a pack.
fn describe(arguments: &Arguments) -> Result<()> {
    let mut text = Vec::new();
    match arguments.completions {
        Some(shell) => {
            clap_complete::generate(shell, &mut Arguments::command(), "player", &mut text)
        }
        None if arguments.man => clap_mangen::Man::new(Arguments::command()).render(&mut text)?,
        None => Gpu::adapters()?
            .iter()
            .try_for_each(|adapter| writeln!(text, "{adapter}"))?,
    }
    Ok(std::io::stdout().write_all(&text)?)
}

fn run(arguments: &Arguments) -> Result<()> {
    let Some(pack) = &arguments.pack else {
        return describe(arguments);
    };
    let open = |gpu: &Gpu| {
        if !gpu.leaves_out().is_empty() {
            eprintln!(
                "warning: this adapter leaves out {}",
                gpu.leaves_out().join(", and ")
            );
        }
        let mut player = Player::open(gpu, pack, &arguments.settings)?;
        outputs::check(arguments, &player)?;
        #[cfg(feature = "game")]
        arguments.game.open(&mut player, arguments.headless)?;
        if let Some(path) = &arguments.restore {
            let restored = std::fs::read_to_string(path)
                .map_err(Into::into)
                .and_then(|json| player.restore(&json));
            restored.with_context(|| path.display().to_string())?;
        }
        for assignment in arguments.settings.iter() {
            player.settings.assign(assignment)?;
        }
        #[cfg(feature = "game")]
        arguments.game.start(&mut player)?;
        check_clips(&player);
        player.camera = arguments.camera.clone().unwrap_or(player.camera);
        player.fov_y = arguments.fov.or(player.fov_y);
        Ok(player)
    };
    let close = |player: &mut Player| {
        // The window may have reloaded the pack, with other sources.
        outputs::check(arguments, player)?;
        #[cfg(feature = "game")]
        arguments.game.close(player)?;
        Ok(())
    };
    let (screenshot, stats) = if arguments.headless {
        let mut player = open(&Gpu::headless_on(arguments.backend)?)?;
        let mut pace = Pace::default();
        pace.frames = arguments.frames;
        pace.draw_every = arguments.draw_every.unwrap_or(1);
        pace.seconds = arguments
            .frame_rate
            .map_or(pace.seconds, |rate| 1.0 / f64::from(rate));
        let (screenshot, stats) = run_paced(&mut player, arguments.size, pace)?;
        close(&mut player)?;
        for warning in player.take_warnings().iter() {
            eprintln!("warning: {}", printable(warning));
        }
        if player.stats().overflowed {
            eprintln!("warning: even the coarsest levels exceed lod.max_triangles");
        }
        if stats.texture_bytes_peak as f64
            > f64::from(player.settings.stream.texture_mb) * 1_048_576.0
        {
            eprintln!(
                "warning: the mips that cannot stream exceed stream.texture_mb; powers of two stream best"
            );
        }
        (Some(screenshot), stats)
    } else {
        let mut options =
            WindowOptions::new(format!("Cookhouse: {}", pack.display()), arguments.size);
        options.frames = arguments.frames;
        options.backend = arguments.backend;
        options.screenshot = arguments.screenshot.is_some();
        run_window_then(&options, open, close)?
    };
    if let Some((screenshot, path)) = screenshot.zip(arguments.screenshot.as_ref()) {
        screenshot.save(path)?;
    }
    let write = |path: &PathBuf, text: String| {
        cookhouse_outputs::write(path, |out| writeln!(out, "{text}"))
            .with_context(|| format!("cannot write {}", path.display()))
    };
    if let Some(path) = &arguments.stats {
        write(path, serde_json::to_string_pretty(&stats)?)?;
    }
    if let Some(path) = &arguments.snapshot {
        write(path, stats.snapshot.clone())?;
    }
    if let Some(path) = &arguments.trace {
        write(path, chrome_trace(&stats.profile))?;
    }
    if arguments.profile {
        write!(std::io::stdout(), "{}", stats.profile)?;
    }
    Ok(())
}
