//! Clouds: how much they cover, where they stand, and their shadows.

use cookhouse_fixtures::Folder;
use cookhouse_player::Player;
use cookhouse_player::formats::color::luminance;
use cookhouse_player::world::Daylight;
use glam::{DVec3, Vec3};

use crate::atmosphere::{EYE, FLOOR, lux_on_floor};
use crate::lighting::white_wall;
use crate::stage::{
    apply_settings, center_radiance, count_differing, play, rays_along, screenshot_along,
};

const CLOUDY: &str =
    "player = { sky.model = 'atmosphere', weather.kind = 'cloudy', clouds.cirrus = 0 }";
const LAND: &str = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 20000 }]";

/// For each pixel, the share of the sky behind that the clouds hide.
fn opacities(player: &mut Player, eye: DVec3, along: Vec3, degrees: f32) -> Vec<f32> {
    let kept = player.settings.clone();
    // In its blue channel the skybox is the same with clouds and without, and these add nothing.
    apply_settings(
        player,
        "sky.model=skybox sky.zenith=1,1,1 sky.horizon=1,1,1 clouds.tint=0,0,0 sky.sun_limit=0.001",
    );
    let veiled = rays_along(player, eye, along, degrees);
    apply_settings(player, "clouds.mode=none");
    let clear = rays_along(player, eye, along, degrees);
    player.settings = kept;
    veiled
        .iter()
        .zip(clear)
        .map(|(veiled, clear)| 1.0 - veiled.2.z / clear.2.z)
        .collect()
}

fn share_hidden(opacities: &[f32]) -> f32 {
    opacities.iter().filter(|&&opacity| opacity > 0.5).count() as f32 / opacities.len() as f32
}

#[test]
fn the_clouds_cover_their_share_of_the_sky() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    for (mode, coverage) in ["volume", "dome"]
        .into_iter()
        .flat_map(|mode| [0.15, 0.5, 0.8, 1.0].map(|own| (mode, own)))
    {
        apply_settings(
            &mut player,
            &format!("clouds.mode={mode} clouds.coverage={coverage} clouds.height=6000"),
        );
        let seen = (1..9).flat_map(|seed| {
            player.settings.weather.seed = seed;
            opacities(&mut player, EYE, Vec3::Y, 60.0)
        });
        let hidden = share_hidden(&seen.collect::<Vec<_>>());
        assert!(
            (hidden - coverage).abs() < 0.08,
            "{mode} at {coverage}: {hidden}"
        );
    }
}

#[test]
fn a_volume_drifts_through_the_world_with_the_wind_and_a_dome_stays_with_the_camera() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    apply_settings(&mut player, "clouds.wind_speed=50 clouds.wind_direction=90");
    let from = |player: &mut Player, z: f64| {
        screenshot_along(player, EYE.with_z(z), Vec3::new(0.0, 1.0, -1.0), 60.0).picture
    };
    let first = from(&mut player, 0.0);
    player.advance(16.0).unwrap();
    assert!(count_differing(&first, &from(&mut player, 0.0), 8) > 1000);
    assert_eq!(count_differing(&first, &from(&mut player, 800.0), 8), 0);
    apply_settings(&mut player, "clouds.mode=dome");
    assert_eq!(
        count_differing(&from(&mut player, 0.0), &from(&mut player, 800.0), 1),
        0
    );
}

