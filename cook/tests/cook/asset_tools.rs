//! `cook inspect`, `diff`, `why` and the steps' labels, which all speak in asset names.

use std::collections::BTreeSet;

use cookhouse_cook::{inspect, open_pack};
use cookhouse_fixtures::Folder;
use cookhouse_formats::pack::{AssetId, AssetKind, AssetRecord, PackContents, Prefab};
use serde_json::{Value, json};

use crate::support::{art, column, cook, cook_json, picture, ring, write_textured_triangle};

const RELEASED_PACK: &[u8] = include_bytes!("../../../fixtures/versions/1/sample.pack");

/// A project in which `level.scene.toml` places `room.scene.toml`, which places `art/ring.glb`.
fn project() -> Folder {
    let folder = art();
    folder
        .write("cookhouse.toml", "")
        .write("room.scene.toml", "model = [{ source = 'art/ring.glb' }]")
        .write(
            "level.scene.toml",
            "model = [{ source = 'room.scene.toml' }]",
        );
    folder
}

#[track_caller]
fn build(folder: &Folder, arguments: &str) {
    cook(folder, &format!("build {arguments}")).success();
}

fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    rows(list).iter().find(|row| row["name"] == name).unwrap()
}

/// Each difference as `change kind name`.
fn headlines(diff: &Value) -> Vec<String> {
    let headline = |row: &Value| format!("{} {} {}", row["change"], row["kind"], row["name"]);
    let lines = rows(&diff["differences"]).iter().map(headline);
    lines.map(|line| line.replace('"', "")).collect()
}

fn reasons(report: &Value) -> Value {
    let pair = |reason: &Value| json!([reason["kind"], reason["chain"]]);
    rows(&report["reasons"]).iter().map(pair).collect()
}

