//! Bodies against the laws of motion.

use cookhouse_fixtures::measure::assert_near;
use glam::DVec3;

use crate::physics_harness::{FLOOR, TestPhysics};

const CRATE: &str = "name = 'crate', source = 'cube.glb', body = 'dynamic', scale = 0.5";
const BALL: &str = "source = 'ball.glb', body = 'dynamic', cook.collision.shape = 'sphere'";

#[test]
fn a_thrown_body_follows_the_semi_implicit_euler_parabola() {
    for (steps, gravity) in [(60, 9.81), (240, 1.62)] {
        let mut simulation = TestPhysics::new(&[&format!("{CRATE}, velocity = [2, 0, 0]")]);
        simulation.settings.steps_per_second = steps;
        simulation.settings.gravity = gravity;
        // Semi-implicit Euler falls further than g t² / 2, by one part in the number of steps.
        let fall = f64::from(gravity) / 2.0 * (1.0 + 1.0 / f64::from(steps));
        let at = simulation.run(1.0, 30).position("crate");
        assert!(at.abs_diff_eq(DVec3::new(2.0, -fall, 0.0), 1e-3), "{at}");
    }
}

#[test]
fn physics_is_frame_rate_independent_and_stops_when_paused() {
    let tumbling = || {
        TestPhysics::new(&[
            FLOOR,
            &format!("{CRATE}, position = [0, 2, 0], rotation = [20, 0, 35]"),
        ])
    };
    let [slow, fast] = [14, 288].map(|frames| tumbling().run(2.0, frames).position("crate"));
    assert!(slow == fast && slow.x != 0.0, "{slow}, {fast}");
    let mut paused = tumbling();
    paused.settings.paused = true;
    assert_eq!(paused.run(1.0, 60).position("crate"), DVec3::Y * 2.0);
}

#[test]
fn a_body_rests_on_a_mesh_and_keeps_its_scale_under_a_moved_parent() {
    let parent = "name = 'frame', source = 'cube.glb', position = [4, 1, 0], rotation = [0, 90, 0], scale = 3";
    let mut simulation = TestPhysics::new(&[
        FLOOR,
        parent,
        &format!("{CRATE}, parent = 'frame', position = [1, 1, 0]"),
    ]);
    let position = simulation.run(3.0, 180).position("crate");
    assert!(position.abs_diff_eq(DVec3::new(4.0, 1.5, -3.0), 0.01));
    let node = simulation.world.find("crate").unwrap();
    let volume_scale = simulation.world.to_world(node).matrix3.determinant();
    assert_near(volume_scale, 1.5f64.powi(3), 1e-6);
}

#[test]
fn sliding_distance_matches_coulomb_friction() {
    let mut simulation = TestPhysics::new(&[
        &format!("{FLOOR}, friction = 0.8"),
        &format!("{CRATE}, position = [0, 0.5, 0], velocity = [5, 0, 0], friction = 0.2"),
    ]);
    assert_near(
        simulation.run(3.0, 180).position("crate").x,
        // The distance is v² / (2 μ g). The two frictions combine as their geometric mean, 0.4.
        25.0 / (2.0 * 0.4 * 9.81),
        0.03,
    );
}

#[test]
fn a_collision_conserves_momentum_and_obeys_restitution() {
    let mut simulation = TestPhysics::new(&[
        &format!("{BALL}, name = 'light', mass = 1, velocity = [4, 0, 0], restitution = 0.5"),
        &format!("{BALL}, name = 'heavy', mass = 3, position = [3, 0, 0]"),
    ]);
    simulation.settings.gravity = 0.0;
    let mut run_for_a_second = || {
        simulation.run(1.0, 60);
        ["light", "heavy"].map(|name| simulation.position(name).x)
    };
    let before = run_for_a_second();
    let after = run_for_a_second();
    assert_near(after[0] - before[0], -0.5, 0.01);
    assert_near(after[1] - before[1], 1.5, 0.01);
}

#[test]
fn a_fast_body_does_not_pass_through_a_mesh() {
    let mut simulation = TestPhysics::new(&[
        FLOOR,
        &format!("{CRATE}, position = [0, 5, 0], velocity = [0, -400, 0]"),
    ]);
    assert_near(simulation.run(1.0, 60).position("crate").y, 0.5, 0.05);
}
