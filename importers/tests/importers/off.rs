//! The example importer in `docs/architecture.md`, which is also the test of an unregistered importer.

use cookhouse_formats::scene::Material;
use cookhouse_importers::{Files, Format, ImportError, Importer, ModelBuilder};

use crate::off_importer::OffImporter;
use crate::support::{area, assert_bounds, assert_refused, import};

const OFF: Format = Format::new(&OffImporter);

/// A square of side 2, and an upright triangle of area 3 on one of its edges.
const SQUARE_AND_TRIANGLE: &str =
    "OFF\n5 2 0\n0 0 0\n2 0 0\n2 2 0\n0 2 0\n0 0 3\n4 0 1 2 3\n3 1 0 4\n";

#[test]
fn an_importer_that_is_not_registered_imports_a_model() {
    assert!(!Format::all().contains(&OFF));
    let model = import(OFF, SQUARE_AND_TRIANGLE.as_bytes(), &[]).unwrap();
    assert_eq!(model.meshes[0].indices, [0, 1, 2, 0, 2, 3, 1, 0, 4]);
    assert_eq!(model.materials, [Material::default()]);
    assert_eq!(area(&model), 7.0);
    assert_bounds(&model, [0.0; 3], [2.0, 2.0, 3.0]);
}

#[test]
fn the_example_importer_and_the_builder_refuse_broken_files() {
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
        assert_refused(import(OFF, text.as_bytes(), &[]), expected_text);
    }
}

/// Accepts any file of up to four bytes.
struct TinyImporter;

impl Importer for TinyImporter {
    fn name(&self) -> &'static str {
        "tiny"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["tiny"]
    }

    fn max_file_bytes(&self) -> u64 {
        4
    }

    fn has_explicit_materials(&self) -> bool {
        true
    }

    fn import(&self, _: &[u8], _: &mut dyn Files, _: &mut ModelBuilder) -> Result<(), ImportError> {
        Ok(())
    }
}

#[test]
fn an_importer_sets_the_size_limit_of_its_files() {
    let format = Format::new(&TinyImporter);
    assert!(import(format, b"1234", &[]).is_ok());
    assert_refused(
        import(format, b"12345", &[]),
        "5 bytes exceed the limit of 4",
    );
}

#[test]
fn the_architecture_guide_quotes_the_example_importer_exactly() {
    let guide = include_str!("../../../docs/architecture.md");
    let quotation = format!("```rust\n{}```", include_str!("off_importer.rs"));
    assert!(
        guide.contains(&quotation),
        "copy off_importer.rs into \"Adding an importer\" in docs/architecture.md"
    );
}
