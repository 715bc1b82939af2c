//! Fog against the Beer-Lambert law and the integral of single scattering.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::{Folder, shapes};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use crate::stage::{
    FRONT_CAMERA, MODEL, apply_settings, assert_color, center_radiance, folder_with_model, play,
    rays_along, render_scene, samples, screenshot_along,
};

/// Only takes light, and is even.
const SOOT: &str = "player.fog = { density = 0.2, color = [0, 0, 0], base = 100 }";

fn glowing() -> Value {
    let mut material = matte([0.0; 3]);
    material["emissiveFactor"] = json!([1, 1, 1]);
    material
}

/// A wall, and its radiance in clear air.
fn wall(material: Value) -> (Folder, Vec3) {
    let folder = folder_with_model(&shapes::square(), &[material], &[]);
    let nits = center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL]));
    assert!(nits.min_element() > 0.0);
    (folder, nits)
}

fn phase(cosine: f32, mean: f32) -> f32 {
    (1.0 - mean * mean) / (4.0 * PI * (1.0 + mean * mean - 2.0 * mean * cosine).powf(1.5))
}

fn integral(length: f32, own: impl Fn(f32) -> f32) -> f32 {
    (0..2000)
        .map(|step| own((step as f32 + 0.5) / 2000.0 * length))
        .sum::<f32>()
        * length
        / 2000.0
}

#[test]
fn opaque_and_blended_surfaces_fade_by_beers_law_on_every_path() {
    let mut blended = glowing();
    blended["alphaMode"] = "BLEND".into();
    blended["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.5.into();
    for (folder, nits) in [glowing(), blended].map(wall) {
        for path in [
            "path = 'deferred'",
            "path = 'forward'",
            "antialiasing = 'msaa'",
        ] {
            let shot = render_scene(
                &folder,
                &[FRONT_CAMERA, MODEL, SOOT, &format!("player.render.{path}")],
            );
            assert_color(center_radiance(&shot), nits * (-0.2f32 * 5.0).exp(), 0.01);
        }
    }
}

#[test]
fn fog_thins_with_height_along_every_ray_and_at_every_quality() {
    let (folder, nits) = wall(glowing());
    let mut player = play(
        &folder,
        &["model = [{ source = 'model.glb', scale = 100 }]", SOOT],
    );
    for quality in ["low", "medium", "high"] {
        apply_settings(
            &mut player,
            &format!("fog.base=-2 fog.falloff=4 fog.density=0.05 fog.quality={quality}"),
        );
        for (ray, _, got) in rays_along(&mut player, DVec3::Z * 30.0, Vec3::NEG_Z, 40.0)
            .into_iter()
            .step_by(11)
        {
            let depth = integral(30.0 / -ray.z, |way| {
                0.05 * (-(way * ray.y + 2.0).max(0.0) / 4.0).exp()
            });
            assert_color(got, nits * (-depth).exp(), 0.025);
        }
    }
}

#[test]
fn a_local_volume_takes_light_along_its_chord_and_a_soft_one_less() {
    let (folder, nits) = wall(glowing());
    let fog = |keys: &str| {
        format!("fog = [{{ position = [0, 0, 2], density = 0.5, color = [0, 0, 0], {keys} }}]")
    };
    let ball = render_scene(
        &folder,
        &[FRONT_CAMERA, MODEL, &fog("shape = 'sphere', size = 1.6")],
    );
    for (point, got) in samples(&ball).filter(|own| !(0.65..0.9).contains(&own.0.length())) {
        assert_color(
            got,
            nits * (-(0.64 - point.length_squared()).max(0.0).sqrt()).exp(),
            0.015,
        );
    }
    // Its density rises evenly about the middle of its margin, so it loses half of that.
    for (keys, chord) in [
        ("rotation = [0, 90, 0]", 3.0f32),
        ("rotation = [0, 90, 0], softness = 0.6", 2.1),
    ] {
        let shot = render_scene(
            &folder,
            &[
                FRONT_CAMERA,
                MODEL,
                &fog(&format!("size = [3, 1, 1], {keys}")),
            ],
        );
        assert_color(center_radiance(&shot), nits * (-0.5 * chord).exp(), 0.015);
    }
}

#[test]
fn fog_that_absorbs_nothing_is_as_bright_as_the_even_light_around_it() {
    let folder = folder_with_model(&shapes::square(), &[matte([0.0; 3])], &[]);
    let fog = "player.fog = { density = 0.2, color = [1, 0.5, 0], base = 100 }";
    let shot = render_scene(
        &folder,
        &[FRONT_CAMERA, MODEL, fog, "environment.intensity = 10"],
    );
    assert_color(
        center_radiance(&shot),
        Vec3::new(10.0, 5.0, 0.0) * (1.0 - (-1.0f32).exp()),
        0.01,
    );
}

#[test]
fn fog_scatters_the_sun_by_its_phase_function_and_not_where_a_roof_shades_it() {
    let folder = folder_with_model(&shapes::cube(), &[matte([0.0; 3])], &[]);
    // The roof's shadow falls from 1 to 3 m before the wall, on the left only. The wall's own reaches 0.75 m.
    let models = "model = [{ source = 'model.glb', position = [0, 0, -1] },
        { source = 'model.glb', position = [-2, 4, -1], scale = [2, 0.01, 1] }]";
    let sun = "light = [{ kind = 'directional', direction = [0, -4, 3], intensity = 100 }]";
    let fog = "player.fog = { density = 0.1, color = [1, 1, 1], base = 100, anisotropy = 0.4, quality = 'high' }";
    let shot = render_scene(
        &folder,
        &[
            FRONT_CAMERA,
            models,
            sun,
            fog,
            "player.shadow = { enabled = true, resolution = 512 }",
        ],
    );
    for (point, got) in samples(&shot).filter(|own| own.0.x.abs() > 0.2 && own.0.y.abs() < 0.01) {
        let is_lit = |way: f32| way < 4.25 && (point.x > 0.0 || !(2.0..4.0).contains(&way));
        let gathered = integral(5.0, |way| 0.1 * (-0.1 * way).exp() * f32::from(is_lit(way)));
        assert_color(got, [100.0 * phase(0.6, 0.4) * gathered; 3], 0.03);
    }
}

