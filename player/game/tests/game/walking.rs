//! The character controller, triggers, impacts, queries, and collision by region.

use cookhouse_game::Event;
use glam::{DVec3, Vec3Swizzles};

use crate::game_harness::{FLOOR, FOLLOW_CAMERA, HERO, TestGame, asset_folder, models};

/// A game on a floor in which the hero has started to walk forward.
fn walking_game(others: &[&str], more: &str) -> TestGame {
    let mut game = TestGame::new(
        &asset_folder(),
        &[
            &models(&[&[FLOOR, HERO], others].concat()),
            FOLLOW_CAMERA,
            more,
        ],
    );
    game.set("key.w", 1.0);
    game
}

#[test]
fn the_controller_moves_relative_to_the_camera_and_jumps_to_height() {
    let mut game = walking_game(&[], "");
    let mut velocity = |controls: &[(&str, f32)]| {
        for &(control, value) in controls {
            game.set(control, value);
        }
        game.run(0.6);
        game.set("key.right", 0.0);
        game.run(0.5);
        let before = game.position("hero");
        game.run(1.0);
        game.position("hero") - before
    };
    let forward = velocity(&[]);
    assert!(forward.distance(DVec3::NEG_Z * 1.5) < 1e-3);
    let diagonal = velocity(&[("key.d", 1.0)]);
    assert!(diagonal.distance(DVec3::new(1.0, 0.0, -1.0).normalize() * 1.5) < 1e-3);
    // At 150 degrees a second, the camera turns 90 degrees to the right in 0.6 s.
    let running = velocity(&[("key.d", 0.0), ("key.left_shift", 1.0), ("key.right", 1.0)]);
    assert!(running.distance(DVec3::X * 4.0) < 1e-3);
    // A stick drives the same action. 0.575 is halfway between its dead zone and full deflection.
    let half_stick = velocity(&[
        ("key.w", 0.0),
        ("key.left_shift", 0.0),
        ("pad.left_y", 0.575),
    ]);
    assert!(half_stick.distance(DVec3::X * 0.75) < 1e-3);
    assert!(velocity(&[("pad.left_y", 0.1)]).length() < 1e-6);

    game.tap("key.space");
    let mut heights = Vec::new();
    for _ in 0..70 {
        game.run(1.0 / 60.0);
        heights.push(game.position("hero").y);
    }
    let apex = heights.iter().copied().fold(0.0, f64::max);
    assert!((apex - 0.8).abs() < 0.01, "{heights:?}");
    assert!(heights[69].abs() < 0.01, "it has not landed: {heights:?}");
}

#[test]
fn the_controller_respects_its_step_height_and_slope_limit() {
    for (height, climbs) in [(0.3, true), (0.5, false)] {
        let mut game = walking_game(
            &[&format!(
                "{{ source = 'block.glb', position = [0, {}, -7], scale = 5, body = 'static' }}",
                height - 5.0
            )],
            "",
        );
        game.run(4.0);
        let position = game.position("hero");
        if climbs {
            assert!((position.y - height).abs() < 0.01, "{position}");
            assert!(position.z < -5.0, "{position}");
        } else {
            assert!(position.y < 0.05 && position.z > -1.75, "{position}");
        }
    }
    for (degrees, climbs) in [(35.0f64, true), (55.0, false)] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let position = format!(
            "position = [0, {}, {}], rotation = [{degrees}, 0, 0]",
            -cosine,
            -2.0 - sine
        );
        let mut game = walking_game(
            &[&format!(
                "{{ source = 'block.glb', scale = [9, 1, 20], body = 'static', {position} }}"
            )],
            "",
        );
        game.run(5.0);
        game.set("key.w", 0.0);
        game.run(0.5);
        let position = game.position("hero");
        game.run(2.0);
        if climbs {
            assert!(position.y > 2.0, "{degrees}: {position}");
        } else {
            assert!(position.y < 0.2, "{degrees}: {position}");
        }
        let slide = position.distance(game.position("hero"));
        assert!(slide < 1e-3, "{degrees}: it slides from {position}");
    }
}

