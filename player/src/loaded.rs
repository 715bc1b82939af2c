//! All that comes from one pack file.

use std::sync::Arc;

use anyhow::{Context, Result};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_render::{Gpu, Renderer};
use cookhouse_world::World;

pub(crate) struct Loaded {
    pub(crate) pack: Pack,
    pub(crate) world: World,
    pub(crate) renderer: Renderer,
}

/// The scene's settings, under `overrides`, each of which is a `KEY=VALUE`.
pub(crate) fn settings_of(pack: &Pack, overrides: &[String]) -> Result<PlayerSettings> {
    let mut all = PlayerSettings::default();
    let stored = pack.manifest().scene.settings.iter().try_for_each(|(key, value)| all.set(key, value));
    stored.with_context(|| pack.path().display().to_string())?;
    overrides.iter().try_for_each(|assignment| all.assign(assignment))?;
    Ok(all)
}

impl Loaded {
    pub(crate) fn new(gpu: &Gpu, pack: Pack, settings: &PlayerSettings) -> Result<Self> {
        let meshes: Arc<[_]> = pack.meshes()?.into();
        let world = World::new(pack.manifest().scene.clone(), meshes.iter().map(|(mesh, _)| mesh.bounds).collect());
        Ok(Self { renderer: Renderer::new(gpu, &pack, meshes, &world, settings)?, pack, world })
    }

    /// The simulation, if the scene has a body.
    #[cfg(feature = "game")]
    pub(crate) fn physics(&self) -> Result<Option<cookhouse_game::Physics>> {
        Ok(self.world.bodies().next().map(|_| cookhouse_game::Physics::new(&self.pack, &self.world)).transpose()?)
    }
}
