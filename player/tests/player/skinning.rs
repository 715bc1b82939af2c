//! Posed meshes on the GPU: their surfaces, bounds, motion, shadows and levels, and cloth.

use std::f64::consts::FRAC_PI_2;

use bytemuck::cast_slice;
use cookhouse_cook::{Detail, Moment, export_posed_mesh};
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::{Folder, Mesh, images, shapes};
use cookhouse_player::formats::mesh::Tolerance;
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::{CameraChoice, Player, Screenshot};
use glam::{DAffine3, DVec3, Mat4, Quat, Vec2, Vec3};
use serde_json::json;

use crate::character::character_assets;
use crate::stage::{
    FRONT_CAMERA, NO_CULLING, SIDE, SIZE, apply_settings, coverage, next_frame, play,
};

const JOINTS: usize = 160;

/// A band from X = -0.8 to 0.8 on a chain of joints, of which six pull each vertex. In one second `curl` bends and
/// twists it, and swells a morph.
fn band() -> Vec<u8> {
    let mesh = shapes::sheet(JOINTS as u32, 4, |uv| {
        Vec3::new(1.6 * uv.x - 0.8, 0.15 - 0.3 * uv.y, 0.0)
    });
    let mut file = Glb::of(&mesh, &[matte([0.8; 3])], &[]);
    let count = mesh.positions.len();
    let nearest =
        |point: &[f32; 3]| (((point[0] + 0.8) * 100.0) as u16).clamp(3, JOINTS as u16 - 3);
    for (set, weights) in [[0.1, 0.2, 0.3, 0.2], [0.1, 0.1, 0.0, 0.0]]
        .into_iter()
        .enumerate()
    {
        let steps = if set == 0 { [0, 1, 2, 3] } else { [4, 5, 0, 0] };
        let joints: Vec<[u16; 4]> = mesh
            .positions
            .iter()
            .map(|point| steps.map(|step| nearest(point) + step - 3))
            .collect();
        let accessors = [
            file.add(cast_slice(&joints), "VEC4", 5123, count),
            file.floats(&weights.repeat(count), "VEC4", count),
        ];
        for (name, accessor) in ["JOINTS", "WEIGHTS"].into_iter().zip(accessors) {
            file.document["meshes"][0]["primitives"][0]["attributes"][format!("{name}_{set}")] =
                accessor.into();
        }
    }
    let swell: Vec<f32> = mesh
        .positions
        .iter()
        .flat_map(|point| [0.0, point[1] * (0.8 - point[0]), 0.1])
        .collect();
    let swell = file.floats(&swell, "VEC3", count);
    let tilt = file.floats(&[0.0, 0.5, 0.0].repeat(count), "VEC3", count);
    let inverse = |joint: usize| {
        Mat4::from_translation(Vec3::X * (0.8 - joint as f32 / 100.0)).to_cols_array()
    };
    let inverses = file.floats(
        &(0..JOINTS).flat_map(inverse).collect::<Vec<_>>(),
        "MAT4",
        JOINTS,
    );
    let ramp = file.floats(&[0.0, 1.0], "SCALAR", 2);
    let turns = [
        Quat::IDENTITY,
        Quat::from_scaled_axis(Vec3::new(0.004, 0.002, 0.008)),
    ]
    .map(|turn| turn.to_array());
    let turns = file.floats(turns.as_flattened(), "VEC4", 2);

    let joint = |index: usize| match index {
        JOINTS => json!({ "translation": [0.01, 0, 0] }),
        _ => {
            json!({ "translation": [if index == 1 { -0.8 } else { 0.01 }, 0, 0], "children": [index + 1] })
        }
    };
    let target = |node: usize| json!({ "node": node, "path": if node == 0 { "weights" } else { "rotation" } });
    let channels: Vec<_> = (0..=JOINTS)
        .map(|node| json!({ "sampler": node.min(1), "target": target(node) }))
        .collect();
    let samplers = [ramp, turns].map(|output| json!({ "input": ramp, "output": output }));
    let document = &mut file.document;
    document["meshes"][0]["primitives"][0]["targets"] =
        json!([{ "POSITION": swell, "NORMAL": tilt }]);
    document["nodes"] = [json!({ "mesh": 0, "skin": 0 })]
        .into_iter()
        .chain((1..=JOINTS).map(joint))
        .collect();
    document["skins"] =
        json!([{ "joints": Vec::from_iter(1..=JOINTS), "inverseBindMatrices": inverses }]);
    document["scenes"][0]["nodes"] = json!([0, 1]);
    document["animations"] =
        json!([{ "name": "curl", "samplers": samplers, "channels": channels }]);
    file.bytes()
}

