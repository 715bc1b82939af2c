//! The renderer's state, and its accessors for statistics and readbacks.

use std::time::Instant;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_settings::PlayerSettings;
use cookhouse_world::World;
use half::f16;

use super::pixels::{PixelSurface, read_pixel_surfaces};
use super::stats::FrameStats;
use crate::device::gpu::Gpu;
use crate::device::graph::TransientPool;
use crate::device::profile::{Profile, Profiler};
use crate::effects::{Effect, Refresh, create_effects};
use crate::environment::outdoors::EnvironmentEffects;
use crate::error::RenderError;
use crate::geometry::clusters::{Geometry, ResidentPages, SelectedCluster};
use crate::geometry::terrain::Terrain;
use crate::lighting::clustered::Lighting;
use crate::lighting::reflections::{ProbeFace, ReflectionProbes};
use crate::lighting::transparency::LayerCounter;
use crate::post::interface::Interface;
use crate::post::tone::{AutoExposure, ToneMapper};
use crate::scene::history::TemporalHistory;
use crate::scene::material::{Materials, ResidentMaterials};
use crate::scene::view::{RenderView, View};

/// The purpose of one run through the passes: a real-time frame, a sample of a still picture, or a
/// reflection probe's face.
#[derive(Clone, Copy)]
pub(super) struct FrameJob {
    /// The frame's number among the samples of a still picture. It is `None` during play.
    pub(super) still_sample: Option<u32>,
    /// The reflection probe face that the frame draws, or `None` if it draws the camera's picture.
    pub(super) probe_face: Option<ProbeFace>,
    pub(super) refresh: Refresh,
}

/// The geometry pages and texture mips that a renderer has on the GPU, by their content.
#[derive(Default)]
pub struct ResidentAssets {
    pages: ResidentPages,
    materials: ResidentMaterials,
}

/// Draws one world, and follows it as prefabs are loaded, spawned and freed.
pub struct Renderer {
    pub(super) gpu: Gpu,
    /// The camera's uniform.
    pub(super) view: wgpu::Buffer,
    pub(super) geometry: Geometry,
    pub(super) materials: Materials,
    pub(super) lighting: Lighting,
    pub(super) environment: EnvironmentEffects,
    pub(super) effects: Vec<Box<dyn Effect>>,
    pub(super) reflections: Option<ReflectionProbes>,
    pub(super) layer_counter: LayerCounter,
    pub(super) history: TemporalHistory,
    pub(super) auto_exposure: AutoExposure,
    pub(super) tone_mapper: ToneMapper,
    pub(super) interface: Interface,
    /// The revision of the world's assets that the GPU has.
    assets_revision: u64,
    /// Whether anything that casts shadows has changed since the last frame.
    pub(super) scene_changed: bool,
    pub(super) transients: TransientPool,
    pub(super) profiler: Profiler,
    /// The texture pool and profiler for reflection probe faces. They are separate so that the
    /// camera's textures and timings are preserved.
    pub(super) probe_graph_state: Option<(TransientPool, Profiler)>,
    /// Geometry and textures alternate in using the upload budget first, so that neither starves.
    pub(super) streams_textures_first: bool,
    // The remaining fields describe the last frame.
    pub(super) render_view: Option<RenderView>,
    /// The name of the graph's texture that holds the final radiance.
    pub(super) radiance_name: &'static str,
    pub(super) exposure: f32,
    pub(super) uploaded_bytes: u64,
}

impl Renderer {
    /// Loads the meshes' coarsest LODs and the textures' smallest mips. `world` was made from `pack`.
    /// Whatever the world shares with `resident` starts with the detail that it has there, and is not
    /// read again.
    pub fn new(
        gpu: &Gpu,
        pack: &Pack,
        world: &World,
        settings: &PlayerSettings,
        resident: &ResidentAssets,
    ) -> Result<Self, RenderError> {
        gpu.check_formats(&world.assets().textures)?;
        let texture_mb = settings.stream.texture_mb;
        let renderer = Self {
            gpu: gpu.clone(),
            view: gpu.uniform("view", &View::default()),
            geometry: Geometry::new(gpu, pack, world, settings, &resident.pages)?,
            materials: Materials::load(gpu, world, texture_mb, &resident.materials)?,
            lighting: Lighting::load(gpu, pack, world)?,
            environment: EnvironmentEffects::new(gpu)?,
            effects: create_effects(gpu)?,
            assets_revision: world.assets().revision,
            reflections: None,
            layer_counter: LayerCounter::new(gpu)?,
            history: TemporalHistory::default(),
            probe_graph_state: None,
            auto_exposure: AutoExposure::new(gpu)?,
            tone_mapper: ToneMapper::new(gpu, world.scene().grade.as_ref())?,
            interface: Interface::load(gpu, world)?,
            scene_changed: true,
            render_view: None,
            radiance_name: "",
            transients: TransientPool::default(),
            profiler: Profiler::new(gpu),
            streams_textures_first: false,
            exposure: 1.0,
            uploaded_bytes: 0,
        };
        gpu.check()?;
        Ok(renderer)
    }

