//! Skinned meshes on the GPU: their surfaces, bounds, motion vectors, shadows and levels of detail,
//! and cloth.

use std::f64::consts::FRAC_PI_2;

use cookhouse_cook::{Detail, PoseTime, export_posed_mesh};
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, images, shapes};
use cookhouse_player::formats::mesh::Tolerance;
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::{Player, Screenshot};
use glam::{DAffine3, DVec3, Vec2, Vec3};

use crate::character::character_assets;
use crate::picture::coverage;
use crate::skinned_assets::{skinned_band, skinned_square_fbx};
use crate::stage::{
    FRONT_CAMERA, NO_CULLING, SIDE, SIZE, apply_settings, look_at, move_node, next_frame, play,
    square_screenshot,
};

const LIT_WALL_SCENE: [&str; 4] = [
    FRONT_CAMERA,
    "light = [{ kind = 'directional', direction = [0.5, -0.4, -1], intensity = 3 }]",
    "player = { lod.error_px = 0, shadow.enabled = true, exposure.ev100 = 0 }",
    "[[model]]\nsource = 'block.glb'\nposition = [0, 0, -2.2]\nscale = [2, 2, 1]",
];

/// Returns a screenshot, and the world position that each of its pixels shows.
fn screenshot_and_positions(player: &mut Player) -> (Screenshot, Vec<DVec3>) {
    let shot = player.screenshot([2 * SIDE; 2]).unwrap();
    let surfaces = player.read_surfaces().unwrap();
    let positions = surfaces
        .into_iter()
        .map(|surface| surface.unwrap().position)
        .collect();
    (shot, positions)
}

/// Returns the world positions of the surfaces that the last frame shows.
fn visible_positions(player: &Player) -> Vec<DVec3> {
    let surfaces = player.read_surfaces().unwrap();
    surfaces
        .into_iter()
        .flatten()
        .map(|surface| surface.position)
        .collect()
}

/// Returns a folder whose `figure.glb` has limbs with this many sides.
fn figure_with_sides(sides: u32) -> Folder {
    let folder = Folder::default();
    let figure = Figure {
        sides,
        ..Figure::default()
    };
    folder.write("figure.glb", figure.glb());
    folder
}

/// The pixel counts of a comparison between two renderings of one pose.
#[derive(Debug)]
struct Comparison {
    /// Pixels that show the model and not the wall behind it.
    on_model: usize,
    /// Pixels whose surface positions differ.
    displaced: usize,
    /// Pixels whose radiance differs, shadows included.
    relit: usize,
}

/// Compares a model that the GPU skins with the static mesh that the cook exports for the same
/// pose.
fn compare_with_export(folder: &Folder, model: &str, clip: &str, time: f64) -> Comparison {
    let cooked = play(folder, &[&format!("model = [{{ {model} }}]")]);
    let moment = PoseTime {
        clip: Some(clip.into()),
        time: Some(time),
    };
    let detail = Detail::Within(Tolerance::FULL);
    export_posed_mesh(cooked.pack(), &folder.path("posed.glb"), detail, &moment).unwrap();

    // An overlay gives both meshes the same material.
    let grey = "overlays = [{ map = 'grey.png', metallic = 0, roughness = 1 }]";
    folder.write("grey.png", images::png(4, 4, |_, _| [180, 180, 180, 255]));
    let play_model = |inline_keys: &str| {
        // This turns the keys of an inline table into lines. It splits only before `scale` and
        // `position`, because arrays contain commas too.
        let key_lines = inline_keys.replace(", s", "\ns").replace(", p", "\np");
        let mut lines = LIT_WALL_SCENE.to_vec();
        lines.extend(["[[model]]", &key_lines, grey]);
        play(folder, &lines)
    };
    let (exported, exported_positions) =
        screenshot_and_positions(&mut play_model("source = 'posed.glb'"));
    let mut player = play_model(model);
    apply_settings(
        &mut player,
        &format!("animation.clip={clip} animation.time={time}"),
    );
    let (skinned, skinned_positions) = screenshot_and_positions(&mut player);
    assert!(player.world().mesh_poses().next().is_some());

    let position_pairs = exported_positions.iter().zip(skinned_positions);
    let radiance_pairs = skinned.radiance.iter().zip(&exported.radiance);
    Comparison {
        // The wall's face is at Z = -1.2.
        on_model: exported_positions
            .iter()
            .filter(|position| position.z > -1.19)
            .count(),
        displaced: position_pairs
            .filter(|(a, b)| a.distance(*b) > 2e-3)
            .count(),
        relit: radiance_pairs
            .filter(|(a, b)| (a[1] - b[1]).abs() > 0.02)
            .count(),
    }
}