#[test]
fn a_lamp_has_a_halo() {
    let folder = folder_with_model(&shapes::square(), &[matte([0.0; 3])], &[]);
    let lamp = "light = [{ kind = 'point', position = [0, 0, 2], intensity = 100, radius = 0 }]";
    let fog = "player.fog = { density = 0.02, color = [1, 1, 1], base = 100, anisotropy = 0.3 }";
    for (point, got) in
        samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL, lamp, fog])).step_by(13)
    {
        let scattered = |way: f32| {
            let (to_lamp, distance) = (Vec3::Z * (way - 3.0) - point).normalize_and_length();
            2.0 * (-0.02 * way).exp() * phase(-to_lamp.z, 0.3) / (distance * distance)
        };
        if (0.4..0.95).contains(&point.length()) {
            assert_color(got, [integral(5.0, scattered); 3], 0.03);
        }
    }
}

#[test]
fn the_weathers_fog_stays_out_of_interiors_unless_it_is_let_in() {
    let (folder, nits) = wall(glowing());
    let room = "interior = [{ min = [-2, -2, -1], max = [2, 2, 3] }]";
    let mut player = play(&folder, &[FRONT_CAMERA, MODEL, room, SOOT]);
    for (indoors, metres) in [(false, 2.0f32), (true, 5.0)] {
        player.settings.fog.indoors = indoors;
        assert_color(
            center_radiance(&player.screenshot([9; 2]).unwrap()),
            nits * (-0.2 * metres).exp(),
            0.02,
        );
    }
}

#[test]
fn a_soft_volume_that_is_thinner_than_the_slices_is_as_deep_from_any_distance() {
    let (folder, nits) = wall(glowing());
    let fog = "fog = [{ position = [0, 0, 90], size = [900, 900, 40], density = 0.05, color = [0, 0, 0], softness = 1 }]";
    let mut player = play(&folder, &[MODEL, fog, "player.fog.distance = 11600"]);
    for away in [300.0, 316.0, 324.0, 348.0] {
        assert_color(
            center_radiance(&screenshot_along(
                &mut player,
                DVec3::Z * away,
                Vec3::NEG_Z,
                1.0,
            )),
            nits * (-1.0f32).exp(),
            0.02,
        );
    }
}
