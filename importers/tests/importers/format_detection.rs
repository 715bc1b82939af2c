//! Format detection by file extension, and the registry of formats.

use std::path::Path;

use cookhouse_importers::Format;

use crate::support::{FBX, GLTF, OBJ, PLY, STL, USD};

#[test]
fn the_format_is_detected_from_the_extension_ignoring_case() {
    let formats = ["a.GLB", "a.gltf", "a.Fbx", "A.OBJ", "a.png", "obj"]
        .map(|path| Format::from_path(Path::new(path)));
    assert_eq!(
        formats,
        [Some(GLTF), Some(GLTF), Some(FBX), Some(OBJ), None, None]
    );
}

#[test]
fn registered_formats_have_distinct_names_and_lower_case_extensions() {
    for &format in Format::all() {
        // Two `Format`s are equal if their names are, so the only match must be the format itself.
        let with_same_name = Format::all().iter().filter(|&&other| other == format);
        assert_eq!(with_same_name.count(), 1, "{format:?}");
        for extension in format.extensions() {
            // `from_path` converts the extension to lower case before it looks it up, so it would
            // never find one that is registered with a capital letter.
            let path = format!("model.{extension}");
            assert_eq!(Format::from_path(Path::new(&path)), Some(format), "{path}");
        }
    }
}

#[test]
fn list_names_includes_every_registered_format() {
    let listed_names = Format::list_names().replace(" or ", ", ");
    let names: Vec<_> = Format::all().iter().map(|format| format.name()).collect();
    assert_eq!(listed_names, names.join(", "));
}

#[test]
fn formats_keep_their_order_whatever_the_linker_does() {
    assert!(Format::all().starts_with(&[GLTF, FBX, OBJ, USD, PLY, STL]));
}