#[test]
fn the_controller_pushes_only_light_bodies_and_drives_its_animator() {
    let pushed = |mass: u32| {
        let hero = "{ name = 'hero', source = 'figure.glb', controller = {}, animator = 'gait' }";
        let block = format!(
            "{{ name = 'box', source = 'block.glb', position = [0, 0.5, -3], scale = 0.5, \
             body = 'dynamic', mass = {mass} }}"
        );
        let animator = "animator = [{ name = 'gait', states = [{ name = 'go', motion = 'stride', \
            blend = [{ clip = 'Idle' }, { clip = 'Walk' }] }] }]";
        let mut game = TestGame::new(
            &asset_folder(),
            &[&models(&[FLOOR, hero, &block]), FOLLOW_CAMERA, animator],
        );
        game.set("key.w", 1.0);
        game.run(3.0);
        game.events.clear();
        game.run(3.0);
        let hero = game.world.to_world(game.entity("hero").unwrap());
        assert!(hero.z_axis.z < -0.99, "it faces {}", hero.z_axis);
        let distance = -3.0 - game.position("box").z;
        let footsteps = game
            .events
            .iter()
            .filter(|event| matches!(event, Event::Animation { .. }))
            .count();
        (distance, footsteps)
    };
    let (light_distance, light_footsteps) = pushed(10);
    let (heavy_distance, heavy_footsteps) = pushed(2000);
    assert!(light_distance > 2.0, "{light_distance} {light_footsteps}");
    assert!(light_footsteps >= 3, "{light_distance} {light_footsteps}");
    assert!(heavy_distance < 0.01, "{heavy_distance} {heavy_footsteps}");
    assert!(heavy_footsteps == 0, "{heavy_distance} {heavy_footsteps}");
}

#[test]
fn triggers_and_contacts_are_reported_once_with_the_impact_speed() {
    let ball = "{ name = 'ball', source = 'ball.glb', position = [9, 5.5, 0], scale = 0.5, \
        body = 'dynamic', cook.collision.shape = 'sphere' }";
    let mut game = walking_game(
        &[ball],
        "node = [{ name = 'gate', position = [0, 1, -3], trigger = [2, 2, 1] }, { name = 'pit', \
         position = [9, 0, 0], trigger = [2, 2, 2] }]",
    );
    game.run(12.0);
    let summaries: Vec<String> = game
        .events
        .iter()
        .map(|event| serde_json::to_value(event).unwrap())
        .map(|event| {
            format!("{} {} {}", event["kind"], event["entity"], event["trigger"]).replace('"', "")
        })
        .collect();
    assert_eq!(
        summaries,
        [
            "contact hero null",
            "enter ball pit",
            "contact floor null",
            "enter hero gate",
            "exit hero gate"
        ]
    );
    let Event::Contact { other, speed, .. } = &game.events[2] else {
        unreachable!()
    };
    assert!(other == "ball", "{speed}");
    assert!(
        (speed - (2.0f64 * 9.81 * 5.0).sqrt()).abs() < 0.3,
        "{speed}"
    );

    let hit = game
        .physics()
        .sweep(
            DVec3::new(9.0, 5.0, 0.0),
            DVec3::new(9.0, -5.0, 0.0),
            0.25,
            None,
        )
        .unwrap()
        .unwrap();
    assert!(Some(hit.node) == game.entity("ball"), "{hit:?}");
    assert!((hit.distance - 3.75).abs() < 0.01, "{hit:?}");
    assert!(hit.normal.y > 0.99, "{hit:?}");
}

const HILLS: &str = "[terrain]\ngenerator = { kind = 'ridged', seed = 1, amplitude = 30, \
    wavelength = 400 }\nruntime = true\ncell_size = 2\n";

