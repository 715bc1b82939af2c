//! The optics of the sea: reflection, refraction, absorption, scattering and caustics.

use std::f32::consts::PI;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::glb::{matte, with_extensions};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_math::color::luminance;
use cookhouse_player::Player;
use cookhouse_player::world::Daylight;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use serde_json::json;

use crate::assets::{cube_model, square_model, unit_emitter};
use crate::picture::assert_color;
use crate::sea_scene::{ABSORPTION, WATER_IOR, calm_sea, fresnel};
use crate::stage::{
    apply_settings, look_down, radiance_along, ran_pass, rays_along, screenshot_along,
};
use crate::statistics::{mean, standard_deviation};

/// The default colour of deep water, which is the fraction of the light that it scatters back.
const WATER_COLOR: Vec3 = Vec3::new(0.003, 0.02, 0.038);
/// A scene line for a sun of 10 lux straight overhead.
const SUN: &str = "light = [{ kind = 'directional', direction = [0, -1, 0], intensity = 10 }]";
const EYE: DVec3 = DVec3::new(0.0, 2.0, 0.0);

/// Returns a scene line that lays the square `model.glb` flat, `depth` metres under the surface.
fn sea_bed(depth: f32, scale: &str) -> String {
    format!(
        "model = [{{ source = 'model.glb', rotation = [-90, 0, 0], position = [0, -{depth}, 0], scale = {scale} }}]"
    )
}

/// Returns a folder with a square that emits 1 nit and reflects nothing.
fn emissive_square() -> Folder {
    square_model(unit_emitter())
}

#[test]
fn water_absorption_follows_beer_lambert_from_above_and_below() {
    let mut player = calm_sea(&emissive_square(), &[&sea_bed(3.0, "500")]);
    let downwards = Vec3::new(0.0, -1.0, -0.8);
    for path in [
        "render.path=deferred",
        "render.path=forward",
        "render.antialiasing=msaa",
    ] {
        apply_settings(&mut player, path);
        // From above, a ray is refracted and then crosses a depth of 3 m.
        for ray in rays_along(&mut player, EYE, downwards, 50.0) {
            let refracted_cosine =
                (1.0 - ray.direction.xz().length_squared() / (WATER_IOR * WATER_IOR)).sqrt();
            let transmittance = (-ABSORPTION * 3.0 / refracted_cosine).exp();
            let expected = transmittance * (1.0 - fresnel(-ray.direction.y));
            assert_color(ray.radiance, expected, 0.015);
        }
        // From 1 m under water, a ray goes straight through a depth of 2 m.
        for ray in rays_along(&mut player, DVec3::NEG_Y, downwards, 50.0) {
            assert_color(
                ray.radiance,
                (ABSORPTION * 2.0 / ray.direction.y).exp(),
                0.005,
            );
        }
    }
}

#[test]
fn the_sea_bed_is_refracted_by_snells_law() {
    // A white stripe lies on a black sea bed at Z = -3.
    let stripe = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], position = [0, -1, 0], scale = 50, tint = [0, 0, 0] },
        { source = 'model.glb', rotation = [-90, 0, 0], position = [0, -0.99, -3], scale = [50, 0.1, 1] }]";
    let folder = square_model(with_extensions(matte([1.0; 3]), json!({ "unlit": {} })));
    let rays = rays_along(
        &mut calm_sea(&folder, &[stripe]),
        EYE,
        Vec3::new(0.0, -1.0, -1.0),
        50.0,
    );
    // Follows a ray through 2 m of air and 0.99 m of water, and returns the Z at which it lands.
    let z_on_sea_bed = |direction: Vec3| {
        let through_air = direction.z * 2.0 / -direction.y;
        let refracted = direction.xz() / WATER_IOR;
        let through_water = refracted.y * 0.99 / (1.0 - refracted.length_squared()).sqrt();
        f64::from(through_air + through_water)
    };
    let brightest = rays.iter().map(|ray| ray.radiance.z).fold(0.0, f32::max);
    let stripe_hits: Vec<f64> = rays
        .iter()
        .filter(|ray| ray.radiance.z > brightest / 2.0)
        .map(|ray| z_on_sea_bed(ray.direction))
        .collect();
    assert_near(mean(&stripe_hits), -3.0, 0.015);
}

