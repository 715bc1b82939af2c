//! The player refuses to overwrite the files that it reads, or the pack's sources, with its
//! outputs.
//!
//! `--save` and `--load` write and read a saved game, which is the state of the simulation.
//! `--snapshot` and `--restore` write and read only the camera and the settings. `--record` and
//! `--replay` write and read the input.

use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::{Folder, Run, images, shapes};

use crate::assets::textured_matte;
use crate::program::run_player;
use crate::stage::cook_file;

/// Returns a folder whose `a.pack` is a game with a script and a cube that is textured with
/// `wall.png`.
fn game() -> Folder {
    let folder = Folder::default();
    // The plain cube has no texture coordinates, which the texture needs.
    let cube = shapes::with_chart_per_quad(&shapes::cube());
    folder.write("crate.glb", glb(&cube, &[textured_matte()], &["wall.png"]));
    folder.write("wall.png", images::png(16, 16, images::clouds));
    folder.write("rules.rhai", "fn step(seconds) {}");
    folder.write(
        "level.scene.toml",
        "model = [{ source = 'crate.glb' }]\nscript = [{ source = 'rules.rhai' }]",
    );
    cook_file(&folder, "level.scene.toml");
    folder
}

fn run(folder: &Folder, options: &str) -> Run {
    run_player(
        folder,
        &format!("a.pack --headless --size 16x16 --frames 2 {options}"),
    )
}

#[test]
fn outputs_never_overwrite_the_pack_its_sources_or_other_inputs() {
    let folder = game();
    run(
        &folder,
        "--save user/saves/quick.save --record a.input --snapshot a.json",
    )
    .success();
    for (protected_file, options) in [
        ("wall.png", "--screenshot ./wall.png"),
        ("a.pack", "--stats a.pack"),
        ("a.pack", "--trace a.pack"),
        ("a.pack", "--save a.pack"),
        ("a.pack", "--record a.pack"),
        ("rules.rhai", "--record rules.rhai"),
        ("level.scene.toml", "--save level.scene.toml"),
        ("a.input", "--replay a.input --record a.input"),
        ("a.json", "--restore a.json --stats a.json"),
        (
            "user/saves/quick.save",
            "--user-folder user --trace user/saves/quick.save",
        ),
    ] {
        let before = folder.read(protected_file);
        run(&folder, options).assert_exit(1, &[protected_file, "would replace"]);
        assert!(folder.read(protected_file) == before, "{options}");
    }
    run(&folder, "--stats b.json --trace b.json").assert_exit(1, &["b.json", "another output"]);
}

#[test]
fn old_outputs_are_overwritten_and_saves_update_in_place() {
    let folder = game();
    let outputs = "--screenshot shots/wall.png --stats b.json --save a.save --snapshot a.json";
    run(&folder, outputs).success();
    let first = folder.read("a.save");
    run(
        &folder,
        &format!("{outputs} --load a.save --restore a.json"),
    )
    .success();
    // The second run went on from the loaded game, so it saved a later state.
    assert!(folder.read("a.save") != first);
}
