//! No output replaces a file that the user made.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};

use crate::support::{cook, cook_json, picture, write_textured_triangle};

/// `a.pack`, from a scene that places `crate.obj`, whose `crate.mtl` references `wall.png`.
fn cooked_crate() -> Folder {
    let folder = Folder::default();
    write_textured_triangle(&folder, "crate.obj", "wall.png");
    folder
        .write("wall.png", picture(1))
        .write("a.scene.toml", "model = [{ source = 'crate.obj' }]");
    cook(&folder, "build a.scene.toml -o a.pack").success();
    folder
}

/// Asserts that the command refuses to run and leaves `protected_file` as it was.
#[track_caller]
fn assert_refuses_to_overwrite(folder: &Folder, protected_file: &str, arguments: &str) {
    let before = folder.read(protected_file);
    cook(folder, arguments).assert_exit(1, &["would replace"]);
    assert!(folder.read(protected_file) == before, "{arguments}");
}

#[test]
fn export_never_overwrites_an_aliased_edited_or_renamed_source() {
    let folder = cooked_crate();
    symlink("crate.obj", folder.path("alias.obj")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    fs::hard_link(folder.path("crate.obj"), folder.path("twin.obj")).unwrap();
    let absolute = folder.path("crate.obj").display().to_string();
    for spelling in [
        "crate.obj",
        "./crate.obj",
        "new/../crate.obj",
        "here/crate.obj",
        "alias.obj",
        "twin.obj",
        &absolute,
    ] {
        assert_refuses_to_overwrite(
            &folder,
            "crate.obj",
            &format!("export a.pack -o {spelling}"),
        );
    }
    assert_refuses_to_overwrite(&folder, "wall.png", "export a.pack -o wall.png");

    folder.write("wall.png", picture(2));
    assert_refuses_to_overwrite(&folder, "wall.png", "export a.pack -o wall.png");
    fs::rename(folder.path("crate.obj"), folder.path("box.obj")).unwrap();
    assert_refuses_to_overwrite(&folder, "box.obj", "export a.pack -o box.obj");
}

#[test]
fn export_never_overwrites_its_pack_or_cache_objects() {
    let folder = cooked_crate();
    symlink("a.pack", folder.path("pack.glb")).unwrap();
    assert_refuses_to_overwrite(&folder, "a.pack", "export a.pack -o pack.glb");

    cook(&folder, "build a.scene.toml -o a.cooked").success();
    let object = crate::support::files(&folder, ".cookhouse/v1/objects").remove(0);
    symlink(&object, folder.path("object.glb")).unwrap();
    assert_refuses_to_overwrite(
        &folder,
        object.to_str().unwrap(),
        "export a.cooked -o object.glb",
    );
}

#[test]
fn export_overwrites_an_earlier_export_unless_it_is_a_source() {
    let folder = cooked_crate();
    folder.write(
        "rock.glb",
        glb(&shapes::boulder(4), &[matte([0.5; 3])], &[]),
    );
    cook(&folder, "build a.scene.toml rock.glb -o both.pack").success();
    for name in [
        "crate.obj",
        "crate.glb",
        "wall.png",
        "wall.dds",
        "wall.ktx2",
    ] {
        cook(&folder, &format!("export both.pack -o first/{name}")).success();
        // These settings make the second export differ from the first.
        let settings = "--set texture.max_size=8 --set mesh.normal_bits=6";
        cook(&folder, &format!("build first/{name} -o b.pack {settings}")).success();
        assert_refuses_to_overwrite(
            &folder,
            &format!("first/{name}"),
            &format!("export b.pack -o first/{name}"),
        );
        for _ in 0..2 {
            cook(&folder, &format!("export b.pack -o second/{name}")).success();
        }
    }
}

#[test]
fn build_outputs_never_overwrite_sources_or_each_other() {
    let folder = cooked_crate();
    for link in ["lib.json", "lib.html", "lib.pack"] {
        symlink("crate.mtl", folder.path(link)).unwrap();
    }
    let absolute = format!("-o b.pack --depfile {}", folder.path("crate.mtl").display());
    // The first case finds its pack up to date, so it checks the path on which nothing is cooked.
    for options in [
        "-o a.pack --depfile crate.mtl",
        &absolute,
        "-o b.pack --trace lib.json",
        "-o b.pack --report lib.html",
        "-o lib.pack",
    ] {
        assert_refuses_to_overwrite(
            &folder,
            "crate.mtl",
            &format!("build a.scene.toml {options}"),
        );
    }
    folder.write("cookhouse.toml", "version = 1");
    assert_refuses_to_overwrite(
        &folder,
        "cookhouse.toml",
        "build a.scene.toml -o b.pack --depfile cookhouse.toml",
    );
    cook(
        &folder,
        "build a.scene.toml -o b.pack --trace t.json --depfile ./t.json",
    )
    .assert_exit(1, &["another output"]);
    assert!(!folder.path("b.pack").exists());
    assert!(!folder.path("t.json").exists());
}

#[test]
fn implicit_outputs_overwrite_only_files_from_the_same_command() {
    let folder = Folder::default();
    folder
        .write("rock_normal.png", picture(1))
        .write("pages/cook-build.1", "mine");
    assert_refuses_to_overwrite(
        &folder,
        "rock_normal.png",
        "generate ground-rock -o rock.png --size 16",
    );
    assert_refuses_to_overwrite(&folder, "pages/cook-build.1", "man pages");
    assert!(!folder.path("rock.png").exists());
    assert!(!folder.path("pages/cook.1").exists());

    let normals = |seed: u32| {
        cook(
            &folder,
            &format!("generate ground-sand -o sand.png --size 16 --seed {seed}"),
        )
        .success();
        image::load_from_memory(&folder.read("sand_normal.png")).unwrap()
    };
    assert!(normals(1) != normals(2));
    for _ in 0..2 {
        cook(&folder, "man manual").success();
    }
}

#[test]
fn outputs_follow_symlinks_and_keep_file_permissions() {
    let folder = cooked_crate();
    fs::create_dir_all(folder.path("far/away")).unwrap();
    for (name, command) in [
        ("b.pack", "build a.scene.toml -o b.pack"),
        ("b.cooked", "build a.scene.toml -o b.cooked"),
        ("b.d", "build a.scene.toml -o a.pack --depfile b.d"),
        ("b.glb", "export a.pack -o b.glb"),
    ] {
        let target = format!("far/away/{name}");
        symlink(&target, folder.path(name)).unwrap();
        cook(&folder, command).success();
        let first = folder.read(&target);

        folder.write(&target, "stale");
        fs::set_permissions(folder.path(&target), fs::Permissions::from_mode(0o640)).unwrap();
        cook(&folder, command).success();
        assert!(folder.path(name).is_symlink(), "{name}");
        assert!(folder.read(&target) == first, "{name}");
        assert_eq!(
            folder
                .path(&target)
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o640,
            "{name}"
        );
    }
    for manifest in ["b.cooked", "far/away/b.cooked"] {
        assert_eq!(
            cook_json(&folder, &format!("inspect {manifest}"))["meshes"][0]["triangles"],
            1
        );
    }
}

#[test]
fn an_output_may_be_a_stream() {
    let printed = cook(
        &cooked_crate(),
        "build a.scene.toml -o a.pack --depfile /dev/stdout",
    )
    .success();
    assert!(printed.contains("\ncrate.mtl:\n"), "{printed}");
}

#[test]
fn a_comment_in_a_scene_file_does_not_change_the_pack() {
    let folder = cooked_crate();
    let scene = "model = [{ source = 'crate.obj' }]";
    folder.write("store.scene.toml", scene);
    cook(&folder, "build store.scene.toml -o a.pack").success();
    folder.write("store.scene.toml", format!("# The store room\n{scene}"));
    cook(&folder, "build store.scene.toml -o b.pack").success();
    assert!(folder.read("a.pack") == folder.read("b.pack"));
}

#[test]
fn a_pack_without_a_source_list_overwrites_only_exports() {
    let folder = cooked_crate();
    folder.write(
        "old.pack",
        fs::read(in_repository("fixtures/versions/1/sample.pack")).unwrap(),
    );
    assert_refuses_to_overwrite(&folder, "crate.obj", "export old.pack -o crate.obj");
    for _ in 0..2 {
        cook(&folder, "export old.pack -o all.obj").success();
    }
}

#[test]
fn an_export_used_as_a_source_is_protected_after_edit_or_rename() {
    let folder = cooked_crate();
    for name in ["box.obj", "box.glb", "shot.png", "shot.dds", "shot.ktx2"] {
        cook(&folder, &format!("export a.pack -o {name}")).success();
        cook(&folder, &format!("build {name} -o b.pack")).success();
        let exported = folder.read(name);

        // While the source is there, a copy of it is only an earlier output.
        let other = format!("other-{name}");
        folder.write(&other, &exported);
        cook(&folder, &format!("export b.pack -o {other}")).success();
        fs::rename(folder.path(name), folder.path(&other)).unwrap();
        assert_refuses_to_overwrite(&folder, &other, &format!("export b.pack -o {other}"));

        let mut edited = exported;
        *edited.last_mut().unwrap() ^= 1;
        folder.write(name, edited);
        assert_refuses_to_overwrite(&folder, name, &format!("export b.pack -o {name}"));
    }
}

#[test]
fn generate_never_overwrites_an_edited_normal_map() {
    let folder = Folder::default();
    let command = "generate ground-sand -o sand.png --size 16";
    cook(&folder, command).success();
    let mut edited = folder.read("sand_normal.png");
    *edited.last_mut().unwrap() ^= 1;
    folder.write("sand_normal.png", edited);
    assert_refuses_to_overwrite(&folder, "sand_normal.png", command);
}

#[test]
fn a_symlinked_source_is_protected_after_an_edit() {
    let folder = Folder::default();
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    folder.write("lib/box_v2.obj", triangle);
    symlink("lib/box_v2.obj", folder.path("box.obj")).unwrap();
    cook(&folder, "build box.obj -o c.pack").success();
    folder.write("lib/box_v2.obj", format!("{triangle}v 1 1 1\n"));
    assert_refuses_to_overwrite(&folder, "lib/box_v2.obj", "export c.pack -o lib/box_v2.obj");
}
