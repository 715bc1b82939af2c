//! Quality presets, and snapshots of the settings.

use cookhouse_settings::{PlayerSettings, Settings};

use crate::assets::rock;
use crate::program::{read_json, run_player};
use crate::stage::{MODEL, cook_scene, play};

#[test]
fn a_snapshot_reproduces_the_frame_and_unknown_settings_are_errors() {
    let folder = rock();
    cook_scene(&folder, &[MODEL, "environment.intensity = 1"]);
    let run = |options: &str| {
        run_player(
            &folder,
            &format!("a.pack --headless --size 48x32 {options}"),
        )
    };
    let changes = "--camera 1,2,3,0,0,0 --fov 33 --set quality.preset=high --set tone.curve=agx --set exposure.ev100=0.7";
    run(&format!("{changes} --snapshot s.json --screenshot a.png")).success();
    run("--restore s.json --screenshot b.png").success();
    assert!(folder.read("a.png") == folder.read("b.png"));
    // An option on the command line overrides the snapshot.
    run("--restore s.json --set tone.curve=aces --screenshot c.png").success();
    assert!(folder.read("a.png") != folder.read("c.png"));

    let snapshot = read_json(&folder, "s.json");
    let saved_settings = snapshot["settings"].as_object().unwrap();
    assert_eq!(
        saved_settings.len(),
        PlayerSettings::default().fields().len()
    );

    folder.write(
        "s.json",
        r#"{ "version": 1, "settings": { "ao.metod": "gtao" } }"#,
    );
    let errors = run("--restore s.json").stderr;
    assert!(
        errors.contains("s.json: unknown setting `ao.metod`"),
        "{errors}"
    );
}

#[test]
fn the_default_preset_is_medium_and_scene_settings_override_presets() {
    let mut settings = PlayerSettings::default();
    for preset in ["low", "high", "medium"] {
        settings.set("quality.preset", preset).unwrap();
    }
    assert_eq!(settings, PlayerSettings::default());

    let player = play(
        &rock(),
        &[
            MODEL,
            "player = { quality.preset = 'low', lod.error_px = 7 }",
        ],
    );
    assert_eq!(player.settings.lod.error_px, 7.0);
    assert_eq!(player.settings.shadow.resolution, 1024);
}
