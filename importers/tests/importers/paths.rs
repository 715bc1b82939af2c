//! Finding a file's format by its extension.

use std::path::Path;

use cookhouse_importers::Format;

#[test]
fn the_extension_names_the_format_in_any_case() {
    let formats = ["a.GLB", "a.gltf", "a.Fbx", "A.OBJ", "a.png", "obj"]
        .map(|path| Format::of(Path::new(path)));
    assert_eq!(
        formats,
        [
            Some(Format::Gltf),
            Some(Format::Gltf),
            Some(Format::Fbx),
            Some(Format::Obj),
            None,
            None
        ]
    );
}
