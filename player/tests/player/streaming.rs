//! Pages and mips arrive as the view wants them, and tight budgets cost detail and never a hole.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::images::{self, png};
use cookhouse_fixtures::noise::{self, Random};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::formats::settings::DebugView;
use cookhouse_player::{Player, SelectedCluster};
use glam::{DVec3, Vec3Swizzles};
use serde_json::json;

use crate::stage::{
    MODEL, NO_CULLING, SIZE, aim_at_origin, count_differing, coverage, folder_with_model,
    next_frame, play, rock, screenshot_from,
};

/// A white rock in two parts, to be seen from within: any hole shows as background.
fn cave(lines: &[&str]) -> Player {
    let mut inside_out = shapes::boulder(60);
    inside_out.indices.reverse();
    let mesh = shapes::in_parts(inside_out, |point| u32::from(point.x > 0.1));
    let folder = folder_with_model(&mesh, &[matte([1.0; 3]), matte([0.9; 3])], &[]);
    play(
        &folder,
        &[
            &[
                MODEL,
                "[player]",
                "lod.error_px = 0.1",
                "debug.view = 'albedo'",
            ],
            lines,
        ]
        .concat(),
    )
}

fn holes(picture: &[[u8; 4]]) -> usize {
    picture.iter().filter(|pixel| pixel[0] < 200).count()
}

#[test]
fn a_distant_view_reads_little_and_detail_arrives_over_later_frames_within_the_upload_budget() {
    let mut player = play(&rock(), &[MODEL, "player.stream.upload_mb = 0.0625"]);
    screenshot_from(&mut player, DVec3::Z * 200.0);
    let far = player.stats().triangles_drawn;
    let read = player.pack().bytes_read();
    assert!(
        far < 500 && read < player.pack().manifest().meshes[0].artefact.bytes / 10,
        "{far}, {read} bytes"
    );

    aim_at_origin(&mut player, DVec3::Z * 2.0);
    let mut frames = (0..5000).map(|_| {
        next_frame(&mut player);
        assert!(player.stats().uploaded_bytes <= 65_536);
        player.stats().triangles_drawn
    });
    assert_eq!(frames.next(), Some(far));
    assert!(frames.any(|triangles| triangles > 5000));
}

#[test]
fn tight_budgets_cost_detail_and_never_a_hole() {
    for budget in ["stream.geometry_mb = 0.125", "lod.max_triangles = 2000"] {
        let mut player = cave(&[budget]);
        for eye in DVec3::AXES {
            assert_eq!(coverage(&screenshot_from(&mut player, eye * 0.6)), 1.0);
            let stats = player.stats();
            let settings = &player.settings;
            assert!(stats.geometry_bytes_peak as f32 <= settings.stream.geometry_mb * 1_048_576.0);
            assert!(
                (100..=settings.lod.max_triangles.min(6000)).contains(&stats.triangles_drawn),
                "{stats:?}"
            );
        }
    }
}

#[test]
fn a_tight_budget_goes_to_the_largest_error_on_screen() {
    // The spheres of the ground's groups surround the eye, but its errors are far smaller than the rock's.
    let folder = rock();
    let ground = shapes::sheet(150, 150, |uv| {
        (uv * 60.0 - 30.0)
            .extend(noise::fractal((uv * 90.0).extend(0.5), 1) * 0.02)
            .xzy()
    });
    folder.write("ground.glb", glb(&ground, &[matte([0.1; 3])], &[]));
    let models =
        "model = [{ source = 'model.glb' }, { source = 'ground.glb', position = [0, -3, 0] }]";
    let mut player = play(
        &folder,
        &[
            models,
            "player = { lod.error_px = 0.01, stream.geometry_mb = 0.25 }",
        ],
    );
    screenshot_from(&mut player, DVec3::new(0.0, 1.0, 2.5));
    let meshes = player.pack().meshes().unwrap();
    let selected = player.selected_clusters().unwrap();
    let of_rock = |own: &&SelectedCluster| {
        meshes[player.world().instance(own.instance).0.mesh as usize]
            .0
            .parts
            == 2
    };
    let share = selected.iter().filter(of_rock).count();
    assert!(share > 15, "{share} of {} clusters", selected.len());
}

