//! The renderer, and the frame from top to bottom.

use std::sync::Arc;
use std::time::Instant;

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::{Mesh, Tolerance};
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_stream::Allowance;
use cookhouse_world::{Viewpoint, World};
use half::f16;

use crate::gbuffer::{self, Materials};
use crate::geometry::{Geometry, SelectedCluster};
use crate::graph::{Graph, Transients};
use crate::lighting::{Lighting, RADIANCE};
use crate::profile::{Profile, Profiler};
use crate::view::{Sight, View};
use crate::{Gpu, RenderError, debug, mebibytes, tone};

/// A budget that is too tight can leave two pages taking turns, so settling gives up after this many frames.
const MAX_SETTLING_FRAMES: u32 = 64;

/// What to draw, and where to.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The world that the renderer was made for.
    pub world: &'a World,
    /// The camera.
    pub viewpoint: Viewpoint,
    /// The settings, which may change from frame to frame.
    pub settings: &'a PlayerSettings,
    /// The picture. It receives sRGB codes, so its format must not encode them again.
    pub target: &'a wgpu::TextureView,
    /// Lights the scene for [`Renderer::read_radiance`], even if a debug view hides it.
    pub keep_radiance: bool,
}

impl<'a> Frame<'a> {
    /// A frame that produces the picture alone.
    pub fn new(
        world: &'a World,
        viewpoint: Viewpoint,
        settings: &'a PlayerSettings,
        target: &'a wgpu::TextureView,
    ) -> Self {
        Self { world, viewpoint, settings, target, keep_radiance: false }
    }
}

/// What recent frames drew. The counts come from the GPU, so during play they lag a frame or two.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// After culling.
    pub triangles_drawn: u32,
    /// After culling.
    pub clusters_drawn: u32,
    /// The parts of instances that the CPU handed to the GPU, in the last frame.
    pub parts_submitted: u32,
    /// The error that was drawn at: the setting's, or more if the view did not fit the triangle budget.
    pub error_px: f32,
    /// Whether some instances found no room in the lists, and were drawn at their coarsest.
    pub overflowed: bool,
    /// Geometry in the pool now.
    pub geometry_bytes: u64,
    /// The most that the pool has held.
    pub geometry_bytes_peak: u64,
    /// The materials' mips that are resident now.
    pub texture_bytes: u64,
    /// The most that ever were.
    pub texture_bytes_peak: u64,
    /// The pages and mips that the last frame uploaded.
    pub uploaded_bytes: u64,
    /// Whether pages or mips are on their way.
    pub streaming: bool,
    /// The passes that ran, in order.
    pub passes: Vec<&'static str>,
}

/// Draws one pack's scene.
pub struct Renderer {
    gpu: Gpu,
    view: wgpu::Buffer,
    geometry: Geometry,
    materials: Materials,
    lighting: Lighting,
    transients: Transients,
    profiler: Profiler,
    /// Geometry and textures take turns at the upload allowance, so that neither starves.
    textures_first: bool,
    // These two describe the last frame.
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
            geometry: Geometry::new(gpu, meshes, world, settings)?,
            materials: Materials::load(gpu, pack, settings.stream.texture_mb)?,
            lighting: Lighting::load(gpu, pack, world)?,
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
        let Frame { world, viewpoint, settings, target, keep_radiance } = *frame;
        let (began, size) = (Instant::now(), [target.texture().width(), target.texture().height()]);
        self.gpu.device().poll(wgpu::PollType::Poll).map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.profiler.collect();
        self.geometry.follow(&self.gpu, world, settings)?;
        self.materials.follow(&self.gpu, settings.stream.texture_mb)?;
        self.lighting.update(&self.gpu, world, viewpoint.position);
        self.exposure = self.lighting.exposure(world, &settings.exposure);
        let began = self.profiler.scope("update", began);
        self.stream(Allowance::new(mebibytes(settings.stream.upload_mb)))?;
        let (began, gpu) = (self.profiler.scope("stream", began), &self.gpu);
        let sight = Sight::new(world, viewpoint, size);
        self.geometry.aim(gpu, world, sight, settings)?;
        gpu.write(&self.view, 0, &[View::new(&sight, Tolerance::FULL, self.exposure, settings.debug.view)]);
        let began = self.profiler.scope("cull", began);

