//! Starting a project, playing it, and what the program says of itself.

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
    cook(&folder, "new used").assert_ends(1, &["used", "not empty"]);
    assert_eq!(
        (
            files(&folder, "used").len(),
            folder.read("used/main.scene.toml")
        ),
        (1, b"mine".into())
    );
}

#[cfg(unix)]
#[test]
fn play_hands_a_fresh_pack_and_the_options_to_the_player_beside_it_and_ends_as_that_does() {
    let folder = crate::support::rocks(1);
    folder
        .write(
            "player",
            "#!/bin/sh\nprintf '%s\\n' \"$@\" >given\nexit 7\n",
        )
        .write("bad.obj", "f 1 2 3");
    // Other programs write what is run, as a file that this one has open may be busy.
    Run::of(folder.command("install", "-D -t bin player").arg(COOK)).success();
    let play =
        |words| Run::of(&mut folder.command(folder.path("bin/cook").to_str().unwrap(), words));
    play("play bad.obj").assert_ends(1, &["bad.obj"]);
    assert!(!folder.path("given").exists());

    play("play rocks/0.glb -- --size 8x8").assert_ends(7, &[]);
    let given = String::from_utf8(folder.read("given")).unwrap();
    let (pack, options) = given.split_once('\n').unwrap();
    assert_eq!(options, "--size\n8x8\n");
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
            .filter(|own| *own != "help"),
    );
    assert!(
        commands.len() > 10
            && commands
                .iter()
                .all(|own| folder.path(&format!("pages/cook-{own}.1")).exists())
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let text = cook(&folder, &format!("completions {shell}")).success();
        assert!(
            commands
                .iter()
                .chain(&["depfile"])
                .all(|own| text.contains(own)),
            "{shell}"
        );
    }
}

/// The rules of JSON Schema that ours use.
fn holds(schema: &Value, value: &Value) -> bool {
    let count = value
        .as_array()
        .map(Vec::len)
        .or(value.as_object().map(|own| own.len()))
        .unwrap_or(0) as u64;
    let entries = || value.as_object().into_iter().flatten();
    let items = || value.as_array().into_iter().flatten();
    let rule = |(name, rule): (&String, &Value)| match (name.as_str(), rule.as_str()) {
        ("type", Some("object")) => value.is_object(),
        ("type", Some("array")) => value.is_array(),
        ("type", Some("string")) => value.is_string(),
        ("type", Some("boolean")) => value.is_boolean(),
        ("type", Some("integer")) => value.is_i64(),
        ("type", Some("number")) => value.is_number(),
        ("const", _) => rule == value,
        ("enum", _) => rule.as_array().unwrap().contains(value),
        ("anyOf", _) => rule.as_array().unwrap().iter().any(|own| holds(own, value)),
        ("minimum", _) => value.as_f64() >= rule.as_f64(),
        ("maximum", _) => value.as_f64() <= rule.as_f64(),
        ("minItems" | "minProperties", _) => Some(count) >= rule.as_u64(),
        ("maxItems" | "maxProperties", _) => Some(count) <= rule.as_u64(),
        ("items", _) => items().all(|item| holds(rule, item)),
        ("properties", _) => entries().all(|(key, own)| holds(&rule[key], own)),
        ("additionalProperties", _) => {
            entries().all(|(key, own)| schema["properties"].get(key).is_some() || holds(rule, own))
        }
        ("$schema" | "title" | "description", _) => true,
        _ => panic!("{name}: {rule}"),
    };
    *schema != json!(false) && schema.as_object().into_iter().flatten().all(rule)
}

#[test]
fn the_schemas_take_every_scene_here_and_refuse_wrong_keys_and_values() {
    let folder = Folder::default();
    let [scene, project] =
        ["scene", "project"].map(|kind| cook(&folder, &format!("schema {kind}")).success());
    let fits = |schema: &str, text: &str| {
        holds(
            &serde_json::from_str(schema).unwrap(),
            &toml::from_str(text).unwrap(),
        )
    };
    let all = ["fixtures", "examples", "cook/src/starter"]
        .into_iter()
        .flat_map(|own| walkdir::WalkDir::new(in_repository(own)));
    let scenes = Vec::from_iter(
        all.flatten()
            .filter(|own| own.file_name().to_string_lossy().ends_with(".scene.toml")),
    );
    assert!(scenes.len() > 12);
    for file in scenes {
        assert!(
            fits(&scene, &std::fs::read_to_string(file.path()).unwrap()),
            "{file:?}"
        );
    }
    let wrong = [
        "modle = []",
        "model = [{ sorce = 'a.glb' }]",
        "model = [{ cook.collision.shape = 'blob' }]",
        "light = [{ kind = 'lamp' }]",
        "light = [{ position = [0, 1] }]",
        "light = [{ position = [0, 1, 'up'] }]",
        "camera = [{ fov = 'wide' }]",
        "terrain.erosion.rian = 1",
        "graph = [{ nodes.a.mulitply = [1, 2] }]",
        "player.lod.error_px = -1",
    ];
    assert_eq!(
        Vec::from_iter(wrong.into_iter().filter(|text| fits(&scene, text))),
        [""; 0]
    );
    assert!(
        fits(&project, "version = 1\ncook.texture.max_size = 64")
            && !fits(&project, "cook.texture.most = 64")
    );
}
