//! The cook refuses scenes that exceed the player's capacity.

use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::{Folder, Mesh, Run, shapes};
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

/// Cooks `a.scene.toml` for a GPU whose buffers hold 1 MiB, so that small scenes reach the limits.
fn cook_for_small_buffers(folder: &Folder, models: &str) -> Run {
    folder.write("a.scene.toml", format!("model = [{models}]"));
    cook(
        folder,
        "build a.scene.toml -o a.pack --set limits.buffer_mb=1",
    )
}

/// An entry of a scene's `model` list that places `count` copies of `source`.
fn copies(source: &str, count: u32) -> String {
    format!("{{ source = '{source}', scatter = {{ count = {count}, size = [9, 0, 9] }} }},")
}

/// A flat grid with this many vertices along its sides. It has no texture coordinates, so that its
/// pages are small.
fn grid(columns: u32, rows: u32) -> Mesh {
    Mesh {
        uvs: Default::default(),
        ..shapes::sheet(columns - 1, rows - 1, |uv| uv.extend(0.0))
    }
}

/// A GLB of `mesh` with `morphs` morph targets, each of which moves every vertex.
fn morphing(mesh: &Mesh, morphs: usize) -> Vec<u8> {
    let mut file = Glb::of(mesh, &[matte([1.0; 3])], &[]);
    let vertices = mesh.positions.len();
    let offsets = file.floats(&[0.0, 0.0, 0.1].repeat(vertices), "VEC3", vertices);
    file.document["meshes"][0]["primitives"][0]["targets"] =
        vec![json!({ "POSITION": offsets }); morphs].into();
    file.bytes()
}

#[test]
fn each_material_of_each_copy_counts_as_a_part() {
    // The mesh has 16 stripes, each a part with its own material.
    let stripes = shapes::split_into_parts(grid(17, 2), |point| (point.x * 16.0) as u32);
    let materials: Vec<_> = (0..16)
        .map(|stripe| matte([stripe as f32 / 16.0; 3]))
        .collect();
    let folder = Folder::default();
    folder.write("stripes.glb", glb(&stripes, &materials, &[]));
    folder.write("cube.glb", glb(&shapes::cube(), &materials[..1], &[]));

    // A MiB holds 65,536 parts.
    let full = copies("stripes.glb", 4096);
    cook_for_small_buffers(&folder, &full).success();
    cook_for_small_buffers(&folder, &(full + &copies("cube.glb", 1)))
        .assert_exit(1, &["a.scene.toml", "65,537 materials on placed meshes"]);
}

#[test]
fn the_vertices_and_morphs_of_a_mesh_count_once_however_often_it_is_placed() {
    let folder = Folder::default();
    let cook_two_copies = |mesh: Mesh, morphs| {
        folder.write("mesh.glb", morphing(&mesh, morphs));
        cook_for_small_buffers(&folder, &copies("mesh.glb", 2))
    };
    // A MiB holds 16,384 vertices, or 32,768 offsets. The first mesh reaches both limits.
    // The large grids are narrow, so that their triangles stay within the other limits.
    cook_two_copies(grid(4096, 4), 2).success();
    cook_two_copies(grid(3277, 5), 1).assert_exit(
        1,
        &["a.scene.toml", "16,385 vertices in meshes that deform"],
    );
    cook_two_copies(grid(11, 9), 331)
        .assert_exit(1, &["a.scene.toml", "32,769 vertices in morphs"]);
}

#[test]
fn each_copy_of_a_mesh_that_deforms_counts_its_joints_and_coarsest_vertices() {
    let folder = Folder::default();
    folder.write("square.glb", morphing(&grid(2, 2), 1));
    // A MiB holds 6,553 joints, and a mesh without a skin takes one.
    cook_for_small_buffers(&folder, &copies("square.glb", 6553)).success();
    cook_for_small_buffers(&folder, &copies("square.glb", 6554))
        .assert_exit(1, &["a.scene.toml", "6,554 joints to pose at once"]);

    // A MiB holds 32,768 posed vertices. The cube has 36, and is too small to be simplified.
    folder.write("cube.glb", morphing(&shapes::cube(), 1));
    let cubes = copies("cube.glb", 910);
    cook_for_small_buffers(&folder, &(cubes.clone() + &copies("square.glb", 2))).success();
    cook_for_small_buffers(&folder, &(cubes + &copies("square.glb", 3)))
        .assert_exit(1, &["a.scene.toml", "32,772 vertices to pose at once"]);
}
