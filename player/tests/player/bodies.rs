//! Rigid bodies in the picture.
#![cfg(feature = "game")]

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::shapes;
use cookhouse_player::{Player, run_headless};

use crate::stage::{FRONT_CAMERA, SIDE, coverage, folder_with_model, play, samples};

/// A crate of side 0.5 at the origin, over a floor whose top is at -0.75.
fn crate_and_floor() -> Player {
    let models = "model = [{ source = 'model.glb', body = 'dynamic', scale = 0.25 },
        { source = 'model.glb', body = 'static', position = [0, -1.75, 0] }]";
    play(
        &folder_with_model(&shapes::cube(), &[matte([0.0; 3])], &[]),
        &[FRONT_CAMERA, models],
    )
}

#[test]
fn each_headless_frame_is_a_sixtieth_of_a_second() {
    for (frames, wanted) in [
        (12, 0.25 - 9.81 * (12.0 * 13.0 / 2.0) / 3600.0),
        (40, -0.25),
    ] {
        let shot = run_headless(&mut crate_and_floor(), [SIDE; 2], frames)
            .unwrap()
            .0;
        let covered = samples(&shot)
            .zip(&shot.radiance)
            .filter(|(_, texel)| texel[3] > 0.5);
        let top = covered.map(|((point, _), _)| point.y).fold(-1.0, f32::max);
        assert!(
            (top - wanted).abs() < 2.0 / SIDE as f32,
            "{top} after {frames} frames"
        );
        assert_near(coverage(&shot), (0.25 + 0.5) / 4.0, 0.07);
    }
}

#[test]
fn the_collider_view_outlines_each_body_in_the_colour_of_its_state() {
    let mut player = crate_and_floor();
    let mut heights = |seconds: u32, shown: bool| {
        player.settings.debug.colliders = shown;
        for quarter in 0..=seconds * 4 {
            player
                .advance(if quarter > 0 { 0.25 } else { 0.0 })
                .unwrap()
        }
        let shot = player.screenshot([SIDE; 2]).unwrap();
        // The highest pixel in which red, green and blue are the brightest.
        [0, 1, 2].map(|channel| {
            let lit = samples(&shot)
                .zip(&shot.picture)
                .filter(|(_, pixel)| pixel[channel] > 200);
            lit.map(|((point, _), _)| (point.y * 8.0).round() / 8.0)
                .reduce(f32::max)
        })
    };
    assert_eq!(heights(0, false), [None; 3]);
    assert_eq!(heights(0, true), [Some(0.25), None, Some(-0.75)]);
    assert_eq!(heights(3, true), [None, Some(-0.25), Some(-0.75)]);
}