#[test]
fn from_below_the_sky_is_within_snells_window() {
    let mut player = calm_sea(&Folder::default(), &["environment.intensity = 1"]);
    apply_settings(&mut player, "ocean.color=0,0,0");
    for ray in rays_along(&mut player, DVec3::NEG_Y, Vec3::Y, 110.0) {
        // Above 1, the ray is totally internally reflected.
        let sine_in_air = ray.direction.xz().length() * WATER_IOR;
        if (sine_in_air - 1.0).abs() > 0.08 {
            let transmitted = if sine_in_air < 1.0 {
                1.0 - fresnel((1.0 - sine_in_air * sine_in_air).sqrt())
            } else {
                0.0
            };
            let expected = (-ABSORPTION / ray.direction.y).exp() * transmitted;
            assert_color(ray.radiance, expected, 0.02);
        }
    }
}

/// Returns the lux that light the water in each pixel of a view from 1 km up. It compares black
/// water with grey water, which removes the reflection.
fn lux_in_water(player: &mut Player, settings: &str, fov_degrees: f32) -> Vec<f64> {
    let [black, grey] = ["0,0,0", "0.5,0.5,0.5"].map(|color| {
        apply_settings(player, &format!("{settings} ocean.color={color}"));
        rays_along(player, DVec3::Y * 1000.0, Vec3::NEG_Y, fov_degrees)
    });
    black
        .iter()
        .zip(grey)
        .map(|(black, grey)| f64::from(luminance(grey.radiance - black.radiance) * PI / 0.5))
        .collect()
}

#[test]
fn deep_water_is_lit_by_the_brightest_light_and_shadowed_by_clouds() {
    let lights = "light = [{ kind = 'directional', direction = [1, -1, 0], intensity = 2, color = [1, 0, 0] },
        { kind = 'directional', direction = [0, -0.6, 0.8], intensity = 50 }]";
    let mut player = calm_sea(&Folder::default(), &[lights]);
    let lux_entering = 50.0 * 0.6 * (1.0 - fresnel(0.6));
    let expected = WATER_COLOR * lux_entering * (1.0 - fresnel(1.0)) / PI;
    assert_color(
        radiance_along(&mut player, EYE, Vec3::NEG_Y, 5.0),
        expected,
        0.01,
    );

    let mut player = calm_sea(&Folder::default(), &["player.sky.model = 'atmosphere'"]);
    for settings in [
        "clouds.mode=none sky.aerial=0 clock.time=0.45",
        "clock.time=0.03 moon.phase=full",
    ] {
        let lux = mean(&lux_in_water(&mut player, settings, 5.0));
        let light = Daylight::new(&player.outdoors(), &player.settings, 1000.0);
        assert_near(
            lux,
            luminance(light.direct * light.to_light.y + light.diffuse),
            0.1,
        );
    }

    // Cloud shadows make the light uneven.
    let [with_shadows, without_shadows] = ["true", "false"].map(|shadows| {
        let settings = format!(
            "clock.time=0.5 clouds.mode=volume clouds.coverage=0.4 clouds.shadows={shadows}"
        );
        let lux = lux_in_water(&mut player, &settings, 110.0);
        standard_deviation(&lux) / mean(&lux)
    });
    assert!(with_shadows > 0.25, "{with_shadows}");
    assert!(without_shadows < 0.02, "{without_shadows}");
}

/// Returns the nits of the [`SUN`]'s glitter along a view direction. Cox and Munk found the sea's
/// slopes to be Gaussian, with variances along and across the wind that grow with its speed.
fn cox_munk_glitter(direction: Vec3, wind_speed: f32, wind_degrees: f32) -> f32 {
    let variances = Vec2::new(0.00316 * wind_speed, 0.003 + 0.00192 * wind_speed);
    let downwind = Vec2::from_angle(wind_degrees.to_radians());
    // This is the normal of the facets that mirror the sun into the view.
    let normal = (Vec3::Y - direction).normalize();
    let slope = Vec2::new(normal.xz().dot(downwind), normal.xz().perp_dot(downwind)) / normal.y;
    let exponent = -0.5 * (slope * slope / variances).element_sum();
    let density = exponent.exp() / (2.0 * PI * variances.element_product().sqrt());
    10.0 * fresnel(normal.y) * density / (4.0 * -direction.y * normal.y.powi(4))
}

