//! The daytime sky, compared with a path tracer of the same air, and its light on the scene.
//!
//! `clock.time` is a fraction of the day: 0 is midnight and 0.5 is noon.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::glb::matte;
use cookhouse_math::color::luminance;
use cookhouse_player::Player;
use cookhouse_player::world::Daylight;
use glam::{DVec3, Vec3};

use crate::air_tracer::{SUN_LUX, attenuated_sunlight, direct_sunlight, inscattered_radiance};
use crate::assets::{cube_model, square_model, white_wall};
use crate::picture::{assert_color, center_pixel, total_light};
use crate::sky_scene::{CLEAR_SKY, EYE, FLOOR, lux_on_floor};
use crate::stage::{
    MODEL, aim_at_origin, apply_settings, next_frame, play, radiance_along, ran_pass, rays_along,
    screenshot_along,
};

#[test]
fn the_suns_disc_and_light_match_the_transmittance_integral() {
    let mut player = play(&Folder::default(), &[CLEAR_SKY]);
    for (time, haze) in [(0.5, 0.03), (0.7, 0.3), (0.74, 0.03)] {
        let settings =
            format!("clock.time={time} sky.haze={haze} sky.sun_limit=0 exposure.ev100=20");
        apply_settings(&mut player, &settings);
        let to_sun = player.outdoors().celestial.to_sun;
        let expected = direct_sunlight(haze, to_sun);

        let disc = rays_along(&mut player, EYE, to_sun, 0.6);
        let disc_lux = disc.iter().map(|ray| ray.solid_angle * ray.radiance).sum();
        assert_color(disc_lux, expected, 0.02);
        let daylight = Daylight::new(&player.outdoors(), &player.settings, EYE.y);
        assert_color(daylight.direct, expected, 0.005);
    }
}

#[test]
fn sky_radiance_is_close_to_a_multiple_scattering_path_tracer() {
    let mut player = play(&Folder::default(), &[CLEAR_SKY]);
    // The renderer takes multiple scattering to be isotropic, which is least true in thick haze and
    // under a low sun.
    for (time, haze, tolerance) in [(0.5, 0.03, 0.07), (0.65, 0.15, 0.18), (0.735, 0.03, 0.14)] {
        apply_settings(&mut player, &format!("clock.time={time} sky.haze={haze}"));
        for direction in [
            [0.1, 1.0, -0.2],
            [-1.0, 0.3, 0.5],
            [1.0, 0.4, 0.0],
            [0.0, 0.06, -1.0],
        ] {
            let direction = Vec3::from(direction).normalize();
            let to_sun = player.outdoors().celestial.to_sun;
            let expected = inscattered_radiance(haze, direction, f64::MAX, to_sun);
            let radiance = radiance_along(&mut player, EYE, direction, 10.0);
            assert_color(radiance, expected, tolerance);
        }
    }
}

#[test]
fn aerial_perspective_attenuates_and_inscatters_on_a_distant_wall() {
    let wall = "model = [{ source = 'model.glb', position = [0, 0, -9000], scale = 4000 }]";
    let kilometres = 9.0;
    let haze = 0.03;
    let direction = Vec3::new(0.0, 0.05, -1.0).normalize();

    // A black wall shows only the light that the air scatters in.
    let mut black = play(&square_model(matte([0.0; 3])), &[wall, CLEAR_SKY]);
    let inscattered = radiance_along(&mut black, EYE, direction, 10.0);
    let to_sun = black.outdoors().celestial.to_sun;
    let expected = inscattered_radiance(haze, direction, kilometres, to_sun);
    assert_color(inscattered, expected, 0.12);

    // A white wall adds its radiance times the transmittance.
    let mut white = play(&white_wall(), &[wall, CLEAR_SKY]);
    let through_air = radiance_along(&mut white, EYE, direction, 10.0);
    apply_settings(&mut white, "sky.aerial=0");
    let without_air = radiance_along(&mut white, EYE, direction, 10.0);
    let transmittance = luminance(attenuated_sunlight(haze, direction, kilometres)) / SUN_LUX;
    assert_color(through_air - inscattered, without_air * transmittance, 0.02);
}

#[test]
fn clear_noon_gives_100_000_lux_and_a_full_moon_a_quarter_lux() {
    let mut player = play(&white_wall(), &[FLOOR, CLEAR_SKY]);
    for (time, expected) in [(0.5, 100_000.0), (0.0, 0.25)] {
        player.settings.clock.time = time;
        let lux = luminance(lux_on_floor(&mut player));
        assert!((lux / expected - 1.0).abs() < 0.08, "{lux} lux at {time}");
    }
}

