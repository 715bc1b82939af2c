//! All that comes from one pack file.

use std::sync::Arc;

use anyhow::{Context, Result};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_render::{Gpu, Renderer};
use cookhouse_world::World;

use crate::props::PropStream;

pub(crate) struct Loaded {
    pub(crate) pack: Pack,
    pub(crate) world: World,
    pub(crate) renderer: Renderer,
    pub(crate) props: Option<PropStream>,
}

/// The scene's settings, under `overrides`, each of which is a `KEY=VALUE`.
pub(crate) fn settings_of(pack: &Pack, overrides: &[String]) -> Result<PlayerSettings> {
    let mut all = PlayerSettings::default();
    let stored = pack
        .manifest()
        .scene
        .settings
        .iter()
        .try_for_each(|(key, value)| all.set(key, value));
    stored.with_context(|| pack.path().display().to_string())?;
    for assignment in overrides.iter() {
        all.assign(assignment)?;
    }
    Ok(all)
}

impl Loaded {
    pub(crate) fn new(gpu: &Gpu, pack: Pack, settings: &PlayerSettings) -> Result<Self> {
        let meshes: Arc<[_]> = pack.meshes()?.into();
        let mut world = World::new(
            pack.manifest().scene.clone(),
            meshes.iter().map(|(mesh, _)| mesh.bounds).collect(),
        );
        if let Some(surface) = pack.surface()? {
            world = world.with_surface(surface);
        }
        if let Some(bed) = pack.bed()? {
            world = world.with_bed(bed);
        }
        world = world.with_animation(&pack)?;
        world.catch_up(&mut settings.clone());
        Ok(Self {
            props: PropStream::new(&pack, &world)?,
            renderer: Renderer::new(gpu, &pack, meshes, &world, settings)?,
            pack,
            world,
        })
    }

    /// Brings in what belongs around the viewer.
    pub(crate) fn follow(&mut self, viewer: glam::DVec3, waits: bool) {
        self.world.follow(viewer);
        for props in self.props.iter_mut() {
            props.follow(&mut self.world, viewer, waits);
        }
    }
}
