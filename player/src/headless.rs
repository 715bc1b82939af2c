//! Timed runs without a window.

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use crate::player::PICTURE_FORMAT;
use crate::{PassProfile, Player, Profile, Screenshot, TerrainStats};

/// The time that passes before each headless frame.
const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// What `--stats` writes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunStats {
    /// The graphics adapter's name.
    pub adapter: String,
    /// The frames that were timed.
    pub frames: usize,
    /// The median time of a frame. Headless, it runs to the GPU's completion.
    pub frame_ms: f64,
    /// From opening the pack to the end of the first frame, compiling shaders included.
    pub first_frame_ms: f64,
    /// The most that any frame but the first spent on the CPU bringing in pages, mips, tiles, props and collision.
    pub streaming_ms_worst: f64,
    /// In the last frame, after culling.
    pub triangles_drawn: u32,
    /// In the last frame, after culling.
    pub clusters_drawn: u32,
    /// The meshes that the last timed frame skinned or morphed.
    pub meshes_skinned: u32,
    /// Their vertices.
    pub vertices_skinned: u32,
    /// The error that the last frame was drawn at; above the setting if it had too many triangles.
    pub error_px: f32,
    /// The most geometry that was resident at once.
    pub geometry_bytes_peak: u64,
    /// The most of the materials' mips that were resident at once.
    pub texture_bytes_peak: u64,
    /// The terrain in the last frame, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terrain: Option<TerrainStats>,
    /// From the pack or its cache.
    pub bytes_read: u64,
    /// The last timed frame's passes, in order.
    pub passes: Vec<PassStats>,
    /// Its work on the CPU, in order.
    pub scopes: Vec<ScopeStats>,
    /// The last timed frames, one by one. It is not part of the file.
    #[serde(skip)]
    pub profile: Profile,
    /// The [`Player::snapshot`] at the end. It is not part of the file.
    #[serde(skip)]
    pub snapshot: String,
}

/// One pass of a frame. Times are medians.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassStats {
    /// Such as `gbuffer`.
    pub name: &'static str,
    /// Absent if the adapter has no timestamps.
    pub gpu_ms: Option<f64>,
    /// Recording its commands.
    pub cpu_ms: f64,
    /// Draw calls.
    pub draws: u32,
    /// Compute dispatches.
    pub dispatches: u32,
}

/// One piece of a frame's work on the CPU.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScopeStats {
    /// Such as `stream`.
    pub name: &'static str,
    /// The median.
    pub cpu_ms: f64,
}

/// Collects frame times.
#[derive(Default)]
pub(crate) struct FrameTimes {
    first_ms: f64,
    all_ms: Vec<f64>,
    streaming_ms: f64,
}

impl FrameTimes {
    /// Notes a frame that began at `start` and has just ended.
    pub(crate) fn note(&mut self, player: &Player, start: Instant) {
        if self.all_ms.is_empty() {
            self.first_ms = player.age().as_secs_f64() * 1e3;
        } else {
            let scopes = player
                .profile()
                .frames
                .back()
                .into_iter()
                .flat_map(|frame| &frame.scopes);
            let streaming = scopes
                .filter(|(name, _)| ["stream", "props", "collision"].contains(name))
                .map(|(_, span)| span.ms);
            self.streaming_ms = self.streaming_ms.max(streaming.sum());
        }
        self.all_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }

    pub(crate) fn count(&self) -> usize {
        self.all_ms.len()
    }

    /// The median of the last `most` frames.
    pub(crate) fn median_ms(&self, most: usize) -> f64 {
        let mut recent = self.all_ms[self.count().saturating_sub(most)..].to_vec();
        recent.sort_by(f64::total_cmp);
        recent
            .get(recent.len().saturating_sub(1) / 2)
            .copied()
            .unwrap_or(0.0)
    }

