//! `[project] exclude`: paths that the search of a folder skips.

use cookhouse_cook::open_pack_file;
use cookhouse_fixtures::Folder;
use cookhouse_formats::pack::AssetKind;
use serde_json::json;

use crate::support::{cook, cook_json, picture, write_textured_triangle};

fn project() -> Folder {
    let folder = Folder::default();
    folder
        .write(
            "cookhouse.toml",
            "project.exclude = ['art/wip', '**/*_old.*']",
        )
        .write("art/wip/paint.png", picture(1))
        .write("art/wip/deep/notes.txt", "")
        .write("art/Crate_OLD.glb", "broken")
        .write("art/crate_old.blend", "");
    write_textured_triangle(&folder, "art/crate.obj", "wip/paint.png");
    write_textured_triangle(&folder, "art/wip/barrel.obj", "paint.png");
    folder
}

/// Builds the inputs, and returns the names of the pack's models and textures.
#[track_caller]
fn cooked_files(folder: &Folder, inputs: &str) -> Vec<String> {
    cook(folder, &format!("build {inputs} -o out/a.pack")).success();
    let pack = open_pack_file(&folder.path("out/a.pack")).unwrap();
    pack.assets()
        .filter(|asset| matches!(asset.kind, AssetKind::Model | AssetKind::Texture))
        .map(|asset| asset.name.to_owned())
        .collect()
}

#[test]
fn excluded_files_are_cooked_only_if_they_are_referenced_or_named() {
    let folder = project();
    let report = cook_json(&folder, "build art -o out/a.pack");
    assert_eq!(report["warnings"], json!([]));
    assert_eq!(
        cooked_files(&folder, "art"),
        ["art/crate.obj", "art/wip/paint.png"]
    );

    let everything = ["art/crate.obj", "art/wip/barrel.obj", "art/wip/paint.png"];
    assert_eq!(cooked_files(&folder, "art art/wip/barrel.obj"), everything);
    assert_eq!(cooked_files(&folder, "art art/wip"), everything);
    folder.write(
        "art/a.scene.toml",
        "model = [{ source = 'wip/barrel.obj' }]",
    );
    assert_eq!(cooked_files(&folder, "art"), everything);
}

#[test]
fn excluded_files_cause_no_rebuild_until_the_pattern_is_removed() {
    let folder = project();
    let build = || cook_json(&folder, "build art -o out/a.pack --depfile out/a.d");
    build();
    let depfile = String::from_utf8(folder.read("out/a.d")).unwrap();
    assert!(depfile.contains("art/wip/paint.png") && depfile.contains("cookhouse.toml"));
    assert!(
        !depfile.contains("deep") && !depfile.contains("barrel"),
        "{depfile}"
    );

    folder.write("art/wip/deep/new.png", picture(2));
    folder.write("art/wall_old.png", picture(3));
    assert_eq!(build()["up_to_date"], true);
    folder.write("cookhouse.toml", "project.exclude = ['**/*_old.*']");
    assert_eq!(build()["up_to_date"], false);
    assert!(cooked_files(&folder, "art").contains(&"art/wip/deep/new.png".into()));
}

#[test]
fn only_the_roots_patterns_count_and_bad_ones_give_their_lines() {
    let folder = project();
    folder.write("art/kit/cookhouse.toml", "project.exclude = ['**']");
    folder.write("art/kit/wall.png", picture(2));
    assert!(cooked_files(&folder, "art").contains(&"art/kit/wall.png".into()));
    for (keys, status, words) in [
        (
            "exclude = ['../art']",
            1,
            "line 2: `exclude` must lie below",
        ),
        ("raw = ['art/[a']", 1, "line 2"),
        (
            "raw = ['*.csv']",
            0,
            "line 2: `*.csv` matches nothing [unmatched-glob]",
        ),
    ] {
        folder.write("cookhouse.toml", format!("[project]\n{keys}"));
        cook(&folder, "build art/crate.obj -o out/a.pack")
            .assert_exit(status, &[&format!("cookhouse.toml: {words}")]);
    }
}
