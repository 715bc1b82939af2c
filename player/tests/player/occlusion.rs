//! Ambient occlusion, compared with the fraction of the sky that a point can see.

use cookhouse_fixtures::glb::matte;
use glam::Vec3;

use crate::assets::square_model;
use crate::stage::play;

/// Renders two walls that meet at a right angle. Returns the light in the crease and the light away
/// from it, as fractions of what an open wall gets. Red comes from the sky and green from the sun.
fn light_in_crease_and_open(settings: &str) -> [Vec3; 2] {
    // The walls are nearly black, so that no light bounces between them.
    const ALBEDO: f32 = 0.031;
    let models = "model = [{ source = 'model.glb', scale = 9, rotation = [0, 45, 0] }, { source = 'model.glb', scale = 9, rotation = [0, -45, 0] }]";
    let light = "environment.color = [1, 0, 0]\nlight = [{ kind = 'directional', color = [0, 1, 0], intensity = 4.4429 }]";
    let lines = [
        "camera = [{ position = [0, 0, 20], height = 8 }]",
        models,
        light,
        "[player]",
        "render.antialiasing = 'taa'",
        settings,
    ];
    let shot = play(&square_model(matte([ALBEDO; 3])), &lines)
        .screenshot([256, 256])
        .unwrap();
    [131, 220].map(|column| {
        let sum: Vec3 = (96..160)
            .map(|row| Vec3::from_slice(&shot.radiance[row * 256 + column]))
            .sum();
        sum / 64.0 / ALBEDO
    })
}

#[test]
fn a_crease_sees_about_half_the_sky_and_all_of_the_sun() {
    // The other wall occludes only within the radius, so a little more than half of the sky is
    // open.
    for (method, max_visibility) in [("gtao", 0.68), ("hbao", 0.8), ("ssao", 0.8)] {
        let [crease, open] =
            light_in_crease_and_open(&format!("ao = {{ method = '{method}', radius = 2 }}"));
        assert!(
            (0.48..max_visibility).contains(&crease.x),
            "{method}: {crease}"
        );
        assert!((crease.y - 1.0).abs() < 0.03, "{method}: {crease}");
        assert!(
            open.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 0.03),
            "{method}: {open}"
        );
    }

    let visibility_with = |keys: &str| {
        let [crease, _] = light_in_crease_and_open(&format!("ao = {{ method = 'gtao', {keys} }}"));
        crease.x
    };
    // The intensity is an exponent.
    let normal = visibility_with("radius = 2");
    let intense = visibility_with("radius = 2, intensity = 2");
    assert!(
        (intense - normal * normal).abs() < 0.03,
        "{normal}, {intense}"
    );
    let short_range = visibility_with("radius = 0.05");
    assert!(short_range > 0.95, "{short_range}");
}
