//! Retargeting: clips that play on a different rig from the one that they were made for.

use cookhouse_fixtures::figure::Figure;
use glam::DVec3;

use crate::character::{
    CharacterScene, MOVE_STATE, character_assets, foreign_figure, playing_clip,
};

/// Plays a clip of the default figure on `figure`.
fn retargeted(figure: Figure, clip: &str) -> CharacterScene {
    let folder = character_assets();
    folder.write("other.glb", figure.glb());
    let states = format!("states = [{{ name = 'only', clip = '{clip}' }}]");
    let animator = [CLIPS_FROM_FIGURE, &states, "feet = 'none'"];
    CharacterScene::in_folder(folder, "source = 'other.glb'", &[], &animator)
}

const CLIPS_FROM_FIGURE: &str = "clips = [{ source = 'figure.glb' }]";

/// Returns the directions of five bones on the left, the same on the right, and the trunk.
fn limb_directions(character: &CharacterScene) -> Vec<DVec3> {
    let direction = |from: &str, to: &str| {
        (character.bone_position(to) - character.bone_position(from)).normalize()
    };
    let mut directions = Vec::new();
    for side in ["left", "right"] {
        for (from, to) in [
            ("upper_arm", "lower_arm"),
            ("lower_arm", "hand"),
            ("upper_leg", "lower_leg"),
            ("lower_leg", "foot"),
            ("foot", "toe"),
        ] {
            directions.push(direction(
                &format!("{side}_{from}"),
                &format!("{side}_{to}"),
            ));
        }
    }
    directions.push(direction("hips", "head"));
    directions
}

#[test]
fn retargeting_to_an_identical_rig_changes_nothing() {
    let without_clips = Figure {
        has_clips: false,
        ..Figure::default()
    };
    for clip in ["Run", "March"] {
        let mut source = playing_clip(clip);
        let mut target = retargeted(without_clips, clip);
        for _ in 0..9 {
            source.advance(0.113);
            target.advance(0.113);
            let distance = source.pose_distance(&target);
            assert!(distance < 5e-4, "{distance}");
        }
    }
}

#[test]
fn retargeting_to_a_different_rig_preserves_limb_directions() {
    for (legs, clip) in [(1.0, "Run"), (1.0, "Wave"), (0.7, "Walk")] {
        let mut source = playing_clip(clip);
        let mut target = retargeted(
            Figure {
                legs,
                ..foreign_figure()
            },
            clip,
        );
        // Shorter legs must bend differently to keep their soles on the ground, so their thighs and
        // shins are left out.
        let compared: &[usize] = if legs == 1.0 {
            &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
        } else {
            &[0, 1, 4, 5, 6, 9, 10]
        };
        for _ in 0..9 {
            source.advance(0.113);
            target.advance(0.113);
            let expected = limb_directions(&source);
            let actual = limb_directions(&target);
            for &limb in compared {
                assert!(
                    expected[limb].distance(actual[limb]) < 0.01,
                    "{clip}: {actual:?} for {expected:?}"
                );
            }
        }
    }
}

#[test]
fn shorter_legs_take_shorter_strides_on_the_ground() {
    let animator = [
        CLIPS_FROM_FIGURE,
        &format!("states = [{MOVE_STATE}]"),
        "feet = 'none'",
    ];
    let mut character = CharacterScene::new(
        "source = 'foreigner.glb', parameters.speed = 0.875",
        &[],
        &animator,
    );
    let mut min_toe_height = f64::MAX;
    let mut footsteps = 0;
    for _ in 0..660 {
        character.advance(1.0 / 60.0);
        min_toe_height = min_toe_height.min(character.bone_position("left_toe").y);
        footsteps += character.player.world().animation_events().len();
    }
    // At 0.7 of the speed, legs 0.7 as long keep the walk's period of 1.1 s.
    assert!(
        (min_toe_height - 0.025).abs() < 0.004 && (19..=21).contains(&footsteps),
        "{min_toe_height} {footsteps}"
    );
}
