//! Games: how their interface and labels are drawn, and how the program runs them.

use std::collections::BTreeSet;
use std::f32::consts::PI;
use std::process::Command;
use std::time::Instant;

use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::{ChildGuard, Folder, Run};
use cookhouse_player::Screenshot;

use crate::game_scene::{folder_with_block, hero_position, save_sections, small_game};
use crate::picture::coverage;
use crate::program::{PLAYER, run_player};
use crate::stage::{FRONT_CAMERA, apply_settings, play, play_file};

const RED: usize = 0;
const GREEN: usize = 1;

/// Returns the area that one channel covers, in pixels. Values up to 2 are ignored as dither.
fn covered_area(shot: &Screenshot, channel: usize) -> f32 {
    shot.picture
        .iter()
        .map(|pixel| f32::from(pixel[channel].saturating_sub(2)) / 253.0)
        .sum()
}

/// Returns the left, right, top and bottom bounds of the pixels in which a channel is above 127.
fn covered_bounds(shot: &Screenshot, channel: usize) -> [u32; 4] {
    let width = shot.size[0];
    let mut columns = Vec::new();
    let mut rows = Vec::new();
    for (index, pixel) in (0..).zip(&shot.picture) {
        if pixel[channel] > 127 {
            columns.push(index % width);
            rows.push(index / width);
        }
    }
    let bounds = [
        columns.iter().min(),
        columns.iter().max(),
        rows.iter().min(),
        rows.iter().max(),
    ];
    bounds.map(|bound| bound.copied().unwrap_or_default())
}

#[test]
fn ui_colours_ignore_exposure_and_text_is_sharp_at_any_size() {
    let panel = "ui = [{ anchor = 'top_left', margin = 40, width = 400, height = 200, background = [0.2, 0.8, 0.4], theme.radius = 80 }]";
    let mut player = play(&folder_with_block(), &[FRONT_CAMERA, panel]);
    apply_settings(&mut player, "exposure.ev100=-5 render.scale=0.5");
    let shot = player.screenshot([180, 180]).unwrap();
    assert_eq!(shot.picture[30 * 180 + 60], [51, 204, 102, 255]);
    // At this size an interface unit is a quarter of a pixel, so the corners have a radius of 20
    // pixels.
    assert_eq!(covered_bounds(&shot, GREEN), [10, 109, 10, 59]);
    // Rounding the four corners removes (4 - π) r². The green channel's value is 0.8.
    let expected_area = 100.0 * 50.0 - (4.0 - PI) * 400.0;
    assert!((covered_area(&shot, GREEN) / 0.8 / expected_area - 1.0).abs() < 0.01);

    // A letter's area grows with the square of its size, and each of its edges stays one pixel
    // wide.
    let render_letter = |size: u32| {
        let text =
            format!("ui = [{{ text = 'I', theme = {{ size = {size}, color = [1, 0, 0] }} }}]");
        play(&folder_with_block(), &[FRONT_CAMERA, &text])
            .screenshot([360; 2])
            .unwrap()
    };
    let small = render_letter(100);
    let large = render_letter(600);
    let area_ratio = covered_area(&large, RED) / covered_area(&small, RED);
    assert!((area_ratio / 36.0 - 1.0).abs() < 0.04, "{area_ratio}");
    let middle_row = &large.picture[180 * 360..][..360];
    let edge_pixels = middle_row
        .iter()
        .filter(|pixel| (12..243).contains(&pixel[RED]))
        .count();
    assert!(edge_pixels <= 2, "{edge_pixels}");
}

#[test]
fn world_labels_are_depth_tested_and_pooled_spares_are_hidden() {
    let label = "node = [{ position = [0, 0.5, 0], label = { text = 'HHHH', size = 0.5, color = [1, 0, 0] } }]";
    let render_with_block = |model: &str| {
        let block = format!("model = [{{ source = 'block.glb', {model} }}]");
        play(&folder_with_block(), &[FRONT_CAMERA, label, &block])
            .screenshot([200; 2])
            .unwrap()
    };
    let whole = render_with_block("name = 'spare', spares = 2");
    assert_eq!(coverage(&whole), 0.0);
    let [left, right, top, bottom] = covered_bounds(&whole, RED);
    assert!((left + right).abs_diff(199) <= 2, "{left} to {right}");
    assert!((top + bottom).abs_diff(100) <= 6, "{top} to {bottom}");

    // This block hides the label's right half.
    let half = render_with_block("position = [1, 0, 2]");
    assert!((covered_area(&half, RED) / covered_area(&whole, RED) - 0.5).abs() < 0.02);
    let [_, right, _, _] = covered_bounds(&half, RED);
    assert!(right < 100);
}

#[test]
fn a_non_billboard_label_is_foreshortened_as_its_node_turns() {
    let [billboard, fixed] = [true, false].map(|is_billboard| {
        let label = format!(
            "label = {{ text = 'HHHH', size = 0.5, color = [1, 0, 0], billboard = {is_billboard} }}"
        );
        let node = format!("node = [{{ rotation = [0, 60, 0], {label} }}]");
        let mut player = play(&folder_with_block(), &[FRONT_CAMERA, &node]);
        covered_area(&player.screenshot([200; 2]).unwrap(), RED)
    });
    // The cosine of 60 degrees is a half.
    assert!(
        (fixed / billboard - 0.5).abs() < 0.04,
        "{fixed} of {billboard}"
    );
}

