//! Collision follows the parts of a model as they are hidden, moved or destroyed.
//!
//! A part is a node within a model file. Nodes named `UCX_…` and `UBX_…` are authored convex hulls
//! and boxes, in Unreal's convention.

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::scene::Transform;
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use crate::game_harness::{FLOOR, TestGame, asset_folder, models};
use crate::physics_harness::TestPhysics;

/// Builds `house.glb` from these nodes, and returns whether a downward ray hits a body at each X in
/// `positions`.
fn solid_at<const N: usize>(
    nodes: Value,
    roots: Value,
    placements: &[&str],
    positions: [f64; N],
) -> [bool; N] {
    let mut house = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    house.document["nodes"] = nodes;
    house.document["scenes"][0]["nodes"] = roots;
    let simulation = TestPhysics::in_folder(
        Folder::default().write("house.glb", house.bytes()),
        placements,
    );
    positions.map(|x| {
        simulation
            .ray(DVec3::new(x, 10.0, 0.0), DVec3::NEG_Y)
            .is_some()
    })
}

fn cube(name: &str, x: f32) -> Value {
    json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] })
}

#[test]
fn hiding_a_part_removes_its_subtree_from_the_collision_shape() {
    let mut door = cube("Door", 4.0);
    door["children"] = json!([2]);
    let nodes = json!([cube("Wall", 0.0), door, cube("Handle", 4.0)]);
    for shape in ["mesh", "convex", "compound", "box"] {
        let keys =
            format!("source = 'house.glb', body = 'static', cook.collision.shape = '{shape}'");
        let placements = [
            format!("{keys}, hide = ['Door']"),
            format!("{keys}, position = [100, 0, 0]"),
        ];
        let positions = [0.0, 4.0, 8.0, 100.0, 104.0, 108.0];
        let solid = solid_at(
            nodes.clone(),
            json!([0, 1]),
            &[&placements[0], &placements[1]],
            positions,
        );
        assert_eq!(solid, [true, false, false, true, true, true], "{shape}");
    }
}

#[test]
fn hiding_a_part_removes_its_authored_collision_hulls() {
    let names = [
        "Door",
        "Door_02",
        "UCX_Door",
        "UBX_Door_01",
        "UCX_Door.001",
        "UCX_Door_02",
        "UCX_Doorstep",
    ];
    let nodes = Value::from_iter(
        (0..)
            .zip(names)
            .map(|(at, name)| cube(name, 4.0 * at as f32)),
    );
    let placement = "source = 'house.glb', body = 'static', hide = ['Door']";
    let solid = solid_at(
        nodes,
        json!([0, 1, 2, 3, 4, 5, 6]),
        &[placement],
        [8.0, 12.0, 16.0, 20.0, 24.0],
    );
    assert_eq!(solid, [false, false, false, true, true]);
}

#[test]
fn moving_a_static_body_wakes_the_bodies_resting_on_it() {
    let shelf = "name = 'shelf', source = 'cube.glb', body = 'static', position = [0, 4, 0]";
    let load = "name = 'load', source = 'cube.glb', body = 'dynamic', position = [0, 6, 0]";
    let mut simulation = TestPhysics::new(&[crate::physics_harness::FLOOR, shelf, load]);
    simulation.run(2.0, 20);
    assert!((simulation.position("load").y - 6.0).abs() < 0.01);
    let moved = Transform::Matrix(DAffine3::from_translation(DVec3::new(10.0, 4.0, 0.0)));
    simulation
        .world
        .set_transform(simulation.world.find("shelf").unwrap(), moved);
    simulation.run(3.0, 30);
    assert!(
        (simulation.position("load").y - 1.0).abs() < 0.02,
        "{}",
        simulation.position("load")
    );
    let distance = simulation
        .ray(DVec3::new(10.0, 10.0, 0.0), DVec3::NEG_Y)
        .unwrap();
    assert!((distance - 5.0).abs() < 1e-3);
}

