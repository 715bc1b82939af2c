//! The fixed step, recordings and saved games.

use cookhouse_fixtures::Folder;
use cookhouse_game::{GameError, UserFolders};
use serde_json::Value;

use crate::corrupt_saves::without_checksum;
use crate::game_harness::{FLOOR, FOLLOW_CAMERA, HERO, TestGame, asset_folder, cook, models};

const SCRIPT: &str = r#"
fn start() { this.balls = []; this.hits = 0; set_setting("weather.kind", "storm"); }
fn step(seconds) {
    if pressed("use") {
        let at = position("hero");
        this.balls.push(create("ball", [at[0] + random(), at[1] + 3.0, at[2] - 1.0]));
        if this.balls.len > 3 { destroy(this.balls.shift()); }
    }
    if time() > 4.0 && time() < 4.02 { fire("dummy", "trip"); }
}
fn event(event) { if event.kind == "contact" { this.hits += 1; set_text("count", this.hits); } }
"#;

/// Hills with props, a heap of boxes, a hinge, a ragdoll, the sea, a storm and a running clock.
fn busy_scene() -> Folder {
    let folder = asset_folder();
    folder.write("a.rhai", SCRIPT);
    let all = models(&[
        "{ name = 'hero', source = 'figure.glb', position = [495, 9, 0], controller = {}, \
         animator = 'gait' }",
        "{ name = 'dummy', source = 'figure.glb', position = [499, 9, -6], animator = 'gait', \
         parameters.speed = 0.5 }",
        "{ source = 'block.glb', position = [495, 12, -4], scale = 0.3, body = 'dynamic', \
         mass = 5, scatter = { count = 30, size = [3, 9, 3] } }",
        "{ name = 'ball', source = 'ball.glb', scale = 0.2, spares = 4, body = 'dynamic' }",
        "{ name = 'arm', source = 'block.glb', position = [498, 9, 3], scale = [1, 0.1, 0.1], \
         body = 'dynamic' }",
    ]);
    let lines = [
        &all,
        FOLLOW_CAMERA,
        "constraint = [{ kind = 'hinge', body = 'arm', point = [497, 9, 3], axis = [0, 0, 1] }]",
        "ui = [{ name = 'count', text = '' }]",
        "ocean.level = -1",
        "player = { clock.auto_advance = true, weather.transition = 1, wind.speed = 2, \
         swell.strength = 0 }",
        "[[animator]]\nname = 'gait'\ntransitions = [{ to = 'limp', when = 'on trip' }]",
        "states = [{ name = 'go', motion = 'stride', blend = [{ clip = 'Idle' }, \
         { clip = 'Run' }] }, { name = 'limp', ragdoll = true }]",
        "[terrain]\ngenerator = { kind = 'ridged', amplitude = 6, wavelength = 90 }\n\
         runtime = true\ncell_size = 1",
        "[[terrain.scatter]]\nsources = ['ball.glb']\nspacing = 6\nsolid = true",
    ];
    assert_eq!(cook(&folder, &lines), [""; 0]);
    folder
}

/// Plays for 14 s at an uneven frame rate, with a pause in it, and writes `a.input`. Returns the
/// final state as a saved game.
fn record(folder: &Folder) -> String {
    let mut game = TestGame::open(folder);
    game.inner.record(&game.settings);
    for frame in 0..600u32 {
        game.set("key.w", f32::from(frame > 40));
        game.set("pad.left_x", (frame as f32 / 70.0).sin());
        game.set("mouse.x", 3.0);
        game.set("key.space", f32::from(frame % 90 == 0 && frame != 270));
        game.set("key.e", f32::from(frame % 50 == 0));
        game.set("key.escape", f32::from(frame == 260 || frame == 280));
        game.advance([0.007, 0.016, 0.047][frame as usize % 3]);
    }
    folder.write("a.input", game.recording().unwrap());
    assert!(game.take_faults().is_empty());
    assert!(game.world.state_of(game.entity("dummy").unwrap()) == Some("limp"));
    game.save_to_string()
}

/// Replays up to a step.
fn replay(game: &mut TestGame, folder: &Folder, rate: f64, end: u64) {
    game.replay(&folder.path("a.input")).unwrap();
    // The game takes a step as soon as it begins, so the last frames are shortened, to keep it from
    // running past `end`.
    while game.steps() < end {
        game.advance(
            rate.recip()
                .min((end - game.steps() - 1) as f64 / 60.0)
                .max(1e-3),
        );
    }
    assert_eq!(game.steps(), end);
}

fn json(saved: &str) -> Value {
    serde_json::from_str(saved).unwrap()
}

/// Gives the game user folders within `folder`.
fn keep_user_files(game: &mut TestGame, folder: &Folder) -> Result<(), GameError> {
    game.inner.keep_in(
        UserFolders::within(&folder.path("user")),
        &mut game.settings,
    )
}

