//! The terrain's surface: as drawn, sampled and collided with, and as it streams.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::formats::scene::{Camera, Projection};
use cookhouse_player::formats::settings::{DebugView, Settings};
use cookhouse_player::world::Viewpoint;
use cookhouse_player::{CameraChoice, Player};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::stage::{
    SIDE, SIZE, center_radiance, count_differing, coverage, folder_with_model, next_frame, play,
    samples,
};

pub(crate) const SMALL_TERRAIN: &str = "player.terrain = { window = 4, cache = 'none' }";
const HILLS: &str = "generator = { kind = 'ridged', amplitude = 12, wavelength = 40, octaves = 5 }";

pub(crate) fn hills(folder: &Folder, before: &str, terrain: &str) -> Player {
    play(
        folder,
        &[
            SMALL_TERRAIN,
            "environment.intensity = 1",
            before,
            "[terrain]",
            HILLS,
            terrain,
        ],
    )
}

pub(crate) fn ground_height(player: &Player, at: DVec2) -> f64 {
    player
        .world()
        .surface()
        .unwrap()
        .sample(at)
        .unwrap()
        .unwrap()
        .height
        .into()
}

/// Parallel rays straight down, over a square of this side.
pub(crate) fn look_down(player: &mut Player, eye: DVec3, side: f32) {
    let mut viewpoint = Viewpoint::looking_at(eye, eye - DVec3::Y, 1.0);
    viewpoint.camera = Camera::new(Projection::Orthographic { height: side }, 0.0, Some(500.0));
    player.camera = CameraChoice::Fixed(viewpoint);
}

#[test]
fn the_drawn_height_the_sampler_and_a_jolt_ray_agree_even_100_km_out() {
    // The first looks at the corner of a map whose sides are no multiple of anything.
    for (terrain, middle) in [
        ("size = [301, 171]", DVec2::new(143.0, 78.0)),
        ("runtime = true", DVec2::new(100_000.3, -70_000.7)),
    ] {
        let mut player = hills(
            &Folder::default(),
            "player.lod.error_px = 0",
            &format!("{terrain}\nlayer = [{{ color = [0, 0, 0] }}]"),
        );
        let eye = DVec3::new(middle.x, ground_height(&player, middle) + 7.0, middle.y);
        look_down(&mut player, eye, 14.0);
        player.advance(0.0).unwrap();
        // Haze tells each pixel's distance, by Beer's law.
        let clear = player.screenshot([SIDE; 2]).unwrap();
        player.settings.haze.distance = 10.0;
        player.settings.haze.height = 1e5;
        for ((point, hazy), (_, clear)) in samples(&player.screenshot([SIDE; 2]).unwrap())
            .zip(samples(&clear))
            .step_by(7)
        {
            let offset = DVec2::new(point.x.into(), (-point.y).into()) * 7.0;
            let depth = eye.y - ground_height(&player, middle + offset);
            let distance = -10.0 * ((1.0 - hazy.x) / (1.0 - clear.x)).ln();
            assert!(
                (f64::from(distance) - depth.hypot(offset.length())).abs() < 0.03,
                "{terrain}: {distance} for {depth} at {offset}"
            );
            #[cfg(feature = "game")]
            {
                let from = eye + DVec3::new(offset.x, 0.0, offset.y);
                let hit = player
                    .physics()
                    .unwrap()
                    .cast_ray(from, from - DVec3::Y * 50.0)
                    .unwrap()
                    .unwrap();
                assert!(
                    (hit.distance - depth).abs() < 0.002
                        && player.world().node(hit.node).name == "terrain",
                    "{hit:?} for {depth}"
                );
            }
        }
    }
}

#[test]
fn a_patchs_arrival_moves_no_pixel_and_no_sky_shows_between_levels() {
    let mut player = hills(
        &Folder::default(),
        "player.haze.distance = 60",
        "size = [512, 512]",
    );
    player.camera = CameraChoice::LookAt {
        eye: DVec3::new(3.0, 25.0, 40.0),
        target: DVec3::ZERO,
    };
    let mut at = |error_px| {
        player.settings.lod.error_px = error_px;
        let shot = player.screenshot(SIZE).unwrap();
        assert_eq!(coverage(&shot), 1.0, "at {error_px} pixels");
        (player.stats().terrain.unwrap().patches, shot.picture)
    };
    let mut fine = 14.0f32;
    let mut coarse = 60.0;
    let first = at(coarse);
    let last = at(fine);
    assert!(last.0 > first.0 && count_differing(&first.1, &last.1, 2) > 1000);
    // Closes in on an error at which more patches are drawn.
    for _ in 0..14 {
        let middle = fine.midpoint(coarse);
        *if at(middle).0 > first.0 {
            &mut fine
        } else {
            &mut coarse
        } = middle;
    }
    let before = at(coarse);
    let after = at(fine);
    assert!(
        after.0 > before.0 && count_differing(&before.1, &after.1, 1) < 5,
        "{}",
        count_differing(&before.1, &after.1, 1)
    );
    // The new patches are the yellow ones.
    let mut yellow = |error_px| {
        player.settings.debug.view = DebugView::Morph;
        player.settings.lod.error_px = error_px;
        player
            .screenshot(SIZE)
            .unwrap()
            .picture
            .iter()
            .map(|pixel| u32::from(pixel[0]))
            .sum::<u32>()
    };
    assert!(yellow(fine) > yellow(coarse));
}

