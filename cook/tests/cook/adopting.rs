//! Tests of `cook new`, `cook play`, the man pages, the completions and the JSON Schemas.

use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::{Folder, Run};
use serde_json::{Value, json};

use crate::support::{COOK, cook, cook_json, files};

#[test]
fn a_new_project_cooks_without_a_warning_and_replaces_nothing() {
    let folder = Folder::default();
    assert!(
        cook(&folder, "new fresh/game")
            .success()
            .contains("main.scene.toml")
    );
    let built = cook_json(&folder, "build fresh/game -o a.pack --strict");
    assert_eq!([&built["failed"], &built["warnings"]], [&json!([]); 2]);

    folder.write("used/main.scene.toml", "mine");
    cook(&folder, "new used").assert_exit(1, &["used", "not empty"]);
    assert_eq!(files(&folder, "used").len(), 1);
    assert_eq!(folder.read("used/main.scene.toml"), b"mine");
}

#[cfg(unix)]
#[test]
fn play_passes_options_to_the_player_and_returns_its_exit_code() {
    let folder = crate::support::rocks(1);
    folder
        .write(
            "player",
            "#!/bin/sh\nprintf '%s\\n' \"$@\" >given\nexit 7\n",
        )
        .write("bad.obj", "f 1 2 3");
    // `install` copies the programs, because running a file that this process has just written can fail with ETXTBSY.
    Run::of(folder.command("install", "-D -t bin player").arg(COOK)).success();
    let play =
        |words| Run::of(&mut folder.command(folder.path("bin/cook").to_str().unwrap(), words));
    play("play bad.obj").assert_exit(1, &["bad.obj"]);
    assert!(!folder.path("given").exists());

    play("play rocks/0.glb -- --size 8x8").assert_exit(7, &[]);
    let given = String::from_utf8(folder.read("given")).unwrap();
    let (pack, options) = given.split_once('\n').unwrap();
    assert_eq!(options, "--size\n8x8\n");
    // The first rock is a cube of 6 faces, each with 24 by 24 quads of 2 triangles.
    assert_eq!(
        cook_json(&folder, &format!("inspect {pack}"))["meshes"][0]["triangles"],
        12 * 24 * 24
    );
}

#[test]
fn every_command_has_a_man_page_and_completions() {
    let folder = Folder::default();
    cook(&folder, "man pages").success();
    let help = cook(&folder, "--help").success();
    let listed = help
        .split("\n\n")
        .find(|part| part.starts_with("Commands:"))
        .unwrap()
        .lines()
        .skip(1);
    let commands = Vec::from_iter(
        listed
            .filter_map(|line| line.split_whitespace().next())
            .filter(|command| *command != "help"),
    );
    assert!(commands.len() > 10);
    assert!(
        commands
            .iter()
            .all(|command| folder.path(&format!("pages/cook-{command}.1")).exists())
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let text = cook(&folder, &format!("completions {shell}")).success();
        assert!(
            commands
                .iter()
                .chain(&["depfile"])
                .all(|command| text.contains(command)),
            "{shell}"
        );
    }
}

/// Whether `value` is valid under `schema`, which is a part of the JSON Schema `root`.
fn is_valid(root: &Value, schema: &Value, value: &Value) -> bool {
    match schema {
        Value::Bool(accepts) => *accepts,
        Value::Object(keywords) => keywords
            .keys()
            .all(|keyword| satisfies_keyword(root, schema, keyword, value)),
        _ => true,
    }
}

