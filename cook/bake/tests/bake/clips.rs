//! Clips: their compression, their gait, and the roles of their bones.

use cookhouse_bake::clip;
use cookhouse_fixtures::figure::{Figure, RUN, WALK};
use cookhouse_formats::animation::{Clip, Pose, Role, Skeleton};
use cookhouse_formats::scene::{Node, Transform, world_transforms};
use cookhouse_importers::{Files, Format, Model, import};
use glam::{DAffine3, DVec3, Vec3};

struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

/// Imports a generated figure, and returns it with its skeleton and roles.
pub(crate) fn rigged(figure: Figure) -> (Model, Skeleton) {
    let model = import(
        Format::new(&cookhouse_importers::GltfImporter),
        &figure.glb(),
        &mut NoFiles,
    )
    .unwrap();
    let mut skeleton = clip::skeleton(&model).unwrap();
    assert_eq!(clip::find_roles(&mut skeleton, &model.nodes, ""), [""; 0]);
    (model, skeleton)
}

fn find_clip<'a>(model: &'a Model, wanted: &str) -> &'a Clip {
    let (_, clip) = model.clips.iter().find(|(name, _)| name == wanted).unwrap();
    clip
}

fn open_clip(bytes: Vec<u8>) -> Clip {
    Clip::open(&bytes).unwrap()
}

/// Returns every vertex's position, skinned by brute force.
fn skin(model: &Model, clip: &Clip, time: f64) -> Vec<Vec3> {
    let mut nodes = model.nodes.clone();
    let (mesh, deformation) = &model.deformables[0];
    nodes.pose(clip, time);
    let joints = model.skins[0].matrices(&world_transforms(&nodes));
    let vertex = |(index, &point): (usize, &[f32; 3])| {
        let influences = deformation.influences_of(index).iter();
        influences
            .map(|influence| {
                joints[influence.joint as usize]
                    .transform_point3(Vec3::from(point).into())
                    .as_vec3()
                    * influence.weight
            })
            .sum()
    };
    mesh.positions.iter().enumerate().map(vertex).collect()
}

#[test]
fn clip_compression_meets_its_error_bound_and_saves_space() {
    let (model, skeleton) = rigged(Figure {
        is_foreign: true,
        ..Figure::default()
    });
    for name in ["Run", "March", "Wave"] {
        let source = find_clip(&model, name);
        let mut sizes = Vec::new();
        for allowed in [0.0, 0.0003, 0.01] {
            let bytes = clip::bake(source, &skeleton, Some(allowed));
            sizes.push(bytes.len());
            let cooked = open_clip(bytes);
            let error_at = |step: u32| {
                let time = source.time_at(f64::from(step) / 211.0);
                let expected = skin(&model, source, time);
                let actual = skin(&model, &cooked, time);
                expected
                    .into_iter()
                    .zip(actual)
                    .map(|(a, b)| a.distance(b))
                    .fold(0.0, f32::max)
            };
            let error = (0..=211).map(error_at).fold(0.0, f32::max);
            assert!(
                error <= cooked.error + 2e-6 && cooked.error <= allowed,
                "{name}: {error} {} {allowed}",
                cooked.error
            );
        }
        assert!(
            sizes[1] < sizes[0] / 2 && sizes[2] < sizes[1],
            "{name}: {sizes:?}"
        );
    }
}

#[test]
fn gait_analysis_recovers_speed_and_foot_contacts() {
    let (model, skeleton) = rigged(Figure::default());
    let gait = |name: &str| open_clip(clip::bake(find_clip(&model, name), &skeleton, None)).gait;
    for (name, stride) in [("Walk", WALK), ("March", WALK), ("Run", RUN)] {
        let gait = gait(name);
        assert!(
            (gait.speed / stride.speed - 1.0).abs() < 0.01 && gait.heading.abs() < 0.01,
            "{gait:?}"
        );
        assert_eq!((gait.strides, gait.path.is_empty()), (1, name != "March"));
        for foot in [0, 1] {
            for (stance_fraction, is_down) in [(0.1, true), (0.7, true), (1.3, false)] {
                let phase =
                    (stride.landing_phase + 0.5 * foot as f32 + stance_fraction * stride.stance)
                        .fract();
                assert_eq!(
                    gait.is_planted(foot, phase.into()),
                    is_down,
                    "{name} {foot} {stance_fraction}"
                );
            }
        }
    }
    let idle = gait("Idle");
    assert!(idle.speed == 0.0 && (0..=10).all(|tenth| idle.is_planted(1, f64::from(tenth) / 10.0)));
}

