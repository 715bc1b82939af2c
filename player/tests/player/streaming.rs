//! Geometry pages and texture mips stream in as the view needs them. A tight budget reduces detail,
//! and never leaves a hole.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, images, noise, shapes};
use cookhouse_player::Player;
use cookhouse_settings::DebugView;
use glam::{DVec3, Vec3Swizzles};
use serde_json::json;

use crate::assets::{cube_model, folder_with_model, rock, textured_matte};
use crate::picture::{Pixel, count_differing, coverage};
use crate::stage::{MODEL, NO_CULLING, SIZE, aim_at_origin, next_frame, play, screenshot_from};

/// Plays a white rock turned inside out. From within it, any hole shows as background.
fn cave(settings: &[&str]) -> Player {
    let mut inside_out = shapes::boulder(60);
    inside_out.indices.reverse();
    let mesh = shapes::split_into_parts(inside_out, |point| u32::from(point.x > 0.1));
    let folder = folder_with_model(&mesh, &[matte([1.0; 3]), matte([0.9; 3])], &[]);
    let mut lines = vec![
        MODEL,
        "[player]",
        "lod.error_px = 0.1",
        "debug.view = 'albedo'",
    ];
    lines.extend(settings);
    play(&folder, &lines)
}

fn count_holes(picture: &[[u8; 4]]) -> usize {
    picture.iter().filter(|pixel| pixel[0] < 200).count()
}

#[test]
fn geometry_streams_in_on_demand_within_the_upload_budget() {
    let mut player = play(&rock(), &[MODEL, "player.stream.upload_mb = 0.0625"]);
    screenshot_from(&mut player, DVec3::Z * 200.0);
    let far_triangles = player.stats().triangles_drawn;
    assert!(far_triangles < 500, "{far_triangles}");
    let bytes_read = player.pack().bytes_read();
    let mesh_bytes = player.pack().manifest().meshes[0].artefact.bytes;
    assert!(bytes_read < mesh_bytes / 10, "{bytes_read} bytes");

    aim_at_origin(&mut player, DVec3::Z * 2.0);
    let mut triangles_in_next_frame = || {
        next_frame(&mut player);
        assert!(player.stats().uploaded_bytes <= 65_536);
        player.stats().triangles_drawn
    };
    assert_eq!(triangles_in_next_frame(), far_triangles);
    assert!((1..5000).any(|_| triangles_in_next_frame() > 5000));
}