const LIT: [&str; 4] = [
    FRONT_CAMERA,
    "light = [{ kind = 'directional', direction = [0.5, -0.4, -1], intensity = 3 }]",
    "player = { lod.error_px = 0, shadow.enabled = true, exposure.ev100 = 0 }",
    "[[model]]\nsource = 'block.glb'\nposition = [0, 0, -2.2]\nscale = [2, 2, 1]",
];

fn look(player: &mut Player) -> (Screenshot, Vec<DVec3>) {
    let shot = player.screenshot([2 * SIDE; 2]).unwrap();
    (
        shot,
        player
            .read_surfaces()
            .unwrap()
            .into_iter()
            .map(|own| own.unwrap().position)
            .collect(),
    )
}

/// Plays a model at a moment, and then what the cooker exports for it. Returns the pixels that show the model, those
/// whose surfaces differ, and those whose light does, shadows included.
fn beside_export(folder: &Folder, model: &str, clip: &str, time: f64) -> [usize; 3] {
    let exported = play(folder, &[&format!("model = [{{ {model} }}]")]);
    let moment = Moment {
        clip: Some(clip.into()),
        time: Some(time),
    };
    export_posed_mesh(
        exported.pack(),
        &folder.path("posed.glb"),
        Detail::Within(Tolerance::FULL),
        &moment,
    )
    .unwrap();
    let grey = "overlays = [{ map = 'grey.png', metallic = 0, roughness = 1 }]";
    folder.write("grey.png", images::png(4, 4, |_, _| [180, 180, 180, 255]));
    let scene = |model: &str| {
        play(
            folder,
            &[
                &LIT[..],
                &[
                    "[[model]]",
                    &model.replace(", s", "\ns").replace(", p", "\np"),
                    grey,
                ],
            ]
            .concat(),
        )
    };
    let (wanted, places) = look(&mut scene("source = 'posed.glb'"));
    let mut player = scene(model);
    apply_settings(
        &mut player,
        &format!("animation.clip={clip} animation.time={time}"),
    );
    let (got, surfaces) = look(&mut player);
    assert!(player.world().all_posed().next().is_some());
    let lights = got.radiance.iter().zip(&wanted.radiance);
    [
        places.iter().filter(|place| place.z > -1.19).count(),
        places
            .iter()
            .zip(surfaces)
            .filter(|(a, b)| a.distance(*b) > 2e-3)
            .count(),
        lights.filter(|(a, b)| (a[1] - b[1]).abs() > 0.02).count(),
    ]
}

#[test]
fn the_gpu_draws_and_shadows_the_pose_that_the_cooker_exports() {
    let folder = character_assets();
    folder.write("band.glb", band());
    for (model, clip, time) in [
        ("source = 'band.glb'", "curl", 0.8),
        ("source = 'band.glb', scale = [-1, 0.7, 1.2]", "curl", 1.0),
        ("source = 'figure.glb', position = [0, -0.9, 0]", "Run", 0.2),
    ] {
        let [shown, moved, relit] = beside_export(&folder, model, clip, time);
        assert!(
            shown > 1000 && moved < shown / 50 && relit < shown / 20,
            "{model}: {shown} {moved} {relit}"
        );
    }
}

