//! Constraints and motors.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::arena::{Arena, cook, kit, models};

/// A ball of 20 cm and 2 kg.
fn bob(position: DVec3) -> String {
    format!(
        "{{ name = 'bob', source = 'ball.glb', position = {position}, scale = 0.2, body = 'dynamic', mass = 2, cook.collision.shape = 'sphere' }}"
    )
}

fn joined(position: DVec3, keys: &str) -> Arena {
    Arena::new(
        &kit(),
        &[
            &models(&[&bob(position)]),
            &format!("constraint = [{{ name = 'own', body = 'bob', {keys} }}]"),
        ],
    )
}

fn turn(arena: &Arena) -> DQuat {
    arena
        .world
        .to_world(arena.entity("bob").unwrap())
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
        let mut arena = joined(start, &format!("{kind}, point = [0, 0, 0]"));
        let mut crossings = Vec::new();
        // It passes the moment at which the simulation begins again.
        for frame in 0..900 {
            let before = arena.at("bob").x;
            arena.run(1.0 / 60.0);
            let now = arena.at("bob").x;
            crossings.extend(
                (before > 0.0 && now <= 0.0)
                    .then(|| (f64::from(frame) + before / (before - now)) / 60.0),
            );
            assert!((arena.at("bob").length() - 2.0).abs() < 2e-3);
        }
        let period = (crossings[4] - crossings[0]) / 4.0;
        // Unless it hangs from its middle, the ball turns as it swings.
        let length: f64 = 2.0
            + if kind.contains("distance") {
                0.0
            } else {
                0.4 * 0.2 * 0.2 / 2.0
            };
        assert!(
            (period / (TAU * (length / 9.81).sqrt()) - 1.0).abs() < 0.0015,
            "{kind}: {period}"
        );
    }
}

#[test]
fn motors_keep_their_speed_reach_their_target_and_stall_at_their_force() {
    let after = |keys: &str, seconds: f64| {
        let mut arena = joined(DVec3::ZERO, keys);
        arena.run(seconds);
        (
            arena.at("bob"),
            turn(&arena).to_scaled_axis().map(f64::to_degrees),
        )
    };
    let near = |got: DVec3, wanted: [f64; 3], within: f64| {
        assert!(
            got.distance(wanted.into()) < within,
            "{got}, and not {wanted:?}"
        )
    };
    near(
        after("kind = 'hinge', axis = [0, 1, 0], motor.speed = 45", 2.0).1,
        [0.0, 90.0, 0.0],
        0.1,
    );
    near(
        after("kind = 'hinge', axis = [0, 1, 0], motor.target = -30", 2.0).1,
        [0.0, -30.0, 0.0],
        0.5,
    );
    near(
        after("kind = 'hinge', axis = [0, 1, 0], motor = { speed = 45, force = 1 }, limits = [-5, 20]", 2.0).1,
        [0.0, 20.0, 0.0],
        0.5,
    );
    near(
        after("kind = 'slider', axis = [0, 1, 0], motor.speed = 0.5", 2.0).0,
        [0.0, 1.0, 0.0],
        2e-3,
    );
    // Half its weight leaves it half of gravity.
    near(
        after(
            "kind = 'slider', axis = [0, 1, 0], motor = { speed = 0.5, force = 9.81 }",
            1.0,
        )
        .0,
        [0.0, -9.81 / 4.0, 0.0],
        0.05,
    );
    near(
        after("kind = 'slider', axis = [0, 1, 0], limits = [-0.4, 1]", 2.0).0,
        [0.0, -0.4, 0.0],
        0.01,
    );
    near(
        after("kind = 'slider', axis = [0, 1, 0], friction = 30", 1.0).0,
        [0.0; 3],
        1e-3,
    );
    near(after("kind = 'fixed'", 1.0).0, [0.0; 3], 1e-4);
    let six = "kind = 'six_degree', travel = [[0, 0], [0, 0], [-5, 5]], turn = [[-180, 180], [0, 0], [0, 0]]";
    let (place, turn) = after(
        &format!("{six}, motor = {{ linear = [0, 0, 0.25], angular = [30, 0, 0] }}"),
        2.0,
    );
    near(place, [0.0, 0.0, 0.5], 5e-3);
    near(turn, [60.0, 0.0, 0.0], 0.5);
}

#[test]
fn joined_bodies_fall_as_one_and_a_script_restarts_a_motor_that_sleeps() {
    let other = bob(DVec3::X).replace("'bob'", "'other', velocity = [0, 0, 4]");
    let mut arena = Arena::new(
        &kit(),
        &[
            &models(&[&bob(DVec3::ZERO), &other]),
            "constraint = [{ kind = 'fixed', body = 'bob', to = 'other' }]",
        ],
    );
    arena.run(1.0);
    let a = arena.at("bob");
    let b = arena.at("other");
    assert!(
        (a.distance(b) - 1.0).abs() < 0.01 && (a.midpoint(b).z - 2.0).abs() < 0.01,
        "{a} {b}"
    );

    let folder = kit();
    folder.write(
        "a.rhai",
        "fn step(seconds) { if pressed(\"use\") { set_motor(\"own\", 20); } }",
    );
    let mut arena = Arena::new(
        &folder,
        &[
            &models(&[&bob(DVec3::ZERO)]),
            "constraint = [{ name = 'own', kind = 'hinge', body = 'bob', motor = {} }]",
        ],
    );
    arena.run(3.0);
    arena.tap("key.e");
    arena.run(59.0 / 60.0);
    assert!(
        (turn(&arena).to_scaled_axis().x.to_degrees() - 20.0).abs() < 0.5,
        "{}",
        turn(&arena)
    );
}

#[test]
fn a_constraint_that_cannot_be_is_refused_with_its_line() {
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
            &kit(),
            &[
                &models(&[&bob(DVec3::ZERO)]),
                &format!("constraint = [{{ {keys} }}]"),
            ],
        )
        .concat();
        assert!(
            failed.contains("a.scene.toml: line 2") && failed.contains(cause),
            "{failed}"
        );
    }
}

#[test]
fn the_cook_refuses_a_hinge_that_is_too_far_from_its_body_for_the_player() {
    // Jolt holds a ball up to 14.1 radii from its middle.
    let bob = models(&[
        "{ name = 'bob', source = 'ball.glb', scale = 0.15, position = [3, 0, 0], rotation = [0, 40, 70], body = 'dynamic', cook.collision.shape = 'sphere' }",
    ]);
    let hinge = |height: f64| {
        format!("constraint = [{{ kind = 'hinge', body = 'bob', point = [3, {height}, 0] }}]")
    };
    Arena::new(&kit(), &[&bob, &hinge(2.1)]).run(0.1);
    let failed = cook(&kit(), &[&bob, &hinge(2.15)]).concat();
    assert!(
        failed.contains("a.scene.toml: a constraint holds `bob` further"),
        "{failed}"
    );
}
