//! Depth of field, motion blur and lens flare.

use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::{Player, Screenshot};
use glam::{DVec3, Vec2};

use crate::assets::{emissive, square_model};
use crate::picture::srgb_to_linear;
use crate::stage::{apply_settings, move_node, play};

const SIDE: u32 = 200;

/// Plays a white emissive square that covers 2 by 2 pixels, `metres` in front of a 100 mm lens.
fn spark(metres: f32, nits: f32, settings: &[&str]) -> Player {
    let folder = square_model(emissive([0.0; 3], [1.0; 3], nits));
    let model = format!(
        "model = [{{ name = 'spark', source = 'model.glb', position = [0, 0, {}], scale = {} }}]",
        -metres,
        metres * 0.0012
    );
    // This is the field of view of a 100 mm lens on a sensor 24 mm high.
    let camera = "camera = [{ name = 'eye', position = [0, 0, 0], fov = 13.6855 }]";
    let mut lines = vec![&model, camera, "player.exposure.ev100 = 0"];
    lines.extend(settings);
    play(&folder, &lines)
}

/// Yields each pixel's offset from the centre of the picture, and its green radiance.
fn pixels(shot: &Screenshot) -> impl Iterator<Item = (Vec2, f32)> {
    let center = (SIDE - 1) as f32 / 2.0;
    (0..).zip(&shot.radiance).map(move |(index, texel)| {
        let position = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32);
        (position - center, texel[1])
    })
}

#[test]
fn depth_of_field_follows_the_thin_lens_formula_and_conserves_energy() {
    const FOCAL_LENGTH: f32 = 0.1;
    const SENSOR_HEIGHT: f32 = 0.024;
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
        let pupil = FOCAL_LENGTH / aperture;
        let on_sensor =
            pupil * FOCAL_LENGTH * (metres - focus).abs() / (metres * (focus - FOCAL_LENGTH));
        let expected = on_sensor / SENSOR_HEIGHT * SIDE as f32;

        // A disc's mean squared radius is an eighth of its squared diameter. The spark's size and
        // the half-resolution blur add 3.5 to the mean squared radius.
        let total: f32 = pixels(&shot).map(|(_, nits)| nits).sum();
        let second_moment: f32 = pixels(&shot)
            .map(|(offset, nits)| nits * offset.length_squared())
            .sum();
        let diameter = (8.0 * (second_moment / total - 3.5)).sqrt();
        assert_near(diameter, expected, (1.2 / expected).into());
        // The spark is four pixels of 1000 nits.
        assert_near(total, 4000.0, 0.08);

        // A pentagon reaches further at its tip than at its base, and a disc does not.
        // This index is row 100 and column 100.
        let center_nits = shot.radiance[20_100][1];
        let extent = |direction: Vec2| {
            pixels(&shot)
                .filter(|&(_, nits)| nits > 0.3 * center_nits)
                .map(|(offset, _)| offset.dot(direction))
                .fold(0.0, f32::max)
        };
        let is_lopsided = (extent(Vec2::Y) - extent(Vec2::NEG_Y)).abs() > 1.5;
        assert_eq!(is_lopsided, blades == 5);
    }

    // A spark that is in focus stays sharp.
    for focus in ["3", "'auto'"] {
        let lens = format!("player.lens = {{ focus = {focus}, aperture = 1.4 }}");
        let shot = spark(3.0, 1000.0, &[&lens]).screenshot([SIDE; 2]).unwrap();
        for (offset, nits) in pixels(&shot) {
            let expected = if offset.length() < 1.0 { 1000.0 } else { 0.0 };
            assert!((nits - expected).abs() < 2.0, "{nits} at {offset}");
        }
    }
}

#[test]
fn motion_blur_length_is_speed_times_shutter_at_any_frame_rate() {
    // Moving the camera must blur as much as moving the spark.
    for (shutter, frame_rate, mover) in [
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
            .unwrap();
        let view = target.create_view(&Default::default());
        for frame in [-1.0, 0.0] {
            let translation = translation + DVec3::X * 18.0 * frame / frame_rate;
            move_node(
                &mut player,
                mover,
                Transform::Trs {
                    translation,
                    rotation,
                    scale,
                },
            );
            player.advance(1.0 / frame_rate).unwrap();
            player.render(&view).unwrap();
        }

        let shot = player.screenshot([SIDE; 2]).unwrap();
        let extent = pixels(&shot)
            .filter(|&(_, nits)| nits > 1e-4)
            .map(|(offset, _)| offset.abs())
            .fold(Vec2::ZERO, Vec2::max);
        // The speed is 18 m/s, and at 10 m a metre covers 83.3 pixels.
        let expected = 18.0 * shutter * 83.33;
        assert!(
            (2.0 * extent.x - expected).abs() < 2.1,
            "{extent} for {expected}"
        );
        assert!(extent.y < 1.0, "{extent}");
    }
}

/// Returns the offset and the final linear green of each pixel in which the scene itself is black.
fn flare_pixels(player: &mut Player) -> Vec<(Vec2, f32)> {
    let shot = player.screenshot([SIDE; 2]).unwrap();
    let mut flare = Vec::new();
    for ((offset, nits), pixel) in pixels(&shot).zip(&shot.picture) {
        if nits == 0.0 {
            flare.push((offset, srgb_to_linear(pixel[1])));
        }
    }
    flare
}

#[test]
fn flare_ghosts_mirror_the_source_and_scale_with_its_energy() {
    let mut player = spark(
        10.0,
        6000.0,
        &["player.lens.flare = 0.02", "player.tone.curve = 'linear'"],
    );
    let right_of_center = Transform::Trs {
        translation: DVec3::new(0.48, 0.0, -10.0),
        rotation: Default::default(),
        scale: DVec3::splat(0.012),
    };
    move_node(&mut player, "spark", right_of_center);
    let flare = flare_pixels(&mut player);

    // The ghosts contain 2% of the light by which the spark's four pixels exceed white. White is
    // 1.2 nits.
    let total: f32 = flare.iter().map(|(_, light)| light).sum();
    assert_near(total, 0.02 * 4.0 * (6000.0 / 1.2 - 1.0), 0.15);
    let centroid = flare
        .iter()
        .map(|&(offset, light)| offset * light)
        .sum::<Vec2>()
        / total;
    assert!(centroid.y.abs() < 1.0 && centroid.x < -25.0, "{centroid}");

    // At this exposure the spark is below white, and makes no ghosts.
    apply_settings(&mut player, "exposure.ev100=13");
    assert!(
        flare_pixels(&mut player)
            .iter()
            .all(|&(_, light)| light == 0.0)
    );
}

#[test]
fn halving_sensor_size_and_f_number_gives_the_same_blur() {
    let mean_blur_radius = |sensor: u32, aperture: f64| {
        let lens = format!(
            "player.lens = {{ focus = 4, sensor = {sensor}, aperture = {aperture}, max_blur = 0.25 }}"
        );
        let shot = spark(1.0, 1000.0, &[&lens]).screenshot([SIDE; 2]).unwrap();
        let total: f32 = pixels(&shot).map(|(_, nits)| nits).sum();
        pixels(&shot)
            .map(|(offset, nits)| nits * offset.length())
            .sum::<f32>()
            / total
    };
    let whole = mean_blur_radius(24, 2.8);
    let half = mean_blur_radius(12, 1.4);
    // The pupil stays the same and the focal length halves, so only the term `focus - focal length`
    // changes.
    assert_near(half / whole, 3.9 / 3.95, 0.04);
}
