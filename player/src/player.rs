//! A pack, its world and its renderer, together.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cookhouse_formats::FileError;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, Settings};
#[cfg(feature = "game")]
use cookhouse_game::Physics;
use cookhouse_render::{Frame, FrameStats, Gpu, Profile, Renderer, SelectedCluster};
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
    /// Absent if the scene has no body.
    #[cfg(feature = "game")]
    physics: Option<Physics>,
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
        #[cfg(feature = "game")]
        let physics = world.bodies().next().map(|_| Physics::new(&pack, &world)).transpose()?;
        Ok(Self {
            settings: all,
            camera: CameraChoice::Scene,
            fov_y: None,
            gpu: gpu.clone(),
            #[cfg(feature = "game")]
            physics,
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

    /// The simulation, if the scene has a body.
    #[cfg(feature = "game")]
    pub fn physics(&self) -> Option<&Physics> {
        self.physics.as_ref()
    }

    /// Lets time pass: nodes fly along their paths, bodies move, and the view of the colliders follows them.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let began = Instant::now();
        self.world.advance(seconds);
        self.renderer.note_scope("world", began);
        #[cfg(feature = "game")]
        if let Some(physics) = &mut self.physics {
            let began = Instant::now();
            let stepped = physics.advance(seconds, &self.settings.physics, &mut self.world);
            stepped.with_context(|| self.pack.path().display().to_string())?;
            self.world.lines = if self.settings.debug.colliders { physics.collider_lines()? } else { Vec::new() };
            self.renderer.note_scope("physics", began);
        }
        Ok(())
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

    /// Where recent frames spent their time. The GPU's times of the last frame or two may be missing.
    pub fn profile(&self) -> &Profile {
        self.renderer.profile()
    }

    /// The same, after waiting for the GPU's times.
    pub fn finished_profile(&mut self) -> Result<&Profile> {
        Ok(self.renderer.finished_profile()?)
    }

    /// The pages and mips found damaged since the last call. Coarser levels are drawn in their place.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        self.renderer.take_faults()
    }

    /// The clusters that the last frame drew, in drawing order. This waits for the GPU.
    pub fn selected_clusters(&self) -> Result<Vec<SelectedCluster>> {
        Ok(self.renderer.selected_clusters()?)
    }
}
