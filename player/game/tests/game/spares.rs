//! A spare is spawned and destroyed with everything that lies below it.

use cookhouse_fixtures::Folder;
use cookhouse_game::Output;
use glam::DVec3;

use crate::game_harness::{TestGame, models};
use crate::placed_scenes::{WORKS, assert_lines, depth_at, is_audible, scene_folder};

/// Plays a pool `kit` of one copy of `source`. The key J spawns it at X = 3, K destroys it, and L
/// destroys it and spawns it at X = -30 in the same step.
fn pool_of(source: &str, script: &str, other_lines: &str) -> (Folder, TestGame) {
    let folder = scene_folder(script);
    folder.write(
        "scripted.scene.toml",
        format!("script = [{{ source = 'room.rhai' }}]\n{WORKS}"),
    );
    folder.write(
        "a.rhai",
        r#"fn step(s) {
            if pressed("remove") || pressed("renew") { destroy("kit.1"); }
            if pressed("make") { create("kit", [3, 0, 0]); }
            if pressed("renew") { create("kit", [-30, 0, 0]); }
        }"#,
    );
    let pool = format!("{{ name = 'kit', source = '{source}', spares = 1 }}");
    let keys = "input = { make = ['key.j'], remove = ['key.k'], renew = ['key.l'] }";
    let mut game = TestGame::new(&folder, &[&models(&[&pool]), keys, other_lines]);
    game.listen(Output::Offline).unwrap();
    (folder, game)
}

#[test]
fn the_children_of_a_spare_exist_only_while_it_does() {
    let children = "light = [{ name = 'flame', parent = 'kit', kind = 'point', intensity = 9, position = [0, 2, 0] }]
        fog = [{ parent = 'kit', size = [2, 2, 2], density = 0.1 }]
        interior = [{ parent = 'kit', min = [-9, -9, -9], max = [9, 9, 9], ambient = [1, 1, 1] }]
        emitter = [{ parent = 'kit', backend = 'cpu', spawn = [{ burst = { count = 5 } }], initialise = [{ lifetime = 9 }] }]
        sound = [{ source = 'bell.wav' }]
        node = [{ name = 'hum', parent = 'kit', audio = { sound = 'bell' } }]";
    let (_folder, mut game) = pool_of("block.glb", "", children);
    let assert_present = |game: &mut TestGame, is_present: bool| {
        assert_eq!(is_audible(game), is_present);
        let world = &game.world;
        let lights: Vec<DVec3> = world
            .lights()
            .map(|(_, to_world)| to_world.translation)
            .collect();
        let count = usize::from(is_present);
        assert_eq!(lights, vec![DVec3::new(3.0, 2.0, 0.0); count]);
        assert_eq!(world.fog_volumes().count(), count);
        assert_eq!(world.is_indoors(DVec3::Y, None), is_present);
        let particles = world.particles()[0].particles.iter();
        assert_eq!(
            particles.filter(|particle| particle.is_alive()).count(),
            5 * count
        );
        assert_eq!(game.entity("kit.1/flame").is_some(), is_present);
    };
    assert_present(&mut game, false);
    for (key, is_present) in [("key.j", true), ("key.k", false), ("key.j", true)] {
        game.tap(key);
        assert_present(&mut game, is_present);
    }
    assert_lines(&mut game, &[]);
}

#[test]
fn a_spawned_scene_has_its_bodies_and_joints_at_the_new_place() {
    let (folder, mut game) = pool_of("works.scene.toml", "", "");
    assert!(!is_audible(&mut game));
    // The scene's wall is 6 along X from its origin, and has no body until the scene is spawned.
    assert_eq!(depth_at(&game, 6.0, 0.0), None);
    for (key, x) in [("key.j", 3.0), ("key.l", -30.0)] {
        game.tap(key);
        assert!(
            game.position("kit.1/bob")
                .distance(DVec3::new(x + 2.0, 5.0, 0.0))
                < 0.01
        );
        assert_eq!(depth_at(&game, x + 6.0, 0.0), Some(7.0));
        game.events.clear();
        game.run(1.0);
        let arm = game.position("kit.1/bob") - DVec3::new(x, 5.0, 0.0);
        assert!((arm.length() - 2.0).abs() < 0.02 && arm.x < 0.0, "{arm}");
        assert!(!game.events.is_empty(), "the bob has passed the gate");
    }
    // The wall of the first spawn is gone.
    assert_eq!(depth_at(&game, 9.0, 0.0), None);

    let mut loaded = TestGame::open(&folder);
    loaded.load_from_string(&game.save_to_string()).unwrap();
    game.run(0.3);
    loaded.run(0.3);
    assert_eq!(loaded.position("kit.1/bob"), game.position("kit.1/bob"));

    game.tap("key.k");
    // So is the wall of the second spawn, at X = -30 + 6.
    assert_eq!(depth_at(&game, -24.0, 0.0), None);
    assert_lines(&mut game, &[]);
}

#[test]
fn a_spawned_scene_and_its_script_start_afresh() {
    let script = r#"fn start() { print([this.steps, exists("wall")]); this.steps = 0; }
        fn step(s) {
            this.steps += 1;
            if this.steps == 20 { destroy("wall"); set_motor("spin", 90); play("bell"); print("changed"); }
        }"#;
    let (_folder, mut game) = pool_of("scripted.scene.toml", script, "");
    let turn = |game: &TestGame| {
        let table = game.entity("kit.1/table").unwrap();
        game.world.to_world(table).x_axis.z.abs()
    };
    game.run(0.5);
    assert_lines(&mut game, &[]);
    game.tap("key.j");
    game.run(1.0);
    // At each start `this.steps` is unset, which prints as `()`, and the wall exists.
    assert_lines(&mut game, &["[(), true]", "changed"]);
    assert!(turn(&game) > 0.2);

    game.tap("key.l");
    game.run(0.2);
    assert_lines(&mut game, &["[(), true]"]);
    assert!(turn(&game) < 1e-3);
    assert_eq!(depth_at(&game, -24.0, 0.0), Some(7.0));

    game.tap("key.k");
    game.run(0.5);
    assert_lines(&mut game, &[]);
}
