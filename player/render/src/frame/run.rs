//! Runs one frame: it prepares the frame on the CPU, records its passes, and submits them.

use std::time::Instant;

use super::input::Frame;
use super::passes::PassBuilder;
use super::renderer::{FrameJob, Renderer};
use crate::device::gpu::TargetShape;
use crate::device::graph::{FrameGraph, TransientPool};
use crate::device::profile::Profiler;
use crate::effects::Refresh;
use crate::error::RenderError;
use crate::lighting::reflections::ProbeFace;

impl Renderer {
    /// Submits one frame. It waits neither for the GPU nor for the disk.
    pub fn render(&mut self, frame: &Frame) -> Result<(), RenderError> {
        let job = FrameJob {
            still_sample: None,
            probe_face: None,
            refresh: Refresh::Incremental,
        };
        self.render_frame(frame, job)?;
        self.render_probe_faces(frame, false)?;
        Ok(())
    }

    pub(super) fn render_frame(&mut self, frame: &Frame, job: FrameJob) -> Result<(), RenderError> {
        let settings = &frame.effective_settings(&self.gpu);
        let scene_size = self.prepare(frame, settings, job)?;
        let began = Instant::now();

        let mut graph = FrameGraph::new(scene_size);
        let builder = PassBuilder {
            frame,
            settings,
            gpu: &self.gpu,
            view: &self.view,
            geometry: &self.geometry,
            materials: &self.materials,
            lighting: &self.lighting,
            environment: &self.environment,
            effects: &self.effects,
            reflections: self.reflections.as_ref(),
            layer_counter: job.probe_face.is_none().then_some(&self.layer_counter),
            history: self.history,
            auto_exposure: &self.auto_exposure,
            tone_mapper: &self.tone_mapper,
            interface: &self.interface,
        };
        let scene = builder.add_scene_passes(&mut graph);

        if let Some((probes, face)) = builder.reflections.zip(job.probe_face) {
            probes.add_capture_pass(&mut graph, &self.view, face, scene.radiance, self.exposure);
            let encoder = graph.record(&self.gpu, &mut self.profiler, &mut self.transients, &[])?;
            self.profiler.submit(&self.gpu, encoder);
            return self.gpu.check();
        }

        let picture = graph.import_target(frame.target);
        let radiance = builder.add_post_passes(&mut graph, &scene, picture);
        builder.add_overlay_passes(&mut graph, &scene, picture)?;
        // A caller may read the depth, the motion and the radiance back.
        graph.retain(scene.gbuffer.tags());
        graph.retain(radiance);
        let mut outputs = vec![picture, scene.gbuffer.depth];
        outputs.extend(scene.last_light);
        if frame.keep_radiance {
            outputs.push(radiance);
        }
        self.radiance_name = graph.name(radiance);
        let mut encoder = graph.record(
            &self.gpu,
            &mut self.profiler,
            &mut self.transients,
            &outputs,
        )?;

        self.record_readbacks(&mut encoder);
        self.profiler.scope("record", began);
        self.profiler.submit(&self.gpu, encoder);
        self.gpu.check()
    }

    /// Records the copies that tell later frames what to stream, how many transparent layers to
    /// peel, and how to expose.
    fn record_readbacks(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let geometry = &mut self.geometry;
        geometry
            .feedback
            .send(encoder, &geometry.lists, geometry.error_px);
        if let Some(terrain) = &mut geometry.terrain {
            terrain.send_feedback(encoder);
        }
        self.layer_counter
            .send(encoder, &geometry.camera_selection.submission);
        self.auto_exposure.send_reading(encoder, self.exposure);
    }

    /// Draws the reflection probes' faces that are due, and returns whether there were any. For a
    /// still picture all are due. The camera's state is put aside meanwhile, and restored
    /// afterwards.
    pub(super) fn render_probe_faces(
        &mut self,
        frame: &Frame,
        is_still: bool,
    ) -> Result<bool, RenderError> {
        let Some(probes) = &mut self.reflections else {
            return Ok(false);
        };
        if frame.settings.debug.freeze_culling {
            return Ok(false);
        }
        let began = Instant::now();
        let faces =
            probes.take_due_faces(frame.world.time(), is_still, &frame.settings.reflections);
        if faces.is_empty() {
            return Ok(false);
        }
        // Nothing is drawn into this target. It only gives the frame its size.
        let shape = TargetShape::new(wgpu::TextureFormat::R8Unorm, [probes.side; 2]);
        let target = &self.gpu.create_target_view("face", shape)?;
        let settings = &ProbeFace::settings(frame.settings.clone());

        let camera_history = self.history;
        let camera_view = self.render_view;
        let camera_exposure = self.exposure;
        self.swap_graph_state();
        let result = faces.into_iter().try_for_each(|face| {
            let face_frame = Frame {
                viewpoint: face.viewpoint(frame.world),
                settings,
                target,
                ..*frame
            };
            // A sample index of 1 keeps the exposure that the still picture's first sample has
            // metered.
            let job = FrameJob {
                still_sample: is_still.then_some(1),
                probe_face: Some(face),
                refresh: Refresh::Skip,
            };
            self.render_frame(&face_frame, job)
        });
        self.transients.release_bind_groups();
        self.swap_graph_state();
        self.history = camera_history;
        self.render_view = camera_view;
        self.exposure = camera_exposure;
        self.profiler.scope("reflection probes", began);
        result?;
        Ok(true)
    }

    /// Exchanges the camera's transient textures and profiler with those of the reflection probes.
    fn swap_graph_state(&mut self) {
        let (transients, profiler) = self
            .probe_graph_state
            .get_or_insert_with(|| (TransientPool::default(), Profiler::new(&self.gpu)));
        std::mem::swap(&mut self.transients, transients);
        std::mem::swap(&mut self.profiler, profiler);
    }
}
