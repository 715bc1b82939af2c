//! Blend spaces, root motion, crossfades, layers, events and the state machine.

use cookhouse_fixtures::figure::{RUN, Stride, WALK, WAVE};
use cookhouse_player::formats::scene::Transform;
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::character::{CharacterScene, MOVE_STATE, max_distance, playing_clip};
use crate::stage::apply_settings;

/// The height of the toe joint of a planted foot, in metres.
const TOE_HEIGHT: f64 = 0.025;

/// Returns the length of a gait's clip in seconds.
fn duration(gait: Stride) -> f64 {
    gait.seconds.into()
}

#[test]
fn blended_clips_are_synchronised_by_their_foot_contacts() {
    let states = "states = [{ name = 'go', by = 'pace', blend = [{ clip = 'Walk', at = 0 }, { clip = 'Run', at = 1 }] }]";
    for pace in [0.01, 0.5, 0.99] {
        let parameter = format!("parameters.pace = {pace}");
        let mut character = CharacterScene::new("", &[], &[states, &parameter, "feet = 'none'"]);
        // Both clips share one clock, whose period is the blend of their durations. The clock
        // starts in the phase of the heavier clip.
        let period = duration(WALK) + (duration(RUN) - duration(WALK)) * pace;
        let leader = if pace > 0.5 { RUN } else { WALK };
        let left_mid_stance = leader.landing_phase + leader.stance / 2.0;
        character.advance(period * f64::from(left_mid_stance));
        for _ in 0..3 {
            for (planted, lifted) in [("left_toe", "right_toe"), ("right_toe", "left_toe")] {
                let planted = character.bone_position(planted);
                let lifted = character.bone_position(lifted);
                assert!(planted.y < TOE_HEIGHT + 0.012, "{pace}: {planted}");
                assert!(lifted.y > TOE_HEIGHT + 0.04, "{pace}: {lifted}");
                character.advance(period / 2.0);
            }
        }
    }
}

#[test]
fn planted_feet_do_not_slip_at_any_speed_or_character_scale() {
    let states = format!("states = [{MOVE_STATE}]");
    for (speed, scale) in [
        (0.6, 1.0),
        (1.25, 1.0),
        (2.2, 1.0),
        (3.6, 1.0),
        (5.0, 1.0),
        (2.2, 2.0),
    ] {
        let keys = format!("parameters.speed = {speed}, scale = {scale}");
        let mut character = CharacterScene::new(&keys, &[], &[&states, "feet = 'none'"]);
        let mut heights_and_speeds = Vec::new();
        for _ in 0..240 {
            let before = character.bone_position("left_toe");
            character.advance(1.0 / 120.0);
            let after = character.bone_position("left_toe");
            let toe_speed = (after - before).z.abs() * 120.0;
            heights_and_speeds.push((before.y.max(after.y), toe_speed));
        }
        assert!((character.position() - DVec3::Z * 2.0 * speed).length() < 1e-6);

        // In any blend, the toe is planted during the fifth of the frames in which it is lowest.
        heights_and_speeds.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        // A fifth of the 240 frames is 48, and their median is at index 24.
        let mut slips: Vec<f64> = heights_and_speeds[..48]
            .iter()
            .map(|&(_, toe_speed)| toe_speed)
            .collect();
        slips.sort_by(f64::total_cmp);
        let median_slip = slips[24];
        assert!(
            median_slip < 0.08 * speed,
            "at {speed} m/s a planted toe slips at {median_slip}"
        );
    }
}

#[test]
fn parameter_changes_are_eased_and_an_unset_speed_is_measured() {
    let states = format!("states = [{MOVE_STATE}]");
    let mut character = CharacterScene::new("", &[], &[&states]);
    let standing = character.joint_positions();
    let world = character.player.world_mut();
    assert!(world.set_parameter(character.node, "speed", 3.6));
    character.advance(1.0 / 144.0);
    assert!(max_distance(&standing, &character.joint_positions()) < 0.08);
    character.run_for(2.0);
    // Easing makes the speed lag by 0.15 s, so the character has covered 1.85 s of full speed.
    let position = character.position();
    assert!((position.z - 3.6 * 1.85).abs() < 0.08, "{position}");

    // This character is moved from outside at the speed of the run, and must start running.
    let mut carried = CharacterScene::new("", &[], &[&states]);
    let mut footsteps = 0;
    for frame in 1..=420 {
        let position = DVec3::Z * 3.6 * f64::from(frame) / 60.0;
        let transform = Transform::Matrix(DAffine3::from_translation(position));
        carried
            .player
            .world_mut()
            .set_transform(carried.node, transform);
        carried.advance(1.0 / 60.0);
        assert!(carried.position().distance(position) < 1e-9);
        footsteps += carried.player.world().animation_events().len();
    }
    assert!(
        (19..=22).contains(&footsteps),
        "{footsteps} in ten strides of the run"
    );
}

