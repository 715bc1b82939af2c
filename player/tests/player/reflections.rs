//! Screen-space reflections, screen-space global illumination, and reflection probes.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{glb, matte, plain, with_extensions};
use cookhouse_fixtures::shapes;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use crate::assets::{double_sided, emissive, square_model};
use crate::picture::assert_color;
use crate::stage::{
    PixelRay, SIZE, apply_settings, move_node, next_frame, play, radiance_along, rays_along,
    screenshot_along,
};

const EYE: Vec3 = Vec3::new(0.3, 1.0, 3.0);

/// Plays a floor at Y = 0 under a blue sky. A red sign of 4 nits stands in the plane Z = -1, from
/// Y = 0.2 to 1.2.
fn showroom(floor: Value, extra_line: &str) -> Player {
    let folder = square_model(floor);
    folder.write(
        "sign.glb",
        glb(
            &shapes::square(),
            &[emissive([0.0; 3], [1.0, 0.0, 0.0], 4.0)],
            &[],
        ),
    );
    let models = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 3 },
        { name = 'sign', source = 'sign.glb', position = [0, 0.7, -1], scale = 0.5 }]";
    play(
        &folder,
        &[
            models,
            "environment.color = [0, 0, 1]",
            "player.exposure.ev100 = 2",
            extra_line,
        ],
    )
}

/// Asserts that the floor reflects the sign exactly where its mirror image lies, and the sky
/// elsewhere. `reflectance` takes the direction of a view ray.
#[track_caller]
fn assert_mirrored(player: &mut Player, view_direction: Vec3, reflectance: impl Fn(Vec3) -> f32) {
    let mirrored_center = Vec3::new(0.0, -0.7, -1.0);
    let mut sign_pixels = 0;
    for PixelRay {
        direction,
        radiance,
        ..
    } in rays_along(player, EYE.as_dvec3(), view_direction, 30.0)
    {
        let on_sign_plane = EYE + direction * (-1.0 - EYE.z) / direction.z;
        let on_floor = EYE - direction * EYE.y / direction.y;
        let signed_distance = (on_sign_plane - mirrored_center).abs().max_element() - 0.5;
        if direction.y < 0.0 && on_floor.z > -1.0 && signed_distance.abs() > 0.11 {
            let sees_sign = signed_distance < 0.0;
            sign_pixels += u32::from(sees_sign);
            let reflected = if sees_sign { Vec3::X * 4.0 } else { Vec3::Z };
            assert_color(radiance, reflected * reflectance(direction), 0.06);
        }
    }
    assert!(sign_pixels > 300, "{sign_pixels}");
}

#[test]
fn screen_space_reflections_match_the_mirror_image() {
    let mut player = showroom(
        plain([1.0; 3], 1.0, 0.0),
        "player.reflections.screen = true",
    );
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        assert_mirrored(&mut player, Vec3::new(-0.3, -0.85, -4.0), |_| 1.0);
    }
    let coated = with_extensions(
        matte([0.0; 3]),
        json!({ "clearcoat": { "clearcoatFactor": 1 } }),
    );
    let mut player = showroom(coated, "player.reflections.screen = true");
    assert_mirrored(&mut player, Vec3::new(-0.3, -0.85, -4.0), |ray| {
        // This is Schlick's approximation for the coat.
        0.04 + 0.96 * (1.0 + ray.y).powi(5)
    });
}

#[test]
fn rough_reflections_blur_smoothly_and_stop_at_the_roughness_limit() {
    let mut player = showroom(
        plain([1.0; 3], 1.0, 0.3),
        "player.reflections.screen = true",
    );
    // Returns the red along one row, from the middle of the sign's reflection to the right.
    let red_profile = |player: &mut Player| -> Vec<f32> {
        let shot = screenshot_along(
            player,
            DVec3::new(0.0, 1.0, 3.0),
            Vec3::new(0.0, -1.0, -4.0),
            40.0,
        );
        shot.radiance[44 * 65..][32..65]
            .iter()
            .map(|texel| texel[0])
            .collect()
    };
    let profile = red_profile(&mut player);
    let peak = profile[0];
    assert!(peak > 2.0, "{profile:?}");
    let blurred_pixels = profile
        .iter()
        .filter(|&&red| (0.1..0.9).contains(&(red / peak)))
        .count();
    assert!(blurred_pixels >= 3, "{profile:?}");
    assert!(
        profile
            .array_windows()
            .all(|[red, next]| *next < red + 0.25),
        "{profile:?}"
    );

    apply_settings(&mut player, "reflections.max_roughness=0.25");
    assert!(red_profile(&mut player).iter().all(|&red| red == 0.0));
}

const PROBE: &str =
    "reflection_probe = [{ position = [-0.4, 0.9, 0.5], min = [-3, -0.9, -1.5], max = [3, 3, 3] }]";

#[test]
fn reflection_probes_are_parallax_corrected_and_recaptured() {
    let mut player = showroom(plain([1.0; 3], 1.0, 0.0), PROBE);
    // The sign is above the picture, so screen-space reflections have nothing to add.
    let down = Vec3::new(-0.3, -2.1, -4.0);
    for settings in [
        "render.path=forward",
        "render.path=deferred reflections.screen=true",
    ] {
        apply_settings(&mut player, settings);
        assert_mirrored(&mut player, down, |_| 1.0);
    }

    // The reflection of a sign that has been moved away stays until the probe is captured again.
    move_node(&mut player, "sign", Transform::at(DVec3::Y * 50.0));
    let in_reflection = (SIZE[0] * (SIZE[1] / 2 - 8) + SIZE[0] / 2) as usize;
    let mut is_red_after = |seconds| {
        player.advance(seconds).unwrap();
        let mut picture = Vec::new();
        for _ in 0..8 {
            picture = next_frame(&mut player);
        }
        picture[in_reflection][0] > 128
    };
    assert!(is_red_after(5.0));
    assert!(!is_red_after(6.0));
}