#[test]
fn a_replayed_walk_ends_in_the_same_state_at_any_frame_rate_and_thread_count() {
    let folder = busy_scene();
    let expected = record(&folder);
    let end = json(&expected)["sections"]["progress"]["data"]["steps"]
        .as_u64()
        .unwrap();
    assert!(end > 800);
    assert!(
        json(&expected)["sections"]["script a.rhai"]["data"]["state"]["hits"].as_u64() > Some(30)
    );
    for (rate, threads) in [(144.0, 1), (23.0, 4), (5.0, 2)] {
        let mut game = TestGame::open(&folder);
        game.set_threads(threads);
        replay(&mut game, &folder, rate, end);
        assert!(
            game.save_to_string() == expected,
            "{rate} frames a second on {threads} threads"
        );
    }
}

#[test]
fn saving_and_loading_matches_an_uninterrupted_run() {
    let folder = busy_scene();
    let expected = record(&folder);
    let end = json(&expected)["sections"]["progress"]["data"]["steps"]
        .as_u64()
        .unwrap();
    let mut used = TestGame::open(&folder);
    replay(&mut used, &folder, 60.0, 777);
    // Save while the heap and the ragdoll are moving, and just before and after the simulation's
    // restart at step 600.
    for stop in [300, 600, 601] {
        let mut first = TestGame::open(&folder);
        replay(&mut first, &folder, 60.0, stop);
        let midway_save = first.save_to_string();
        let mut fresh = TestGame::open(&folder);
        let mut games = vec![&mut fresh];
        if stop == 300 {
            games.push(&mut used);
        }
        for game in games {
            game.load_from_string(&midway_save).unwrap();
            assert!(game.save_to_string() == midway_save, "loaded at {stop}");
            replay(game, &folder, 60.0, end);
            assert!(game.save_to_string() == expected, "from {stop}");
        }
    }
}

#[test]
fn frames_interpolate_between_fixed_steps() {
    let ball = "{ name = 'ball', source = 'ball.glb', position = [5, 9, 0], body = 'dynamic', \
        velocity = [6, 0, 0] }";
    let mut game = TestGame::new(
        &asset_folder(),
        &[
            &models(&[FLOOR, HERO, ball]),
            FOLLOW_CAMERA,
            "player.physics.steps_per_second = 20",
        ],
    );
    game.set("key.w", 1.0);
    game.run(0.25);
    for frame in 1..=60 {
        let before = game.viewpoint().position;
        game.advance(1.0 / 144.0);
        let time = 0.25 + f64::from(frame) / 144.0;
        assert!((game.position("ball").x - 5.0 - 6.0 * time).abs() < 1e-4);
        assert!((game.world.time() - time).abs() < 1e-9);
        assert!((before.z - game.viewpoint().position.z - 1.5 / 144.0).abs() < 1e-5);
        assert!((game.viewpoint().position.z - game.position("hero").z - 4.0).abs() < 1e-5);
    }
}

#[test]
fn old_saves_migrate_and_match_entities_by_name() {
    let folder = asset_folder();
    let spares = |count: u32| {
        format!("{{ name = 'ball', source = 'ball.glb', body = 'dynamic', spares = {count} }}")
    };
    let block = |name: &str, x: u32| {
        format!(
            "{{ name = '{name}', source = 'block.glb', position = [{x}, 4, 9], body = 'dynamic' }}"
        )
    };
    folder.write(
        "a.rhai",
        r#"fn start() { this.coins = 3; for x in [9, 19, 29] { create("ball", [x, 1, 0]); } destroy("ball.1"); }"#,
    );
    folder.write("b.rhai", "fn start() { this.kept = 7; }");
    let scripts = "script = [{ source = 'a.rhai' }, { source = 'b.rhai' }]";
    let mut old = TestGame::new(
        &folder,
        &[
            &models(&[
                FLOOR,
                HERO,
                &block("kept", 0),
                &block("gone", 5),
                &spares(3),
            ]),
            FOLLOW_CAMERA,
            scripts,
        ],
    );
    old.set("key.w", 1.0);
    old.run(2.0);
    let saved = old.save_to_string();

    let migrate = r#"fn migrate(version) { if version == 1 { this = #{ cents: this.coins * 100 }; } else { this.cents += 5; } }"#;
    folder.write(
        "a.rhai",
        format!("{migrate} fn step(seconds) {{ print(this.cents); }}"),
    );
    let all = models(&[
        &block("new", 20),
        &spares(2),
        &block("kept", 40),
        HERO,
        FLOOR,
    ]);
    let mut new = TestGame::new(
        &folder,
        &[
            &all,
            FOLLOW_CAMERA,
            "script = [{ source = 'a.rhai', version = 3 }]",
        ],
    );
    new.load_from_string(&saved).unwrap();
    assert!(
        ["hero", "kept", "ball.2"]
            .iter()
            .all(|name| new.position(name) == old.position(name))
    );
    assert!(new.position("ball.1") == old.position("ball.3"));
    assert!(new.position("new").y == 4.0);
    assert!(new.take_faults().concat().contains("`gone`"));
    new.run(1.0 / 60.0);
    assert_eq!(new.lines, ["305"]);
    let newer = new.save_to_string();
    assert_eq!(
        json(&newer)["sections"]["script b.rhai"]["data"]["state"]["kept"],
        7
    );

    let before = old.save_to_string();
    for (text, cause) in [
        (newer.as_str(), "section `script a.rhai`: it is version 3"),
        (&saved[..saved.len() / 2], "no whole saved game"),
        (
            &saved.replacen("\"version\":2", "\"version\":3", 1),
            "version 3",
        ),
        (
            &without_checksum(json(&saved.replace("\"steps\":", "\"steps\":-"))),
            "section `progress`",
        ),
    ] {
        let error = old.load_from_string(text).unwrap_err();
        assert!(
            error.contains(cause) && old.save_to_string() == before,
            "{error}"
        );
    }
}

