//! Two-bone IK, and foot placement on the ground that physics ray casts find.

use cookhouse_player::formats::animation::Leg;
use cookhouse_player::formats::scene::Transform;
use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};

use crate::character::{CharacterScene, MOVE_STATE, sloped_ground};
use crate::stage::move_node;

#[test]
fn leg_ik_reaches_its_goal_with_the_knee_forward_and_no_stretching() {
    // Each goal is an offset from the hip, in leg lengths. The last is out of reach.
    let goals = [
        [0.0, -0.7, 0.0],
        [0.2, -0.6, 0.4],
        [-0.1, -0.8, -0.4],
        [0.0, -0.3, 0.1],
        [0.0, -3.0, 1.0],
    ];
    for source in ["figure.glb", "foreigner.glb"] {
        let character = CharacterScene::new(&format!("source = '{source}'"), &[], &[]);
        let skeleton = &character.player.world().scene().skeletons[0];
        let [leg, _] = Leg::both(skeleton).unwrap();
        assert!((leg.clearance - 0.08).abs() < 2e-3);
        for offset in goals.map(DVec3::from) {
            let mut pose = skeleton.bind_pose();
            let goal = skeleton.bind_position(leg.hip) + offset * leg.length;
            leg.solve_ik(skeleton, &mut pose, goal, DQuat::IDENTITY);

            let [hip, knee, ankle] =
                [leg.hip, leg.knee, leg.ankle].map(|bone| pose.position(skeleton, bone));
            let expected_ankle = hip + offset.clamp_length_max(1.0) * leg.length;
            assert!(ankle.distance(expected_ankle) < 1e-6, "{offset}");
            assert!((hip.distance(knee) + knee.distance(ankle) - leg.length).abs() < 1e-5);
            if offset.length() <= 1.0 {
                let bend_direction = (knee - hip).reject_from(offset).normalize();
                assert!(bend_direction.z > 0.7, "{offset}");
            }
        }
    }
}

#[test]
fn foot_planting_aligns_both_soles_with_a_slope() {
    let angle = 20f64.to_radians();
    let states = format!("states = [{MOVE_STATE}]");
    let max_error_with = |feet: &str| {
        let mut character = CharacterScene::new(
            "rotation = [0, 60, 0]",
            &[&sloped_ground(20.0)],
            &[&states, feet],
        );
        character.run_for(1.0);
        let mut max_error = 0.0f64;
        for (bone, height_above_sole) in [
            ("left_foot", 0.08),
            ("right_foot", 0.08),
            ("left_toe", 0.025),
            ("right_toe", 0.025),
        ] {
            let joint = character.bone_position(bone);
            let height_above_slope = (joint.y - joint.z * angle.tan()) * angle.cos();
            max_error = max_error.max((height_above_slope - height_above_sole).abs());
        }
        max_error
    };
    let planted_error = max_error_with("feet = 'plant'");
    assert!(planted_error < 0.003, "{planted_error}");
    assert!(max_error_with("feet = 'none'") > 0.03);
}

/// Measurements of the toes during a walk.
#[derive(Debug)]
struct ToeStats {
    /// The furthest that a toe moved horizontally while its foot was locked.
    max_slide: f64,
    /// The fraction of the time for which a foot was locked.
    locked_fraction: f64,
    /// The lowest height of a toe above the slope.
    min_height: f64,
}

/// Watches both toes for four seconds on a slope of `degrees`.
fn watch_toes(character: &mut CharacterScene, degrees: f64) -> ToeStats {
    let mut lock_points = [None; 2];
    let mut max_slide = 0.0f64;
    let mut locked_samples = 0;
    let mut min_height = f64::MAX;
    for _ in 0..240 {
        character.advance(1.0 / 60.0);
        let is_locked = character.player.world().locked_feet(character.node);
        for (side, bone) in ["left_toe", "right_toe"].into_iter().enumerate() {
            let toe = character.bone_position(bone);
            if is_locked[side] {
                let lock_point = *lock_points[side].get_or_insert(toe);
                max_slide = max_slide.max(lock_point.xz().distance(toe.xz()));
                locked_samples += 1;
            } else {
                lock_points[side] = None;
            }
            min_height = min_height.min(toe.y - toe.z * degrees.to_radians().tan());
        }
    }
    ToeStats {
        max_slide,
        // There are 240 frames with two feet each.
        locked_fraction: f64::from(locked_samples) / 480.0,
        min_height,
    }
}

