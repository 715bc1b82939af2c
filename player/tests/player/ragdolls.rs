//! Characters that go limp.

use glam::{DVec3, Vec3Swizzles};

use crate::character::{CharacterScene, MOVE_STATE, max_distance, sloped_ground};

fn tripping(keys: &str, others: &[&str]) -> CharacterScene {
    let states = format!("states = [{MOVE_STATE}, {{ name = 'limp', ragdoll = true }}]");
    let ways = "transitions = [{ to = 'limp', when = 'on trip' }, { to = 'move', when = ['on rise', 'finished'], fade = 0.5 }]";
    CharacterScene::new(
        keys,
        others,
        &["clips = [{ source = 'figure.glb' }]", &states, ways],
    )
}

fn bodies(character: &CharacterScene) -> usize {
    character.player.physics().unwrap().ragdoll_bodies()
}

#[test]
fn a_ragdoll_starts_without_a_jump_comes_to_rest_on_the_ground_and_gets_up_there() {
    for keys in [
        "",
        "parameters.speed = 3.6",
        "source = 'foreigner.glb', parameters.speed = 1, scale = [-1.5, 1.5, 1.5]",
    ] {
        let mut character = tripping(keys, &[&sloped_ground(5.0)]);
        character.run_for(0.5);
        let standing = character.joint_positions();
        let mut fastest = 0.0f64;
        for _ in 0..30 {
            let before = character.joint_positions();
            character.run_for(1.0 / 60.0);
            fastest = fastest.max(max_distance(&before, &character.joint_positions()));
        }
        character.fire("trip");
        for _ in 0..3 {
            let before = character.joint_positions();
            character.run_for(1.0 / 60.0);
            assert!(
                max_distance(&before, &character.joint_positions()) < 1.2 * fastest + 0.012,
                "{keys}: {}",
                max_distance(&before, &character.joint_positions())
            );
        }
        assert_eq!((character.state(), bodies(&character)), ("limp", 12));

        character
            .player
            .world_mut()
            .set_parameter(character.node, "speed", 0.0);
        character.run_for(6.0);
        let lying = character.joint_positions();
        character.run_for(0.5);
        assert!(
            max_distance(&lying, &character.joint_positions()) < 1e-9,
            "{keys}"
        );
        let heights = lying
            .iter()
            .map(|joint| joint.y - joint.z * 5f64.to_radians().tan());
        assert!(
            heights
                .clone()
                .all(|height| (-0.16..0.75).contains(&height)),
            "{keys}: {:?}",
            Vec::from_iter(heights)
        );
        for joint in [0, 1, 3, 4, 7, 8, 10, 11] {
            let length = |joints: &[DVec3]| joints[joint].distance(joints[joint + 1]);
            assert!(
                (length(&lying) - length(&standing)).abs() < 0.01,
                "{keys}: {joint}"
            );
        }

        let hips = character.bone_position("hips");
        character.fire("rise");
        character.run_for(1.0 / 60.0);
        assert!(
            max_distance(&lying, &character.joint_positions()) < 0.03,
            "{keys}"
        );
        character.run_for(1.0);
        assert_eq!((character.state(), bodies(&character)), ("move", 0));
        assert!(
            character.bone_position("hips").xz().distance(hips.xz()) < 0.05
                && character.bone_position("head").y > hips.y + 0.9
        );
    }
}

#[test]
fn in_free_fall_it_keeps_the_speed_that_it_had() {
    let mut character = tripping("parameters.speed = 3.6", &[]);
    character.run_for(0.5);
    character.fire("trip");
    character.run_for(1.0 / 60.0);
    let start = character.bone_position("hips");
    character.run_for(1.0);
    assert!(
        (character.bone_position("hips") - start).distance(DVec3::new(0.0, -9.81 / 2.0, 3.6))
            < 0.75,
        "{}",
        character.bone_position("hips") - start
    );
}
