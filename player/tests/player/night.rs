//! The moon, the stars, the other lights of the night sky, and night vision.

use std::f32::consts::PI;
use std::ops::Range;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_math::color::luminance;
use cookhouse_player::Player;
use glam::{DVec3, Vec3};

use crate::assets::{square_model, white_wall};
use crate::picture::{assert_color, center_pixel, count_differing, total_light};
use crate::sky_scene::{CLEAR_SKY, EYE, FLOOR, lux_on_floor};
use crate::stage::{
    FRONT_CAMERA, MODEL, apply_settings, play, rays_along, render_scene, screenshot_along,
};

/// A viewer above the atmosphere.
const ORBIT: DVec3 = DVec3::new(0.0, 90_000.0, 0.0);

/// The moon's angular radius, in radians.
const MOON_RADIUS: f32 = 0.00465;

/// Plays a night over a white floor, with every light in the sky turned off.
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

/// Integrates the luminance over a square view from orbit.
fn lux_within(player: &mut Player, direction: Vec3, fov_degrees: f32) -> f32 {
    let rays = rays_along(player, ORBIT, direction, fov_degrees);
    rays.iter()
        .map(|ray| ray.solid_angle * luminance(ray.radiance))
        .sum()
}

#[test]
fn the_moons_lit_fraction_follows_its_phase_and_faces_the_sun() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "moon.brightness=1 moon.face_limit=0 exposure.ev100=10",
    );
    let phases = [
        "waxing_crescent",
        "first_quarter",
        "waxing_gibbous",
        "full",
        "waning_gibbous",
        "last_quarter",
        "waning_crescent",
    ];
    for (index, phase) in phases.into_iter().enumerate() {
        // Each phase is an eighth of a cycle later, and the moon is highest an eighth of a day
        // later.
        let eighths = (index + 1) as f32;
        let time = (0.5 + eighths / 8.0).fract();
        apply_settings(
            &mut player,
            &format!("moon.phase={phase} clock.time={time}"),
        );
        let celestial = player.outdoors().celestial;
        let rays = rays_along(&mut player, ORBIT, celestial.to_moon, 0.6);
        let brightest = rays.iter().map(|ray| ray.radiance.y).fold(0.0, f32::max);
        let lit: Vec<_> = rays
            .iter()
            .filter(|ray| ray.radiance.y > 0.015 * brightest)
            .collect();

        let lit_solid_angle: f32 = lit.iter().map(|ray| ray.solid_angle).sum();
        let lit_fraction = lit_solid_angle / (PI * MOON_RADIUS * MOON_RADIUS);
        let expected = (1.0 - (eighths * PI / 4.0).cos()) / 2.0;
        assert!(
            (lit_fraction - expected).abs() < 0.04,
            "{phase}: {lit_fraction}"
        );

        let sunward_offset: f32 = lit
            .iter()
            .map(|ray| (ray.direction - celestial.to_moon).dot(celestial.to_sun))
            .sum();
        assert!(sunward_offset > 0.0 || phase == "full", "{phase}");

        // The maria lie unevenly, so the disc's light only roughly matches the light on the scene.
        let lux: f32 = rays
            .iter()
            .map(|ray| ray.solid_angle * ray.radiance.y)
            .sum();
        assert!(
            (lux / celestial.moon_lux - 1.0).abs() < 0.25,
            "{phase}: {lux} for {}",
            celestial.moon_lux
        );
    }
}

#[test]
fn the_full_moon_has_no_limb_darkening() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "moon.brightness=1 moon.face_limit=0 exposure.ev100=10",
    );
    let to_moon = player.outdoors().celestial.to_moon;
    let rays = rays_along(&mut player, ORBIT, to_moon, 0.6);
    let mean_nits_in_ring = |radii: Range<f32>| {
        let nits: Vec<f32> = rays
            .iter()
            .filter(|ray| radii.contains(&(ray.direction.distance(to_moon) / MOON_RADIUS)))
            .map(|ray| ray.radiance.y)
            .collect();
        nits.iter().sum::<f32>() / nits.len() as f32
    };
    let inner = mean_nits_in_ring(0.0..0.85);
    let limb = mean_nits_in_ring(0.85..0.97);
    assert!(
        (0.85..1.3).contains(&(limb / inner)),
        "{limb} against {inner}"
    );
}

#[test]
fn stars_fade_in_at_twilight_and_scale_with_their_settings() {
    let mut player = darkness();
    // At the pole the sun sinks by a degree in about two and a half days, so the day of the year
    // selects the stage of twilight.
    apply_settings(&mut player, "clock.latitude=90 exposure.ev100=-4");
    // Measures the stars' light around the galactic pole, per unit of `stars.brightness`.
    let mut lux = |settings: &str| {
        apply_settings(&mut player, settings);
        let brightness = std::mem::take(&mut player.settings.stars.brightness);
        let galactic_pole = player.outdoors().celestial.galactic_from_world.transpose() * Vec3::Z;
        let without = lux_within(&mut player, galactic_pole, 30.0);
        player.settings.stars.brightness = brightness;
        (lux_within(&mut player, galactic_pole, 30.0) - without) / brightness
    };
    let night = lux("clock.day=270 stars.brightness=1");
    // The stars that the eye can see give about 1e-4 lux in a hemisphere, and this view covers a
    // twentieth of a hemisphere.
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
    // The stars in a disc around the pole have a brightness-weighted offset, which turns with them.
    let [midnight, later] = [0.0, 0.25].map(|time| {
        player.settings.clock.time = time;
        rays_along(&mut player, ORBIT, Vec3::Y, 20.0)
            .iter()
            .filter(|ray| ray.direction.y > 0.986)
            .map(|ray| ray.direction.with_y(0.0) * ray.radiance.y)
            .sum::<Vec3>()
    });
    // In a quarter of a day, the south (+Z) turns to the west (-X).
    let expected = Vec3::new(-midnight.z, 0.0, midnight.x);
    assert!(
        later.distance(expected) < 0.15 * midnight.length(),
        "{midnight} and {later}"
    );
}