#[test]
fn tight_budgets_reduce_detail_without_leaving_holes() {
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
fn a_tight_budget_prioritises_the_largest_screen_space_error() {
    // The camera is within the bounding spheres of the ground's cluster groups, but the ground's
    // errors are far smaller than the rock's errors.
    let folder = rock();
    let ground = shapes::sheet(150, 150, |uv| {
        let height = noise::fractal((uv * 90.0).extend(0.5), 1) * 0.02;
        (uv * 60.0 - 30.0).extend(height).xzy()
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
    let mut rock_clusters = 0;
    for cluster in &selected {
        let (mesh_use, _) = player.world().instance(cluster.instance);
        let (mesh, _) = &meshes[mesh_use.mesh as usize];
        // Only the rock has two submeshes.
        if mesh.parts == 2 {
            rock_clusters += 1;
        }
    }
    assert!(
        rock_clusters > 15,
        "{rock_clusters} of {} clusters",
        selected.len()
    );
}

#[test]
fn no_frame_has_holes_while_pages_are_loaded_and_evicted() {
    let mut player = cave(&["stream.geometry_mb = 0.25", "stream.upload_mb = 0"]);
    let mut random = Random(2);
    let mut uploaded = 0;
    // The test runs until twice the pool's size has been uploaded.
    for frame in 0.. {
        if uploaded > 1 << 19 {
            break;
        }
        if frame % 10 == 0 {
            aim_at_origin(&mut player, random.point().normalize().as_dvec3() * 0.3);
        }
        assert_eq!(count_holes(&next_frame(&mut player)), 0, "frame {frame}");
        assert!(frame < 5000, "only {uploaded} bytes arrive");
        uploaded += player.stats().uploaded_bytes;
    }
    assert!(player.stats().geometry_bytes_peak <= 1 << 18);
}

#[test]
fn no_geometry_vanishes_when_a_selection_list_overflows() {
    for (max_triangles, occlusion) in [(1024, true), (6000, true), (6000, false)] {
        let mut player = cave(&[&format!("culling.occlusion = {occlusion}")]);
        screenshot_from(&mut player, DVec3::Z * 0.5);
        player.settings.lod.max_triangles = max_triangles;
        // A frame's statistics are read back some frames later, so every frame until then is
        // checked.
        let overflowed = (0..100).any(|frame| {
            assert_eq!(count_holes(&next_frame(&mut player)), 0, "frame {frame}");
            player.stats().overflowed
        });
        assert!(overflowed);
    }
}

#[test]
fn root_clusters_are_all_drawn_even_beyond_the_triangle_limit() {
    let folder = cube_model(matte([1.0; 3]));
    let field = "model = [{ source = 'model.glb', scale = [-0.01, 0.01, 0.01], scatter = { count = 3000, size = [300, 200, 0] } }]";
    let render_with_limit = |max_triangles: u32| {
        let limit = format!("player.lod.max_triangles = {max_triangles}");
        let mut player = play(
            &folder,
            &[field, NO_CULLING, "environment.intensity = 1", &limit],
        );
        let shot = screenshot_from(&mut player, DVec3::Z * 3.0);
        (shot, player.stats())
    };
    let (roomy_shot, roomy_stats) = render_with_limit(100_000);
    let (tight_shot, tight_stats) = render_with_limit(1024);
    assert!(!roomy_stats.overflowed);
    assert!(tight_stats.overflowed);
    // There are 3,000 cubes of 12 triangles.
    assert_eq!(tight_stats.triangles_drawn, 36_000);
    assert!(tight_shot == roomy_shot);
    assert!(coverage(&tight_shot) > 0.1);
}

/// Cooks the folder's model, flips a bit `from_end` bytes before the end of the pack, and opens it.
fn play_corrupted(folder: &Folder, from_end: u64, lines: &[&str]) -> Player {
    let gpu = play(folder, &[&[MODEL], lines].concat()).gpu().clone();
    let mut bytes = folder.read("a.pack");
    let offset = bytes.len() - from_end as usize;
    bytes[offset] ^= 1;
    folder.write("a.pack", bytes);
    Player::open(&gpu, &folder.path("a.pack"), &[]).unwrap()
}

#[test]
fn a_corrupt_page_is_reported_and_a_coarser_lod_is_drawn() {
    let mut player = play_corrupted(&rock(), 1, &["player.lod.error_px = 0", NO_CULLING]);
    player.screenshot(SIZE).unwrap();
    assert!((42_000..43_200).contains(&player.stats().triangles_drawn));
    assert!(matches!(&player.take_faults()[..], [fault] if fault.path.ends_with("a.pack")));
}

#[test]
fn the_residency_view_turns_from_red_to_green_as_pages_load() {
    let mut player = play(&rock(), &[MODEL, "player.debug.view = 'residency'"]);
    aim_at_origin(&mut player, DVec3::Z * 3.0);
    let count_red_and_green = |picture: Vec<Pixel>| {
        let red = picture
            .iter()
            .filter(|[r, g, ..]| *r > g.saturating_add(30));
        let green = picture
            .iter()
            .filter(|[r, g, ..]| *g > r.saturating_add(30));
        (red.count(), green.count())
    };
    let (red, green) = count_red_and_green(next_frame(&mut player));
    assert!(red > 3000 && green == 0, "{red} red, {green} green");
    let (red, green) = count_red_and_green(player.screenshot(SIZE).unwrap().picture);
    assert!(red == 0 && green > 3000, "{red} red, {green} green");
}

/// Returns a square with a noise texture of 512 by 512 pixels, which repeats `tiling` times.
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

/// Returns the size of a square BC7 texture with all its mips.
fn mip_chain_bytes(side: u64) -> u64 {
    (0..=side.ilog2())
        .map(|level| (side >> level).div_ceil(4).pow(2) * 16)
        .sum()
}

#[test]
fn exactly_the_mips_that_a_view_samples_are_loaded() {
    // The square covers 265 / distance pixels. Each view is listed with the side of the largest mip
    // that it needs. In the oblique view the near edge is 1.7 m away, and anisotropic filtering
    // keeps the detail of its 160 pixels, although the square is foreshortened to less than 128
    // across.
    let views = [
        (DVec3::Z * 6.5, 64),
        (DVec3::Z * 3.2, 128),
        (DVec3::new(2.4, 0.3, 1.2), 256),
        (DVec3::Z * 0.3, 512),
    ];
    for tiling in [1.0, 2.0] {
        let mut player = play(&poster(tiling), &[MODEL, "player.debug.view = 'albedo'"]);
        assert_eq!(player.stats().texture_bytes, mip_chain_bytes(32));
        let mut pictures = Vec::new();
        for (eye, side) in views {
            pictures.push(screenshot_from(&mut player, eye).picture);
            // Tiling shrinks the texels on screen, but the closest view still needs the top mip.
            let needed = if side < 512 {
                side / tiling as u64
            } else {
                side
            };
            assert_eq!(
                player.stats().texture_bytes,
                mip_chain_bytes(needed),
                "from {eye}"
            );
        }
        // By now every mip is resident, and that must not change the earlier pictures.
        for ((eye, _), earlier) in views.into_iter().zip(pictures) {
            let picture = screenshot_from(&mut player, eye).picture;
            assert_eq!(count_differing(&picture, &earlier, 1), 0, "from {eye}");
        }
    }
}

#[test]
fn the_texture_budget_is_respected_and_favours_visible_textures() {
    let folder = poster(1.0);
    folder.write(
        "1.png",
        png(512, 512, |x, y| [x as u8, 0, (y % 2 * 255) as u8, 255]),
    );
    folder.write(
        "other.glb",
        glb(&shapes::square(), &[textured_matte()], &["1.png"]),
    );
    // The camera turns between two posters. The tight budget has room for only one of them.
    let models = "model = [{ source = 'model.glb', position = [0, 0, -1], scale = 4 },
        { source = 'other.glb', position = [0, 0, 1], rotation = [0, 180, 0], scale = 4 }]";
    let pictures_and_peak = |budget: f64| {
        let mut player = play(
            &folder,
            &[models, &format!("player.stream.texture_mb = {budget}")],
        );
        player.settings.debug.view = DebugView::Albedo;
        let pictures = [0.3, -0.3, 0.3].map(|z| screenshot_from(&mut player, DVec3::Z * z).picture);
        (pictures, player.stats().texture_bytes_peak)
    };
    let (tight_pictures, tight_peak) = pictures_and_peak(0.4);
    let (roomy_pictures, roomy_peak) = pictures_and_peak(9.0);
    assert!(tight_pictures == roomy_pictures);
    // The limit is 0.4 MiB.
    assert!(tight_peak <= 419_430, "{tight_peak}");
    assert_eq!(roomy_peak, 2 * mip_chain_bytes(512));
}

#[test]
fn a_corrupt_mip_is_reported_and_the_next_mip_is_sampled() {
    let folder = poster(1.0);
    // The texture ends the pack, and its largest mip is its first chunk.
    let (texture, _) = play(&folder, &[MODEL]).pack().texture(0).unwrap();
    let stored_bytes: u64 = texture.mips.iter().map(|mip| mip.bytes).sum();
    let mut player = play_corrupted(&folder, stored_bytes, &[]);
    screenshot_from(&mut player, DVec3::Z * 0.3);
    assert_eq!(player.stats().texture_bytes, mip_chain_bytes(256));
    assert_eq!(player.take_faults().len(), 1);
}

#[test]
fn a_distant_model_with_tiny_uv_charts_requests_only_small_mips() {
    let mut material = matte([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    let folder = folder_with_model(
        &shapes::with_chart_per_quad(&shapes::boulder(24)),
        &[material],
        &[png(512, 512, images::clouds)],
    );
    let mut player = play(&folder, &[MODEL]);
    // The rock is 9 pixels across, and its texture would wrap around it about once.
    screenshot_from(&mut player, DVec3::Z * 30.0);
    assert!(
        player.stats().texture_bytes <= mip_chain_bytes(64),
        "{}",
        player.stats().texture_bytes
    );
}
