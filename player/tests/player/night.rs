//! The moon, the stars and what else shines at night, and how the eye sees by them.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::color::luminance;
use glam::{DVec3, Vec3};

use crate::atmosphere::{CLEAR_SKY, EYE, FLOOR, lux_on_floor};
use crate::lighting::white_wall;
use crate::stage::{
    FRONT_CAMERA, MODEL, SIDE, apply_settings, assert_color, center_radiance, count_differing,
    folder_with_model, play, rays_along, render_scene, screenshot_along,
};

/// Above the air.
const ORBIT: DVec3 = DVec3::new(0.0, 90_000.0, 0.0);

/// A night in which nothing shines.
fn darkness() -> Player {
    let mut player = play(&white_wall(), &[FLOOR, CLEAR_SKY]);
    apply_settings(
        &mut player,
        "clock.time=0 moon.brightness=0 exposure.ev100=-9 stars.brightness=0 stars.twinkle=0",
    );
    apply_settings(
        &mut player,
        "stars.milky_way=0 stars.shooting=0 stars.airglow=0 stars.zodiacal=0 stars.starlight=0",
    );
    player
}

fn lux_within(player: &mut Player, along: Vec3, degrees: f32) -> f32 {
    rays_along(player, ORBIT, along, degrees)
        .iter()
        .map(|(_, angle, nits)| angle * luminance(*nits))
        .sum()
}

#[test]
fn the_moons_lit_share_follows_its_phase_angle_and_faces_the_sun() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "moon.brightness=1 moon.face_limit=0 exposure.ev100=10",
    );
    let phases = "waxing_crescent first_quarter waxing_gibbous full waning_gibbous last_quarter waning_crescent";
    for (eighths, phase) in (1..).map(|eighths| eighths as f32).zip(phases.split(' ')) {
        apply_settings(
            &mut player,
            &format!(
                "moon.phase={phase} clock.time={}",
                (0.5 + eighths / 8.0).fract()
            ),
        );
        let heavens = player.outdoors().heavens;
        let pixels = rays_along(&mut player, ORBIT, heavens.to_moon, 0.6);
        let brightest = pixels.iter().map(|own| own.2.y).fold(0.0, f32::max);
        let lit = || pixels.iter().filter(|own| own.2.y > 0.015 * brightest);
        let share = lit().map(|own| own.1).sum::<f32>() / (PI * 0.00465 * 0.00465);
        assert!(
            (share - (1.0 - (eighths * PI / 4.0).cos()) / 2.0).abs() < 0.04,
            "{phase}: {share}"
        );
        let sunwards: f32 = lit()
            .map(|own| (own.0 - heavens.to_moon).dot(heavens.to_sun))
            .sum();
        assert!(sunwards > 0.0 || phase == "full", "{phase}");
        // Its seas lie unevenly, so only about as much light comes from its face as it casts.
        let lux: f32 = pixels.iter().map(|own| own.1 * own.2.y).sum();
        assert!(
            (lux / heavens.moon_lux - 1.0).abs() < 0.25,
            "{phase}: {lux} for {}",
            heavens.moon_lux
        );
    }
}

#[test]
fn the_full_moon_is_as_bright_at_its_limb_as_within_unlike_a_matte_ball() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "moon.brightness=1 moon.face_limit=0 exposure.ev100=10",
    );
    let moon = player.outdoors().heavens.to_moon;
    let pixels = rays_along(&mut player, ORBIT, moon, 0.6);
    let [within, limb] = [0.0..0.85, 0.85..0.97].map(|ring| {
        let own = || {
            pixels
                .iter()
                .filter(|own| ring.contains(&(own.0.distance(moon) / 0.00465)))
        };
        own().map(|own| own.2.y).sum::<f32>() / own().count() as f32
    });
    assert!(
        (0.85..1.3).contains(&(limb / within)),
        "{limb} against {within}"
    );
}