#[test]
fn the_smallest_probe_has_priority_and_fades_over_its_blend_distance() {
    // The large probe sees only the blue sky. The small one captures from within a red box, far
    // above the floor.
    let folder = square_model(plain([1.0; 3], 1.0, 0.0));
    let shade = double_sided(emissive([0.0; 3], [1.0, 0.0, 0.0], 1.0));
    folder.write("shade.glb", glb(&shapes::cube(), &[shade], &[]));
    let models = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 9 }, { source = 'shade.glb', position = [0, 9, 0], scale = 0.1 }]";
    let probes =
        "reflection_probe = [{ position = [6, 1, 0], min = [-19, -2, -19], max = [19, 19, 19] },
        { position = [0, 9, 0], min = [-1, -10, -1], max = [1, 1, 1], blend = 2 }]";
    let mut player = play(
        &folder,
        &[
            models,
            probes,
            "environment.color = [0, 0, 1]",
            "player.reflections.probe_size = 32",
        ],
    );
    // The small probe's box ends at X = 1, and it fades out over the next 2 m.
    for (x, red) in [(0.5, 1.0), (1.5, 0.75), (2.5, 0.25), (3.5, 0.0)] {
        let eye = DVec3::new(x, 1.0, 1.0);
        let radiance = radiance_along(&mut player, eye, Vec3::new(0.0, -1.0, -1.0), 2.0);
        assert_color(radiance, [red, 0.0, 1.0 - red], 0.02);
    }
    apply_settings(&mut player, "reflections.probes=false");
    let radiance = radiance_along(&mut player, DVec3::ONE, Vec3::NEG_ONE, 2.0);
    assert_color(radiance, Vec3::Z, 0.01);
}

#[test]
fn screen_space_gi_adds_light_and_occludes_sky_by_the_form_factor() {
    let mut player = showroom(
        matte([1.0; 3]),
        "player.gi = { screen = true, rays = 8, radius = 0.8 }",
    );
    let as_wall = Transform::Trs {
        translation: DVec3::ZERO,
        rotation: Default::default(),
        scale: DVec3::splat(3.0),
    };
    move_node(&mut player, "sign", as_wall);
    let eye = Vec3::new(0.0, 2.0, 2.0);
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        for ray in rays_along(&mut player, eye.as_dvec3(), Vec3::NEG_ONE.with_x(0.0), 40.0) {
            let on_floor = eye - ray.direction * eye.y / ray.direction.y;
            if ray.direction.y < 0.0 && on_floor.z > 0.2 && on_floor.x.abs() < 0.3 {
                // The rays that reach the wall within the radius project to a segment of the unit
                // disc.
                let cosine = (on_floor.z / 0.8).min(1.0);
                let form_factor = (cosine.acos() - cosine * (1.0 - cosine * cosine).sqrt()) / PI;
                let from_wall = ray.radiance.x / 4.0;
                let hidden_sky = 1.0 - ray.radiance.z;
                assert!(
                    (from_wall - form_factor).abs() <= 0.08,
                    "{from_wall} at {on_floor}"
                );
                assert!(
                    (hidden_sky - form_factor).abs() <= 0.08,
                    "{hidden_sky} at {on_floor}"
                );
            }
        }
    }
}

#[test]
fn each_effect_adds_only_its_passes_to_the_frame() {
    let mut player = showroom(
        plain([1.0; 3], 1.0, 0.2),
        "light = [{ kind = 'point', position = [0, 1, 0], intensity = 1 }]",
    );
    let basic_passes = [
        "froxels",
        "select",
        "gbuffer",
        "depth pyramid",
        "select late",
        "gbuffer late",
        "depth pyramid late",
        "lighting",
        "tone",
    ];
    let defaults = player.settings.clone();
    for (settings, added) in [
        ("", ""),
        ("shadow.enabled=true shadow.contact=1", "nearest depths"),
        (
            "gi.screen=true",
            "nearest depths,ssgi,ssgi accumulate,ssgi denoise,keep light",
        ),
        (
            "reflections.screen=true",
            "nearest depths,ssr,ssr accumulate,ssr denoise,keep light",
        ),
        ("lens.aperture=2", "blur circles,bokeh tiles,bokeh,focus"),
        ("lens.shutter=0.01", "velocities,motion tiles,motion blur"),
        ("lens.flare=0.1", "flare source,flare"),
        ("render.transparency=moments film.grain=0.1", ""),
    ] {
        player.settings = defaults.clone();
        apply_settings(&mut player, settings);
        player.advance(0.01).unwrap();
        next_frame(&mut player);
        let (basic, extra): (Vec<_>, Vec<_>) = player
            .stats()
            .passes
            .into_iter()
            .partition(|pass| basic_passes.contains(pass));
        assert_eq!(basic, basic_passes, "{settings}");
        assert_eq!(extra.join(","), added, "{settings}");
    }
}
