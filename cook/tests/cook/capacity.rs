//! The cook refuses scenes that exceed the player's capacity.

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use serde_json::json;

use crate::support::cook;

/// A folder with `row.glb`, which has 64 meshes, the first of them named `first`.
fn folder_with_row() -> Folder {
    let mut row = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    let node = |index: u32| json!({ "name": if index == 0 { "first" } else { "later" }, "mesh": 0, "translation": [index, 0, 0] });
    row.document["nodes"] = (0..64).map(node).collect();
    row.document["scenes"][0]["nodes"] = (0..64).collect();
    let folder = Folder::default();
    folder.write("row.glb", row.bytes());
    folder
}

/// A scene file that scatters `count` copies of `row.glb`. `keys` are added to its model.
fn scene_of_rows(count: u32, keys: &str) -> String {
    format!(
        "model = [{{ source = 'row.glb', scatter = {{ count = {count}, size = [9, 0, 9] }} {keys} }}]"
    )
}

#[test]
fn too_many_instances_are_refused_with_the_count_and_the_limit() {
    let folder = folder_with_row();
    folder.write("a.scene.toml", scene_of_rows(20_000, ""));
    let words = [
        "a.scene.toml",
        "1,280,000 placed meshes",
        "takes 1,048,576",
        "limits.buffer_mb",
    ];
    cook(&folder, "build a.scene.toml -o a.pack").assert_exit(1, &words);
    assert!(!folder.path("a.pack").exists());
}

#[test]
fn capacity_limits_are_exact_and_scale_with_the_buffer_size() {
    let folder = folder_with_row();
    let status = |scene: &str, megabytes: u32| {
        folder.write("a.scene.toml", scene);
        cook(
            &folder,
            &format!("build a.scene.toml -o a.pack --set limits.buffer_mb={megabytes}"),
        )
        .status
    };
    // A MiB holds 8,192 instances, which is 128 rows.
    assert_eq!(
        [
            status(&scene_of_rows(128, ""), 1),
            status(&scene_of_rows(129, ""), 1),
            status(&scene_of_rows(129, ""), 2)
        ],
        [0, 1, 0].map(Some)
    );
    assert_eq!(
        status(&scene_of_rows(130, ", hide = ['first']"), 1),
        Some(0)
    );

    let terrain = "[terrain]\ngenerator = {}\nruntime = true\n[[terrain.scatter]]\nsources = ['row.glb']\nspacing = 50\ndistance = 50";
    assert_eq!([status(terrain, 1), status(terrain, 128)], [1, 0].map(Some));

    // A MiB holds 2,730 froxel entries, of which 128 are reserved.
    let scene_of_interiors = |count| {
        scene_of_rows(1, "") + &"\n[[interior]]\nmin = [0, 0, 0]\nmax = [1, 1, 1]".repeat(count)
    };
    assert_eq!(
        [
            status(&scene_of_interiors(2602), 1),
            status(&scene_of_interiors(2603), 1)
        ],
        [0, 1].map(Some)
    );
}
