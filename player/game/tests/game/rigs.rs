//! Camera rigs.

use glam::DVec3;

use crate::game_harness::{FLOOR, HERO, TestGame, asset_folder, models};

/// A game with these cameras, which runs `script` when the action `use` is pressed.
fn game_with_cameras(cameras: &str, others: &[&str], script: &str) -> TestGame {
    let folder = asset_folder();
    folder.write(
        "a.rhai",
        format!("fn step(seconds) {{ if pressed(\"use\") {{ {script} }} }}"),
    );
    TestGame::new(
        &folder,
        &[
            &models(&[&[FLOOR, HERO], others].concat()),
            &format!("camera = [{cameras}]"),
        ],
    )
}

#[track_caller]
fn assert_within(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(
        actual.distance(expected) < tolerance,
        "{actual}, and not {expected}"
    );
}

#[test]
fn a_rig_supports_follow_orbit_and_first_person_views() {
    let mut follow = game_with_cameras(
        "{ rig = { anchor = 'hero', offset = [0.5, 1.5, 0], arm = 4, zoom = [0, 9], \
         response = 0.2 } }",
        &[],
        "",
    );
    follow.set("key.w", 1.0);
    follow.run(3.0);
    // The camera lags by the hero's speed times the rig's `response`.
    assert_within(
        follow.viewpoint().position - follow.position("hero"),
        DVec3::new(0.5, 1.5, 4.0 + 1.5 * 0.2),
        0.02,
    );
    let hero = follow.entity("hero").unwrap();
    assert!(!follow.world.is_hidden(hero));
    follow.set("mouse.wheel", 40.0);
    follow.run(3.0);
    assert_within(
        follow.viewpoint().position - follow.position("hero"),
        DVec3::new(0.5, 1.5, 0.0),
        1e-3,
    );
    assert!(follow.world.is_hidden(hero));

    let mut orbit = game_with_cameras(
        "{ position = [3, 9, 0], rig = { arm = 5, pitch = -30, turn = 110 } }",
        &[],
        "",
    );
    // Moving the mouse 1,100 pixels equals one second of full stick deflection, however the
    // movement is split among frames.
    for pixels in [700.0, 200.0] {
        orbit.set("mouse.x", pixels);
        orbit.advance(0.1);
    }
    let direction = DVec3::new(30f64.to_radians().cos(), -0.5, 0.0);
    assert!(orbit.viewpoint().forward().distance(direction) < 1e-4);
    assert_within(
        orbit.viewpoint().position,
        DVec3::new(3.0, 9.0, 0.0) - direction * 5.0,
        1e-3,
    );
}

#[test]
fn the_spring_arm_shortens_at_a_wall_and_eases_back() {
    let wall = "{ name = 'wall', source = 'block.glb', position = [0, 2, 3], scale = [5, 5, 1], \
        body = 'static' }";
    let mut game = game_with_cameras(
        "{ rig = { anchor = 'hero', offset = [0, 1.5, 0], arm = 6, probe = 0.25, \
         response = 0.5 } }",
        &[wall],
        "destroy(\"wall\");",
    );
    game.run(0.1);
    assert!((game.viewpoint().position.z - 1.75).abs() < 0.01);
    game.tap("key.e");
    // With the tap's frame, this makes 0.5 s, which is one time constant. The arm is then short of
    // its 6 m by 1/e of the 4.25 m that the wall took off.
    game.run(0.5 - 1.0 / 60.0);
    assert!(
        (game.viewpoint().position.z - (6.0 - 4.25 / std::f64::consts::E)).abs() < 0.02,
        "{}",
        game.viewpoint().position
    );
}

#[test]
fn a_rail_camera_passes_its_control_points_and_blends_in() {
    let rail = "{ name = 'rail', fov = 60, rig = { rail = [[0, 5, 9], [4, 5, 9], [8, 9, 9], [12, \
        5, 9]], seconds = 3, aim = 'hero' } }";
    let mut game = game_with_cameras(
        &format!("{{ position = [0, 1, 0], fov = 30 }}, {rail}"),
        &[],
        "set_camera(#{ name: \"rail\", blend: 2 });",
    );
    game.run(0.1);
    game.tap("key.e");
    // The tap has taken one frame of 1/60 s, so this completes one second.
    game.run(59.0 / 60.0);
    assert_within(game.viewpoint().position, DVec3::new(2.0, 3.0, 4.5), 1e-6);
    assert!((game.viewpoint().height_at(1.0) - 2.0 * 22.5f64.to_radians().tan()).abs() < 1e-5);
    game.run(1.0);
    assert_within(game.viewpoint().position, DVec3::new(8.0, 9.0, 9.0), 1e-6);
    game.run(0.5);
    // The spline repeats the rail's last point as its final control point.
    assert_within(
        game.viewpoint().position,
        DVec3::new(10.25, 7.25, 9.0),
        1e-6,
    );
    assert_within(
        game.viewpoint().forward(),
        (game.position("hero") - game.viewpoint().position).normalize(),
        1e-6,
    );
}

#[test]
fn a_shake_dies_away() {
    let mut game = game_with_cameras("{ position = [0, 1, 0], rig = {} }", &[], "shake(1);");
    game.tap("key.e");
    let mut peak_angle = |frames: u32| {
        let mut peak = 0.0f64;
        for _ in 0..frames {
            game.run(1.0 / 60.0);
            peak = peak.max(game.viewpoint().forward().angle_between(DVec3::NEG_Z));
        }
        peak
    };
    // 42 frames are 0.7 s, or two time constants of the shake's decay.
    let first = peak_angle(42);
    let later = peak_angle(42);
    peak_angle(100);
    let last = peak_angle(10);
    assert!(first > 0.03, "{first} {later} {last}");
    assert!(
        (later / first * 2f64.exp() - 1.0).abs() < 0.5,
        "{first} {later} {last}"
    );
    assert!(last < 1e-6, "{first} {later} {last}");
}
