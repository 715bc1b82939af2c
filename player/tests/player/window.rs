//! The player's window. Each test starts a private X server, and sends input with xdotool.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::{Folder, Run};

use crate::assets::cube_model;
use crate::desktop::Desktop;
use crate::program::PLAYER;
use crate::stage::{MODEL, cook_scene};
use crate::terrain_scene::SMALL_TERRAIN;
use crate::window_manager::RootListener;

/// The xdotool commands that wait for the player's window and give it the keyboard focus.
const FOCUS_WINDOW: &str = "search --sync --name Cookhouse windowfocus --sync";

/// The screen's middle column.
const CENTER: usize = 500;

const RED: [u8; 3] = [255, 0, 0];

/// The colour of level ground in the debug view of normals.
const UPWARD_NORMAL: [u8; 3] = [128, 255, 128];

#[test]
fn the_window_handles_debug_keys_camera_input_and_hot_reload() {
    let folder = cube_model(matte([1.0, 0.0, 0.0]));
    cook_scene(
        &folder,
        &[
            MODEL,
            "camera = [{ position = [0, 0, 6] }]",
            "player.debug.view = 'albedo'",
        ],
    );
    let desktop = Desktop::start(folder);
    let mut player = desktop.spawn_player("a.pack --size 1000x300 --screenshot last.png");
    // Digits choose debug views: 1 is lit, 4 is albedo, 5 is normals and 7 is overdraw. `front` and
    // `left` are the normals of the cube's faces.
    let front = [128, 128, 255];
    let left = [0, 128, 128];
    let background = [31, 32, 36];
    let panel = [27, 27, 27];

    desktop.send_and_expect("mousemove 700 150", CENTER, RED);
    desktop.send_and_expect(&format!("{FOCUS_WINDOW} key 5"), CENTER, front);
    // A drag of 157 pixels orbits by a quarter turn. The pause lets a frame see the press alone.
    desktop.send_and_expect("mousedown 1 sleep 1 mousemove 857 150", CENTER, left);
    // C returns to the scene's camera, and A moves left until the cube is out of view.
    desktop.send_and_expect("mouseup 1 key c", CENTER, front);
    desktop.send_and_expect("keydown a", CENTER, background);
    desktop.send_and_expect("keyup a sleep 1 key c", CENTER, front);
    desktop.send_and_expect("key 1", 700, [0; 3]);
    desktop.send_and_expect("key 1", 13, panel);
    desktop.send_and_expect("key 5", CENTER, front);

    desktop.send_and_expect("key 4", CENTER, RED);
    // Cooking the pack again reloads it in the running player.
    let dimmed = "model = [{ source = 'model.glb', tint = [0.216, 1, 1] }]";
    cook_scene(
        &desktop.folder,
        &[
            dimmed,
            "camera = [{ position = [0, 0, 6] }]",
            "player.debug.view = 'albedo'",
        ],
    );
    desktop.send_and_expect("key 4", CENTER, [128, 0, 0]);

    // F9 writes a trace of the profiler.
    desktop.send_and_expect("key F9 key 7", CENTER, [0, 0, 255]);
    let trace: serde_json::Value =
        serde_json::from_slice(&desktop.folder.read("trace-1.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert!(events.iter().any(|event| event["name"] == "gbuffer"));

    desktop.send("key Escape");
    assert!(player.0.wait().unwrap().success());
    let screenshot = image::open(desktop.folder.path("last.png")).unwrap();
    let [_, _, blue] = screenshot.into_rgb8()[(500, 150)].0;
    assert_eq!(blue, 255);
}

#[test]
fn the_f_key_toggles_the_terrain_wireframe() {
    let folder = Folder::default();
    let terrain =
        "terrain = { generator.amplitude = 0, size = [64, 64], layer = [{ color = [1, 0, 0] }] }";
    let camera = "camera = [{ position = [0, 9, 0], target = [0, 0, 0], height = 6 }]";
    cook_scene(
        &folder,
        &[
            terrain,
            camera,
            SMALL_TERRAIN,
            "player.debug.view = 'albedo'",
        ],
    );
    let desktop = Desktop::start(folder);
    let mut player = desktop.spawn_player("a.pack --size 1000x300 --snapshot last.json");
    desktop.send_and_expect("mousemove 700 150", 700, RED);
    desktop.send_and_expect(&format!("{FOCUS_WINDOW} key f key 5"), 700, UPWARD_NORMAL);
    desktop.send("key Escape");
    assert!(player.0.wait().unwrap().success());
    let snapshot = desktop.last_snapshot();
    assert!(snapshot.contains("debug.wireframe:true"), "{snapshot}");
}

#[cfg(feature = "game")]
#[test]
fn a_windowed_game_handles_movement_saving_resizing_and_quitting() {
    use cookhouse_fixtures::ChildGuard;

    use crate::game_scene::{hero_position, save_sections, small_game};

    let script = "fn start() { set_setting(`debug.view`, `albedo`); }
        fn step(seconds) { if position(`hero`)[2] < -1.0 { set_setting(`debug.view`, `normals`); } }
        fn event(event) { if event.kind == `press` && event.name == `save` { set_setting(`debug.view`, `albedo`); } }";
    let desktop = Desktop::start(small_game(script));
    let mut command = desktop.command(
        PLAYER,
        "a.pack --size 1000x300 --record a.input --save last.save --screenshot last.png",
    );
    let home = ["XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, desktop.folder.path(name)));
    let mut player = ChildGuard(command.envs(home).spawn().unwrap());
    let sky = [31, 32, 36];
    let floor = [188; 3];

    desktop.send_and_expect("mousemove 700 150", 900, sky);
    desktop.send_and_expect(
        &format!("{FOCUS_WINDOW} sleep 1 mousemove_relative 0 60"),
        900,
        floor,
    );
    // The script switches to the normals view once the hero has walked a metre.
    desktop.send_and_expect("keydown w", 900, UPWARD_NORMAL);
    // The menu's panel lies in the middle.
    desktop.send_and_expect("keyup w key Escape", 424, [27, 46, 36]);
    desktop.send_and_expect("key Down key Return key Down key Left", 900, floor);
    desktop.send_and_expect(
        "search --name Cookhouse windowsize --sync 600 280",
        229,
        [34, 38, 43],
    );
    desktop.send("key Down key Down key Down key Return");
    assert!(player.0.wait().unwrap().success());

    let folder = &desktop.folder;
    assert_eq!(
        image::image_dimensions(folder.path("last.png")).unwrap(),
        (600, 280)
    );
    let quick_save = "XDG_DATA_HOME/cookhouse/Small/saves/quick.save";
    assert!(hero_position(folder, quick_save)[2] < -1.0);
    // The Left key lowered a setting in the menu by one step.
    let settings = folder.read("XDG_CONFIG_HOME/cookhouse/Small/settings.toml");
    assert!(String::from_utf8(settings).unwrap().contains("0.95"));

    // Replaying the recorded input without a window ends in the same state.
    Run::of(&mut folder.command(
        PLAYER,
        "a.pack --headless --size 16x16 --draw-every 9999 --replay a.input --save again.save",
    ))
    .success();
    assert!(save_sections(folder, "again.save") == save_sections(folder, "last.save"));
}

#[test]
fn fullscreen_modes_request_fullscreen_and_remember_the_monitor() {
    let folder = cube_model(matte([1.0, 0.0, 0.0]));
    cook_scene(&folder, &[MODEL, "player.window.mode = 'borderless'"]);
    let desktop = Desktop::start(folder);
    let mut listener = RootListener::connect(&desktop.display);
    // Xvfb's monitor is called `screen`. It has one video mode, so an exclusive window asks for the
    // same as a borderless one. The name of an unplugged monitor stays in the settings.
    for (options, is_fullscreen, monitor) in [
        ("", true, "screen"),
        ("--set window.mode=windowed", false, ""),
        ("--set window.mode=exclusive", true, "screen"),
        ("--set window.monitor=unplugged", true, "unplugged"),
    ] {
        let arguments = format!("a.pack --size 99x99 --frames 3 --snapshot last.json {options}");
        Run::of(&mut desktop.command(PLAYER, arguments.trim())).success();
        assert_eq!(
            listener.take_fullscreen_request(),
            is_fullscreen,
            "{arguments}"
        );
        let snapshot = desktop.last_snapshot();
        let kept_monitor = snapshot
            .lines()
            .find_map(|line| line.strip_prefix("window.monitor:"));
        assert_eq!(
            kept_monitor.unwrap().trim_end_matches(','),
            monitor,
            "{arguments}"
        );
    }
}
