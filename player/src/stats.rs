//! Times the frames of a run, and collects its statistics.

use std::time::Instant;

use anyhow::Result;
use cookhouse_render::{PassProfile, Profile, TerrainStats};
use serde::Serialize;

use crate::player::Player;
use crate::screenshot::Screenshot;

/// The profiler's scopes that count as streaming.
const STREAMING_SCOPES: [&str; 3] = ["stream", "props", "collision"];

/// The statistics of a run, which `--stats` writes as JSON. A run is a series of timed frames. If
/// it ends with a screenshot, untimed frames follow until streaming has finished. Below, "the last
/// frame" is the screenshot's if there is one, and "the last timed frame" is the one before the
/// untimed frames.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunStats {
    /// The graphics adapter's name.
    pub adapter: String,
    /// The number of frames that were timed.
    pub frames: usize,
    /// The median time of a frame. Without a window, this includes waiting for the GPU to finish.
    pub frame_ms: f64,
    /// The time from opening the pack to the end of the first frame, including compiling shaders.
    pub first_frame_ms: f64,
    /// The most CPU time that any frame but the first spent on streaming pages, mips, tiles, props
    /// and collision.
    pub streaming_ms_worst: f64,
    /// The triangles in the last frame, after culling.
    pub triangles_drawn: u32,
    /// The clusters in the last frame, after culling.
    pub clusters_drawn: u32,
    /// The meshes that the last timed frame skinned or morphed.
    pub meshes_skinned: u32,
    /// The vertices of those meshes.
    pub vertices_skinned: u32,
    /// The screen-space LOD error, in pixels, that the last frame was drawn with. It exceeds the
    /// setting `lod.error_px` if coarser LODs were needed to stay within the triangle budget.
    pub error_px: f32,
    /// The peak size of the resident geometry, in bytes.
    pub geometry_bytes_peak: u64,
    /// The peak size of the resident material textures, in bytes.
    pub texture_bytes_peak: u64,
    /// The terrain in the last frame, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terrain: Option<TerrainStats>,
    /// The bytes that were read from the pack or its cache.
    pub bytes_read: u64,
    /// The last timed frame's passes, in order.
    pub passes: Vec<PassStats>,
    /// The last timed frame's work on the CPU, in order.
    pub scopes: Vec<ScopeStats>,
    /// The timings of each of the most recent timed frames. They are left out of the `--stats`
    /// JSON.
    #[serde(skip)]
    pub profile: Profile,
    /// The [`Player::snapshot`] at the end of the run. It is left out of the `--stats` JSON.
    #[serde(skip)]
    pub snapshot: String,
}

/// One pass of a frame. Times are medians.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassStats {
    /// The pass's name, such as `gbuffer`.
    pub name: &'static str,
    /// The time on the GPU, if the adapter has timestamps.
    pub gpu_ms: Option<f64>,
    /// The time spent recording its commands.
    pub cpu_ms: f64,
    /// The number of draw calls.
    pub draws: u32,
    /// The number of compute dispatches.
    pub dispatches: u32,
}

/// One named part of a frame's work on the CPU.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScopeStats {
    /// The scope's name, such as `stream`.
    pub name: &'static str,
    /// The median time.
    pub cpu_ms: f64,
}

impl PassStats {
    fn new(pass: &PassProfile) -> Self {
        Self {
            name: pass.name,
            gpu_ms: pass.gpu.map(|span| span.ms),
            cpu_ms: pass.cpu.ms,
            draws: pass.draws,
            dispatches: pass.dispatches,
        }
    }
}

/// Collects the times of a run's frames.
#[derive(Default)]
pub(crate) struct FrameTimes {
    first_frame_ms: f64,
    frame_ms: Vec<f64>,
    worst_streaming_ms: f64,
}

impl FrameTimes {
    /// Records a frame that began at `start` and has just ended.
    pub(crate) fn record(&mut self, player: &Player, start: Instant) {
        if self.frame_ms.is_empty() {
            self.first_frame_ms = player.time_since_open().as_secs_f64() * 1e3;
        } else if let Some(frame) = player.profile().frames.back() {
            let mut streaming_ms = 0.0;
            for (name, span) in &frame.scopes {
                if STREAMING_SCOPES.contains(name) {
                    streaming_ms += span.ms;
                }
            }
            self.worst_streaming_ms = self.worst_streaming_ms.max(streaming_ms);
        }
        self.frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }

    pub(crate) fn count(&self) -> usize {
        self.frame_ms.len()
    }

    /// The median time of the last `max_frames` frames, or 0 if there have been none.
    pub(crate) fn median_ms(&self, max_frames: usize) -> f64 {
        let mut recent = self.frame_ms[self.count().saturating_sub(max_frames)..].to_vec();
        if recent.is_empty() {
            return 0.0;
        }
        recent.sort_by(f64::total_cmp);
        recent[(recent.len() - 1) / 2]
    }

    /// Ends a run, and takes a screenshot if a size is given. The extra frames that the screenshot
    /// draws while streaming finishes are not timed.
    pub(crate) fn finish(
        &self,
        player: &mut Player,
        screenshot_size: Option<[u32; 2]>,
    ) -> Result<(Option<Screenshot>, RunStats)> {
        let profile = player.finished_profile()?.clone();
        let last_timed = player.stats();
        let screenshot = match screenshot_size {
            Some(size) => Some(player.screenshot(size)?),
            None => None,
        };
        let last = player.stats();
        let median = profile.median(Profile::FRAMES);
        let stats = RunStats {
            adapter: player.gpu().adapter().get_info().name,
            frames: self.count(),
            frame_ms: self.median_ms(usize::MAX),
            first_frame_ms: self.first_frame_ms,
            streaming_ms_worst: self.worst_streaming_ms,
            triangles_drawn: last.triangles_drawn,
            clusters_drawn: last.clusters_drawn,
            meshes_skinned: last_timed.meshes_skinned,
            vertices_skinned: last_timed.vertices_skinned,
            error_px: last.error_px,
            geometry_bytes_peak: last.geometry_bytes_peak,
            texture_bytes_peak: last.texture_bytes_peak,
            terrain: last.terrain,
            bytes_read: player.pack().bytes_read(),
            passes: median.passes.iter().map(PassStats::new).collect(),
            scopes: median
                .scopes
                .iter()
                .map(|&(name, span)| ScopeStats {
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
