//! Bodies on the sea.

use cookhouse_fixtures::Folder;
use cookhouse_settings::{PlayerSettings, Settings};
use glam::Vec3Swizzles;

use crate::physics_harness::TestPhysics;

/// Drops a raft of 4 by 4 metres and 1 high onto a sea at a height of 3. Calls `after_frame` after
/// every frame.
fn simulate_raft(
    keys: &str,
    settings: &str,
    seconds: f64,
    frames: u32,
    mut after_frame: impl FnMut(&TestPhysics),
) -> TestPhysics {
    let model = format!(
        "name = 'raft', source = 'cube.glb', body = 'dynamic', position = [0, 5, 0], scale = [2, \
         0.5, 2], {keys}"
    );
    let mut simulation = TestPhysics::with_scene(&Folder::default(), &[&model], "ocean.level = 3");
    let mut player_settings = PlayerSettings::default();
    for assignment in settings.split_whitespace() {
        player_settings.assign(assignment).unwrap();
    }
    for _ in 0..frames {
        simulation.world.advance(seconds / f64::from(frames));
        simulation.world.update_environment(&mut player_settings);
        after_frame(simulation.run(seconds / f64::from(frames), 1));
    }
    simulation
}

#[test]
fn a_box_displaces_its_own_weight_and_sinks_if_it_cannot() {
    // The draught is the depth of the raft's bottom under water. It is 0 when the raft's centre is
    // at a height of 3.5, and the raft's area is 16 m².
    let draught = |keys: &str, density: f64| {
        let settings = format!("wind_sea.speed=0 swell.strength=0 ocean.density={density}");
        3.5 - simulate_raft(keys, &settings, 15.0, 300, |_| {})
            .position("raft")
            .y
    };
    for (mass, density) in [
        (1000.0, 1025.0),
        (8000.0, 1025.0),
        (14_000.0, 1025.0),
        (14_000.0, 2000.0),
    ] {
        let actual = draught(
            &format!("mass = {mass}, cook.collision.shape = 'box'"),
            density,
        );
        assert!(
            (actual - mass / (density * 16.0)).abs() < 0.003,
            "{mass} kg draws {actual} m"
        );
    }
    assert!(
        (draught("mass = 8000", 1025.0) - 8000.0 / (1025.0 * 16.0)).abs() < 0.003,
        "as a hull"
    );
    assert!(draught("mass = 18000", 1025.0) > 10.0);
}

#[test]
fn a_raft_follows_gerstner_and_spectral_waves_at_any_frame_rate() {
    for surface in ["gerstner", "spectral"] {
        let settings = format!("ocean.surface={surface} wind_sea.speed=0 swell.strength=0.6");
        let mut heights = Vec::new();
        let first = simulate_raft("mass = 8200", &settings, 30.0, 300, |simulation| {
            let position = simulation.position("raft");
            heights.push((
                position.y,
                simulation.world.sea().unwrap().height(position.xz()),
            ));
        });
        assert!(
            heights[60..]
                .iter()
                .all(|(raft, water)| (raft - water).abs() < 0.2),
            "{heights:?}"
        );
        assert!(heights[60..].iter().any(|&(raft, _)| raft > 3.5));
        assert!(heights[60..].iter().any(|&(raft, _)| raft < 2.5));
        let second = simulate_raft("mass = 8200", &settings, 30.0, 450, |_| {});
        assert!(first.position("raft").distance(second.position("raft")) < 0.01);
    }
}

#[test]
fn interiors_disable_buoyancy_except_for_their_parent_body() {
    let rise = |interior: &str| {
        let model =
            "name = 'a', source = 'cube.glb', body = 'dynamic', mass = 2000, position = [0, -9, 0]";
        let mut simulation = TestPhysics::with_scene(
            &Folder::default(),
            &[model],
            &format!("ocean = {{}}\ninterior = [{{ {interior} }}]"),
        );
        simulation
            .world
            .update_environment(&mut PlayerSettings::default());
        simulation.run(0.5, 30).position("a").y + 9.0
    };
    assert!((rise("min = [-5, -20, -5], max = [5, -2, 5]") + 9.81 / 8.0).abs() < 0.05);
    assert!(rise("parent = 'a', min = [-1, -1, -1], max = [1, 1, 1]") > 1.0);
}
