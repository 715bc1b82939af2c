//! FBX skins, blend shapes and takes.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DMat4, DVec3};

use crate::fbx_file::{Fbx, doubles, ints, properties, string};
use crate::support::{FBX, assert_bounds, assert_posed_position, import};

/// The square on two bones. Corner 0 follows the root, corner 2 an elbow at (0, 1, 0) that makes a quarter turn
/// about Z from 1 s to 3 s, corner 1 both, and corner 3 neither.
pub(crate) fn arm(skinning: &str) -> Fbx {
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    file.node("arm", 0, &[], &[mesh]);
    let root = file.node("root", 0, &[], &[]);
    let elbow = file.node(
        "elbow",
        root,
        &[("Lcl Translation", &[0.0, 100.0, 0.0])],
        &[],
    );
    let skin = file.child_object(
        mesh,
        "Deformer",
        "skin",
        "Skin",
        &[string("SkinningType", skinning)],
    );
    for (bone, height, corners) in [(root, 0.0, [0, 1]), (elbow, 100.0, [2, 1])] {
        let to_bone = DMat4::from_translation(DVec3::Y * -height).to_cols_array();
        let bone_to_world = DMat4::from_translation(DVec3::Y * height).to_cols_array();
        let weights = [ints("Indexes", &corners), doubles("Weights", &[1.0, 0.5])];
        let binding = [
            doubles("Transform", &to_bone),
            doubles("TransformLink", &bone_to_world),
        ];
        let cluster = file.child_object(
            skin,
            "Deformer",
            "cluster",
            "Cluster",
            &[weights, binding].concat(),
        );
        file.connect(bone, cluster);
    }
    let layer = file.take("bend");
    file.animate(layer, elbow, "Lcl Rotation", "d|Z", [0.0, 90.0]);
    file
}

/// The square with a blend shape, saved at 25% and driven from 0 to 100%. It lifts corner 2 by 3 m halfway,
/// and by 1 m in full.
pub(crate) fn face() -> Fbx {
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    file.node("face", 0, &[], &[mesh]);
    let deformer = file.child_object(mesh, "Deformer", "shapes", "BlendShape", &[properties(&[])]);
    let channel_records = [
        properties(&[("DeformPercent", &[25.0])]),
        doubles("FullWeights", &[50.0, 100.0]),
    ];
    let channel = file.child_object(
        deformer,
        "Deformer",
        "shapes.smile",
        "BlendShapeChannel",
        &channel_records,
    );
    for lift in [300.0, 100.0] {
        file.child_object(
            channel,
            "Geometry",
            "smile",
            "Shape",
            &[
                ints("Indexes", &[2]),
                doubles("Vertices", &[0.0, 0.0, lift]),
            ],
        );
    }
    let layer = file.take("grin");
    file.animate(
        layer,
        channel,
        "DeformPercent",
        "d|DeformPercent",
        [0.0, 100.0],
    );
    file
}

#[test]
fn skinned_animation_imports_from_ascii_and_binary_fbx() {
    let file = arm("Linear");
    for model in [
        file.import().unwrap(),
        import(FBX, &file.ascii(), &[]).unwrap(),
    ] {
        assert_eq!(
            (model.clips[0].0.as_str(), model.warnings.len()),
            ("bend", 0)
        );
        assert_posed_position(
            &model,
            2.0,
            [1.0, 1.0, 0.0],
            [FRAC_1_SQRT_2, 1.0 + FRAC_1_SQRT_2, 0.0],
        );
        assert_posed_position(&model, 3.0, [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]);
        for fixed_corner in [[0.0; 3], [0.0, 1.0, 0.0]] {
            assert_posed_position(&model, 3.0, fixed_corner, fixed_corner);
        }
    }
}

#[test]
fn dual_quaternion_skinning_does_not_collapse_a_bent_joint() {
    assert_posed_position(
        &arm("DualQuaternion").import().unwrap(),
        3.0,
        [1.0, 0.0, 0.0],
        [2f32.sqrt(), 1.0, 0.0],
    );
}

#[test]
fn a_blend_shape_passes_through_its_in_between() {
    let model = face().import().unwrap();
    assert_eq!(model.deformables[0].1.morphs[0].name, "smile");
    assert_bounds(&model, [0.0; 3], [1.0, 1.0, 1.5]);
    for (time, lift) in [(1.0, 0.0), (2.0, 3.0), (2.5, 2.0), (3.0, 1.0)] {
        assert_posed_position(&model, time, [1.0, 1.0, 0.0], [1.0, 1.0, lift]);
    }
}

#[test]
fn a_full_turn_respects_the_pivot_and_pre_and_post_rotations() {
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    let joint: [(&str, &[f64]); 3] = [
        ("RotationPivot", &[100.0, 0.0, 0.0]),
        ("PreRotation", &[90.0, 0.0, 0.0]),
        ("PostRotation", &[0.0, 0.0, 90.0]),
    ];
    let door = file.node("door", 0, &joint, &[mesh]);
    let layer = file.take("spin");
    file.animate(layer, door, "Lcl Rotation", "d|Z", [0.0, 360.0]);
    let model = file.import().unwrap();
    // The post-rotation applies inverted and first, so the turn about Z is 90 degrees short. Then Y turns into Z.
    for (time, expected) in [
        (1.0, [1.0, 0.0, 1.0]),
        (1.5, [0.0; 3]),
        (2.0, [1.0, 0.0, -1.0]),
        (2.5, [2.0, 0.0, 0.0]),
    ] {
        assert_posed_position(&model, time, [0.0; 3], expected);
    }
}

#[test]
fn curves_go_on_beyond_their_keys_until_the_take_ends() {
    // With "cycle with offset", a quarter turn in 2 s goes on at that speed.
    let mut file = Fbx::default();
    let mesh = file.square(&[]);
    let fan = file.node("fan", 0, &[], &[mesh]);
    let layer = file.take("spin");
    file.animate(layer, fan, "Lcl Rotation", "d|Z", [0.0, 90.0]);
    file.extrapolate(9, b'A');
    let model = file.import().unwrap();
    assert_eq!(model.warnings, [""; 0]);
    for (time, expected) in [
        (0.5, [1.0, 0.0, 0.0]),
        (5.0, [-1.0, 0.0, 0.0]),
        (7.0, [0.0, -1.0, 0.0]),
    ] {
        assert_posed_position(&model, time, [1.0, 0.0, 0.0], expected);
    }

    // With "oscillate", the blend shape is back at its in-between 1 s after its last key.
    let mut file = face();
    file.extrapolate(9, b'M');
    assert_posed_position(
        &file.import().unwrap(),
        4.0,
        [1.0, 1.0, 0.0],
        [1.0, 1.0, 3.0],
    );
}