#[test]
fn gpu_skinning_and_its_shadows_match_the_exported_pose() {
    let folder = character_assets();
    folder.write("band.glb", skinned_band());
    for (model, clip, time) in [
        ("source = 'band.glb'", "curl", 0.8),
        ("source = 'band.glb', scale = [-1, 0.7, 1.2]", "curl", 1.0),
        ("source = 'figure.glb', position = [0, -0.9, 0]", "Run", 0.2),
    ] {
        let pixels = compare_with_export(&folder, model, clip, time);
        assert!(pixels.on_model > 1000, "{model}: {pixels:?}");
        assert!(
            pixels.displaced < pixels.on_model / 50,
            "{model}: {pixels:?}"
        );
        assert!(pixels.relit < pixels.on_model / 20, "{model}: {pixels:?}");
    }
}

#[test]
fn a_rotated_bone_deforms_by_linear_or_dual_quaternion_skinning() {
    // After a quarter turn, linear blending puts the shared corner in the middle of a chord, and
    // dual quaternions put it in the middle of an arc.
    for (skinning, expected_x) in [("Linear", 1.0), ("DualQuaternion", 2f64.sqrt())] {
        let folder = Folder::default();
        folder.write("arm.fbx", skinned_square_fbx(skinning));
        let mut player = play(
            &folder,
            &[
                "camera = [{ position = [0.7, 1, 5], height = 2 }]",
                "model = [{ source = 'arm.fbx' }]",
            ],
        );
        let elbow = player.world().find("elbow").unwrap();
        let bent =
            player.world().node(elbow).transform.affine() * DAffine3::from_rotation_z(FRAC_PI_2);
        move_node(&mut player, "elbow", Transform::Matrix(bent));
        player.screenshot([2 * SIDE; 2]).unwrap();
        let max = visible_positions(&player)
            .into_iter()
            .fold(DVec3::MIN, DVec3::max);
        assert!((max.x - expected_x).abs() < 0.03, "{skinning}: {max}");
        assert!((max.y - 2.0).abs() < 0.03, "{skinning}: {max}");
    }
}

#[test]
fn no_posed_vertex_leaves_its_bounds() {
    let folder = character_assets();
    folder.write("band.glb", skinned_band());
    let models = [
        "model = [{ source = 'band.glb', clip = 'curl', position = [500, 2, 3], rotation = [20, 30, 40], scale = [1, -2, 3] },",
        "{ source = 'figure.glb', clip = 'March' }, { source = 'figure.glb', clip = 'Wave' }]",
    ];
    let mut player = play(&folder, &models);
    for _ in 0..12 {
        player.advance(0.083).unwrap();
        let world = player.world();
        assert_eq!(world.mesh_poses().count(), 3);
        for (instance, posed) in world.mesh_poses() {
            // Skin the mesh on the CPU to find its exact bounds.
            let mesh = &world.assets().deformables[posed.mesh as usize];
            let (mesh_use, _) = world.instance(instance);
            let morph_weights = &mesh_use.deform.as_ref().unwrap().weights;
            let mut surface = mesh.surface.clone();
            surface.deform(&mesh.deformation, morph_weights, &posed.joints);
            let mut min = DVec3::MAX;
            let mut max = DVec3::MIN;
            for position in &surface.positions {
                let in_world = posed
                    .skinning_to_world
                    .transform_point3(position.as_dvec3());
                min = min.min(in_world);
                max = max.max(in_world);
            }
            assert!(posed.bounds.min.cmple(min + 1e-5).all());
            assert!(posed.bounds.max.cmpge(max - 1e-5).all());
            // The bounds are less than twice as large as they need to be.
            assert!(posed.bounds.radius() < min.distance(max));
        }
    }
}

