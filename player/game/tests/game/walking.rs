//! The character controller, triggers, impacts, queries, and collision by region.

use cookhouse_game::Event;
use glam::{DVec3, Vec3Swizzles};

use crate::arena::{Arena, FLOOR, FOLLOW, HERO, kit, models};

fn walking(others: &[&str], more: &str) -> Arena {
    let mut arena = Arena::new(
        &kit(),
        &[&models(&[&[FLOOR, HERO], others].concat()), FOLLOW, more],
    );
    arena.set("key.w", 1.0);
    arena
}

#[test]
fn it_walks_and_runs_where_the_camera_looks_and_jumps_to_its_height() {
    let mut arena = walking(&[], "");
    let mut velocity = |controls: &[(&str, f32)]| {
        for &(control, value) in controls.iter() {
            arena.set(control, value);
        }
        arena.run(0.6);
        arena.set("key.right", 0.0);
        arena.run(0.5);
        let before = arena.at("hero");
        arena.run(1.0);
        arena.at("hero") - before
    };
    assert!(velocity(&[]).distance(DVec3::NEG_Z * 1.5) < 1e-3);
    assert!(
        velocity(&[("key.d", 1.0)]).distance(DVec3::new(1.0, 0.0, -1.0).normalize() * 1.5) < 1e-3
    );
    // At 150 degrees a second, the camera turns a quarter to the right.
    assert!(
        velocity(&[("key.d", 0.0), ("key.left_shift", 1.0), ("key.right", 1.0)])
            .distance(DVec3::X * 4.0)
            < 1e-3
    );
    // A stick is the same action, past its dead zone.
    assert!(
        velocity(&[
            ("key.w", 0.0),
            ("key.left_shift", 0.0),
            ("pad.left_y", 0.575)
        ])
        .distance(DVec3::X * 0.75)
            < 1e-3
    );
    assert!(velocity(&[("pad.left_y", 0.1)]).length() < 1e-6);

    arena.tap("key.space");
    let heights: Vec<f64> = (0..70)
        .map(|_| (arena.run(1.0 / 60.0), arena.at("hero").y).1)
        .collect();
    assert!(
        (heights.iter().copied().fold(0.0, f64::max) - 0.8).abs() < 0.01
            && heights[69].abs() < 0.01,
        "{heights:?}"
    );
}

#[test]
fn it_climbs_a_step_and_a_slope_and_stops_at_ones_that_are_too_much() {
    for (height, climbs) in [(0.3, true), (0.5, false)] {
        let mut arena = walking(
            &[&format!(
                "{{ source = 'block.glb', position = [0, {}, -7], scale = 5, body = 'static' }}",
                height - 5.0
            )],
            "",
        );
        arena.run(4.0);
        let place = arena.at("hero");
        assert!(
            if climbs {
                (place.y - height).abs() < 0.01 && place.z < -5.0
            } else {
                place.y < 0.05 && place.z > -1.75
            },
            "{place}"
        );
    }
    for (degrees, climbs) in [(35.0f64, true), (55.0, false)] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let place = format!(
            "position = [0, {}, {}], rotation = [{degrees}, 0, 0]",
            -cosine,
            -2.0 - sine
        );
        let mut arena = walking(
            &[&format!(
                "{{ source = 'block.glb', scale = [9, 1, 20], body = 'static', {place} }}"
            )],
            "",
        );
        arena.run(5.0);
        arena.set("key.w", 0.0);
        arena.run(0.5);
        let place = arena.at("hero");
        arena.run(2.0);
        assert!(
            if climbs { place.y > 2.0 } else { place.y < 0.2 }
                && place.distance(arena.at("hero")) < 1e-3,
            "{degrees}: {place}"
        );
    }
}

