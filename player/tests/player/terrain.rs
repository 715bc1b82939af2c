//! The terrain's surface as it is drawn, sampled, collided with and streamed.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::CameraChoice;
use cookhouse_settings::{DebugView, Settings};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::assets::cube_model;
use crate::picture::{center_radiance, count_differing, coverage, samples};
use crate::stage::{SIZE, look_at, look_down, next_frame, play, square_screenshot};
use crate::terrain_scene::{HILLS, SMALL_TERRAIN, ground_height, hills};

#[test]
fn drawn_sampled_and_collision_heights_agree_even_100_km_out() {
    // The first case looks at the corner of a map whose sides are not multiples of the tile size.
    for (terrain, center) in [
        ("size = [301, 171]", DVec2::new(143.0, 78.0)),
        ("runtime = true", DVec2::new(100_000.3, -70_000.7)),
    ] {
        let black_terrain = format!("{terrain}\nlayer = [{{ color = [0, 0, 0] }}]");
        let mut player = hills(
            &Folder::default(),
            "player.lod.error_px = 0",
            &black_terrain,
        );
        let eye = DVec3::new(center.x, ground_height(&player, center) + 7.0, center.y);
        look_down(&mut player, eye, 14.0);
        player.advance(0.0).unwrap();
        // By Beer's law, comparing a clear and a hazy picture gives each pixel's distance.
        let clear = square_screenshot(&mut player);
        player.settings.haze.distance = 10.0;
        player.settings.haze.height = 1e5;
        let hazy = square_screenshot(&mut player);

        for ((point, hazy), (_, clear)) in samples(&hazy).zip(samples(&clear)).step_by(7) {
            let offset = DVec2::new(point.x.into(), (-point.y).into()) * 7.0;
            let depth = eye.y - ground_height(&player, center + offset);
            let transmittance = (1.0 - hazy.x) / (1.0 - clear.x);
            let distance = f64::from(-10.0 * transmittance.ln());
            let expected = depth.hypot(offset.length());
            assert!(
                (distance - expected).abs() < 0.03,
                "{terrain}: {distance} for {expected} at {offset}"
            );
            #[cfg(feature = "game")]
            {
                let from = eye + DVec3::new(offset.x, 0.0, offset.y);
                let physics = player.physics().unwrap();
                let hit = physics
                    .cast_ray(from, from - DVec3::Y * 50.0)
                    .unwrap()
                    .unwrap();
                assert!((hit.distance - depth).abs() < 0.002, "{hit:?} for {depth}");
                assert!(player.world().node(hit.node).name == "terrain", "{hit:?}");
            }
        }
    }
}

#[test]
fn lod_transitions_have_no_popping_and_no_cracks() {
    let mut player = hills(
        &Folder::default(),
        "player.haze.distance = 60",
        "size = [512, 512]",
    );
    look_at(&mut player, DVec3::new(3.0, 25.0, 40.0), DVec3::ZERO);
    let mut patches_and_picture = |error_px| {
        player.settings.lod.error_px = error_px;
        let shot = player.screenshot(SIZE).unwrap();
        assert_eq!(coverage(&shot), 1.0, "at {error_px} pixels");
        (player.stats().terrain.unwrap().patches, shot.picture)
    };
    let mut fine = 14.0f32;
    let mut coarse = 60.0;
    let (min_patches, coarsest) = patches_and_picture(coarse);
    let (max_patches, finest) = patches_and_picture(fine);
    assert!(max_patches > min_patches);
    assert!(count_differing(&coarsest, &finest, 2) > 1000);

    // Bisect for the error at which the first new patches appear.
    for _ in 0..14 {
        let midpoint = fine.midpoint(coarse);
        let (patches, _) = patches_and_picture(midpoint);
        if patches > min_patches {
            fine = midpoint;
        } else {
            coarse = midpoint;
        }
    }
    let (patches_before, before) = patches_and_picture(coarse);
    let (patches_after, after) = patches_and_picture(fine);
    assert!(patches_after > patches_before);
    let differing = count_differing(&before, &after, 1);
    assert!(differing < 5, "{differing}");

    // The morph view shows new patches in yellow.
    player.settings.debug.view = DebugView::Morph;
    let mut total_red = |error_px| -> u32 {
        player.settings.lod.error_px = error_px;
        let picture = player.screenshot(SIZE).unwrap().picture;
        picture.iter().map(|pixel| u32::from(pixel[0])).sum()
    };
    assert!(total_red(fine) > total_red(coarse));
}

