//! Light on the sea and in it.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{layered, matte};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::color::luminance;
use cookhouse_player::world::Daylight;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use serde_json::json;

use crate::stage::{
    apply_settings, assert_color, center_radiance, folder_with_model, rays_along, screenshot_along,
};
use crate::waves::{calm_sea, mean, standard_deviation};

const INDEX: f32 = 1.333;
const ABSORPTION: Vec3 = Vec3::new(0.42, 0.1, 0.075);
const COLOR: Vec3 = Vec3::new(0.003, 0.02, 0.038);
const SUN: &str = "light = [{ kind = 'directional', direction = [0, -1, 0], intensity = 10 }]";
const EYE: DVec3 = DVec3::new(0.0, 2.0, 0.0);

/// Fresnel's equations, by the angles on both sides.
fn reflected(cosine: f32) -> f32 {
    let outer = cosine.min(0.9999).acos();
    let inner = (outer.sin() / INDEX).asin();
    (((outer - inner).sin() / (outer + inner).sin()).powi(2)
        + ((outer - inner).tan() / (outer + inner).tan()).powi(2))
        / 2.0
}

fn floor(depth: f32, scale: &str) -> String {
    format!(
        "model = [{{ source = 'model.glb', rotation = [-90, 0, 0], position = [0, -{depth}, 0], scale = {scale} }}]"
    )
}

/// A square of 1 nit that no light changes.
fn lamp() -> Folder {
    let mut material = matte([0.0; 3]);
    material["emissiveFactor"] = json!([1, 1, 1]);
    folder_with_model(
        &shapes::square(),
        &[layered(
            material,
            json!({ "specular": { "specularFactor": 0 } }),
        )],
        &[],
    )
}

#[test]
fn water_absorbs_by_beer_and_lambert_along_the_refracted_ray_and_from_within() {
    let mut player = calm_sea(&lamp(), &[&floor(3.0, "500")]);
    for path in [
        "render.path=deferred",
        "render.path=forward",
        "render.antialiasing=msaa",
    ] {
        apply_settings(&mut player, path);
        for (ray, _, radiance) in rays_along(&mut player, EYE, Vec3::new(0.0, -1.0, -0.8), 50.0) {
            let inner = (1.0 - ray.xz().length_squared() / (INDEX * INDEX)).sqrt();
            assert_color(
                radiance,
                (-ABSORPTION * 3.0 / inner).exp() * (1.0 - reflected(-ray.y)),
                0.015,
            );
        }
        for (ray, _, radiance) in
            rays_along(&mut player, DVec3::NEG_Y, Vec3::new(0.0, -1.0, -0.8), 50.0)
        {
            assert_color(radiance, (ABSORPTION * 2.0 / ray.y).exp(), 0.005);
        }
    }
}

#[test]
fn what_lies_below_is_seen_where_snells_law_puts_it() {
    let stripe = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], position = [0, -1, 0], scale = 50, tint = [0, 0, 0] },
        { source = 'model.glb', rotation = [-90, 0, 0], position = [0, -0.99, -3], scale = [50, 0.1, 1] }]";
    let folder = folder_with_model(
        &shapes::square(),
        &[layered(matte([1.0; 3]), json!({ "unlit": {} }))],
        &[],
    );
    let seen = rays_along(
        &mut calm_sea(&folder, &[stripe]),
        EYE,
        Vec3::new(0.0, -1.0, -1.0),
        50.0,
    );
    let brightest = seen.iter().map(|own| own.2.z).fold(0.0, f32::max);
    let lands = |ray: Vec3| {
        let inner = ray.xz() / INDEX;
        f64::from(ray.z * 2.0 / -ray.y + inner.y * 0.99 / (1.0 - inner.length_squared()).sqrt())
    };
    let places: Vec<_> = seen
        .iter()
        .filter(|own| own.2.z > brightest / 2.0)
        .map(|own| lands(own.0))
        .collect();
    assert_near(mean(places.into_iter()), -3.0, 0.015);
}

#[test]
fn from_below_the_sky_is_within_snells_window() {
    let mut player = calm_sea(&Folder::default(), &["environment.intensity = 1"]);
    apply_settings(&mut player, "ocean.color=0,0,0");
    for (ray, _, radiance) in rays_along(&mut player, DVec3::NEG_Y, Vec3::Y, 110.0) {
        let outer = ray.xz().length() * INDEX;
        if (outer - 1.0).abs() > 0.08 {
            let passed = if outer < 1.0 {
                1.0 - reflected((1.0 - outer * outer).sqrt())
            } else {
                0.0
            };
            assert_color(radiance, (-ABSORPTION / ray.y).exp() * passed, 0.02);
        }
    }
}