/// Checks one keyword of `schema`. It panics on a keyword that it does not know, so that none goes unchecked.
fn satisfies_keyword(root: &Value, schema: &Value, keyword: &str, value: &Value) -> bool {
    let rule = &schema[keyword];
    let length = match value {
        Value::Array(items) => items.len() as u64,
        Value::Object(entries) => entries.len() as u64,
        _ => 0,
    };
    let entries = || value.as_object().into_iter().flatten();
    let items = || value.as_array().into_iter().flatten();
    let rule_items = || rule.as_array().unwrap().iter();
    match (keyword, rule.as_str()) {
        ("type", Some("object")) => value.is_object(),
        ("type", Some("array")) => value.is_array(),
        ("type", Some("string")) => value.is_string(),
        ("type", Some("boolean")) => value.is_boolean(),
        ("type", Some("integer")) => value.is_i64(),
        ("type", Some("number")) => value.is_number(),
        ("const", _) => rule == value,
        ("enum", _) => rule_items().any(|allowed| allowed == value),
        ("$ref", Some(path)) => is_valid(root, root.pointer(&path[1..]).unwrap(), value),
        ("allOf", _) => rule_items().all(|part| is_valid(root, part, value)),
        ("anyOf", _) => rule_items().any(|form| is_valid(root, form, value)),
        ("oneOf", _) => {
            rule_items()
                .filter(|form| is_valid(root, form, value))
                .count()
                == 1
        }
        ("required", _) => rule_items().all(|key| value.get(key.as_str().unwrap()).is_some()),
        ("minimum", _) => value.as_f64() >= rule.as_f64(),
        ("maximum", _) => value.as_f64() <= rule.as_f64(),
        ("minItems" | "minProperties", _) => Some(length) >= rule.as_u64(),
        ("maxItems" | "maxProperties", _) => Some(length) <= rule.as_u64(),
        ("items", _) if rule.is_array() => items()
            .zip(rule_items())
            .all(|(item, item_schema)| is_valid(root, item_schema, item)),
        ("items", _) => items().all(|item| is_valid(root, rule, item)),
        ("properties", _) => entries().all(|(key, field)| is_valid(root, &rule[key], field)),
        ("additionalProperties", _) => entries().all(|(key, field)| {
            schema["properties"].get(key).is_some() || is_valid(root, rule, field)
        }),
        ("$schema" | "title" | "description" | "definitions", _) => true,
        _ => panic!("{keyword}: {rule}"),
    }
}

#[test]
fn schemas_accept_repository_scenes_and_reject_invalid_ones() {
    let folder = Folder::default();
    let [scene, project] =
        ["scene", "project"].map(|kind| cook(&folder, &format!("schema {kind}")).success());
    let fits = |schema: &str, text: &str| {
        let schema: Value = serde_json::from_str(schema).unwrap();
        is_valid(&schema, &schema, &toml::from_str(text).unwrap())
    };
    let all = ["fixtures", "examples", "cook/src/starter"]
        .into_iter()
        .flat_map(|name| walkdir::WalkDir::new(in_repository(name)));
    let scenes = Vec::from_iter(
        all.flatten()
            .filter(|entry| entry.file_name().to_string_lossy().ends_with(".scene.toml")),
    );
    assert!(scenes.len() > 12);
    for file in scenes {
        assert!(
            fits(&scene, &std::fs::read_to_string(file.path()).unwrap()),
            "{file:?}"
        );
    }
    // Each wrong example below differs from a part of this one by its mistake alone.
    let right = "model = [{ source = 'a.glb' }]
light = [{ kind = 'point', position = [0, 1, 2] }]
camera = [{ name = 'a', fov = 40 }]
graph = [{ name = 'a', surface = {}, nodes.a.multiply = [1, 2] }]";
    assert!(fits(&scene, right));
    let wrong = [
        "modle = []",
        "model = [{ source = 'a.glb', sorce = 'a.glb' }]",
        "model = [{ source = 'a.glb', cook.collision.shape = 'blob' }]",
        "light = [{ kind = 'lamp' }]",
        "light = [{ kind = 'point', position = [0, 1] }]",
        "light = [{ kind = 'point', position = [0, 1, 'up'] }]",
        "camera = [{ name = 'a', fov = 'wide' }]",
        "terrain.erosion.rian = 1",
        "graph = [{ name = 'a', surface = {}, nodes.a.mulitply = [1, 2] }]",
        "player.lod.error_px = -1",
    ];
    assert_eq!(
        Vec::from_iter(wrong.into_iter().filter(|text| fits(&scene, text))),
        [""; 0]
    );
    assert!(fits(&project, "version = 1\ncook.texture.max_size = 64"));
    assert!(!fits(&project, "cook.texture.most = 64"));
}