#[test]
fn the_default_camera_sees_endless_terrain_and_skirts_stay_hidden() {
    let mut endless = hills(&Folder::default(), "", "runtime = true");
    assert!(coverage(&endless.screenshot([32; 2]).unwrap()) > 0.4);

    // From just above flat ground, nothing may rise over the horizon in the middle of the picture.
    let lines = [
        SMALL_TERRAIN,
        "player.lod.error_px = 0",
        "camera = [{ position = [3, 0.2, 3] }]",
        "terrain = { generator.amplitude = 0, size = [4096, 64], runtime = true }",
    ];
    let mut flat = play(&Folder::default(), &lines);
    assert!((0.45..=0.5).contains(&coverage(&flat.screenshot([32; 2]).unwrap())));
}

#[test]
fn the_skyline_stays_within_the_lod_pixel_error() {
    let mut player = hills(&Folder::default(), "", "size = [200, 200]");
    look_at(&mut player, DVec3::new(0.0, 9.0, 150.0), DVec3::Y * 9.0);
    // Returns the first covered row of each column, and the terrain's statistics.
    let mut skyline = |error_px| {
        player.settings.lod.error_px = error_px;
        let shot = player.screenshot(SIZE).unwrap();
        let width = SIZE[0] as usize;
        let mut top_rows = Vec::new();
        for x in 0..width {
            let mut column = shot.radiance[x..].iter().step_by(width);
            top_rows.push(column.position(|texel| texel[3] > 0.0).unwrap());
        }
        (top_rows, player.stats().terrain.unwrap())
    };
    let (exact, exact_stats) = skyline(0.0);
    let (coarse, coarse_stats) = skyline(2.0);
    assert!(exact.iter().zip(&coarse).all(|(a, b)| a.abs_diff(*b) <= 3));
    assert!(
        coarse_stats.patches * 2 < exact_stats.patches,
        "{coarse_stats:?} {exact_stats:?}"
    );
    assert_eq!(coarse_stats.triangles, coarse_stats.patches * 640);
}

#[test]
fn resident_memory_does_not_depend_on_world_size_or_viewpoint() {
    let sizes = [
        "size = [256, 256]",
        "size = [1024, 1024]",
        "size = [4096, 4096]\nruntime = true",
        "runtime = true",
    ];
    let mut resident_bytes = Vec::new();
    let mut quadtree_nodes = Vec::new();
    for size in sizes {
        let mut player = hills(
            &Folder::default(),
            "",
            &format!("{size}\ncollision = false"),
        );
        let stats = [0.0, 100.0, -100.0].map(|x| {
            look_at(
                &mut player,
                DVec3::new(x, 30.0, 0.0),
                DVec3::new(x, 0.0, -9.0),
            );
            assert_eq!(coverage(&player.screenshot([32; 2]).unwrap()), 1.0);
            player.stats().terrain.unwrap()
        });
        quadtree_nodes.push(stats[0].nodes);
        for view in stats {
            // There are at most seven LODs, each with a window of 4 by 4 tiles.
            assert!(view.tiles <= 7 * 16);
            resident_bytes.push(view.resident_bytes);
        }
    }
    assert!(
        resident_bytes
            .iter()
            .all(|&bytes| bytes == resident_bytes[0]),
        "{resident_bytes:?}"
    );
    assert_eq!(quadtree_nodes[2], 87_376);
}

#[test]
fn streaming_frames_have_no_holes_and_converge_to_the_screenshot() {
    let mut player = hills(
        &Folder::default(),
        "player.debug.view = 'normals'",
        "runtime = true",
    );
    look_at(&mut player, DVec3::Y * 40.0, DVec3::Z * -12.0);
    let mut idle_frames = 0;
    let mut last = Vec::new();
    for _ in 0..100_000 {
        let frame = next_frame(&mut player);
        assert!(
            frame.iter().all(|pixel| pixel[1] > 128),
            "the ground faces up in every pixel"
        );
        idle_frames = if player.stats().streaming {
            0
        } else {
            idle_frames + 1
        };
        if idle_frames == 64 {
            break;
        }
        last = frame;
    }
    let converged = player.screenshot(SIZE).unwrap().picture;
    assert_eq!(count_differing(&last, &converged, 1), 0);
}

