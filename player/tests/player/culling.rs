//! Culling saves work and changes no pixel.

use std::collections::BTreeSet;

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::{CameraChoice, Player};
use cookhouse_settings::{DebugView, Settings};
use glam::DVec3;

use crate::assets::{cube_model, double_sided, folder_with_model, rock, textured_matte};
use crate::picture::{count_differing, coverage};
use crate::stage::{
    FRONT_CAMERA, MODEL, NO_CULLING, SIZE, aim_at_origin, move_node, next_frame, play,
    screenshot_from, square_screenshot,
};

/// Plays rocks around the origin, one of them mirrored and squashed, and two walls that are
/// occluders.
fn yard(lines: &[&str]) -> Player {
    let folder = rock();
    folder.write(
        "wall.glb",
        glb(&shapes::cube(), &[matte([0.5, 0.1, 0.1])], &[]),
    );
    let scene = "light = [{ kind = 'directional', direction = [1, -2, -1], intensity = 1 }]
        environment.intensity = 0.1
        model = [{ source = 'model.glb', scatter = { count = 150, size = [30, 3, 30], scale = [0.3, 1.5], tint = [0, 1, 0] } },
            { source = 'model.glb', rotation = [20, 50, 0], scale = [-1, 3, 0.5] },
            { source = 'wall.glb', name = 'north', position = [0, 0, 17], scale = [30, 10, 0.5] },
            { source = 'wall.glb', name = 'west', position = [-5, 0, 0], rotation = [0, 30, 10], scale = [0.2, -4, 6] }]
        occluder = [{ parent = 'north', scale = 2 }, { parent = 'west', source = 'wall.glb' }]";
    play(&folder, &[&[scene], lines].concat())
}

const BEHIND_THE_WALL: DVec3 = DVec3::new(0.0, 2.0, 25.0);

const CULLING_SETTINGS: [&str; 4] = [
    "culling.frustum",
    "culling.cone",
    "culling.occlusion",
    "culling.occluders",
];

/// Turns on the kinds of culling in `enabled`, and turns off the others.
fn set_culling(player: &mut Player, enabled: &[&str]) {
    for key in CULLING_SETTINGS {
        let value = enabled.contains(&key).to_string();
        player.settings.set(key, &value).unwrap();
    }
}

/// Asserts that the kinds of culling in `enabled` change no pixel of the current view. Returns the
/// number of triangles drawn without them, and then with them.
#[track_caller]
fn compare_culling(player: &mut Player, enabled: &[&str]) -> (u32, u32) {
    set_culling(player, &[]);
    let without_culling = player.screenshot(SIZE).unwrap();
    let total = player.stats().triangles_drawn;
    set_culling(player, enabled);
    let with_culling = player.screenshot(SIZE).unwrap();
    assert!(
        with_culling == without_culling,
        "{enabled:?} changed the picture"
    );
    (total, player.stats().triangles_drawn)
}

#[test]
fn each_kind_of_culling_saves_triangles_and_changes_no_pixel() {
    let mut player = yard(&[]);
    for (setting, eye, max_fraction) in [
        ("culling.frustum", DVec3::new(3.0, 1.0, 4.0), 0.6),
        ("culling.cone", DVec3::new(1.0, 0.5, 2.5), 1.0),
        ("culling.occlusion", BEHIND_THE_WALL, 0.05),
        ("culling.occluders", BEHIND_THE_WALL, 0.01),
    ] {
        aim_at_origin(&mut player, eye);
        let (total, kept) = compare_culling(&mut player, &[setting]);
        assert!(
            f64::from(kept) < f64::from(total) * max_fraction,
            "{setting}: {kept} of {total}"
        );
    }
}