#[test]
fn no_frame_has_a_hole_while_pages_come_and_go() {
    let mut player = cave(&["stream.geometry_mb = 0.25", "stream.upload_mb = 0"]);
    let mut random = Random(2);
    let mut uploaded = 0;
    // Until the pool has been filled twice over.
    for frame in 0.. {
        if uploaded > 1 << 19 {
            break;
        }
        if frame % 10 == 0 {
            aim_at_origin(&mut player, random.point().normalize().as_dvec3() * 0.3);
        }
        assert_eq!(holes(&next_frame(&mut player)), 0, "frame {frame}");
        assert!(frame < 5000, "only {uploaded} bytes arrive");
        uploaded += player.stats().uploaded_bytes;
    }
    assert!(player.stats().geometry_bytes_peak <= 1 << 18);
}

#[test]
fn in_the_very_frame_that_a_list_overflows_nothing_vanishes() {
    for (max_triangles, occlusion) in [(1024, true), (6000, true), (6000, false)] {
        let mut player = cave(&[&format!("culling.occlusion = {occlusion}")]);
        screenshot_from(&mut player, DVec3::Z * 0.5);
        player.settings.lod.max_triangles = max_triangles;
        // A frame's totals arrive in a later one.
        let mut overflowed = (0..100).map(|frame| {
            assert_eq!(holes(&next_frame(&mut player)), 0, "frame {frame}");
            player.stats().overflowed
        });
        assert!(overflowed.any(|overflowed| overflowed));
    }
}

#[test]
fn more_roots_than_the_lists_hold_are_all_drawn() {
    let folder = folder_with_model(&shapes::cube(), &[matte([1.0; 3])], &[]);
    let field = "model = [{ source = 'model.glb', scale = [-0.01, 0.01, 0.01], scatter = { count = 3000, size = [300, 200, 0] } }]";
    let [roomy, tight] = [100_000, 1024].map(|most| {
        let mut player = play(
            &folder,
            &[
                field,
                NO_CULLING,
                "environment.intensity = 1",
                &format!("player.lod.max_triangles = {most}"),
            ],
        );
        (screenshot_from(&mut player, DVec3::Z * 3.0), player.stats())
    });
    assert!(
        tight.1.overflowed && !roomy.1.overflowed && tight.1.triangles_drawn == 36_000,
        "{:?}",
        tight.1
    );
    assert!(tight.0 == roomy.0 && coverage(&tight.0) > 0.1);
}

/// Cooks and opens the folder's model, with a bit flipped this far from the end of the pack.
fn damaged(folder: &Folder, from_end: u64, lines: &[&str]) -> Player {
    let gpu = play(folder, &[&[MODEL], lines].concat()).gpu().clone();
    let mut bytes = folder.read("a.pack");
    *bytes.iter_mut().nth_back(from_end as usize - 1).unwrap() ^= 1;
    Player::open(&gpu, &folder.write("a.pack", bytes).path("a.pack"), &[]).unwrap()
}

#[test]
fn a_damaged_page_is_reported_and_drawn_coarser() {
    let mut player = damaged(&rock(), 1, &["player.lod.error_px = 0", NO_CULLING]);
    player.screenshot(SIZE).unwrap();
    assert!((42_000..43_200).contains(&player.stats().triangles_drawn));
    assert!(matches!(&player.take_faults()[..], [fault] if fault.path.ends_with("a.pack")));
}

#[test]
fn the_residency_view_is_red_in_the_first_frame_and_green_once_settled() {
    let mut player = play(&rock(), &[MODEL, "player.debug.view = 'residency'"]);
    aim_at_origin(&mut player, DVec3::Z * 3.0);
    let tally = |picture: Vec<[u8; 4]>| {
        [0, 1].map(|most| {
            picture
                .iter()
                .filter(|pixel| pixel[most] > pixel[1 - most].saturating_add(30))
                .count()
        })
    };
    let [red, green] = tally(next_frame(&mut player));
    let [left, done] = tally(player.screenshot(SIZE).unwrap().picture);
    assert!(
        red > 3000 && done > 3000 && [green, left] == [0; 2],
        "{red}, {green}, {left}, {done}"
    );
}

