//! The checks that refuse a pack that the player could not play, or warn about one.

mod capacity;
mod constraints;
mod glyphs;
mod occluders;
mod placement_names;
mod terrain_props;
mod texture_coordinates;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use cookhouse_formats::pack::{AssetId, Library, Pack, PackContents, PackFile, Survey};

use super::planning::Plan;
use super::report::BuildReport;
use super::steps::Cooked;
use super::storage::TieredCache;
use super::warnings::Warning;

/// Checks the steps' results, before any scene is linked. A model that has failed is skipped.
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

/// Checks the assembled pack, and returns warnings. It links the scenes as a [`Survey`], in which
/// one node stands for many equal ones.
pub(crate) fn after_assembly(
    plan: &Plan,
    cooked: &Cooked,
    contents: &PackContents,
    cache: &TieredCache,
) -> Result<Vec<Warning>> {
    let library = Library::new(PackFile::in_memory(Path::new(""), contents));
    // The pack has no path yet, so only the error's cause is kept. That starts with the name of the
    // scene at fault.
    let survey = Survey::of(&library, &contents.inputs).map_err(|error| error.cause)?;
    let manifest = &survey.manifest;
    check_scenes_fit_together(plan, &survey)?;
    check_prefab_entries(&library, &contents.inputs, &survey)?;
    let mut warnings = texture_coordinates::check(plan, manifest, cache)?;
    warnings.extend(glyphs::check(plan, manifest, cache)?);
    constraints::check(plan, manifest, cache)?;
    capacity::check_pack(plan, cooked, &survey, cache)?;
    Ok(warnings)
}

/// Each scene file has been checked by itself, but two may clash, and one may name what another lacks.
fn check_scenes_fit_together(plan: &Plan, survey: &Survey) -> Result<()> {
    let manifest = &survey.manifest;
    let weight = |node: u32| survey.weights[node as usize];
    let check = || -> Result<(), String> {
        manifest.check_game()?;
        Ok(manifest.scene.boxes.check_repeated(weight)?)
    };
    check().map_err(|why| match plan.input_scenes[..] {
        [only] => anyhow!("{}: {why}", plan.scenes[only].path.display()),
        _ => anyhow!("the scene files do not fit together: {why}"),
    })
}

/// An entry with `prefab = true` is not part of the scene that plays, so neither may name the other's
/// nodes, as a constraint or a camera rig does.
fn check_prefab_entries(library: &Library, inputs: &[AssetId], survey: &Survey) -> Result<()> {
    let entries = survey.manifest.prefabs.iter();
    let sources: BTreeSet<&String> = entries.map(|entry| &entry.source).collect();
    for source in &sources {
        if let Err(error) = Pack::check_prefab(library, source) {
            bail!("the prefab `{source}` cannot stand alone: {}", error.cause);
        }
    }
    if let Some(source) = sources.first() {
        let played = Survey::as_played(library, inputs).map_err(|error| error.cause)?;
        if let Err(why) = played.manifest.check_game() {
            bail!("a prefab such as `{source}` is not in the scene until it is spawned: {why}");
        }
    }
    Ok(())
}
