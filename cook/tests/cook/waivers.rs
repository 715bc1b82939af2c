//! The names of warnings, and waiving them in a project file.

use cookhouse_authoring::WarningKind;
use cookhouse_fixtures::Folder;

use crate::support::{cook, write_textured_triangle};

#[test]
fn a_waived_warning_about_a_matching_file_is_silent_and_passes_strict() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "art/old/a.obj", "a.png");
    write_textured_triangle(&folder, "art/new/b.obj", "b.png");
    folder.write("art/old/a.blend", "");
    let build = |project: &str| {
        folder.write("cookhouse.toml", project);
        cook(&folder, "build art -o a.pack --strict")
    };
    let missing = |name: &str| format!("the texture `{name}` is missing [missing-texture]");
    build("project.waive = ['import']").assert_exit(1, &[&missing("a.png"), &missing("b.png")]);

    let partly = build("[[asset]]\npath = 'art/old'\nwaive = ['missing-texture']");
    partly.assert_exit(1, &[&missing("b.png")]);
    assert!(!partly.stderr.contains("a.png"), "{partly:?}");

    let project = "project.waive = ['missing-texture']";
    build(project).assert_exit(0, &["a.blend` [unused-file]"]);
    // The second build is up to date.
    for _ in 0..2 {
        let run = build(&format!(
            "{project}\n[[asset]]\npath = '**/*.blend'\nwaive = ['unused-file']"
        ));
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    }

    build("[project]\n\nwaive = ['missing-textures']").assert_exit(
        1,
        &["cookhouse.toml: line 3", "the nearest is `missing-texture`"],
    );
}

#[test]
fn the_manual_and_the_schema_list_every_warning() {
    let manual = include_str!("../../../docs/guides/cooking.md");
    let (_, section) = manual.split_once("### Warnings").unwrap();
    let (section, _) = section.split_once("\n## ").unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix("| `"));
    let listed = Vec::from_iter(rows.map(|row| row.split('`').next().unwrap()));
    let names = Vec::from_iter(WarningKind::ALL.iter().map(|kind| kind.name()));
    assert_eq!(listed, names);

    let schema = cook(&Folder::default(), "schema project").success();
    for name in names {
        assert!(schema.contains(&format!("\"{name}\"")), "{name}");
    }
}

#[test]
fn cook_packs_honours_waivers() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "art/a.obj", "a.png");
    let build = |waived: &str| {
        let project = format!(
            "project = {{ raw = ['*.csv'], waive = [{waived}] }}
            aliases.old = 'gone'
            pack = [{{ output = 'a.pack', inputs = ['art'] }}]"
        );
        folder.write("cookhouse.toml", project);
        cook(&folder, "packs --strict --json")
    };
    build("").assert_exit(
        1,
        &["[missing-texture]", "[missing-path]", "[unmatched-glob]"],
    );
    let run = build("'missing-texture', 'missing-path', 'unmatched-glob'");
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    assert!(run.stdout.contains("\"written\": true"), "{run:?}");
}
