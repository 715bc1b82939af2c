//! Constraints and motors.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::game_harness::{TestGame, asset_folder, cook, models};

/// A ball with a radius of 0.2 m and a mass of 2 kg.
fn pendulum_bob(position: DVec3) -> String {
    format!(
        "{{ name = 'bob', source = 'ball.glb', position = {position}, scale = 0.2, \
         body = 'dynamic', mass = 2, cook.collision.shape = 'sphere' }}"
    )
}

fn game_with_constraint(position: DVec3, keys: &str) -> TestGame {
    TestGame::new(
        &asset_folder(),
        &[
            &models(&[&pendulum_bob(position)]),
            &format!("constraint = [{{ name = 'joint', body = 'bob', {keys} }}]"),
        ],
    )
}

fn rotation(game: &TestGame) -> DQuat {
    game.world
        .to_world(game.entity("bob").unwrap())
        .to_scale_rotation_translation()
        .1
}

#[test]
fn a_pendulum_has_its_period_on_a_hinge_a_rod_and_a_ball_joint() {
    let start = DQuat::from_rotation_z(0.1) * DVec3::NEG_Y * 2.0;
    let free = "turn = [[-180, 180], [-180, 180], [-180, 180]]";
    for kind in [
        "kind = 'hinge', axis = [0, 0, 1]",
        "kind = 'distance'",
        &format!("kind = 'six_degree', {free}"),
    ] {
        let mut game = game_with_constraint(start, &format!("{kind}, point = [0, 0, 0]"));
        let mut crossings = Vec::new();
        // The game rebuilds its physics from a checkpoint every 600 steps. Running for 900 shows
        // that the swing survives that.
        for frame in 0..900 {
            let before = game.position("bob").x;
            game.run(1.0 / 60.0);
            let now = game.position("bob").x;
            if before > 0.0 && now <= 0.0 {
                // The time at which the bob passes the vertical is interpolated within the frame.
                crossings.push((f64::from(frame) + before / (before - now)) / 60.0);
            }
            assert!((game.position("bob").length() - 2.0).abs() < 2e-3);
        }
        let period = (crossings[4] - crossings[0]) / 4.0;
        // A distance constraint holds the ball at its centre, so the ball does not rotate. On the
        // other joints it rotates as it swings, which makes the equivalent simple pendulum longer
        // by I / (m L). A solid ball has I / m = 0.4 r².
        let radius = 0.2;
        let arm_length = 2.0;
        let extra_length = if kind.contains("distance") {
            0.0
        } else {
            0.4 * radius * radius / arm_length
        };
        let length: f64 = arm_length + extra_length;
        assert!(
            (period / (TAU * (length / 9.81).sqrt()) - 1.0).abs() < 0.0015,
            "{kind}: {period}"
        );
    }
}

/// Where the bob has got to, and its rotation as an axis scaled by degrees.
struct BobPose {
    position: DVec3,
    degrees: DVec3,
}

#[test]
fn motors_keep_their_speed_reach_their_target_and_stall_at_their_force() {
    let after = |keys: &str, seconds: f64| {
        let mut game = game_with_constraint(DVec3::ZERO, keys);
        game.run(seconds);
        BobPose {
            position: game.position("bob"),
            degrees: rotation(&game).to_scaled_axis().map(f64::to_degrees),
        }
    };
    let assert_close = |actual: DVec3, expected: [f64; 3], tolerance: f64| {
        assert!(
            actual.distance(expected.into()) < tolerance,
            "{actual}, and not {expected:?}"
        )
    };
    let hinge = |keys: &str| after(&format!("kind = 'hinge', axis = [0, 1, 0], {keys}"), 2.0);
    assert_close(hinge("motor.speed = 45").degrees, [0.0, 90.0, 0.0], 0.1);
    assert_close(hinge("motor.target = -30").degrees, [0.0, -30.0, 0.0], 0.5);
    let at_limit = hinge("motor = { speed = 45, force = 1 }, limits = [-5, 20]");
    assert_close(at_limit.degrees, [0.0, 20.0, 0.0], 0.5);

    let slider = |keys: &str, seconds: f64| {
        after(
            &format!("kind = 'slider', axis = [0, 1, 0], {keys}"),
            seconds,
        )
        .position
    };
    assert_close(slider("motor.speed = 0.5", 2.0), [0.0, 1.0, 0.0], 2e-3);
    // A motor force of half the body's weight halves its acceleration.
    let stalled = slider("motor = { speed = 0.5, force = 9.81 }", 1.0);
    assert_close(stalled, [0.0, -9.81 / 4.0, 0.0], 0.05);
    assert_close(slider("limits = [-0.4, 1]", 2.0), [0.0, -0.4, 0.0], 0.01);
    assert_close(slider("friction = 30", 1.0), [0.0; 3], 1e-3);

    assert_close(after("kind = 'fixed'", 1.0).position, [0.0; 3], 1e-4);
    let six = "kind = 'six_degree', travel = [[0, 0], [0, 0], [-5, 5]], turn = [[-180, 180], [0, \
        0], [0, 0]]";
    let pose = after(
        &format!("{six}, motor = {{ linear = [0, 0, 0.25], angular = [30, 0, 0] }}"),
        2.0,
    );
    assert_close(pose.position, [0.0, 0.0, 0.5], 5e-3);
    assert_close(pose.degrees, [60.0, 0.0, 0.0], 0.5);
}

