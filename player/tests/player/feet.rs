//! Two-bone IK, and feet on what Jolt's rays find.

use cookhouse_player::formats::animation::Leg;
use cookhouse_player::formats::scene::Transform;
use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};

use crate::character::{CharacterScene, MOVE_STATE, sloped_ground};

#[test]
fn a_leg_reaches_its_goal_with_the_knee_forward_and_its_bones_unstretched() {
    for source in ["figure.glb", "foreigner.glb"] {
        let character = CharacterScene::new(&format!("source = '{source}'"), &[], &[]);
        let skeleton = &character.player.world().scene().skeletons[0];
        let [leg, _] = Leg::both(skeleton).unwrap();
        assert!((leg.clearance - 0.08).abs() < 2e-3);
        let bound = [leg.hip, leg.knee, leg.ankle].map(|bone| skeleton.place(bone));
        for way in [
            [0.0, -0.7, 0.0],
            [0.2, -0.6, 0.4],
            [-0.1, -0.8, -0.4],
            [0.0, -0.3, 0.1],
            [0.0, -3.0, 1.0],
        ]
        .map(DVec3::from)
        {
            let mut posture = skeleton.bound();
            leg.reach(
                skeleton,
                &mut posture,
                bound[0] + way * leg.length,
                DQuat::IDENTITY,
            );
            let [hip, knee, ankle] =
                [leg.hip, leg.knee, leg.ankle].map(|bone| posture.place(skeleton, bone));
            assert!(
                ankle.distance(hip + way.clamp_length_max(1.0) * leg.length) < 1e-6,
                "{way}"
            );
            assert!((hip.distance(knee) + knee.distance(ankle) - leg.length).abs() < 1e-5);
            assert!(
                way.length() > 1.0 || (knee - hip).reject_from(way).normalize().z > 0.7,
                "{way}"
            );
        }
    }
}

#[test]
fn standing_across_a_slope_each_sole_lies_on_it() {
    let rise = 20f64.to_radians().tan();
    let off = |feet: &str| {
        let mut character = CharacterScene::new(
            "rotation = [0, 60, 0]",
            &[&sloped_ground(20.0)],
            &[&format!("states = [{MOVE_STATE}]"), feet],
        );
        character.run_for(1.0);
        let above = |bone: &str| {
            (character.bone_position(bone).y - character.bone_position(bone).z * rise)
                * 20f64.to_radians().cos()
        };
        let heights = [
            ("left_foot", 0.08),
            ("right_foot", 0.08),
            ("left_toe", 0.025),
            ("right_toe", 0.025),
        ];
        heights
            .map(|(bone, clearance)| (above(bone) - clearance).abs())
            .into_iter()
            .fold(0.0, f64::max)
    };
    assert!(
        off("feet = 'plant'") < 0.003 && off("feet = 'none'") > 0.03,
        "{}",
        off("feet = 'plant'")
    );
}

/// The furthest that a toe moves while it is locked, the share of the time for which one is, and the least height
/// of one above the slope.
fn slide(character: &mut CharacterScene, degrees: f64) -> [f64; 3] {
    let mut pins = [None; 2];
    let mut furthest = 0.0f64;
    let mut locked = 0;
    let mut lowest = f64::MAX;
    for _ in 0..240 {
        character.advance(1.0 / 60.0);
        for ((pin, is_locked), toe) in pins
            .iter_mut()
            .zip(character.player.world().locked_feet(character.node))
            .zip(["left_toe", "right_toe"])
        {
            let toe = character.bone_position(toe);
            *pin = is_locked.then_some(pin.unwrap_or(toe));
            furthest = furthest.max(pin.map_or(0.0, |pin| pin.xz().distance(toe.xz())));
            locked = locked + u32::from(is_locked);
            lowest = lowest.min(toe.y - toe.z * degrees.to_radians().tan());
        }
    }
    [furthest, f64::from(locked) / 480.0, lowest]
}