#[test]
fn it_pushes_what_is_light_and_not_what_is_heavy_and_drives_its_animator() {
    let pushed = |mass: u32| {
        let hero = "{ name = 'hero', source = 'figure.glb', controller = {}, animator = 'own' }";
        let block = format!(
            "{{ name = 'box', source = 'block.glb', position = [0, 0.5, -3], scale = 0.5, body = 'dynamic', mass = {mass} }}"
        );
        let animator = "animator = [{ name = 'own', states = [{ name = 'go', motion = 'stride', blend = [{ clip = 'Idle' }, { clip = 'Walk' }] }] }]";
        let mut arena = Arena::new(&kit(), &[&models(&[FLOOR, hero, &block]), FOLLOW, animator]);
        arena.set("key.w", 1.0);
        arena.run(3.0);
        arena.events.clear();
        arena.run(3.0);
        let hero = arena.world.to_world(arena.entity("hero").unwrap());
        assert!(hero.z_axis.z < -0.99, "it faces {}", hero.z_axis);
        (
            -3.0 - arena.at("box").z,
            arena
                .events
                .iter()
                .filter(|event| matches!(event, Event::Animation { .. }))
                .count(),
        )
    };
    let light = pushed(10);
    let heavy = pushed(2000);
    assert!(
        light.0 > 2.0 && light.1 >= 3 && heavy.0 < 0.01 && heavy.1 == 0,
        "{light:?} {heavy:?}"
    );
}

#[test]
fn triggers_and_impacts_are_told_once_with_the_speed_of_the_fall() {
    let ball = "{ name = 'ball', source = 'ball.glb', position = [9, 5.5, 0], scale = 0.5, body = 'dynamic', cook.collision.shape = 'sphere' }";
    let mut arena = walking(
        &[ball],
        "node = [{ name = 'gate', position = [0, 1, -3], trigger = [2, 2, 1] }, { name = 'pit', position = [9, 0, 0], trigger = [2, 2, 2] }]",
    );
    arena.run(12.0);
    let told: Vec<String> = arena
        .events
        .iter()
        .map(|event| serde_json::to_value(event).unwrap())
        .map(|own| format!("{} {} {}", own["kind"], own["entity"], own["trigger"]).replace('"', ""))
        .collect();
    assert_eq!(
        told,
        [
            "contact hero null",
            "enter ball pit",
            "contact floor null",
            "enter hero gate",
            "exit hero gate"
        ]
    );
    let Event::Contact { other, speed, .. } = &arena.events[2] else {
        unreachable!()
    };
    assert!(
        other == "ball" && (speed - (2.0f64 * 9.81 * 5.0).sqrt()).abs() < 0.3,
        "{speed}"
    );

    let hit = arena
        .physics()
        .sweep(
            DVec3::new(9.0, 5.0, 0.0),
            DVec3::new(9.0, -5.0, 0.0),
            0.25,
            None,
        )
        .unwrap()
        .unwrap();
    assert!(
        Some(hit.node) == arena.entity("ball")
            && (hit.distance - 3.75).abs() < 0.01
            && hit.normal.y > 0.99,
        "{hit:?}"
    );
}

const HILLS: &str = "[terrain]\ngenerator = { kind = 'ridged', seed = 1, amplitude = 30, wavelength = 400 }\nruntime = true\ncell_size = 2\n";