#[test]
fn bones_get_the_same_roles_in_each_style_of_naming() {
    let (model, plain) = rigged(Figure::default());
    assert_eq!(plain.roles.len(), 3 + 2 * 8);
    let words = [
        "Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase",
    ];
    let styles = [
        ("mixamorig:{Side}{}", words),
        (
            "Bip01 {S} {}",
            [
                "Clavicle", "UpperArm", "Forearm", "Hand", "Thigh", "Calf", "Foot", "Toe0",
            ],
        ),
        (
            "DEF-{}.{S}",
            [
                "shoulder",
                "upper_arm",
                "forearm",
                "hand",
                "thigh",
                "shin",
                "foot",
                "toe",
            ],
        ),
        (
            "J_Bip_{S}_{}",
            [
                "Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot",
                "ToeBase",
            ],
        ),
        (
            "{Side}_{}_jnt",
            [
                "collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "ball",
            ],
        ),
    ];
    for (pattern, style_words) in styles {
        let mut skeleton = clip::skeleton(&model).unwrap();
        let mut nodes = model.nodes.clone();
        for (bone, node) in skeleton.bones.iter_mut().zip(&mut nodes) {
            for side in ["Left", "Right"] {
                for (word, style_word) in words.into_iter().zip(style_words) {
                    if bone.name == format!("{side}{word}") {
                        bone.name = pattern
                            .replace("{Side}", side)
                            .replace("{S}", &side[..1])
                            .replace("{}", style_word);
                        node.name.clone_from(&bone.name);
                    }
                }
            }
        }
        clip::find_roles(&mut skeleton, &nodes, "");
        assert_eq!(skeleton.roles, plain.roles, "{pattern}");
    }

    let mut skeleton = clip::skeleton(&model).unwrap();
    let warnings = clip::find_roles(&mut skeleton, &model.nodes, "head=Neck, left_fot=Head");
    assert_eq!(skeleton.bone(Role::Head), skeleton.find("Neck"));
    assert!(
        warnings.len() == 1 && warnings[0].contains("`left_foot`"),
        "{warnings:?}"
    );
}

#[test]
fn an_explicit_rig_replaces_a_missing_bind_pose() {
    let (model, rig) = rigged(Figure::default());
    let (_, target) = rigged(Figure {
        droop: 0.7,
        is_foreign: true,
        ..Figure::default()
    });
    let run = find_clip(&model, "Run");
    let mut bare = model.clone();
    bare.nodes.pose(run, 0.2);
    for node in bare.nodes.iter_mut() {
        node.mesh = None;
    }
    bare.skins.clear();
    let mut saved = clip::skeleton(&bare).unwrap();
    clip::find_roles(&mut saved, &bare.nodes, "");
    let moved = |source, rig| clip::bake_retargeted(run, source, rig, &target, None).unwrap();
    assert!(
        moved(&saved, Some(&rig)) == moved(&rig, None) && moved(&saved, None) != moved(&rig, None)
    );
}

#[test]
fn a_rotated_control_bone_does_not_tilt_the_bind_pose() {
    let (mut model, wanted) = rigged(Figure::default());
    let turned = DAffine3::from_rotation_x(1.3);
    for parent in model.nodes.iter_mut().flat_map(|node| &mut node.parent) {
        *parent += 1;
    }
    model.nodes.insert(
        0,
        Node::new("LeftFootCtrl", None, Transform::Matrix(turned)),
    );
    for joint in model.skins[0].joints.iter_mut() {
        joint.0 += 1;
    }
    model.skins[0]
        .joints
        .push((0, DAffine3::from_translation(DVec3::X)));
    let got = clip::skeleton(&model).unwrap();
    assert!(
        got.bind_position(got.find("Head").unwrap())
            .distance(wanted.bind_position(wanted.find("Head").unwrap()))
            < 1e-6
    );
}
