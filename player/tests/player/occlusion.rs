//! Ambient occlusion against the open share of the sky.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::shapes;
use glam::Vec3;

use crate::stage::{folder_with_model, play};

/// Red from the sky and green from the sun, as shares of what an open wall gets: in a right-angled crease, and beside it.
fn in_a_crease(settings: &str) -> [Vec3; 2] {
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
    // Nearly black, so that no light bounces.
    let shot = play(
        &folder_with_model(&shapes::square(), &[matte([0.031; 3])], &[]),
        &lines,
    )
    .screenshot([256, 256])
    .unwrap();
    [131, 220].map(|column| {
        (96..160)
            .map(|row| Vec3::from_slice(&shot.radiance[row * 256 + column]))
            .sum::<Vec3>()
            / 64.0
            / 0.031
    })
}

#[test]
fn a_crease_sees_about_half_the_sky_and_all_of_the_sun() {
    // The other wall ends at the radius, so a little more than half is open.
    for (method, most) in [("gtao", 0.68), ("hbao", 0.8), ("ssao", 0.8)] {
        let [crease, open] = in_a_crease(&format!("ao = {{ method = '{method}', radius = 2 }}"));
        assert!(
            (0.48..most).contains(&crease.x) && (crease.y - 1.0).abs() < 0.03,
            "{method}: {crease}"
        );
        assert!(
            open.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 0.03),
            "{method}: {open}"
        );
    }
    let [once, twice, short] = ["radius = 2", "radius = 2, intensity = 2", "radius = 0.05"]
        .map(|own| in_a_crease(&format!("ao = {{ method = 'gtao', {own} }}"))[0].x);
    assert!(
        (twice - once * once).abs() < 0.03 && short > 0.95,
        "{once}, {twice}, {short}"
    );
}
