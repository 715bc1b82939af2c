//! Fog against the Beer-Lambert law and the integral of single scattering.

use std::f32::consts::PI;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::glb::matte;
use glam::{DVec3, Vec3};
use serde_json::Value;

use crate::assets::{alpha_blended, cube_model, square_model, unit_emitter};
use crate::picture::{assert_color, center_radiance, samples};
use crate::stage::{
    FRONT_CAMERA, MODEL, apply_settings, play, radiance_along, rays_along, render_scene,
};

/// Uniform fog that absorbs light and scatters none.
const BLACK_FOG: &str = "player.fog = { density = 0.2, color = [0, 0, 0], base = 100 }";

/// Returns a folder with a wall of `material`, and the wall's radiance in clear air.
fn wall_and_radiance(material: Value) -> (Folder, Vec3) {
    let folder = square_model(material);
    let nits = center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL]));
    assert!(nits.min_element() > 0.0);
    (folder, nits)
}

fn henyey_greenstein(cosine: f32, anisotropy: f32) -> f32 {
    (1.0 - anisotropy * anisotropy)
        / (4.0 * PI * (1.0 + anisotropy * anisotropy - 2.0 * anisotropy * cosine).powf(1.5))
}

/// Integrates a function of distance from 0 to `length` by the midpoint rule.
fn integrate(length: f32, integrand: impl Fn(f32) -> f32) -> f32 {
    const STEPS: u32 = 2000;
    let sum: f32 = (0..STEPS)
        .map(|step| integrand((step as f32 + 0.5) / STEPS as f32 * length))
        .sum();
    sum * length / STEPS as f32
}

#[test]
fn opaque_and_blended_surfaces_fade_by_beers_law_on_every_path() {
    // The camera is 5 m from the wall.
    let transmittance = (-0.2f32 * 5.0).exp();
    for material in [unit_emitter(), alpha_blended(unit_emitter(), 0.5)] {
        let (folder, nits) = wall_and_radiance(material);
        for path in [
            "path = 'deferred'",
            "path = 'forward'",
            "antialiasing = 'msaa'",
        ] {
            let setting = format!("player.render.{path}");
            let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, BLACK_FOG, &setting]);
            assert_color(center_radiance(&shot), nits * transmittance, 0.01);
        }
    }
}

#[test]
fn fog_thins_with_height_along_every_ray_and_at_every_quality() {
    let (folder, nits) = wall_and_radiance(unit_emitter());
    let mut player = play(
        &folder,
        &["model = [{ source = 'model.glb', scale = 100 }]", BLACK_FOG],
    );
    let density_at = |height: f32| 0.05 * (-(height + 2.0).max(0.0) / 4.0).exp();
    for quality in ["low", "medium", "high"] {
        let settings = format!("fog.base=-2 fog.falloff=4 fog.density=0.05 fog.quality={quality}");
        apply_settings(&mut player, &settings);
        let rays = rays_along(&mut player, DVec3::Z * 30.0, Vec3::NEG_Z, 40.0);
        for ray in rays.iter().step_by(11) {
            let length = 30.0 / -ray.direction.z;
            let optical_depth =
                integrate(length, |distance| density_at(distance * ray.direction.y));
            assert_color(ray.radiance, nits * (-optical_depth).exp(), 0.025);
        }
    }
}

#[test]
fn fog_volumes_absorb_along_their_chord_and_less_with_soft_edges() {
    let (folder, nits) = wall_and_radiance(unit_emitter());
    let render_volume = |keys: &str| {
        let volume =
            format!("fog = [{{ position = [0, 0, 2], density = 0.5, color = [0, 0, 0], {keys} }}]");
        render_scene(&folder, &[FRONT_CAMERA, MODEL, &volume])
    };
    let sphere = render_volume("shape = 'sphere', size = 1.6");
    for (point, radiance) in samples(&sphere) {
        let is_near_outline = (0.65..0.9).contains(&point.length());
        if !is_near_outline {
            // At a density of 0.5, the optical depth is half the chord through a sphere of radius
            // 0.8.
            let optical_depth = (0.64 - point.length_squared()).max(0.0).sqrt();
            assert_color(radiance, nits * (-optical_depth).exp(), 0.015);
        }
    }
    // A soft box's density ramps up symmetrically across its margin, so half of the margin counts.
    for (keys, chord) in [
        ("rotation = [0, 90, 0]", 3.0f32),
        ("rotation = [0, 90, 0], softness = 0.6", 2.1),
    ] {
        let shot = render_volume(&format!("size = [3, 1, 1], {keys}"));
        assert_color(center_radiance(&shot), nits * (-0.5 * chord).exp(), 0.015);
    }
}

