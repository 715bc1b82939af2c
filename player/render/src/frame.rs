//! The renderer, and the frame from top to bottom.

use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_world::{Viewpoint, World};
use half::f16;

use crate::gbuffer::{self, Materials};
use crate::geometry::{Geometry, SelectedCluster};
use crate::graph::{Graph, Transients};
use crate::lighting::{Lighting, RADIANCE};
use crate::view::{View, tolerance};
use crate::{Gpu, RenderError, debug, tone};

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
    /// The error that was drawn at: the setting's, or more if the view did not fit the triangle budget.
    pub error_px: f32,
    /// Whether triangles were left out for lack of room.
    pub overflowed: bool,
    /// Geometry in the pool now.
    pub geometry_bytes: u64,
    /// The most that the pool has held.
    pub geometry_bytes_peak: u64,
    /// Whether pages are on their way.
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
    // These three describe the last frame.
    exposure: f32,
    error_px: f32,
    passes: Vec<&'static str>,
}

impl Renderer {
    /// Loads the textures and the meshes' roots. `meshes` and `world` come from `pack`.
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
            materials: Materials::load(gpu, pack)?,
            lighting: Lighting::load(gpu, pack, world)?,
            transients: Transients::default(),
            exposure: 1.0,
            error_px: 0.0,
            passes: Vec::new(),
        };
        gpu.check().map(|()| renderer)
    }

    /// Submits one frame. It waits neither for the GPU nor for the disk.
    pub fn render(&mut self, frame: &Frame) -> Result<(), RenderError> {
        let Frame { world, viewpoint, settings, target, keep_radiance } = *frame;
        let (gpu, size) = (&self.gpu, [target.texture().width(), target.texture().height()]);
        gpu.device().poll(wgpu::PollType::Poll).map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.geometry.update(gpu, world, settings)?;
        self.lighting.update(gpu, world, viewpoint.position);
        self.exposure = self.lighting.exposure(world, &settings.exposure);
        self.error_px = settings.lod.error_px.max(self.geometry.feedback.error_floor);
        let tolerance = tolerance(&viewpoint, size[1], self.error_px, self.error_px - settings.lod.error_px);
        gpu.write(&self.view, 0, &[View::new(&viewpoint, world.bounds(), size, tolerance, self.exposure, settings)]);

        let mut graph = Graph::default();
        let picture = graph.import(target);
        let draws = self.geometry.select(&mut graph, &self.view);
        let gbuffer = gbuffer::draw(&mut graph, draws.clone(), &self.materials);
        let radiance = self.lighting.shade(&mut graph, &self.view, gbuffer);
        tone::map(&mut graph, radiance, picture, &settings.tone);
        debug::draw(&mut graph, draws, gbuffer, picture, &settings.debug);
        debug::Lines::upload(gpu, &world.lines, viewpoint.position)?.draw(&mut graph, &self.view, gbuffer, picture);

        let outputs = if keep_radiance { vec![picture, radiance] } else { vec![picture] };
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.passes = graph.record(gpu, &mut encoder, &mut self.transients, size, &outputs)?;
        self.geometry.feedback.send(&mut encoder, &self.geometry.selection, self.error_px);
        gpu.queue().submit([encoder.finish()]);
        gpu.check()
    }

    /// Draws `frame` again and again, waiting for the GPU and the disk, until the picture is final.
    pub fn render_settled(&mut self, frame: &Frame) -> Result<(), RenderError> {
        // Frames that are still in flight could leave no room for this one's feedback.
        self.geometry.feedback.wait(&self.gpu)?;
        loop {
            self.render(frame)?;
            if !self.geometry.settle(&self.gpu)? {
                return Ok(());
            }
        }
    }

    /// What recent frames drew.
    pub fn stats(&self) -> FrameStats {
        let (feedback, stream) = (&self.geometry.feedback, &self.geometry.residency.stream);
        FrameStats {
            triangles_drawn: feedback.totals.triangles_drawn,
            clusters_drawn: feedback.totals.clusters,
            error_px: self.error_px,
            overflowed: feedback.overflowed,
            geometry_bytes: stream.resident_bytes(),
            geometry_bytes_peak: stream.peak_bytes(),
            streaming: stream.is_busy(),
            passes: self.passes.clone(),
        }
    }

    /// The pages found damaged since the last call. Their parents are drawn in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        self.geometry.residency.stream.take_faults()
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
