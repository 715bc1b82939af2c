//! Draws a still picture, by rendering frames until streaming, exposure and temporal effects have
//! converged.

use super::input::Frame;
use super::renderer::{FrameJob, Renderer};
use crate::effects::Refresh;
use crate::error::RenderError;
use crate::lighting::screen_space::{MIN_STILL_SAMPLES, STILL_BOUNCE_FRAMES};
use crate::scene::history::{jitter_period, traces_screen_space};

/// A budget that is too tight can leave two pages evicting each other, so the wait for streaming to
/// converge ends after this many frames.
const MAX_SETTLING_FRAMES: u32 = 64;

impl Renderer {
    /// Draws `frame` again and again, waiting for the GPU and the disk, until the picture is final.
    pub fn render_settled(&mut self, frame: &Frame) -> Result<(), RenderError> {
        let frame = &Frame {
            waits_for_shaders: true,
            ..*frame
        };
        self.settle_streaming(frame)?;

        let settings = frame.effective_settings(&self.gpu);
        let mut warm_up_frames = 0;
        let mut sample_count = jitter_period(&settings.render);
        if traces_screen_space(&settings) {
            warm_up_frames = STILL_BOUNCE_FRAMES;
            sample_count = sample_count.max(MIN_STILL_SAMPLES);
        }
        if self.render_probe_faces(frame, true)? {
            // The first sample was drawn without the new probes.
            warm_up_frames = warm_up_frames.max(1);
        }
        for _ in 0..warm_up_frames {
            self.render_still_sample(frame, 0, Refresh::Skip)?;
        }
        // Sample 0 has been drawn above.
        for sample in 1..sample_count {
            self.render_still_sample(frame, sample, Refresh::Skip)?;
        }
        Ok(())
    }

    /// Repeats the first sample until the pages, the mips, the LOD error, the number of
    /// transparent layers and the exposure stop changing.
    fn settle_streaming(&mut self, frame: &Frame) -> Result<(), RenderError> {
        // Frames that are still in flight could leave no free buffer for this one's feedback.
        self.wait_for_readbacks()?;
        // This makes the shadow views ask for their pages again.
        self.scene_changed = true;
        let mut was_unchanged = false;
        for round in 0..MAX_SETTLING_FRAMES {
            let refresh = if round == 0 {
                Refresh::Full
            } else {
                Refresh::Skip
            };
            self.render_still_sample(frame, 0, refresh)?;
            let mut changed = self.forward_streaming_requests();
            changed |= self.auto_exposure.receive_readings();
            changed |= self.layer_counter.settle();
            if let Some(terrain) = &mut self.geometry.terrain {
                changed |= terrain.receive_feedback();
            }
            self.geometry.residency.stream.finish();
            self.materials.textures.stream.finish();
            changed |= self.upload_arrivals()?;
            // With occlusion culling, two unchanged frames are needed, because the first is still
            // culled against the depth of a frame that changed.
            if !changed && (was_unchanged || !frame.settings.culling.occlusion) {
                break;
            }
            was_unchanged = !changed;
        }
        Ok(())
    }

    fn render_still_sample(
        &mut self,
        frame: &Frame,
        sample: u32,
        refresh: Refresh,
    ) -> Result<(), RenderError> {
        let job = FrameJob {
            still_sample: Some(sample),
            probe_face: None,
            refresh,
        };
        self.render_frame(frame, job)?;
        self.wait_for_readbacks()
    }

    fn wait_for_readbacks(&self) -> Result<(), RenderError> {
        if let Some(terrain) = &self.geometry.terrain {
            terrain.wait(&self.gpu)?;
        }
        self.geometry.feedback.readbacks.wait(&self.gpu)?;
        self.layer_counter.readbacks.wait(&self.gpu)?;
        self.auto_exposure.readbacks.wait(&self.gpu)
    }
}
