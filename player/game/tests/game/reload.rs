//! After a hot reload a game goes on where it was, except for what the author has edited.

use cookhouse_fixtures::Folder;
use cookhouse_formats::pack::Cells;
use cookhouse_game::Game;
use glam::DVec3;

use crate::game_harness::{FLOOR, TestGame, asset_folder, models};
use crate::placed_scenes::assert_lines;

const SCRIPT: &str = r#"fn start() { this.steps = 0; create("coin", [5, 3, 0]); destroy("gate"); }
    fn step(s) { this.steps += 1; if this.steps == 70 { print("BEFORE"); } }"#;

fn scene(crate_height: u32) -> String {
    let falling = |name: &str, x: i32, height: u32| {
        format!(
            "{{ name = '{name}', source = 'ball.glb', position = [{x}, {height}, 0], body = 'dynamic' }}"
        )
    };
    models(&[
        FLOOR,
        &falling("ball", 0, 4),
        &falling("crate", -5, crate_height),
        "{ name = 'gate', source = 'block.glb', position = [0, 0, 9] }",
        "{ name = 'coin', source = 'ball.glb', body = 'dynamic', prefab = true }",
    ])
}

/// Does what the player does on a hot reload, with the pack that was last cooked.
fn take_over(new: &mut TestGame, old: &mut TestGame, folder: &Folder) {
    let TestGame { inner, world, .. } = new;
    world.advance(old.world.time());
    assert_eq!(world.respawn(&old.world.save_spawns()), [""; 0]);
    let library = cookhouse_cook::open_pack(&folder.path("a.pack")).unwrap();
    let library = library.library();
    let cell_size = world.cells().map(|cells| cells.size());
    let (pack, _) = Cells::link(library, library.main().inputs(), |_| cell_size).unwrap();
    *inner = Game::new(&pack, world).unwrap();
    inner
        .take_over(&mut old.inner, &mut old.world, world, &mut old.settings)
        .unwrap();
}

#[test]
fn scripts_bodies_and_instances_carry_over_and_an_edited_entity_starts_again() {
    let folder = asset_folder();
    folder.write("a.rhai", SCRIPT);
    let mut old = TestGame::new(&folder, &[&scene(4)]);
    old.run(1.0);

    folder.write("a.rhai", SCRIPT.replace("BEFORE", "after"));
    // The new node shifts the indices of all the others.
    let mut new = TestGame::new(&folder, &["node = [{ name = 'new' }]", &scene(8)]);
    take_over(&mut new, &mut old, &folder);

    assert_eq!(new.steps(), 60);
    for name in ["ball", "coin.1"] {
        assert_eq!(new.position(name), old.position(name));
    }
    assert_eq!(new.position("crate"), DVec3::new(-5.0, 8.0, 0.0));
    assert_eq!(new.entity("gate"), None);
    new.run(10.0 / 60.0);
    assert_lines(&mut new, &["after"]);
    assert_eq!(new.world.spawned().count(), 1);
}

#[test]
fn a_reload_with_cells_and_paths_keeps_the_state_and_shows_an_edited_text() {
    let folder = asset_folder();
    let script =
        r#"fn start() { create("coin", [0.1, 3, 0.3]); destroy("bird"); show("note", true); }"#;
    folder.write("a.rhai", script);
    let open = |text: &str| {
        let interface = format!("ui = [{{ name = 'note', text = '{text}', hidden = true }}]");
        let bird =
            "node = [{ name = 'bird', path = [[0, 0, 0], [9, 0, 0], [0, 0, 9]], seconds = 9 }]";
        TestGame::in_cells(&folder, 64.0, &[&scene(4), &interface, bird])
    };
    let mut old = open("old");
    old.run(1.0);
    let mut new = open("new");
    take_over(&mut new, &mut old, &folder);
    assert_eq!(new.position("coin.1"), old.position("coin.1"));
    assert_eq!(new.entity("bird"), None);
    assert_eq!(new.element("note").unwrap().1, Some("new"));
}
