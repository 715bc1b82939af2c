//! Probe volumes against conservation of energy, walls, and a path tracer.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec3};

use crate::path_tracer::{Quad, cuboid, models, radiance};
use crate::stage::{
    apply_settings, assert_color, center_radiance, next_frame, play, rays_along, samples,
    screenshot_along,
};

const VOLUME: &str = "probe_volume = [{ min = [-1, -1, -1], max = [1, 1, 1], spacing = 0.5 }]";

#[test]
fn a_closed_emitting_box_converges_on_its_emission_over_one_less_its_albedo() {
    let folder = Folder::default();
    let albedo = Vec3::new(0.7, 0.5, 0.2);
    let walls = Vec::from_iter(
        cuboid(Vec3::ZERO, Vec3::ONE, true, 0.0)
            .into_iter()
            .map(|own| Quad {
                albedo,
                nits: 3.0,
                ..own
            }),
    );
    let mut player = play(
        &folder,
        &[
            &models(&folder, &walls),
            VOLUME,
            "environment.intensity = 100",
            "player.exposure.ev100 = 4",
        ],
    );
    for (settings, wanted) in [
        ("render.path=forward", 3.0 / (1.0 - albedo)),
        ("render.path=deferred", 3.0 / (1.0 - albedo)),
        ("probes.bounce=0", 3.0 * (1.0 + albedo)),
        ("probes.bounce=1 probes.settle=1", 3.0 * (1.0 + albedo)),
        ("probes.enabled=false", 3.0 + 100.0 * albedo),
    ] {
        apply_settings(&mut player, settings);
        for (_, got) in samples(&screenshot_along(
            &mut player,
            DVec3::Z * 0.5,
            Vec3::NEG_ONE,
            90.0,
        )) {
            assert_color(got, wanted, 0.02);
        }
    }
}

/// Two rooms along X with a wall of 20 cm between them, in one volume. The lamp is in the one towards -X.
fn two_rooms(folder: &Folder) -> Player {
    let walls = [
        cuboid(Vec3::ZERO, Vec3::new(2.0, 1.0, 1.0), true, 0.7),
        cuboid(Vec3::ZERO, Vec3::new(0.1, 1.1, 1.1), false, 0.7),
    ];
    let lamp = "light = [{ name = 'lamp', kind = 'point', position = [-1, 0, 0], intensity = 100, shadows = true }]";
    let volume = "probe_volume = [{ min = [-2, -1, -1], max = [2, 1, 1], spacing = 0.57 }]";
    let settings =
        "player = { shadow.enabled = true, shadow.lamp_resolution = 256, exposure.ev100 = 8 }";
    play(
        folder,
        &[
            &models(folder, &walls.concat()),
            lamp,
            volume,
            settings,
            "environment.intensity = 50",
        ],
    )
}

#[test]
fn a_sealed_room_beside_a_lit_one_stays_dark() {
    let mut player = two_rooms(&Folder::default());
    let [lit, dark] = [-1.0, 1.0].map(|side| {
        let shot = screenshot_along(
            &mut player,
            DVec3::X * 1.9 * side,
            Vec3::NEG_X * side as f32,
            80.0,
        );
        let mut all = Vec::from_iter(samples(&shot).map(|own| own.1.y));
        all.sort_by(f32::total_cmp);
        // The shadow map itself leaks by a texel where the wall meets the floor.
        [all[all.len() / 2], all[all.len() * 95 / 100]]
    });
    assert!(
        lit[0] > 40.0 && dark[1] < 0.005 * lit[0],
        "{lit:?} and {dark:?}"
    );
}

#[test]
fn in_play_the_probes_follow_a_lamp_into_the_other_room() {
    let mut player = two_rooms(&Folder::default());
    let settled = center_radiance(&screenshot_along(
        &mut player,
        DVec3::X * -1.0,
        Vec3::Z,
        40.0,
    ));
    let before = next_frame(&mut player);
    screenshot_along(&mut player, DVec3::X, Vec3::Z, 40.0);
    let lamp = player.world().find("lamp").unwrap();
    player
        .world_mut()
        .set_transform(lamp, Transform::at(DVec3::X));
    let mean = |picture: Vec<[u8; 4]>| {
        picture.iter().map(|own| f64::from(own[1])).sum::<f64>() / picture.len() as f64
    };
    let frames = Vec::from_iter((0..40).map(|_| mean(next_frame(&mut player))));
    assert!(
        settled.y > 40.0 && frames[0] < 0.85 * frames[39],
        "{frames:?}"
    );
    assert_near(frames[39], mean(before), 0.04);
}

#[test]
fn the_probes_flicker_as_their_rays_their_hysteresis_and_their_turns_say() {
    let mut player = two_rooms(&Folder::default());
    // The root mean square of the change from frame to frame.
    let mut flicker = |settings: &str| {
        apply_settings(
            &mut player,
            &format!(
                "probes.bounce=0 probes.rays=16 probes.hysteresis=0 probes.per_frame=256 {settings}"
            ),
        );
        screenshot_along(&mut player, DVec3::NEG_X, Vec3::Z, 90.0);
        let frames = Vec::from_iter((0..24).map(|_| next_frame(&mut player)));
        let pairs = frames[8..]
            .windows(2)
            .flat_map(|pair| pair[0].iter().zip(&pair[1]));
        let squares =
            Vec::from_iter(pairs.map(|(old, new)| f64::from(old[1].abs_diff(new[1])).powi(2)));
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
    };
    let plain = flicker("");
    let [many, steady, rare] = [
        "probes.rays=256",
        "probes.hysteresis=0.5",
        "probes.per_frame=8",
    ]
    .map(|settings| flicker(settings) / plain);
    // Sixteen times the rays leave a quarter of the noise, or less as they are spread evenly. Rounding adds some.
    assert!(many < 0.35, "{many}");
    // An exponential mean's steps are (1 - h) / sqrt(1 + h) of white noise's.
    assert_near(steady, 0.5 / 1.5f64.sqrt(), 0.25);
    // A probe whose turn comes every sixteenth frame adds a sixteenth of the variance.
    assert_near(rare, 0.25, 0.4);
}

