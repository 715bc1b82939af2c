//! Assembly: turns the cooked artefacts and the scene files into a pack's named assets.
//!
//! The result follows the plan, and never the order in which steps finished.

mod aliases;
mod assembler;
mod collision;
mod emission;
mod markings;
mod materials;
mod models;
mod placements;
mod scenes;
mod small_mips;
mod terrain;

use anyhow::Result;
use cookhouse_formats::pack::{AssetId, AssetKind, PackContents};

use super::planning::Plan;
use super::steps::Cooked;
use super::storage::TieredCache;
use super::warnings::Warning;
use assembler::Assembler;
use markings::MarkingLevels;

/// Returns the pack's contents, and warnings. Every step must have succeeded.
pub(crate) fn assemble(
    plan: &Plan,
    cooked: &Cooked,
    cache: &TieredCache,
) -> Result<(PackContents, Vec<Warning>)> {
    let mut assembler = Assembler::new(plan, cooked, cache);
    assembler.marking_levels = MarkingLevels::find(plan, cooked, cache)?;
    // Images that are inputs are added first. If a material's texture wants the same name, it is
    // then the one that gets a `~2`.
    let mut images = Vec::new();
    for &(index, key) in &cooked.standalone_images {
        let image = &plan.images[index];
        let name = plan.namer.name(&image.path);
        images.push(assembler.add_cooked(&name, AssetKind::Texture, &image.label, key));
    }
    // The plan lists a scene after those that it places.
    for (scene, is_needed) in plan.needed_scenes().into_iter().enumerate() {
        if is_needed {
            let id = scenes::add_scene(&mut assembler, scene)?;
            assembler.scene_ids.insert(scene, id);
        }
    }

    let mut inputs = Vec::new();
    for scene in &plan.input_scenes {
        inputs.push(assembler.scene_ids[scene]);
    }
    for &model in &plan.standalone_models {
        inputs.push(placements::add_standalone_model(&mut assembler, model)?);
    }
    inputs.extend(images);
    for (path, &key) in plan.raw_files.iter().zip(&cooked.raw_files) {
        let name = plan.namer.name(path).file().to_owned();
        let record = assembler.cooked_record(AssetKind::Raw, "", key);
        inputs.push(AssetId::of(&assembler.add(name, record)));
    }
    assembler.contents.inputs = inputs;
    aliases::add_aliases(plan, &mut assembler.contents)?;
    Ok((assembler.contents, assembler.warnings))
}