#[test]
fn root_motion_covers_the_distance_of_the_clip_at_any_frame_rate() {
    let stride_length = f64::from(WALK.speed * WALK.seconds);
    let states = "states = [{ name = 'go', clip = 'March', motion = 'root' }]";
    for frames in [1, 7, 200] {
        let mut character = CharacterScene::new("rotation = [0, 90, 0]", &[], &[states]);
        let hips_at_start = character.bone_position("hips");
        for _ in 0..frames {
            character.advance(3.0 * duration(WALK) / f64::from(frames));
        }
        let position = character.position();
        assert!(
            position.distance(DVec3::X * 3.0 * stride_length) < 1e-3,
            "{frames}: {position}"
        );
        let hips_travel = character.bone_position("hips") - hips_at_start;
        assert!(hips_travel.xz().distance(DVec2::X * 3.0 * stride_length) < 2e-3);
    }

    // A blend weighs each clip's root motion. `Walk` stays in place, so four cycles with a quarter
    // of `March` cover one stride.
    let blend = "blend = [{ clip = 'Walk', at = 0 }, { clip = 'March', at = 1 }]";
    let states = format!("states = [{{ name = 'go', by = 'k', motion = 'root', {blend} }}]");
    let mut character = CharacterScene::new("", &[], &[&states, "parameters.k = 0.25"]);
    character.advance(4.0 * duration(WALK));
    let position = character.position();
    assert!((position.z - stride_length).abs() < 1e-3, "{position}");
}

#[test]
fn a_crossfade_starts_smoothly_and_ends_exactly_on_the_new_clip() {
    let animator = [
        "states = [{ name = 'run', clip = 'Run' }, { name = 'wave', clip = 'Wave' }]",
        "transitions = [{ to = 'wave', when = 'on hi', fade = 0.5 }]",
        "feet = 'none'",
    ];
    let mut character = CharacterScene::new("", &[], &animator);
    let mut runner = playing_clip("Run");
    let mut waver = playing_clip("Wave");
    character.fire("hi");
    let mut distances_after = |seconds: f64| {
        character.advance(seconds);
        runner.advance(seconds);
        waver.advance(seconds);
        (
            character.pose_distance(&runner),
            character.pose_distance(&waver),
        )
    };

    let (from_run, _) = distances_after(0.01);
    assert!(from_run < 0.005);
    // Halfway through the fade, the pose is like neither clip.
    let (from_run, from_wave) = distances_after(0.24);
    assert!(from_run > 0.1 && from_wave > 0.1);
    for seconds in [0.251, 1.0] {
        let (_, from_wave) = distances_after(seconds);
        assert!(from_wave < 1e-9);
    }
}

#[test]
fn a_layer_overrides_only_its_masked_bones_until_its_clip_ends() {
    let animator = [
        "states = [{ name = 'walk', clip = 'Walk' }]",
        "layers = [{ clip = 'Wave', mask = 'right_upper_arm', when = 'on hi' }]",
        "feet = 'none'",
    ];
    let mut character = CharacterScene::new("", &[], &animator);
    let mut walker = playing_clip("Walk");
    let mut waver = playing_clip("Wave");
    character.fire("hi");
    for scene in [&mut character, &mut walker, &mut waver] {
        scene.run_for(0.9);
    }

    // The right arm waves, and the rest of the body walks.
    let hand_in_chest_space = |scene: &CharacterScene| {
        let world_to_chest = scene.bone_transform("chest").inverse();
        world_to_chest.transform_point3(scene.bone_position("right_hand"))
    };
    let hand = hand_in_chest_space(&character);
    assert!(hand.distance(hand_in_chest_space(&waver)) < 1e-3);
    assert!(hand.distance(hand_in_chest_space(&walker)) > 0.5);
    for bone in ["left_hand", "head", "right_foot"] {
        assert_eq!(character.bone_position(bone), walker.bone_position(bone));
    }

    // Once the wave has ended, the whole body walks.
    for scene in [&mut character, &mut walker] {
        scene.run_for(f64::from(WAVE) - 0.85);
    }
    assert_eq!(character.joint_positions(), walker.joint_positions());
}

#[test]
fn events_fire_once_per_loop_in_the_frame_that_passes_them() {
    let animator = [
        "states = [{ name = 'walk', clip = 'Walk' }]",
        "events = [{ name = 'tick', clip = 'Walk', at = 0.51 }, { name = 'never', clip = 'Run', at = 0.1 }]",
        "feet = 'none'",
    ];
    let mut character = CharacterScene::new("", &[], &animator);
    let mut sent = Vec::new();
    for frame in 1..=120 {
        character.advance(1.0 / 40.0);
        for event in character.player.world().animation_events() {
            assert_eq!(event.node, character.node);
            sent.push((event.name.clone(), frame));
            if event.name == "step.right" {
                assert!(character.bone_position("right_toe").y < TOE_HEIGHT + 0.03);
            }
        }
    }
    let frames_of = |event: &str| {
        sent.iter()
            .filter(|(name, _)| name == event)
            .map(|&(_, frame)| frame)
            .collect::<Vec<_>>()
    };
    // The walk loops every 44 frames, and 0.51 s falls in frame 21.
    assert_eq!(frames_of("tick"), [21, 65, 109]);
    assert_eq!(frames_of("never").len(), 0);
    assert_eq!(frames_of("step.right").len(), 3);
}

