//! Games as they are drawn, and as the program runs them.

use std::process::Command;

use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::sounds::tone;
use cookhouse_fixtures::{Folder, Run, Running, shapes};
use cookhouse_player::Screenshot;
use serde_json::Value;

use crate::stage::{FRONT_CAMERA, apply_settings, coverage, play, play_file};

const PLAYER: &str = env!("CARGO_BIN_EXE_player");

fn with_block() -> Folder {
    let folder = Folder::default();
    folder.write("block.glb", glb(&shapes::cube(), &[matte([0.5; 3])], &[]));
    folder
}

/// The pixels' worth of a channel, and the least and the greatest column and row that has over half of it.
fn ink(shot: &Screenshot, channel: usize) -> (f32, [u32; 4]) {
    let places = || {
        (0..)
            .zip(&shot.picture)
            .filter(|own| own.1[channel] > 127)
            .map(|(at, _)| [at % shot.size[0], at / shot.size[0]])
    };
    let ends = [0, 1].map(|axis| {
        [
            places().map(|own| own[axis]).min(),
            places().map(|own| own[axis]).max(),
        ]
        .map(Option::unwrap_or_default)
    });
    (
        shot.picture
            .iter()
            .map(|pixel| f32::from(pixel[channel].saturating_sub(2)) / 253.0)
            .sum(),
        ends.as_flattened().try_into().unwrap(),
    )
}

#[test]
fn the_interface_has_its_own_colours_whatever_the_exposure_and_its_text_is_sharp_at_any_size() {
    let boxed = "ui = [{ anchor = 'top_left', margin = 40, width = 400, height = 200, background = [0.2, 0.8, 0.4], theme.radius = 80 }]";
    let mut player = play(&with_block(), &[FRONT_CAMERA, boxed]);
    apply_settings(&mut player, "exposure.ev100=-5 render.scale=0.5");
    let shot = player.screenshot([180, 180]).unwrap();
    let area = 100.0 * 50.0 - (4.0 - std::f32::consts::PI) * 400.0;
    assert_eq!(
        (shot.picture[30 * 180 + 60], ink(&shot, 1).1),
        ([51, 204, 102, 255], [10, 109, 10, 59])
    );
    assert!((ink(&shot, 1).0 / 0.8 / area - 1.0).abs() < 0.01);

    // A bar's ink grows with the square of its size, and its edge stays a pixel wide.
    let bar = |size: u32| {
        play(
            &with_block(),
            &[
                FRONT_CAMERA,
                &format!("ui = [{{ text = 'I', theme = {{ size = {size}, color = [1, 0, 0] }} }}]"),
            ],
        )
        .screenshot([360; 2])
        .unwrap()
    };
    let small = bar(100);
    let large = bar(600);
    let soft = large.picture[180 * 360..][..360]
        .iter()
        .filter(|pixel| (12..243).contains(&pixel[0]))
        .count();
    assert!(
        (ink(&large, 0).0 / ink(&small, 0).0 / 36.0 - 1.0).abs() < 0.04 && soft <= 2,
        "{:?} {:?} {soft}",
        ink(&large, 0),
        ink(&small, 0)
    );
}

#[test]
fn a_label_stands_in_the_world_behind_what_is_nearer_and_a_spare_is_not_drawn() {
    let label = "node = [{ position = [0, 0.5, 0], label = { text = 'HHHH', size = 0.5, color = [1, 0, 0] } }]";
    let shown = |model: &str| {
        play(
            &with_block(),
            &[
                FRONT_CAMERA,
                label,
                &format!("model = [{{ source = 'block.glb', {model} }}]"),
            ],
        )
        .screenshot([200; 2])
        .unwrap()
    };
    let whole = shown("name = 'spare', spares = 2");
    let half = shown("position = [1, 0, 2]");
    let (all, [left, right, top, bottom]) = ink(&whole, 0);
    assert!(
        coverage(&whole) == 0.0
            && (left + right).abs_diff(199) <= 2
            && (top + bottom).abs_diff(100) <= 6,
        "{:?}",
        ink(&whole, 0)
    );
    assert!((ink(&half, 0).0 / all - 0.5).abs() < 0.02 && ink(&half, 0).1[1] < 100);
}

#[test]
fn a_label_that_is_no_billboard_narrows_as_its_node_turns() {
    let [facing, fixed] = [true, false].map(|turns| {
        let label = format!(
            "label = {{ text = 'HHHH', size = 0.5, color = [1, 0, 0], billboard = {turns} }}"
        );
        let node = format!("node = [{{ rotation = [0, 60, 0], {label} }}]");
        ink(
            &play(&with_block(), &[FRONT_CAMERA, &node])
                .screenshot([200; 2])
                .unwrap(),
            0,
        )
        .0
    });
    assert!((fixed / facing - 0.5).abs() < 0.04, "{fixed} of {facing}");
}

/// Cooks `a.pack`: a hero on a floor, a humming node, and `a.rhai`.
pub(crate) fn small_game(script: &str) -> Folder {
    let folder = with_block();
    folder
        .write("hum.wav", tone(500, 8000, 1.0))
        .write("a.rhai", script);
    let scene = [
        "model = [{ source = 'block.glb', position = [0, -1, 0], scale = [60, 1, 60], body = 'static' },",
        "{ name = 'hero', source = 'block.glb', scale = 0.2, controller = {}, audio.sound = 'hum' }]",
        "camera = [{ rig = { anchor = 'hero', offset = [0, 1, 0], arm = 3 } }]",
        "sound = [{ source = 'hum.wav' }]",
        "script = [{ source = 'a.rhai' }]",
        "game.name = 'Small'",
        "player = { render.antialiasing = 'none', ao.method = 'none', bloom.intensity = 0, shadow.enabled = false }",
    ];
    play(&folder, &scene);
    folder
}

