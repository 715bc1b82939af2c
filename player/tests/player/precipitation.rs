//! Rain, snow and lightning in the picture.

use cookhouse_fixtures::glb::{glb, matte, with_extensions};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec3};
use serde_json::json;

use crate::assets::{alpha_blended, cube_model, white_wall};
use crate::picture::{assert_color, samples};
use crate::sky_scene::{EYE, FLOOR, lux_on_floor};
use crate::stage::{SIDE, apply_settings, play, radiance_along, rays_along, square_screenshot};

const LIGHT: &str = "environment.intensity = 1";

/// This camera sees from -4 to 4 in X and Y.
const CAMERA: &str = "camera = [{ position = [0, 0, 5], height = 8 }]";
const WALL: &str = "{ source = 'model.glb', position = [0, 0, -4], scale = [30, 30, 1] }";

/// Returns the drops' mean radiance in the top left, top right, bottom left and bottom right
/// quarters.
fn quarters(player: &mut Player) -> [f32; 4] {
    let mut means = [0.0; 4];
    for (point, radiance) in samples(&square_screenshot(player)) {
        // Leaving a margin between the quarters makes each 28 pixels wide.
        if point.x.abs().min(point.y.abs()) > 0.15 {
            let quarter = usize::from(point.x > 0.0) + 2 * usize::from(point.y < 0.0);
            means[quarter] += radiance.y / 28.0 / 28.0;
        }
    }
    means
}

/// Plays a black wall in still air, against which only drops show. `others` are further model
/// entries.
fn black_backdrop(others: &str, scene: &str) -> Player {
    let folder = cube_model(matte([0.0; 3]));
    play(
        &folder,
        &[
            CAMERA,
            LIGHT,
            &format!("model = [{WALL}, {others}]"),
            scene,
            "player.wind.speed = 0",
        ],
    )
}

#[test]
fn rain_and_snow_stop_at_roofs_and_stay_out_of_interiors() {
    let roof = "{ source = 'model.glb', position = [-10, 0, 0], scale = [10, 0.1, 20] }";
    let room = "interior = [{ min = [0, -9, -20], max = [20, 0, 20], ambient = [1, 1, 1] }]";
    for kind in ["rain", "snow"] {
        for (others, scene, dry_quarter) in [(roof, "", 2), ("", room, 3)] {
            let mut player = black_backdrop(others, scene);
            apply_settings(&mut player, &format!("weather.{kind}=1"));
            for _ in 0..3 {
                let seen = quarters(&mut player);
                assert!(
                    (0..4).all(|index| (seen[index] == 0.0) == (index == dry_quarter)),
                    "{kind}: {seen:?}"
                );
                player.advance(0.25).unwrap();
            }
        }
    }
}

#[test]
fn glass_and_shadowless_roofs_stop_rain_but_a_sky_dome_does_not() {
    let black = || matte([0.0; 3]);
    let pane = with_extensions(
        black(),
        json!({ "transmission": { "transmissionFactor": 1 } }),
    );
    // The roof is a square, which a rotation of -90 degrees turns to face upwards.
    for (material, keys, shelters) in [
        (pane, "rotation = [-90, 0, 0]", true),
        (alpha_blended(black(), 0.2), "rotation = [-90, 0, 0]", true),
        (
            black(),
            "rotation = [-90, 0, 0], cast_shadows = false",
            true,
        ),
        (black(), "rotation = [90, 0, 0]", true),
        (
            black(),
            "rotation = [90, 0, 0], cast_shadows = false",
            false,
        ),
    ] {
        let folder = cube_model(black());
        folder.write("roof.glb", glb(&shapes::square(), &[material], &[]));
        let models = format!(
            "model = [{WALL}, {{ source = 'roof.glb', position = [0, 20, 0], scale = 40, {keys} }}]"
        );
        let mut player = play(&folder, &[CAMERA, LIGHT, &models]);
        apply_settings(&mut player, "weather.rain=1 wind.speed=0");
        let is_dry = quarters(&mut player).map(|nits| nits == 0.0);
        assert_eq!(is_dry, [shelters; 4], "{keys}");
    }
}

#[test]
fn snow_falls_again_as_soon_as_a_roof_is_moved_away() {
    let mut player = black_backdrop(
        "{ name = 'roof', source = 'model.glb', position = [0, 9, 0], scale = [30, 0.1, 30] }",
        "",
    );
    apply_settings(&mut player, "weather.snow=1");
    assert_eq!(quarters(&mut player), [0.0; 4]);
    let roof = player.world().find("roof").unwrap();
    player
        .world_mut()
        .set_transform(roof, Transform::at(DVec3::X * 50.0));
    assert!(quarters(&mut player).iter().all(|&nits| nits > 0.0));
}

#[test]
fn drop_count_scales_with_intensity_and_limit_at_any_viewpoint() {
    let mut player = black_backdrop("", "");
    let mut total_light_with = |settings: &str| {
        apply_settings(&mut player, settings);
        quarters(&mut player).iter().sum::<f32>()
    };
    let full = total_light_with("weather.rain=1 weather.max_drops=80000");
    assert_near(total_light_with("weather.rain=0.5") / full, 0.5, 0.1);
    assert_near(
        total_light_with("weather.rain=1 weather.max_drops=20000") / full,
        0.25,
        0.15,
    );
    assert_eq!(total_light_with("weather.rain=0"), 0.0);

    apply_settings(&mut player, "weather.snow=1 weather.max_flakes=100000");
    let mut snow_seen_from = |x: f64| {
        let rays = rays_along(&mut player, DVec3::new(x, -x, 5.0), Vec3::NEG_Z, 40.0);
        rays.iter().map(|ray| ray.radiance.y).sum::<f32>()
    };
    let at_start = snow_seen_from(0.0);
    for x in [13.0, 25.0] {
        let ratio = snow_seen_from(x) / at_start;
        assert!((ratio - 1.0).abs() < 0.25, "{ratio} at {x}");
    }
}