#[test]
fn deep_water_returns_its_share_of_the_brightest_light_be_it_the_moon_or_a_clouded_sun() {
    let lights = "light = [{ kind = 'directional', direction = [1, -1, 0], intensity = 2, color = [1, 0, 0] },
        { kind = 'directional', direction = [0, -0.6, 0.8], intensity = 50 }]";
    let got = center_radiance(&screenshot_along(
        &mut calm_sea(&Folder::default(), &[lights]),
        EYE,
        Vec3::NEG_Y,
        5.0,
    ));
    assert_color(
        got,
        COLOR * 50.0 * 0.6 * (1.0 - reflected(0.6)) * (1.0 - reflected(1.0)) / PI,
        0.01,
    );

    let mut player = calm_sea(&Folder::default(), &["player.sky.model = 'atmosphere'"]);
    let scattered = |player: &mut Player, settings: &str, degrees: f32| {
        let [dark, white] = ["0,0,0", "0.5,0.5,0.5"].map(|color| {
            apply_settings(player, &format!("{settings} ocean.color={color}"));
            rays_along(player, DVec3::Y * 1000.0, Vec3::NEG_Y, degrees)
        });
        dark.iter()
            .zip(white)
            .map(|(dark, white)| f64::from(luminance(white.2 - dark.2) * PI / 0.5))
            .collect::<Vec<_>>()
    };
    for settings in [
        "clouds.mode=none sky.aerial=0 clock.time=0.45",
        "clock.time=0.03 moon.phase=full",
    ] {
        let got = mean(scattered(&mut player, settings, 5.0).into_iter());
        let light = Daylight::new(&player.outdoors(), &player.settings, 1000.0);
        assert_near(
            got,
            luminance(light.direct * light.to_light.y + light.diffuse),
            0.1,
        );
    }
    let [single, even] = ["true", "false"].map(|shadows| {
        let settings = format!(
            "clock.time=0.5 clouds.mode=volume clouds.coverage=0.4 clouds.shadows={shadows}"
        );
        let all = scattered(&mut player, &settings, 110.0);
        standard_deviation(all.iter().copied()) / mean(all.into_iter())
    });
    assert!(single > 0.25 && even < 0.02, "{single} {even}");
}

#[test]
fn glitter_from_afar_has_cox_and_munks_slopes_and_is_stretched_along_the_wind() {
    let mut player = calm_sea(&Folder::default(), &[SUN]);
    for (wind, degrees) in [(6.0, 0.0f32), (13.0, 60.0)] {
        apply_settings(
            &mut player,
            &format!("ocean.color=0,0,0 wind_sea.speed={wind} wind_sea.direction={degrees}"),
        );
        let variances = Vec2::new(0.00316 * wind, 0.003 + 0.00192 * wind);
        let heading = Vec2::from_angle(degrees.to_radians());
        let all = rays_along(&mut player, DVec3::Y * 2e4, Vec3::NEG_Y, 70.0);
        let nits = |ray: Vec3| {
            let facet = (Vec3::Y - ray).normalize();
            let slope = Vec2::new(facet.xz().dot(heading), facet.xz().perp_dot(heading)) / facet.y;
            let density = (-0.5 * (slope * slope / variances).element_sum()).exp()
                / (2.0 * PI * variances.element_product().sqrt());
            10.0 * reflected(facet.y) * density / (4.0 * -ray.y * facet.y.powi(4))
        };
        for (ray, _, radiance) in all {
            assert!(
                (radiance.x - nits(ray)).abs() < 0.05 * nits(Vec3::NEG_Y),
                "{radiance} for {}",
                nits(ray)
            );
        }
    }
}

