//! Auto exposure, bloom, tone mapping, outlines, colour lookup tables and dither.

use cookhouse_fixtures::glb::{glb, matte, with_extensions};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_settings::Settings;
use serde_json::json;

use crate::assets::square_model;
use crate::picture::{Pixel, samples, srgb_to_linear};
use crate::radiometry::sky_srgb_value;
use crate::stage::{FRONT_CAMERA, SIDE, SIZE, next_frame, play, render_scene, square_screenshot};

/// Returns a folder with a grey card of albedo 0.25.
fn card() -> Folder {
    square_model(matte([0.25; 3]))
}

#[test]
fn histogram_metering_exposes_the_weighted_mean_as_middle_grey() {
    // The card covers a quarter of the picture, and is two stops darker than the sky.
    let lines = [
        FRONT_CAMERA,
        "model = [{ source = 'model.glb', scale = 0.5 }]",
        "environment.intensity = 700",
        "player.tone.curve = 'linear'",
    ];
    let mut player = play(&card(), &lines);
    // Each row ends with the stops by which the card falls below middle grey. The centre weight is
    // 1 - r² / 0.36, and the card gets 0.22 of its total of 0.54.
    for (metering, dark_tail, bright_tail, stops) in [
        ("spot", "0", "0", 0.0),
        ("uniform", "0", "0", 1.5),
        ("uniform", "30", "0", 2.0),
        ("uniform", "0", "49", 1.02),
        ("center", "0", "0", 1.19),
    ] {
        player.settings.set("exposure.metering", metering).unwrap();
        player
            .settings
            .set("exposure.dark_tail", dark_tail)
            .unwrap();
        player
            .settings
            .set("exposure.bright_tail", bright_tail)
            .unwrap();
        // Row 32 and column 32 of a picture 64 wide are at index 32 × 65.
        let center = player.screenshot([64; 2]).unwrap().picture[32 * 65];
        assert_near(srgb_to_linear(center[1]), 0.18 / f32::exp2(stops), 0.07);
    }

    // After one half-life, the exposure has adapted by half of the difference in stops.
    player.settings.set("exposure.metering", "spot").unwrap();
    next_frame(&mut player);
    // The half-life is 0.3 s.
    player.advance(0.3).unwrap();
    let center = next_frame(&mut player)[(SIZE[0] * (SIZE[1] + 1) / 2) as usize];
    assert_near(srgb_to_linear(center[1]), 0.18 / f32::exp2(0.6), 0.07);
}

#[test]
fn auto_exposure_meters_a_dim_room_and_leaves_unlit_colours_unchanged() {
    let folder = card();
    let unlit = with_extensions(matte([0.5; 3]), json!({ "unlit": {} }));
    folder.write("sign.glb", glb(&shapes::square(), &[unlit], &[]));
    // The card is on the left of the picture, and the sign on the right.
    let models =
        "model = [{ source = 'model.glb' }, { source = 'sign.glb', position = [1, 0, 1] }]";
    let sun = "light = [{ kind = 'directional', intensity = 100000, scope = 'exterior' }]";
    let room = "interior = [{ min = [-9, -9, -9], max = [9, 9, 9], ambient = [0.03, 0.03, 0.03] }]";
    let settings = "player = { tone.curve = 'linear', exposure.metering = 'uniform' }";
    let picture = render_scene(&folder, &[FRONT_CAMERA, models, sun, room, settings]).picture;
    assert_near(srgb_to_linear(picture[0][1]), 0.18, 0.07);
    assert_near(srgb_to_linear(picture[SIDE as usize - 1][1]), 0.5, 0.02);

    // Without a sun, the incident meter reads the room's light. A card of 25% then shows as 0.25 /
    // 1.2 × 2.5 / π.
    let picture = render_scene(
        &folder,
        &[FRONT_CAMERA, models, room, "player.tone.curve = 'linear'"],
    )
    .picture;
    assert_near(srgb_to_linear(picture[0][1]), 0.166, 0.04);
}

#[test]
fn bloom_energy_follows_its_intensity_threshold_and_glow() {
    let mut lamp = matte([0.0; 3]);
    lamp["emissiveFactor"] = json!([1, 1, 1]);
    let folder = square_model(lamp);
    // At this exposure 1 nit is 0.4 of white. The square covers 256 pixels.
    for (threshold, glow, added_fraction) in [(0.0, 0.0, 0.5), (0.5, 0.0, 0.0), (0.5, 0.5, 0.25)] {
        let bloom =
            format!("bloom = {{ intensity = 0.5, threshold = {threshold}, glow = {glow} }}");
        let lines = [
            FRONT_CAMERA,
            "model = [{ source = 'model.glb', scale = 0.125 }]",
            "[player]",
            "tone.curve = 'linear'",
            "exposure.ev100 = 1.0589",
            &bloom,
        ];
        let shot = play(&folder, &lines).screenshot([128; 2]).unwrap();
        let sum: f32 = shot
            .picture
            .iter()
            .map(|pixel| srgb_to_linear(pixel[1]))
            .sum();
        assert_near(sum, 256.0 * 0.4 * (1.0 + added_fraction), 0.02);
        assert_eq!(shot.picture[64 * 128 + 78][1] > 3, added_fraction > 0.0);
    }
}

#[test]
fn aces_and_agx_match_their_reference_middle_grey_and_white() {
    // ACES shows middle grey at 0.104 of white. AgX gives middle grey half the signal, and reaches
    // white 6.5 stops above it.
    for (curve, light, expected) in [
        ("aces", 0.18, 0.104),
        ("aces", 1.0, 0.624),
        ("agx", 0.18, 0.5f32.powf(2.2)),
        ("agx", 16.3, 1.0),
    ] {
        // At an EV100 of 10, white is 1228.8 nits.
        let settings = format!("exposure.ev100 = 10\ntone.curve = '{curve}'");
        let shown = srgb_to_linear(sky_srgb_value(light * 1228.8, &settings));
        assert_near(shown, expected, 0.03);
    }
}

