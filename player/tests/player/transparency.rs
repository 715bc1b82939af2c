//! Moment-based order-independent transparency, compared with sorting each pixel's layers.

use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Screenshot;
use glam::Vec3;

use crate::assets::{alpha_blended, emissive};
use crate::picture::samples;
use crate::stage::{FRONT_CAMERA, render_scene};

/// A translucent emissive sheet that fills the view.
#[derive(Clone, Copy)]
struct Sheet {
    color: Vec3,
    opacity: f32,
    center_z: f32,
    /// The change in Z per unit of X.
    slope: f32,
}

impl Sheet {
    fn z_at(&self, x: f32) -> f32 {
        self.center_z + self.slope * x
    }
}

/// These sheets cross at X = 0 and X = ±0.3, so no single draw order is right.
const SHEETS: [Sheet; 3] = [
    Sheet {
        color: Vec3::X,
        opacity: 0.6,
        center_z: 0.0,
        slope: 1.0,
    },
    Sheet {
        color: Vec3::Y,
        opacity: 0.4,
        center_z: 0.0,
        slope: -1.0,
    },
    Sheet {
        color: Vec3::Z,
        opacity: 0.5,
        center_z: 0.3,
        slope: 0.0,
    },
];

/// Renders the sheets with these indices, listed in this order.
fn render_sheets(order: &[usize], settings: &str) -> Screenshot {
    let folder = Folder::default();
    let mut models = String::new();
    for &index in order {
        let sheet = SHEETS[index];
        let material = alpha_blended(emissive([0.0; 3], sheet.color.into(), 1.0), sheet.opacity);
        let mesh = shapes::sheet(1, 1, |uv| {
            let x = uv.x * 2.0 - 1.0;
            Vec3::new(x, 1.0 - uv.y * 2.0, sheet.z_at(x))
        });
        folder.write(&format!("{index}.glb"), glb(&mesh, &[material], &[]));
        models += &format!("{{ source = '{index}.glb' }},");
    }
    let models = format!("model = [{models}]");
    render_scene(
        &folder,
        &[
            FRONT_CAMERA,
            &models,
            "environment.intensity = 0.2",
            settings,
        ],
    )
}

/// Returns the largest difference from back-to-front blending, away from where the sheets cross.
fn max_error(shot: &Screenshot, order: &[usize]) -> f32 {
    let mut sheets: Vec<Sheet> = order.iter().map(|&index| SHEETS[index]).collect();
    let mut max_error = 0.0f32;
    for (point, radiance) in samples(shot) {
        if [0.0, 0.3]
            .iter()
            .any(|crossing| (point.x.abs() - crossing).abs() <= 0.12)
        {
            continue;
        }
        sheets.sort_by(|a, b| a.z_at(point.x).total_cmp(&b.z_at(point.x)));
        let mut expected = Vec3::splat(0.2);
        for sheet in &sheets {
            expected = expected.lerp(sheet.color, sheet.opacity);
        }
        max_error = max_error.max((radiance - expected).abs().max_element());
    }
    max_error
}

#[test]
fn moment_transparency_is_order_independent_and_close_to_sorting() {
    let moments = "player.render.transparency = 'moments'";
    for (order, tolerance) in [(vec![0, 1], 0.02), (vec![0, 1, 2], 0.08)] {
        let reversed_order: Vec<usize> = order.iter().rev().copied().collect();
        let shot = render_sheets(&order, moments);
        let reversed = render_sheets(&reversed_order, moments);
        for ((_, a), (_, b)) in samples(&shot).zip(samples(&reversed)) {
            assert!(a.abs_diff_eq(b, 0.003));
        }
        let error = max_error(&shot, &order);
        assert!(error < tolerance, "{error}");
        // The default, which sorts whole meshes, gets this scene wrong.
        assert!(max_error(&render_sheets(&order, ""), &order) > 0.2);
    }
    let with_msaa = render_sheets(
        &[0, 1],
        "player.render = { transparency = 'moments', antialiasing = 'msaa' }",
    );
    assert!(max_error(&with_msaa, &[0, 1]) < 0.02);
}
