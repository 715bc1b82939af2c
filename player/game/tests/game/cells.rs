//! A large scene's scenery comes and goes in cells, with its collision.

use cookhouse_fixtures::Folder;
use glam::DVec3;

use crate::game_harness::{HERO, TestGame, asset_folder, models};
use crate::placed_scenes::{assert_lines, depth_at};

/// A road of 40 unnamed slabs along X, each 10 m long, with a ball 2 m above it at X = 200. The keys J
/// and K take the hero to X = 200 and back, and L destroys the slab at X = 10.
fn road(folder: &Folder) -> TestGame {
    folder.write(
        "a.rhai",
        r#"fn step(s) {
            if pressed("go") { set_position("hero", [203, 0, 0]); }
            if pressed("back") { set_position("hero", [0, 0, 0]); }
            if pressed("dig") { destroy(ray([10, 5, 0], [10, -5, 0]).entity); }
        }"#,
    );
    let mut entries = vec![
        HERO.to_owned(),
        "{ name = 'ball', source = 'ball.glb', position = [200, 2, 0], scale = 0.2, body = 'dynamic' }".into(),
    ];
    for slab in 0..40 {
        let position = format!("position = [{}, -1, 0]", 10 * slab);
        entries.push(format!(
            "{{ source = 'block.glb', {position}, scale = [5, 1, 5], body = 'static' }}"
        ));
    }
    let entries: Vec<&str> = entries.iter().map(String::as_str).collect();
    let keys = "input = { go = ['key.j'], back = ['key.k'], dig = ['key.l'] }";
    let lines = [&models(&entries), keys, "player.stream.cell_distance = 30"];
    TestGame::in_cells(folder, 20.0, &lines)
}

/// The X of the slabs that have collision.
fn solid_slabs(game: &TestGame) -> Vec<i32> {
    let is_solid = |&x: &i32| depth_at(game, x.into(), 3.0) == Some(9.0);
    (0..400).step_by(10).filter(is_solid).collect()
}

#[test]
fn collision_follows_the_player_and_a_distant_body_waits_for_its_ground() {
    let mut game = road(&asset_folder());
    game.run(1.0);
    // The cell with the slabs at 20 and 30 starts at 15, and the next at 35.
    assert_eq!(solid_slabs(&game), [0, 10, 20, 30]);
    assert_eq!(game.position("ball"), DVec3::new(200.0, 2.0, 0.0));

    game.tap("key.j");
    game.run(2.0);
    assert_eq!(solid_slabs(&game), [160, 170, 180, 190, 200, 210, 220, 230]);
    assert_eq!(
        game.world
            .loaded_prefabs()
            .filter(|name| *name == "cell(0,0)")
            .count(),
        0
    );
    assert!(game.position("hero").y.abs() < 0.05);
    assert!((game.position("ball").y - 0.2).abs() < 0.02);

    game.tap("key.k");
    game.run(1.0);
    assert_eq!(solid_slabs(&game), [0, 10, 20, 30]);
    assert!((game.position("ball").y - 0.2).abs() < 0.02);
    assert_lines(&mut game, &[]);
}

#[test]
fn a_cell_comes_back_as_it_was_left_even_through_a_saved_game() {
    let folder = asset_folder();
    let mut game = road(&folder);
    game.tap("key.l");
    game.tap("key.j");
    game.run(0.2);
    let saved = game.save_to_string();
    let mut loaded = road(&folder);
    loaded.load_from_string(&saved).unwrap();
    for game in [&mut game, &mut loaded] {
        game.tap("key.k");
        game.run(0.5);
        assert_eq!(solid_slabs(game), [0, 20, 30]);
        assert_lines(game, &[]);
    }
    assert!(loaded.save_to_string() == game.save_to_string());
}

#[test]
fn a_cell_far_beyond_the_range_of_jolt_has_collision() {
    let folder = asset_folder();
    let slab =
        "{ source = 'block.glb', position = [20000, -1, 0], scale = [5, 1, 5], body = 'static' }";
    let hero = HERO.replace("scale", "position = [20000, 1, 0], scale");
    let lines = [&models(&[slab, &hero]), "player.stream.cell_distance = 30"];
    let mut game = TestGame::in_cells(&folder, 20.0, &lines);
    game.run(1.0);
    assert!(game.position("hero").y.abs() < 0.05);
}