#[test]
fn rain_falls_at_its_terminal_speed_and_goes_with_the_wind() {
    let mut player = black_backdrop("", "");
    apply_settings(
        &mut player,
        "weather.rain=1 weather.max_drops=1500 wind.speed=8",
    );
    player.advance(0.0).unwrap();
    let first = square_screenshot(&mut player).radiance;
    player.advance(0.125).unwrap();
    let later = square_screenshot(&mut player).radiance;

    // The shift with the highest cross-correlation is how far the drops have moved.
    let correlation = |shift: u32| -> f32 {
        first
            .iter()
            .zip(&later[shift as usize..])
            .map(|(a, b)| a[1] * b[1])
            .sum()
    };
    let shift = (0..20 * SIDE)
        .max_by(|&a, &b| correlation(a).total_cmp(&correlation(b)))
        .unwrap();
    // A pixel is an eighth of a metre and the step is an eighth of a second, so these are in m/s.
    let sideways_speed = shift % SIDE;
    let fall_speed = shift / SIDE;
    // Near the ground the wind is half as strong.
    assert_eq!(sideways_speed, 4);
    assert!((7..=9).contains(&fall_speed), "{fall_speed}");
}

#[test]
fn wetness_and_snow_cover_affect_only_exposed_ground() {
    let folder = cube_model(matte([0.3; 3]));
    let models = "model = [{ source = 'model.glb', position = [0, -1, 0], scale = [20, 1, 20] },
        { source = 'model.glb', position = [10, 5, 0], scale = [3, 1, 3] }]";
    let mut player = play(&folder, &[models, LIGHT]);
    for path in ["deferred", "forward"] {
        let mut seen = |settings: &str| {
            apply_settings(&mut player, &format!("render.path={path} {settings}"));
            // The views are of open ground, of the ground under the roof, and of the roof's side.
            let views = [
                (EYE, Vec3::NEG_Y),
                (EYE.with_x(10.0), Vec3::NEG_Y),
                (EYE.with_y(5.0), Vec3::X),
            ];
            views.map(|(eye, direction)| radiance_along(&mut player, eye, direction, 10.0))
        };
        let [open, covered, _] = seen("weather.wetness=1 weather.snow_cover=0");
        // Internal reflection in the film of water darkens an albedo a to 0.5 a / (1 - 0.45 a).
        assert_color(open, [0.3 * 0.5 / (1.0 - 0.45 * 0.3); 3], 0.02);
        assert_color(covered, [0.3; 3], 0.02);
        let [open, covered, wall] = seen("weather.wetness=0 weather.snow_cover=1");
        assert_color(open, [0.86, 0.88, 0.91], 0.02);
        for without_snow in [covered, wall] {
            assert_color(without_snow, [0.3; 3], 0.02);
        }
    }
}

#[test]
fn a_distant_roof_keeps_snow_off_the_ground_beneath_it() {
    let folder = cube_model(matte([0.3; 3]));
    let models = "model = [{ source = 'model.glb', position = [0, -1, 0], scale = [99, 1, 99] },
        { source = 'model.glb', position = [0, 20, 0], scale = [20, 1, 20] }]";
    let mut player = play(&folder, &[models, LIGHT]);
    apply_settings(&mut player, "weather.snow_cover=1");
    for distance in [150.0, 600.0, 2000.0] {
        let eye = DVec3::new(0.0, 0.2 * distance, distance);
        let mut seen_at = |x: f64| {
            let direction = (DVec3::X * x - eye).normalize().as_vec3();
            radiance_along(&mut player, eye, direction, 0.1)
        };
        assert_color(seen_at(0.0), [0.3; 3], 0.02);
        assert_color(seen_at(60.0), [0.86, 0.88, 0.91], 0.02);
    }
}

#[test]
fn lightning_lights_the_ground_and_is_drawn_at_the_strike_position() {
    let mut player = play(&white_wall(), &[FLOOR, "player.sky.model = 'atmosphere'"]);
    apply_settings(
        &mut player,
        "weather.kind=storm clock.time=0 weather.rain=0 fog.density=0 weather.lightning=20",
    );
    let dark = lux_on_floor(&mut player).y;
    let first_flash = (0..2000).find_map(|_| {
        player.advance(0.05).unwrap();
        player.outdoors().flash
    });
    let (strike, _) = first_flash.expect("lightning strikes within 100 s");
    assert!(lux_on_floor(&mut player).y > 2.0 * dark);

    let to_bolt = Vec3::new(strike.offset.x, 250.0, strike.offset.y).normalize();
    let rays = rays_along(&mut player, EYE, to_bolt, 60.0);
    let brightest = rays
        .iter()
        .max_by(|a, b| a.radiance.y.total_cmp(&b.radiance.y))
        .unwrap();
    let sideways_error = brightest.direction.cross(to_bolt).y * strike.offset.length();
    assert!(sideways_error.abs() < 300.0, "{sideways_error} m");

    apply_settings(&mut player, "weather.lightning=0");
    player.advance(1.0).unwrap();
    assert_near(lux_on_floor(&mut player).y / dark, 1.0, 0.1);
}

#[test]
fn sky_and_weather_passes_do_not_run_when_unused() {
    let mut player = play(&Folder::default(), &[LIGHT]);
    square_screenshot(&mut player);
    let weather_words = [
        "sky", "cloud", "air", "aerial", "fog", "drop", "particle", "shelter", "shadows",
    ];
    for pass in player.stats().passes {
        assert!(
            !weather_words.iter().any(|word| pass.contains(word)),
            "{pass}"
        );
    }
}
