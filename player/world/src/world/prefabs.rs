//! Loads prefabs, counts their instances, and frees those that nothing needs any more.

use cookhouse_formats::FileError;
use cookhouse_formats::pack::Library;
use cookhouse_formats::text::unknown_name;

use super::World;
use crate::assets::{LoadedPrefab, PrefabLoader, Relocation, ResidentPrefab};
use crate::error::SpawnError;

/// A prefab stays loaded for this long after its last instance has gone, so that one which is
/// spawned again and again, such as a bullet, is loaded once.
const LINGER_SECONDS: f64 = 5.0;

impl World {
    /// The mounted packs that prefabs are loaded from, if the world was made from a pack.
    pub fn library(&self) -> Option<&Library> {
        Some(self.prefabs.loader.as_ref()?.library())
    }

    /// Loads further prefabs from another library. What is loaded already stays as it is.
    pub fn set_library(&mut self, library: Library) {
        if let Some(loader) = &mut self.prefabs.loader {
            loader.set_library(library);
            self.prefabs.failed.clear();
        }
    }

    /// The names of the main scene's entries that have `prefab = true`.
    pub fn prefab_entries(&self) -> impl ExactSizeIterator<Item = &str> {
        self.prefabs.entries.keys().map(String::as_str)
    }

    /// Whether `name` is one of [`Self::prefab_entries`].
    pub fn is_prefab_entry(&self, name: &str) -> bool {
        self.prefabs.entries.contains_key(name)
    }

    /// Returns the library's name for a prefab. `name` is that of an entry with `prefab = true`, or
    /// of a model or a scene in the library.
    pub fn resolve_prefab(&self, name: &str) -> Result<String, SpawnError> {
        if let Some(source) = self.prefabs.entries.get(name) {
            return Ok(source.clone());
        }
        // The names of models and scenes have an extension.
        if let Some(library) = self.library()
            && name.contains('.')
        {
            return Ok(match library.resolve_prefab(name)? {
                (scene, Some(entry)) => format!("{}#{entry}", scene.name),
                (asset, None) => asset.name.into(),
            });
        }
        let why = unknown_name("prefab", name, self.prefab_entries());
        Err(SpawnError::Refused(why))
    }

    /// Starts to load a prefab in the background, and keeps it loaded until [`Self::unload`]. If the
    /// load fails, [`Self::take_faults`] has the error.
    pub fn load(&mut self, name: &str) -> Result<(), SpawnError> {
        let name = self.resolve_prefab(name)?;
        self.prefabs.failed.remove(&name);
        self.request_prefab(&name);
        self.prefabs.pinned.insert(name);
        Ok(())
    }

    /// Whether a prefab is loaded, so that spawning it does not wait for the disk. A load that has
    /// finished in the background counts from the next [`Self::poll_loads`].
    pub fn is_loaded(&self, name: &str) -> bool {
        self.resolve_prefab(name)
            .is_ok_and(|name| self.prefabs.resident.contains_key(&name))
    }

    /// Undoes [`Self::load`]. The prefab is freed once it has had no instance for a few seconds.
    pub fn unpin(&mut self, name: &str) -> Result<(), SpawnError> {
        let name = self.resolve_prefab(name)?;
        self.prefabs.pinned.remove(&name);
        if let Some(loader) = &mut self.prefabs.loader {
            loader.cancel(&name);
        }
        Ok(())
    }

    /// Like [`Self::unpin`], but a prefab that has no instance is freed at once.
    pub fn unload(&mut self, name: &str) -> Result<(), SpawnError> {
        self.unpin(name)?;
        let name = self.resolve_prefab(name)?;
        let resident = self.prefabs.resident.get(&name);
        if resident.is_some_and(|resident| resident.instance_count == 0) {
            self.free_prefabs(vec![name]);
        }
        Ok(())
    }

    /// The library's names for the prefabs that are loaded, and the names of the loaded cells.
    pub fn loaded_prefabs(&self) -> impl Iterator<Item = &str> {
        self.prefabs.resident.keys().map(String::as_str)
    }

    /// The library's names for the prefabs that [`Self::load`] keeps loaded.
    pub fn pinned_prefabs(&self) -> impl Iterator<Item = &str> {
        self.prefabs.pinned.iter().map(String::as_str)
    }

