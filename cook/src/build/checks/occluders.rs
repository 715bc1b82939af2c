//! Refuses models that are too detailed to serve as occluders.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::scene::MAX_OCCLUDER_TRIANGLES;

use crate::build::planning::Plan;
use crate::build::report::BuildReport;
use crate::build::steps::{Cooked, CookedModel};
use crate::build::storage::TieredCache;

pub(super) fn check(plan: &Plan, cooked: &Cooked, cache: &TieredCache, report: &mut BuildReport) {
    let mut checked = HashSet::new();
    for scene in &plan.scenes {
        for (placement, model) in scene.placements() {
            if placement.occludes
                && checked.insert(model)
                && let Some(model) = cooked.models.get(&model)
            {
                let result = check_model(model, cooked, cache);
                report.ok_or_fail(result.with_context(|| scene.location_of(placement)));
            }
        }
    }
}

fn check_model(model: &CookedModel, cooked: &Cooked, cache: &TieredCache) -> Result<()> {
    let finest = model
        .record
        .mesh_uses()
        .filter(|mesh_use| mesh_use.is_finest());
    let meshes: HashSet<u32> = finest.map(|mesh_use| mesh_use.mesh).collect();
    let mut max_triangles = 0;
    for mesh in meshes {
        if let Some(artefact) = cooked.artefacts.get(model.keys.meshes[mesh as usize]) {
            let triangles = Mesh::open(&cache.bytes(&artefact)?.as_slice())?.triangles();
            max_triangles = max_triangles.max(triangles);
        }
    }
    ensure!(
        max_triangles <= MAX_OCCLUDER_TRIANGLES,
        "an occluder's mesh has {max_triangles} triangles; the limit is {MAX_OCCLUDER_TRIANGLES}"
    );
    Ok(())
}
