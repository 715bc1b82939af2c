//! Tests of `cook build` with valid and invalid inputs.

use cookhouse_cook::{BuildOptions, build, open_pack};
use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::scene::Environment;
use serde_json::{Value, json};

use crate::support::{RING_STEPS, art, build_scene, column, cook, cook_json};

#[test]
fn each_texture_takes_its_format_from_its_slot_and_has_every_mip() {
    let folder = art();
    cook(&folder, "build art -o out.pack --set collision.shape=none").success();
    let pack = cook_json(&folder, "inspect out.pack");
    assert_eq!(
        column(&pack["textures"], "format"),
        json!(["bc7_srgb", "bc5", "bc4", "bc4"])
    );
    assert_eq!(column(&pack["textures"], "mips"), json!([8, 8, 8, 8]));
    assert_eq!(
        (column(&pack["meshes"], "triangles"), &pack["shapes"]),
        (json!([3600]), &json!([]))
    );
    assert!(
        cook(&folder, "inspect out.pack")
            .success()
            .contains("128x64")
    );
}

#[test]
fn an_image_on_its_own_takes_its_role_from_the_setting() {
    let folder = art();
    for (role, format) in [
        ("auto", "bc7_srgb"),
        ("color", "bc7_srgb"),
        ("normal", "bc5"),
        ("mask", "bc4"),
        ("hdr", "bc6h"),
    ] {
        cook(
            &folder,
            &format!("build art/color.png -o out.pack --set texture.role={role}"),
        )
        .success();
        assert_eq!(
            cook_json(&folder, "inspect out.pack")["textures"][0]["format"],
            format
        );
    }
}

#[test]
fn the_studio_environment_is_added_only_without_a_scene_file() {
    let folder = art();
    folder.write(
        "two.scene.toml",
        "model = [{ source = 'art/ring.glb' }, { source = 'art/ring.glb' }]",
    );
    assert_eq!(
        build_scene(&folder, "art/ring.glb").environment,
        Environment::Studio
    );
    assert_eq!(
        build_scene(&folder, "two.scene.toml").environment,
        Environment::None
    );
    let pack = cook_json(&folder, "inspect out.pack");
    assert_eq!(
        (&pack["instances"], column(&pack["meshes"], "triangles")),
        (&json!(2), json!([3600]))
    );
}

#[test]
fn the_command_line_overrides_a_scenes_cook_settings() {
    let folder = art();
    folder.write(
        "a.scene.toml",
        "model = [{ source = 'art/ring.glb' }]\ncook.mesh.normal_bits = 6",
    );
    let normal_bits = |options: &str| {
        build_scene(&folder, &format!("a.scene.toml {options}"));
        let pack = open_pack(&folder.path("out.pack")).unwrap();
        let (mesh, _) = pack.meshes().unwrap().remove(0);
        mesh.format.normal_bits
    };
    assert_eq!(
        [normal_bits(""), normal_bits("--set mesh.normal_bits=12")],
        [6, 12]
    );
}

