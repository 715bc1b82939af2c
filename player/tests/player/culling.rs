//! Culling saves work and changes no pixel.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::formats::settings::{DebugView, Settings};
use cookhouse_player::{CameraChoice, Player};
use glam::DVec3;

use crate::stage::{
    FRONT_CAMERA, MODEL, NO_CULLING, SIDE, SIZE, aim_at_origin, count_differing, coverage,
    folder_with_model, next_frame, play, rock, screenshot_from,
};

/// Rocks around the origin, one of them mirrored and squashed, and two walls.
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

const SWITCHES: [&str; 4] = [
    "culling.frustum",
    "culling.cone",
    "culling.occlusion",
    "culling.occluders",
];

/// Turns on only these kinds of culling.
fn only(player: &mut Player, on: &[&str]) {
    for key in SWITCHES.iter() {
        player
            .settings
            .set(key, &on.contains(key).to_string())
            .unwrap()
    }
}

#[test]
fn each_kind_of_culling_saves_triangles_and_changes_no_pixel() {
    let mut player = yard(&[]);
    let views = [
        (0, DVec3::new(3.0, 1.0, 4.0), 0.6),
        (1, DVec3::new(1.0, 0.5, 2.5), 1.0),
        (2, BEHIND_THE_WALL, 0.05),
        (3, BEHIND_THE_WALL, 0.01),
    ];
    for (switch, eye, share) in views {
        let [(whole, all), (culled, left)] = [&[], &SWITCHES[switch..=switch]].map(|on| {
            only(&mut player, on);
            (
                screenshot_from(&mut player, eye),
                player.stats().triangles_drawn,
            )
        });
        assert!(
            culled == whole && f64::from(left) < f64::from(all) * share,
            "{}: {left} of {all}",
            SWITCHES[switch]
        );
    }
}

#[test]
fn the_first_frame_after_a_camera_cut_is_that_without_culling() {
    let mut player = yard(&[]);
    let mut random = Random(8);
    let eyes: Vec<DVec3> = (0..10)
        .map(|_| random.point().as_dvec3() * DVec3::new(22.0, 5.0, 22.0))
        .chain([BEHIND_THE_WALL])
        .collect();
    only(&mut player, &[]);
    let pictures: Vec<_> = eyes
        .iter()
        .map(|&eye| screenshot_from(&mut player, eye).picture)
        .collect();
    only(&mut player, &SWITCHES);
    for prepass in [false, true] {
        player.settings.render.depth_prepass = prepass;
        for view in (0..eyes.len()).flat_map(|view| [view, eyes.len() - 1]) {
            aim_at_origin(&mut player, eyes[view]);
            assert_eq!(
                count_differing(&next_frame(&mut player), &pictures[view], 0),
                0,
                "from {}",
                eyes[view]
            );
        }
    }
}

#[test]
fn an_orthographic_view_is_the_same_with_culling() {
    let mut player =
        yard(&["camera = [{ position = [-20, 6, 3], target = [0, 0, 0], height = 9 }]"]);
    let [(whole, all), (culled, left)] = [&[], &SWITCHES[..]].map(|on| {
        only(&mut player, on);
        (
            player.screenshot(SIZE).unwrap(),
            player.stats().triangles_drawn,
        )
    });
    assert!(culled == whole && left < all / 2, "{left} of {all}");
}

#[test]
fn cones_cull_most_of_the_back_of_a_ball_however_it_is_stretched() {
    let folder = folder_with_model(&shapes::sphere(60), &[matte([1.0; 3])], &[]);
    for (scale, lens) in [
        ("1", "fov = 50"),
        ("[-1, 0.3, 1.5]", "fov = 50"),
        ("[1.5, -1, 0.5]", "height = 4"),
    ] {
        let model = format!(
            "model = [{{ source = 'model.glb', rotation = [30, 40, 0], scale = {scale} }}]"
        );
        let camera = format!("camera = [{{ position = [0, 0, 5], {lens} }}]");
        let mut player = play(
            &folder,
            &[
                &model,
                &camera,
                "player = { lod.error_px = 0, debug.view = 'normals' }",
            ],
        );
        let [(whole, all), (culled, left)] = [&[], &SWITCHES[1..2]].map(|on| {
            only(&mut player, on);
            (
                player.screenshot(SIZE).unwrap(),
                player.stats().triangles_drawn,
            )
        });
        assert!(
            culled == whole && all == 43_200 && left < all * 2 / 3,
            "{scale}: {left}"
        );
    }
}

#[test]
fn a_double_sided_material_keeps_the_clusters_that_face_away() {
    let mut material = matte([1.0; 3]);
    material["doubleSided"] = true.into();
    let folder = folder_with_model(&shapes::sphere(30), &[material], &[]);
    assert_eq!(
        coverage(&screenshot_from(
            &mut play(&folder, &[MODEL]),
            DVec3::Z * 0.1
        )),
        1.0
    );
}

