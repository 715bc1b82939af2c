//! Metering, bloom, tone curves and outlines.

use cookhouse_fixtures::glb::{glb, layered, matte};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::formats::settings::Settings;
use serde_json::json;

use crate::lighting::code;
use crate::stage::{
    FRONT_CAMERA, SIDE, SIZE, folder_with_model, next_frame, play, render_scene, samples,
};

pub(crate) fn srgb_to_linear(code: u8) -> f32 {
    let share = f32::from(code) / 255.0;
    if share < 0.04045 {
        share / 12.92
    } else {
        ((share + 0.055) / 1.055).powf(2.4)
    }
}

fn card() -> Folder {
    folder_with_model(&shapes::square(), &[matte([0.25; 3])], &[])
}

#[test]
fn the_histogram_takes_the_mean_of_what_it_weighs_to_middle_grey() {
    // The card covers a quarter of the picture, and is two stops below the sky.
    let lines = [
        FRONT_CAMERA,
        "model = [{ source = 'model.glb', scale = 0.5 }]",
        "environment.intensity = 700",
        "player.tone.curve = 'linear'",
    ];
    let mut player = play(&card(), &lines);
    // The centre's weight, 1 - r² / 0.36 out to the picture's edges, has 0.22 of its 0.54 on the card.
    for (metering, dark, bright, stops) in [
        ("spot", "0", "0", 0.0),
        ("uniform", "0", "0", 1.5),
        ("uniform", "30", "0", 2.0),
        ("uniform", "0", "49", 1.02),
        ("center", "0", "0", 1.19),
    ] {
        for (key, value) in [
            ("metering", metering),
            ("dark_tail", dark),
            ("bright_tail", bright),
        ] {
            player
                .settings
                .set(&format!("exposure.{key}"), value)
                .unwrap();
        }
        assert_near(
            srgb_to_linear(player.screenshot([64; 2]).unwrap().picture[32 * 65][1]),
            0.18 / f32::exp2(stops),
            0.07,
        );
    }
    // After one half life, the exposure has gone half of its way in stops.
    player.settings.set("exposure.metering", "spot").unwrap();
    next_frame(&mut player);
    player.advance(0.3).unwrap();
    assert_near(
        srgb_to_linear(next_frame(&mut player)[(SIZE[0] * (SIZE[1] + 1) / 2) as usize][1]),
        0.18 / f32::exp2(0.6),
        0.07,
    );
}

#[test]
fn a_dim_room_under_the_sun_meters_to_middle_grey_and_an_unlit_sign_keeps_its_colour() {
    let folder = card();
    folder.write(
        "sign.glb",
        glb(
            &shapes::square(),
            &[layered(matte([0.5; 3]), json!({ "unlit": {} }))],
            &[],
        ),
    );
    let lines = [
        FRONT_CAMERA,
        "model = [{ source = 'model.glb' }, { source = 'sign.glb', position = [1, 0, 1] }]",
        "light = [{ kind = 'directional', intensity = 100000, scope = 'exterior' }]",
        "interior = [{ min = [-9, -9, -9], max = [9, 9, 9], ambient = [0.03, 0.03, 0.03] }]",
        "player = { tone.curve = 'linear', exposure.metering = 'uniform' }",
    ];
    let picture = render_scene(&folder, &lines).picture;
    assert_near(srgb_to_linear(picture[0][1]), 0.18, 0.07);
    assert_near(srgb_to_linear(picture[SIDE as usize - 1][1]), 0.5, 0.02);
    // Without a sun, the incident meter reads the room's own light: a card of 25% shows as 0.25 / 1.2 × 2.5 / π.
    assert_near(
        srgb_to_linear(
            render_scene(
                &folder,
                &[lines[0], lines[1], lines[3], "player.tone.curve = 'linear'"],
            )
            .picture[0][1],
        ),
        0.166,
        0.04,
    );
}

#[test]
fn bloom_spreads_its_share_of_the_light_above_the_threshold_and_of_the_glow() {
    let mut lamp = matte([0.0; 3]);
    lamp["emissiveFactor"] = json!([1, 1, 1]);
    let folder = folder_with_model(&shapes::square(), &[lamp], &[]);
    // At this exposure 1 nit is 0.4 of white. The square covers 256 pixels.
    for (threshold, glow, share) in [(0.0, 0.0, 0.5), (0.5, 0.0, 0.0), (0.5, 0.5, 0.25)] {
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
        assert_near(sum, 256.0 * 0.4 * (1.0 + share), 0.02);
        assert_eq!(shot.picture[64 * 128 + 78][1] > 3, share > 0.0);
    }
}

