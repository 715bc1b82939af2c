//! Characters that go limp.

use glam::{DVec3, Vec3Swizzles};

use crate::troupe::{MOVE, Solo, gap, slope};

fn tripping(keys: &str, others: &[&str]) -> Solo {
    let states = format!("states = [{MOVE}, {{ name = 'limp', ragdoll = true }}]");
    let ways = "transitions = [{ to = 'limp', when = 'on trip' }, { to = 'move', when = ['on rise', 'finished'], fade = 0.5 }]";
    Solo::new(
        keys,
        others,
        &["clips = [{ source = 'figure.glb' }]", &states, ways],
    )
}

fn bodies(solo: &Solo) -> usize {
    solo.player.physics().unwrap().ragdoll_bodies()
}

#[test]
fn a_ragdoll_starts_without_a_jump_comes_to_rest_on_the_ground_and_gets_up_there() {
    for keys in [
        "",
        "parameters.speed = 3.6",
        "source = 'foreigner.glb', parameters.speed = 1, scale = [-1.5, 1.5, 1.5]",
    ] {
        let mut solo = tripping(keys, &[&slope(5.0)]);
        solo.run(0.5);
        let standing = solo.joints();
        let mut fastest = 0.0f64;
        for _ in 0..30 {
            let before = solo.joints();
            solo.run(1.0 / 60.0);
            fastest = fastest.max(gap(&before, &solo.joints()));
        }
        solo.fire("trip");
        for _ in 0..3 {
            let before = solo.joints();
            solo.run(1.0 / 60.0);
            assert!(
                gap(&before, &solo.joints()) < 1.2 * fastest + 0.012,
                "{keys}: {}",
                gap(&before, &solo.joints())
            );
        }
        assert_eq!((solo.state(), bodies(&solo)), ("limp", 12));

        solo.player
            .world_mut()
            .set_parameter(solo.node, "speed", 0.0);
        solo.run(6.0);
        let lying = solo.joints();
        solo.run(0.5);
        assert!(gap(&lying, &solo.joints()) < 1e-9, "{keys}");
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

        let hips = solo.at("hips");
        solo.fire("rise");
        solo.run(1.0 / 60.0);
        assert!(gap(&lying, &solo.joints()) < 0.03, "{keys}");
        solo.run(1.0);
        assert_eq!((solo.state(), bodies(&solo)), ("move", 0));
        assert!(
            solo.at("hips").xz().distance(hips.xz()) < 0.05 && solo.at("head").y > hips.y + 0.9
        );
    }
}

#[test]
fn in_free_fall_it_keeps_the_speed_that_it_had() {
    let mut solo = tripping("parameters.speed = 3.6", &[]);
    solo.run(0.5);
    solo.fire("trip");
    solo.run(1.0 / 60.0);
    let start = solo.at("hips");
    solo.run(1.0);
    assert!(
        (solo.at("hips") - start).distance(DVec3::new(0.0, -9.81 / 2.0, 3.6)) < 0.75,
        "{}",
        solo.at("hips") - start
    );
}