#[test]
fn it_never_falls_through_a_region_however_fast_or_far_it_goes() {
    let folder = kit();
    folder.write("a.rhai", "fn step(seconds) { if pressed(\"use\") { set_position(\"hero\", [90000, ground(90000, -70000) + 2.0, -70000]); } }");
    let hero = "{ name = 'hero', source = 'ball.glb', position = [0, -500, 0], controller = { run = 90, slope = 80 } }";
    let mut arena = Arena::new(
        &folder,
        &[
            &models(&[hero]),
            FOLLOW,
            "player.terrain.collision_distance = 1",
            HILLS,
        ],
    );
    for key in ["key.w", "key.left_shift"] {
        arena.set(key, 1.0);
    }
    let mut most_tiles = 0;
    let mut origins = vec![DVec3::ZERO];
    for frame in 0..2000 {
        arena.set("key.e", f32::from(frame == 1200));
        arena.run(1.0 / 60.0);
        let place = arena.at("hero");
        let ground = arena
            .physics()
            .sweep(
                place + DVec3::Y,
                place - DVec3::Y * 200.0,
                0.0,
                arena.entity("hero"),
            )
            .unwrap();
        assert!(
            ground.is_some_and(|hit| hit.distance > 0.97),
            "frame {frame}: {ground:?} under {place}"
        );
        most_tiles = most_tiles.max(arena.physics().ground_tiles());
        origins.push(arena.physics().origin());
    }
    origins.dedup();
    assert!(
        origins.len() >= 4 && most_tiles <= 5 && arena.at("hero").x > 89_000.0,
        "{origins:?} {most_tiles}"
    );
}

#[test]
fn it_runs_over_hills_and_the_seams_of_their_tiles_without_a_stumble() {
    let hero = "{ name = 'hero', source = 'ball.glb', controller.run = 6 }";
    let mut arena = Arena::new(
        &kit(),
        &[
            &models(&[hero]),
            FOLLOW,
            "player.terrain.collision_distance = 1",
            HILLS,
        ],
    );
    for key in ["key.w", "key.left_shift"] {
        arena.set(key, 1.0);
    }
    arena.run(1.0);
    for frame in 0..6000 {
        let before = arena.at("hero");
        arena.set("mouse.x", (frame as f32 / 400.0).sin());
        arena.run(1.0 / 60.0);
        assert!(
            arena.at("hero").distance(before) > 0.06,
            "frame {frame}: {before}"
        );
    }
}

#[test]
fn scattered_props_stand_in_the_way_and_their_bodies_come_and_go() {
    for solid in ["solid = true", "trunk = 0.9"] {
        let terrain = format!(
            "[terrain]\ngenerator = {{ kind = 'ridged', amplitude = 0.01 }}\nruntime = true\ncell_size = 2\n[[terrain.scatter]]\nsources = ['block.glb']\nspacing = 8\n{solid}"
        );
        let folder = kit();
        let mut arena = Arena::new(&folder, &[&models(&[HERO]), FOLLOW, &terrain]);
        let scatter = arena.world.scene().terrain.as_ref().unwrap().scatters[0].clone();
        for region in [[3, -2], [-40, 17]].map(glam::IVec2::from) {
            let props = scatter
                .region(arena.world.surface().unwrap(), region)
                .unwrap();
            let prop = scatter.placed(region, &props[100]).0.translation;
            let start = prop + DVec3::Z * 2.2;
            folder.write(
                "a.rhai",
                format!(
                    "fn start() {{ set_position(\"hero\", [{:?}, 0.1, {:?}]); }}",
                    start.x, start.z
                ),
            );
            arena = Arena::new(&folder, &[&models(&[HERO]), FOLLOW, &terrain]);
            arena.set("key.w", 1.0);
            let nearest = (0..150)
                .map(|_| {
                    (
                        arena.run(1.0 / 60.0),
                        arena.at("hero").xz().distance(prop.xz()),
                    )
                        .1
                })
                .fold(f64::MAX, f64::min);
            assert!(
                (1.15..1.8).contains(&nearest)
                    && (1..=4 * 256).contains(&arena.physics().solid_props()),
                "{solid}: {nearest}"
            );
        }
    }
}

#[test]
fn it_floats_in_the_sea() {
    let hero = "{ name = 'hero', source = 'ball.glb', position = [0, 3, 0], controller = {} }";
    let mut arena = Arena::new(
        &kit(),
        &[
            &models(&[hero]),
            "ocean = {}",
            "player = { wind.speed = 0, swell.strength = 0 }",
        ],
    );
    arena.run(5.0);
    assert!(
        (arena.at("hero").y + 0.72 * 1.8).abs() < 0.1,
        "{}",
        arena.at("hero")
    );
}