#[test]
fn the_menu_saves_loads_and_persists_preferences() {
    let folder = asset_folder();
    folder.write("user/settings.toml", "input.move_y = ['key.i', '-key.k']");
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW_CAMERA]);
    keep_user_files(&mut game, &folder).unwrap();
    game.set("key.i", 1.0);
    game.run(1.0);
    for key in [
        "key.escape",
        "key.down",
        "key.enter",
        "key.down",
        "key.left",
        "key.left",
        "key.escape",
    ] {
        game.tap(key);
        game.run(0.05);
    }
    let saved = json(&String::from_utf8(folder.read("user/saves/quick.save")).unwrap());
    assert!(game.position("hero").z < -1.4);
    assert!(saved["sections"]["entities"]["data"]["hero"]["controller"].is_object());

    let mut next = TestGame::open(&folder);
    keep_user_files(&mut next, &folder).unwrap();
    assert_eq!(next.settings.audio.master, 0.9);
    for key in ["key.escape", "key.down", "key.right", "key.enter"] {
        next.tap(key);
    }
    next.run(0.05);
    assert!(next.position("hero").z < -1.4 && !next.is_paused());

    folder.write("user/settings.toml", "player.audio.master = 7");
    let mut last = TestGame::open(&folder);
    assert!(
        keep_user_files(&mut last, &folder)
            .unwrap_err()
            .to_string()
            .contains("settings.toml: line 1")
    );
    last.prefer(vec![("audio.music".into(), "0".into())]);
    assert_eq!(
        folder.read("user/settings.toml"),
        b"player.audio.master = 7"
    );
}

#[test]
fn handwritten_recordings_parse_and_errors_report_their_line() {
    let folder = asset_folder();
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW_CAMERA]);
    folder.write(
        "a.input",
        "\u{feff}cookhouse input 1\r\n\r\n# Ahead.\r\n0\tmove_y  1 # now\r\n120 !end",
    );
    game.replay(&folder.path("a.input")).unwrap();
    assert_eq!(game.steps_to_replay(), Some(120));
    for (text, cause) in [
        ("0 move_y 1", "no recording"),
        ("cookhouse input 1\n5 jump 1\n3 jump 0", "line 3"),
        (
            "cookhouse input 1\n5 !end\n9 jump 0",
            "line 3: it comes after",
        ),
        ("cookhouse input 1\n5 jump#2 1", "`jump#2`"),
        ("cookhouse input 1\n5 jmup 1", "`jump`"),
    ] {
        folder.write("a.input", text);
        let error = game
            .replay(&folder.path("a.input"))
            .unwrap_err()
            .to_string();
        assert!(error.contains("a.input"), "{error}");
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn replays_save_to_memory_and_report_loading_an_empty_slot() {
    let folder = asset_folder();
    let script = r#"fn start() { this.n = 0; } fn step(s) { this.n += 1; if this.n % 5 == 0 { save(`at${this.n}`); } }"#;
    folder
        .write("a.rhai", script)
        .write("a.input", "cookhouse input 1\n1 !press load\n5 !end");
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW_CAMERA]);
    keep_user_files(&mut game, &folder).unwrap();
    game.replay(&folder.path("a.input")).unwrap();
    game.run(0.2);
    assert_eq!(
        ["at5", "at10"].map(|slot| folder.path(&format!("user/saves/{slot}.save")).exists()),
        [false, true]
    );
    assert!(
        game.take_faults()
            .concat()
            .contains("`quick`, which is empty")
    );
}

#[test]
fn saving_preferences_preserves_comments_and_order() {
    let folder = asset_folder();
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW_CAMERA]);
    for (before, after) in [
        (
            "# Mine\n[input]\njump = 'key.j'\n[player]\naudio.music = 0.5 # quiet\n",
            "# Mine\n[input]\njump = 'key.j'\n[player]\naudio.master = \"0.9\"\n\
             audio.music = \"0\" # quiet\n",
        ),
        (
            "player.audio.music = 1\r\n[input] # keys\r\n",
            "player.audio.music = \"0\"\r\nplayer.audio.master = \"0.9\"\r\n[input] # keys\r\n",
        ),
    ] {
        folder.write("user/settings.toml", before);
        keep_user_files(&mut game, &folder).unwrap();
        game.prefer(vec![
            ("audio.music".into(), "0".into()),
            ("audio.master".into(), "0.9".into()),
        ]);
        assert_eq!(
            String::from_utf8(folder.read("user/settings.toml")).unwrap(),
            after
        );
    }
}
