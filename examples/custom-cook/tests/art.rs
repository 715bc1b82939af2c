//! Runs the example on the art beside it.

use std::process::Command;

use cookhouse_cook::{open_library, open_pack};
use cookhouse_formats::pack::RawFile;

#[test]
fn its_importer_and_its_step_are_found_and_cached() {
    let folder = tempfile::tempdir().unwrap();
    let pack = folder.path().join("a.pack");
    let cook = || {
        let output = Command::new(env!("CARGO_BIN_EXE_custom-cook"))
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/art"))
            .arg(&pack)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert_ne!(cook(), "0 steps were cooked\n");
    std::fs::remove_file(&pack).unwrap();
    assert_eq!(cook(), "0 steps were cooked\n");

    let (hill, _) = &open_pack(&pack).unwrap().meshes().unwrap()[0];
    assert_eq!((hill.triangles(), hill.bounds[1].y), (8, 0.5));
    let library = open_library(&pack, &[]).unwrap();
    let greeting = library.find("greeting.txt").unwrap();
    let (text, _) = library.read(&greeting, RawFile::read).unwrap();
    assert_eq!(text, b"Who goes there?\n");
}
