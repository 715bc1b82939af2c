//! Cluster selection on the GPU: the cut through the level-of-detail hierarchy, and its debug
//! views.
//!
//! A cut is a set of clusters that covers the mesh exactly once.

use std::collections::{BTreeSet, HashSet};

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::shapes;
use cookhouse_player::formats::mesh::{GroupId, Tolerance};
use cookhouse_player::{Player, Screenshot};
use cookhouse_settings::DebugView;
use glam::{DVec3, Vec2};

use crate::assets::{folder_with_model, rock, white_wall};
use crate::picture::coverage;
use crate::stage::{FOV, FRONT_CAMERA, MODEL, NO_CULLING, SIZE, play, ran_pass, screenshot_from};

const THREE_ROCKS: &str = "model = [{ source = 'model.glb' },
    { source = 'model.glb', position = [4, 0, -3], rotation = [20, 50, 0], scale = [-1, 2, 0.5] },
    { source = 'model.glb', position = [-9, 1, -20], scale = 3 }]";

/// A set of clusters. Each is identified by its instance, its group and its index in the group.
type Cut = BTreeSet<(u32, GroupId, u32)>;

fn gpu_cut(player: &Player) -> Cut {
    let selected = player.selected_clusters().unwrap();
    let cut: Cut = selected
        .iter()
        .map(|cluster| (cluster.instance, cluster.group, cluster.cluster))
        .collect();
    assert_eq!(cut.len(), selected.len(), "a cluster is drawn twice");
    cut
}

/// Finds the cut by brute force over every page. Returns it with its number of triangles.
fn cpu_cut(player: &Player, tolerance: Tolerance) -> (Cut, usize) {
    let (mesh, bytes) = player.pack().meshes().unwrap().remove(0);
    let mut cut = Cut::new();
    let mut triangles = 0;
    for (instance, (_, &to_world)) in (0..).zip(player.world().instances()) {
        let refines = |id: GroupId| tolerance.refines(to_world)(&mesh.groups[id.index()]);
        for group in mesh.group_ids().filter(|&id| refines(id)) {
            for (index, cluster) in (0..).zip(mesh.read_page(&bytes, group).unwrap()) {
                if !cluster.source.is_some_and(refines) {
                    cut.insert((instance, group, index));
                    triangles += cluster.triangles.len();
                }
            }
        }
    }
    (cut, triangles)
}

#[test]
fn the_gpu_selects_the_same_clusters_as_the_cpu_cut() {
    let mut player = play(&rock(), &[THREE_ROCKS, NO_CULLING]);
    let mut random = Random(6);
    let mut sizes = HashSet::new();
    for _ in 0..24 {
        let eye = random.point().as_dvec3() * f64::from(random.between(0.5, 4.0).exp2());
        player.settings.lod.error_px = random.between(0.3, 6.0);
        screenshot_from(&mut player, eye);
        let pixel = 2.0 * (f64::from(FOV) / 2.0).tan() / f64::from(SIZE[1]);
        let (cut, triangles) = cpu_cut(
            &player,
            Tolerance::from_eye(eye, pixel * f64::from(player.settings.lod.error_px)),
        );
        assert!(gpu_cut(&player) == cut, "from {eye}");
        assert_eq!(player.stats().triangles_drawn as usize, triangles);
        sizes.insert(triangles);
    }
    assert!(sizes.len() > 15, "the views should give different cuts");
}

#[test]
fn orthographic_cuts_are_uniform_and_zero_error_gives_full_detail() {
    let lines = [THREE_ROCKS, "camera = [{ height = 4 }]", NO_CULLING];
    let mut player = play(&rock(), &lines);
    player.screenshot(SIZE).unwrap();
    let pixel_size = 4.0 / f64::from(SIZE[1]);
    let (expected, _) = cpu_cut(&player, Tolerance::uniform(pixel_size));
    assert!(gpu_cut(&player) == expected);

    player.settings.lod.error_px = 0.0;
    player.screenshot(SIZE).unwrap();
    assert_eq!(player.stats().triangles_drawn, 3 * 43_200);
}

/// Counts the pixels of `shot` whose `value` a shift of one pixel cannot explain. Such a value lies
/// more than `slack` outside the range of the 3 by 3 pixels around it in `reference`.
fn count_outliers(
    shot: &Screenshot,
    reference: &Screenshot,
    value: fn(&Screenshot, usize) -> f32,
    slack: f32,
) -> usize {
    let width = SIZE[0] as usize;
    let mut outliers = 0;
    for pixel in width + 1..reference.picture.len() - width - 1 {
        let top_left = pixel - width - 1;
        let differences: [f32; 9] = std::array::from_fn(|index| {
            let neighbour = top_left + index / 3 * width + index % 3;
            value(reference, neighbour) - value(shot, pixel)
        });
        let reaches_min = differences.iter().any(|&difference| difference <= slack);
        let within_max = differences.iter().any(|&difference| difference >= -slack);
        outliers += usize::from(!(reaches_min && within_max));
    }
    outliers
}

