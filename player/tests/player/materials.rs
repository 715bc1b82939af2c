//! Textures and material factors, from a source file to radiance.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, Mesh, shapes};
use glam::Vec3;
use serde_json::{Value, json};

use crate::assets::{
    black_and_white_png, double_sided, folder_with_model, square_model, white_wall,
};
use crate::picture::{assert_color, center_pixel, center_radiance, coverage, samples};
use crate::radiometry::ggx_energy_loss;
use crate::stage::{FRONT_CAMERA, MODEL, render_scene};

/// Under this uniform sky, a matte surface's radiance equals its albedo.
const FURNACE: &str = "environment.color = [1, 1, 1]";

/// Returns a square whose `material` has `image` in the slot that the JSON keys of `path` lead to.
fn textured(mut material: Value, path: &[&str], image: Vec<u8>) -> Folder {
    let mut slot = &mut material;
    for key in path {
        slot = &mut slot[key];
    }
    *slot = json!({ "index": 0 });
    folder_with_model(&shapes::square(), &[material], &[image])
}

const BASE_COLOR: &[&str] = &["pbrMetallicRoughness", "baseColorTexture"];

#[test]
fn a_colour_texture_is_upright_and_decoded_from_srgb() {
    // The sRGB value 188 decodes to 0.5, and 137 to 0.25.
    let quadrants = png(64, 64, |x, y| {
        let red = if x < 32 { 188 } else { 0 };
        let green = if y < 32 { 255 } else { 137 };
        [red, green, 0, 255]
    });
    let folder = textured(matte([1.0; 3]), BASE_COLOR, quadrants);
    for (point, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE])) {
        // Quadrants blend where they meet, and also at the border, because the image repeats.
        if (0.1..0.9).contains(&point.x.abs()) && (0.1..0.9).contains(&point.y.abs()) {
            let red = if point.x < 0.0 { 0.5 } else { 0.0 };
            let green = if point.y > 0.0 { 1.0 } else { 0.25 };
            assert!(
                radiance.abs_diff_eq(Vec3::new(red, green, 0.0), 0.015),
                "{radiance} at {point}"
            );
        }
    }
}

#[test]
fn a_distant_chequer_averages_to_half_its_light() {
    let chequer = black_and_white_png(512, 512, |x, y| (x + y) % 2 == 0);
    let folder = textured(matte([1.0; 3]), BASE_COLOR, chequer);
    for (_, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE])) {
        assert_color(radiance, [0.5; 3], 0.03);
    }
}

#[test]
fn base_colour_factor_vertex_colour_and_tint_multiply() {
    let mesh = Mesh {
        colors: vec![[0.5, 1.0, 0.25, 1.0]; 4],
        ..shapes::square()
    };
    let tinted = "model = [{ source = 'model.glb', tint = [1, 0.5, 1] }]";
    let shot = render_scene(
        &folder_with_model(&mesh, &[matte([0.8; 3])], &[]),
        &[FRONT_CAMERA, tinted, FURNACE],
    );
    assert_color(center_radiance(&shot), [0.4, 0.4, 0.2], 0.02);
}

#[test]
fn normal_maps_work_with_generated_tangents_and_mirrored_instances() {
    // This colour encodes the normal (0.48, 0.6, 0.64).
    let folder = textured(
        matte([1.0; 3]),
        &["normalTexture"],
        png(8, 8, |_, _| [189, 204, 209, 255]),
    );
    for mirror in [1.0, -1.0] {
        // Each light has one colour and lies along one axis, so the radiance's channels equal the
        // normal's components.
        let lights = format!(
            "light = [{{ kind = 'directional', direction = [{}, 0, 0], color = [1, 0, 0], intensity = {PI} }},
                {{ kind = 'directional', direction = [0, -1, 0], color = [0, 1, 0], intensity = {PI} }},
                {{ kind = 'directional', direction = [0, 0, -1], color = [0, 0, 1], intensity = {PI} }}]",
            -mirror
        );
        let model = format!("model = [{{ source = 'model.glb', scale = [{mirror}, 1, 1] }}]");
        assert_color(
            center_radiance(&render_scene(&folder, &[FRONT_CAMERA, &model, &lights])),
            [0.48, 0.6, 0.64],
            0.02,
        );
    }
}

#[test]
fn roughness_comes_from_green_and_metal_from_blue() {
    let path = ["pbrMetallicRoughness", "metallicRoughnessTexture"];
    let image = png(8, 8, |_, _| [0, 102, 255, 255]);
    let folder = textured(plain([1.0; 3], 1.0, 1.0), &path, image);
    let sun = "light = [{ kind = 'directional', intensity = 1000 }]";
    let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, sun]);
    // This is the peak of GGX for a white metal whose roughness is 102 / 255.
    let expected = 1000.0 * (1.0 / (4.0 * 0.4f32.powi(4)) + ggx_energy_loss(0.4)) / PI;
    assert_near(center_radiance(&shot).x, expected, 0.01);
}

#[test]
fn occlusion_dims_the_environment_and_emission_needs_no_light() {
    let folder = textured(
        matte([1.0; 3]),
        &["occlusionTexture"],
        png(8, 8, |_, _| [51, 255, 255, 255]),
    );
    assert_color(
        center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE])),
        [0.2; 3],
        0.02,
    );
    let mut glowing = matte([1.0; 3]);
    glowing["emissiveFactor"] = json!([1, 0.5, 1]);
    let folder = textured(
        glowing,
        &["emissiveTexture"],
        png(8, 8, |_, _| [255, 255, 137, 255]),
    );
    assert_color(
        center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL])),
        [1.0, 0.5, 0.25],
        0.02,
    );
}

