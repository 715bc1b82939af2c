//! Refuses a placement that references a material or a node that its model does not have.

use anyhow::{Context, Result, ensure};
use cookhouse_authoring::scene_file::Placement;
use cookhouse_formats::scene::name_matches_node;
use cookhouse_formats::text::unknown_name;

use crate::build::model::ModelRecord;
use crate::build::planning::Plan;
use crate::build::report::BuildReport;
use crate::build::steps::Cooked;

pub(super) fn check(plan: &Plan, cooked: &Cooked, report: &mut BuildReport) {
    for scene in &plan.scenes {
        for (placement, model) in scene.placements() {
            if let Some(model) = cooked.models.get(&model) {
                let result = check_placement(placement, &model.record);
                report.ok_or_fail(result.with_context(|| scene.location_of(placement)));
            }
        }
    }
}

fn check_placement(placement: &Placement, record: &ModelRecord) -> Result<()> {
    let file = &placement.source.path;
    let materials = || {
        record
            .materials
            .iter()
            .map(|material| material.name.as_str())
    };
    for name in placement
        .finishes
        .iter()
        .filter_map(|(name, _)| name.as_ref())
    {
        ensure!(
            materials().any(|material| material == name),
            "in `{file}`, {}",
            unknown_name("material", name, materials())
        );
    }
    let nodes = || record.nodes.iter().map(|node| node.name.as_str());
    let cloth_names = placement.cloth.iter().filter_map(|(name, _)| name.as_ref());
    for name in placement.hidden.iter().chain(cloth_names) {
        ensure!(
            nodes().any(|node| name_matches_node(name, node)),
            "in `{file}`, {}",
            unknown_name("node", name, nodes())
        );
    }
    Ok(())
}