/// A square of 1 m. Its corner at (1, 0) is shared by the root and by an elbow at (0, 1), which has the one at (1, 1).
fn arm(skinning: &str) -> String {
    let array = |name: &str, values: &str| {
        format!("{name}: *{} {{ a: {values} }}\n", values.split(',').count())
    };
    let lifted = |y: i32| format!("1,0,0,0,0,1,0,0,0,0,1,0,0,{y},0,1");
    let cluster = |id: u32, corners: &str, y: i32| {
        let weights = array("Indexes", corners) + &array("Weights", "1,0.5");
        let binding = array("Transform", &lifted(-y)) + &array("TransformLink", &lifted(y));
        format!("Deformer: {id}, \"SubDeformer::\", \"Cluster\" {{\n{weights}{binding}}}\n")
    };
    let square = array("Vertices", "0,0,0,100,0,0,100,100,0,0,100,0")
        + &array("PolygonVertexIndex", "0,1,2,-4");
    let links = [
        [2, 0],
        [3, 0],
        [4, 3],
        [1, 2],
        [5, 1],
        [6, 5],
        [7, 5],
        [3, 6],
        [4, 7],
    ];
    let links = links
        .map(|[child, parent]| format!("C: \"OO\",{child},{parent}\n"))
        .concat();
    let objects = format!(
        r#"Geometry: 1, "Geometry::", "Mesh" {{
{square}}}
Model: 2, "Model::arm", "Mesh" {{ }}
Model: 3, "Model::root", "LimbNode" {{ }}
Model: 4, "Model::elbow", "LimbNode" {{ Properties70: {{ P: "Lcl Translation", "Lcl Translation", "", "A",0,100,0 }} }}
Deformer: 5, "Deformer::", "Skin" {{ SkinningType: "{skinning}" }}
"#
    ) + &cluster(6, "0,1", 0)
        + &cluster(7, "2,1", 100);
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{ FBXVersion: 7400 }}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"
    )
}

#[test]
fn a_bone_that_a_program_turns_carries_its_skin_by_matrices_or_by_dual_quaternions() {
    // A quarter turn takes the shared corner to the middle of a chord, or of an arc.
    for (skinning, furthest) in [("Linear", 1.0), ("DualQuaternion", 2f64.sqrt())] {
        let folder = Folder::default();
        folder.write("arm.fbx", arm(skinning));
        let mut player = play(
            &folder,
            &[
                "camera = [{ position = [0.7, 1, 5], height = 2 }]",
                "model = [{ source = 'arm.fbx' }]",
            ],
        );
        let elbow = player.world().find("elbow").unwrap();
        let turned =
            player.world().node(elbow).transform.affine() * DAffine3::from_rotation_z(FRAC_PI_2);
        player
            .world_mut()
            .set_transform(elbow, Transform::Matrix(turned));
        player.screenshot([2 * SIDE; 2]).unwrap();
        let points: Vec<_> = player
            .read_surfaces()
            .unwrap()
            .into_iter()
            .flatten()
            .map(|own| own.position)
            .collect();
        let most = points.into_iter().fold(DVec3::MIN, DVec3::max);
        assert!(
            (most.x - furthest).abs() < 0.03 && (most.y - 2.0).abs() < 0.03,
            "{skinning}: {most}"
        );
    }
}

#[test]
fn no_posed_vertex_leaves_its_bounds() {
    let folder = character_assets();
    folder.write("band.glb", band());
    let models = [
        "model = [{ source = 'band.glb', clip = 'curl', position = [500, 2, 3], rotation = [20, 30, 40], scale = [1, -2, 3] },",
        "{ source = 'figure.glb', clip = 'March' }, { source = 'figure.glb', clip = 'Wave' }]",
    ];
    let mut player = play(&folder, &models);
    for _ in 0..12 {
        player.advance(0.083).unwrap();
        let world = player.world();
        assert_eq!(world.all_posed().count(), 3);
        for (instance, posed) in world.all_posed() {
            let mesh = &world.deformables()[posed.mesh as usize];
            let used = world.instance(instance).0;
            let mut surface = mesh.surface.clone();
            surface.deform(
                &mesh.deformation,
                &used.deform.as_ref().unwrap().weights,
                &posed.joints,
            );
            let points = || {
                surface
                    .positions
                    .iter()
                    .map(|point| posed.frame.transform_point3(point.as_dvec3()))
            };
            let least = points().fold(DVec3::MAX, DVec3::min);
            let most = points().fold(DVec3::MIN, DVec3::max);
            assert!(
                (posed.bounds.min.cmple(least + 1e-5) & posed.bounds.max.cmpge(most - 1e-5)).all()
            );
            assert!(posed.bounds.radius() < least.distance(most));
        }
    }
}

