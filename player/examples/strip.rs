//! Writes a strip of frames that follow one model, to judge its movement by.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use cookhouse_player::{CameraChoice, Gpu, Player};
use glam::DVec3;
use image::{RgbaImage, imageops};

/// Frames in a row, and each one's pixels.
const COLUMNS: u32 = 6;
const SIZE: [u32; 2] = [300, 360];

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
    let own = Arguments::parse();
    let mut player = Player::open(&Gpu::headless()?, &own.pack, &own.set)?;
    let node = player
        .world()
        .find(&own.model)
        .with_context(|| format!("no model is named `{}`", own.model))?;
    let mut strip = RgbaImage::new(
        SIZE[0] * own.frames.min(COLUMNS),
        SIZE[1] * own.frames.div_ceil(COLUMNS),
    );
    player.fov_y = Some(32f32.to_radians());
    for frame in 0..own.frames {
        for _ in 0..if frame == 0 {
            (own.from * 60.0).round() as u32
        } else {
            own.every
        } {
            player.advance(1.0 / 60.0)?;
        }
        let target = player.world().to_world(node).translation + DVec3::Y * own.height;
        player.camera = CameraChoice::LookAt {
            eye: target + DVec3::from_slice(&own.eye),
            target,
        };
        let pixels = player.screenshot(SIZE)?.picture.into_flattened();
        let picture = RgbaImage::from_raw(SIZE[0], SIZE[1], pixels)
            .context("the picture has another size")?;
        imageops::replace(
            &mut strip,
            &picture,
            (frame % COLUMNS * SIZE[0]).into(),
            (frame / COLUMNS * SIZE[1]).into(),
        );
    }
    strip
        .save(&own.output)
        .with_context(|| own.output.display().to_string())
}
