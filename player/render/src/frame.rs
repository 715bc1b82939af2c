//! The renderer, and the frame from top to bottom.

use std::sync::Arc;
use std::time::Instant;

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::{Mesh, Tolerance};
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::settings::{PlayerSettings, RenderPath, SkyModel};
use cookhouse_stream::Allowance;
use cookhouse_world::{Daylight, World};
use glam::{UVec2, Vec2};
use half::f16;

use crate::antialias::{self, History};
use crate::elements::{Elements, Moment};
use crate::forward::Forward;
use crate::geometry::{Geometry, SelectedCluster};
use crate::graph::{Graph, Transients};
use crate::interface::Interface;
use crate::lighting::{Lighting, RADIANCE_FORMAT, exposure};
use crate::material::Materials;
use crate::ocean::{Waterline, dimming};
use crate::profile::{Profile, Profiler};
use crate::terrain::Terrain;
use crate::tone::{self, Eye, Print};
use crate::view::{Sight, View};
use crate::{Frame, FrameStats, Gpu, PixelSurface, RenderError, ao, bloom, debug, gbuffer, mebibytes, pixels};

/// A budget that is too tight can leave two pages taking turns, so settling gives up after this many frames.
const MAX_SETTLING_FRAMES: u32 = 64;

const PURKINJE_UNDER_A_SKY: f32 = 0.6;

/// Draws one pack's scene.
pub struct Renderer {
    gpu: Gpu,
    view: wgpu::Buffer,
    geometry: Geometry,
    materials: Materials,
    lighting: Lighting,
    elements: Elements,
    history: History,
    eye: Eye,
    print: Print,
    interface: Interface,
    /// Whether anything that casts shadows has changed since the last frame.
    scene_changed: bool,
    transients: Transients,
    profiler: Profiler,
    /// Geometry and textures take turns at the upload allowance, so that neither starves.
    textures_first: bool,
    // These four describe the last frame.
    sight: Option<Sight>,
    radiance: &'static str,
    exposure: f32,
    uploaded_bytes: u64,
}

impl Renderer {
    /// Loads the meshes' roots and the textures' smallest mips. `meshes` and `world` come from `pack`.
    pub fn new(
        gpu: &Gpu,
        pack: &Pack,
        meshes: Arc<[(Mesh, Artefact)]>,
        world: &World,
        settings: &PlayerSettings,
    ) -> Result<Self, RenderError> {
        let renderer = Self {
            gpu: gpu.clone(),
            view: gpu.uniform("view", &View::default()),
            geometry: Geometry::new(gpu, pack, meshes, world, settings)?,
            materials: Materials::load(gpu, pack, settings.stream.texture_mb)?,
            lighting: Lighting::load(gpu, pack, world)?,
            elements: Elements::new(gpu, world)?,
            history: History::default(),
            eye: Eye::new(gpu)?,
            print: Print::new(gpu, world.scene().grade.as_ref())?,
            interface: Interface::load(gpu, pack)?,
            scene_changed: true,
            sight: None,
            radiance: "",
            transients: Transients::default(),
            profiler: Profiler::new(gpu),
            textures_first: false,
            exposure: 1.0,
            uploaded_bytes: 0,
        };
        gpu.check().map(|()| renderer)
    }

    /// Submits one frame. It waits neither for the GPU nor for the disk.
    pub fn render(&mut self, frame: &Frame) -> Result<(), RenderError> {
        self.render_sample(frame, None)
    }

