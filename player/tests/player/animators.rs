//! Blend spaces, root motion, crossfades, layers, events and the state machine.

use cookhouse_fixtures::figure::{RUN, Stride, WALK, WAVE};
use cookhouse_player::formats::scene::Transform;
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::character::{CharacterScene, MOVE_STATE, max_distance, playing_clip};
use crate::stage::apply_settings;

const TOE: f64 = 0.025;

fn seconds(stride: Stride) -> f64 {
    stride.seconds.into()
}

#[test]
fn feet_are_down_together_all_through_a_blend_of_clips_that_were_cut_differently() {
    let state = "states = [{ name = 'go', by = 'pace', blend = [{ clip = 'Walk', at = 0 }, { clip = 'Run', at = 1 }] }]";
    for pace in [0.01, 0.5, 0.99] {
        let mut character = CharacterScene::new(
            "",
            &[],
            &[state, &format!("parameters.pace = {pace}"), "feet = 'none'"],
        );
        // One clock, whose period is the blend of theirs. It starts where the heavier clip does.
        let period = seconds(WALK) + (seconds(RUN) - seconds(WALK)) * pace;
        let leader = if pace > 0.5 { RUN } else { WALK };
        character.advance(period * f64::from(leader.lands + leader.stance / 2.0));
        for _ in 0..3 {
            for (down, up) in [("left_toe", "right_toe"), ("right_toe", "left_toe")] {
                assert!(
                    character.bone_position(down).y < TOE + 0.012
                        && character.bone_position(up).y > TOE + 0.04,
                    "{pace}: {}",
                    character.bone_position(down)
                );
                character.advance(period / 2.0);
            }
        }
    }
}

#[test]
fn strides_match_any_speed_and_any_size() {
    for (speed, scale) in [
        (0.6, 1.0),
        (1.25, 1.0),
        (2.2, 1.0),
        (3.6, 1.0),
        (5.0, 1.0),
        (2.2, 2.0),
    ] {
        let keys = format!("parameters.speed = {speed}, scale = {scale}");
        let mut character = CharacterScene::new(
            &keys,
            &[],
            &[&format!("states = [{MOVE_STATE}]"), "feet = 'none'"],
        );
        let mut speeds = Vec::new();
        for _ in 0..240 {
            let before = character.bone_position("left_toe");
            character.advance(1.0 / 120.0);
            let now = character.bone_position("left_toe");
            speeds.push((before.y.max(now.y), (now - before).z.abs() * 120.0));
        }
        assert!((character.position() - DVec3::Z * 2.0 * speed).length() < 1e-6);
        // The lowest fifth of the time is within the stance of any blend.
        speeds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut slips: Vec<f64> = speeds[..48].iter().map(|own| own.1).collect();
        slips.sort_by(f64::total_cmp);
        assert!(
            slips[24] < 0.08 * speed,
            "at {speed} m/s a planted toe slips at {}",
            slips[24]
        );
    }
}

#[test]
fn a_jump_in_a_parameter_is_eased_and_a_speed_that_nobody_sets_is_measured() {
    let states = format!("states = [{MOVE_STATE}]");
    let mut character = CharacterScene::new("", &[], &[&states]);
    let standing = character.joint_positions();
    assert!(
        character
            .player
            .world_mut()
            .set_parameter(character.node, "speed", 3.6)
    );
    character.advance(1.0 / 144.0);
    assert!(max_distance(&standing, &character.joint_positions()) < 0.08);
    character.run_for(2.0);
    // It has lost the 0.15 s that it lags by.
    assert!(
        (character.position().z - 3.6 * 1.85).abs() < 0.08,
        "{}",
        character.position()
    );

    let mut carried = CharacterScene::new("", &[], &[&states]);
    let mut steps = 0;
    for frame in 1..=420 {
        let place = DVec3::Z * 3.6 * f64::from(frame) / 60.0;
        carried.player.world_mut().set_transform(
            carried.node,
            Transform::Matrix(DAffine3::from_translation(place)),
        );
        carried.advance(1.0 / 60.0);
        assert!(carried.position().distance(place) < 1e-9);
        steps += carried.player.world().animation_events().len();
    }
    assert!(
        (19..=22).contains(&steps),
        "{steps} in ten strides of the run"
    );
}