#[test]
fn airglow_zodiacal_light_and_starlight_sum_to_about_a_millilux() {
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
    let to_world = player.outdoors().celestial.galactic_from_world.transpose();
    let [along, across] =
        [Vec3::Y, Vec3::Z].map(|axis| lux_within(&mut player, to_world * axis, 15.0));
    assert!(
        along > 1e-6 && along > 100.0 * across,
        "{along} and {across}"
    );
}

#[test]
fn shooting_stars_are_frequent_at_the_maximum_rate_and_absent_at_0() {
    let mut player = darkness();
    apply_settings(&mut player, "stars.brightness=1 stars.density=0");
    for (rate, expected) in [(0.0, 0..1), (240.0, 4..7)] {
        player.settings.stars.shooting = rate;
        let mut sightings = 0;
        for _ in 0..6 {
            player.advance(1.1).unwrap();
            if lux_within(&mut player, Vec3::Y, 130.0) > 1e-6 {
                sightings += 1;
            }
        }
        assert!(expected.contains(&sightings), "{sightings} at {rate}");
    }
}

#[test]
fn the_nebula_and_aurora_use_their_colours_and_light_the_ground() {
    let nebula = "nebula.intensity=5 nebula.outer_color=0,0,1 nebula.middle_color=0,0,1 nebula.core_color=0,0,1";
    let aurora = "aurora.intensity=0.1 aurora.base_color=1,0,0 aurora.top_color=1,0,0";
    for (settings, hue) in [(nebula, Vec3::Z), (aurora, Vec3::X)] {
        let mut player = darkness();
        apply_settings(&mut player, settings);
        let seen: Vec3 = rays_along(&mut player, EYE, Vec3::new(0.0, 1.0, -1.0), 80.0)
            .iter()
            .map(|ray| ray.radiance)
            .sum();
        assert_color(seen.normalize(), hue, 0.01);
        assert_color(lux_on_floor(&mut player).normalize(), hue, 0.02);
    }
}

#[test]
fn the_aurora_lies_towards_the_nearer_pole_and_obeys_its_height() {
    let mut player = darkness();
    apply_settings(
        &mut player,
        "aurora.intensity=0.1 aurora.base_color=0,1,0 aurora.top_color=1,0,0",
    );
    // Returns the mean direction of the curtain's red top, and of its green base.
    let mut mean_directions = |settings: &str| {
        apply_settings(&mut player, settings);
        let rays = rays_along(&mut player, EYE, Vec3::Y, 160.0);
        [0, 1].map(|channel| {
            let weighted = rays
                .iter()
                .map(|ray| ray.direction * ray.solid_angle * ray.radiance[channel]);
            weighted.sum::<Vec3>().normalize()
        })
    };
    let [top, base] = mean_directions("aurora.height=100");
    assert!(base.z < -0.7, "{base} is not in the north");
    assert!(base.y < top.y, "{base}, {top}");
    let [higher_top, _] = mean_directions("aurora.height=300");
    assert!(top.y + 0.1 < higher_top.y, "{top}, {higher_top}");
    let [_, southern_base] = mean_directions("clock.latitude=-35");
    assert!(southern_base.z > 0.7);
}

#[test]
fn the_purkinje_shift_applies_only_to_dim_pixels_in_dim_scenes() {
    let folder = square_model(matte([1.0, 0.0, 0.0]));
    // The lamp makes only the centre pixel bright. The sun makes the scene bright, but lights only
    // the wall's back.
    let lamp = "light = [{ kind = 'point', position = [0, 0, 0.001], intensity = 1e-4 }]";
    let sun = "light = [{ kind = 'directional', direction = [0, 0, 1], intensity = 1e4 }]";
    let tone = "player = { tone = { purkinje = 1, curve = 'linear' }, exposure.ev100 = -9 }";
    for (light, is_blue_shifted) in [("", true), (lamp, false), (sun, false)] {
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
        let [red, _, blue, _] = center_pixel(&shot);
        assert_eq!(blue > red, is_blue_shifted, "{light}: {red}, {blue}");
        assert_eq!(blue < 3, !is_blue_shifted, "{light}: {blue}");
    }
}

#[test]
fn auto_exposure_under_a_sky_ignores_interior_lights() {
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
fn auto_exposure_darkens_the_night_by_the_night_stops_setting() {
    let mut player = play(
        &Folder::default(),
        &[
            CLEAR_SKY,
            "player.tone = { purkinje = 0, curve = 'linear' }",
        ],
    );
    let mut brightness_in_stops = |settings: &str| {
        apply_settings(&mut player, settings);
        let shot = screenshot_along(&mut player, EYE, Vec3::new(0.0, 0.1, -1.0), 5.0);
        total_light(&shot.picture, 1).log2()
    };
    let day = brightness_in_stops("clock.time=0.5 exposure.night_stops=2 stars.brightness=0");
    let night = brightness_in_stops("clock.time=0");
    assert_near(day - night, 2.0, 0.25);
    let fully_adapted = brightness_in_stops("exposure.night_stops=0");
    assert!((day - fully_adapted).abs() < 0.2);
}
