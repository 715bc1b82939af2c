//! Corrupt saved games, and saved games without a checksum.

use serde_json::Value;

use crate::game_harness::{FLOOR, TestGame, asset_folder, models};

/// Rewrites a save in format version 1, which has no checksum, so that a test can edit it.
pub(crate) fn without_checksum(mut saved: Value) -> String {
    saved["version"] = 1.into();
    saved.as_object_mut().unwrap().remove("checksum");
    saved.to_string()
}

fn game_with_coins() -> TestGame {
    let folder = asset_folder();
    folder.write(
        "a.rhai",
        "fn start() { this.coins = 250; } fn step(s) { print(this.coins); }",
    );
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR])]);
    game.run(0.05);
    game
}

#[test]
fn a_saved_game_with_any_one_bit_flipped_is_refused() {
    let mut game = game_with_coins();
    let saved = game.save_to_string();
    assert!(saved.contains(r#""coins":250"#));
    for bit in 0..8 * saved.len() {
        let mut bytes = saved.clone().into_bytes();
        bytes[bit / 8] ^= 1 << (bit % 8);
        // Invalid UTF-8 is rejected earlier, when the file is read.
        let Ok(corrupt) = String::from_utf8(bytes) else {
            continue;
        };
        assert!(
            game.load_from_string(&corrupt).is_err(),
            "bit {bit} of {saved}"
        );
    }
    let relabelled = saved.replacen(r#""version":2"#, r#""version":1"#, 1);
    assert!(
        game.load_from_string(&relabelled)
            .unwrap_err()
            .contains("checksum")
    );
    assert_eq!(game.save_to_string(), saved);
}

#[test]
fn saves_without_a_checksum_or_with_other_line_endings_load() {
    let mut game = game_with_coins();
    let saved = game.save_to_string();
    let edited = without_checksum(serde_json::from_str(&saved.replace(":250", ":650")).unwrap());
    for (text, coins) in [
        (saved.replace('\n', "\r\n"), "250"),
        (saved.replace('\n', ""), "250"),
        (edited, "650"),
    ] {
        game.load_from_string(&text).unwrap();
        game.run(1.0 / 60.0);
        assert_eq!(game.lines.last().unwrap(), coins);
    }
}
