//! Contact shadows, moment shadow maps, and the shadows of translucent surfaces.
//!
//! The wall is the plane Z = 0, and a caster's height is its distance in front of the wall.

use std::ops::Range;

use cookhouse_fixtures::glb::{glb, matte, plain, with_extensions};
use cookhouse_fixtures::shapes;
use glam::Vec3;
use serde_json::{Value, json};

use crate::assets::{alpha_blended, white_wall};
use crate::picture::{assert_color, samples};
use crate::stage::{FRONT_CAMERA, apply_settings, play, square_screenshot};

const SUN: &str = "kind = 'directional', direction = [1, 0, -1], intensity = 10";
const LAMP: &str = "kind = 'point', position = [-20, 0, 20], intensity = 10000";

/// A shadow caster in front of the wall, from X = -0.8 to -0.4. It is a square, except that at a
/// height of 0 it is a block that stands out 0.4 from the wall.
#[derive(Clone)]
struct Caster {
    material: Value,
    height: f32,
}

fn opaque_caster(height: f32) -> Caster {
    Caster {
        material: matte([1.0; 3]),
        height,
    }
}

/// The fraction of the light that reaches one point of the wall's middle row.
struct Visibility {
    x: f32,
    fraction: Vec3,
}

/// Compares the wall with and without shadows, along the part of its middle row that no caster
/// hides.
fn shadow_profile(light: &str, casters: &[Caster], settings: &str) -> Vec<Visibility> {
    let folder = white_wall();
    let mut models = String::from("model = [{ source = 'model.glb' }");
    for (index, Caster { material, height }) in casters.iter().enumerate() {
        let (mesh, depth) = if *height == 0.0 {
            (shapes::cube(), 0.4)
        } else {
            (shapes::square(), 1.0)
        };
        let file = glb(&mesh, std::slice::from_ref(material), &[]);
        folder.write(&format!("{index}.glb"), file);
        models += &format!(
            ", {{ source = '{index}.glb', position = [-0.6, 0, {height}], scale = [0.2, 0.5, {depth}] }}"
        );
    }
    models += "]";
    let lights = format!("light = [{{ {light} }}]");
    let mut player = play(&folder, &[FRONT_CAMERA, &models, &lights]);
    let unshadowed = square_screenshot(&mut player);
    apply_settings(
        &mut player,
        &format!("shadow.enabled=true shadow.resolution=1024 {settings}"),
    );
    let shadowed = square_screenshot(&mut player);

    let mut profile = Vec::new();
    for ((point, unshadowed), (_, shadowed)) in samples(&unshadowed).zip(samples(&shadowed)) {
        if point.y == 0.0 && point.x > -0.36 {
            profile.push(Visibility {
                x: point.x,
                fraction: shadowed / unshadowed,
            });
        }
    }
    profile
}

/// Asserts that the fraction `in_shadow` of the light arrives within `span`, and all of it
/// elsewhere. Points near the shadow's edges are not checked.
#[track_caller]
fn assert_shadow(profile: &[Visibility], span: Range<f32>, in_shadow: Vec3) {
    for &Visibility { x, fraction } in profile {
        let edge_distance = (x - span.start).abs().min((x - span.end).abs());
        if edge_distance > 0.07 {
            let expected = if span.contains(&x) {
                in_shadow
            } else {
                Vec3::ONE
            };
            // Adding 1 keeps the relative tolerance above zero in full shadow.
            assert_color(fraction + 1.0, 1.0 + expected, 0.02);
        }
    }
}

#[test]
fn contact_shadows_match_the_geometry_and_obey_their_length() {
    // Both lights are at 45 degrees, so the shadow ends 0.4 past the block, at X = 0.
    let block = [opaque_caster(0.0)];
    for (light, path) in [(SUN, "deferred"), (LAMP, "deferred"), (LAMP, "forward")] {
        let light = format!("{light}, shadows = false");
        let settings = format!("shadow.contact=1.2 render.path={path}");
        let profile = shadow_profile(&light, &block, &settings);
        assert_shadow(&profile, -0.5..0.0, Vec3::ZERO);
    }
    // Contact shadows are off by default.
    assert_shadow(&shadow_profile(LAMP, &block, ""), -0.5..0.0, Vec3::ONE);
    // A shorter ray gives a shorter shadow.
    for visibility in shadow_profile(LAMP, &block, "shadow.contact=0.2") {
        assert!(visibility.x < -0.2 || visibility.fraction.x > 0.99);
    }
}

#[test]
fn moment_shadows_do_not_leak_light_where_casters_overlap() {
    // The upper caster's edge falls within the lower one's shadow, where a variance shadow map
    // would leak light.
    let casters = [opaque_caster(0.6), opaque_caster(0.85)];
    let under_sun = shadow_profile(SUN, &casters, "shadow.filter=moments");
    assert_shadow(&under_sun, -0.2..0.45, Vec3::ZERO);

    let spot = "kind = 'spot', position = [-8, 0, 8], direction = [1, 0, -1], outer_angle = 15, intensity = 1000, shadows = true";
    let settings = "shadow.filter=moments shadow.lamp_resolution=1024";
    let under_spot = shadow_profile(spot, &casters, settings);
    assert_shadow(&under_spot, -0.216..0.503, Vec3::ZERO);

    let penumbra_pixels = |filter| {
        let settings = format!("shadow.resolution=128 shadow.cascades=1 shadow.filter={filter}");
        shadow_profile(SUN, &casters, &settings)
            .iter()
            .filter(|visibility| (0.1..0.9).contains(&visibility.fraction.x))
            .count()
    };
    assert!(penumbra_pixels("moments") > penumbra_pixels("pcf"));
}

#[test]
fn translucent_casters_multiply_the_light_by_their_transmittance() {
    let transmission = json!({ "transmission": { "transmissionFactor": 1 } });
    let glass = Caster {
        material: with_extensions(plain([0.9, 0.5, 0.1], 0.0, 0.0), transmission),
        height: 0.6,
    };
    let veil = Caster {
        material: alpha_blended(matte([1.0; 3]), 0.4),
        height: 0.61,
    };
    let casters = [glass.clone(), veil];
    // The glass reflects 4% and tints the rest. The veil lets 60% through.
    let through_glass = Vec3::new(0.9, 0.5, 0.1) * 0.96;
    let through_both = through_glass * 0.6;

    let profile = shadow_profile(SUN, &casters[..1], "");
    assert_shadow(&profile, -0.2..0.2, through_glass);
    let profile = shadow_profile(SUN, &casters, "render.path=forward");
    assert_shadow(&profile, -0.2..0.2, through_both);
    let lamp = format!("{LAMP}, shadows = true");
    let profile = shadow_profile(&lamp, &casters, "shadow.lamp_resolution=2048");
    assert_shadow(&profile, -0.2..0.2, through_both);
    let profile = shadow_profile(SUN, &casters, "shadow.translucent=false");
    assert_shadow(&profile, -0.2..0.2, Vec3::ONE);

    // Glass behind the wall casts no shadow on it.
    let behind = Caster {
        height: -0.6,
        ..glass
    };
    assert_shadow(&shadow_profile(SUN, &[behind], ""), -0.2..0.2, Vec3::ONE);
}
