//! glTF skins, morphs and clips.

use std::f32::consts::{FRAC_PI_8, SQRT_2};

use serde_json::json;

use crate::gltf_file::{F32, Gltf, SQUARE, U8};
use crate::support::{assert_bounds, assert_near, assert_posed_position, assert_refused};

#[test]
fn skinning_applies_after_morphs_with_normalised_weights() {
    let model = Gltf::rigged().import().unwrap();
    let (clip_name, clip) = &model.clips[0];
    assert_eq!(clip_name, "wave");
    assert_eq!((clip.start, clip.end), (1.0, 3.0));
    let (_, deformation) = &model.deformables[0];
    assert_eq!(deformation.morphs[0].name, "lift");
    assert!(model.warnings.is_empty());
    for (corner, expected) in
        SQUARE
            .into_iter()
            .zip([[0.0; 3], [2.0, 2.0, 0.0], [0.0, 4.0, 4.0], [0.0, 2.0, 0.0]])
    {
        assert_posed_position(&model, 0.0, corner, corner);
        assert_posed_position(&model, 9.0, corner, expected);
    }
}

#[test]
fn a_linear_rotation_turns_at_an_even_rate() {
    let model = Gltf::rigged().import().unwrap();
    assert_posed_position(&model, 2.0, SQUARE[2], [SQRT_2, 2.0 + SQRT_2, 2.0]);
    assert_posed_position(
        &model,
        1.5,
        SQUARE[2],
        [2.0 * FRAC_PI_8.cos(), 2.0 + 2.0 * FRAC_PI_8.sin(), 1.0],
    );
}

#[test]
fn step_linear_and_cubic_keys_interpolate_correctly() {
    // x = t³ is 1 with a slope of 3 at 1 s, and 27 with a slope of 27 at 3 s.
    // Each key is an incoming tangent, a value and an outgoing tangent. The two 99s are never used.
    let cubic = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
    for (interpolation, keys, expected) in [
        ("STEP", [1f32, 27.0].as_slice(), [1.0, 1.0, 27.0]),
        ("LINEAR", &[1.0, 27.0], [7.5, 20.5, 27.0]),
        ("CUBICSPLINE", &cubic, [3.375, 15.625, 27.0]),
    ] {
        let mut file = Gltf::square();
        let output = file.accessor(
            &keys.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>(),
            F32,
            "VEC3",
        );
        file.animate(0, "translation", interpolation, output);
        let model = file.import().unwrap();
        for (time, x) in [1.5, 2.5, 3.0].into_iter().zip(expected) {
            assert_posed_position(&model, time, [0.0; 3], [x, 0.0, 0.0]);
        }
    }
}

#[test]
fn the_default_pose_prefers_node_morph_weights_to_mesh_weights() {
    let mut file = Gltf::rigged();
    file.json["nodes"][2]["translation"] = json!([0, 5, 0]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    assert_bounds(&file.import().unwrap(), [0.0; 3], [2.0, 5.0, 2.0]);
    file.json["nodes"][0]["weights"] = json!([0.25]);
    assert_bounds(&file.import().unwrap(), [0.0; 3], [2.0, 5.0, 1.0]);
}

#[test]
fn a_second_set_of_joint_weights_is_imported() {
    let mut file = Gltf::rigged();
    file.primitive()["attributes"]["JOINTS_1"] = json!(file.accessor(&[[1u8; 4]; 4], U8, "VEC4"));
    file.primitive()["attributes"]["WEIGHTS_1"] =
        json!(file.accessor(&[[0.75f32; 4]; 4], F32, "VEC4"));
    let model = file.import().unwrap();
    let weights: Vec<f32> = model.deformables[0]
        .1
        .influences_of(0)
        .iter()
        .map(|influence| influence.weight)
        .collect();
    assert_near(
        weights.try_into().unwrap(),
        [0.25, 0.1875, 0.1875, 0.1875, 0.1875],
    );
}

#[test]
fn broken_rigs_and_clips_are_refused() {
    for (pointer, value, expected_text) in [
        ("/skins/0/joints", json!([1]), "joint 1 is out of range"),
        ("/skins/0/joints/1", json!(99), "node 99 is out of range"),
        (
            "/skins/0/joints",
            json!([0, 1, 2]),
            "2 bind matrices for 3 joints",
        ),
        (
            "/animations/0/samplers/0/interpolation",
            json!("CUBICSPLINE"),
            "do not match its times",
        ),
        (
            "/animations/0/channels/0/target/path",
            json!("spin"),
            "\"spin\" is unknown",
        ),
    ] {
        let mut file = Gltf::rigged();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(file.import(), expected_text);
    }
    for (times, expected_text) in [
        ([3.0, 1.0], "run backwards"),
        ([1.0, f32::NAN], "not finite"),
    ] {
        let mut file = Gltf::rigged();
        file.json["animations"][0]["samplers"][0]["input"] =
            json!(file.accessor(&times, F32, "SCALAR"));
        assert_refused(file.import(), expected_text);
    }
}
