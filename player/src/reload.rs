//! Hot reload. A changed pack is loaded beside the old one. The meshes and textures that have not
//! changed keep what is resident of them, and the detail that the view needs of the others is streamed
//! in off screen. So the picture loses no detail at the swap.
//!
//! A "mount" is a further pack whose assets replace those of the same name. A "base" is a pack
//! whose assets another pack needs, and which is opened along with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use cookhouse_formats::pack::{Library, OpenOptions};
use cookhouse_render::{Frame, Gpu, ResidentAssets};
use cookhouse_settings::{PlayerSettings, Settings};
use cookhouse_world::{SavedSpawns, World};

use crate::camera::CameraChoice;
use crate::loaded_scene::{LinkedScene, LoadedScene};
use crate::screenshot::PICTURE_FORMAT;

/// The view at the moment that a reload starts. The new pack is warmed up for it.
pub(crate) struct CurrentView {
    pub(crate) gpu: Gpu,
    pub(crate) settings: PlayerSettings,
    /// The old pack's settings, before the user changed any.
    pub(crate) pack_settings: PlayerSettings,
    pub(crate) camera: CameraChoice,
    pub(crate) fov_y: Option<f32>,
    pub(crate) time: f64,
    /// The size of the picture to warm up for, if there is time for that.
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) spawns: SavedSpawns,
    pub(crate) resident: ResidentAssets,
}

/// A pack that has finished loading in the background.
pub(crate) struct ReloadedPack {
    pub(crate) scene: LoadedScene,
    /// Its settings, with the overrides that the player was opened with.
    pub(crate) pack_settings: PlayerSettings,
}

/// Tells versions of a file apart. A cook renames a new file into place, which changes the times.
#[derive(PartialEq)]
struct FileStamp {
    length: u64,
    modified: SystemTime,
    created: Option<SystemTime>,
}

impl FileStamp {
    fn read(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self {
            length: metadata.len(),
            modified: metadata.modified().ok()?,
            created: metadata.created().ok(),
        })
    }
}

/// What the player was opened with. Each reload opens the same.
#[derive(Clone)]
pub(crate) struct PackRequest {
    pub(crate) path: PathBuf,
    pub(crate) options: OpenOptions,
    overrides: Vec<String>,
}

impl PackRequest {
    fn link(&self, library: &Library) -> Result<LinkedScene> {
        LinkedScene::new(library, self.options.scene.as_deref(), &self.overrides)
    }

    fn reopen(&self, view: CurrentView) -> Result<ReloadedPack> {
        let library = cookhouse_stream::open_library(&self.path, &self.options.mounts)?;
        self.load(&library, view)
    }

    /// Loads the scene from `library`, with the instances that are spawned, and warms it up.
    pub(crate) fn load(&self, library: &Library, view: CurrentView) -> Result<ReloadedPack> {
        let linked = self.link(library)?;
        let pack_settings = linked.settings.clone();
        let settings = merge_settings(&view.settings, &view.pack_settings, &pack_settings)?;
        // The swap spawns the instances of that moment, and reports those that fail.
        let respawn = |world: &mut World| _ = world.respawn(&view.spawns);
        let mut scene = LoadedScene::new(&view.gpu, linked, &settings, &view.resident, respawn)?;
        scene.world.advance(view.time);

        if let Some(size) = view.size {
            let camera = view.camera.or_scene_camera(&scene.world);
            let viewpoint = camera.viewpoint(&scene.world, size, view.fov_y)?;
            let texture = view.gpu.target("unseen", PICTURE_FORMAT, size)?;
            let target = texture.create_view(&Default::default());
            let frame = Frame::new(&scene.world, viewpoint, &settings, &target);
            scene.renderer.render_settled(&frame)?;
        }
        Ok(ReloadedPack {
            scene,
            pack_settings,
        })
    }
}

/// Watches the files of a pack, its mounts and their bases, and loads each new version on a
/// background thread.
pub(crate) struct PackWatcher {
    request: PackRequest,
    /// Each watched file's stamp when the last load began, or `None` if the file was missing.
    stamps: BTreeMap<PathBuf, Option<FileStamp>>,
    loading: Option<JoinHandle<Result<ReloadedPack>>>,
}

