//! USDZ packages.

use std::io::Write;

use cookhouse_importers::ImageSource;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use crate::support::{USD, assert_refused, assert_same, import};
use crate::usd_file::{cube_sizes, layer};
use crate::usd_materials::{preview, texture};

fn package(members: &[(&str, &[u8])], is_compressed: bool) -> Vec<u8> {
    let method = if is_compressed {
        CompressionMethod::DEFLATE
    } else {
        CompressionMethod::STORE
    };
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for &(name, bytes) in members {
        let (mut entry, config) = archive
            .new_file(name)
            .compression_method(method)
            .start()
            .unwrap();
        let sink: Box<dyn Write> = if is_compressed {
            Box::new(DeflateEncoder::new(&mut entry, Compression::fast()))
        } else {
            Box::new(&mut entry)
        };
        let mut writer = config.wrap(sink);
        writer.write_all(bytes).unwrap();
        let (sink, descriptor) = writer.finish().unwrap();
        // Dropping the encoder ends its stream.
        drop(sink);
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

/// A package whose root layer references a textured cube in a subfolder.
pub(crate) fn textured(is_compressed: bool) -> Vec<u8> {
    let root = layer(
        "defaultPrim = \"A\"",
        r#"def "A" (references = @./parts/box.usda@</Box>) {}"#,
    );
    let paint = preview(
        "M",
        "color3f inputs:diffuseColor.connect = <../Map.outputs:rgb>",
        &texture("Map", ""),
    );
    let part = layer(
        "",
        &format!("def Cube \"Box\" {{ double size = 3; rel material:binding = <M>; {paint} }}"),
    );
    let members: [(&str, &[u8]); 3] = [
        ("root.usda", root.as_bytes()),
        ("parts/Map.png", b"pixels"),
        ("parts/box.usda", part.as_bytes()),
    ];
    package(&members, is_compressed)
}

#[test]
fn a_package_holds_its_layers_and_images() {
    let model = import(USD, &textured(false), &[]).unwrap();
    assert_eq!(cube_sizes(&model), "A=3");
    assert_eq!(model.images[0].name, "Map.png");
    assert_eq!(
        model.images[0].source,
        ImageSource::Embedded(b"pixels"[..].into())
    );
    assert_same(import(USD, &textured(true), &[]), Ok(model));
}

#[test]
fn layers_and_packages_reference_packages_and_their_members() {
    let root = layer(
        "",
        r#"def "Whole" (references = @kit.usdz@) {}
        def "Member" (references = @kit.usdz[parts/box.usda]@</Box>) {}"#,
    );
    let kit = textured(false);
    let model = import(USD, root.as_bytes(), &[("kit.usdz", &kit)]).unwrap();
    assert_eq!(cube_sizes(&model), "Whole=3 Member=3");
    assert_eq!(model.images.len(), 1);
    let nested = package(&[("root.usda", root.as_bytes()), ("kit.usdz", &kit)], false);
    assert_same(import(USD, &nested, &[]), Ok(model));
}

#[test]
fn damaged_empty_and_endlessly_nested_packages_are_refused() {
    let mut damaged = textured(false);
    let image = damaged
        .windows(6)
        .position(|bytes| bytes == b"pixels")
        .unwrap();
    damaged[image] = b'P';
    assert_refused(
        import(USD, &damaged, &[]),
        "parts/Map.png: the package is damaged",
    );
    assert_refused(
        import(USD, &package(&[("a.png", b"")], false), &[]),
        "holds no USD layer",
    );

    let mut nested = textured(false);
    for _ in 0..10 {
        nested = package(&[("inner.usdz", &nested)], false);
    }
    assert_refused(import(USD, &nested, &[]), "packages in packages");
}

#[test]
fn a_zip_bomb_is_refused_before_it_is_unpacked() {
    let with_declared_size = |size: u32| {
        let mut bytes = package(&[("root.usda", &[b' '; 10_000])], true);
        // The unpacked size is 24 bytes into the member's entry in the directory.
        let field = bytes
            .windows(4)
            .position(|bytes| bytes == b"PK\x01\x02")
            .unwrap()
            + 24;
        bytes[field..field + 4].copy_from_slice(&size.to_le_bytes());
        import(USD, &bytes, &[])
    };
    assert_refused(
        with_declared_size(1 << 30),
        "unpacked from USDZ packages exceed the limit",
    );
    assert_refused(with_declared_size(10), "a size or a checksum is wrong");
}
