//! Scripts and programs spawn prefabs that have no pool, in any number.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_game::Output;
use glam::{DQuat, DVec3};

use crate::game_harness::{FLOOR, FOLLOW_CAMERA, HERO, TestGame, asset_folder, cook, models};
use crate::placed_scenes::{assert_lines, depth_at, is_audible, scene_folder};

const BALL: &str =
    "{ name = 'ball', source = 'ball.glb', scale = 0.2, body = 'dynamic', prefab = true }";

const FLAME: &str = "light = [{ name = 'flame', parent = 'ball', kind = 'point', intensity = 9, \
 position = [0, 5, 0] }]";

fn spawn(game: &mut TestGame, prefab: &str, position: DVec3, rotation: DQuat) -> String {
    let TestGame { inner, world, .. } = game;
    inner.spawn(prefab, position, rotation, world).unwrap()
}

fn destroy(game: &mut TestGame, name: &str) {
    assert!(game.inner.destroy(name, &mut game.world).unwrap());
}

/// The numbers of nodes, meshes to draw, lights and bodies.
fn counts(game: &TestGame) -> [usize; 4] {
    let world = &game.world;
    [
        world.nodes().count(),
        world.instances().len(),
        world.lights().count(),
        game.physics().body_count(),
    ]
}

#[test]
fn a_script_spawns_more_than_the_physics_had_room_for_and_all_is_freed_again() {
    let folder = asset_folder();
    folder.write(
        "a.rhai",
        r#"fn start() { this.balls = []; }
        fn step(s) {
            while this.balls.len() < 600 && !exists("ball.600") && time() < 1.0 {
                let at = this.balls.len();
                this.balls.push(create("ball", [at % 25 - 12, 1, at / 25 - 12]));
                if at % 100 == 99 { break; }
            }
            if time() > 2.0 { for ball in this.balls { destroy(ball); } this.balls = []; }
        }"#,
    );
    // Cubes stay where they land.
    let prefab = BALL.replace("ball.glb", "red.glb");
    folder.write(
        "red.glb",
        glb(&shapes::cube(), &[matte([1.0, 0.0, 0.0])], &[]),
    );
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, &prefab]), FLAME]);
    let at_start = counts(&game);
    assert_eq!(at_start[1..], [1, 0, 1]);
    let main_materials = game.world.scene().materials.len();

    game.run(1.5);
    assert_eq!(counts(&game)[1..], [601, 600, 601]);
    for (name, x, z) in [("ball.1", -12.0, -12.0), ("ball.600", 12.0, 11.0)] {
        // Each has a scale of 0.2, which applies to the position of its light too.
        let resting = DVec3::new(x, 0.2, z);
        assert!(game.position(name).distance(resting) < 0.05, "{name}");
        let arm = game.position(&format!("{name}/flame")) - game.position(name);
        assert!((arm.length() - 1.0).abs() < 1e-6);
    }

    game.run(0.6);
    assert_eq!(counts(&game), at_start);
    assert_eq!(game.entity("ball.1"), None);
    assert_eq!(game.world.scene().materials.len(), main_materials + 1);
    game.run(5.1);
    assert_eq!(game.world.loaded_prefabs().count(), 0);
    assert_eq!(game.world.scene().materials.len(), main_materials);
    assert_lines(&mut game, &[]);
}

#[test]
fn a_spawned_scene_moves_and_sounds_as_a_placed_one_does() {
    let folder = scene_folder("");
    let placement = "position = [3, 0, 1], rotation = [0, 90, 0]";
    let placed = format!("{{ name = 'works.1', source = 'works.scene.toml', {placement} }}");
    let mut expected = TestGame::new(&folder, &[&models(&[&placed])]);
    expected.run(1.0);

    let prefab = "{ name = 'kit', source = 'works.scene.toml', prefab = true }";
    let mut game = TestGame::new(&folder, &[&models(&[prefab]), "game.name = 'a'"]);
    game.listen(Output::Offline).unwrap();
    assert!(!is_audible(&mut game));
    // The entry has put the scene file into the pack, where it can be spawned by its own name too.
    for (prefab, name) in [("works.scene.toml", "works.1"), ("kit", "kit.2")] {
        let turn = DQuat::from_rotation_y(90f64.to_radians());
        assert_eq!(
            spawn(&mut game, prefab, DVec3::new(3.0, 0.0, 1.0), turn),
            name
        );
        game.run(1.0);
        let bob = game.position(&format!("{name}/bob"));
        assert!(
            bob.distance(expected.position("works.1/bob")) < 1e-3,
            "{bob}"
        );
        // The wall is 6 along the scene's X, which is the world's -Z.
        assert_eq!(depth_at(&game, 3.0, -5.0), Some(7.0));
        assert!(is_audible(&mut game));
        destroy(&mut game, name);
        assert_eq!(depth_at(&game, 3.0, -5.0), None);
        assert!(!is_audible(&mut game));
    }
    assert_lines(&mut game, &[]);
}

