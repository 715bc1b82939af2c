//! Sources that exceed a size limit must be refused unread. The files are sparse, and reading one would take minutes.

use std::io::Write;

use cookhouse_fixtures::Folder;

use crate::support::cook;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n";

const TEBIBYTE: u64 = 1 << 40;

fn write_sparse(folder: &Folder, name: &str, start: &[u8], bytes: u64) {
    let mut file = std::fs::File::create(folder.path(name)).unwrap();
    file.write_all(start).unwrap();
    file.set_len(bytes).unwrap();
}

#[test]
fn an_oversized_source_is_refused_without_being_read() {
    let buffer = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "huge.bin", "byteLength": 36}]}"#;
    for (huge, limit, input, text) in [
        ("huge.obj", "16 GiB", "huge.obj", ""),
        ("huge.png", "11 GiB", "huge.png", ""),
        ("huge.bin", "16 GiB", "a.gltf", buffer),
        (
            "huge.mtl",
            "16 GiB",
            "a.obj",
            &format!("mtllib huge.mtl\n{TRIANGLE}"),
        ),
        (
            "huge.r32",
            "2 GiB",
            "a.scene.toml",
            "[terrain]\nheightmap = 'huge.r32'",
        ),
        (
            "huge.wav",
            "3 GiB",
            "a.scene.toml",
            "[[sound]]\nname = 'a'\nsource = 'huge.wav'",
        ),
        (
            "huge.ttf",
            "1 GiB",
            "a.scene.toml",
            "[[font]]\nname = 'a'\nsource = 'huge.ttf'",
        ),
    ] {
        let folder = Folder::default();
        folder.write(input, text);
        write_sparse(&folder, huge, b"", TEBIBYTE);
        cook(&folder, &format!("build {input} -o a.pack")).assert_exit(1, &[huge, limit]);
    }
}

#[test]
fn the_up_to_date_check_does_not_hash_an_oversized_source() {
    let folder = Folder::default();
    folder.write("a.obj", TRIANGLE);
    cook(&folder, "build a.obj -o a.pack").success();
    write_sparse(&folder, "a.obj", b"", TEBIBYTE);
    cook(&folder, "build a.obj -o a.pack").assert_exit(1, &["a.obj", "16 GiB"]);
}

#[test]
fn an_image_with_too_many_pixels_is_refused_by_its_header() {
    // An uncompressed TGA of 40,000 by 40,000 pixels.
    let header = [
        0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x40, 0x9c, 0x40, 0x9c, 32, 8,
    ];
    let folder = Folder::default();
    // The header has 18 bytes, and each pixel has 4.
    write_sparse(&folder, "huge.tga", &header, 18 + 4 * 40_000 * 40_000);
    cook(&folder, "build huge.tga -o a.pack").assert_exit(1, &["huge.tga", "40000x40000"]);
}
