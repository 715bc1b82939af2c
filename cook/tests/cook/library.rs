//! Assets by name, and packs that build on other packs.

use std::collections::BTreeMap;

use cookhouse_cook::{open_library, open_mounted, open_pack, open_pack_file};
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{AssetId, AssetKind, Pack};

use crate::support::{art, cook, picture, ring, write_textured_triangle};

/// A project with `art/ring.glb` and its images.
fn project() -> Folder {
    let folder = art();
    folder.write("cookhouse.toml", "");
    folder
}

/// Builds `output`, and returns the content of each asset in its own table.
#[track_caller]
fn build(folder: &Folder, inputs: &str, output: &str) -> BTreeMap<String, ContentHash> {
    cook(folder, &format!("build {inputs} -o {output}")).success();
    let pack = open_pack_file(&folder.path(output)).unwrap();
    let assets = pack.assets();
    assets
        .map(|asset| (asset.name.into(), asset.artefact.hash))
        .collect()
}

/// The names of the assets that are new or changed in `after`.
fn changed<'a>(
    before: &BTreeMap<String, ContentHash>,
    after: &'a BTreeMap<String, ContentHash>,
) -> Vec<&'a str> {
    let differing = after
        .iter()
        .filter(|&(name, hash)| before.get(name) != Some(hash));
    differing.map(|(name, _)| name.as_str()).collect()
}

fn names_of_kind(folder: &Folder, pack: &str, kind: AssetKind) -> Vec<String> {
    let pack = open_pack_file(&folder.path(pack)).unwrap();
    let assets = pack.assets().filter(|asset| asset.kind == kind);
    assets.map(|asset| asset.name.into()).collect()
}

#[test]
fn names_are_paths_from_the_root_and_assets_list_what_they_use() {
    let folder = project();
    write_textured_triangle(&folder, "art/a/wall.obj", "albedo.png");
    write_textured_triangle(&folder, "art/b/wall.obj", "albedo.png");
    folder
        .write("art/a/albedo.png", picture(7))
        .write("art/b/albedo.png", picture(7));
    let assets = build(&folder, "art", "a.pack");
    assert_eq!(
        names_of_kind(&folder, "a.pack", AssetKind::Texture),
        [
            "art/a/albedo.png",
            "art/b/albedo.png",
            "art/bumps.png?normal",
            "art/color.png",
            "art/finish.png?blue",
            "art/finish.png?green",
        ]
    );

    let library = open_library(&folder.path("a.pack"), &[]).unwrap();
    let material = library.find("art/b/wall.obj#material/m").unwrap();
    assert_eq!(material.uses, [AssetId::of("art/b/albedo.png")]);
    assert!(
        library
            .find("art/b/wall.obj")
            .unwrap()
            .uses
            .contains(&material.id)
    );
    // Equal content is stored once and linked once, whatever it is called and whatever it uses.
    assert_eq!(
        assets["art/a/wall.obj#material/m"],
        assets["art/b/wall.obj#material/m"]
    );
    let pack = open_pack(&folder.path("a.pack")).unwrap();
    // The two walls share one material and one texture. The ring has one and four.
    assert_eq!(pack.manifest().scene.materials.len(), 2);
    assert_eq!(pack.manifest().textures.len(), 5);
}

#[test]
fn the_root_is_the_projects_folder_or_else_the_inputs_common_folder() {
    let folder = art();
    folder.write(
        "more/ring.glb",
        glb(&shapes::cube(), &[matte([1.0; 3])], &[]),
    );
    let models = |inputs: &str| {
        build(&folder, inputs, "a.pack");
        names_of_kind(&folder, "a.pack", AssetKind::Model)
    };
    assert_eq!(models("art"), ["ring.glb"]);
    assert_eq!(
        models("art more/ring.glb"),
        ["art/ring.glb", "more/ring.glb"]
    );
    folder.write(
        "more/main.scene.toml",
        "model = [{ source = '../art/ring.glb' }]",
    );
    assert_eq!(models("more/main.scene.toml"), ["../art/ring.glb"]);
    folder.write("cookhouse.toml", "");
    assert_eq!(models("more/../art/ring.glb"), ["art/ring.glb"]);

    // The pack holds no absolute path, so the temporary folder's name is nowhere in it.
    let bytes = folder.read("a.pack");
    let temporary = folder.path("art");
    let temporary = temporary
        .parent()
        .unwrap()
        .file_name()
        .unwrap()
        .as_encoded_bytes();
    assert!(
        !bytes
            .windows(temporary.len())
            .any(|window| window == temporary)
    );
}