#[test]
fn inspect_lists_a_packs_own_table_with_or_without_its_base() {
    let folder = project();
    build(&folder, "art -o base.pack");
    build(&folder, "level.scene.toml -o level.pack --base base.pack");
    let base = cook_json(&folder, "inspect base.pack");
    let texture = named(&base["assets"], "art/bumps.png?normal");
    assert_eq!(
        texture["id"],
        AssetId::of("art/bumps.png?normal").to_string()
    );
    assert_eq!(texture["kind"], "texture");
    assert_eq!(
        texture["bytes"],
        named(&base["textures"], "bumps.png")["bytes"]
    );
    assert_eq!(
        named(&base["textures"], "bumps.png")["asset"],
        texture["name"]
    );
    let text = cook(&folder, "inspect base.pack").success();
    assert!(text.contains(r#""art/ring.glb#mesh""#), "{text}");
    assert!(text.contains("\"art/ring.glb\"\n"), "{text}");

    let level = cook_json(&folder, "inspect level.pack");
    assert_eq!(level["instances"], 1);
    assert_eq!(level["inputs"], json!(["level.scene.toml"]));
    assert_eq!(
        level["bases"],
        json!([{ "name": "base.pack", "assets": ["art/ring.glb"] }])
    );
    assert_eq!(
        column(&level["assets"], "uses"),
        json!([["room.scene.toml"], ["art/ring.glb"]])
    );
    let room = cook_json(&folder, "inspect level.pack --scene room.scene.toml");
    // The level has one node more, which places the room.
    assert_eq!(room["nodes"], level["nodes"].as_u64().unwrap() - 1);
    cook(&folder, "inspect level.pack --scene art/color.png").assert_exit(1, &["is a texture"]);

    std::fs::rename(folder.path("base.pack"), folder.path("moved.pack")).unwrap();
    cook(&folder, "inspect level.pack").assert_exit(0, &["warning", "base.pack"]);
    let alone = cook_json(&folder, "inspect level.pack");
    assert_eq!(alone["linked"], false);
    assert_eq!(alone["assets"], level["assets"]);
    assert_eq!(
        cook_json(&folder, "inspect level.pack --mount moved.pack"),
        level
    );
}

#[test]
fn inspect_counts_repeats_as_linking_does() {
    let folder = project();
    let level = "model = [{ source = 'room.scene.toml' }, { source = 'room.scene.toml' },
        { source = 'room.scene.toml', scatter = { count = 5, size = [9, 0, 9] } }]";
    folder.write("level.scene.toml", level);
    for cameras in ["", "camera = [{ name = 'eye' }]"] {
        let model = "{ source = 'art/ring.glb', scatter = { count = 3, size = [9, 0, 9] } }";
        folder.write("room.scene.toml", format!("model = [{model}]\n{cameras}"));
        build(&folder, "level.scene.toml -o a.pack");
        let counted = cook_json(&folder, "inspect a.pack");
        // The level places 1 + 1 + 5 rooms, and each has 3 rings.
        assert_eq!(counted["instances"], 21);
        let linked = inspect(&open_pack(&folder.path("a.pack")).unwrap()).unwrap();
        assert_eq!(counted, json!(linked));
    }
}

#[test]
fn a_diff_shows_only_the_added_model_or_the_edited_part() {
    let folder = project();
    build(&folder, "art -o a.pack");
    write_textured_triangle(&folder, "art/a_first.obj", "color.png");
    build(&folder, "art -o b.pack");
    let added = headlines(&cook_json(&folder, "diff a.pack b.pack"));
    assert_eq!(added.len(), 3, "{added:?}");
    for (line, kind) in added.iter().zip(["material", "mesh", "model"]) {
        assert!(
            line.starts_with(&format!("added {kind} art/a_first.obj")),
            "{line}"
        );
    }

    folder.write("art/ring.glb", ring(0.5));
    build(&folder, "art -o c.pack");
    let diff = cook_json(&folder, "diff b.pack c.pack");
    assert_eq!(column(&diff["differences"], "kind"), json!(["material"]));
    assert_eq!(
        diff["differences"][0]["fields"],
        json!({ "roughness": [1.0, 0.5] })
    );
}

#[test]
fn a_diff_reports_renames_and_not_their_users() {
    let folder = project();
    build(&folder, "level.scene.toml -o a.pack");
    std::fs::rename(folder.path("art/ring.glb"), folder.path("art/hoop.glb")).unwrap();
    folder.write("room.scene.toml", "model = [{ source = 'art/hoop.glb' }]");
    build(&folder, "level.scene.toml -o b.pack");
    let diff = cook_json(&folder, "diff a.pack b.pack");
    // These are the model, its mesh and its material. The room that places it is not listed.
    assert_eq!(
        column(&diff["differences"], "change"),
        json!(["renamed", "renamed", "renamed"])
    );
    assert_eq!(
        named(&diff["differences"], "art/hoop.glb")["fields"],
        json!({ "name": ["art/ring.glb", "art/hoop.glb"] })
    );
    assert_eq!(diff["new_bytes"], 0);
}

#[test]
fn inserting_an_unnamed_entry_makes_one_difference_without_the_base() {
    let folder = project();
    write_textured_triangle(&folder, "art/sign.obj", "color.png");
    build(&folder, "art -o base.pack");
    let cook_room = |output: &str, positions: &[u32], copies: u32| {
        let mut text = String::new();
        for x in positions {
            text += &format!("[[model]]\nsource = 'art/ring.glb'\nposition = [{x}, 0, 0]\n");
        }
        text += "[[model]]\nsource = 'art/sign.obj'\nname = 'signs'\n";
        text += &format!("scatter = {{ count = {copies}, size = [9, 0, 9] }}");
        folder.write("room.scene.toml", text);
        build(
            &folder,
            &format!("room.scene.toml -o {output} --base base.pack"),
        );
    };
    cook_room("a.pack", &[1, 2, 3], 50);
    cook_room("b.pack", &[1, 7, 2, 3], 60);
    std::fs::remove_file(folder.path("base.pack")).unwrap();

    let diff = cook_json(&folder, "diff a.pack b.pack");
    assert_eq!(headlines(&diff), ["changed scene room.scene.toml"]);
    let fields = diff["differences"][0]["fields"].as_object().unwrap();
    let inserted = "nodes.(art/ring.glb) at [7, 0, 0]";
    assert_eq!(
        Vec::from_iter(fields.keys()),
        [
            inserted,
            "nodes.signs.copies.content",
            "nodes.signs.copies.count"
        ]
    );
    // Each field is a pair of the old value and the new, and the entry has no old value.
    assert_eq!(fields[inserted][0], Value::Null);
    assert_eq!(
        fields[inserted][1]["placements"][0]["asset"],
        "art/ring.glb"
    );
    assert_eq!(fields["nodes.signs.copies.count"], json!([50, 60]));
}

#[test]
fn copies_of_a_released_pack_are_equal_under_any_file_name() {
    let folder = Folder::default();
    folder
        .write("a.pack", RELEASED_PACK)
        .write("b.pack", RELEASED_PACK);
    cook(&folder, "diff a.pack b.pack --exit-code").success();
}

#[test]
fn packs_that_share_no_name_are_compared_by_kind_and_label() {
    let folder = Folder::default();
    folder.write("cookhouse.toml", "");
    for (name, seed) in [("a", 1), ("b", 2)] {
        folder.write(&format!("{name}/wall.png"), picture(seed));
        build(&folder, &format!("{name} -o {name}.pack"));
    }
    let diff = cook_json(&folder, "diff a.pack b.pack");
    assert_eq!(headlines(&diff), ["renamed texture b/wall.png"]);
    assert!(diff["differences"][0]["fields"]["content"].is_array());
}

#[test]
fn why_lists_every_user_and_a_shortest_chain_from_each_input() {
    let folder = project();
    let both = "model = [{ source = 'room.scene.toml' }, { source = 'art/ring.glb' }]";
    folder
        .write("both.scene.toml", both)
        .write("copy.png", picture(1));
    build(&folder, "art -o base.pack");
    build(
        &folder,
        "level.scene.toml both.scene.toml -o a.pack --base base.pack",
    );

    let report = cook_json(&folder, "why a.pack art/finish.png");
    assert_eq!(
        column(&report["assets"], "pack"),
        json!(["base.pack", "base.pack"])
    );
    let [material] = rows(&report["users"]) else {
        panic!("{report}");
    };
    assert!(
        material
            .as_str()
            .unwrap()
            .starts_with("art/ring.glb#material")
    );
    assert_eq!(report["models"], json!(["art/ring.glb"]));
    assert_eq!(
        report["scenes"],
        json!(["both.scene.toml", "level.scene.toml", "room.scene.toml"])
    );
    assert_eq!(
        reasons(&cook_json(&folder, "why a.pack art/ring.glb#mesh")),
        json!([
            ["input", ["art/ring.glb", "art/ring.glb#mesh"]],
            [
                "input",
                ["both.scene.toml", "art/ring.glb", "art/ring.glb#mesh"]
            ],
            [
                "input",
                [
                    "level.scene.toml",
                    "room.scene.toml",
                    "art/ring.glb",
                    "art/ring.glb#mesh"
                ]
            ],
        ])
    );
    let text = cook(&folder, "why a.pack room.scene.toml").success();
    assert!(
        text.contains(r#""level.scene.toml" -> "room.scene.toml""#),
        "{text}"
    );
    cook(&folder, "why a.pack art/rign.glb").assert_exit(1, &["nearest", "art/ring.glb"]);

    build(&folder, "copy.png art/color.png -o mod.pack");
    let report = cook_json(&folder, "why a.pack art/color.png --mount mod.pack");
    assert_eq!(report["assets"][0]["pack"], "mod.pack");
    assert_eq!(report["assets"][0]["replaces"], json!(["base.pack"]));
    assert_eq!(report["same_bytes"], json!([["art/color.png", "copy.png"]]));
}

#[test]
fn why_explains_aliases_proxies_and_prefabs_that_nothing_places() {
    let mut contents = PackContents::default();
    let artefact = contents.embed(Prefab::default().write());
    for (name, kind, used) in [
        ("level", AssetKind::Scene, Some("old")),
        ("spare", AssetKind::Scene, Some("new")),
        ("new", AssetKind::Mesh, None),
        ("new?proxy", AssetKind::Proxy, None),
    ] {
        let record = AssetRecord {
            kind,
            label: String::new(),
            uses: Vec::from_iter(used.map(AssetId::of)),
            artefact,
        };
        contents.assets.insert(name.into(), record);
    }
    let alias = AssetRecord::alias(AssetId::of("new"));
    contents.assets.insert("old".into(), alias);
    contents.inputs.push(AssetId::of("level"));
    let mut bytes = Vec::new();
    contents
        .write(None, &mut |_| unreachable!("all is embedded"), &mut bytes)
        .unwrap();
    let folder = Folder::default();
    let report = cook_json(folder.write("a.pack", bytes), "why a.pack new");
    assert_eq!(report["users"], json!(["level", "spare"]));
    assert_eq!(
        reasons(&report),
        json!([
            ["input", ["level", "new"]],
            ["alias", ["old", "new"]],
            ["proxy", ["new", "new?proxy"]],
            ["prefab", ["spare", "new"]],
        ])
    );
}

#[test]
fn steps_are_labelled_with_the_names_of_their_assets() {
    let folder = project();
    let scene = "model = [{ source = 'art/ring.glb', body = 'static' }]
        probe_volume = [{ min = [0, 0, 0], max = [1, 1, 1] }]";
    folder.write("room.scene.toml", scene);
    build(
        &folder,
        "room.scene.toml -o a.pack --trace t.json --report r.html",
    );
    let summary = cook_json(&folder, "inspect a.pack");
    let mut cooked = rows(&summary["assets"]).to_vec();
    cooked.retain(|asset| asset["kind"] != "scene" && asset["kind"] != "material");
    let distinct = |list: &[Value], key: &str| -> BTreeSet<String> {
        let texts = list.iter().map(|row| row[key].as_str().unwrap());
        texts.map(String::from).collect()
    };
    let names = distinct(&cooked, "name");
    assert!(names.contains("art/ring.glb#shape"), "{names:?}");
    assert!(names.contains("art/ring.glb#mesh?proxy"), "{names:?}");
    assert_eq!(
        distinct(rows(&cook_json(&folder, "cache ls")), "step"),
        names
    );
    for file in ["t.json", "r.html"] {
        let text = String::from_utf8(folder.read(file)).unwrap();
        assert!(names.iter().all(|name| text.contains(name)), "{file}");
    }
    let shown = cook_json(&folder, "cache show art/ring.glb#mesh");
    assert_eq!(
        distinct(rows(&shown), "recipe"),
        ["mesh".into(), "proxy".into()].into()
    );

    folder.write("art/twin.glb", ring(1.0));
    build(&folder, "art -o a.pack");
    let shared = cook_json(&folder, "cache show art/twin.glb#mesh");
    assert_eq!(column(&shared, "step"), json!(["art/ring.glb#mesh"]));

    folder.write("art/bumps.png", "not an image");
    cook(&folder, "build ./art/../art/ring.glb -o b.pack").assert_exit(1, &["art/bumps.png: "]);
}
