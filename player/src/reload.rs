//! Follows the pack's file. A new pack is loaded beside the old one, and the detail that the view needs streams
//! in out of sight, so that the swap changes in the picture only what has changed in the pack.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_render::{Frame, Gpu};

use crate::CameraChoice;
use crate::loaded::{Loaded, settings_of};
use crate::player::PICTURE_FORMAT;

/// What the picture shows when loading starts.
pub(crate) struct Showing {
    pub(crate) gpu: Gpu,
    pub(crate) settings: PlayerSettings,
    pub(crate) camera: CameraChoice,
    pub(crate) fov_y: Option<f32>,
    pub(crate) time: f64,
    pub(crate) size: [u32; 2],
}

/// A cook replaces the file by renaming a new one, which has times of its own.
fn stamp(path: &Path) -> Option<(u64, SystemTime, Option<SystemTime>)> {
    path.metadata()
        .ok()
        .and_then(|file| Some((file.len(), file.modified().ok()?, file.created().ok())))
}

pub(crate) struct Follower {
    path: PathBuf,
    overrides: Vec<String>,
    stamp: Option<(u64, SystemTime, Option<SystemTime>)>,
    /// The settings of the pack that is playing, before the user changed any.
    pub(crate) stored: PlayerSettings,
    loading: Option<JoinHandle<Result<(Loaded, PlayerSettings)>>>,
}

/// `current`, with each setting that differs between two packs taken from the new one.
pub(crate) fn carried_over(
    current: &PlayerSettings,
    old: &PlayerSettings,
    new: &PlayerSettings,
) -> Result<PlayerSettings> {
    let mut settings = current.clone();
    let mut old = old.clone();
    let mut new = new.clone();
    for (was, is) in old.fields().iter().zip(new.fields()) {
        if was.value.to_string() != is.value.to_string() {
            settings.set(is.key, &is.value.to_string())?;
        }
    }
    Ok(settings)
}

impl Follower {
    /// Call it before opening the pack, so that no change goes unseen.
    pub(crate) fn new(path: &Path, overrides: &[String]) -> Self {
        let stored = PlayerSettings::default();
        let overrides = overrides.to_vec();
        Self {
            path: path.to_owned(),
            overrides,
            stamp: stamp(path),
            stored,
            loading: None,
        }
    }

    /// The new pack and its own settings, once it has loaded.
    pub(crate) fn poll(
        &mut self,
        showing: impl FnOnce() -> Showing,
    ) -> Result<Option<(Loaded, PlayerSettings)>> {
        if let Some(loading) = self.loading.take_if(|loading| loading.is_finished()) {
            return loading
                .join()
                .map_err(|_| anyhow!("{}: loading it failed", self.path.display()))?
                .map(Some);
        }
        let now = stamp(&self.path);
        if self.loading.is_none() && now.is_some() && now != self.stamp {
            self.stamp = now;
            let path = self.path.clone();
            let overrides = self.overrides.clone();
            let old = self.stored.clone();
            let showing = showing();
            self.loading = Some(
                std::thread::Builder::new()
                    .spawn(move || load(&path, &overrides, &old, showing))?,
            );
        }
        Ok(None)
    }
}

impl Drop for Follower {
    /// The driver must not be unloaded under a thread that uses it.
    fn drop(&mut self) {
        self.loading.take().map(JoinHandle::join);
    }
}

fn load(
    path: &Path,
    overrides: &[String],
    old: &PlayerSettings,
    showing: Showing,
) -> Result<(Loaded, PlayerSettings)> {
    let Showing {
        gpu,
        settings,
        camera,
        fov_y,
        time,
        size,
    } = showing;
    let pack = cookhouse_stream::open_pack(path)?;
    let stored = settings_of(&pack, overrides)?;
    let settings = carried_over(&settings, old, &stored)?;
    let mut loaded = Loaded::new(&gpu, pack, &settings)?;
    loaded.world.advance(time);
    let viewpoint = camera.within(&loaded.world).viewpoint(
        &loaded.world,
        f64::from(size[0]) / f64::from(size[1]),
        fov_y,
    )?;
    let target = gpu
        .target("unseen", PICTURE_FORMAT, size)?
        .create_view(&Default::default());
    loaded
        .renderer
        .render_settled(&Frame::new(&loaded.world, viewpoint, &settings, &target))?;
    Ok((loaded, stored))
}