#[test]
fn only_marked_meshes_are_outlined_and_the_mark_can_be_cleared() {
    let models = "model = [{ source = 'model.glb', scale = 0.5, outline = true, name = 'card' }, { source = 'model.glb', scale = 0.8, position = [0, 0, -1] }]";
    for method in ["none", "taa"] {
        let setting = format!("player.render.antialiasing = '{method}'");
        let shot = render_scene(&card(), &[FRONT_CAMERA, models, &setting]);
        for ((point, _), pixel) in samples(&shot).zip(&shot.picture) {
            let pixels_from_edge = (point.abs().max_element() - 0.5).abs() * SIDE as f32 / 2.0;
            if pixels_from_edge <= 0.5 {
                assert!(pixel[0] > 200, "{method}: {pixel:?} at {point}");
            } else if pixels_from_edge >= 2.0 {
                assert!(pixel[0] < 9, "{method}: {pixel:?} at {point}");
            }
        }
    }

    let mut player = play(&card(), &[FRONT_CAMERA, models]);
    let card = player.world().find("card").unwrap();
    player.world_mut().set_outlined(card, false);
    let picture = square_screenshot(&mut player).picture;
    assert!(picture.iter().all(|pixel| pixel[0] == 0));
}

/// Returns a corner of the identity table of 2 by 2 by 2. Red varies fastest, as in a `.cube` file.
fn identity_corner(index: u32) -> [u32; 3] {
    [index & 1, index >> 1 & 1, index >> 2]
}

/// Grades a sky of the sRGB `color` by a lookup table with these eight corners.
fn graded(folder: &Folder, corner: fn(u32) -> [u32; 3], color: [u8; 3], strength: f32) -> Pixel {
    let rows: String = (0..8)
        .map(corner)
        .map(|[r, g, b]| format!("{r}.0 {g} {b}\r\n"))
        .collect();
    // The file also has a byte order mark, comments and Windows line ends.
    folder.write(
        "a.cube",
        format!("\u{feff}# Made here\r\nTITLE \"a # b\"\r\nLUT_3D_SIZE 2\r\n\r\n{rows}"),
    );
    let sky = format!(
        // At an EV100 of 0, white is 1.2 nits.
        "environment.color = {:?}",
        color.map(|encoded| srgb_to_linear(encoded) * 1.2)
    );
    let settings = format!(
        "player = {{ exposure.ev100 = 0, tone = {{ curve = 'linear', grade = {strength} }} }}"
    );
    render_scene(folder, &["grade.lut = 'a.cube'", &sky, &settings]).picture[0]
}

#[track_caller]
fn assert_within_one_step(pixel: Pixel, expected: [u8; 3]) {
    for (encoded, expected_value) in pixel.iter().zip(expected) {
        assert!(
            encoded.abs_diff(expected_value) <= 1,
            "{pixel:?} for {expected:?}"
        );
    }
}

#[test]
fn colour_luts_interpolate_tetrahedrally_and_obey_strength_and_domain() {
    let folder = Folder::default();
    let only_white_corner = |index| [u32::from(index == 7); 3];
    for color in [
        [200, 120, 40],
        [40, 200, 120],
        [120, 40, 200],
        [40, 120, 200],
        [200, 200, 40],
        [40, 40, 40],
    ] {
        assert_within_one_step(graded(&folder, identity_corner, color, 1.0), color);
        // Tetrahedral interpolation gives the smallest channel. Trilinear would give the product of
        // all three.
        assert_within_one_step(graded(&folder, only_white_corner, color, 1.0), [40; 3]);
    }
    let quarter_black = graded(&folder, |_| [0; 3], [200, 120, 40], 0.25);
    assert_within_one_step(quarter_black, [150, 90, 30]);

    // An identity table over a wider domain divides each channel by the domain's size.
    let rows: String = (0..8)
        .map(identity_corner)
        .map(|[r, g, b]| format!("{r} {g} {b}\n"))
        .collect();
    folder.write(
        "a.cube",
        format!("LUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 2 4\n{rows}"),
    );
    let lines = [
        "grade.lut = 'a.cube'",
        "environment.intensity = 9",
        "player = { exposure.ev100 = 0, tone.curve = 'linear' }",
    ];
    assert_within_one_step(render_scene(&folder, &lines).picture[0], [128, 128, 64]);
}

#[test]
fn dithering_preserves_the_mean_between_two_8_bit_values() {
    let mut player = play(
        &card(),
        &[
            FRONT_CAMERA,
            "environment.intensity = 0.2",
            "player.tone.curve = 'linear'",
        ],
    );
    player.settings.set("exposure.ev100", "0").unwrap();
    let means = [0.0, 0.005, 0.01, 0.015, 0.02].map(|stops: f32| {
        player.settings.exposure.compensation = stops;
        let picture = player.screenshot([64; 2]).unwrap().picture;
        picture.iter().map(|pixel| f32::from(pixel[1])).sum::<f32>() / picture.len() as f32
    });
    // The slope of the sRGB curve makes each step about a fifth of an 8-bit step.
    let step = (means[0] + 0.055 * 255.0) / 2.4 * 0.005 * std::f32::consts::LN_2;
    assert!(
        means
            .windows(2)
            .all(|pair| (pair[1] - pair[0] - step).abs() < 0.07),
        "{means:?} by {step}"
    );
}
