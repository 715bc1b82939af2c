//! USD's binary form, which must give the same model as its text.

use crate::support::{USD, area, assert_refused, assert_same, import};
use crate::usd_crate_file::{
    ARRAY, ATTRIBUTE, COMPRESSED, CrateFile, PRIM, ROOT, VARIANT, compress, count, inlined,
};
use crate::usd_file::stage_with;

// These are the format's numbers for the types of value.
const INT: u64 = 3;
const FLOAT: u64 = 8;
const DOUBLE: u64 = 9;
const TOKEN: u64 = 11;
const MATRIX_4D: u64 = 15;
const QUAT_H: u64 = 18;
const VEC_3F: u64 = 24;
const STRING_LIST_OP: u64 = 33;
const REFERENCE_LIST_OP: u64 = 35;
const TOKEN_VECTOR: u64 = 41;
const SPECIFIER: u64 = 42;
const VARIANT_SELECTIONS: u64 = 45;
const TIME_SAMPLES: u64 = 46;
const DOUBLE_VECTOR: u64 = 48;

/// The first byte of a list operation that only prepends.
const PREPENDS: u8 = 1 << 5;

/// Arrays of this length are compressed.
const FACE_COUNT: usize = 16;

const OPERATIONS: [&str; 4] = [
    "xformOp:translate",
    "xformOp:orient",
    "xformOp:transform",
    "xformOp:rotateY",
];

/// The text form of [`rich`].
fn rich_text() -> String {
    format!(
        r#"#usda 1.0
        (metersPerUnit = 0.5; startTimeCode = 5)
        class Mesh "Part" {{
            point3f[] points = [(0, 0, 0), (4, 0, 0), (0, 4, 0)]
            int[] faceVertexCounts = {:?}
            int[] faceVertexIndices = {:?}
            float[] primvars:displayOpacity = {:?} (interpolation = "uniform")
        }}
        def "Copy" (prepend references = </Part>; prepend variantSets = "pose"; variants = {{ string pose = "up" }}) {{
            variantSet "pose" = {{ "up" {{
                token[] xformOpOrder = {OPERATIONS:?}
                float3 xformOp:translate = (1, -2, 3)
                quath xformOp:orient = (0.5, 0.5, -0.5, 0.5)
                matrix4d xformOp:transform = ((2,0,0,0), (0,2,0,0), (0,0,2,0), (0,0,0,1))
                float xformOp:rotateY.timeSamples = {{ 0: 0, 10: 90 }}
            }} }}
        }}"#,
        [3; FACE_COUNT],
        [0, 1, 2].repeat(FACE_COUNT),
        [0.25, 0.5].repeat(FACE_COUNT / 2)
    )
}

/// A file with compressed, plain and inlined values, time samples, a reference and a variant.
pub(crate) fn rich() -> Vec<u8> {
    let mut file = CrateFile::default();
    let children = tokens(&mut file, TOKEN_VECTOR, 0, &["Part", "Copy"]);
    let unit = inlined(DOUBLE, 0.5_f32.to_le_bytes());
    let start = file.store(DOUBLE, 0, &[5.0_f64.to_le_bytes().to_vec()]);
    file.add_spec(
        0,
        "",
        ROOT,
        &[
            ("primChildren", children),
            ("metersPerUnit", unit),
            ("startTimeCode", start),
        ],
    );
    add_part(&mut file);
    add_copy(&mut file);
    add_pose(&mut file);
    file.finish()
}

fn tokens(file: &mut CrateFile, type_id: u64, flags: u64, texts: &[&str]) -> u64 {
    let indices = texts.iter().flat_map(|text| file.token(text)).collect();
    file.store(type_id, flags, &[count(texts.len()), indices])
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().copied().flat_map(f32::to_le_bytes).collect()
}

fn add_part(file: &mut CrateFile) {
    let type_name = inlined(TOKEN, file.token("Mesh"));
    let class = inlined(SPECIFIER, [2, 0, 0, 0]);
    file.add_spec(
        1,
        "Part",
        PRIM,
        &[("specifier", class), ("typeName", type_name)],
    );
    let points = file.store(
        VEC_3F,
        ARRAY,
        &[
            count(3),
            floats(&[0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0]),
        ],
    );
    file.add_spec(2, "points", ATTRIBUTE, &[("default", points)]);
    for (name, integers) in [
        ("faceVertexCounts", vec![3; FACE_COUNT]),
        ("faceVertexIndices", [0, 1, 2].repeat(FACE_COUNT)),
    ] {
        let value = file.store(
            INT,
            ARRAY | COMPRESSED,
            &[count(integers.len()), compress(&integers)],
        );
        file.add_spec(2, name, ATTRIBUTE, &[("default", value)]);
    }
    // The opacities are indices into a table of two numbers.
    let table = [b"t\x02\0\0\0".to_vec(), floats(&[0.25, 0.5])].concat();
    let indices = compress(&[0, 1].repeat(FACE_COUNT / 2));
    let opacities = file.store(
        FLOAT,
        ARRAY | COMPRESSED,
        &[count(FACE_COUNT), table, indices],
    );
    let uniform = inlined(TOKEN, file.token("uniform"));
    file.add_spec(
        2,
        "primvars:displayOpacity",
        ATTRIBUTE,
        &[("default", opacities), ("interpolation", uniform)],
    );
}