#[test]
fn locked_feet_slide_less_than_1_cm_through_turns_and_on_slopes() {
    let animator = [
        "clips = [{ source = 'figure.glb' }]",
        &format!("states = [{MOVE_STATE}]"),
    ];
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
        let keys = format!("source = '{source}.glb', {route}");
        let mut character = CharacterScene::new(&keys, &[&sloped_ground(degrees)], &animator);
        let toes = watch_toes(&mut character, degrees);
        assert!(toes.max_slide < 0.01, "{source} {speed}: {toes:?}");
        assert!(toes.locked_fraction > 0.2, "{source} {speed}: {toes:?}");
        assert!(toes.min_height > 0.012, "{source} {speed}: {toes:?}");
        let position = character.position();
        assert!((position.y - position.z * degrees.to_radians().tan()).abs() < 0.005);
    }
}

#[test]
fn a_foot_lock_releases_and_replants_when_the_body_moves_too_far() {
    let states = "states = [{ name = 'idle', clip = 'Idle' }]";
    let mut character = CharacterScene::new("", &[&sloped_ground(0.0)], &[states]);
    character.run_for(0.1);
    let toe_at_start = character.bone_position("left_toe");
    let mut transform = DAffine3::IDENTITY;
    // Shifts the character sideways, waits, and returns the toe's offset from where it began.
    let mut shift = |character: &mut CharacterScene, metres: f64, seconds: f64| {
        transform.translation.x += metres;
        let world = character.player.world_mut();
        world.set_transform(character.node, Transform::Matrix(transform));
        character.run_for(seconds);
        character.bone_position("left_toe") - toe_at_start
    };
    // The lock holds through a small shift, and gives way after a second one.
    assert!(shift(&mut character, 0.2, 0.2).length() < 0.002);
    assert!(shift(&mut character, 0.2, 0.6).distance(DVec3::X * 0.4) < 0.012);
    assert_eq!(
        character.player.world().locked_feet(character.node),
        [true; 2]
    );
    // A foot that is left out of place for long enough also steps back under the body.
    assert!(shift(&mut character, 0.15, 1.2).distance(DVec3::X * 0.55) < 0.012);
}

#[test]
fn a_character_climbs_a_step_and_free_falls_from_a_ledge() {
    // The blocks are a floor, a step of 0.2 m that ends at Z = 3, and the ground 10 m below.
    let blocks = [
        "{ source = 'block.glb', position = [0, -1, 0], scale = [2, 1, 2], body = 'static' }",
        "{ source = 'block.glb', position = [0, -0.8, 2], body = 'static' }",
        "{ source = 'block.glb', position = [0, -11, 0], scale = [40, 1, 40], body = 'static' }",
    ];
    let states =
        format!("states = [{MOVE_STATE}, {{ name = 'air', clip = 'Run', motion = 'stride' }}]");
    let transitions =
        "transitions = [{ to = 'air', when = 'airborne' }, { to = 'move', when = 'grounded' }]";
    let mut character =
        CharacterScene::new("parameters.speed = 1", &blocks, &[&states, transitions]);

    character.run_for(2.5);
    assert!((character.position().y - 0.2).abs() < 1e-3);
    assert_eq!(character.state(), "move");

    // The character has now fallen for about one second.
    character.run_for(1.5);
    let height = character.position().y;
    assert!((height - (0.2 - 9.81 / 2.0)).abs() < 0.3, "{height}");
    assert_eq!(character.state(), "air");

    character.run_for(1.0);
    assert!((character.position().y + 10.0).abs() < 1e-3);
    assert_eq!(character.state(), "move");
}

#[test]
fn feet_follow_a_moving_parent_and_stay_grounded_inside_a_collider() {
    let cart = "{ source = 'block.glb', name = 'cart', position = [0, 5, 0] }";
    let states = format!("states = [{MOVE_STATE}]");
    let mut rider = CharacterScene::new("parent = 'cart'", &[cart], &[&states]);
    let offset_at_start = rider.bone_position("left_toe") - rider.position();
    for frame in 0..60 {
        let transform = DAffine3::from_translation(DVec3::new(0.05, 0.0, 0.0) * f64::from(frame));
        move_node(&mut rider.player, "cart", Transform::Matrix(transform));
        rider.advance(1.0 / 60.0);
        let offset = rider.bone_position("left_toe") - rider.position();
        assert!(offset.distance(offset_at_start) < 0.002);
    }

    let animator = [
        "states = [{ name = 'stand', clip = 'Idle' }, { name = 'air', clip = 'Run' }]",
        "transitions = [{ to = 'air', when = 'airborne' }]",
    ];
    let solid = "{ source = 'block.glb', position = [0, 1, 0], body = 'static', cook.collision.shape = 'box' }";
    let mut enclosed = CharacterScene::new("", &[&sloped_ground(0.0), solid], &animator);
    enclosed.run_for(0.2);
    assert_eq!(enclosed.state(), "stand");
}