    /// Ends a run, with a picture of `size` if there is one. The frames in which that settles are not timed.
    pub(crate) fn finish(
        &self,
        player: &mut Player,
        size: Option<[u32; 2]>,
    ) -> Result<(Option<Screenshot>, RunStats)> {
        let profile = player.finished_profile()?.clone();
        let timed = player.stats();
        let screenshot = size.map(|size| player.screenshot(size)).transpose()?;
        let frame = player.stats();
        let median = profile.median(Profile::FRAMES);
        let pass = |PassProfile {
                        name,
                        cpu,
                        gpu,
                        draws,
                        dispatches,
                        ..
                    }| PassStats {
            name,
            gpu_ms: gpu.map(|gpu| gpu.ms),
            cpu_ms: cpu.ms,
            draws,
            dispatches,
        };
        let stats = RunStats {
            adapter: player.gpu().adapter().get_info().name,
            frames: self.count(),
            frame_ms: self.median_ms(usize::MAX),
            first_frame_ms: self.first_ms,
            streaming_ms_worst: self.streaming_ms,
            triangles_drawn: frame.triangles_drawn,
            clusters_drawn: frame.clusters_drawn,
            meshes_skinned: timed.meshes_skinned,
            vertices_skinned: timed.vertices_skinned,
            error_px: frame.error_px,
            geometry_bytes_peak: frame.geometry_bytes_peak,
            texture_bytes_peak: frame.texture_bytes_peak,
            terrain: frame.terrain,
            bytes_read: player.pack().bytes_read(),
            passes: median.passes.into_iter().map(pass).collect(),
            scopes: median
                .scopes
                .into_iter()
                .map(|(name, span)| ScopeStats {
                    name,
                    cpu_ms: span.ms,
                })
                .collect(),
            profile,
            snapshot: player.snapshot()?,
        };
        Ok((screenshot, stats))
    }
}

/// How a run without a window goes through time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// Absent, it runs until a game's recording ends, or else for one frame.
    pub frames: Option<u32>,
    /// What each frame takes.
    pub seconds: f64,
    /// Only so many frames apart are they drawn and timed, and the last. Time passes in all.
    pub draw_every: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            frames: None,
            seconds: FRAME_SECONDS,
            draw_every: 1,
        }
    }
}

/// Draws and times `frames` frames of 1/60 s, then lets streaming settle and takes a picture.
pub fn run_headless(
    player: &mut Player,
    size: [u32; 2],
    frames: u32,
) -> Result<(Screenshot, RunStats)> {
    run(
        player,
        size,
        Pace {
            frames: Some(frames),
            ..Pace::default()
        },
        |_| {},
    )
}

/// The same at any pace, as the `player` program runs: it writes warnings and what scripts print as they come, and
/// ends early if a game quits.
pub fn run_paced(
    player: &mut Player,
    size: [u32; 2],
    pace: Pace,
) -> Result<(Screenshot, RunStats)> {
    run(player, size, pace, Player::speak)
}

/// The seconds that a recording has left.
#[cfg_attr(not(feature = "game"), expect(unused_variables))]
fn left_to_replay(player: &Player) -> Option<f64> {
    #[cfg(feature = "game")]
    return player.game()?.seconds_to_replay(&player.settings);
    #[cfg(not(feature = "game"))]
    None
}

fn run(
    player: &mut Player,
    size: [u32; 2],
    pace: Pace,
    between: impl Fn(&mut Player),
) -> Result<(Screenshot, RunStats)> {
    let target = player
        .gpu()
        .target("picture", PICTURE_FORMAT, size)?
        .create_view(&Default::default());
    let mut times = FrameTimes::default();
    let mut is_last = pace.frames == Some(0);
    for frame in 1u64.. {
        if is_last {
            break;
        }
        let start = Instant::now();
        let left = left_to_replay(player).filter(|_| pace.frames.is_none());
        player.advance(left.map_or(pace.seconds, |left| left.min(pace.seconds)))?;
        between(player);
        is_last = player.has_quit()
            || pace.frames.map_or_else(
                || left_to_replay(player).is_none(),
                |frames| frame == u64::from(frames),
            );
        if is_last || frame.is_multiple_of(pace.draw_every.into()) {
            player.draw(&target, true)?;
            player.gpu().wait()?;
            times.note(player, start);
        }
    }
    let (screenshot, stats) = times.finish(player, Some(size))?;
    Ok((screenshot.expect("a size was given"), stats))
}
