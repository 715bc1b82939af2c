//! Rigid bodies in the picture.
#![cfg(feature = "game")]

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::{Player, Screenshot, run_headless};

use crate::assets::cube_model;
use crate::picture::{coverage, samples};
use crate::stage::{FRONT_CAMERA, SIDE, play, square_screenshot};

/// Plays a dynamic crate of side 0.5 at the origin, over a floor whose top is at Y = -0.75.
fn crate_and_floor() -> Player {
    let models = "model = [{ source = 'model.glb', body = 'dynamic', scale = 0.25 },
        { source = 'model.glb', body = 'static', position = [0, -1.75, 0] }]";
    play(&cube_model(matte([0.0; 3])), &[FRONT_CAMERA, models])
}

#[test]
fn each_headless_frame_is_a_sixtieth_of_a_second() {
    // Semi-implicit Euler falls by g dt² n (n + 1) / 2 in n steps. After 40 the crate lies on the
    // floor.
    let fall_in_12_frames = 9.81 * (12.0 * 13.0 / 2.0) / 3600.0;
    for (frames, expected_top) in [(12, 0.25 - fall_in_12_frames), (40, -0.25)] {
        let (shot, _) = run_headless(&mut crate_and_floor(), [SIDE; 2], frames).unwrap();
        let mut top = -1.0f32;
        for ((point, _), texel) in samples(&shot).zip(&shot.radiance) {
            if texel[3] > 0.5 {
                top = top.max(point.y);
            }
        }
        let pixel_size = 2.0 / SIDE as f32;
        assert!(
            (top - expected_top).abs() < pixel_size,
            "{top} after {frames} frames"
        );
        // Of the view's 4 square metres, the crate covers 0.25 and the floor 0.5.
        assert_near(coverage(&shot), (0.25 + 0.5) / 4.0, 0.07);
    }
}

/// Returns the height of the highest bright pixel in red, green and blue, to the nearest eighth.
fn outline_tops(shot: &Screenshot) -> [Option<f32>; 3] {
    [0, 1, 2].map(|channel| {
        samples(shot)
            .zip(&shot.picture)
            .filter(|(_, pixel)| pixel[channel] > 200)
            .map(|((point, _), _)| (point.y * 8.0).round() / 8.0)
            .reduce(f32::max)
    })
}

#[test]
fn the_collider_view_outlines_each_body_in_the_colour_of_its_state() {
    let mut player = crate_and_floor();
    let mut tops_after = |seconds: u32, show_colliders: bool| {
        player.settings.debug.colliders = show_colliders;
        player.advance(0.0).unwrap();
        for _ in 0..seconds * 4 {
            player.advance(0.25).unwrap();
        }
        outline_tops(&square_screenshot(&mut player))
    };
    assert_eq!(tops_after(0, false), [None; 3]);
    // A moving body is orange, which counts as red here, a sleeping one is green, and a static one
    // is blue.
    assert_eq!(tops_after(0, true), [Some(0.25), None, Some(-0.75)]);
    assert_eq!(tops_after(3, true), [None, Some(-0.25), Some(-0.75)]);
}
