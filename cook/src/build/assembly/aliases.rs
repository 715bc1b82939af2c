//! Adds the former names of a pack's assets and of a scene's scripts.

use std::collections::HashSet;

use anyhow::Result;
use cookhouse_formats::game::Script;
use cookhouse_formats::pack::{AssetId, AssetRecord, PackContents};

use crate::build::planning::{Plan, PlannedScene};

/// Adds an alias for each former name of each asset.
pub(super) fn add_aliases(plan: &Plan, contents: &mut PackContents) -> Result<()> {
    let aliases = &plan.aliases;
    if aliases.is_empty() {
        return Ok(());
    }
    let mut checked_files = HashSet::new();
    let mut records = Vec::new();
    for name in contents.assets.keys() {
        for former in aliases.former_names(name)? {
            if contents.assets.contains_key(&former.name) {
                return Err(aliases.hiding_error(&former));
            }
            aliases.check_hides_no_file(&former, name, &plan.namer, &mut checked_files)?;
            records.push((former.name, AssetRecord::alias(AssetId::of(name))));
        }
    }
    contents.assets.extend(records);
    Ok(())
}

/// Gives a scene's scripts the names under which older saved games have their state.
pub(super) fn add_former_script_names(
    plan: &Plan,
    scene: &PlannedScene,
    scripts: &mut [Script],
) -> Result<()> {
    let Some(game) = &scene.game else {
        return Ok(());
    };
    // A name that a script has now belongs to that script alone.
    let present_names: HashSet<String> = scripts.iter().map(|script| script.name.clone()).collect();
    for (script, source) in scripts.iter_mut().zip(&game.scripts) {
        let file = plan.namer.name(&source.path);
        let mut names =
            plan.aliases
                .former_references(scene.name.file(), file.file(), &script.name)?;
        names.retain(|name| !present_names.contains(name));
        script.former_names = names;
    }
    Ok(())
}
