//! The cut that the GPU picks, its draws, and the views of it.

use std::collections::{BTreeSet, HashSet};

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::shapes;
use cookhouse_player::formats::mesh::{GroupId, Tolerance};
use cookhouse_player::formats::settings::DebugView;
use cookhouse_player::{Player, Screenshot};
use glam::DVec3;

use crate::stage::{
    FOV, MODEL, NO_CULLING, SIZE, coverage, folder_with_model, play, rock, screenshot_from,
};

const THREE_ROCKS: &str = "model = [{ source = 'model.glb' },
    { source = 'model.glb', position = [4, 0, -3], rotation = [20, 50, 0], scale = [-1, 2, 0.5] },
    { source = 'model.glb', position = [-9, 1, -20], scale = 3 }]";

type Cut = BTreeSet<(u32, GroupId, u32)>;

fn gpu_cut(player: &Player) -> Cut {
    let selected = player.selected_clusters().unwrap();
    let cut: Cut = selected
        .iter()
        .map(|own| (own.instance, own.group, own.cluster))
        .collect();
    assert_eq!(cut.len(), selected.len(), "a cluster is drawn twice");
    cut
}

/// The clusters, and their triangles, by brute force over every page.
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
fn an_orthographic_view_selects_a_uniform_cut_and_no_error_selects_the_source() {
    let lines = [THREE_ROCKS, "camera = [{ height = 4 }]", NO_CULLING];
    let mut player = play(&rock(), &lines);
    player.screenshot(SIZE).unwrap();
    assert!(gpu_cut(&player) == cpu_cut(&player, Tolerance::uniform(4.0 / f64::from(SIZE[1]))).0);
    player.settings.lod.error_px = 0.0;
    player.screenshot(SIZE).unwrap();
    assert_eq!(player.stats().triangles_drawn, 3 * 43_200);
}

#[test]
fn at_one_pixel_of_error_the_picture_is_that_of_full_detail() {
    let lines = [
        THREE_ROCKS,
        "light = [{ kind = 'directional', direction = [1, -1, -1], intensity = 1 }]",
    ];
    let mut player = play(&rock(), &lines);
    let [(full, all), (near, few), (rough, _)] = [0.0, 1.0, 16.0].map(|error_px| {
        player.settings.lod.error_px = error_px;
        (
            screenshot_from(&mut player, DVec3::new(1.0, 1.0, 5.0)),
            player.stats().triangles_drawn,
        )
    });
    // What has moved by a pixel lies between the least and the most of the nine around it at full detail.
    let width = SIZE[0] as usize;
    let pixels = SIZE[0] as usize + 1..full.picture.len() - SIZE[0] as usize - 1;
    let strays = |shot: &Screenshot, value: fn(&Screenshot, usize) -> f32, slack: f32| {
        let around =
            |at: usize| (0..9).map(move |next| at + next / 3 * width + next % 3 - width - 1);
        let within = |&at: &usize| {
            let gaps = || around(at).map(|next| value(&full, next) - value(shot, at));
            gaps().any(|gap| gap <= slack) && gaps().any(|gap| gap >= -slack)
        };
        pixels.len() - pixels.clone().filter(within).count()
    };
    let outlines = [&near, &rough].map(|shot| strays(shot, |shot, at| shot.radiance[at][3], 0.0));
    let shades =
        [&near, &rough].map(|shot| strays(shot, |shot, at| shot.picture[at][1].into(), 8.0));
    let area = (coverage(&full) * full.picture.len() as f32) as usize;
    assert!(
        outlines[0] == 0 && outlines[1] > 0 && few < all / 3,
        "{outlines:?}, with {few} of {all} triangles"
    );
    assert!(
        shades[0] < area / 100 && shades[1] > area / 20,
        "{shades:?} of {area} pixels"
    );
}

#[test]
fn the_level_view_is_blue_at_the_source_and_warms_with_distance() {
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
        !player.stats().passes.contains(&"tone"),
        "a pass whose result is unused is culled"
    );
}

#[test]
fn the_wireframe_draws_visible_edges_and_no_hidden_ones() {
    // Only the front square's diagonal is both in the picture and in front.
    let models = "model = [{ source = 'model.glb', scale = 2 }, { source = 'model.glb', position = [0, 0, -1], scale = 0.5 }]";
    let lines = [
        models,
        crate::stage::FRONT_CAMERA,
        "player.debug = { view = 'albedo', wireframe = true }",
    ];
    let mut player = play(
        &folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[]),
        &lines,
    );
    let picture = player.screenshot([64; 2]).unwrap().picture;
    let dark: Vec<usize> = (0..picture.len())
        .filter(|&at| picture[at][0] < 250)
        .collect();
    assert!(
        dark.len() >= 60 && dark.iter().all(|at| (at % 64 + at / 64).abs_diff(63) <= 1),
        "{dark:?}"
    );
}

#[test]
fn a_square_of_4_mm_in_a_mesh_of_4_km_is_drawn_at_its_size() {
    let square = |half: f32, z: f32| {
        shapes::sheet(1, 1, |uv| {
            ((uv * 2.0 - 1.0) * glam::Vec2::new(half, -half)).extend(z)
        })
    };
    let folder = folder_with_model(
        &shapes::joined([square(0.0021, 0.0), square(2000.0, 900.0)]),
        &[matte([0.5; 3])],
        &[],
    );
    let mut player = play(
        &folder,
        &[
            MODEL,
            "camera = [{ position = [0, 0, 5], height = 0.0084 }]",
        ],
    );
    assert!(player.pack().meshes().unwrap()[0].0.format.wide);
    let share = coverage(&player.screenshot([64; 2]).unwrap());
    assert!((share - 0.25).abs() < 0.035, "{share}");
}