#[test]
fn culling_changes_no_pixel_in_the_first_frame_after_a_camera_cut() {
    let mut player = yard(&[]);
    let mut random = Random(8);
    let mut eyes: Vec<DVec3> = (0..10)
        .map(|_| random.point().as_dvec3() * DVec3::new(22.0, 5.0, 22.0))
        .collect();
    let behind_wall = eyes.len();
    eyes.push(BEHIND_THE_WALL);
    set_culling(&mut player, &[]);
    let expected: Vec<_> = eyes
        .iter()
        .map(|&eye| screenshot_from(&mut player, eye).picture)
        .collect();

    set_culling(&mut player, &CULLING_SETTINGS);
    for prepass in [false, true] {
        player.settings.render.depth_prepass = prepass;
        for next_view in 0..eyes.len() {
            // Cutting back behind the wall leaves a depth pyramid that hides nearly everything.
            for view in [next_view, behind_wall] {
                aim_at_origin(&mut player, eyes[view]);
                let differing = count_differing(&next_frame(&mut player), &expected[view], 0);
                assert_eq!(differing, 0, "from {}", eyes[view]);
            }
        }
    }
}

#[test]
fn an_orthographic_view_is_the_same_with_culling() {
    let mut player =
        yard(&["camera = [{ position = [-20, 6, 3], target = [0, 0, 0], height = 9 }]"]);
    let (total, kept) = compare_culling(&mut player, &CULLING_SETTINGS);
    assert!(kept < total / 2, "{kept} of {total}");
}

#[test]
fn cone_culling_removes_back_faces_under_any_scale() {
    let folder = folder_with_model(&shapes::sphere(60), &[matte([1.0; 3])], &[]);
    let settings = "player = { lod.error_px = 0, debug.view = 'normals' }";
    for (scale, lens) in [
        ("1", "fov = 50"),
        ("[-1, 0.3, 1.5]", "fov = 50"),
        ("[1.5, -1, 0.5]", "height = 4"),
    ] {
        let model = format!(
            "model = [{{ source = 'model.glb', rotation = [30, 40, 0], scale = {scale} }}]"
        );
        let camera = format!("camera = [{{ position = [0, 0, 5], {lens} }}]");
        let mut player = play(&folder, &[&model, &camera, settings]);
        let (total, kept) = compare_culling(&mut player, &["culling.cone"]);
        assert_eq!(total, 43_200);
        assert!(kept < total * 2 / 3, "{scale}: {kept}");
    }
}

#[test]
fn a_double_sided_material_keeps_the_clusters_that_face_away() {
    let folder = folder_with_model(&shapes::sphere(30), &[double_sided(matte([1.0; 3]))], &[]);
    let from_inside = screenshot_from(&mut play(&folder, &[MODEL]), DVec3::Z * 0.1);
    assert_eq!(coverage(&from_inside), 1.0);
}

#[test]
fn occluders_cull_before_submission_and_disocclusion_is_immediate() {
    let mut player = yard(&[]);
    // A part is a submesh of one instance. From here only the wall's is submitted.
    screenshot_from(&mut player, BEHIND_THE_WALL);
    assert_eq!(player.stats().parts_submitted, 1);

    move_node(&mut player, "north", Transform::at(DVec3::Y * 1000.0));
    let uncovered = next_frame(&mut player);
    assert!(player.stats().parts_submitted > 250);
    let converged = player.screenshot(SIZE).unwrap().picture;
    assert!(count_differing(&uncovered, &converged, 60) < converged.len() / 10);
}

#[test]
fn off_screen_chunks_are_skipped_and_the_draw_count_is_constant() {
    let folder = cube_model(matte([1.0; 3]));
    let field = |z: i32, count: u32| {
        format!(
            "{{ source = 'model.glb', position = [0, -3, {z}], scatter = {{ count = {count}, size = [99, 0, 99] }} }}"
        )
    };
    // The scene has `count` cubes behind the camera, and a twentieth as many in front of it.
    let parts_and_draws = |count: u32| {
        let models = format!(
            "model = [{}, {}]",
            field(-50, count / 20),
            field(200, count)
        );
        let mut player = play(&folder, &[&models, "camera = [{}]"]);
        player.screenshot(SIZE).unwrap();
        let last_frame = player.profile().frames.back().unwrap();
        let draws: u32 = last_frame.passes.iter().map(|pass| pass.draws).sum();
        (player.stats().parts_submitted, draws)
    };
    let (_, draws_for_few) = parts_and_draws(100);
    let (parts, draws_for_many) = parts_and_draws(20_000);
    assert!((500..1200).contains(&parts), "{parts}");
    // The four draws are the early and late passes of one material, lighting, and tone mapping.
    assert_eq!(draws_for_few, 4);
    assert_eq!(draws_for_many, 4);
}

