//! The fixed step, recordings and saved games.

use cookhouse_fixtures::Folder;
use cookhouse_game::UserFolders;
use serde_json::Value;

use crate::arena::{Arena, FLOOR, FOLLOW, HERO, cook, kit, models};
use crate::damage::without_checksum;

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
fn busy() -> Folder {
    let folder = kit();
    folder.write("a.rhai", SCRIPT);
    let all = models(&[
        "{ name = 'hero', source = 'figure.glb', position = [495, 9, 0], controller = {}, animator = 'own' }",
        "{ name = 'dummy', source = 'figure.glb', position = [499, 9, -6], animator = 'own', parameters.speed = 0.5 }",
        "{ source = 'block.glb', position = [495, 12, -4], scale = 0.3, body = 'dynamic', mass = 5, scatter = { count = 30, size = [3, 9, 3] } }",
        "{ name = 'ball', source = 'ball.glb', scale = 0.2, spares = 4, body = 'dynamic' }",
        "{ name = 'arm', source = 'block.glb', position = [498, 9, 3], scale = [1, 0.1, 0.1], body = 'dynamic' }",
    ]);
    let lines = [
        &all,
        FOLLOW,
        "constraint = [{ kind = 'hinge', body = 'arm', point = [497, 9, 3], axis = [0, 0, 1] }]",
        "ui = [{ name = 'count', text = '' }]",
        "ocean.level = -1",
        "player = { clock.auto_advance = true, weather.transition = 1, wind.speed = 2, swell.strength = 0 }",
        "[[animator]]\nname = 'own'\ntransitions = [{ to = 'limp', when = 'on trip' }]",
        "states = [{ name = 'go', motion = 'stride', blend = [{ clip = 'Idle' }, { clip = 'Run' }] }, { name = 'limp', ragdoll = true }]",
        "[terrain]\ngenerator = { kind = 'ridged', amplitude = 6, wavelength = 90 }\nruntime = true\ncell_size = 1",
        "[[terrain.scatter]]\nsources = ['ball.glb']\nspacing = 6\nsolid = true",
    ];
    assert_eq!(cook(&folder, &lines), [""; 0]);
    folder
}

/// Plays for 14 s at an uneven frame rate, with a pause in it, and writes `a.input`. Returns the end.
fn record(folder: &Folder) -> String {
    let mut arena = Arena::open(folder);
    arena.game.record(&arena.settings);
    for frame in 0..600u32 {
        arena.set("key.w", f32::from(frame > 40));
        arena.set("pad.left_x", (frame as f32 / 70.0).sin());
        arena.set("mouse.x", 3.0);
        arena.set("key.space", f32::from(frame % 90 == 0 && frame != 270));
        arena.set("key.e", f32::from(frame % 50 == 0));
        arena.set("key.escape", f32::from(frame == 260 || frame == 280));
        arena.advance([0.007, 0.016, 0.047][frame as usize % 3]);
    }
    folder.write("a.input", arena.recording().unwrap());
    assert!(
        arena.take_faults().is_empty()
            && arena.world.state_of(arena.entity("dummy").unwrap()) == Some("limp")
    );
    arena.saved()
}

/// Replays up to a step.
fn replay(arena: &mut Arena, folder: &Folder, rate: f64, end: u64) {
    arena.replay(&folder.path("a.input")).unwrap();
    while arena.steps() < end {
        arena.advance(
            rate.recip()
                .min((end - arena.steps() - 1) as f64 / 60.0)
                .max(1e-3),
        );
    }
    assert_eq!(arena.steps(), end);
}

fn json(saved: &str) -> Value {
    serde_json::from_str(saved).unwrap()
}

#[test]
fn a_replayed_walk_ends_in_the_same_state_at_any_frame_rate_and_thread_count() {
    let folder = busy();
    let wanted = record(&folder);
    let end = json(&wanted)["sections"]["progress"]["data"]["steps"]
        .as_u64()
        .unwrap();
    assert!(
        end > 800
            && json(&wanted)["sections"]["script a.rhai"]["data"]["state"]["hits"].as_u64()
                > Some(30)
    );
    for (rate, threads) in [(144.0, 1), (23.0, 4), (5.0, 2)] {
        let mut arena = Arena::open(&folder);
        arena.set_threads(threads);
        replay(&mut arena, &folder, rate, end);
        assert!(
            arena.saved() == wanted,
            "{rate} frames a second on {threads} threads"
        );
    }
}

