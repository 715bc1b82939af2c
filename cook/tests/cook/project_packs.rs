//! `cook packs`: several packs from one project file, with what they share stored once.

use std::collections::HashMap;

use cookhouse_cook::{open_pack, open_pack_file};
use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::ContentHash;
use serde_json::{Value, json};

use crate::support::{column, cook, cook_json, flip_a_bit};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// Writes a scene file that places these files of the project.
fn write_scene(folder: &Folder, name: &str, sources: &[&str], more: &str) {
    let mut text = more.to_owned();
    for source in sources {
        text += &format!("\n[[model]]\nsource = '../{source}'");
    }
    folder.write(&format!("levels/{name}.scene.toml"), text);
}

/// A `[[pack]]` that cooks `levels/NAME.scene.toml` into `out/NAME.pack`.
fn level_pack(name: &str, more: &str) -> String {
    format!("[[pack]]\noutput = 'out/{name}.pack'\ninputs = ['levels/{name}.scene.toml']\n{more}\n")
}

/// Three levels. All use one rock, two use another, and two have copies of a third under different names.
fn three_levels() -> Folder {
    let folder = Folder::default();
    let rocks = [
        ("all", 40),
        ("two", 41),
        ("copy1", 42),
        ("copy3", 42),
        ("only", 43),
    ];
    for (name, divisions) in rocks {
        let rock = glb(&shapes::boulder(divisions), &[json!({})], &[]);
        folder.write(&format!("art/{name}.glb"), rock);
    }
    write_scene(
        &folder,
        "1",
        &["art/all.glb", "art/two.glb", "art/copy1.glb"],
        "",
    );
    write_scene(
        &folder,
        "2",
        &["art/two.glb", "art/only.glb", "art/all.glb"],
        "",
    );
    write_scene(&folder, "3", &["art/copy3.glb", "art/all.glb"], "");
    folder.write(
        "cookhouse.toml",
        ["1", "2", "3"].map(|name| level_pack(name, "")).concat(),
    );
    folder
}

/// Levels `a` and `b`, which share one triangle, and `c`, which has one that they do not use.
fn small_levels() -> Folder {
    let folder = Folder::default();
    folder
        .write("art/shared.obj", TRIANGLE)
        .write("art/other.obj", TRIANGLE.replace("v 1", "v 3"));
    write_scene(&folder, "a", &["art/shared.obj"], "");
    write_scene(&folder, "b", &["art/shared.obj"], "");
    write_scene(&folder, "c", &["art/other.obj"], "");
    folder.write(
        "cookhouse.toml",
        ["a", "b", "c"].map(|name| level_pack(name, "")).concat(),
    );
    folder
}

/// Cooks a level into `alone.pack`, and checks that `out/NAME.pack` links to the same scene and meshes.
#[track_caller]
fn assert_links_as_if_alone(folder: &Folder, name: &str) {
    cook(
        folder,
        &format!("build levels/{name}.scene.toml -o alone.pack"),
    )
    .success();
    let alone = open_pack(&folder.path("alone.pack")).unwrap();
    let split = open_pack(&folder.path(&format!("out/{name}.pack"))).unwrap();
    assert_eq!(split.manifest(), alone.manifest());
    split.meshes().unwrap();
}

/// Runs `cook packs`, and returns the value of `key` for each pack. The common pack, if there is
/// one, comes first.
#[track_caller]
fn cook_packs(folder: &Folder, key: &str) -> Value {
    column(&cook_json(folder, "packs")["packs"], key)
}

#[test]
fn three_levels_hold_their_content_once_and_link_as_if_cooked_alone() {
    let folder = three_levels();
    let common = json!(["common.pack"]);
    assert_eq!(
        cook_packs(&folder, "bases"),
        json!([[], common, common, common])
    );

    let mut distinct: HashMap<ContentHash, u64> = HashMap::new();
    let mut bytes_alone = 0;
    for level in ["1", "2", "3"] {
        assert_links_as_if_alone(&folder, level);
        bytes_alone += folder.read("alone.pack").len();
        for asset in open_pack_file(&folder.path("alone.pack")).unwrap().assets() {
            distinct.insert(asset.artefact.hash, asset.artefact.bytes);
        }
    }
    let distinct_bytes = distinct.values().sum::<u64>() as usize;
    let sizes =
        ["common", "1", "2", "3"].map(|name| folder.read(&format!("out/{name}.pack")).len());
    let bytes_together: usize = sizes.iter().sum();
    println!("{bytes_alone} bytes alone, {bytes_together} together, {distinct_bytes} distinct");
    // Cooked alone, the levels repeat much of their content. Cooked together, they take less than
    // 3% more than one copy of it.
    assert!(bytes_alone > distinct_bytes * 3 / 2);
    assert!(bytes_together < distinct_bytes * 103 / 100);
    let common = open_pack(&folder.path("out/common.pack")).unwrap();
    assert!(common.library().find("art/only.glb").is_none());
}

