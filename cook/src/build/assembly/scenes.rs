//! Adds one scene file as an asset.

use anyhow::Result;
use cookhouse_formats::pack::{AssetId, AssetKind, Copies, Prefab, RawFile, Scene};
use cookhouse_formats::scene::Environment;

use super::aliases::add_former_script_names;
use super::assembler::{Assembler, Uses};
use super::placements::SceneUses;
use super::terrain;
use crate::build::asset_names::font_name;
use crate::build::planning::PlannedScene;

const EXTENSION: &str = ".scene.toml";

/// Adds the plan's scene at `index`. The scenes that it places must have been added already.
pub(super) fn add_scene(assembler: &mut Assembler, index: usize) -> Result<AssetId> {
    let planned = &assembler.plan.scenes[index];
    let file = &planned.file;
    let mut prefab = Prefab::default();
    let mut used = SceneUses::new(index);
    for placement in 0..file.models.len() {
        prefab
            .placements
            .push(used.placement(assembler, placement)?);
    }
    for (&node, table) in &file.copies {
        let table = table.clone();
        prefab.copies.push(Copies { node, table });
    }
    prefab.attachments.clone_from(&file.attachments);
    prefab.spawnable.clone_from(&file.spawnable);

    let scene = &mut prefab.scene;
    scene.nodes.clone_from(&file.nodes);
    scene.settings.clone_from(&file.player_settings);
    scene.grade.clone_from(&planned.grade);
    scene.ocean = file.ocean.map(|entry| entry.ocean);
    for entry in &file.animators {
        scene.animators.push(entry.animator.clone());
    }
    scene
        .boxes
        .append(&file.boxes, Some, |map| used.layer(assembler, map, false));
    add_light_profiles(planned, scene);

    let mut uses = used.uses;
    scene.environment = add_environment(assembler, index, &mut uses);
    terrain::add_terrain(assembler, index, scene, &mut uses);
    add_game(assembler, index, &mut prefab, &mut uses)?;

    let file_name = planned
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let stem = &file_name[..file_name.len() - EXTENSION.len()];
    Ok(assembler.add_encoded(&planned.name, AssetKind::Scene, stem, uses, prefab.write()))
}

fn add_light_profiles(planned: &PlannedScene, scene: &mut Scene) {
    let profiles = &planned.light_profiles;
    for (profile_use, &index) in planned.file.profiles.iter().zip(&profiles.indices) {
        if let Some(light) = &mut scene.nodes[profile_use.node as usize].light {
            light.profile = Some(index as u32);
            if profile_use.uses_file_intensity {
                let (_, peak_intensity) = profiles.distinct[index];
                light.intensity = peak_intensity;
            }
        }
    }
    for (profile, _) in &profiles.distinct {
        scene.profiles.push(profile.clone());
    }
}

fn add_environment(assembler: &mut Assembler, index: usize, uses: &mut Uses) -> Environment {
    let planned = &assembler.plan.scenes[index];
    let Some(entry) = &planned.file.environment else {
        return Environment::None;
    };
    let key = assembler.cooked.scenes[index].environment_map;
    let Some((path, key)) = planned.environment_map.as_ref().zip(key) else {
        return Environment::Uniform(entry.scale);
    };
    let name = assembler.plan.environment_name(path);
    let id = assembler.add_cooked(&name, AssetKind::Texture, "environment", key);
    Environment::Map {
        texture: uses.index_of(id),
        scale: entry.scale,
    }
}

fn add_game(
    assembler: &mut Assembler,
    index: usize,
    prefab: &mut Prefab,
    uses: &mut Uses,
) -> Result<()> {
    let scene = &assembler.plan.scenes[index];
    let Some(planned) = &scene.game else {
        return Ok(());
    };
    let namer = &assembler.plan.namer;
    let cooked = &assembler.cooked.scenes[index];
    let mut game = planned.game.clone();
    add_former_script_names(assembler.plan, scene, &mut game.scripts)?;
    for (script, source) in game.scripts.iter_mut().zip(&planned.scripts) {
        let text = RawFile::write(std::mem::take(&mut script.text).as_bytes());
        let name = namer.name(&source.path);
        let id = assembler.add_encoded(&name, AssetKind::Script, "", Uses::default(), text);
        prefab.scripts.push(uses.index_of(id));
    }
    for (sound, &key) in planned.sounds.iter().zip(&cooked.sounds) {
        let id = assembler.add_cooked(&namer.name(&sound.path), AssetKind::Sound, &sound.name, key);
        prefab.sounds.push((sound.name.clone(), uses.index_of(id)));
    }
    for (font, &key) in planned.fonts.iter().zip(&cooked.fonts) {
        let name = font_name(scene, &font.name);
        let id = assembler.add_cooked(&name, AssetKind::Font, &font.name, key);
        prefab.fonts.push((font.name.clone(), uses.index_of(id)));
    }
    prefab.scene.game = Some(game.into());
    Ok(())
}
