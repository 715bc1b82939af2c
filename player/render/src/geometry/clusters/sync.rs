//! Follows the world as prefabs are loaded, spawned and freed.

use cookhouse_settings::PlayerSettings;
use cookhouse_world::World;

use super::chunks::MeshSizes;
use super::lists::{DrawItem, SelectionBuffers};
use super::residency::Residency;
use super::state::{Geometry, SpawnState};
use super::tables::MeshTables;
use crate::device::gpu::Gpu;
use crate::error::RenderError;
use crate::scene::material::has_animated_shadows;
use crate::scene::wind::wind_uniform;

impl Geometry {
    /// Rebuilds the tables of meshes after the world's assets have changed. The resident pages of the
    /// meshes that remain are kept.
    pub(crate) fn sync_assets(&mut self, gpu: &Gpu, world: &World) -> Result<(), RenderError> {
        let assets = world.assets();
        let deformables_changed = self.skinning.sync_meshes(gpu, world)?;
        if deformables_changed || self.residency.hashes != assets.mesh_hashes {
            let deformables = &self.skinning.meshes;
            let resident = self.residency.resident_pages();
            let budget_mb = self.residency.budget_mb;
            self.residency = Residency::new(gpu, assets, deformables, budget_mb, &resident)?;
            self.tables = MeshTables::new(gpu, &assets.meshes, deformables)?;
            self.mesh_sizes = MeshSizes::new(&assets.meshes, deformables);
            self.instances.set_meshes(&assets.meshes);
            self.occluders.forget_meshes();
        }
        let materials = world.scene().materials.len();
        self.feedback
            .renumber(gpu, self.residency.page_count(), materials)?;
        let seconds = self.shadow_seconds.unwrap_or_default();
        self.shadow_seconds = has_animated_shadows(world).then_some(seconds);
        Ok(())
    }

    /// Removes the meshes that have been despawned, and sizes the table of instances. Returns the
    /// instances whose mesh has come, gone or changed, or `None` if nothing has come or gone.
    pub(super) fn remove_despawned(
        &mut self,
        gpu: &Gpu,
        world: &World,
        moved: &[u32],
    ) -> Result<Option<Vec<u32>>, RenderError> {
        let state = SpawnState {
            spawns_revision: world.spawns_revision(),
            compactions: world.assets().compactions,
        };
        let last_state = std::mem::replace(&mut self.spawn_state, state);
        if state == last_state {
            return Ok(None);
        }
        // After a compaction, the same mesh may have other indices for its materials.
        let replaces_all = state.compactions != last_state.compactions;
        let replaced = self.chunks.remove_despawned(world, moved, replaces_all);
        self.instances
            .resize(gpu, world.instances().len(), &replaced)?;
        self.skinning.forget_poses(&replaced);
        Ok(Some(replaced))
    }

    /// Adds the meshes of the `replaced` instances, whose rows are up to date, and fits the tables and
    /// the lists to the scene.
    pub(super) fn add_spawned(
        &mut self,
        gpu: &Gpu,
        world: &World,
        replaced: &[u32],
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let bounds = &self.instances.bounds;
        self.chunks
            .add_spawned(world, replaced, &self.mesh_sizes, bounds);
        let changed_items = self.chunks.refit_changed(bounds);
        let items = &self.chunks.items;
        if gpu.fit::<DrawItem>(&mut self.items, "instance parts", items.len())? {
            gpu.write(&self.items, 0, items);
        } else {
            gpu.write_rows(&self.items, &changed_items, |item| items[item as usize]);
        }
        let demand = self.chunks.demand(world);
        if !self.lists.sized_for.is_right_size_for(&demand) {
            let max_triangles = self.lists.max_triangles;
            self.lists = SelectionBuffers::new(gpu, demand.with_headroom(), max_triangles)?;
        }
        self.features.update(world, replaced);
        self.depends_on_camera = self.features.depends_on_camera();
        let winds = self
            .winds
            .unwrap_or_else(|| [wind_uniform(world, settings); 2]);
        self.winds = self.features.sways().then_some(winds);
        Ok(())
    }
}