    /// `still` numbers it among the samples of one still picture.
    fn render_sample(&mut self, frame: &Frame, still: Option<u32>) -> Result<(), RenderError> {
        let Frame { world, viewpoint, target, keep_radiance, .. } = *frame;
        let (settings, size) =
            (&frame.effective_settings(&self.gpu), [target.texture().width(), target.texture().height()]);
        let (began, drawn_size) = self.prepare(frame, settings, size, still)?;
        let (gpu, view, geometry, materials, lighting) =
            (&self.gpu, &self.view, &self.geometry, &self.materials, &self.lighting);

        let mut graph = Graph::new(drawn_size);
        let (picture, lists) = (graph.import(target), graph.external());
        geometry.terrain.iter().for_each(|terrain| terrain.blend_pages(&mut graph, lists));
        geometry.skin(&mut graph, lists);
        lighting.shadows.draw(&mut graph, geometry, materials, lists);
        let mut lit = lighting.prepare(&mut graph, view, lists, settings);
        self.elements.prepare(&mut graph, &mut lit, settings);
        let draws = geometry.draws(lists, &geometry.selection, view);
        let gbuffer = gbuffer::draw(&mut graph, &draws, materials, &lit, &settings.render);
        geometry.terrain.iter().for_each(|terrain| terrain.find_pages(&mut graph, &draws, gbuffer));
        let half = ao::halve(&mut graph, gbuffer);
        lit.occlude(ao::visibility(&mut graph, view, (gbuffer, half), world, &settings.ao));
        self.elements.draw_sky(&mut graph, (view, gbuffer.depth), &mut lit, settings);
        let radiance = graph.texture("radiance", RADIANCE_FORMAT);
        if settings.render.path == RenderPath::Deferred {
            lit.shade(&mut graph, gbuffer, radiance);
        }
        let mut forward =
            Forward { draws: draws.clone(), materials, lit, radiance, depth: gbuffer.depth, samples: None };
        forward.draw_opaque(&mut graph, &settings.render);
        self.elements.ocean.iter().for_each(|ocean| ocean.draw(&mut graph, &mut forward, gbuffer, settings));
        let (lit, radiance) = (forward.lit.clone(), forward.radiance);
        forward.draw_transparent(&mut graph);
        self.elements.veil(&mut graph, &lit, [gbuffer.depth, radiance]);

        let (radiance, notes) = self.history.resolve(&mut graph, view, (radiance, gbuffer), size);
        let radiance = self.elements.draw_particles(&mut graph, &lit, [gbuffer.depth, radiance], notes.map(|_| size));
        self.eye.meter(&mut graph, (radiance, gbuffer), lists);
        let bloom = bloom::spread(&mut graph, (radiance, size), half.glow, &settings.bloom);
        antialias::smoothed(&mut graph, (picture, size), &settings.render, |graph, target| {
            self.print.map(graph, (radiance, bloom), target, &settings.tone);
            if geometry.has_outlines() {
                tone::outline(graph, gbuffer, notes, (target, size));
            }
        });
        debug::draw(&mut graph, draws, materials, gbuffer, picture, settings);
        let bones = if settings.debug.skeleton { world.skeleton_lines() } else { Vec::new() };
        debug::Lines::upload(gpu, [&world.lines, &bones], viewpoint.position)?.draw(&mut graph, view, gbuffer, picture);
        self.interface.draw(&mut graph, view, gbuffer, picture);

        // The next frame reads what selection leaves: its requests and its depth pyramid. A caller may read the depth.
        let outputs: Vec<_> =
            [picture, lists, gbuffer.depth].into_iter().chain(keep_radiance.then_some(radiance)).collect();
        self.radiance = graph.name(radiance);
        let mut encoder = graph.record(&self.gpu, &mut self.profiler, &mut self.transients, &outputs)?;
        self.geometry.feedback.send(&mut encoder, &self.geometry.lists, self.geometry.error_px);
        self.geometry.terrain.iter_mut().for_each(|terrain| terrain.send(&mut encoder));
        self.eye.send(&mut encoder, self.exposure);
        self.profiler.scope("record", began);
        self.profiler.submit(&self.gpu, encoder);
        self.gpu.check()
    }