#[test]
fn aces_and_agx_put_middle_grey_and_white_where_their_definitions_do() {
    let shown = |light: f32, curve| {
        srgb_to_linear(code(
            light * 1228.8,
            &format!("exposure.ev100 = 10\ntone.curve = '{curve}'"),
        ))
    };
    // ACES shows middle grey at 0.104 of white. AgX gives it half the signal, and 6.5 stops above it all.
    for (curve, light, wanted) in [
        ("aces", 0.18, 0.104),
        ("aces", 1.0, 0.624),
        ("agx", 0.18, 0.5f32.powf(2.2)),
        ("agx", 16.3, 1.0),
    ] {
        assert_near(shown(light, curve), wanted, 0.03);
    }
}

#[test]
fn an_outline_runs_along_the_marked_meshes_edge_alone_until_it_is_taken_away() {
    let models = "model = [{ source = 'model.glb', scale = 0.5, outline = true, name = 'card' }, { source = 'model.glb', scale = 0.8, position = [0, 0, -1] }]";
    for method in ["none", "taa"] {
        let shot = render_scene(
            &card(),
            &[
                FRONT_CAMERA,
                models,
                &format!("player.render.antialiasing = '{method}'"),
            ],
        );
        for ((point, _), pixel) in samples(&shot).zip(&shot.picture) {
            let off = (point.abs().max_element() - 0.5).abs() * SIDE as f32 / 2.0;
            assert!(
                (off > 0.5 || pixel[0] > 200) && (off < 2.0 || pixel[0] < 9),
                "{method}: {pixel:?} at {point}"
            );
        }
    }
    let mut player = play(&card(), &[FRONT_CAMERA, models]);
    let card = player.world().find("card").unwrap();
    player.world_mut().set_outlined(card, false);
    assert!(
        player
            .screenshot([SIDE; 2])
            .unwrap()
            .picture
            .iter()
            .all(|pixel| pixel[0] == 0)
    );
}

#[test]
fn an_identity_grade_changes_nothing_and_the_white_corner_counts_by_the_least_channel() {
    let folder = Folder::default();
    let shown = |table: &dyn Fn(u32) -> [u32; 3], color: [u8; 3], strength: f32| {
        let rows: String = (0..8)
            .map(table)
            .map(|[r, g, b]| format!("{r}.0 {g} {b}\r\n"))
            .collect();
        let sky = format!(
            "environment.color = {:?}",
            color.map(|code| srgb_to_linear(code) * 1.2)
        );
        let player = format!(
            "player = {{ exposure.ev100 = 0, tone = {{ curve = 'linear', grade = {strength} }} }}"
        );
        folder.write(
            "a.cube",
            format!("\u{feff}# Made here\r\nTITLE \"a # b\"\r\nLUT_3D_SIZE 2\r\n\r\n{rows}"),
        );
        render_scene(&folder, &["grade.lut = 'a.cube'", &sky, &player]).picture[0]
    };
    let near = |got: [u8; 4], wanted: [u8; 3]| {
        assert!(
            got.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 1),
            "{got:?}"
        )
    };
    for color in [
        [200, 120, 40],
        [40, 200, 120],
        [120, 40, 200],
        [40, 120, 200],
        [200, 200, 40],
        [40, 40, 40],
    ] {
        near(
            shown(&|corner| [0, 1, 2].map(|bit| corner >> bit & 1), color, 1.0),
            color,
        );
        // Trilinear interpolation would give the product of the three.
        near(
            shown(&|corner| [u32::from(corner == 7); 3], color, 1.0),
            [40; 3],
        );
    }
    near(shown(&|_| [0; 3], [200, 120, 40], 0.25), [150, 90, 30]);
    // An identity over twice the range halves each colour.
    let rows: String = (0..8)
        .map(|corner| format!("{} {} {}\n", corner & 1, corner >> 1 & 1, corner >> 2))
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
    near(render_scene(&folder, &lines).picture[0], [128, 128, 64]);
}

#[test]
fn dither_keeps_a_shade_between_two_codes_in_the_mean() {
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
        picture.iter().map(|own| f32::from(own[1])).sum::<f32>() / picture.len() as f32
    });
    // Each step is about a fifth of a code.
    let step = (means[0] + 0.055 * 255.0) / 2.4 * 0.005 * std::f32::consts::LN_2;
    assert!(
        means
            .windows(2)
            .all(|pair| (pair[1] - pair[0] - step).abs() < 0.07),
        "{means:?} by {step}"
    );
}