#[test]
fn a_locked_toe_slides_under_a_centimetre_round_bends_and_up_and_down_slopes() {
    for (source, speed, degrees) in [
        ("figure", 1.25, 0.0),
        ("figure", 2.3, 15.0),
        ("figure", 3.6, -15.0),
        ("foreigner", 1.0, 20.0),
        ("foreigner", 2.6, 10.0),
    ] {
        let route = format!(
            "route = [{{ to = [1, 2], speed = {speed} }}, {{ to = [-9, 9], speed = {speed} }}]"
        );
        let animator = [
            "clips = [{ source = 'figure.glb' }]",
            &format!("states = [{MOVE_STATE}]"),
        ];
        let mut character = CharacterScene::new(
            &format!("source = '{source}.glb', {route}"),
            &[&sloped_ground(degrees)],
            &animator,
        );
        let [furthest, locked, lowest] = slide(&mut character, degrees);
        assert!(
            furthest < 0.01 && locked > 0.2 && lowest > 0.012,
            "{source} {speed}: {furthest} {locked} {lowest}"
        );
        assert!(
            (character.position().y - character.position().z * degrees.to_radians().tan()).abs()
                < 0.005
        );
    }
}

#[test]
fn a_foot_that_is_carried_too_far_lets_go_and_comes_back() {
    let mut character = CharacterScene::new(
        "",
        &[&sloped_ground(0.0)],
        &["states = [{ name = 'idle', clip = 'Idle' }]"],
    );
    character.run_for(0.1);
    let toe = character.bone_position("left_toe");
    let mut place = DAffine3::IDENTITY;
    let mut shift = |character: &mut CharacterScene, metres: f64, seconds: f64| {
        place.translation.x += metres;
        character
            .player
            .world_mut()
            .set_transform(character.node, Transform::Matrix(place));
        character.run_for(seconds);
        character.bone_position("left_toe") - toe
    };
    assert!(shift(&mut character, 0.2, 0.2).length() < 0.002);
    assert!(shift(&mut character, 0.2, 0.6).distance(DVec3::X * 0.4) < 0.012);
    assert_eq!(
        character.player.world().locked_feet(character.node),
        [true; 2]
    );
    // One that is left standing astray steps back too.
    assert!(shift(&mut character, 0.15, 1.2).distance(DVec3::X * 0.55) < 0.012);
}

#[test]
fn a_walker_takes_a_step_up_and_falls_from_a_ledge_as_a_stone_would() {
    let blocks = [
        "{ source = 'block.glb', position = [0, -1, 0], scale = [2, 1, 2], body = 'static' }",
        "{ source = 'block.glb', position = [0, -0.8, 2], body = 'static' }",
        "{ source = 'block.glb', position = [0, -11, 0], scale = [40, 1, 40], body = 'static' }",
    ];
    let states =
        format!("states = [{MOVE_STATE}, {{ name = 'air', clip = 'Run', motion = 'stride' }}]");
    let ways =
        "transitions = [{ to = 'air', when = 'airborne' }, { to = 'move', when = 'grounded' }]";
    let mut character = CharacterScene::new("parameters.speed = 1", &blocks, &[&states, ways]);
    character.run_for(2.5);
    assert!((character.position().y - 0.2).abs() < 1e-3 && character.state() == "move");
    character.run_for(1.5);
    assert!(
        (character.position().y - (0.2 - 9.81 / 2.0)).abs() < 0.3 && character.state() == "air",
        "{}",
        character.position()
    );
    character.run_for(1.0);
    assert!((character.position().y + 10.0).abs() < 1e-3 && character.state() == "move");
}

#[test]
fn a_rider_s_feet_stay_on_what_carries_it_and_a_walker_within_a_solid_keeps_its_floor() {
    let cart = "{ source = 'block.glb', name = 'cart', position = [0, 5, 0] }";
    let mut character = CharacterScene::new(
        "parent = 'cart'",
        &[cart],
        &[&format!("states = [{MOVE_STATE}]")],
    );
    let cart = character.player.world().find("cart").unwrap();
    let start = character.bone_position("left_toe") - character.position();
    for frame in 0..60 {
        let place = DAffine3::from_translation(DVec3::new(0.05, 0.0, 0.0) * f64::from(frame));
        character
            .player
            .world_mut()
            .set_transform(cart, Transform::Matrix(place));
        character.advance(1.0 / 60.0);
        assert!(
            (character.bone_position("left_toe") - character.position()).distance(start) < 0.002
        );
    }

    let tables = [
        "states = [{ name = 'stand', clip = 'Idle' }, { name = 'air', clip = 'Run' }]",
        "transitions = [{ to = 'air', when = 'airborne' }]",
    ];
    let solid = "{ source = 'block.glb', position = [0, 1, 0], body = 'static', cook.collision.shape = 'box' }";
    let mut character = CharacterScene::new("", &[&sloped_ground(0.0), solid], &tables);
    character.run_for(0.2);
    assert_eq!(character.state(), "stand");
}