/// A scene whose script counts steps, and drops a ball from its own prefab in every tenth.
fn folder_with_droppers() -> (Folder, Vec<String>) {
    let folder = asset_folder();
    let dropper = format!(
        "script = [{{ source = 'dropper.rhai' }}]\nnode = [{{ name = 'spout', position = [0, 2, 0] }}]\n{}",
        models(&[BALL])
    );
    folder.write("dropper.scene.toml", dropper).write(
        "dropper.rhai",
        r#"fn start() { this.steps = 0; this.balls = []; }
        fn step(s) {
            this.steps += 1;
            if this.steps % 10 == 0 {
                let at = position("spout");
                this.balls.push(create("ball", [at[0] + 0.1 * random(), at[1], at[2]]));
                if this.balls.len() > 3 { destroy(this.balls.shift()); }
            }
            if this.steps == 95 { print(`${scope()} ${this.balls}`); }
        }"#,
    );
    folder.write(
        "a.rhai",
        r#"fn start() { create("dropper", [0, 0, 0]); create("dropper", [0.3, 0, 0]); }"#,
    );
    let prefab = "{ name = 'dropper', source = 'dropper.scene.toml', prefab = true }";
    (folder, vec![models(&[FLOOR, prefab])])
}

#[test]
fn a_saved_game_goes_on_bit_for_bit_with_its_instances_and_their_scripts() {
    let (folder, lines) = folder_with_droppers();
    let mut game = TestGame::new(&folder, &[&lines[0]]);
    // The last step has destroyed two balls, which are not freed yet.
    game.run(61.0 / 60.0);
    let saved = game.save_to_string();
    game.run(0.7);
    let expected = game.save_to_string();
    let lines = [
        r#"dropper.1/ ["ball.15", "ball.17", "ball.19"]"#,
        r#"dropper.2/ ["ball.16", "ball.18", "ball.20"]"#,
    ];
    assert_lines(&mut game, &lines);

    for game in [&mut TestGame::open(&folder), &mut game] {
        game.load_from_string(&saved).unwrap();
        game.run(0.7);
        assert!(game.save_to_string() == expected);
        assert_lines(game, &lines);
    }
}

#[test]
fn a_save_whose_prefab_is_gone_loads_the_rest_and_says_so() {
    let (folder, lines) = folder_with_droppers();
    let mut game = TestGame::new(&folder, &[&lines[0]]);
    game.run(0.1);
    let saved = game.save_to_string();
    folder.write("a.rhai", "");
    let mut without = TestGame::new(&folder, &[&models(&[FLOOR])]);
    without.load_from_string(&saved).unwrap();
    assert_eq!(without.steps(), 6);
    assert!(without.take_faults()[0].contains("`a.scene.toml#dropper` are dropped"));
}

#[test]
fn a_prefab_has_its_interface_and_its_bindings_while_it_has_an_instance() {
    let folder = asset_folder();
    let shop = "script = [{ source = 'shop.rhai' }]\ninput.buy = ['key.b']
        ui = [{ name = 'price', text = '9' }]";
    folder.write("shop.scene.toml", shop).write(
        "shop.rhai",
        r#"fn step(s) { if pressed("buy") { set_text("price", "sold"); } }"#,
    );
    let prefab = "{ name = 'shop', source = 'shop.scene.toml', prefab = true }";
    let mut game = TestGame::new(&folder, &[&models(&[prefab]), "game.name = 'a'"]);
    assert!(game.element("price").is_none());
    let shop = spawn(&mut game, "shop", DVec3::ZERO, DQuat::IDENTITY);
    game.tap("key.b");
    game.draw([320, 180]);
    assert_eq!(game.element("price").unwrap().1, Some("sold"));
    assert_eq!(game.world.quads.len(), "sold".len());
    destroy(&mut game, &shop);
    game.run(0.1);
    assert!(game.element("price").is_none());
    assert_lines(&mut game, &[]);
    // A recording may use the action before any instance exists.
    folder.write("a.input", "cookhouse input 1\n3 buy 1\n");
    TestGame::open(&folder)
        .replay(&folder.path("a.input"))
        .unwrap();
}

