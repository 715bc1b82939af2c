//! Spring bones.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::character::{CharacterScene, MOVE_STATE, max_distance};
use crate::stage::apply_settings;

/// Plays the caped figure with one spring. `keys` is empty, or starts with a comma.
fn caped(keys: &str, states: &str, spring: &str) -> CharacterScene {
    let springs = format!("springs = [{{ {spring} }}]");
    CharacterScene::new(
        &format!("source = 'foreigner.glb'{keys}"),
        &[],
        &["clips = [{ source = 'figure.glb' }]", states, &springs],
    )
}

#[test]
fn springs_agree_at_30_and_144_frames_a_second() {
    // Samples the offset from the cape's first bone to its last, six times a second for three
    // seconds.
    let cape_offsets = |frame_rate: u32, spring: &str| {
        let states = format!("states = [{MOVE_STATE}]");
        let mut character = caped(", parameters.speed = 2", &states, spring);
        let mut offsets = Vec::new();
        for _ in 0..18 {
            for _ in 0..frame_rate / 6 {
                character.advance(1.0 / f64::from(frame_rate));
            }
            offsets.push(character.bone_position("Cape3") - character.bone_position("Cape1"));
        }
        offsets
    };
    let loose = "bone = 'Cape1', frequency = 1";
    let at_30 = cape_offsets(30, loose);
    let disagreement = max_distance(&at_30, &cape_offsets(144, loose));
    assert!(disagreement < 0.01, "{disagreement}");
    let rigid = cape_offsets(30, "bone = 'Cape1', limit = 0");
    let swing = max_distance(&at_30, &rigid);
    assert!(swing > 0.1, "{swing}");
}

#[test]
fn the_wind_deflects_a_bone_until_its_spring_balances_the_drag() {
    let mut character = caped(
        "",
        "states = []",
        "bone = 'Cape3', frequency = 2, damping = 1, gravity = 0, drag = 2",
    );
    let skeleton = &character.player.world().scene().skeletons[0];
    let [skin_min, skin_max] = skeleton.bones[skeleton.find("Cape3").unwrap()]
        .dominant_bounds
        .unwrap();
    let tip = |character: &CharacterScene| {
        character
            .bone_transform("Cape3")
            .transform_point3((skin_min + skin_max).as_dvec3())
    };
    let at_rest = tip(&character);
    apply_settings(&mut character.player, "wind.speed=0");
    character.run_for(0.5);
    assert!(tip(&character).distance(at_rest) < 1e-9);

    apply_settings(&mut character.player, "wind.speed=3 wind.direction=180");
    let mut mean = DVec3::ZERO;
    for _ in 0..1200 {
        character.advance(1.0 / 30.0);
        mean += (tip(&character) - at_rest) / 1200.0;
    }
    // The spring's ω² x balances the drag times the wind speed, where ω is 2π times the frequency.
    let expected = -2.0 * 3.0 / (2.0 * TAU).powi(2);
    assert!(
        (mean.x / expected - 1.0).abs() < 0.05,
        "{mean}, and not {expected}"
    );
}
