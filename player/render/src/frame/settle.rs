//! Work that takes many frames: a still picture, and the pictures of reflection probes.

use std::time::Instant;

use super::{FrameJob, Renderer};
use crate::graph::TransientPool;
use crate::profile::Profiler;
use crate::reflections::Face;
use crate::terrain::Terrain;
use crate::volumes::Refresh;
use crate::{Frame, RenderError, antialias, traced};

/// A budget that is too tight can leave two pages taking turns, so settling gives up after this many frames.
const MAX_SETTLING_FRAMES: u32 = 64;

impl Renderer {
    /// Draws `frame` again and again, waiting for the GPU and the disk, until the picture is final.
    pub fn render_settled(&mut self, frame: &Frame) -> Result<(), RenderError> {
        let frame = &Frame {
            waits_for_shaders: true,
            ..*frame
        };
        // Frames that are still in flight could leave no room for this one's feedback.
        self.wait_for_readbacks()?;
        // The first frame that changes nothing has still culled against the depth of one that did.
        let mut calm = false;
        // The lights ask for their pages again.
        self.scene_changed = true;
        let sample = |number, volumes| FrameJob {
            still: Some(number),
            face: None,
            volumes,
        };
        for round in 0..MAX_SETTLING_FRAMES {
            self.take(
                frame,
                sample(
                    0,
                    if round == 0 {
                        Refresh::All
                    } else {
                        Refresh::None
                    },
                ),
            )?;
            self.wait_for_readbacks()?;
            let has_moved = self.take_wishes()
                | self.eye.collect()
                | self.geometry.terrain.as_mut().is_some_and(Terrain::collect);
            self.geometry.residency.stream.finish();
            self.materials.textures.stream.finish();
            let changed = self.upload()? || has_moved;
            if !changed && (calm || !frame.settings.culling.occlusion) {
                break;
            }
            calm = !changed;
        }
        let settings = frame.effective_settings(&self.gpu);
        let [bounces, min] = if traced::is_on(&settings) {
            traced::STILL_FRAMES
        } else {
            [0, 1]
        };
        let again = bounces.max(self.take_faces(frame, Some(0))?.into());
        for number in (0..again)
            .map(|_| 0)
            .chain(1..antialias::samples(&settings.render).max(min))
        {
            self.take(frame, sample(number, Refresh::None))?;
            self.wait_for_readbacks()?;
        }
        Ok(())
    }

    fn wait_for_readbacks(&self) -> Result<(), RenderError> {
        for terrain in self.geometry.terrain.iter() {
            terrain.wait(&self.gpu)?;
        }
        self.geometry
            .feedback
            .readbacks
            .wait(&self.gpu)
            .and(self.eye.readbacks.wait(&self.gpu))
    }

    /// Takes the reflection probes' faces that are due, which for a `still` picture all are. Returns whether there
    /// were any. What the next frame and the caller read of the last frame is put aside meanwhile.
    pub(super) fn take_faces(
        &mut self,
        frame: &Frame,
        still: Option<u32>,
    ) -> Result<bool, RenderError> {
        let Some(probes) = self
            .reflections
            .as_mut()
            .filter(|_| !frame.settings.debug.freeze_culling)
        else {
            return Ok(false);
        };
        let began = Instant::now();
        let faces = probes.due(
            frame.world.time(),
            still.is_some(),
            &frame.settings.reflections,
        );
        if faces.is_empty() {
            return Ok(false);
        }
        // Only its size is used.
        let target = &self
            .gpu
            .target("face", wgpu::TextureFormat::R8Unorm, [probes.side; 2])?
            .create_view(&Default::default());
        let settings = &Face::settings(frame.settings.clone());
        let kept = (self.history, self.render_view, self.exposure);
        let mut spare = self
            .spare
            .take()
            .unwrap_or_else(|| (TransientPool::default(), Profiler::new(&self.gpu)));
        let mut trade = |own: &mut Self| {
            std::mem::swap(&mut own.transients, &mut spare.0);
            std::mem::swap(&mut own.profiler, &mut spare.1);
        };
        trade(self);
        let taken = faces.into_iter().try_for_each(|face| {
            let frame = Frame {
                viewpoint: face.viewpoint(frame.world),
                settings,
                target,
                ..*frame
            };
            self.take(
                &frame,
                FrameJob {
                    still: still.map(|_| 1),
                    face: Some(face),
                    volumes: Refresh::None,
                },
            )
        });
        trade(self);
        (self.spare, (self.history, self.render_view, self.exposure)) = (Some(spare), kept);
        self.profiler.scope("reflection probes", began);
        taken.map(|()| true)
    }
}