#[test]
fn the_default_camera_sees_an_endless_terrain_and_no_skirt_stands_above_a_flat_one() {
    assert!(
        coverage(
            &hills(&Folder::default(), "", "runtime = true")
                .screenshot([32; 2])
                .unwrap()
        ) > 0.4
    );
    let lines = [
        SMALL_TERRAIN,
        "player.lod.error_px = 0",
        "camera = [{ position = [3, 0.2, 3] }]",
        "terrain = { generator.amplitude = 0, size = [4096, 64], runtime = true }",
    ];
    assert!(
        (0.45..=0.5).contains(&coverage(
            &play(&Folder::default(), &lines)
                .screenshot([32; 2])
                .unwrap()
        ))
    );
}

#[test]
fn the_skyline_stays_within_the_error_in_pixels() {
    let mut player = hills(&Folder::default(), "", "size = [200, 200]");
    player.camera = CameraChoice::LookAt {
        eye: DVec3::new(0.0, 9.0, 150.0),
        target: DVec3::Y * 9.0,
    };
    let mut skyline = |error_px| {
        player.settings.lod.error_px = error_px;
        let shot = player.screenshot(SIZE).unwrap();
        let tops: Vec<_> = (0..SIZE[0] as usize)
            .map(|x| {
                shot.radiance[x..]
                    .iter()
                    .step_by(SIZE[0] as usize)
                    .position(|own| own[3] > 0.0)
                    .unwrap()
            })
            .collect();
        (tops, player.stats().terrain.unwrap())
    };
    let (exact, all) = skyline(0.0);
    let (rough, few) = skyline(2.0);
    assert!(
        exact.iter().zip(&rough).all(|(a, b)| a.abs_diff(*b) <= 3) && few.patches * 2 < all.patches,
        "{few:?} {all:?}"
    );
    assert_eq!(few.triangles, few.patches * 640);
}

#[test]
fn a_world_sixteen_times_as_large_keeps_the_same_bytes_resident_wherever_the_viewer_goes() {
    let resident = [
        "size = [256, 256]",
        "size = [1024, 1024]",
        "size = [4096, 4096]\nruntime = true",
        "runtime = true",
    ]
    .map(|size| {
        let mut player = hills(
            &Folder::default(),
            "",
            &format!("{size}\ncollision = false"),
        );
        let stats = [0.0, 100.0, -100.0].map(|x| {
            player.camera = CameraChoice::LookAt {
                eye: DVec3::new(x, 30.0, 0.0),
                target: DVec3::new(x, 0.0, -9.0),
            };
            assert_eq!(coverage(&player.screenshot([32; 2]).unwrap()), 1.0);
            player.stats().terrain.unwrap()
        });
        assert!(
            stats
                .iter()
                .all(|own| own.resident_bytes == stats[0].resident_bytes && own.tiles <= 7 * 16)
        );
        (stats[0].resident_bytes, stats[0].nodes)
    });
    assert!(
        resident.iter().all(|own| own.0 == resident[0].0) && resident[2].1 == 87_376,
        "{resident:?}"
    );
}

#[test]
fn frames_that_never_wait_show_no_hole_and_reach_the_settled_picture() {
    let mut player = hills(
        &Folder::default(),
        "player.debug.view = 'normals'",
        "runtime = true",
    );
    player.camera = CameraChoice::LookAt {
        eye: DVec3::Y * 40.0,
        target: DVec3::Z * -12.0,
    };
    let mut calm = 0;
    let frames = std::iter::from_fn(|| {
        let frame = next_frame(&mut player);
        calm = if player.stats().streaming {
            0
        } else {
            calm + 1
        };
        assert!(
            frame.iter().all(|pixel| pixel[1] > 128),
            "the ground faces up in every pixel"
        );
        (calm < 64).then_some(frame)
    });
    let last = frames.take(100_000).last().unwrap();
    assert_eq!(
        count_differing(&last, &player.screenshot(SIZE).unwrap().picture, 1),
        0
    );
}