#[test]
fn the_controller_never_falls_through_streamed_terrain() {
    let folder = asset_folder();
    folder.write(
        "a.rhai",
        "fn step(seconds) { if pressed(\"use\") { set_position(\"hero\", \
     [90000, ground(90000, -70000) + 2.0, -70000]); } }",
    );
    let hero = "{ name = 'hero', source = 'ball.glb', position = [0, -500, 0], \
        controller = { run = 90, slope = 80 } }";
    let mut game = TestGame::new(
        &folder,
        &[
            &models(&[hero]),
            FOLLOW_CAMERA,
            "player.terrain.collision_distance = 1",
            HILLS,
        ],
    );
    for key in ["key.w", "key.left_shift"] {
        game.set(key, 1.0);
    }
    let mut max_tiles = 0;
    let mut origins = vec![DVec3::ZERO];
    for frame in 0..2000 {
        game.set("key.e", f32::from(frame == 1200));
        game.run(1.0 / 60.0);
        let position = game.position("hero");
        let ground = game
            .physics()
            .sweep(
                position + DVec3::Y,
                position - DVec3::Y * 200.0,
                0.0,
                game.entity("hero"),
            )
            .unwrap();
        assert!(
            ground.is_some_and(|hit| hit.distance > 0.97),
            "frame {frame}: {ground:?} under {position}"
        );
        max_tiles = max_tiles.max(game.physics().ground_tiles());
        origins.push(game.physics().origin());
    }
    origins.dedup();
    assert!(origins.len() >= 4, "{origins:?} {max_tiles}");
    assert!(max_tiles <= 5, "{origins:?} {max_tiles}");
    assert!(
        game.position("hero").x > 89_000.0,
        "{origins:?} {max_tiles}"
    );
}

#[test]
fn the_controller_crosses_terrain_tile_seams_without_snagging() {
    let hero = "{ name = 'hero', source = 'ball.glb', controller.run = 6 }";
    let mut game = TestGame::new(
        &asset_folder(),
        &[
            &models(&[hero]),
            FOLLOW_CAMERA,
            "player.terrain.collision_distance = 1",
            HILLS,
        ],
    );
    for key in ["key.w", "key.left_shift"] {
        game.set(key, 1.0);
    }
    game.run(1.0);
    for frame in 0..6000 {
        let before = game.position("hero");
        game.set("mouse.x", (frame as f32 / 400.0).sin());
        game.run(1.0 / 60.0);
        assert!(
            game.position("hero").distance(before) > 0.06,
            "frame {frame}: {before}"
        );
    }
}

#[test]
fn scattered_props_collide_and_their_bodies_stream() {
    for solid in ["solid = true", "trunk = 0.9"] {
        let terrain = format!(
            "[terrain]\ngenerator = {{ kind = 'ridged', amplitude = 0.01 }}\nruntime = true\n\
             cell_size = 2\n[[terrain.scatter]]\nsources = ['block.glb']\nspacing = 8\n\
             {solid}"
        );
        let folder = asset_folder();
        let mut game = TestGame::new(&folder, &[&models(&[HERO]), FOLLOW_CAMERA, &terrain]);
        let scatter = game.world.scene().terrain.as_ref().unwrap().scatters[0].clone();
        for region in [[3, -2], [-40, 17]].map(glam::IVec2::from) {
            let props = scatter
                .props_in_region(game.world.surface().unwrap(), region)
                .unwrap();
            let prop = scatter
                .transform_and_tint(region, &props[100])
                .0
                .translation;
            let start = prop + DVec3::Z * 2.2;
            folder.write(
                "a.rhai",
                format!(
                    "fn start() {{ set_position(\"hero\", [{:?}, 0.1, {:?}]); }}",
                    start.x, start.z
                ),
            );
            game = TestGame::new(&folder, &[&models(&[HERO]), FOLLOW_CAMERA, &terrain]);
            game.set("key.w", 1.0);
            let mut nearest = f64::MAX;
            for _ in 0..150 {
                game.run(1.0 / 60.0);
                nearest = nearest.min(game.position("hero").xz().distance(prop.xz()));
            }
            assert!((1.15..1.8).contains(&nearest), "{solid}: {nearest}");
            assert!(
                (1..=4 * 256).contains(&game.physics().solid_props()),
                "{solid}: {nearest}"
            );
        }
    }
}

#[test]
fn the_controller_floats_in_the_sea() {
    let hero = "{ name = 'hero', source = 'ball.glb', position = [0, 3, 0], controller = {} }";
    let mut game = TestGame::new(
        &asset_folder(),
        &[
            &models(&[hero]),
            "ocean = {}",
            "player = { wind.speed = 0, swell.strength = 0 }",
        ],
    );
    game.run(5.0);
    assert!(
        // A swimmer has 0.72 of its height under water, and this one is 1.8 m tall.
        (game.position("hero").y + 0.72 * 1.8).abs() < 0.1,
        "{}",
        game.position("hero")
    );
}
