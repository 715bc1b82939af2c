//! Depth of field, motion blur and flare.

use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::shapes;
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::{Player, Screenshot};
use glam::{DVec3, Vec2};

use crate::path_tracer::glowing;
use crate::post::srgb_to_linear;
use crate::stage::{apply_settings, folder_with_model, play};

const SIDE: u32 = 200;

/// A white square of 2 pixels a side, so many metres before a lens of 100 mm.
fn spark(metres: f32, nits: f32, lines: &[&str]) -> Player {
    let folder = folder_with_model(&shapes::square(), &[glowing([0.0; 3], [1.0; 3], nits)], &[]);
    let model = format!(
        "model = [{{ name = 'spark', source = 'model.glb', position = [0, 0, {}], scale = {} }}]",
        -metres,
        metres * 0.0012
    );
    let camera = "camera = [{ name = 'eye', position = [0, 0, 0], fov = 13.6855 }]";
    play(
        &folder,
        &[&[&model, camera, "player.exposure.ev100 = 0"], lines].concat(),
    )
}

/// Each pixel's place from the middle, and its nits.
fn pixels(shot: &Screenshot) -> impl Iterator<Item = (Vec2, f32)> {
    let place = |index: u32| {
        Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) - (SIDE - 1) as f32 / 2.0
    };
    (0..).map(place).zip(shot.radiance.iter().map(|own| own[1]))
}

#[test]
fn the_blur_circle_follows_the_thin_lens_formula_and_keeps_the_light() {
    for (metres, focus, aperture, blades) in [
        (1.0f32, 2.0, 2.0, 0),
        (6.0, 1.5, 1.4, 0),
        (1.0, 2.0, 4.0, 0),
        (1.0, 2.0, 1.4, 5),
    ] {
        let lens = format!(
            "player.lens = {{ focus = {focus}, aperture = {aperture}, blades = {blades}, max_blur = 0.25 }}"
        );
        let shot = spark(metres, 1000.0, &[&lens])
            .screenshot([SIDE; 2])
            .unwrap();
        let wanted =
            0.1 / aperture * 0.1 * (metres - focus).abs() / (metres * (focus - 0.1)) / 0.024
                * SIDE as f32;
        // A disc's mean square radius is an eighth of its diameter's square. The spark and the half size add their own.
        let (all, squares) = pixels(&shot).fold((0.0, 0.0), |(all, squares), (at, own)| {
            (all + own, squares + own * at.length_squared())
        });
        assert_near(
            (8.0 * (squares / all - 3.5)).sqrt(),
            wanted,
            (1.2 / wanted).into(),
        );
        assert_near(all, 4000.0, 0.08);
        let reach = |along: Vec2| {
            pixels(&shot)
                .filter(|own| own.1 > 0.3 * shot.radiance[20_100][1])
                .map(|own| own.0.dot(along))
                .fold(0.0, f32::max)
        };
        assert_eq!(
            (reach(Vec2::Y) - reach(Vec2::NEG_Y)).abs() > 1.5,
            blades == 5
        );
    }
    for focus in ["3", "'auto'"] {
        let shot = spark(
            3.0,
            1000.0,
            &[&format!(
                "player.lens = {{ focus = {focus}, aperture = 1.4 }}"
            )],
        )
        .screenshot([SIDE; 2])
        .unwrap();
        for (at, own) in pixels(&shot) {
            assert!(
                (own - if at.length() < 1.0 { 1000.0 } else { 0.0 }).abs() < 2.0,
                "{own} at {at}"
            )
        }
    }
}

#[test]
fn a_streak_is_as_long_as_the_speed_times_the_shutter_at_any_frame_rate() {
    // At 10 m a metre is 83.3 pixels. The camera's move counts as the spark's.
    for (shutter, rate, mover) in [
        (0.02, 60.0, "spark"),
        (0.02, 24.0, "spark"),
        (0.01, 60.0, "spark"),
        (0.02, 60.0, "eye"),
    ] {
        let mut player = spark(10.0, 1.0, &[&format!("player.lens.shutter = {shutter}")]);
        let node = player.world().find(mover).unwrap();
        let Transform::Trs {
            translation,
            rotation,
            scale,
        } = player.world().node(node).transform
        else {
            unreachable!()
        };
        let target = player
            .gpu()
            .target("", wgpu::TextureFormat::Rgba8Unorm, [SIDE; 2])
            .unwrap()
            .create_view(&Default::default());
        for frame in [-1.0, 0.0] {
            let translation = translation + DVec3::X * 18.0 * frame / rate;
            player.world_mut().set_transform(
                node,
                Transform::Trs {
                    translation,
                    rotation,
                    scale,
                },
            );
            player.advance(1.0 / rate).unwrap();
            player.render(&target).unwrap();
        }
        let shot = player.screenshot([SIDE; 2]).unwrap();
        let reach = pixels(&shot)
            .filter(|own| own.1 > 1e-4)
            .fold(Vec2::ZERO, |most, own| most.max(own.0.abs()));
        let wanted = 18.0 * shutter * 83.33;
        assert!(
            (2.0 * reach.x - wanted).abs() < 2.1 && reach.y < 1.0,
            "{reach} for {wanted}"
        );
    }
}

#[test]
fn ghosts_lie_on_the_line_through_the_middle_and_hold_their_share_of_the_light() {
    let mut player = spark(
        10.0,
        6000.0,
        &["player.lens.flare = 0.02", "player.tone.curve = 'linear'"],
    );
    let node = player.world().find("spark").unwrap();
    let scale = DVec3::splat(0.012);
    player.world_mut().set_transform(
        node,
        Transform::Trs {
            translation: DVec3::new(0.48, 0.0, -10.0),
            rotation: Default::default(),
            scale,
        },
    );
    let light = |player: &mut Player| {
        let shot = player.screenshot([SIDE; 2]).unwrap();
        Vec::from_iter(
            pixels(&shot)
                .zip(&shot.picture)
                .filter(|own| own.0.1 == 0.0)
                .map(|((at, _), own)| (at, srgb_to_linear(own[1]))),
        )
    };
    let flared = light(&mut player);
    let (all, middle) = flared
        .iter()
        .fold((0.0, Vec2::ZERO), |(all, sum), &(at, own)| {
            (all + own, sum + at * own)
        });
    assert_near(all, 0.02 * 4.0 * (6000.0 / 1.2 - 1.0), 0.15);
    assert!(
        (middle / all).y.abs() < 1.0 && (middle / all).x < -25.0,
        "{}",
        middle / all
    );
    apply_settings(&mut player, "exposure.ev100=13");
    assert!(light(&mut player).iter().all(|own| own.1 == 0.0));
}

#[test]
fn half_the_sensor_at_half_the_f_number_blurs_alike() {
    // The pupil stays, and the focal length halves.
    let [whole, half] = [(24, 2.8), (12, 1.4)].map(|(sensor, aperture)| {
        let lens = format!("player.lens = {{ focus = 4, sensor = {sensor}, aperture = {aperture}, max_blur = 0.25 }}");
        let shot = spark(1.0, 1000.0, &[&lens]).screenshot([SIDE; 2]).unwrap();
        pixels(&shot).map(|(at, own)| own * at.length()).sum::<f32>() / pixels(&shot).map(|own| own.1).sum::<f32>()
    });
    assert_near(half / whole, 3.9 / 3.95, 0.04);
}
