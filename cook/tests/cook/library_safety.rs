//! Bases, placeholders and raw files neither lose the user's files nor ship foreign ones.

use std::os::unix::fs::symlink;

use cookhouse_cook::open_pack_file;
use cookhouse_fixtures::Folder;

use crate::support::cook;

const RAW_DATA: &str = "project.raw = ['data']";

#[test]
fn a_report_does_not_replace_a_source_of_a_base() {
    let folder = Folder::default();
    folder
        .write("cookhouse.toml", RAW_DATA)
        .write("data/items.json", "[1]")
        .write("data/level.csv", "2");
    cook(&folder, "build data/items.json -o base.pack").success();
    let build = "build data/level.csv -o level.pack --base base.pack";
    // The second round finds the output up to date.
    for _ in 0..2 {
        for option in ["--trace", "--depfile"] {
            cook(&folder, &format!("{build} {option} data/items.json"))
                .assert_exit(1, &["items.json", "a source"]);
            assert_eq!(folder.read("data/items.json"), b"[1]");
        }
        cook(&folder, &format!("{build} --depfile level.d")).success();
    }
}

#[test]
fn a_failed_build_does_not_replace_a_source_that_it_did_not_reach() {
    let folder = Folder::default();
    folder
        .write("cookhouse.toml", RAW_DATA)
        .write("data/items.json", "[1]");
    cook(&folder, "build data -o a.pack").success();
    folder.write("cookhouse.toml", "project.raw = [");
    cook(&folder, "build data -o a.pack --trace data/items.json")
        .assert_exit(1, &["items.json", "a source"]);
    assert_eq!(folder.read("data/items.json"), b"[1]");
}

#[test]
fn a_search_takes_no_raw_file_from_outside_the_project() {
    let folder = Folder::default();
    folder
        .write("private/diary.txt", "secret")
        .write("game/cookhouse.toml", RAW_DATA)
        .write("game/tables/items.csv", "1")
        .write("game/data/z.csv", "2");
    symlink("../tables/items.csv", folder.path("game/data/items.csv")).unwrap();
    cook(&folder, "build game/data -o a.pack").success();

    let link = folder.path("game/data/linked");
    for target in ["../../private/diary.txt", "../../private"] {
        symlink(target, &link).unwrap();
        cook(&folder, "build game/data -o a.pack")
            .assert_exit(1, &["linked", "outside the project"]);
        cook(&folder, "build game/data/linked -o b.pack").success();
        assert_eq!(
            open_pack_file(&folder.path("b.pack"))
                .unwrap()
                .inputs()
                .len(),
            1
        );
        std::fs::remove_file(&link).unwrap();
    }
}

#[test]
fn a_project_does_not_replace_the_common_pack_of_another() {
    let folder = Folder::default();
    for name in ["first", "second"] {
        let mut project = format!("{RAW_DATA}\n");
        for level in 1..=2 {
            project +=
                &format!("[[pack]]\noutput = '../out/{name}{level}.pack'\ninputs = ['data']\n");
        }
        folder
            .write(&format!("{name}/cookhouse.toml"), project)
            .write(&format!("{name}/data/{name}.csv"), name);
    }
    cook(&folder, "packs first").success();
    let common = folder.read("out/common.pack");
    cook(&folder, "packs second").assert_exit(1, &["common.pack", "does not declare"]);
    assert!(folder.read("out/common.pack") == common);

    folder.write("first/data/first.csv", "edited");
    cook(&folder, "packs first").success();
    assert!(folder.read("out/common.pack") != common);
}