#[test]
fn one_pixel_of_lod_error_looks_the_same_as_full_detail() {
    let mut player = play(
        &rock(),
        &[
            THREE_ROCKS,
            "light = [{ kind = 'directional', direction = [1, -1, -1], intensity = 1 }]",
        ],
    );
    let mut render_at = |error_px: f32| {
        player.settings.lod.error_px = error_px;
        let shot = screenshot_from(&mut player, DVec3::new(1.0, 1.0, 5.0));
        (shot, player.stats().triangles_drawn)
    };
    let (full, full_triangles) = render_at(0.0);
    let (fine, fine_triangles) = render_at(1.0);
    // The coarse picture shows that these measures can fail.
    let (coarse, _) = render_at(16.0);
    assert!(
        fine_triangles < full_triangles / 3,
        "{fine_triangles} of {full_triangles} triangles"
    );

    let alpha = |shot: &Screenshot, pixel: usize| shot.radiance[pixel][3];
    assert_eq!(count_outliers(&fine, &full, alpha, 0.0), 0);
    assert!(count_outliers(&coarse, &full, alpha, 0.0) > 0);

    let green = |shot: &Screenshot, pixel: usize| f32::from(shot.picture[pixel][1]);
    let area = (coverage(&full) * full.picture.len() as f32) as usize;
    let fine_outliers = count_outliers(&fine, &full, green, 8.0);
    let coarse_outliers = count_outliers(&coarse, &full, green, 8.0);
    assert!(
        fine_outliers < area / 100,
        "{fine_outliers} of {area} pixels"
    );
    assert!(
        coarse_outliers > area / 20,
        "{coarse_outliers} of {area} pixels"
    );
}

#[test]
fn the_lod_view_is_blue_at_full_detail_and_red_when_coarse() {
    let mut player = play(&rock(), &[MODEL, "player.debug.view = 'levels'"]);
    let [fine, coarse] = [0.0, 1000.0].map(|error_px| {
        player.settings.lod.error_px = error_px;
        screenshot_from(&mut player, DVec3::Z * 3.0).picture
            [(SIZE[0] * SIZE[1] / 2 + SIZE[0] / 2) as usize]
    });
    assert!(
        fine[2] / 2 > fine[0].max(fine[1]) && coarse[2] < coarse[0] / 2,
        "{fine:?} and {coarse:?}"
    );
}

#[test]
fn the_cluster_view_has_one_colour_for_each_cluster() {
    let sheet = shapes::sheet(40, 40, |uv| glam::Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0));
    let lines = [
        MODEL,
        "camera = [{ position = [0, 0, 1], height = 1 }]",
        "player.lod.error_px = 0",
    ];
    let mut player = play(&folder_with_model(&sheet, &[matte([1.0; 3])], &[]), &lines);
    player.settings.debug.view = DebugView::Clusters;
    let colors: HashSet<[u8; 4]> = player
        .screenshot([160; 2])
        .unwrap()
        .picture
        .into_iter()
        .collect();
    assert_eq!(colors.len(), player.stats().clusters_drawn as usize);
    assert!(
        !ran_pass(&player, "tone"),
        "a pass whose result is unused is culled"
    );
}

#[test]
fn the_wireframe_draws_visible_edges_and_no_hidden_ones() {
    // Of all edges, only the front square's diagonal is both within the picture and unhidden.
    let models = "model = [{ source = 'model.glb', scale = 2 }, { source = 'model.glb', position = [0, 0, -1], scale = 0.5 }]";
    let mut player = play(
        &white_wall(),
        &[
            models,
            FRONT_CAMERA,
            "player.debug = { view = 'albedo', wireframe = true }",
        ],
    );
    let picture = player.screenshot([64; 2]).unwrap().picture;
    let on_wire: Vec<usize> = (0..picture.len())
        .filter(|&pixel| picture[pixel][0] < 250)
        .collect();
    assert!(on_wire.len() >= 60, "{on_wire:?}");
    for pixel in on_wire {
        let column = pixel % 64;
        let row = pixel / 64;
        assert!((column + row).abs_diff(63) <= 1, "{column}, {row}");
    }
}

#[test]
fn a_square_of_4_mm_in_a_mesh_of_4_km_is_drawn_at_its_size() {
    let square = |half_side: f32, z: f32| {
        shapes::sheet(1, 1, |uv| {
            ((uv * 2.0 - 1.0) * Vec2::new(half_side, -half_side)).extend(z)
        })
    };
    // The large square is behind the camera. The small one is half as wide as the view.
    let mesh = shapes::merge_meshes([square(0.0021, 0.0), square(2000.0, 900.0)]);
    let folder = folder_with_model(&mesh, &[matte([0.5; 3])], &[]);
    let mut player = play(
        &folder,
        &[
            MODEL,
            "camera = [{ position = [0, 0, 5], height = 0.0084 }]",
        ],
    );
    let (cooked, _) = player.pack().meshes().unwrap().remove(0);
    assert!(cooked.format.wide);
    let covered = coverage(&player.screenshot([64; 2]).unwrap());
    assert!((covered - 0.25).abs() < 0.035, "{covered}");
}
