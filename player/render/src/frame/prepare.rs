//! The CPU's work before a frame is recorded: following the world, metering, streaming and culling.

use std::time::Instant;

use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::settings::{PlayerSettings, SkyModel};
use cookhouse_stream::Allowance;
use cookhouse_world::{Daylight, World};
use glam::{UVec2, Vec2};

use super::{FrameJob, Renderer};
use crate::elements::FrameConditions;
use crate::film::Film;
use crate::lighting::exposure;
use crate::ocean::{Waterline, dimming};
use crate::reflections::ReflectionProbes;
use crate::view::{RenderView, View};
use crate::{Frame, RenderError, antialias, mebibytes};

const PURKINJE_UNDER_A_SKY: f32 = 0.6;

impl Renderer {
    /// For a picture of `size`. Returns when it ended, and the size to draw at.
    pub(super) fn prepare(
        &mut self,
        &Frame {
            world, viewpoint, ..
        }: &Frame,
        settings: &PlayerSettings,
        size: [u32; 2],
        FrameJob {
            still,
            face,
            volumes,
        }: FrameJob,
    ) -> Result<(Instant, [u32; 2]), RenderError> {
        let began = Instant::now();
        let gpu = &self.gpu.clone();
        gpu.device()
            .poll(wgpu::PollType::Poll)
            .map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.profiler.collect();
        self.materials.follow(gpu, settings)?;
        // The scale changes the pixels and not the lens.
        let drawn_size =
            size.map(|side| ((side as f32 * settings.render.scale).round() as u32).max(1));
        let steady = RenderView {
            size: drawn_size,
            ..RenderView::new(world, viewpoint, size)
        };
        self.scene_changed |= self.geometry.follow(gpu, world, &steady, settings)?;
        let zoom = UVec2::from(drawn_size).as_vec2() / UVec2::from(size).as_vec2();
        let conditions = self.meter(world, (&steady, zoom), still, settings);
        let (last, jitter, sample) =
            self.history
                .begin((steady, self.exposure), still, &settings.render);
        let render_view = *self.render_view.insert(steady.shifted(jitter));
        let mut view = View::new(
            &render_view,
            Tolerance::FULL,
            self.exposure,
            settings.debug.view,
        );
        let density = (-viewpoint.position.y as f32 / settings.haze.height)
            .min(20.0)
            .exp()
            / settings.haze.distance;
        view.haze = Vec2::new(
            if settings.haze.distance > 0.0 {
                density
            } else {
                0.0
            },
            settings.haze.height.recip(),
        );
        view.winds = self.geometry.winds.unwrap_or_default();
        view.contact = settings.shadow.contact;
        view.seconds = conditions.seconds();
        view.mip_bias = -antialias::sharpness(&settings.render).log2();
        gpu.write(
            &self.view,
            0,
            &[view.among_frames(&render_view, &last, jitter, sample)],
        );
        self.interface
            .update(gpu, &world.quads, viewpoint.position, size)?;
        self.reflections =
            ReflectionProbes::follow(self.reflections.take(), gpu, world, &settings.reflections)?;
        let probes = self
            .reflections
            .as_mut()
            .map(|own| own.update(gpu, (world, &render_view), face, self.exposure));
        let decals = self
            .decals
            .as_ref()
            .map(|own| own.update(gpu, world, &render_view));
        self.lighting.update(
            gpu,
            &conditions,
            &render_view,
            [&probes.unwrap_or_default(), &decals.unwrap_or_default()],
            settings,
        )?;
        if let Some(own) = self.volumes.as_mut().filter(|_| settings.probes.enabled) {
            own.update(gpu, (&conditions, &self.lighting), volumes, settings)?;
        }
        self.elements.update(
            gpu,
            (&conditions, &render_view),
            &mut self.lighting.shadows,
            settings,
        )?;

        let began = self.profiler.scope("update", began);

        // A probe is taken with the detail that the camera has brought in.
        if face.is_none() {
            self.shutter.open(
                (world.time(), viewpoint, size, settings.lens.shutter),
                still.is_some(),
            );
            self.tone_mapper
                .load_film(gpu, Film::of(settings, world.time()));
            self.stream(Allowance::new(mebibytes(settings.stream.upload_mb)))?;
            self.scene_changed |= self.geometry.update_terrain(gpu, steady, still, settings)?;
        }
        let began = self.profiler.scope("stream", began);

        let changed =
            std::mem::take(&mut self.scene_changed) || self.geometry.residency.stream.usage().busy;
        self.lighting.shadows.aim(
            gpu,
            &mut self.geometry,
            viewpoint.position,
            changed,
            settings,
        )?;
        self.geometry.aim(gpu, world, render_view, settings)?;
        Ok((self.profiler.scope("cull", began), drawn_size))
    }

    /// Measures the light at this moment, and sets the exposure by it.
    fn meter<'w>(
        &mut self,
        world: &'w World,
        (render_view, zoom): (&RenderView, Vec2),
        still: Option<u32>,
        settings: &PlayerSettings,
    ) -> FrameConditions<'w> {
        let eye = render_view.viewpoint.position;
        let sea = world.sea_under(settings);
        let waterline = Waterline::new(world, sea.as_ref(), render_view);
        let outdoors = world.climate.outdoors(settings);
        let own = &settings.exposure;
        let daylight = (settings.sky.model != SkyModel::None)
            .then(|| Daylight::new(&outdoors, settings, eye.y));
        let lux = self.lighting.meter(world, daylight.as_ref());
        let left = sea
            .iter()
            .find(|_| waterline.is_eye_submerged())
            .map_or(1.0, |sea| dimming(sea, eye, &settings.ocean));
        let metered = self
            .eye
            .exposure(world.time(), still, own)
            .unwrap_or_else(|| exposure::incident(lux * left, own));
        self.exposure = metered * daylight.map_or(1.0, |_| exposure::dusk(lux, own));
        let purkinje = settings
            .tone
            .purkinje
            .unwrap_or(daylight.map_or(0.0, |_| PURKINJE_UNDER_A_SKY));
        self.tone_mapper
            .adapt(purkinje, self.eye.level(lux), self.exposure);
        let exposure = self.exposure;
        let is_still = still.is_some();
        FrameConditions {
            world,
            eye,
            outdoors,
            daylight,
            sea,
            waterline,
            metered_lux: lux,
            exposure,
            zoom,
            is_still,
        }
    }

    /// Hands the GPU's newest wishes to the streams. Returns whether the error has moved.
    pub(super) fn take_wishes(&mut self) -> bool {
        self.geometry
            .feedback
            .take(&self.geometry.lists)
            .is_some_and(|wishes| {
                let stream = &mut self.geometry.residency.stream;
                stream.want(&wishes.pages[..stream.page_count()]);
                self.materials.want(&wishes.pixels_per_unit);
                wishes.error_moved
            })
    }

    /// Uploads what has arrived from the disk. Returns whether anything has changed.
    pub(super) fn upload(&mut self) -> Result<bool, RenderError> {
        let changed = self.geometry.residency.apply(&self.gpu) | self.materials.apply(&self.gpu)?;
        self.scene_changed |= changed;
        Ok(changed)
    }

    fn stream(&mut self, mut allowance: Allowance) -> Result<(), RenderError> {
        self.take_wishes();
        self.textures_first ^= true;
        for textures in [self.textures_first, !self.textures_first] {
            match textures {
                true => self.materials.textures.stream.poll(&mut allowance),
                false => self.geometry.residency.stream.poll(&mut allowance),
            }
        }
        self.uploaded_bytes = allowance.spent();
        self.upload().map(drop)
    }
}
