//! Layout, focus and themes.

use cookhouse_game::Event;
use cookhouse_world::Fill;
use glam::Vec2;

use crate::game_harness::{FLOOR, FOLLOW_CAMERA, HERO, TestGame, asset_folder, cook, models};

/// Two rows of buttons, the second with a wide one, and a slider.
const GRID: &str = "ui = [
    { name = 'box', pauses = true, anchor = 'top_left', margin = 10, width = 340, padding = 20, gap = 10, theme.color = [1, 0, 0] },
    { name = 'top', parent = 'box', row = true, height = 50 },
    { name = 'a', parent = 'top', text = 'a', press = 'a', width = 100 },
    { parent = 'top', text = 'b', press = 'b', width = 100 },
    { parent = 'top', text = 'c', press = 'c', width = 100, theme.color = [0, 1, 0] },
    { name = 'low', parent = 'box', row = true, height = 50 },
    { name = 'd', parent = 'low', text = 'd', press = 'd', grow = 1 },
    { name = 'e', parent = 'low', text = 'e', press = 'e', width = 80 },
    { name = 'slider', parent = 'box', text = 'v', setting = 'audio.master', height = 50 },
    { name = 'note', anchor = 'bottom_right', width = 150, text = 'a few words that do not fit into one line' },
]";

fn area(game: &TestGame, name: &str) -> [f32; 4] {
    let (area, _) = game.element(name).unwrap();
    [area.corner.x, area.corner.y, area.size.x, area.size.y]
}

#[test]
fn layout_follows_content_and_available_space_at_any_size() {
    let mut game = TestGame::new(&asset_folder(), &[GRID, "game.theme.size = 20"]);
    game.draw([1280, 720]);
    assert_eq!(
        [area(&game, "box"), area(&game, "d"), area(&game, "e")],
        [
            [10.0, 10.0, 340.0, 210.0],
            [30.0, 90.0, 220.0, 50.0],
            [250.0, 90.0, 80.0, 50.0]
        ]
    );
    let [x, y, width, height] = area(&game, "note");
    assert!((x + width, y + height) == (1280.0, 720.0), "{height}");
    assert!((60.0..75.0).contains(&height), "{height}");
    let glyphs = || {
        game.world
            .quads
            .iter()
            .filter(|quad| matches!(quad.fill, Fill::Glyph { .. }))
    };
    assert_eq!(
        Vec::from_iter(glyphs().take(4).map(|quad| quad.color[1])),
        [0.0, 0.0, 1.0, 0.0]
    );
    assert!(glyphs().skip(6).all(|quad| quad.color == [1.0; 4]
        && quad.corner.x > 1120.0
        && quad.corner.x + f64::from(quad.sides[0].x) < 1285.0));
    game.draw([400, 360]);
    assert_eq!(
        (area(&game, "e"), area(&game, "note")[0]),
        ([125.0, 45.0, 40.0, 25.0], 325.0)
    );
}

#[test]
fn keys_pads_and_the_pointer_move_the_focus() {
    let mut game = TestGame::new(&asset_folder(), &[GRID]);
    game.draw([1280, 720]);
    let moves = [
        "key.right",
        "pad.right",
        "key.right",
        "key.down",
        "key.left",
        "pad.left_y",
        "key.up",
        "key.down",
    ];
    let mut focused = String::new();
    for control in moves {
        game.tap(control);
        focused += game.focus().unwrap();
    }
    assert_eq!(focused, "bccedbvb");
    game.tap("pad.south");
    let mut click = |path: &[(f32, f32, bool)]| {
        for &(x, y, is_down) in path.iter() {
            game.inner
                .point(Vec2::new(x, y), is_down, &mut game.settings)
        }
        game.run(0.05);
    };
    click(&[
        (300.0, 100.0, false),
        (300.0, 100.0, true),
        (100.0, 100.0, true),
        (100.0, 100.0, false),
        (900.0, 100.0, true),
        (0.0, 0.0, false),
    ]);
    click(&[
        (300.0, 170.0, true),
        (105.0, 400.0, true),
        (105.0, 400.0, false),
    ]);
    assert_eq!(
        game.events,
        ["b", "e"].map(|name| serde_json::from_value::<Event>(
            serde_json::json!({ "kind": "press", "name": name })
        )
        .unwrap())
    );
    assert_eq!(game.settings.audio.master, 0.25);
}

#[test]
fn the_menu_pauses_and_consumes_the_key_that_closes_it() {
    let mut game = TestGame::new(&asset_folder(), &[&models(&[FLOOR, HERO]), FOLLOW_CAMERA]);
    game.run(0.2);
    game.tap("key.escape");
    let time = game.world.time();
    game.run(1.0);
    assert!(game.is_paused());
    assert!(game.world.time() == time);
    assert!(game.focus() == Some("Resume"));
    game.tap("key.space");
    game.run(0.2);
    assert!(!game.is_paused() && game.position("hero").y < 0.01);
    for control in ["pad.start", "key.up", "key.enter"] {
        game.tap(control);
    }
    assert!(game.has_quit());
}

#[test]
fn invalid_game_tables_report_their_line() {
    for (line, cause) in [
        (
            "ui = [{ parent = 'later' }, { name = 'later' }]",
            "no earlier element",
        ),
        (
            "ui = [{ text = 'a', setting = 'audio.mastre' }]",
            "`audio.master`",
        ),
        ("ui = [{ background = [1, 2, 0] }]", "from 0 to 1"),
        ("input.jump = 'key.spcae'", "`key.space`"),
        (
            "node = [{ audio.sound = 'none' }]",
            "no sound is named `none`",
        ),
        (
            "camera = [{ rig.anchor = 'nobody' }]",
            "no entry is named `nobody`",
        ),
        (
            "model = [{ source = 'ball.glb', controller.height = 0.5 }]",
            "twice its `radius`",
        ),
        (
            "model = [{ source = 'ball.glb', spares = 3 }]",
            "has a `name`",
        ),
        ("game.name = '../up'", "`name`"),
        ("script = [{ source = 'none.rhai' }]", "there is no file"),
    ] {
        let failed = cook(&asset_folder(), &[line]).concat();
        assert!(failed.contains("a.scene.toml: line 1"), "{failed}");
        assert!(failed.contains(cause), "{failed}");
    }
    assert!(
        cook(&asset_folder(), &["font = [{ source = 'ball.glb' }]"])
            .concat()
            .contains("ball.glb: cannot read the font")
    );
}
