//! `[aliases]`: the former names of renamed files and folders.

use cookhouse_cook::{open_library, open_pack};
use cookhouse_fixtures::Folder;
use cookhouse_formats::pack::Pack;

use crate::support::{art, cook};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn rename(folder: &Folder, old: &str, new: &str) {
    std::fs::rename(folder.path(old), folder.path(new)).unwrap();
}

/// The present name of the asset that `name` finds in `base.pack`.
fn target_of(folder: &Folder, name: &str) -> Option<String> {
    let library = open_library(&folder.path("base.pack"), &[]).unwrap();
    library.find(name).map(|asset| asset.name.to_owned())
}

#[test]
fn a_pack_cooked_against_old_names_links_on_the_renamed_base() {
    let folder = art();
    folder.write("cookhouse.toml", "");
    folder.write("level.scene.toml", "model = [{ source = 'art/ring.glb' }]");
    cook(&folder, "build art -o base.pack").success();
    cook(
        &folder,
        "build level.scene.toml -o level.pack --base base.pack",
    )
    .success();
    let before = open_pack(&folder.path("level.pack")).unwrap();

    rename(&folder, "art", "props");
    rename(&folder, "props/ring.glb", "props/hoop.glb");
    cook(&folder, "build props -o base.pack").success();
    assert!(open_pack(&folder.path("level.pack")).is_err());

    folder.write(
        "cookhouse.toml",
        "[aliases]\nart = 'props'\n'props/ring.glb' = 'props/hoop.glb'",
    );
    cook(&folder, "build props -o base.pack --strict").success();
    let after = open_pack(&folder.path("level.pack")).unwrap();
    assert_eq!(after.manifest().scene, before.manifest().scene);
    for asset in before.manifest().assets() {
        let old_name = &asset.library_name;
        let new_name = old_name.replace("art/", "props/").replace("ring", "hoop");
        assert_eq!(target_of(&folder, old_name), Some(new_name));
    }
    let by_old_name = Pack::link_named(after.library(), "art/ring.glb").unwrap();
    assert_eq!(by_old_name.manifest().meshes, after.manifest().meshes);
}

#[test]
fn files_can_move_to_a_parent_or_a_subfolder_and_the_most_specific_alias_wins() {
    let folder = Folder::default();
    for path in ["art/a.obj", "art/b.obj", "art/bb.obj", "kit/old/c.obj"] {
        folder.write(path, TRIANGLE);
    }
    // `Art/B.obj` has the wrong case on purpose: an alias's new path matches in any letter case.
    folder.write(
        "cookhouse.toml",
        "[aliases]
        'art/one' = 'art'
        'art/two' = 'art'
        'art/one/a.obj' = 'Art/B.obj'
        'kit' = 'kit/old'
        'x' = 'art/b'",
    );
    cook(&folder, "build art kit -o base.pack").success();
    for (old, new) in [
        ("art/two/a.obj", Some("art/a.obj")),
        ("art/one/a.obj", Some("art/b.obj")),
        ("kit/c.obj", Some("kit/old/c.obj")),
        // This would need two aliases to `art`, and a chain passes through each new path only once.
        ("art/one/two/a.obj", None),
        // An alias replaces whole names in a path, so `x` does not turn this into `art/bb.obj`.
        ("xb.obj", None),
    ] {
        assert_eq!(target_of(&folder, old).as_deref(), new, "{old}");
    }
}

#[test]
fn a_renamed_script_keeps_the_paths_that_its_scene_had_for_it() {
    let folder = Folder::default();
    folder
        .write("scripts/gate.rhai", "fn open() {}")
        .write("levels/lamp.rhai", "fn light() {}")
        .write(
            "levels/a.scene.toml",
            "script = [{ source = '../scripts/gate.rhai' }, { source = './lamp.rhai' }]",
        );
    // Returns the former paths of each of the two scripts, joined by spaces. They are relative to
    // the scene file, and keep a leading `./` if the present path has one.
    let former_names = |aliases: &str| {
        folder.write("cookhouse.toml", format!("[aliases]\n{aliases}"));
        cook(&folder, "build levels/a.scene.toml -o a.pack").success();
        let pack = open_pack(&folder.path("a.pack")).unwrap();
        let scripts = &pack.manifest().scene.game.as_ref().unwrap().scripts;
        Vec::from_iter(scripts.iter().map(|script| script.former_names.join(" ")))
    };
    assert_eq!(former_names(""), ["", ""]);
    // The gate's script has had two earlier names, and the lamp's has had one.
    assert_eq!(
        former_names(
            "'levels/door.rhai' = 'scripts/door.rhai'
            'scripts/door.rhai' = 'scripts/gate.rhai'
            'levels/torch.rhai' = 'levels/lamp.rhai'"
        ),
        ["../scripts/door.rhai door.rhai", "./torch.rhai"]
    );
    // Here only the scene has moved. From the root, it reached the same scripts by other paths.
    assert_eq!(
        former_names("'a.scene.toml' = 'levels/a.scene.toml'"),
        ["scripts/gate.rhai", "./levels/lamp.rhai"]
    );
}

#[test]
fn loops_hidden_assets_and_missing_targets_are_reported_with_their_lines() {
    let folder = Folder::default();
    for path in ["art/a.obj", "art/b.obj", "other/c.obj"] {
        folder.write(path, TRIANGLE);
    }
    let build = |aliases: &str, options: &str| {
        folder.write("cookhouse.toml", format!("[aliases]\n{aliases}"));
        cook(&folder, &format!("build art -o base.pack {options}"))
    };
    for (aliases, status, words) in [
        (
            "x = 'y'\ny = 'z'\nz = 'x'",
            1,
            "line 2: the aliases form a loop",
        ),
        ("art = 'art/'", 1, "line 2: the aliases form a loop"),
        (
            "x = 'art'\n'art/a.obj' = 'art/b.obj'",
            1,
            "line 3: the alias would hide `art/a.obj`",
        ),
        (
            "'other/c.obj' = 'art/b.obj'",
            1,
            "line 2: the alias would hide `other/c.obj`",
        ),
        ("'/x' = 'art'", 1, "line 2: `/x` is not the path"),
        (
            "'./x' = 'art'\nx = 'other'",
            1,
            "line 3: `x` has another alias",
        ),
        (
            "x = 'gone.obj'",
            0,
            "line 2: there is no `gone.obj` [missing-path]",
        ),
    ] {
        build(aliases, "").assert_exit(status, &[&format!("cookhouse.toml: {words}")]);
    }
    // This chain ends at a file that exists, so there is no warning. Only `art` is cooked, though,
    // so the pack has neither that file nor its former names.
    let run = build("'x.obj' = 'y.obj'\n'y.obj' = 'other/c.obj'", "--strict");
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    assert_eq!(target_of(&folder, "x.obj"), None);
}