#[test]
fn the_ground_and_the_fog_are_shaded_where_a_cloud_hides_the_sun() {
    let mut player = play(&white_wall(), &[LAND, CLOUDY]);
    let own = Daylight::new(&player.outdoors(), &player.settings, 0.0);
    let mut in_sun = Vec::new();
    let mut in_shade = Vec::new();
    for step in 0..14 {
        let eye = EYE.with_x(f64::from(step) * 700.0);
        let hidden = opacities(&mut player, eye, own.to_light, 4.0);
        let ground = center_radiance(&screenshot_along(
            &mut player,
            eye.with_z(500.0),
            Vec3::new(0.0, -2.0, -500.0),
            0.01,
        ))
        .y;
        apply_settings(&mut player, "fog.density=0.2");
        let fog = center_radiance(&screenshot_along(&mut player, eye, own.to_light, 4.0)).y;
        apply_settings(&mut player, "fog.density=auto");
        in_sun.extend(
            hidden
                .iter()
                .all(|&own| own < 0.05)
                .then_some([ground, fog]),
        );
        in_shade.extend(hidden.iter().all(|&own| own > 0.9).then_some([ground, fog]));
    }
    assert!(
        in_sun.len() > 1 && in_shade.len() > 1,
        "{in_sun:?} and {in_shade:?}"
    );
    for (sun, shade) in in_sun
        .iter()
        .flat_map(|sun| in_shade.iter().map(move |shade| (sun, shade)))
    {
        assert!(
            sun[0] > 2.0 * shade[0] && sun[1] > 2.0 * shade[1],
            "{in_sun:?} and {in_shade:?}"
        );
    }
}

#[test]
fn a_closed_deck_passes_about_what_two_streams_do() {
    let mut player = play(&white_wall(), &[FLOOR, CLOUDY]);
    apply_settings(
        &mut player,
        "clock.time=0.5 weather.kind=overcast fog.density=0",
    );
    for density in [0.5, 2.0] {
        player.settings.clouds.density = Some(density);
        // Clouds fill about 0.7 of the layer, and droplets have a mean cosine of 0.85.
        let wanted = 100_000.0 / (1.0 + 0.75 * 0.15 * 0.04 * density * 1200.0 * 0.7);
        let lux = luminance(lux_on_floor(&mut player));
        assert!((0.65..1.5).contains(&(lux / wanted)), "{lux} for {wanted}");
    }
}

#[test]
fn from_above_the_clouds_hide_the_ground_and_within_them_the_sky() {
    let red = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 20000, tint = [1, 0, 0] }]";
    let mut player = play(&white_wall(), &[red, CLOUDY]);
    apply_settings(
        &mut player,
        "clouds.coverage=1 clouds.height=1000 clouds.thickness=1000 clouds.density=4",
    );
    for (height, is_hidden) in [(900.0, false), (2500.0, true)] {
        let seen = center_radiance(&screenshot_along(
            &mut player,
            DVec3::Y * height,
            Vec3::NEG_Y,
            10.0,
        ));
        assert_eq!(seen.z > 0.7 * seen.x, is_hidden, "{seen}");
    }
    for (height, hidden) in [(1300.0, 1.0), (2100.0, 0.0)] {
        assert_eq!(
            share_hidden(&opacities(&mut player, DVec3::Y * height, Vec3::Y, 20.0)),
            hidden
        );
    }
}

#[test]
fn cirrus_and_contrails_lie_above_the_low_clouds_and_cover_more_as_there_is_more() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    for (key, amounts, height) in [
        ("cirrus", [0.6, 1.0], 8000.0),
        ("contrails", [2.0, 8.0], 10_000.0),
    ] {
        let mut mean = |amount: f32, height: f64| {
            apply_settings(
                &mut player,
                &format!("clouds.coverage=0 clouds.cirrus=0 clouds.{key}={amount}"),
            );
            opacities(&mut player, DVec3::Y * height, Vec3::Y, 120.0)
                .iter()
                .sum::<f32>()
                / 65.0
                / 65.0
        };
        let [little, much] = amounts.map(|amount| mean(amount, 5000.0));
        assert!(
            1e-4 < little && 1.5 * little < much && much < 0.6,
            "{key}: {little} and {much}"
        );
        assert!(mean(amounts[1], height + 10.0).abs() < 1e-4);
    }
}

#[test]
fn above_a_deck_neither_its_rain_nor_the_fog_under_it_shows() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    let [plain, wet] = [
        "fog.density=0",
        "fog.density=0.01 fog.falloff=80 weather.rain=1",
    ]
    .map(|settings| {
        apply_settings(
            &mut player,
            &format!("clouds.coverage=1 clouds.density=4 {settings}"),
        );
        screenshot_along(
            &mut player,
            DVec3::Y * 4000.0,
            Vec3::new(0.0, -1.0, -1.0),
            40.0,
        )
        .picture
    });
    assert_eq!(count_differing(&plain, &wet, 2), 0);
}