#[test]
fn sun_glitter_matches_the_cox_munk_slope_distribution() {
    let mut player = calm_sea(&Folder::default(), &[SUN]);
    for (wind, degrees) in [(6.0, 0.0f32), (13.0, 60.0)] {
        apply_settings(
            &mut player,
            &format!("ocean.color=0,0,0 wind_sea.speed={wind} wind_sea.direction={degrees}"),
        );
        let glitter_nits = |direction| cox_munk_glitter(direction, wind, degrees);
        let peak = glitter_nits(Vec3::NEG_Y);
        for ray in rays_along(&mut player, DVec3::Y * 2e4, Vec3::NEG_Y, 70.0) {
            let expected = glitter_nits(ray.direction);
            assert!(
                (ray.radiance.x - expected).abs() < 0.05 * peak,
                "{} for {expected}",
                ray.radiance
            );
        }
    }
}

#[test]
fn caustics_focus_light_on_the_sea_bed_and_conserve_energy() {
    let folder = square_model(matte([0.5; 3]));
    let mut player = calm_sea(&folder, &[&sea_bed(4.0, "500"), SUN]);
    // Returns the mean and the standard deviation of the sea bed's red radiance, from 1 m above it.
    let mut sea_bed_statistics = |settings: &str| {
        apply_settings(
            &mut player,
            &format!("ocean.color=0,0,0 ocean.absorption=0.1,0,0 {settings}"),
        );
        look_down(&mut player, DVec3::Y * -3.0, 20.0);
        let shot = player.screenshot([256; 2]).unwrap();
        let reds: Vec<f64> = shot
            .radiance
            .iter()
            .map(|texel| f64::from(texel[0]))
            .collect();
        (mean(&reds), standard_deviation(&reds))
    };
    // The light goes 4 m down and 1 m back up.
    let (calm_mean, calm_deviation) = sea_bed_statistics("");
    // Internal reflection in water darkens an albedo a to 0.5 a / (1 - 0.45 a).
    let wet_albedo = 0.5 * 0.5 / (1.0 - 0.45 * 0.5);
    let expected = wet_albedo * 10.0 / PI * (1.0 - fresnel(1.0)) * (-0.1f32 * 5.0).exp();
    assert_near(calm_mean, expected, 0.02);
    assert!(calm_deviation < 1e-3, "{calm_deviation}");

    let (rippled_mean, rippled_deviation) = sea_bed_statistics("wind_sea.speed=4");
    assert_near(rippled_mean, calm_mean, 0.03);
    assert!(
        rippled_deviation > 0.3 * calm_mean,
        "{rippled_deviation} of {calm_mean}"
    );

    let (_, deviation) = sea_bed_statistics("ocean.caustics=0");
    assert!(deviation < 1e-3, "{deviation}");
}

#[test]
fn underwater_inscattering_follows_depth_shadows_and_point_lights() {
    let roof = "model = [{ source = 'model.glb', position = [0, 3, 0], scale = [60, 0.1, 60] }]";
    let folder = cube_model(matte([0.0; 3]));
    let mut player = calm_sea(&folder, &[roof, SUN]);
    let glow =
        |player: &mut Player, depth: f64| radiance_along(player, DVec3::Y * -depth, Vec3::X, 2.0);
    // Nothing changes along a level ray, so the glow falls with depth just as the light does.
    let [upper, lower] = [4.0, 9.0].map(|depth| glow(&mut player, depth));
    assert_color(lower / upper, (-ABSORPTION * 5.0).exp(), 0.02);
    assert_color(
        upper,
        WATER_COLOR * 2.2 * 10.0 / PI * (-ABSORPTION * 4.0).exp(),
        0.15,
    );
    assert!(ran_pass(&player, "water"));
    // With shadows on, the roof keeps the sun out of the water.
    apply_settings(&mut player, "shadow.enabled=true shadow.resolution=256");
    assert!(glow(&mut player, 4.0).z < 0.05 * upper.z);
    screenshot_along(&mut player, EYE, Vec3::X, 2.0);
    assert!(!ran_pass(&player, "water"));

    let mut player = calm_sea(
        &folder,
        &["light = [{ kind = 'point', position = [5, -9, 1], intensity = 100 }]"],
    );
    let [near, far] = [9.0, 14.0].map(|depth| glow(&mut player, depth).z);
    assert!(near > 8.0 * far && far > 0.0, "{near} {far}");
}