fn add_copy(file: &mut CrateFile) {
    let no_asset = file.token("").to_vec();
    let path_of_part = 1_u32.to_le_bytes().to_vec();
    let layer_offset = [0.0, 1.0].map(f64::to_le_bytes).concat();
    let reference = [no_asset, path_of_part, layer_offset, count(0)].concat();
    let references = file.store(REFERENCE_LIST_OP, 0, &[vec![PREPENDS], count(1), reference]);
    let set = file.token("pose").to_vec();
    let variant = file.token("up").to_vec();
    let sets = file.store(STRING_LIST_OP, 0, &[vec![PREPENDS], count(1), set.clone()]);
    let selections = file.store(VARIANT_SELECTIONS, 0, &[count(1), set, variant]);
    let fields = [
        ("specifier", inlined(SPECIFIER, [0; 4])),
        ("references", references),
        ("variantSetNames", sets),
        ("variantSelection", selections),
    ];
    file.add_spec(1, "Copy", PRIM, &fields);
}

fn add_pose(file: &mut CrateFile) {
    file.add_spec(2, "{pose=up}", VARIANT, &[]);
    let order = tokens(file, TOKEN, ARRAY, &OPERATIONS);
    let halves = [0.5, -0.5, 0.5, 0.5].map(|number| half::f16::from_f32(number).to_le_bytes());
    let orientation = file.store(QUAT_H, 0, &[halves.concat()]);
    for (name, value) in [
        ("xformOpOrder", order),
        ("xformOp:translate", inlined(VEC_3F, [1, -2_i8 as u8, 3, 0])),
        ("xformOp:orient", orientation),
        ("xformOp:transform", inlined(MATRIX_4D, [2, 2, 2, 1])),
    ] {
        file.add_spec(3, name, ATTRIBUTE, &[("default", value)]);
    }
    let times = file.store(
        DOUBLE_VECTOR,
        0,
        &[count(2), [0.0, 10.0].map(f64::to_le_bytes).concat()],
    );
    let angles = [0.0_f32, 90.0].map(|angle| inlined(FLOAT, angle.to_le_bytes()).to_le_bytes());
    // The times and the values each follow a jump, which here only passes over itself.
    let parts = [
        count(8),
        times.to_le_bytes().to_vec(),
        count(8),
        count(2),
        angles.concat(),
    ];
    let samples = file.store(TIME_SAMPLES, 0, &parts);
    file.add_spec(3, "xformOp:rotateY", ATTRIBUTE, &[("timeSamples", samples)]);
}

#[test]
fn binary_and_text_give_the_same_model() {
    let model = import(USD, &rich(), &[]).unwrap();
    assert!((area(&model) - 8.0 * FACE_COUNT as f64).abs() < 1e-9);
    assert_same(stage_with(&rich_text(), &[]), Ok(model));
}

#[test]
fn false_counts_and_old_versions_are_refused() {
    for (flags, message) in [
        (ARRAY, "cut off"),
        (ARRAY | COMPRESSED, "decompressed bytes exceed the limit"),
    ] {
        let mut file = CrateFile::default();
        let value = file.store(INT, flags, &[count(1 << 40), compress(&[1])]);
        file.add_spec(0, "", ROOT, &[("numbers", value)]);
        assert_refused(import(USD, &file.finish(), &[]), message);
    }
    let mut old = rich();
    old[9] = 3;
    assert_refused(
        import(USD, &old, &[]),
        "version 0.3 of the binary format is not supported",
    );
}

#[test]
fn deeply_nested_prims_are_refused() {
    let mut file = CrateFile::default();
    file.add_spec(0, "", ROOT, &[]);
    for depth in 1..300 {
        file.add_spec(depth, "A", PRIM, &[]);
    }
    assert_refused(import(USD, &file.finish(), &[]), "257 levels of nesting");
}
