//! Spring bones.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::character::{CharacterScene, MOVE_STATE};
use crate::stage::apply_settings;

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
    let tips = |rate: u32, spring: &str| {
        let mut character = caped(
            ", parameters.speed = 2",
            &format!("states = [{MOVE_STATE}]"),
            spring,
        );
        let sixth = |_| {
            for _ in 0..rate / 6 {
                character.advance(1.0 / f64::from(rate));
            }
            character.bone_position("Cape3") - character.bone_position("Cape1")
        };
        (0..18).map(sixth).collect::<Vec<_>>()
    };
    let loose = "bone = 'Cape1', frequency = 1";
    let slow = tips(30, loose);
    let fast = tips(144, loose);
    let stiff = tips(30, "bone = 'Cape1', limit = 0");
    let max_distance = crate::character::max_distance;
    assert!(
        max_distance(&slow, &fast) < 0.01 && max_distance(&slow, &stiff) > 0.1,
        "{} {}",
        max_distance(&slow, &fast),
        max_distance(&slow, &stiff)
    );
}

#[test]
fn the_wind_deflects_a_bone_until_its_spring_balances_the_drag() {
    let mut character = caped(
        "",
        "states = []",
        "bone = 'Cape3', frequency = 2, damping = 1, gravity = 0, drag = 2",
    );
    let skeleton = &character.player.world().scene().skeletons[0];
    let [least, most] = skeleton.bones[skeleton.find("Cape3").unwrap()]
        .flesh
        .unwrap();
    let tip = |character: &CharacterScene| {
        character
            .bone_transform("Cape3")
            .transform_point3((least + most).as_dvec3())
    };
    let still = tip(&character);
    apply_settings(&mut character.player, "wind.speed=0");
    character.run_for(0.5);
    assert!(tip(&character).distance(still) < 1e-9);

    apply_settings(&mut character.player, "wind.speed=3 wind.direction=180");
    let mut mean = DVec3::ZERO;
    for _ in 0..1200 {
        character.advance(1.0 / 30.0);
        mean += (tip(&character) - still) / 1200.0;
    }
    let wanted = -2.0 * 3.0 / (2.0 * TAU).powi(2);
    assert!(
        (mean.x / wanted - 1.0).abs() < 0.05,
        "{mean}, and not {wanted}"
    );
}