#[test]
fn occluders_cull_before_submission_and_what_they_uncover_shows_at_once() {
    let mut player = yard(&[]);
    screenshot_from(&mut player, BEHIND_THE_WALL);
    assert_eq!(player.stats().parts_submitted, 1);
    let wall = player.world().find("north").unwrap();
    player
        .world_mut()
        .set_transform(wall, Transform::at(DVec3::Y * 1000.0));
    let uncovered = next_frame(&mut player);
    assert!(player.stats().parts_submitted > 250);
    let settled = player.screenshot(SIZE).unwrap().picture;
    assert!(count_differing(&uncovered, &settled, 60) < settled.len() / 10);
}

#[test]
fn chunks_behind_the_camera_are_not_submitted_and_draws_do_not_grow_with_instances() {
    let folder = folder_with_model(&shapes::cube(), &[matte([1.0; 3])], &[]);
    let [few, many] = [100, 20_000].map(|count| {
        let field = |z: i32, count| format!("{{ source = 'model.glb', position = [0, -3, {z}], scatter = {{ count = {count}, size = [99, 0, 99] }} }}");
        let mut player = play(&folder, &[&format!("model = [{}, {}]", field(-50, count / 20), field(200, count)), "camera = [{}]"]);
        player.screenshot(SIZE).unwrap();
        let draws = player.profile().frames.back().unwrap().passes.iter().map(|pass| pass.draws).sum::<u32>();
        (player.stats().parts_submitted, draws)
    });
    // The early and the late draw of one material, lighting and the tone curve.
    assert!(
        (500..1200).contains(&many.0) && [few.1, many.1] == [4; 2],
        "{few:?} and {many:?}"
    );
}

#[test]
fn frozen_culling_keeps_its_selection_wherever_the_camera_goes() {
    let mut player = yard(&["player.debug.freeze_culling = true"]);
    let selected = |player: &mut Player, eye| {
        let shot = screenshot_from(player, eye);
        let mut clusters = player.selected_clusters().unwrap();
        clusters.sort();
        (shot, clusters)
    };
    let first = selected(&mut player, DVec3::new(-12.0, 1.0, 4.0));
    let elsewhere = DVec3::new(9.0, 9.0, -9.0);
    let frozen = selected(&mut player, elsewhere);
    player.settings.debug.freeze_culling = false;
    let thawed = selected(&mut player, elsewhere);
    assert!(frozen.1 == first.1 && frozen.0 != first.0 && coverage(&frozen.0) > 0.0);
    assert!(thawed.1 != first.1 && coverage(&thawed.0) > coverage(&frozen.0));
}

/// Four squares, listed from the farthest. With `materials`, each has its own.
fn layers(materials: bool) -> Player {
    let folder = Folder::default();
    let mut models = Vec::new();
    for layer in 0..4 {
        let grey = if materials { layer as f32 / 4.0 } else { 0.0 };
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
    let once = [0, 0, 255];
    let four_times = [255, 255, 0];
    for mut player in [false, true].map(layers) {
        player.camera = CameraChoice::Scene;
        player.settings.debug.view = DebugView::Overdraw;
        for (sorted, prepass, wanted) in [
            (false, false, four_times),
            (true, false, once),
            (false, true, once),
        ] {
            player.settings.render.front_to_back = sorted;
            player.settings.render.depth_prepass = prepass;
            let picture = player.screenshot([SIDE; 2]).unwrap().picture;
            assert_eq!(
                [&picture[picture.len() / 2][..3], &picture[0][..3]],
                [wanted, [0; 3]],
                "{sorted}, {prepass}"
            );
        }
    }
}

#[test]
fn a_cut_out_hides_only_where_it_is_opaque() {
    let mut leaf = matte([1.0; 3]);
    (
        leaf["alphaMode"],
        leaf["pbrMetallicRoughness"]["baseColorTexture"],
    ) = ("MASK".into(), serde_json::json!({ "index": 0 }));
    let half = cookhouse_fixtures::images::png(16, 16, |x, _| {
        [255, 255, 255, if x < 8 { 255 } else { 0 }]
    });
    let folder = folder_with_model(&shapes::square(), &[leaf], &[half]);
    folder.write("ball.glb", glb(&shapes::sphere(4), &[matte([1.0; 3])], &[]));
    let ball = |x: f32| format!("{{ source = 'ball.glb', position = [{x}, 0, -2], scale = 0.2 }}");
    for prepass in [false, true] {
        let models = format!(
            "model = [{{ source = 'model.glb' }}, {}, {}]",
            ball(-0.5),
            ball(0.5)
        );
        let mut player = play(
            &folder,
            &[
                FRONT_CAMERA,
                &models,
                &format!("player.render.depth_prepass = {prepass}"),
            ],
        );
        let covered = coverage(&player.screenshot([128; 2]).unwrap());
        let instances: std::collections::BTreeSet<u32> = player
            .selected_clusters()
            .unwrap()
            .iter()
            .map(|own| own.instance)
            .collect();
        assert!(
            (0.52..0.54).contains(&covered) && instances.len() == 2,
            "{covered}, {instances:?}"
        );
    }
}