#[test]
fn to_save_load_and_continue_equals_never_stopping() {
    let folder = busy();
    let wanted = record(&folder);
    let end = json(&wanted)["sections"]["progress"]["data"]["steps"]
        .as_u64()
        .unwrap();
    let mut used = Arena::open(&folder);
    replay(&mut used, &folder, 60.0, 777);
    // With the heap and the ragdoll moving, and on either side of the simulation's beginning again.
    for stop in [300, 600, 601] {
        let mut first = Arena::open(&folder);
        replay(&mut first, &folder, 60.0, stop);
        let half = first.saved();
        for arena in [&mut Arena::open(&folder), &mut used]
            .into_iter()
            .take(if stop == 300 { 2 } else { 1 })
        {
            arena.resume(&half).unwrap();
            assert!(arena.saved() == half, "loaded at {stop}");
            replay(arena, &folder, 60.0, end);
            assert!(arena.saved() == wanted, "from {stop}");
        }
    }
}

#[test]
fn drawing_lies_between_the_steps() {
    let ball = "{ name = 'ball', source = 'ball.glb', position = [5, 9, 0], body = 'dynamic', velocity = [6, 0, 0] }";
    let mut arena = Arena::new(
        &kit(),
        &[
            &models(&[FLOOR, HERO, ball]),
            FOLLOW,
            "player.physics.steps_per_second = 20",
        ],
    );
    arena.set("key.w", 1.0);
    arena.run(0.25);
    for frame in 1..=60 {
        let before = arena.eye().position;
        arena.advance(1.0 / 144.0);
        let time = 0.25 + f64::from(frame) / 144.0;
        assert!(
            (arena.at("ball").x - 5.0 - 6.0 * time).abs() < 1e-4
                && (arena.world.time() - time).abs() < 1e-9
        );
        assert!(
            (before.z - arena.eye().position.z - 1.5 / 144.0).abs() < 1e-5
                && (arena.eye().position.z - arena.at("hero").z - 4.0).abs() < 1e-5
        );
    }
}

#[test]
fn an_old_section_migrates_and_entities_are_found_by_name_in_a_changed_scene() {
    let folder = kit();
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
    let mut old = Arena::new(
        &folder,
        &[
            &models(&[
                FLOOR,
                HERO,
                &block("kept", 0),
                &block("gone", 5),
                &spares(3),
            ]),
            FOLLOW,
            scripts,
        ],
    );
    old.set("key.w", 1.0);
    old.run(2.0);
    let saved = old.saved();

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
    let mut new = Arena::new(
        &folder,
        &[
            &all,
            FOLLOW,
            "script = [{ source = 'a.rhai', version = 3 }]",
        ],
    );
    new.resume(&saved).unwrap();
    assert!(
        ["hero", "kept", "ball.2"]
            .iter()
            .all(|name| new.at(name) == old.at(name))
            && new.at("ball.1") == old.at("ball.3")
    );
    assert!(new.at("new").y == 4.0 && new.take_faults().concat().contains("`gone`"));
    new.run(1.0 / 60.0);
    assert_eq!(new.lines, ["305"]);
    let newer = new.saved();
    assert_eq!(
        json(&newer)["sections"]["script b.rhai"]["data"]["state"]["kept"],
        7
    );

    let before = old.saved();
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
        let why = old.resume(text).unwrap_err();
        assert!(why.contains(cause) && old.saved() == before, "{why}");
    }
}

