//! Props that are scattered over the terrain, and meshes that sway in the wind.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_settings::Settings;
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::assets::{
    black_and_white_png, cube_model, folder_with_model, square_model, textured_matte,
};
use crate::picture::{count_differing, samples};
use crate::stage::{FRONT_CAMERA, SIDE, SIZE, look_down, next_frame, play, square_screenshot};
use crate::terrain_scene::{ground_height, hills};

fn cube() -> Folder {
    cube_model(matte([0.5; 3]))
}

/// Moves the viewer over `center`, waits for streaming, and returns the props' positions, sorted.
fn props_around(player: &mut Player, center: DVec2) -> Vec<DVec3> {
    look_down(player, DVec3::new(center.x, 30.0, center.y), 9.0);
    player.screenshot([8; 2]).unwrap();
    let mut positions = Vec::new();
    for (_, to_world) in player.world().instances() {
        // An unused slot has a matrix of zeros.
        if *to_world != DAffine3::ZERO {
            positions.push(to_world.translation);
        }
    }
    positions.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap());
    positions
}

/// Returns the area, in square metres, of the ground that is under 6 m high and slopes by less than
/// 30 degrees. Only the 80 by 80 m around the origin count.
fn low_and_gentle_area(player: &Player) -> f64 {
    let surface = player.world().surface().unwrap();
    let mut area = 0.0;
    for z in 0..80 {
        for x in 0..80 {
            let ground = surface
                .sample(DVec2::new(x.into(), z.into()) - 39.7)
                .unwrap()
                .unwrap();
            // The tangent of 30 degrees is 0.577.
            if ground.height < 6.0 && ground.slope.length() < 0.577 {
                area += 1.0;
            }
        }
    }
    area
}

#[test]
fn props_obey_placement_rules_and_stream_with_the_viewer() {
    let rules = "layer = [{ name = 'low' }, { where = { height = [6, 99], fade = 0.01 } }]
        road = [{ points = [[0, -900], [0, 900]], width = 6, layer = 'low', level = false }]
        scatter = [{ sources = ['model.glb'], spacing = 2, distance = 40, density = 0.5, layers = ['low'], where = { slope = [0, 30], fade = 0.01 } }]";
    for size in ["size = [512, 256]", "runtime = true"] {
        let mut player = hills(&cube(), "", &format!("{size}\n{rules}"));
        let slots = player.world().instances().count();
        let at_origin = props_around(&mut player, DVec2::ZERO);
        let surface = player.world().surface().unwrap();
        for position in &at_origin {
            let ground = surface.sample(position.xz()).unwrap().unwrap();
            assert_eq!(position.y, ground_height(&player, position.xz()));
            assert!(ground.slope.length() < 0.58, "{position} is too steep");
            assert!(position.y < 6.9, "{position} is too high");
            assert!(position.x.abs() > 3.0, "{position} is on the road");
        }

        // The road and its verges take 9 of the 80 m. Half of the cells of 2 by 2 m contain a prop.
        let area = low_and_gentle_area(&player) * (71.0 / 80.0);
        let expected = area * 0.5 / 4.0;
        let count = at_origin
            .iter()
            .filter(|position| position.xz().abs().max_element() < 40.0)
            .count();
        assert!(
            (count as f64 / expected - 1.0).abs() < 0.25,
            "{count} props on {area} square metres"
        );

        let elsewhere = props_around(&mut player, DVec2::X * 200.0);
        assert!(!elsewhere.is_empty());
        assert!(elsewhere.iter().all(|position| position.x > 100.0));
        assert!(props_around(&mut player, DVec2::ZERO) == at_origin);
        assert_eq!(player.world().instances().count(), slots);
    }
}

#[test]
fn prop_lods_share_positions_and_end_at_the_draw_distance() {
    // The near LOD is grey, the far LOD is red, and the ground is blue.
    let folder = cube();
    folder.write(
        "far.glb",
        glb(&shapes::cube(), &[matte([1.0, 0.0, 0.0])], &[]),
    );
    let lines = [
        "player = { debug.view = 'albedo', terrain.window = 4 }",
        "[terrain]",
        "generator.amplitude = 0",
        "size = [128, 128]",
        "layer = [{ color = [0, 0, 1] }]",
        "scatter = [{ sources = ['model.glb'], spacing = 3, distance = 30, lods = [{ sources = ['far.glb'], distance = 15 }] }]",
    ];
    let mut player = play(&folder, &lines);
    let positions = props_around(&mut player, DVec2::ZERO);
    let mut near_props = 0;
    for levels in positions.chunk_by(|a, b| a == b) {
        if levels[0].length() < 15.0 {
            assert_eq!(levels.len(), 2);
            near_props += 1;
        }
    }
    assert!(near_props > 0);

    look_down(&mut player, DVec3::Y * 2.0, 80.0);
    let shot = square_screenshot(&mut player);
    let mut near_pixels = 0;
    let mut far_pixels = 0;
    for ((point, _), pixel) in samples(&shot).zip(&shot.picture) {
        let distance = point.length() * 40.0;
        match pixel {
            [0, ..] => {}
            [_, 0, ..] => {
                assert!((13.0..32.0).contains(&distance), "{pixel:?} at {point}");
                far_pixels += 1;
            }
            _ => {
                assert!((0.0..17.0).contains(&distance), "{pixel:?} at {point}");
                near_pixels += 1;
            }
        }
    }
    assert!(
        near_pixels > 50 && far_pixels > 150,
        "{near_pixels} and {far_pixels}"
    );
}