#[test]
fn stars_come_out_through_civil_twilight_and_their_light_follows_their_settings() {
    let mut player = darkness();
    // At the pole, where the sun sinks by a degree in about two and a half days.
    apply_settings(&mut player, "clock.latitude=90 exposure.ev100=-4");
    let mut lux = |settings: &str| {
        apply_settings(&mut player, settings);
        let brightness = std::mem::take(&mut player.settings.stars.brightness);
        let up = player.outdoors().heavens.galactic_from_world.transpose() * Vec3::Z;
        let without = lux_within(&mut player, up, 30.0);
        player.settings.stars.brightness = brightness;
        (lux_within(&mut player, up, 30.0) - without) / brightness
    };
    let night = lux("clock.day=270 stars.brightness=1");
    // The stars that the eye can see give about 1e-4 lux in a hemisphere, and this is a twentieth of one.
    assert!((2e-6..2e-5).contains(&night), "{night}");
    assert_near(lux("stars.brightness=100") / night, 1.0, 0.02);
    assert!((0.35..0.65).contains(&(lux("clock.day=191") / night)));
    assert_eq!(lux("clock.day=180"), 0.0);
    assert!((1.4..2.8).contains(&(lux("clock.day=270 stars.density=2") / night)));
}

#[test]
fn the_stars_turn_about_the_pole_with_the_clock() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "clock.latitude=90 clock.day=270 stars.brightness=1",
    );
    let [first, later] = [0.0, 0.25].map(|time| {
        player.settings.clock.time = time;
        let pixels = rays_along(&mut player, ORBIT, Vec3::Y, 20.0)
            .into_iter()
            .filter(|own| own.0.y > 0.986);
        pixels
            .map(|(ray, _, nits)| ray.with_y(0.0) * nits.y)
            .sum::<Vec3>()
    });
    // What stands in the south goes to the west, which is -X.
    assert!(
        later.distance(Vec3::new(-first.z, 0.0, first.x)) < 0.15 * first.length(),
        "{first} and {later}"
    );
}

#[test]
fn each_glow_of_the_night_lights_the_ground_and_together_they_give_a_thousandth_of_a_lux() {
    let mut player = darkness();
    assert!(luminance(lux_on_floor(&mut player)) < 1e-6);
    let mut last = 0.0;
    for glow in ["airglow", "zodiacal", "starlight"] {
        apply_settings(&mut player, &format!("stars.{glow}=1"));
        let lux = luminance(lux_on_floor(&mut player));
        assert!(lux > last + 1e-4, "{glow}: {lux}");
        last = lux;
    }
    assert!((7e-4..1.5e-3).contains(&last), "{last}");
}

#[test]
fn the_milky_way_lies_in_the_galaxys_plane() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "stars.milky_way=1 clock.day=270 clock.latitude=90",
    );
    let to_world = player.outdoors().heavens.galactic_from_world.transpose();
    let [along, across] =
        [Vec3::Y, Vec3::Z].map(|axis| lux_within(&mut player, to_world * axis, 15.0));
    assert!(
        along > 1e-6 && along > 100.0 * across,
        "{along} and {across}"
    );
}

#[test]
fn a_shooting_star_shows_in_most_moments_at_the_highest_rate_and_in_none_at_0() {
    let mut player = darkness();
    apply_settings(&mut player, "stars.brightness=1 stars.density=0");
    for (rate, wanted) in [(0.0, 0..1), (240.0, 4..7)] {
        player.settings.stars.shooting = rate;
        let shows = |_: &u32| {
            player.advance(1.1).unwrap();
            lux_within(&mut player, Vec3::Y, 130.0) > 1e-6
        };
        assert!(wanted.contains(&(0..6).filter(shows).count()));
    }
}

#[test]
fn the_nebula_and_the_aurora_shine_in_their_own_colours_and_light_the_ground() {
    let nebula = "nebula.intensity=5 nebula.outer_color=0,0,1 nebula.middle_color=0,0,1 nebula.core_color=0,0,1";
    let aurora = "aurora.intensity=0.1 aurora.base_color=1,0,0 aurora.top_color=1,0,0";
    for (settings, hue) in [(nebula, Vec3::Z), (aurora, Vec3::X)] {
        let mut player = darkness();
        apply_settings(&mut player, settings);
        let seen: Vec3 = rays_along(&mut player, EYE, Vec3::new(0.0, 1.0, -1.0), 80.0)
            .iter()
            .map(|own| own.2)
            .sum();
        assert_color(seen.normalize(), hue, 0.01);
        assert_color(lux_on_floor(&mut player).normalize(), hue, 0.02);
    }
}

