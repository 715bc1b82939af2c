//! The manual's examples for build tools, run as they are written.

use std::path::Path;
use std::process::Command;

use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::{Folder, Run};

use crate::support::{COOK, art, cold_pack, cook, picture, ring, write_textured_triangle};

/// The first block of this language in `docs/guides/pipelines.md`.
fn documented_example(language: &str) -> String {
    let manual = std::fs::read_to_string(in_repository("docs/guides/pipelines.md")).unwrap();
    manual
        .split("```")
        .find_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .unwrap()
        .to_owned()
}

/// A command that finds `cook` on its path.
fn command_with_cook(folder: &Folder, program: &str, arguments: &str) -> Command {
    let mut command = folder.command(program, arguments);
    command.env(
        "PATH",
        format!(
            "{}:{}",
            Path::new(COOK).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        ),
    );
    command
}

/// Makes a series of changes, each of which must start the cook exactly once. `run` runs the build tool,
/// and returns whether it started the cook, and the output.
fn assert_rebuilds_after_each_change(folder: &Folder, run: impl Fn() -> (bool, Vec<u8>)) {
    let model = "mtllib paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";
    let link = |target| {
        std::fs::remove_file(folder.path("maps/now")).ok();
        std::os::unix::fs::symlink(target, folder.path("maps/now")).unwrap();
    };
    let changes: [(&str, &dyn Fn()); 10] = [
        ("the first build", &|| _ = folder.write("maps/.keep", "")),
        ("a touched texture", &|| {
            _ = folder.write("art/color.png", picture(1))
        }),
        ("a new model", &|| {
            _ = folder
                .write("art/a $ b#1/a: b.obj", model)
                .write("art/a $ b#1/paint.mtl", "newmtl m\nmap_Kd ../../maps/m.png")
        }),
        ("a texture that was missing", &|| {
            _ = folder.write("maps/m.png", picture(2))
        }),
        ("a texture outside the inputs", &|| {
            _ = folder.write("maps/m.png", picture(3))
        }),
        ("a texture that is found by its name alone", &|| {
            folder.write(
                "art/a $ b#1/paint.mtl",
                "newmtl m\nmap_Kd ../../maps/now/m.png",
            );
            folder
                .write("art/a $ b#1/m.png", picture(4))
                .write("maps/one/.keep", "")
                .write("maps/two/m.png", picture(5));
            link("one");
        }),
        ("a better match for it", &|| {
            _ = folder.write("maps/one/m.png", picture(6))
        }),
        ("a link that points elsewhere", &|| link("two")),
        ("a project file", &|| {
            _ = folder.write("art/cookhouse.toml", "[cook]\ntexture.max_size = 4")
        }),
        ("a deleted folder", &|| {
            std::fs::remove_dir_all(folder.path("art/a $ b#1")).unwrap()
        }),
    ];
    for (what, change) in changes {
        // The tools tell changes apart by their times.
        std::thread::sleep(std::time::Duration::from_millis(30));
        change();
        let (ran, pack) = run();
        let (again, _) = run();
        assert!(ran, "{what}: {ran}, then {again}");
        assert!(!again, "{what}: {ran}, then {again}");
        assert!(
            pack == cold_pack(folder, "art"),
            "{what}: {ran}, then {again}"
        );
    }
}

#[test]
fn ninja_and_make_cook_exactly_when_a_source_has_changed() {
    for (program, file) in [("ninja", "build.ninja"), ("make", "Makefile")] {
        let folder = art();
        folder.write(file, documented_example(program));
        assert_rebuilds_after_each_change(&folder, || {
            (
                Run::of(&mut command_with_cook(&folder, program, ""))
                    .success()
                    .contains(" cached"),
                folder.read("build/game.pack"),
            )
        });
    }
}

