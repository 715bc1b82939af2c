//! Corrupt files give an error or a valid model, never a panic. `support::import` checks the
//! model's invariants.

use cookhouse_fixtures::noise::Random;
use serde_json::{Value, json};

use crate::fbx_file::Fbx;
use crate::gltf_compression::{draco_square, meshopt_square};
use crate::gltf_file::Gltf;
use crate::support::{FBX, GLTF, OBJ, PLY, STL, USD, import};
use crate::{fbx_animation, gltf_materials, obj, ply, stl, usd_binary, usd_file, usd_packages};

const ROUNDS: usize = 2000;

#[test]
fn corrupt_model_files_never_panic() {
    let mut random = Random(1);
    for (format, original) in [
        (GLTF, Gltf::rich().glb()),
        (GLTF, Gltf::rigged().glb()),
        (FBX, Fbx::rich().binary()),
        (FBX, Fbx::rich().ascii()),
        (FBX, fbx_animation::arm("Blend").binary()),
        (FBX, fbx_animation::face().ascii()),
        (OBJ, obj::RICH.into()),
        (USD, usd_file::RICH.into()),
        (USD, usd_binary::rich()),
        (USD, usd_packages::textured(false)),
        (USD, usd_packages::textured(true)),
        (PLY, ply::RICH.into()),
        (PLY, ply::rich_binary(true)),
        (STL, stl::text(&stl::chamfer()).into()),
        (STL, stl::binary("", &stl::chamfer())),
    ] {
        let accepted = (0..ROUNDS)
            .filter(|_| import(format, &random.corrupt(&original), &obj::LIBRARIES).is_ok())
            .count();
        assert!(
            accepted > 0 && accepted < ROUNDS,
            "the damage to {} is all fatal or all harmless",
            format.name()
        );
    }
}

#[test]
fn corrupt_compressed_streams_never_panic() {
    let mut random = Random(3);
    for mut file in [draco_square(), meshopt_square("KHR_meshopt_compression")] {
        let original = file.binary.clone();
        let mut accepted = 0;
        for _ in 0..ROUNDS {
            file.binary = random.corrupt(&original);
            if file.import().is_ok() {
                accepted += 1;
            }
        }
        assert!((1..ROUNDS).contains(&accepted));
    }
}

#[test]
fn corrupt_material_libraries_never_panic() {
    let mut random = Random(2);
    for _ in 0..ROUNDS {
        let damaged = obj::LIBRARIES.map(|(name, text)| (name, random.corrupt(text)));
        // Any result is acceptable, as long as the import does not panic.
        _ = import(
            OBJ,
            obj::RICH.as_bytes(),
            &damaged.each_ref().map(|(name, text)| (*name, &text[..])),
        );
    }
}

/// The JSON pointer of every number in `value`, which is itself at `pointer`.
fn number_pointers(value: &Value, pointer: String) -> Vec<String> {
    let pointers_in_child =
        |key: &dyn std::fmt::Display, child| number_pointers(child, format!("{pointer}/{key}"));
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| pointers_in_child(&index, item))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, field)| pointers_in_child(key, field))
            .collect(),
        Value::Number(_) => vec![pointer],
        _ => Vec::new(),
    }
}

#[test]
fn extreme_numbers_anywhere_in_gltf_never_panic() {
    let files = [
        Gltf::rich(),
        Gltf::rigged(),
        gltf_materials::layered(),
        draco_square(),
        meshopt_square("KHR_meshopt_compression"),
    ];
    // 5121 and 5126 are glTF's component types for bytes and floats.
    let integers = [0, 1, 2, 3, 7, 5121, 5126, u32::MAX.into(), u64::MAX];
    let mut extremes = Vec::from(integers.map(Value::from));
    extremes.extend([json!(-1), json!(1e300)]);
    for original in &files {
        for pointer in number_pointers(&original.json, String::new()) {
            for number in &extremes {
                let mut file = original.clone();
                *file.json.pointer_mut(&pointer).unwrap() = number.clone();
                _ = file.import();
            }
        }
    }
}

#[test]
fn a_truncated_file_is_refused_or_imports_identically() {
    let gltf = Gltf::rich();
    let files = [("rich.bin", &gltf.binary[..])];
    for (format, whole) in [
        (GLTF, gltf.glb()),
        (GLTF, gltf.text("rich.bin")),
        (FBX, Fbx::rich().binary()),
        (FBX, Fbx::rich().ascii()),
        (USD, usd_binary::rich()),
        (USD, usd_packages::textured(false)),
        (PLY, ply::rich_binary(false)),
        (STL, stl::binary("solid", &stl::chamfer())),
    ] {
        let expected = format!("{:?}", import(format, &whole, &files).unwrap());
        for length in 0..whole.len() {
            if let Ok(model) = import(format, &whole[..length], &files) {
                assert!(
                    format!("{model:?}") == expected,
                    "{} cut to {length} of {} bytes",
                    format.name(),
                    whole.len()
                );
            }
        }
    }
}
