//! What each camera sees.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::CameraChoice;
use cookhouse_player::formats::scene::Transform;
use glam::DVec3;

use crate::stage::{
    FRONT_CAMERA, MODEL, SIDE, center_radiance, coverage, folder_with_model, play, play_file,
    render_scene,
};

fn wall() -> Folder {
    folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[])
}

#[test]
fn a_ball_covers_the_disc_that_its_projection_gives() {
    let folder = folder_with_model(&shapes::sphere(20), &[matte([1.0; 3])], &[]);
    let covered = |lens: &str| {
        let camera = format!("camera = [{{ position = [0, 0, 3], {lens} }}]");
        coverage(
            &play(&folder, &[&camera, MODEL, "player.lod.error_px = 0"])
                .screenshot([400, 200])
                .unwrap(),
        )
    };
    // From 3 radii away, the outline's slope is 1 / √8. The pictures span 4 by 2, and 8 by 4.
    assert_near(covered("fov = 90"), PI / 8.0 / 8.0, 0.01);
    assert_near(covered("height = 4"), PI / 32.0, 0.01);
}

#[test]
fn nothing_is_seen_before_the_near_plane_or_past_the_far_one() {
    let folder = wall();
    for lens in ["fov = 10", "height = 1"] {
        let covered = ["near = 4.99, far = 5.01", "near = 5.01", "far = 4.99"].map(|planes| {
            coverage(&render_scene(
                &folder,
                &[
                    &format!("camera = [{{ position = [0, 0, 5], {lens}, {planes} }}]"),
                    MODEL,
                ],
            ))
        });
        assert_eq!(covered, [1.0, 0.0, 0.0], "{lens}");
    }
}

#[test]
fn a_name_or_a_field_of_view_overrides_the_scenes_camera() {
    let cameras = "camera = [{ name = 'away' }, { name = 'wide', position = [0, 0, 2], fov = 90, main = true }]";
    let mut player = play(&wall(), &[cameras, MODEL]);
    assert_near(coverage(&player.screenshot([64; 2]).unwrap()), 0.25, 0.0);
    player.fov_y = Some(0.5);
    assert_near(coverage(&player.screenshot([64; 2]).unwrap()), 1.0, 0.0);
    player.camera = CameraChoice::Named("away".into());
    assert_near(coverage(&player.screenshot([64; 2]).unwrap()), 0.0, 0.0);
}

#[test]
fn a_bare_model_of_any_size_is_framed_whole_and_lit() {
    for size in [1e-3, 1.0, 1e4] {
        let cube = shapes::moved(
            shapes::cube(),
            glam::Affine3A::from_scale(glam::Vec3::splat(size)),
        );
        let shot = play_file(
            &folder_with_model(&cube, &[matte([0.5; 3])], &[]),
            "model.glb",
        )
        .screenshot([SIDE; 2])
        .unwrap();
        assert!(
            (0.4..0.8).contains(&coverage(&shot))
                && shot.radiance[..SIDE as usize]
                    .iter()
                    .all(|top| top[3] == 0.0)
        );
        assert!((80..230).contains(&shot.picture[shot.picture.len() / 2][1]));
    }
}

#[test]
fn an_empty_scene_is_black() {
    let shot = render_scene(&Folder::default(), &[]);
    assert!(
        shot.radiance.iter().all(|texel| *texel == [0.0; 4])
            && shot.picture.iter().all(|p| p[..3] == [0; 3])
    );
}

#[test]
fn moving_a_node_moves_its_meshes_and_lights_in_the_next_picture() {
    let lines = [
        FRONT_CAMERA,
        "node = [{ name = 'cart', position = [9, 0, 0] }]",
        "model = [{ source = 'model.glb', parent = 'cart' }]",
        "light = [{ kind = 'point', intensity = 1, position = [0, 0, 1], parent = 'cart' }]",
    ];
    let mut player = play(&wall(), &lines);
    assert_eq!(coverage(&player.screenshot([SIDE; 2]).unwrap()), 0.0);
    let cart = player.world().find("cart").unwrap();
    player
        .world_mut()
        .set_transform(cart, Transform::at(DVec3::ZERO));
    assert_near(
        center_radiance(&player.screenshot([SIDE; 2]).unwrap()).x,
        1.0 / PI,
        0.01,
    );
}

#[test]
fn a_scene_ten_thousand_kilometres_out_looks_the_same() {
    let folder = folder_with_model(&shapes::boulder(10), &[matte([1.0; 3])], &[]);
    let [home, away] = [0.0, 1e7 + 0.3].map(|far| {
        let lines = [
            &format!("node = [{{ name = 'all', position = [{far}, {far}, {far}] }}]"),
            "model = [{ source = 'model.glb', parent = 'all' }]",
            "light = [{ kind = 'point', intensity = 10, position = [1, 1, 2], parent = 'all' }]",
            "camera = [{ position = [0.1, 0.2, 3.3], parent = 'all' }]",
        ];
        render_scene(&folder, &lines).picture
    });
    assert!(
        home.iter()
            .zip(&away)
            .filter(|(a, b)| a[0].abs_diff(b[0]) > 1)
            .count()
            < 5
    );
}
