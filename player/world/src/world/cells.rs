//! Decides which of the main scene's cells are in the world. Each is spawned like a prefab.

use std::collections::BTreeMap;
use std::sync::Arc;

use cookhouse_formats::pack::{CellId, Cells};
use glam::{DQuat, DVec3};

use super::World;
use crate::assets::{cell_name, parse_cell_name};
use crate::error::SpawnError;
use crate::spawned::{SpawnRecord, Spawned};

/// A cell starts to load when it is within this many cell sizes beyond the distance, and is removed
/// when it is further than that. So it is ready when it is needed, and a viewer who moves to and fro
/// loads nothing twice.
const MARGIN_IN_CELLS: f64 = 0.5;

/// What must change for the cells around a viewer to be in the world.
#[derive(Default)]
#[non_exhaustive]
pub struct CellChanges {
    /// The cells to pass to [`World::spawn_cell`]. They are loaded.
    pub arriving: Vec<CellId>,
    /// The cells to despawn.
    pub leaving: Vec<Arc<Spawned>>,
}

impl World {
    /// The main scene's cells, if it has been divided.
    pub fn cells(&self) -> Option<&Arc<Cells>> {
        self.prefabs.loader.as_ref()?.cells()
    }

    /// Whether this is the name of a cell of the main scene, or a path into one.
    pub fn is_in_cell(&self, path: &str) -> bool {
        let (name, _) = path.split_once('/').unwrap_or((path, ""));
        let Some(id) = parse_cell_name(name) else {
            return false;
        };
        self.cells().is_some_and(|cells| cells.contains(id))
    }

    /// Requests the cells around the viewers, and returns which must come and go. A `distance` of 0
    /// means no limit. With `waits`, every cell within the distance arrives, so the result does not
    /// depend on the speed of the disk. Otherwise only those that have finished loading do.
    pub fn plan_cells(&mut self, viewers: &[DVec3], distance: f64, waits: bool) -> CellChanges {
        let mut changes = CellChanges::default();
        let Some(cells) = self.cells().cloned() else {
            return changes;
        };
        self.poll_loads();
        let distance = if distance > 0.0 {
            distance
        } else {
            f64::INFINITY
        };
        let outer_distance = distance + MARGIN_IN_CELLS * cells.size();
        let mut missing = BTreeMap::new();
        let near = viewers
            .iter()
            .flat_map(|&viewer| cells.near(viewer, outer_distance));
        for (id, cell_distance) in near {
            let name = cell_name(id);
            if self.spawned_named(&name).is_none() {
                self.request_prefab(&name);
                if cell_distance <= distance {
                    missing.insert(id, name);
                }
            }
        }
        for (id, name) in missing {
            let is_ready = waits || self.prefabs.resident.contains_key(&name);
            if is_ready && self.require_prefab_or_report(&name) {
                changes.arriving.push(id);
            }
        }
        let mut unneeded = Vec::new();
        for (name, resident) in &self.prefabs.resident {
            let is_far = |id: CellId| {
                let mut distances = viewers
                    .iter()
                    .filter_map(|&viewer| cells.distance(id, viewer));
                distances.all(|cell_distance| cell_distance > outer_distance)
            };
            if resident.prefab.cell.is_some_and(is_far) {
                match self.spawned_named(name) {
                    Some(spawned) => changes.leaving.push(spawned.clone()),
                    None => unneeded.push(name.clone()),
                }
            }
        }
        self.free_prefabs(unneeded);
        changes
    }

    /// Adds a cell that [`Self::plan_cells`] has returned. As with [`Self::spawn`], the physics and
    /// the game must be told separately.
    pub fn spawn_cell(&mut self, id: CellId) -> Result<Arc<Spawned>, SpawnError> {
        let name = cell_name(id);
        if self.cells().is_none() {
            return Err(SpawnError::Refused(format!("the scene has no `{name}`")));
        }
        self.require_prefab(&name)?;
        self.add_instance(SpawnRecord {
            prefab: name.clone(),
            name,
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            first_node: 0,
        })
    }

    /// Spawns a saved cell, if the scene has it.
    pub(super) fn respawn_cell(&mut self, record: &SpawnRecord) -> Result<(), SpawnError> {
        if self.is_in_cell(&record.prefab) {
            self.require_prefab(&record.prefab)?;
            self.add_instance(record.clone())?;
        }
        Ok(())
    }
}