#[test]
fn a_corrupt_source_fails_the_build_and_keeps_the_old_output() {
    let folder = art();
    folder
        .write("art/broken.glb", &folder.read("art/ring.glb")[..500])
        .write("out.pack", "the last good build");
    let run = cook(&folder, "build art -o out.pack --json");
    run.assert_exit(1, &["broken.glb"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(
        (
            report["failed"].as_array().unwrap().len(),
            &report["cooked"]
        ),
        (1, &json!(RING_STEPS))
    );
    assert_eq!(folder.read("out.pack"), b"the last good build");
    assert_eq!(
        cook_json(&folder, "build art/ring.glb -o out.pack")["cooked"],
        0
    );
}

#[test]
fn a_missing_texture_and_a_model_without_triangles_warn_on_every_build() {
    let folder = art();
    std::fs::remove_file(folder.path("art/color.png")).unwrap();
    folder.write("art/empty.obj", "v 0 0 0\n");
    for _ in 0..2 {
        cook(&folder, "build art -o out.pack")
            .assert_exit(0, &["`color.png` is missing", "no triangles"]);
    }
    assert_eq!(
        build_scene(&folder, "art/ring.glb").materials[0].base_color,
        [1.0, 0.0, 1.0, 1.0]
    );
}

#[test]
fn a_strict_build_fails_on_a_warning_even_from_the_cache() {
    let folder = art();
    cook(&folder, "build art -o clean.pack --strict").success();
    folder.write(
        "art/wire.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\n",
    );
    for _ in 0..2 {
        cook(&folder, "build art -o out.pack --strict")
            .assert_exit(1, &["wire.obj", "lines", "strict"]);
    }
    assert!(!folder.path("out.pack").exists());
}

#[test]
fn a_material_variant_is_chosen_by_name() {
    let mut file = Glb::of(
        &shapes::square(),
        &[matte([1.0, 0.0, 0.0]), matte([0.0, 0.0, 1.0])],
        &[],
    );
    file.document["extensions"]["KHR_materials_variants"] =
        json!({ "variants": [{ "name": "navy" }] });
    file.document["meshes"][0]["primitives"][0]["extensions"]["KHR_materials_variants"] =
        json!({ "mappings": [{ "material": 1, "variants": [0] }] });
    let folder = art();
    folder.write("shoe.glb", file.bytes());
    for (inputs, blue) in [
        ("shoe.glb", 0.0),
        ("shoe.glb --set material.variant=navy", 1.0),
    ] {
        let scene = build_scene(&folder, inputs);
        let instance = scene
            .nodes
            .iter()
            .find_map(|node| node.mesh.as_ref())
            .unwrap();
        assert_eq!(
            scene.materials[instance.materials[0] as usize].base_color[2],
            blue
        );
    }
    cook(
        &folder,
        "build shoe.glb -o out.pack --set material.variant=red",
    )
    .assert_exit(0, &["`red`", "navy"]);
}

#[test]
fn failures_exit_with_1_and_wrong_usage_with_2() {
    let folder = art();
    folder
        .write("typo.scene.toml", "\n[[model]]\nsorce = 'x'")
        .write("lost.scene.toml", "[[model]]\nsource = 'x.glb'");
    for (arguments, status, words) in [
        (
            "build absent.glb -o out.pack",
            1,
            ["absent.glb", "No such file"],
        ),
        (
            "build typo.scene.toml -o out.pack",
            1,
            ["typo.scene.toml: line 3", "`source`"],
        ),
        (
            "build lost.scene.toml -o out.pack",
            1,
            ["lost.scene.toml: line 2", "x.glb"],
        ),
        (
            "inspect art/ring.glb",
            1,
            ["ring.glb", "not a Cookhouse pack"],
        ),
        ("build art -o out.zip", 2, [".pack", ".cooked"]),
        (
            "build art -o out.pack --set texture.rol=mask",
            2,
            ["unknown setting", "`texture.role`"],
        ),
        (
            "export out.pack -o out.glb --error 1 --triangles 5",
            2,
            ["--error", "--triangles"],
        ),
    ] {
        cook(&folder, arguments).assert_exit(status, &words);
    }
    assert!(!folder.path("out.pack").exists());
}

#[test]
fn progress_counts_every_step_and_is_not_printed_to_a_pipe() {
    let folder = art();
    let options = BuildOptions::new(
        vec![folder.path("art")],
        folder.path("out.pack"),
        folder.path("cache"),
    );
    let mut updates = Vec::new();
    build(&options, |progress| {
        updates.push((progress.done, progress.total))
    })
    .unwrap();
    assert!(
        updates
            .iter()
            .enumerate()
            .all(|(index, &(done, total))| done == index && done < total)
    );
    assert!(updates.len() as u64 >= RING_STEPS);
    assert!(updates.last() == Some(&(updates.len() - 1, updates.len())));
    assert_eq!(cook(&folder, "build art -o out.pack").stderr, "");
}

#[test]
fn an_occluder_with_too_many_triangles_is_refused_at_its_line() {
    let folder = Folder::default();
    folder.write("rock.glb", glb(&shapes::boulder(30), &[json!({})], &[]));
    folder.write("a.scene.toml", "[[occluder]]\nsource = 'rock.glb'");
    cook(&folder, "build a.scene.toml -o a.pack")
        .assert_exit(1, &["a.scene.toml: line 2", "10800 triangles"]);
}
