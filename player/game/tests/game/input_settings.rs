//! The input settings that shape an action's value: dead zone, sensitivity and inversion.

use cookhouse_game::Pads;

use crate::game_harness::{TestGame, asset_folder};

#[test]
fn the_dead_zone_the_sensitivity_and_the_inversion_shape_an_action() {
    let folder = asset_folder();
    folder.write("a.rhai", "fn step(seconds) { print(action(`look_y`)); }");
    // Each case has a setting, a control, its value and the action's expected value. 11 pixels in
    // 1/60 s are 0.6 of the mouse speed that equals a fully deflected stick.
    let cases = [
        ("dead_zone = 0.2", "pad.right_y", 0.19, 0.0),
        ("dead_zone = 0.2", "pad.right_y", 0.6, 0.5),
        ("invert_y = true", "pad.right_y", 1.0, -1.0),
        ("sensitivity = 1", "mouse.y", 11.0, 0.6),
        ("sensitivity = 3", "mouse.y", 11.0, 1.8),
    ];
    for (setting, control, value, expected) in cases {
        let mut game = TestGame::new(&folder, &[&format!("player.input.{setting}")]);
        game.set(control, value);
        game.run(1.0 / 60.0);
        assert!(
            (game.lines[0].parse::<f32>().unwrap() - expected).abs() < 1e-4,
            "{setting}: {:?}",
            game.lines
        );
    }
}

#[test]
fn an_invalid_pad_mapping_reports_its_line() {
    let folder = asset_folder();
    folder.write(
        "pads.txt",
        format!("# Mine\n{:032},Pad,a:b0\nPad,a:b0\n", 3),
    );
    let refusal = Pads::open(folder.path("pads.txt").to_str().unwrap())
        .err()
        .unwrap()
        .to_string();
    assert!(refusal.contains("pads.txt: line 3"), "{refusal}");
}
