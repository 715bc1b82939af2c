//! The example importer's gates.

use std::path::Path;

use cookhouse_fixtures::noise::Random;
use cookhouse_formats::scene::Material;

use crate::{Files, Format, ImportError, Model};

/// A square of side 2, and an upright triangle on one of its edges.
const SQUARE_AND_TRIANGLE: &str =
    "OFF\n5 2 0\n0 0 0\n2 0 0\n2 2 0\n0 2 0\n0 0 3\n4 0 1 2 3\n3 1 0 4\n";

struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

/// Finds the importer as the cook does, by a file's extension.
fn import(bytes: &[u8]) -> Result<Model, ImportError> {
    let format = Format::from_path(Path::new("shape.off")).expect("the format is registered");
    crate::import(format, bytes, &mut NoFiles)
}

#[test]
fn the_registered_importer_reads_a_model() {
    let model = import(SQUARE_AND_TRIANGLE.as_bytes()).unwrap();
    assert_eq!(model.meshes[0].indices, [0, 1, 2, 0, 2, 3, 1, 0, 4]);
    assert_eq!(
        model.meshes[0].positions,
        [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0], [0, 0, 3]]
            .map(|point| point.map(|coordinate: u8| f32::from(coordinate)))
    );
    assert_eq!(model.materials, [Material::default()]);
    assert!(Format::list_names().contains("OFF"));
}

#[test]
fn the_importer_and_the_builder_refuse_broken_files() {
    for (original, replacement, expected_text) in [
        ("OFF", "PLY", "does not start with"),
        ("3 1 0 4", "3 1 0", "cut off"),
        ("3 1 0 4", "2 1 0", "fewer than three corners"),
        ("3 1 0 4", "3 1 0 x", "`x` is not a valid number"),
        ("3 1 0 4", "3 1 0 5", "index 5 is out of range"),
        ("0 0 3", "0 0 nan", "position is not finite"),
        ("5 2 0", "5 0 0", "no triangles"),
        ("5 2 0", "2000000000 2 0", "exceed the limit"),
    ] {
        let text = SQUARE_AND_TRIANGLE.replace(original, replacement);
        let message = import(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(expected_text), "{message}");
    }
}

#[test]
fn corrupt_files_never_panic() {
    const ROUNDS: usize = 2000;
    let mut random = Random(1);
    let accepted = (0..ROUNDS)
        .filter(|_| import(&random.corrupt(SQUARE_AND_TRIANGLE.as_bytes())).is_ok())
        .count();
    assert!((1..ROUNDS).contains(&accepted));
}