/// A square with 512 by 512 pixels of noise, repeated `tiling` times.
fn poster(tiling: f32) -> Folder {
    let mut material = matte([1.0; 3]);
    let mut random = Random(1);
    let transform = json!({ "KHR_texture_transform": { "scale": [tiling, tiling] } });
    material["pbrMetallicRoughness"]["baseColorTexture"] =
        json!({ "index": 0, "extensions": transform });
    let image = png(512, 512, |_, _| {
        [random.below(256) as u8, random.below(256) as u8, 0, 255]
    });
    folder_with_model(&shapes::square(), &[material], &[image])
}

/// The bytes of a BC7 chain from this side down.
fn chain(side: u64) -> u64 {
    (0..=side.ilog2())
        .map(|level| (side >> level).div_ceil(4).pow(2) * 16)
        .sum()
}

#[test]
fn only_the_mips_that_a_view_samples_are_read_and_the_picture_lacks_none() {
    for tiling in [1.0, 2.0] {
        let mut player = play(&poster(tiling), &[MODEL, "player.debug.view = 'albedo'"]);
        assert_eq!(player.stats().texture_bytes, chain(32));
        // The square covers 265 / distance pixels.
        let views = [
            (DVec3::Z * 6.5, 64),
            (DVec3::Z * 3.2, 128),
            (DVec3::new(2.0, 0.3, 1.0), 256),
            (DVec3::Z * 0.3, 512),
        ];
        let pictures = views.map(|(eye, side)| {
            let picture = screenshot_from(&mut player, eye).picture;
            let bytes = player.stats().texture_bytes;
            assert!(
                eye.x != 0.0
                    || bytes
                        == chain(if side < 512 {
                            side / tiling as u64
                        } else {
                            side
                        }),
                "{bytes} from {eye}"
            );
            picture
        });
        // By now every mip is resident.
        for ((eye, _), picture) in views.into_iter().zip(pictures) {
            assert_eq!(
                count_differing(&screenshot_from(&mut player, eye).picture, &picture, 1),
                0,
                "from {eye}"
            );
        }
    }
}

#[test]
fn the_texture_budget_holds_and_goes_to_what_is_in_view() {
    let folder = poster(1.0);
    let mut other = matte([1.0; 3]);
    other["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    folder.write(
        "1.png",
        png(512, 512, |x, y| [x as u8, 0, (y % 2 * 255) as u8, 255]),
    );
    folder.write("other.glb", glb(&shapes::square(), &[other], &["1.png"]));
    let models = "model = [{ source = 'model.glb', position = [0, 0, -1], scale = 4 },
        { source = 'other.glb', position = [0, 0, 1], rotation = [0, 180, 0], scale = 4 }]";
    let [tight, roomy] = [0.4, 9.0].map(|budget| {
        let mut player = play(
            &folder,
            &[models, &format!("player.stream.texture_mb = {budget}")],
        );
        player.settings.debug.view = DebugView::Albedo;
        let pictures = [0.3, -0.3, 0.3].map(|z| screenshot_from(&mut player, DVec3::Z * z).picture);
        (pictures, player.stats().texture_bytes_peak)
    });
    assert!(
        tight.0 == roomy.0 && tight.1 <= 419_430 && roomy.1 == 2 * chain(512),
        "{} and {}",
        tight.1,
        roomy.1
    );
}

#[test]
fn a_damaged_mip_is_reported_and_the_next_is_sampled() {
    let mut player = damaged(&poster(1.0), chain(512), &[]);
    screenshot_from(&mut player, DVec3::Z * 0.3);
    assert_eq!(
        (player.stats().texture_bytes, player.take_faults().len()),
        (chain(256), 1)
    );
}

#[test]
fn a_distant_model_of_tiny_charts_asks_only_for_small_mips() {
    let mut material = matte([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    let folder = folder_with_model(
        &shapes::in_tiny_charts(&shapes::boulder(24)),
        &[material],
        &[png(512, 512, images::clouds)],
    );
    let mut player = play(&folder, &[MODEL]);
    // It is 9 pixels across, and the image would wrap it about once.
    screenshot_from(&mut player, DVec3::Z * 30.0);
    assert!(
        player.stats().texture_bytes <= chain(64),
        "{}",
        player.stats().texture_bytes
    );
}
