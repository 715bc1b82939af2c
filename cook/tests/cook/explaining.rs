//! `cook explain` and `--dry-run`.

use cookhouse_fixtures::Folder;

use crate::support::{RING_STEPS, art, cook, cook_json, files, picture};

/// The project file makes each asset's name start with `art/`.
fn project() -> Folder {
    let folder = art();
    folder.write("cookhouse.toml", "");
    folder
}

/// Returns each pending step with its first reason, and asserts that a build then runs exactly that many.
#[track_caller]
fn explain_and_build(folder: &Folder, arguments: &str) -> Vec<String> {
    let pending = cook_json(folder, &format!("explain {arguments} -o a.pack"))["pending"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(
        cook_json(folder, &format!("build {arguments} -o a.pack"))["cooked"],
        pending.len()
    );
    pending
        .iter()
        .map(|step| {
            format!(
                "{}: {}",
                step["step"].as_str().unwrap(),
                step["reasons"][0].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_dry_run_lists_every_step_and_writes_nothing() {
    let folder = project();
    let listed = cook(&folder, "build art -o a.pack --dry-run").success();
    assert!(listed.lines().count() as u64 == RING_STEPS + 1, "{listed}");
    assert!(listed.contains("art/bumps.png?normal\n"), "{listed}");
    assert!(!folder.path("a.pack").exists());
    assert!(!folder.path(".cookhouse").exists());
}

#[test]
fn explain_compares_each_use_of_an_image_with_the_same_use() {
    let folder = project();
    explain_and_build(&folder, "art");
    let lines = explain_and_build(&folder, "art --set texture.max_size=4");
    let reason = "its settings changed from `max_size: 16384` to `max_size: 4`";
    assert_eq!(
        lines
            .iter()
            .filter(|line| line.contains("finish"))
            .collect::<Vec<_>>(),
        ["blue", "green"]
            .map(|channel| format!("art/finish.png?{channel}: {reason}"))
            .each_ref()
    );
}

#[test]
fn each_step_that_would_run_says_why() {
    let folder = project();
    assert!(
        explain_and_build(&folder, "art")
            .iter()
            .all(|line| line.ends_with("have not been built into this output"))
    );
    assert_eq!(explain_and_build(&folder, "art"), [""; 0]);
    folder.write("art/color.png", picture(9));
    assert_eq!(
        explain_and_build(&folder, "art"),
        ["art/color.png: its input `image` changed"]
    );
    folder.write("art/new.png", picture(4));
    assert_eq!(
        explain_and_build(&folder, "art"),
        ["art/new.png: it is new since the last build"]
    );
    let settings = "art --set mesh.position_bits=10";
    let wanted = [
        "art/ring.glb: it is unchanged, but other steps need the data in its file",
        "art/ring.glb#mesh: its settings changed from `position_bits: 16` to `position_bits: 10`",
    ];
    assert_eq!(explain_and_build(&folder, settings), wanted);

    let object = cook_json(&folder, "cache show art/new.png")[0]["object"]
        .as_str()
        .unwrap()[2..]
        .to_owned();
    let file = files(&folder, ".cookhouse/v1/objects")
        .into_iter()
        .find(|file| file.ends_with(&object))
        .unwrap();
    std::fs::remove_file(file).unwrap();
    std::fs::remove_file(folder.path("a.pack")).unwrap();
    assert_eq!(
        explain_and_build(&folder, settings),
        ["art/new.png: it is unchanged, but its result was collected or damaged"]
    );
}

#[test]
fn explain_lists_new_side_files_and_shapes_of_changed_meshes() {
    let folder = Folder::default();
    let arguments = "a.obj --set collision.shape=mesh";
    let model =
        |top: u32| format!("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 {top} 0\nusemtl paint\nf 1 2 3\n");
    folder.write("a.obj", model(1));
    explain_and_build(&folder, arguments);
    folder.write("a.mtl", "newmtl paint");
    assert_eq!(
        explain_and_build(&folder, arguments),
        ["a.obj: its input `a.mtl` has appeared"]
    );
    let lines = explain_and_build(folder.write("a.obj", model(2)), arguments);
    assert!(lines[0] == "a.obj: its input `model` changed", "{lines:?}");
    assert!(
        lines[2].starts_with("a.obj#shape: what it is made from"),
        "{lines:?}"
    );
}
