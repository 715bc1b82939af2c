//! A program's own importer, which the registry does not know.

use cookhouse_importers::{Files, Format, ImportError, Importer, ModelBuilder};

use crate::support::{assert_refused, import};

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
fn an_unregistered_importer_sets_the_size_limit_of_its_files() {
    let format = Format::new(&TinyImporter);
    assert!(!Format::all().contains(&format));
    assert!(import(format, b"1234", &[]).is_ok());
    assert_refused(
        import(format, b"12345", &[]),
        "5 bytes exceed the limit of 4",
    );
}
