//! Lists the features of a scene that glTF has no place for.

use cookhouse_formats::pack::Scene;
use cookhouse_formats::scene::{Environment, Finish, Material, Node};

use super::document::Document;

pub(super) fn note_scene(document: &mut Document, scene: &Scene) {
    let any_node = |test: fn(&Node) -> bool| scene.nodes.iter().any(test);
    let has_environment = !matches!(scene.environment, Environment::None | Environment::Studio);
    let features = [
        ("the terrain and its props", scene.terrain.is_some()),
        ("the ocean", scene.ocean.is_some()),
        ("the environment", has_environment),
        ("the game", scene.game.is_some()),
        ("animators", !scene.animators.is_empty()),
        ("decals", !scene.boxes.decals.is_empty()),
        ("light profiles", !scene.profiles.is_empty()),
        ("particles", any_node(|node| node.emitter.is_some())),
        ("fog", any_node(|node| node.fog.is_some())),
        ("flight paths", any_node(|node| node.flight.is_some())),
        ("physics bodies", any_node(|node| node.body.is_some())),
    ];
    note(document, &features);
}

pub(super) fn note_material(document: &mut Document, material: &Material) {
    let finish = Finish {
        graph: None,
        ..material.finish
    };
    let features = [
        ("overlays", !material.overlays.is_empty()),
        ("material graphs", material.finish.graph.is_some()),
        ("skin, hair or relief shading", finish != Finish::default()),
    ];
    note(document, &features);
}

fn note(document: &mut Document, features: &[(&'static str, bool)]) {
    for &(feature, is_present) in features {
        if is_present {
            document.omit(feature);
        }
    }
}