#[test]
fn colour_bleeds_in_a_cornell_box_as_a_path_tracer_says() {
    let folder = Folder::default();
    let mut quads = cuboid(Vec3::ZERO, Vec3::ONE, true, 0.7);
    (quads[0].albedo, quads[1].albedo) = (Vec3::new(0.65, 0.06, 0.05), Vec3::new(0.12, 0.5, 0.1));
    quads[5] = Quad {
        center: Vec3::Y * 0.99,
        sides: [Vec3::X * 0.25, Vec3::Z * 0.25],
        albedo: Vec3::ZERO,
        nits: 1000.0,
    };
    quads.extend(cuboid(
        Vec3::new(0.3, -0.7, -0.1),
        Vec3::splat(0.3),
        false,
        0.7,
    ));
    let volume = "probe_volume = [{ min = [-1, -1, -1], max = [1, 1, 1], spacing = 0.25 }]";
    let cook = "cook.emission = { lights = true, shadows = true }";
    let mut player = play(
        &folder,
        &[
            &models(&folder, &quads),
            volume,
            cook,
            "player.shadow.enabled = true",
        ],
    );
    let eye = Vec3::Z * 3.0;
    let mut bounced = Vec::new();
    for settings in ["probes.enabled=true", "probes.enabled=false"] {
        apply_settings(&mut player, settings);
        bounced.push(rays_along(&mut player, eye.as_dvec3(), Vec3::NEG_Z, 50.0));
    }
    // The back wall, the ceiling and the floor beside each coloured wall, and those walls.
    for point in [
        [-0.7, 0.2, -1.0],
        [0.7, 0.2, -1.0],
        [-0.7, 1.0, 0.0],
        [0.7, 1.0, 0.0],
        [-0.7, -1.0, 0.3],
        [-1.0, 0.0, 0.0],
        [1.0, 0.2, 0.2],
    ] {
        let nearness = |at: &usize| {
            bounced[0][*at]
                .0
                .dot((Vec3::from(point) - eye).normalize())
                .to_bits()
        };
        let at = (0..bounced[0].len()).max_by_key(nearness).unwrap();
        let got = bounced[0][at].2 - bounced[1][at].2;
        let [_, wanted] = radiance(&quads, eye, bounced[0][at].0, 6000);
        assert!(
            (got / wanted - 1.0).abs().max_element() < 0.15,
            "at {point:?}: {got} for {wanted}"
        );
    }
}

#[test]
fn the_sun_and_the_sky_come_back_from_the_ground_and_the_terrain() {
    let folder = Folder::default();
    let ceiling = Quad {
        center: Vec3::Y * 2.0,
        sides: [Vec3::X * 0.1, Vec3::Z * 0.1],
        albedo: Vec3::ONE,
        nits: 0.0,
    };
    let floor = Quad {
        center: Vec3::ZERO,
        sides: [Vec3::Z * 20.0, Vec3::X * 20.0],
        albedo: Vec3::new(0.6, 0.3, 0.1),
        nits: 0.0,
    };
    folder.write("flat.r32", [0; 4 * 65 * 65]);
    let terrain = "terrain = { heightmap = 'flat.r32', cell_size = 1, layer = [{ name = 'soil', color = [0.6, 0.3, 0.1] }] }";
    let sun = "light = [{ kind = 'directional', direction = [0, -1, 0], intensity = 314.16 }]";
    let volume = "probe_volume = [{ min = [-1, 1, -1], max = [1, 3, 1], spacing = 1 }]";
    for (quads, ground) in [(vec![ceiling, floor], ""), (vec![ceiling], terrain)] {
        let mut player = play(
            &folder,
            &[
                &models(&folder, &quads),
                ground,
                sun,
                volume,
                "environment.intensity = 20",
            ],
        );
        assert_color(
            center_radiance(&screenshot_along(&mut player, DVec3::Y, Vec3::Y, 5.0)),
            floor.albedo * 120.0,
            0.05,
        );
    }
}

#[test]
fn the_sky_hardly_leaks_into_a_hut_whose_walls_are_a_twelfth_of_a_cell_thick() {
    let folder = Folder::default();
    let center = Vec3::Y * 1.25;
    let half = Vec3::new(2.0, 1.25, 2.0);
    let walls = [
        cuboid(center, half, true, 0.6),
        cuboid(center, half + 0.1, false, 0.6),
    ]
    .concat();
    let volume = "probe_volume = [{ min = [-5, -1.25, -5], max = [5, 5, 5] }]";
    let mut player = play(
        &folder,
        &[
            &models(&folder, &walls),
            volume,
            "environment.intensity = 1",
        ],
    );
    let seen = Vec::from_iter(
        samples(&screenshot_along(
            &mut player,
            DVec3::new(0.0, 1.3, 1.8),
            Vec3::NEG_Z,
            80.0,
        ))
        .map(|own| own.1.y),
    );
    let mean = seen.iter().sum::<f32>() / seen.len() as f32;
    let most = seen.iter().copied().fold(0.0, f32::max);
    assert!(mean < 0.0005 && most < 0.02, "{mean} and {most}");
}