#[test]
fn ground_illuminance_is_sunlight_plus_the_integral_of_the_sky() {
    // The sun's disc is dimmed to nothing, so that the integral over the sky leaves it out.
    let mut player = play(
        &white_wall(),
        &[FLOOR, CLEAR_SKY, "player.sky.sun_limit = 0.001"],
    );
    for change in [
        "clock.time=0.72",
        "clock.time=0.76 moon.brightness=0",
        "sky.model=skybox",
    ] {
        apply_settings(&mut player, change);
        // Five faces of a cube map cover the upper hemisphere.
        let mut sky_lux = Vec3::ZERO;
        for face in [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            for ray in rays_along(&mut player, EYE, face, 90.0) {
                sky_lux += ray.radiance * ray.solid_angle * ray.direction.y.max(0.0);
            }
        }
        let daylight = Daylight::new(&player.outdoors(), &player.settings, EYE.y);
        let sun_lux = daylight.direct * daylight.to_light.y.max(0.0);
        assert_color(lux_on_floor(&mut player), sky_lux + sun_lux, 0.03);
    }
}

#[test]
fn the_skybox_blends_two_colours_and_skips_aerial_perspective() {
    let mut player = play(&Folder::default(), &[CLEAR_SKY]);
    apply_settings(
        &mut player,
        "sky.model=skybox sky.zenith=0,0,1 sky.horizon=1,0,0 clock.time=0.5",
    );
    let zenith = radiance_along(&mut player, EYE, Vec3::new(0.0, 1.0, -0.01), 1.0);
    assert_color(zenith.normalize(), Vec3::Z, 0.03);
    let horizon = radiance_along(&mut player, EYE, Vec3::new(0.0, 0.001, -1.0), 1.0);
    assert_color(horizon.normalize(), Vec3::X, 0.03);
    assert!(!ran_pass(&player, "aerial"));
}

#[test]
fn a_sky_bake_appears_only_when_complete_and_fades_in_linearly() {
    // The ceiling is lit only by the ground in the baked environment.
    let ceiling = "model = [{ source = 'model.glb', rotation = [90, 0, 0], scale = 20 }]";
    let mut player = play(
        &white_wall(),
        &[ceiling, CLEAR_SKY, "player.tone.curve = 'linear'"],
    );
    aim_at_origin(&mut player, DVec3::NEG_Y);
    let next_brightness = |player: &mut Player| {
        let picture = next_frame(player);
        total_light(&picture, 1) / picture.len() as f32
    };
    for frames in [1, 8] {
        let settings = format!("sky.bake_frames={frames} sky.ground=0.1,0.1,0.1 exposure.ev100=14");
        apply_settings(&mut player, &settings);
        // A screenshot waits for the bake to finish. Its picture is not needed.
        player.screenshot([8; 2]).unwrap();
        let before = next_brightness(&mut player);
        apply_settings(&mut player, "sky.ground=0.5,0.5,0.5");
        let during: Vec<f32> = (0..2 * frames + 2)
            .map(|_| next_brightness(&mut player))
            .collect();
        player.screenshot([8; 2]).unwrap();
        let after = next_brightness(&mut player);
        assert!(after > 3.0 * before);
        assert!(!ran_pass(&player, "sky bake"));

        // The bake takes `frames` frames, and the fade takes as many again.
        for (frame, brightness) in (1..).zip(&during) {
            let expected = ((frame + 1 - frames) as f32 / frames as f32).clamp(0.0, 1.0);
            let faded_fraction = (brightness - before) / (after - before);
            assert!((faded_fraction - expected).abs() < 0.02, "{during:?}");
        }
    }
}

#[test]
fn dark_shadows_in_daylight_get_no_purkinje_shift() {
    let folder = cube_model(matte([0.2, 0.01, 0.01]));
    let room = "interior = [{ min = [-9, -9, -9], max = [9, 9, 9], ambient = [0.5, 0.5, 0.5] }]";
    let mut player = play(
        &folder,
        &[MODEL, room, CLEAR_SKY, "player.exposure.ev100 = -3"],
    );
    // The cube's north face gets no sun, and is as dim as it would be in moonlight.
    let mut north_face = |settings: &str| {
        apply_settings(&mut player, settings);
        center_pixel(&screenshot_along(
            &mut player,
            DVec3::NEG_Z * 3.0,
            Vec3::Z,
            10.0,
        ))
    };
    let with_purkinje = north_face("tone.purkinje=1");
    let [red, _, blue, _] = with_purkinje;
    assert!(red / 3 > blue, "{with_purkinje:?}");
    assert_eq!(with_purkinje, north_face("tone.purkinje=0"));
}