#[test]
fn root_motion_covers_the_distance_of_the_clip_at_any_frame_rate() {
    let stride = f64::from(WALK.speed * WALK.seconds);
    for frames in [1, 7, 200] {
        let mut character = CharacterScene::new(
            "rotation = [0, 90, 0]",
            &[],
            &["states = [{ name = 'go', clip = 'March', motion = 'root' }]"],
        );
        let start = character.bone_position("hips");
        for _ in 0..frames {
            character.advance(3.0 * seconds(WALK) / f64::from(frames));
        }
        assert!(
            character.position().distance(DVec3::X * 3.0 * stride) < 1e-3,
            "{frames}: {}",
            character.position()
        );
        assert!(
            (character.bone_position("hips") - start)
                .xz()
                .distance(DVec2::X * 3.0 * stride)
                < 2e-3
        );
    }
    // Each entry gives its own share: `Walk` is `March` in place.
    let blend = "blend = [{ clip = 'Walk', at = 0 }, { clip = 'March', at = 1 }]";
    let mut character = CharacterScene::new(
        "",
        &[],
        &[
            &format!("states = [{{ name = 'go', by = 'k', motion = 'root', {blend} }}]"),
            "parameters.k = 0.25",
        ],
    );
    character.advance(4.0 * seconds(WALK));
    assert!(
        (character.position().z - stride).abs() < 1e-3,
        "{}",
        character.position()
    );
}

#[test]
fn a_crossfade_leaves_the_old_pose_smoothly_and_settles_on_the_new_clip() {
    let states = "states = [{ name = 'run', clip = 'Run' }, { name = 'wave', clip = 'Wave' }]";
    let mut character = CharacterScene::new(
        "",
        &[],
        &[
            states,
            "transitions = [{ to = 'wave', when = 'on hi', fade = 0.5 }]",
            "feet = 'none'",
        ],
    );
    let mut run = playing_clip("Run");
    let mut wave = playing_clip("Wave");
    character.fire("hi");
    let mut gaps = |seconds: f64| {
        for own in [&mut character, &mut run, &mut wave] {
            own.advance(seconds);
        }
        [
            max_distance(&character.joint_positions(), &run.joint_positions()),
            max_distance(&character.joint_positions(), &wave.joint_positions()),
        ]
    };
    assert!(gaps(0.01)[0] < 0.005);
    assert!(gaps(0.24).iter().all(|&gap| gap > 0.1));
    assert!(gaps(0.251)[1] < 1e-9 && gaps(1.0)[1] < 1e-9);
}

#[test]
fn a_layer_takes_only_its_bones_and_lets_go_of_them() {
    let layer = "layers = [{ clip = 'Wave', mask = 'right_upper_arm', when = 'on hi' }]";
    let mut character = CharacterScene::new(
        "",
        &[],
        &[
            "states = [{ name = 'walk', clip = 'Walk' }]",
            layer,
            "feet = 'none'",
        ],
    );
    let mut walk = playing_clip("Walk");
    let mut wave = playing_clip("Wave");
    character.fire("hi");
    for own in [&mut character, &mut walk, &mut wave] {
        own.run_for(0.9);
    }
    let in_chest = |own: &CharacterScene| {
        own.bone_transform("chest")
            .inverse()
            .transform_point3(own.bone_position("right_hand"))
    };
    assert!(
        in_chest(&character).distance(in_chest(&wave)) < 1e-3
            && in_chest(&character).distance(in_chest(&walk)) > 0.5
    );
    assert!(
        ["left_hand", "head", "right_foot"]
            .iter()
            .all(|bone| character.bone_position(bone) == walk.bone_position(bone))
    );
    for own in [&mut character, &mut walk] {
        own.run_for(f64::from(WAVE) - 0.85);
    }
    assert_eq!(character.joint_positions(), walk.joint_positions());
}

#[test]
fn events_are_sent_once_a_round_with_the_pose_that_has_passed_them() {
    let events = "events = [{ name = 'tick', clip = 'Walk', at = 0.51 }, { name = 'never', clip = 'Run', at = 0.1 }]";
    let mut character = CharacterScene::new(
        "",
        &[],
        &[
            "states = [{ name = 'walk', clip = 'Walk' }]",
            events,
            "feet = 'none'",
        ],
    );
    let mut sent = Vec::new();
    for frame in 1..=120 {
        character.advance(1.0 / 40.0);
        for event in character.player.world().animation_events() {
            assert_eq!(event.node, character.node);
            sent.push((event.name.clone(), frame));
            assert!(
                event.name != "step.right" || character.bone_position("right_toe").y < TOE + 0.03
            );
        }
    }
    let frames = |name: &str| {
        sent.iter()
            .filter(|own| own.0 == name)
            .map(|own| own.1)
            .collect::<Vec<_>>()
    };
    assert_eq!(frames("tick"), [21, 65, 109]);
    assert_eq!((frames("never").len(), frames("step.right").len()), (0, 3));
}

