//! `[[budget]]`, and the JSON report and the trace that say where a build's bytes and time went.

use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::{Folder, shapes};
use serde_json::{Value, json};

use crate::support::{RING_STEPS, art, column, cook};

/// The ring has 3,600 triangles and textures of 128 by 64, and the cube has 12 triangles.
fn project(budgets: &str) -> Folder {
    let folder = art();
    let cube = glb(&shapes::cube(), &[plain([1.0; 3], 0.0, 1.0)], &[]);
    folder
        .write("art/cube.glb", cube)
        .write("cookhouse.toml", budgets);
    folder
}

fn read_json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

#[test]
fn a_broken_budget_names_the_asset_its_figure_and_its_parts_and_writes_no_pack() {
    let folder = project("[[budget]]\npath = 'art/*.glb'\ntriangles = 3599");
    let run = cook(&folder, "build art -o a.pack");
    run.assert_exit(
        1,
        &[
            "art/ring.glb",
            "`triangles` is 3600",
            "3599",
            "line 1",
            "ring.glb#",
        ],
    );
    assert!(!run.stderr.contains("cube"));
    assert!(!folder.path("a.pack").exists());

    folder.write(
        "cookhouse.toml",
        "[[budget]]\ntriangles = 3600\ntexture_size = 128",
    );
    cook(&folder, "build art -o a.pack").success();
    // A warm build is checked too.
    folder.write("cookhouse.toml", "[[budget]]\ntexture_size = 127");
    cook(&folder, "build art -o a.pack").assert_exit(1, &["`texture_size` is 128", "color.png"]);
}

#[test]
fn a_sum_counts_a_folder_together_and_a_scene_counts_each_placement() {
    let folder = project(
        "[[budget]]\npath = 'art'\nsum = true\ntriangles = 9999\n\
         [[budget]]\npath = 'a.scene.toml'\ntriangles = 9999",
    );
    folder.write(
        "a.scene.toml",
        "model = [{ source = 'art/ring.glb' }, { source = 'art/cube.glb', scatter = { count = 10, size = [9, 0, 9] } }]",
    );
    cook(&folder, "build a.scene.toml -o a.pack --report a.json").success();
    let budgets = &read_json(&folder, "a.json")["budgets"];
    assert_eq!(column(budgets, "value"), json!([3612, 3720]));
}

#[test]
fn bytes_on_disk_and_resident_bytes_are_those_of_the_artefacts() {
    let folder = art();
    folder.write(
        "cookhouse.toml",
        "[[budget]]\ndisk_bytes = '1 MB'\nresident_bytes = '1 MiB'",
    );
    cook(&folder, "build art/color.png -o a.pack --report a.json").success();
    let report = read_json(&folder, "a.json");
    // BC7 has 16 bytes for each block of 4 by 4, and the mips run from 128 by 64 to 1 by 1.
    let resident = 16 * (512 + 128 + 32 + 8 + 2 + 1 + 1 + 1);
    let stored = &report["assets"][0]["bytes"];
    assert_eq!(
        column(&report["budgets"], "value"),
        json!([stored, resident])
    );
    assert_eq!(
        column(&report["budgets"], "limit"),
        json!([1_000_000, 1 << 20])
    );
}

#[test]
fn the_sum_of_all_bytes_on_disk_is_the_size_of_the_pack() {
    let folder = project("[[budget]]\nsum = true\ndisk_bytes = '1 MB'");
    cook(&folder, "build art -o a.pack --report a.json").success();
    let report = read_json(&folder, "a.json");
    assert_eq!(report["budgets"][0]["value"], folder.read("a.pack").len());
}

#[test]
fn a_budget_for_one_target_binds_no_other() {
    let folder = project("[[budget]]\ntarget = 'mobile'\ntriangles = 100");
    cook(&folder, "build art -o a.pack").success();
    cook(&folder, "build art -o a.pack --target mobile").assert_exit(1, &["art/ring.glb"]);
}

#[test]
fn a_budget_that_cannot_be_read_is_refused_at_its_line() {
    for (entry, why) in [
        ("disk_bytes = '3 furlongs'", "3 furlongs"),
        ("path = 'art'", "a budget needs"),
    ] {
        let folder = project(&format!("\n[[budget]]\n{entry}"));
        cook(&folder, "build art -o a.pack").assert_exit(1, &["cookhouse.toml", "line 2", why]);
    }
}

#[test]
fn the_json_report_lists_each_step_and_the_trace_sums_up_the_load() {
    let folder = art();
    cook(
        &folder,
        "build art/ring.glb -o a.pack --report a.json --trace t.json -j 1",
    )
    .success();
    let origins = column(&read_json(&folder, "a.json")["steps"], "origin");
    assert_eq!(origins, json!(vec!["cooked"; RING_STEPS as usize]));

    let trace = read_json(&folder, "t.json");
    let load = |key: &str| trace["otherData"][key].as_f64().unwrap();
    assert!(load("cpu_seconds") > 0.0 && load("serial_seconds") <= load("seconds") + 1e-9);
    let names = column(&trace["traceEvents"], "name");
    assert!(names.as_array().unwrap().contains(&json!("busy cores")));
}
