//! Presets, and snapshots of the settings.

use cookhouse_fixtures::Run;
use cookhouse_player::formats::settings::{PlayerSettings, Settings};

use crate::command_line::PLAYER;
use crate::stage::{MODEL, play, rock};

#[test]
fn a_snapshot_reproduces_the_frame_and_a_bad_one_is_refused_by_name() {
    let folder = rock();
    play(&folder, &[MODEL, "environment.intensity = 1"]);
    let run = |more: &str| {
        Run::of(&mut folder.command(PLAYER, &format!("a.pack --headless --size 48x32 {more}")))
    };
    let changes = "--camera 1,2,3,0,0,0 --fov 33 --set quality.preset=high --set tone.curve=agx --set exposure.ev100=0.7";
    run(&format!("{changes} --snapshot s.json --screenshot a.png")).success();
    run("--restore s.json --screenshot b.png").success();
    run("--restore s.json --set tone.curve=aces --screenshot c.png").success();
    assert!(
        folder.read("a.png") == folder.read("b.png")
            && folder.read("a.png") != folder.read("c.png")
    );
    let saved: serde_json::Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
    assert_eq!(
        saved["settings"].as_object().unwrap().len(),
        PlayerSettings::default().fields().len()
    );
    folder.write(
        "s.json",
        r#"{ "version": 1, "settings": { "ao.metod": "gtao" } }"#,
    );
    assert!(
        run("--restore s.json")
            .errors
            .contains("s.json: unknown setting `ao.metod`")
    );
}

#[test]
fn medium_is_the_default_and_a_scenes_other_keys_refine_its_preset() {
    let mut settings = PlayerSettings::default();
    for name in ["low", "high", "medium"].iter() {
        settings.set("quality.preset", name).unwrap();
    }
    assert_eq!(settings, PlayerSettings::default());
    let player = play(
        &rock(),
        &[
            MODEL,
            "player = { quality.preset = 'low', lod.error_px = 7 }",
        ],
    );
    assert_eq!(
        (
            player.settings.lod.error_px,
            player.settings.shadow.resolution
        ),
        (7.0, 1024)
    );
}