#[test]
fn transitions_follow_their_conditions_and_states_without_a_clip_are_pruned() {
    let tables = [
        "parameters.fear = 0",
        "states = [{ name = 'swim', clip = 'Swim' }, { name = 'idle', clip = 'Idle' }, { name = 'run', clip = 'Run' },",
        "  { name = 'wave', clip = 'Wave', repeat = false, rate = 2 }, { name = 'walk', clip = 'Walk' }]",
        "transitions = [{ to = 'swim', when = 'after 0' }, { from = 'idle', to = 'run', when = ['fear > 0.5', 'airborne'] },",
        "  { from = 'run', to = 'wave', when = 'after 1' }, { from = 'wave', to = 'walk', when = 'finished' },",
        "  { from = 'walk', to = 'run', when = 'grounded' }, { from = 'walk', to = 'idle', when = ['on tick', 'fear < 0.5'] }]",
        "events = [{ name = 'tick', clip = 'Walk', at = 0.5 }]",
    ];
    let mut character = CharacterScene::new(
        "cues = [{ at = 0.5, set.fear = 1 }, { at = 3.3, set.fear = 0 }]",
        &[],
        &tables,
    );
    let mut changes = vec![(character.state().to_owned(), 0.0)];
    for frame in 0..300 {
        character.advance(1.0 / 60.0);
        if changes.last().unwrap().0 != character.state() {
            changes.push((character.state().to_owned(), f64::from(frame) / 60.0));
        }
    }
    let wanted = [
        ("idle", 0.0),
        ("run", 0.5),
        ("wave", 1.5),
        ("walk", 2.5),
        ("idle", 3.0 + seconds(WALK)),
    ];
    assert_eq!(changes.len(), wanted.len(), "{changes:?}");
    assert!(
        changes
            .iter()
            .zip(wanted)
            .all(|(got, wanted)| got.0 == wanted.0 && (got.1 - wanted.1).abs() < 0.02),
        "{changes:?}"
    );
    assert!(
        !character
            .player
            .world_mut()
            .set_parameter(character.node, "courage", 1.0)
    );
}

#[test]
fn a_route_is_walked_facing_forwards_with_a_wait_at_its_waypoint() {
    let route = "route = [{ to = [4, 0], speed = 1.25, wait = 2 }, { to = [4, -30], speed = 3 }]";
    let mut marcher = CharacterScene::new(
        route,
        &[],
        &["states = [{ name = 'go', clip = 'March', motion = 'root' }]"],
    );
    marcher.run_for(5.0);
    assert!(
        marcher.position().distance(DVec3::X * 4.0) < 0.08,
        "{}",
        marcher.position()
    );
    let mut character = CharacterScene::new(route, &[], &[&format!("states = [{MOVE_STATE}]")]);
    character.run_for(2.0);
    assert!(
        (character.bone_position("left_upper_leg") - character.bone_position("right_upper_leg"))
            .normalize()
            .z
            < -0.9
    );
    character.run_for(2.6);
    let stood = character.position();
    character.run_for(0.5);
    assert!(
        stood == character.position() && stood.distance(DVec3::X * 4.0) < 0.08,
        "{stood}"
    );
    character.run_for(3.0);
    let before = character.position();
    character.run_for(1.0);
    assert!((character.position() - before).distance(DVec3::NEG_Z * 3.0) < 0.1);
}

#[test]
fn the_settings_pick_scrub_blend_and_slow_clips() {
    let mut character = playing_clip("Walk");
    let mut run = playing_clip("Run");
    let mut walk = playing_clip("Walk");
    run.advance(0.3);
    let mut under = |settings: &str, seconds: f64| {
        apply_settings(&mut character.player, settings);
        character.advance(seconds);
        character.joint_positions()
    };
    assert!(
        max_distance(
            &under("animation.clip=Run animation.time=0.3", 0.1),
            &run.joint_positions()
        ) < 1e-6
    );
    assert!(
        max_distance(
            &under("animation.blend_clip=Wave animation.blend=0", 0.0),
            &run.joint_positions()
        ) < 1e-6
    );
    assert!(max_distance(&under("animation.blend=0.5", 0.0), &run.joint_positions()) > 0.1);
    walk.advance(0.2);
    assert!(
        max_distance(
            &under("animation.model=b animation.rate=0.25", 0.8),
            &walk.joint_positions()
        ) < 1e-6
    );
}
