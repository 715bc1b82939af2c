//! Culling, level of detail and streaming on the GPU.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, Mesh, shapes};
use cookhouse_player::formats::mesh::{GroupId, Tolerance};
use cookhouse_player::formats::settings::DebugView;
use cookhouse_player::{CameraChoice, Player, Screenshot};
use glam::DVec3;

use crate::stage::{MODEL, coverage, play, with_model};

const SIZE: [u32; 2] = [192, 128];
const FOV: f32 = 0.9;

const THREE_ROCKS: &str = "model = [{ source = 'model.glb' },
    { source = 'model.glb', position = [4, 0, -3], rotation = [20, 50, 0], scale = [-1, 2, 0.5] },
    { source = 'model.glb', position = [-9, 1, -20], scale = 3 }]";

/// 43,200 triangles in two parts.
fn rock() -> Folder {
    static ROCK: LazyLock<Mesh> = LazyLock::new(|| shapes::in_parts(shapes::boulder(60), |p| u32::from(p.y > 0.3)));
    with_model(&ROCK, &[matte([0.7; 3]), matte([0.3; 3])], &[])
}

fn look_from(player: &mut Player, eye: DVec3) -> Screenshot {
    (player.camera, player.fov_y) = (CameraChoice::LookAt { eye, target: DVec3::ZERO }, Some(FOV));
    player.screenshot(SIZE).unwrap()
}

type Cut = BTreeSet<(u32, GroupId, u32)>;

fn gpu_cut(player: &Player) -> Cut {
    let selected = player.selected_clusters().unwrap();
    let cut: Cut = selected.iter().map(|own| (own.instance, own.group, own.cluster)).collect();
    assert_eq!(cut.len(), selected.len(), "a cluster is drawn twice");
    cut
}

/// The clusters, and their triangles, by brute force over every page.
fn cpu_cut(player: &Player, tolerance: Tolerance) -> (Cut, usize) {
    let (mesh, bytes) = player.pack().meshes().unwrap().remove(0);
    let (mut cut, mut triangles) = (Cut::new(), 0);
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
    let mut player = play(&rock(), &[THREE_ROCKS, "player.lod.frustum_culling = false"]);
    let (mut random, mut sizes) = (Random(6), HashSet::new());
    for _ in 0..24 {
        let eye = random.point().as_dvec3() * f64::from(random.between(0.5, 4.0).exp2());
        player.settings.lod.error_px = random.between(0.3, 6.0);
        look_from(&mut player, eye);
        let pixel = 2.0 * (f64::from(FOV) / 2.0).tan() / f64::from(SIZE[1]);
        let (cut, triangles) =
            cpu_cut(&player, Tolerance::from_eye(eye, pixel * f64::from(player.settings.lod.error_px)));
        assert!(gpu_cut(&player) == cut, "from {eye}");
        assert_eq!(player.stats().triangles_drawn as usize, triangles);
        sizes.insert(triangles);
    }
    assert!(sizes.len() > 15, "the views should give different cuts");
}

#[test]
fn an_orthographic_view_selects_a_uniform_cut_and_no_error_selects_the_source() {
    let lines = [THREE_ROCKS, "camera = [{ height = 4 }]", "player.lod.frustum_culling = false"];
    let mut player = play(&rock(), &lines);
    player.screenshot(SIZE).unwrap();
    assert!(gpu_cut(&player) == cpu_cut(&player, Tolerance::uniform(4.0 / f64::from(SIZE[1]))).0);
    player.settings.lod.error_px = 0.0;
    player.screenshot(SIZE).unwrap();
    assert_eq!(player.stats().triangles_drawn, 3 * 43_200);
}

#[test]
fn culling_saves_triangles_and_changes_no_pixel() {
    let mut player = play(&rock(), &[THREE_ROCKS, "light = [{ kind = 'directional', intensity = 1 }]"]);
    let [culled, whole] = [true, false].map(|culling| {
        player.settings.lod.frustum_culling = culling;
        (look_from(&mut player, DVec3::new(0.6, 0.2, 1.3)), player.stats().triangles_drawn)
    });
    assert!(culled.0 == whole.0 && culled.1 < whole.1 * 9 / 10, "{} of {}", culled.1, whole.1);
}