#[test]
fn frozen_culling_keeps_its_selection_wherever_the_camera_goes() {
    let mut player = yard(&["player.debug.freeze_culling = true"]);
    let view_from = |player: &mut Player, eye| {
        let shot = screenshot_from(player, eye);
        let mut clusters = player.selected_clusters().unwrap();
        clusters.sort();
        (shot, clusters)
    };
    let (first_shot, first_clusters) = view_from(&mut player, DVec3::new(-12.0, 1.0, 4.0));

    let elsewhere = DVec3::new(9.0, 9.0, -9.0);
    let (frozen_shot, frozen_clusters) = view_from(&mut player, elsewhere);
    assert!(frozen_clusters == first_clusters);
    assert!(frozen_shot != first_shot);
    assert!(coverage(&frozen_shot) > 0.0);

    player.settings.debug.freeze_culling = false;
    let (thawed_shot, thawed_clusters) = view_from(&mut player, elsewhere);
    assert!(thawed_clusters != first_clusters);
    assert!(coverage(&thawed_shot) > coverage(&frozen_shot));
}

/// Plays four squares that hide each other, listed from back to front.
fn stacked_squares(distinct_materials: bool) -> Player {
    let folder = Folder::default();
    let mut models = Vec::new();
    for layer in 0..4 {
        let grey = if distinct_materials {
            layer as f32 / 4.0
        } else {
            0.0
        };
        folder.write(
            &format!("{grey}.glb"),
            glb(&shapes::square(), &[matte([grey; 3])], &[]),
        );
        models.push(format!(
            "{{ source = '{grey}.glb', position = [0, 0, {layer}], scale = 0.5 }}"
        ));
    }
    play(
        &folder,
        &[
            FRONT_CAMERA,
            NO_CULLING,
            &format!("model = [{}]", models.join(", ")),
        ],
    )
}

#[test]
fn front_to_back_order_or_a_prepass_shades_each_pixel_once() {
    // The overdraw view shows these colours for one layer and for four.
    let once = [0, 0, 255];
    let four_times = [255, 255, 0];
    for mut player in [false, true].map(stacked_squares) {
        player.camera = CameraChoice::Scene;
        player.settings.debug.view = DebugView::Overdraw;
        for (front_to_back, prepass, expected) in [
            (false, false, four_times),
            (true, false, once),
            (false, true, once),
        ] {
            player.settings.render.front_to_back = front_to_back;
            player.settings.render.depth_prepass = prepass;
            let picture = square_screenshot(&mut player).picture;
            assert_eq!(
                [&picture[picture.len() / 2][..3], &picture[0][..3]],
                [expected, [0; 3]],
                "{front_to_back}, {prepass}"
            );
        }
    }
}

#[test]
fn alpha_masked_surfaces_occlude_only_where_they_are_opaque() {
    // The leaf's left half is opaque. A ball stands behind each half.
    let mut leaf = textured_matte();
    leaf["alphaMode"] = "MASK".into();
    let left_half = png(16, 16, |x, _| [255, 255, 255, if x < 8 { 255 } else { 0 }]);
    let folder = folder_with_model(&shapes::square(), &[leaf], &[left_half]);
    folder.write("ball.glb", glb(&shapes::sphere(4), &[matte([1.0; 3])], &[]));
    let ball = |x: f32| format!("{{ source = 'ball.glb', position = [{x}, 0, -2], scale = 0.2 }}");
    let models = format!(
        "model = [{{ source = 'model.glb' }}, {}, {}]",
        ball(-0.5),
        ball(0.5)
    );
    for prepass in [false, true] {
        let setting = format!("player.render.depth_prepass = {prepass}");
        let mut player = play(&folder, &[FRONT_CAMERA, &models, &setting]);
        let covered = coverage(&player.screenshot([128; 2]).unwrap());
        assert!((0.52..0.54).contains(&covered), "{covered}");
        // Only the leaf and the right ball are drawn.
        let clusters = player.selected_clusters().unwrap();
        let instances: BTreeSet<u32> = clusters.iter().map(|cluster| cluster.instance).collect();
        assert_eq!(instances.len(), 2, "{instances:?}");
    }
}