#[test]
fn a_posed_limb_is_not_culled_by_the_rest_pose_bounds() {
    let scene = [
        "camera = [{ position = [-0.45, 1.9, 5], height = 0.3 }]",
        "model = [{ source = 'figure.glb' }]",
    ];
    let folder = character_assets();
    let mut player = play(&folder, &scene);
    assert_eq!(coverage(&square_screenshot(&mut player)), 0.0);
    apply_settings(&mut player, "animation.clip=Wave animation.time=0");
    assert!(coverage(&square_screenshot(&mut player)) > 0.03);
}

#[test]
fn motion_vectors_follow_the_skin_and_end_when_it_stops() {
    let folder = character_assets();
    let mut player = play(
        &folder,
        &[
            FRONT_CAMERA,
            "model = [{ source = 'figure.glb', position = [0, -0.9, 0], rotation = [0, 90, 0], clip = 'Run' }]",
        ],
    );
    apply_settings(&mut player, "render.antialiasing=taa");
    let toe_position = |player: &Player| {
        let world = player.world();
        let character = world.characters().next().unwrap();
        world
            .to_world(world.bone(character, "right_toe").unwrap())
            .translation
    };
    player.advance(0.3).unwrap();
    next_frame(&mut player);
    let before = toe_position(&player);
    player.advance(1.0 / 60.0).unwrap();
    next_frame(&mut player);
    let now = toe_position(&player);

    // A motion vector points to the previous position, in pixels with Y down. The view is 2 m high.
    let expected =
        (before - now).as_vec3().truncate() * Vec2::new(1.0, -1.0) * SIZE[1] as f32 / 2.0;
    assert!(expected.length() > 2.0);
    let surfaces = player.read_surfaces().unwrap();
    let on_toe = surfaces
        .iter()
        .flatten()
        .min_by(|a, b| {
            a.position
                .distance(now)
                .total_cmp(&b.position.distance(now))
        })
        .unwrap();
    assert!(
        on_toe.motion.distance(expected) < 0.3,
        "{on_toe:?}, and not {expected}"
    );

    // Time stands still from here on.
    next_frame(&mut player);
    let surfaces = player.read_surfaces().unwrap();
    assert!(
        surfaces
            .iter()
            .flatten()
            .all(|surface| surface.motion.length() < 0.01)
    );
    next_frame(&mut player);
    assert_eq!(player.stats().meshes_skinned, 0);
}

#[test]
fn meshes_are_skinned_once_per_frame_and_at_coarser_lods_when_far() {
    #[derive(Debug)]
    struct View {
        vertices_skinned: usize,
        triangles_drawn: u32,
        coverage: f32,
    }

    let folder = figure_with_sides(24);
    let scene = [
        "model = [{ source = 'figure.glb', clip = 'Walk' }, { source = 'figure.glb', clip = 'Run', position = [1, 0, 0] }]",
        "light = [{ kind = 'directional', direction = [1, -1, -1], intensity = 1 }, { kind = 'point', position = [0, 2, 2], intensity = 1 }]",
        "player.shadow.enabled = true",
    ];
    let mut player = play(&folder, &scene);
    let mut view_from = |distance: f64, settings: &str| {
        apply_settings(&mut player, settings);
        look_at(
            &mut player,
            DVec3::new(0.5, 1.0, distance),
            DVec3::new(0.5, 1.0, 0.0),
        );
        player.advance(0.01).unwrap();
        next_frame(&mut player);
        // The camera and all shadow views share one skinning pass.
        let stats = player.stats();
        assert_eq!(stats.meshes_skinned, 2);
        assert_eq!(
            stats
                .passes
                .iter()
                .filter(|&&pass| pass == "skinning")
                .count(),
            1
        );
        let shot = player.screenshot(SIZE).unwrap();
        View {
            vertices_skinned: stats.vertices_skinned as usize,
            triangles_drawn: player.stats().triangles_drawn,
            coverage: coverage(&shot),
        }
    };
    let near = view_from(3.0, "");
    let far = view_from(12.0, "");
    let full = view_from(12.0, "lod.error_px=0");
    let vertices_per_mesh = player.world().assets().deformables[0]
        .surface
        .positions
        .len();
    assert!(full.vertices_skinned <= 2 * vertices_per_mesh);
    assert!(
        far.vertices_skinned < near.vertices_skinned,
        "{far:?} {near:?}"
    );
    assert!(
        near.vertices_skinned < full.vertices_skinned,
        "{near:?} {full:?}"
    );
    assert!(
        far.triangles_drawn < full.triangles_drawn / 4,
        "{far:?} {full:?}"
    );
    assert!(
        (far.coverage / full.coverage - 1.0).abs() < 0.4,
        "{far:?} {full:?}"
    );
}

