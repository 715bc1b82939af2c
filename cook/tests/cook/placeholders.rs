//! `--keep-going`: placeholders for broken assets.

use cookhouse_cook::{open_library, open_pack};
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::scene::Material;
use glam::Vec3;
use serde_json::{Value, json};

use crate::support::{cold_pack, cook, cook_json, export, write_textured_triangle};
use crate::watching::Watch;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// Runs a build that must fail, and returns its report.
#[track_caller]
fn keep_going(folder: &Folder, arguments: &str) -> Value {
    let run = cook(folder, &format!("build {arguments} --keep-going --json"));
    run.assert_exit(1, &["error: "]);
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn a_broken_model_is_a_magenta_cube_until_it_is_mended() {
    let folder = Folder::default();
    folder.write("crate.glb", "glTF").write(
        "a.scene.toml",
        "model = [{ source = 'crate.glb', position = [10, 0, 0], tint = [0, 1, 0] }]",
    );
    cook(&folder, "build a.scene.toml -o a.pack").assert_exit(1, &["crate.glb"]);
    assert!(!folder.path("a.pack").exists());

    let arguments = "a.scene.toml -o a.pack --depfile a.d";
    for _ in 0..2 {
        let report = keep_going(&folder, arguments);
        assert_eq!([&report["written"], &report["up_to_date"]], [true, false]);
        assert_eq!(report["placeholders"], json!(["crate.glb"]));
        assert_eq!(report["failed"].as_array().unwrap().len(), 1);
    }
    let text = cook(&folder, &format!("build {arguments} --keep-going")).stdout;
    assert_eq!(
        text,
        "a.pack: written despite the errors\n  placeholder: crate.glb\n"
    );
    let runs_again = || String::from_utf8_lossy(&folder.read("a.d")).contains("a.pack.cook-again");
    assert!(runs_again());

    let pack = open_pack(&folder.path("a.pack")).unwrap();
    assert_eq!(
        pack.manifest().scene.materials[0].base_color[..3],
        Material::MISSING
    );
    let triangles = export(&folder, "cube.obj", "");
    // The placeholder is a cube with sides of 1 m, at the model's position.
    assert_eq!(triangles.len(), 12);
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| corner - Vec3::X * 10.0);
        assert!(a.abs().abs_diff_eq(Vec3::splat(0.5), 1e-3), "{a}");
        assert!((b - a).cross(c - a).dot(a) > 0.0, "it faces outwards");
    }

    folder.write("crate.glb", glb(&shapes::cube(), &[matte([1.0; 3])], &[]));
    let report = cook_json(&folder, &format!("build {arguments} --keep-going"));
    assert_eq!(report["placeholders"], json!([]));
    assert!(folder.read("a.pack") == cold_pack(&folder, "a.scene.toml"));
    assert!(!runs_again());
}

#[test]
fn a_missing_files_placeholder_has_one_name_however_its_path_is_spelled() {
    let folder = Folder::default();
    folder
        .write("cookhouse.toml", "")
        .write(
            "levels/a.scene.toml",
            "model = [{ source = '../art/crate.glb' }, { source = '../room.scene.toml' }]",
        )
        .write("b.scene.toml", "model = [{ source = 'art/crate.glb' }]");
    let report = keep_going(&folder, "levels b.scene.toml -o a.pack");
    assert_eq!(
        report["placeholders"],
        json!(["art/crate.glb", "room.scene.toml"])
    );
}

#[test]
fn what_refers_into_a_placeholder_is_dropped_and_joints_still_hold() {
    let folder = Folder::default();
    folder.write("art/good.obj", TRIANGLE);
    folder.write("art/bad.scene.toml", "model = [");
    folder.write(
        "art/room.scene.toml",
        "model = [{ name = 'chest', source = 'chest.glb' }, { name = 'mat', source = 'good.obj' }]",
    );
    folder.write("art/noise.wav", "RIFF").write(
        "art/a.scene.toml",
        "[[model]]
        name = 'door'
        source = 'door.glb'
        body = 'dynamic'
        hide = ['Knob']
        overrides.Lock.hide = true
        [[model]]
        source = 'hero.glb'
        clip = 'Walk'
        [[model]]
        name = 'room'
        source = 'room.scene.toml'
        overrides.'chest/Lid'.hide = true
        overrides.mat.position = [0, 7, 0]
        [[model]]
        source = 'bad.scene.toml'
        overrides.lamp.hide = true
        [[node]]
        name = 'key'
        parent = 'room/chest/Lid'
        audio.sound = 'noise'
        [[constraint]]
        kind = 'hinge'
        body = 'door'
        [[sound]]
        source = 'noise.wav'
        [[sound]]
        source = 'absent.wav'",
    );
    let report = keep_going(&folder, "art -o a.pack");
    let expected = [
        "absent.wav",
        "bad.scene.toml",
        "chest.glb",
        "door.glb",
        "hero.glb",
        "noise.wav",
    ];
    assert_eq!(report["placeholders"], json!(expected), "{report}");
    for name in expected {
        assert!(report["failed"].to_string().contains(name), "{report}");
    }
    let pack = open_pack(&folder.path("a.pack")).unwrap();
    let scene = &pack.manifest().scene;
    assert!(scene.nodes.iter().any(|node| node.body.is_some()));
    assert_eq!(scene.game.as_ref().unwrap().constraints.len(), 1);
    let mat = scene.nodes.iter().find(|node| node.name == "room/mat");
    assert_eq!(mat.unwrap().transform.affine().translation.y, 7.0);
}