#[test]
fn an_edit_changes_only_the_asset_that_was_edited() {
    let folder = project();
    let scene = |x: u32| format!("model = [{{ source = 'ring.glb', position = [{x}, 0, 0] }}]");
    folder.write("art/main.scene.toml", scene(0));
    let original = build(&folder, "art", "a.pack");

    folder.write("art/main.scene.toml", scene(1));
    let moved = build(&folder, "art", "a.pack");
    assert_eq!(changed(&original, &moved), ["art/main.scene.toml"]);

    folder.write("art/color.png", picture(9));
    let painted = build(&folder, "art", "a.pack");
    assert_eq!(changed(&moved, &painted), ["art/color.png"]);

    folder.write("art/a_first.glb", ring(0.5));
    let grown = build(&folder, "art", "a.pack");
    let added = changed(&painted, &grown);
    assert!(
        added.iter().all(|name| name.starts_with("art/a_first.glb")),
        "{added:?}"
    );
    assert_eq!(grown.len(), painted.len() + added.len());
}

#[test]
fn a_scenes_settings_qualify_only_the_names_that_they_affect() {
    let folder = project();
    folder.write(
        "main.scene.toml",
        "model = [{ source = 'art/ring.glb' }, { source = 'art/ring.glb', cook.texture.max_size = 32 }]",
    );
    let assets = build(&folder, "main.scene.toml", "a.pack");
    assert_eq!(
        names_of_kind(&folder, "a.pack", AssetKind::Model),
        ["art/ring.glb", "art/ring.glb?texture.max_size=32"]
    );
    assert_eq!(names_of_kind(&folder, "a.pack", AssetKind::Mesh).len(), 1);
    assert_ne!(
        assets["art/color.png"],
        assets["art/color.png?texture.max_size=32"]
    );
}

#[test]
fn a_level_holds_only_what_its_base_lacks_and_links_to_the_same_scene() {
    let folder = project();
    folder.write(
        "level.scene.toml",
        "model = [{ source = 'art/ring.glb', position = [1, 2, 3] }]",
    );
    build(&folder, "art", "base.pack");
    build(&folder, "level.scene.toml", "whole.pack");
    let level = build(&folder, "level.scene.toml --base base.pack", "level.pack");
    assert_eq!(Vec::from_iter(level.keys()), ["level.scene.toml"]);
    let whole = open_pack(&folder.path("whole.pack")).unwrap();
    let split = open_pack(&folder.path("level.pack")).unwrap();
    assert_eq!(split.manifest(), whole.manifest());
    assert_eq!(split.meshes().unwrap().len(), 1);

    // Elsewhere, or under another name, the base has to be mounted.
    std::fs::rename(folder.path("base.pack"), folder.path("art/renamed.pack")).unwrap();
    let error = open_pack(&folder.path("level.pack"))
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("level.pack") && error.contains("`base.pack`"),
        "{error}"
    );
    let mounted = open_mounted(
        &folder.path("level.pack"),
        &[folder.path("art/renamed.pack")],
    );
    assert_eq!(mounted.unwrap().manifest(), whole.manifest());

    // A base that has lost an asset is named, and so is the asset.
    build(&folder, "art/color.png", "base.pack");
    let error = open_pack(&folder.path("level.pack"))
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("`art/ring.glb`, which the base `base.pack` lacks"),
        "{error}"
    );
}

#[test]
fn a_changed_base_makes_its_level_stale_and_cannot_be_the_output() {
    let folder = project();
    folder.write("level.scene.toml", "model = [{ source = 'art/ring.glb' }]");
    build(&folder, "art", "base.pack");
    assert_eq!(
        build(&folder, "level.scene.toml --base base.pack", "level.pack").len(),
        1
    );
    build(&folder, "art/color.png", "base.pack");
    let level = build(&folder, "level.scene.toml --base base.pack", "level.pack");
    assert!(level.contains_key("art/ring.glb"));
    cook(
        &folder,
        "build level.scene.toml --base base.pack -o base.pack",
    )
    .assert_exit(1, &["base.pack"]);
}

