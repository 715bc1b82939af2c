//! `--target`, `--release`, and the settings that make a pack smaller.

use cookhouse_cook::open_pack;
use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::{Folder, measure, shapes};
use serde_json::{Value, json};

use crate::support::{art, build_and_list, cold_pack, cook, cook_json, export};

fn textures(folder: &Folder, options: &str, key: &str) -> Value {
    build_and_list(folder, &format!("art/ring.glb {options}"), "textures", key)
}

#[test]
fn mobile_is_astc_and_shares_the_import_and_the_mesh_with_desktop() {
    let folder = art();
    let is_astc = |format: &Value| format.as_str().unwrap().starts_with("astc");
    let formats = textures(&folder, "", "format");
    assert!(!formats.as_array().unwrap().iter().any(is_astc));
    let report = cook_json(&folder, "build art/ring.glb -o b.pack --target mobile");
    // These are the ring's four textures.
    assert_eq!(report["cooked"], 4);
    let formats = textures(&folder, "--target mobile", "format");
    assert!(formats.as_array().unwrap().iter().all(is_astc), "{formats}");
}

#[test]
fn a_target_s_cap_never_raises_an_asset_s_own_and_an_override_passes_it() {
    let folder = art();
    let widths = |project: &str| {
        folder.write(
            "cookhouse.toml",
            format!("[target.handheld]\ntexture.max_size = 32\n{project}"),
        );
        textures(&folder, "--target handheld", "width")
    };
    assert_eq!(widths(""), json!([32, 32, 32, 32]));
    assert_eq!(textures(&folder, "", "width"), json!([128, 128, 128, 128]));
    let asset = "[[asset]]\npath = 'art/ring.glb'";
    assert_eq!(
        widths(&format!("{asset}\ncook.texture.max_size = 16")),
        json!([16, 16, 16, 16])
    );
    assert_eq!(
        widths(&format!("{asset}\ncook.texture.max_size = 64")),
        json!([32, 32, 32, 32])
    );
    let overridden = format!("{asset}\ntarget.handheld.texture.max_size = 64");
    assert_eq!(widths(&overridden), json!([64, 64, 64, 64]));
}

#[test]
fn an_unknown_target_is_refused_with_the_known_ones() {
    let folder = art();
    cook(&folder, "build art -o a.pack --target phone")
        .assert_exit(1, &["`phone`", "desktop, mobile"]);
    folder.write(
        "cookhouse.toml",
        "[[budget]]\ntarget = 'moblie'\ntriangles = 1",
    );
    cook(&folder, "build art -o a.pack").assert_exit(1, &["cookhouse.toml", "`moblie`"]);
}

#[test]
fn a_cap_on_triangles_leaves_a_closed_mesh_of_the_same_volume() {
    let folder = Folder::default();
    let rock = shapes::boulder(40);
    folder
        .write("rock.glb", glb(&rock, &[plain([1.0; 3], 0.0, 1.0)], &[]))
        .write(
            "cookhouse.toml",
            "[target.mobile]\nmesh.max_triangles = 5000",
        );
    cook(&folder, "build rock.glb -o a.pack --target mobile").success();
    let capped = export(&folder, "capped.glb", "");
    assert!((2500..=5000).contains(&capped.len()), "{}", capped.len());
    assert_eq!(measure::open_edges(&capped), 0);
    let ratio = measure::volume(&capped) / measure::volume(&measure::triangles(&rock));
    measure::assert_near(ratio, 1.0, 0.01);
}

#[test]
fn texture_coordinates_are_stored_only_if_something_can_read_them() {
    let folder = art();
    let bare = glb(&shapes::torus(30), &[plain([1.0; 3], 0.0, 1.0)], &[]);
    folder.write("bare.glb", bare).write(
        "painted.scene.toml",
        "[[model]]\nsource = 'bare.glb'\noverlays = [{ map = 'art/color.png' }]",
    );
    let uv_sets = |inputs: &str| {
        cook(&folder, &format!("build {inputs} -o a.pack")).success();
        let meshes = open_pack(&folder.path("a.pack")).unwrap().meshes().unwrap();
        meshes[0].0.format.uv_sets
    };
    assert_eq!(uv_sets("bare.glb"), 0);
    assert_eq!(uv_sets("bare.glb --set mesh.attributes=all"), 1);
    assert_eq!(uv_sets("painted.scene.toml"), 1);
    assert_eq!(uv_sets("art/ring.glb"), 1);
}

#[test]
fn colours_that_no_material_reads_are_stored_for_cloth() {
    let folder = Folder::default();
    let mut flag = shapes::square();
    flag.colors = vec![[1.0, 0.0, 0.0, 1.0]; flag.positions.len()];
    folder.write("flag.glb", glb(&flag, &[plain([1.0; 3], 0.0, 1.0)], &[]));
    for (keys, has_colors) in [
        ("", false),
        ("cloth = [{ reach = 0.1, weights = 'red' }]", true),
    ] {
        folder.write(
            "a.scene.toml",
            format!("[[model]]\nsource = 'flag.glb'\n{keys}"),
        );
        cook(
            &folder,
            "build a.scene.toml -o a.pack --set material.vertex_colors=ignore",
        )
        .success();
        let meshes = open_pack(&folder.path("a.pack")).unwrap().meshes().unwrap();
        assert_eq!(meshes[0].0.format.colors, has_colors);
    }
}

#[test]
fn release_is_smaller_and_every_target_is_the_same_at_any_worker_count() {
    let folder = art();
    let release = cold_pack(&folder, "art --release -j 1");
    assert!(release.len() < cold_pack(&folder, "art").len());
    assert!(release == cold_pack(&folder, "art --release -j 3"));
    let mobile = |jobs| cold_pack(&folder, &format!("art --target mobile -j {jobs}"));
    assert!(mobile(1) == mobile(3));
}