#[test]
fn caustics_gather_the_light_on_the_bed_and_keep_its_sum() {
    let folder = folder_with_model(
        &shapes::square(),
        &[layered(
            matte([0.5; 3]),
            json!({ "specular": { "specularFactor": 0 } }),
        )],
        &[],
    );
    let mut player = calm_sea(&folder, &[&floor(4.0, "500"), SUN]);
    let mut bed = |settings: &str| {
        apply_settings(
            &mut player,
            &format!("ocean.color=0,0,0 ocean.absorption=0.1,0,0 {settings}"),
        );
        crate::terrain::look_down(&mut player, DVec3::Y * -3.0, 20.0);
        let all: Vec<_> = player
            .screenshot([256; 2])
            .unwrap()
            .radiance
            .iter()
            .map(|texel| f64::from(texel[0]))
            .collect();
        [
            mean(all.iter().copied()),
            standard_deviation(all.into_iter()),
        ]
    };
    let [level, still] = bed("");
    let wet = 0.5 * 0.5 / (1.0 - 0.45 * 0.5);
    assert_near(
        level,
        wet * 10.0 / PI * (1.0 - reflected(1.0)) * (-0.1f32 * 5.0).exp(),
        0.02,
    );
    let [dappled, contrast] = bed("wind_sea.speed=4");
    let [_, off] = bed("ocean.caustics=0");
    assert_near(dappled, level, 0.03);
    assert!(
        still < 1e-3 && off < 1e-3 && contrast > 0.3 * level,
        "{still} {off} {contrast} of {level}"
    );
}

#[test]
fn the_water_around_the_eye_scatters_what_light_gets_there() {
    let roof = "model = [{ source = 'model.glb', position = [0, 3, 0], scale = [60, 0.1, 60] }]";
    let folder = folder_with_model(&shapes::cube(), &[matte([0.0; 3])], &[]);
    let mut player = calm_sea(&folder, &[roof, SUN]);
    let glow = |player: &mut Player, depth: f64| {
        center_radiance(&screenshot_along(player, DVec3::Y * -depth, Vec3::X, 2.0))
    };
    // Along a level ray all is alike, so the glow falls with depth as the light does.
    let [upper, lower] = [4.0, 9.0].map(|depth| glow(&mut player, depth));
    assert_color(lower / upper, (-ABSORPTION * 5.0).exp(), 0.02);
    assert_color(
        upper,
        COLOR * 2.2 * 10.0 / PI * (-ABSORPTION * 4.0).exp(),
        0.15,
    );
    assert!(player.stats().passes.contains(&"water"));
    apply_settings(&mut player, "shadow.enabled=true shadow.resolution=256");
    assert!(glow(&mut player, 4.0).z < 0.05 * upper.z);
    screenshot_along(&mut player, EYE, Vec3::X, 2.0);
    assert!(!player.stats().passes.contains(&"water"));

    let mut player = calm_sea(
        &folder,
        &["light = [{ kind = 'point', position = [5, -9, 1], intensity = 100 }]"],
    );
    let [near, far] = [9.0, 14.0].map(|depth| glow(&mut player, depth).z);
    assert!(near > 8.0 * far && far > 0.0, "{near} {far}");
}

#[test]
fn a_lens_at_the_surface_is_half_in_the_water_and_an_interior_is_dry() {
    let mut player = calm_sea(&Folder::default(), &["environment.intensity = 1"]);
    apply_settings(&mut player, "ocean.color=0,0,0");
    for (ray, _, radiance) in rays_along(&mut player, DVec3::ZERO, Vec3::X, 60.0) {
        // Water from above would mirror the sky.
        assert!(
            ray.y.abs() < 0.15 || (radiance.z - f32::from(ray.y > 0.0)).abs() < 0.005,
            "{ray} {radiance}"
        );
    }
    let hull = "interior = [{ min = [-9, -4, -9], max = [9, 1, 9], ambient = [0, 0, 0] }]";
    let mut player = calm_sea(&lamp(), &[&floor(3.0, "8"), hull]);
    for eye in [EYE, DVec3::NEG_Y] {
        assert_color(
            center_radiance(&screenshot_along(&mut player, eye, Vec3::NEG_Y, 20.0)),
            Vec3::ONE,
            0.002,
        );
    }
}

#[test]
fn neither_fog_nor_haze_acts_under_water() {
    let mut player = calm_sea(&lamp(), &[&floor(9.0, "500")]);
    apply_settings(&mut player, "fog.density=0.6 haze.distance=5");
    assert_color(
        center_radiance(&screenshot_along(
            &mut player,
            DVec3::NEG_Y,
            Vec3::NEG_Y,
            20.0,
        )),
        (-ABSORPTION * 8.0).exp(),
        0.005,
    );
    let air = (-0.6 * 2.0 - 2.0 / 5.0f32).exp() * (1.0 - reflected(1.0));
    assert_color(
        center_radiance(&screenshot_along(&mut player, EYE, Vec3::NEG_Y, 20.0)),
        (-ABSORPTION * 9.0).exp() * air,
        0.03,
    );
}