#[test]
fn every_one_of_many_fog_volumes_on_a_ray_absorbs() {
    let (folder, nits) = wall_and_radiance(unit_emitter());
    // Forty slabs of 0.5 m overlap each other, and each has an optical depth of 0.025.
    let slab = |index: u8| {
        let z = 0.5 + 0.08 * f32::from(index);
        format!(
            "{{ position = [0, 0, {z}], size = [3, 3, 0.5], density = 0.05, color = [0, 0, 0] }}"
        )
    };
    let slabs: Vec<String> = (0..40).map(slab).collect();
    let volumes = format!("fog = [{}]", slabs.join(", "));
    let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, &volumes]);
    assert_color(center_radiance(&shot), nits * (-1.0f32).exp(), 0.015);
}

#[test]
fn fog_under_uniform_light_scatters_by_its_albedo_and_opacity() {
    let folder = square_model(matte([0.0; 3]));
    let fog = "player.fog = { density = 0.2, color = [1, 0.5, 0], base = 100 }";
    let shot = render_scene(
        &folder,
        &[FRONT_CAMERA, MODEL, fog, "environment.intensity = 10"],
    );
    // The fog shows the sky's 10 nits times its albedo and its opacity, at an optical depth of 1.
    let expected = Vec3::new(10.0, 5.0, 0.0) * (1.0 - (-1.0f32).exp());
    assert_color(center_radiance(&shot), expected, 0.01);
}

#[test]
fn fog_scatters_sunlight_by_its_phase_function_except_in_shadow() {
    let folder = cube_model(matte([0.0; 3]));
    // The roof shades the air from 1 to 3 m before the wall, on the left only. The wall itself
    // shades the last 0.75 m.
    let models = "model = [{ source = 'model.glb', position = [0, 0, -1] },
        { source = 'model.glb', position = [-2, 4, -1], scale = [2, 0.01, 1] }]";
    let sun = "light = [{ kind = 'directional', direction = [0, -4, 3], intensity = 100 }]";
    let fog = "player.fog = { density = 0.1, color = [1, 1, 1], base = 100, anisotropy = 0.4, quality = 'high' }";
    let shadows = "player.shadow = { enabled = true, resolution = 512 }";
    let shot = render_scene(&folder, &[FRONT_CAMERA, models, sun, fog, shadows]);
    for (point, radiance) in samples(&shot) {
        if point.x.abs() > 0.2 && point.y.abs() < 0.01 {
            let scattered = integrate(5.0, |distance| {
                let is_under_roof = point.x <= 0.0 && (2.0..4.0).contains(&distance);
                let is_lit = distance < 4.25 && !is_under_roof;
                0.1 * (-0.1 * distance).exp() * f32::from(is_lit)
            });
            let expected = 100.0 * henyey_greenstein(0.6, 0.4) * scattered;
            assert_color(radiance, [expected; 3], 0.03);
        }
    }
}

