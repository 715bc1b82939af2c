//! The methods of [`Player`] that change the packs under a playing scene: hot reload and mounting.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::Library;

use super::Player;
use crate::reload::{CurrentView, ReloadedPack, merge_settings};

impl Player {
    /// Reloads when the pack, a mounted pack or a pack that they depend on changes, as under `cook
    /// watch`. Call it once a frame, with the picture's size. It never waits, and returns whether a
    /// new pack was just swapped in.
    ///
    /// The camera, the time, the weather, the user's settings, the spawned instances and a game's
    /// state carry over. Without a game, bodies and characters start again. After an error the old pack
    /// plays on until the file changes again.
    pub fn poll_reload(&mut self, size: [u32; 2]) -> Result<bool> {
        if let Some(reloaded) = self.watcher.take_reloaded()? {
            self.swap_in(reloaded)?;
            return Ok(true);
        }
        if self.watcher.needs_reload() {
            let view = self.current_view(Some(size));
            self.watcher.start_reload(view)?;
        }
        Ok(false)
    }

    /// Mounts a pack after all the others, so that its assets can be spawned and replace those of the
    /// same name. If it replaces any that are in use, the scene is reloaded as by
    /// [`Self::poll_reload`], but before this returns. After an error, nothing has changed.
    pub fn mount(&mut self, path: &Path) -> Result<()> {
        let mut mounts = self.mounts().to_vec();
        mounts.retain(|mounted| mounted != path);
        mounts.push(path.to_owned());
        self.set_mounts(mounts)
    }

    /// Undoes [`Self::mount`], or one of the mounts that the player was opened with. The instances of
    /// the prefabs that only that pack has are despawned, with a warning for each such prefab.
    pub fn unmount(&mut self, path: &Path) -> Result<()> {
        let mut mounts = self.mounts().to_vec();
        mounts.retain(|mounted| mounted != path);
        let was_mounted = mounts.len() < self.mounts().len();
        ensure!(was_mounted, "{}: it is not mounted", path.display());
        self.set_mounts(mounts)
    }

    /// The packs that are mounted after the main one, in order.
    pub fn mounts(&self) -> &[PathBuf] {
        &self.watcher.request().options.mounts
    }

    fn set_mounts(&mut self, mounts: Vec<PathBuf>) -> Result<()> {
        let request = self.watcher.request().clone();
        let library = cookhouse_stream::open_library(&request.path, &mounts)?;
        let in_use = self.fingerprint_in_use(self.scene.pack.library());
        if in_use.is_some() && in_use == self.fingerprint_in_use(&library) {
            self.scene.pack.set_library(library.clone());
            self.scene.world.set_library(library.clone());
        } else {
            let reloaded = request.load(&library, self.current_view(None))?;
            self.swap_in(reloaded)?;
        }
        self.watcher.set_mounts(mounts, &library);
        Ok(())
    }

    /// A hash of what a library has for the scene and the loaded prefabs, unless it lacks any of them.
    fn fingerprint_in_use(&self, library: &Library) -> Option<ContentHash> {
        let world = &self.scene.world;
        let scene = self.watcher.request().options.scene.as_deref();
        let mut assets = library.played(scene).ok()?;
        for name in world
            .loaded_prefabs()
            .filter(|name| !world.is_in_cell(name))
        {
            let (asset, _) = library.resolve_prefab(name).ok()?;
            assets.push(asset.id);
        }
        Some(library.fingerprint(&assets))
    }

    fn current_view(&self, size: Option<[u32; 2]>) -> CurrentView {
        CurrentView {
            gpu: self.gpu.clone(),
            settings: self.settings.clone(),
            pack_settings: self.pack_settings.clone(),
            camera: self.camera.clone(),
            fov_y: self.fov_y,
            time: self.scene.world.time(),
            size,
            spawns: self.scene.world.save_spawns(),
            resident: self.scene.renderer.resident_assets(),
        }
    }

    fn swap_in(&mut self, reloaded: ReloadedPack) -> Result<()> {
        let ReloadedPack {
            mut scene,
            pack_settings,
        } = reloaded;
        let old_world = &mut self.scene.world;
        let world = &mut scene.world;
        let mut settings = merge_settings(&self.settings, &self.pack_settings, &pack_settings)?;
        // Time has passed while the new pack was loading, and instances may have come and gone.
        world.advance(old_world.time() - world.time());
        world.climate = old_world.climate.clone();
        let mut warnings = world.respawn(&old_world.save_spawns());
        for name in old_world.pinned_prefabs() {
            // A prefab that the new packs lack cannot be kept loaded, and spawning it will say so.
            _ = world.load(name);
        }
        world.update_environment(&mut settings);
        #[cfg(feature = "game")]
        self.simulation
            .reload(old_world, &mut scene, &mut settings)?;
        self.warnings.append(&mut warnings);
        self.camera = std::mem::take(&mut self.camera).or_scene_camera(&scene.world);
        self.settings = settings;
        self.pack_settings = pack_settings;
        self.scene = scene;
        #[cfg(feature = "game")]
        self.stream_game_cells()?;
        self.animate(0.0);
        Ok(())
    }
}