    /// A counter that rises whenever a prefab is loaded or freed.
    pub fn prefabs_revision(&self) -> u64 {
        self.prefabs.revision
    }

    /// Returns the errors of the prefabs and cells that have failed to load since the last call.
    pub fn take_faults(&mut self) -> Vec<FileError> {
        std::mem::take(&mut self.prefabs.faults)
    }

    /// Has a prefab loaded in the background, or keeps it from being freed for a while.
    pub(super) fn request_prefab(&mut self, name: &str) {
        let prefabs = &mut self.prefabs;
        if let Some(resident) = prefabs.resident.get_mut(name) {
            resident.idle_seconds = 0.0;
        } else if let Some(loader) = &mut prefabs.loader
            && !prefabs.failed.contains(name)
        {
            loader.request(name);
        }
    }

    /// Makes a prefab resident, and waits for it if need be. `name` is the library's, or a cell's.
    pub(super) fn require_prefab(&mut self, name: &str) -> Result<(), FileError> {
        if self.prefabs.resident.contains_key(name) {
            return Ok(());
        }
        let loader = self.prefabs.loader.as_mut();
        let prefab = loader.expect("the name has come from it").take(name)?;
        let manifest = prefab.pack.manifest();
        self.assets
            .check_images(&self.scene, manifest, &prefab.assets)?;
        let resident = ResidentPrefab {
            relocation: self.list_assets_of(&prefab),
            prefab: prefab.into(),
            instance_count: 0,
            idle_seconds: 0.0,
        };
        self.prefabs.resident.insert(name.into(), resident);
        self.prefabs.revision += 1;
        Ok(())
    }

    /// Like [`Self::require_prefab`], but a failure becomes a fault. Returns whether it is resident.
    pub(super) fn require_prefab_or_report(&mut self, name: &str) -> bool {
        if self.prefabs.failed.contains(name) {
            return false;
        }
        let Err(fault) = self.require_prefab(name) else {
            return true;
        };
        self.prefabs.failed.insert(name.into());
        self.prefabs.faults.push(fault);
        false
    }

    fn list_assets_of(&mut self, prefab: &LoadedPrefab) -> Relocation {
        let relocation = self.assets.add(
            &mut self.scene,
            &prefab.asset_prefix,
            prefab.pack.manifest(),
            &prefab.assets,
        );
        let new_meshes = &self.assets.meshes[self.mesh_bounds.len()..];
        self.mesh_bounds
            .extend(new_meshes.iter().map(|(mesh, _)| mesh.bounds));
        relocation
    }

    /// Takes in the loads that have finished in the background. [`Self::advance`] does this too.
    pub fn poll_loads(&mut self) {
        let finished = self.prefabs.loader.as_ref().map(PrefabLoader::finished);
        for name in finished.unwrap_or_default() {
            self.require_prefab_or_report(&name);
        }
    }

    /// Takes in the loads that have finished, and frees the prefabs that have been idle for long.
    pub(super) fn update_prefabs(&mut self, seconds: f64) {
        self.poll_loads();
        let mut expired = Vec::new();
        for (name, resident) in &mut self.prefabs.resident {
            if resident.instance_count == 0 && !self.prefabs.pinned.contains(name) {
                resident.idle_seconds += seconds;
                if resident.idle_seconds > LINGER_SECONDS {
                    expired.push(name.clone());
                }
            }
        }
        self.free_prefabs(expired);
    }

    /// Frees resident prefabs that have no instance, with the assets that only they use.
    pub(super) fn free_prefabs(&mut self, names: Vec<String>) {
        let mut has_unused_assets = false;
        for name in names {
            if let Some(resident) = self.prefabs.resident.remove(&name) {
                let prefab = &resident.prefab;
                has_unused_assets |= self.assets.release(
                    &prefab.asset_prefix,
                    prefab.pack.manifest(),
                    &resident.relocation,
                );
                self.prefabs.revision += 1;
            }
        }
        if !has_unused_assets {
            return;
        }
        self.assets.keep_only_main(&mut self.scene);
        self.mesh_bounds.truncate(self.assets.meshes.len());
        let mut remaining = std::mem::take(&mut self.prefabs.resident);
        for resident in remaining.values_mut() {
            resident.relocation = self.list_assets_of(&resident.prefab);
        }
        self.prefabs.resident = remaining;
        self.relocate_spawned();
    }
}
