//! Depth peeling and moment-based transparency, compared with sorting each pixel's layers.

use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Screenshot;
use glam::{Affine3A, Vec3};

use crate::assets::{
    alpha_blended, blended_emitter, double_sided, emissive, place_models, stack_of_panes,
};
use crate::picture::{assert_color, center_radiance, samples};
use crate::stage::{FRONT_CAMERA, MODEL, play, ran_pass, render_scene, square_screenshot};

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
        // Sorting whole meshes gets this scene wrong.
        let sorted = render_sheets(&order, "player.render.transparency = 'sorted'");
        assert!(max_error(&sorted, &order) > 0.2);
    }
    let with_msaa = render_sheets(
        &[0, 1],
        "player.render = { transparency = 'moments', antialiasing = 'msaa' }",
    );
    assert!(max_error(&with_msaa, &[0, 1]) < 0.02);
}

/// Half floats round each blend to about a thousandth.
const EXACT: f32 = 0.005;

/// Returns the light of these colours and opacities, listed from near to far, in front of black.
fn blend(layers: &[(Vec3, f32)]) -> Vec3 {
    let over = |behind: Vec3, &(color, opacity): &(Vec3, f32)| behind.lerp(color, opacity);
    layers.iter().rev().fold(Vec3::ZERO, over)
}

#[test]
fn crossing_sheets_blend_in_each_pixels_order_by_default() {
    for order in [[0, 1, 2], [2, 1, 0]] {
        let error = max_error(&render_sheets(&order, ""), &order);
        assert!(error < EXACT, "{error}");
    }
}

#[test]
fn a_liquid_lies_between_the_walls_of_its_blended_bottle() {
    let bottle = (Vec3::Y, 0.4);
    let liquid = (Vec3::X, 0.7);
    let models =
        [(bottle, "scale = 0.9"), (liquid, "scale = 0.6")].map(|((color, opacity), keys)| {
            let material = double_sided(blended_emitter(color.into(), opacity));
            (material, keys.to_owned())
        });
    let folder = Folder::default();
    let models = place_models(&folder, &shapes::cube(), &models);
    let shot = render_scene(
        &folder,
        &[FRONT_CAMERA, &models, "environment.intensity = 0"],
    );
    let expected = blend(&[bottle, liquid, liquid, bottle]);
    assert_color(center_radiance(&shot), expected, EXACT);
}

#[test]
fn the_cards_of_one_mesh_err_by_no_more_than_the_light_that_reaches_the_tail() {
    const CARDS: u8 = 12;
    const OPACITY: f32 = 0.6;
    // The cards are 1 cm apart, and their two materials alternate.
    let card = |index: u8| {
        let offset = Vec3::NEG_Z * 0.01 * f32::from(index);
        shapes::transformed(shapes::square(), Affine3A::from_translation(offset))
    };
    let cards = shapes::merge_meshes((0..CARDS).map(card));
    let mesh = shapes::split_into_parts(cards, |point| (-point.z * 100.0).round() as u32 % 2);
    let colors = [Vec3::X, Vec3::Y];
    let materials = colors.map(|color| blended_emitter(color.into(), OPACITY));
    let folder = Folder::default();
    folder.write("model.glb", glb(&mesh, &materials, &[]));
    let mut player = play(&folder, &[FRONT_CAMERA, MODEL, "environment.intensity = 0"]);

    let layers: Vec<_> = (0..CARDS)
        .map(|index| (colors[usize::from(index % 2)], OPACITY))
        .collect();
    for peeled in [player.settings.render.peeled_layers, 16] {
        player.settings.render.peeled_layers = peeled;
        let radiance = center_radiance(&square_screenshot(&mut player));
        let error = (radiance - blend(&layers)).abs().max_element();
        let reaches_tail = (1.0 - OPACITY).powi(peeled as i32);
        assert!(error < reaches_tail + EXACT, "{peeled}: {error}");
    }
}

#[test]
fn more_separate_panes_than_are_peeled_stay_exact_and_an_opaque_wall_hides_the_rest() {
    let layers: Vec<_> = (0..9u8)
        .map(|index| {
            let fraction = f32::from(index) / 8.0;
            let opacity = if index == 7 { 1.0 } else { 0.2 };
            (Vec3::new(fraction, 1.0 - fraction, 0.5), opacity)
        })
        .collect();
    let materials: Vec<_> = layers
        .iter()
        .map(|&(color, opacity)| blended_emitter(color.into(), opacity))
        .collect();
    let folder = Folder::default();
    let panes = stack_of_panes(&folder, &materials);
    let mut player = play(&folder, &[FRONT_CAMERA, &panes]);
    let radiance = center_radiance(&square_screenshot(&mut player));
    assert_color(radiance, blend(&layers), EXACT);
    assert!(ran_pass(&player, "transparent tail"));
}
