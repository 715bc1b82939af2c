//! The player's outputs spare the files that it reads and the pack's sources.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, Run, images, shapes};

use crate::command_line::PLAYER;
use crate::stage::play_file;

/// `a.pack`, a game with a cube whose image is `wall.png`.
fn game() -> Folder {
    let mut material = matte([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({ "index": 0 });
    let folder = Folder::default();
    folder.write(
        "crate.glb",
        glb(
            &shapes::in_tiny_charts(&shapes::cube()),
            &[material],
            &["wall.png"],
        ),
    );
    folder
        .write("wall.png", images::png(16, 16, images::clouds))
        .write("rules.rhai", "fn step(seconds) {}");
    folder.write(
        "level.scene.toml",
        "model = [{ source = 'crate.glb' }]\nscript = [{ source = 'rules.rhai' }]",
    );
    play_file(&folder, "level.scene.toml");
    folder
}

fn run(folder: &Folder, options: &str) -> Run {
    Run::of(&mut folder.command(
        PLAYER,
        &format!("a.pack --headless --size 16x16 --frames 2 {options}"),
    ))
}

#[test]
fn no_output_replaces_the_pack_a_source_or_another_kind_of_input() {
    let folder = game();
    run(
        &folder,
        "--save user/saves/quick.save --record a.input --snapshot a.json",
    )
    .success();
    for (victim, options) in [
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
        let before = folder.read(victim);
        run(&folder, options).assert_ends(1, &[victim, "would replace"]);
        assert!(folder.read(victim) == before, "{options}");
    }
    run(&folder, "--stats b.json --trace b.json").assert_ends(1, &["b.json", "another output"]);
}

#[test]
fn earlier_outputs_are_replaced_and_a_save_and_a_snapshot_carry_on_in_place() {
    let folder = game();
    let outputs = "--screenshot shots/wall.png --stats b.json --save a.save --snapshot a.json";
    run(&folder, outputs).success();
    let first = folder.read("a.save");
    run(
        &folder,
        &format!("{outputs} --load a.save --restore a.json"),
    )
    .success();
    assert!(folder.read("a.save") != first);
}