#[test]
fn the_menu_saves_and_loads_and_the_user_s_choices_last() {
    let (folder, keep) = (kit(), |arena: &mut Arena, folder: &Folder| {
        arena.game.keep_in(
            UserFolders::within(&folder.path("user")),
            &mut arena.settings,
        )
    });
    folder.write("user/settings.toml", "input.move_y = ['key.i', '-key.k']");
    let mut arena = Arena::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW]);
    keep(&mut arena, &folder).unwrap();
    arena.set("key.i", 1.0);
    arena.run(1.0);
    for key in [
        "key.escape",
        "key.down",
        "key.enter",
        "key.down",
        "key.left",
        "key.left",
        "key.escape",
    ] {
        (arena.tap(key), arena.run(0.05)).1;
    }
    let place = json(&String::from_utf8(folder.read("user/saves/quick.save")).unwrap());
    assert!(
        arena.at("hero").z < -1.4
            && place["sections"]["entities"]["data"]["hero"]["controller"].is_object()
    );

    let mut next = Arena::open(&folder);
    keep(&mut next, &folder).unwrap();
    assert_eq!(next.settings.audio.master, 0.9);
    for key in ["key.escape", "key.down", "key.right", "key.enter"] {
        next.tap(key);
    }
    next.run(0.05);
    assert!(next.at("hero").z < -1.4 && !next.is_paused());

    folder.write("user/settings.toml", "player.audio.master = 7");
    let mut last = Arena::open(&folder);
    assert!(
        keep(&mut last, &folder)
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
fn a_recording_as_people_write_it_is_read_and_a_wrong_one_names_its_line() {
    let folder = kit();
    let mut arena = Arena::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW]);
    folder.write(
        "a.input",
        "\u{feff}cookhouse input 1\r\n\r\n# Ahead.\r\n0\tmove_y  1 # now\r\n120 !end",
    );
    arena.replay(&folder.path("a.input")).unwrap();
    assert_eq!(arena.steps_to_replay(), Some(120));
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
        let why = arena
            .replay(&folder.path("a.input"))
            .unwrap_err()
            .to_string();
        assert!(why.contains("a.input") && why.contains(cause), "{why}");
    }
}

#[test]
fn slots_reach_the_disk_once_a_replay_has_ended_and_an_empty_one_that_it_loads_is_a_fault() {
    let folder = kit();
    let script = r#"fn start() { this.n = 0; } fn step(s) { this.n += 1; if this.n % 5 == 0 { save(`at${this.n}`); } }"#;
    folder
        .write("a.rhai", script)
        .write("a.input", "cookhouse input 1\n1 !press load\n5 !end");
    let mut arena = Arena::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW]);
    arena
        .game
        .keep_in(
            UserFolders::within(&folder.path("user")),
            &mut arena.settings,
        )
        .unwrap();
    arena.replay(&folder.path("a.input")).unwrap();
    arena.run(0.2);
    assert_eq!(
        ["at5", "at10"].map(|slot| folder.path(&format!("user/saves/{slot}.save")).exists()),
        [false, true]
    );
    assert!(
        arena
            .take_faults()
            .concat()
            .contains("`quick`, which is empty")
    );
}

#[test]
fn a_choice_in_the_menu_leaves_the_user_s_comments_and_order() {
    let folder = kit();
    let mut arena = Arena::new(&folder, &[&models(&[FLOOR, HERO]), FOLLOW]);
    for (before, after) in [
        (
            "# Mine\n[input]\njump = 'key.j'\n[player]\naudio.music = 0.5 # quiet\n",
            "# Mine\n[input]\njump = 'key.j'\n[player]\naudio.master = \"0.9\"\naudio.music = \"0\" # quiet\n",
        ),
        (
            "player.audio.music = 1\r\n[input] # keys\r\n",
            "player.audio.music = \"0\"\r\nplayer.audio.master = \"0.9\"\r\n[input] # keys\r\n",
        ),
    ] {
        folder.write("user/settings.toml", before);
        arena
            .game
            .keep_in(
                UserFolders::within(&folder.path("user")),
                &mut arena.settings,
            )
            .unwrap();
        arena.prefer(vec![
            ("audio.music".into(), "0".into()),
            ("audio.master".into(), "0.9".into()),
        ]);
        assert_eq!(
            String::from_utf8(folder.read("user/settings.toml")).unwrap(),
            after
        );
    }
}
