//! Timed runs without a window.

use std::time::Instant;

use anyhow::Result;

use crate::player::Player;
use crate::screenshot::{PICTURE_FORMAT, Screenshot};
use crate::stats::{FrameTimes, RunStats};

/// How a run without a window steps through time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// The number of frames. If it is `None`, the run lasts until a game's recording ends, or for
    /// one frame if there is no recording.
    pub frames: Option<u32>,
    /// The simulated time that each frame takes.
    pub seconds: f64,
    /// A frame is drawn and timed if its number is a multiple of this, or if it is the last. The
    /// simulation advances in every frame.
    pub draw_every: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            frames: None,
            seconds: 1.0 / 60.0,
            draw_every: 1,
        }
    }
}

/// Draws and times `frames` frames of 1/60 s, then waits for streaming to finish and takes a
/// picture.
pub fn run_headless(
    player: &mut Player,
    size: [u32; 2],
    frames: u32,
) -> Result<(Screenshot, RunStats)> {
    let pace = Pace {
        frames: Some(frames),
        ..Pace::default()
    };
    run(player, size, pace, |_| {})
}

/// Works like [`run_headless`] at any pace, and prints warnings and the scripts' output as they
/// come. The `player` program runs this way. The run ends early if a game quits.
pub fn run_paced(
    player: &mut Player,
    size: [u32; 2],
    pace: Pace,
) -> Result<(Screenshot, RunStats)> {
    run(player, size, pace, Player::print_messages)
}

fn run(
    player: &mut Player,
    size: [u32; 2],
    pace: Pace,
    after_advance: fn(&mut Player),
) -> Result<(Screenshot, RunStats)> {
    let texture = player.gpu().target("picture", PICTURE_FORMAT, size)?;
    let target = texture.create_view(&Default::default());
    let mut times = FrameTimes::default();
    let mut frame = 0u64;
    let mut is_done = pace.frames == Some(0);
    while !is_done {
        frame += 1;
        let start = Instant::now();
        let mut seconds = pace.seconds;
        if pace.frames.is_none()
            && let Some(seconds_left) = player.replay_seconds_left()
        {
            seconds = seconds_left.min(seconds);
        }
        player.advance(seconds)?;
        after_advance(player);

        let has_run_out = match pace.frames {
            Some(frames) => frame == u64::from(frames),
            None => player.replay_seconds_left().is_none(),
        };
        is_done = player.has_quit() || has_run_out;
        if is_done || frame.is_multiple_of(pace.draw_every.into()) {
            let waits_for_shaders = true;
            player.render_frame(&target, waits_for_shaders)?;
            player.gpu().wait()?;
            times.record(player, start);
        }
    }
    let (screenshot, stats) = times.finish(player, Some(size))?;
    Ok((screenshot.expect("a size was given"), stats))
}
