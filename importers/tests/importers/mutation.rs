//! Damaged files give an error or a sound model, never a panic. `support::import` checks soundness.

use std::iter::repeat;

use cookhouse_fixtures::noise::Random;
use cookhouse_importers::Format;
use serde_json::{Value, json};

use crate::fbx_file::Fbx;
use crate::gltf_compression::{draco_square, meshopt_square};
use crate::gltf_file::Gltf;
use crate::support::import;
use crate::{fbx_animation, gltf_materials, obj};

const ROUNDS: usize = 2000;

#[test]
fn damaged_bytes_never_panic() {
    let mut random = Random(1);
    for (format, original) in [
        (Format::Gltf, Gltf::rich().glb()),
        (Format::Gltf, Gltf::rigged().glb()),
        (Format::Fbx, Fbx::rich().binary()),
        (Format::Fbx, Fbx::rich().ascii()),
        (Format::Fbx, fbx_animation::arm("Blend").binary()),
        (Format::Fbx, fbx_animation::face().ascii()),
        (Format::Obj, obj::RICH.into()),
    ] {
        let read = (0..ROUNDS)
            .filter(|_| import(format, &random.damage(&original), &obj::LIBRARIES).is_ok())
            .count();
        assert!(
            read > 0 && read < ROUNDS,
            "the damage to {} is all fatal or all harmless",
            format.name()
        );
    }
}

#[test]
fn damaged_compressed_streams_never_panic() {
    let mut random = Random(3);
    for mut file in [draco_square(), meshopt_square("KHR_meshopt_compression")] {
        let original = file.binary.clone();
        let mut reads = |_: &usize| {
            file.binary = random.damage(&original);
            file.import().is_ok()
        };
        assert!((1..ROUNDS).contains(&(0..ROUNDS).filter(&mut reads).count()));
    }
}

#[test]
fn damaged_material_libraries_never_panic() {
    let mut random = Random(2);
    for _ in 0..ROUNDS {
        let damaged = obj::LIBRARIES.map(|(name, text)| (name, random.damage(text)));
        _ = import(
            Format::Obj,
            obj::RICH.as_bytes(),
            &damaged.each_ref().map(|(name, text)| (*name, &text[..])),
        );
    }
}

fn number_pointers(value: &Value, pointer: String) -> Vec<String> {
    let below =
        |key: &dyn std::fmt::Display, child| number_pointers(child, format!("{pointer}/{key}"));
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(at, item)| below(&at, item))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, field)| below(key, field))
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
    for (original, pointer) in files
        .iter()
        .flat_map(|file| repeat(file).zip(number_pointers(&file.json, String::new())))
    {
        let whole = [0, 1, 2, 3, 7, 5121, 5126, u32::MAX.into(), u64::MAX].map(Value::from);
        for number in whole.into_iter().chain([json!(-1), json!(1e300)]) {
            let mut file = original.clone();
            *file.json.pointer_mut(&pointer).unwrap() = number;
            _ = file.import();
        }
    }
}

#[test]
fn a_cut_off_file_is_refused_unless_nothing_was_lost() {
    let gltf = Gltf::rich();
    let files = [("rich.bin", &gltf.binary[..])];
    for (format, whole) in [
        (Format::Gltf, gltf.glb()),
        (Format::Gltf, gltf.text("rich.bin")),
        (Format::Fbx, Fbx::rich().binary()),
        (Format::Fbx, Fbx::rich().ascii()),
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