    /// The CPU's work before a picture of `size` is recorded. Returns when it ended, and the size to draw at.
    fn prepare(
        &mut self,
        &Frame { world, viewpoint, .. }: &Frame,
        settings: &PlayerSettings,
        size: [u32; 2],
        still: Option<u32>,
    ) -> Result<(Instant, [u32; 2]), RenderError> {
        let (began, gpu) = (Instant::now(), &self.gpu.clone());
        gpu.device().poll(wgpu::PollType::Poll).map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.profiler.collect();
        self.materials.follow(gpu, settings)?;
        // The scale changes the pixels and not the lens.
        let drawn_size = size.map(|side| ((side as f32 * settings.render.scale).round() as u32).max(1));
        let steady = Sight { size: drawn_size, ..Sight::new(world, viewpoint, size) };
        self.scene_changed |= self.geometry.follow(gpu, world, &steady, settings)?;
        let zoom = UVec2::from(drawn_size).as_vec2() / UVec2::from(size).as_vec2();
        let moment = self.meter(world, (&steady, zoom), still, settings);
        let (last, jitter, sample) =
            self.history.begin((steady, self.exposure), still, &settings.render).unwrap_or((steady, Vec2::ZERO, 0));
        let sight = *self.sight.insert(steady.shifted(jitter));
        let mut view = View::new(&sight, Tolerance::FULL, self.exposure, settings.debug.view);
        let density = (-viewpoint.position.y as f32 / settings.haze.height).min(20.0).exp() / settings.haze.distance;
        view.haze = Vec2::new(if settings.haze.distance > 0.0 { density } else { 0.0 }, settings.haze.height.recip());
        view.winds = self.geometry.winds.unwrap_or_default();
        view.mip_bias = -antialias::sharpness(&settings.render).log2();
        gpu.write(&self.view, 0, &[view.among_frames(&sight, &last, jitter, sample)]);
        self.interface.update(gpu, &world.quads, viewpoint.position, size)?;
        self.lighting.update(gpu, &moment, &sight, settings)?;
        self.elements.update(gpu, (&moment, &sight), &mut self.lighting.shadows, settings)?;

        let began = self.profiler.scope("update", began);

        self.stream(Allowance::new(mebibytes(settings.stream.upload_mb)))?;
        self.scene_changed |= self.geometry.aim_terrain(gpu, steady, still, settings)?;
        let began = self.profiler.scope("stream", began);

        let changed = std::mem::take(&mut self.scene_changed) || self.geometry.residency.stream.usage().busy;
        self.lighting.shadows.aim(gpu, &mut self.geometry, viewpoint.position, changed, settings)?;
        self.geometry.aim(gpu, world, sight, settings)?;
        Ok((self.profiler.scope("cull", began), drawn_size))
    }

