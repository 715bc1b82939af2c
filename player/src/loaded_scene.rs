//! Everything that is built from one set of mounted packs. A hot reload replaces all of it at once.

use anyhow::{Context, Result, ensure};
use cookhouse_formats::pack::{AssetKind, Cells, Library, Pack};
use cookhouse_render::{Gpu, Renderer, ResidentAssets};
use cookhouse_settings::{PlayerSettings, Settings};
use cookhouse_world::World;
use glam::DVec3;

use crate::props::PropStream;

/// A scene that has been linked from a library.
pub(crate) struct LinkedScene {
    pack: Pack,
    cells: Option<Cells>,
    /// The settings that the scene stores, with the player's overrides applied.
    pub(crate) settings: PlayerSettings,
}

/// Applies the settings that a scene stores, and then `overrides`, each of which is `KEY=VALUE`.
fn scene_settings(
    library: &Library,
    stored: &[(String, String)],
    overrides: &[String],
) -> Result<PlayerSettings> {
    let mut settings = PlayerSettings::default();
    for (key, value) in stored {
        settings
            .set(key, value)
            .with_context(|| library.main().path().display().to_string())?;
    }
    for assignment in overrides {
        settings.assign(assignment)?;
    }
    Ok(settings)
}

impl LinkedScene {
    /// Links the scene or the model with this name, or else the main pack's inputs.
    pub(crate) fn new(
        library: &Library,
        scene: Option<&str>,
        overrides: &[String],
    ) -> Result<Self> {
        let assets = library.played(scene)?;
        let cell_size = |stored: &[(String, String)]| {
            // An invalid setting is reported below.
            let stream = scene_settings(library, stored, overrides).ok()?.stream;
            (stream.cell_distance > 0.0).then_some(stream.cell_size.into())
        };
        let (pack, cells) = Cells::link(library, &assets, cell_size)?;
        let settings = scene_settings(library, &pack.manifest().scene.settings, overrides)?;
        let is_scene = |id| {
            library
                .get(id)
                .is_some_and(|asset| asset.kind == AssetKind::Scene)
        };
        ensure!(
            settings.stream.cell_distance == 0.0
                || cells.is_some()
                || !assets.into_iter().any(is_scene),
            "{}: `stream.cell_distance` divides one scene, and the pack plays several; choose one with `--scene`",
            pack.path().display()
        );
        Ok(Self {
            pack,
            cells,
            settings,
        })
    }
}

/// An open pack, with its world and its renderer.
pub(crate) struct LoadedScene {
    pub(crate) pack: Pack,
    pub(crate) world: World,
    pub(crate) renderer: Renderer,
    pub(crate) props: Option<PropStream>,
}

impl LoadedScene {
    /// `prepare` may spawn into the world. What the world then shares with `resident` is not read or
    /// uploaded again.
    pub(crate) fn new(
        gpu: &Gpu,
        linked: LinkedScene,
        settings: &PlayerSettings,
        resident: &ResidentAssets,
        prepare: impl FnOnce(&mut World),
    ) -> Result<Self> {
        let LinkedScene { pack, cells, .. } = linked;
        let mut world = World::open(&pack, cells)?;
        prepare(&mut world);
        // This call writes a running clock and weather into the settings, so it gets a copy.
        world.update_environment(&mut settings.clone());
        Ok(Self {
            props: PropStream::new(&pack, &world)?,
            renderer: Renderer::new(gpu, &pack, &world, settings, resident)?,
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
