//! The CPU's work before a frame is recorded: updating the scene, metering, streaming and culling.

use std::time::Instant;

use cookhouse_formats::mesh::Tolerance;
use cookhouse_settings::{PlayerSettings, SkyModel};
use cookhouse_stream::UploadBudget;
use cookhouse_world::Daylight;
use glam::{DVec3, UVec2, Vec2};

use super::input::Frame;
use super::renderer::{FrameJob, Renderer};
use crate::device::gpu::mebibytes;
use crate::effects::EffectContext;
use crate::error::RenderError;
use crate::lighting::clustered::{FroxelEntries, exposure_for_lux, night_exposure_factor};
use crate::lighting::reflections::{ProbeFace, ReflectionProbes};
use crate::post::tone::Film;
use crate::scene::conditions::{FrameConditions, Waterline, underwater_dimming};
use crate::scene::history::texture_sharpness;
use crate::scene::view::{RenderView, View};

/// The strength of the Purkinje shift, the eye's change to bluish night vision, when there is a sky
/// and the settings do not give one.
const DEFAULT_PURKINJE_UNDER_SKY: f32 = 0.6;

/// A marking is a surface that lies just above the ground, as a road marking does. It is lifted by
/// this many times the allowed LOD error, so that the ground does not hide it. That error is a root
/// mean square, whose peak is 1.37 times as large, and the factor of 2 allows for the ground rising
/// as far as the marking sinks.
const MARKING_LIFT: f32 = 2.0 * 1.37;

/// Returns the haze's density at the eye, and the rate at which it falls with height.
fn haze_uniform(eye: DVec3, settings: &PlayerSettings) -> Vec2 {
    let haze = &settings.haze;
    // The exponent is capped so that the density stays finite far below height 0.
    let relative_density = (-eye.y as f32 / haze.height).min(20.0).exp();
    let density = if haze.distance > 0.0 {
        relative_density / haze.distance
    } else {
        0.0
    };
    Vec2::new(density, haze.height.recip())
}

impl Renderer {
    /// Does the CPU's work for a frame, and returns the size to draw the scene at.
    pub(super) fn prepare(
        &mut self,
        frame: &Frame,
        settings: &PlayerSettings,
        job: FrameJob,
    ) -> Result<[u32; 2], RenderError> {
        let began = Instant::now();
        let &Frame {
            world, viewpoint, ..
        } = frame;
        let gpu = &self.gpu.clone();
        gpu.device()
            .poll(wgpu::PollType::Poll)
            .map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.profiler.collect();
        self.layer_counter.receive();
        self.sync_assets(world)?;
        self.materials.begin_frame(gpu, settings)?;
        self.scene_changed |= self.materials.sync_animated(gpu, world);

        // The render scale changes the number of pixels, but not the projection.
        let size = frame.size();
        let scene_size =
            size.map(|side| ((side as f32 * settings.render.scale).round() as u32).max(1));
        let unjittered = RenderView {
            size: scene_size,
            ..RenderView::new(world, viewpoint, size)
        };
        self.scene_changed |= self.geometry.update(gpu, world, &unjittered, settings)?;
        let conditions = self.meter(frame, &unjittered, job.still_sample, settings);
        self.scene_changed |= self.geometry.set_shadow_time(conditions.seconds());
        let render_view = self.update_view(&unjittered, &conditions, job.still_sample, settings);
        self.interface
            .update(gpu, &world.quads, viewpoint.position, size)?;
        let context = EffectContext {
            gpu,
            conditions: &conditions,
            render_view: &render_view,
            settings,
            refresh: job.refresh,
            picture_size: job.probe_face.is_none().then_some(size),
        };
        self.update_lighting(&context, job.probe_face)?;
        let began = self.profiler.scope("update", began);

        // A reflection probe's face streams nothing, and uses the detail that is resident for the
        // camera.
        if job.probe_face.is_none() {
            self.tone_mapper
                .set_film(gpu, Film::of(settings, world.time()));
            self.stream(UploadBudget::new(mebibytes(settings.stream.upload_mb)))?;
            self.scene_changed |=
                self.geometry
                    .update_terrain(gpu, unjittered, job.still_sample, settings)?;
        }
        let began = self.profiler.scope("stream", began);

        // Shadow maps are redrawn for as long as geometry is still streaming in.
        let shadows_are_stale =
            std::mem::take(&mut self.scene_changed) || self.geometry.residency.stream.usage().busy;
        self.lighting.shadows.prepare_views(
            gpu,
            &mut self.geometry,
            viewpoint.position,
            shadows_are_stale,
            settings,
        )?;
        self.geometry
            .prepare_camera_view(gpu, world, render_view, settings)?;
        self.profiler.scope("cull", began);
        Ok(scene_size)
    }