#[test]
fn the_waterline_splits_the_view_and_interiors_exclude_water() {
    let mut player = calm_sea(&Folder::default(), &["environment.intensity = 1"]);
    apply_settings(&mut player, "ocean.color=0,0,0");
    for ray in rays_along(&mut player, DVec3::ZERO, Vec3::X, 60.0) {
        // The lower half must be black. If it were water seen from above, it would mirror the sky.
        let near_waterline = ray.direction.y.abs() < 0.15;
        let expected = if ray.direction.y > 0.0 { 1.0 } else { 0.0 };
        assert!(
            near_waterline || (ray.radiance.z - expected).abs() < 0.005,
            "{} {}",
            ray.direction,
            ray.radiance
        );
    }
    let hull = "interior = [{ min = [-9, -4, -9], max = [9, 1, 9], ambient = [0, 0, 0] }]";
    let mut player = calm_sea(&emissive_square(), &[&sea_bed(3.0, "8"), hull]);
    for eye in [EYE, DVec3::NEG_Y] {
        assert_color(
            radiance_along(&mut player, eye, Vec3::NEG_Y, 20.0),
            Vec3::ONE,
            0.002,
        );
    }
}

#[test]
fn the_sea_outside_an_interior_absorbs_and_scatters_from_the_window_on() {
    // The two rooms end 4 m below the surface, which is 5 m above the sea bed.
    let rooms = "interior = [{ min = [-9, -2, -9], max = [9, 1, 9] }, { min = [-9, -4, -9], max = [9, -2, 9] }]";
    let mut player = calm_sea(&emissive_square(), &[&sea_bed(9.0, "500"), rooms]);
    let downwards = |player: &mut Player, depth: f64| {
        radiance_along(player, DVec3::NEG_Y * depth, Vec3::NEG_Y, 20.0)
    };
    assert_color(
        downwards(&mut player, 1.0),
        (-ABSORPTION * 5.0).exp(),
        0.005,
    );

    // Sunlit deep water looks the same from indoors as from just outside the window.
    let mut player = calm_sea(&Folder::default(), &[rooms, SUN]);
    let from_outside = downwards(&mut player, 4.01);
    assert!(from_outside.z > 0.01, "{from_outside}");
    assert_color(downwards(&mut player, 1.0), from_outside, 0.02);
}

#[test]
fn fog_volumes_act_in_an_interior_below_sea_level() {
    let room = "interior = [{ min = [-9, -9.1, -9], max = [9, -1, 9] }]";
    let smoke = "fog = [{ position = [0, -6, 0], size = 2, density = 0.5, color = [0, 0, 0] }]";
    let mut player = calm_sea(&emissive_square(), &[&sea_bed(9.0, "8"), room, smoke]);
    let radiance = radiance_along(&mut player, DVec3::NEG_Y * 2.0, Vec3::NEG_Y, 20.0);
    assert_color(radiance, [(-1.0f32).exp(); 3], 0.015);
}

#[test]
fn neither_fog_nor_haze_acts_under_water() {
    let mut player = calm_sea(&emissive_square(), &[&sea_bed(9.0, "500")]);
    apply_settings(&mut player, "fog.density=0.6 haze.distance=5");
    assert_color(
        radiance_along(&mut player, DVec3::NEG_Y, Vec3::NEG_Y, 20.0),
        (-ABSORPTION * 8.0).exp(),
        0.005,
    );
    // From above, fog and haze act only on the 2 m of air.
    let air = (-0.6 * 2.0 - 2.0 / 5.0f32).exp() * (1.0 - fresnel(1.0));
    assert_color(
        radiance_along(&mut player, EYE, Vec3::NEG_Y, 20.0),
        (-ABSORPTION * 9.0).exp() * air,
        0.03,
    );
}