#[test]
fn large_content_that_a_base_has_under_another_name_is_left_out() {
    let folder = project();
    let boulder = glb(&shapes::boulder(40), &[matte([1.0; 3])], &[]);
    folder
        .write("art/rock.glb", &boulder)
        .write("dlc/stone.glb", &boulder);
    build(&folder, "art/rock.glb", "base.pack");
    build(&folder, "dlc --base base.pack", "dlc.pack");
    let dlc = open_pack(&folder.path("dlc.pack")).unwrap();
    let (mesh, bytes) = dlc.meshes().unwrap().remove(0);
    assert!(!mesh.cut(&bytes, |_| true).unwrap().is_empty());
    assert!(folder.read("dlc.pack").len() * 10 < folder.read("base.pack").len());

    build(&folder, "art/ring.glb", "base.pack");
    let error = open_pack(&folder.path("dlc.pack"))
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("dlc/stone.glb#") && error.contains("cook it again"),
        "{error}"
    );
}

#[test]
fn a_later_pack_replaces_an_earlier_ones_assets_until_it_is_unmounted() {
    let folder = project();
    folder.write("level.scene.toml", "model = [{ source = 'art/ring.glb' }]");
    let base = build(&folder, "art", "base.pack");
    build(&folder, "level.scene.toml --base base.pack", "level.pack");
    folder.write("art/color.png", picture(9));
    let modded = build(&folder, "art --base base.pack", "mod.pack");
    assert_eq!(Vec::from_iter(modded.keys()), ["art/color.png"]);

    // The base goes first wherever it is listed.
    let mounts = ["mod.pack", "base.pack"].map(|name| folder.path(name));
    let mut library = open_library(&folder.path("level.pack"), &mounts).unwrap();
    let color_map = |library: &_| {
        let pack = Pack::link_named(library, "level.scene.toml").unwrap();
        pack.manifest().textures[0].artefact.hash
    };
    assert_eq!(color_map(&library), modded["art/color.png"]);
    assert!(library.unmount(&folder.path("mod.pack")));
    assert_eq!(color_map(&library), base["art/color.png"]);
}

#[test]
fn scenes_that_place_each_other_across_packs_are_refused() {
    let folder = project();
    folder.write("a.scene.toml", "model = [{ source = 'b.scene.toml' }]");
    folder.write("b.scene.toml", "");
    build(&folder, "a.scene.toml", "base.pack");
    folder.write("b.scene.toml", "model = [{ source = 'a.scene.toml' }]");
    folder.write("a.scene.toml", "");
    // Without its own `a`, the mod's `b` places the base's.
    build(&folder, "a.scene.toml", "empty.pack");
    build(&folder, "b.scene.toml --base empty.pack", "mod.pack");
    std::fs::remove_file(folder.path("empty.pack")).unwrap();
    let error = open_mounted(&folder.path("base.pack"), &[folder.path("mod.pack")]);
    let error = error.err().unwrap().to_string();
    assert!(
        error.contains("a.scene.toml -> b.scene.toml -> a.scene.toml"),
        "{error}"
    );
}

#[test]
fn one_scene_or_model_links_alone_and_an_unknown_name_gets_the_nearest() {
    let folder = project();
    for (name, count) in [("one", 1), ("two", 2)] {
        folder.write(
            &format!("{name}.scene.toml"),
            "[[model]]\nsource = 'art/ring.glb'\n".repeat(count),
        );
    }
    build(&folder, "one.scene.toml two.scene.toml", "a.pack");
    let library = open_library(&folder.path("a.pack"), &[]).unwrap();
    let mesh_count = |pack: Pack| {
        pack.manifest()
            .scene
            .nodes
            .iter()
            .flat_map(|node| &node.mesh)
            .count()
    };
    // By default both inputs are linked, with one ring and two.
    assert_eq!(mesh_count(open_pack(&folder.path("a.pack")).unwrap()), 3);
    assert_eq!(
        mesh_count(Pack::link_named(&library, "two.scene.toml").unwrap()),
        2
    );
    assert_eq!(
        mesh_count(Pack::link_named(&library, "art/ring.glb").unwrap()),
        1
    );
    assert_eq!(
        library.resolve("art/bumps.png").unwrap().name,
        "art/bumps.png?normal"
    );
    for (name, words) in [
        ("art/rign.glb", "the nearest is `art/ring.glb`"),
        ("art/color.png", "is a texture"),
    ] {
        let error = Pack::link_named(&library, name).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn garbage_collection_keeps_the_objects_of_a_cooked_file_whose_base_is_gone() {
    let folder = project();
    build(&folder, "art/color.png", "base.pack");
    build(&folder, "art --base base.pack", "level.cooked");
    std::fs::rename(folder.path("base.pack"), folder.path("away.pack")).unwrap();
    cook(&folder, "cache gc --max-size 0").success();
    let level = open_mounted(&folder.path("level.cooked"), &[folder.path("away.pack")]).unwrap();
    assert_eq!(level.meshes().unwrap().len(), 1);
}