#[test]
fn every_triangle_of_a_skinned_mesh_of_any_size_is_drawn() {
    for sides in [8, 24, 64] {
        let folder = figure_with_sides(sides);
        let mut player = play(
            &folder,
            &[
                "model = [{ source = 'figure.glb', clip = 'Walk' }]",
                "player.lod.error_px = 0",
                NO_CULLING,
            ],
        );
        square_screenshot(&mut player);
        // `parts` holds the number of triangles in each submesh.
        let triangles: u32 = player.world().assets().deformables[0].parts.iter().sum();
        assert_eq!(player.stats().triangles_drawn, triangles, "{sides}");
        // The largest figure needs more than 512 clusters.
        assert!(sides < 64 || triangles > 512 * 128);
    }
}

#[test]
fn the_skeleton_debug_view_draws_bones_over_the_mesh() {
    let folder = character_assets();
    let mut player = play(
        &folder,
        &[
            FRONT_CAMERA,
            "model = [{ source = 'figure.glb', position = [0, -0.9, 0] }]",
        ],
    );
    let bone_columns = |player: &mut Player| {
        let picture = square_screenshot(player).picture;
        (0..)
            .zip(picture)
            .filter(|(_, color)| color[..3] == [60, 150, 255])
            .map(|(pixel, _)| pixel % SIDE)
            .collect::<Vec<_>>()
    };
    assert!(bone_columns(&mut player).is_empty());
    apply_settings(&mut player, "debug.skeleton=true");
    let columns = bone_columns(&mut player);
    assert!(columns.len() > 40 && columns.iter().all(|&column| column > SIDE / 2));
}

#[test]
fn wind_moves_cloth_by_its_weights_and_within_its_reach() {
    // The green vertex colour rises from 0 at the top to 1 at the bottom.
    let mut sheet = shapes::sheet(24, 24, |uv| {
        Vec3::new(1.6 * uv.x - 0.8, 0.8 - 1.6 * uv.y, 0.0)
    });
    sheet.colors = sheet
        .positions
        .iter()
        .map(|point| [0.0, (0.8 - point[1]) / 1.6, 0.0, 1.0])
        .collect();
    let folder = Folder::default();
    folder.write("sheet.glb", glb(&sheet, &[matte([0.5; 3])], &[]));
    for (weights, towards_free_edge) in [
        ("pin = [-1, 0, 0]", DVec3::X),
        ("weights = 'green'", DVec3::NEG_Y),
    ] {
        let model =
            format!("model = [{{ source = 'sheet.glb', cloth = [{{ reach = 0.2, {weights} }}] }}]");
        let mut player = play(&folder, &[FRONT_CAMERA, &model]);
        let mut positions_with = |settings: &str| {
            apply_settings(&mut player, settings);
            player.advance(0.37).unwrap();
            square_screenshot(&mut player);
            visible_positions(&player)
        };
        let calm = positions_with("wind.speed=0");
        assert!(calm.iter().all(|point| point.z.abs() < 1e-3));

        let blown = positions_with("wind.speed=30");
        for point in &blown {
            let reach = 0.2 * (point.dot(towards_free_edge) + 0.82) / 1.6;
            assert!(point.z.abs() <= reach, "{point}");
        }
        assert!(blown.iter().any(|point| point.z > 0.05));
        assert!(blown.iter().any(|point| point.z < -0.05));
        let later = positions_with("");
        assert!(blown != later);
    }
}
