//! The command line.

use std::path::PathBuf;

use clap::Parser;
use cookhouse_formats::text::{numbers, path_ending_in};
use cookhouse_player::{Backend, CameraChoice};
use cookhouse_settings::{PlayerSettings, Settings};
use glam::DVec3;

#[cfg(feature = "game")]
use crate::game::GameOptions;

/// Plays a pack that `cook` built.
#[derive(Parser)]
#[command(name = "player", version)]
pub(crate) struct Arguments {
    /// A .pack or .cooked file
    #[arg(required_unless_present_any = ["adapters", "completions", "man"])]
    pub(crate) pack: Option<PathBuf>,
    /// Mount a further pack, whose assets replace earlier ones of the same name
    #[arg(long = "mount", value_name = "PACK")]
    pub(crate) mounts: Vec<PathBuf>,
    /// Play only the scene or the model with this asset name
    #[arg(long, value_name = "NAME")]
    pub(crate) scene: Option<String>,
    /// List the graphics adapters, and what each lacks
    #[arg(long, exclusive = true)]
    pub(crate) adapters: bool,
    /// Print a shell's completions
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub(crate) completions: Option<clap_complete::Shell>,
    /// Print the man page
    #[arg(long, exclusive = true)]
    pub(crate) man: bool,
    /// Draw without a window
    #[arg(long)]
    pub(crate) headless: bool,
    /// The graphics API
    #[arg(
        long,
        value_name = "auto|vulkan|metal|d3d12|gl",
        default_value = "auto"
    )]
    pub(crate) backend: Backend,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub(crate) size: [u32; 2],
    /// Stop after this many frames [default: 1 if headless]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) frames: Option<u32>,
    /// Headless, the frames in a second [default: 60]
    #[arg(long, value_name = "N", requires = "headless", value_parser = clap::value_parser!(u32).range(4..=1000))]
    pub(crate) frame_rate: Option<u32>,
    /// Headless, draw only every Nth frame and the last
    #[arg(long, value_name = "N", requires = "headless", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) draw_every: Option<u32>,
    /// One of the scene's cameras, or an eye and a target
    #[arg(long, value_name = "NAME|EX,EY,EZ,TX,TY,TZ", allow_hyphen_values = true, value_parser = parse_camera)]
    pub(crate) camera: Option<CameraChoice>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = parse_field_of_view)]
    pub(crate) fov: Option<f32>,
    /// A player setting; docs/reference/settings.md lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = PlayerSettings::checked)]
    pub(crate) settings: Vec<String>,
    /// Start from a snapshot of the settings and the camera; the other options override it
    #[arg(long, value_name = "FILE.json")]
    pub(crate) restore: Option<PathBuf>,
    /// Write a snapshot of every setting and the camera when the run ends
    #[arg(long, value_name = "FILE.json", value_parser = path_ending_in(&["json"]))]
    pub(crate) snapshot: Option<PathBuf>,
    /// Write the last view: a PNG is the final picture, an EXR is radiance in nits
    #[arg(long, value_name = "FILE.png|.exr", value_parser = path_ending_in(&["png", "exr"]))]
    pub(crate) screenshot: Option<PathBuf>,
    /// Write the run's statistics
    #[arg(long, value_name = "FILE.json")]
    pub(crate) stats: Option<PathBuf>,
    /// Print each pass's and each scope's time when the run ends
    #[arg(long)]
    pub(crate) profile: bool,
    /// Write the last frames as a Chrome trace
    #[arg(long, value_name = "FILE.json")]
    pub(crate) trace: Option<PathBuf>,
    #[cfg(feature = "game")]
    #[command(flatten)]
    pub(crate) game: GameOptions,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    if let Some((width, height)) = text.split_once(['x', 'X'])
        && let Ok(width @ 1..) = width.parse::<u32>()
        && let Ok(height @ 1..) = height.parse::<u32>()
    {
        return Ok([width, height]);
    }
    Err("expected a width and a height, such as 1280x720")
}

fn parse_camera(text: &str) -> Result<CameraChoice, &'static str> {
    if let Some(coordinates) = numbers::<6>(text) {
        let eye = DVec3::from_slice(&coordinates[..3]);
        let target = DVec3::from_slice(&coordinates[3..]);
        if eye == target {
            return Err("the eye and the target are the same point");
        }
        return Ok(CameraChoice::LookAt { eye, target });
    }
    // Any other list of numbers is more likely a mistake than a camera's name.
    let is_number = |word: &str| word.trim().parse::<f64>().is_ok();
    if text.contains(',') && text.split(',').all(is_number) {
        return Err("expected a camera's name, or six finite numbers");
    }
    Ok(CameraChoice::Named(text.to_owned()))
}

/// Parses degrees, and returns radians.
fn parse_field_of_view(text: &str) -> Result<f32, &'static str> {
    match text.parse::<f32>() {
        Ok(degrees) if (0.01..=179.0).contains(&degrees) => Ok(degrees.to_radians()),
        _ => Err("expected degrees from 0.01 to 179"),
    }
}