    /// Uploads the camera's uniform, and returns the view with this frame's jitter.
    fn update_view(
        &mut self,
        unjittered: &RenderView,
        conditions: &FrameConditions,
        still_sample: Option<u32>,
        settings: &PlayerSettings,
    ) -> RenderView {
        let last_view = self
            .history
            .begin_frame(*unjittered, self.exposure, still_sample);
        let jitter = self.history.jitter(&settings.render);
        let render_view = unjittered.jittered(jitter.pixels);
        self.render_view = Some(render_view);

        let mut view = View::new(
            &render_view,
            Tolerance::FULL,
            self.exposure,
            settings.debug.view,
        )
        .with_history(&render_view, &last_view, jitter.pixels, jitter.noise_index);
        view.haze = haze_uniform(conditions.eye, settings);
        view.winds = self.geometry.winds.unwrap_or_default();
        view.contact_shadow_length = settings.shadow.contact;
        view.marking_lift_px = MARKING_LIFT * settings.lod.error_px.max(self.geometry.error_px);
        view.seconds = conditions.seconds();
        view.mip_bias = -texture_sharpness(&settings.render).log2();
        self.gpu.write(&self.view, 0, &[view]);
        render_view
    }

    /// Updates the reflection probes, the effects, the lights and the environment.
    fn update_lighting(
        &mut self,
        context: &EffectContext,
        probe_face: Option<ProbeFace>,
    ) -> Result<(), RenderError> {
        let &EffectContext {
            gpu,
            conditions,
            render_view,
            settings,
            ..
        } = context;
        let world = conditions.world;
        let mut entries = FroxelEntries::default();
        self.reflections = ReflectionProbes::reuse_or_create(
            self.reflections.take(),
            gpu,
            world,
            &settings.reflections,
        )?;
        if let Some(probes) = &mut self.reflections {
            match probe_face {
                Some(face) => probes.begin_face(face, self.exposure),
                None => entries.reflection_probes = probes.cull(gpu, world, render_view),
            }
        }
        for effect in &mut self.effects {
            effect.cull(context, &mut entries)?;
        }
        self.lighting
            .update(gpu, conditions, render_view, entries, settings)?;
        for effect in &mut self.effects {
            effect.update(context, &self.lighting)?;
        }
        self.environment.update(
            gpu,
            conditions,
            render_view,
            &mut self.lighting.shadows,
            settings,
        )
    }

    /// Measures the light on the scene, sets the exposure by it, and returns the frame's
    /// conditions.
    fn meter<'w>(
        &mut self,
        frame: &Frame<'w>,
        render_view: &RenderView,
        still_sample: Option<u32>,
        settings: &PlayerSettings,
    ) -> FrameConditions<'w> {
        let world = frame.world;
        let eye = render_view.viewpoint.position;
        let sea = world.current_sea(settings);
        let waterline = Waterline::new(world, sea.as_ref(), render_view);
        let outdoors = world.climate.outdoors(settings);
        let has_sky = settings.sky.model != SkyModel::None;
        let daylight = has_sky.then(|| Daylight::new(&outdoors, settings, eye.y));

        let lux = self.lighting.meter(world, daylight.as_ref());
        let lux_at_eye = match &sea {
            Some(sea) if waterline.is_eye_submerged() => {
                lux * underwater_dimming(sea, eye, &settings.ocean)
            }
            _ => lux,
        };
        self.exposure = self
            .auto_exposure
            .exposure(world.time(), still_sample, &settings.exposure)
            .unwrap_or_else(|| exposure_for_lux(lux_at_eye, &settings.exposure));
        if has_sky {
            self.exposure *= night_exposure_factor(lux, &settings.exposure);
        }

        let default_purkinje = if has_sky {
            DEFAULT_PURKINJE_UNDER_SKY
        } else {
            0.0
        };
        let purkinje = settings.tone.purkinje.unwrap_or(default_purkinje);
        self.tone_mapper.adapt(
            purkinje,
            self.auto_exposure.adapted_nits(lux),
            self.exposure,
        );
        FrameConditions {
            world,
            eye,
            outdoors,
            daylight,
            sea,
            waterline,
            metered_lux: lux,
            exposure: self.exposure,
            render_scale: UVec2::from(render_view.size).as_vec2()
                / UVec2::from(frame.size()).as_vec2(),
            is_still: still_sample.is_some(),
        }
    }

    /// Hands the GPU's newest requests to the streams. Returns whether the triangle budget has
    /// changed the LOD error.
    pub(super) fn forward_streaming_requests(&mut self) -> bool {
        let Some(requests) = self.geometry.feedback.receive() else {
            return false;
        };
        let stream = &mut self.geometry.residency.stream;
        stream.set_priorities(&requests.pages[..stream.page_count()]);
        self.materials.request_mips(&requests.pixels_per_unit);
        requests.error_changed
    }

    /// Uploads the geometry pages and texture mips that have been read from disk. Returns whether
    /// anything has changed.
    pub(super) fn upload_arrivals(&mut self) -> Result<bool, RenderError> {
        let pages_changed = self.geometry.residency.upload_changes(&self.gpu);
        let mips_changed = self.materials.upload_changes(&self.gpu)?;
        let changed = pages_changed || mips_changed;
        self.scene_changed |= changed;
        Ok(changed)
    }

    fn stream(&mut self, mut upload_budget: UploadBudget) -> Result<(), RenderError> {
        self.forward_streaming_requests();
        let pages = &mut self.geometry.residency.stream;
        let mips = &mut self.materials.textures.stream;
        self.streams_textures_first = !self.streams_textures_first;
        if self.streams_textures_first {
            mips.poll(&mut upload_budget);
            pages.poll(&mut upload_budget);
        } else {
            pages.poll(&mut upload_budget);
            mips.poll(&mut upload_budget);
        }
        self.uploaded_bytes = upload_budget.spent();
        self.upload_arrivals()?;
        Ok(())
    }
}