#[test]
fn joined_bodies_move_together_and_set_motor_wakes_a_body() {
    let other = pendulum_bob(DVec3::X).replace("'bob'", "'other', velocity = [0, 0, 4]");
    let mut game = TestGame::new(
        &asset_folder(),
        &[
            &models(&[&pendulum_bob(DVec3::ZERO), &other]),
            "constraint = [{ kind = 'fixed', body = 'bob', to = 'other' }]",
        ],
    );
    game.run(1.0);
    let a = game.position("bob");
    let b = game.position("other");
    assert!((a.distance(b) - 1.0).abs() < 0.01, "{a} {b}");
    assert!((a.midpoint(b).z - 2.0).abs() < 0.01, "{a} {b}");

    let folder = asset_folder();
    folder.write(
        "a.rhai",
        "fn step(seconds) { if pressed(\"use\") { set_motor(\"joint\", 20); } }",
    );
    let mut game = TestGame::new(
        &folder,
        &[
            &models(&[&pendulum_bob(DVec3::ZERO)]),
            "constraint = [{ name = 'joint', kind = 'hinge', body = 'bob', motor = {} }]",
        ],
    );
    // The ball falls asleep during this time.
    game.run(3.0);
    game.tap("key.e");
    // The tap has taken one frame of 1/60 s, so this completes one second.
    game.run(59.0 / 60.0);
    assert!(
        (rotation(&game).to_scaled_axis().x.to_degrees() - 20.0).abs() < 0.5,
        "{}",
        rotation(&game)
    );
}

#[test]
fn invalid_constraints_report_their_line() {
    for (keys, cause) in [
        ("kind = 'hinge', body = 'bbo'", "the nearest is `bob`"),
        (
            "kind = 'fixed', body = 'bob', motor.speed = 1",
            "no `motor`",
        ),
        (
            "kind = 'hinge', body = 'bob', limits = [10, 20]",
            "either side of 0",
        ),
        ("kind = 'distance', body = 'bob'", "needs a `point`"),
        (
            "kind = 'slider', body = 'bob', axis = [0, 0, 0]",
            "no length",
        ),
    ] {
        let failed = cook(
            &asset_folder(),
            &[
                &models(&[&pendulum_bob(DVec3::ZERO)]),
                &format!("constraint = [{{ {keys} }}]"),
            ],
        )
        .concat();
        assert!(failed.contains("a.scene.toml: line 2"), "{failed}");
        assert!(failed.contains(cause), "{failed}");
    }
}

#[test]
fn the_cook_refuses_a_hinge_that_is_too_far_from_its_body_for_the_player() {
    // The Jolt bindings refuse a pivot that is more than about 14.1 radii from a ball's centre. For
    // this ball, whose radius is 0.15 m, that limit lies between 2.1 and 2.15 m.
    let pendulum_bob = models(&[
        "{ name = 'bob', source = 'ball.glb', scale = 0.15, position = [3, 0, 0], rotation = [0, \
         40, 70], body = 'dynamic', cook.collision.shape = 'sphere' }",
    ]);
    let hinge = |height: f64| {
        format!("constraint = [{{ kind = 'hinge', body = 'bob', point = [3, {height}, 0] }}]")
    };
    TestGame::new(&asset_folder(), &[&pendulum_bob, &hinge(2.1)]).run(0.1);
    let failed = cook(&asset_folder(), &[&pendulum_bob, &hinge(2.15)]).concat();
    assert!(
        failed.contains("a.scene.toml: a constraint holds `bob` further"),
        "{failed}"
    );
}
