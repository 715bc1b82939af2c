//! Characters that go limp.

use glam::{DVec3, Vec3Swizzles};

use crate::character::{CharacterScene, MOVE_STATE, max_distance, sloped_ground};

/// Plays a character that becomes a ragdoll on the trigger `trip`, and gets up on `rise`.
fn ragdoll_character(model_keys: &str, other_models: &[&str]) -> CharacterScene {
    let states = format!("states = [{MOVE_STATE}, {{ name = 'limp', ragdoll = true }}]");
    let transitions = "transitions = [{ to = 'limp', when = 'on trip' }, { to = 'move', when = ['on rise', 'finished'], fade = 0.5 }]";
    CharacterScene::new(
        model_keys,
        other_models,
        &["clips = [{ source = 'figure.glb' }]", &states, transitions],
    )
}

/// Advances one frame, and returns the furthest that any joint moved in it.
fn step_and_measure(character: &mut CharacterScene) -> f64 {
    let before = character.joint_positions();
    character.run_for(1.0 / 60.0);
    max_distance(&before, &character.joint_positions())
}

fn ragdoll_bodies(character: &CharacterScene) -> usize {
    character.player.physics().unwrap().ragdoll_bodies()
}

#[test]
fn a_ragdoll_starts_smoothly_comes_to_rest_and_gets_up_in_place() {
    for keys in [
        "",
        "parameters.speed = 3.6",
        "source = 'foreigner.glb', parameters.speed = 1, scale = [-1.5, 1.5, 1.5]",
    ] {
        let mut character = ragdoll_character(keys, &[&sloped_ground(5.0)]);
        character.run_for(0.5);
        let standing = character.joint_positions();

        // The first frames as a ragdoll move the joints about as far as the animation did.
        let max_animated_step = (0..30)
            .map(|_| step_and_measure(&mut character))
            .fold(0.0, f64::max);
        character.fire("trip");
        for _ in 0..3 {
            let step = step_and_measure(&mut character);
            assert!(step < 1.2 * max_animated_step + 0.012, "{keys}: {step}");
        }
        assert_eq!(character.state(), "limp");
        assert_eq!(ragdoll_bodies(&character), 12);

        // The ragdoll comes to rest on the slope.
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
        for joint in &lying {
            let height = joint.y - joint.z * 5f64.to_radians().tan();
            assert!((-0.16..0.75).contains(&height), "{keys}: {height}");
        }
        // The bones of the arms and legs keep their lengths. Each runs from one of these joints to
        // the next.
        for joint in [0, 1, 3, 4, 7, 8, 10, 11] {
            let length = |joints: &[DVec3]| joints[joint].distance(joints[joint + 1]);
            assert!(
                (length(&lying) - length(&standing)).abs() < 0.01,
                "{keys}: {joint}"
            );
        }

        // The character gets up smoothly where it lay.
        let hips = character.bone_position("hips");
        character.fire("rise");
        character.run_for(1.0 / 60.0);
        assert!(
            max_distance(&lying, &character.joint_positions()) < 0.03,
            "{keys}"
        );
        character.run_for(1.0);
        assert_eq!(character.state(), "move");
        assert_eq!(ragdoll_bodies(&character), 0);
        assert!(character.bone_position("hips").xz().distance(hips.xz()) < 0.05);
        assert!(character.bone_position("head").y > hips.y + 0.9);
    }
}

#[test]
fn a_falling_ragdoll_inherits_the_characters_velocity() {
    let mut character = ragdoll_character("parameters.speed = 3.6", &[]);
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
