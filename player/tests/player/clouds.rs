//! Clouds: how much they cover, where they stand, and their shadows.

use cookhouse_fixtures::Folder;
use cookhouse_math::color::luminance;
use cookhouse_player::Player;
use cookhouse_player::world::Daylight;
use glam::{DVec3, Vec3};

use crate::assets::white_wall;
use crate::picture::count_differing;
use crate::sky_scene::{EYE, FLOOR, lux_on_floor};
use crate::stage::{SIDE, apply_settings, play, radiance_along, rays_along, screenshot_along};

const CLOUDY: &str =
    "player = { sky.model = 'atmosphere', weather.kind = 'cloudy', clouds.cirrus = 0 }";
const LAND: &str = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 20000 }]";

/// Returns the opacity of the clouds in each pixel of a view.
fn cloud_opacities(player: &mut Player, eye: DVec3, direction: Vec3, fov_degrees: f32) -> Vec<f32> {
    let saved_settings = player.settings.clone();
    // Black clouds add no light, and the skybox's blue channel does not depend on them. The ratio
    // of the two pictures is therefore their transmittance.
    apply_settings(
        player,
        "sky.model=skybox sky.zenith=1,1,1 sky.horizon=1,1,1 clouds.tint=0,0,0 sky.sun_limit=0.001",
    );
    let cloudy = rays_along(player, eye, direction, fov_degrees);
    apply_settings(player, "clouds.mode=none");
    let clear = rays_along(player, eye, direction, fov_degrees);
    player.settings = saved_settings;
    cloudy
        .iter()
        .zip(clear)
        .map(|(cloudy, clear)| 1.0 - cloudy.radiance.z / clear.radiance.z)
        .collect()
}

/// Returns the fraction of the pixels that are more than half opaque.
fn hidden_fraction(opacities: &[f32]) -> f32 {
    opacities.iter().filter(|&&opacity| opacity > 0.5).count() as f32 / opacities.len() as f32
}

#[test]
fn sky_coverage_matches_the_cloud_coverage_setting() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    for mode in ["volume", "dome"] {
        for coverage in [0.15, 0.5, 0.8, 1.0] {
            let settings =
                format!("clouds.mode={mode} clouds.coverage={coverage} clouds.height=6000");
            apply_settings(&mut player, &settings);
            // One view contains few clouds, so eight seeds are pooled.
            let mut opacities = Vec::new();
            for seed in 1..9 {
                player.settings.weather.seed = seed;
                opacities.extend(cloud_opacities(&mut player, EYE, Vec3::Y, 60.0));
            }
            let hidden = hidden_fraction(&opacities);
            assert!(
                (hidden - coverage).abs() < 0.08,
                "{mode} at {coverage}: {hidden}"
            );
        }
    }
}

#[test]
fn volume_clouds_drift_with_the_wind_and_domes_follow_the_camera() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    apply_settings(&mut player, "clouds.wind_speed=50 clouds.wind_direction=90");
    let sky_from = |player: &mut Player, z: f64| {
        screenshot_along(player, EYE.with_z(z), Vec3::new(0.0, 1.0, -1.0), 60.0).picture
    };
    let at_start = sky_from(&mut player, 0.0);
    // In 16 s at 50 m/s, the clouds drift 800 m along Z.
    player.advance(16.0).unwrap();
    assert!(count_differing(&at_start, &sky_from(&mut player, 0.0), 8) > 1000);
    assert_eq!(
        count_differing(&at_start, &sky_from(&mut player, 800.0), 8),
        0
    );

    apply_settings(&mut player, "clouds.mode=dome");
    let here = sky_from(&mut player, 0.0);
    let there = sky_from(&mut player, 800.0);
    assert_eq!(count_differing(&here, &there, 1), 0);
}

#[test]
fn the_ground_and_the_fog_are_shaded_where_a_cloud_hides_the_sun() {
    /// The green radiance of the ground and of the fog at one spot.
    #[derive(Debug)]
    struct Brightness {
        ground: f32,
        fog: f32,
    }

    let mut player = play(&white_wall(), &[LAND, CLOUDY]);
    let to_sun = Daylight::new(&player.outdoors(), &player.settings, 0.0).to_light;
    let mut in_sun = Vec::new();
    let mut in_shade = Vec::new();
    for spot in 0..14 {
        let eye = EYE.with_x(f64::from(spot) * 700.0);
        let before_sun = cloud_opacities(&mut player, eye, to_sun, 4.0);
        // This looks at the ground under `eye` from 500 m away.
        let to_ground = Vec3::new(0.0, -2.0, -500.0);
        let ground = radiance_along(&mut player, eye.with_z(500.0), to_ground, 0.01).y;
        apply_settings(&mut player, "fog.density=0.2");
        let fog = radiance_along(&mut player, eye, to_sun, 4.0).y;
        apply_settings(&mut player, "fog.density=auto");
        if before_sun.iter().all(|&opacity| opacity < 0.05) {
            in_sun.push(Brightness { ground, fog });
        } else if before_sun.iter().all(|&opacity| opacity > 0.9) {
            in_shade.push(Brightness { ground, fog });
        }
    }

    assert!(
        in_sun.len() > 1 && in_shade.len() > 1,
        "{in_sun:?} and {in_shade:?}"
    );
    for sunny in &in_sun {
        for shaded in &in_shade {
            assert!(
                sunny.ground > 2.0 * shaded.ground,
                "{sunny:?} and {shaded:?}"
            );
            assert!(sunny.fog > 2.0 * shaded.fog, "{sunny:?} and {shaded:?}");
        }
    }
}

