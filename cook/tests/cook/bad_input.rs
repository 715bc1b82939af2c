//! Files that declare huge sizes or are inconsistent, cooked under a memory cap.
#![cfg(target_os = "linux")]

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::{Mesh, Run, shapes};
use serde_json::{Value, json};

use crate::support::{art, cook_json};

/// A valid model whose JSON has `value` at `pointer`.
fn glb_with_value(pointer: &str, value: Value) -> Vec<u8> {
    let mut file = Glb::of(&shapes::square(), &[matte([1.0; 3])], &[]);
    *file.document.pointer_mut(pointer).unwrap() = value;
    file.bytes()
}

/// The header of a square TGA image, without any pixels. Type 2 is uncompressed colour, and the
/// last two bytes give 32 bits a pixel, 8 of them alpha.
fn tga_header(side: u16) -> Vec<u8> {
    [
        &[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        &side.to_le_bytes()[..],
        &side.to_le_bytes(),
        &[32, 8],
    ]
    .concat()
}

#[test]
fn bad_files_are_reported_and_the_rest_of_the_folder_is_cooked() {
    let glb_of = |mesh: Mesh| Glb::of(&mesh, &[matte([1.0; 3])], &[]).bytes();
    let mut with_nan = shapes::square();
    with_nan.positions[1][0] = f32::NAN;
    let files = [
        (
            "count.glb",
            glb_with_value("/accessors/0/count", json!(1_000_000_000)),
            "accessor",
        ),
        (
            "zeros.glb",
            glb_with_value(
                "/accessors/0",
                json!({ "componentType": 5126, "type": "VEC3", "count": 1_000_000_000 }),
            ),
            "limit",
        ),
        (
            "cycle.glb",
            glb_with_value(
                "/nodes",
                json!([{ "children": [1] }, { "mesh": 0, "children": [0] }]),
            ),
            "cycle",
        ),
        (
            "index.glb",
            glb_of(Mesh {
                indices: vec![0, 1, 2, 0, 2, 99],
                ..shapes::square()
            }),
            "99",
        ),
        ("nan.glb", glb_of(with_nan), "not finite"),
        (
            "index.obj",
            b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 2000000000\n".to_vec(),
            "index",
        ),
        ("vast.tga", tga_header(60_000), "the limits are"),
        ("large.tga", tga_header(20_000), "not enough memory"),
    ];
    let folder = art();
    for (name, bytes, _) in files.iter() {
        folder.write(&format!("art/{name}"), bytes);
    }
    // `ulimit -v` counts KiB, so the cap is about 2 GB.
    let mut capped = folder.command("sh", "-c");
    capped.args([
        "ulimit -v 2000000 && exec \"$0\" build art -o out.pack --jobs 2",
        env!("CARGO_BIN_EXE_cook"),
    ]);
    let run = Run::of(&mut capped);
    assert_eq!(
        (run.status, run.stderr.lines().count()),
        (Some(1), files.len()),
        "{}",
        run.stderr
    );
    for (name, _, cause) in files {
        let is_reported = run
            .stderr
            .lines()
            .filter_map(|line| line.split_once(name))
            .any(|(_, rest)| rest.contains(cause));
        assert!(is_reported, "{name}: {}", run.stderr);
    }
    assert_eq!(
        cook_json(&folder, "build art/ring.glb -o out.pack")["cooked"],
        0
    );
}