pub(crate) fn save_sections(folder: &Folder, file: &str) -> Value {
    serde_json::from_slice::<Value>(&folder.read(file)).unwrap()["sections"].take()
}

pub(crate) fn hero_position(folder: &Folder, file: &str) -> Vec<f64> {
    serde_json::from_value(
        save_sections(folder, file)["entities"]["data"]["hero"]["transform"]["Trs"]["translation"]
            .take(),
    )
    .unwrap()
}

#[test]
fn the_program_replays_saves_loads_and_writes_the_sound_and_outlives_a_script_s_error() {
    let folder =
        small_game("fn start() { print(`hello`); }\nfn step(seconds) { position(`nothing`); }");
    folder.write(
        "a.input",
        "cookhouse input 1\n0 move_y 1\n50 jump 1\n120 !end",
    );
    let run = |options: &str| {
        Run::of(&mut folder.command(
            PLAYER,
            &format!("a.pack --headless --size 16x16 --draw-every 999 {options}"),
        ))
    };
    let whole = run("--replay a.input --save whole.save --wav a.wav --record b.input");
    whole.assert_ends(0, &["a.rhai: line 2", "nothing"]);
    assert_eq!(whole.success(), "hello\n");
    let sound = folder.read("a.wav");
    let place = hero_position(&folder, "whole.save");
    assert!(
        sound.len() == 44 + 2 * 48_000 * 4
            && sound[44..].chunks(2).any(|sample| sample[1] == 20)
            && place[2] < -2.8
    );

    run("--replay b.input --frames 70 --save half.save").success();
    run("--load half.save --replay b.input --frame-rate 17 --threads 1 --save again.save")
        .success();
    assert!(save_sections(&folder, "again.save") == save_sections(&folder, "whole.save"));
    run("--load a.input").assert_ends(1, &["a.input", "saved game"]);
}

#[test]
fn a_kill_during_a_save_leaves_the_last_one_whole() {
    // It does little but save, and much at a time.
    let folder = small_game(
        "fn start() { this.bulk = []; this.bulk.pad(90000, 1.5); } fn step(seconds) { save(`auto`); }",
    );
    let path = folder.path("user/saves/auto.save");
    let headless = "a.pack --headless --size 16x16 --draw-every 9999999";
    for round in 0..4 {
        let running = Running(
            folder
                .command(
                    PLAYER,
                    &format!("{headless} --frames 9999999 --user-folder user"),
                )
                .spawn()
                .unwrap(),
        );
        let parts = || {
            std::fs::read_dir(folder.path("user/saves"))
                .map_or(0, |all| all.count().saturating_sub(1))
        };
        let left_over = parts();
        let began = std::time::Instant::now();
        while !path.exists() || parts() <= left_over {
            assert!(
                began.elapsed().as_secs() < 120,
                "no save began in round {round}"
            );
        }
        drop(running);
        assert!(hero_position(&folder, "user/saves/auto.save").len() == 3);
    }
    Run::of(&mut folder.command(PLAYER, &format!("{headless} --load user/saves/auto.save")))
        .success();
}

#[test]
fn without_its_feature_the_player_links_no_physics_audio_or_scripting() {
    let linked = |more: &[&str]| {
        let tree = [
            "tree",
            "--offline",
            "--locked",
            "-p",
            "cookhouse-player",
            "-e",
            "normal",
            "--prefix",
            "none",
        ];
        let all = Run::of(Command::new(env!("CARGO")).args(tree).args(more)).success();
        ["oxijolt ", "kira ", "cpal ", "gilrs ", "rhai ", "taffy "]
            .map(|name| all.lines().any(|line| line.starts_with(name)))
    };
    assert_eq!(
        (linked(&[]), linked(&["--no-default-features"])),
        ([true; 6], [false; 6])
    );
}

#[test]
fn the_cook_links_scripting_and_none_of_the_player_s_game_audio_or_gpu_code() {
    let tree = [
        "tree",
        "--offline",
        "--locked",
        "-p",
        "cookhouse-cook",
        "-e",
        "normal",
        "--prefix",
        "none",
    ];
    let all = Run::of(Command::new(env!("CARGO")).args(tree)).success();
    let linked = ["rhai ", "cookhouse-game ", "kira ", "wgpu "]
        .map(|name| all.lines().any(|line| line.starts_with(name)));
    assert_eq!(linked, [true, false, false, false]);
}

#[test]
fn the_example_s_tower_stands_until_it_is_hit_and_can_be_built_again() {
    let folder = Folder::default();
    let mut player = play_file(
        &folder,
        in_repository("examples/game/art").to_str().unwrap(),
    );
    folder.write(
        "a.input",
        "cookhouse input 1\n120 use 1\n122 use 0\n300 again 1\n302 again 0\n400 !end",
    );
    player
        .game_mut()
        .unwrap()
        .0
        .replay(&folder.path("a.input"))
        .unwrap();
    let mut score_after = |steps| {
        for _ in 0..steps {
            player.advance(1.0 / 60.0).unwrap();
        }
        player.screenshot([16; 2]).unwrap();
        assert_eq!(player.take_warnings(), [""; 0]);
        player
            .game()
            .unwrap()
            .element("score")
            .unwrap()
            .1
            .unwrap()
            .to_owned()
    };
    let standing = score_after(110);
    let hit = score_after(180);
    let again = score_after(60);
    assert_eq!([standing, again], ["Bricks: 10   Throws: 0"; 2]);
    assert!(!hit.contains("10") && hit.ends_with("Throws: 1"), "{hit}");
}