#[test]
fn terrain_shadows_match_a_cpu_ray_march_on_both_render_paths() {
    let sun = "light = [{ kind = 'directional', direction = [-3, -1, 0], intensity = 3 }]";
    let lines = [
        SMALL_TERRAIN,
        sun,
        "player.shadow = { enabled = true, resolution = 1024, distance = 60 }",
        "[terrain]",
        HILLS,
        "size = [128, 128]",
    ];
    let mut player = play(&Folder::default(), &lines);
    look_down(&mut player, DVec3::Y * 30.0, 60.0);
    for path in ["deferred", "forward"] {
        player.settings.set("render.path", path).unwrap();
        let mut shadowed_pixels = 0;
        let mut lit_pixels = 0;
        for (point, radiance) in samples(&square_screenshot(&mut player)) {
            let position = (point * Vec3::new(30.0, -30.0, 0.0)).xy().as_dvec2();
            // The ray to the sun climbs 1 in 3 along +X. It counts as blocked if the ground is 1.8
            // m above the ray.
            let is_deep_in_shadow = (3..30).map(f64::from).any(|distance| {
                let rise = ground_height(&player, position + DVec2::X * distance)
                    - ground_height(&player, position);
                rise > distance / 3.0 + 1.8
            });
            if is_deep_in_shadow {
                assert!(radiance.x < 0.01, "{path}: {radiance} at {position}");
                shadowed_pixels += 1;
            } else if radiance.x > 0.02 {
                lit_pixels += 1;
            }
        }
        assert!(
            shadowed_pixels > 50 && lit_pixels > 1000,
            "{shadowed_pixels} and {lit_pixels}"
        );
    }
}

#[test]
fn a_guided_camera_clamps_its_turning_and_stays_above_ground() {
    // The route lies under the ground, and takes 9 s to come back to its start.
    let flight = "node = [{ name = 'route', path = [[0, -5, 0], [30, -5, 0], [0, -5, 30]], seconds = 9 }]\ncamera = [{ parent = 'route', guided = true }]";
    let mut player = hills(&Folder::default(), flight, "size = [128, 128]");
    let start = player.viewpoint(SIZE).unwrap();
    for _ in 0..30 {
        player.steer_guided_camera(DVec2::new(0.5, 0.5), 0.3);
        let view = player.viewpoint(SIZE).unwrap();
        assert!(view.position.y > ground_height(&player, view.position.xz()) + 1.7);
        assert!(view.forward().y > -0.9);
    }
    let end = player.viewpoint(SIZE).unwrap();
    assert!(end.position.distance(start.position) < 1e-6);
    let yaw = start.forward().xz().angle_to(end.forward().xz());
    assert!((yaw - 2.0).abs() < 1e-6);
}

#[cfg(feature = "game")]
#[test]
fn a_distant_body_is_frozen_until_the_viewer_nears_and_then_lands() {
    let folder = cube_model(matte([0.5; 3]));
    let model = "model = [{ source = 'model.glb', name = 'crate', body = 'dynamic', position = [100000, 104, 0] }]";
    let mut player = play(
        &folder,
        &[
            SMALL_TERRAIN,
            model,
            "terrain = { runtime = true, generator = { base = 100, amplitude = 0 } }",
        ],
    );
    let mut visit = |x: f64, seconds: u32| {
        player.camera = CameraChoice::LookAt {
            eye: DVec3::new(x, 110.0, 9.0),
            target: DVec3::ZERO,
        };
        for _ in 0..seconds * 4 {
            player.advance(0.25).unwrap();
        }
        assert!((25..=70).contains(&player.physics().unwrap().ground_tiles()));
        player
            .world()
            .to_world(player.world().find("crate").unwrap())
            .translation
    };
    assert_eq!(visit(0.0, 1).y, 104.0);
    // At first the crate is outside the viewer's tiles. Later the physics origin shifts under it.
    for x in [98_500.0, 100_000.0, 0.0, 100_700.0] {
        assert!(visit(x, 3).distance(DVec3::new(100_000.0, 101.0, 0.0)) < 0.02);
    }
}