/// A door that stands from X = 2 to 4, below a hinge at the origin.
fn game_with_hinged_door(script: &str) -> TestGame {
    let folder = asset_folder();
    folder.write("a.rhai", script);
    let door = "{ name = 'door', parent = 'hinge', source = 'block.glb', position = [3, 1, 0], \
        body = 'static' }";
    TestGame::new(
        &folder,
        &[&models(&[FLOOR, door]), "node = [{ name = 'hinge' }]"],
    )
}

/// Whether the door's collision is at its initial position, and whether it is a quarter turn from
/// there.
fn door_is_at(game: &TestGame) -> [bool; 2] {
    [DVec3::new(3.0, 9.0, 0.0), DVec3::new(0.0, 9.0, -3.0)].map(|above| {
        let hit = game.physics().cast_ray(above, above.with_y(1.0)).unwrap();
        hit.is_some_and(|hit| Some(hit.node) == game.world.find("door"))
    })
}

#[test]
fn child_collision_follows_its_parent_and_survives_a_save() {
    for (action, expected, seen) in [
        (
            r#"set_rotation("hinge", [0, 90, 0])"#,
            [false, true],
            "floor",
        ),
        (r#"destroy("hinge")"#, [false, false], "floor"),
        (r#"set_visible("hinge", false)"#, [true, false], "door"),
    ] {
        let script = format!(
            "fn step(s) {{ if time() > 0.1 {{ {action}; \
             print(ray([3, 9, 0], [3, -1, 0]).entity); }} }}"
        );
        let mut game = game_with_hinged_door(&script);
        game.run(0.05);
        let before = game.save_to_string();
        game.run(0.1);
        assert!(door_is_at(&game) == expected, "{action}: {:?}", game.lines);
        assert!(game.lines[0] == seen, "{action}: {:?}", game.lines);
        let after = game.save_to_string();
        game.load_from_string(&before).unwrap();
        assert_eq!(door_is_at(&game), [true, false], "{action}");

        // With a different script, replaying the saved input does not reproduce the save, so the
        // door's position comes from the saved sections alone.
        let mut other = game_with_hinged_door("");
        other.load_from_string(&after).unwrap();
        assert_eq!(door_is_at(&other), expected, "{action}");
    }
}

#[test]
fn overlapping_bodies_simulate_identically_on_any_thread_count() {
    let heap = "{ source = 'ball.glb', body = 'dynamic', cook.collision.shape = 'sphere', \
        position = [0, 9, 0], scatter = { count = 200, size = [1, 1, 1] } }";
    let ends = [1, 3].map(|threads| {
        let mut game = TestGame::new(
            &asset_folder(),
            &[&models(&[FLOOR, heap]), "game.name = 'Heap'"],
        );
        game.set_threads(threads);
        game.run(0.05);
        assert_eq!(game.take_faults(), [""; 0]);
        game.save_to_string()
    });
    assert!(ends[0] == ends[1]);
}

#[test]
fn hide_matches_lod_names_and_their_base_name() {
    let nodes = json!([
        cube("Door_LOD0", 4.0),
        cube("Door_LOD1", 4.0),
        cube("Wall", 0.0),
        cube("UCX_Door_00", 4.0),
        cube("UCX_Wall_00", 0.0)
    ]);
    for names in ["'Door'", "'Door_LOD0', 'Door_LOD1'"] {
        let roots = json!([0, 1, 2, 3, 4]);
        let placement = format!("source = 'house.glb', body = 'static', hide = [{names}]");
        assert_eq!(
            solid_at(nodes.clone(), roots, &[&placement], [0.0, 4.0]),
            [true, false],
            "{names}"
        );
    }
}

const HOUSE: &str = "{ name = 'house', source = 'house.glb', body = 'static' }";

/// The usual assets, and `house.glb` with these nodes. Every node that is no other's child is a
/// root.
fn house_folder(nodes: &[Value]) -> Folder {
    let folder = asset_folder();
    folder.write("house.glb", house(nodes).bytes());
    folder
}

fn house(nodes: &[Value]) -> Glb {
    let children: Vec<&Value> = nodes
        .iter()
        .filter_map(|node| node["children"].as_array())
        .flatten()
        .collect();
    let roots = (0..nodes.len()).filter(|index| !children.contains(&&json!(index)));
    let mut house = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    house.document["nodes"] = json!(nodes);
    house.document["scenes"][0]["nodes"] = Value::from_iter(roots);
    house
}

/// Whether a ray from above meets a body at each of these X. It must report the house.
fn house_is_at<const N: usize>(game: &TestGame, positions: [f64; N]) -> [bool; N] {
    positions.map(|x| {
        let above = DVec3::new(x, 9.0, 0.1);
        let hit = game.physics().cast_ray(above, above.with_y(-9.0)).unwrap();
        assert!(hit.is_none_or(|hit| Some(hit.node) == game.world.find("house")));
        hit.is_some()
    })
}

#[test]
fn collision_follows_scripted_parts_and_survives_a_save() {
    let mut parent = cube("Slab1", 4.0);
    parent["children"] = json!([2]);
    let drawn = vec![cube("Wall", 0.0), parent, cube("Knob", 4.0)];
    let mut authored = vec![cube("Wall", 0.0), cube("Slab1", 4.0), cube("UCX_Wall", 0.0)];
    authored.extend([cube("UCX_Slab1_00", 4.0), cube("UBX_Slab1_01", 8.0)]);
    for nodes in [drawn, authored] {
        for (action, expected) in [
            (
                r#"set_position("Slab1", [12, 0, 0])"#,
                [true, false, false, true],
            ),
            (
                r#"set_rotation("Slab" + 1, [0, 90, 0])"#,
                [true, true, false, false],
            ),
            (r#"destroy(`Slab${1}`)"#, [true, false, false, false]),
            (r#"destroy("Wall"); destroy("Slab1")"#, [false; 4]),
        ] {
            let folder = house_folder(&nodes);
            folder.write("a.rhai", format!("fn start() {{ {action}; }}"));
            let mut game = TestGame::new(&folder, &[&models(&[HOUSE])]);
            let positions = [0.0, 4.0, 8.0, 16.0];
            let before = game.save_to_string();
            assert_eq!(
                house_is_at(&game, positions),
                [true, true, true, false],
                "{action}"
            );
            game.run(0.05);
            assert_eq!(house_is_at(&game, positions), expected, "{action}");
            let after = game.save_to_string();
            game.load_from_string(&before).unwrap();
            assert_eq!(
                house_is_at(&game, positions),
                [true, true, true, false],
                "{action}"
            );
            game.load_from_string(&after).unwrap();
            assert_eq!(house_is_at(&game, positions), expected, "{action}");
        }
    }
}

#[test]
fn part_collision_stays_aligned_under_rotation_and_scale() {
    let mut slab = cube("Slab", 4.0);
    slab["rotation"] = json!([0.0, 0.6, 0.0, 0.8]);
    slab["scale"] = json!([-1.0, 0.5, 2.0]);
    for scale in ["1.5", "[1, 2, -1.5]"] {
        let placement = HOUSE.replace(
            " }",
            &format!(", rotation = [10, 20, 5], scale = {scale} }}"),
        );
        let [whole, split] = ["Nothing", "Slab"].map(|name| {
            let folder = house_folder(&[cube("Wall", 0.0), slab.clone()]);
            folder.write("a.rhai", format!(r#"fn start() {{ exists("{name}"); }}"#));
            TestGame::new(&folder, &[&models(&[&placement])])
        });
        assert_eq!(
            [&whole, &split].map(|game| game.world.bodies().count()),
            [1, 2]
        );
        let middle = whole.position("Slab");
        for direction in [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE] {
            let [expected, found] = [&whole, &split].map(|game| {
                game.physics()
                    .cast_ray(middle + direction * 9.0, middle)
                    .unwrap()
                    .unwrap()
            });
            assert!((expected.distance - found.distance).abs() < 1e-3, "{scale}");
        }
    }
}

#[test]
fn ignoring_a_model_skips_its_parts_and_constraints_attach_to_it() {
    let folder = house_folder(&[cube("Gate", 0.0), cube("Door", 1.0), cube("Hatch", 4.0)]);
    let lamp = "{ name = 'lamp', source = 'block.glb', body = 'dynamic', position = [9, 0, 0] }";
    let constraint = "constraint = [{ kind = 'fixed', body = 'lamp', to = 'house' }]";
    let mut game = TestGame::new(&folder, &[&models(&[HOUSE, lamp]), constraint]);
    game.run(0.5);
    for radius in [0.0, 0.25] {
        let from = DVec3::new(-5.0, 0.2, 0.1);
        let hit = game
            .physics()
            .sweep(from, from.with_x(20.0), radius, game.world.find("house"))
            .unwrap()
            .unwrap();
        assert_eq!(Some(hit.node), game.world.find("lamp"));
        assert!((hit.distance - (13.0 - radius)).abs() < 0.01, "{hit:?}");
    }
}

#[test]
fn a_door_that_a_program_moves_takes_its_collision_along() {
    let folder = house_folder(&[cube("DoorFrame", 0.0), cube("FrontDoor_L.001", 4.0)]);
    let mut game = TestGame::new(&folder, &[&models(&[HOUSE]), "game.name = 'House'"]);
    let door = game.world.find("FrontDoor_L.001").unwrap();
    let moved = Transform::Matrix(DAffine3::from_translation(DVec3::X * 8.0));
    game.world.set_transform(door, moved);
    game.run(0.05);
    assert_eq!(house_is_at(&game, [0.0, 4.0, 8.0]), [true, false, true]);
}

#[test]
fn a_part_that_a_clip_moves_takes_its_collision_along() {
    let mut house = house(&[cube("Wall", 0.0), cube("Slab", 4.0)]);
    let times = house.floats(&[0.0, 0.2, 9.0], "SCALAR", 3);
    let positions = house.floats(&[4.0, 0.0, 0.0, 8.0, 0.0, 0.0, 8.0, 0.0, 0.0], "VEC3", 3);
    house.document["animations"] = json!([{
        "name": "open",
        "samplers": [{ "input": times, "output": positions }],
        "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
    }]);
    let folder = asset_folder();
    folder.write("house.glb", house.bytes());
    let placement = HOUSE.replace(" }", ", clip = 'open' }");
    let mut game = TestGame::new(&folder, &[&models(&[&placement]), "game.name = 'House'"]);
    game.run(0.5);
    assert_eq!(house_is_at(&game, [0.0, 4.0, 8.0]), [true, false, true]);
}

#[test]
fn a_movable_part_that_is_scaled_to_nothing_has_no_collision() {
    let flash = json!({ "name": "Flash", "mesh": 0, "scale": [0, 0, 0] });
    let door = json!({ "name": "Door", "translation": [4, 0, 0], "children": [2] });
    let nodes = json!([cube("Wall", 0.0), door, flash]);
    let placement = "source = 'house.glb', body = 'static'";
    let solid = solid_at(nodes, json!([0, 1]), &[placement], [0.0, 4.0]);
    assert_eq!(solid, [true, false]);
}

#[test]
fn a_doorway_in_a_long_building_stays_open() {
    // Two walls of 200 m, with 0.8 m between them.
    let wall = |x: f32| json!({ "name": "Wall", "mesh": 0, "translation": [x, 0, 0], "scale": [100, 1, 1] });
    let nodes = json!([wall(-100.4), wall(100.4)]);
    let placement = "source = 'house.glb', body = 'static'";
    let solid = solid_at(
        nodes,
        json!([0, 1]),
        &[placement],
        [-0.45, -0.35, 0.35, 0.45],
    );
    assert_eq!(solid, [true, false, false, true]);
}