/// Measures the deck's vertical optical depth at a density of 1, along each ray of a wide view
/// upwards.
fn vertical_optical_depths(player: &mut Player) -> Vec<f32> {
    const FOV_DEGREES: f32 = 120.0;
    // The deck is thinned until the sky shows through it. Optical depth is proportional to density.
    const THIN_DENSITY: f32 = 0.05;
    player.settings.clouds.density = Some(THIN_DENSITY);
    let opacities = cloud_opacities(player, EYE, Vec3::Y, FOV_DEGREES);
    let rays = rays_along(player, EYE, Vec3::Y, FOV_DEGREES);
    let mut depths = Vec::new();
    for (opacity, ray) in opacities.iter().zip(rays) {
        // This inverts the Beer-Lambert law.
        let slant_depth = -(1.0 - opacity).ln();
        depths.push(slant_depth * ray.direction.y / THIN_DENSITY);
    }
    depths
}

#[test]
fn overcast_transmittance_matches_the_two_stream_approximation() {
    // The mean cosine of the angle by which droplets scatter light.
    const ASYMMETRY: f32 = 0.85;
    // The two-stream closures differ among themselves by about this much: Eddington's coefficient
    // is 0.75 and Gaussian quadrature's is 0.87, and neither form here depends on the sun's height.
    const TOLERANCE: f32 = 0.2;

    let mut player = play(&white_wall(), &[FLOOR, CLOUDY]);
    apply_settings(
        &mut player,
        "clock.time=0.5 weather.kind=overcast fog.density=0 clouds.mode=none",
    );
    let clear_lux = luminance(lux_on_floor(&mut player));
    apply_settings(&mut player, "clouds.mode=volume");
    let depths = vertical_optical_depths(&mut player);
    assert!(
        depths.iter().all(|&depth| depth > 1.0),
        "the deck has a hole"
    );
    let mean_depth = depths.iter().sum::<f32>() / depths.len() as f32;

    for density in [0.5, 2.0] {
        player.settings.clouds.density = Some(density);
        let optical_depth = density * mean_depth;
        let expected = 1.0 / (1.0 + 0.75 * (1.0 - ASYMMETRY) * optical_depth);
        let transmittance = luminance(lux_on_floor(&mut player)) / clear_lux;
        assert!(
            (transmittance / expected - 1.0).abs() < TOLERANCE,
            "{transmittance} for {expected} at an optical depth of {optical_depth}"
        );
    }
}

#[test]
fn clouds_hide_the_ground_from_above_and_the_sky_from_inside() {
    let red_land = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 20000, tint = [1, 0, 0] }]";
    let mut player = play(&white_wall(), &[red_land, CLOUDY]);
    apply_settings(
        &mut player,
        "clouds.coverage=1 clouds.height=1000 clouds.thickness=1000 clouds.density=4",
    );
    for (height, is_hidden) in [(900.0, false), (2500.0, true)] {
        let below = radiance_along(&mut player, DVec3::Y * height, Vec3::NEG_Y, 10.0);
        let is_white = below.z > 0.7 * below.x;
        assert_eq!(is_white, is_hidden, "{below}");
    }
    for (height, expected) in [(1300.0, 1.0), (2100.0, 0.0)] {
        let above = cloud_opacities(&mut player, DVec3::Y * height, Vec3::Y, 20.0);
        assert_eq!(hidden_fraction(&above), expected);
    }
}

#[test]
fn cirrus_and_contrails_have_their_altitude_and_scale_with_amount() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    for (key, [low_amount, high_amount], layer_height) in [
        ("cirrus", [0.6, 1.0], 8000.0),
        ("contrails", [2.0, 8.0], 10_000.0),
    ] {
        let mut mean_opacity = |amount: f32, eye_height: f64| {
            let settings = format!("clouds.coverage=0 clouds.cirrus=0 clouds.{key}={amount}");
            apply_settings(&mut player, &settings);
            let opacities = cloud_opacities(&mut player, DVec3::Y * eye_height, Vec3::Y, 120.0);
            opacities.iter().sum::<f32>() / SIDE as f32 / SIDE as f32
        };
        let thin = mean_opacity(low_amount, 5000.0);
        let thick = mean_opacity(high_amount, 5000.0);
        assert!(
            1e-4 < thin && 1.5 * thin < thick && thick < 0.6,
            "{key}: {thin} and {thick}"
        );
        let above_layer = mean_opacity(high_amount, layer_height + 10.0);
        assert!(above_layer.abs() < 1e-4);
    }
}

#[test]
fn rain_and_fog_are_not_visible_from_above_the_clouds() {
    let mut player = play(&Folder::default(), &[CLOUDY]);
    let mut from_above = |settings: &str| {
        apply_settings(
            &mut player,
            &format!("clouds.coverage=1 clouds.density=4 {settings}"),
        );
        let downwards = Vec3::new(0.0, -1.0, -1.0);
        screenshot_along(&mut player, DVec3::Y * 4000.0, downwards, 40.0).picture
    };
    let dry = from_above("fog.density=0");
    let wet = from_above("fog.density=0.01 fog.falloff=80 weather.rain=1");
    assert_eq!(count_differing(&dry, &wet, 2), 0);
}
