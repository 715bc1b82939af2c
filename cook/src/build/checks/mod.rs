//! The checks that refuse a pack that the player could not play, or warn about one.

mod capacity;
mod constraints;
mod glyphs;
mod occluders;
mod placement_names;
mod terrain_props;
mod texture_coordinates;

use anyhow::Result;
use cookhouse_formats::pack::Manifest;

use super::planning::Plan;
use super::report::BuildReport;
use super::steps::Cooked;
use super::storage::TieredCache;

/// Checks the steps' results, before assembly copies any node. A model that has failed is skipped.
pub(crate) fn before_assembly(
    plan: &Plan,
    cooked: &Cooked,
    cache: &TieredCache,
    report: &mut BuildReport,
) {
    report.ok_or_fail(terrain_props::check(plan, cooked, cache));
    report.ok_or_fail(capacity::check_placements(plan, cooked));
    occluders::check(plan, cooked, cache, report);
    placement_names::check(plan, cooked, report);
}

/// Checks the finished manifest, and returns warnings.
pub(crate) fn after_assembly(
    plan: &Plan,
    cooked: &Cooked,
    manifest: &Manifest,
    cache: &TieredCache,
) -> Result<Vec<String>> {
    let mut warnings = texture_coordinates::check(manifest, cache)?;
    warnings.extend(glyphs::check(plan, manifest, cache)?);
    constraints::check(plan, manifest, cache)?;
    capacity::check_pack(plan, cooked, manifest, cache)?;
    Ok(warnings)
}
