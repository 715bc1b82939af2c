//! The state that temporal effects keep about earlier frames, and the jitter of temporal
//! antialiasing (TAA).

use cookhouse_settings::{Antialiasing, PlayerSettings, RenderSettings};
use glam::{UVec2, Vec2};

use crate::scene::view::RenderView;

/// Direct3D's pattern of eight samples, in sixteenths of a pixel. Its mean is the pixel's middle.
const JITTER_PATTERN: [[i8; 2]; 8] = [
    [1, -3],
    [-1, 3],
    [5, 1],
    [-3, -5],
    [-5, 5],
    [-7, -1],
    [3, 7],
    [7, -7],
];
/// Returns how many cells each side of a drawn pixel is divided into when upscaling, so that a cell
/// holds at most one output pixel. The jitter visits every cell.
fn jitter_cells(settings: &RenderSettings) -> u32 {
    settings.scale.recip().ceil() as u32
}

/// Returns how many times finer than the drawn pixels textures are sampled. TAA can resolve the
/// detail of the output's pixels when it upscales.
pub(crate) fn texture_sharpness(settings: &RenderSettings) -> f32 {
    if settings.antialiasing == Antialiasing::Taa {
        settings.scale.recip().max(1.0)
    } else {
        1.0
    }
}

/// Returns the number of frames after which the jitter repeats.
pub(crate) fn jitter_period(settings: &RenderSettings) -> u32 {
    if settings.antialiasing == Antialiasing::Taa {
        JITTER_PATTERN.len() as u32 * jitter_cells(settings).pow(2)
    } else {
        1
    }
}

/// Whether any screen-space rays are accumulated over frames.
pub(crate) fn traces_screen_space(settings: &PlayerSettings) -> bool {
    settings.reflections.screen || settings.gi.screen
}

/// Whether any pass reads motion vectors.
pub(crate) fn needs_motion(settings: &PlayerSettings) -> bool {
    settings.render.antialiasing == Antialiasing::Taa
        || traces_screen_space(settings)
        || settings.lens.shutter > 0.0
}

/// The subpixel offset of one frame. The default is that of a frame without TAA.
#[derive(Clone, Copy, Default)]
pub(crate) struct Jitter {
    pub(crate) pixels: Vec2,
    /// Seeds the shaders' noise. It is above 0 exactly when the frame is accumulated.
    pub(crate) noise_index: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct TemporalHistory {
    pub(crate) frame_count: u32,
    /// This frame's exposure divided by the last frame's.
    pub(crate) exposure_ratio: f32,
    /// This frame's number among the samples of a still picture. It is `None` during play.
    pub(crate) still_sample: Option<u32>,
    /// The latest view without its jitter, and its exposure.
    last: Option<(RenderView, f32)>,
}

impl TemporalHistory {
    /// Starts a frame, and returns the view of the frame before.
    pub(crate) fn begin_frame(
        &mut self,
        render_view: RenderView,
        exposure: f32,
        still_sample: Option<u32>,
    ) -> RenderView {
        let current = (render_view, exposure);
        let (last_view, last_exposure) = self.last.replace(current).unwrap_or(current);
        self.frame_count = self.frame_count.wrapping_add(1);
        self.exposure_ratio = exposure / last_exposure;
        self.still_sample = still_sample;
        last_view
    }

    pub(crate) fn jitter(&self, settings: &RenderSettings) -> Jitter {
        if settings.antialiasing != Antialiasing::Taa {
            return Jitter::default();
        }
        let cells = jitter_cells(settings);
        let sample = self.still_sample.unwrap_or(self.frame_count) % jitter_period(settings);
        let sixteenths = JITTER_PATTERN[(sample / cells.pow(2)) as usize];
        let within_cell = Vec2::from(sixteenths.map(f32::from)) / 16.0 + 0.5;
        let cell = UVec2::new(sample % cells, sample / cells % cells).as_vec2();
        Jitter {
            pixels: (cell + within_cell) / cells as f32 - 0.5,
            noise_index: sample + 1,
        }
    }

    /// Returns the greatest weight that an accumulated history may keep. A still picture discards
    /// the history at its first sample, and averages all later samples equally.
    pub(crate) fn max_weight(&self, during_play: f32) -> f32 {
        match self.still_sample {
            None => during_play,
            Some(0) => 0.0,
            // This is far more than the number of samples, so it sets no limit.
            Some(_) => 1e4,
        }
    }

    /// Returns which of two alternating history textures this frame reads, and which it writes.
    pub(crate) fn read_and_written<T>(&self, [even, odd]: [T; 2]) -> (T, T) {
        if self.frame_count.is_multiple_of(2) {
            (even, odd)
        } else {
            (odd, even)
        }
    }
}
