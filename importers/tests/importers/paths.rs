//! Formats by extension, and references from other machines.

use std::fs;
use std::path::Path;

use cookhouse_importers::{Format, locate};

#[test]
fn the_extension_names_the_format_in_any_case() {
    let formats = ["a.GLB", "a.gltf", "a.Fbx", "A.OBJ", "a.png", "obj"].map(|path| Format::of(Path::new(path)));
    assert_eq!(formats, [Some(Format::Gltf), Some(Format::Gltf), Some(Format::Fbx), Some(Format::Obj), None, None]);
}

#[test]
fn references_from_other_machines_find_their_files() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("model");
    fs::create_dir_all(folder.join("textures")).unwrap();
    for name in ["model/textures/wall a.png", "model/wall a.png", "shared.png"] {
        fs::write(root.path().join(name), name).unwrap();
    }
    let found = |reference: &str| locate(&folder, reference).map(|path| fs::read_to_string(path).unwrap());
    for (reference, expected) in [
        ("textures/wall a.png", "model/textures/wall a.png"),
        (".\\textures\\wall a.png", "model/textures/wall a.png"),
        ("Textures/Wall A.PNG", "model/textures/wall a.png"),
        ("C:\\art\\Textures\\wall a.png", "model/textures/wall a.png"),
        ("/no such root/textures/wall a.png", "model/textures/wall a.png"),
        ("..\\..\\old\\maps\\wall a.png", "model/wall a.png"),
        ("..\\SHARED.png", "shared.png"),
        (root.path().join("shared.png").to_str().unwrap(), "shared.png"),
    ] {
        assert_eq!(found(reference).as_deref(), Some(expected), "{reference}");
    }
    for reference in ["", "textures", "gone.png", "C:\\art\\..\\shared.png"] {
        assert_eq!(found(reference), None, "{reference}");
    }
}
