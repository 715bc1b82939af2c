//! Camera projections, clip planes, camera selection and default framing.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::CameraChoice;
use cookhouse_player::formats::scene::Transform;
use glam::{Affine3A, DVec3, Vec3};

use crate::assets::{folder_with_model, white_wall};
use crate::picture::{center_pixel, center_radiance, coverage};
use crate::stage::{
    FRONT_CAMERA, MODEL, SIDE, move_node, play, play_file, render_scene, square_screenshot,
};

#[test]
fn a_sphere_has_the_right_area_in_both_projections() {
    let folder = folder_with_model(&shapes::sphere(20), &[matte([1.0; 3])], &[]);
    let coverage_with = |lens: &str| {
        let camera = format!("camera = [{{ position = [0, 0, 3], {lens} }}]");
        let mut player = play(&folder, &[&camera, MODEL, "player.lod.error_px = 0"]);
        coverage(&player.screenshot([400, 200]).unwrap())
    };
    // From 3 radii away, the silhouette has a radius of 1 / √8 on an image plane of 4 by 2.
    assert_near(coverage_with("fov = 90"), PI / 8.0 / 8.0, 0.01);
    // The orthographic view shows a disc of radius 1 in a picture of 8 by 4.
    assert_near(coverage_with("height = 4"), PI / 32.0, 0.01);
}

#[test]
fn nothing_is_seen_before_the_near_plane_or_past_the_far_one() {
    let folder = white_wall();
    for lens in ["fov = 10", "height = 1"] {
        for (planes, expected) in [
            ("near = 4.99, far = 5.01", 1.0),
            ("near = 5.01", 0.0),
            ("far = 4.99", 0.0),
        ] {
            let camera = format!("camera = [{{ position = [0, 0, 5], {lens}, {planes} }}]");
            let shot = render_scene(&folder, &[&camera, MODEL]);
            assert_eq!(coverage(&shot), expected, "{lens}, {planes}");
        }
    }
}

#[test]
fn a_name_or_a_field_of_view_overrides_the_scenes_camera() {
    let cameras = "camera = [{ name = 'away' }, { name = 'wide', position = [0, 0, 2], fov = 90, main = true }]";
    let mut player = play(&white_wall(), &[cameras, MODEL]);
    assert_near(coverage(&player.screenshot([64; 2]).unwrap()), 0.25, 0.0);
    player.fov_y = Some(0.5);
    assert_near(coverage(&player.screenshot([64; 2]).unwrap()), 1.0, 0.0);
    player.camera = CameraChoice::Named("away".into());
    assert_near(coverage(&player.screenshot([64; 2]).unwrap()), 0.0, 0.0);
}

#[test]
fn a_model_without_a_scene_is_framed_and_lit_at_any_size() {
    for size in [1e-3, 1.0, 1e4] {
        let cube = shapes::transformed(shapes::cube(), Affine3A::from_scale(Vec3::splat(size)));
        let folder = folder_with_model(&cube, &[matte([0.5; 3])], &[]);
        let shot = square_screenshot(&mut play_file(&folder, "model.glb"));
        assert!((0.4..0.8).contains(&coverage(&shot)));
        let top_row = &shot.radiance[..SIDE as usize];
        assert!(top_row.iter().all(|texel| texel[3] == 0.0));
        assert!((80..230).contains(&center_pixel(&shot)[1]));
    }
}

#[test]
fn an_empty_scene_is_black() {
    let shot = render_scene(&Folder::default(), &[]);
    assert!(shot.radiance.iter().all(|texel| *texel == [0.0; 4]));
    assert!(shot.picture.iter().all(|pixel| pixel[..3] == [0; 3]));
}

#[test]
fn moving_a_node_moves_its_meshes_and_lights_in_the_next_picture() {
    let lines = [
        FRONT_CAMERA,
        "node = [{ name = 'cart', position = [9, 0, 0] }]",
        "model = [{ source = 'model.glb', parent = 'cart' }]",
        "light = [{ kind = 'point', intensity = 1, position = [0, 0, 1], parent = 'cart' }]",
    ];
    let mut player = play(&white_wall(), &lines);
    assert_eq!(coverage(&square_screenshot(&mut player)), 0.0);
    move_node(&mut player, "cart", Transform::at(DVec3::ZERO));
    // One candela at one metre gives one lux, which a white wall reflects as 1 / π nits.
    let radiance = center_radiance(&square_screenshot(&mut player));
    assert_near(radiance.x, 1.0 / PI, 0.01);
}

#[test]
fn a_scene_ten_thousand_kilometres_out_looks_the_same() {
    let folder = folder_with_model(&shapes::boulder(10), &[matte([1.0; 3])], &[]);
    let picture_at = |far: f64| {
        let lines = [
            &format!("node = [{{ name = 'all', position = [{far}, {far}, {far}] }}]"),
            "model = [{ source = 'model.glb', parent = 'all' }]",
            "light = [{ kind = 'point', intensity = 10, position = [1, 1, 2], parent = 'all' }]",
            "camera = [{ position = [0.1, 0.2, 3.3], parent = 'all' }]",
        ];
        render_scene(&folder, &lines).picture
    };
    let at_origin = picture_at(0.0);
    let far_out = picture_at(1e7 + 0.3);
    let differing = at_origin
        .iter()
        .zip(&far_out)
        .filter(|(a, b)| a[0].abs_diff(b[0]) > 1)
        .count();
    assert!(differing < 5);
}