#[test]
fn a_limb_is_drawn_where_the_saved_pose_is_out_of_view() {
    let scene = [
        "camera = [{ position = [-0.45, 1.9, 5], height = 0.3 }]",
        "model = [{ source = 'figure.glb' }]",
    ];
    let folder = character_assets();
    let mut player = play(&folder, &scene);
    assert_eq!(coverage(&player.screenshot([SIDE; 2]).unwrap()), 0.0);
    apply_settings(&mut player, "animation.clip=Wave animation.time=0");
    assert!(coverage(&player.screenshot([SIDE; 2]).unwrap()) > 0.03);
}

#[test]
fn motion_vectors_follow_the_skin_and_end_when_it_stops() {
    let folder = character_assets();
    let scene = [
        FRONT_CAMERA,
        "model = [{ source = 'figure.glb', position = [0, -0.9, 0], rotation = [0, 90, 0], clip = 'Run' }]",
    ];
    let mut player = play(&folder, &scene);
    apply_settings(&mut player, "render.antialiasing=taa");
    let toe = |player: &Player| {
        let world = player.world();
        world
            .to_world(
                world
                    .bone(world.characters().next().unwrap(), "right_toe")
                    .unwrap(),
            )
            .translation
    };
    player.advance(0.3).unwrap();
    next_frame(&mut player);
    let before = toe(&player);
    player.advance(1.0 / 60.0).unwrap();
    next_frame(&mut player);
    let now = toe(&player);
    let surfaces = player.read_surfaces().unwrap();
    let nearest = surfaces.iter().flatten().min_by(|a, b| {
        a.position
            .distance(now)
            .total_cmp(&b.position.distance(now))
    });
    let wanted = (before - now).as_vec3().truncate() * Vec2::new(1.0, -1.0) * SIZE[1] as f32 / 2.0;
    assert!(
        wanted.length() > 2.0 && nearest.unwrap().motion.distance(wanted) < 0.3,
        "{nearest:?}, and not {wanted}"
    );
    next_frame(&mut player);
    assert!(
        player
            .read_surfaces()
            .unwrap()
            .iter()
            .flatten()
            .all(|own| own.motion.length() < 0.01)
    );
    next_frame(&mut player);
    assert_eq!(player.stats().meshes_skinned, 0);
}

#[test]
fn each_mesh_is_skinned_once_a_frame_and_far_ones_at_coarser_levels() {
    let folder = Folder::default();
    folder.write(
        "figure.glb",
        Figure {
            sides: 24,
            ..Figure::default()
        }
        .glb(),
    );
    let scene = [
        "model = [{ source = 'figure.glb', clip = 'Walk' }, { source = 'figure.glb', clip = 'Run', position = [1, 0, 0] }]",
        "light = [{ kind = 'directional', direction = [1, -1, -1], intensity = 1 }, { kind = 'point', position = [0, 2, 2], intensity = 1 }]",
        "player.shadow.enabled = true",
    ];
    let mut player = play(&folder, &scene);
    let mut from = |distance: f64, settings: &str| {
        apply_settings(&mut player, settings);
        player.camera = CameraChoice::LookAt {
            eye: DVec3::new(0.5, 1.0, distance),
            target: DVec3::new(0.5, 1.0, 0.0),
        };
        player.advance(0.01).unwrap();
        next_frame(&mut player);
        let stats = player.stats();
        assert_eq!(
            (
                stats.meshes_skinned,
                stats
                    .passes
                    .iter()
                    .filter(|&&pass| pass == "skinning")
                    .count()
            ),
            (2, 1)
        );
        let covered = coverage(&player.screenshot(SIZE).unwrap());
        (
            stats.vertices_skinned,
            player.stats().triangles_drawn,
            covered,
        )
    };
    let near = from(3.0, "");
    let far = from(12.0, "");
    let full = from(12.0, "lod.error_px=0");
    assert!(full.0 as usize <= 2 * player.world().deformables()[0].surface.positions.len());
    assert!(
        far.0 < near.0 && near.0 < full.0 && far.1 < full.1 / 4,
        "{near:?} {far:?} {full:?}"
    );
    assert!((far.2 / full.2 - 1.0).abs() < 0.4, "{far:?} {full:?}");
}

