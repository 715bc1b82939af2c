//! Adds one scene file to the pack.

use cookhouse_formats::scene::Environment;

use super::assembler::Assembler;
use super::models::Prefab;
use super::overlays::TextureArray;
use super::placements::ScenePlacer;
use super::terrain;
use crate::build::asset_kinds::AssetKind;
use crate::build::planning::PlannedScene;

pub(super) fn add_scene(assembler: &mut Assembler, index: usize, prefabs: &[Prefab]) {
    let scene = &assembler.plan.scenes[index];
    let first_node = assembler.append_nodes(&scene.file.nodes, None).start;
    if let Some(planned) = &assembler.plan.terrain
        && planned.scene == index
    {
        terrain::add_terrain(assembler, planned, first_node);
    }

    let animators = &mut assembler.manifest.scene.animators;
    let first_animator = animators.len() as u32;
    animators.extend(
        scene
            .file
            .animators
            .iter()
            .map(|entry| entry.animator.clone()),
    );
    let mut placer = ScenePlacer::new(scene, index, first_node, first_animator);
    for (placement, &model) in scene.models.iter().enumerate() {
        placer.add_placement(assembler, placement, &prefabs[model]);
    }

    let pack_scene = &mut assembler.manifest.scene;
    let mut array = TextureArray {
        cooked: assembler.cooked,
        scene: index,
        assets: &mut assembler.assets,
        layers: &mut pack_scene.images,
    };
    pack_scene
        .boxes
        .append(&scene.file.boxes, first_node, |map| {
            array.layer_of(map, false)
        });
    if let Some(planned) = &scene.game {
        pack_scene
            .game
            .get_or_insert_default()
            .merge(planned.game.clone(), first_node);
    }
    pack_scene
        .settings
        .extend(scene.file.player_settings.iter().cloned());
    if scene.grade.is_some() {
        pack_scene.grade = scene.grade.clone();
    }
    add_light_profiles(assembler, scene, first_node);

    if let Some(entry) = &scene.file.environment {
        assembler.manifest.scene.environment = match assembler.cooked.scenes[index].environment_map
        {
            Some(key) => Environment::Map {
                texture: assembler.add_shared(AssetKind::Texture, "environment".into(), key),
                scale: entry.scale,
            },
            None => Environment::Uniform(entry.scale),
        };
    }
}

fn add_light_profiles(assembler: &mut Assembler, scene: &PlannedScene, first_node: u32) {
    let pack_scene = &mut assembler.manifest.scene;
    let profiles = &scene.light_profiles;
    let first_profile = pack_scene.profiles.len();
    for (profile_use, &index) in scene.file.profiles.iter().zip(&profiles.indices) {
        if let Some(light) = &mut pack_scene.nodes[(first_node + profile_use.node) as usize].light {
            light.profile = Some((first_profile + index) as u32);
            if profile_use.uses_file_intensity {
                let (_, peak_intensity) = profiles.distinct[index];
                light.intensity = peak_intensity;
            }
        }
    }
    pack_scene
        .profiles
        .extend(profiles.distinct.iter().map(|(profile, _)| profile.clone()));
}
