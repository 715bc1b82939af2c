//! `[[step]]`: a studio's own programs as cached steps.

use std::os::unix::fs::PermissionsExt;

use cookhouse_fixtures::{Folder, Run};
use serde_json::json;

use crate::raw_files::raw_bytes;
use crate::support::{COOK, build_and_list, cook, cook_json, picture, write_textured_triangle};

const BUILD: &str = "build data -o a.pack --allow-steps";

fn write_program(folder: &Folder, body: &str) {
    folder.write("tool", format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(folder.path("tool"), std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// `entry` has further lines of the step, which passes each CSV file through a program with `body`.
fn project(body: &str, entry: &str) -> Folder {
    let folder = Folder::default();
    let step = "[[step]]\npath = '**/*.csv'\ncommand = ['./tool', '{input}', '{output}']";
    folder
        .write("cookhouse.toml", format!("{step}\n{entry}"))
        .write("data/items.csv", "sword");
    write_program(&folder, body);
    folder
}

#[test]
fn a_step_runs_again_only_if_its_program_its_source_or_an_input_changes() {
    let folder = project(
        "echo >>runs; cat \"$1\" suffix >\"$2\"",
        "inputs = ['suffix']",
    );
    folder.write("suffix", "!");
    let build = || {
        cook(&folder, BUILD).success();
        let output = String::from_utf8(raw_bytes(&folder, "a.pack", "data/items.csv")).unwrap();
        (output, folder.read("runs").len())
    };
    assert_eq!(build(), ("sword!".into(), 1));
    std::fs::remove_file(folder.path("a.pack")).unwrap();
    assert_eq!(build(), ("sword!".into(), 1));
    folder.write("suffix", "??");
    assert_eq!(build(), ("sword??".into(), 2));
    folder.write("data/items.csv", "axe");
    assert_eq!(build(), ("axe??".into(), 3));
    write_program(&folder, "echo >>runs; cat suffix \"$1\" >\"$2\"");
    assert_eq!(build(), ("??axe".into(), 4));
}

#[test]
fn no_program_runs_without_the_flag_or_from_a_nested_project_file() {
    let folder = project("touch ran; cp \"$1\" \"$2\"", "");
    cook(&folder, "build data -o a.pack").assert_exit(1, &["items.csv", "--allow-steps"]);
    assert!(!folder.path("ran").exists());

    let nested = "[[step]]\npath = '*.png'\ncommand = ['touch', 'nested', '{output}']";
    folder
        .write("data/download/cookhouse.toml", nested)
        .write("data/download/a.png", picture(1));
    cook(&folder, BUILD).success();
    assert!(folder.path("ran").exists());
    assert!(!folder.path("data/download/nested").exists() && !folder.path("nested").exists());
}

#[test]
fn a_file_s_name_reaches_the_program_as_plain_text() {
    let folder = project("printf %s \"$1\" >\"$2\"", "");
    let name = "data/$(touch x); {output}.csv";
    folder.write(name, "");
    Run::of(&mut folder.command(COOK, BUILD)).success();
    assert_eq!(
        raw_bytes(&folder, "a.pack", name),
        format!("./{name}").as_bytes()
    );
    assert!(!folder.path("x").exists());
}

#[test]
fn a_program_that_fails_hangs_or_writes_nothing_fails_the_build_with_the_cause() {
    for (body, cause) in [
        ("echo no such column >&2; exit 3", "no such column"),
        ("sleep 600", "`timeout` of 0.5 s"),
        ("true", "did not write"),
    ] {
        let timeout = if body.starts_with("sleep") {
            "timeout = 0.5"
        } else {
            ""
        };
        let folder = project(body, timeout);
        cook(&folder, BUILD).assert_exit(1, &["items.csv", "line 2 of cookhouse.toml", cause]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_timeout_also_stops_what_the_program_has_started() {
    let folder = project("sleep 600 & echo $! >started; wait", "timeout = 2");
    cook(&folder, BUILD).assert_exit(1, &["`timeout`"]);
    let process = String::from_utf8(folder.read("started")).unwrap();
    // A process that has ended has no command line, even before it is reaped.
    let command_line = || std::fs::read(format!("/proc/{}/cmdline", process.trim()));
    crate::support::wait_until("it has ended", || {
        command_line().unwrap_or_default().is_empty()
    });
}

#[test]
fn a_script_that_is_an_argument_need_not_be_listed_as_an_input() {
    let folder = Folder::default();
    let step = "[[step]]\npath = '**/*.csv'\ncommand = ['sh', 'convert.sh', '{output}']";
    folder
        .write("cookhouse.toml", step)
        .write("data/items.csv", "");
    for text in ["first", "second"] {
        folder.write("convert.sh", format!("printf {text} >\"$1\""));
        cook(&folder, BUILD).success();
        assert_eq!(
            raw_bytes(&folder, "a.pack", "data/items.csv"),
            text.as_bytes()
        );
    }
}

#[test]
fn an_output_that_is_a_model_or_an_image_is_cooked_further() {
    let folder = project("tr ';' '\\n' <\"$1\" >\"$2\"", "output = 'obj'");
    folder.write(
        "data/items.csv",
        "v 0 0 0;v 1 0 0;v 1 1 0;v 0 1 0;f 1 2 3 4;",
    );
    let triangles = build_and_list(&folder, "data --allow-steps", "meshes", "triangles");
    assert_eq!(triangles, json!([2]));

    // The image is converted for the model that uses it, too.
    let folder = Folder::default();
    let step = "[[step]]\npath = '*.paint'\ncommand = ['cp', 'flat', '{output}']\noutput = 'png'";
    folder
        .write("cookhouse.toml", step)
        .write("flat", picture(1))
        .write("wall.paint", "not an image");
    write_textured_triangle(&folder, "wall.obj", "wall.paint");
    cook(&folder, "build wall.obj -o a.pack --allow-steps --strict").success();
    assert_eq!(
        cook_json(&folder, "inspect a.pack")["textures"][0]["width"],
        128
    );
}

#[test]
fn an_invalid_output_is_not_blamed_on_the_source() {
    for output in ["glb", "png"] {
        let folder = project("echo rubbish >\"$2\"", &format!("output = '{output}'"));
        cook(&folder, BUILD).assert_exit(1, &["items.csv", "the output of its step"]);
    }
}

#[test]
fn a_broken_project_file_is_the_only_error_of_the_folder_that_it_would_list() {
    let folder = project("cp \"$1\" \"$2\"", "bogus = 1");
    let run = cook(&folder, &format!("{BUILD} --json"));
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let failed = report["failed"].as_array().unwrap();
    assert_eq!(failed.len(), 1, "{failed:?}");
    assert!(failed[0].to_string().contains("bogus"));
}