    /// Returns what is resident now, for another renderer to start from. This one can go on drawing.
    pub fn resident_assets(&self) -> ResidentAssets {
        ResidentAssets {
            pages: self.geometry.residency.resident_pages().detached(&self.gpu),
            materials: self.materials.resident(),
        }
    }

    /// Uploads the assets that prefabs have brought since the last frame, and frees those that have
    /// gone.
    pub(super) fn sync_assets(&mut self, world: &World) -> Result<(), RenderError> {
        let revision = world.assets().revision;
        if self.assets_revision == revision {
            return Ok(());
        }
        let gpu = &self.gpu;
        gpu.check_formats(&world.assets().textures)?;
        self.geometry.sync_assets(gpu, world)?;
        self.materials.sync_assets(gpu, world)?;
        self.lighting.sync_assets(gpu, world)?;
        self.interface = Interface::load(gpu, world)?;
        self.assets_revision = revision;
        Ok(())
    }

    /// Returns statistics on what recent frames drew.
    pub fn stats(&self) -> FrameStats {
        let totals = self.geometry.feedback.totals;
        let last_frame = self.profiler.profile.frames.back();
        let pages = self.geometry.residency.stream.usage();
        let mips = self.materials.textures.stream.usage();
        let terrain = self.geometry.terrain.as_ref().map(Terrain::stats);
        FrameStats {
            terrain,
            triangles_drawn: totals
                .triangles_drawn
                .saturating_add(totals.root_triangles)
                .saturating_add(terrain.map_or(0, |terrain| terrain.triangles)),
            clusters_drawn: totals.clusters_drawn,
            parts_submitted: self.geometry.camera_selection.submission.positions,
            meshes_skinned: self.geometry.skinning.stats.meshes,
            vertices_skinned: self.geometry.skinning.stats.vertices,
            error_px: self.geometry.error_px,
            overflowed: totals.dropped > 0,
            geometry_bytes: pages.bytes,
            geometry_bytes_peak: pages.peak_bytes,
            texture_bytes: mips.bytes,
            texture_bytes_peak: mips.peak_bytes,
            uploaded_bytes: self.uploaded_bytes,
            streaming: pages.busy || mips.busy || terrain.is_some_and(|terrain| terrain.streaming),
            uber_draws: self.materials.uber_draws(),
            passes: last_frame.map_or(Vec::new(), |frame| {
                frame.passes.iter().map(|pass| pass.name).collect()
            }),
        }
    }

    /// Returns the timings of recent frames. The GPU times of the last frame or two may be missing.
    pub fn profile(&self) -> &Profile {
        &self.profiler.profile
    }

    /// Like [`Self::profile`], but it first waits for the GPU times.
    pub fn finished_profile(&mut self) -> Result<&Profile, RenderError> {
        self.profiler.finish(&self.gpu)?;
        Ok(&self.profiler.profile)
    }

    /// Adds the caller's work from `began` until now to the next frame's profile.
    pub fn note_scope(&mut self, name: &'static str, began: Instant) {
        self.profiler.scope(name, began);
    }

    /// Returns an error for each page or mip that was found corrupt since the last call. Their
    /// coarser parents are drawn in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        let mut faults = self.geometry.residency.stream.take_faults();
        if let Some(terrain) = &mut self.geometry.terrain {
            faults.extend(terrain.take_faults());
        }
        faults.extend(self.materials.textures.stream.take_faults());
        faults
    }

    /// The last frame's radiance in nits, row after row, with coverage in alpha; `None` if that
    /// frame was not lit. This waits for the GPU.
    pub fn read_radiance(&self) -> Result<Option<Vec<[f32; 4]>>, RenderError> {
        let to_nits = |texel: [f16; 4]| {
            let [r, g, b, coverage] = texel.map(f16::to_f32);
            [
                r / self.exposure,
                g / self.exposure,
                b / self.exposure,
                coverage,
            ]
        };
        let Some(texture) = self.transients.get(self.radiance_name) else {
            return Ok(None);
        };
        let texels = self.gpu.read_texture(texture)?;
        Ok(Some(texels.into_iter().map(to_nits).collect()))
    }

    /// Returns the surface that each pixel of the last frame shows, row after row. This waits for
    /// the GPU.
    pub fn read_surfaces(&self) -> Result<Vec<Option<PixelSurface>>, RenderError> {
        match &self.render_view {
            Some(render_view) => read_pixel_surfaces(&self.gpu, &self.transients, render_view),
            None => Ok(Vec::new()),
        }
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>, RenderError> {
        self.geometry.selected_clusters(&self.gpu)
    }
}
