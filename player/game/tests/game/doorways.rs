//! Collision that goes or moves with what is seen.

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::scene::Transform;
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use crate::arena::{Arena, FLOOR, kit, models};
use crate::yard::Yard;

/// Whether a ray meets a body at each of these X, where `house.glb` has these cubes.
fn solid_at<const N: usize>(
    nodes: Value,
    roots: Value,
    placements: &[&str],
    places: [f64; N],
) -> [bool; N] {
    let mut house = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    house.document["nodes"] = nodes;
    house.document["scenes"][0]["nodes"] = roots;
    let yard = Yard::in_folder(
        Folder::default().write("house.glb", house.bytes()),
        placements,
    );
    places.map(|x| yard.ray(DVec3::new(x, 10.0, 0.0), DVec3::NEG_Y).is_some())
}

fn cube(name: &str, x: f32) -> Value {
    json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] })
}

#[test]
fn hide_takes_a_part_and_those_below_it_out_of_that_placement_s_shape() {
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
        let places = [0.0, 4.0, 8.0, 100.0, 104.0, 108.0];
        let solid = solid_at(
            nodes.clone(),
            json!([0, 1]),
            &[&placements[0], &placements[1]],
            places,
        );
        assert_eq!(solid, [true, false, false, true, true, true], "{shape}");
    }
}

#[test]
fn hide_takes_the_authored_pieces_that_are_named_after_the_part() {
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
fn a_static_body_follows_a_node_that_a_program_moves_and_drops_what_slept_on_it() {
    let shelf = "name = 'shelf', source = 'cube.glb', body = 'static', position = [0, 4, 0]";
    let load = "name = 'load', source = 'cube.glb', body = 'dynamic', position = [0, 6, 0]";
    let mut yard = Yard::new(&[crate::yard::FLOOR, shelf, load]);
    yard.run(2.0, 20);
    assert!((yard.position("load").y - 6.0).abs() < 0.01);
    let moved = Transform::Matrix(DAffine3::from_translation(DVec3::new(10.0, 4.0, 0.0)));
    yard.world
        .set_transform(yard.world.find("shelf").unwrap(), moved);
    yard.run(3.0, 30);
    assert!(
        (yard.position("load").y - 1.0).abs() < 0.02,
        "{}",
        yard.position("load")
    );
    assert!((yard.ray(DVec3::new(10.0, 10.0, 0.0), DVec3::NEG_Y).unwrap() - 5.0).abs() < 1e-3);
}

/// A door that stands from X = 2 to 4, below a hinge at the origin.
fn hinged(script: &str) -> Arena {
    let folder = kit();
    folder.write("a.rhai", script);
    let door = "{ name = 'door', parent = 'hinge', source = 'block.glb', position = [3, 1, 0], body = 'static' }";
    Arena::new(
        &folder,
        &[&models(&[FLOOR, door]), "node = [{ name = 'hinge' }]"],
    )
}

/// Whether the door is where it starts, and a quarter turn from there.
fn door_is_at(arena: &Arena) -> [bool; 2] {
    [DVec3::new(3.0, 9.0, 0.0), DVec3::new(0.0, 9.0, -3.0)].map(|above| {
        let hit = arena.physics().cast_ray(above, above.with_y(1.0)).unwrap();
        hit.is_some_and(|hit| Some(hit.node) == arena.world.find("door"))
    })
}

#[test]
fn a_door_turns_and_goes_with_its_hinge_at_once_and_in_saved_games() {
    for (act, wanted, seen) in [
        (
            r#"set_rotation("hinge", [0, 90, 0])"#,
            [false, true],
            "floor",
        ),
        (r#"destroy("hinge")"#, [false, false], "floor"),
        (r#"set_visible("hinge", false)"#, [true, false], "door"),
    ] {
        let script = format!(
            "fn step(s) {{ if time() > 0.1 {{ {act}; print(ray([3, 9, 0], [3, -1, 0]).entity); }} }}"
        );
        let mut arena = hinged(&script);
        arena.run(0.05);
        let before = arena.saved();
        arena.run(0.1);
        assert!(
            door_is_at(&arena) == wanted && arena.lines[0] == seen,
            "{act}: {:?}",
            arena.lines
        );
        let after = arena.saved();
        arena.resume(&before).unwrap();
        assert_eq!(door_is_at(&arena), [true, false], "{act}");

        // Under another script the trail leads elsewhere, so the door's place comes from the sections alone.
        let mut other = hinged("");
        other.resume(&after).unwrap();
        assert_eq!(door_is_at(&other), wanted, "{act}");
    }
}

#[test]
fn bodies_that_start_in_one_heap_play_and_come_out_the_same_on_any_number_of_threads() {
    let heap = "{ source = 'ball.glb', body = 'dynamic', cook.collision.shape = 'sphere', position = [0, 9, 0], scatter = { count = 200, size = [1, 1, 1] } }";
    let ends = [1, 3].map(|threads| {
        let mut arena = Arena::new(&kit(), &[&models(&[FLOOR, heap]), "game.name = 'Heap'"]);
        arena.set_threads(threads);
        arena.run(0.05);
        assert_eq!(arena.take_faults(), [""; 0]);
        arena.saved()
    });
    assert!(ends[0] == ends[1]);
}
