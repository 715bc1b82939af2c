//! Clips on other rigs than their own.

use cookhouse_fixtures::figure::Figure;
use glam::DVec3;

use crate::character::{
    CharacterScene, MOVE_STATE, character_assets, foreign_figure, max_distance, playing_clip,
};

fn borrowing(figure: Figure, clip: &str, clips: &str) -> CharacterScene {
    let folder = character_assets();
    folder.write("other.glb", figure.glb());
    let state = format!("states = [{{ name = 'only', clip = '{clip}' }}]");
    CharacterScene::of(
        folder,
        "source = 'other.glb'",
        &[],
        &[clips, &state, "feet = 'none'"],
    )
}

const FROM_FIGURE: &str = "clips = [{ source = 'figure.glb' }]";

fn limbs(character: &CharacterScene) -> Vec<DVec3> {
    let bones = [
        ["upper_arm", "lower_arm"],
        ["lower_arm", "hand"],
        ["upper_leg", "lower_leg"],
        ["lower_leg", "foot"],
        ["foot", "toe"],
    ];
    let along = |side, [from, to]: [&str; 2]| {
        (character.bone_position(&format!("{side}_{to}"))
            - character.bone_position(&format!("{side}_{from}")))
        .normalize()
    };
    let all = ["left", "right"]
        .into_iter()
        .flat_map(|side| bones.map(|bone| along(side, bone)));
    all.chain([(character.bone_position("head") - character.bone_position("hips")).normalize()])
        .collect()
}

#[test]
fn onto_the_same_rig_it_changes_nothing() {
    for clip in ["Run", "March"] {
        let mut own = playing_clip(clip);
        let mut other = borrowing(
            Figure {
                has_clips: false,
                ..Figure::default()
            },
            clip,
            FROM_FIGURE,
        );
        for _ in 0..9 {
            for character in [&mut own, &mut other] {
                character.advance(0.113);
            }
            assert!(
                max_distance(&own.joint_positions(), &other.joint_positions()) < 5e-4,
                "{}",
                max_distance(&own.joint_positions(), &other.joint_positions())
            );
        }
    }
}

#[test]
fn limbs_keep_their_directions_from_a_t_pose_to_an_a_pose_with_other_names_axes_and_legs() {
    for (legs, clip) in [(1.0, "Run"), (1.0, "Wave"), (0.7, "Walk")] {
        let mut own = playing_clip(clip);
        let mut other = borrowing(
            Figure {
                legs,
                ..foreigner()
            },
            clip,
            FROM_FIGURE,
        );
        for _ in 0..9 {
            for character in [&mut own, &mut other] {
                character.advance(0.113);
            }
            let own = limbs(&own);
            let other = limbs(&other);
            // Shorter legs over the same feet must bend otherwise, to keep their soles on the ground.
            let kept: &[usize] = if legs == 1.0 {
                &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
            } else {
                &[0, 1, 4, 5, 6, 9, 10]
            };
            assert!(
                kept.iter()
                    .all(|&limb| own[limb].distance(other[limb]) < 0.01),
                "{clip}: {own:?} {other:?}"
            );
        }
    }
}

#[test]
fn shorter_legs_take_shorter_strides_on_the_ground() {
    let animator = [
        FROM_FIGURE,
        &format!("states = [{MOVE_STATE}]"),
        "feet = 'none'",
    ];
    let mut character = CharacterScene::new(
        "source = 'foreigner.glb', parameters.speed = 0.875",
        &[],
        &animator,
    );
    let mut lowest = f64::MAX;
    let mut steps = 0;
    for _ in 0..660 {
        character.advance(1.0 / 60.0);
        lowest = lowest.min(character.bone_position("left_toe").y);
        steps += character.player.world().animation_events().len();
    }
    // At 0.7 of the speed, legs 0.7 as long keep the walk's own beat of 1.1 s.
    assert!(
        (lowest - 0.025).abs() < 0.004 && (19..=21).contains(&steps),
        "{lowest} {steps}"
    );
}
