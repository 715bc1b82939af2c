//! What scripts can do, and what they cannot.

use cookhouse_settings::{PlayerSettings, Settings};
use glam::DVec3;

use crate::game_harness::{FLOOR, FOLLOW_CAMERA, HERO, TestGame, asset_folder, models};

fn run_script(script: &str) -> TestGame {
    let folder = asset_folder();
    folder.write("a.rhai", script);
    let ball = "{ name = 'ball', source = 'ball.glb', body = 'dynamic', mass = 2, spares = 2, \
        cook.collision.shape = 'sphere' }";
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, HERO, ball]), FOLLOW_CAMERA]);
    game.run(0.5);
    game
}

#[test]
fn every_setting_of_the_scene_can_be_read_and_written_back() {
    let mut settings = PlayerSettings::default();
    let keys = settings
        .fields()
        .into_iter()
        .map(|field| field.key)
        .filter(|key| {
            !["input.", "window.", "physics.steps"]
                .iter()
                .any(|prefix| key.starts_with(prefix))
        });
    let copy =
        String::from_iter(keys.map(|key| format!("set_setting(\"{key}\", setting(\"{key}\"));\n")));
    let mut game = run_script(&format!(
        "fn start() {{ {copy} set_setting(\"wind.speed\", 13); print(weather().wind_speed); \
         print(setting(\"clock.time\")); }}"
    ));
    settings.set("wind.speed", "13").unwrap();
    assert!(game.take_faults().is_empty(), "{:?}", game.lines);
    assert!(game.settings == settings, "{:?}", game.lines);
    assert!(game.lines == ["13.0", "0.42"], "{:?}", game.lines);
}

#[test]
fn scripts_spawn_apply_impulses_cast_rays_and_set_the_camera() {
    let script = r#"
        const PLACES = [[5, 9, 0], [-5, 9, 0], [0, 9, 5]];
        fn make(index) { create("ball", PLACES[index]) }
        fn start() {
            print([make(0), make(1), make(2), exists("ball.1")]);
            destroy("ball.2");
            impulse("ball.1", [8, 0, 0]);
            set_camera(#{ position: [1, 2, 3], target: [1, 2, 9] });
        }
        fn step(seconds) {
            if this.asked == () {
                this.asked = true;
                print([ray([5, 20, 0], [5, -5, 0]).entity, ray([-5, 20, 0], [-5, -5, 0]).distance.round(), ray([0, 50, 0], [0, 60, 0])]);
            }
        }"#;
    let mut game = run_script(script);
    assert_eq!(
        (game.take_faults(), &game.lines[..]),
        (
            vec![],
            &[
                r#"["ball.1", "ball.2", (), true]"#.to_owned(),
                r#"["ball.1", 20.0, ()]"#.into()
            ][..]
        )
    );
    assert!((game.position("ball.1").x - 7.0).abs() < 1e-4);
    assert!(game.entity("ball.2").is_none());
    assert!(game.world.is_hidden(game.world.find("ball.2").unwrap()));
    assert!(game.viewpoint().position == DVec3::new(1.0, 2.0, 3.0));
    assert!(game.viewpoint().forward().z > 0.999);
}

#[test]
fn script_errors_report_their_line_once_and_are_not_fatal() {
    for (script, fault) in [
        (
            "fn inner() {\n position(\"hreo\") }\nfn step(s) {\n inner(); }",
            "a.rhai: line 2: no entity is named `hreo`; the nearest is `hero`",
        ),
        (
            "\n\nfn step(s) { loop {} }",
            "a.rhai: line 3: it took over 10000000 operations",
        ),
        ("fn step(s) { try { loop {} } catch { } }", "operations"),
        ("fn step(s) { step(s) }", "a.rhai: line 1: "),
        (
            "fn step(s) { let a = \"a\"; loop { a += a; } }",
            "too large",
        ),
        ("fn step() {}", "`fn step(seconds)`"),
        (
            "fn start() { set_position(\"hero\", [0.0 / 0.0, 0, 0]); }",
            "finite",
        ),
        (
            r#"fn start() { Fn("sle" + "ep").call(100); }"#,
            "cannot sleep",
        ),
        ("fn start() { save(\"../out\"); }", "a slot's name"),
        (
            "fn start() { set_setting(\"input.pad_mappings\", \"a.txt\"); }",
            "not for scripts",
        ),
    ] {
        let mut game = run_script(script);
        let faults = game.take_faults();
        assert!(faults.len() == 1, "{script}: {faults:?}");
        assert!(faults[0].contains(fault), "{script}: {faults:?}");
        assert!(game.steps() == 30, "{script}: {faults:?}");
    }
}

#[test]
fn unserialisable_script_state_fails_the_save_with_its_path() {
    for (script, cause) in [
        (
            "fn start() { this.best = [0, 1.0 / 0.0]; }",
            "a.rhai: `this.best[1]` cannot be saved: it is not finite",
        ),
        (
            "fn start() { this.a = #{ b: 'x' }; }",
            "`this.a.b` cannot be saved: it is a `char`",
        ),
        ("fn start() { this.f = || 1; }", "`this.f`"),
        (
            "fn step(s) { this.last = [[[this.last]]]; }",
            "more than 64 deep",
        ),
    ] {
        let TestGame {
            inner: game,
            mut world,
            mut settings,
            ..
        } = run_script(script);
        let error = game
            .save_to_string(&mut world, &mut settings)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
    let mut deepest = run_script("fn step(s) { this.last = [[this.last]]; }");
    let saved = deepest.save_to_string();
    deepest.load_from_string(&saved).unwrap();
}

#[test]
fn a_stopped_script_runs_again_in_a_saved_game_once_it_is_edited() {
    let saved = run_script("fn step(s) { loop {} }").save_to_string();
    let mut mended = run_script("fn step(s) { print(1); }");
    mended.load_from_string(&saved).unwrap();
    mended.lines.clear();
    mended.run(1.0 / 60.0);
    assert_eq!(mended.lines, ["1"]);
}