#[test]
fn an_unknown_prefab_is_an_error_that_suggests_a_name() {
    let folder = asset_folder();
    for (name, hint) in [("bal", "`ball`"), ("bal.glb", "`ball.glb`")] {
        folder.write(
            "a.rhai",
            format!("fn start() {{ create({name:?}, [0, 0, 0]); }}"),
        );
        let mut game = TestGame::new(&folder, &[&models(&[BALL])]);
        game.run(0.1);
        let faults = game.take_faults();
        assert!(faults[0].contains(hint), "{faults:?}");
    }
}

#[test]
fn the_cook_refuses_a_prefab_that_is_tied_to_the_scene() {
    let folder = asset_folder();
    let camera = |keys: &str| format!("camera = [{{ {keys} }}]");
    let child = "{ name = 'child', source = 'ball.glb', parent = 'floor', prefab = true }";
    for (models, other_line, cause) in [
        (
            models(&[FLOOR, child]),
            String::new(),
            "no `scatter` or `parent`",
        ),
        (
            models(&[BALL, BALL]),
            String::new(),
            "several entries are named `ball`",
        ),
        (
            models(&[BALL]),
            camera("rig.anchor = 'ball'"),
            "until it is spawned",
        ),
        (
            models(&[FLOOR, BALL]),
            camera("parent = 'ball', rig.anchor = 'floor'"),
            "cannot stand alone",
        ),
    ] {
        let errors = cook(&folder, &[&models, &other_line]);
        assert!(errors.concat().contains(cause), "{errors:?}");
    }
}

#[test]
fn a_respawned_hero_takes_over_the_camera() {
    let folder = asset_folder();
    folder.write(
        "hero.scene.toml",
        [&models(&[HERO]), FOLLOW_CAMERA].join("\n"),
    );
    let prefab = "{ name = 'hero', source = 'hero.scene.toml', prefab = true }";
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, prefab]), "game.name = 'a'"]);
    let first = spawn(&mut game, "hero", DVec3::ZERO, DQuat::IDENTITY);
    game.run(0.1);
    destroy(&mut game, &first);
    spawn(&mut game, "hero", DVec3::X * 20.0, DQuat::IDENTITY);
    game.run(0.1);
    assert!((game.viewpoint().position.x - 20.0).abs() < 1e-3);
    assert_lines(&mut game, &[]);
}

#[test]
fn a_script_can_still_locate_a_despawned_instance_that_leaves_a_trigger() {
    let folder = asset_folder();
    folder.write(
        "a.rhai",
        r#"fn event(event) { if event.kind == "exit" { print(position(event.entity)[0]); } }"#,
    );
    let trigger = "node = [{ name = 'zone', trigger = [9, 9, 9] }]";
    let mut game = TestGame::new(&folder, &[&models(&[BALL]), trigger]);
    let ball = spawn(&mut game, "ball", DVec3::X * 2.0, DQuat::IDENTITY);
    game.run(0.1);
    destroy(&mut game, &ball);
    game.run(0.1);
    assert_lines(&mut game, &["2.0"]);
    assert_eq!(game.world.spawned().count(), 0);
}

#[test]
fn a_prefab_may_share_a_name_with_its_body_and_lie_in_a_mirrored_scene() {
    let folder = scene_folder("");
    let prefab = "{ name = 'bob', source = 'works.scene.toml', prefab = true }";
    folder.write("hall.scene.toml", models(&[FLOOR, prefab]));
    let hall = "{ name = 'hall', source = 'hall.scene.toml', scale = [1, 1, -1] }";
    let mut game = TestGame::new(&folder, &[&models(&[hall]), "game.name = 'a'"]);
    spawn(&mut game, "hall/bob", DVec3::ZERO, DQuat::IDENTITY);
    game.run(0.5);
    let arm = game.position("bob.1/bob") - DVec3::Y * 5.0;
    assert!((arm.length() - 2.0).abs() < 0.02 && arm.y < -0.5, "{arm}");
}

#[test]
fn a_scene_that_a_character_carries_can_have_a_prefab_with_a_body() {
    let folder = asset_folder();
    folder.write("gun.scene.toml", models(&[BALL]));
    let gun = "{ name = 'gun', source = 'gun.scene.toml', parent = 'hero' }";
    let mut game = TestGame::new(&folder, &[&models(&[FLOOR, HERO, gun])]);
    spawn(
        &mut game,
        "gun/ball",
        DVec3::new(3.0, 1.0, 0.0),
        DQuat::IDENTITY,
    );
    game.run(1.0);
    assert!((game.position("ball.1").y - 0.2).abs() < 0.03);
}