#[test]
fn wind_bends_a_mesh_downwind_within_its_bounds_even_from_outside_the_view() {
    // The top of the view is 2 m above the square's origin, and its right edge is just left of the
    // view.
    let model =
        "model = [{ source = 'model.glb', position = [-3.02, -1, 0], scale = 2, sway = 0.5 }]";
    let mut player = play(&square_model(matte([0.5; 3])), &[FRONT_CAMERA, model]);
    // Returns the metres by which the square reaches into the picture's top row.
    let mut deflection = |speed: f32, direction: f32| {
        player.settings.wind.speed = Some(speed);
        player.settings.wind.direction = direction;
        player.advance(0.77).unwrap();
        let top_row = &square_screenshot(&mut player).radiance[..SIDE as usize];
        let covered_pixels: f32 = top_row.iter().map(|texel| texel[3]).sum();
        covered_pixels * 2.0 / SIDE as f32
    };
    assert_eq!(deflection(0.0, 0.0), 0.0);
    assert_eq!(deflection(30.0, 180.0), 0.0);
    let gusts: Vec<f32> = (0..12).map(|_| deflection(30.0, 0.0)).collect();
    let min = gusts.iter().copied().fold(f32::MAX, f32::min);
    let max = gusts.iter().copied().fold(0.0, f32::max);
    assert!(min > 0.03 && max < 0.75 && max > min + 0.2, "{gusts:?}");
}

#[test]
fn swaying_meshes_write_motion_vectors_and_stay_sharp_under_taa() {
    let stripes = black_and_white_png(128, 8, |x, _| x & 1 == 0);
    let folder = folder_with_model(&shapes::square(), &[textured_matte()], &[stripes]);
    let lines = [
        FRONT_CAMERA,
        "model = [{ source = 'model.glb', position = [0, -2, 0], scale = 3, sway = 0.6 }]",
        "environment.intensity = 1",
        "player.wind.speed = 30",
    ];
    let mut player = play(&folder, &lines);
    player.settings.set("render.antialiasing", "taa").unwrap();
    let start = player.screenshot(SIZE).unwrap().picture;
    let mut moving = Vec::new();
    for _ in 0..10 {
        player.advance(0.04).unwrap();
        moving = next_frame(&mut player);
    }
    let converged = player.screenshot(SIZE).unwrap().picture;
    let smeared = count_differing(&moving, &converged, 30);
    let moved = count_differing(&start, &converged, 30);
    assert!(smeared * 10 < moved, "{smeared} of {moved}");
}

#[test]
fn props_use_the_scale_tint_and_alignment_of_their_scatter_rule() {
    let scatter = "scatter = [{ sources = ['model.glb'], spacing = 3, scale = [0.5, 2], tint = [1, 0, 0], other_tint = [0, 0, 1], align = 1 }]";
    let mut player = hills(&cube(), "", &format!("size = [64, 64]\n{scatter}"));
    props_around(&mut player, DVec2::ZERO);
    let world = player.world();
    let surface = world.surface().unwrap();
    let mut has_large_red = false;
    let mut has_small_blue = false;
    for (index, (_, to_world)) in (0..).zip(world.instances()) {
        if *to_world == DAffine3::ZERO {
            continue;
        }
        let ground = surface.sample(to_world.translation.xz()).unwrap().unwrap();
        let slope = ground.slope.as_dvec2();
        let up = to_world.matrix3.y_axis;
        assert!(up.angle_between(DVec3::new(-slope.x, 1.0, -slope.y)) < 0.03);
        let scale = up.length();
        assert!((0.5..=2.0).contains(&scale));
        let (tint, _) = world.prop(index).unwrap();
        assert!(tint.y == 0.0 && (tint.x + tint.z - 1.0).abs() < 1e-5);
        has_large_red |= scale > 1.8 && tint.x > 0.7;
        has_small_blue |= scale < 0.6 && tint.x < 0.3;
    }
    assert!(has_large_red && has_small_blue);
}
