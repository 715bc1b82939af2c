//! A small game, and readers for its saves.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::sounds::tone;
use cookhouse_fixtures::{Folder, shapes};
use serde_json::Value;

use crate::program::read_json;
use crate::stage::cook_scene;

/// Returns a folder that holds the model `block.glb`.
pub(crate) fn folder_with_block() -> Folder {
    let folder = Folder::default();
    folder.write("block.glb", glb(&shapes::cube(), &[matte([0.5; 3])], &[]));
    folder
}

/// Returns a folder whose `a.pack` is a game with this script and a humming hero on a floor.
pub(crate) fn small_game(script: &str) -> Folder {
    let folder = folder_with_block();
    folder
        .write("hum.wav", tone(500, 8000, 1.0))
        .write("a.rhai", script);
    let scene = [
        "model = [{ source = 'block.glb', position = [0, -1, 0], scale = [60, 1, 60], body = 'static' },",
        "{ name = 'hero', source = 'block.glb', scale = 0.2, controller = {}, audio.sound = 'hum' }]",
        "camera = [{ rig = { anchor = 'hero', offset = [0, 1, 0], arm = 3 } }]",
        "sound = [{ source = 'hum.wav' }]",
        "script = [{ source = 'a.rhai' }]",
        "game.name = 'Small'",
        "player = { render.antialiasing = 'none', ao.method = 'none', bloom.intensity = 0, shadow.enabled = false }",
    ];
    cook_scene(&folder, &scene);
    folder
}

/// Reads the sections of a saved game.
pub(crate) fn save_sections(folder: &Folder, file: &str) -> Value {
    read_json(folder, file)["sections"].take()
}

/// Reads the position of the node `hero` from a saved game.
pub(crate) fn hero_position(folder: &Folder, file: &str) -> Vec<f64> {
    let mut sections = save_sections(folder, file);
    let transform = &mut sections["entities"]["data"]["hero"]["transform"];
    serde_json::from_value(transform["Trs"]["translation"].take()).unwrap()
}