#[test]
fn changes_that_keep_source_timestamps_still_trigger_a_cook() {
    let rule = "[cook]\ntexture.max_size = 4";
    let rename =
        |folder: &Folder, from, to| std::fs::rename(folder.path(from), folder.path(to)).unwrap();
    let link = |folder: &Folder, name, target| {
        std::fs::remove_file(folder.path(name)).ok();
        std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    };
    type Change<'a> = &'a dyn Fn(&Folder);
    let changes: [(&str, Change); 8] = [
        ("a project file below the input", &|folder| {
            _ = folder.write("game/art/kit (1)/cookhouse.toml", rule)
        }),
        ("a project file in the working folder", &|folder| {
            _ = folder.write("game/cookhouse.toml", rule)
        }),
        ("a project file above it", &|folder| {
            _ = folder.write("cookhouse.toml", rule)
        }),
        ("an older file over a source", &|folder| {
            rename(folder, "old/wall.png", "game/maps/one/wall[1].png")
        }),
        ("an older folder over a source's", &|folder| {
            rename(folder, "game/maps/one", "old/one");
            rename(folder, "old/two", "game/maps/one");
        }),
        ("the second link of a chain", &|folder| {
            link(folder, "game/links/now", "../maps/two")
        }),
        ("a name with brackets", &|folder| {
            _ = folder.write("game/maps/one/wall[1].png", picture(9))
        }),
        ("one that Make takes for another", &|folder| {
            _ = folder.write("game/maps/one/wall[1].png", picture(9))
        }),
    ];
    for (program, file) in [("ninja", "build.ninja"), ("make", "Makefile")] {
        for (what, change) in changes {
            let folder = Folder::default();
            write_textured_triangle(&folder, "game/art/kit (1)/crate.obj", "wall.png");
            folder
                .write("game/maps/one/wall[1].png", picture(1))
                .write("game/maps/two/wall[1].png", picture(2));
            folder
                .write("old/wall.png", picture(3))
                .write("old/two/wall[1].png", picture(4));
            let is_shadowed = what.contains("Make");
            if is_shadowed {
                folder.write("game/maps/one/wall1.png", picture(5));
            }
            folder.write("game/links/.keep", "");
            link(&folder, "game/links/now", "../maps/one");
            link(
                &folder,
                "game/art/kit (1)/wall.png",
                "../../links/now/wall[1].png",
            );
            folder.write(
                "game/art/a.scene.toml",
                "model = [{ source = 'kit (1)/crate.obj' }]",
            );
            let scene = folder.path("game/art/a.scene.toml").display().to_string();
            folder.write(
                &format!("game/{file}"),
                documented_example(program).replace(" art", &format!(" {scene}")),
            );

            let runs_cook = || {
                Run::of(command_with_cook(&folder, program, "").current_dir(folder.path("game")))
                    .success()
                    .contains(" cached")
            };
            assert!(runs_cook(), "{program}, before {what}");
            assert!(runs_cook() == is_shadowed, "{program}, before {what}");
            let before = folder.read("game/build/game.pack");
            // The tools tell changes apart by their times.
            std::thread::sleep(std::time::Duration::from_millis(30));
            change(&folder);
            assert!(runs_cook(), "{program}: {what}");
            let after = folder.read("game/build/game.pack");
            let mut cold =
                folder.command(COOK, &format!("build {scene} -o cold.pack --cache empty"));
            Run::of(cold.current_dir(folder.path("game"))).success();
            assert!(after != before, "{program}: {what}");
            assert!(after == folder.read("game/cold.pack"), "{program}: {what}");
        }
    }
}

#[test]
fn make_stops_rebuilding_two_packs_that_share_a_folder() {
    let folder = art();
    let rule = "%.pack:\n\tcook build art -o $@ --depfile $@.d\n";
    folder.write(
        "Makefile",
        format!("all: a.pack b.pack\n{rule}-include a.pack.d b.pack.d\n"),
    );
    let runs_cook = || {
        Run::of(&mut command_with_cook(&folder, "make", ""))
            .success()
            .contains(" cached")
    };
    assert!(runs_cook());
    // The first run created files in a folder that the packs depend on, so this one may cook again.
    runs_cook();
    assert!(!runs_cook());
}

