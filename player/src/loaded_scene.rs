//! Everything that is built from one pack file. A hot reload replaces all of it at once.

use std::sync::Arc;

use anyhow::{Context, Result};
use cookhouse_formats::pack::Pack;
use cookhouse_render::{Gpu, Renderer};
use cookhouse_settings::{PlayerSettings, Settings};
use cookhouse_world::World;
use glam::DVec3;

use crate::props::PropStream;

/// An open pack, with its world and its renderer.
pub(crate) struct LoadedScene {
    pub(crate) pack: Pack,
    pub(crate) world: World,
    pub(crate) renderer: Renderer,
    pub(crate) props: Option<PropStream>,
}

/// The settings that a pack's scene stores, with `overrides` applied. Each override is `KEY=VALUE`.
pub(crate) fn pack_settings(pack: &Pack, overrides: &[String]) -> Result<PlayerSettings> {
    let mut settings = PlayerSettings::default();
    for (key, value) in &pack.manifest().scene.settings {
        settings
            .set(key, value)
            .with_context(|| pack.path().display().to_string())?;
    }
    for assignment in overrides {
        settings.assign(assignment)?;
    }
    Ok(settings)
}

impl LoadedScene {
    pub(crate) fn new(gpu: &Gpu, pack: Pack, settings: &PlayerSettings) -> Result<Self> {
        let meshes: Arc<[_]> = pack.meshes()?.into();
        let mesh_bounds = meshes.iter().map(|(mesh, _)| mesh.bounds).collect();
        let mut world = World::new(pack.manifest().scene.clone(), mesh_bounds);
        if let Some(surface) = pack.surface()? {
            world = world.with_surface(surface);
        }
        if let Some(bed) = pack.bed()? {
            world = world.with_sea_bed(bed);
        }
        world = world.with_animation(&pack)?;
        // This call writes a running clock and weather into the settings, so it gets a copy.
        world.update_environment(&mut settings.clone());
        Ok(Self {
            props: PropStream::new(&pack, &world)?,
            renderer: Renderer::new(gpu, &pack, meshes, &world, settings)?,
            pack,
            world,
        })
    }

    /// The pack's path, as the context for an error.
    pub(crate) fn path_text(&self) -> String {
        self.pack.path().display().to_string()
    }

    /// Streams in the terrain's props around the viewer. If `blocking`, it waits until they have
    /// all loaded.
    pub(crate) fn stream_around(&mut self, viewer: DVec3, blocking: bool) {
        self.world.set_viewer_position(viewer);
        if let Some(props) = &mut self.props {
            props.update(&mut self.world, viewer, blocking);
        }
    }
}