    /// Measures the light at this moment, and sets the exposure by it.
    fn meter<'w>(
        &mut self,
        world: &'w World,
        (sight, zoom): (&Sight, Vec2),
        still: Option<u32>,
        settings: &PlayerSettings,
    ) -> Moment<'w> {
        let (eye, sea) = (sight.viewpoint.position, world.sea_under(settings));
        let waterline = Waterline::new(world, sea.as_ref(), sight);
        let (outdoors, own) = (world.climate.outdoors(settings), &settings.exposure);
        let daylight = (settings.sky.model != SkyModel::None).then(|| Daylight::new(&outdoors, settings, eye.y));
        let lux = self.lighting.meter(world, daylight.as_ref());
        let left = sea.iter().find(|_| waterline.is_over_eye()).map_or(1.0, |sea| dimming(sea, eye, &settings.ocean));
        let metered =
            self.eye.exposure(world.time(), still, own).unwrap_or_else(|| exposure::incident(lux * left, own));
        self.exposure = metered * daylight.map_or(1.0, |_| exposure::dusk(lux, own));
        let purkinje = settings.tone.purkinje.unwrap_or(daylight.map_or(0.0, |_| PURKINJE_UNDER_A_SKY));
        self.print.adapt(purkinje, self.eye.level(lux), self.exposure);
        let (exposure, is_still) = (self.exposure, still.is_some());
        Moment { world, eye, outdoors, daylight, sea, waterline, metered_lux: lux, exposure, zoom, is_still }
    }

    /// Hands the GPU's newest wishes to the streams. Returns whether the error has moved.
    fn take_wishes(&mut self) -> bool {
        self.geometry.feedback.take(&self.geometry.lists).is_some_and(|wishes| {
            let stream = &mut self.geometry.residency.stream;
            stream.want(&wishes.pages[..stream.page_count()]);
            self.materials.want(&wishes.pixels_per_unit);
            wishes.error_moved
        })
    }

    /// Uploads what has arrived from the disk. Returns whether anything has changed.
    fn upload(&mut self) -> Result<bool, RenderError> {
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

    /// Draws `frame` again and again, waiting for the GPU and the disk, until the picture is final.
    pub fn render_settled(&mut self, frame: &Frame) -> Result<(), RenderError> {
        let frame = &Frame { waits_for_shaders: true, ..*frame };
        // Frames that are still in flight could leave no room for this one's feedback.
        self.wait_for_readbacks()?;
        // The first frame that changes nothing has still culled against the depth of one that did.
        let mut calm = false;
        // The lights ask for their pages again.
        self.scene_changed = true;
        for _ in 0..MAX_SETTLING_FRAMES {
            self.render_sample(frame, Some(0))?;
            self.wait_for_readbacks()?;
            let has_moved =
                self.take_wishes() | self.eye.collect() | self.geometry.terrain.as_mut().is_some_and(Terrain::collect);
            self.geometry.residency.stream.finish();
            self.materials.textures.stream.finish();
            let changed = self.upload()? || has_moved;
            if !changed && (calm || !frame.settings.culling.occlusion) {
                break;
            }
            calm = !changed;
        }
        for sample in 1..antialias::samples(&frame.effective_settings(&self.gpu).render) {
            self.render_sample(frame, Some(sample))?;
            self.wait_for_readbacks()?;
        }
        Ok(())
    }

    fn wait_for_readbacks(&self) -> Result<(), RenderError> {
        self.geometry.terrain.iter().try_for_each(|terrain| terrain.wait(&self.gpu))?;
        self.geometry.feedback.readbacks.wait(&self.gpu).and(self.eye.readbacks.wait(&self.gpu))
    }

    /// What recent frames drew.
    pub fn stats(&self) -> FrameStats {
        let (totals, last) = (self.geometry.feedback.totals, self.profiler.profile.frames.back());
        let (pages, mips) = (self.geometry.residency.stream.usage(), self.materials.textures.stream.usage());
        let terrain = self.geometry.terrain.as_ref().map(Terrain::stats);
        FrameStats {
            terrain,
            triangles_drawn: totals
                .triangles_drawn
                .saturating_add(totals.root_triangles)
                .saturating_add(terrain.map_or(0, |own| own.triangles)),
            clusters_drawn: totals.clusters_drawn,
            parts_submitted: self.geometry.selection.submission.positions,
            meshes_skinned: self.geometry.skinned().meshes,
            vertices_skinned: self.geometry.skinned().vertices,
            error_px: self.geometry.error_px,
            overflowed: totals.dropped > 0,
            geometry_bytes: pages.bytes,
            geometry_bytes_peak: pages.peak_bytes,
            texture_bytes: mips.bytes,
            texture_bytes_peak: mips.peak_bytes,
            uploaded_bytes: self.uploaded_bytes,
            streaming: pages.busy || mips.busy || terrain.is_some_and(|own| own.streaming),
            uber_draws: self.materials.uber_draws(),
            passes: last.iter().flat_map(|frame| &frame.passes).map(|pass| pass.name).collect(),
        }
    }

    /// Where recent frames spent their time. The GPU's times of the last frame or two may be missing.
    pub fn profile(&self) -> &Profile {
        &self.profiler.profile
    }

    /// The same, after waiting for the GPU's times.
    pub fn finished_profile(&mut self) -> Result<&Profile, RenderError> {
        self.profiler.finish(&self.gpu).map(|()| &self.profiler.profile)
    }

    /// Adds the caller's work from `began` until now to the next frame's profile.
    pub fn note_scope(&mut self, name: &'static str, began: Instant) {
        self.profiler.scope(name, began);
    }

    /// The pages and mips found damaged since the last call. Their parents are drawn in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        let mut faults = self.geometry.residency.stream.take_faults();
        faults.extend(self.geometry.terrain.iter_mut().flat_map(Terrain::take_faults));
        faults.extend(self.materials.textures.stream.take_faults());
        faults
    }

    /// The last frame's radiance in nits, row after row, with coverage in alpha; `None` if that frame
    /// was not lit. This waits for the GPU.
    pub fn read_radiance(&self) -> Result<Option<Vec<[f32; 4]>>, RenderError> {
        let nits = |texel: [f16; 4]| {
            let [r, g, b, coverage] = texel.map(f16::to_f32);
            [r / self.exposure, g / self.exposure, b / self.exposure, coverage]
        };
        let read = |texture| Ok(self.gpu.read_texture(texture)?.into_iter().map(nits).collect());
        self.transients.get(self.radiance).map(read).transpose()
    }

    /// What each pixel that the last frame drew shows, row after row. This waits for the GPU.
    pub fn read_surfaces(&self) -> Result<Vec<Option<PixelSurface>>, RenderError> {
        self.sight.map_or(Ok(Vec::new()), |sight| pixels::read(&self.gpu, &self.transients, &sight))
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>, RenderError> {
        self.geometry.selected_clusters(&self.gpu)
    }
}