#[cfg(feature = "game")]
#[test]
fn ground_that_is_too_steep_for_jolt_is_a_warning() {
    let lines = [
        SMALL_TERRAIN,
        "terrain = { runtime = true, cell_size = 30, generator = { amplitude = 90000, wavelength = 3000 } }",
    ];
    let faults = play(&Folder::default(), &lines).take_faults();
    assert!(
        faults[0].to_string().contains("a.pack") && faults[0].to_string().contains("no collision"),
        "{faults:?}"
    );
}

#[test]
fn newly_streamed_tiles_blend_in_without_popping() {
    let lines = [
        SMALL_TERRAIN,
        "player.debug.view = 'normals'",
        "terrain = { runtime = true, generator = {}, collision = false }",
    ];
    let mut player = play(&Folder::default(), &lines);
    look_at(&mut player, DVec3::Y * 900.0, DVec3::Z * -300.0);
    let first = next_frame(&mut player);
    let first_tiles = player.stats().terrain.unwrap().tiles;
    let mut frame_budget = 0..100_000;
    let on_arrival = frame_budget.find_map(|_| {
        let frame = next_frame(&mut player);
        (player.stats().terrain.unwrap().tiles > first_tiles).then_some(frame)
    });
    assert_eq!(count_differing(&first, &on_arrival.unwrap(), 1), 0);
    let changes_later =
        frame_budget.any(|_| count_differing(&first, &next_frame(&mut player), 4) > 1000);
    assert!(changes_later, "the new tiles never take effect");
}

#[test]
fn debug_views_show_patch_borders_the_wireframe_and_lods() {
    let mut player = hills(
        &Folder::default(),
        "player.lod.error_px = 0\nplayer.debug.view = 'albedo'",
        "size = [128, 128]\nlayer = [{ color = [0, 0, 0] }]",
    );
    // A cell is 8 pixels, and the middle of every eighth column lies on a cell's side.
    look_down(&mut player, DVec3::new(-1.0 / 16.0, 30.0, 0.0), 32.0);
    let mut row = |key, value| {
        player.settings.set(key, value).unwrap();
        player.screenshot([256; 2]).unwrap().picture[256 * 100..][..256].to_vec()
    };
    let borders = row("debug.patch_borders", "true");
    assert!(
        borders
            .iter()
            .enumerate()
            .all(|(x, pixel)| (pixel[1] > 200) == (x % 128 == 0) && pixel[0] == 0)
    );
    let wires = row("debug.wireframe", "true");
    assert!(
        (8..128)
            .step_by(8)
            .all(|x| wires[x][0] > 120 && wires[x + 2][0] == 0)
    );
    let [finest, coarse] = [
        row("debug.view", "levels")[10],
        row("lod.error_px", "1000")[10],
    ];
    assert!(
        finest[2] > finest[0] && coarse[0] > coarse[2],
        "{finest:?} {coarse:?}"
    );
}

#[test]
fn a_valley_occludes_the_sky_and_haze_thins_with_height() {
    // The valley is a V whose sides rise at 45 degrees.
    let folder = Folder::default();
    let row: Vec<u8> = (0..257i32)
        .flat_map(|x| ((x - 128).abs() as f32).to_le_bytes())
        .collect();
    folder.write("v.r32", row.repeat(257));
    let mut player = play(
        &folder,
        &[
            SMALL_TERRAIN,
            "environment.intensity = 1",
            "terrain = { heightmap = 'v.r32', layer = [{ color = [0.2, 0.2, 0.2] }] }",
        ],
    );
    look_down(&mut player, DVec3::Y * 20.0, 0.1);
    // The floor sees 0.707 of the sky, and the sides bounce a little light into the rest.
    let clear = center_radiance(&square_screenshot(&mut player)).x;
    assert_near(clear, 0.2 * 0.707 / (1.0 - 0.2 * 0.293), 0.08);

    // The camera is two scale heights up.
    player.settings.haze.distance = 8.0;
    player.settings.haze.height = 10.0;
    let hazy = center_radiance(&square_screenshot(&mut player)).x;
    let transmittance = (1.0 - hazy) / (1.0 - clear);
    let optical_depth = 10.0 / 8.0 * (1.0 - (-2f32).exp());
    assert_near(-transmittance.ln(), optical_depth, 0.02);
}
