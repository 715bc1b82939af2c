//! After a hot reload a game goes on where it was, except for what the author has edited.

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

#[test]
fn scripts_bodies_and_instances_carry_over_and_an_edited_entity_starts_again() {
    let folder = asset_folder();
    folder.write("a.rhai", SCRIPT);
    let mut old = TestGame::new(&folder, &[&scene(4)]);
    old.run(1.0);

    folder.write("a.rhai", SCRIPT.replace("BEFORE", "after"));
    // The new node shifts the indices of all the others.
    let mut new = TestGame::new(&folder, &["node = [{ name = 'new' }]", &scene(8)]);
    let TestGame { inner, world, .. } = &mut new;
    assert_eq!(world.respawn(&old.world.save_spawns()), [""; 0]);
    let pack = cookhouse_cook::open_pack(&folder.path("a.pack")).unwrap();
    *inner = cookhouse_game::Game::new(&pack, world).unwrap();
    inner
        .take_over(&mut old.inner, &mut old.world, world, &mut old.settings)
        .unwrap();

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