#[test]
fn a_distant_view_reads_little_and_detail_arrives_over_later_frames() {
    let mut player = play(&rock(), &[MODEL]);
    look_from(&mut player, DVec3::Z * 200.0);
    let (far, read) = (player.stats().triangles_drawn, player.pack().bytes_read());
    assert!(far < 500 && read < player.pack().manifest().meshes[0].artefact.bytes / 10, "{far}, {read} bytes");

    player.camera = CameraChoice::LookAt { eye: DVec3::Z * 2.0, target: DVec3::ZERO };
    let target =
        player.gpu().target("", wgpu::TextureFormat::Rgba8Unorm, SIZE).unwrap().create_view(&Default::default());
    let mut frames = (0..5000).map(|_| {
        player.render(&target).unwrap();
        player.gpu().wait().unwrap();
        player.stats().triangles_drawn
    });
    assert_eq!(frames.next(), Some(far));
    assert!(frames.any(|triangles| triangles > 5000));
}

#[test]
fn tight_budgets_cost_detail_and_never_a_hole() {
    // The rock is seen from within, inside out: any hole shows as background.
    let mut inside_out = shapes::boulder(60);
    inside_out.indices.reverse();
    let folder = with_model(&inside_out, &[matte([1.0; 3])], &[]);
    for budget in ["stream.geometry_mb = 0.125", "lod.max_triangles = 2000"] {
        let mut player = play(&folder, &[MODEL, "[player]", "lod.error_px = 0.1", budget]);
        for eye in DVec3::AXES {
            assert_eq!(coverage(&look_from(&mut player, eye * 0.6)), 1.0);
            let (stats, settings) = (player.stats(), &player.settings);
            assert!(stats.geometry_bytes_peak as f32 <= settings.stream.geometry_mb * 1_048_576.0);
            assert!((300..=settings.lod.max_triangles.min(6000)).contains(&stats.triangles_drawn), "{stats:?}");
        }
    }
}

#[test]
fn a_damaged_page_is_reported_and_drawn_coarser() {
    let folder = rock();
    let gpu = play(&folder, &[MODEL]).gpu().clone();
    let mut bytes = folder.read("a.pack");
    *bytes.last_mut().unwrap() ^= 1;
    let settings = ["lod.error_px=0".into()];
    let mut player = Player::open(&gpu, &folder.write("a.pack", bytes).path("a.pack"), &settings).unwrap();
    player.screenshot(SIZE).unwrap();
    assert!((42_000..43_200).contains(&player.stats().triangles_drawn));
    assert!(matches!(&player.take_faults()[..], [fault] if fault.path.ends_with("a.pack")));
}

#[test]
fn the_level_view_is_blue_at_the_source_and_warms_with_distance() {
    let mut player = play(&rock(), &[MODEL, "player.debug.view = 'levels'"]);
    let [fine, coarse] = [0.0, 1000.0].map(|error_px| {
        player.settings.lod.error_px = error_px;
        look_from(&mut player, DVec3::Z * 3.0).picture[(SIZE[0] * SIZE[1] / 2 + SIZE[0] / 2) as usize]
    });
    assert!(fine[2] / 2 > fine[0].max(fine[1]) && coarse[2] < coarse[0] / 2, "{fine:?} and {coarse:?}");
}

#[test]
fn the_cluster_view_has_one_colour_for_each_cluster() {
    let sheet = shapes::sheet(40, 40, |uv| glam::Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0));
    let lines = [MODEL, "camera = [{ position = [0, 0, 1], height = 1 }]", "player.lod.error_px = 0"];
    let mut player = play(&with_model(&sheet, &[matte([1.0; 3])], &[]), &lines);
    player.settings.debug.view = DebugView::Clusters;
    let colors: HashSet<[u8; 4]> = player.screenshot([160; 2]).unwrap().picture.into_iter().collect();
    assert_eq!(colors.len(), player.stats().clusters_drawn as usize);
    assert!(!player.stats().passes.contains(&"tone"), "a pass whose result is unused is culled");
}

#[test]
fn the_wireframe_draws_visible_edges_and_no_hidden_ones() {
    // Only the front square's diagonal is both in the picture and in front.
    let models =
        "model = [{ source = 'model.glb', scale = 2 }, { source = 'model.glb', position = [0, 0, -1], scale = 0.5 }]";
    let lines = [models, crate::stage::FRONT, "player.debug = { view = 'albedo', wireframe = true }"];
    let mut player = play(&with_model(&shapes::square(), &[matte([1.0; 3])], &[]), &lines);
    let picture = player.screenshot([64; 2]).unwrap().picture;
    let dark: Vec<usize> = (0..picture.len()).filter(|&at| picture[at][0] < 250).collect();
    assert!(dark.len() >= 60 && dark.iter().all(|at| (at % 64 + at / 64).abs_diff(63) <= 1), "{dark:?}");
}
