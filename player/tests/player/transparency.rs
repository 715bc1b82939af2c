//! Blending by moments, against sorting each pixel's layers.

use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Screenshot;
use glam::Vec3;

use crate::path_tracer::glowing;
use crate::stage::{FRONT_CAMERA, render_scene, samples};

/// Sheets that cross each other: a colour, an opacity, and Z as a level and a slope along X.
const SHEETS: [(Vec3, f32, [f32; 2]); 3] = [
    (Vec3::X, 0.6, [0.0, 1.0]),
    (Vec3::Y, 0.4, [0.0, -1.0]),
    (Vec3::Z, 0.5, [0.3, 0.0]),
];

fn blended(order: &[usize], settings: &str) -> Screenshot {
    let folder = Folder::default();
    let mut models = String::new();
    for &index in order {
        let (color, opacity, [level, slope]) = SHEETS[index];
        let mut material = glowing([0.0; 3], color.into(), 1.0);
        (
            material["alphaMode"],
            material["pbrMetallicRoughness"]["baseColorFactor"][3],
        ) = ("BLEND".into(), opacity.into());
        let sheet = shapes::sheet(1, 1, |uv| {
            Vec3::new(
                uv.x * 2.0 - 1.0,
                1.0 - uv.y * 2.0,
                level + slope * (uv.x * 2.0 - 1.0),
            )
        });
        folder.write(&format!("{index}.glb"), glb(&sheet, &[material], &[]));
        models += &format!("{{ source = '{index}.glb' }},");
    }
    render_scene(
        &folder,
        &[
            FRONT_CAMERA,
            &format!("model = [{models}]"),
            "environment.intensity = 0.2",
            settings,
        ],
    )
}

/// The worst error, away from where sheets cross.
fn error(shot: &Screenshot, order: &[usize]) -> f32 {
    let errors = samples(shot)
        .filter(|(point, _)| [0.0, 0.3].iter().all(|x| (point.x.abs() - x).abs() > 0.12))
        .map(|(point, got)| {
            let mut layers = Vec::from_iter(order.iter().map(|&index| SHEETS[index]));
            layers.sort_by(|a, b| {
                (a.2[0] + a.2[1] * point.x).total_cmp(&(b.2[0] + b.2[1] * point.x))
            });
            (got - layers
                .iter()
                .fold(Vec3::splat(0.2), |under, own| under.lerp(own.0, own.1)))
            .abs()
            .max_element()
        });
    errors.fold(0.0, f32::max)
}

#[test]
fn blending_by_moments_does_not_depend_on_order_and_is_close_to_the_sorted_result() {
    let moments = "player.render.transparency = 'moments'";
    for (orders, most) in [
        ([&[0, 1][..], &[1, 0]], 0.02),
        ([&[0, 1, 2], &[2, 1, 0]], 0.08),
    ] {
        let [first, second] = orders.map(|order| blended(order, moments));
        assert!(
            samples(&first)
                .zip(samples(&second))
                .all(|(a, b)| a.1.abs_diff_eq(b.1, 0.003))
        );
        assert!(
            error(&first, orders[0]) < most,
            "{}",
            error(&first, orders[0])
        );
        assert!(error(&blended(orders[0], ""), orders[0]) > 0.2);
    }
    let sampled = blended(
        &[0, 1],
        "player.render = { transparency = 'moments', antialiasing = 'msaa' }",
    );
    assert!(error(&sampled, &[0, 1]) < 0.02);
}