#[test]
fn a_hill_casts_the_shadow_that_marching_the_sampler_finds_on_both_paths() {
    let sun = "light = [{ kind = 'directional', direction = [-3, -1, 0], intensity = 3 }]";
    let mut player = play(
        &Folder::default(),
        &[
            SMALL_TERRAIN,
            sun,
            "player.shadow = { enabled = true, resolution = 1024, distance = 60 }",
            "[terrain]",
            HILLS,
            "size = [128, 128]",
        ],
    );
    look_down(&mut player, DVec3::Y * 30.0, 60.0);
    for path in ["deferred", "forward"] {
        player.settings.set("render.path", path).unwrap();
        let mut counts = [0; 2];
        for (point, radiance) in samples(&player.screenshot([SIDE; 2]).unwrap()) {
            let at = (point * Vec3::new(30.0, -30.0, 0.0)).xy().as_dvec2();
            let is_deep = (3..30).any(|step| {
                ground_height(&player, at + DVec2::X * f64::from(step)) - ground_height(&player, at)
                    > f64::from(step) / 3.0 + 1.8
            });
            counts[usize::from(!is_deep)] += usize::from(is_deep || radiance.x > 0.02);
            assert!(!is_deep || radiance.x < 0.01, "{path}: {radiance} at {at}");
        }
        assert!(counts[0] > 50 && counts[1] > 1000, "{counts:?}");
    }
}

#[test]
fn a_guided_camera_turns_only_so_far_and_never_goes_under_the_ground() {
    let flight = "node = [{ name = 'route', path = [[0, -5, 0], [30, -5, 0], [0, -5, 30]], seconds = 9 }]\ncamera = [{ parent = 'route', guided = true }]";
    let mut player = hills(&Folder::default(), flight, "size = [128, 128]");
    let start = player.viewpoint(SIZE).unwrap();
    for _ in 0..30 {
        player.steer(DVec2::new(0.5, 0.5), 0.3);
        let own = player.viewpoint(SIZE).unwrap();
        assert!(
            own.position.y > ground_height(&player, own.position.xz()) + 1.7
                && own.forward().y > -0.9
        );
    }
    let end = player.viewpoint(SIZE).unwrap();
    assert!(
        end.position.distance(start.position) < 1e-6
            && (start.forward().xz().angle_to(end.forward().xz()) - 2.0).abs() < 1e-6
    );
}

#[cfg(feature = "game")]
#[test]
fn a_crate_100_km_out_waits_for_the_viewer_and_then_lands_on_the_ground() {
    let folder = folder_with_model(&shapes::cube(), &[matte([0.5; 3])], &[]);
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
    // It is out of the viewer's own tiles at first, and the origin shifts again while it lies there.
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
fn the_frame_in_which_tiles_arrive_moves_no_pixel() {
    let mut player = play(
        &Folder::default(),
        &[
            SMALL_TERRAIN,
            "player.debug.view = 'normals'",
            "terrain = { runtime = true, generator = {}, collision = false }",
        ],
    );
    player.camera = CameraChoice::LookAt {
        eye: DVec3::Y * 900.0,
        target: DVec3::Z * -300.0,
    };
    let first = next_frame(&mut player);
    let coarsest = player.stats().terrain.unwrap().tiles;
    let mut frames = std::iter::repeat_with(|| {
        (
            next_frame(&mut player),
            player.stats().terrain.unwrap().tiles,
        )
    })
    .take(100_000);
    assert_eq!(
        count_differing(&first, &frames.find(|own| own.1 > coarsest).unwrap().0, 1),
        0
    );
    assert!(
        frames.any(|own| count_differing(&first, &own.0, 4) > 1000),
        "they do come into effect"
    );
}

#[test]
fn the_overlays_trace_each_cell_and_each_patch_and_colour_the_levels() {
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
fn a_valleys_floor_gets_the_share_of_the_sky_that_it_sees_through_haze_that_thins_with_height() {
    let folder = Folder::default();
    folder.write(
        "v.r32",
        (0..257 * 257i32)
            .flat_map(|at| ((at % 257 - 128).abs() as f32).to_le_bytes())
            .collect::<Vec<_>>(),
    );
    let mut player = play(
        &folder,
        &[
            SMALL_TERRAIN,
            "environment.intensity = 1",
            "terrain = { heightmap = 'v.r32', layer = [{ color = [0.2, 0.2, 0.2] }] }",
        ],
    );
    look_down(&mut player, DVec3::Y * 20.0, 0.1);
    // It sees 0.71 of the sky, and the sides pass on a little of the rest.
    let clear = center_radiance(&player.screenshot([SIDE; 2]).unwrap()).x;
    assert_near(clear, 0.2 * 0.707 / (1.0 - 0.2 * 0.293), 0.08);
    player.settings.haze.distance = 8.0;
    player.settings.haze.height = 10.0;
    let through = (1.0 - center_radiance(&player.screenshot([SIDE; 2]).unwrap()).x) / (1.0 - clear);
    assert_near(-through.ln(), 10.0 / 8.0 * (1.0 - (-2f32).exp()), 0.02);
}
