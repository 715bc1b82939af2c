//! The renderer. `passes.rs` has the frame from top to bottom.

mod passes;
mod prepare;
mod settle;

use std::sync::Arc;
use std::time::Instant;

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_world::World;
use half::f16;

use crate::antialias::TemporalHistory;
use crate::decals::Decals;
use crate::elements::EnvironmentEffects;
use crate::geometry::{Geometry, SelectedCluster};
use crate::graph::TransientPool;
use crate::interface::Interface;
use crate::lens::MotionBlur;
use crate::lighting::Lighting;
use crate::material::Materials;
use crate::profile::{Profile, Profiler};
use crate::reflections::{Face, ReflectionProbes};
use crate::terrain::Terrain;
use crate::tone::{AutoExposure, ToneMapper};
use crate::view::{RenderView, View};
use crate::volumes::{ProbeVolumes, Refresh};
use crate::{Frame, FrameStats, Gpu, PixelSurface, RenderError, pixels};

/// What one run through the passes is for.
#[derive(Clone, Copy)]
struct FrameJob {
    /// Its number among the samples of a still picture.
    still: Option<u32>,
    /// It is for a reflection probe, and not for the picture.
    face: Option<Face>,
    volumes: Refresh,
}

/// Draws one pack's scene.
pub struct Renderer {
    gpu: Gpu,
    view: wgpu::Buffer,
    geometry: Geometry,
    materials: Materials,
    lighting: Lighting,
    elements: EnvironmentEffects,
    volumes: Option<ProbeVolumes>,
    reflections: Option<ReflectionProbes>,
    decals: Option<Decals>,
    history: TemporalHistory,
    shutter: MotionBlur,
    eye: AutoExposure,
    tone_mapper: ToneMapper,
    interface: Interface,
    /// Whether anything that casts shadows has changed since the last frame.
    scene_changed: bool,
    transients: TransientPool,
    profiler: Profiler,
    /// The same two for reflection probes' pictures, once there have been any.
    spare: Option<(TransientPool, Profiler)>,
    /// Geometry and textures take turns at the upload allowance, so that neither starves.
    textures_first: bool,
    // These four describe the last frame.
    render_view: Option<RenderView>,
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
            elements: EnvironmentEffects::new(gpu, world)?,
            volumes: ProbeVolumes::new(gpu, pack, world)?,
            reflections: None,
            decals: Decals::new(gpu, world)?,
            history: TemporalHistory::default(),
            shutter: MotionBlur::default(),
            spare: None,
            eye: AutoExposure::new(gpu)?,
            tone_mapper: ToneMapper::new(gpu, world.scene().grade.as_ref())?,
            interface: Interface::load(gpu, pack)?,
            scene_changed: true,
            render_view: None,
            radiance: "",
            transients: TransientPool::default(),
            profiler: Profiler::new(gpu),
            textures_first: false,
            exposure: 1.0,
            uploaded_bytes: 0,
        };
        gpu.check().map(|()| renderer)
    }

    /// Submits one frame. It waits neither for the GPU nor for the disk.
    pub fn render(&mut self, frame: &Frame) -> Result<(), RenderError> {
        self.take(
            frame,
            FrameJob {
                still: None,
                face: None,
                volumes: Refresh::Some,
            },
        )?;
        self.take_faces(frame, None).map(drop)
    }

    /// What recent frames drew.
    pub fn stats(&self) -> FrameStats {
        let totals = self.geometry.feedback.totals;
        let last = self.profiler.profile.frames.back();
        let pages = self.geometry.residency.stream.usage();
        let mips = self.materials.textures.stream.usage();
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
            passes: last
                .iter()
                .flat_map(|frame| &frame.passes)
                .map(|pass| pass.name)
                .collect(),
        }
    }

    /// Where recent frames spent their time. The GPU's times of the last frame or two may be missing.
    pub fn profile(&self) -> &Profile {
        &self.profiler.profile
    }

    /// The same, after waiting for the GPU's times.
    pub fn finished_profile(&mut self) -> Result<&Profile, RenderError> {
        self.profiler
            .finish(&self.gpu)
            .map(|()| &self.profiler.profile)
    }

    /// Adds the caller's work from `began` until now to the next frame's profile.
    pub fn note_scope(&mut self, name: &'static str, began: Instant) {
        self.profiler.scope(name, began);
    }

    /// The pages and mips found damaged since the last call. Their parents are drawn in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        let mut faults = self.geometry.residency.stream.take_faults();
        faults.extend(
            self.geometry
                .terrain
                .iter_mut()
                .flat_map(Terrain::take_faults),
        );
        faults.extend(self.materials.textures.stream.take_faults());
        faults
    }

    /// The last frame's radiance in nits, row after row, with coverage in alpha; `None` if that frame
    /// was not lit. This waits for the GPU.
    pub fn read_radiance(&self) -> Result<Option<Vec<[f32; 4]>>, RenderError> {
        let nits = |texel: [f16; 4]| {
            let [r, g, b, coverage] = texel.map(f16::to_f32);
            [
                r / self.exposure,
                g / self.exposure,
                b / self.exposure,
                coverage,
            ]
        };
        let read = |texture| {
            Ok(self
                .gpu
                .read_texture(texture)?
                .into_iter()
                .map(nits)
                .collect())
        };
        self.transients.get(self.radiance).map(read).transpose()
    }

    /// What each pixel that the last frame drew shows, row after row. This waits for the GPU.
    pub fn read_surfaces(&self) -> Result<Vec<Option<PixelSurface>>, RenderError> {
        self.render_view.map_or(Ok(Vec::new()), |render_view| {
            pixels::read(&self.gpu, &self.transients, &render_view)
        })
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>, RenderError> {
        self.geometry.selected_clusters(&self.gpu)
    }
}
