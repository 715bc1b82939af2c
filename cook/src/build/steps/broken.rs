//! Traces the steps that have failed back to their sources, for a build that keeps going.

use std::path::Path;

use cookhouse_cache::Key;

use super::cooked::{BodyOwner, Cooked};
use crate::build::planning::{BrokenSources, Placed, Plan};
use crate::sources::SourceTracker;

/// Returns the sources that were known to be broken, with those whose steps have now failed.
pub(crate) fn broken_sources(
    plan: &Plan,
    cooked: &Cooked,
    tracker: &SourceTracker,
) -> BrokenSources {
    let mut broken = plan.broken.clone().unwrap_or_default();
    let has_failed = |key: &Key| cooked.artefacts.get(*key).is_none();
    let mut files: Vec<&Path> = Vec::new();
    for (index, planned) in plan.models.iter().enumerate() {
        let Some(model) = cooked.models.get(&index) else {
            files.push(&planned.path);
            continue;
        };
        let keys = [
            &model.keys.meshes,
            &model.keys.deformables,
            &model.keys.clips,
        ];
        if keys.into_iter().flatten().any(has_failed) {
            files.push(&planned.path);
        }
        for texture in model.textures.values() {
            if has_failed(&texture.key) {
                match &texture.file {
                    Some(path) => files.push(path),
                    None => {
                        broken.embedded_textures.insert(texture.key);
                    }
                }
            }
        }
    }
    for (&owner, body) in &cooked.bodies {
        let placed = match owner {
            BodyOwner::Standalone(model) => Placed::Model(model),
            BodyOwner::Placement { scene, placement } => plan.scenes[scene].placed[placement],
        };
        let mut shapes = body.sets.iter().flat_map(|set| &set.shapes);
        if let Placed::Model(model) = placed
            && shapes.any(|shape| has_failed(&shape.key))
        {
            files.push(&plan.models[model].path);
        }
    }
    for (image, key) in &cooked.standalone_images {
        if has_failed(key) {
            files.push(&plan.images[*image].path);
        }
    }
    for (scene, cooked_scene) in plan.scenes.iter().zip(&cooked.scenes) {
        let sounds = scene.game.iter().flat_map(|game| &game.sounds);
        for (sound, key) in sounds.zip(&cooked_scene.sounds) {
            if has_failed(key) {
                files.push(&sound.path);
            }
        }
    }
    files.extend(cooked.unreadable_images.iter().map(|path| path.as_path()));
    for path in files {
        broken.files.insert(tracker.canonical(path));
    }
    broken
}