#[test]
fn only_changed_packs_are_written_and_none_if_one_fails() {
    let folder = small_levels();
    assert_eq!(
        cook_packs(&folder, "bases"),
        json!([[], ["common.pack"], ["common.pack"], []])
    );
    let report = cook_json(&folder, "packs cookhouse.toml");
    assert_eq!(report["cooked"], 0);
    assert_eq!(report["up_to_date"], true);

    folder.write("art/other.obj", TRIANGLE.replace("v 1", "v 2"));
    assert_eq!(
        cook_packs(&folder, "up_to_date"),
        json!([true, true, true, false])
    );
    let intact = folder.read("out/a.pack");
    flip_a_bit(&folder.path("out/a.pack"));
    assert_eq!(
        cook_packs(&folder, "up_to_date"),
        json!([true, false, true, true])
    );
    assert!(folder.read("out/a.pack") == intact);

    write_scene(&folder, "a", &["art/other.obj"], "");
    write_scene(&folder, "c", &["art/gone.obj"], "");
    cook(&folder, "packs").assert_exit(1, &["c.scene.toml", "gone.obj"]);
    assert!(folder.read("out/a.pack") == intact);
}

#[test]
fn what_a_declared_base_holds_stays_there() {
    let folder = small_levels();
    let on_base = "bases = ['out/base.pack']";
    let base = "[[pack]]\noutput = './out/base.pack'\ninputs = ['art']";
    let packs = [&level_pack("a", on_base), &level_pack("b", on_base), base];
    folder.write("cookhouse.toml", packs.concat());
    assert_eq!(
        cook_packs(&folder, "bases"),
        json!([[], ["base.pack"], ["base.pack"]])
    );
    // The level's only asset is its scene.
    assert_eq!(cook_packs(&folder, "assets")[1], 1);
    assert!(!folder.path("out/common.pack").exists());

    // The levels now share the proxy of a mesh that their base holds.
    for level in ["a", "b"] {
        let volume = "[[probe_volume]]\nmin = [0, 0, 0]\nmax = [1, 1, 1]";
        write_scene(&folder, level, &["art/shared.obj"], volume);
    }
    cook(&folder, "packs").success();
    assert_links_as_if_alone(&folder, "a");
    let pack = open_pack(&folder.path("out/b.pack")).unwrap();
    assert!(pack.manifest().proxies[0].is_some());
}

#[test]
fn names_start_at_the_project_even_if_an_input_has_a_project_file() {
    let folder = Folder::default();
    folder
        .write("game/kit/cookhouse.toml", "")
        .write("game/kit/wall.obj", TRIANGLE)
        .write(
            "game/cookhouse.toml",
            "project.common_pack = 'shared.pack'
            pack = [{ output = 'a.pack', inputs = ['kit'] }, { output = 'b.pack', inputs = ['kit/wall.obj'] }]",
        );
    cook(&folder, "packs game").success();
    let common = open_pack_file(&folder.path("game/shared.pack")).unwrap();
    assert!(common.find("kit/wall.obj").is_some());
    let pack = open_pack(&folder.path("game/b.pack")).unwrap();
    assert_eq!(pack.manifest().meshes.len(), 1);
}

#[test]
fn bad_pack_lists_are_refused_and_no_other_file_is_replaced() {
    let folder = small_levels();
    cook(&folder, "build art -o out/common.pack").success();
    let users_pack = folder.read("out/common.pack");
    cook(&folder, "packs").assert_exit(1, &["out/common.pack", "`common_pack`"]);
    assert!(folder.read("out/common.pack") == users_pack && !folder.path("out/a.pack").exists());

    let a = level_pack("a", "");
    let a_on_b = level_pack("a", "bases = ['out/b.pack']");
    let b = level_pack("b", "");
    for (text, words) in [
        (String::new(), "cookhouse.toml: it declares no `[[pack]]`"),
        (
            a.replace("a.pack", "a.glb"),
            "line 2: `out/a.glb` must end in .pack",
        ),
        (
            a.repeat(2),
            "line 6: another pack is written to `out/a.pack`",
        ),
        (
            "[[pack]]\noutput = 'a.pack'\ninputs = []".into(),
            "line 3: `inputs` must name",
        ),
        (
            a_on_b.clone(),
            "line 4: no `[[pack]]` has the output `out/b.pack`",
        ),
        (
            a_on_b.clone() + &level_pack("b", "bases = ['out/a.pack']"),
            "line 2: a pack builds on itself: out/a.pack -> out/b.pack -> out/a.pack",
        ),
        (
            a_on_b + &b + &b.replace("out/", "dlc/"),
            "line 6: `out/b.pack` is a base",
        ),
        (
            format!("project.common_pack = 'a.pack'\n{a}{b}"),
            "has the file name of a `[[pack]]`",
        ),
        (
            a.clone() + &level_pack("c", "").replace("out/c", "out/../out/a"),
            "another output of this command goes there",
        ),
    ] {
        cook(folder.write("cookhouse.toml", text), "packs").assert_exit(1, &[words]);
        assert!(!folder.path("out/a.pack").exists());
    }
    cook(&folder, "packs art").assert_exit(1, &["art/cookhouse.toml"]);
}