#[test]
fn a_point_lights_halo_in_fog_matches_single_scattering() {
    let folder = square_model(matte([0.0; 3]));
    let lamp = "light = [{ kind = 'point', position = [0, 0, 2], intensity = 100, radius = 0 }]";
    let fog = "player.fog = { density = 0.02, color = [1, 1, 1], base = 100, anisotropy = 0.3 }";
    let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, lamp, fog]);
    for (point, radiance) in samples(&shot).step_by(13) {
        if (0.4..0.95).contains(&point.length()) {
            // The lamp is 3 m along the ray. Its intensity times the fog's density is 2.
            let expected = integrate(5.0, |distance| {
                let (to_lamp, lamp_distance) =
                    (Vec3::Z * (distance - 3.0) - point).normalize_and_length();
                let phase = henyey_greenstein(-to_lamp.z, 0.3);
                2.0 * (-0.02 * distance).exp() * phase / (lamp_distance * lamp_distance)
            });
            assert_color(radiance, [expected; 3], 0.03);
        }
    }
}

#[test]
fn weather_fog_enters_interiors_only_with_the_indoors_setting() {
    let (folder, nits) = wall_and_radiance(unit_emitter());
    // The room covers 3 of the 5 m between the wall and the camera.
    let room = "interior = [{ min = [-2, -2, -1], max = [2, 2, 3] }]";
    let mut player = play(&folder, &[FRONT_CAMERA, MODEL, room, BLACK_FOG]);
    for (indoors, metres_of_fog) in [(false, 2.0f32), (true, 5.0)] {
        player.settings.fog.indoors = indoors;
        let radiance = center_radiance(&player.screenshot([9; 2]).unwrap());
        assert_color(radiance, nits * (-0.2 * metres_of_fog).exp(), 0.02);
    }
}

#[test]
fn a_thin_fog_volume_has_the_same_optical_depth_at_any_distance() {
    let (folder, nits) = wall_and_radiance(unit_emitter());
    // Half of the soft volume's 40 m counts, which gives an optical depth of 1.
    let fog = "fog = [{ position = [0, 0, 90], size = [900, 900, 40], density = 0.05, color = [0, 0, 0], softness = 1 }]";
    let mut player = play(&folder, &[MODEL, fog, "player.fog.distance = 11600"]);
    for distance in [300.0, 316.0, 324.0, 348.0] {
        let radiance = radiance_along(&mut player, DVec3::Z * distance, Vec3::NEG_Z, 1.0);
        assert_color(radiance, nits * (-1.0f32).exp(), 0.02);
    }
}

#[test]
fn a_distant_fog_volume_dims_a_surface_only_by_the_fog_in_front_of_it() {
    let (folder, nits) = wall_and_radiance(unit_emitter());
    // The bank is 10 m thick, and the slices at this distance are about 45 m thick.
    for (bank_front, metres_of_fog) in [(-2.0, 0.0f32), (4.0, 4.0), (12.0, 10.0)] {
        let fog = format!(
            "fog = [{{ position = [0, 0, {}], size = [900, 900, 10], density = 0.1, color = [0, 0, 0] }}]",
            bank_front - 5.0
        );
        let mut player = play(&folder, &[MODEL, &fog, BLACK_FOG]);
        apply_settings(&mut player, "fog.distance=11600 fog.density=0.001");
        for distance in [300.0, 312.0, 324.0, 336.0] {
            let radiance = radiance_along(&mut player, DVec3::Z * distance, Vec3::NEG_Z, 1.0);
            let optical_depth = 0.1 * metres_of_fog + 0.001 * distance as f32;
            assert_color(radiance, nits * (-optical_depth).exp(), 0.02);
        }
    }
}

#[test]
fn weather_fog_behind_a_rooms_wall_does_not_show_on_it() {
    let (folder, nits) = wall_and_radiance(unit_emitter());
    // The room ends 10 cm behind the wall, and the slices there are over a metre thick.
    let room = "interior = [{ min = [-2, -2, -0.1], max = [2, 2, 9] }]";
    let mut player = play(&folder, &[MODEL, room, BLACK_FOG]);
    apply_settings(&mut player, "fog.distance=11600 fog.density=1");
    for distance in [5.0, 5.4, 5.8, 6.2] {
        let radiance = radiance_along(&mut player, DVec3::Z * distance, Vec3::NEG_Z, 1.0);
        assert_color(radiance, nits, 0.02);
    }
}