#[test]
fn a_broken_image_is_left_out_and_a_cooked_file_survives_gc() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "art/wall.obj", "wall.png");
    folder
        .write("art/wall.png", "PNG")
        .write("art/icon.png", "");
    let report = keep_going(&folder, "art art/absent.glb -o a.cooked");
    assert_eq!(
        report["placeholders"],
        json!(["absent.glb", "icon.png", "wall.png"])
    );
    cook(&folder, "cache gc --max-size 0").success();
    cook(&folder, "export a.cooked -o all.obj").success();
    let pack = open_pack(&folder.path("a.cooked")).unwrap();
    for material in &pack.manifest().scene.materials {
        assert_eq!(material.base_color[..3], Material::MISSING);
    }
}

#[test]
fn a_broken_input_scene_project_or_script_keeps_the_last_good_pack() {
    for (file, text) in [
        ("a.scene.toml", "model = ["),
        ("a.scene.toml", "model = [{ source = 'a.scene.toml' }]"),
        (
            "a.scene.toml",
            "node = [{ name = 'n', audio.sound = 'none' }]",
        ),
        ("cookhouse.toml", "[cook"),
        ("main.rhai", "fn ("),
    ] {
        let folder = Folder::default();
        folder.write("a.obj", TRIANGLE).write("main.rhai", "");
        folder.write("b.scene.toml", "script = [{ source = 'main.rhai' }]");
        folder.write(
            "a.scene.toml",
            "model = [{ source = 'a.obj' }, { source = 'b.scene.toml' }]",
        );
        cook(&folder, "build a.scene.toml -o a.pack").success();
        let good = folder.read("a.pack");
        folder.write(file, text).write("a.obj", "f 1 2 3");
        let report = keep_going(&folder, "a.scene.toml -o a.pack");
        assert_eq!(report["written"], false, "{report}");
        assert_eq!(report["placeholders"], json!([]));
        assert!(folder.read("a.pack") == good);
    }
}

#[test]
fn watch_keeps_going_by_default() {
    let folder = Folder::default();
    folder.write("a.scene.toml", "model = [{ source = 'art/later.obj' }]");
    let watch = Watch::start(&folder, "a.scene.toml -o a.pack");
    assert_eq!(
        watch.next_report()["placeholders"],
        json!(["art/later.obj"])
    );
    folder.write("art/later.obj", TRIANGLE);
    while watch.next_report()["failed"] != json!([]) {}
    assert!(folder.read("a.pack") == cold_pack(&folder, "a.scene.toml"));
}

#[test]
fn raw_files_and_aliases_are_kept_beside_a_placeholder() {
    let folder = Folder::default();
    folder.write("art/crate.glb", "glTF");
    folder.write("art/items.csv", "sword");
    folder.write(
        "cookhouse.toml",
        "project.raw = ['**/*.csv', '*.png']\naliases.'box.glb' = 'art/crate.glb'",
    );
    let report = keep_going(&folder, "art -o a.pack");
    assert_eq!(report["placeholders"], json!(["art/crate.glb"]));
    let library = open_library(&folder.path("a.pack"), &[]).unwrap();
    assert_eq!(library.find("box.glb").unwrap().name, "art/crate.glb");
    assert!(library.find("art/items.csv").is_some());

    // A raw file has no placeholder, even if it is named like an image.
    let report = keep_going(&folder, "art gone.png -o b.pack");
    assert_eq!(report["written"], false);
}
