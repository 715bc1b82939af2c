//! Writes a strip of frames that follow one model, to judge its movement by.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use cookhouse_player::{CameraChoice, Gpu, Player};
use glam::DVec3;
use image::{RgbaImage, imageops};

/// The number of frames in each row of the strip.
const COLUMNS: u32 = 6;

/// The size of each frame, in pixels.
const WIDTH: u32 = 300;
const HEIGHT: u32 = 360;

const STEPS_PER_SECOND: f64 = 60.0;

#[derive(Parser)]
#[command(about = "Writes a strip of frames that follow one model")]
struct Arguments {
    pack: PathBuf,
    /// The model's `name`
    model: String,
    /// A PNG
    output: PathBuf,
    /// The seconds before the first frame
    #[arg(long, default_value_t = 1.0)]
    from: f64,
    /// The sixtieths of a second between frames
    #[arg(long, default_value_t = 4)]
    every: u32,
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..=600))]
    frames: u32,
    /// From the point that it looks at to the camera
    #[arg(long, num_args = 3, allow_negative_numbers = true, default_values_t = [4.0, 0.3, 0.0])]
    eye: Vec<f64>,
    /// How far above the model's origin it looks
    #[arg(long, default_value_t = 0.9)]
    height: f64,
    /// A player setting, as KEY=VALUE
    #[arg(long)]
    set: Vec<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let gpu = Gpu::headless()?;
    let mut player = Player::open(&gpu, &arguments.pack, &arguments.set)?;
    player.fov_y = Some(32f32.to_radians());
    let model = player
        .world()
        .find(&arguments.model)
        .with_context(|| format!("no model is named `{}`", arguments.model))?;

    let columns = arguments.frames.min(COLUMNS);
    let rows = arguments.frames.div_ceil(COLUMNS);
    let mut strip = RgbaImage::new(columns * WIDTH, rows * HEIGHT);
    for frame in 0..arguments.frames {
        let steps = if frame == 0 {
            (arguments.from * STEPS_PER_SECOND).round() as u32
        } else {
            arguments.every
        };
        for _ in 0..steps {
            player.advance(1.0 / STEPS_PER_SECOND)?;
        }

        let target = player.world().to_world(model).translation + DVec3::Y * arguments.height;
        let eye = target + DVec3::from_slice(&arguments.eye);
        player.camera = CameraChoice::LookAt { eye, target };
        let pixels = player.screenshot([WIDTH, HEIGHT])?.picture.into_flattened();
        let picture =
            RgbaImage::from_raw(WIDTH, HEIGHT, pixels).context("the picture has another size")?;

        let x = frame % COLUMNS * WIDTH;
        let y = frame / COLUMNS * HEIGHT;
        imageops::replace(&mut strip, &picture, x.into(), y.into());
    }
    strip
        .save(&arguments.output)
        .with_context(|| arguments.output.display().to_string())
}
