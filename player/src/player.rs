//! A pack, its world and its renderer, together.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_render::{Frame, FrameStats, Gpu, Renderer, SelectedCluster};
use cookhouse_world::{Viewpoint, World};

use crate::{CameraChoice, Screenshot};

/// The format of a picture drawn without a window.
pub(crate) const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A scene being played.
pub struct Player {
    /// The settings, which may change between frames.
    pub settings: PlayerSettings,
    /// The camera.
    pub camera: CameraChoice,
    /// A vertical field of view, in radians, that replaces the camera's own.
    pub fov_y: Option<f32>,
    gpu: Gpu,
    pack: Pack,
    world: World,
    renderer: Renderer,
    opened: Instant,
}

impl Player {
    /// Opens a `.pack` or `.cooked` file. Each of `settings` is a `KEY=VALUE` that overrides the scene's.
    pub fn open(gpu: &Gpu, path: &Path, settings: &[String]) -> Result<Self> {
        let opened = Instant::now();
        let pack = cookhouse_stream::open_pack(path)?;
        let scene = &pack.manifest().scene;
        let mut all = PlayerSettings::default();
        let stored = scene.settings.iter().try_for_each(|(key, value)| all.set(key, value));
        stored.with_context(|| path.display().to_string())?;
        settings.iter().try_for_each(|assignment| all.assign(assignment))?;

        let meshes: Arc<[_]> = pack.meshes()?.into();
        let world = World::new(scene.clone(), meshes.iter().map(|(mesh, _)| mesh.bounds).collect());
        let renderer = Renderer::new(gpu, &pack, meshes, &world, &all)?;
        Ok(Self {
            settings: all,
            camera: CameraChoice::Scene,
            fov_y: None,
            gpu: gpu.clone(),
            pack,
            world,
            renderer,
            opened,
        })
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The pack.
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// The scene graph.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The scene graph, to move its nodes.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The time since the pack was opened.
    pub(crate) fn age(&self) -> Duration {
        self.opened.elapsed()
    }

    /// Where a picture of this size is taken from.
    pub fn viewpoint(&self, [width, height]: [u32; 2]) -> Result<Viewpoint> {
        let viewpoint = self.camera.viewpoint(&self.world, f64::from(width) / f64::from(height), self.fov_y);
        viewpoint.with_context(|| self.pack.path().display().to_string())
    }

    /// Submits one frame with whatever detail has arrived. `target` receives sRGB codes, so its
    /// format must not encode them again.
    pub fn render(&mut self, target: &wgpu::TextureView) -> Result<()> {
        let viewpoint = self.viewpoint([target.texture().width(), target.texture().height()])?;
        Ok(self.renderer.render(&Frame::new(&self.world, viewpoint, &self.settings, target))?)
    }

    /// Lets streaming settle, and takes a picture.
    pub fn screenshot(&mut self, size: [u32; 2]) -> Result<Screenshot> {
        let target = self.gpu.target("screenshot", PICTURE_FORMAT, size)?;
        let view = target.create_view(&Default::default());
        let mut frame = Frame::new(&self.world, self.viewpoint(size)?, &self.settings, &view);
        frame.keep_radiance = true;
        self.renderer.render_settled(&frame)?;
        let radiance = self.renderer.read_radiance()?.context("the frame was not lit")?;
        Ok(Screenshot { size, picture: self.gpu.read_texture(&target)?, radiance })
    }

    /// What recent frames drew.
    pub fn stats(&self) -> FrameStats {
        self.renderer.stats()
    }

    /// The pages found damaged since the last call. Coarser levels are drawn in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        self.renderer.take_faults()
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>> {
        Ok(self.renderer.selected_clusters()?)
    }
}
