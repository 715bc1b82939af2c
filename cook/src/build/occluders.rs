//! Refuses models that are too detailed to serve as occluders.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::scene::MAX_OCCLUDER_TRIANGLES;

use super::BuildReport;
use super::cache::TieredCache;
use super::graph::{Cooked, CookedModel, Request};
use super::plan::Plan;

pub(super) fn check(plan: &Plan, cooked: &Cooked, cache: &TieredCache, report: &mut BuildReport) {
    let mut seen = HashSet::new();
    for job in &plan.scenes {
        for (entry, model) in job.file.models.iter().zip(&job.models) {
            if let Some(model) = cooked
                .models
                .get(model)
                .filter(|_| entry.occludes && seen.insert(model))
            {
                let place = || format!("{}: line {}", job.path.display(), entry.source.line);
                report.ok_or_fail(check_model(model, cooked, cache).with_context(place));
            }
        }
    }
}

fn check_model(model: &CookedModel, cooked: &Cooked, cache: &TieredCache) -> Result<()> {
    let used: HashSet<u32> = model
        .record
        .uses()
        .filter(|used| used.is_finest())
        .map(|used| used.mesh)
        .collect();
    let mut most = 0;
    for artefact in used.iter().filter_map(|&at| {
        cooked
            .artefacts
            .get(&Request::Keyed(model.keys.meshes[at as usize]))
    }) {
        most = most.max(Mesh::open(&cache.bytes(artefact)?.as_slice())?.triangles());
    }
    ensure!(
        most <= MAX_OCCLUDER_TRIANGLES,
        "an occluder's mesh has {most} triangles; the limit is {MAX_OCCLUDER_TRIANGLES}"
    );
    Ok(())
}