#[test]
fn an_unlit_material_shows_its_colour_under_any_light() {
    let mut unlit = plain([0.5, 0.25, 0.0], 1.0, 0.2);
    unlit["extensions"]["KHR_materials_unlit"] = json!({});
    let folder = square_model(unlit);
    let color_in_srgb = [188, 137, 0];
    for light in ["", "environment.intensity = 5000"] {
        let shot = render_scene(
            &folder,
            &[FRONT_CAMERA, MODEL, light, "player.tone.curve = 'linear'"],
        );
        let pixel = center_pixel(&shot);
        for (encoded, expected) in pixel.iter().zip(color_in_srgb) {
            assert!(encoded.abs_diff(expected) <= 2, "{pixel:?}");
        }
    }
}

#[test]
fn alpha_masking_keeps_only_texels_above_the_cutoff() {
    let mut leaf = matte([1.0; 3]);
    leaf["alphaMode"] = json!("MASK");
    leaf["alphaCutoff"] = json!(0.75);
    // Alpha rises evenly from left to right, so a quarter is above the cutoff.
    let alpha_ramp = png(64, 64, |x, _| [255, 255, 255, x as u8 * 4 + 2]);
    let folder = textured(leaf, BASE_COLOR, alpha_ramp);
    for method in ["none", "msaa", "taa"] {
        let setting = format!("player.render.antialiasing = '{method}'");
        let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, &setting]);
        assert_near(coverage(&shot), 0.25, 0.1);
    }
}

#[test]
fn a_back_face_is_drawn_only_if_double_sided_and_then_faces_the_eye() {
    let lines = [
        FRONT_CAMERA,
        "model = [{ source = 'model.glb', rotation = [0, 180, 0] }]",
        "light = [{ kind = 'directional', intensity = 3.14159 }]",
    ];
    let one_sided = render_scene(&white_wall(), &lines);
    assert_eq!(coverage(&one_sided), 0.0);
    let two_sided = render_scene(&square_model(double_sided(matte([1.0; 3]))), &lines);
    assert_color(center_radiance(&two_sided), [1.0; 3], 0.01);
}

#[test]
fn each_mesh_part_keeps_its_material_at_coarse_lods() {
    let ball = shapes::split_into_parts(shapes::sphere(40), |point| u32::from(point.x > 0.0));
    let folder = folder_with_model(
        &ball,
        &[matte([1.0, 0.0, 0.0]), matte([0.0, 1.0, 0.0])],
        &[],
    );
    let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE]);
    for (point, radiance) in
        samples(&shot).filter(|(point, _)| point.length() < 0.9 && point.x.abs() > 0.1)
    {
        assert_color(
            radiance,
            if point.x < 0.0 { Vec3::X } else { Vec3::Y },
            0.01,
        );
    }
}

#[test]
fn textures_can_use_the_second_uv_set_with_a_transform() {
    let mut square = shapes::square();
    square.uvs[1] = vec![[0.125, 0.5]; square.positions.len()];
    let mut material = matte([1.0; 3]);
    let transform = json!({ "KHR_texture_transform": { "scale": [2, 1], "offset": [0.375, 0] } });
    material["pbrMetallicRoughness"]["baseColorTexture"] =
        json!({ "index": 0, "texCoord": 1, "extensions": transform });
    // The transform takes U to 0.625, which lies in the third quarter. Only that quarter is green.
    let green_third = png(64, 8, |x, _| {
        if x / 16 == 2 {
            [0, 255, 0, 255]
        } else {
            [255, 0, 0, 255]
        }
    });
    let shot = render_scene(
        &folder_with_model(&square, &[material], &[green_third]),
        &[FRONT_CAMERA, MODEL, "environment.intensity = 1"],
    );
    for (_, radiance) in samples(&shot) {
        assert_color(radiance, [0.0, 1.0, 0.0], 0.02);
    }
}

#[test]
fn a_gltf_without_normals_is_flat_shaded() {
    // The roof's slopes are 1 in 4, so its ridge is too blunt to count as a crease.
    let roof = Mesh {
        positions: [-1.0, 1.0]
            .iter()
            .flat_map(|&y| [[-1.0, y, 0.0], [0.0, y, 0.25], [1.0, y, 0.0]])
            .collect(),
        indices: vec![0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4],
        // The mesh is one submesh of four triangles.
        parts: vec![4],
        ..Default::default()
    };
    let folder = folder_with_model(&roof, &[matte([1.0; 3])], &[]);
    let sun = "light = [{ kind = 'directional', direction = [-1, 0, -1], intensity = 1 }]";
    for path in [
        "player.render.path = 'deferred'",
        "player.render.path = 'forward'",
    ] {
        let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, sun, path]);
        for (point, radiance) in samples(&shot).filter(|(point, _)| point.x.abs() > 0.01) {
            let normal = Vec3::new(0.25 * point.x.signum(), 0.0, 1.0).normalize();
            assert_color(
                radiance,
                [normal.dot(Vec3::new(1.0, 0.0, 1.0).normalize()) / PI; 3],
                0.02,
            );
        }
    }
}

#[test]
fn ignoring_vertex_colours_keeps_the_instance_tint() {
    let mut square = shapes::square();
    square.colors = vec![[1.0, 0.0, 0.0, 1.0]; square.positions.len()];
    let folder = folder_with_model(&square, &[matte([1.0; 3])], &[]);
    let model = "model = [{ source = 'model.glb', tint = [1, 0.5, 1] }]";
    for (setting, color) in [("auto", [1.0, 0.0, 0.0]), ("ignore", [1.0, 0.5, 1.0])] {
        let setting = format!("cook.material.vertex_colors = '{setting}'");
        assert_color(
            center_radiance(&render_scene(
                &folder,
                &[FRONT_CAMERA, model, "environment.intensity = 1", &setting],
            )),
            color,
            0.02,
        );
    }
}