/// Returns the `current` settings, except that a setting whose value differs between the two packs
/// takes the new pack's value.
pub(crate) fn merge_settings(
    current: &PlayerSettings,
    old_pack: &PlayerSettings,
    new_pack: &PlayerSettings,
) -> Result<PlayerSettings> {
    let mut merged = current.clone();
    // Listing the fields borrows the settings mutably.
    let mut old_pack = old_pack.clone();
    let mut new_pack = new_pack.clone();
    for (old, new) in old_pack.fields().iter().zip(new_pack.fields()) {
        let new_value = new.value.to_string();
        if old.value.to_string() != new_value {
            merged.set(new.key, &new_value)?;
        }
    }
    Ok(merged)
}

impl PackWatcher {
    /// Opens a pack, and starts to watch it.
    pub(crate) fn open(
        path: &Path,
        options: &OpenOptions,
        overrides: &[String],
    ) -> Result<(Self, LinkedScene)> {
        let mut watcher = Self {
            request: PackRequest {
                path: path.to_owned(),
                options: options.clone(),
                overrides: overrides.to_vec(),
            },
            stamps: BTreeMap::new(),
            loading: None,
        };
        // These are stamped before they are read, so that no change is missed.
        watcher.watch(path);
        for mount in &options.mounts {
            watcher.watch(mount);
        }
        let library = cookhouse_stream::open_library(path, &options.mounts)?;
        watcher.watch_bases(&library);
        let linked = watcher.request.link(&library)?;
        Ok((watcher, linked))
    }

    pub(crate) fn request(&self) -> &PackRequest {
        &self.request
    }

    /// Watches another list of mounts from now on. `library` has just been opened with it, so a reload
    /// that is under way is dropped.
    pub(crate) fn set_mounts(&mut self, mounts: Vec<PathBuf>, library: &Library) {
        self.wait_for_thread();
        self.request.options.mounts = mounts;
        let is_mounted = |path: &Path| library.packs().any(|pack| pack.path() == path);
        self.stamps.retain(|path, _| is_mounted(path));
        self.watch_bases(library);
    }

    fn wait_for_thread(&mut self) {
        if let Some(thread) = self.loading.take() {
            thread.join().ok();
        }
    }

    fn watch(&mut self, path: &Path) {
        self.stamps
            .entry(path.to_owned())
            .or_insert_with(|| FileStamp::read(path));
    }

    /// Which bases there are is known only once the packs are open.
    fn watch_bases(&mut self, library: &Library) {
        for file in library.packs() {
            self.watch(file.path());
        }
    }

    /// Reads the stamps again, and returns whether any file has been replaced.
    fn refresh_stamps(&mut self) -> bool {
        let mut has_changed = false;
        for (path, known) in &mut self.stamps {
            let stamp = FileStamp::read(path);
            has_changed |= stamp.is_some() && stamp != *known;
            *known = stamp;
        }
        has_changed
    }

    /// Whether a file has changed, while no reload is under way. Each change is reported once.
    pub(crate) fn needs_reload(&mut self) -> bool {
        self.loading.is_none() && self.refresh_stamps()
    }

    pub(crate) fn start_reload(&mut self, view: CurrentView) -> Result<()> {
        let request = self.request.clone();
        let thread = std::thread::Builder::new().spawn(move || request.reopen(view))?;
        self.loading = Some(thread);
        Ok(())
    }

    /// Returns the new pack once it is ready.
    pub(crate) fn take_reloaded(&mut self) -> Result<Option<ReloadedPack>> {
        let Some(thread) = self.loading.take_if(|thread| thread.is_finished()) else {
            return Ok(None);
        };
        let reloaded = thread
            .join()
            .map_err(|_| anyhow!("{}: loading it failed", self.request.path.display()))??;
        self.watch_bases(reloaded.scene.pack.library());
        Ok(Some(reloaded))
    }
}

impl Drop for PackWatcher {
    /// Waits for the loading thread, because the graphics driver must not be unloaded while that
    /// thread uses it.
    fn drop(&mut self) {
        self.wait_for_thread();
    }
}