#[test]
fn transitions_obey_conditions_and_states_missing_a_clip_are_pruned() {
    // The figure has no clip called `Swim`.
    let animator = [
        "parameters.fear = 0",
        "states = [{ name = 'swim', clip = 'Swim' }, { name = 'idle', clip = 'Idle' }, { name = 'run', clip = 'Run' },",
        "  { name = 'wave', clip = 'Wave', repeat = false, rate = 2 }, { name = 'walk', clip = 'Walk' }]",
        "transitions = [{ to = 'swim', when = 'after 0' }, { from = 'idle', to = 'run', when = ['fear > 0.5', 'airborne'] },",
        "  { from = 'run', to = 'wave', when = 'after 1' }, { from = 'wave', to = 'walk', when = 'finished' },",
        "  { from = 'walk', to = 'run', when = 'grounded' }, { from = 'walk', to = 'idle', when = ['on tick', 'fear < 0.5'] }]",
        "events = [{ name = 'tick', clip = 'Walk', at = 0.5 }]",
    ];
    let cues = "cues = [{ at = 0.5, set.fear = 1 }, { at = 3.3, set.fear = 0 }]";
    let mut character = CharacterScene::new(cues, &[], &animator);
    let mut changes = vec![(character.state().to_owned(), 0.0)];
    for frame in 0..300 {
        character.advance(1.0 / 60.0);
        let (last_state, _) = changes.last().unwrap();
        if last_state != character.state() {
            changes.push((character.state().to_owned(), f64::from(frame) / 60.0));
        }
    }

    let expected = [
        ("idle", 0.0),
        ("run", 0.5),
        ("wave", 1.5),
        ("walk", 2.5),
        ("idle", 3.0 + duration(WALK)),
    ];
    assert_eq!(changes.len(), expected.len(), "{changes:?}");
    for ((state, time), (expected_state, expected_time)) in changes.iter().zip(expected) {
        assert_eq!(state, expected_state, "{changes:?}");
        assert!((time - expected_time).abs() < 0.02, "{changes:?}");
    }
    // A parameter that the animator does not declare is refused.
    let world = character.player.world_mut();
    assert!(!world.set_parameter(character.node, "courage", 1.0));
}

#[test]
fn a_character_follows_its_route_facing_forwards_and_waits_at_stops() {
    let route = "route = [{ to = [4, 0], speed = 1.25, wait = 2 }, { to = [4, -30], speed = 3 }]";
    let waypoint = DVec3::X * 4.0;
    let root_motion = "states = [{ name = 'go', clip = 'March', motion = 'root' }]";
    let mut marcher = CharacterScene::new(route, &[], &[root_motion]);
    marcher.run_for(5.0);
    assert!(
        marcher.position().distance(waypoint) < 0.08,
        "{}",
        marcher.position()
    );

    // A character that faces +X has its left towards -Z.
    let mut character = CharacterScene::new(route, &[], &[&format!("states = [{MOVE_STATE}]")]);
    character.run_for(2.0);
    let left =
        character.bone_position("left_upper_leg") - character.bone_position("right_upper_leg");
    assert!(left.normalize().z < -0.9);

    // It waits at the waypoint.
    character.run_for(2.6);
    let stop = character.position();
    character.run_for(0.5);
    assert_eq!(character.position(), stop);
    assert!(stop.distance(waypoint) < 0.08, "{stop}");

    // It goes on at the speed of the second leg.
    character.run_for(3.0);
    let before = character.position();
    character.run_for(1.0);
    assert!((character.position() - before).distance(DVec3::NEG_Z * 3.0) < 0.1);
}

#[test]
fn animation_settings_select_scrub_blend_and_slow_clips() {
    let mut character = playing_clip("Walk");
    let mut runner = playing_clip("Run");
    let mut walker = playing_clip("Walk");
    runner.advance(0.3);
    walker.advance(0.2);

    apply_settings(
        &mut character.player,
        "animation.clip=Run animation.time=0.3",
    );
    character.advance(0.1);
    assert!(character.pose_distance(&runner) < 1e-6);

    apply_settings(
        &mut character.player,
        "animation.blend_clip=Wave animation.blend=0",
    );
    character.advance(0.0);
    assert!(character.pose_distance(&runner) < 1e-6);

    apply_settings(&mut character.player, "animation.blend=0.5");
    character.advance(0.0);
    assert!(character.pose_distance(&runner) > 0.1);

    // The chosen clips now apply to another model, so this one walks again, at a quarter of the
    // rate.
    apply_settings(
        &mut character.player,
        "animation.model=b animation.rate=0.25",
    );
    character.advance(0.8);
    assert!(character.pose_distance(&walker) < 1e-6);
}