#[test]
fn headless_games_replay_save_load_write_audio_and_survive_errors() {
    let folder =
        small_game("fn start() { print(`hello`); }\nfn step(seconds) { position(`nothing`); }");
    folder.write(
        "a.input",
        "cookhouse input 1\n0 move_y 1\n50 jump 1\n120 !end",
    );
    let run = |options: &str| {
        run_player(
            &folder,
            &format!("a.pack --headless --size 16x16 --draw-every 999 {options}"),
        )
    };

    let whole_run = run("--replay a.input --save whole.save --wav a.wav --record b.input");
    whole_run.assert_exit(0, &["a.rhai: line 2", "nothing"]);
    assert_eq!(whole_run.success(), "hello\n");
    assert!(hero_position(&folder, "whole.save")[2] < -2.8);
    // The sound is two seconds of 16-bit stereo, and is not silent.
    const WAV_HEADER_BYTES: usize = 44;
    let wav = folder.read("a.wav");
    assert_eq!(wav.len(), WAV_HEADER_BYTES + 2 * 48_000 * 4);
    assert!(
        wav[WAV_HEADER_BYTES..]
            .chunks(2)
            .any(|sample| sample[1] == 20)
    );

    // Saving halfway and going on at another frame rate ends in the same state.
    run("--replay b.input --frames 70 --save half.save").success();
    run("--load half.save --replay b.input --frame-rate 17 --threads 1 --save again.save")
        .success();
    assert!(save_sections(&folder, "again.save") == save_sections(&folder, "whole.save"));
    run("--load a.input").assert_exit(1, &["a.input", "saved game"]);
}

#[test]
fn killing_the_player_during_a_save_leaves_the_last_save_intact() {
    // The script writes a large save in every step, so the kill is likely to interrupt one.
    let folder = small_game(
        "fn start() { this.bulk = []; this.bulk.pad(90000, 1.5); } fn step(seconds) { save(`auto`); }",
    );
    let save_path = folder.path("user/saves/auto.save");
    let headless = "a.pack --headless --size 16x16 --draw-every 9999999";
    // Every file beside the finished save is a temporary one that is being written or was
    // abandoned.
    let temporary_files = || {
        std::fs::read_dir(folder.path("user/saves"))
            .map_or(0, |entries| entries.count().saturating_sub(1))
    };
    for round in 0..4 {
        let arguments = format!("{headless} --frames 9999999 --user-folder user");
        let player = ChildGuard(folder.command(PLAYER, &arguments).spawn().unwrap());
        let abandoned = temporary_files();
        let start = Instant::now();
        while !save_path.exists() || temporary_files() <= abandoned {
            assert!(
                start.elapsed().as_secs() < 120,
                "no save began in round {round}"
            );
        }
        // Dropping the guard kills the process.
        drop(player);
        assert_eq!(hero_position(&folder, "user/saves/auto.save").len(), 3);
    }
    run_player(&folder, &format!("{headless} --load user/saves/auto.save")).success();
}

/// Returns the names of all crates that `package` links, as `cargo tree` lists them.
fn linked_crates(package: &str, options: &[&str]) -> BTreeSet<String> {
    let mut command = Command::new(env!("CARGO"));
    command.args(["tree", "--offline", "--locked", "-p", package]);
    command
        .args(["-e", "normal", "--prefix", "none"])
        .args(options);
    let tree = Run::of(&mut command).success();
    tree.lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(name, _version)| name.to_owned())
        .collect()
}

#[test]
fn without_the_game_feature_no_physics_audio_or_scripting_is_linked() {
    let with_game = linked_crates("cookhouse-player", &[]);
    let without_game = linked_crates("cookhouse-player", &["--no-default-features"]);
    for name in ["oxijolt", "kira", "cpal", "gilrs", "rhai", "taffy"] {
        assert!(with_game.contains(name), "{name}");
        assert!(!without_game.contains(name), "{name}");
    }
}

#[test]
fn without_window_and_cli_features_no_winit_egui_or_clap_is_linked() {
    let with_features = |features| {
        linked_crates(
            "cookhouse-player",
            &["--no-default-features", "--features", features],
        )
    };
    let with_cli = with_features("cli");
    let with_window = with_features("window");
    let with_neither = with_features("game");
    for name in ["winit", "egui", "clap"] {
        assert!(with_cli.contains(name), "{name}");
        assert!(!with_neither.contains(name), "{name}");
    }
    assert!(with_window.contains("winit"));
    assert!(!with_window.contains("clap"));
}

#[test]
fn the_cook_links_scripting_but_no_game_audio_or_gpu_crates() {
    let linked = linked_crates("cookhouse-cook", &[]);
    assert!(linked.contains("rhai"));
    for name in ["cookhouse-game", "kira", "wgpu"] {
        assert!(!linked.contains(name), "{name}");
    }
}

#[test]
fn the_example_games_tower_stands_until_hit_and_can_be_rebuilt() {
    let folder = Folder::default();
    let example = in_repository("examples/game/art");
    let mut player = play_file(&folder, example.to_str().unwrap());
    // The recording throws at step 120, and rebuilds the tower at step 300.
    folder.write(
        "a.input",
        "cookhouse input 1\n120 use 1\n122 use 0\n300 again 1\n302 again 0\n400 !end",
    );
    let (game, _, _) = player.game_mut().unwrap();
    game.replay(&folder.path("a.input")).unwrap();
    let mut score_after = |steps| {
        for _ in 0..steps {
            player.advance(1.0 / 60.0).unwrap();
        }
        player.screenshot([16; 2]).unwrap();
        assert_eq!(player.take_warnings(), [""; 0]);
        let (_, text) = player.game().unwrap().element("score").unwrap();
        text.unwrap().to_owned()
    };
    let untouched = "Bricks: 10   Throws: 0";
    assert_eq!(score_after(110), untouched);
    let hit = score_after(180);
    assert!(!hit.contains("10") && hit.ends_with("Throws: 1"), "{hit}");
    assert_eq!(score_after(60), untouched);
}
