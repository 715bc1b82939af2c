//! Refuses a terrain with more props than the player has capacity for.
//!
//! A *prop* is a model, such as a tree, that a scatter rule spreads over the terrain.

use anyhow::{Result, anyhow};
use cookhouse_formats::terrain::{Grid, Heights, TerrainChunkTable};

use crate::build::planning::{Plan, PlannedScene, TerrainPart};
use crate::build::steps::Cooked;
use crate::build::storage::TieredCache;

pub(super) fn check(plan: &Plan, cooked: &Cooked, cache: &TieredCache) -> Result<()> {
    let (Some(planned), Some(grid)) = (&plan.terrain, prop_grid(plan, cooked, cache)?) else {
        return Ok(());
    };
    let scene = &plan.scenes[planned.scene];
    let result = planned.entry.terrain.check_props(&grid, |scatter| {
        mean_meshes_per_prop(scene, cooked, scatter)
    });
    result.map_err(|why| {
        anyhow!(
            "{}: line {}: {why}",
            scene.path.display(),
            planned.entry.line
        )
    })
}

/// The grid of height samples that the terrain's props stand on. If the heights are cooked rather
/// than generated in the player, the grid is read from the first scatter's artefact, and is `None`
/// without one.
pub(super) fn prop_grid(plan: &Plan, cooked: &Cooked, cache: &TieredCache) -> Result<Option<Grid>> {
    let Some(planned) = &plan.terrain else {
        return Ok(None);
    };
    if let Heights::Generated(grid, _) = planned.entry.terrain.heights {
        return Ok(Some(grid));
    }
    let first_scatter = cooked.terrain_parts.get(&TerrainPart::Scatter(0));
    match first_scatter.and_then(|&key| cooked.artefacts.get(key)) {
        Some(regions) => Ok(Some(TerrainChunkTable::open(&cache.bytes(&regions)?)?.grid)),
        None => Ok(None),
    }
}

fn mean_meshes_per_prop(scene: &PlannedScene, cooked: &Cooked, scatter: usize) -> f64 {
    let mut props = 0;
    let mut meshes = 0;
    for (placement, model) in scene.placements() {
        if placement.scatter == Some(scatter)
            && let Some(model) = cooked.models.get(&model)
        {
            props += 1;
            meshes += model
                .record
                .mesh_uses()
                .filter(|mesh_use| mesh_use.is_finest())
                .count();
        }
    }
    meshes as f64 / f64::from(props)
}