        let mut graph = Graph::default();
        let picture = graph.import(target);
        let draws = self.geometry.draws(&mut graph, &self.view);
        let gbuffer = gbuffer::draw(&mut graph, &draws, &self.materials, &settings.render);
        let radiance = self.lighting.shade(&mut graph, &self.view, gbuffer);
        tone::map(&mut graph, radiance, picture, &settings.tone);
        // The next frame reads what selection leaves: its requests and its depth pyramid.
        let outputs: Vec<_> = [picture, draws.handle].into_iter().chain(keep_radiance.then_some(radiance)).collect();
        debug::draw(&mut graph, draws, &self.materials, gbuffer, picture, settings);
        debug::Lines::upload(gpu, &world.lines, viewpoint.position)?.draw(&mut graph, &self.view, gbuffer, picture);

        let mut encoder = graph.record(gpu, &mut self.profiler, &mut self.transients, size, &outputs)?;
        self.geometry.feedback.send(&mut encoder, &self.geometry.lists, self.geometry.error_px);
        self.profiler.scope("record", began);
        self.profiler.submit(gpu, encoder);
        gpu.check()
    }

    /// Hands the GPU's newest wishes to the streams. Returns whether the error has moved.
    fn take_wishes(&mut self) -> bool {
        self.geometry.feedback.take(&self.geometry.lists).is_some_and(|wishes| {
            self.geometry.residency.stream.want(&wishes.pages);
            self.materials.want(&wishes.pixels_per_unit);
            wishes.error_moved
        })
    }

    /// Uploads what has arrived from the disk. Returns whether anything has changed.
    fn upload(&mut self) -> Result<bool, RenderError> {
        Ok(self.geometry.residency.apply(&self.gpu) | self.materials.apply(&self.gpu)?)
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
        // Frames that are still in flight could leave no room for this one's feedback.
        self.geometry.feedback.readbacks.wait(&self.gpu)?;
        // The first frame that changes nothing has still culled against the depth of one that did.
        let mut calm = false;
        for _ in 0..MAX_SETTLING_FRAMES {
            self.render(frame)?;
            self.geometry.feedback.readbacks.wait(&self.gpu)?;
            let error_moved = self.take_wishes();
            self.geometry.residency.stream.finish();
            self.materials.textures.stream.finish();
            let changed = self.upload()? || error_moved;
            if !changed && (calm || !frame.settings.culling.occlusion) {
                break;
            }
            calm = !changed;
        }
        Ok(())
    }

    /// What recent frames drew.
    pub fn stats(&self) -> FrameStats {
        let (totals, last) = (self.geometry.feedback.totals, self.profiler.profile.frames.back());
        let (pages, mips) = (self.geometry.residency.stream.usage(), self.materials.textures.stream.usage());
        FrameStats {
            triangles_drawn: totals.triangles_drawn.saturating_add(totals.root_triangles),
            clusters_drawn: totals.clusters_drawn,
            parts_submitted: self.geometry.submission.positions,
            error_px: self.geometry.error_px,
            overflowed: totals.dropped > 0,
            geometry_bytes: pages.bytes,
            geometry_bytes_peak: pages.peak_bytes,
            texture_bytes: mips.bytes,
            texture_bytes_peak: mips.peak_bytes,
            uploaded_bytes: self.uploaded_bytes,
            streaming: pages.busy || mips.busy,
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
        self.transients.get(RADIANCE).map(read).transpose()
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>, RenderError> {
        self.geometry.selected_clusters(&self.gpu)
    }
}