#[test]
fn a_posed_mesh_of_any_size_is_drawn_whole() {
    for sides in [8, 24, 64] {
        let folder = Folder::default();
        folder.write(
            "figure.glb",
            Figure {
                sides,
                ..Figure::default()
            }
            .glb(),
        );
        let mut player = play(
            &folder,
            &[
                "model = [{ source = 'figure.glb', clip = 'Walk' }]",
                "player.lod.error_px = 0",
                NO_CULLING,
            ],
        );
        player.screenshot([SIDE; 2]).unwrap();
        let triangles: u32 = player.world().deformables()[0].parts.iter().sum();
        assert!(
            player.stats().triangles_drawn == triangles && (sides < 64 || triangles > 512 * 128),
            "{sides}"
        );
    }
}

#[test]
fn the_skeleton_shows_through_the_skin() {
    let folder = character_assets();
    let mut player = play(
        &folder,
        &[
            FRONT_CAMERA,
            "model = [{ source = 'figure.glb', position = [0, -0.9, 0] }]",
        ],
    );
    let blue = |player: &mut Player| {
        let picture = player.screenshot([SIDE; 2]).unwrap().picture;
        (0..)
            .zip(picture)
            .filter(|(_, color)| color[..3] == [60, 150, 255])
            .map(|(pixel, _)| pixel % SIDE)
            .collect::<Vec<_>>()
    };
    assert!(blue(&mut player).is_empty());
    apply_settings(&mut player, "debug.skeleton=true");
    let columns = blue(&mut player);
    assert!(columns.len() > 40 && columns.iter().all(|&column| column > SIDE / 2));
}

#[test]
fn wind_moves_cloth_by_its_weights_and_within_its_reach() {
    let sheet = shapes::sheet(24, 24, |uv| {
        Vec3::new(1.6 * uv.x - 0.8, 0.8 - 1.6 * uv.y, 0.0)
    });
    let colors = sheet
        .positions
        .iter()
        .map(|point| [0.0, (0.8 - point[1]) / 1.6, 0.0, 1.0])
        .collect();
    let folder = Folder::default();
    folder.write(
        "sheet.glb",
        glb(&Mesh { colors, ..sheet }, &[matte([0.5; 3])], &[]),
    );
    for (weights, free) in [
        ("pin = [-1, 0, 0]", DVec3::X),
        ("weights = 'green'", DVec3::NEG_Y),
    ] {
        let mut player = play(
            &folder,
            &[
                FRONT_CAMERA,
                &format!(
                    "model = [{{ source = 'sheet.glb', cloth = [{{ reach = 0.2, {weights} }}] }}]"
                ),
            ],
        );
        let mut shown = |settings: &str| {
            apply_settings(&mut player, settings);
            player.advance(0.37).unwrap();
            player.screenshot([SIDE; 2]).unwrap();
            Vec::from_iter(
                player
                    .read_surfaces()
                    .unwrap()
                    .into_iter()
                    .flatten()
                    .map(|own| own.position),
            )
        };
        assert!(
            shown("wind.speed=0")
                .iter()
                .all(|point| point.z.abs() < 1e-3)
        );
        let blown = shown("wind.speed=30");
        let later = shown("");
        assert!(
            blown
                .iter()
                .all(|point| point.z.abs() <= 0.2 * (point.dot(free) + 0.82) / 1.6)
        );
        assert!(
            blown.iter().any(|point| point.z > 0.05)
                && blown.iter().any(|point| point.z < -0.05)
                && blown != later
        );
    }
}
