//! Tracks whether any mesh sways or has LODs by distance. Either makes shadow maps go stale more often.

use std::collections::BTreeSet;

use cookhouse_formats::scene::MeshUse;
use cookhouse_world::World;

/// Whether any mesh has one feature.
struct Feature {
    applies_to: fn(&MeshUse) -> bool,
    is_in_main_scene: bool,
    /// The instances of the spawned meshes that have it.
    spawned: BTreeSet<u32>,
}

impl Feature {
    fn new(world: &World, applies_to: fn(&MeshUse) -> bool) -> Self {
        let mut main_scene = world.instances().take(world.first_spawned_slot() as usize);
        Self {
            applies_to,
            is_in_main_scene: main_scene.any(|(mesh_use, _)| applies_to(mesh_use)),
            spawned: BTreeSet::new(),
        }
    }

    fn update(&mut self, world: &World, replaced: &[u32]) {
        self.spawned.split_off(&(world.instances().len() as u32));
        for &instance in replaced {
            let (mesh_use, _) = world.instance(instance);
            if (self.applies_to)(mesh_use) {
                self.spawned.insert(instance);
            } else {
                self.spawned.remove(&instance);
            }
        }
    }

    fn is_used(&self) -> bool {
        self.is_in_main_scene || !self.spawned.is_empty()
    }
}

pub(super) struct MeshFeatures {
    has_terrain: bool,
    wind: Feature,
    distance_lods: Feature,
}

impl MeshFeatures {
    pub(super) fn of_main_scene(world: &World) -> Self {
        let sways = |mesh_use: &MeshUse| mesh_use.marks.sway > 0.0 || mesh_use.cloth.is_some();
        Self {
            has_terrain: world.surface().is_some(),
            wind: Feature::new(world, sways),
            distance_lods: Feature::new(world, |mesh_use| mesh_use.lod.is_some()),
        }
    }

    /// `replaced` has the instances whose spawned mesh has come, gone or changed.
    pub(super) fn update(&mut self, world: &World, replaced: &[u32]) {
        self.wind.update(world, replaced);
        self.distance_lods.update(world, replaced);
    }

    pub(super) fn sways(&self) -> bool {
        self.wind.is_used()
    }

    pub(super) fn depends_on_camera(&self) -> bool {
        self.has_terrain || self.distance_lods.is_used()
    }
}