#[test]
fn the_aurora_hangs_towards_the_nearer_pole_and_its_top_rises_with_its_height() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "aurora.intensity=0.1 aurora.base_color=0,1,0 aurora.top_color=1,0,0",
    );
    let mut mean_rays = |settings: &str| {
        apply_settings(&mut player, settings);
        let pixels = rays_along(&mut player, EYE, Vec3::Y, 160.0);
        [0, 1].map(|channel| {
            pixels
                .iter()
                .map(|own| own.0 * own.1 * own.2[channel])
                .sum::<Vec3>()
                .normalize()
        })
    };
    let [top, hem] = mean_rays("aurora.height=100");
    let [higher, _] = mean_rays("aurora.height=300");
    assert!(
        hem.z < -0.7 && hem.y < top.y && top.y + 0.1 < higher.y,
        "{hem}, {top}, {higher}"
    );
    assert!(mean_rays("clock.latitude=-35")[1].z > 0.7);
}

#[test]
fn the_rods_take_over_only_where_both_the_pixel_and_the_scene_are_dim() {
    let folder = folder_with_model(&shapes::square(), &[matte([1.0, 0.0, 0.0])], &[]);
    // The lamp is far too near to count much for the meter, and the sun lights only the wall's back.
    let lamp = "light = [{ kind = 'point', position = [0, 0, 0.001], intensity = 1e-4 }]";
    let sun = "light = [{ kind = 'directional', direction = [0, 0, 1], intensity = 1e4 }]";
    for (light, is_shifted) in [("", true), (lamp, false), (sun, false)] {
        let tone = "player = { tone = { purkinje = 1, curve = 'linear' }, exposure.ev100 = -9 }";
        let shot = render_scene(
            &folder,
            &[
                FRONT_CAMERA,
                MODEL,
                light,
                "environment.intensity = 0.02",
                tone,
            ],
        );
        let [red, _, blue, _] = shot.picture[(SIDE * SIDE / 2) as usize];
        assert_eq!(
            (blue > red, blue < 3),
            (is_shifted, !is_shifted),
            "{light}: {}",
            center_radiance(&shot)
        );
    }
}

#[test]
fn under_a_sky_the_meter_ignores_the_light_of_interiors() {
    let room = "interior = [{ min = [5, 0, 5], max = [9, 3, 9], ambient = [50, 50, 50] }]
        light = [{ kind = 'point', position = [7, 2, 7], intensity = 100, scope = 'interior' }]";
    let [dark, lit] = ["", room].map(|room| {
        let mut player = play(
            &white_wall(),
            &[FLOOR, room, CLEAR_SKY, "player.clock.time = 0"],
        );
        screenshot_along(&mut player, EYE, Vec3::NEG_Z, 60.0).picture
    });
    assert_eq!(count_differing(&dark, &lit, 1), 0);
}

#[test]
fn left_to_the_meter_a_moonlit_picture_is_darker_than_a_sunlit_one_by_its_stops() {
    let mut player = play(
        &Folder::default(),
        &[
            CLEAR_SKY,
            "player.tone = { purkinje = 0, curve = 'linear' }",
        ],
    );
    let mut level = |settings: &str| {
        apply_settings(&mut player, settings);
        let shot = screenshot_along(&mut player, EYE, Vec3::new(0.0, 0.1, -1.0), 5.0);
        shot.picture
            .iter()
            .map(|pixel| (f32::from(pixel[1]) / 255.0).powf(2.2))
            .sum::<f32>()
            .log2()
    };
    let day = level("clock.time=0.5 exposure.night_stops=2 stars.brightness=0");
    assert_near(day - level("clock.time=0"), 2.0, 0.25);
    assert!((day - level("exposure.night_stops=0")).abs() < 0.2);
}