#[test]
fn mid_build_edits_and_unescapable_paths_trigger_another_cook() {
    for (program, file) in [("ninja", "build.ninja"), ("make", "Makefile")] {
        let folder = art();
        let runs_cook = || {
            Run::of(&mut command_with_cook(&folder, program, ""))
                .success()
                .contains(" cached")
        };
        folder
            .write(file, documented_example(program))
            .write("art/cookhouse.toml", "");
        assert!(runs_cook());
        assert!(!runs_cook());
        assert!(
            String::from_utf8(folder.read("build/game.pack.d"))
                .unwrap()
                .contains("\nart/cookhouse.toml:")
        );

        folder.write("art/ring.glb", ring(0.5));
        let mut options = BuildOptions::new(
            vec![folder.path("art")],
            folder.path("b.pack"),
            folder.path("cache"),
        );
        options.depfile = Some(folder.path("b.d"));
        let asks_again = |save: bool| {
            build(&options, |progress| {
                if save && progress.step.contains("mesh") {
                    folder.write("art/ring.glb", ring(2.0));
                }
            })
            .unwrap();
            String::from_utf8(folder.read("b.d"))
                .unwrap()
                .contains("b.pack.cook-again:")
        };
        assert!(asks_again(true));
        assert!(!asks_again(false));

        folder.write("art/a;b|c.png", picture(7));
        assert!(runs_cook());
        assert!(runs_cook());
        std::fs::remove_file(folder.path("art/a;b|c.png")).unwrap();
        assert!(runs_cook());
        assert!(!runs_cook());
    }
}

#[test]
fn a_missing_option_value_does_not_overwrite_a_source() {
    let folder = art();
    for option in ["--report", "--trace", "--depfile"] {
        let run = cook(
            &folder,
            &format!("build {option} art/ring.glb art/color.png -o a.pack"),
        );
        assert!(run.status == Some(1), "{run:?}");
        assert!(run.stderr.contains("art/ring.glb: the "), "{run:?}");
        assert!(folder.read("art/ring.glb") == ring(1.0));
    }
}

#[test]
fn the_build_script_cooks_exactly_when_a_source_has_changed() {
    let folder = art();
    folder
        .write(
            "Cargo.toml",
            "[package]\nname = 'game'\nedition = '2024'\n[workspace]",
        )
        .write("build.rs", documented_example("rust"))
        .write("cookhouse.toml", "");
    folder.write(
        "src/main.rs",
        r#"fn main() { print!("{}", concat!(env!("OUT_DIR"), "/game.pack")) }"#,
    );
    assert_rebuilds_after_each_change(&folder, || {
        let run = Run::of(
            command_with_cook(
                &folder,
                env!("CARGO"),
                "run --offline --verbose --target-dir target",
            )
            .env("CARGO_TERM_COLOR", "never"),
        );
        (
            run.stderr.contains("build-script-build`"),
            std::fs::read(run.success()).unwrap(),
        )
    });
}

#[test]
fn the_ci_job_uploads_to_the_remote_only_from_the_main_branch() {
    let shared = Folder::default();
    let job = |branch: &str| {
        let folder = art();
        folder.write("job.sh", documented_example("bash"));
        let out = Run::of(
            command_with_cook(&folder, "bash", "job.sh")
                .env("BRANCH", branch)
                .env("COOK_REMOTE", shared.path("")),
        )
        .success();
        assert!(folder.path("build/report.html").exists());
        assert!(folder.read("build/game.pack") == cold_pack(&folder, "art"));
        out.contains(" 0 cooked")
    };
    assert_eq!(["topic", "main", "topic"].map(job), [false, false, true]);
}
