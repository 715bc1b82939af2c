//! Finding a file's format by its extension.

use std::path::Path;

use cookhouse_importers::Format;

use crate::support::{FBX, GLTF, OBJ};

#[test]
fn the_extension_names_the_format_in_any_case() {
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
        let namesakes = Format::all().iter().filter(|&&other| other == format);
        assert_eq!(namesakes.count(), 1, "{format:?}");
        for extension in format.extensions() {
            let path = format!("model.{extension}");
            assert_eq!(Format::from_path(Path::new(&path)), Some(format), "{path}");
        }
    }
}

#[test]
fn messages_name_every_registered_format() {
    let phrase = Format::list_names().replace(" or ", ", ");
    let names: Vec<_> = Format::all().iter().map(|format| format.name()).collect();
    assert_eq!(phrase, names.join(", "));
}
